/* Findings about what held threads up: locks, I/O, pinning and exceptions. */
#include "analysis/findings/search.h"

/* How many of a kind's heaviest groups are searched. */
enum { CANDIDATES = 6 };

struct search {
    struct report *report;
    const struct tally *tally;
    struct weight weight;
    const struct groups *groups;
    const struct group *group;
};

struct rule {
    const char *kind;
    bool by_site;
    const char *labels;
    unsigned roles; /* that a stack must have */
    double rate,
        least; /* the total that is tolerated in each second; and by how much an episode must pass it */
    bool (*describe)(const struct search *search, struct episode episode, struct finding *finding);
};

static bool has_role(const struct tally *tally, const struct kind *kind, unsigned roles)
{
    for (size_t i = 0; i < kind->rows.count; i++)
        if ((tally->own.by_stack[kind->rows.items[i].stack].roles & roles) == roles)
            return true;
    return false;
}

/* Returns whether it found anything. */
static bool search_groups(struct report *report, const char *type, struct rule rule)
{
    const struct tally *tally = &report->tally;
    struct weight weight = timed_total(tally->profile, rule.kind);
    if (!weight.kind || (double)weight_column(weight)->sum < rule.least ||
        !has_role(tally, weight.kind, rule.roles))
        return false;
    struct groups groups;
    event_vec events = {0};
    bool found = false;
    groups_make(&groups, tally, (struct grouping){weight, rule.by_site, rule.labels, true, rule.roles});
    for (uint32_t i = 0; i < MIN(groups.list.count, CANDIDATES) && job_ok(tally->job); i++) {
        const struct group *group = &groups.list.items[i];
        if ((double)group->busy.of[NEW].value < rule.least)
            break;
        collect_events(tally, weight, &groups, i, rule.roles, &events);
        struct episode episode = worst_episode(&events, rule.rate * processes_at_once(tally->profile));
        if (episode.excess < rule.least)
            continue;
        struct finding finding = finding_during(report, type, episode.from, episode.to);
        finding.kind = rule.kind;
        finding.function = commonest(tally, weight.kind, episode, NULL);
        finding.weight = episode.sum / SECOND;
        if (rule.describe(&(struct search){report, tally, weight, &groups, group}, episode, &finding)) {
            add_finding(report, finding);
            found = true;
        }
    }
    groups_free(&groups);
    vec_free(&events);
    return found;
}

static struct span detail_of(const struct search *search)
{
    return model_text(search->tally->profile, search->group->label.text);
}

static struct figure sum_figure(struct episode episode)
{
    return time_figure((int64_t)MIN(episode.sum, 9e18));
}

static bool describe_lock(const struct search *search, struct episode episode, struct finding *finding)
{
    const struct tally *tally = search->tally;
    bool of_events = strcmp(finding->kind, "lock") == 0;
    bool is_brief = episode.to - episode.from < (int64_t)SECOND;
    /* Threads also wait for work on a semaphore: those of a library's pool, or a single one of the user's. */
    bool may_await_work = span_has(detail_of(search), ".Semaphore") &&
                          !(episode.overlap && function_is_own(&tally->own, finding->function));
    if (is_brief || may_await_work)
        return false;
    prof_id owner = commonest(tally, search->weight.kind, episode, LABEL_OWNER);
    struct sentence lock = detail_of(search).length
                               ? sentence("a lock (%s)", short_class_name(detail_of(search)).text)
                               : sentence("a lock");
    struct sentence each = sentence(", up to %s each", time_figure(episode.longest).text);
    struct sentence holder = sentence("; mostly %s held it", quoted(model_text(tally->profile, owner)).text);
    finding->text =
        sentence("%s, %s waited %s for %s%s%s%s.", finding->text.text,
                 of_events && episode.count == 1 ? "a thread" : "threads", sum_figure(episode).text,
                 lock.text, words_for_site(tally, "in", finding->function).text,
                 of_events && episode.count > 1 ? each.text : "", owner ? holder.text : "");
    return true;
}

void find_lock_waits(struct report *report)
{
    struct rule rule = {"lock", true, LABEL_CLASS, .rate = 0.5 * SECOND, .least = SECOND, describe_lock};
    if (search_groups(report, "lock", rule))
        return;
    /* A wait that never ended is in no lock event, but wall samples see it. */
    rule.kind = "wall";
    rule.roles = ROLE_LOCKING;
    search_groups(report, "lock", rule);
}

/* A server's threads read from many clients, and wait for their next request. */
static bool site_has_many_peers(const struct search *search, prof_id site)
{
    enum { FEW_PEERS = 4 };
    const struct kind *kind = search->weight.kind;
    uint8_t *seen = mem_new(search->tally->job, search->groups->list.count, 1);
    size_t peers = 0;
    for (size_t i = 0; seen && i < kind->rows.count; i++) {
        if (search->tally->own.by_stack[kind->rows.items[i].stack].site != site)
            continue;
        peers += !seen[search->groups->of_row[i]];
        seen[search->groups->of_row[i]] = true;
    }
    mem_free(seen);
    return peers > FEW_PEERS;
}

static bool describe_io(const struct search *search, struct episode episode, struct finding *finding)
{
    const double slow = 100 * MILLISECOND;
    const struct tally *tally = search->tally;
    bool is_file = span_is(model_text(tally->profile, search->group->label.key), LABEL_PATH);
    double in_slow_calls = 0;
    size_t slow_calls = 0;
    for (size_t i = 0; i < episode.count; i++) {
        in_slow_calls += (double)episode.events[i].length >= slow ? episode.events[i].value : 0;
        slow_calls += (double)episode.events[i].length >= slow;
    }
    if (!detail_of(search).length || slow_calls < 3 || in_slow_calls < episode.sum / 2)
        return false;
    /* One thread that reads one connection is listening for work, unless it is the user's own and it stopped.
     */
    if (!episode.overlap && !is_file &&
        (!finding->from || !function_is_own(&tally->own, finding->function) ||
         site_has_many_peers(search, finding->function)))
        return false;
    finding->type = is_file ? "file" : "endpoint";
    finding->label = is_file ? LABEL_PATH : LABEL_ENDPOINT;
    finding->value = search->group->label.text;
    finding->text =
        sentence("%s, threads waited %s for %s%s%s, up to %s each.", finding->text.text,
                 sum_figure(episode).text, is_file ? "the file " : "", quoted(detail_of(search)).text,
                 words_for_site(tally, "in", finding->function).text, time_figure(episode.longest).text);
    return true;
}

void find_slow_io(struct report *report)
{
    search_groups(report, "io",
                  (struct rule){"io", false, LABEL_ENDPOINT "," LABEL_PATH, .rate = 0.25 * SECOND,
                                .least = SECOND, describe_io});
}

static bool describe_pinning(const struct search *search, struct episode episode, struct finding *finding)
{
    struct sentence reason = sentence(" (%s)", quoted(detail_of(search)).text);
    finding->weight *= MANY_THREADS;
    finding->text = sentence("%s, virtual threads were pinned to their carriers for %s%s, up to %s each%s.",
                             finding->text.text, sum_figure(episode).text,
                             words_for_site(search->tally, "in", finding->function).text,
                             time_figure(episode.longest).text, detail_of(search).length ? reason.text : "");
    return true;
}

void find_pinning(struct report *report)
{
    search_groups(report, "pinned",
                  (struct rule){"pinned", false, LABEL_REASON, .rate = 0.1 * SECOND, .least = 0.4 * SECOND,
                                describe_pinning});
}

#define EXCEPTIONS_A_SECOND 1000
#define FEWEST_EXCEPTIONS 10000
#define SECONDS_FOR_AN_EXCEPTION 20e-6

static bool describe_exceptions(const struct search *search, struct episode episode, struct finding *finding)
{
    struct sentence class = sentence(" (%s)", short_class_name(detail_of(search)).text);
    finding->weight = episode.sum * SECONDS_FOR_AN_EXCEPTION;
    finding->text = sentence("%s, about %s exceptions%s were thrown%s.", finding->text.text,
                             count_figure((uint64_t)MIN(episode.sum, 9e18)).text,
                             detail_of(search).length ? class.text : "",
                             words_for_site(search->tally, "in", finding->function).text);
    return true;
}

/* Older JDKs only count exceptions. CPU samples may still show who builds them. */
static void find_counted_exceptions(struct report *report)
{
    const struct tally *tally = &report->tally;
    event_vec events = {0};
    collect_increases(tally, only_track(tally->profile, TRACK_EXCEPTIONS), &events);
    struct episode episode = worst_episode(&events, EXCEPTIONS_A_SECOND);
    if (episode.excess >= FEWEST_EXCEPTIONS) {
        struct finding finding = finding_during(report, "exceptions", episode.from, episode.to);
        struct weight cpu = timed_total(tally->profile, "cpu");
        double count = episode.sum;
        events.count = 0;
        if (cpu.kind)
            collect_events(tally, cpu, NULL, 0, ROLE_THROWING, &events);
        finding.function =
            commonest(tally, cpu.kind, (struct episode){.events = events.items, .count = events.count}, NULL);
        finding.kind = cpu.kind ? "cpu" : NULL;
        finding.weight = count * SECONDS_FOR_AN_EXCEPTION;
        finding.text = sentence("%s, %s exceptions were thrown%s.", finding.text.text,
                                count_figure((uint64_t)MIN(count, 9e18)).text,
                                words_for_site(tally, "mostly in", finding.function).text);
        add_finding(report, finding);
    }
    vec_free(&events);
}

void find_exception_storms(struct report *report)
{
    if (!search_groups(report, "exceptions",
                       (struct rule){"exception", true, LABEL_CLASS, .rate = EXCEPTIONS_A_SECOND,
                                     .least = FEWEST_EXCEPTIONS, describe_exceptions}))
        find_counted_exceptions(report);
}

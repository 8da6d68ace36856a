/* Findings about what held threads up: locks, I/O, pinning and exceptions. */
#include <math.h>

#include "analysis/findings/search.h"
#include "ops/clock.h"

/* How many of a kind's heaviest groups are searched. */
enum { CANDIDATES = 6 };

struct search {
    struct report *report;
    const struct tally *tally;
    struct weight weight;
    const struct groups *groups;
    const struct group *group;
    struct sentence where; /* the episode's site */
};

struct rule {
    const char *kind;
    bool by_site;
    const char *labels;
    unsigned roles; /* that a stack must have */
    double rate;    /* the total that is tolerated in each second */
    double least;   /* by how much an episode must pass that */
    bool (*describe)(const struct search *search, struct episode episode, struct finding *finding);
    const char *needed_label; /* without which a sample does not count; or NULL */
};

static bool has_role(const struct tally *tally, const struct kind *kind, unsigned roles)
{
    for (size_t i = 0; i < kind->rows.count; i++)
        if ((tally->own.by_stack[kind->rows.items[i].stack].roles & roles) == roles)
            return true;
    return false;
}

static void keep_labelled(const struct tally *tally, const struct kind *kind, const char *label,
                          event_vec *events)
{
    prof_id key = model_find_string(tally->profile, span_of(label));
    size_t kept = 0;
    for (size_t i = 0; i < events->count; i++)
        if (model_find_label(tally->profile, kind->rows.items[events->items[i].index].labels, key))
            events->items[kept++] = events->items[i];
    events->count = kept;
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
        if (rule.needed_label)
            keep_labelled(tally, weight.kind, rule.needed_label, &events);
        struct episode episode = worst_episode(&events, rule.rate * processes_at_once(tally->profile));
        if (episode.excess < rule.least)
            continue;
        struct finding finding = finding_during(report, type, episode.from, episode.to);
        finding.kind = rule.kind;
        struct leader site = commonest(tally, weight.kind, episode, NULL);
        struct search search = {report, tally, weight, &groups, group, words_for_leading_site(tally, site)};
        finding.function = site.id;
        finding.weight = episode.sum / SECOND;
        if (rule.describe(&search, episode, &finding)) {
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
    struct leader owner = commonest(tally, search->weight.kind, episode, LABEL_OWNER);
    struct sentence lock = detail_of(search).length
                               ? sentence("a lock (%s)", short_class_name(detail_of(search)).text)
                               : sentence("a lock");
    struct sentence each = sentence(", up to %s each", time_figure(episode.longest).text);
    struct sentence holder =
        sentence("; the thread %s %sheld it", quoted(model_text(tally->profile, owner.id)).text,
                 is_nearly_all(owner) ? "" : "mostly ");
    finding->text =
        sentence("%s, %s waited %s for %s%s%s%s.", finding->text.text,
                 of_events && episode.count == 1 ? "a thread" : "threads", sum_figure(episode.sum).text,
                 lock.text, search->where.text, of_events && episode.count > 1 ? each.text : "",
                 owner.id && owner.share > 0.5 ? holder.text : "");
    return true;
}

/* The JDK records a wait when it ends, so only its thread dumps show one that never does. */
static void find_deadlock(struct report *report)
{
    const prof_profile *profile = report->tally.profile;
    const struct track *dumps = NULL;
    for (size_t i = 0; i < profile->tracks.count && !dumps; i++)
        if (span_is(model_text(profile, profile->tracks.items[i].name), TRACK_DEADLOCKS) &&
            profile->tracks.items[i].points.count)
            dumps = &profile->tracks.items[i];
    if (!dumps)
        return;
    int64_t first = INT64_MAX;
    for (size_t i = 0; i < dumps->points.count; i++)
        first = MIN(first, dumps->points.items[i].time);
    char clock[CLOCK_TEXT_SIZE];
    add_finding(
        report,
        (struct finding){"deadlock",
                         sentence("Threads%s are in a deadlock: the JVM's thread dump found it at %s.",
                                  words_for_source(profile, dumps).text, clock_spell(profile, first, clock)),
                         .weight = INFINITY, .events = EVENT_OF_THREAD_DUMP});
}

void find_lock_waits(struct report *report)
{
    find_deadlock(report);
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

/* Many quick calls are a busy program, not a slow peer or disk. */
static bool calls_are_slow(struct episode episode)
{
    const double slow = 100 * MILLISECOND;
    double in_slow_calls = 0;
    size_t slow_calls = 0;
    for (size_t i = 0; i < episode.count; i++) {
        in_slow_calls += (double)episode.events[i].length >= slow ? episode.events[i].value : 0;
        slow_calls += (double)episode.events[i].length >= slow;
    }
    return slow_calls >= 3 && in_slow_calls >= episode.sum / 2;
}

static void tell_of_io(const struct search *search, struct episode episode, const char *what,
                       struct finding *finding)
{
    finding->text = sentence("%s, threads waited %s for %s%s%s, up to %s each.", finding->text.text,
                             sum_figure(episode.sum).text, what,
                             quoted(model_text(search->tally->profile, finding->value)).text,
                             search->where.text, time_figure(episode.longest).text);
}

static bool describe_endpoint(const struct search *search, struct episode episode, struct finding *finding)
{
    /* One thread on one connection is listening for work, unless it is the user's own and it stopped. */
    bool is_listening =
        !episode.overlap && (!finding->from || !function_is_own(&search->tally->own, finding->function) ||
                             site_has_many_peers(search, finding->function));
    finding->label = LABEL_ENDPOINT;
    finding->value = search->group->label.text;
    tell_of_io(search, episode, "", finding);
    return calls_are_slow(episode) && !is_listening;
}

static bool describe_files(const struct search *search, struct episode episode, struct finding *finding)
{
    struct leader path = commonest(search->tally, search->weight.kind, episode, LABEL_PATH);
    finding->label = LABEL_PATH;
    finding->value = path.id;
    tell_of_io(search, episode, is_nearly_all(path) ? "the file " : "files such as ", finding);
    return calls_are_slow(episode);
}

/* Without these labels, a slow back end looks like connections that wait for work. */
static bool hides_its_peers(const prof_profile *profile)
{
    struct weight io = timed_total(profile, "io");
    return io.kind && (double)weight_column(io)->sum >= SECOND &&
           !kind_has_label(profile, io.kind, LABEL_ENDPOINT) && !kind_has_label(profile, io.kind, LABEL_PATH);
}

/* A slow disk holds up many files, so files go by their site. */
void find_slow_io(struct report *report)
{
    if (hides_its_peers(report->tally.profile)) {
        report->searched_all = false;
        job_warn(report->tally.job, "slow back ends and files cannot be found without the labels endpoint "
                                    "and path; use the recording itself, or read it with `labels=all`");
    }
    search_groups(report, "endpoint",
                  (struct rule){"io", false, LABEL_ENDPOINT, .rate = 0.25 * SECOND, .least = SECOND,
                                describe_endpoint, LABEL_ENDPOINT});
    search_groups(
        report, "file",
        (struct rule){"io", true, .rate = 0.25 * SECOND, .least = SECOND, describe_files, LABEL_PATH});
}

/* The reason for the longest event at the site. NULL if the JDK is too old to give one. */
static const prof_label *reason_at(const struct search *search, struct episode episode, prof_id site)
{
    const struct row *longest = NULL;
    int64_t length = 0;
    for (size_t i = 0; i < episode.count; i++) {
        const struct row *row = &search->weight.kind->rows.items[episode.events[i].index];
        if (search->tally->own.by_stack[row->stack].site == site && episode.events[i].length > length) {
            longest = row;
            length = episode.events[i].length;
        }
    }
    return longest ? first_label_of(search->tally->profile, longest, LABEL_REASON) : NULL;
}

static bool describe_pinning(const struct search *search, struct episode episode, struct finding *finding)
{
    const prof_label *reason = reason_at(search, episode, finding->function);
    struct sentence why =
        sentence(" (%s)", quoted(model_text(search->tally->profile, reason ? reason->text : 0)).text);
    finding->weight *= MANY_THREADS;
    finding->text = sentence("%s, virtual threads were pinned to their carriers for %s%s%s, up to %s each.",
                             finding->text.text, sum_figure(episode.sum).text, search->where.text,
                             reason ? why.text : "", time_figure(episode.longest).text);
    return true;
}

/* All sites pin the same few carriers, so they make one finding. */
void find_pinning(struct report *report)
{
    search_groups(report, "pinned",
                  (struct rule){"pinned", .rate = 0.1 * SECOND, .least = 0.4 * SECOND, describe_pinning});
}

#define EXCEPTIONS_A_SECOND 1000
#define FEWEST_EXCEPTIONS 10000
#define SECONDS_FOR_AN_EXCEPTION 20e-6

/* Some libraries throw as a matter of course. That is no incident while it takes little of the CPU time. */
static bool is_routine(const struct report *report, struct episode episode, const struct finding *finding)
{
    double cost = episode.sum * SECONDS_FOR_AN_EXCEPTION * SECOND;
    return !finding->from && cost < 0.1 * cpu_time_between(report, episode.from, episode.to);
}

/* To three digits, since the count is mostly an estimate. */
static struct figure rough_count(double count)
{
    double step = pow(10, MAX(floor(log10(count)) - 2, 0));
    return count_figure((uint64_t)MIN(round(count / step) * step, 9e18));
}

static void tell_of_exceptions(struct episode episode, struct span class, struct sentence where,
                               struct finding *finding)
{
    finding->weight = episode.sum * SECONDS_FOR_AN_EXCEPTION;
    finding->text = sentence(
        "%s, about %s exceptions%s were thrown%s.", finding->text.text, rough_count(episode.sum).text,
        class.length ? sentence(" (%s)", short_class_name(class).text).text : "", where.text);
}

static bool describe_exceptions(const struct search *search, struct episode episode, struct finding *finding)
{
    tell_of_exceptions(episode, detail_of(search), search->where, finding);
    return !is_routine(search->report, episode, finding);
}

/* Older JDKs only count exceptions. CPU samples may still show who builds them. */
static void find_counted_exceptions(struct report *report)
{
    const struct tally *tally = &report->tally;
    event_vec events = {0};
    collect_increases(tally, only_track(tally->profile, TRACK_EXCEPTIONS), &events);
    struct episode episode = worst_episode(&events, EXCEPTIONS_A_SECOND);
    struct finding finding = finding_during(report, "exceptions", episode.from, episode.to);
    if (episode.excess >= FEWEST_EXCEPTIONS && !is_routine(report, episode, &finding)) {
        struct weight cpu = timed_total(tally->profile, "cpu");
        events.count = 0;
        if (cpu.kind)
            collect_events(tally, cpu, NULL, 0, ROLE_THROWING, &events);
        struct leader site =
            commonest(tally, cpu.kind, events_within(&events, episode.from, episode.to), NULL);
        finding.function = site.id;
        finding.kind = site.id ? "cpu" : NULL;
        finding.events = "jdk.ExceptionStatistics";
        struct sentence where = site.id
                                    ? words_for_leading_site(tally, site)
                                    : sentence("; to see where, record with the JDK's option exceptions=all");
        tell_of_exceptions(episode, span_of(""), where, &finding);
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

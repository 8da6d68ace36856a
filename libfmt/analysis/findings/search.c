#include "analysis/findings/search.h"

#include <stdlib.h>

#include "model/java_names.h"
#include "ops/clock.h"

/* An episode that covers this much of the recording has no time worth telling. */
#define NEARLY_ALL 0.85

static int by_time(const void *first, const void *second)
{
    const struct event *a = first, *b = second;
    int order = a->time != b->time ? COMPARE(a->time, b->time) : COMPARE(a->length, b->length);
    return order ? order : COMPARE(a->index, b->index);
}

static double tolerated(double rate, int64_t from, int64_t to)
{
    return rate * ((double)to - (double)from) / SECOND;
}

/* This is Kadane's search for the stretch with the largest sum: it starts anew once nothing is left over. */
struct episode worst_episode(event_vec *events, double rate)
{
    struct episode worst = {0}, current = {0};
    if (events->count)
        qsort(events->items, events->count, sizeof *events->items, by_time);
    for (size_t i = 0; i < events->count; i++) {
        const struct event *event = &events->items[i];
        if (!current.count || current.sum < tolerated(rate, current.from, event->time))
            current = (struct episode){event->time, event->time, event};
        current.overlap |= current.count++ && event->time < current.to;
        current.to = MAX(current.to, saturating_add(event->time, event->length));
        current.longest = MAX(current.longest, event->length);
        current.sum += event->value;
        current.excess = current.sum - tolerated(rate, current.from, current.to);
        worst = current.excess > worst.excess ? current : worst;
    }
    return worst;
}

void collect_events(const struct tally *tally, struct weight weight, const struct groups *groups,
                    uint32_t group, unsigned roles, event_vec *events)
{
    events->count = 0;
    for (struct times_reader reader = times_begin(&weight.kind->times);
         job_ok(tally->job) && times_next(&reader);) {
        struct timed_sample sample = reader.sample;
        const struct row *row = &weight.kind->rows.items[sample.row];
        if ((!groups || groups->of_row[sample.row] == group) &&
            (tally->own.by_stack[row->stack].roles & roles) == roles && !row_is_idle(&tally->idleness, row))
            vec_push(
                tally->job, events,
                (struct event){sample.time, sample.length, (double)sample.values[weight.role], sample.row});
    }
}

void collect_increases(const struct tally *tally, const struct track *track, event_vec *events)
{
    events->count = 0;
    for (uint32_t i = 0; track && i < track->points.count; i++)
        vec_push(tally->job, events,
                 (struct event){track->points.items[i].time, 0, (double)track->points.items[i].value, i});
    if (!events->count)
        return;
    qsort(events->items, events->count, sizeof *events->items, by_time);
    events->count--;
    for (struct event *event = events->items; event < events->items + events->count; event++) {
        event->length = event[1].time > 0 && event->time > 0 ? event[1].time - event->time : 0;
        event->value = MAX(event[1].value - event->value, 0);
    }
}

struct weight timed_total(const prof_profile *profile, const char *name)
{
    const struct kind *kind = model_find_kind(profile, span_of(name));
    const struct column *total = kind ? &kind->columns[PROF_TOTAL] : NULL;
    bool usable = total && total->present && !total->scale && kind->times.count &&
                  list_has("nanoseconds,bytes,count", model_text(profile, total->unit));
    return (struct weight){usable ? kind : NULL, PROF_TOTAL};
}

struct episode events_within(event_vec *events, int64_t from, int64_t to)
{
    struct episode episode = {from, to, events->items};
    for (size_t i = 0; i < events->count; i++) {
        if (events->items[i].time >= from && events->items[i].time <= to) {
            episode.sum += events->items[i].value;
            events->items[episode.count++] = events->items[i];
        }
    }
    events->count = episode.count;
    return episode;
}

struct leader commonest(const struct tally *tally, const struct kind *kind, struct episode episode,
                        const char *label)
{
    const prof_profile *profile = tally->profile;
    prof_id key = label ? model_find_string(profile, span_of(label)) : NO_ID, best = 0;
    double *sums =
        mem_new(tally->job, label ? profile->strings.count : tally->functions.list.count, sizeof *sums);
    for (size_t i = 0; sums && i < episode.count; i++) {
        const struct row *row = &kind->rows.items[episode.events[i].index];
        const prof_label *found = model_find_label(profile, row->labels, key);
        prof_id id = !label ? tally->own.by_stack[row->stack].site : found ? found->text : 0;
        sums[id] += episode.events[i].value;
        best = sums[id] > sums[best] ? id : best;
    }
    struct leader leader = {best, sums && episode.sum > 0 ? sums[best] / episode.sum : 0};
    mem_free(sums);
    return leader;
}

struct finding finding_during(const struct report *report, const char *type, int64_t from, int64_t to)
{
    const prof_profile *profile = report->tally.profile;
    const struct header *header = &profile->header;
    from = MAX(from, header->start);
    to = MAX(MIN(to, header->end), from);
    if ((double)to - (double)from >= NEARLY_ALL * (double)(header->end - header->start))
        return (struct finding){type, sentence("Throughout")};
    struct sentence words =
        sentence("From %s s to %s s", number_figure((double)(from - header->start) / SECOND, 1).text,
                 number_figure((double)(to - header->start) / SECOND, 1).text);
    char first[CLOCK_TEXT_SIZE], last[CLOCK_TEXT_SIZE];
    /* After `from`, the profile's start is no longer the one that the user counts from. */
    if (report->tally.options->from)
        words = sentence("From %s to %s", clock_spell(profile, from, first), clock_spell(profile, to, last));
    return (struct finding){type, words, .from = from, .to = to};
}

struct sentence words_for_site(const struct tally *tally, const char *preposition, prof_id function)
{
    struct span name = tally_name(tally, function);
    size_t package = java_package_length((struct span){name.text, java_class_length(name)});
    return function ? sentence(" %s %s", preposition, quoted(span_from(name, package)).text)
                    : sentence("%s", "");
}

struct sentence words_for_leading_site(const struct tally *tally, struct leader site)
{
    if (is_nearly_all(site) || !site.id)
        return words_for_site(tally, "in", site.id);
    return sentence(",%s",
                    words_for_site(tally, site.share > 0.5 ? "mostly in" : "above all in", site.id).text);
}

struct sentence words_for_source(const prof_profile *profile, const struct track *track)
{
    return track->source ? sentence(" in %s", quoted(model_text(profile, track->source)).text)
                         : sentence("%s", "");
}

struct figure sum_figure(double time)
{
    return time_figure((int64_t)MAX(MIN(time, 9e18), 0));
}

struct quoted short_class_name(struct span name)
{
    name = span_from(name, java_package_length(name));
    /* The JDK's locks park on a helper, such as ReentrantLock$NonfairSync. */
    const char *inner = span_ends(name, "Sync") ? memchr(name.text, '$', name.length) : NULL;
    return quoted((struct span){name.text, inner ? (size_t)(inner - name.text) : name.length});
}

double processes_at_once(const prof_profile *profile)
{
    const struct header *header = &profile->header;
    return MAX((double)header->duration / (double)(header->end - header->start), 1);
}

double cpu_time_between(const struct report *report, int64_t from, int64_t to)
{
    const struct track *track = only_track(report->tally.profile, TRACK_PROCESS_CPU);
    double time = 0;
    for (size_t i = 0; track && i < track->points.count; i++) {
        struct track_point point = track->points.items[i];
        double start = (double)point.time, end = start + (double)point.length;
        time += MAX(MIN(end, (double)to) - MAX(start, (double)from), 0) * (double)point.value / 1e6;
    }
    return time * (double)report->health.cpus;
}

double running_time(const struct tally *tally, struct weight weight, unsigned roles, int64_t from, int64_t to)
{
    const prof_profile *profile = tally->profile;
    const struct kind *kind = weight.kind;
    uint8_t *counts = kind ? mem_new(tally->job, kind->rows.count, 1) : NULL;
    if (!counts)
        return 0;
    bool is_wall = span_is(model_text(profile, kind->name), "wall");
    prof_id key = model_find_string(profile, span_of(LABEL_STATE)),
            runnable = model_find_string(profile, span_of("RUNNABLE"));
    double all = 0, within = 0;
    for (size_t i = 0; i < kind->rows.count; i++) {
        const struct row *row = &kind->rows.items[i];
        const prof_label *state = is_wall ? model_find_label(profile, row->labels, key) : NULL;
        counts[i] = (!roles || (tally->own.by_stack[row->stack].roles & roles) == roles) &&
                    (!is_wall || (state && state->text == runnable && !row_is_idle(&tally->idleness, row)));
        all += counts[i] ? (double)row->values[weight.role] : 0;
    }
    bool needs_times = all > 0 && to != INT64_MAX;
    for (struct times_reader reader = times_begin(&kind->times); needs_times && times_next(&reader);)
        if (reader.sample.time >= from && reader.sample.time <= to && counts[reader.sample.row])
            within += (double)reader.sample.values[weight.role];
    mem_free(counts);
    return needs_times ? within : all;
}

void add_finding(struct report *report, struct finding finding)
{
    finding_vec *findings = &report->findings;
    if (!vec_push(report->tally.job, findings, finding))
        return;
    size_t place = findings->count - 1;
    for (; place && findings->items[place - 1].weight < finding.weight; place--)
        findings->items[place] = findings->items[place - 1];
    findings->items[place] = finding;
    findings->count = MIN(findings->count, MOST_FINDINGS);
}

static void find_odd_sources(struct report *report)
{
    const struct tally *tally = &report->tally;
    for (size_t i = 0; report->by_source.verdicts && i < report->sources.list.count; i++) {
        const struct source_verdict *verdict = &report->by_source.verdicts[i];
        const struct group *source = &report->sources.list.items[i];
        if (!source_is_odd(report, i))
            continue;
        struct quoted name = quoted(model_text(tally->profile, source->label.text));
        struct finding finding = {"source", .kind = model_text(tally->profile, tally->weight.kind->name).text,
                                  .label = LABEL_SOURCE, .value = source->label.text};
        /* It may well explain the other findings. */
        finding.weight = MANY_THREADS * MAX((double)tally->profile->header.duration / SECOND, 1);
        if (verdict->odd_functions) {
            const struct cell *worst = &report->by_source.cells.items[verdict->worst_cell];
            finding.function = worst->name;
            finding.text = sentence(
                "One source, %s, is unlike the rest: %s has %s of it, and %s of the median source.",
                name.text, quoted(tally_name(tally, worst->name)).text, percent_figure(worst->share).text,
                percent_figure(report->by_source.medians[worst->name]).text);
        } else {
            finding.text = sentence(
                "One source, %s, is unlike the rest: it weighs %s times as much as the median source.",
                name.text, number_figure(verdict->load, 1).text);
        }
        add_finding(report, finding);
    }
}

void report_find_findings(struct report *report)
{
    static void (*const searches[])(struct report *) = {
        find_pauses,           find_pinning,     find_lock_waits, find_slow_io,
        find_exception_storms, find_heap_growth, find_cpu_trouble};
    const struct header *header = &report->tally.profile->header;
    bool has_span = header->start > 0 && header->end > header->start;
    report->searched_all = has_span && report->tally.profile->tracks.count && !header->skipped &&
                           totals_are_as_recorded(report->tally.profile);
    find_odd_sources(report);
    for (size_t i = 0; has_span && i < COUNT_OF(searches) && job_ok(report->tally.job); i++)
        searches[i](report);
}

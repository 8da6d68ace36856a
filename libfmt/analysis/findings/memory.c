/* Findings about the collector and the heap. */
#include <stdlib.h>

#include "analysis/findings/search.h"

/* The usual collections of a healthy program. Anything else that stops it for long was asked for, or is a
 * failure. */
static bool is_routine(struct span cause)
{
    return !cause.length ||
           list_has("G1 Evacuation Pause,G1 Preventive Collection,G1 Humongous Allocation,Allocation Failure,"
                    "GCLocker Initiated GC,Metadata GC Threshold,CodeCache GC Threshold,Concurrent GC",
                    cause);
}

static prof_id commonest_cause(const struct tally *tally, const struct track *track, struct episode episode)
{
    double *sums = mem_new(tally->job, tally->profile->strings.count, sizeof *sums);
    prof_id best = 0;
    for (size_t i = 0; sums && i < episode.count; i++) {
        prof_id cause = track->points.items[episode.events[i].index].cause;
        sums[cause] += episode.events[i].value;
        best = sums[cause] > sums[best] ? cause : best;
    }
    mem_free(sums);
    return best;
}

static struct episode worst_pauses(const struct tally *tally, const struct track *track, bool with_routine,
                                   event_vec *events)
{
    events->count = 0;
    for (uint32_t i = 0; i < track->points.count; i++) {
        struct track_point point = track->points.items[i];
        if (with_routine || !is_routine(model_text(tally->profile, point.cause)))
            vec_push(tally->job, events, (struct event){point.time, point.length, (double)point.length, i});
    }
    struct episode episode = worst_episode(events, (with_routine ? 0.15 : 0.05) * SECOND);
    return episode.excess >= (with_routine ? 1 : 0.25) * SECOND ? episode : (struct episode){0};
}

/* The collector works as hard as the program allocates. Names the site only if it stands out. */
static struct sentence blame_allocation(const struct tally *tally, struct episode pauses,
                                        struct finding *finding)
{
    struct weight alloc = timed_total(tally->profile, "alloc");
    event_vec events = {0};
    if (!alloc.kind)
        return (struct sentence){""};
    collect_events(tally, alloc, NULL, 0, 0, &events);
    struct leader site = commonest(tally, alloc.kind, events_within(&events, pauses.from, pauses.to), NULL);
    vec_free(&events);
    finding->kind = "alloc";
    if (!site.id || site.share < 0.25)
        return (struct sentence){""};
    finding->function = site.id;
    return sentence("; %s of the allocation was%s", percent_figure(100 * site.share).text,
                    words_for_site(tally, "in", site.id).text);
}

/* JDK 17 is the first with that event. A producer reads "OpenJDK 64-Bit Server VM (17.0.15+6)". */
static bool records_callers_of_gc(const prof_profile *profile)
{
    const char *version = strrchr(model_text(profile, profile->header.producer).text, '(');
    return version && strtol(version + 1, NULL, 10) >= 17;
}

static struct finding describe_pauses(const struct report *report, const struct track *track,
                                      struct episode episode)
{
    const prof_profile *profile = report->tally.profile;
    bool of_collector = span_is(model_text(profile, track->name), TRACK_GC_PAUSE);
    struct span cause = model_text(profile, commonest_cause(&report->tally, track, episode));
    struct finding finding =
        finding_during(report, of_collector ? "gc" : "safepoint", episode.from, episode.to);
    struct sentence how = episode.count == 1
                              ? sentence("one pause")
                              : sentence("%s pauses of up to %s", count_figure(episode.count).text,
                                         time_figure(episode.longest).text);
    struct sentence why = sentence(", %sfor %s", episode.count == 1 ? "" : "mostly ", quoted(cause).text);
    struct sentence who = of_collector && is_routine(cause)
                              ? blame_allocation(&report->tally, episode, &finding)
                              : (struct sentence){""};
    finding.text = sentence("%s, %s stopped all threads%s for %s in %s%s%s.", finding.text.text,
                            of_collector ? "the collector" : "the JVM", words_for_source(profile, track).text,
                            sum_figure(episode.sum).text, how.text, cause.length ? why.text : "", who.text);
    finding.events = !of_collector ? "jdk.ExecuteVMOperation"
                     : span_is(cause, "System.gc()") && records_callers_of_gc(profile)
                         ? EVENT_OF_SYSTEM_GC
                         : "jdk.GarbageCollection";
    finding.weight = MANY_THREADS * episode.sum / SECOND;
    return finding;
}

/* In a merge, each sort of pause is told for the process that had the worst. */
static void find_pauses_of(struct report *report, const char *name)
{
    const struct tally *tally = &report->tally;
    struct finding worst = {0};
    event_vec events = {0};
    for (size_t i = 0; i < tally->profile->tracks.count; i++) {
        const struct track *track = &tally->profile->tracks.items[i];
        for (int with_routine = false;
             span_is(model_text(tally->profile, track->name), name) && with_routine <= true; with_routine++) {
            struct episode episode = worst_pauses(tally, track, with_routine, &events);
            /* Routine pauses around a burst of others would only blur its time. */
            if (episode.count && MANY_THREADS * episode.sum / SECOND > (with_routine ? 2 : 1) * worst.weight)
                worst = describe_pauses(report, track, episode);
        }
    }
    if (worst.type)
        add_finding(report, worst);
    vec_free(&events);
}

void find_pauses(struct report *report)
{
    find_pauses_of(report, TRACK_GC_PAUSE);
    find_pauses_of(report, TRACK_SAFEPOINT);
}

enum { HEAP_PARTS = 4, FEWEST_COLLECTIONS = 8 };
#define LEAST_GROWTH (32 << 20)
/* A program that is starting loads its classes and fills its caches. */
#define LEAST_GROWTH_AT_THE_START (256 << 20)

/*
 * Most collections leave old garbage behind, so the heap saws up and down. What leaks raises its floor: the
 * least that was in use in each part of the recording. Returns false unless each part's is well above the
 * last.
 */
static bool floor_keeps_rising(const prof_profile *profile, const struct track *track,
                               int64_t floors[HEAP_PARTS])
{
    double start = (double)profile->header.start, length = (double)profile->header.end - start;
    for (size_t i = 0; i < track->points.count; i++) {
        struct track_point point = track->points.items[i];
        int64_t *floor =
            &floors[(int)MAX(MIN(((double)point.time - start) / length * HEAP_PARTS, HEAP_PARTS - 1), 0)];
        *floor = *floor ? MIN(*floor, point.value) : point.value;
    }
    double growth = (double)floors[HEAP_PARTS - 1] - (double)floors[0];
    for (int part = 1; part < HEAP_PARTS; part++)
        if (floors[part - 1] <= 0 || (double)floors[part] - (double)floors[part - 1] < growth / 8)
            return false;
    return track->points.count >= FEWEST_COLLECTIONS && growth >= MAX(LEAST_GROWTH, (double)floors[0] / 2);
}

/* The heaviest group of the objects that stay, or zeros if it has less than a quarter of them. */
static struct group most_that_stay(const struct tally *tally, const struct kind *live, const char *label)
{
    struct weight weight = {live, live->columns[PROF_TOTAL].present ? PROF_TOTAL : PROF_COUNT};
    struct groups groups;
    struct group most = {0};
    if (groups_make(&groups, tally, (struct grouping){weight, !label, label}) && groups.list.count &&
        groups.list.items[0].busy.of[NEW].value >= weight_column(weight)->sum / 4)
        most = groups.list.items[0];
    groups_free(&groups);
    return most;
}

static struct sentence name_what_stays(const struct tally *tally, struct finding *finding)
{
    const struct kind *live = model_find_kind(tally->profile, span_of("live"));
    finding->kind = live ? "live" : model_find_kind(tally->profile, span_of("alloc")) ? "alloc" : NULL;
    if (!live)
        return (struct sentence){""};
    finding->function = most_that_stay(tally, live, NULL).site;
    finding->value = most_that_stay(tally, live, LABEL_ROOT).label.text;
    finding->label = finding->value ? LABEL_ROOT : NULL;
    struct sentence site = sentence(" was allocated%s", words_for_site(tally, "in", finding->function).text);
    struct sentence root = sentence("%s is kept by %s", finding->function ? ", and" : "",
                                    quoted(model_text(tally->profile, finding->value)).text);
    if (!finding->function && !finding->value)
        return (struct sentence){""};
    return sentence("; the largest part%s%s", finding->function ? site.text : "",
                    finding->value ? root.text : "");
}

void find_heap_growth(struct report *report)
{
    const struct tally *tally = &report->tally;
    const prof_profile *profile = tally->profile;
    for (size_t i = 0; i < profile->tracks.count; i++) {
        const struct track *track = &profile->tracks.items[i];
        int64_t floors[HEAP_PARTS] = {0};
        if (!span_is(model_text(profile, track->name), TRACK_HEAP_AFTER_GC) ||
            !floor_keeps_rising(profile, track, floors) ||
            (floors[HEAP_PARTS - 1] - floors[0] < LEAST_GROWTH_AT_THE_START && jit_is_busy(report)))
            continue;
        struct finding finding = {"heap", .events = "jdk.GCHeapSummary",
                                  .weight = (double)(profile->header.end - profile->header.start) / SECOND};
        struct sentence what = name_what_stays(tally, &finding);
        finding.text = sentence("The heap%s keeps growing: what collections leave rose from %s in the first "
                                "quarter to %s in the last%s.",
                                words_for_source(profile, track).text, size_figure(floors[0]).text,
                                size_figure(floors[HEAP_PARTS - 1]).text, what.text);
        add_finding(report, finding);
        return;
    }
}

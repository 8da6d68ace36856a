#include "analysis/health.h"

#include <math.h>

/* Inputs without a gauge make a merge's samples seem to cover more than all. Estimates alone stay below this.
 */
#define MOST_COVERAGE 1.25

struct steps {
    double start, length; /* of one step */
    double sums[COURSE_STEPS];
};

static struct steps steps_of(const prof_profile *profile)
{
    const struct header *header = &profile->header;
    bool known = header->start > 0 && header->end > header->start;
    return (struct steps){(double)header->start,
                          known ? (double)(header->end - header->start) / COURSE_STEPS : 0};
}

static double place_of(const struct steps *steps, double time)
{
    return MAX(MIN((time - steps->start) / steps->length, COURSE_STEPS - 1e-6), 0);
}

static void spread_over_steps(struct steps *steps, int64_t time, int64_t length, double value)
{
    if (!steps->length)
        return;
    double from = place_of(steps, (double)time),
           to = length > 0 ? place_of(steps, (double)time + (double)length) : from;
    if ((int)from == (int)to) {
        steps->sums[(int)from] += value;
        return;
    }
    for (int step = (int)from; step <= (int)to; step++)
        steps->sums[step] += value * (MIN(to, step + 1) - MAX(from, step)) / (to - from);
}

static struct course course_of(const struct steps *steps)
{
    double highest = 0;
    for (int i = 0; i < COURSE_STEPS; i++)
        highest = MAX(highest, steps->sums[i]);
    struct course course = {highest > 0};
    for (int i = 0; course.known && i < COURSE_STEPS; i++)
        course.levels[i] =
            steps->sums[i] > 0 ? (uint8_t)MAX(round(steps->sums[i] / highest * COURSE_TOP), 1) : 0;
    return course;
}

struct course course_of_kind(const struct tally *tally, const struct kind *kind)
{
    struct steps steps = steps_of(tally->profile);
    bool has_total = kind->columns[PROF_TOTAL].magnitude;
    prof_column_role role = kind == tally->weight.kind ? tally->weight.role
                            : has_total                ? PROF_TOTAL
                                                       : PROF_COUNT;
    bool without_idle = idle_is_set_aside(tally->profile, kind, tally->options);
    for (struct times_reader reader = times_begin(&kind->times); times_next(&reader);)
        if (!without_idle || !row_is_idle(&tally->idleness, &kind->rows.items[reader.sample.row]))
            spread_over_steps(&steps, reader.sample.time, reader.sample.length,
                              (double)reader.sample.values[role]);
    return course_of(&steps);
}

const struct track *only_track(const prof_profile *profile, const char *name)
{
    const struct track *found = NULL;
    for (size_t i = 0; i < profile->tracks.count; i++) {
        const struct track *track = &profile->tracks.items[i];
        if (!span_is(model_text(profile, track->name), name) || !track->points.count)
            continue;
        if (found)
            return NULL;
        found = track;
    }
    return found;
}

static struct pauses sum_pauses(const prof_profile *profile, const char *name)
{
    struct pauses pauses = {0};
    struct steps steps = steps_of(profile);
    for (size_t t = 0; t < profile->tracks.count; t++) {
        const struct track *track = &profile->tracks.items[t];
        for (size_t i = 0; span_is(model_text(profile, track->name), name) && i < track->points.count; i++) {
            struct track_point point = track->points.items[i];
            pauses.count++;
            pauses.sum = saturating_add(pauses.sum, point.length);
            pauses.longest = MAX(pauses.longest, point.length);
            spread_over_steps(&steps, point.time, point.length, (double)point.length);
        }
    }
    pauses.course = course_of(&steps);
    return pauses;
}

/* Returns the mean, as a percentage. */
static double mean_load(const prof_profile *profile, const char *name, struct course *course)
{
    const struct track *track = only_track(profile, name);
    struct steps steps = steps_of(profile);
    double sum = 0, time = 0;
    for (size_t i = 0; track && i < track->points.count; i++) {
        struct track_point point = track->points.items[i];
        double length = (double)MAX(point.length, 1), used = (double)point.value * length;
        spread_over_steps(&steps, point.time, point.length, used);
        sum += used;
        time += length;
    }
    if (course)
        *course = course_of(&steps);
    return time ? sum / time / 1e4 : 0;
}

static void follow_heap(struct health *health, const prof_profile *profile)
{
    const struct track *track = only_track(profile, TRACK_HEAP_AFTER_GC);
    if (!track)
        return;
    struct steps steps = steps_of(profile);
    struct track_point first = track->points.items[0], last = first;
    for (size_t i = 0; i < track->points.count; i++) {
        struct track_point point = track->points.items[i];
        first = point.time < first.time ? point : first;
        last = point.time >= last.time ? point : last;
        double *step = &steps.sums[steps.length ? (int)place_of(&steps, (double)point.time) : 0];
        *step = *step ? MIN(*step, (double)point.value) : (double)point.value;
    }
    /* Between collections, the last reading holds. */
    for (int i = 1; i < COURSE_STEPS; i++)
        steps.sums[i] = steps.sums[i] ? steps.sums[i] : steps.sums[i - 1];
    health->first_heap = first.value;
    health->last_heap = last.value;
    health->heap_course = steps.length ? course_of(&steps) : (struct course){0};
}

bool totals_are_as_recorded(const prof_profile *profile)
{
    return !model_find_fact(profile, FACT_FILTERED, span_of(""), span_of("")) &&
           !model_find_fact(profile, FACT_BASE, span_of(""), span_of(""));
}

static int64_t cpu_time_of(const prof_profile *profile, const char *name)
{
    const struct kind *kind = model_find_kind(profile, span_of(name));
    const struct column *total = kind ? &kind->columns[PROF_TOTAL] : NULL;
    bool in_nanoseconds =
        total && total->present && !total->scale && span_is(model_text(profile, total->unit), "nanoseconds");
    return in_nanoseconds ? total->sum : 0;
}

int64_t native_time_in_cpu(const prof_profile *profile)
{
    const struct fact *overlap = model_find_fact(profile, FACT_OVERLAP, span_of("native"), span_of("cpu"));
    return overlap ? MAX(overlap->values[0], 0) : 0;
}

static void measure_coverage(struct health *health, const prof_profile *profile)
{
    const struct fact *process = model_find_fact(profile, FACT_PROCESS_CPU, span_of(""), span_of(""));
    const char *skipped = model_text(profile, profile->header.skipped).text;
    if (!process || !totals_are_as_recorded(profile))
        return;
    health->process_cpu = process->values[0];
    int64_t only_native =
        MAX(saturating_add(cpu_time_of(profile, "native"), -native_time_in_cpu(profile)), 0);
    int64_t sampled = saturating_add(cpu_time_of(profile, "cpu"), only_native);
    if (!list_has(skipped, span_of("cpu")) && !list_has(skipped, span_of("native")) &&
        (profile->header.inputs <= 1 || (double)sampled <= MOST_COVERAGE * (double)process->values[0]))
        health->sampled_cpu = sampled;
}

void health_find(struct health *health, const prof_profile *profile)
{
    *health = (struct health){sum_pauses(profile, TRACK_GC_PAUSE), sum_pauses(profile, TRACK_SAFEPOINT)};
    const struct track *cpus = only_track(profile, TRACK_CPUS);
    health->cpus = cpus ? cpus->points.items[cpus->points.count - 1].value : 0;
    health->process_load = mean_load(profile, TRACK_PROCESS_CPU, &health->cpu_course);
    health->machine_load = mean_load(profile, TRACK_MACHINE_CPU, NULL);
    follow_heap(health, profile);
    measure_coverage(health, profile);
}

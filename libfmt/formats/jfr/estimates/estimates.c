#include "formats/jfr/fold.h"
#include "jfr/record.h"

/* So that memory does not grow with a recording's length, its samples are weighed after this many. */
enum { MOST_HELD = 1 << 20 };
/* The JDK's sampler sleeps for whole milliseconds. */
enum { SHORTEST_JDK_PERIOD = 1000000 };
/* async-profiler's table has 1,024 places, and some of them hold objects that have died since. */
enum { NEARLY_ALL_LIVE_OBJECTS = 900 };

ALWAYS_INLINE void add_corrected(struct fold *fold, uint32_t index, enum correction correction,
                                 int64_t before, struct timed_sample sample)
{
    if (index == NO_ID)
        return;
    struct contribution *contribution = &fold->contributions.items[index];
    note_correction(&contribution->notes, correction, before, sample.values[PROF_TOTAL]);
    fold_add_sample(fold->profile, contribution, sample);
}

static void doubt(struct contribution *contribution, const char *reason, int64_t value)
{
    contribution->notes.doubt = reason;
    contribution->notes.doubt_value = value;
}

static void finish_cpu(struct fold *fold)
{
    struct cpu_estimate *cpu = &fold->estimates.cpu;
    size_t count = cpu_solve(cpu, &fold->profile->job) ? cpu->samples.count : 0;
    enum correction correction = cpu->by_threads ? BY_THREAD_CPU : BY_PROCESS_CPU;
    for (const struct cpu_sample *sample = cpu->samples.items; sample < cpu->samples.items + count;
         sample++) {
        bool is_native = sample->activity != IN_JAVA;
        if (is_native && !cpu->native_known && sample->contribution != NO_ID) {
            fold->contributions.items[sample->contribution].has_total = false;
            doubt(&fold->contributions.items[sample->contribution], "no_cpu_gauge", 0);
        }
        add_corrected(fold, sample->contribution, correction, is_native ? 0 : sample->period,
                      (struct timed_sample){sample->row, sample->time, {1, cpu_time_of(cpu, sample)}});
    }
    cpu_clear(cpu);
}

static void finish_exceptions(struct fold *fold)
{
    held_vec *events = &fold->estimates.exceptions;
    reading_vec *counts = &fold->estimates.exception_counts;
    bool scaled = events->count && counts->count > 1 && throttle_scale(&fold->profile->job, events, counts);
    for (const struct held_event *event = events->items; event < events->items + events->count; event++) {
        if (scaled && event->contribution != NO_ID)
            doubt(&fold->contributions.items[event->contribution], NULL, 0);
        add_corrected(fold, event->contribution, BY_THROTTLE, 1,
                      (struct timed_sample){event->row, event->time, {1, event->total}});
    }
    events->count = counts->count = 0;
}

/* Each snapshot has all the objects that are alive, so only the last of a recording has their bytes. */
static void finish_snapshot(struct fold *fold, held_vec *events, bool is_last)
{
    for (const struct held_event *event = events->items; event < events->items + events->count; event++)
        add_corrected(fold, event->contribution, BY_LAST_SNAPSHOT, event->total,
                      (struct timed_sample){event->row, event->time, {1, is_last ? event->total : 0}});
    events->count = 0;
}

/* Datadog turns the JDK's count off, and gives its own for each chunk. */
static void add_exception_counts(struct job *job, reading_vec *counts, const struct decoded_chunk *decoded)
{
    const struct gauges *gauges = &decoded->gauges;
    if (gauges->exceptions.count || !gauges->datadog.exceptions) {
        vec_append(job, counts, gauges->exceptions.items, gauges->exceptions.count);
    } else if (counts->count || vec_push(job, counts, (struct reading){decoded->start})) {
        int64_t so_far = saturating_add(counts->items[counts->count - 1].value, gauges->datadog.exceptions);
        vec_push(job, counts, (struct reading){decoded->start + decoded->duration, so_far});
    }
}

void estimates_begin_chunk(struct fold *fold, const struct decoded_chunk *decoded)
{
    struct estimates *estimates = &fold->estimates;
    struct job *job = &fold->profile->job;
    const struct gauges *gauges = &decoded->gauges;
    int64_t end = decoded->start + decoded->duration;
    if (!decoded->estimating)
        return;
    if (!fold->continues)
        finish_snapshot(fold, &estimates->snapshots[decoded->from_jdk], true);
    if (decoded->from_async_profiler && gauges->async.any)
        estimates->ticks = (struct tick_votes){0};
    if (!decoded->from_jdk)
        return;
    if (!fold->continues || estimates->cpu.samples.count > MOST_HELD)
        finish_cpu(fold);
    if (!fold->continues || estimates->exceptions.count > MOST_HELD)
        finish_exceptions(fold);
    cpu_add_chunk(&estimates->cpu, job, gauges, decoded->start, end);
    allocation_add_chunk(&estimates->allocation, job, gauges, decoded->start, end, fold->continues);
    add_exception_counts(job, &estimates->exception_counts, decoded);
}

static const struct event_settings *settings_of(const struct fold *fold, const struct event_rule *rule)
{
    return &fold->settings.items[rule - job_rules(&fold->profile->job)->events.items];
}

static struct setting interval_of(const struct fold *fold, const struct decoded_chunk *decoded,
                                  const struct event_rule *rule)
{
    size_t index =
        rule->interval && decoded->from_async_profiler ? interval_named(span_of(rule->interval)) : INTERVALS;
    return index < INTERVALS ? fold->async.intervals[index] : (struct setting){0};
}

static int64_t count_events(const struct decoded_chunk *decoded, size_t group)
{
    int64_t count = (int64_t)decoded->groups.items[group].singles;
    for (size_t i = 0; i < decoded->sums.count; i++)
        if (decoded->contexts.items[decoded->sums.items[i].context].group == group)
            count = saturating_add(count, decoded->sums.items[i].values[PROF_COUNT]);
    return count;
}

/* async-profiler uses the same event for the wall clock and for counters, but with another rank. */
static bool samples_cpu_time(const struct contribution *contribution)
{
    return contribution->rule->estimate == ESTIMATE_THREAD_CPU && contribution->period &&
           contribution->rank == contribution->rule->rank;
}

/* The process's CPU time in the last chunk, shared among async-profiler's samples. 0 if that says too little.
 */
static int64_t cpu_per_sample(const struct fold *fold, int64_t count)
{
    return count >= 100 && !fold->async.sometimes_off ? fold->chunk_cpu / count : 0;
}

/* Samples that miss nothing still come out a little below the process's gauge. */
static bool is_well_above(int64_t measured, int64_t period)
{
    return measured - period > period / 5;
}

/* Timers that run on CPU time are looked at once in a tick of the kernel's, and miss what came between. */
static void correct_timer(struct fold *fold, const struct decoded_chunk *decoded, size_t group,
                          struct contribution *contribution)
{
    const struct async_settings *settings = &fold->async;
    const char *engine = *settings->engine ? settings->engine : settings->event;
    const struct gauges *gauges = &decoded->gauges;
    bool is_shared = strcmp(engine, "itimer") == 0;
    if (!is_shared && strcmp(engine, "ctimer") != 0)
        return;
    for (size_t i = 0; i < gauges->gaps.count; i++)
        if (gauges->gaps.items[i].group == group)
            tick_add_gap(&fold->estimates.ticks, gauges->gaps.items[i].nanos);
    int64_t period = MAX(contribution->period, tick_of(&fold->estimates.ticks));
    int64_t measured = cpu_per_sample(fold, count_events(decoded, group));
    /* A thread that wakes at regular times also leaves regular gaps, but does not use the time between. */
    if (measured && measured < period / 2)
        period = MAX(contribution->period, measured);
    contribution->correction = BY_TIMER_TICK;
    contribution->stated_total = contribution->period;
    contribution->period = contribution->event_total = period;
    /* With one timer for the whole process, threads that run side by side also miss each other's turns. */
    if (is_shared && is_well_above(measured, period))
        contribution->event_total = measured;
}

/*
 * Once async-profiler has recorded a second's allowance, it drops events and does not count them. Only for
 * CPU time does a gauge say what they stood for.
 */
static void heed_rate_limit(struct fold *fold, const struct decoded_chunk *decoded, size_t index,
                            struct contribution *contribution)
{
    size_t sort = rate_limit_of(contribution->rule);
    struct setting limit = sort < RATE_LIMITS ? fold->async.rate_limits[sort] : (struct setting){0};
    int64_t count = limit.present ? count_events(decoded, index) : 0;
    /* Two types of event can share one allowance. */
    if (count <= limit.value / 2)
        return;
    int64_t measured = samples_cpu_time(contribution) ? cpu_per_sample(fold, count) : 0;
    if (!measured) {
        doubt(contribution, "rate_limit", limit.value);
    } else if (is_well_above(measured, contribution->event_total)) {
        contribution->correction = BY_PROCESS_CPU;
        contribution->stated_total =
            contribution->stated_total ? contribution->stated_total : contribution->period;
        contribution->event_total = measured;
    }
}

static void correct_drawn_threads(const struct datadog_counts *counts, struct contribution *contribution)
{
    if (counts->pool_time <= counts->sampled_time)
        return;
    contribution->correction = BY_DRAWN_THREADS;
    contribution->stated_total = contribution->period;
    contribution->event_total =
        real_to_integer((double)contribution->period * counts->pool_time / counts->sampled_time);
}

void estimates_prepare(struct fold *fold, const struct decoded_chunk *decoded, size_t index,
                       struct contribution *contribution)
{
    const struct event_group *group = &decoded->groups.items[index];
    if (group->described)
        return;
    const struct event_rule *rule = group->rule;
    struct setting interval = interval_of(fold, decoded, rule);
    /* Before version 4, async-profiler's interval for locks was a threshold. */
    if (rule->total && strcmp(rule->total, "duration") == 0)
        contribution->notes.threshold = !decoded->from_async_profiler
                                            ? settings_of(fold, rule)->threshold.value
                                        : decoded->async_profiler_version < 4 ? interval.value
                                                                              : 0;
    if (!contribution->has_total && rule->total && strcmp(rule->total, "period") == 0 &&
        (!decoded->from_async_profiler || contribution->rank > 1))
        doubt(contribution, "no_period", 0);
    contribution->lists_candidates = rule->estimate == ESTIMATE_LEAK_CANDIDATES && contribution->rank > 1;
    if (contribution->lists_candidates)
        doubt(contribution, "leak_candidates", 0);
    if (!decoded->estimating)
        return;
    if (decoded->from_async_profiler && samples_cpu_time(contribution))
        correct_timer(fold, decoded, index, contribution);
    if (decoded->from_async_profiler)
        heed_rate_limit(fold, decoded, index, contribution);
    if (rule->estimate == ESTIMATE_DRAWN_THREADS)
        correct_drawn_threads(&decoded->gauges.datadog, contribution);
    if (group->usual_total && interval.value > group->usual_total) {
        contribution->correction = BY_SAMPLING_INTERVAL;
        contribution->stated_total = group->usual_total;
        contribution->event_total = interval.value;
    }
    if (group->method == ESTIMATE_NATIVE_CPU || group->method == ESTIMATE_EXCEPTIONS ||
        group->method == ESTIMATE_SAMPLED_EXCEPTIONS) {
        contribution->has_total = true;
        contribution->estimated_unit = group->method == ESTIMATE_NATIVE_CPU ? "nanoseconds" : "count";
    }
    if (group->method == ESTIMATE_SAMPLED_EXCEPTIONS)
        doubt(contribution, "throttled", 0);
    if (group->method == ESTIMATE_LIVE_OBJECTS && group->singles >= NEARLY_ALL_LIVE_OBJECTS)
        doubt(contribution, "live_limit", 0);
    if (group->method == ESTIMATE_LAST_SNAPSHOT)
        finish_snapshot(fold, &fold->estimates.snapshots[decoded->from_jdk], false);
}

/* What holds for all the single events of a group. */
struct group_settings {
    int64_t period, throttle;
    struct setting interval;
    bool period_changes;
};

static int64_t period_at(const struct gauges *gauges, const struct event_rule *rule, int64_t time)
{
    const struct period_change *changes = gauges->period_changes.items;
    /* Each update of the settings gives every rule's period again, so the last of this one is near. */
    size_t count = vec_count_before(&gauges->period_changes, time);
    for (size_t i = count; i-- > 0 && count - i < 64;)
        if (changes[i].rule == rule)
            return changes[i].period;
    return 0;
}

static struct group_settings settings_of_group(const struct fold *fold, const struct decoded_chunk *decoded,
                                               const struct event_group *group)
{
    if (group->method == ESTIMATE_NONE)
        return (struct group_settings){0};
    const struct event_settings *settings = settings_of(fold, group->rule);
    struct group_settings result = {settings->period.value, settings->throttle.value,
                                    interval_of(fold, decoded, group->rule)};
    const struct gauges *gauges = &decoded->gauges;
    /* The chunk's first setting in the file is not always its earliest. */
    for (size_t i = gauges->period_changes.count; i-- > 0;) {
        if (gauges->period_changes.items[i].rule != group->rule)
            continue;
        result.period_changes |= gauges->period_changes.items[i].period != settings->period.value;
        result.period = gauges->period_changes.items[i].period;
    }
    return result;
}

static bool only_waits(struct fold *fold, const struct decoded_chunk *decoded, const struct stack_sum *sum,
                       const struct event_rule *rule)
{
    prof_id function = decoded_leaf(decoded, sum);
    uint8_t *known = &fold->estimates.waits.items[function];
    if (!*known) {
        struct span name = model_text(decoded->names, decoded->names->functions.items[function].name);
        const char *list = rule->waiting;
        *known = 1;
        for (struct span word; list_next(&list, &word);)
            *known = memmem(name.text, name.length, word.text, word.length) ? 2 : *known;
    }
    return *known == 2;
}

/* The JVM starts to drop events well before their rate reaches the limit. */
static void watch_rate(struct fold *fold, uint32_t contribution, int64_t time, int64_t limit)
{
    struct busy_second second = {time / 1000000000, contribution};
    uint32_t index = limit && contribution != NO_ID
                         ? table_intern(&fold->profile->job, &fold->estimates.seconds, &second,
                                        offsetof(struct busy_second, events))
                         : NO_ID;
    if (index != NO_ID && ++fold->estimates.seconds.items[index].events > limit / 2)
        doubt(&fold->contributions.items[contribution], "throttled", limit);
}

static void hold_cpu_sample(struct fold *fold, const struct decoded_chunk *decoded,
                            const struct single_event *event, const struct group_settings *settings,
                            uint32_t contribution)
{
    const struct stack_sum *sum = &decoded->sums.items[event->sum];
    const struct event_context *context = &decoded->contexts.items[sum->context];
    const struct event_group *group = &decoded->groups.items[context->group];
    struct cpu_estimate *cpu = &fold->estimates.cpu;
    int64_t period = settings->period_changes ? period_at(&decoded->gauges, group->rule, event->time) : 0;
    period = period ? period : settings->period;
    period = period ? MAX(period, SHORTEST_JDK_PERIOD) : 0;
    enum activity activity = group->method == ESTIMATE_THREAD_CPU          ? IN_JAVA
                             : only_waits(fold, decoded, sum, group->rule) ? WAITING_IN_NATIVE
                                                                           : IN_NATIVE;
    if (contribution != NO_ID && activity == IN_JAVA &&
        period != fold->contributions.items[contribution].period)
        note_correction(&fold->contributions.items[contribution].notes, BY_PERIOD_CHANGE,
                        fold->contributions.items[contribution].period, period);
    if (contribution != NO_ID && !period)
        fold->contributions.items[contribution].has_total = false;
    vec_push(&fold->profile->job, &cpu->samples,
             (struct cpu_sample){event->time, period, cpu_thread(cpu, context->thread), activity,
                                 fold->row_of_sum.items[event->sum], contribution});
}

static void add_single(struct fold *fold, const struct decoded_chunk *decoded,
                       const struct single_event *event, const struct group_settings *by_group)
{
    struct estimates *estimates = &fold->estimates;
    const struct stack_sum *sum = &decoded->sums.items[event->sum];
    const struct event_context *context = &decoded->contexts.items[sum->context];
    const struct event_group *group = &decoded->groups.items[context->group];
    const struct group_settings *settings = &by_group[context->group];
    uint32_t contribution = fold_contribution_of(fold, decoded, sum);
    if (group->method == ESTIMATE_THREAD_CPU || group->method == ESTIMATE_NATIVE_CPU) {
        hold_cpu_sample(fold, decoded, event, settings, contribution);
        return;
    }
    struct held_event held = {event->time, event->total, fold->row_of_sum.items[event->sum], contribution};
    enum correction correction = BY_SAMPLING_INTERVAL;
    int64_t total = event->total, stated = event->total;
    switch (group->method) {
    case ESTIMATE_FIRST_ALLOCATION:
        correction = BY_FIRST_ALLOCATION;
        total = estimates->allocation.first_weights.items[context->thread];
        break;
    case ESTIMATE_LOST_SAMPLES: {
        const struct thread_facts *thread = &decoded->gauges.threads.items[context->thread];
        correction = BY_LOST_SAMPLES;
        total = saturating_add(
            total, (int64_t)MIN((__int128)total * thread->lost_samples / thread->cpu_samples, INT64_MAX));
        break;
    }
    case ESTIMATE_OBJECTS:
    case ESTIMATE_LIVE_OBJECTS:
        total = settings->interval.present
                    ? interval_object_weight(total, event->size, settings->interval.value)
                    : total;
        break;
    case ESTIMATE_INTERVAL:
        total = MAX(total, settings->interval.value);
        break;
    case ESTIMATE_EXCEPTIONS:
    case ESTIMATE_SAMPLED_EXCEPTIONS:
        watch_rate(fold, contribution, event->time, settings->throttle);
        held.total = total = stated = 1;
        if (decoded->from_jdk && (settings->throttle || group->method == ESTIMATE_SAMPLED_EXCEPTIONS)) {
            vec_push(&fold->profile->job, &estimates->exceptions, held);
            return;
        }
        break;
    case ESTIMATE_LAST_SNAPSHOT:
        vec_push(&fold->profile->job, &estimates->snapshots[decoded->from_jdk], held);
        return;
    default:
        watch_rate(fold, contribution, event->time, settings->throttle);
    }
    add_corrected(fold, contribution, correction, stated,
                  (struct timed_sample){held.row, event->time, {1, total}, group->lasts ? stated : 0});
}

void estimates_add_singles(struct fold *fold, const struct decoded_chunk *decoded)
{
    struct job *job = &fold->profile->job;
    struct group_settings *by_group = mem_new(job, decoded->groups.count, sizeof *by_group);
    fold->estimates.waits.count = 0;
    table_clear(&fold->estimates.seconds);
    if (by_group && vec_extend(job, &fold->estimates.waits, decoded->names->functions.count))
        for (size_t i = 0; i < decoded->groups.count; i++)
            if (decoded->groups.items[i].singles)
                by_group[i] = settings_of_group(fold, decoded, &decoded->groups.items[i]);
    for (size_t i = 0; by_group && i < decoded->singles.count && job_ok(job); i++)
        add_single(fold, decoded, &decoded->singles.items[i], by_group);
    mem_free(by_group);
}

void estimates_finish(struct fold *fold)
{
    finish_cpu(fold);
    finish_exceptions(fold);
    for (size_t i = 0; i < COUNT_OF(fold->estimates.snapshots); i++)
        finish_snapshot(fold, &fold->estimates.snapshots[i], true);
}

void estimates_add_facts(prof_profile *profile, const struct contribution *contribution)
{
    static const char *const subjects[CORRECTIONS] = {[BY_PERIOD_CHANGE] = "period_change",
                                                      [BY_THREAD_CPU] = "thread_cpu",
                                                      [BY_PROCESS_CPU] = "process_cpu",
                                                      [BY_TIMER_TICK] = "timer_tick",
                                                      [BY_LOST_SAMPLES] = "lost_samples",
                                                      [BY_FIRST_ALLOCATION] = "first_allocation",
                                                      [BY_SAMPLING_INTERVAL] = "sampling_interval",
                                                      [BY_THROTTLE] = "throttle",
                                                      [BY_LAST_SNAPSHOT] = "last_snapshot",
                                                      [BY_DRAWN_THREADS] = "drawn_threads"};
    const struct estimate_notes *notes = &contribution->notes;
    struct span kind = model_text(profile, contribution->kind->name);
    for (size_t i = 0; i < CORRECTIONS && contribution->kind->columns[PROF_TOTAL].present; i++)
        if (notes->totals[i][0] != notes->totals[i][1])
            model_add_fact(profile, FACT_ESTIMATE, kind, span_of(subjects[i]), notes->totals[i][0],
                           notes->totals[i][1]);
    if (notes->doubt)
        model_add_fact(profile, FACT_NO_TOTAL, kind, span_of(notes->doubt), notes->doubt_value, 0);
    if (notes->threshold)
        model_add_fact(profile, FACT_THRESHOLD, kind, span_of(""), notes->threshold, 0);
}

void estimates_free(struct estimates *estimates)
{
    cpu_free(&estimates->cpu);
    allocation_free(&estimates->allocation);
    vec_free(&estimates->exceptions);
    vec_free(&estimates->exception_counts);
    for (size_t i = 0; i < COUNT_OF(estimates->snapshots); i++)
        vec_free(&estimates->snapshots[i]);
    vec_free(&estimates->waits);
    table_free(&estimates->seconds);
}

#include "formats/jfr/decoded.h"

bool decoded_begin(struct decoded_chunk *decoded, struct job *job, const struct intake *intake,
                   bool estimating)
{
    decoded->estimating = estimating;
    decoded->intake = intake;
    decoded->groups.count = decoded->contexts.count = decoded->singles.count = 0;
    table_clear(&decoded->sums);
    times_clear(&decoded->times);
    decoded->waiting_count = decoded->first_waiting_single = decoded->deepest = 0;
    decoded->from_async_profiler = decoded->written_by_us = false;
    decoded->kinds.count = decoded->comments.count = 0;
    decoded->clock_start = decoded->async_profiler_version = 0;
    decoded->producer[0] = '\0';
    decoded->other_events = decoded->lost_samples = 0;
    if (decoded->names) {
        model_clear(decoded->names);
    } else {
        /* The fold's profile picks the labels and renames. Here only frames are made as plain as it will. */
        struct intake plain = {.holds = intake->holds | PROF_HOLDS_FUNCTION_FLAGS,
                               .label_origins = ALL_LABEL_ORIGINS};
        if (!(decoded->names = model_new(job, plain)))
            return false;
        decoded->names->scratch = true;
    }
    return gauges_clear(&decoded->gauges, job);
}

void decoded_free(struct decoded_chunk *decoded)
{
    prof_profile_free(decoded->names);
    vec_free(&decoded->groups);
    vec_free(&decoded->contexts);
    table_free(&decoded->sums);
    times_free(&decoded->times);
    vec_free(&decoded->singles);
    gauges_free(&decoded->gauges);
    vec_free(&decoded->kinds);
    vec_free(&decoded->comments);
}

void decoded_flush(struct decoded_chunk *decoded, struct job *job)
{
    uint32_t ids[COUNT_OF(decoded->waiting)];
    size_t count = decoded->waiting_count, next_new = decoded->sums.count;
    decoded->waiting_count = 0;
    if (!table_intern_many(job, &decoded->sums, decoded->waiting, count, offsetof(struct stack_sum, values),
                           ids))
        return;
    bool overflow = false;
    for (size_t i = 0; i < count; i++) {
        /* A new sum has its first event's values already. */
        int64_t *values = decoded->sums.items[ids[i]].values, adds = -(int64_t)(ids[i] != next_new);
        next_new += ids[i] == next_new;
        for (int role = PROF_COUNT; role <= PROF_TOTAL; role++)
            overflow |=
                __builtin_add_overflow(values[role], decoded->waiting[i].values[role] & adds, &values[role]);
    }
    if (overflow)
        job_fail(job, PROF_ERR_OVERFLOW, "the sum of a stack's samples does not fit in 64 bits");
    uint64_t singles = 0;
    for (; decoded->first_waiting_single < decoded->singles.count; decoded->first_waiting_single++) {
        uint32_t *sum = &decoded->singles.items[decoded->first_waiting_single].sum;
        singles |= UINT64_C(1) << *sum;
        *sum = ids[*sum];
    }
    for (size_t i = 0; i < count && (decoded->intake->holds & PROF_HOLDS_TIMES); i++) {
        const int64_t *values = decoded->waiting[i].values;
        if (!(singles >> i & 1))
            times_add(
                job, &decoded->times,
                (struct timed_sample){
                    ids[i], decoded->waiting_times[i], {values[0], values[1]}, decoded->waiting_lengths[i]});
    }
}

prof_id decoded_leaf(const struct decoded_chunk *decoded, const struct stack_sum *sum)
{
    size_t length;
    const prof_id *run =
        stack_run(&decoded->names->stacks, sum->stack == NO_ID ? STACK_EMPTY : sum->stack, &length);
    return length ? decoded->names->frames.items[run[length - 1]].function : 0;
}

struct span decoded_kind_of(const struct decoded_chunk *decoded, const struct event_group *group)
{
    return group->described ? model_text(decoded->names, decoded->kinds.items[group->described - 1].name)
                            : span_of(group->variant == VARIANT_ON_LOCK ? "lock" : group->rule->kind);
}

bool decoded_wants_group(const struct decoded_chunk *decoded, const struct event_group *group)
{
    const struct job *job = &decoded->names->job;
    const char *other = group->rule->async_profiler_kind, *kinds = decoded->intake->kinds;
    struct span kind;
    /* A thread's CPU time is shared between these two kinds, so neither can be weighed without the other. */
    if (group->method == ESTIMATE_THREAD_CPU || group->method == ESTIMATE_NATIVE_CPU)
        for (const char *pair = "cpu,native"; list_next(&pair, &kind);)
            if (intake_wants_kind(job, decoded->intake, decoded->best_kind, kind))
                return true;
    if (other && strcmp(other, KIND_BY_SETTINGS) == 0) {
        while (list_next(&kinds, &kind))
            if (!rules_kind(job_rules(job), kind))
                return true;
        other = "wall";
    }
    return intake_wants_kind(job, decoded->intake, decoded->best_kind, decoded_kind_of(decoded, group)) ||
           (other && intake_wants_kind(job, decoded->intake, decoded->best_kind, span_of(other)));
}

void decoded_settle_groups(struct decoded_chunk *decoded)
{
    for (size_t i = 0; i < decoded->groups.count; i++) {
        const struct event_group *group = &decoded->groups.items[i];
        if (group->seen && !(decoded->from_async_profiler && group->rule->async_profiler_kind))
            decoded->best_kind = MAX(decoded->best_kind, kind_preference(decoded_kind_of(decoded, group)));
    }
    for (size_t i = 0; i < decoded->groups.count; i++)
        decoded->groups.items[i].wanted &= decoded_wants_group(decoded, &decoded->groups.items[i]);
}

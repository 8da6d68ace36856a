#include "formats/jfr/decoded.h"

bool decoded_begin(struct decoded_chunk *decoded, struct job *job, const struct intake *intake,
                   bool estimating)
{
    decoded->estimating = estimating;
    decoded->intake = intake;
    decoded->groups.count = decoded->contexts.count = decoded->sums.count = decoded->singles.count = 0;
    times_clear(&decoded->times);
    decoded->frame_keys.count = decoded->deepest = 0;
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

void decoded_rest(struct decoded_chunk *decoded)
{
    vec_rest(&decoded->sums);
    vec_rest(&decoded->singles);
    vec_rest(&decoded->frame_keys);
    vec_rest(&decoded->names->stacks.frames);
}

void decoded_free(struct decoded_chunk *decoded)
{
    prof_profile_free(decoded->names);
    vec_free(&decoded->frame_keys);
    vec_free(&decoded->groups);
    vec_free(&decoded->contexts);
    vec_free(&decoded->sums);
    times_free(&decoded->times);
    vec_free(&decoded->singles);
    gauges_free(&decoded->gauges);
    vec_free(&decoded->kinds);
    vec_free(&decoded->comments);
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

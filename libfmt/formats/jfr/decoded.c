#include "formats/jfr/decoded.h"

bool decoded_begin(struct decoded_chunk *decoded, struct job *job, const struct intake *intake)
{
    decoded->intake = intake;
    decoded->groups.count = decoded->contexts.count = decoded->periods.count = 0;
    table_clear(&decoded->sums);
    times_clear(&decoded->times);
    decoded->waiting_count = decoded->deepest = 0;
    decoded->from_async_profiler = decoded->written_by_us = false;
    decoded->kinds.count = decoded->comments.count = 0;
    decoded->settings = (struct async_settings){0};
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
    return vec_extend(job, &decoded->periods, job_rules(job)->events.count);
}

void decoded_free(struct decoded_chunk *decoded)
{
    prof_profile_free(decoded->names);
    vec_free(&decoded->groups);
    vec_free(&decoded->contexts);
    table_free(&decoded->sums);
    times_free(&decoded->times);
    vec_free(&decoded->periods);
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
    for (size_t i = 0; i < count && (decoded->intake->holds & PROF_HOLDS_TIMES); i++) {
        const int64_t *values = decoded->waiting[i].values;
        times_add(
            job, &decoded->times,
            (struct timed_sample){
                ids[i], decoded->waiting_times[i], {values[0], values[1]}, decoded->waiting_lengths[i]});
    }
}

bool decoded_wants_kind(const struct job *job, const struct intake *intake, enum standing standing,
                        struct span kind)
{
    const struct kind_rule *rule = rules_kind(job_rules(job), kind);
    if (rule && rule->on_request)
        return intake->leaks || list_has(intake->kinds, kind);
    if (intake->default_kind_only)
        return standing == HAS_NEITHER || span_is(kind, "cpu") ||
               (standing == HAS_WALL && span_is(kind, "wall"));
    return !intake->kinds || list_has(intake->kinds, kind);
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
    if (other && strcmp(other, KIND_BY_SETTINGS) == 0) {
        for (struct span kind; list_next(&kinds, &kind);)
            if (!rules_kind(job_rules(job), kind))
                return true;
        other = "wall";
    }
    return decoded_wants_kind(job, decoded->intake, decoded->standing, decoded_kind_of(decoded, group)) ||
           (other && decoded_wants_kind(job, decoded->intake, decoded->standing, span_of(other)));
}

void decoded_settle_groups(struct decoded_chunk *decoded)
{
    for (size_t i = 0; i < decoded->groups.count; i++) {
        const struct event_group *group = &decoded->groups.items[i];
        if (group->seen && !(decoded->from_async_profiler && group->rule->async_profiler_kind))
            decoded->standing = MAX(decoded->standing, standing_of(decoded_kind_of(decoded, group)));
    }
    for (size_t i = 0; i < decoded->groups.count; i++)
        decoded->groups.items[i].wanted &= decoded_wants_group(decoded, &decoded->groups.items[i]);
}

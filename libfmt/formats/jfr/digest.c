#include "formats/jfr/digest.h"

bool digest_begin(struct digest *digest, struct job *job, const struct intake *intake)
{
    digest->intake = intake;
    digest->parts.count = digest->contexts.count = digest->periods.count = 0;
    table_clear(&digest->tallies);
    times_clear(&digest->times);
    digest->waiting_count = digest->deepest = 0;
    digest->from_async_profiler = digest->written_by_us = false;
    digest->kinds.count = digest->comments.count = 0;
    digest->settings = (struct async_settings){0};
    digest->producer[0] = '\0';
    digest->other_events = digest->lost_samples = 0;
    if (digest->names) {
        model_clear(digest->names);
    } else {
        /* The fold's profile picks the labels and renames. Here only frames are made as plain as it will. */
        struct intake plain = {.holds = intake->holds | PROF_HOLDS_FUNCTION_FLAGS,
                               .label_origins = ALL_LABEL_ORIGINS};
        if (!(digest->names = model_new(job, plain)))
            return false;
        digest->names->scratch = true;
    }
    return vec_extend(job, &digest->periods, job_rules(job)->events.count);
}

void digest_free(struct digest *digest)
{
    prof_profile_free(digest->names);
    vec_free(&digest->parts);
    vec_free(&digest->contexts);
    table_free(&digest->tallies);
    times_free(&digest->times);
    vec_free(&digest->periods);
    vec_free(&digest->kinds);
    vec_free(&digest->comments);
}

void digest_flush(struct digest *digest, struct job *job)
{
    uint32_t ids[COUNT_OF(digest->waiting)];
    size_t count = digest->waiting_count, next_new = digest->tallies.count;
    digest->waiting_count = 0;
    if (!table_intern_many(job, &digest->tallies, digest->waiting, count, offsetof(struct tally, values),
                           ids))
        return;
    bool overflow = false;
    for (size_t i = 0; i < count; i++) {
        /* A new tally has its first event's values already. */
        int64_t *sums = digest->tallies.items[ids[i]].values, adds = -(int64_t)(ids[i] != next_new);
        next_new += ids[i] == next_new;
        for (int role = PROF_COUNT; role <= PROF_TOTAL; role++)
            overflow |=
                __builtin_add_overflow(sums[role], digest->waiting[i].values[role] & adds, &sums[role]);
    }
    if (overflow)
        job_fail(job, PROF_ERR_OVERFLOW, "the sum of a stack's samples does not fit in 64 bits");
    for (size_t i = 0; i < count && (digest->intake->holds & PROF_HOLDS_TIMES); i++) {
        const int64_t *values = digest->waiting[i].values;
        times_add(job, &digest->times,
                  (struct timed_sample){
                      ids[i], digest->waiting_times[i], {values[0], values[1]}, digest->waiting_lengths[i]});
    }
}

bool digest_wants_kind(const struct job *job, const struct intake *intake, enum standing standing,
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

struct span digest_kind_of(const struct digest *digest, const struct part *part)
{
    return part->described ? model_text(digest->names, digest->kinds.items[part->described - 1].name)
                           : span_of(part->variant == VARIANT_ON_LOCK ? "lock" : part->rule->kind);
}

bool digest_wants_part(const struct digest *digest, const struct part *part)
{
    const struct job *job = &digest->names->job;
    const char *other = part->rule->async_profiler_kind, *kinds = digest->intake->kinds;
    if (other && strcmp(other, KIND_BY_SETTINGS) == 0) {
        for (struct span kind; list_next(&kinds, &kind);)
            if (!rules_kind(job_rules(job), kind))
                return true;
        other = "wall";
    }
    return digest_wants_kind(job, digest->intake, digest->standing, digest_kind_of(digest, part)) ||
           (other && digest_wants_kind(job, digest->intake, digest->standing, span_of(other)));
}

void digest_settle_parts(struct digest *digest)
{
    for (size_t i = 0; i < digest->parts.count; i++) {
        const struct part *part = &digest->parts.items[i];
        if (part->seen && !(digest->from_async_profiler && part->rule->async_profiler_kind))
            digest->standing = MAX(digest->standing, standing_of(digest_kind_of(digest, part)));
    }
    for (size_t i = 0; i < digest->parts.count; i++)
        digest->parts.items[i].wanted &= digest_wants_part(digest, &digest->parts.items[i]);
}

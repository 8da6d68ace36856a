/* prof_read_diff: reads two sides alike, and compares them. */
#include <sys/stat.h>

#include "analysis/weight.h"
#include "convert/shape.h"
#include "ops/diff.h"
#include "ops/filter.h"

struct sides {
    const prof_input *inputs;
    size_t base_count, count;
    prof_profile *base, *changed;
};

static bool read_sides(struct job *job, struct sides *sides, const prof_options *options)
{
    prof_profile_free(sides->base);
    prof_profile_free(sides->changed);
    sides->changed = NULL;
    prof_context *context = job->context;
    return prof_read(context, sides->inputs, sides->base_count, options, &sides->base, &job->error) ==
               PROF_OK &&
           prof_read(context, sides->inputs + sides->base_count, sides->count - sides->base_count, options,
                     &sides->changed, &job->error) == PROF_OK;
}

static bool can_be_read_again(const struct sides *sides)
{
    for (size_t i = 0; i < sides->count; i++) {
        const prof_input *input = &sides->inputs[i];
        struct stat status;
        if (input->medium != PROF_MEMORY && !(input->medium == PROF_PATH && stat(input->name, &status) == 0 &&
                                              (S_ISREG(status.st_mode) || S_ISDIR(status.st_mode))))
            return false;
    }
    return true;
}

static bool marks_truncation(const prof_profile *profile)
{
    return model_find_string(profile, span_of(TRUNCATED_NAME)) != NO_ID;
}

/* Whether its format would have lost the mark, as pprof and collapsed text do. */
static bool is_blind_to_truncation(struct job *job, const prof_profile *profile)
{
    const prof_format *format = prof_context_find_format(job->context, profile->format);
    return format && format->write && !(format->holds & PROF_HOLDS_TRUNCATION) && !marks_truncation(profile);
}

/* A mark that only one side can have would show equal stacks as gone and new. */
static void drop_unmatched_marks(struct job *job, prof_profile **side, const prof_profile *other)
{
    if (!job_ok(job) || !marks_truncation(*side) || !is_blind_to_truncation(job, other))
        return;
    /* The user gave no pattern, and is not warned about this one. */
    struct job quiet;
    job_fork(&quiet, job);
    struct filter_request request = {&(prof_options){.hide = "\\Q" TRUNCATED_NAME "\\E"}, INTAKE_EVERYTHING};
    prof_profile *unmarked = filter_profile(&quiet, *side, &request);
    mem_free(quiet.warnings);
    job->error = quiet.error;
    if (!unmarked)
        return;
    model_comment(unmarked, span_of("only one side says which stacks are truncated, so none is marked"));
    prof_profile_free(*side);
    *side = unmarked;
}

static void read_and_compare(struct job *job, struct sides *sides, struct plan *plan)
{
    plan_set_merging(plan, true);
    prof_options options = plan->options;
    options.names = options.names == PROF_NAMES_AUTO ? PROF_NAMES_STABLE : options.names;
    options.no_hidden |= !options.keep_hidden;
    options.mark_truncated = options.no_times = true;
    /* For an output with one weight each side is read for its own best kind, and those can differ. */
    char common[KIND_LIST_SIZE];
    if (read_sides(job, sides, &options) && !diff_has_common_kind(sides->base, sides->changed) &&
        can_be_read_again(sides) && diff_find_common_kind(sides->base, sides->changed, true, common)) {
        options.kinds = common;
        read_sides(job, sides, &options);
    }
    if (!plan->options.mark_truncated) {
        drop_unmatched_marks(job, &sides->base, sides->changed);
        drop_unmatched_marks(job, &sides->changed, sides->base);
    }
    if (!job_ok(job))
        return;
    struct intake intake = sides->base->intake;
    intake.pool_for_thread = plan->result.pool_for_thread;
    model_set_intake(sides->base, intake);
    diff_compare(sides->base, sides->changed);
    job_join(job, &sides->base->job);
    model_seal(sides->base);
    sides->base = shape_comparison(job, sides->base);
}

prof_status prof_read_diff(prof_context *context, const prof_input *inputs, size_t base_count, size_t count,
                           const prof_options *options, prof_profile **diff, prof_error *error)
{
    struct job job;
    job_init(&job, context, NULL);
    struct sides sides = {inputs, base_count, count};
    struct plan plan = {0};
    if (!base_count || base_count >= count)
        job_fail(&job, PROF_ERR_USAGE, "a comparison needs an input on each side");
    else if (plan_make(&job, options, &plan))
        read_and_compare(&job, &sides, &plan);
    plan_free(&plan);
    prof_profile_free(sides.changed);
    *diff = job_ok(&job) ? sides.base : NULL;
    if (!*diff)
        prof_profile_free(sides.base);
    return job_finish(&job, error);
}

/* prof_diff, and prof_read_diff, which reads two sides alike. */
#include <stdio.h>
#include <sys/stat.h>

#include "analysis/weight.h"
#include "convert/read.h"
#include "convert/shape.h"
#include "model/check.h"
#include "model/sides.h"
#include "ops/diff.h"
#include "ops/filter.h"

/* Finds the kind that an output with one weight would take, of those that both sides have. */
static bool find_common_kind(const prof_profile *base, const prof_profile *changed, bool skipped,
                             char name[KIND_LIST_SIZE])
{
    char ours[KIND_LIST_SIZE], theirs[KIND_LIST_SIZE];
    weight_list_kinds(base, skipped, ours);
    weight_list_kinds(changed, skipped, theirs);
    const char *choices[] = {PREFERRED_KINDS, theirs};
    for (size_t i = 0; i < COUNT_OF(choices); i++)
        for (struct span kind; list_next(&choices[i], &kind);)
            if (list_has(ours, kind) && list_has(theirs, kind))
                return snprintf(name, KIND_LIST_SIZE, "%.*s", (int)kind.length, kind.text) > 0;
    return false;
}

static bool has_samples_of(const prof_profile *profile, struct span name)
{
    const struct kind *kind = model_find_kind(profile, name);
    return kind && kind->rows.count;
}

static bool has_common_kind(const prof_profile *base, const prof_profile *changed)
{
    for (size_t i = 0; i < base->kinds.count; i++)
        if (base->kinds.items[i]->rows.count &&
            has_samples_of(changed, model_text(base, base->kinds.items[i]->name)))
            return true;
    return false;
}

static bool check_sides(prof_profile *base, const prof_profile *changed)
{
    struct job *job = &base->job;
    if (diff_key(base) != NO_ID || diff_key(changed) != NO_ID)
        return job_fail(job, PROF_ERR_UNSUPPORTED, "the %s is a comparison already; read it on its own",
                        diff_key(base) != NO_ID ? "base" : "new profile");
    if (has_common_kind(base, changed))
        return true;
    char ours[KIND_LIST_SIZE], theirs[KIND_LIST_SIZE], common[KIND_LIST_SIZE];
    if (find_common_kind(base, changed, true, common))
        return job_fail(job, PROF_ERR_EMPTY, "the two sides lead with different kinds; use `kinds=%s`",
                        common);
    weight_list_kinds(base, true, ours);
    weight_list_kinds(changed, true, theirs);
    bool unnamed = list_has(ours, span_of("samples")) || list_has(theirs, span_of("samples"));
    return job_fail(job, PROF_ERR_EMPTY, "nothing to compare: the base has %s, and the new profile %s%s",
                    *ours ? ours : "no samples", *theirs ? theirs : "no samples",
                    unnamed ? "; `as_kind` says what plain samples measure" : "");
}

/* Between two inputs, a kind that only one has was most likely not recorded in the other, so it is left out.
 */
static void compare_common_kinds(prof_profile *base, const prof_profile *changed)
{
    if (!job_ok(&base->job) || !check_sides(base, changed))
        return;
    for (size_t i = base->kinds.count; i-- > 0;) {
        struct kind *kind = base->kinds.items[i];
        if (!kind->rows.count || !has_samples_of(changed, model_text(base, kind->name)))
            model_skip_kind(base, kind);
    }
    size_t common = base->kinds.count;
    diff_compare(base, changed);
    while (base->kinds.count > common)
        model_skip_kind(base, base->kinds.items[common]);
}

prof_status prof_diff(prof_profile *base, const prof_profile *changed, prof_error *error)
{
    struct job job;
    if (job_init_for(&job, changed, NULL) && base == changed)
        job_fail(&job, PROF_ERR_USAGE, "the two sides must be two profiles; prof_filter makes a copy");
    if (!job_ok(&job))
        return job_finish(&job, error);
    compare_common_kinds(base, changed);
    return job_finish(&base->job, error);
}

struct sides {
    const prof_input *inputs;
    size_t base_count, count;
    prof_profile *base, *changed;
};

static bool compares_spans(const prof_options *options)
{
    return options->base_from || options->base_to;
}

static prof_profile *read_side(struct job *job, const struct sides *sides, enum side side,
                               prof_options options)
{
    const prof_input *inputs =
        sides->inputs + (side == NEW && !compares_spans(&options) ? sides->base_count : 0);
    size_t count =
        side == BASE || compares_spans(&options) ? sides->base_count : sides->count - sides->base_count;
    if (side == BASE && compares_spans(&options)) {
        options.from = options.base_from;
        options.to = options.base_to;
    }
    struct plan plan = {0};
    prof_profile *profile = NULL;
    if (job_ok(job) && plan_make(job, &options, &plan)) {
        plan.reading.comparing = plan.result.comparing = true;
        /* The gate judges noise by single samples, as the report does. */
        plan.result.holds |= options.gate && !options.no_times ? PROF_HOLDS_TIMES : 0;
        plan.reading.holds |= plan.result.holds;
        profile = read_planned(job, inputs, count, &plan);
    }
    plan_free(&plan);
    return profile;
}

static bool read_sides(struct job *job, struct sides *sides, const prof_options *options)
{
    prof_profile_free(sides->base);
    prof_profile_free(sides->changed);
    sides->base = read_side(job, sides, BASE, *options);
    sides->changed = read_side(job, sides, NEW, *options);
    return sides->base && sides->changed;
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

/* Times are of no use unless both sides have them, and their loss is then no news. */
static void drop_unmatched_times(prof_profile *side, const prof_profile *other)
{
    for (size_t i = 0; i < side->kinds.count; i++) {
        struct kind *kind = side->kinds.items[i];
        const struct kind *twin = model_find_kind(other, model_text(side, kind->name));
        if (twin && twin->rows.count && !twin->times.count) {
            times_free(&kind->times);
            kind->untimed = true;
        }
    }
}

static void read_and_compare(struct job *job, struct sides *sides, struct plan *plan)
{
    plan_set_merging(plan, true);
    prof_options options = plan->options;
    options.names = options.names == PROF_NAMES_AUTO ? PROF_NAMES_STABLE : options.names;
    options.no_hidden |= !options.keep_hidden;
    options.mark_truncated = true;
    /* A span may lack the kind that is asked for. The writer picks that kind out later. */
    if (compares_spans(&options) && !plan_has_one_weight(plan) && !options.leak)
        options.kinds = NULL;
    /* For an output with one weight each side is read for its own best kind, and those can differ. */
    char common[KIND_LIST_SIZE];
    if (read_sides(job, sides, &options) && !has_common_kind(sides->base, sides->changed) &&
        can_be_read_again(sides) && find_common_kind(sides->base, sides->changed, true, common)) {
        options.kinds = common;
        read_sides(job, sides, &options);
    }
    if (!plan->options.mark_truncated) {
        drop_unmatched_marks(job, &sides->base, sides->changed);
        drop_unmatched_marks(job, &sides->changed, sides->base);
    }
    if (!job_ok(job))
        return;
    drop_unmatched_times(sides->base, sides->changed);
    drop_unmatched_times(sides->changed, sides->base);
    struct intake intake = sides->base->intake;
    intake.pool_for_thread = plan->result.pool_for_thread;
    model_set_intake(sides->base, intake);
    /* In one recording, a kind that only one span has is the very thing to show. */
    if (!compares_spans(&options))
        compare_common_kinds(sides->base, sides->changed);
    else if (check_sides(sides->base, sides->changed))
        diff_compare(sides->base, sides->changed);
    job_join(job, &sides->base->job);
    model_seal(sides->base);
    sides->base = shape_comparison(job, sides->base);
}

static bool check_inputs(struct job *job, const struct sides *sides, const prof_options *options)
{
    if (!compares_spans(options))
        return (sides->base_count && sides->base_count < sides->count) ||
               job_fail(job, PROF_ERR_USAGE, "a comparison needs an input on each side");
    if (!sides->count || sides->base_count != sides->count)
        return job_fail(
            job, PROF_ERR_USAGE,
            "`base_from` and `base_to` compare two spans of the same input, so name no second one");
    return can_be_read_again(sides) ||
           job_fail(job, PROF_ERR_USAGE,
                    "`base_from` and `base_to` read the input twice, so save it to a file first");
}

prof_status prof_read_diff(prof_context *context, const prof_input *inputs, size_t base_count, size_t count,
                           const prof_options *options, prof_profile **diff, prof_error *error)
{
    struct job job;
    job_init(&job, context, NULL);
    struct sides sides = {inputs, base_count, count};
    struct plan plan = {0};
    if (plan_make(&job, options, &plan) && check_inputs(&job, &sides, &plan.options))
        read_and_compare(&job, &sides, &plan);
    plan_free(&plan);
    prof_profile_free(sides.changed);
    *diff = job_ok(&job) ? sides.base : NULL;
    if (!*diff)
        prof_profile_free(sides.base);
    return job_finish(&job, error);
}

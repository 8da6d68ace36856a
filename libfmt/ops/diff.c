#include "model/sides.h"

#include <stdio.h>
#include <sys/stat.h>

#include "analysis/weight.h"
#include "model/check.h"
#include "ops/filter.h"
#include "ops/merge.h"

/* Finds the kind that an output with one weight would take, of those that both sides have. */
static bool find_common_kind(const prof_profile *base, const prof_profile *changed, bool skipped,
                             char name[KIND_LIST_SIZE])
{
    char ours[KIND_LIST_SIZE], theirs[KIND_LIST_SIZE];
    weight_list_kinds(base, skipped, ours);
    weight_list_kinds(changed, skipped, theirs);
    const char *choices[] = {"cpu,wall", theirs};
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

static bool share_a_kind(const prof_profile *base, const prof_profile *changed)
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
        return job_fail(job, PROF_ERR_UNSUPPORTED, "the %s is a comparison already; name it without --diff",
                        diff_key(base) != NO_ID ? "base" : "new profile");
    if (share_a_kind(base, changed))
        return true;
    char ours[KIND_LIST_SIZE], theirs[KIND_LIST_SIZE], common[KIND_LIST_SIZE];
    if (find_common_kind(base, changed, true, common))
        return job_fail(job, PROF_ERR_EMPTY, "the two sides lead with different kinds; add --kind %s",
                        common);
    weight_list_kinds(base, true, ours);
    weight_list_kinds(changed, true, theirs);
    bool unnamed = list_has(ours, span_of("samples")) || list_has(theirs, span_of("samples"));
    return job_fail(job, PROF_ERR_EMPTY, "nothing to compare: the base has %s, and the new profile %s%s",
                    *ours ? ours : "no samples", *theirs ? theirs : "no samples",
                    unnamed ? "; --as KIND says what plain samples measure" : "");
}

static bool put_on_base_side(prof_profile *profile, prof_sample *sample, void *marked_sets)
{
    sample->labels = ((const prof_id *)marked_sets)[sample->labels];
    sample->values[PROF_COUNT] = -sample->values[PROF_COUNT];
    sample->values[PROF_TOTAL] = -sample->values[PROF_TOTAL];
    return true;
}

/* For each label set, the same with the base's mark. The caller frees it. */
static prof_id *mark_label_sets(prof_profile *base)
{
    struct job *job = &base->job;
    size_t sets = base->label_sets.count;
    prof_id *marked = mem_new(job, sets, sizeof *marked);
    prof_label mark = model_text_label(base, LABEL_BASE, span_of("true"), PROF_LABEL_OWN);
    VEC(prof_label) labels = {0};
    for (prof_id set = 0; set < sets && job_ok(job); set++) {
        size_t count;
        const prof_label *old = model_label_set(base, set, &count);
        labels.count = 0;
        if (vec_append(job, &labels, old, count) && vec_push(job, &labels, mark))
            marked[set] = model_labels(base, labels.items, labels.count);
    }
    vec_free(&labels);
    return marked;
}

static void compare(prof_profile *base, const prof_profile *changed)
{
    struct job *job = &base->job;
    if (!job_ok(job) || !check_sides(base, changed))
        return;
    for (size_t i = base->kinds.count; i-- > 0;) {
        struct kind *kind = base->kinds.items[i];
        if (!kind->rows.count || !has_samples_of(changed, model_text(base, kind->name)))
            model_skip_kind(base, kind);
    }
    size_t common = base->kinds.count;
    prof_id *marked_sets = mark_label_sets(base);
    for (size_t i = 0; i < common && job_ok(job); i++)
        model_edit_samples(base, base->kinds.items[i], put_on_base_side, marked_sets);
    mem_free(marked_sets);
    if (job_ok(job))
        merge_profile(base, changed, NULL);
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
    compare(base, changed);
    return job_finish(&base->job, error);
}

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
    struct plan plan = {.options.hide = "\\Q" TRUNCATED_NAME "\\E", .result = INTAKE_EVERYTHING};
    prof_profile *unmarked = filter_profile(&quiet, *side, &plan, false);
    mem_free(quiet.warnings);
    job->error = quiet.error;
    if (!unmarked)
        return;
    model_comment(unmarked, span_of("only one side says which stacks are truncated, so none is marked"));
    prof_profile_free(*side);
    *side = unmarked;
}

static void read_and_compare(struct job *job, struct sides *sides, const struct plan *plan)
{
    prof_options options = plan->options;
    options.names = options.names == PROF_NAMES_AUTO ? PROF_NAMES_STABLE : options.names;
    options.no_hidden |= !options.keep_hidden;
    options.mark_truncated = options.no_times = true;
    /* For an output with one weight each side is read for its own best kind, and those can differ. */
    char common[KIND_LIST_SIZE];
    if (read_sides(job, sides, &options) && !share_a_kind(sides->base, sides->changed) &&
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
    struct intake intake = sides->base->intake;
    intake.pool_for_thread = plan->result.pool_for_thread;
    model_set_intake(sides->base, intake);
    compare(sides->base, sides->changed);
    job_join(job, &sides->base->job);
    model_seal(sides->base);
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
    else if (plan_make(&job, options, true, &plan))
        read_and_compare(&job, &sides, &plan);
    plan_free(&plan);
    prof_profile_free(sides.changed);
    *diff = job_ok(&job) ? sides.base : NULL;
    if (!*diff)
        prof_profile_free(sides.base);
    return job_finish(&job, error);
}

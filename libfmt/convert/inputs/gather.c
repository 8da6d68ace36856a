/* Inputs are read side by side, and folded into one profile in their order. */
#include "convert/inputs/gather.h"

#include "analysis/weight.h"
#include "convert/inputs/inputs.h"
#include "convert/read_one.h"
#include "core/pipeline.h"
#include "ops/filter.h"
#include "ops/merge.h"

enum { LARGE_INPUT = 32 << 20 };

/* From here on, renaming once saves more than it costs to copy the first input too. */
enum { MANY_INPUTS = 8 };

struct reading {
    struct job *job;
    struct job *caller; /* for progress, which a job that holds its warnings back cannot report */
    const struct plan *plan;
    struct input_list *list;
    bool renames; /* names are made stable as inputs are folded in, once for all of them */
    prof_profile *merged;
    uint64_t done, total;
    /* For each input that was folded in, the kinds that it gave. */
    VEC(struct contribution {
        const char *name;
        char kinds[200], untimed_kinds[200];
    }) contributions;
};

struct task {
    struct listed_input *file;
    unsigned threads;
    prof_profile *profile;
};

static prof_profile *read_listed_file(struct job *job, const struct listed_input *file,
                                      const struct plan *plan, bool alone)
{
    struct plan own = *plan;
    own.options.as_kind = plan->options.as_kind ? plan->options.as_kind : file->kind;
    prof_profile *profile = read_one(job, file->input, &own, alone);
    const prof_format *refusal = job_status(job) == PROF_ERR_FORMAT && file->regular
                                     ? inputs_refusal_by_name(job->context, file->input.name)
                                     : NULL;
    if (!refusal)
        return profile;
    job_recover(job);
    own.options.input_format = refusal->name;
    return read_one(job, file->input, &own, alone);
}

static void read_file(void *user, void *argument, struct job *job)
{
    const struct reading *reading = user;
    struct task *task = argument;
    job->threads = task->threads;
    struct plan plan = *reading->plan;
    if (reading->renames) {
        plan.options.names = PROF_NAMES_RAW;
        plan.reading.holds |= PROF_HOLDS_FUNCTION_FLAGS;
    }
    task->profile = read_listed_file(job, task->file, &plan, false);
    if (task->profile) {
        inputs_summarise(reading->list, task->file, task->profile, &reading->plan->options);
        job_join(job, &task->profile->job);
    }
}

static void release_task(void *argument)
{
    struct task *task = argument;
    prof_profile_free(task->profile);
    task->profile = NULL;
}

static void note_contribution(struct reading *reading, const char *name, const prof_profile *profile)
{
    struct contribution contribution = {name, ""};
    for (size_t i = 0; i < profile->kinds.count; i++) {
        const struct kind *kind = profile->kinds.items[i];
        if (kind->rows.count)
            list_append(contribution.kinds, sizeof contribution.kinds, model_text(profile, kind->name));
        if (kind->rows.count && !kind->times.count)
            list_append(contribution.untimed_kinds, sizeof contribution.untimed_kinds,
                        model_text(profile, kind->name));
    }
    vec_push(reading->job, &reading->contributions, contribution);
}

/* Takes over `profile`. */
static void fold(struct reading *reading, const struct listed_input *file, prof_profile *profile)
{
    const struct plan *plan = reading->plan;
    note_contribution(reading, file->input.name, profile);
    if (!reading->merged && !plan->source_label && !reading->renames) {
        reading->merged = profile;
        profile->job.background = reading->job->background;
        profile->intake.stable_names = false;
        return;
    }
    if (!reading->merged)
        reading->merged = model_new(reading->job, plan->reading);
    if (reading->merged) {
        reading->merged->job.name = file->input.name;
        reading->merged->intake.stable_names = reading->renames;
        merge_profile(reading->merged, profile, plan->source_label ? file->source : NULL);
        job_join(reading->job, &reading->merged->job);
    }
    prof_profile_free(profile);
}

static bool may_go_on_without(const prof_options *options, prof_status failure)
{
    if (failure == PROF_ERR_EMPTY || failure == PROF_ERR_TRUNCATED)
        return !options->strict;
    return options->salvage &&
           (failure == PROF_ERR_CORRUPT || failure == PROF_ERR_FORMAT || failure == PROF_ERR_UNSUPPORTED);
}

static void fold_file(void *user, void *argument, struct job *job)
{
    struct reading *reading = user;
    struct task *task = argument;
    if (may_go_on_without(&reading->plan->options, job_status(job))) {
        job_warn(reading->job, "%s; this input is left out", job->error.message);
        job_recover(job);
    }
    job_join(reading->job, job);
    if (task->profile)
        fold(reading, task->file, task->profile);
    task->profile = NULL;
    reading->done += task->file->size;
    if (job_ok(reading->job) && !job_progress(reading->caller, PROF_READING, reading->done, reading->total))
        reading->job->error = reading->caller->error;
}

static void read_many(struct reading *reading)
{
    struct input_list *list = reading->list;
    static const struct pipeline_steps steps = {sizeof(struct task), read_file, fold_file, release_task};
    unsigned threads = reading->job->threads;
    reading->renames = list->files.count >= MANY_INPUTS && plan_wants_stable_names(reading->plan, NULL);
    for (size_t i = 0; i < list->files.count; i++) {
        reading->total += list->files.items[i].size;
        /* A program's callbacks run on its own thread. */
        threads = list->files.items[i].input.medium == PROF_CALLBACK ? 1 : threads;
    }
    struct pipeline *pipeline = pipeline_new(reading->job, threads, &steps, reading);
    for (size_t i = 0; pipeline && i < list->files.count; i++) {
        struct listed_input *file = &list->files.items[i];
        struct task *task = pipeline_take(pipeline, file->size);
        if (!task)
            break;
        /* Only two large inputs are in flight at a time, so each can have half of the threads. */
        *task = (struct task){file, file->size > LARGE_INPUT ? MAX(threads / 2, 1) : 1, NULL};
        pipeline_submit(pipeline);
    }
    pipeline_free(pipeline);
    if (!reading->merged)
        job_fail(reading->job, PROF_ERR_EMPTY, "none of the %zu inputs has samples", list->files.count);
}

static void warn_of_inputs_without(struct reading *reading, const char *kinds)
{
    for (struct span kind; list_next(&kinds, &kind);) {
        for (size_t i = 0; i < reading->contributions.count; i++) {
            const struct contribution *input = &reading->contributions.items[i];
            if (!list_has(input->kinds, kind))
                job_warn(reading->job, "%s: no %.*s samples, so it adds nothing to them%s", input->name,
                         SPAN_ARGS(kind),
                         list_has(input->kinds, span_of("samples")) ? "; --as KIND says what it measures"
                                                                    : "");
        }
    }
}

/* The filter would find this too, but no longer knows which input is the cause. */
static void refuse_inputs_without_times(struct reading *reading)
{
    for (size_t i = 0; i < reading->contributions.count; i++) {
        const struct contribution *input = &reading->contributions.items[i];
        const char *kinds = input->untimed_kinds;
        for (struct span kind; list_next(&kinds, &kind);) {
            if (model_find_kind(reading->merged, kind)) {
                reading->job->name = input->name;
                filter_fail_without_times(reading->job, kind);
            }
        }
    }
}

static void settle_kinds(struct reading *reading)
{
    const struct plan *plan = reading->plan;
    prof_profile *profile = reading->merged;
    struct weight weight;
    if (!weight_check_kinds(reading->job, profile, plan->options.kinds) ||
        !weight_choose(reading->job, profile, &plan->options, false, &weight))
        return;
    warn_of_inputs_without(reading, plan->class_leaf || plan_has_one_weight(plan)
                                        ? model_text(profile, weight.kind->name).text
                                        : plan->options.kinds);
    for (size_t i = 0; plan_has_one_weight(plan) && i < profile->kinds.count;) {
        if (profile->kinds.items[i] == weight.kind)
            i++;
        else
            model_skip_kind(profile, profile->kinds.items[i]);
    }
    job_join(reading->job, &profile->job);
    if (plan->options.from || plan->options.to)
        refuse_inputs_without_times(reading);
}

/* Returns false if some inputs turn out to repeat others; they are then gone from the list. */
static bool merge_inputs(struct reading *reading)
{
    /* Warnings wait, since a second try would give them again. */
    struct job *job = reading->job, held;
    job_fork(&held, job);
    held.threads = job->threads;
    reading->job = &held;
    read_many(reading);
    reading->job = job;
    bool again = job_ok(&held) && inputs_drop_overlaps(job, reading->list);
    if (again)
        mem_free(held.warnings);
    else
        job_join(job, &held);
    return !again;
}

/* Returns NULL without a failure if the list has shrunk, and must be read again. */
static prof_profile *read_listed(struct job *job, struct input_list *list, const struct plan *plan)
{
    struct reading reading = {.job = job, .caller = job, .plan = plan, .list = list};
    prof_profile *only =
        list->files.count == 1 ? read_listed_file(job, &list->files.items[0], plan, true) : NULL;
    if (only) {
        fold(&reading, &list->files.items[0], only);
    } else if (job_ok(job) && !merge_inputs(&reading)) {
        vec_free(&reading.contributions);
        prof_profile_free(reading.merged);
        return NULL;
    }
    if (job_ok(job))
        settle_kinds(&reading);
    vec_free(&reading.contributions);

    if (job_ok(job)) {
        model_seal(reading.merged);
        return reading.merged;
    }
    prof_profile_free(reading.merged);
    return NULL;
}

prof_profile *gather_inputs(struct job *job, const prof_input *inputs, size_t count, struct plan *plan)
{
    struct input_list list;
    prof_profile *profile = NULL;
    inputs_list(job, inputs, count, &plan->options, &list);
    while (job_ok(job) && !profile) {
        plan_set_merging(plan, list.files.count > 1);
        profile = read_listed(job, &list, plan);
    }
    inputs_free(&list);
    return profile;
}

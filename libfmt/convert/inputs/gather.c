/* Inputs are read side by side, and folded into one profile in their order. */
#include "convert/inputs/gather.h"

#include "convert/inputs/inputs.h"
#include "convert/inputs/kinds.h"
#include "convert/read_one.h"
#include "core/pipeline.h"
#include "ops/merge.h"

enum { LARGE_INPUT = 32 << 20 };

/* From here on, renaming once saves more than it costs to copy the first input too. */
enum { MANY_INPUTS = 8 };

struct reading {
    struct job *job;
    struct job *caller; /* for progress, which a job that holds its warnings back cannot report */
    const struct plan *plan;
    struct input_list *list;
    bool renames;    /* names are made stable as inputs are folded in, once for all of them */
    bool first_try;  /* it is not known yet which inputs repeat others */
    bool recordings; /* some input is in a format that nothing is converted to */
    prof_profile *merged;
    uint64_t done, total;
};

struct task {
    struct listed_input *file;
    unsigned threads;
    prof_profile *profile;
};

static prof_profile *read_or_refuse(struct job *job, const struct listed_input *file, struct plan plan,
                                    bool alone)
{
    plan.options.as_kind = plan.options.as_kind ? plan.options.as_kind : file->kind;
    prof_profile *profile = read_one(job, file->input, &plan, alone);
    const prof_format *refusal = job_status(job) == PROF_ERR_FORMAT && file->regular
                                     ? inputs_refusal_by_name(job->context, file->input.name)
                                     : NULL;
    if (!refusal)
        return profile;
    job_recover(job);
    plan.options.input_format = refusal->name;
    return read_one(job, file->input, &plan, alone);
}

/* Reads a file, less the chunks that are `counted`, and notes its contents. May run on any thread. */
static prof_profile *read_listed_file(struct job *job, struct listed_input *file, struct plan plan,
                                      bool alone, const origin_vec *counted)
{
    prof_profile *claims = counted->count ? model_new(job, INTAKE_EVERYTHING) : NULL;
    for (size_t i = 0; claims && i < counted->count; i++)
        model_claim_origin(claims, counted->items[i].fingerprint, counted->items[i].size);
    if (claims)
        job_join(job, &claims->job);
    plan.reading.counted = claims;
    prof_profile *profile = job_ok(job) ? read_or_refuse(job, file, plan, alone) : NULL;
    prof_profile_free(claims);
    contents_free(&file->contents);
    if (!profile)
        return NULL;
    profile->intake.counted = NULL;
    contents_note(&file->contents, profile, !alone && input_format_has(file, PROF_FORMAT_POLLED));
    for (size_t i = 0; i < file->contents.chunks.count; i++) {
        if (!file->contents.chunks.items[i].cut)
            continue;
        model_add_fact(profile, FACT_FILTERED, span_of(""), span_of(""), 0, 0);
        /* A cut has the marks of the whole recording, but only some of its samples. */
        model_forget_facts(profile, FACT_OPERATIONS);
    }
    /* A file that we wrote hands on its origins. Any other file is one itself. */
    if (profile->fingerprint && !file->contents.made_from.count)
        model_add_file_origin(profile, profile->fingerprint, profile->length);
    jmh_note_operations(file, profile);
    job_join(job, &profile->job);
    return profile;
}

static void read_task(const struct reading *reading, struct task *task, struct job *job)
{
    job->threads = task->threads;
    struct plan plan = *reading->plan;
    if (reading->renames) {
        plan.options.names = PROF_NAMES_RAW;
        plan.reading.holds |= PROF_HOLDS_FUNCTION_FLAGS;
    }
    task->profile = read_listed_file(job, task->file, plan, false, &task->file->chunks_elsewhere);
}

static void read_file(void *user, void *argument, struct job *job)
{
    struct task *task = argument;
    if (!input_is_stream(task->file) && !task->file->place)
        read_task(user, task, job);
}

static void release_task(void *argument)
{
    struct task *task = argument;
    prof_profile_free(task->profile);
    task->profile = NULL;
}

/* The first input becomes the merge if it can, which saves a copy. *profile is then NULL. */
static void fold(struct reading *reading, struct listed_input *file, prof_profile **profile)
{
    const struct plan *plan = reading->plan;
    file->in_merge = true;
    if (!reading->merged && !plan->source_label && !reading->renames && *profile != file->profile) {
        reading->merged = *profile;
        reading->merged->job.background = reading->job->background;
        reading->merged->intake.stable_names = false;
        *profile = NULL;
        return;
    }
    if (!reading->merged)
        reading->merged = model_new(reading->job, plan->reading);
    if (reading->merged) {
        reading->merged->job.name = file->input.name;
        reading->merged->intake.stable_names = reading->renames;
        merge_profile(reading->merged, *profile, plan->source_label ? file->source : NULL);
        job_join(reading->job, &reading->merged->job);
    }
}

/* Hands an input's warnings and failure to the merge's job. Some failures only cost that input. */
static void join_input(struct job *merge, struct job *input, const prof_options *options)
{
    if (inputs_may_go_on(options, job_status(input))) {
        job_warn(merge, "%s; this input is left out", input->error.message);
        job_recover(input);
    }
    job_join(merge, input);
}

/* Streams are read once, before the rest, and on the caller's thread, where a program's callbacks must run.
 */
static void read_streams(struct job *job, struct input_list *list, const struct plan *plan)
{
    origin_vec counted = {0};
    for (size_t i = 0; i < list->files.count && job_ok(job); i++) {
        struct listed_input *file = &list->files.items[i];
        if (!input_is_stream(file))
            continue;
        struct job own;
        job_fork(&own, job);
        own.threads = job->threads;
        file->profile = read_listed_file(&own, file, *plan, false, &counted);
        join_input(job, &own, &plan->options);
        vec_append(job, &counted, file->contents.chunks.items, file->contents.chunks.count);
    }
    vec_free(&counted);
}

static void fold_file(void *user, void *argument, struct job *job)
{
    struct reading *reading = user;
    struct task *task = argument;
    struct listed_input *file = task->file;
    /* An archive gives its members one after another, so those that are not held are read here. */
    if (file->place)
        read_task(reading, task, job);
    join_input(reading->job, job, &reading->plan->options);
    /* Our own file among recordings was most likely made from them. Holding it back saves a second try. */
    file->held_back =
        reading->first_try && reading->recordings && file->directory && file->contents.made_from.count;
    prof_profile **profile = file->profile ? &file->profile : &task->profile;
    if (*profile && !file->held_back && job_ok(reading->job))
        fold(reading, file, profile);
    release_task(task);
    reading->done += file->size;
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
        reading->recordings |= list->files.items[i].format && !list->files.items[i].convertible;
    }
    struct pipeline *pipeline = pipeline_new(reading->job, threads, &steps, reading);
    for (size_t i = 0; pipeline && i < list->files.count; i++) {
        struct listed_input *file = &list->files.items[i];
        struct task *task = pipeline_take(pipeline, file->size);
        if (!task)
            break;
        /* Only two large inputs are in flight at a time, so each can have half of the threads. */
        unsigned share = file->size > LARGE_INPUT ? MAX(threads / 2, 1) : 1;
        *task = (struct task){file, file->place ? threads : share, NULL};
        pipeline_submit(pipeline);
    }
    pipeline_free(pipeline);
}

/* Returns false if some inputs turn out to repeat others, so that the merge must be made again. */
static bool merge_inputs(struct reading *reading)
{
    /* Warnings wait, since a second try would give them again. */
    struct job *job = reading->job, held;
    job_fork(&held, job);
    held.threads = job->threads;
    reading->job = &held;
    read_many(reading);
    reading->job = job;
    bool stands = !reading->first_try || !job_ok(&held) ||
                  inputs_drop_repeats(job, reading->list, reading->plan->source_label);
    if (stands)
        job_join(job, &held);
    else
        mem_free(held.warnings);
    return stands;
}

/* What a later search of a directory needs to know about the output, beside its origins. */
static void note_how_it_was_made(struct reading *reading)
{
    prof_profile *profile = reading->merged;
    if (reading->list->files.count > 1)
        model_add_fact(profile, FACT_MERGED, span_of(""), span_of(""), 0, 0);
    if (profile->header.skipped)
        model_add_fact(profile, FACT_FILTERED, span_of(""), span_of(""), 0, 0);
    profile->header.written_among_inputs = reading->list->holds_output;
    job_join(reading->job, &profile->job);
}

/* Returns NULL without a failure if it needs a second try. */
static prof_profile *read_listed(struct job *job, struct input_list *list, struct plan *plan, bool first_try)
{
    struct reading reading = {.job = job, .caller = job, .plan = plan, .list = list, .first_try = first_try};
    struct listed_input *first = &list->files.items[0];
    plan_set_merging(plan, list->files.count > 1);
    if (first_try && list->files.count > 1)
        read_streams(job, list, plan);
    if (list->files.count == 1 && !first->profile) {
        prof_profile *only = read_listed_file(job, first, *plan, true, &first->chunks_elsewhere);
        if (only)
            fold(&reading, first, &only);
        prof_profile_free(only);
    } else if (job_ok(job) && !merge_inputs(&reading)) {
        prof_profile_free(reading.merged);
        return NULL;
    }
    if (!reading.merged) {
        job_fail(job, PROF_ERR_EMPTY, "none of the %zu inputs has samples", list->files.count);
        return NULL;
    }
    if (job_ok(job))
        kinds_settle(job, plan, list, reading.merged);
    note_how_it_was_made(&reading);
    model_seal(reading.merged);
    if (job_ok(job))
        return reading.merged;
    prof_profile_free(reading.merged);
    return NULL;
}

prof_profile *gather_inputs(struct job *job, const prof_input *inputs, size_t count, struct plan *plan)
{
    struct input_list list;
    prof_profile *profile = NULL;
    if (inputs_list(job, inputs, count, &plan->options, &list))
        profile = read_listed(job, &list, plan, true);
    if (!profile && job_ok(job))
        profile = read_listed(job, &list, plan, false);
    inputs_free(&list);
    return profile;
}

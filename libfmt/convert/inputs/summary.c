#include "convert/inputs/summary.h"

#include "analysis/weight.h"

static uint64_t hash_frame(prof_profile *profile, const prof_frame *frame)
{
    char buffer[FRAME_NAME_SIZE];
    const prof_function *function = &profile->functions.items[frame->function];
    prof_id name = function->name;
    if (!profile->intake.stable_names)
        name = model_stable_name(profile, name,
                                 function->flags & PROF_FUNCTION_DOTTED ? NAME_CLASS : NAME_FRAME);
    struct span text = name ? model_text(profile, name) : model_frame_name(profile, frame, buffer);
    return span_is(text, NO_STACK_NAME) ? 0 : XXH3_64bits_withSeed(text.text, text.length, profile->job.seed);
}

static uint64_t *hash_stacks(prof_profile *profile)
{
    const struct stacks *stacks = &profile->stacks;
    uint64_t *frames = mem_new(&profile->job, profile->frames.count, sizeof *frames);
    uint64_t *hashes = mem_new(&profile->job, stacks->nodes.count, sizeof *hashes);
    for (size_t i = 1; i < profile->frames.count && job_ok(&profile->job); i++)
        frames[i] = hash_frame(profile, &profile->frames.items[i]);
    for (prof_id stack = STACK_ROOTS; stack < stacks->nodes.count && job_ok(&profile->job); stack++) {
        size_t length;
        const prof_id *run = stack_run(stacks, stack, &length);
        uint64_t hash = hashes[stack_parent(stacks, stack)];
        for (size_t i = 0; i < length; i++)
            hash = (hash ^ hash >> 29 ^ frames[run[i]]) * 0x9E3779B97F4A7C15;
        hashes[stack] = hash;
    }
    mem_free(frames);
    return hashes;
}

static const struct kind *main_kind(const prof_profile *profile, const prof_options *options)
{
    struct job trial;
    struct weight weight;
    job_fork(&trial, &profile->job);
    return weight_choose(&trial, profile, &(prof_options){.kinds = options->kinds}, false, &weight) ||
                   weight_choose(&trial, profile, &(prof_options){0}, false, &weight)
               ? weight.kind
               : NULL;
}

void summary_take(struct summary *summary, prof_profile *profile, const prof_options *options, bool marks,
                  bool poll)
{
    struct job *job = &profile->job;
    const struct kind *kind = main_kind(profile, options);
    if (!kind)
        return;
    vec_append(job, &summary->pieces, profile->pieces.items, profile->pieces.count);
    summary->start = profile->header.start;
    summary->duration = profile->header.duration;
    summary->weight = kind->columns[kind->columns[PROF_COUNT].present ? PROF_COUNT : PROF_TOTAL].magnitude;
    uint64_t *hashes = marks || poll ? hash_stacks(profile) : NULL;
    for (size_t i = 0; hashes && i < kind->rows.count && job_ok(job); i++) {
        const struct row *row = &kind->rows.items[i];
        for (int role = PROF_COUNT; role <= PROF_TOTAL; role++)
            summary->marks[role] += (uint64_t)row->values[role] * (hashes[row->stack] | 1);
        summary->varied |= row->stack != kind->rows.items[0].stack;
        if (poll)
            vec_push(job, &summary->rows, (struct poll_row){hashes[row->stack], row->values[PROF_COUNT]});
    }
    mem_free(hashes);
}

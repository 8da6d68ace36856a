/* Puts each kind's rows in the order of their stacks, so that each differs little from the one before. */
#include <stdlib.h>

#include "formats/pfz/writer.h"

/* A block of rows ends once its rows and the frames that they add come to this many. */
enum { ROW_BLOCK_SIZE = 1 << 19, ROW_WEIGHT = 4 };

/* A frame usually has the same callee as in the last stack. Remembering that one saves a hash lookup. */
struct last_call {
    prof_id callee;
    uint32_t id;
};

struct planner {
    struct writer *writer;
    const struct stacks *stacks;
    uint32_t *ranks;              /* by stack */
    struct last_call *last_calls; /* by frame */
    id_vec runs, frames;          /* of the row before, root first */
    bool truncated;
};

static uint32_t *rank_stacks(struct job *job, const prof_profile *profile)
{
    const struct stacks *stacks = &profile->stacks;
    uint8_t *wanted = mem_new(job, stacks->nodes.count, 1);
    uint32_t *ranks = mem_new(job, stacks->nodes.count, sizeof *ranks);
    for (size_t i = 0; wanted && i < profile->kinds.count; i++)
        for (size_t row = 0; row < profile->kinds.items[i]->rows.count; row++)
            wanted[profile->kinds.items[i]->rows.items[row].stack] = true;
    visit_vec visits = {0};
    if (job_ok(job) &&
        stacks_walk(job, stacks, wanted, &(struct visit_order){profile->frames.count}, &visits))
        for (uint32_t i = 0; i < visits.count; i++)
            if (visits.items[i].ends)
                ranks[visits.items[i].stack] = i;
    vec_free(&visits);
    mem_free(wanted);
    return ranks;
}

struct sorted_row {
    uint64_t key;
    uint32_t row;
};

static int compare_rows(const void *a, const void *b)
{
    return COMPARE(((const struct sorted_row *)a)->key, ((const struct sorted_row *)b)->key);
}

/*
 * Makes `frames` hold this stack, and returns how many root frames it shares with the stack that was there.
 * Only the runs that differ are copied.
 */
static size_t step_to(struct planner *planner, prof_id stack)
{
    const struct stacks *stacks = planner->stacks;
    id_vec *runs = &planner->runs, *frames = &planner->frames;
    size_t depth = stack_depth(stacks, stack), levels = (depth + RUN_LENGTH - 1) / RUN_LENGTH;
    if (planner->truncated != stack_is_truncated(stacks, stack))
        runs->count = frames->count = 0;
    planner->truncated = stack_is_truncated(stacks, stack);
    if (!vec_reserve(planner->writer->job, runs, levels) || !vec_reserve(planner->writer->job, frames, depth))
        return 0;
    size_t shared = MIN(depth, frames->count);
    for (size_t level = levels; level-- > 0 && (level >= runs->count || runs->items[level] != stack);) {
        size_t length, same = 0, start = level * RUN_LENGTH;
        const prof_id *run = stack_run(stacks, stack, &length);
        while (same < length && start + same < shared && run[same] == frames->items[start + same])
            same++;
        shared = same < length ? MIN(shared, start + same) : shared;
        memcpy(frames->items + start, run, length * sizeof *run);
        runs->items[level] = stack;
        stack = stack_parent(stacks, stack);
    }
    runs->count = levels;
    frames->count = depth;
    return shared;
}

static void add_calls(struct planner *planner, size_t shared)
{
    struct writer *writer = planner->writer;
    const id_vec *frames = &planner->frames;
    if (!job_ok(writer->job) || !vec_reserve(writer->job, &writer->path_calls, frames->count - shared))
        return;
    for (size_t i = shared; i < frames->count; i++) {
        struct call call = {.caller = i ? frames->items[i - 1] : 0, .callee = frames->items[i]};
        struct last_call *last = &planner->last_calls[call.caller];
        if (last->callee != call.callee)
            *last = (struct last_call){
                call.callee, table_intern(writer->job, &writer->calls, &call, offsetof(struct call, uses))};
        if (last->id == NO_ID)
            return;
        writer->calls.items[last->id].uses++;
        writer->path_calls.items[writer->path_calls.count++] = last->id;
    }
}

static void plan_kind(struct planner *planner, const struct kind *kind, struct planned_kind *plan)
{
    struct job *job = planner->writer->job;
    size_t count = kind->rows.count, size = 0;
    struct sorted_row *sorted = mem_new(job, count, sizeof *sorted);
    plan->rows = mem_new(job, count, sizeof *plan->rows);
    for (uint32_t i = 0; sorted && i < count; i++) {
        const struct row *row = &kind->rows.items[i];
        sorted[i] = (struct sorted_row){(uint64_t)planner->ranks[row->stack] << 32 | row->labels, i};
    }
    if (sorted)
        qsort(sorted, count, sizeof *sorted, compare_rows);
    for (uint32_t i = 0; sorted && i < count && job_ok(job); i++) {
        size_t shared = step_to(planner, kind->rows.items[sorted[i].row].stack);
        add_calls(planner, shared);
        plan->rows[i] = (struct planned_row){sorted[i].row, (uint32_t)shared};
        size += ROW_WEIGHT + planner->frames.count - shared;
        if (size >= ROW_BLOCK_SIZE || i + 1 == count) {
            vec_push(job, &plan->block_ends, i + 1);
            size = planner->runs.count = planner->frames.count = 0;
        }
    }
    mem_free(sorted);
}

bool pfz_plan_rows(struct writer *writer)
{
    struct job *job = writer->job;
    const prof_profile *profile = writer->profile;
    struct planner planner = {writer, &profile->stacks, rank_stacks(job, profile),
                              mem_new(job, profile->frames.count, sizeof(struct last_call))};
    writer->kinds = mem_new(job, profile->kinds.count, sizeof *writer->kinds);
    for (size_t i = 0; i < profile->kinds.count && job_ok(job); i++)
        plan_kind(&planner, profile->kinds.items[i], &writer->kinds[i]);
    mem_free(planner.ranks);
    mem_free(planner.last_calls);
    vec_free(&planner.runs);
    vec_free(&planner.frames);
    return job_ok(job);
}

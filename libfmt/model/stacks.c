#include "model/stacks.h"

bool stacks_init(struct job *job, struct stacks *stacks)
{
    *stacks = (struct stacks){0};
    if (!vec_extend(job, &stacks->nodes, STACK_ROOTS) || !vec_reserve(job, &stacks->frames, RUN_LENGTH))
        return false;
    stacks->nodes.items[STACK_EMPTY_TRUNCATED] = (struct stack_node){.truncated = true, .hash = 1};
    return true;
}

void stacks_clear(struct stacks *stacks)
{
    stacks->nodes.count = STACK_ROOTS;
    stacks->frames.count = 0;
    index_clear(&stacks->index);
}

void stacks_free(struct stacks *stacks)
{
    vec_free(&stacks->nodes);
    vec_free(&stacks->frames);
    index_free(&stacks->index);
}

bool stacks_make_room(struct job *job, struct stacks *stacks)
{
    if (stacks->frames.count >= MOST_RUN_FRAMES)
        return job_fail(job, PROF_ERR_LIMIT, "more than two billion frames in distinct stacks");
    return vec_reserve(job, &stacks->frames, 2 * RUN_LENGTH) && vec_reserve(job, &stacks->nodes, 1);
}

struct run_key {
    const struct stacks *stacks;
    const struct hashed_run *run;
};

ALWAYS_INLINE bool has_run(const struct stacks *stacks, prof_id stack, const struct hashed_run *run)
{
    size_t length;
    const prof_id *frames = stack_run(stacks, stack, &length);
    struct hashed_run known;
    run_fill(&known, frames, length);
    prof_id differences = known.length ^ run->length;
    for (size_t i = 0; i < RUN_LENGTH; i++)
        differences |= known.frames[i] ^ run->frames[i];
    return !differences;
}

ALWAYS_INLINE bool run_equal(const void *argument, uint32_t id)
{
    const struct run_key *key = argument;
    return stack_parent(key->stacks, id) == key->run->parent && has_run(key->stacks, id, key->run);
}

prof_id stacks_guess(const struct stacks *stacks, const struct hashed_run *run)
{
    prof_id guess = index_guess(&stacks->index, run->hash);
    return has_run(stacks, guess, run) ? guess : 0;
}

void stacks_expect(const struct stacks *stacks, const struct hashed_run *runs, size_t count)
{
    prof_id guesses[LOOKUP_BATCH];
    for (size_t i = 0; i < count; i++)
        index_prefetch(&stacks->index, runs[i].hash);
    for (size_t i = 0; i < count; i++)
        prefetch(&stacks->nodes.items[guesses[i] = index_guess(&stacks->index, runs[i].hash)]);
    for (size_t i = 0; i < count; i++) {
        stack_prefetch_run(stacks, guesses[i]);
        prefetch(&stacks->nodes.items[runs[i].parent]);
    }
}

prof_id stacks_add_hashed(struct job *job, struct stacks *stacks, const struct hashed_run *run)
{
    prof_id stack = index_find(&stacks->index, run->hash, run_equal, &(struct run_key){stacks, run});
    if (stack != NO_ID)
        return stack;
    size_t depth = stack_depth(stacks, run->parent) + run->length;
    if (!(stack = stacks_append(job, stacks, run->parent, depth, stack_is_truncated(stacks, run->parent))))
        return STACK_EMPTY;
    stacks->nodes.items[stack].hash = run->hash;
    memcpy(stacks->frames.items + stacks->frames.count - run->length, run->frames, sizeof run->frames);
    return index_add(job, &stacks->index, run->hash, stack) ? stack : STACK_EMPTY;
}

ALWAYS_INLINE void copy_run(struct hashed_run *run, const prof_id *frames, size_t length)
{
    memset(run->frames, 0, sizeof run->frames);
    memcpy(run->frames, frames, length * sizeof *frames);
    run->length = (uint32_t)length;
}

prof_id stacks_add_run(struct job *job, struct stacks *stacks, prof_id parent, const prof_id *frames,
                       size_t length)
{
    struct hashed_run run;
    run.parent = parent;
    copy_run(&run, frames, length);
    run_hash(job, &run, stacks->nodes.items[parent].hash);
    return stacks_add_hashed(job, stacks, &run);
}

/* `stack` is a root, or has a full run. */
static prof_id add_runs(struct job *job, struct stacks *stacks, prof_id stack, const prof_id *frames,
                        size_t depth)
{
    for (size_t at = 0; at < depth && job_ok(job);) {
        struct hashed_run runs[LOOKUP_BATCH];
        size_t count = 0;
        for (uint32_t hash = stacks->nodes.items[stack].hash; at < depth && count < LOOKUP_BATCH;
             at += RUN_LENGTH) {
            copy_run(&runs[count], frames + at, MIN(depth - at, RUN_LENGTH));
            run_hash(job, &runs[count], hash);
            index_prefetch(&stacks->index, hash = runs[count++].hash);
        }
        for (size_t i = 0; i < count && job_ok(job); i++) {
            runs[i].parent = stack;
            stack = stacks_add_hashed(job, stacks, &runs[i]);
        }
    }
    return stack;
}

prof_id stacks_add(struct job *job, struct stacks *stacks, const prof_id *frames, size_t depth,
                   bool truncated)
{
    return add_runs(job, stacks, truncated ? STACK_EMPTY_TRUNCATED : STACK_EMPTY, frames, depth);
}

prof_id stacks_extend(struct job *job, struct stacks *stacks, prof_id parent, const prof_id *frames,
                      size_t count)
{
    size_t length = stack_depth(stacks, parent) % RUN_LENGTH, filling = 0;
    if (length && count) {
        prof_id run[RUN_LENGTH];
        memcpy(run, stack_run(stacks, parent, &length), sizeof run);
        filling = MIN(count, RUN_LENGTH - length);
        memcpy(run + length, frames, filling * sizeof *frames);
        parent = stacks_add_run(job, stacks, stack_parent(stacks, parent), run, length + filling);
    }
    return count > filling ? add_runs(job, stacks, parent, frames + filling, count - filling) : parent;
}

void stack_copy_frames(const struct stacks *stacks, prof_id stack, prof_id *frames)
{
    for (; stack >= STACK_ROOTS; stack = stack_parent(stacks, stack)) {
        size_t length;
        const prof_id *run = stack_run(stacks, stack, &length);
        memcpy(frames + stack_depth(stacks, stack) - length, run, length * sizeof *run);
    }
}

bool stack_get_frames(struct job *job, const struct stacks *stacks, prof_id stack, id_vec *frames)
{
    frames->count = 0;
    if (!vec_reserve(job, frames, stack_depth(stacks, stack)))
        return false;
    stack_copy_frames(stacks, stack, frames->items);
    frames->count = stack_depth(stacks, stack);
    return true;
}

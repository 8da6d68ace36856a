/*
 * Interned stacks. A stack is its parent's id plus a run of up to 16 frames, and every parent's run is full.
 * So stacks share their prefixes, at one hash lookup for 16 frames. A parent's id is below its child's.
 */
#ifndef MODEL_STACKS_H
#define MODEL_STACKS_H

#include "core/index.h"

enum { RUN_LENGTH = 16, STACK_EMPTY = 0, STACK_EMPTY_TRUNCATED = 1, STACK_ROOTS = 2 };

struct stack_node {
    prof_id parent;
    uint32_t depth : 31, truncated : 1;
    uint32_t run;  /* where in `frames` its run starts */
    uint32_t hash; /* of all its frames, so that a child's is known before its parent is looked up */
};

struct stacks {
    VEC(struct stack_node) nodes;
    id_vec frames; /* root first; always followed by RUN_LENGTH ids of room */
    struct index index;
};

bool stacks_init(struct job *job, struct stacks *stacks);
void stacks_clear(struct stacks *stacks);
void stacks_free(struct stacks *stacks);

static inline size_t stack_depth(const struct stacks *stacks, prof_id stack)
{
    return stacks->nodes.items[stack].depth;
}

static inline bool stack_is_truncated(const struct stacks *stacks, prof_id stack)
{
    return stacks->nodes.items[stack].truncated;
}

static inline prof_id stack_parent(const struct stacks *stacks, prof_id stack)
{
    return stacks->nodes.items[stack].parent;
}

/* The frames that a stack adds to its parent. */
static inline const prof_id *stack_run(const struct stacks *stacks, prof_id stack, size_t *length)
{
    const struct stack_node *node = &stacks->nodes.items[stack];
    *length = node->depth ? (node->depth - 1u) % RUN_LENGTH + 1 : 0;
    return stacks->frames.items + node->run;
}

static inline void stack_prefetch_run(const struct stacks *stacks, prof_id stack)
{
    const prof_id *run = stacks->frames.items + stacks->nodes.items[stack].run;
    prefetch(run);
    prefetch(run + RUN_LENGTH - 1);
}

/* The adding calls return STACK_EMPTY on failure. `parent` is a root or has a full run; `length` is 1 to 16.
 */
prof_id stacks_add_run(struct job *job, struct stacks *stacks, prof_id parent, const prof_id *frames,
                       size_t length);
/* `frames` is root first. */
prof_id stacks_add(struct job *job, struct stacks *stacks, const prof_id *frames, size_t depth,
                   bool truncated);
/* `parent`, which is any stack, with more frames at the leaf. */
prof_id stacks_extend(struct job *job, struct stacks *stacks, prof_id parent, const prof_id *frames,
                      size_t count);

static inline prof_id stacks_add_leaf(struct job *job, struct stacks *stacks, prof_id parent, prof_id frame)
{
    return stacks_extend(job, stacks, parent, &frame, 1);
}

enum { MOST_RUN_FRAMES = INT32_MAX - 2 * RUN_LENGTH };
bool stacks_make_room(struct job *job, struct stacks *stacks);

/* For tables that will only be copied: looks for no equal stack, and leaves the run's frames to the caller.
 */
ALWAYS_INLINE prof_id stacks_append(struct job *job, struct stacks *stacks, prof_id parent, size_t depth,
                                    bool truncated)
{
    bool has_room = stacks->nodes.count < stacks->nodes.capacity &&
                    stacks->frames.count + 2 * RUN_LENGTH <= MIN(stacks->frames.capacity, MOST_RUN_FRAMES);
    if (!job_within(job, PROF_LIMIT_DEPTH, depth) || !(has_room || stacks_make_room(job, stacks)))
        return STACK_EMPTY;
    stacks->nodes.items[stacks->nodes.count] =
        (struct stack_node){parent, (uint32_t)depth, truncated, (uint32_t)stacks->frames.count};
    stacks->frames.count += (depth - 1) % RUN_LENGTH + 1;
    return (prof_id)stacks->nodes.count++;
}

/* The steps of stacks_add_run, for adding runs side by side; one by one, each waits for memory three times.
 */
struct hashed_run {
    prof_id frames[RUN_LENGTH]; /* 0 past the length, which varies too much to be worth branching on */
    uint32_t length, hash;
    prof_id parent; /* until the last step, any stack will do */
};

/* `frames` must be followed by RUN_LENGTH ids that can be read. */
ALWAYS_INLINE void run_fill(struct hashed_run *run, const prof_id *restrict frames, size_t length)
{
    for (int32_t i = 0; i < RUN_LENGTH; i++)
        run->frames[i] = frames[i] & -(prof_id)(i < (int32_t)length);
    run->length = (uint32_t)length;
}

/* A stack's hash is that of its run, joined to its parent's. */
ALWAYS_INLINE uint32_t hash_of_run(const struct job *job, const struct hashed_run *run)
{
    return hash_key(run->frames, sizeof run->frames, job->seed) + run->length;
}

ALWAYS_INLINE uint32_t join_hashes(const struct job *job, uint32_t own, uint32_t parents)
{
    return (uint32_t)fold_product(((uint64_t)parents << 32 | own) ^ job->seed, 0x9E3779B97F4A7C15);
}

static inline void run_hash(const struct job *job, struct hashed_run *run, uint32_t parent_hash)
{
    run->hash = join_hashes(job, hash_of_run(job, run), parent_hash);
}

/* Fetches what adding up to LOOKUP_BATCH runs will touch. */
void stacks_expect(const struct stacks *stacks, const struct hashed_run *runs, size_t count);
/* A stack that has the run's hash and frames, whatever its parent; or 0. It can miss one. */
prof_id stacks_guess(const struct stacks *stacks, const struct hashed_run *run);
prof_id stacks_add_hashed(struct job *job, struct stacks *stacks, const struct hashed_run *run);

/* Marks the ancestors of each stack that is marked. */
static inline void stacks_mark_parents(const struct stacks *stacks, uint8_t *marks)
{
    for (prof_id stack = (prof_id)stacks->nodes.count; stack-- > STACK_ROOTS;)
        marks[stack_parent(stacks, stack)] |= marks[stack];
}

/* Turns frames that are leaf first into root first, or back. */
static inline void reverse_ids(prof_id *ids, size_t count)
{
    for (size_t i = 0; i < count / 2; i++) {
        prof_id id = ids[i];
        ids[i] = ids[count - 1 - i];
        ids[count - 1 - i] = id;
    }
}

/* Copies the frames, root first. */
void stack_copy_frames(const struct stacks *stacks, prof_id stack, prof_id *frames);
/* Replaces the contents of `frames` with them. */
bool stack_get_frames(struct job *job, const struct stacks *stacks, prof_id stack, id_vec *frames);

#endif

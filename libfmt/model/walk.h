/* Stacks in the order of their tree. */
#ifndef MODEL_WALK_H
#define MODEL_WALK_H

#include "model/stacks.h"

/*
 * A step of a depth-first walk: either a wanted stack ends here, or the walk enters the stack as a parent.
 * A visit to a stack of depth d follows the entering of its parent, at level (d - 1) / RUN_LENGTH.
 */
struct stack_visit {
    uint32_t stack : 31, ends : 1;
};

typedef VEC(struct stack_visit) visit_vec;

/* Tree order is not the order in memory, so this fetches the runs of the visits to come. */
ALWAYS_INLINE void visits_look_ahead(const struct stacks *stacks, const struct stack_visit *next, size_t left)
{
    if (left <= 18)
        return;
    prefetch(&stacks->nodes.items[next[18].stack]);
    stack_prefetch_run(stacks, next[10].stack);
}

/* Siblings go by their frames, root first, and the truncated after the others. */
struct visit_order {
    size_t frames; /* above every id in the runs */
    /* By id * 2, plus 1 unless the stack ends with it: a rank below frames * 2. NULL ranks them by that
     * index. */
    const uint32_t *ranks;
    /* Sees each sorted family, and may change its order. May be NULL. */
    void (*amend)(struct stack_visit *siblings, size_t count, void *user);
    void *user;
};

/*
 * Lists the visits that reach each stack for which `wanted` is not 0, so that a writer need only work on
 * the frames by which a stack differs from the one before. `order`, if not NULL, sorts siblings. The two
 * roots count as one, and the empty stacks as its children.
 */
bool stacks_walk(struct job *job, const struct stacks *stacks, const uint8_t *wanted,
                 const struct visit_order *order, visit_vec *visits);

#endif

/* Carries stacks into another table, frame for frame. They wait in batches, to be looked up side by side. */
#ifndef MODEL_STACK_MAP_H
#define MODEL_STACK_MAP_H

#include "model/stacks.h"

struct stack_map {
    struct job *job;
    const struct stacks *from;
    struct stacks *to;
    const uint32_t *frames; /* by old frame: the new one plus 1. NULL if they keep their ids */
    uint32_t *stacks; /* by old stack: the new one plus 1. A root that is left 0 becomes the empty stack */

    uint32_t *hashes; /* by old stack: that of the new one */
    size_t count;
    prof_id waiting[LOOKUP_BATCH];
    struct hashed_run runs[LOOKUP_BATCH];
};

/* Takes the first five fields, with the rest zeroed. Call stack_map_end afterwards, whatever this returns. */
bool stack_map_begin(struct stack_map *map);
/* Adds a stack whose parent was added before it. The caller may change the run, until the next call. */
struct hashed_run *stack_map_add(struct stack_map *map, prof_id stack);
void stack_map_end(struct stack_map *map);
/* Begins, adds every stack, and ends. */
void stack_map_all(struct stack_map *map);

#endif

/* One piece of work, split into parts that need no order among them. */
#ifndef CORE_PARALLEL_H
#define CORE_PARALLEL_H

#include "core/job.h"

/*
 * Must be short, and may neither block nor warn. `seat` is below the number of threads of the caller's job.
 * No two parts have it at the same time, and those that have it in turn come in rising order.
 */
typedef void part_fn(void *user, size_t part, unsigned seat, struct job *job);

/* Runs parts 0 to `count` - 1 on the job's threads. If some fail, the job fails as the first of them did. */
bool parallel_for(struct job *job, size_t count, part_fn *run, void *user);

static inline size_t parts_for(size_t items, size_t items_in_part)
{
    return (items + items_in_part - 1) / items_in_part;
}

#endif

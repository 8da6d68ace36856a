/*
 * The threads of a context, and the queues of tasks that they serve. They start when there is work for them,
 * and end with the last queue. Only pipeline.h and parallel.h use this.
 *
 * A queue's owner runs tasks too while it waits for them, so all gets done even if no thread can start.
 */
#ifndef CORE_CREW_H
#define CORE_CREW_H

#include "core/context.h"

/* The owner sets the first three members, and zeroes the rest. Tasks are numbered from 0, and begin in order.
 */
struct queue {
    /* No two tasks that run at the same time have the same `seat`, which is below `seats`. */
    void (*run)(struct queue *queue, size_t task, unsigned seat);
    unsigned seats;
    /* Its tasks are short and never block, so the owners of other queues help with them while they wait. */
    bool brief;

    struct crew *crew; /* NULL if the owner runs every task */
    struct queue *older;
    size_t added, begun;
    uint64_t taken_seats;
    size_t running[MAX_THREADS]; /* by seat */
};

/* Lets other threads run its tasks. Without this call, only queue_wait does. */
bool queue_share(struct queue *queue, struct job *job);
void queue_set_seats(struct queue *queue, unsigned seats);
void queue_add(struct queue *queue, size_t tasks);
/* Starts threads for the tasks that wait, but for the `kept` ones that the owner is about to run. */
void queue_recruit(struct queue *queue, size_t kept);
/* Returns once this task and all before it have ended. */
void queue_wait(struct queue *queue, size_t task);
/* Every task must have been waited for. */
void queue_close(struct queue *queue);

#endif

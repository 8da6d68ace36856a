/*
 * Stands in for the library's threads (core/crew.c). It runs every task on the one thread, so that none slows
 * another, and prints when each was added, waited for and run. cores.py replays that on any number of cores.
 */
#include <inttypes.h>
#include <stdio.h>
#include <time.h>

#include "core/crew.h"

/* The time that printing takes is left out of the next stretch. */
static void note(const char *what, const struct queue *queue, size_t number)
{
    static struct timespec resumed;
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    printf("%" PRId64 " %s %p %zu\n",
           (int64_t)(now.tv_sec - resumed.tv_sec) * 1000000000 + now.tv_nsec - resumed.tv_nsec, what,
           (const void *)queue, number);
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &resumed);
}

bool queue_share(struct queue *queue, struct job *job)
{
    return true;
}

void queue_set_seats(struct queue *queue, unsigned seats)
{
    queue->seats = seats;
}

void queue_add(struct queue *queue, size_t tasks)
{
    note(queue->added ? "seats" : "open", queue, queue->seats);
    note("add", queue, tasks);
    queue->added += tasks;
}

void queue_recruit(struct queue *queue, size_t kept)
{
}

void queue_wait(struct queue *queue, size_t task)
{
    note("wait", queue, task);
    while (queue->begun <= task) {
        note("begin", queue, queue->begun);
        /* The parts of a loop go round the seats, so that the work of joining their results is there too. */
        unsigned seat = queue->brief ? (unsigned)(queue->begun % queue->seats) : 0;
        queue->run(queue, queue->begun++, seat);
        note("end", queue, 0);
    }
}

void queue_close(struct queue *queue)
{
}

__attribute__((destructor)) static void note_exit(void)
{
    note("exit", NULL, 0);
}

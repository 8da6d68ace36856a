#include "core/parallel.h"

#include "core/crew.h"

struct parts {
    struct queue queue;
    part_fn *run;
    void *user;
    struct seat {
        struct job job;
        size_t last_part;
    } * seats;
};

static void run_part(struct queue *queue, size_t part, unsigned number)
{
    struct parts *parts = (struct parts *)queue;
    struct seat *seat = &parts->seats[number];
    if (!job_ok(&seat->job))
        return;
    seat->last_part = part;
    parts->run(parts->user, part, number, &seat->job);
}

bool parallel_for(struct job *job, size_t count, part_fn *run, void *user)
{
    unsigned seats = (unsigned)MIN(job->threads, count);
    if (seats <= 1 || !job_ok(job)) {
        for (size_t part = 0; part < count && job_ok(job); part++)
            run(user, part, 0, job);
        return job_ok(job);
    }
    struct parts parts = {{run_part, seats, true}, run, user, mem_new(job, seats, sizeof(struct seat))};
    if (parts.seats && queue_share(&parts.queue, job)) {
        for (unsigned i = 0; i < seats; i++)
            job_fork(&parts.seats[i].job, job);
        queue_add(&parts.queue, count);
        queue_recruit(&parts.queue, 1);
        queue_wait(&parts.queue, count - 1);
        queue_close(&parts.queue);
        struct seat *failed = NULL;
        for (struct seat *seat = parts.seats; seat < parts.seats + seats; seat++)
            if (!job_ok(&seat->job) && (!failed || seat->last_part < failed->last_part))
                failed = seat;
        if (failed)
            job_join(job, &failed->job);
    }
    mem_free(parts.seats);
    return job_ok(job);
}

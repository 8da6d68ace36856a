#include "core/pipeline.h"

#include "core/crew.h"

/* Two tasks may always be in flight; more only while they stay under this for each thread. */
enum { BYTES_FOR_THREAD = 20 << 20 };
/* Waking a thread takes as long as a tiny task, so more of those wait, and no thread runs out of them. */
enum { TINY_TASKS_FOR_THREAD = 4, TINY_TASK = 128 << 10 };

struct slot {
    struct slot *next_idle;
    size_t bytes;
    unsigned seat;
    struct job job;
    max_align_t task[];
};

struct pipeline {
    struct queue queue;
    struct job *job;
    const struct pipeline_steps *steps;
    void *user;
    unsigned threads, at_once;
    struct slot *idle; /* a stack, so that no more tasks hold buffers than must */
    size_t submitted, finished;
    size_t bytes; /* in flight */
    struct slot *ring[];
};

static struct slot **place_of(struct pipeline *pipeline, size_t task)
{
    return &pipeline->ring[task % (TINY_TASKS_FOR_THREAD * pipeline->threads)];
}

static void run_task(struct queue *queue, size_t task, unsigned seat)
{
    struct pipeline *pipeline = (struct pipeline *)queue;
    struct slot *slot = *place_of(pipeline, task);
    slot->seat = seat;
    pipeline->steps->work(pipeline->user, slot->task, &slot->job);
}

struct pipeline *pipeline_new(struct job *job, unsigned threads, const struct pipeline_steps *steps,
                              void *user)
{
    struct pipeline *pipeline =
        mem_new(job, 1, sizeof *pipeline + sizeof(struct slot *) * TINY_TASKS_FOR_THREAD * threads);
    if (!pipeline)
        return NULL;
    *pipeline = (struct pipeline){
        {run_task, steps->one_by_one ? 1 : threads, steps->brief}, job, steps, user, threads, threads};
    if (threads == 1 || queue_share(&pipeline->queue, job))
        return pipeline;
    mem_free(pipeline);
    return NULL;
}

void pipeline_limit(struct pipeline *pipeline, unsigned at_once)
{
    queue_set_seats(&pipeline->queue, pipeline->at_once = MIN(at_once, pipeline->threads));
}

unsigned pipeline_seat(const void *task)
{
    return ((const struct slot *)((const char *)task - offsetof(struct slot, task)))->seat;
}

bool pipeline_step(struct pipeline *pipeline)
{
    if (pipeline->finished == pipeline->submitted)
        return false;
    struct slot *slot = *place_of(pipeline, pipeline->finished);
    queue_wait(&pipeline->queue, pipeline->finished++);
    if (job_ok(pipeline->job) && pipeline->steps->finish)
        pipeline->steps->finish(pipeline->user, slot->task, &slot->job);
    job_join(pipeline->job, &slot->job);
    pipeline->bytes -= slot->bytes;
    slot->next_idle = pipeline->idle;
    pipeline->idle = slot;
    return true;
}

static bool has_room(const struct pipeline *pipeline, size_t bytes)
{
    size_t threads = pipeline->threads, in_flight = pipeline->submitted - pipeline->finished;
    size_t most_tiny = TINY_TASKS_FOR_THREAD * threads, total = pipeline->bytes + bytes;
    if (threads == 1 || in_flight < 2)
        return in_flight < threads;
    return (in_flight <= pipeline->at_once && total <= BYTES_FOR_THREAD * threads) ||
           (in_flight < most_tiny && (pipeline->steps->light || (bytes && total <= TINY_TASK * in_flight)));
}

void *pipeline_take(struct pipeline *pipeline, size_t bytes)
{
    queue_recruit(&pipeline->queue, 0);
    while (!has_room(pipeline, bytes))
        pipeline_step(pipeline);
    if (!job_ok(pipeline->job))
        return NULL;
    if (!pipeline->idle) {
        pipeline->idle = mem_new(pipeline->job, 1, sizeof(struct slot) + pipeline->steps->task_size);
        if (!pipeline->idle)
            return NULL;
        job_fork(&pipeline->idle->job, pipeline->job);
    }
    pipeline->idle->bytes = bytes;
    return pipeline->idle->task;
}

void pipeline_submit(struct pipeline *pipeline)
{
    struct slot *slot = *place_of(pipeline, pipeline->submitted++) = pipeline->idle;
    pipeline->idle = slot->next_idle;
    pipeline->bytes += slot->bytes;
    queue_add(&pipeline->queue, 1);
}

void pipeline_drain(struct pipeline *pipeline)
{
    while (pipeline_step(pipeline))
        continue;
}

void pipeline_free(struct pipeline *pipeline)
{
    if (!pipeline)
        return;
    pipeline_drain(pipeline);
    queue_close(&pipeline->queue);
    while (pipeline->idle) {
        struct slot *slot = pipeline->idle;
        pipeline->idle = slot->next_idle;
        pipeline->steps->release(slot->task);
        mem_free(slot);
    }
    mem_free(pipeline);
}

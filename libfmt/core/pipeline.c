#include "core/pipeline.h"

#include <pthread.h>

#include "core/memory.h"

/* Two tasks may always be in flight; more only while they stay under this. */
enum { BYTES_IN_FLIGHT = 40 << 20 };

enum { STACK_SIZE = 2 << 20 };

struct slot {
    struct slot *next;
    size_t bytes;
    bool done;
    struct job job;
    max_align_t task[];
};

struct pipeline {
    struct job *job;
    const struct pipeline_steps *steps;
    void *user;
    struct slot *idle; /* a stack, so that no more tasks hold buffers than must */
    struct slot *oldest, *newest;
    size_t in_flight, bytes;
    unsigned threads, started;

    pthread_mutex_t lock; /* guards what follows, and each submitted slot's `next` and `done` */
    pthread_cond_t submitted, worked;
    struct slot *unclaimed;
    bool closing;
    pthread_t workers[];
};

struct pipeline *pipeline_new(struct job *job, unsigned threads, const struct pipeline_steps *steps,
                              void *user)
{
    struct pipeline *pipeline = mem_new(job, 1, sizeof *pipeline + threads * sizeof(pthread_t));
    if (pipeline)
        *pipeline = (struct pipeline){.job = job,
                                      .steps = steps,
                                      .user = user,
                                      .threads = threads,
                                      .lock = PTHREAD_MUTEX_INITIALIZER,
                                      .submitted = PTHREAD_COND_INITIALIZER,
                                      .worked = PTHREAD_COND_INITIALIZER};
    return pipeline;
}

/* Called and left with the lock held. */
static void work_on_next(struct pipeline *pipeline)
{
    struct slot *slot = pipeline->unclaimed;
    pipeline->unclaimed = slot->next;
    pthread_mutex_unlock(&pipeline->lock);
    pipeline->steps->work(pipeline->user, slot->task, &slot->job);
    pthread_mutex_lock(&pipeline->lock);
    slot->done = true;
    pthread_cond_signal(&pipeline->worked);
}

static void *worker(void *argument)
{
    struct pipeline *pipeline = argument;
    pthread_mutex_lock(&pipeline->lock);
    while (!pipeline->closing) {
        if (pipeline->unclaimed)
            work_on_next(pipeline);
        else
            pthread_cond_wait(&pipeline->submitted, &pipeline->lock);
    }
    pthread_mutex_unlock(&pipeline->lock);
    return NULL;
}

/* The size is given because the usual one differs: 8 MiB in glibc, but 128 KiB in musl. */
static bool start_worker(struct pipeline *pipeline)
{
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes))
        return false;
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    bool started = pthread_create(&pipeline->workers[pipeline->started], &attributes, worker, pipeline) == 0;
    pthread_attr_destroy(&attributes);
    return started;
}

static void finish_oldest(struct pipeline *pipeline)
{
    struct slot *slot = pipeline->oldest;
    pthread_mutex_lock(&pipeline->lock);
    while (!slot->done) {
        if (pipeline->unclaimed == slot && !(pipeline->steps->one_by_one && pipeline->started))
            work_on_next(pipeline);
        else
            pthread_cond_wait(&pipeline->worked, &pipeline->lock);
    }
    pipeline->oldest = slot->next;
    pthread_mutex_unlock(&pipeline->lock);

    if (job_ok(pipeline->job) && pipeline->steps->finish)
        pipeline->steps->finish(pipeline->user, slot->task, &slot->job);
    job_join(pipeline->job, &slot->job);
    pipeline->in_flight--;
    pipeline->bytes -= slot->bytes;
    slot->next = pipeline->idle;
    pipeline->idle = slot;
}

void *pipeline_take(struct pipeline *pipeline, size_t bytes)
{
    size_t most = pipeline->threads > 1 ? pipeline->threads + 1 : 1;
    while (pipeline->in_flight >= most ||
           (pipeline->in_flight >= 2 && pipeline->bytes + bytes > BYTES_IN_FLIGHT))
        finish_oldest(pipeline);
    if (!job_ok(pipeline->job))
        return NULL;
    size_t wanted = pipeline->steps->one_by_one ? 1 : MIN(pipeline->threads, pipeline->in_flight + 1);
    /* If no thread can be had, finish_oldest does the work itself. */
    while (pipeline->in_flight && pipeline->started < wanted && start_worker(pipeline))
        pipeline->started++;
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
    struct slot *slot = pipeline->idle;
    pipeline->idle = slot->next;
    slot->next = NULL;
    slot->done = false;
    pipeline->in_flight++;
    pipeline->bytes += slot->bytes;

    pthread_mutex_lock(&pipeline->lock);
    if (pipeline->oldest)
        pipeline->newest->next = slot;
    else
        pipeline->oldest = slot;
    pipeline->newest = slot;
    if (!pipeline->unclaimed)
        pipeline->unclaimed = slot;
    pthread_cond_signal(&pipeline->submitted);
    pthread_mutex_unlock(&pipeline->lock);
}

bool pipeline_step(struct pipeline *pipeline)
{
    if (!pipeline->in_flight)
        return false;
    finish_oldest(pipeline);
    return true;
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
    pthread_mutex_lock(&pipeline->lock);
    pipeline->closing = true;
    pthread_cond_broadcast(&pipeline->submitted);
    pthread_mutex_unlock(&pipeline->lock);
    for (unsigned i = 0; i < pipeline->started; i++)
        pthread_join(pipeline->workers[i], NULL);
    while (pipeline->idle) {
        struct slot *slot = pipeline->idle;
        pipeline->idle = slot->next;
        pipeline->steps->release(slot->task);
        mem_free(slot);
    }
    pthread_cond_destroy(&pipeline->submitted);
    pthread_cond_destroy(&pipeline->worked);
    pthread_mutex_destroy(&pipeline->lock);
    mem_free(pipeline);
}

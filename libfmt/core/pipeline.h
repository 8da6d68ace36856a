/*
 * Work done side by side and finished in order. The caller takes a task, fills it and submits it; `work` runs
 * on any thread; `finish` runs on the caller's, in the order of submission, so results do not depend on the
 * number of threads. Tasks start out zeroed and are reused, so they can keep their buffers.
 */
#ifndef CORE_PIPELINE_H
#define CORE_PIPELINE_H

#include "core/job.h"

struct pipeline_steps {
    size_t task_size;
    /* Fails through `job`, which is the task's own. It may only read `user`, unless `one_by_one`. */
    void (*work)(void *user, void *task, struct job *job);
    /* Runs while the pipeline's job is sound. A failure left in `job` afterwards fails the pipeline's. May be
     * NULL. */
    void (*finish)(void *user, void *task, struct job *job);
    /* Frees what a task holds. */
    void (*release)(void *task);
    /* `work` runs for one task at a time, in their order, and so may change what only it uses. */
    bool one_by_one;
    /* `work` is short and never blocks, so a thread that waits for other work may do it meanwhile. */
    bool brief;
    /* A task holds little memory, so several for each thread may wait, and no thread runs out of them. */
    bool light;
};

struct pipeline;

/* Runs on up to `threads` threads, none of which starts before there is a second task. */
struct pipeline *pipeline_new(struct job *job, unsigned threads, const struct pipeline_steps *steps,
                              void *user);
/* From now on, `work` runs for at most this many tasks at a time. Unless tiny, only one more waits. */
void pipeline_limit(struct pipeline *pipeline, unsigned at_once);
/* For `work`: a number below `threads` that no other task has while this one runs. */
unsigned pipeline_seat(const void *task);
/*
 * Waits until `bytes` more may be in flight, and returns a task to fill; NULL once the job has failed. More
 * tasks may wait if they are tiny. 0 bytes stands for an unknown size, which is not.
 */
void *pipeline_take(struct pipeline *pipeline, size_t bytes);
/* Submits the task taken last. Without this call, the next pipeline_take may return it again. */
void pipeline_submit(struct pipeline *pipeline);
/* Finishes the oldest task. Returns false if there is none. */
bool pipeline_step(struct pipeline *pipeline);
/* Finishes every submitted task. */
void pipeline_drain(struct pipeline *pipeline);
/* Drains, and frees. Takes NULL. */
void pipeline_free(struct pipeline *pipeline);

#endif

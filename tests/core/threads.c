/* Loops in parts, and pipelines, on a context's one crew of threads. */
#include "support.h"

#include <stdatomic.h>
#include <sys/resource.h>
#include <unistd.h>

#include "core/context.h"
#include "core/parallel.h"
#include "core/pipeline.h"
#include "core/system.h"

enum { THREADS = 5, PARTS = 300, TASKS = 40 };

struct loop {
    atomic_int runs[PARTS], seated[THREADS], faults;
    size_t next_part[THREADS];
    size_t failing_from;
};

static void run_part(void *user, size_t part, unsigned seat, struct job *job)
{
    struct loop *loop = user;
    loop->faults += seat >= THREADS || loop->seated[seat]++ || part < loop->next_part[seat];
    loop->next_part[seat] = part + 1;
    loop->runs[part]++;
    if (part % 16 == 0)
        usleep(100);
    if (loop->failing_from && part >= loop->failing_from)
        job_fail(job, PROF_ERR_CORRUPT, "part %zu", part);
    loop->seated[seat]--;
}

static struct job job_on(unsigned threads)
{
    struct job job;
    prof_context_set_threads(context, threads);
    job_init(&job, context, NULL);
    return job;
}

static void each_part_runs_once_on_a_seat_of_its_own(void **state)
{
    for (unsigned threads = 1; threads <= THREADS; threads++) {
        struct job job = job_on(threads);
        struct loop loop = {0};
        assert_true(parallel_for(&job, PARTS, run_part, &loop));
        assert_int_equal(loop.faults, 0);
        for (size_t part = 0; part < PARTS; part++)
            assert_int_equal(loop.runs[part], 1);
        assert_null(context->crew);
    }
}

static void the_first_part_that_fails_gives_the_error(void **state)
{
    for (int round = 0; round < 20; round++) {
        struct job job = job_on(THREADS);
        assert_false(parallel_for(&job, PARTS, run_part, &(struct loop){.failing_from = 32}));
        assert_string_equal(job.error.message, "part 32");
    }
}

struct line {
    atomic_int running, most_running, faults;
    size_t finished;
};

static void work(void *user, void *task, struct job *job)
{
    struct line *line = user;
    struct loop loop = {0};
    int running = ++line->running;
    if (running > line->most_running)
        line->most_running = running;
    job->threads = THREADS;
    parallel_for(job, PARTS / 10, run_part, &loop);
    line->faults += loop.faults + (pipeline_seat(task) >= 2);
    line->running--;
}

static void finish(void *user, void *task, struct job *job)
{
    assert_int_equal(*(size_t *)task, ((struct line *)user)->finished++);
}

static void release(void *task)
{
}

static void tasks_with_loops_inside_keep_to_their_limit_and_finish_in_order(void **state)
{
    static const struct pipeline_steps steps = {sizeof(size_t), work, finish, release};
    struct job job = job_on(THREADS);
    struct line line = {0};
    struct pipeline *pipeline = pipeline_new(&job, THREADS, &steps, &line);
    pipeline_limit(pipeline, 2);
    for (size_t i = 0; i < TASKS; i++) {
        *(size_t *)pipeline_take(pipeline, 0) = i;
        pipeline_submit(pipeline);
    }
    pipeline_free(pipeline);
    assert_int_equal(line.finished, TASKS);
    assert_int_equal(line.faults, 0);
    assert_in_range(line.most_running, 1, 2);
    assert_null(context->crew);
}

static void a_small_address_space_gets_fewer_threads(void **state)
{
    struct rlimit usual;
    getrlimit(RLIMIT_AS, &usual);
    setrlimit(RLIMIT_AS, &(struct rlimit){512 << 20, usual.rlim_max});
    struct rlimit lowered;
    getrlimit(RLIMIT_AS, &lowered);
    unsigned threads = system_threads_that_fit(8);
    setrlimit(RLIMIT_AS, &usual);
    /* An emulator can ignore the limit. */
    assert_int_equal(threads, lowered.rlim_cur == 512 << 20 ? 2 : 8);
}

RUN_TESTS(TEST(a_small_address_space_gets_fewer_threads), TEST(each_part_runs_once_on_a_seat_of_its_own),
          TEST(the_first_part_that_fails_gives_the_error),
          TEST(tasks_with_loops_inside_keep_to_their_limit_and_finish_in_order))

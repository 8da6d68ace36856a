#include "core/crew.h"

/* The size is given because the usual one differs: 8 MiB in glibc, but 128 KiB in musl. */
enum { STACK_SIZE = 2 << 20 };

/* The context's `crew_lock` guards all of this, and the queues. */
struct crew {
    prof_context *context;
    struct queue *newest; /* NULL tells the threads to end */
    pthread_cond_t wakes_workers, wakes_owners;
    unsigned started, busy;
    pthread_t workers[MAX_THREADS];
};

static void lock(struct crew *crew)
{
    pthread_mutex_lock(&crew->context->crew_lock);
}

static void unlock(struct crew *crew)
{
    pthread_mutex_unlock(&crew->context->crew_lock);
}

/* How many of its tasks could begin now. */
static size_t count_ready(const struct queue *queue)
{
    unsigned taken = (unsigned)__builtin_popcountll(queue->taken_seats);
    return MIN(queue->added - queue->begun, queue->seats > taken ? queue->seats - taken : 0);
}

/* Newest first, since an older queue's task may be waiting for it. */
static struct queue *find_ready(const struct crew *crew, bool only_brief)
{
    struct queue *queue = crew->newest;
    while (queue && !(count_ready(queue) && (queue->brief || !only_brief)))
        queue = queue->older;
    return queue;
}

static void wake_workers(struct crew *crew, size_t count)
{
    for (size_t i = 0; i < MIN(count, crew->started - crew->busy); i++)
        pthread_cond_signal(&crew->wakes_workers);
}

/* Called and left with the lock held. Takes the lowest free seat, so that few seats come to hold memory. */
static void run_next(struct crew *crew, struct queue *queue)
{
    unsigned seat = (unsigned)__builtin_ctzll(~queue->taken_seats);
    size_t task = queue->running[seat] = queue->begun++;
    queue->taken_seats |= UINT64_C(1) << seat;
    unlock(crew);
    queue->run(queue, task, seat);
    lock(crew);
    queue->taken_seats &= ~(UINT64_C(1) << seat);
    wake_workers(crew, count_ready(queue));
    pthread_cond_broadcast(&crew->wakes_owners);
}

static void *work(void *argument)
{
    struct crew *crew = argument;
    lock(crew);
    while (crew->newest) {
        struct queue *queue = find_ready(crew, false);
        if (queue) {
            crew->busy++;
            run_next(crew, queue);
            crew->busy--;
        } else {
            pthread_cond_wait(&crew->wakes_workers, &crew->context->crew_lock);
        }
    }
    unlock(crew);
    return NULL;
}

static bool start_worker(struct crew *crew)
{
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes))
        return false;
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    bool started = pthread_create(&crew->workers[crew->started], &attributes, work, crew) == 0;
    pthread_attr_destroy(&attributes);
    return started;
}

bool queue_share(struct queue *queue, struct job *job)
{
    prof_context *context = job->context;
    pthread_mutex_lock(&context->crew_lock);
    if (!context->crew && (context->crew = mem_new(job, 1, sizeof *context->crew)))
        *context->crew = (struct crew){context, NULL, PTHREAD_COND_INITIALIZER, PTHREAD_COND_INITIALIZER};
    if ((queue->crew = context->crew)) {
        queue->older = queue->crew->newest;
        queue->crew->newest = queue;
    }
    pthread_mutex_unlock(&context->crew_lock);
    return queue->crew;
}

void queue_set_seats(struct queue *queue, unsigned seats)
{
    if (!queue->crew || seats == queue->seats)
        return;
    lock(queue->crew);
    queue->seats = seats;
    unlock(queue->crew);
}

void queue_add(struct queue *queue, size_t tasks)
{
    struct crew *crew = queue->crew;
    if (!crew) {
        queue->added += tasks;
        return;
    }
    lock(crew);
    queue->added += tasks;
    wake_workers(crew, count_ready(queue));
    if (queue->brief)
        pthread_cond_broadcast(&crew->wakes_owners);
    unlock(crew);
}

void queue_recruit(struct queue *queue, size_t kept)
{
    struct crew *crew = queue->crew;
    if (!crew)
        return;
    lock(crew);
    while (count_ready(queue) > crew->started - crew->busy + kept &&
           crew->started + 1 < crew->context->threads && start_worker(crew))
        crew->started++;
    unlock(crew);
}

static bool has_ended(const struct queue *queue, size_t task)
{
    for (uint64_t seats = queue->taken_seats; seats; seats &= seats - 1)
        if (queue->running[__builtin_ctzll(seats)] <= task)
            return false;
    return queue->begun > task;
}

void queue_wait(struct queue *queue, size_t task)
{
    struct crew *crew = queue->crew;
    if (!crew) {
        while (queue->begun <= task)
            queue->run(queue, queue->begun++, 0);
        return;
    }
    lock(crew);
    while (!has_ended(queue, task)) {
        struct queue *brief = queue->begun > task || !count_ready(queue) ? find_ready(crew, true) : NULL;
        if (brief || count_ready(queue))
            run_next(crew, brief ? brief : queue);
        else
            pthread_cond_wait(&crew->wakes_owners, &crew->context->crew_lock);
    }
    unlock(crew);
}

void queue_close(struct queue *queue)
{
    struct crew *crew = queue->crew;
    if (!crew)
        return;
    lock(crew);
    struct queue **link = &crew->newest;
    while (*link != queue)
        link = &(*link)->older;
    *link = queue->older;
    bool was_last = !crew->newest;
    if (was_last) {
        crew->context->crew = NULL;
        pthread_cond_broadcast(&crew->wakes_workers);
    }
    unlock(crew);
    if (!was_last)
        return;
    for (unsigned i = 0; i < crew->started; i++)
        pthread_join(crew->workers[i], NULL);
    pthread_cond_destroy(&crew->wakes_workers);
    pthread_cond_destroy(&crew->wakes_owners);
    mem_free(crew);
}

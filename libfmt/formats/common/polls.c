#include "formats/common/polls.h"

#include <stdlib.h>

/* One set of samples has few views. Without a bound, comparing them would take quadratic time. */
enum { MOST_VIEWS = 64 };

static int by_stack(const void *a, const void *b)
{
    return COMPARE(((const struct poll_row *)a)->stack, ((const struct poll_row *)b)->stack);
}

bool polls_add(struct job *job, struct polls *polls, int64_t time)
{
    const struct poll *last = polls->list.count ? &polls->list.items[polls->list.count - 1] : NULL;
    struct poll poll = {.time = time, .first = last ? last->first + last->rows : 0};
    if (!vec_reserve(job, &polls->rows, 1))
        return false;
    struct poll_row *rows = polls->rows.items + poll.first;
    size_t count = polls->rows.count - poll.first;
    qsort(rows, count, sizeof *rows, by_stack);
    for (size_t i = 0; i < count; i++) {
        struct poll_row *same =
            poll.rows && rows[poll.rows - 1].stack == rows[i].stack ? &rows[poll.rows - 1] : NULL;
        if (!same)
            rows[poll.rows++] = rows[i];
        else if (__builtin_add_overflow(same->count, rows[i].count, &same->count))
            return job_fail(job, PROF_ERR_OVERFLOW, "the sum of 'samples' does not fit in 64 bits");
    }
    polls->rows.count = poll.first + poll.rows;
    return vec_push(job, &polls->list, poll);
}

static bool holds(const struct polls *polls, const struct poll *outer, const struct poll *inner)
{
    for (size_t i = 0; i < inner->rows; i++) {
        const struct poll_row *row = &polls->rows.items[inner->first + i];
        const struct poll_row *found =
            bsearch(row, polls->rows.items + outer->first, outer->rows, sizeof *row, by_stack);
        if (!found || found->count < row->count)
            return false;
    }
    return true;
}

struct ranked {
    struct poll *poll;
    uint64_t sum;
};

static int by_time_then_largest(const void *first, const void *second)
{
    const struct ranked *a = first, *b = second;
    if (a->poll->time != b->poll->time)
        return COMPARE(a->poll->time, b->poll->time);
    return a->sum != b->sum ? COMPARE(b->sum, a->sum) : COMPARE(a->poll, b->poll);
}

bool polls_mark_repeats(struct job *job, struct polls *polls)
{
    size_t count = polls->list.count;
    struct ranked *order = mem_new(job, count, sizeof *order);
    if (!order)
        return false;
    for (size_t i = 0; i < count; i++) {
        struct poll *poll = order[i].poll = &polls->list.items[i];
        for (size_t row = 0; row < poll->rows; row++)
            order[i].sum += (uint64_t)polls->rows.items[poll->first + row].count;
    }
    qsort(order, count, sizeof *order, by_time_then_largest);
    const struct poll *views[MOST_VIEWS];
    for (size_t i = 0, known = 0; i < count; i++) {
        struct poll *poll = order[i].poll;
        known = known && views[0]->time == poll->time ? known : 0;
        for (size_t view = 0; view < known && !poll->repeat; view++)
            poll->repeat = holds(polls, views[view], poll);
        if (!poll->repeat && known < MOST_VIEWS)
            views[known++] = poll;
    }
    mem_free(order);
    return true;
}

void polls_free(struct polls *polls)
{
    vec_free(&polls->list);
    vec_free(&polls->rows);
}

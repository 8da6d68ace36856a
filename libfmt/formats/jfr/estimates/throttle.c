#include "formats/jfr/estimates/throttle.h"

/* The time between two readings, or that before the first or after the last. */
struct stretch {
    int64_t recorded, happened;
    int64_t first, last; /* the times of its events */
    int64_t given;       /* how many of its events have their totals */
};

/* No gauge covers the ends of a recording. If they are as dense as a throttled neighbour, they are throttled
 * like it. */
static void extend(struct stretch *edge, double length, const struct stretch *neighbour,
                   double neighbour_length)
{
    if (!neighbour->recorded ||
        2 * (double)edge->recorded * neighbour_length < (double)neighbour->recorded * length)
        return;
    double happened = (double)neighbour->happened *
                      MIN((double)edge->recorded / (double)neighbour->recorded, length / neighbour_length);
    edge->happened = MAX(edge->happened, (int64_t)MIN(happened, 0x1p62));
}

static double between(int64_t from, int64_t to)
{
    return MAX((double)((__int128)to - from), 1);
}

bool throttle_scale(struct job *job, held_vec *events, reading_vec *readings)
{
    size_t count = readings->count;
    struct stretch *stretches = mem_new(job, count + 1, sizeof *stretches);
    if (!stretches)
        return false;
    sort_by_time(readings);
    const struct reading *at = readings->items;
    for (size_t i = 0; i < events->count; i++) {
        int64_t time = events->items[i].time;
        struct stretch *stretch = &stretches[vec_count_before(readings, time)];
        stretch->first = stretch->recorded ? MIN(stretch->first, time) : time;
        stretch->last = stretch->recorded ? MAX(stretch->last, time) : time;
        stretch->happened = ++stretch->recorded;
    }
    for (size_t i = 1; i < count; i++)
        stretches[i].happened = MAX(stretches[i].happened, at[i].value - at[i - 1].value);
    extend(&stretches[0], between(stretches[0].first, at[0].time), &stretches[1],
           between(at[0].time, at[1].time));
    extend(&stretches[count], between(at[count - 1].time, stretches[count].last), &stretches[count - 1],
           between(at[count - 2].time, at[count - 1].time));
    for (size_t i = 0; i < events->count; i++) {
        struct stretch *stretch = &stretches[vec_count_before(readings, events->items[i].time)];
        /* Differences of a running share add up exactly. */
        __int128 before = (__int128)stretch->happened * stretch->given++;
        events->items[i].total =
            (int64_t)((before + stretch->happened) / stretch->recorded - before / stretch->recorded);
    }
    mem_free(stretches);
    return true;
}

#include "formats/jfr/estimates/intervals.h"

#include <math.h>

/* What async-profiler gives the JVM when told an interval of 0. */
enum { DEFAULT_OBJECT_INTERVAL = 524287 };

/* Linux's choices, the longest first. */
static const uint32_t ticks[TICK_CHOICES] = {10000000, 4000000, 3333333, 1000000};

int64_t interval_object_weight(int64_t total, int64_t size, int64_t interval)
{
    int64_t mean = interval ? interval : DEFAULT_OBJECT_INTERVAL;
    /* Any other total is the size of a thread's new buffer. Those are counted off, not drawn at random. */
    if (size <= 0 || (total != size && total != MAX(size, mean)))
        return MAX(total, interval);
    /* The JVM draws the distance between samples at random, so this is the object's size over its chance. */
    double weight = (double)size / -expm1(-(double)size / (double)mean);
    return weight < 0x1p62 ? (int64_t)(weight + 0.5) : total;
}

void tick_add_gap(struct tick_votes *votes, uint32_t nanos)
{
    votes->gaps++;
    for (size_t i = 0; i < TICK_CHOICES; i++) {
        uint32_t slack = ticks[i] / 10;
        votes->multiples[i] += nanos > slack && (nanos + slack) % ticks[i] <= 2 * slack;
    }
}

/* A timer that fires only on ticks leaves gaps that are multiples of one, also when its thread has to take
 * turns. */
int64_t tick_of(const struct tick_votes *votes)
{
    for (size_t i = 0; votes->gaps >= 30 && i < TICK_CHOICES; i++)
        if (votes->multiples[i] >= votes->gaps * 7 / 10)
            return ticks[i];
    return 0;
}

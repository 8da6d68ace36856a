/* What one of async-profiler's events stands for, given the interval that it sampled at. */
#ifndef FORMATS_JFR_ESTIMATES_INTERVALS_H
#define FORMATS_JFR_ESTIMATES_INTERVALS_H

#include "formats/jfr/gauges.h"

/* The bytes that an object of this size stands for. `total` is what its event states. */
int64_t interval_object_weight(int64_t total, int64_t size, int64_t interval);

enum { TICK_CHOICES = 4 };

/* Starts out zeroed. */
struct tick_votes {
    uint64_t gaps, multiples[TICK_CHOICES];
};

void tick_add_gap(struct tick_votes *votes, uint32_t nanos);
/* The kernel's tick in nanoseconds, or 0 if the gaps show none. */
int64_t tick_of(const struct tick_votes *votes);

#endif

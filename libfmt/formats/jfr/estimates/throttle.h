/* Events of which the JVM records only so many in a second. */
#ifndef FORMATS_JFR_ESTIMATES_THROTTLE_H
#define FORMATS_JFR_ESTIMATES_THROTTLE_H

#include "formats/jfr/gauges.h"

/* An event that waits for the rest of its recording. */
struct held_event {
    int64_t time, total;
    uint32_t row, contribution; /* for the caller */
};

typedef VEC(struct held_event) held_vec;

/* Sets each event's total to the number of events that it stands for, by at least two readings of their
 * count. */
bool throttle_scale(struct job *job, held_vec *events, reading_vec *readings);

#endif

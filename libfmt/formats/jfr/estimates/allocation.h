/*
 * A jdk.ObjectAllocationSample weighs all that its thread has allocated since its last one. So a thread's
 * first also carries what it allocated before the recording began.
 */
#ifndef FORMATS_JFR_ESTIMATES_ALLOCATION_H
#define FORMATS_JFR_ESTIMATES_ALLOCATION_H

#include "formats/jfr/gauges.h"

/* Starts out zeroed. */
struct allocation_estimate {
    bool has_readings; /* from the start of the recording */
    TABLE(struct allocating_thread) threads;
    VEC(int64_t) first_weights; /* by thread of the last chunk: the estimate for its earliest sample there */
};

struct allocating_thread {
    uint64_t key;
    int64_t allocated_before;
    bool has_sample;
};

/* Sets `first_weights`. A chunk that does not continue the one before starts a recording. */
bool allocation_add_chunk(struct allocation_estimate *estimate, struct job *job, const struct gauges *gauges,
                          int64_t start, int64_t end, bool continues);
void allocation_free(struct allocation_estimate *estimate);

#endif

/*
 * The JDK samples by the wall clock, at most five threads in Java and one in native code at a time. So its
 * samples say where a thread was, and its gauges how much CPU time it used. This shares the one out among the
 * other.
 */
#ifndef FORMATS_JFR_ESTIMATES_CPU_H
#define FORMATS_JFR_ESTIMATES_CPU_H

#include "formats/jfr/gauges.h"

enum activity { IN_JAVA, IN_NATIVE, WAITING_IN_NATIVE, ACTIVITIES };

struct cpu_sample {
    int64_t time, period;
    uint32_t thread; /* from cpu_thread; cpu_solve replaces it with the sample's cell */
    enum activity activity;
    uint32_t row, contribution; /* for the caller */
};

/* Starts out zeroed. It takes the chunks of one recording, which follow each other without a gap. */
struct cpu_estimate {
    int64_t start, end;
    struct machine machine;
    VEC(struct cpu_sample) samples;
    thread_load_vec thread_loads;
    process_load_vec process_loads;
    reading_vec pauses;
    TABLE(struct cpu_thread) threads;
    id_vec chunk_threads; /* by the index of a thread in the last chunk */

    VEC(struct round) rounds;
    TABLE(struct cell) cells;
    bool by_threads;   /* the threads' own gauges were of use */
    bool native_known; /* most of the time in native methods was measured */
};

/* Takes in a chunk's gauges. Its samples are then pushed to `samples`. */
bool cpu_add_chunk(struct cpu_estimate *estimate, struct job *job, const struct gauges *gauges, int64_t start,
                   int64_t end);

static inline uint32_t cpu_thread(const struct cpu_estimate *estimate, uint32_t thread_in_chunk)
{
    return estimate->chunk_threads.items[thread_in_chunk];
}

/* One thread during one round, which is the time from one reading of all threads' gauges to the next. */
struct cell {
    uint32_t thread, round;
    uint32_t counts[ACTIVITIES];
    double sampled[ACTIVITIES]; /* the sums of the samples' periods */
    double user, system;        /* CPU time, if it is measured */
    double length, earlier;     /* of a reading that began before the recording: its parts in and before it */
    bool has_reading;
    bool unmeasured;
    double factors[ACTIVITIES]; /* the CPU time that a sample stands for, over its period */
};

bool cpu_solve(struct cpu_estimate *estimate, struct job *job);

/* After solving: the CPU time that a sample stands for. */
static inline int64_t cpu_time_of(const struct cpu_estimate *estimate, const struct cpu_sample *sample)
{
    double nanos = (double)sample->period * estimate->cells.items[sample->thread].factors[sample->activity];
    return nanos < 0x1p62 ? (int64_t)(nanos + 0.5) : INT64_MAX;
}

/* Empties it for the next recording. */
void cpu_clear(struct cpu_estimate *estimate);
void cpu_free(struct cpu_estimate *estimate);

#endif

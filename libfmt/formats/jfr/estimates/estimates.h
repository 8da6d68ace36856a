/* Gives the fold the totals that events misstate, by the method that each event's rule names. */
#ifndef FORMATS_JFR_ESTIMATES_ESTIMATES_H
#define FORMATS_JFR_ESTIMATES_ESTIMATES_H

#include "formats/jfr/decoded.h"
#include "formats/jfr/estimates/allocation.h"
#include "formats/jfr/estimates/cpu.h"
#include "formats/jfr/estimates/intervals.h"
#include "formats/jfr/estimates/throttle.h"

/* Why a total differs from what the events state. Each is the subject of a FACT_ESTIMATE. */
enum correction {
    BY_PERIOD_CHANGE,
    BY_THREAD_CPU,
    BY_PROCESS_CPU,
    BY_TIMER_TICK,
    BY_LOST_SAMPLES,
    BY_FIRST_ALLOCATION,
    BY_SAMPLING_INTERVAL,
    BY_THROTTLE,
    BY_LAST_SNAPSHOT,
    BY_DRAWN_THREADS,
    CORRECTIONS
};

/* What is to be said of one chunk's samples of one kind and rank, if they are kept. */
struct estimate_notes {
    int64_t totals[CORRECTIONS][2]; /* before and after */
    const char *doubt;              /* the subject of a FACT_NO_TOTAL, or NULL */
    int64_t doubt_value, threshold;
};

/* Starts out zeroed. */
struct estimates {
    struct cpu_estimate cpu;
    struct allocation_estimate allocation;
    held_vec exceptions;
    reading_vec exception_counts;
    held_vec snapshots[2]; /* by whether the JDK wrote them */
    struct tick_votes ticks;
    byte_vec waits; /* by function of the last chunk: 0 until known, then 1 plus whether it only waits */
    TABLE(struct busy_second) seconds;
};

struct busy_second {
    int64_t second, contribution;
    int64_t events;
};

struct fold;
struct contribution;

/* These three take each chunk, in this order. The second takes each of its contributions, before any has
 * samples. */
void estimates_begin_chunk(struct fold *fold, const struct decoded_chunk *decoded);
void estimates_prepare(struct fold *fold, const struct decoded_chunk *decoded, size_t index,
                       struct contribution *contribution);
void estimates_add_singles(struct fold *fold, const struct decoded_chunk *decoded);
/* Adds the samples that still wait for gauges. */
void estimates_finish(struct fold *fold);
/* Turns the notes of a contribution that is kept into facts. */
void estimates_add_facts(prof_profile *profile, const struct contribution *contribution);
void estimates_free(struct estimates *estimates);

static inline void note_correction(struct estimate_notes *notes, enum correction correction, int64_t before,
                                   int64_t after)
{
    notes->totals[correction][0] = saturating_add(notes->totals[correction][0], before);
    notes->totals[correction][1] = saturating_add(notes->totals[correction][1], after);
}

#endif

/* Adds decoded chunks to the profile in their order, and applies what carries from one to another. */
#ifndef FORMATS_JFR_FOLD_H
#define FORMATS_JFR_FOLD_H

#include "formats/jfr/estimates/estimates.h"

/* One chunk's samples of one kind and rank. */
struct contribution {
    struct kind *kind;
    const struct event_rule *rule;
    int64_t rank, start, end;
    uint64_t recording; /* the same for chunks that follow each other without a gap */
    int64_t period;     /* 0 if none */
    /* If not 0, each event of a sum has this total. If that is a correction, it would else have had the
     * second. */
    int64_t event_total, stated_total;
    enum correction correction;
    const char *estimated_unit; /* of a total that only an estimate gives the kind */
    uint32_t scale;             /* of its totals. The kind's can be larger, if other events have fractions */
    bool has_total, lists_candidates;
    bool sees_native_code; /* it is CPU time, wherever the thread was */
    bool superseded,
        outdated; /* by events of a better rank; by later ones that list the same objects again */
    uint64_t count;
    struct estimate_notes notes;
    /* Below the best rank, samples wait here until it is known that no chunk covers their time better. */
    struct times waiting;
};

struct time_span {
    int64_t start, end;
};

/* Starts out zeroed, but for `profile`. */
struct fold {
    prof_profile *profile;
    struct async_settings async;
    VEC(struct event_settings) settings; /* by event rule */
    unsigned best_kind;                  /* as in a decoded chunk */

    /* The JDK's chunks and another recorder's can alternate in one file. This is by whether it is the JDK. */
    struct recorder {
        uint64_t recording;            /* 0 before its first chunk */
        struct time_span time, gauged; /* of its recording so far; the part for which CPU time is counted */
        int64_t cpus;
    } recorders[2];
    uint64_t recordings;
    bool continues;    /* the last chunk began where its recorder's one before ended */
    int64_t chunk_cpu; /* the CPU time that the process used in the last chunk; 0 if unknown */
    int64_t process_cpu;

    VEC(struct contribution) contributions;
    struct estimates estimates;
    VEC(struct time_span) chunks;
    uint64_t continued_by; /* the fingerprint of the last chunk, if it is ours and a file goes on after it */
    bool is_joined;        /* its chunks are not all those of one file of ours */
    uint64_t lost_samples;
    bool has_default;                /* a recording of ours has said which column to show */
    struct known_table known_frames; /* the profile's frames plus 1, by the keys of decoded chunks */
    id_vec new_frames;               /* those of the chunk that it lacks */
    id_vec contribution_of_group, row_of_sum, frames;
};

void fold_add_chunk(struct fold *fold, const struct decoded_chunk *decoded);
/* Completes the profile if its job is sound, and frees the fold. */
void fold_finish(struct fold *fold);

/* For the chunk that is being added. NO_ID if the sum's events are left out. */
static inline uint32_t fold_contribution_of(const struct fold *fold, const struct decoded_chunk *decoded,
                                            const struct stack_sum *sum)
{
    return sum->stack == NO_ID
               ? NO_ID
               : fold->contribution_of_group.items[decoded->contexts.items[sum->context].group];
}

ALWAYS_INLINE void fold_add_to_row(prof_profile *profile, const struct contribution *contribution,
                                   struct timed_sample sample)
{
    for (uint32_t scale = contribution->scale; scale < contribution->kind->columns[PROF_TOTAL].scale; scale++)
        if (__builtin_mul_overflow(sample.values[PROF_TOTAL], 10, &sample.values[PROF_TOTAL]))
            sample.values[PROF_TOTAL] = INT64_MIN; /* which the model reports as an overflow */
    model_add_to_row(profile, contribution->kind, sample);
}

ALWAYS_INLINE void fold_add_sample(prof_profile *profile, struct contribution *contribution,
                                   struct timed_sample sample)
{
    contribution->count += (uint64_t)sample.values[PROF_COUNT];
    sample.time = profile->intake.holds & PROF_HOLDS_TIMES ? sample.time : 0;
    if (contribution->rank > 1)
        times_add(&profile->job, &contribution->waiting, sample);
    else
        fold_add_to_row(profile, contribution, sample);
}

struct copy;
/* The first tells the copy of the frames that earlier chunks had, and the second notes those that it added.
 */
void fold_recall_frames(struct fold *fold, const struct decoded_chunk *decoded, struct copy *copy);
void fold_remember_frames(struct fold *fold, const struct decoded_chunk *decoded, const struct copy *copy);
/* Adds a chunk's tracks and its CPU time. */
void fold_add_tracks(struct fold *fold, const struct decoded_chunk *decoded, struct copy *copy);

/* Marks the contributions that others make needless. */
void ranks_supersede(struct job *job, struct contribution *contributions, size_t count);
/* The part of the total of `native` that lies in times for which `cpu` has native code too. */
int64_t ranks_native_in_cpu(struct job *job, struct contribution *contributions, size_t count);

#endif

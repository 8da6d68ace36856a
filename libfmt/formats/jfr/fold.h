/* Adds decoded chunks to the profile in the order of their chunks, and applies what carries from one to
 * another. */
#ifndef FORMATS_JFR_FOLD_H
#define FORMATS_JFR_FOLD_H

#include "formats/jfr/decoded.h"

/* One chunk's samples of one kind and rank. */
struct contribution {
    struct kind *kind;
    const struct event_rule *rule;
    int64_t rank, start, end;
    int64_t period; /* 0 if none */
    bool periodic;  /* a sample's total is its count times the period */
    bool has_total, superseded;
    uint64_t count;
    /* Below the best rank, samples wait here until it is known that no chunk covers their time better. */
    struct times waiting;
};

/* Starts out zeroed, but for `profile`. */
struct fold {
    prof_profile *profile;
    struct async_settings settings;
    VEC(int64_t) periods; /* by event rule */
    enum standing standing;
    VEC(struct contribution) contributions;
    VEC(struct time_span {
        int64_t start;
        int64_t end;
    }) chunks;
    uint64_t continued_by; /* the fingerprint of the last chunk, if it is ours and a file goes on after it */
    uint64_t lost_samples;
    bool has_default; /* a recording of ours has said which column to show */
    id_vec contribution_of_group, row_of_sum, frames;
};

void fold_add_chunk(struct fold *fold, const struct decoded_chunk *decoded);
/* Completes the profile if its job is sound, and frees the fold. */
void fold_finish(struct fold *fold);

/* Marks the contributions whose time a better rank of their kind covers. */
void ranks_supersede(struct job *job, struct contribution *contributions, size_t count);

#endif

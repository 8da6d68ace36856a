/* Sums by function, for the one weight that people read: what reports, hot sets and the gate start from. */
#ifndef ANALYSIS_TALLY_H
#define ANALYSIS_TALLY_H

#include "analysis/amount.h"
#include "analysis/own_code.h"
#include "analysis/weight.h"
#include "model/idle.h"
#include "model/operations.h"

struct tally {
    struct job *job;
    const prof_profile *profile;
    const prof_options *options;
    struct weight weight;
    prof_id base_key; /* NO_ID unless this is a comparison */

    /* These four are of the whole profile. A part of a tally shares them with it. */
    struct functions functions;
    struct own_code own;
    struct idleness idleness;
    double *variances; /* by row */

    struct operations operations; /* none in a comparison that is not scaled */
    double work_ratio;            /* as work_ratio() gives it */
    bool sets_idle_aside;
    uint32_t runs[SIDES]; /* how many runs each side has, if their spread counts as noise; else 0 */

    /* From here on are the sums. */
    struct amount *by_stack;  /* of each stack, for each side that there is; idle stacks have none */
    struct amounts whole;     /* what shares are of: the magnitude of all that is not set aside */
    int64_t set_aside[SIDES]; /* the idle weight */
    amounts_vec self;         /* by name */
    visit_vec visits;
};

/* `by_signature` keeps overloads apart. Call tally_free afterwards, whatever this returns. */
bool tally_begin(struct tally *tally, struct job *job, const prof_profile *profile,
                 const prof_options *options, bool by_signature);
/* The same without `own`, which takes most of the time for a small profile. */
bool tally_begin_sums(struct tally *tally, struct job *job, const prof_profile *profile,
                      const prof_options *options, bool by_signature);
void tally_free(struct tally *tally);

/* Starts an empty tally of the same profile, for some of its rows. Call tally_free_part, whatever this
 * returns. */
bool tally_begin_part(struct tally *part, const struct tally *tally);
void tally_add_row(struct tally *tally, const struct row *row);
void tally_free_part(struct tally *part);

static inline bool tally_compares(const struct tally *tally)
{
    return tally->base_key != NO_ID;
}

static inline struct span tally_name(const struct tally *tally, prof_id name)
{
    return function_name(&tally->functions, name);
}

static inline bool tally_is_idle(const struct tally *tally, const struct row *row)
{
    return tally->sets_idle_aside && row_is_idle(&tally->idleness, row);
}

/* A row's weight, which is positive on the base side too. */
struct amount tally_row(const struct tally *tally, const struct row *row, enum side *side);
/* As a percentage of the side's whole; or, by weights, of what the base would take for that side's work. */
double tally_share(const struct tally *tally, int64_t value, enum side side);
struct change tally_change(const struct tally *tally, const struct amounts *amounts);

/* The key under which a path of names, root first, counts for its last frame; or NO_ID. */
typedef uint32_t path_key_fn(void *user, const prof_id *path, size_t depth);
/* Adds each stack's weight to each key that a frame of it gives, once however often it gives it. */
bool tally_paths(struct tally *tally, path_key_fn *key_of, void *user, size_t keys, amounts_vec *sums);
/* By name: the weight of the stacks that hold it. */
bool tally_totals(struct tally *tally, amounts_vec *totals);
/* By name: the weight of each whole stack, which gets a name of its own, "root;...;leaf". */
bool tally_stacks(struct tally *tally, amounts_vec *sums);

/*
 * Lists the names that have weight in `sums`, heaviest first. With `by_change`, they go by the size of their
 * change: real gains first, then real losses, then noise.
 */
bool tally_order(const struct tally *tally, const amounts_vec *sums, bool by_change, id_vec *order);

#endif

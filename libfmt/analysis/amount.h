/* Weights that know their sampling error. */
#ifndef ANALYSIS_AMOUNT_H
#define ANALYSIS_AMOUNT_H

#include "model/sides.h"

struct amount {
    int64_t value;
    double variance; /* the sum of its samples' squared weights; 0 if it was measured, not sampled */
};

struct amounts {
    struct amount of[SIDES];
    double
        spread; /* the variance that differences between runs give its change, as a fraction; 0 if unknown */
};

typedef VEC(struct amounts) amounts_vec;

static inline void amount_add(struct amount *sum, struct amount more)
{
    sum->value += more.value;
    sum->variance += more.variance;
}

static inline int64_t magnitude_of(int64_t value)
{
    return value < 0 ? -value : value;
}

static inline double percentage(int64_t part, int64_t whole)
{
    return whole ? 100 * ((double)part / (double)whole) : 0;
}

/* Returns the variance of each of the kind's rows, for the caller to free. NULL on failure. */
double *variances_of_rows(struct job *job, const prof_profile *profile, struct weight weight);

/* In percentage points. */
struct change {
    double points;
    double error; /* how far chance alone can move it */
    bool real;    /* it is beyond that */
};

/* How a part's share of its whole changed from the base to the new side. */
struct change change_of_share(const struct amounts *part, const struct amounts *whole);
/* How its weight changed, as a share of the base's whole, where the new side did `work_ratio` times the work.
 */
struct change change_of_weight(const struct amounts *part, const struct amounts *whole, double work_ratio);

#endif

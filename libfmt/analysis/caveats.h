/* What a reader must know about a profile's totals: which are estimates, which are too low, and which are
 * missing. */
#ifndef ANALYSIS_CAVEATS_H
#define ANALYSIS_CAVEATS_H

#include "analysis/figure.h"

struct caveat {
    const char *type; /* "estimate", "lower_bound" or "no_total" */
    const struct fact *fact;
    struct sentence text;
};

typedef VEC(struct caveat) caveat_vec;

/* Lists them for the kinds that have samples. An estimate is listed if it moved a total by more than a tenth.
 */
void list_caveats(struct job *job, const prof_profile *profile, caveat_vec *caveats);

#endif

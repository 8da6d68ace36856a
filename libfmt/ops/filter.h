/* Filters and views: one pass that copies a profile, leaving out and reshaping as the options say. */
#ifndef OPS_FILTER_H
#define OPS_FILTER_H

#include "convert/plan.h"

/* Finds bad patterns and times before any input is read. */
bool filter_check_options(struct job *job, const prof_options *options);
/* Whether filter_profile would change a profile that was read by this plan. */
bool filter_is_needed(const prof_profile *profile, const struct plan *plan);
void filter_fail_without_times(struct job *job, struct span kind);
/* NULL on failure. */
prof_profile *filter_profile(struct job *job, const prof_profile *profile, const struct plan *plan,
                             bool stable_names);
/*
 * A copy with the class as a leaf frame, if the output calls for that and it is not there yet; else NULL.
 * Warns of labels that were asked for and will not be in the output.
 */
prof_profile *filter_for_output(struct job *job, const prof_profile *profile, const struct plan *plan);

#endif

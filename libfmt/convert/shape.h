/* Shaping: decides whether a profile needs the pass of ops/filter.h to fit a plan, and runs it. */
#ifndef CONVERT_SHAPE_H
#define CONVERT_SHAPE_H

#include "convert/plan.h"

/* Takes over a profile that was read by the plan, and returns it filtered and shaped. NULL on failure. */
prof_profile *shape_what_was_read(struct job *job, prof_profile *profile, const struct plan *plan);
/* Takes over a comparison, and returns it with one name for each Java method. NULL on failure. */
prof_profile *shape_comparison(struct job *job, prof_profile *profile);
/*
 * A profile may have been read for another output, or built by a program. If it has more than the plan's
 * output should get, or lacks its class leaves, this returns a copy that fits. Otherwise it returns NULL.
 */
prof_profile *shape_for_writing(struct job *job, const prof_profile *profile, const struct plan *plan);

#endif

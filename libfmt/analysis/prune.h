#ifndef ANALYSIS_PRUNE_H
#define ANALYSIS_PRUNE_H

#include "model/model.h"

/* Cuts each stack before its first frame that is narrower than min_width. The weight stays with the caller.
 */
bool prune_narrow_frames(prof_profile *profile, const prof_options *options, struct weight chosen,
                         bool from_leaf);

#endif

#ifndef ANALYSIS_PRUNE_H
#define ANALYSIS_PRUNE_H

#include "model/model.h"

/*
 * Cuts each stack before its first frame that is narrower than min_width. The weight stays with the frame
 * before. `from_leaf` is for a graph that will be drawn bottom-up: frames are merged, and cut, going from the
 * leaf.
 */
bool prune_narrow_frames(prof_profile *profile, const prof_options *options, struct weight chosen,
                         bool from_leaf);

#endif

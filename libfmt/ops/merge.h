#ifndef OPS_MERGE_H
#define OPS_MERGE_H

#include "model/model.h"

/*
 * Adds `other` to `profile`, through whose job it fails. `source`, if not NULL, becomes the label `source` of
 * the samples that have none.
 */
bool merge_profile(prof_profile *profile, const prof_profile *other, const char *source);

#endif

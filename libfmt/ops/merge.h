#ifndef OPS_MERGE_H
#define OPS_MERGE_H

#include "model/model.h"

/*
 * Adds `other` to `profile`, through whose job it fails. `source`, if not NULL, becomes the label `source` of
 * the samples that have none.
 */
bool merge_profile(prof_profile *profile, const prof_profile *other, const char *source);

/* A merge of different rates says so in a comment, which is all that pprof keeps of it. This reads that back.
 */
void merge_recall_rates(prof_profile *profile);

#endif

/* Makes a comparison of two profiles. */
#ifndef OPS_DIFF_H
#define OPS_DIFF_H

#include "analysis/weight.h"

bool diff_has_common_kind(const prof_profile *base, const prof_profile *changed);
bool diff_find_common_kind(const prof_profile *base, const prof_profile *changed, bool skipped,
                           char name[KIND_LIST_SIZE]);
/* Turns `base` into the comparison, and fails through its job. */
void diff_compare(prof_profile *base, const prof_profile *changed);

#endif

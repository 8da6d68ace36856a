/* Makes a comparison of two profiles. */
#ifndef OPS_DIFF_H
#define OPS_DIFF_H

#include "model/model.h"

/* Turns `base` into the comparison, and fails through its job. */
void diff_compare(prof_profile *base, const prof_profile *changed);

#endif

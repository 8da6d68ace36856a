/* Which column an output with one weight takes. */
#ifndef ANALYSIS_WEIGHT_H
#define ANALYSIS_WEIGHT_H

#include "model/model.h"

/* `for_people` prefers totals to counts. Fails, saying what there is instead, if what is asked for is absent.
 */
bool weight_choose(struct job *job, const prof_profile *profile, const prof_options *options, bool for_people,
                   struct weight *weight);

enum { KIND_LIST_SIZE = 400 };
/* Lists the kinds that have samples, then, if `skipped`, those that were left out while reading. */
void weight_list_kinds(const prof_profile *profile, bool skipped, char list[KIND_LIST_SIZE]);
/* Fails unless each kind in the list has samples. */
bool weight_check_kinds(struct job *job, const prof_profile *profile, const char *kinds);
bool kind_has_label(const prof_profile *profile, const struct kind *kind, const char *label);

#endif

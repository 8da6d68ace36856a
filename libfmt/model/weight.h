/* Which column an output with one weight takes. */
#ifndef MODEL_WEIGHT_H
#define MODEL_WEIGHT_H

#include "model/model.h"

struct weight {
    const struct kind *kind;
    prof_column_role role;
};

/* `for_people` prefers totals to counts. Fails, saying what there is instead, if what is asked for is absent.
 */
bool weight_choose(struct job *job, const prof_profile *profile, const prof_options *options, bool for_people,
                   struct weight *weight);
/* The column that the input says to show, else its last. The kind is NULL if there is none. */
struct weight weight_of_input(const prof_profile *profile);

enum { KIND_LIST_SIZE = 400 };
/* Lists the kinds that have samples, then, if `skipped`, those that were left out while reading. */
void weight_list_kinds(const prof_profile *profile, bool skipped, char list[KIND_LIST_SIZE]);
/* Fails unless each kind in the list has samples. */
bool weight_check_kinds(struct job *job, const prof_profile *profile, const char *kinds);

static inline const struct column *weight_column(struct weight weight)
{
    return &weight.kind->columns[weight.role];
}

#endif

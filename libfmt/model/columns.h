/* What the names of columns mean, where producers differ. */
#ifndef MODEL_COLUMNS_H
#define MODEL_COLUMNS_H

#include "model/model.h"

/* "cpu" or "wall" if a period of this type is one of that clock; otherwise "". */
struct span model_clock_of_period(const prof_profile *profile, prof_id period_type);
/* Whether two columns of this kind and role, with these names, measure the same and so can be added. */
bool model_columns_agree(const prof_profile *profile, const struct kind *kind, prof_column_role role,
                         struct span one, struct span other);

#endif

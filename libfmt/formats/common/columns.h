/* What pprof and OTLP share: they have a row of columns, where the model has kinds. */
#ifndef FORMATS_COMMON_COLUMNS_H
#define FORMATS_COMMON_COLUMNS_H

#include "model/model.h"

struct listed_column {
    uint32_t kind; /* its index */
    prof_column_role role;
};

typedef VEC(struct listed_column) column_list;

/*
 * Lists the columns to write, in the input's order. Without such an order the kind of `shown` goes last,
 * where some viewers look for it.
 */
bool columns_list(struct job *job, const prof_profile *profile, struct weight shown, column_list *list);
/* The period to write with the header's period type. */
int64_t columns_period(const prof_profile *profile);
/* Where cpu or wall has only counts, and the header gives that clock's period, adds the total. */
void columns_derive_total(prof_profile *profile);

#endif

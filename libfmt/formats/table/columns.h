/* What all tables of samples share, in CSV, JSON Lines or Arrow: a column for each label, and their units. */
#ifndef FORMATS_TABLE_COLUMNS_H
#define FORMATS_TABLE_COLUMNS_H

#include "model/model.h"

struct label_columns {
    struct job *job;
    const prof_profile *profile;
    id_vec keys;      /* of the labels that some sample has, in the order in which they first come */
    uint32_t *places; /* by string: 1 + the key's place in `keys`, or 0 */
    uint8_t *used;    /* by label set: whether a sample has it */
    byte_vec text;
};

/* Call label_columns_free afterwards, whatever this returns. */
bool label_columns_find(struct label_columns *columns, struct job *job, const prof_profile *profile);
void label_columns_free(struct label_columns *columns);

/* The texts that these two return hold until the next call of either. */
struct span label_column_name(struct label_columns *columns, prof_id key);
/* pprof allows several labels with one key. Their values are joined by commas. */
struct span label_column_text(struct label_columns *columns, prof_id set, prof_id key);

/* Tables have times in nanoseconds and sizes in bytes: a value stands for value * factor / 10^scale of those.
 */
struct table_unit {
    int64_t factor;
    unsigned scale;
};

struct table_unit table_unit_of(const prof_profile *profile, const struct column *column);

/* Returns value * factor, or fails the job. */
static inline int64_t table_value(struct job *job, const prof_profile *profile, const struct column *column,
                                  struct table_unit unit, int64_t value)
{
    if (__builtin_mul_overflow(value, unit.factor, &value))
        job_fail(job, PROF_ERR_OVERFLOW, "a value of '%.*s' does not fit in 64 bits",
                 SPAN_ARGS(model_text(profile, column->name)));
    return value;
}

#endif

/* Builds a table in Arrow's layout. A failure fails the job, so callers check once for each row. */
#ifndef ARROW_TABLE_H
#define ARROW_TABLE_H

#include <stdatomic.h>

#include "core/index.h"
#include "profformat_arrow.h"

enum arrow_type {
    ARROW_BOOLEAN, /* a byte for each row, until the table is finished */
    ARROW_ID,      /* uint32_t */
    ARROW_NAME,    /* uint32_t: the place of a text in `child`, which is a dictionary */
    ARROW_INTEGER,
    ARROW_UNSIGNED,
    ARROW_REAL,
    ARROW_TIME,       /* nanoseconds since the Unix epoch */
    ARROW_LOCAL_TIME, /* the same, in an unknown zone */
    ARROW_TEXT,       /* int64_t: where each row ends in `text`, after a first 0 */
    ARROW_NAMES       /* int64_t: where each row ends in `child`, after a first 0 */
};

struct arrow_column {
    enum arrow_type type;
    const char *name, *unit;
    const char *metadata; /* in Arrow's encoding, or NULL */
    size_t rows, nulls;
    byte_vec bits; /* set for the rows that are null; in a finished table, for those that are not */
    byte_vec values, text;
    struct arrow_column *child;
    struct index index; /* of a dictionary's texts */
};

struct prof_table {
    atomic_size_t holders; /* the program, and each stream, schema and array that it was given */
    prof_context *context;
    size_t rows;
    VEC(struct arrow_column *) columns;
    struct arena names;
};

/* NULL on failure. */
prof_table *table_new(struct job *job);
/* Takes over the table, which may be NULL, and gives it to a caller of the public API unless the job failed.
 */
prof_status table_finish(struct job *job, prof_table *table, prof_table **result, prof_error *error);
/* `unit` may be "". NULL on failure, or if the job has failed before. */
struct arrow_column *table_add_column(struct job *job, prof_table *table, enum arrow_type type,
                                      struct span name, struct span unit);

/* A column that has all its rows, and whose values are then set in place. */
struct full_column {
    struct arrow_column *column;
    union {
        void *values;
        int64_t *integers;
        uint32_t *ids;
        double *reals;
    };
};

/* `values` is NULL on failure. */
struct full_column table_add_full_column(struct job *job, prof_table *table, enum arrow_type type,
                                         struct span name, struct span unit);

/* Adds rows to a column whose values have a fixed size, and returns those for the caller to set. */
void *column_add_rows(struct job *job, struct arrow_column *column, size_t rows);
void column_add_null(struct job *job, struct arrow_column *column);
void column_add_text(struct job *job, struct arrow_column *column, struct span text);
/* Ends a row of ARROW_NAMES, which has the names that its child gained since the row before. */
void column_end_list(struct job *job, struct arrow_column *column);
/* The value by which a column of ARROW_NAME holds this text. */
uint32_t column_code(struct job *job, struct arrow_column *column, struct span text);

static inline void column_set_null(struct job *job, struct arrow_column *column, size_t row)
{
    if (vec_extend(job, &column->bits, (column->rows + 7) / 8))
        column->bits.items[row / 8] |= (uint8_t)(1u << row % 8);
    column->nulls++;
}

/* Lets the user cancel, once in many rows. Returns whether the job is still sound. */
static inline bool table_goes_on(struct job *job, size_t row, size_t rows)
{
    return job_ok(job) && (row % (1 << 16) || job_progress(job, PROF_WRITING, row, rows));
}

#endif

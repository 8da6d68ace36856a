/*
 * libprofformat's samples, stacks, rankings and events as tables, for Polars, DuckDB, pandas and whatever
 * else takes Apache Arrow's C stream interface. docs/python.md describes the columns.
 * SPDX-License-Identifier: Apache-2.0
 */
#ifndef PROFFORMAT_ARROW_H
#define PROFFORMAT_ARROW_H

#include "profformat.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Arrow's specification fixes these three structs and their guards, so that any library can declare them. */
#ifndef ARROW_C_DATA_INTERFACE
#define ARROW_C_DATA_INTERFACE

#define ARROW_FLAG_DICTIONARY_ORDERED 1
#define ARROW_FLAG_NULLABLE 2
#define ARROW_FLAG_MAP_KEYS_SORTED 4

struct ArrowSchema {
    const char *format;
    const char *name;
    const char *metadata;
    int64_t flags;
    int64_t n_children;
    struct ArrowSchema **children;
    struct ArrowSchema *dictionary;
    void (*release)(struct ArrowSchema *);
    void *private_data;
};

struct ArrowArray {
    int64_t length;
    int64_t null_count;
    int64_t offset;
    int64_t n_buffers;
    int64_t n_children;
    const void **buffers;
    struct ArrowArray **children;
    struct ArrowArray *dictionary;
    void (*release)(struct ArrowArray *);
    void *private_data;
};
#endif

#ifndef ARROW_C_STREAM_INTERFACE
#define ARROW_C_STREAM_INTERFACE

struct ArrowArrayStream {
    int (*get_schema)(struct ArrowArrayStream *, struct ArrowSchema *out);
    int (*get_next)(struct ArrowArrayStream *, struct ArrowArray *out);
    const char *(*get_last_error)(struct ArrowArrayStream *);
    void (*release)(struct ArrowArrayStream *);
    void *private_data;
};
#endif

/*
 * A table is whole once it is made: it never changes, and needs nothing that it was made from. Its memory
 * counts against the context's limit. Each of these gives one for the caller to free, or NULL on failure.
 */
typedef struct prof_table prof_table;

/* A row for each sample of a kind that has times, and for each row of any other kind. */
PROF_API prof_status prof_table_of_samples(const prof_profile *profile, prof_table **table,
                                           prof_error *error);
/* A row for each stack that a sample has, under the id that the table of samples gives it. */
PROF_API prof_status prof_table_of_stacks(const prof_profile *profile, prof_table **table, prof_error *error);
/* `profile` and `options` are those that the ranking was made from. */
PROF_API prof_status prof_table_of_ranking(const prof_profile *profile, const prof_options *options,
                                           const prof_ranking *ranking, prof_table **table,
                                           prof_error *error);
/*
 * Reads as prof_events_open does, and gives a row for each event of the one type that the option `events`
 * chooses. Without that option, it gives a row for each type that has events, with their count.
 */
PROF_API prof_status prof_table_of_events(prof_context *context, const prof_input *inputs, size_t count,
                                          const prof_options *options, prof_table **table, prof_error *error);

PROF_API size_t prof_table_rows(const prof_table *table);
/* A column's name, or NULL past the last. `unit`, if not NULL, receives its unit, or "". */
PROF_API const char *prof_table_column(const prof_table *table, size_t index, const char **unit);
/*
 * Fills `stream` with a new stream of the table, which copies no data. Returns false when out of memory.
 * The table, its streams and all that they give can be released in any order, on any thread.
 */
PROF_API bool prof_table_stream(prof_table *table, struct ArrowArrayStream *stream);
PROF_API void prof_table_free(prof_table *table);

#ifdef __cplusplus
}
#endif

#endif

/* Chunks made byte by byte, for what no recording at hand has. */
#ifndef TESTS_JFR_BUILDER_H
#define TESTS_JFR_BUILDER_H

#include "support.h"

struct bytes {
    size_t length;
    uint8_t data[1 << 14];
};

struct chunk_builder {
    int64_t start, duration, ticks_per_second;
    int major;
    struct bytes strings, classes, body;
    size_t string_count, class_count, last_checkpoint;
};

/* The ids of the types that every chunk declares. */
enum {
    BOOLEAN = 2,
    SHORT,
    INT,
    LONG,
    FLOAT,
    STRING,
    TIMESPAN,
    SYMBOL,
    CLASS,
    METHOD,
    FRAME_TYPE,
    FRAME,
    TRACE,
    STATE,
    SETTING,
    RECORDING,
    FIRST_FREE
};

/* A chunk of one second, whose stack trace 1 is "p/C.main;p/C.work" and 2 is "p/C.main". */
struct chunk_builder *new_chunk(void);
struct chunk_builder *chunk_without_traces(const char *frame_fields);
/* `fields` is "name:TYPE ...", where a type's id may be followed by * (a key), [ (an array) or m
 * (milliseconds). */
void declare(struct chunk_builder *chunk, int id, const char *name, const char *fields);
/* `values` is a list of varints, 'strings', floats such as f0.5, and xNN for raw bytes. */
void add_event(struct chunk_builder *chunk, int type, const char *values);
__attribute__((format(printf, 3, 4))) void add_printed(struct chunk_builder *chunk, int type,
                                                       const char *format, ...);
/* A checkpoint with one pool; `entries` is like `values`. */
void add_pool(struct chunk_builder *chunk, int type, int count, const char *entries);
/* A checkpoint with several: their number, then each one's type, count and entries. */
void add_pools(struct chunk_builder *chunk, const char *pools);
void add_setting(struct chunk_builder *chunk, int type, const char *name, const char *value);
/* Marks the chunk as async-profiler's. */
void add_async_profiler(struct chunk_builder *chunk);
/* The chunks, up to a NULL, one after the other. */
prof_buffer join_chunks(struct chunk_builder *first, ...);

#endif

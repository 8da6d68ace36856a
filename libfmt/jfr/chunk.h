/*
 * One chunk's bytes, with the types and constant pools that give them meaning. A chunk does not change once
 * it is loaded. Its values are read through a reader (reader.h), of which each thread can have its own.
 */
#ifndef JFR_CHUNK_H
#define JFR_CHUNK_H

#include "core/index.h"
#include "jfr/types.h"
#include "jfr/varints.h"

#define JFR_MAGIC "FLR" /* with its NUL */

enum { JFR_HEADER_SIZE = 68, JFR_LEGACY_HEADER_SIZE = 16, JFR_METADATA_EVENT = 0, JFR_CHECKPOINT_EVENT = 1 };

enum string_tag { STRING_NULL, STRING_EMPTY, STRING_POOLED, STRING_UTF8, STRING_UTF16, STRING_LATIN1 };

/* Format 0.9 has only the version and the metadata's offset here. Loading its types fills in the rest. */
struct jfr_header {
    uint16_t major, minor;
    uint64_t size, checkpoint_offset, metadata_offset;
    int64_t start, duration; /* nanoseconds */
    int64_t start_ticks, ticks_per_second;
};

/* Returns NULL if these bytes start a chunk that its writer finished or flushed; else why they do not. */
const char *jfr_parse_header(struct span bytes, struct jfr_header *header);

struct pool_entry {
    uint64_t key;
    const uint8_t *value;
};

/* A key can recur. The entry that holds is the last, which is the one that pool_find gives. */
typedef VEC(struct pool_entry) jfr_pool;

/* Starts out zeroed, and keeps its memory from one chunk to the next. */
struct chunk {
    /* The splitter sets these three. */
    byte_vec bytes;
    uint64_t offset; /* in the input */
    struct jfr_header header;

    /* Format 0.9 is rewritten as it is loaded. Events that this refuses are left without fields. NULL takes
     * all. */
    bool (*wants_old_event)(const struct job *job, struct span name);
    bool rewritten; /* so places in `bytes` are not those of the input */

    TABLE(struct jfr_type) types;
    VEC(struct jfr_field) fields;
    VEC(struct jfr_annotation) annotations;
    struct jfr_type unknown_type; /* its index is the number of types */
    const struct jfr_type *string_type;
    VEC(jfr_pool) pools; /* by the index of a type */

    struct varint_scanner scanner;
    uint64_t seed;     /* of the index of types */
    struct job *job;   /* only while it is being loaded */
    byte_vec metadata; /* the metadata event from its strings on; empty for format 0.9 */
    VEC(struct metadata_string {
        struct span text;
        unsigned word;
        const struct jfr_type *type; /* the one with this id, once it has been looked up */
    }) metadata_strings;
    struct arena metadata_text;
    uint64_t metadata_revisits;
};

/* After this, the events can be counted and their numbers read. All pools are empty. */
bool chunk_load_types(struct chunk *chunk, struct job *job);
/* After this, keys can be followed too. */
bool chunk_load_pools(struct chunk *chunk, struct job *job);
void chunk_free(struct chunk *chunk);

/* Fails with PROF_ERR_CORRUPT, at a place in `bytes`. */
bool chunk_fail(struct job *job, const struct chunk *chunk, const uint8_t *at, const char *cause);

static inline struct cursor chunk_cursor(const struct chunk *chunk, const uint8_t *at)
{
    return (struct cursor){at, chunk->bytes.items + chunk->bytes.count, false};
}

/* A cursor over the fields of the event at `offset`, which must have this type. Failed if there is none. */
struct cursor chunk_event_at(const struct chunk *chunk, uint64_t offset, uint64_t type);

/* These two give NULL if there is no such type. */
const struct jfr_type *chunk_type(const struct chunk *chunk, uint64_t id);
const struct jfr_type *chunk_type_named(const struct chunk *chunk, const char *name);

static inline const jfr_pool *chunk_pool(const struct chunk *chunk, const struct jfr_type *type)
{
    return &chunk->pools.items[type->index];
}

static inline const struct jfr_type *field_type(const struct chunk *chunk, const struct jfr_type *type,
                                                size_t index)
{
    return index == NO_FIELD ? &chunk->unknown_type : type->fields[index].type;
}

/* The first value of an annotation such as "jdk.jfr.Label", or the empty text. */
struct span chunk_annotation(const struct chunk *chunk, struct jfr_annotations annotations, const char *name);

/* These round towards zero, and saturate. */
int64_t chunk_ticks_to_nanos(const struct chunk *chunk, int64_t ticks);
/* A length of time in nanoseconds. A field without a unit is taken to be in ticks. */
int64_t chunk_nanos(const struct chunk *chunk, enum jfr_unit unit, int64_t value);

/* The nanoseconds since the Unix epoch at a reading of the chunk's clock. */
static inline int64_t chunk_time(const struct chunk *chunk, uint64_t ticks)
{
    int64_t elapsed = chunk_ticks_to_nanos(chunk, (int64_t)(ticks - (uint64_t)chunk->header.start_ticks));
    return (int64_t)((uint64_t)chunk->header.start + (uint64_t)elapsed);
}

#endif

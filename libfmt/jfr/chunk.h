/* One chunk's bytes, with the types and constant pools that give them meaning. Nothing here knows of
 * profiles. */
#ifndef JFR_CHUNK_H
#define JFR_CHUNK_H

#include "formats/jfr/jfr.h"
#include "jfr/varints.h"

/* The first four are varints. */
enum encoding {
    JFR_LONG,
    JFR_INT,
    JFR_SHORT,
    JFR_CHAR,
    JFR_BYTE,
    JFR_FLOAT,
    JFR_DOUBLE,
    JFR_STRING,
    JFR_STRUCT,
    JFR_UNKNOWN
};

/* A record holds the values of this many fields. Any more are stepped over. */
enum { RECORD_FIELDS = 63, NO_FIELD = RECORD_FIELDS };

struct jfr_field {
    struct span name;
    struct jfr_type *type; /* never NULL */
    bool pooled, array, in_bits;
    bool is_varint;         /* a key or an integer */
    int64_t nanos_per_unit; /* of a time span; 0 for ticks */
    uint64_t type_id, unit_annotation;
};

struct pool_entry {
    uint64_t key;
    const uint8_t *value;
    uint32_t resolved[2]; /* for the reader's use; they start as 0 */
};

struct jfr_pool {
    TABLE(struct pool_entry) entries; /* a key can recur; the index has the entry that holds */
    bool indexed;                     /* most pools are never looked into */
};

struct jfr_type {
    uint64_t id;
    struct span name; /* as today's JDK has it */
    enum encoding encoding;
    struct jfr_field *fields;
    uint32_t first_field, field_count;
    uint32_t varints;            /* if a value is nothing but varints, how many */
    uint32_t leading_varints;    /* how many of its first fields are varints that a record holds */
    struct jfr_pool *pool;       /* NULL if the chunk has no entry */
    uint32_t handler, described; /* for the reader's use; they start as 0 */
};

/* Starts out zeroed, and keeps its memory from one chunk to the next. */
struct chunk {
    struct job *job;
    byte_vec bytes;
    uint64_t offset; /* in the input */
    struct jfr_header header;
    bool rewritten; /* from format 0.9, so that places in `bytes` are none in the input */
    struct varint_scanner scanner;

    TABLE(struct jfr_type) types;
    VEC(struct jfr_field) fields;
    struct jfr_type unknown_type;
    struct jfr_type *string_type;
    byte_vec metadata; /* the bytes that the types came from, or none */
    VEC(struct metadata_string {
        struct span text;
        unsigned word;
    }) metadata_strings;
    struct arena metadata_text;
    uint64_t metadata_revisits;
    VEC(struct jfr_pool *) pools;
    size_t pools_in_use;
    byte_vec text;
    uint64_t revisited; /* bytes of long values, once for each reference that was followed */
};

/* Reads the metadata and the pools of `bytes`. */
bool chunk_load(struct chunk *chunk, struct job *job);
void chunk_free(struct chunk *chunk);
bool chunk_read_metadata(struct chunk *chunk);
/* Returns false on failure, and for a second type with one id, which is ignored. */
bool chunk_add_type(struct chunk *chunk, uint64_t id, struct span name);
/* Adds it to the type added last. */
bool chunk_add_field(struct chunk *chunk, struct jfr_field field);

/* Fails with PROF_ERR_CORRUPT, at a place in `bytes`. */
bool chunk_fail(const struct chunk *chunk, const uint8_t *at, const char *cause);

/* References expand a chunk as compression does, and many to one long value would take quadratic time. */
static inline bool chunk_revisit(struct chunk *chunk, uint64_t length)
{
    return length < 256 ||
           job_within(chunk->job, PROF_LIMIT_RATIO, (chunk->revisited += length) / chunk->bytes.count);
}

static inline struct cursor chunk_cursor(const struct chunk *chunk, const uint8_t *at)
{
    return (struct cursor){at, chunk->bytes.items + chunk->bytes.count, false};
}

/* A cursor over the fields of the event at `offset`, which must have this type. Failed if there is none. */
struct cursor chunk_event_at(const struct chunk *chunk, uint64_t offset, uint64_t type);

static inline struct jfr_type *chunk_type(const struct chunk *chunk, uint64_t id)
{
    uint32_t index = table_find(chunk->job, &chunk->types, &id, sizeof id);
    return index == NO_ID ? NULL : &chunk->types.items[index];
}

/* For a pool that is not indexed yet. */
void pool_index(struct job *job, struct jfr_pool *pool);

/* Finds up to LOOKUP_BATCH keys, which lie `stride` bytes apart, side by side. */
void pool_find_many(struct job *job, struct jfr_pool *pool, const uint64_t *keys, size_t stride, size_t count,
                    struct pool_entry **entries);

static inline struct pool_entry *pool_find(const struct chunk *chunk, const struct jfr_type *type,
                                           uint64_t key)
{
    if (type->pool && !type->pool->indexed)
        pool_index(chunk->job, type->pool);
    uint32_t index = type->pool ? table_find(chunk->job, &type->pool->entries, &key, sizeof key) : NO_ID;
    return index == NO_ID ? NULL : &type->pool->entries.items[index];
}

int64_t chunk_ticks_to_nanos(const struct chunk *chunk, int64_t ticks);

#endif

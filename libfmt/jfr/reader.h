/* One thread's way into a loaded chunk: its events, its pools and its values. */
#ifndef JFR_READER_H
#define JFR_READER_H

#include "jfr/skip.h"

/* Starts out zeroed, and keeps its memory from one chunk to the next. */
struct chunk_reader {
    const struct chunk *chunk;
    struct job *job;
    /* By the index of a type. Most pools are never looked into, so each is indexed when it first is. */
    VEC(struct pool_index {
        struct index index;
        bool built;
    }) indexes;
    const struct jfr_type *recent_types[256]; /* by the low bits of their ids */
    byte_vec text;
    uint64_t revisited; /* bytes of long values, once for each reference that was followed */
};

/* Call it again after the chunk's pools are loaded. */
bool reader_open(struct chunk_reader *jfr, const struct chunk *chunk, struct job *job);
void reader_free(struct chunk_reader *jfr);

static inline bool reader_fail(const struct chunk_reader *jfr, const uint8_t *at, const char *cause)
{
    return chunk_fail(jfr->job, jfr->chunk, at, cause);
}

/* References expand a chunk as compression does, and many to one long value would take quadratic time. */
static inline bool reader_revisit(struct chunk_reader *jfr, uint64_t length)
{
    return length < 256 ||
           job_within(jfr->job, PROF_LIMIT_RATIO, (jfr->revisited += length) / jfr->chunk->bytes.count);
}

/* ---- Events ---- */

struct jfr_event {
    const struct jfr_type *type;
    const uint8_t *start; /* of its size */
    struct cursor fields;
};

/* for (struct jfr_events events = events_begin(jfr); events_next(&events, &event);) use(event); */
struct jfr_events {
    struct chunk_reader *jfr;
    const uint8_t *at, *end;
};

static inline struct jfr_events events_begin(struct chunk_reader *jfr)
{
    const byte_vec *bytes = &jfr->chunk->bytes;
    return (struct jfr_events){jfr, bytes->items + JFR_HEADER_SIZE, bytes->items + bytes->count};
}

/* Gives the id of the event's type, and a cursor that has failed if the event does not end by `end`. */
ALWAYS_INLINE struct cursor event_fields(const uint8_t *start, const uint8_t *end, uint64_t *id)
{
    /* As a rule the size has one byte, and the id one or two. */
    if (__builtin_expect(end - start >= 0x80 && (int8_t)start[0] > 2 && (start[1] & start[2]) < 0x80, 1)) {
        uint64_t has_two = start[1] >> 7;
        *id = (start[1] & 0x7F) | (start[2] & -has_two) << 7;
        return (struct cursor){start + 2 + has_two, start + start[0], false};
    }
    struct cursor cursor = {start, end, false};
    uint64_t size = jfr_varint(&cursor);
    *id = jfr_varint(&cursor);
    if (cursor.failed || size > (uint64_t)(end - start) || start + size < cursor.at)
        return (struct cursor){start, start, true};
    return (struct cursor){cursor.at, start + size, false};
}

/* Passes over metadata, checkpoints and undeclared types. Returns false at the end, or once the job has
 * failed. */
ALWAYS_INLINE bool events_next(struct jfr_events *events, struct jfr_event *event)
{
    struct chunk_reader *jfr = events->jfr;
    while (events->at < events->end && job_ok(jfr->job)) {
        const uint8_t *start = events->at;
        uint64_t id;
        struct cursor fields = event_fields(start, events->end, &id);
        if (fields.failed) {
            reader_fail(jfr, start,
                        jfr_varint(&(struct cursor){start, events->end})
                            ? "an event's size does not fit its chunk"
                            : "an event has size 0");
            return false;
        }
        events->at = fields.end;
        prefetch_past(start, 1024);
        if (id <= JFR_CHECKPOINT_EVENT)
            continue;
        const struct jfr_type **type = &jfr->recent_types[id % COUNT_OF(jfr->recent_types)];
        if ((*type && (*type)->id == id) || (*type = chunk_type(jfr->chunk, id))) {
            *event = (struct jfr_event){*type, start, fields};
            return true;
        }
    }
    return false;
}

/* ---- Pools. An entry's place in chunk_pool() can index an array that the consumer keeps. ---- */

void pool_build_index(struct chunk_reader *jfr, const struct jfr_type *type);

/* NULL if the pool lacks the key, which means null. */
static inline const struct pool_entry *pool_find(struct chunk_reader *jfr, const struct jfr_type *type,
                                                 uint64_t key)
{
    const jfr_pool *pool = chunk_pool(jfr->chunk, type);
    struct pool_index *index = &jfr->indexes.items[type->index];
    if (!index->built)
        pool_build_index(jfr, type);
    uint32_t place = table_find_item(jfr->job, &index->index, TABLE_PROBE(pool, &key, sizeof key));
    return place == NO_ID ? NULL : &pool->items[place];
}

/* Finds up to LOOKUP_BATCH keys, which lie `stride` bytes apart, side by side. */
void pool_find_many(struct chunk_reader *jfr, const struct jfr_type *type, const uint64_t *keys,
                    size_t stride, size_t count, const struct pool_entry **entries);

/* ---- Values, one after the other. record.h picks fields by their index. ---- */

/*
 * Returns false for a null string, whose text is empty. The text lies in the chunk or in `buffer`. It may be
 * the JVM's modified UTF-8, which utf8_repair converts.
 */
bool jfr_read_string(struct chunk_reader *jfr, struct cursor *cursor, byte_vec *buffer, struct span *text);

/* Which member holds it follows from the encoding of the field's type. */
struct jfr_value {
    bool is_null;
    int64_t integer; /* also a boolean or a character */
    double real;
    struct span text;     /* until the reader's next string */
    struct cursor fields; /* of a struct */
};

/* Reads how many values the field has, which is 1 unless it is an array. */
uint64_t jfr_read_count(struct cursor *cursor, const struct jfr_field *field);
/* Reads one of them, and follows it if it is a key. */
struct jfr_value jfr_read_value(struct chunk_reader *jfr, struct cursor *cursor,
                                const struct jfr_field *field);

#endif

/* A chunk's header and constant pools. */
#include "jfr/metadata.h"
#include "jfr/skip.h"

#define NEVER_FINISHED "a chunk was never finished, so it has no stacks or names"

const char *jfr_parse_header(struct span bytes, struct jfr_header *header)
{
    struct cursor cursor = cursor_over(bytes.text, bytes.length);
    *header = (struct jfr_header){0};
    if (memcmp(bytes.text, JFR_MAGIC, MIN(bytes.length, sizeof JFR_MAGIC)) != 0)
        return "no chunk starts here";
    cursor_take(&cursor, sizeof JFR_MAGIC);
    header->major = (uint16_t)cursor_big_endian(&cursor, 2);
    header->minor = (uint16_t)cursor_big_endian(&cursor, 2);
    if (header->major == 0 && header->minor == 9) {
        header->metadata_offset = cursor_big_endian(&cursor, 8);
        return header->metadata_offset < JFR_LEGACY_HEADER_SIZE || header->metadata_offset > INT64_MAX
                   ? NEVER_FINISHED
                   : NULL;
    }
    header->size = cursor_big_endian(&cursor, 8);
    header->checkpoint_offset = cursor_big_endian(&cursor, 8);
    header->metadata_offset = cursor_big_endian(&cursor, 8);
    header->start = (int64_t)cursor_big_endian(&cursor, 8);
    header->duration = (int64_t)cursor_big_endian(&cursor, 8);
    header->start_ticks = (int64_t)cursor_big_endian(&cursor, 8);
    header->ticks_per_second = (int64_t)cursor_big_endian(&cursor, 8);
    if (bytes.length < JFR_HEADER_SIZE)
        return "a chunk's header is cut short";
    if (header->major != 1 && header->major != 2)
        return "a chunk has an unknown version";
    if (!header->metadata_offset || header->size <= JFR_HEADER_SIZE)
        return NEVER_FINISHED;
    return NULL;
}

bool chunk_fail(struct job *job, const struct chunk *chunk, const uint8_t *at, const char *cause)
{
    return job_fail_at(job, PROF_ERR_CORRUPT,
                       chunk->offset + (chunk->rewritten ? 0 : (uint64_t)(at - chunk->bytes.items)),
                       "%s; `salvage` keeps the other chunks", cause);
}

struct cursor chunk_event_at(const struct chunk *chunk, uint64_t offset, uint64_t type)
{
    bool inside = offset >= JFR_HEADER_SIZE && offset < chunk->bytes.count;
    const uint8_t *start = chunk->bytes.items + (inside ? offset : 0);
    struct cursor cursor = chunk_cursor(chunk, start);
    uint64_t size = jfr_varint(&cursor);
    if (!inside || jfr_varint(&cursor) != type || size > chunk->bytes.count - offset ||
        start + size < cursor.at)
        return (struct cursor){start, start, true};
    cursor.end = start + size;
    return cursor;
}

int64_t chunk_ticks_to_nanos(const struct chunk *chunk, int64_t ticks)
{
    int64_t rate = chunk->header.ticks_per_second, product;
    if (rate == 1000000000)
        return ticks;
    if (!__builtin_mul_overflow(ticks, 1000000000, &product))
        return product / rate;
    __int128 nanos = (__int128)ticks * 1000000000 / rate;
    return nanos > INT64_MAX ? INT64_MAX : nanos < INT64_MIN ? INT64_MIN : (int64_t)nanos;
}

int64_t chunk_nanos(const struct chunk *chunk, enum jfr_unit unit, int64_t value)
{
    static const int64_t factors[] = {1, 1000, 1000000, 1000000000};
    int64_t nanos;
    if (unit < JFR_NANOSECONDS || unit > JFR_SECONDS)
        return chunk_ticks_to_nanos(chunk, value);
    return !__builtin_mul_overflow(value, factors[unit - JFR_NANOSECONDS], &nanos) ? nanos
           : value < 0                                                             ? INT64_MIN
                                                                                   : INT64_MAX;
}

const struct jfr_type *chunk_type(const struct chunk *chunk, uint64_t id)
{
    struct table_probe probe = TABLE_PROBE(&chunk->types, &id, sizeof id);
    uint32_t index =
        index_find(&chunk->types.index, hash_key(&id, sizeof id, chunk->seed), table_equal, &probe);
    return index == NO_ID ? NULL : &chunk->types.items[index];
}

const struct jfr_type *chunk_type_named(const struct chunk *chunk, const char *name)
{
    struct span wanted = span_of(name);
    for (size_t i = 0; i < chunk->types.count; i++)
        if (span_equal(chunk->types.items[i].name, wanted))
            return &chunk->types.items[i];
    return NULL;
}

struct span chunk_annotation(const struct chunk *chunk, struct jfr_annotations annotations, const char *name)
{
    for (size_t i = annotations.first; i < annotations.first + annotations.count; i++)
        if (span_is(chunk->annotations.items[i].type->name, name))
            return chunk->annotations.items[i].value;
    return span_of("");
}

static bool read_pool(struct chunk *chunk, struct cursor *cursor)
{
    const uint8_t *start = cursor->at;
    const struct jfr_type *type = chunk_type(chunk, jfr_varint(cursor));
    uint64_t count = jfr_varint(cursor);
    if (count && !type)
        return chunk_fail(chunk->job, chunk, start, "a constant pool has a type that the metadata lacks");
    if (count)
        jfr_list_entries(chunk, cursor, type, count, &chunk->pools.items[type->index]);
    return job_ok(chunk->job);
}

static bool read_checkpoints(struct chunk *chunk)
{
    uint64_t offset = chunk->header.checkpoint_offset, total = 0;
    for (uint64_t delta = offset; delta; offset += delta) {
        struct cursor cursor = chunk_event_at(chunk, offset, JFR_CHECKPOINT_EVENT);
        if (cursor.failed)
            return chunk_fail(chunk->job, chunk, cursor.at, "the chain of checkpoints is broken");
        total += cursor_left(&cursor);
        if (total > chunk->bytes.count)
            return chunk_fail(chunk->job, chunk, cursor.at, "the chain of checkpoints runs in a circle");
        skip_varints(&chunk->scanner, &cursor, 2);
        delta = jfr_varint(&cursor);
        cursor_byte(&cursor);
        for (uint64_t pools = jfr_varint(&cursor); pools && !cursor.failed; pools--)
            if (!read_pool(chunk, &cursor))
                return false;
        if (cursor.failed || cursor_left(&cursor))
            return chunk_fail(chunk->job, chunk, cursor.at,
                              "a checkpoint's constant pools do not match its size");
    }
    return true;
}

bool chunk_load_types(struct chunk *chunk, struct job *job)
{
    const struct jfr_header *header = &chunk->header;
    chunk->job = job;
    chunk->scanner = *jfr_scanner(0);
    chunk->rewritten = false;
    if (chunk_read_metadata(chunk) && vec_extend(job, &chunk->pools, chunk->types.count + 1))
        for (size_t i = 0; i <= chunk->types.count; i++)
            chunk->pools.items[i].count = 0;
    if (header->ticks_per_second <= 0 || header->start < 0 || header->duration > INT64_MAX - header->start)
        chunk_fail(job, chunk, chunk->bytes.items, "a chunk's header has an impossible clock");
    chunk->job = NULL;
    return job_ok(job);
}

bool chunk_load_pools(struct chunk *chunk, struct job *job)
{
    chunk->job = job;
    read_checkpoints(chunk);
    chunk->job = NULL;
    return job_ok(job);
}

void chunk_free(struct chunk *chunk)
{
    for (size_t i = 0; i < chunk->pools.count; i++)
        vec_free(&chunk->pools.items[i]);
    vec_free(&chunk->pools);
    vec_free(&chunk->bytes);
    table_free(&chunk->types);
    vec_free(&chunk->fields);
    vec_free(&chunk->metadata);
    vec_free(&chunk->metadata_strings);
    arena_free(&chunk->metadata_text);
    vec_free(&chunk->annotations);
}

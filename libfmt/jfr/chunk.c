/* A chunk's header and constant pools. */
#include "jfr/record.h"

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

bool chunk_fail(const struct chunk *chunk, const uint8_t *at, const char *cause)
{
    return job_fail_at(chunk->job, PROF_ERR_CORRUPT,
                       chunk->offset + (chunk->rewritten ? 0 : (uint64_t)(at - chunk->bytes.items)),
                       "%s; --salvage keeps the other chunks", cause);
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

static struct jfr_pool *pool_of(struct chunk *chunk, struct jfr_type *type)
{
    if (type->pool)
        return type->pool;
    if (chunk->pools_in_use == chunk->pools.count) {
        struct jfr_pool *pool = mem_new(chunk->job, 1, sizeof *pool);
        if (!pool || !vec_push(chunk->job, &chunk->pools, pool)) {
            mem_free(pool);
            return NULL;
        }
    }
    type->pool = chunk->pools.items[chunk->pools_in_use++];
    table_clear(&type->pool->entries);
    type->pool->indexed = false;
    return type->pool;
}

/* The chain of checkpoints runs backwards. Of two entries the one listed later holds, as in the JDK. */
void pool_index(struct job *job, struct jfr_pool *pool)
{
    const struct pool_entry *entries = pool->entries.items;
    struct index *index = &pool->entries.index;
    pool->indexed = true;
    for (size_t left = index_reserve(job, index, pool->entries.count) ? pool->entries.count : 0; left;) {
        uint32_t hashes[LOOKUP_BATCH];
        size_t count = MIN(left, LOOKUP_BATCH);
        for (size_t i = 0; i < count; i++)
            index_prefetch(index, hashes[i] =
                                      hash_bytes(&entries[left - 1 - i].key, sizeof entries->key, job->seed));
        for (size_t i = 0; i < count; i++) {
            struct table_probe probe = TABLE_PROBE(&pool->entries, &entries[--left], sizeof entries->key);
            if (index_find(index, hashes[i], table_equal, &probe) == NO_ID)
                index_add(job, index, hashes[i], left);
        }
    }
}

void pool_find_many(struct job *job, struct jfr_pool *pool, const uint64_t *keys, size_t stride, size_t count,
                    struct pool_entry **entries)
{
    uint32_t hashes[LOOKUP_BATCH];
    if (!pool->indexed)
        pool_index(job, pool);
    struct table_probe probe = TABLE_PROBE(&pool->entries, keys, sizeof *keys);
    table_expect(job, &pool->entries.index, probe, stride, count, hashes);
    for (size_t i = 0; i < count; i++, probe.key = (const char *)probe.key + stride) {
        uint32_t index = index_find(&pool->entries.index, hashes[i], table_equal, &probe);
        entries[i] = index == NO_ID ? NULL : &pool->entries.items[index];
    }
}

static bool read_pool(struct chunk *chunk, struct cursor *cursor)
{
    const uint8_t *start = cursor->at;
    struct jfr_type *type = chunk_type(chunk, jfr_varint(cursor));
    uint64_t count = jfr_varint(cursor);
    if (count && !type)
        return chunk_fail(chunk, start, "a constant pool has a type that the metadata lacks");
    struct jfr_pool *pool = count ? pool_of(chunk, type) : NULL;
    if (pool)
        jfr_list_entries(chunk, cursor, type, count);
    return job_ok(chunk->job);
}

static bool read_checkpoints(struct chunk *chunk)
{
    uint64_t offset = chunk->header.checkpoint_offset, total = 0;
    for (uint64_t delta = offset; delta; offset += delta) {
        struct cursor cursor = chunk_event_at(chunk, offset, JFR_CHECKPOINT_EVENT);
        if (cursor.failed)
            return chunk_fail(chunk, cursor.at, "the chain of checkpoints is broken");
        total += cursor_left(&cursor);
        if (total > chunk->bytes.count)
            return chunk_fail(chunk, cursor.at, "the chain of checkpoints runs in a circle");
        chunk->scanner.step_over(&cursor, 2);
        delta = jfr_varint(&cursor);
        cursor_byte(&cursor);
        for (uint64_t pools = jfr_varint(&cursor); pools && !cursor.failed; pools--)
            if (!read_pool(chunk, &cursor))
                return false;
        if (cursor.failed || cursor_left(&cursor))
            return chunk_fail(chunk, cursor.at, "a checkpoint's constant pools do not match its size");
    }
    return true;
}

bool chunk_load(struct chunk *chunk, struct job *job)
{
    const struct jfr_header *header = &chunk->header;
    chunk->job = job;
    chunk->scanner = jfr_choose_scanner();
    chunk->pools_in_use = chunk->revisited = 0;
    chunk->rewritten = false;
    if (!chunk_read_metadata(chunk))
        return false;
    if (header->ticks_per_second <= 0 || header->start < 0 || header->duration > INT64_MAX - header->start)
        return chunk_fail(chunk, chunk->bytes.items, "a chunk's header has an impossible clock");
    return read_checkpoints(chunk);
}

void chunk_free(struct chunk *chunk)
{
    for (size_t i = 0; i < chunk->pools.count; i++) {
        table_free(&chunk->pools.items[i]->entries);
        mem_free(chunk->pools.items[i]);
    }
    vec_free(&chunk->pools);
    vec_free(&chunk->bytes);
    table_free(&chunk->types);
    vec_free(&chunk->fields);
    vec_free(&chunk->metadata);
    vec_free(&chunk->metadata_strings);
    arena_free(&chunk->metadata_text);
    vec_free(&chunk->text);
}

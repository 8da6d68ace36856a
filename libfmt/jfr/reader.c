#include "jfr/reader.h"

bool reader_open(struct chunk_reader *jfr, const struct chunk *chunk, struct job *job)
{
    jfr->chunk = chunk;
    jfr->job = job;
    memset((void *)jfr->recent_types, 0, sizeof jfr->recent_types);
    jfr->revisited = chunk->metadata_revisits;
    if (!vec_extend(job, &jfr->indexes, chunk->types.count + 1))
        return false;
    for (size_t i = 0; i <= chunk->types.count; i++)
        jfr->indexes.items[i].built = false;
    return true;
}

void reader_free(struct chunk_reader *jfr)
{
    for (size_t i = 0; i < jfr->indexes.count; i++)
        index_free(&jfr->indexes.items[i].index);
    vec_free(&jfr->indexes);
    vec_free(&jfr->text);
}

/* The chain of checkpoints runs backwards. Of two entries the one listed later holds, as in the JDK. */
void pool_build_index(struct chunk_reader *jfr, const struct jfr_type *type)
{
    struct job *job = jfr->job;
    const jfr_pool *pool = chunk_pool(jfr->chunk, type);
    const struct pool_entry *entries = pool->items;
    struct index *index = &jfr->indexes.items[type->index].index;
    jfr->indexes.items[type->index].built = true;
    index_clear(index);
    if (!pool->count || !index_reserve(job, index, pool->count))
        return;
    /* A copy stays in registers. */
    struct index copy = *index;
    uint64_t seed = job->seed;
    for (size_t left = pool->count; left;) {
        uint32_t hashes[LOOKUP_BATCH];
        size_t count = MIN(left, LOOKUP_BATCH);
        for (size_t i = 0; i < count; i++)
            index_prefetch(&copy,
                           hashes[i] = hash_key(&entries[left - 1 - i].key, sizeof entries->key, seed));
        for (size_t i = 0; i < count; i++) {
            struct table_probe probe = {(const uint8_t *)entries, &entries[--left], sizeof *entries,
                                        sizeof entries->key};
            if (index_find(&copy, hashes[i], table_equal, &probe) == NO_ID)
                index_place(&copy, hashes[i], left);
        }
    }
    index->room = copy.room;
}

void pool_find_many(struct chunk_reader *jfr, const struct jfr_type *type, const uint64_t *keys,
                    size_t stride, size_t count, const struct pool_entry **entries)
{
    const jfr_pool *pool = chunk_pool(jfr->chunk, type);
    const struct pool_index *index = &jfr->indexes.items[type->index];
    uint32_t hashes[LOOKUP_BATCH];
    if (!index->built)
        pool_build_index(jfr, type);
    struct table_probe probe = TABLE_PROBE(pool, keys, sizeof *keys);
    table_expect(jfr->job, &index->index, probe, stride, count, hashes);
    const struct index copy = index->index;
    const struct pool_entry *items = pool->items;
    for (size_t i = 0; i < count; i++, probe.key = (const char *)probe.key + stride) {
        uint32_t place = index_find(&copy, hashes[i], table_equal, &probe);
        entries[i] = place == NO_ID ? NULL : &items[place];
    }
}

/* Surrogates come out as modified UTF-8. */
static struct span read_characters(struct job *job, struct cursor *cursor, byte_vec *buffer, uint64_t count,
                                   bool varints)
{
    struct span bytes = {(const char *)cursor->at, (size_t)count};
    if (span_is_ascii(bytes)) {
        cursor_take(cursor, count);
        return bytes;
    }
    buffer->count = 0;
    if (!vec_reserve(job, buffer, count * 3))
        return span_of("");
    for (; count; count--)
        buffer->count += utf8_encode(buffer->items + buffer->count,
                                     varints ? (uint16_t)jfr_varint(cursor) : cursor_byte(cursor));
    return span_of_bytes(buffer);
}

bool jfr_read_string(struct chunk_reader *jfr, struct cursor *cursor, byte_vec *buffer, struct span *text)
{
    struct cursor pooled;
    uint8_t tag = cursor_byte(cursor);
    *text = span_of("");
    if (tag == STRING_POOLED) {
        uint64_t key = jfr_varint(cursor);
        const struct jfr_type *strings = jfr->chunk->string_type;
        const struct pool_entry *entry =
            strings->encoding == JFR_STRING ? pool_find(jfr, strings, key) : NULL;
        if (!entry)
            return false;
        pooled = chunk_cursor(jfr->chunk, entry->value);
        cursor = &pooled;
        tag = cursor_byte(cursor);
    }
    if (tag <= STRING_POOLED)
        return tag == STRING_EMPTY;
    uint64_t count = jfr_small_varint(cursor);
    if (tag > STRING_LATIN1 || count > cursor_left(cursor)) {
        cursor_fail(cursor);
        return false;
    }
    if (!job_within(jfr->job, PROF_LIMIT_STRING, count) || !reader_revisit(jfr, count))
        return false;
    *text = tag == STRING_UTF8 ? (struct span){(const char *)cursor_take(cursor, count), (size_t)count}
                               : read_characters(jfr->job, cursor, buffer, count, tag == STRING_UTF16);
    return true;
}

uint64_t jfr_read_count(struct cursor *cursor, const struct jfr_field *field)
{
    uint64_t count = field->array ? jfr_varint(cursor) : 1;
    /* Every value takes a byte at least. */
    if (count > cursor_left(cursor))
        cursor_fail(cursor);
    return cursor->failed ? 0 : count;
}

static int64_t read_integer(struct cursor *cursor, const struct jfr_field *field)
{
    enum encoding encoding = field->type->encoding;
    uint64_t bits = encoding <= JFR_CHAR ? jfr_varint(cursor) : cursor_byte(cursor);
    switch (encoding) {
    case JFR_INT:
        return field->is_unsigned ? (int64_t)(uint32_t)bits : (int32_t)bits;
    case JFR_SHORT:
        return field->is_unsigned ? (uint16_t)bits : (int16_t)bits;
    case JFR_CHAR:
        return (uint16_t)bits;
    case JFR_BYTE:
        return field->is_unsigned ? (uint8_t)bits : (int8_t)bits;
    case JFR_BOOLEAN:
        return bits != 0;
    default:
        return (int64_t)bits;
    }
}

static double read_real(struct cursor *cursor, enum encoding encoding)
{
    union {
        uint32_t bits;
        float value;
    } narrow;
    union {
        uint64_t bits;
        double value;
    } wide;
    if (encoding == JFR_FLOAT) {
        narrow.bits = (uint32_t)cursor_big_endian(cursor, sizeof narrow);
        return narrow.value;
    }
    wide.bits = cursor_big_endian(cursor, sizeof wide);
    return wide.value;
}

struct jfr_value jfr_read_value(struct chunk_reader *jfr, struct cursor *cursor,
                                const struct jfr_field *field)
{
    enum encoding encoding = field->type->encoding;
    struct jfr_value value = {.text = span_of("")};
    struct cursor pooled;
    if (field->pooled) {
        const struct pool_entry *entry = pool_find(jfr, field->type, jfr_varint(cursor));
        if ((value.is_null = !entry))
            return value;
        pooled = chunk_cursor(jfr->chunk, entry->value);
        cursor = &pooled;
    }
    if (encoding <= JFR_BOOLEAN) {
        value.integer = read_integer(cursor, field);
    } else if (encoding <= JFR_DOUBLE) {
        value.real = read_real(cursor, encoding);
    } else if (encoding == JFR_STRING) {
        value.is_null = !jfr_read_string(jfr, cursor, &jfr->text, &value.text);
    } else {
        value.fields = *cursor;
        if (!field->pooled)
            jfr_skip_values(jfr->chunk, cursor, field->type, 1);
    }
    return value;
}

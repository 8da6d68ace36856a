#include "jfr/record.h"

/* Real types nest three deep; a type that holds itself would go on for ever. */
enum { DEEPEST = 32 };

/* These pass cursors to what is not inlined as copies, so that their own can stay in registers. */
ALWAYS_INLINE void step_over(const struct chunk *chunk, struct cursor *cursor, uint64_t count)
{
    struct cursor copy = *cursor;
    chunk->scanner.step_over(&copy, count);
    *cursor = copy;
}

ALWAYS_INLINE void skip_string(const struct chunk *chunk, struct cursor *cursor)
{
    uint8_t tag = cursor_byte(cursor);
    uint64_t count = tag > STRING_EMPTY ? jfr_small_varint(cursor) : 0;
    if (tag == STRING_UTF8 || tag == STRING_LATIN1)
        cursor_take(cursor, count);
    else if (tag == STRING_UTF16)
        step_over(chunk, cursor, count);
    else if (tag > STRING_LATIN1)
        cursor_fail(cursor);
}

static struct cursor skip_values(const struct chunk *chunk, struct cursor cursor, const struct jfr_type *type,
                                 uint64_t count, unsigned depth);

ALWAYS_INLINE void skip_field(const struct chunk *chunk, struct cursor *cursor, const struct jfr_field *field,
                              unsigned depth)
{
    const struct jfr_type *type = field->type;
    uint64_t count = field->array ? jfr_varint(cursor) : 1;
    if (field->is_varint)
        jfr_varint(cursor);
    else if (field->pooled)
        step_over(chunk, cursor, count);
    else if (type->encoding == JFR_BYTE)
        cursor_take(cursor, count);
    else if (type->encoding == JFR_STRING && !field->array)
        skip_string(chunk, cursor);
    else if (type->varints && count <= cursor_left(cursor))
        step_over(chunk, cursor, count * type->varints);
    else if (count)
        *cursor = skip_values(chunk, *cursor, type, count, depth + 1);
}

ALWAYS_INLINE void skip_struct(const struct chunk *chunk, struct cursor *cursor, const struct jfr_type *type,
                               unsigned depth)
{
    size_t first = type->leading_varints > 1 ? type->leading_varints : 0;
    if (first)
        step_over(chunk, cursor, first);
    for (size_t i = first; i < type->field_count && !cursor->failed; i++)
        skip_field(chunk, cursor, &type->fields[i], depth);
}

/* Every value takes a byte at least, so the work is bounded by the bytes. */
static struct cursor skip_values(const struct chunk *chunk, struct cursor cursor, const struct jfr_type *type,
                                 uint64_t count, unsigned depth)
{
    if (count > cursor_left(&cursor) || depth > DEEPEST || type->encoding == JFR_UNKNOWN) {
        cursor_fail(&cursor);
    } else if (type->varints) {
        step_over(chunk, &cursor, count * type->varints);
    } else if (type->encoding == JFR_STRING) {
        for (; count && !cursor.failed; count--)
            skip_string(chunk, &cursor);
    } else if (type->encoding == JFR_STRUCT) {
        for (; count && !cursor.failed; count--)
            skip_struct(chunk, &cursor, type, depth);
    } else {
        cursor_take(&cursor, count * (type->encoding == JFR_DOUBLE  ? 8
                                      : type->encoding == JFR_FLOAT ? 4
                                                                    : 1));
    }
    return cursor;
}

void jfr_skip_values(const struct chunk *chunk, struct cursor *cursor, const struct jfr_type *type,
                     uint64_t count)
{
    *cursor = skip_values(chunk, *cursor, type, count, 0);
}

/* Entries have no length, so each is stepped through, wanted or not. */
void jfr_list_entries(const struct chunk *chunk, struct cursor *from, const struct jfr_type *type,
                      uint64_t count)
{
    struct cursor cursor = *from;
    for (; count && !cursor.failed && vec_reserve(chunk->job, &type->pool->entries, 1); count--) {
        uint64_t key = jfr_varint(&cursor);
        type->pool->entries.items[type->pool->entries.count++] = (struct pool_entry){key, cursor.at};
        if (type->encoding == JFR_STRUCT)
            skip_struct(chunk, &cursor, type, 0);
        else
            cursor = skip_values(chunk, cursor, type, 1, 0);
    }
    *from = cursor;
}

struct cursor record_read_rest(const struct chunk *chunk, struct cursor cursor, size_t first, size_t count,
                               struct record *record)
{
    for (size_t i = first; i < count && (i < RECORD_FIELDS || !cursor.failed); i++) {
        const struct jfr_field *field = &record->type->fields[i];
        uint64_t value = (uint64_t)(cursor.at - chunk->bytes.items);
        if (field->is_varint)
            value = jfr_varint(&cursor);
        else
            skip_field(chunk, &cursor, field, 0);
        if (i < RECORD_FIELDS)
            record->values[i] = value;
    }
    return cursor;
}

/* Surrogates come out as modified UTF-8, which the model joins. */
static struct span read_characters(struct chunk *chunk, struct cursor *cursor, uint64_t count, bool varints)
{
    struct span bytes = {(const char *)cursor->at, (size_t)count};
    if (span_is_ascii(bytes)) {
        cursor_take(cursor, count);
        return bytes;
    }
    chunk->text.count = 0;
    if (!vec_reserve(chunk->job, &chunk->text, count * 3))
        return span_of("");
    for (; count; count--)
        chunk->text.count += utf8_encode(chunk->text.items + chunk->text.count,
                                         varints ? (uint16_t)jfr_varint(cursor) : cursor_byte(cursor));
    return span_of_bytes(&chunk->text);
}

struct span jfr_read_string(struct chunk *chunk, struct cursor *cursor)
{
    struct cursor pooled;
    uint8_t tag = cursor_byte(cursor);
    if (tag == STRING_POOLED) {
        const struct pool_entry *entry = pool_find(chunk, chunk->string_type, jfr_varint(cursor));
        if (!entry)
            return span_of("");
        pooled = chunk_cursor(chunk, entry->value);
        cursor = &pooled;
        tag = cursor_byte(cursor);
    }
    if (tag <= STRING_POOLED)
        return span_of("");
    uint64_t count = jfr_small_varint(cursor);
    if (tag > STRING_LATIN1 || count > cursor_left(cursor)) {
        cursor_fail(cursor);
        return span_of("");
    }
    if (!job_within(chunk->job, PROF_LIMIT_STRING, count) || !chunk_revisit(chunk, count))
        return span_of("");
    if (tag == STRING_UTF8)
        return (struct span){(const char *)cursor_take(cursor, count), (size_t)count};
    return read_characters(chunk, cursor, count, tag == STRING_UTF16);
}

/* Where the single value that a field holds or refers to starts; NULL for a plain integer too. */
static const uint8_t *locate(const struct chunk *chunk, const struct record *record, size_t index)
{
    if (index == NO_FIELD || record->type->fields[index].array)
        return NULL;
    if (!record->type->fields[index].is_varint)
        return chunk->bytes.items + record->values[index];
    const struct jfr_field *field = &record->type->fields[index];
    const struct pool_entry *entry =
        field->pooled ? pool_find(chunk, field->type, record->values[index]) : NULL;
    return entry ? entry->value : NULL;
}

void record_locate_many(const struct chunk *chunk, const struct jfr_type *type, const struct record *records,
                        size_t count, size_t index, const uint8_t **places)
{
    const struct jfr_field *field = index == NO_FIELD ? NULL : &type->fields[index];
    bool pooled = field && field->is_varint && field->pooled && field->type->pool;
    struct pool_entry *entries[LOOKUP_BATCH];
    uint64_t keys[LOOKUP_BATCH];
    for (size_t i = 0; pooled && i < count; i++)
        keys[i] = records[i].type == type ? records[i].values[index] : 0;
    if (pooled)
        pool_find_many(chunk->job, field->type->pool, keys, sizeof *keys, count, entries);
    for (size_t i = 0; i < count; i++) {
        bool is_there = records[i].type == type;
        places[i] = !is_there    ? NULL
                    : !pooled    ? locate(chunk, &records[i], index)
                    : entries[i] ? entries[i]->value
                                 : NULL;
        prefetch(places[i]);
    }
}

bool record_at(struct chunk *chunk, const uint8_t *at, const struct jfr_type *type, size_t count,
               struct record *record)
{
    record->type = &chunk->unknown_type;
    record->values[NO_FIELD] = 0;
    if (!at)
        return false;
    struct cursor cursor = chunk_cursor(chunk, at);
    record_read_some(chunk, &cursor, type, MIN(count, type->field_count), record);
    chunk_revisit(chunk, (uint64_t)(cursor.at - at));
    return type->field_count;
}

bool record_struct(struct chunk *chunk, const struct record *record, size_t index, struct record *inner)
{
    return record_at(chunk, locate(chunk, record, index), field_type(chunk, record->type, index), SIZE_MAX,
                     inner);
}

struct span record_text(struct chunk *chunk, const struct record *record, size_t index)
{
    return text_at(chunk, locate(chunk, record, index), field_type(chunk, record->type, index));
}

struct span text_at(struct chunk *chunk, const uint8_t *at, const struct jfr_type *type)
{
    for (unsigned depth = 0; at && depth < DEEPEST; depth++) {
        struct cursor cursor = chunk_cursor(chunk, at);
        if (type->encoding == JFR_STRING)
            return jfr_read_string(chunk, &cursor);
        if (!type->field_count || type->fields[0].array)
            break;
        if (type->fields[0].pooled) {
            const struct pool_entry *entry = pool_find(chunk, type->fields[0].type, jfr_varint(&cursor));
            at = entry ? entry->value : NULL;
        }
        type = type->fields[0].type;
    }
    return span_of("");
}

double record_real(const struct chunk *chunk, const struct record *record, size_t index)
{
    const uint8_t *at = locate(chunk, record, index);
    enum encoding encoding = at ? record->type->fields[index].type->encoding : JFR_UNKNOWN;
    if (encoding != JFR_FLOAT && encoding != JFR_DOUBLE)
        return (double)record_integer(chunk, record, index);
    struct cursor cursor = chunk_cursor(chunk, at);
    if (encoding == JFR_FLOAT)
        return (union {
                   uint32_t bits;
                   float value;
               }){(uint32_t)cursor_big_endian(&cursor, 4)}
            .value;
    return (union {
               uint64_t bits;
               double value;
           }){cursor_big_endian(&cursor, 8)}
        .value;
}

int64_t record_other_integer(const struct chunk *chunk, const struct record *record, size_t index)
{
    const struct jfr_field *field = &record->type->fields[index];
    enum encoding encoding = field->array || field->pooled ? JFR_UNKNOWN : field->type->encoding;
    uint64_t value = record->values[index];
    if (encoding == JFR_FLOAT || encoding == JFR_DOUBLE)
        return real_to_integer(record_real(chunk, record, index));
    if (encoding == JFR_BYTE)
        return value < chunk->bytes.count ? (int8_t)chunk->bytes.items[value] : 0;
    return encoding == JFR_SHORT ? (int16_t)value : encoding == JFR_CHAR ? (uint16_t)value : 0;
}

int64_t real_to_integer(double value)
{
    return value >= 0x1p63 ? INT64_MAX : value > -0x1p63 ? (int64_t)value : value < 0 ? INT64_MIN : 0;
}

#include "jfr/skip.h"

/* Real types nest three deep; a type that holds itself would go on for ever. */
enum { DEEPEST = 32 };

ALWAYS_INLINE void skip_string(const struct chunk *chunk, struct cursor *cursor)
{
    uint8_t tag = cursor_byte(cursor);
    uint64_t count = tag > STRING_EMPTY ? jfr_small_varint(cursor) : 0;
    if (tag == STRING_UTF8 || tag == STRING_LATIN1)
        cursor_take(cursor, count);
    else if (tag == STRING_UTF16)
        skip_varints(&chunk->scanner, cursor, count);
    else if (tag > STRING_LATIN1)
        cursor_fail(cursor);
}

static const uint8_t *end_of_values(const struct chunk *chunk, const uint8_t *at, const uint8_t *end,
                                    const struct jfr_type *type, uint64_t count, unsigned depth);

ALWAYS_INLINE void skip_field(const struct chunk *chunk, struct cursor *cursor, const struct jfr_field *field,
                              unsigned depth)
{
    const struct jfr_type *type = field->type;
    if (field->is_byte) {
        cursor_take(cursor, 1);
    } else if (field->is_varint) {
        jfr_small_varint(cursor);
    } else if (type->encoding == JFR_STRING && !field->array) {
        skip_string(chunk, cursor);
    } else {
        uint64_t count = field->array ? jfr_varint(cursor) : 1, varints = field->pooled ? 1 : type->varints;
        if (varints && count <= cursor_left(cursor))
            skip_varints(&chunk->scanner, cursor, count * varints);
        else if (count)
            cursor_move(cursor, end_of_values(chunk, cursor->at, cursor->end, type, count, depth + 1));
    }
}

ALWAYS_INLINE void skip_struct(const struct chunk *chunk, struct cursor *cursor, const struct jfr_type *type,
                               unsigned depth)
{
    size_t first = type->leading_varints > 1 ? type->leading_varints : 0;
    if (first)
        skip_varints(&chunk->scanner, cursor, first);
    for (size_t i = first; i < type->field_count && !cursor->failed; i++)
        skip_field(chunk, cursor, &type->fields[i], depth);
}

/* Every value takes a byte at least, so the work is bounded by the bytes. */
static const uint8_t *end_of_values(const struct chunk *chunk, const uint8_t *at, const uint8_t *end,
                                    const struct jfr_type *type, uint64_t count, unsigned depth)
{
    struct cursor cursor = {at, end, false};
    if (count > cursor_left(&cursor) || depth > DEEPEST || type->encoding == JFR_UNKNOWN) {
        cursor_fail(&cursor);
    } else if (type->varints) {
        skip_varints(&chunk->scanner, &cursor, count * type->varints);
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
    return cursor.failed ? NULL : cursor.at;
}

const uint8_t *jfr_end_of_values(const struct chunk *chunk, const uint8_t *at, const uint8_t *end,
                                 const struct jfr_type *type, uint64_t count)
{
    return end_of_values(chunk, at, end, type, count, 0);
}

const uint8_t *jfr_end_of_field(const struct chunk *chunk, const uint8_t *at, const uint8_t *end,
                                const struct jfr_field *field)
{
    struct cursor cursor = {at, end, false};
    skip_field(chunk, &cursor, field, 0);
    return cursor.failed ? NULL : cursor.at;
}

void jfr_list_entries(const struct chunk *chunk, struct cursor *from, const struct jfr_type *type,
                      uint64_t count, jfr_pool *pool)
{
    enum { AT_ONCE = 64 };
    struct cursor cursor = *from;
    while (count && !cursor.failed && vec_reserve(chunk->job, pool, MIN(count, AT_ONCE))) {
        struct pool_entry *entry = pool->items + pool->count, *end = entry + MIN(count, AT_ONCE);
        count -= MIN(count, AT_ONCE);
        for (; entry < end && !cursor.failed; entry++) {
            entry->key = jfr_varint(&cursor);
            entry->value = cursor.at;
            if (type->encoding == JFR_STRUCT)
                skip_struct(chunk, &cursor, type, 0);
            else
                jfr_skip_values(chunk, &cursor, type, 1);
        }
        pool->count = (size_t)(entry - pool->items);
    }
    *from = cursor;
}

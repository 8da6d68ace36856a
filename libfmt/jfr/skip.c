#include "jfr/skip.h"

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
    else if (type->encoding == JFR_BYTE || type->encoding == JFR_BOOLEAN)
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

void jfr_skip_field(const struct chunk *chunk, struct cursor *cursor, const struct jfr_field *field)
{
    skip_field(chunk, cursor, field, 0);
}

void jfr_list_entries(const struct chunk *chunk, struct cursor *from, const struct jfr_type *type,
                      uint64_t count, jfr_pool *pool)
{
    struct cursor cursor = *from;
    for (; count && !cursor.failed && vec_reserve(chunk->job, pool, 1); count--) {
        uint64_t key = jfr_varint(&cursor);
        pool->items[pool->count++] = (struct pool_entry){key, cursor.at};
        if (type->encoding == JFR_STRUCT)
            skip_struct(chunk, &cursor, type, 0);
        else
            cursor = skip_values(chunk, cursor, type, 1, 0);
    }
    *from = cursor;
}

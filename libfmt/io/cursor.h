/* Bounds-checked reading from memory. After a failure every read gives 0, so check once per record. */
#ifndef IO_CURSOR_H
#define IO_CURSOR_H

#include "core/text.h"

struct cursor {
    const uint8_t *at, *end;
    bool failed;
};

static inline struct cursor cursor_over(const void *data, size_t length)
{
    return (struct cursor){data, (const uint8_t *)data + length, false};
}

static inline size_t cursor_left(const struct cursor *cursor)
{
    return (size_t)(cursor->end - cursor->at);
}

static inline struct span span_of_cursor(struct cursor cursor)
{
    return (struct span){(const char *)cursor.at, cursor_left(&cursor)};
}

/* Leaves `at` where the failure was met. */
static inline void cursor_fail(struct cursor *cursor)
{
    cursor->failed = true;
    cursor->end = cursor->at;
}

/*
 * Takes the result of a call that gives a place, or NULL for a failure. A cursor that is not itself passed to
 * such calls can stay in registers.
 */
static inline void cursor_move(struct cursor *cursor, const uint8_t *place)
{
    cursor->at = place ? place : cursor->end;
    cursor->failed |= !place;
}

/* Borrows the next `length` bytes, or returns NULL. */
static inline const uint8_t *cursor_take(struct cursor *cursor, uint64_t length)
{
    if (length > cursor_left(cursor)) {
        cursor_fail(cursor);
        return NULL;
    }
    cursor->at += length;
    return cursor->at - length;
}

static inline uint8_t cursor_byte(struct cursor *cursor)
{
    const uint8_t *byte = cursor_take(cursor, 1);
    return byte ? *byte : 0;
}

static inline uint64_t cursor_big_endian(struct cursor *cursor, size_t size)
{
    const uint8_t *bytes = cursor_take(cursor, size);
    uint64_t value = 0;
    for (size_t i = 0; bytes && i < size; i++)
        value = value << 8 | bytes[i];
    return value;
}

static inline uint64_t cursor_little_endian(struct cursor *cursor, size_t size)
{
    const uint8_t *bytes = cursor_take(cursor, size);
    uint64_t value = 0;
    for (size_t i = size; bytes && i > 0; i--)
        value = value << 8 | bytes[i - 1];
    return value;
}

ALWAYS_INLINE uint64_t load_word(const void *at)
{
    uint64_t word;
    memcpy(&word, at, sizeof word);
    return le64toh(word);
}

enum { VARINT_SIZE = 10 };

/* LEB128, as protobuf has it. */
ALWAYS_INLINE uint64_t cursor_varint(struct cursor *cursor)
{
    if (cursor->at < cursor->end && *cursor->at < 0x80)
        return *cursor->at++;
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && cursor->at < cursor->end; shift += 7) {
        uint8_t byte = *cursor->at++;
        value |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80)
            return value;
    }
    cursor_fail(cursor);
    return 0;
}

/* The same, for ids, whose lengths of one to three bytes vary too much to be worth branching on. */
ALWAYS_INLINE uint64_t cursor_mixed_varint(struct cursor *cursor)
{
    uint64_t word = cursor_left(cursor) < sizeof word ? UINT64_MAX : load_word(cursor->at),
             ends = ~word & 0x808080;
    if (!ends)
        return cursor_varint(cursor);
    cursor->at += __builtin_ctzll(ends) / 8 + 1;
    word &= ends ^ (ends - 1);
    return (word & 0x7F) | (word >> 1 & 0x3F80) | (word >> 2 & 0x1FC000);
}

/* Needs room for VARINT_SIZE bytes. Returns the end. */
ALWAYS_INLINE uint8_t *put_varint(uint8_t *out, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *out++ = (uint8_t)(value | 0x80);
    *out++ = (uint8_t)value;
    return out;
}

static inline size_t varint_size(uint64_t value)
{
    return (size_t)(70 - __builtin_clzll(value | 1)) / 7;
}

static inline bool bytes_add_varint(struct job *job, byte_vec *bytes, uint64_t value)
{
    if (!vec_reserve(job, bytes, VARINT_SIZE))
        return false;
    bytes->count = (size_t)(put_varint(bytes->items + bytes->count, value) - bytes->items);
    return true;
}

static inline uint64_t zigzag(int64_t value)
{
    return (uint64_t)value << 1 ^ (uint64_t)(value >> 63);
}

static inline int64_t unzigzag(uint64_t value)
{
    return (int64_t)(value >> 1 ^ -(value & 1));
}

#endif

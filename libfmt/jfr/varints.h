/* JFR's integers: seven bits a byte, low group first, except that a ninth byte gives all eight and ends it.
 */
#ifndef JFR_VARINTS_H
#define JFR_VARINTS_H

#include "io/cursor.h"

enum { JFR_VARINT_SIZE = 9 };

#define HIGH_BITS UINT64_C(0x8080808080808080)

/* The top bit of each of a word's bytes, as the low eight bits. */
ALWAYS_INLINE uint64_t gather_high_bits(uint64_t word)
{
    return (word & HIGH_BITS) * 0x0002040810204081 >> 56;
}

/* Needs JFR_VARINT_SIZE readable bytes. Returns the end. Lengths vary too much to be worth branching on. */
ALWAYS_INLINE const uint8_t *jfr_varint_unchecked(const uint8_t *at, uint64_t *value)
{
    uint64_t word = load_word(at), ends = ~word & HIGH_BITS;
    word &= (ends ^ (ends - 1)) & ~HIGH_BITS;
    word = (word & 0x007F007F007F007F) | (word & 0x7F007F007F007F00) >> 1;
    word = (word & 0x00003FFF00003FFF) | (word & 0x3FFF00003FFF0000) >> 2;
    *value = (word & 0x0FFFFFFF) | (word >> 32) << 28;
    if (__builtin_expect(ends != 0, 1))
        return at + (__builtin_ctzll(ends) >> 3) + 1;
    *value |= (uint64_t)at[8] << 56;
    return at + 9;
}

ALWAYS_INLINE uint64_t jfr_varint(struct cursor *cursor)
{
    uint64_t value;
    /* With fewer than nine bytes, JFR's varints are protobuf's. */
    if (__builtin_expect(cursor_left(cursor) < JFR_VARINT_SIZE, 0))
        return cursor_varint(cursor);
    cursor->at = jfr_varint_unchecked(cursor->at, &value);
    return value;
}

/* For those that have one byte as a rule. */
ALWAYS_INLINE uint64_t jfr_small_varint(struct cursor *cursor)
{
    return cursor->at < cursor->end && *cursor->at < 0x80 ? *cursor->at++ : jfr_varint(cursor);
}

/* Needs room for JFR_VARINT_SIZE bytes. Returns the end. */
ALWAYS_INLINE uint8_t *put_jfr_varint(uint8_t *out, uint64_t value)
{
    for (int i = 0; i < 8 && value >= 0x80; i++, value >>= 7)
        *out++ = (uint8_t)(value | 0x80);
    *out++ = (uint8_t)value;
    return out;
}

/* Most of a recording is stack traces, which are stepped over far more than they are read.
 * Returns where the varints end, or NULL if that is not by `end`. */
typedef const uint8_t *jfr_skip_fn(const uint8_t *at, const uint8_t *end, uint64_t count);

/*
 * Needs JFR_VARINT_SIZE readable bytes for each, and READ_AHEAD more. Returns the end. It changes no value
 * past `count`.
 */
typedef const uint8_t *jfr_read_fn(const uint8_t *at, size_t count, uint64_t *values);
enum { READ_AHEAD = 64 };

/*
 * Lists the offset after each byte that has no high bit, for `length` bytes and fewer than READ_AHEAD more,
 * which must all be readable. Returns how many. `ends` needs room for `length` and twice READ_AHEAD.
 */
typedef size_t jfr_list_fn(const uint8_t *at, size_t length, uint8_t *ends);

struct varint_scanner {
    jfr_skip_fn *step_over;
    jfr_read_fn *read;
    jfr_list_fn *list_ends;
};

ALWAYS_INLINE void skip_varints(const struct varint_scanner *scanner, struct cursor *cursor, uint64_t count)
{
    cursor_move(cursor, scanner->step_over(cursor->at, cursor->end, count));
}

/* The scanners that this CPU can run, from the quickest to the portable one. NULL past that. */
const struct varint_scanner *jfr_scanner(size_t rank);

#endif

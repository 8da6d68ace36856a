/* JFR's integers: seven bits a byte, low group first, except that a ninth byte gives all eight and ends it.
 */
#ifndef FORMATS_JFR_VARINTS_H
#define FORMATS_JFR_VARINTS_H

#include "io/cursor.h"

enum { JFR_VARINT_SIZE = 9 };

/* Needs JFR_VARINT_SIZE readable bytes. Returns the end. */
ALWAYS_INLINE const uint8_t *jfr_varint_unchecked(const uint8_t *at, uint64_t *value)
{
    uint64_t sum = 0;
#pragma GCC unroll 8
    for (unsigned i = 0; i < 8; i++) {
        sum |= (uint64_t)(at[i] & 0x7F) << 7 * i;
        if (at[i] < 0x80) {
            *value = sum;
            return at + i + 1;
        }
    }
    *value = sum | (uint64_t)at[8] << 56;
    return at + 9;
}

uint64_t jfr_varint_near_end(struct cursor *cursor);

ALWAYS_INLINE uint64_t jfr_varint(struct cursor *cursor)
{
    uint64_t value;
    if (__builtin_expect(cursor_left(cursor) < JFR_VARINT_SIZE, 0))
        return jfr_varint_near_end(cursor);
    cursor->at = jfr_varint_unchecked(cursor->at, &value);
    return value;
}

/* Needs room for JFR_VARINT_SIZE bytes. Returns the end. */
ALWAYS_INLINE uint8_t *put_jfr_varint(uint8_t *out, uint64_t value)
{
    for (int i = 0; i < 8 && value >= 0x80; i++, value >>= 7)
        *out++ = (uint8_t)(value | 0x80);
    *out++ = (uint8_t)value;
    return out;
}

/* Most of a recording is stack traces, which are stepped over far more than they are read. */
typedef void jfr_skip_fn(struct cursor *cursor, uint64_t count);

void jfr_skip_portable(struct cursor *cursor, uint64_t count);
/* The quickest way that this CPU has. */
jfr_skip_fn *jfr_choose_skip(void);

#endif

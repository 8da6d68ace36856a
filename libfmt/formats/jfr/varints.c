#include "formats/jfr/varints.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

enum { BLOCK = 64 };

uint64_t jfr_varint_near_end(struct cursor *cursor)
{
    uint8_t padded[JFR_VARINT_SIZE] = {0};
    uint64_t value;
    memcpy(padded, cursor->at, cursor_left(cursor));
    return cursor_take(cursor, (uint64_t)(jfr_varint_unchecked(padded, &value) - padded)) ? value : 0;
}

/*
 * Counts the bytes that end a varint, a block at a time. `high_bits` gathers a block's top bits, and
 * `keep_from` clears all set bits below the nth.
 */
ALWAYS_INLINE void skip_by_blocks(struct cursor *cursor, uint64_t count,
                                  uint64_t (*high_bits)(const uint8_t *),
                                  uint64_t (*keep_from)(uint64_t bits, uint64_t n))
{
    const uint8_t *at = cursor->at;
    while (count && cursor->end - at >= BLOCK + JFR_VARINT_SIZE) {
        __builtin_prefetch(at + MIN(cursor->end - at, 1024));
        uint64_t more = high_bits(at), ends = ~more;
        /* Eight set bits in a row start a varint whose last byte can look like any other. */
        uint64_t eight = more & more >> 1;
        eight &= eight >> 2;
        eight &= eight >> 4;
        ends &= (eight & -eight) - 1;
        uint64_t found = (uint64_t)__builtin_popcountll(ends);
        if (found >= count) {
            cursor->at = at + __builtin_ctzll(keep_from(ends, count - 1)) + 1;
            return;
        }
        if (__builtin_expect(eight != 0, 0)) {
            at += __builtin_ctzll(eight) + JFR_VARINT_SIZE;
            found++;
        } else {
            at += BLOCK - __builtin_clzll(ends);
        }
        count -= found;
    }
    cursor->at = at;
    for (; count && !cursor->failed; count--)
        jfr_varint(cursor);
}

/* `deposit` spreads a pattern's low bits over the set bits of a mask. */
ALWAYS_INLINE size_t fourths_by_blocks(struct cursor cursor, size_t count, uint16_t *offsets,
                                       uint64_t (*high_bits)(const uint8_t *),
                                       uint64_t (*deposit)(uint64_t pattern, uint64_t mask))
{
    size_t found = 0;
    unsigned varints = 0;
    for (size_t block = 0;
         found < count && block < count * 4 * JFR_VARINT_SIZE && cursor_left(&cursor) >= block + 2 * BLOCK;
         block += BLOCK) {
        uint64_t ends = ~high_bits(cursor.at + block),
                 fourths = deposit(0x8888888888888888 >> varints % 4, ends);
        varints += (unsigned)__builtin_popcountll(ends);
/* Writing a fixed number, some of no use, is quicker than a loop whose end is hard to predict. */
#pragma GCC unroll 16
        for (size_t i = 0; i < BLOCK / 4; i++, fourths &= fourths - 1)
            offsets[found + i] = (uint16_t)(block + 1 + (size_t)__builtin_ctzll(fourths | UINT64_C(1) << 63));
        found = varints / 4;
    }
    return found;
}

ALWAYS_INLINE uint64_t high_bits_portable(const uint8_t *at)
{
    uint64_t bits = 0;
    for (size_t i = 0; i < BLOCK; i += 8)
        bits |= gather_high_bits(load_word(at + i)) << i;
    return bits;
}

ALWAYS_INLINE uint64_t keep_from_portable(uint64_t bits, uint64_t n)
{
    for (; n; n--)
        bits &= bits - 1;
    return bits;
}

ALWAYS_INLINE uint64_t deposit_portable(uint64_t pattern, uint64_t mask)
{
    uint64_t bits = 0;
    for (; mask; mask &= mask - 1, pattern >>= 1)
        bits |= mask & -mask & -(pattern & 1);
    return bits;
}

static size_t fourths_portable(struct cursor cursor, size_t count, uint16_t *offsets)
{
    return fourths_by_blocks(cursor, count, offsets, high_bits_portable, deposit_portable);
}

static void skip_portable(struct cursor *cursor, uint64_t count)
{
    skip_by_blocks(cursor, count, high_bits_portable, keep_from_portable);
}

const struct varint_scanner jfr_portable_scanner = {skip_portable, fourths_portable};

#ifdef __x86_64__
#define AVX2 __attribute__((target("avx2,bmi,bmi2,popcnt")))

AVX2 ALWAYS_INLINE uint64_t high_bits_avx2(const uint8_t *at)
{
    uint32_t low = (uint32_t)_mm256_movemask_epi8(_mm256_loadu_si256((const __m256i *)at));
    uint32_t high = (uint32_t)_mm256_movemask_epi8(_mm256_loadu_si256((const __m256i *)at + 1));
    return (uint64_t)high << 32 | low;
}

AVX2 ALWAYS_INLINE uint64_t keep_from_bmi2(uint64_t bits, uint64_t n)
{
    return _pdep_u64(UINT64_MAX << n, bits);
}

AVX2 ALWAYS_INLINE uint64_t deposit_bmi2(uint64_t pattern, uint64_t mask)
{
    return _pdep_u64(pattern, mask);
}

AVX2 static size_t fourths_avx2(struct cursor cursor, size_t count, uint16_t *offsets)
{
    return fourths_by_blocks(cursor, count, offsets, high_bits_avx2, deposit_bmi2);
}

AVX2 static void skip_avx2(struct cursor *cursor, uint64_t count)
{
    skip_by_blocks(cursor, count, high_bits_avx2, keep_from_bmi2);
}
#endif

struct varint_scanner jfr_choose_scanner(void)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2"))
        return (struct varint_scanner){skip_avx2, fourths_avx2};
#endif
    return jfr_portable_scanner;
}

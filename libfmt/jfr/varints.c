#include "jfr/varints.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

/* Blocks overlap, so that each varint that starts in one lies in it whole. */
enum { BLOCK = 64, STRIDE = BLOCK - 8 };

struct cursor jfr_varint_near_end(struct cursor cursor, uint64_t *value)
{
    /* With fewer than nine bytes, JFR's varints are protobuf's. */
    *value = cursor_varint(&cursor);
    return cursor;
}

/* The bits at which eight set bits in a row start. */
ALWAYS_INLINE uint64_t eight_in_a_row(uint64_t bits)
{
    bits &= bits >> 1;
    bits &= bits >> 2;
    return bits & bits >> 4;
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
    while (count && cursor->end - at >= BLOCK) {
        __builtin_prefetch(at + MIN(cursor->end - at, 2048));
        uint64_t more = high_bits(at), ends = ~more & UINT64_MAX >> (BLOCK - STRIDE);
        /* Such a varint's last byte looks like any other. */
        uint64_t longest = eight_in_a_row(more) & more >> 8;
        ends &= (longest & -longest) - 1;
        uint64_t found = (uint64_t)__builtin_popcountll(ends);
        if (found >= count) {
            cursor->at = at + __builtin_ctzll(keep_from(ends, count - 1)) + 1;
            return;
        }
        count -= found;
        if (__builtin_expect(longest != 0, 0)) {
            cursor->at = at += __builtin_ctzll(longest) + JFR_VARINT_SIZE;
            count--;
        } else {
            at += STRIDE;
        }
    }
    while (at > cursor->at && at[-1] >= 0x80)
        at--;
    for (cursor->at = at; count && !cursor->failed; count--)
        jfr_varint(cursor);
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

static void skip_portable(struct cursor *cursor, uint64_t count)
{
    skip_by_blocks(cursor, count, high_bits_portable, keep_from_portable);
}

static const uint8_t *read_portable(const uint8_t *at, size_t count, uint64_t *values)
{
    for (size_t i = 0; i < count; i++)
        at = jfr_varint_unchecked(at, &values[i]);
    return at;
}

const struct varint_scanner jfr_portable_scanner = {skip_portable, read_portable};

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

AVX2 static void skip_avx2(struct cursor *cursor, uint64_t count)
{
    skip_by_blocks(cursor, count, high_bits_avx2, keep_from_bmi2);
}

/* With all the ends known at once, no varint waits for the one before it. */
AVX2 static const uint8_t *read_avx2(const uint8_t *at, size_t count, uint64_t *values)
{
    uint64_t more = high_bits_avx2(at), longest = eight_in_a_row(more), start = 0;
    uint64_t ends = ~more & ((longest & -longest) - 1);
    if ((size_t)__builtin_popcountll(ends) < count)
        return read_portable(at, count, values);
    for (size_t i = 0; i < count; i++, ends &= ends - 1) {
        uint64_t end = _tzcnt_u64(ends) + 1;
        values[i] = _pext_u64(load_word(at + start), _bzhi_u64(~HIGH_BITS, (unsigned)(end - start) * 8));
        start = end;
    }
    return at + start;
}
#endif

struct varint_scanner jfr_choose_scanner(void)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2"))
        return (struct varint_scanner){skip_avx2, read_avx2};
#endif
    return jfr_portable_scanner;
}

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

void jfr_skip_portable(struct cursor *cursor, uint64_t count)
{
    skip_by_blocks(cursor, count, high_bits_portable, keep_from_portable);
}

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
#endif

jfr_skip_fn *jfr_choose_skip(void)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2"))
        return skip_avx2;
#endif
    return jfr_skip_portable;
}

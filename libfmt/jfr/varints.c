#include "jfr/varints.h"

#include "core/index.h"

#ifdef __x86_64__
#include <immintrin.h>
#elif defined(__aarch64__) && defined(__ARM_NEON) && !defined(__AARCH64EB__)
#define HAS_NEON
#include <arm_neon.h>
#endif

/* Blocks overlap, so that each varint that starts in one lies in it whole. */
enum { BLOCK = 64, STRIDE = BLOCK - 8 };

/* The bits at which eight set bits in a row start. */
ALWAYS_INLINE uint64_t eight_in_a_row(uint64_t bits)
{
    bits &= bits >> 1;
    bits &= bits >> 2;
    return bits & bits >> 4;
}

/* `at` can be inside a varint, which starts no earlier than `start`. */
static const uint8_t *skip_one_by_one(const uint8_t *start, const uint8_t *at, const uint8_t *end,
                                      uint64_t count)
{
    while (at > start && at[-1] >= 0x80)
        at--;
    struct cursor cursor = {at, end, false};
    for (; count && !cursor.failed; count--)
        jfr_varint(&cursor);
    return cursor.failed ? NULL : cursor.at;
}

/*
 * Counts the bytes that end a varint, a block at a time. `high_bits` gathers a block's top bits, and
 * `keep_from` clears all set bits below the nth.
 */
ALWAYS_INLINE const uint8_t *skip_by_blocks(const uint8_t *start, const uint8_t *end, uint64_t count,
                                            uint64_t (*high_bits)(const uint8_t *),
                                            uint64_t (*keep_from)(uint64_t bits, uint64_t n))
{
    const uint8_t *at = start;
    while (count && end - at >= BLOCK) {
        prefetch_past(at, 2048);
        uint64_t more = high_bits(at), ends = ~more & UINT64_MAX >> (BLOCK - STRIDE);
        /* Such a varint's last byte looks like any other. */
        uint64_t longest = eight_in_a_row(more) & more >> 8;
        if (__builtin_expect(longest != 0, 0)) {
            ends &= longest ^ (longest - 1);
            uint64_t before = (uint64_t)__builtin_popcountll(ends);
            if (before >= count)
                return at + __builtin_ctzll(keep_from(ends, count - 1)) + 1;
            start = at += __builtin_ctzll(longest) + JFR_VARINT_SIZE;
            count -= before + 1;
            continue;
        }
        uint64_t found = (uint64_t)__builtin_popcountll(ends);
        if (found >= count)
            return at + __builtin_ctzll(keep_from(ends, count - 1)) + 1;
        count -= found;
        at += STRIDE;
    }
    return skip_one_by_one(start, at, end, count);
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

static const uint8_t *skip_portable(const uint8_t *at, const uint8_t *end, uint64_t count)
{
    return skip_by_blocks(at, end, count, high_bits_portable, keep_from_portable);
}

static const uint8_t *read_portable(const uint8_t *at, size_t count, uint64_t *values)
{
    for (size_t i = 0; i < count; i++)
        at = jfr_varint_unchecked(at, &values[i]);
    return at;
}

/* With all the ends known at once, no varint waits for the one before it. `decode` takes up to eight bytes.
 */
ALWAYS_INLINE const uint8_t *read_block(const uint8_t *at, size_t count, uint64_t *values,
                                        uint64_t (*high_bits)(const uint8_t *),
                                        uint64_t (*decode)(const uint8_t *, uint64_t length))
{
    uint64_t more = high_bits(at), longest = eight_in_a_row(more), start = 0;
    uint64_t ends = ~more & ((longest & -longest) - 1);
    if ((size_t)__builtin_popcountll(ends) < count)
        return read_portable(at, count, values);
    for (size_t i = 0; i < count; i++, ends &= ends - 1) {
        uint64_t end = (uint64_t)__builtin_ctzll(ends) + 1;
        values[i] = decode(at + start, end - start);
        start = end;
    }
    return at + start;
}

/* For each mask of eight bits: the positions of those that are set, from 1, a byte for each. */
#define POSITION(bits, i)                                                                                    \
    ((uint64_t)((bits) >> (i)&1) * ((i) + 1) << 8 * __builtin_popcount((bits) % (1 << (i))))
#define POSITIONS(bits)                                                                                      \
    (POSITION(bits, 0) | POSITION(bits, 1) | POSITION(bits, 2) | POSITION(bits, 3) | POSITION(bits, 4) |     \
     POSITION(bits, 5) | POSITION(bits, 6) | POSITION(bits, 7))
#define POSITIONS_4(bits) POSITIONS(bits), POSITIONS((bits) + 1), POSITIONS((bits) + 2), POSITIONS((bits) + 3)
#define POSITIONS_16(bits)                                                                                   \
    POSITIONS_4(bits), POSITIONS_4((bits) + 4), POSITIONS_4((bits) + 8), POSITIONS_4((bits) + 12)
#define POSITIONS_64(bits)                                                                                   \
    POSITIONS_16(bits), POSITIONS_16((bits) + 16), POSITIONS_16((bits) + 32), POSITIONS_16((bits) + 48)
static const uint64_t positions[256] = {POSITIONS_64(0), POSITIONS_64(64), POSITIONS_64(128),
                                        POSITIONS_64(192)};

ALWAYS_INLINE size_t list_by_blocks(const uint8_t *at, size_t length, uint8_t *ends,
                                    uint64_t (*high_bits)(const uint8_t *))
{
    uint64_t offsets = 0;
    size_t count = 0;
    for (const uint8_t *end = at + length; at < end; at += BLOCK) {
        uint64_t bits = ~high_bits(at);
#pragma GCC unroll 8
        for (int i = 0; i < 8; i++, bits >>= 8, offsets += 0x0808080808080808) {
            uint64_t word = htole64(positions[bits & 0xFF] + offsets);
            memcpy(ends + count, &word, sizeof word);
            count += (size_t)__builtin_popcountll(bits & 0xFF);
        }
    }
    return count;
}

static size_t list_portable(const uint8_t *at, size_t length, uint8_t *ends)
{
    return list_by_blocks(at, length, ends, high_bits_portable);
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

AVX2 static const uint8_t *skip_avx2(const uint8_t *at, const uint8_t *end, uint64_t count)
{
    return skip_by_blocks(at, end, count, high_bits_avx2, keep_from_bmi2);
}

AVX2 ALWAYS_INLINE uint64_t decode_bmi2(const uint8_t *at, uint64_t length)
{
    return _pext_u64(load_word(at), _bzhi_u64(~HIGH_BITS, (unsigned)length * 8));
}

AVX2 static const uint8_t *read_avx2(const uint8_t *at, size_t count, uint64_t *values)
{
    return read_block(at, count, values, high_bits_avx2, decode_bmi2);
}

AVX2 static size_t list_avx2(const uint8_t *at, size_t length, uint8_t *ends)
{
    return list_by_blocks(at, length, ends, high_bits_avx2);
}

#define AVX512 __attribute__((target("avx2,bmi,bmi2,popcnt,avx512f,avx512bw,avx512vbmi,avx512vbmi2")))

AVX512 ALWAYS_INLINE uint64_t high_bits_avx512(const uint8_t *at)
{
    return _mm512_movepi8_mask(_mm512_loadu_si512(at));
}

AVX512 static const uint8_t *skip_avx512(const uint8_t *at, const uint8_t *end, uint64_t count)
{
    return skip_by_blocks(at, end, count, high_bits_avx512, keep_from_bmi2);
}

AVX512 ALWAYS_INLINE __m512i counting_bytes(uint8_t first)
{
    return _mm512_add_epi8(_mm512_set1_epi8((char)first),
                           _mm512_set_epi64(0x3F3E3D3C3B3A3938, 0x3736353433323130, 0x2F2E2D2C2B2A2928,
                                            0x2726252423222120, 0x1F1E1D1C1B1A1918, 0x1716151413121110,
                                            0x0F0E0D0C0B0A0908, 0x0706050403020100));
}

/* On AMD's CPUs, the form that zeroes the other bytes waits for whatever was last put in its register. */
AVX512 ALWAYS_INLINE __m512i pick_bytes(uint64_t bits, __m512i bytes)
{
    return _mm512_mask_compress_epi8(bytes, bits, bytes);
}

/* Moves each of eight varints into a word of its own, and closes the gaps between their groups of 7 bits. */
AVX512 static const uint8_t *read_avx512(const uint8_t *at, size_t count, uint64_t *values)
{
    __m512i bytes = _mm512_loadu_si512(at), places = counting_bytes(0);
    uint64_t more = _mm512_movepi8_mask(bytes), longest = eight_in_a_row(more);
    uint64_t last_end = count - 1 < 8 ? _pdep_u64(UINT64_C(1) << (count - 1), ~more) : 0;
    if (!last_end || (longest & (last_end - 1)))
        return read_avx2(at, count, values);
    __m512i starts = pick_bytes(~more << 1 | 1, places);
    __m512i word_of_byte = _mm512_and_si512(_mm512_srli_epi64(places, 3), _mm512_set1_epi8(7));
    __m512i from = _mm512_add_epi8(_mm512_permutexvar_epi8(word_of_byte, starts),
                                   _mm512_and_si512(places, _mm512_set1_epi8(7)));
    __m512i words = _mm512_permutexvar_epi8(from, bytes), high_bits = _mm512_set1_epi8(-128);
    __m512i ends = _mm512_andnot_si512(words, high_bits);
    words = _mm512_and_si512(_mm512_andnot_si512(high_bits, words),
                             _mm512_xor_si512(ends, _mm512_add_epi64(ends, _mm512_set1_epi8(-1))));
    words = _mm512_madd_epi16(_mm512_maddubs_epi16(_mm512_set1_epi16((short)0x8001), words),
                              _mm512_set1_epi32(0x40000001));
    words = _mm512_or_si512(_mm512_maskz_mov_epi32(0x5555, words),
                            _mm512_slli_epi64(_mm512_srli_epi64(words, 32), 28));
    _mm512_mask_storeu_epi64(values, (__mmask8)_bzhi_u32(0xFF, (unsigned)count), words);
    return at + __builtin_ctzll(last_end) + 1;
}

AVX512 static size_t list_avx512(const uint8_t *at, size_t length, uint8_t *ends)
{
    size_t count = 0;
    for (size_t offset = 0; offset < length; offset += BLOCK) {
        uint64_t bits = ~high_bits_avx512(at + offset);
        _mm512_storeu_si512(ends + count, pick_bytes(bits, counting_bytes((uint8_t)(offset + 1))));
        count += (size_t)__builtin_popcountll(bits);
    }
    return count;
}
#endif

#ifdef HAS_NEON
/*
 * NEON has no instruction that gathers top bits. The load puts bytes 4n to 4n + 3 in lane n of four vectors,
 * the shifts move their top bits into each half of one byte, and the last step keeps one half of each.
 */
ALWAYS_INLINE uint64_t high_bits_neon(const uint8_t *at)
{
    uint8x16x4_t bytes = vld4q_u8(at);
    uint8x16_t low = vsriq_n_u8(bytes.val[1], bytes.val[0], 1);
    uint8x16_t high = vsriq_n_u8(bytes.val[3], bytes.val[2], 1);
    uint8x16_t four = vsriq_n_u8(high, low, 2);
    uint8x16_t twice = vsriq_n_u8(four, four, 4);
    return vget_lane_u64(vreinterpret_u64_u8(vshrn_n_u16(vreinterpretq_u16_u8(twice), 4)), 0);
}

static const uint8_t *skip_neon(const uint8_t *at, const uint8_t *end, uint64_t count)
{
    return skip_by_blocks(at, end, count, high_bits_neon, keep_from_portable);
}

ALWAYS_INLINE uint64_t decode_portable(const uint8_t *at, uint64_t length)
{
    uint64_t value;
    jfr_varint_unchecked(at, &value);
    return value;
}

static const uint8_t *read_neon(const uint8_t *at, size_t count, uint64_t *values)
{
    return read_block(at, count, values, high_bits_neon, decode_portable);
}

static size_t list_neon(const uint8_t *at, size_t length, uint8_t *ends)
{
    return list_by_blocks(at, length, ends, high_bits_neon);
}
#endif

const struct varint_scanner *jfr_scanner(size_t rank)
{
    static const struct varint_scanner all[] = {
#ifdef __x86_64__
        {skip_avx512, read_avx512, list_avx512},
        {skip_avx2, read_avx2, list_avx2},
#elif defined(HAS_NEON)
        {skip_neon, read_neon, list_neon},
#endif
        {skip_portable, read_portable, list_portable}};
#ifdef __x86_64__
    bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2");
    bool has_avx512 = has_avx2 && __builtin_cpu_supports("avx512bw") &&
                      __builtin_cpu_supports("avx512vbmi") && __builtin_cpu_supports("avx512vbmi2");
    rank += !has_avx2 + !has_avx512;
#endif
    return rank < COUNT_OF(all) ? &all[rank] : NULL;
}

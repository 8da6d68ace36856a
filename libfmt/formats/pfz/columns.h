/* How pfz packs a column of 64-bit numbers, and a run of bytes. */
#ifndef FORMATS_PFZ_COLUMNS_H
#define FORMATS_PFZ_COLUMNS_H

#include <zstd.h>

#include "io/cursor.h"

typedef VEC(uint64_t) number_vec;

/* A column's form is a sum of these. */
enum {
    /* Each number is stored as its distance from the one before. */
    FORM_DELTAS = 1,
    /* For noisy numbers: only their rough size goes through zstd, and their low bits are stored as they are.
     */
    FORM_TOKENS = 2,
    FORM_ALL = 3
};

enum { PLAIN_TOKENS = 16 };

/*
 * Splits a number into a token, which compresses well, and `width` middle bits, which are noise. The token
 * holds the number's length, its second highest bit, and its lowest bit, which for a delta is the sign.
 */
ALWAYS_INLINE uint8_t token_of(uint64_t number, unsigned *width)
{
    *width = 0;
    if (number < PLAIN_TOKENS)
        return (uint8_t)number;
    unsigned top = 63 - (unsigned)__builtin_clzll(number);
    *width = top - 2;
    return (uint8_t)(top << 2 | (number >> (top - 1) & 1) << 1 | (number & 1));
}

/* A block may unpack to this many numbers and bytes for each byte of its payload. */
enum { MAX_EXPANSION = 512 };

/* Starts out zeroed. Keeps its memory from block to block. */
struct codec {
    ZSTD_CCtx *packer;
    ZSTD_DCtx *unpacker;
    byte_vec plain, bits;
    uint64_t spent, budget; /* the numbers and bytes of this block so far, and how many may be unpacked */
};

bool stream_pack(struct job *job, struct codec *codec, const byte_vec *plain, int level, byte_vec *out);
/* Overwrites the numbers as it works. */
bool column_pack(struct job *job, struct codec *codec, number_vec *numbers, unsigned form, byte_vec *out);

/* These return false for bad bytes too, without failing the job. */
bool stream_unpack(struct job *job, struct codec *codec, struct cursor *in, byte_vec *plain);
bool column_unpack(struct job *job, struct codec *codec, struct cursor *in, number_vec *numbers);

void codec_free(struct codec *codec);

#endif

#include "formats/pfz/columns.h"

#include <zstd_errors.h>

/* Runs of tokens repeat only by chance, so a higher zstd level costs time and gains nothing on them. */
enum { VARINT_LEVEL = 6, TOKEN_LEVEL = 1 };
enum { WORD = sizeof(uint64_t) };

static bool spend(struct codec *codec, uint64_t amount)
{
    return !__builtin_add_overflow(codec->spent, amount, &codec->spent) && codec->spent <= codec->budget;
}

static bool add_stream(struct job *job, size_t plain_size, const byte_vec *packed, byte_vec *out)
{
    return bytes_add_varint(job, out, plain_size) && bytes_add_varint(job, out, packed->count) &&
           vec_append(job, out, packed->items, packed->count);
}

bool stream_pack(struct job *job, struct codec *codec, const byte_vec *plain, int level, byte_vec *out)
{
    codec->spent += plain->count;
    if (!codec->packer && !(codec->packer = ZSTD_createCCtx()))
        return job_fail_memory(job);
    byte_vec packed = {0};
    if (!vec_reserve(job, &packed, ZSTD_compressBound(plain->count)))
        return false;
    ZSTD_CCtx_setParameter(codec->packer, ZSTD_c_compressionLevel, level);
    ZSTD_CCtx_setParameter(codec->packer, ZSTD_c_checksumFlag, 1);
    packed.count = ZSTD_compress2(codec->packer, packed.items, packed.capacity, plain->items, plain->count);
    if (ZSTD_isError(packed.count))
        job_fail_memory(job);
    else
        add_stream(job, plain->count, packed.count < plain->count ? &packed : plain, out);
    vec_free(&packed);
    return job_ok(job);
}

/* Leaves WORD zeros after the bytes, so that they can be loaded a word at a time. */
bool stream_unpack(struct job *job, struct codec *codec, struct cursor *in, byte_vec *plain)
{
    uint64_t size = cursor_varint(in), packed_size = cursor_varint(in);
    const uint8_t *packed = cursor_take(in, packed_size);
    plain->count = 0;
    if (in->failed || !spend(codec, size) || !vec_reserve(job, plain, size + WORD))
        return false;
    plain->count = size;
    memset(plain->items + size, 0, WORD);
    if (packed_size == size) {
        memcpy(plain->items, packed, size);
        return true;
    }
    if (!codec->unpacker && !(codec->unpacker = ZSTD_createDCtx()))
        return job_fail_memory(job);
    size_t made = ZSTD_decompressDCtx(codec->unpacker, plain->items, size, packed, packed_size);
    return ZSTD_getErrorCode(made) == ZSTD_error_memory_allocation ? job_fail_memory(job) : made == size;
}

static uint64_t common_factor(uint64_t a, uint64_t b)
{
    while (a) {
        uint64_t rest = b % a;
        b = a;
        a = rest;
    }
    return b;
}

/* Turns numbers into steps from the base, or from each other, in units of the factor. */
static void make_steps(number_vec *numbers, bool deltas, uint64_t *base, uint64_t *factor)
{
    uint64_t *items = numbers->items, from = items[0], unit = 0;
    size_t count = numbers->count;
    for (size_t i = 0; !deltas && i < count; i++)
        from = (int64_t)items[i] < (int64_t)from ? items[i] : from;
    *base = from;
    for (size_t i = 0; i < count; i++) {
        uint64_t step = items[i] - from;
        from = deltas ? items[i] : from;
        items[i] = deltas ? zigzag((int64_t)step) : step;
        if (unit != 1 && step != unit)
            unit = common_factor(unit, deltas && (int64_t)step < 0 ? -step : step);
    }
    *factor = unit;
    for (size_t i = 0; unit > 1 && i < count; i++) {
        uint64_t negative = items[i] & 1;
        items[i] = deltas ? ((items[i] >> 1) + negative) / unit * 2 - negative : items[i] / unit;
    }
}

static bool pack_varints(struct job *job, struct codec *codec, const number_vec *steps, byte_vec *out)
{
    codec->plain.count = 0;
    if (!vec_reserve(job, &codec->plain, steps->count * VARINT_SIZE))
        return false;
    uint8_t *at = codec->plain.items;
    for (size_t i = 0; i < steps->count; i++)
        at = put_varint(at, steps->items[i]);
    codec->plain.count = (size_t)(at - codec->plain.items);
    return stream_pack(job, codec, &codec->plain, VARINT_LEVEL, out);
}

static bool unpack_varints(struct job *job, struct codec *codec, struct cursor *in, number_vec *steps)
{
    if (!stream_unpack(job, codec, in, &codec->plain))
        return false;
    struct cursor plain = cursor_over(codec->plain.items, codec->plain.count);
    for (uint64_t *step = steps->items, *end = step + steps->count; step < end; step++)
        *step = cursor_varint(&plain);
    return !plain.failed && !cursor_left(&plain);
}

static bool pack_tokens(struct job *job, struct codec *codec, const number_vec *steps, byte_vec *out)
{
    byte_vec *tokens = &codec->plain, *bits = &codec->bits;
    tokens->count = bits->count = 0;
    if (!vec_reserve(job, tokens, steps->count) || !vec_reserve(job, bits, (steps->count + 1) * WORD))
        return false;
    uint8_t *token = tokens->items, *at = bits->items;
    uint64_t pending = 0;
    unsigned held = 0;
    for (const uint64_t *step = steps->items, *end = step + steps->count; step < end; step++) {
        uint64_t number = *step;
        unsigned width;
        *token++ = token_of(number, &width);
        uint64_t middle = number >> 1 & ((1ull << width) - 1);
        pending |= middle << held;
        held += width;
        if (held >= 64) {
            memcpy(at, &(uint64_t){htole64(pending)}, WORD);
            at += WORD;
            held -= 64;
            pending = middle >> (width - held);
        }
    }
    memcpy(at, &(uint64_t){htole64(pending)}, WORD);
    tokens->count = steps->count;
    bits->count = (size_t)(at - bits->items) + (held + 7) / 8;
    codec->spent += bits->count;
    return stream_pack(job, codec, tokens, TOKEN_LEVEL, out) && add_stream(job, bits->count, bits, out);
}

static bool unpack_tokens(struct job *job, struct codec *codec, struct cursor *in, number_vec *steps)
{
    if (!stream_unpack(job, codec, in, &codec->plain) || codec->plain.count != steps->count ||
        !stream_unpack(job, codec, in, &codec->bits))
        return false;
    const uint8_t *token = codec->plain.items, *bits = codec->bits.items;
    uint64_t at = 0, size = (uint64_t)codec->bits.count * 8;
    for (uint64_t *step = steps->items, *end = step + steps->count; step < end; step++, token++) {
        if (*token < PLAIN_TOKENS) {
            *step = *token;
            continue;
        }
        unsigned top = *token >> 2, width = top - 2;
        if (width > size - at)
            return false;
        uint64_t word;
        memcpy(&word, bits + at / 8, WORD);
        word = le64toh(word) >> at % 8 | (uint64_t)bits[at / 8 + WORD] << 1 << (63 - at % 8);
        *step = (uint64_t)(2 | (*token >> 1 & 1)) << (top - 1) | (word & ((1ull << width) - 1)) << 1 |
                (*token & 1);
        at += width;
    }
    return true;
}

bool column_pack(struct job *job, struct codec *codec, number_vec *numbers, unsigned form, byte_vec *out)
{
    uint64_t base = 0, factor = 0;
    if (numbers->count)
        make_steps(numbers, form & FORM_DELTAS, &base, &factor);
    codec->spent += numbers->count;
    bytes_add_varint(job, out, numbers->count);
    bytes_add_varint(job, out, zigzag((int64_t)base));
    bytes_add_varint(job, out, factor);
    if (factor && bytes_add_varint(job, out, form))
        (form & FORM_TOKENS ? pack_tokens : pack_varints)(job, codec, numbers, out);
    return job_ok(job);
}

bool column_unpack(struct job *job, struct codec *codec, struct cursor *in, number_vec *numbers)
{
    uint64_t count = cursor_varint(in), base = (uint64_t)unzigzag(cursor_varint(in));
    uint64_t factor = cursor_varint(in), form = factor ? cursor_varint(in) : 0;
    numbers->count = 0;
    if (in->failed || form > FORM_ALL || !spend(codec, count) || !vec_reserve(job, numbers, count))
        return false;
    numbers->count = count;
    uint64_t *items = numbers->items;
    if (!factor)
        memset(items, 0, count * sizeof *items);
    else if (!(form & FORM_TOKENS ? unpack_tokens : unpack_varints)(job, codec, in, numbers))
        return false;
    if (form & FORM_DELTAS)
        for (size_t i = 0; i < count; i++)
            items[i] = base += (uint64_t)unzigzag(items[i]) * factor;
    else if (base || factor > 1)
        for (size_t i = 0; i < count; i++)
            items[i] = base + items[i] * factor;
    return true;
}

void codec_free(struct codec *codec)
{
    ZSTD_freeCCtx(codec->packer);
    ZSTD_freeDCtx(codec->unpacker);
    vec_free(&codec->plain);
    vec_free(&codec->bits);
}

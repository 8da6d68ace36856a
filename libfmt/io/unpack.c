/* The wrappers that an input can come in: gzip, zstd and UTF-16 here, and the rest in archive.c. */
#include "io/unpack.h"

#include <isa-l/igzip_lib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "io/archive.h"

enum { TAR_HEADER_SIZE = 512 };

bool unpack_fail_cut(prof_source *from, const char *name)
{
    return job_fail_at(from->job, PROF_ERR_TRUNCATED, source_offset(from), "the %s data is cut short", name);
}

bool unpack_fail_damaged(prof_source *from, const char *name, const char *cause)
{
    return job_fail_at(from->job, PROF_ERR_CORRUPT, source_offset(from), "the %s data is damaged: %s", name,
                       cause);
}

struct gzip {
    bool inside_member;
    struct inflate_state inflate;
};

static bool is_gzip(struct span head)
{
    return span_starts(head, "\x1F\x8B");
}

/* Between members. Zeros, as tar and block devices pad with, may follow the last one. */
static bool start_member(prof_source *from, struct gzip *gzip)
{
    struct span head = source_peek(from, 2);
    for (; head.length && !head.text[0]; head = source_peek(from, 2))
        source_consume(from, 1);
    if (!head.length)
        return false;
    if (!is_gzip(head))
        return unpack_fail_damaged(from, "gzip", "other bytes follow its end");
    /* ISA-L cannot take up a header again where a buffer cut it. */
    source_peek(from, 64 << 10);
    isal_inflate_init(&gzip->inflate);
    gzip->inflate.crc_flag = ISAL_GZIP;
    gzip->inside_member = true;
    return true;
}

static size_t decode_gzip(prof_source *from, void *state, uint8_t *out, size_t size)
{
    struct gzip *gzip = state;
    struct inflate_state *inflate = &gzip->inflate;
    while (gzip->inside_member || start_member(from, gzip)) {
        struct span packed = source_peek(from, 1);
        inflate->next_in = (uint8_t *)packed.text;
        inflate->avail_in = (uint32_t)packed.length;
        inflate->next_out = out;
        inflate->avail_out = (uint32_t)size;
        int code = isal_inflate(inflate);
        if (code == ISAL_INCORRECT_CHECKSUM) {
            unpack_fail_damaged(from, "gzip", "wrong checksum");
            return size - inflate->avail_out;
        }
        if (code != ISAL_DECOMP_OK)
            return unpack_fail_damaged(from, "gzip", "it cannot be decoded");
        /* Not sooner: after an error, ISA-L can leave more input than there was. */
        source_consume(from, packed.length - inflate->avail_in);
        gzip->inside_member = inflate->block_state != ISAL_BLOCK_FINISH;
        if (inflate->avail_out < size)
            return size - inflate->avail_out;
        if (gzip->inside_member && inflate->avail_in == packed.length)
            return unpack_fail_cut(from, "gzip");
    }
    return 0;
}

struct zstd {
    ZSTD_DCtx *context;
    bool inside_frame;
};

static bool is_zstd(struct span head)
{
    bool skippable =
        head.length >= 4 && (head.text[0] & 0xF0) == 0x50 && span_starts(span_from(head, 1), "\x2A\x4D\x18");
    return skippable || span_starts(head, "\x28\xB5\x2F\xFD");
}

static size_t decode_zstd(prof_source *from, void *state, uint8_t *out, size_t size)
{
    struct zstd *zstd = state;
    if (!zstd->context) {
        if (!(zstd->context = ZSTD_createDCtx()))
            return job_fail_memory(from->job);
        /* `zstd --long` needs a large window; it may be as large as the memory limit. */
        ZSTD_bounds bounds = ZSTD_dParam_getBounds(ZSTD_d_windowLogMax);
        int allowed = 63 - __builtin_clzll(job_limit(from->job, PROF_LIMIT_MEMORY) | 1);
        ZSTD_DCtx_setParameter(zstd->context, ZSTD_d_windowLogMax,
                               MAX(MIN(allowed, bounds.upperBound), bounds.lowerBound));
    }
    ZSTD_outBuffer unpacked = {out, size, 0};
    while (!unpacked.pos) {
        struct span window = source_peek(from, 1);
        if (!window.length && !zstd->inside_frame)
            break;
        ZSTD_inBuffer packed = {window.text, window.length, 0};
        size_t code = ZSTD_decompressStream(zstd->context, &unpacked, &packed);
        source_consume(from, packed.pos);
        if (ZSTD_getErrorCode(code) == ZSTD_error_memory_allocation)
            return job_fail_memory(from->job);
        if (ZSTD_getErrorCode(code) == ZSTD_error_frameParameter_windowTooLarge)
            return job_within(from->job, PROF_LIMIT_MEMORY, UINT64_MAX) &&
                   unpack_fail_damaged(from, "zstd", "too large a window");
        if (ZSTD_isError(code))
            return unpack_fail_damaged(from, "zstd", ZSTD_getErrorName(code));
        zstd->inside_frame = code != 0;
        if (!unpacked.pos && !window.length && zstd->inside_frame)
            return unpack_fail_cut(from, "zstd");
    }
    return unpacked.pos;
}

static void release_zstd(void *state)
{
    ZSTD_freeDCtx(((struct zstd *)state)->context);
}

/* iconv would need files that a container may lack, and on macOS another library. */
struct utf16 {
    bool started, big_endian;
    uint8_t text[4096], *at, *end; /* a caller's buffer may be too small for one character */
};

static bool is_utf16(struct span head)
{
    return span_starts(head, "\xFF\xFE") || span_starts(head, "\xFE\xFF");
}

static uint32_t utf16_unit(const struct utf16 *utf16, const char *at)
{
    return (uint32_t)(uint8_t)at[!utf16->big_endian] << 8 | (uint8_t)at[utf16->big_endian];
}

/* Converts whole characters while they fit, and returns how many bytes those had. */
static size_t convert_utf16(struct utf16 *utf16, struct span window)
{
    enum { HIGH_HALF = 0xD800 >> 10, LOW_HALF = 0xDC00 >> 10 };
    size_t used = 0;
    utf16->at = utf16->end = utf16->text;
    while (window.length - used >= 2 && utf16->text + sizeof utf16->text - utf16->end >= 4) {
        uint32_t first = utf16_unit(utf16, window.text + used);
        uint32_t second = window.length - used >= 4 ? utf16_unit(utf16, window.text + used + 2) : 0;
        bool is_pair = first >> 10 == HIGH_HALF && second >> 10 == LOW_HALF;
        if (!is_pair && (first >> 10 == HIGH_HALF || first >> 10 == LOW_HALF))
            break;
        utf16->end +=
            utf8_encode(utf16->end, is_pair ? 0x10000 + ((first & 0x3FF) << 10 | (second & 0x3FF)) : first);
        used += is_pair ? 4 : 2;
    }
    return used;
}

static size_t decode_utf16(prof_source *from, void *state, uint8_t *out, size_t size)
{
    struct utf16 *utf16 = state;
    if (!utf16->started) {
        utf16->started = true;
        utf16->big_endian = span_starts(source_peek(from, 2), "\xFE\xFF");
        source_consume(from, 2);
    }
    if (utf16->at == utf16->end) {
        struct span window = source_peek(from, 4);
        if (!window.length)
            return 0;
        size_t used = convert_utf16(utf16, window);
        if (!used)
            return window.length < 4 ? unpack_fail_cut(from, "UTF-16")
                                     : unpack_fail_damaged(from, "UTF-16", "half a character");
        source_consume(from, used);
    }
    size = MIN(size, (size_t)(utf16->end - utf16->at));
    memcpy(out, utf16->at, size);
    utf16->at += size;
    return size;
}

const struct decoder *unpack_decoder_for_head(struct span head)
{
    static const struct decoder gzip = {"gzip", is_gzip, sizeof(struct gzip), decode_gzip, NULL},
                                zstd = {"zstd", is_zstd, sizeof(struct zstd), decode_zstd, release_zstd},
                                utf16 = {"UTF-16", is_utf16, sizeof(struct utf16), decode_utf16, NULL};
    /* tar is first, since it starts with a file's name, which can look like any magic number. */
    static const struct decoder *const decoders[] = {&decoder_tar, &gzip,          &zstd,        &decoder_lz4,
                                                     &decoder_xz,  &decoder_bzip2, &decoder_zip, &utf16};
    for (size_t i = 0; i < COUNT_OF(decoders); i++)
        if (decoders[i]->recognises(head))
            return decoders[i];
    return NULL;
}

const struct decoder *unpack_decoder_for(prof_source *source)
{
    return unpack_decoder_for_head(source_peek(source, TAR_HEADER_SIZE));
}

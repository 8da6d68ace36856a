#include "wrappers.h"

#include "build_config.h"

#include <errno.h>
#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <stdlib.h>
#include <zstd.h>
#if HAVE_LZ4
#include <lz4frame.h>
#endif

#include "core/memory.h"

static prof_buffer room_for(prof_buffer plain)
{
    size_t size = plain.length * 2 + 512;
    prof_buffer room = {malloc(size), size};
    if (!room.data)
        abort();
    return room;
}

static prof_buffer deflate(prof_buffer plain, uint16_t framing)
{
    prof_buffer packed = room_for(plain);
    struct isal_zstream stream;
    isal_deflate_stateless_init(&stream);
    stream.gzip_flag = framing;
    stream.end_of_stream = 1;
    stream.next_in = plain.data;
    stream.avail_in = (uint32_t)plain.length;
    stream.next_out = packed.data;
    stream.avail_out = (uint32_t)packed.length;
    isal_deflate_stateless(&stream);
    return (prof_buffer){packed.data, stream.total_out};
}

prof_buffer wrap_gzip(prof_buffer plain)
{
    return deflate(plain, IGZIP_GZIP);
}

prof_buffer wrap_zstd(prof_buffer plain)
{
    prof_buffer packed = room_for(plain);
    ZSTD_CCtx *zstd = ZSTD_createCCtx();
    ZSTD_CCtx_setParameter(zstd, ZSTD_c_checksumFlag, 1);
    packed.length = ZSTD_compress2(zstd, packed.data, packed.length, plain.data, plain.length);
    ZSTD_freeCCtx(zstd);
    return packed;
}

#if HAVE_LZ4
static prof_buffer wrap_lz4(prof_buffer plain)
{
    prof_buffer packed = room_for(plain);
    LZ4F_preferences_t preferences = {.frameInfo.contentChecksumFlag = LZ4F_contentChecksumEnabled};
    packed.length = LZ4F_compressFrame(packed.data, packed.length, plain.data, plain.length, &preferences);
    return packed;
}
#endif

static uint8_t *put(uint8_t *out, uint64_t value, size_t size)
{
    for (size_t i = 0; i < size; i++)
        *out++ = i < sizeof value ? (uint8_t)(value >> 8 * i) : 0;
    return out;
}

#if HAVE_ZIP
/* What a zip entry's two headers share, for a name of one byte. */
static uint8_t *put_entry(uint8_t *out, prof_buffer plain, size_t deflated)
{
    enum { VERSION = 20, DEFLATED = 8 };
    out = put(put(out, VERSION, 4), DEFLATED, 6);
    out = put(out, crc32_gzip_refl(0, plain.data, plain.length), 4);
    return put(put(put(out, deflated, 4), plain.length, 4), 1, 4);
}

static prof_buffer wrap_zip(prof_buffer plain)
{
    prof_buffer deflated = deflate(plain, IGZIP_DEFLATE);
    uint8_t *start = room_for(deflated).data;
    uint8_t *out = put(put_entry(put(start, 0x04034B50, 4), plain, deflated.length), 'a', 1);
    uint8_t *directory = mempcpy(out, deflated.data, deflated.length);
    uint8_t *end = put(put(put_entry(put(directory, 0x02014B50, 6), plain, deflated.length), 0, 14), 'a', 1);
    out = put(put(put(end, 0x06054B50, 8), 1, 2), 1, 2);
    out = put(put(out, (uint64_t)(end - directory), 4), (uint64_t)(directory - start), 6);
    free(deflated.data);
    return (prof_buffer){start, (size_t)(out - start)};
}
#endif

static prof_buffer widen(prof_buffer plain, bool big_endian)
{
    uint8_t *start = room_for(plain).data, *out = put(start, big_endian ? 0xFFFE : 0xFEFF, 2);
    for (size_t i = 0; i < plain.length; i++)
        out = put(out, (uint64_t)((uint8_t *)plain.data)[i] << (big_endian ? 8 : 0), 2);
    return (prof_buffer){start, (size_t)(out - start)};
}

static prof_buffer wrap_utf16_little(prof_buffer plain)
{
    return widen(plain, false);
}

static prof_buffer wrap_utf16_big(prof_buffer plain)
{
    return widen(plain, true);
}

const struct wrapper wrappers[] = {
    {"gzip", wrap_gzip, true},
    {"zstd", wrap_zstd, true},
#if HAVE_LZ4
    {"LZ4", wrap_lz4, true},
#endif
#if HAVE_ZIP
    {"zip", wrap_zip, true},
#endif
    {"UTF-16LE", wrap_utf16_little, false},
    {"UTF-16BE", wrap_utf16_big, false},
};
const size_t wrapper_count = COUNT_OF(wrappers);

static ptrdiff_t read_piece(void *user, void *buffer, size_t size)
{
    struct pieces *pieces = user;
    if (++pieces->reads == pieces->fail_at) {
        errno = EIO;
        return -1;
    }
    size = MIN(MIN(size, pieces->step), pieces->bytes.length - pieces->done);
    if (size)
        memcpy(buffer, (uint8_t *)pieces->bytes.data + pieces->done, size);
    pieces->done += size;
    return (ptrdiff_t)size;
}

prof_input pieces_input(struct pieces *pieces)
{
    return prof_input_callback(read_piece, pieces);
}

#include "wrappers.h"

#include "build_config.h"

#include <errno.h>
#include <isa-l/igzip_lib.h>
#include <stdlib.h>
#include <zstd.h>
#if HAVE_ARCHIVE
#include <archive.h>
#include <archive_entry.h>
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

prof_buffer wrap_gzip(prof_buffer plain)
{
    prof_buffer packed = room_for(plain);
    struct isal_zstream stream;
    isal_deflate_stateless_init(&stream);
    stream.gzip_flag = IGZIP_GZIP;
    stream.end_of_stream = 1;
    stream.next_in = plain.data;
    stream.avail_in = (uint32_t)plain.length;
    stream.next_out = packed.data;
    stream.avail_out = (uint32_t)packed.length;
    isal_deflate_stateless(&stream);
    return (prof_buffer){packed.data, stream.total_out};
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

#if HAVE_ARCHIVE
prof_buffer wrap_archive(const char *format, const char *filter, const struct packed_file *files,
                         size_t count)
{
    prof_buffer all = {NULL, 10000};
    for (size_t i = 0; i < count; i++)
        all.length += files[i].bytes.length + 1024;
    prof_buffer packed = room_for(all);
    struct archive *archive = archive_write_new();
    archive_write_set_format_by_name(archive, format);
    if (filter)
        archive_write_add_filter_by_name(archive, filter);
    /* Small blocks and dictionaries are quick, and leave something to salvage before a cut. */
    archive_write_set_filter_option(archive, NULL, "compression-level", "1");
    archive_write_set_filter_option(archive, "lz4", "block-size", "4");
    archive_write_set_bytes_per_block(archive, 0);
    archive_write_open_memory(archive, packed.data, packed.length, &packed.length);
    for (size_t i = 0; i < count; i++) {
        struct archive_entry *entry = archive_entry_new();
        archive_entry_set_pathname(entry, files[i].name);
        archive_entry_set_filetype(entry, AE_IFREG);
        archive_entry_set_size(entry, (la_int64_t)files[i].bytes.length);
        archive_write_header(archive, entry);
        archive_write_data(archive, files[i].bytes.data, files[i].bytes.length);
        archive_entry_free(entry);
    }
    archive_write_free(archive);
    return packed;
}

static prof_buffer wrap_lz4(prof_buffer plain)
{
    return wrap_archive("raw", "lz4", &(struct packed_file){"a", plain}, 1);
}

static prof_buffer wrap_xz(prof_buffer plain)
{
    return wrap_archive("raw", "xz", &(struct packed_file){"a", plain}, 1);
}

static prof_buffer wrap_bzip2(prof_buffer plain)
{
    return wrap_archive("raw", "bzip2", &(struct packed_file){"a", plain}, 1);
}

static prof_buffer wrap_zip(prof_buffer plain)
{
    return wrap_archive("zip", NULL, &(struct packed_file){"a", plain}, 1);
}
#endif

static uint8_t *put(uint8_t *out, uint64_t value, size_t size)
{
    for (size_t i = 0; i < size; i++)
        *out++ = i < sizeof value ? (uint8_t)(value >> 8 * i) : 0;
    return out;
}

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
#if HAVE_ARCHIVE
    {"LZ4", wrap_lz4, true},
    {"xz", wrap_xz, true},
    {"bzip2", wrap_bzip2, true},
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

#include "formats/pfz/block.h"

#include <isa-l/crc.h>

#include "formats/pfz/records.h"

enum { MARK_SIZE = sizeof BLOCK_MARK - 1, CHECKED_SIZE = BLOCK_HEADER_SIZE - 4, TEXT_LEVEL = 7 };

void pfz_write_start(prof_sink *sink)
{
    sink_write(sink, PFZ_MAGIC, PFZ_MAGIC_SIZE);
    sink_write(sink, &(uint8_t){PFZ_VERSION}, 1);
}

uint8_t pfz_take_version(prof_source *source)
{
    uint8_t version = (uint8_t)source_peek(source, PFZ_START_SIZE).text[PFZ_MAGIC_SIZE];
    source_consume(source, PFZ_START_SIZE);
    if (version && version <= PFZ_VERSION)
        return version;
    return job_fail_at(source->job, PROF_ERR_UNSUPPORTED, PFZ_MAGIC_SIZE,
                       "pfz version %u needs a newer release to be read; this one reads up to version %d",
                       version, PFZ_VERSION);
}

uint32_t block_checksum(const void *bytes, size_t length)
{
    return crc32_gzip_refl(0, bytes, length);
}

static uint8_t *put_little_endian(uint8_t *out, uint32_t value, size_t size)
{
    for (size_t i = 0; i < size; i++)
        *out++ = (uint8_t)(value >> 8 * i);
    return out;
}

void block_put_header(const struct block_head *header, uint8_t out[BLOCK_HEADER_SIZE])
{
    uint8_t *at = mempcpy(out, BLOCK_MARK, MARK_SIZE);
    at = put_little_endian(at, header->type, 2);
    at = put_little_endian(at, header->kind, 2);
    at = put_little_endian(at, header->sequence, 4);
    at = put_little_endian(at, header->first, 4);
    at = put_little_endian(at, header->count, 4);
    at = put_little_endian(at, header->length, 4);
    at = put_little_endian(at, header->checksum, 4);
    put_little_endian(at, block_checksum(out, CHECKED_SIZE), 4);
}

void block_write(prof_sink *sink, struct block_head header, struct span payload)
{
    uint8_t bytes[BLOCK_HEADER_SIZE];
    if (payload.length > UINT32_MAX)
        job_fail(sink->job, PROF_ERR_LIMIT, "a pfz block would be larger than 4 GiB");
    if (!job_ok(sink->job))
        return;
    header.length = (uint32_t)payload.length;
    header.checksum = block_checksum(payload.text, payload.length);
    block_put_header(&header, bytes);
    sink_write(sink, bytes, sizeof bytes);
    sink_text(sink, payload);
}

bool block_refuse_type(struct job *job, uint16_t type, uint64_t offset)
{
    return job_fail_at(job, PROF_ERR_UNSUPPORTED, offset,
                       "a block of type %u needs a newer release to be read", type);
}

bool block_get_header(const void *bytes, struct block_head *header)
{
    struct cursor in = cursor_over(bytes, BLOCK_HEADER_SIZE);
    cursor_take(&in, MARK_SIZE);
    header->type = (uint16_t)cursor_little_endian(&in, 2);
    header->kind = (uint16_t)cursor_little_endian(&in, 2);
    header->sequence = (uint32_t)cursor_little_endian(&in, 4);
    header->first = (uint32_t)cursor_little_endian(&in, 4);
    header->count = (uint32_t)cursor_little_endian(&in, 4);
    header->length = (uint32_t)cursor_little_endian(&in, 4);
    header->checksum = (uint32_t)cursor_little_endian(&in, 4);
    return memcmp(bytes, BLOCK_MARK, MARK_SIZE) == 0 &&
           cursor_little_endian(&in, 4) == block_checksum(bytes, CHECKED_SIZE);
}

bool block_pack(struct job *job, struct block *block)
{
    struct layout layout = pfz_layouts[block->header.type];
    byte_vec *payload = &block->payload;
    payload->count = block->codec.spent = 0;
    for (size_t i = 0; i < layout.count; i++)
        column_pack(job, &block->codec, &block->columns[i], layout.fields[i].form, payload);
    if (block->header.type == BLOCK_STRINGS)
        stream_pack(job, &block->codec, &block->text, TEXT_LEVEL, payload);
    size_t padded = (block->codec.spent + MAX_EXPANSION - 1) / MAX_EXPANSION;
    vec_extend(job, payload, padded);
    return job_ok(job);
}

bool block_unpack(struct job *job, struct block *block)
{
    struct layout layout = pfz_layouts[block->header.type];
    struct cursor in = cursor_over(block->payload.items, block->payload.count);
    block->codec.spent = 0;
    block->codec.budget = (uint64_t)block->payload.count * MAX_EXPANSION;
    for (size_t i = 0; i < layout.count; i++) {
        block->columns[i].count = 0;
        if (layout.fields[i].since > block->version)
            continue;
        if (!column_unpack(job, &block->codec, &in, &block->columns[i]))
            return block_fail(job, block, "a column cannot be unpacked");
        if (!layout.fields[i].listed && block->columns[i].count != block->header.count)
            return block_fail(job, block, "a column has the wrong length");
    }
    return block->header.type != BLOCK_STRINGS || stream_unpack(job, &block->codec, &in, &block->text) ||
           block_fail(job, block, "the text cannot be unpacked");
}

bool block_fail(struct job *job, const struct block *block, const char *cause)
{
    return job_fail_at(job, PROF_ERR_CORRUPT, block->offset, "%s in this block; `salvage` steps over it",
                       cause);
}

void block_free(struct block *block)
{
    for (size_t i = 0; i < MAX_COLUMNS; i++)
        vec_free(&block->columns[i]);
    vec_free(&block->text);
    vec_free(&block->payload);
    codec_free(&block->codec);
}

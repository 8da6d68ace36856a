/*
 * In pfz's loose form, a record is the file's signature or a block. A block has one byte for each of its
 * type, kind, first item and count, and then its payload. Streams may be stored plainly, so zstd is no
 * obstacle.
 */
#include <isa-l/crc.h>

#include "formats/pfz/block.h"
#include "fuzz.h"

enum { SIGNATURE_SIZE = 8, HEADER_SIZE = 32, LOOSE_HEADER_SIZE = 4, LENGTH_AT = 20 };

/* A chunk starts with its strings, which hold the metadata. They are unpacked, so that mutations reach them.
 */
static void loosen_strings(struct job *job, struct cursor *payload, byte_vec *loose)
{
    struct codec codec = {.budget = UINT32_MAX};
    byte_vec strings = {0};
    if (stream_unpack(job, &codec, payload, &strings) && bytes_add_varint(job, loose, strings.count) &&
        bytes_add_varint(job, loose, strings.count))
        bytes_add(job, loose, span_of_bytes(&strings));
    vec_free(&strings);
    codec_free(&codec);
}

static void loosen(struct job *job, struct span file, byte_vec *loose)
{
    struct cursor cursor = cursor_over(file.text, file.length);
    if (cursor_take(&cursor, SIGNATURE_SIZE))
        loose_add_record(job, loose, (struct span){file.text, SIGNATURE_SIZE});
    for (const uint8_t *header; (header = cursor_take(&cursor, HEADER_SIZE));) {
        struct cursor field = cursor_over(header + LENGTH_AT, 4);
        size_t length = cursor_little_endian(&field, 4);
        const uint8_t *payload = cursor_take(&cursor, length);
        const uint8_t fields[LOOSE_HEADER_SIZE] = {header[4], header[6], header[12], header[16]};
        if (!payload || !vec_append(job, loose, fields, sizeof fields))
            break;
        struct cursor rest = cursor_over(payload, length);
        if (fields[0] == BLOCK_CHUNK)
            loosen_strings(job, &rest, loose);
        loose_add_record(job, loose, span_of_cursor(rest));
    }
}

static void add_field(struct job *job, byte_vec *file, uint32_t value, size_t size)
{
    for (size_t i = 0; i < size; i++)
        vec_push(job, file, (uint8_t)(value >> 8 * i));
}

/* The highest values stand for the highest that the real field can hold. */
static uint32_t widened(char byte)
{
    return (uint8_t)byte < 0xF8 ? (uint8_t)byte : (uint32_t)(uint8_t)byte | 0xFFFFFF00;
}

static void tighten(struct job *job, struct span loose, byte_vec *file)
{
    bytes_add(job, file, loose_take_record(&loose));
    for (uint32_t sequence = 0; loose.length;) {
        struct span record = loose_take_record(&loose);
        if (record.length < LOOSE_HEADER_SIZE)
            continue;
        struct span payload = span_from(record, LOOSE_HEADER_SIZE);
        size_t start = file->count;
        bytes_add(job, file, span_of("\xB1pfz"));
        add_field(job, file, widened(record.text[0]), 2);
        add_field(job, file, widened(record.text[1]), 2);
        add_field(job, file, sequence++, 4);
        add_field(job, file, widened(record.text[2]), 4);
        add_field(job, file, widened(record.text[3]), 4);
        add_field(job, file, (uint32_t)payload.length, 4);
        add_field(job, file, crc32_gzip_refl(0, (const uint8_t *)payload.text, payload.length), 4);
        add_field(job, file, crc32_gzip_refl(0, file->items + start, file->count - start), 4);
        bytes_add(job, file, payload);
    }
}

const struct loose_form loose_pfz = {"pfz", loosen, tighten},
                        loose_archive = {"pfz-archive", loosen, tighten};

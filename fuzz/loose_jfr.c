/*
 * In JFR's loose form, a record is a chunk's header or an event without
 * its size; a checkpoint also lacks its times and its link to the one before.
 */
#include "fuzz.h"
#include "io/cursor.h"

enum { HEADER_SIZE = 68, SIZE_AT = 8, CHECKPOINT_AT = 16, METADATA_AT = 24, METADATA = 0, CHECKPOINT = 1 };
enum { SIZE_BYTES = 3, LINK_BYTES = 9 };

static uint64_t read_number(struct cursor *cursor)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 56; shift += 7) {
        uint8_t byte = cursor_byte(cursor);
        value |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80)
            return value;
    }
    return value | (uint64_t)cursor_byte(cursor) << 56;
}

static void loosen_event(struct job *job, struct cursor event, byte_vec *loose)
{
    read_number(&event);
    struct cursor rest = event;
    if (read_number(&rest) == CHECKPOINT) {
        for (int skipped = 0; skipped < 3; skipped++)
            read_number(&rest);
        vec_push(job, loose, CHECKPOINT);
        event = rest;
    }
    loose_add_record(job, loose, (struct span){(const char *)event.at, cursor_left(&event)});
}

static void loosen(struct job *job, struct span file, byte_vec *loose)
{
    struct cursor cursor = cursor_over(file.text, file.length);
    while (cursor_left(&cursor)) {
        struct cursor size_field = cursor;
        bool is_header = span_starts((struct span){(const char *)cursor.at, cursor_left(&cursor)}, "FLR");
        uint64_t size = is_header ? HEADER_SIZE : read_number(&size_field);
        const uint8_t *record = cursor_take(&cursor, size);
        if (!record || !size)
            break;
        if (is_header)
            loose_add_record(job, loose, (struct span){(const char *)record, size});
        else
            loosen_event(job, cursor_over(record, size), loose);
    }
}

static void add_padded(struct job *job, byte_vec *file, uint64_t value, unsigned width)
{
    for (unsigned i = 1; i < width; i++, value >>= 7)
        vec_push(job, file, (uint8_t)(value | 0x80));
    vec_push(job, file, (uint8_t)value);
}

static void set_field(byte_vec *file, size_t at, uint64_t value)
{
    for (size_t i = 0; i < 8; i++)
        file->items[at + i] = (uint8_t)(value >> (56 - 8 * i));
}

struct chunk {
    size_t start, last_checkpoint;
};

static void tighten_event(struct job *job, struct span event, struct chunk *chunk, byte_vec *file)
{
    size_t offset = file->count - chunk->start;
    if (event.text[0] == METADATA)
        set_field(file, chunk->start + METADATA_AT, offset);
    if (event.text[0] != CHECKPOINT) {
        add_padded(job, file, SIZE_BYTES + event.length, SIZE_BYTES);
        bytes_add(job, file, event);
        return;
    }
    add_padded(job, file, SIZE_BYTES + 2 + LINK_BYTES + event.length, SIZE_BYTES);
    bytes_add(job, file, (struct span){"\1\0\0", 3});
    add_padded(job, file, chunk->last_checkpoint ? chunk->last_checkpoint - offset : 0, LINK_BYTES);
    bytes_add(job, file, span_from(event, 1));
    chunk->last_checkpoint = offset;
    set_field(file, chunk->start + CHECKPOINT_AT, offset);
}

static void tighten(struct job *job, struct span loose, byte_vec *file)
{
    struct chunk chunk = {0};
    while (loose.length) {
        struct span record = loose_take_record(&loose);
        if (!file->count || span_starts(record, "FLR")) {
            chunk = (struct chunk){file->count, 0};
            bytes_add(job, file, (struct span){record.text, MIN(record.length, HEADER_SIZE)});
            vec_extend(job, file, chunk.start + HEADER_SIZE);
        } else if (record.length) {
            tighten_event(job, record, &chunk, file);
        }
        set_field(file, chunk.start + SIZE_AT, file->count - chunk.start);
    }
}

const struct loose_form loose_jfr = {"jfr", loosen, tighten};

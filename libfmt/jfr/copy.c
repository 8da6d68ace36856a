#include "jfr/copy.h"

/* "pfcopy" and a version. The lowest bits say what the copy lacks. */
#define COPY_MARK UINT64_C(0x7066636F70790100)

enum { INTEGERS_ARE_VARINTS = 1 };

struct chunk_origin jfr_copy_origin(struct span head)
{
    struct cursor cursor = cursor_over(head.text, head.length);
    cursor_take(&cursor, JFR_HEADER_SIZE + PADDED_SIZE);
    uint64_t type = jfr_varint(&cursor), mark = jfr_varint(&cursor), fingerprint = jfr_varint(&cursor);
    if (cursor.failed || type != JFR_METADATA_EVENT || (mark & ~(uint64_t)LACKS_ANY) != COPY_MARK)
        return (struct chunk_origin){0};
    return (struct chunk_origin){fingerprint, true, mark & LACKS_ANY};
}

/*
 * A recorder's chunk is known by its clock, which stays the same while the chunk grows. Two of our
 * conversions of one recording share that clock, so those are known by their bytes.
 */
struct chunk_origin chunk_origin(const struct chunk *chunk)
{
    const struct jfr_header *header = &chunk->header;
    const uint64_t clock[] = {htole64((uint64_t)header->start), htole64((uint64_t)header->start_ticks)};
    struct chunk_origin origin = jfr_copy_origin(span_of_bytes(&chunk->bytes));
    if (!origin.is_copy)
        origin.fingerprint = !header->start || chunk_type_named(chunk, JFR_WRITTEN_BY)
                                 ? XXH3_64bits(chunk->bytes.items, chunk->bytes.count)
                                 : XXH3_64bits(clock, sizeof clock);
    return origin;
}

bool jfr_copy_begin(struct job *job, byte_vec *out, struct span metadata, struct chunk_origin origin)
{
    out->count = 0;
    vec_extend(job, out, JFR_HEADER_SIZE);
    size_t start = jfr_event_begin(job, out, JFR_METADATA_EVENT);
    add_number(job, out, COPY_MARK | origin.lacks);
    add_number(job, out, origin.fingerprint);
    /* The JDK keeps its types from one chunk to the next while this id stays, also across joined files. */
    add_number(job, out, XXH3_64bits(metadata.text, metadata.length) >> 33);
    bytes_add(job, out, metadata);
    jfr_event_end(job, out, start);
    return job_ok(job);
}

void jfr_copy_add_event(struct job *job, byte_vec *out, uint64_t type, struct span fields)
{
    if (!vec_reserve(job, out, 2 * JFR_VARINT_SIZE + fields.length))
        return;
    /* The size counts its own bytes. */
    size_t rest = MIN(varint_size(type), JFR_VARINT_SIZE) + fields.length;
    uint8_t *at = put_jfr_varint(out->items + out->count, rest + varint_size(rest + varint_size(rest)));
    at = mempcpy(put_jfr_varint(at, type), fields.text, fields.length);
    out->count = (size_t)(at - out->items);
}

size_t jfr_copy_begin_pools(struct job *job, byte_vec *out, size_t pool_count)
{
    size_t start = jfr_event_begin(job, out, JFR_CHECKPOINT_EVENT);
    /* No time, duration or earlier checkpoint; and the flag that it ends a flush. */
    bytes_add(job, out, (struct span){"\0\0\0\1", 4});
    add_number(job, out, pool_count);
    return start;
}

static uint8_t *put_big_endian(uint8_t *out, uint64_t value, size_t size)
{
    while (size--)
        *out++ = (uint8_t)(value >> 8 * size);
    return out;
}

bool jfr_copy_end(struct job *job, byte_vec *out, size_t checkpoint, struct jfr_header header)
{
    jfr_event_end(job, out, checkpoint);
    if (!job_ok(job))
        return false;
    const uint64_t fields[] = {out->count,
                               checkpoint,
                               JFR_HEADER_SIZE,
                               (uint64_t)header.start,
                               (uint64_t)header.duration,
                               (uint64_t)header.start_ticks,
                               (uint64_t)header.ticks_per_second};
    uint8_t *at = mempcpy(out->items, JFR_MAGIC, sizeof JFR_MAGIC);
    at = put_big_endian(put_big_endian(at, header.major, 2), header.minor, 2);
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        at = put_big_endian(at, fields[i], 8);
    put_big_endian(at, INTEGERS_ARE_VARINTS, 4);
    return true;
}

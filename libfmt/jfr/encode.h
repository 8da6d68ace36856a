/* Appends values and events in JFR's encoding. */
#ifndef JFR_ENCODE_H
#define JFR_ENCODE_H

#include "jfr/chunk.h"

enum { PADDED_SIZE = 5 };

static inline void add_number(struct job *job, byte_vec *bytes, uint64_t value)
{
    if (vec_reserve(job, bytes, JFR_VARINT_SIZE))
        bytes->count = (size_t)(put_jfr_varint(bytes->items + bytes->count, value) - bytes->items);
}

/* Always as UTF-8, even when empty, which jfrconv needs. */
static inline void add_string(struct job *job, byte_vec *bytes, struct span text)
{
    add_number(job, bytes, STRING_UTF8);
    add_number(job, bytes, text.length);
    bytes_add(job, bytes, text);
}

/* A varint of PADDED_SIZE bytes, for a value that is known only later. */
static inline void put_padded(uint8_t *out, size_t value)
{
    for (int i = 0; i < PADDED_SIZE; i++)
        out[i] = (uint8_t)((value >> 7 * i & 0x7F) | (i < PADDED_SIZE - 1 ? 0x80 : 0));
}

/* Returns the event's start, for jfr_event_end to put its size there. */
static inline size_t jfr_event_begin(struct job *job, byte_vec *bytes, uint64_t type)
{
    size_t start = bytes->count;
    vec_extend(job, bytes, start + PADDED_SIZE);
    add_number(job, bytes, type);
    return start;
}

static inline void jfr_event_end(struct job *job, byte_vec *bytes, size_t start)
{
    if (job_ok(job))
        put_padded(bytes->items + start, bytes->count - start);
}

#endif

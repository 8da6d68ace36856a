/* Protobuf, a record at a time: protobuf-c packs each record, and only the framing around it is done here. */
#ifndef IO_PROTOBUF_H
#define IO_PROTOBUF_H

#include <protobuf-c/protobuf-c.h>

#include "io/cursor.h"
#include "io/sink.h"

enum wire_type { WIRE_VARINT = 0, WIRE_FIXED64 = 1, WIRE_BYTES = 2, WIRE_FIXED32 = 5 };
enum { FIELD_HEAD_SIZE = 5 + VARINT_SIZE };

/* The tag and length of a length-delimited field. Returns the end. */
static inline uint8_t *put_field_head(uint8_t *out, uint32_t number, size_t length)
{
    return put_varint(put_varint(out, number << 3 | WIRE_BYTES), length);
}

static inline size_t field_size(uint32_t number, size_t length)
{
    return varint_size(number << 3) + varint_size(length) + length;
}

static inline void sink_bytes_field(prof_sink *sink, uint32_t number, struct span bytes)
{
    uint8_t *out = sink_reserve(sink, FIELD_HEAD_SIZE);
    if (out)
        sink_commit(sink, put_field_head(out, number, bytes.length));
    sink_text(sink, bytes);
}

static inline void sink_message_field(prof_sink *sink, uint32_t number, const ProtobufCMessage *message)
{
    size_t length = protobuf_c_message_get_packed_size(message);
    uint8_t *out = sink_reserve(sink, FIELD_HEAD_SIZE + length);
    if (out) {
        out = put_field_head(out, number, length);
        sink_commit(sink, out + protobuf_c_message_pack(message, out));
    }
}

static inline bool bytes_add_message_field(struct job *job, byte_vec *bytes, uint32_t number,
                                           const ProtobufCMessage *message)
{
    size_t length = protobuf_c_message_get_packed_size(message);
    if (!vec_reserve(job, bytes, FIELD_HEAD_SIZE + length))
        return false;
    protobuf_c_message_pack(message, put_field_head(bytes->items + bytes->count, number, length));
    bytes->count += field_size(number, length);
    return true;
}

#endif

/* Protobuf, a record at a time: by protobuf-c, or field by field where a file has very many of them. */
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

/* Leaves out a 0, as protobuf does. Needs room for FIELD_HEAD_SIZE bytes, and returns the end. */
ALWAYS_INLINE uint8_t *put_number_field(uint8_t *out, uint32_t number, uint64_t value)
{
    return value ? put_varint(put_varint(out, number << 3 | WIRE_VARINT), value) : out;
}

static inline size_t field_size(uint32_t number, size_t length)
{
    return varint_size(number << 3) + varint_size(length) + length;
}

/* Frames the fields from start[2] up to `end`. Needs FIELD_HEAD_SIZE bytes of room after them; returns the
 * end. */
ALWAYS_INLINE uint8_t *close_record(uint8_t *start, uint32_t number, uint8_t *end)
{
    size_t length = (size_t)(end - start) - 2, head = field_size(number, length) - length;
    if (head > 2)
        memmove(start + head, start + 2, length);
    return put_field_head(start, number, length) + length;
}

static inline void sink_field_head(prof_sink *sink, uint32_t number, size_t length)
{
    uint8_t *out = sink_reserve(sink, FIELD_HEAD_SIZE);
    if (out)
        sink_commit(sink, put_field_head(out, number, length));
}

static inline void sink_bytes_field(prof_sink *sink, uint32_t number, struct span bytes)
{
    sink_field_head(sink, number, bytes.length);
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

/* Appends a message's fields without framing. */
static inline bool bytes_add_message(struct job *job, byte_vec *bytes, const ProtobufCMessage *message)
{
    if (!vec_reserve(job, bytes, protobuf_c_message_get_packed_size(message)))
        return false;
    bytes->count += protobuf_c_message_pack(message, bytes->items + bytes->count);
    return true;
}

/* Makes one field of the bytes from `start` on. */
static inline bool bytes_wrap_field(struct job *job, byte_vec *bytes, uint32_t number, size_t start)
{
    size_t length = bytes->count - start, head = field_size(number, length) - length;
    if (!vec_reserve(job, bytes, head))
        return false;
    memmove(bytes->items + start + head, bytes->items + start, length);
    put_field_head(bytes->items + start, number, length);
    bytes->count += head;
    return true;
}

static inline ProtobufCBinaryData binary_of(struct span span)
{
    return (ProtobufCBinaryData){span.length, (uint8_t *)span.text};
}

/* ---- Reading ---- */

struct field {
    uint32_t number;
    enum wire_type type;
    uint64_t value;      /* a number, or the length of the bytes */
    struct cursor bytes; /* empty for a number */
};

/* Takes all of a field but its bytes. Fails the cursor on what is no field. */
ALWAYS_INLINE bool field_take_head(struct cursor *cursor, struct field *field)
{
    uint64_t tag = cursor_varint(cursor);
    *field = (struct field){.number = (uint32_t)(tag >> 3), .type = tag & 7};
    if (field->type == WIRE_VARINT || field->type == WIRE_BYTES)
        field->value = cursor_varint(cursor);
    else if (field->type == WIRE_FIXED64 || field->type == WIRE_FIXED32)
        field->value = cursor_little_endian(cursor, field->type == WIRE_FIXED64 ? 8 : 4);
    else
        cursor_fail(cursor);
    if (!field->number || tag > UINT32_MAX)
        cursor_fail(cursor);
    field->bytes = cursor_over(cursor->at, 0);
    return !cursor->failed;
}

/* Steps through a message. Returns false at its end, or after failing the cursor. */
ALWAYS_INLINE bool field_next(struct cursor *message, struct field *field)
{
    if (!cursor_left(message) || !field_take_head(message, field))
        return false;
    if (field->type == WIRE_BYTES && cursor_take(message, field->value))
        field->bytes.end = message->at;
    return !message->failed;
}

/* For a message whose fields 1 to `count` are numbers, which go to numbers[1] on. False if it is malformed.
 */
ALWAYS_INLINE bool take_numbers(struct cursor message, uint64_t *numbers, uint32_t count)
{
    memset(numbers, 0, (count + 1) * sizeof *numbers);
    for (struct field field; field_next(&message, &field);) {
        if (field.number <= count && field.type != WIRE_VARINT)
            return false;
        numbers[field.number <= count ? field.number : 0] = field.value;
    }
    return !message.failed;
}

/* Memory for one unpacked record. Starts out zeroed, but for `job`. */
struct unpacker {
    struct job *job;
    struct arena arena;
};

static inline void *unpacker_allocate(void *user, size_t size)
{
    struct unpacker *unpacker = user;
    return arena_take(unpacker->job, &unpacker->arena, (size + 7) & ~(size_t)7);
}

static inline void unpacker_release(void *user, void *block)
{
}

/* The message holds until the next call. NULL if the bytes are malformed, or after failing the job. */
static inline void *unpack_message(struct unpacker *unpacker, const ProtobufCMessageDescriptor *descriptor,
                                   struct span bytes)
{
    enum { FIRST_BLOCK = 4096 };
    if (unpacker->arena.size > FIRST_BLOCK)
        arena_free(&unpacker->arena);
    unpacker->arena.used = 0;
    ProtobufCAllocator allocator = {unpacker_allocate, unpacker_release, unpacker};
    return protobuf_c_message_unpack(descriptor, &allocator, bytes.length, (const uint8_t *)bytes.text);
}

static inline struct span span_of_binary(ProtobufCBinaryData binary)
{
    return (struct span){binary.len ? (const char *)binary.data : "", binary.len};
}

#endif

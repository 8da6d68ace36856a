/* pprof has no magic number, so it is known by the shape of its first records. */
#include "formats/pprof/pprof.h"

static bool type_matches(const ProtobufCFieldDescriptor *known, struct field field)
{
    if (known->type == PROTOBUF_C_TYPE_MESSAGE || known->type == PROTOBUF_C_TYPE_BYTES)
        return field.type == WIRE_BYTES;
    return field.type == WIRE_VARINT ||
           (field.type == WIRE_BYTES && known->label == PROTOBUF_C_LABEL_REPEATED);
}

/* Whether a record has fields of its message, and no more that it lacks than a newer version might add. */
static bool has_shape(const ProtobufCMessageDescriptor *message, struct cursor bytes)
{
    size_t unknown = 0;
    for (struct field field; field_next(&bytes, &field);) {
        const ProtobufCFieldDescriptor *known =
            protobuf_c_message_descriptor_get_field(message, field.number);
        if (known ? !type_matches(known, field) : ++unknown > 2)
            return false;
    }
    return !bytes.failed;
}

/* So many sound records are as sure a sign as a magic number. */
enum { ENOUGH_RECORDS = 64 };

unsigned pprof_probe(const uint8_t *head, size_t length, bool whole)
{
    struct cursor cursor = cursor_over(head, length);
    size_t records = 0;
    bool has_string = false, telling = false, sound = true;
    for (struct field field; sound && field_next(&cursor, &field);) {
        const ProtobufCFieldDescriptor *known =
            protobuf_c_message_descriptor_get_field(&pprof__profile__descriptor, field.number);
        if (!known)
            continue;
        sound = type_matches(known, field) &&
                (known->type != PROTOBUF_C_TYPE_MESSAGE || has_shape(known->descriptor, field.bytes));
        records += sound;
        /* Text can pass for fields, but not for these: they hold control bytes. */
        if (sound && field.number == PROFILE_STRING && !has_string)
            telling |= !field.value;
        else if (sound && known->type == PROTOBUF_C_TYPE_MESSAGE && field.value)
            telling |= *field.bytes.at < ' ' && *field.bytes.at != '\r' && *field.bytes.at != '\t' &&
                       (*field.bytes.at != '\n' || field.number == PROFILE_SAMPLE);
        has_string |= field.number == PROFILE_STRING;
        if (telling && sound && records >= ENOUGH_RECORDS)
            return BID_MAGIC;
    }
    if (!telling || (records < 2 && !sound))
        return 0;
    return sound && records > 1 ? BID_STRUCTURE : BID_GUESS + 1;
}

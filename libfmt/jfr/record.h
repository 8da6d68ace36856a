/* An event or a struct, read so that its fields can be picked by their index. */
#ifndef JFR_RECORD_H
#define JFR_RECORD_H

#include "jfr/reader.h"

/* A record holds the values of this many fields. Any others are found by stepping through them. */
enum { RECORD_FIELDS = 63 };

/* For each field it has a key, an integer, or else the offset of the field's bytes. The last is where the
 * others start. */
struct record {
    const struct jfr_type *type;
    uint64_t values[RECORD_FIELDS + 1];
};

/* Returns where the fields end, or NULL if that is not by `end`. */
const uint8_t *record_read_rest(const struct chunk *chunk, const uint8_t *at, const uint8_t *end,
                                size_t first, size_t count, struct record *record);

/* Reads the first `count` fields. */
ALWAYS_INLINE void record_read_some(const struct chunk *chunk, struct cursor *cursor,
                                    const struct jfr_type *type, size_t count, struct record *record)
{
    size_t varints = MIN(type->leading_varints, count);
    record->type = type;
    if (varints - 1 < RECORD_FIELDS && (size_t)(chunk->bytes.items + chunk->bytes.count - cursor->at) >=
                                           varints * JFR_VARINT_SIZE + READ_AHEAD)
        cursor_take(cursor,
                    (uint64_t)(chunk->scanner.read(cursor->at, varints, record->values) - cursor->at));
    else
        varints = 0;
    if (varints < count)
        cursor_move(cursor, record_read_rest(chunk, cursor->at, cursor->end, varints, count, record));
}

ALWAYS_INLINE void record_read(const struct chunk *chunk, struct cursor *cursor, const struct jfr_type *type,
                               struct record *record)
{
    record_read_some(chunk, cursor, type, type->field_count, record);
}

/* How many of a record's first fields it takes to hold all of these. */
static inline size_t fields_through(const size_t *indexes, size_t count)
{
    size_t fields = 0;
    for (size_t i = 0; i < count; i++)
        fields = indexes[i] == NO_FIELD ? fields : MAX(fields, indexes[i] + 1);
    return fields;
}

/* The rest take the index of a field. They give 0 or nothing for NO_FIELD, and for a key that the pool lacks.
 */

uint64_t record_far_value(const struct chunk *chunk, const struct record *record, size_t index);

/* The key, the integer's bits, or the offset. */
ALWAYS_INLINE uint64_t record_value(const struct chunk *chunk, const struct record *record, size_t index)
{
    return index < RECORD_FIELDS ? record->values[index]
           : index == NO_FIELD   ? 0
                                 : record_far_value(chunk, record, index);
}

/* Reads the struct that a field holds or refers to. If there is none, `inner` has no fields. */
bool record_struct(struct chunk_reader *jfr, const struct record *record, size_t index, struct record *inner);
/* The text of a string, or of a struct that wraps one. It holds until the next string is read. */
struct span record_text(struct chunk_reader *jfr, const struct record *record, size_t index);

/*
 * The same in two steps, for up to LOOKUP_BATCH records side by side. A place is NULL where there is no
 * value, as for a record of another type. Of a struct, only the first `count` fields are read.
 */
void record_locate_many(struct chunk_reader *jfr, const struct jfr_type *type, const struct record *records,
                        size_t count, size_t index, const uint8_t **places);
bool record_at(struct chunk_reader *jfr, const uint8_t *at, const struct jfr_type *type, size_t count,
               struct record *record);
struct span text_at(struct chunk_reader *jfr, const uint8_t *at, const struct jfr_type *type);

/* Both convert any number. */
double record_real(struct chunk_reader *jfr, const struct record *record, size_t index);
int64_t record_other_integer(struct chunk_reader *jfr, const struct record *record, size_t index);
/* As Java casts: towards zero, saturating, and 0 for NaN. */
int64_t real_to_integer(double value);

ALWAYS_INLINE int64_t record_integer(struct chunk_reader *jfr, const struct record *record, size_t index)
{
    if (index == NO_FIELD)
        return 0;
    const struct jfr_field *field = &record->type->fields[index];
    if (index < RECORD_FIELDS && field->is_varint && field->type->encoding <= JFR_INT)
        return field->type->encoding == JFR_INT ? (int32_t)record->values[index]
                                                : (int64_t)record->values[index];
    return record_other_integer(jfr, record, index);
}

/* By a field's name, for events that are few. */

static inline struct span text_named(struct chunk_reader *jfr, const struct record *record, const char *name)
{
    return record_text(jfr, record, field_named(record->type, name));
}

static inline int64_t integer_named(struct chunk_reader *jfr, const struct record *record, const char *name)
{
    return record_integer(jfr, record, field_named(record->type, name));
}

static inline bool struct_named(struct chunk_reader *jfr, const struct record *record, const char *name,
                                struct record *inner)
{
    return record_struct(jfr, record, field_named(record->type, name), inner);
}

#endif

/* Values of any type, read as the chunk's metadata describes them. */
#ifndef JFR_RECORD_H
#define JFR_RECORD_H

#include "jfr/chunk.h"

/*
 * An event or a struct. For each field it has a key, an integer, or else the offset of the field's bytes.
 * The value at NO_FIELD is 0, so that a missing field needs no test.
 */
struct record {
    const struct jfr_type *type;
    uint64_t values[RECORD_FIELDS + 1];
};

/* Steps over `count` values of a type. */
void jfr_skip_values(const struct chunk *chunk, struct cursor *cursor, const struct jfr_type *type,
                     uint64_t count);
/* The text may lie in chunk->text, until the next string is read. A null string is empty. */
struct span jfr_read_string(struct chunk *chunk, struct cursor *cursor);

/* Adds `count` entries to the type's pool. */
void jfr_list_entries(const struct chunk *chunk, struct cursor *from, const struct jfr_type *type,
                      uint64_t count);

struct cursor record_read_rest(const struct chunk *chunk, struct cursor cursor, size_t first, size_t count,
                               struct record *record);

/* Reads the first `count` fields. */
ALWAYS_INLINE void record_read_some(const struct chunk *chunk, struct cursor *cursor,
                                    const struct jfr_type *type, size_t count, struct record *record)
{
    size_t varints = MIN(type->leading_varints, count);
    record->type = type;
    record->values[NO_FIELD] = 0;
    if (varints && (size_t)(chunk->bytes.items + chunk->bytes.count - cursor->at) >=
                       varints * JFR_VARINT_SIZE + READ_AHEAD)
        cursor_take(cursor,
                    (uint64_t)(chunk->scanner.read(cursor->at, varints, record->values) - cursor->at));
    else
        varints = 0;
    if (varints < count)
        *cursor = record_read_rest(chunk, *cursor, varints, count, record);
}

ALWAYS_INLINE void record_read(const struct chunk *chunk, struct cursor *cursor, const struct jfr_type *type,
                               struct record *record)
{
    record_read_some(chunk, cursor, type, type->field_count, record);
}

/* The index of a type's field, or NO_FIELD. */
static inline size_t field_index(const struct jfr_type *type, struct span name)
{
    for (size_t i = 0; i < MIN(type->field_count, RECORD_FIELDS); i++)
        if (span_equal(type->fields[i].name, name))
            return i;
    return NO_FIELD;
}

static inline size_t field_named(const struct jfr_type *type, const char *name)
{
    return field_index(type, span_of(name));
}

/* How many of a record's first fields it takes to hold all of these. */
static inline size_t fields_through(const size_t *indexes, size_t count)
{
    size_t fields = 0;
    for (size_t i = 0; i < count; i++)
        fields = indexes[i] == NO_FIELD ? fields : MAX(fields, indexes[i] + 1);
    return fields;
}

static inline const struct jfr_type *field_type(const struct chunk *chunk, const struct jfr_type *type,
                                                size_t index)
{
    return index == NO_FIELD ? &chunk->unknown_type : type->fields[index].type;
}

/* These take the index of a field, which may be NO_FIELD. They give nothing for a key that the pool lacks. */

/* Reads the struct that a field holds or refers to. If there is none, `inner` has no fields. */
bool record_struct(struct chunk *chunk, const struct record *record, size_t index, struct record *inner);
/* The text of a string, or of a struct that wraps one. It holds until the next string is read. */
struct span record_text(struct chunk *chunk, const struct record *record, size_t index);

/*
 * The same in two steps, for up to LOOKUP_BATCH records side by side. A place is NULL where there is no
 * value, as for a record of another type. Of a struct, only the first `count` fields are read.
 */
void record_locate_many(const struct chunk *chunk, const struct jfr_type *type, const struct record *records,
                        size_t count, size_t index, const uint8_t **places);
bool record_at(struct chunk *chunk, const uint8_t *at, const struct jfr_type *type, size_t count,
               struct record *record);
struct span text_at(struct chunk *chunk, const uint8_t *at, const struct jfr_type *type);

double record_real(const struct chunk *chunk, const struct record *record, size_t index);
/* As Java casts: towards zero, saturating, and 0 for NaN. */
int64_t real_to_integer(double value);
int64_t record_other_integer(const struct chunk *chunk, const struct record *record, size_t index);

ALWAYS_INLINE int64_t record_integer(const struct chunk *chunk, const struct record *record, size_t index)
{
    if (index == NO_FIELD)
        return 0;
    const struct jfr_field *field = &record->type->fields[index];
    if (field->is_varint && field->type->encoding <= JFR_INT)
        return field->type->encoding == JFR_INT ? (int32_t)record->values[index]
                                                : (int64_t)record->values[index];
    return record_other_integer(chunk, record, index);
}

#endif

#include "jfr/record.h"

/* Real strings are wrapped once or twice; a type that holds itself would go on for ever. */
enum { DEEPEST = 32 };

ALWAYS_INLINE uint64_t read_field(const struct chunk *chunk, struct cursor *cursor,
                                  const struct jfr_field *field)
{
    if (field->is_varint)
        return jfr_varint(cursor);
    uint64_t offset = (uint64_t)(cursor->at - chunk->bytes.items);
    if (field->is_byte)
        cursor_take(cursor, 1);
    else
        jfr_skip_field(chunk, cursor, field);
    return offset;
}

const uint8_t *record_read_rest(const struct chunk *chunk, const uint8_t *at, const uint8_t *end,
                                size_t first, size_t count, struct record *record)
{
    struct cursor cursor = {at, end, false};
    for (size_t i = first; i < MIN(count, RECORD_FIELDS); i++)
        record->values[i] = read_field(chunk, &cursor, &record->type->fields[i]);
    record->values[RECORD_FIELDS] = (uint64_t)(cursor.at - chunk->bytes.items);
    for (size_t i = RECORD_FIELDS; i < count && !cursor.failed; i++)
        read_field(chunk, &cursor, &record->type->fields[i]);
    return cursor.failed ? NULL : cursor.at;
}

uint64_t record_far_value(const struct chunk *chunk, const struct record *record, size_t index)
{
    struct cursor cursor = chunk_cursor(chunk, chunk->bytes.items + record->values[RECORD_FIELDS]);
    for (size_t i = RECORD_FIELDS; i < index && !cursor.failed; i++)
        read_field(chunk, &cursor, &record->type->fields[i]);
    return read_field(chunk, &cursor, &record->type->fields[index]);
}

/* Where the single value that a field holds or refers to starts; NULL for a plain integer too. */
static const uint8_t *locate(struct chunk_reader *jfr, const struct record *record, size_t index)
{
    if (index == NO_FIELD || record->type->fields[index].array)
        return NULL;
    const struct jfr_field *field = &record->type->fields[index];
    uint64_t value = record_value(jfr->chunk, record, index);
    if (!field->is_varint)
        return jfr->chunk->bytes.items + value;
    const struct pool_entry *entry = field->pooled ? pool_find(jfr, field->type, value) : NULL;
    return entry ? entry->value : NULL;
}

void record_locate_many(struct chunk_reader *jfr, const struct jfr_type *type, const struct record *records,
                        size_t count, size_t index, const uint8_t **places)
{
    const struct jfr_field *field = index < RECORD_FIELDS ? &type->fields[index] : NULL;
    bool pooled = field && field->is_varint && field->pooled;
    const struct pool_entry *entries[LOOKUP_BATCH];
    uint64_t keys[LOOKUP_BATCH];
    for (size_t i = 0; pooled && i < count; i++)
        keys[i] = records[i].type == type ? records[i].values[index] : 0;
    if (pooled)
        pool_find_many(jfr, field->type, keys, sizeof *keys, count, entries);
    for (size_t i = 0; i < count; i++) {
        bool is_there = records[i].type == type;
        places[i] = !is_there    ? NULL
                    : !pooled    ? locate(jfr, &records[i], index)
                    : entries[i] ? entries[i]->value
                                 : NULL;
        prefetch(places[i]);
    }
}

bool record_at(struct chunk_reader *jfr, const uint8_t *at, const struct jfr_type *type, size_t count,
               struct record *record)
{
    record->type = &jfr->chunk->unknown_type;
    if (!at)
        return false;
    struct cursor cursor = chunk_cursor(jfr->chunk, at);
    record_read_some(jfr->chunk, &cursor, type, MIN(count, type->field_count), record);
    reader_revisit(jfr, (uint64_t)(cursor.at - at));
    return type->field_count;
}

bool record_struct(struct chunk_reader *jfr, const struct record *record, size_t index, struct record *inner)
{
    return record_at(jfr, locate(jfr, record, index), field_type(jfr->chunk, record->type, index), SIZE_MAX,
                     inner);
}

struct span record_text(struct chunk_reader *jfr, const struct record *record, size_t index)
{
    return text_at(jfr, locate(jfr, record, index), field_type(jfr->chunk, record->type, index));
}

struct span text_at(struct chunk_reader *jfr, const uint8_t *at, const struct jfr_type *type)
{
    for (unsigned depth = 0; at && depth < DEEPEST; depth++) {
        struct cursor cursor = chunk_cursor(jfr->chunk, at);
        if (type->encoding == JFR_STRING) {
            struct span text;
            jfr_read_string(jfr, &cursor, &jfr->text, &text);
            return text;
        }
        if (!type->field_count || type->fields[0].array)
            break;
        if (type->fields[0].pooled) {
            const struct pool_entry *entry = pool_find(jfr, type->fields[0].type, jfr_varint(&cursor));
            at = entry ? entry->value : NULL;
        }
        type = type->fields[0].type;
    }
    return span_of("");
}

static bool is_real(const struct jfr_field *field)
{
    return field->type->encoding == JFR_FLOAT || field->type->encoding == JFR_DOUBLE;
}

/* A number that is no varint. */
static struct jfr_value fixed_number(struct chunk_reader *jfr, const struct record *record, size_t index)
{
    struct jfr_field field = record->type->fields[index];
    const uint8_t *at = locate(jfr, record, index);
    if (!at)
        return (struct jfr_value){0};
    struct cursor cursor = chunk_cursor(jfr->chunk, at);
    field.pooled = false;
    return jfr_read_value(jfr, &cursor, &field);
}

double record_real(struct chunk_reader *jfr, const struct record *record, size_t index)
{
    return index != NO_FIELD && is_real(&record->type->fields[index])
               ? fixed_number(jfr, record, index).real
               : (double)record_integer(jfr, record, index);
}

int64_t record_other_integer(struct chunk_reader *jfr, const struct record *record, size_t index)
{
    const struct jfr_field *field = &record->type->fields[index];
    if (is_real(field))
        return real_to_integer(fixed_number(jfr, record, index).real);
    uint64_t value = record_value(jfr->chunk, record, index);
    switch (field->array || field->pooled ? JFR_UNKNOWN : field->type->encoding) {
    case JFR_LONG:
        return (int64_t)value;
    case JFR_INT:
        return (int32_t)value;
    case JFR_SHORT:
        return (int16_t)value;
    case JFR_CHAR:
        return (uint16_t)value;
    case JFR_BYTE:
    case JFR_BOOLEAN:
        return value < jfr->chunk->bytes.count ? (int8_t)jfr->chunk->bytes.items[value] : 0;
    default:
        return 0;
    }
}

int64_t real_to_integer(double value)
{
    return value >= 0x1p63 ? INT64_MAX : value > -0x1p63 ? (int64_t)value : value < 0 ? INT64_MIN : 0;
}

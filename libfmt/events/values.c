/* An event's values, read from its bytes when they are asked for. */
#include "events/events.h"

prof_value value_of_event(const prof_events *events, const struct chosen_event *event)
{
    const prof_type *type = &events->schema->types[event->type].public;
    return (prof_value){
        .sort = PROF_SORT_STRUCT, .type = type, .count = type->field_count, .place = event->fields};
}

/* Text that does not lie in the chunk is in a buffer that the next string will overwrite. */
static void set_text(prof_events *events, prof_value *value, struct span text)
{
    const byte_vec *chunk = &events->loaded->chunk.bytes;
    if (text.length && (uintptr_t)text.text - (uintptr_t)chunk->items >= chunk->count)
        text.text = arena_copy(&events->job, &events->event_text, text.text, text.length);
    value->place = text.text ? text.text : "";
    value->count = text.text ? text.length : 0;
}

/* The JDK writes the lowest long for a time that it does not have, and the highest for "for ever". */
static void set_time(const struct chunk *chunk, prof_value *value, enum jfr_unit unit)
{
    if (value->integer == INT64_MIN)
        *value = (prof_value){PROF_SORT_NULL, value->field, value->type};
    else if (unit == JFR_TIME_IN_TICKS)
        value->integer = chunk_time(chunk, (uint64_t)value->integer);
    else if (value->integer != INT64_MAX)
        value->integer =
            chunk_nanos(chunk, unit == JFR_TIME_IN_MILLISECONDS ? JFR_MILLISECONDS : unit, value->integer);
}

/* Reads one value of a field, which for an array is one item. */
static void read_item(prof_events *events, struct cursor *cursor, size_t index, prof_value *value)
{
    struct chunk_reader *jfr = &events->loaded->jfr;
    const struct jfr_field *field = &jfr->chunk->fields.items[index];
    const prof_field *described = &events->schema->fields[index];
    struct jfr_value read = jfr_read_value(jfr, cursor, field);
    const struct jfr_type *type = field->type;
    if (!read.is_null && type_wraps_value(type)) {
        struct cursor inside = read.fields;
        read = jfr_read_value(jfr, &inside, &type->fields[0]);
        type = type->fields[0].type;
    }
    *value = (prof_value){read.is_null ? PROF_SORT_NULL : described->sort, described, described->type,
                          read.integer, read.real};
    uint8_t character[4];
    if (value->sort == PROF_SORT_STRUCT) {
        value->place = read.fields.at;
        value->count = described->type->field_count;
    } else if (value->sort == PROF_SORT_TEXT && type->encoding == JFR_CHAR) {
        size_t length = utf8_encode(character, (uint32_t)read.integer);
        const char *copy = arena_copy(&events->job, &events->event_text, character, length);
        value->place = copy ? copy : "";
        value->count = copy ? length : 0;
    } else if (value->sort == PROF_SORT_TEXT) {
        set_text(events, value, read.text);
    } else if (value->sort == PROF_SORT_TIME || value->sort == PROF_SORT_DURATION) {
        set_time(jfr->chunk, value, field->unit);
    }
}

static void read_field(prof_events *events, struct cursor *cursor, size_t index, prof_value *value)
{
    const struct chunk *chunk = &events->loaded->chunk;
    const prof_field *described = &events->schema->fields[index];
    if (!described->is_array && !events->schema->secret_fields[index]) {
        read_item(events, cursor, index, value);
        return;
    }
    *value = (prof_value){PROF_SORT_NULL, described, described->type};
    if (!events->schema->secret_fields[index]) {
        struct cursor items = *cursor;
        value->sort = PROF_SORT_ARRAY;
        value->count = jfr_read_count(&items, &chunk->fields.items[index]);
        value->place = items.at;
    }
}

struct value_parts parts_begin(prof_events *events, const prof_value *value)
{
    bool are_items = value->sort == PROF_SORT_ARRAY;
    if (!events->loaded || (!are_items && value->sort != PROF_SORT_STRUCT))
        return (struct value_parts){0};
    const prof_field *first = are_items ? value->field : value->type->fields;
    return (struct value_parts){events, chunk_cursor(&events->loaded->chunk, value->place),
                                (size_t)(first - events->schema->fields), value->count, are_items};
}

bool parts_next(struct value_parts *parts, prof_value *part)
{
    prof_events *events = parts->events;
    if (!parts->left || !job_ok(&events->job))
        return false;
    parts->left--;
    if (parts->are_items) {
        read_item(events, &parts->cursor, parts->field, part);
        return true;
    }
    const struct chunk *chunk = &events->loaded->chunk;
    const uint8_t *start = parts->cursor.at;
    read_field(events, &parts->cursor, parts->field, part);
    /* An array or a secret has not been read, and is stepped over only if another field follows. */
    if (parts->left && parts->cursor.at == start)
        jfr_skip_field(chunk, &parts->cursor, &chunk->fields.items[parts->field]);
    parts->field++;
    reader_revisit(&events->loaded->jfr, (uint64_t)(parts->cursor.at - start));
    return true;
}

prof_value value_part(prof_events *events, const prof_value *value, size_t index)
{
    prof_value part = {0};
    struct value_parts parts = parts_begin(events, value);
    if (parts.are_items || index >= parts.left)
        return part;
    const struct chunk *chunk = &events->loaded->chunk;
    for (size_t i = 0; i < index; i++)
        jfr_skip_field(chunk, &parts.cursor, &chunk->fields.items[parts.field + i]);
    if (reader_revisit(&events->loaded->jfr, (uint64_t)(parts.cursor.at - (const uint8_t *)value->place)))
        read_field(events, &parts.cursor, parts.field + index, &part);
    return part;
}

/* Some names have dots of their own, so a field matches if the path starts with all of its name. */
static size_t field_on_path(const prof_type *type, const char **path)
{
    for (size_t i = 0; i < type->field_count; i++) {
        const char *name = type->fields[i].name, *rest = *path;
        while (*name && *name == *rest)
            name++, rest++;
        if (!*name && (!*rest || (*rest == '.' && type->fields[i].sort == PROF_SORT_STRUCT))) {
            *path = *rest ? rest + 1 : NULL;
            return i;
        }
    }
    return NO_FIELD;
}

prof_value prof_value_field(prof_events *events, const prof_value *value, const char *name)
{
    prof_value at = *value;
    while (name) {
        size_t index = at.type && at.sort != PROF_SORT_ARRAY ? field_on_path(at.type, &name) : NO_FIELD;
        if (index == NO_FIELD)
            return (prof_value){0};
        const prof_field *field = &at.type->fields[index];
        at = at.sort == PROF_SORT_NULL ? (prof_value){PROF_SORT_NULL, field, field->type}
                                       : value_part(events, &at, index);
    }
    return at;
}

size_t prof_value_parts(prof_events *events, const prof_value *value, prof_value *parts, size_t capacity)
{
    struct value_parts rest = parts_begin(events, value);
    size_t count = 0;
    rest.left = MIN(rest.left, capacity);
    while (parts_next(&rest, &parts[count]))
        count++;
    return count;
}

/* The metadata event: a tree of elements that declares each type and its fields. */
#include "formats/jfr/legacy/legacy.h"
#include "formats/jfr/record.h"

/* The elements that matter, each inside the one before. */
enum level { IN_ROOT, IN_METADATA, IN_CLASS, IN_FIELD, IN_ANNOTATION, DEEPEST = 32 };

struct element {
    bool matters;
    struct span name, id, type, value, pooled, dimension;
    uint64_t children;
};

ALWAYS_INLINE struct span string_at(struct chunk *chunk, struct cursor *cursor)
{
    uint64_t index = jfr_varint(cursor);
    if (index < chunk->metadata_strings.count &&
        chunk_revisit(chunk, chunk->metadata_strings.items[index].length))
        return chunk->metadata_strings.items[index];
    cursor_fail(cursor);
    return span_of("");
}

static bool can_matter(struct span tag, size_t level)
{
    return level == IN_ROOT || (level == IN_METADATA && span_is(tag, "metadata")) ||
           (level == IN_CLASS && span_is(tag, "class")) || (level == IN_FIELD && span_is(tag, "field")) ||
           level == IN_ANNOTATION;
}

/* Only an element that can matter gets its attributes read. */
static struct element read_element(struct chunk *chunk, struct cursor *cursor, size_t level, bool inside)
{
    struct span none = span_of("");
    struct element element = {
        can_matter(string_at(chunk, cursor), level) && inside, none, none, none, none, none, none, 0};
    uint64_t count = jfr_varint(cursor);
    if (!element.matters)
        chunk->scanner.step_over(cursor, MIN(count, UINT32_MAX) * 2);
    for (; element.matters && count && !cursor->failed; count--) {
        struct span key = string_at(chunk, cursor), value = string_at(chunk, cursor);
        if (span_is(key, "class"))
            element.type = value;
        else if (span_is(key, "value"))
            element.value = value;
        else if (span_is(key, "name"))
            element.name = value;
        else if (span_is(key, "id"))
            element.id = value;
        else if (span_is(key, "constantPool"))
            element.pooled = value;
        else if (span_is(key, "dimension"))
            element.dimension = value;
    }
    element.children = jfr_varint(cursor);
    return element;
}

static uint64_t id_of(struct span text)
{
    int64_t id;
    return span_to_integer(text, &id) ? (uint64_t)id : UINT64_MAX;
}

/* JDK 9 and 10 have other prefixes for the same types. */
static struct span modern_name(struct chunk *chunk, struct span name)
{
    static const char old_types[] = "com.oracle.jfr.types.";
    if (span_starts(name, "com.oracle.jdk."))
        return span_from(name, strlen("com.oracle."));
    if (!span_starts(name, old_types))
        return name;
    name = span_from(name, strlen("com.oracle."));
    char *copy = arena_copy(chunk->job, &chunk->metadata_text, name.text, name.length);
    if (!copy)
        return name;
    copy[1] = 'd', copy[2] = 'k'; /* from "jfr" */
    return (struct span){copy, name.length};
}

static enum encoding encoding_of(struct span name)
{
    static const struct {
        const char *name;
        enum encoding encoding;
    } primitives[] = {{"long", JFR_LONG},   {"int", JFR_INT},       {"short", JFR_SHORT},
                      {"char", JFR_CHAR},   {"byte", JFR_BYTE},     {"boolean", JFR_BYTE},
                      {"float", JFR_FLOAT}, {"double", JFR_DOUBLE}, {"java.lang.String", JFR_STRING}};
    for (size_t i = 0; i < COUNT_OF(primitives); i++)
        if (span_is(name, primitives[i].name))
            return primitives[i].encoding;
    return JFR_UNKNOWN;
}

bool chunk_add_type(struct chunk *chunk, uint64_t id, struct span name)
{
    struct jfr_type type = {
        .id = id, .name = name, .encoding = encoding_of(name), .first_field = (uint32_t)chunk->fields.count};
    size_t count = chunk->types.count;
    return table_intern(chunk->job, &chunk->types, &type, sizeof type.id) == count;
}

bool chunk_add_field(struct chunk *chunk, struct jfr_field field)
{
    if (!vec_push(chunk->job, &chunk->fields, field))
        return false;
    chunk->types.items[chunk->types.count - 1].field_count++;
    return true;
}

static struct jfr_field field_of(const struct element *element)
{
    return (struct jfr_field){.name = element->name,
                              .type_id = id_of(element->type),
                              .pooled = element->pooled.length && !span_is(element->pooled, "false"),
                              .array = element->dimension.length && !span_is(element->dimension, "0")};
}

/* Whether the annotation really is a unit shows only once every class is known. */
static void note_unit(struct jfr_field *field, const struct element *element)
{
    static const struct {
        const char *name;
        int64_t nanos;
    } units[] = {{"NANOSECONDS", 1},
                 {"MICROSECONDS", 1000},
                 {"MILLISECONDS", 1000000},
                 {"SECONDS", 1000000000},
                 {"BITS", 0}};
    for (size_t i = 0; span_ends(element->value, "S") && i < COUNT_OF(units); i++) {
        if (span_is(element->value, units[i].name)) {
            field->nanos_per_unit = units[i].nanos;
            field->in_bits = !units[i].nanos;
            field->unit_annotation = id_of(element->type);
        }
    }
}

/* Returns whether the element's children can matter. */
static bool take_element(struct chunk *chunk, const struct element *element, size_t level)
{
    if (level == IN_ANNOTATION)
        note_unit(&chunk->fields.items[chunk->fields.count - 1], element);
    return level <= IN_METADATA ||
           (level == IN_CLASS &&
            chunk_add_type(chunk, id_of(element->id), modern_name(chunk, element->name))) ||
           (level == IN_FIELD && chunk_add_field(chunk, field_of(element)));
}

static void read_tree(struct chunk *chunk, struct cursor *cursor)
{
    struct {
        uint64_t left;
        bool matters;
    } levels[DEEPEST + 1] = {{1, true}};
    for (size_t level = 0; !cursor->failed && job_ok(chunk->job);) {
        if (!levels[level].left) {
            if (!level--)
                return;
        } else if (level == DEEPEST) {
            cursor_fail(cursor);
        } else {
            struct element element = read_element(chunk, cursor, level, levels[level].matters);
            levels[level].left--;
            levels[level + 1].left = element.children;
            levels[level + 1].matters = element.matters && take_element(chunk, &element, level);
            level++;
        }
    }
}

static void link_field(struct chunk *chunk, struct jfr_field *field)
{
    struct jfr_type *type = chunk_type(chunk, field->type_id);
    field->type = type ? type : &chunk->unknown_type;
    field->is_varint = !field->array && (field->pooled || field->type->encoding <= JFR_CHAR);
    const struct jfr_type *annotation =
        field->unit_annotation ? chunk_type(chunk, field->unit_annotation) : NULL;
    if (field->unit_annotation &&
        !(annotation &&
          span_is(annotation->name, field->in_bits ? "jdk.jfr.DataAmount" : "jdk.jfr.Timespan"))) {
        field->nanos_per_unit = 0;
        field->in_bits = false;
    }
}

static void link_types(struct chunk *chunk)
{
    chunk->unknown_type = (struct jfr_type){.name = span_of(""), .encoding = JFR_UNKNOWN};
    chunk->string_type = &chunk->unknown_type;
    for (size_t i = 0; i < chunk->fields.count; i++)
        link_field(chunk, &chunk->fields.items[i]);
    for (size_t i = 0; i < chunk->types.count; i++) {
        struct jfr_type *type = &chunk->types.items[i];
        if (type->encoding == JFR_STRING)
            chunk->string_type = type;
        if (type->encoding != JFR_UNKNOWN || !type->field_count) {
            type->field_count = 0;
            type->varints = type->encoding <= JFR_CHAR;
            continue;
        }
        type->encoding = JFR_STRUCT;
        type->fields = chunk->fields.items + type->first_field;
        type->varints = type->field_count;
        for (size_t n = 0; n < type->field_count; n++)
            type->varints = type->fields[n].is_varint ? type->varints : 0;
    }
}

static bool read_metadata_event(struct chunk *chunk)
{
    struct cursor cursor = chunk_event_at(chunk, chunk->header.metadata_offset, JFR_METADATA_EVENT);
    chunk->scanner.step_over(&cursor, 3);
    for (uint64_t count = jfr_varint(&cursor); count && !cursor.failed && job_ok(chunk->job); count--) {
        struct span text = jfr_read_string(chunk, &cursor);
        if (text.text == (const char *)chunk->text.items)
            text.text = arena_copy(chunk->job, &chunk->metadata_text, text.text, text.length);
        vec_push(chunk->job, &chunk->metadata_strings, text);
    }
    read_tree(chunk, &cursor);
    if (cursor.failed || !job_ok(chunk->job))
        return chunk_fail(chunk, cursor.at, "the metadata is damaged");
    return true;
}

bool chunk_read_metadata(struct chunk *chunk)
{
    table_clear(&chunk->types);
    chunk->fields.count = chunk->metadata_strings.count = 0;
    chunk->string_type = &chunk->unknown_type;
    arena_free(&chunk->metadata_text);
    if (!(chunk->header.major ? read_metadata_event(chunk) : legacy_rewrite(chunk)))
        return false;
    link_types(chunk);
    return true;
}

/* The metadata event: a tree of elements that declares each type and its fields. */
#include "jfr/legacy/legacy.h"
#include "jfr/record.h"

/* The elements that matter, each inside the one before. */
enum level { IN_ROOT, IN_METADATA, IN_CLASS, IN_FIELD, IN_ANNOTATION, DEEPEST = 32 };

/* The strings that mean something here. */
enum word { UNSEEN, OTHER, METADATA, CLASS, FIELD, NAME, ID, VALUE, POOLED, DIMENSION, FIRST_UNIT };

static const struct {
    const char *text;
    int64_t nanos; /* of a unit; 0 for bits */
} words[] = {[METADATA] = {"metadata"},
             [CLASS] = {"class"},
             [FIELD] = {"field"},
             [NAME] = {"name"},
             [ID] = {"id"},
             [VALUE] = {"value"},
             [POOLED] = {"constantPool"},
             [DIMENSION] = {"dimension"},
             [FIRST_UNIT] = {"NANOSECONDS", 1},
             {"MICROSECONDS", 1000},
             {"MILLISECONDS", 1000000},
             {"SECONDS", 1000000000},
             {"BITS", 0}};

/* An element's attributes, by the word that is their key. */
typedef struct metadata_string *attributes[COUNT_OF(words)];

static enum word look_up_word(struct span text)
{
    for (size_t word = METADATA; text.length && word < COUNT_OF(words); word++)
        if (text.text[0] == words[word].text[0] && span_is(text, words[word].text))
            return (enum word)word;
    return OTHER;
}

ALWAYS_INLINE enum word word_of(struct metadata_string *string)
{
    return string->word ? string->word : (string->word = look_up_word(string->text));
}

/* Whether these have one byte or two is too hard to predict. */
ALWAYS_INLINE uint64_t short_varint(struct cursor *cursor)
{
    if (cursor_left(cursor) < 2 || (cursor->at[0] & cursor->at[1] & 0x80))
        return jfr_varint(cursor);
    uint64_t first = cursor->at[0], more = first >> 7, value = (first & 0x7F) | (cursor->at[1] & -more) << 7;
    cursor->at += 1 + more;
    return value;
}

/* The table ends with an empty string, which stands for any that it lacks. */
ALWAYS_INLINE struct metadata_string *next_string(const struct chunk *chunk, struct cursor *cursor)
{
    uint64_t index = short_varint(cursor), last = chunk->metadata_strings.count - 1;
    if (index >= last)
        cursor_fail(cursor);
    return &chunk->metadata_strings.items[MIN(index, last)];
}

static struct span text_of(struct chunk *chunk, const struct metadata_string *string)
{
    return string && chunk_revisit(chunk, string->text.length) ? string->text : span_of("");
}

static uint64_t id_of(struct chunk *chunk, const struct metadata_string *string)
{
    int64_t id;
    return span_to_integer(text_of(chunk, string), &id) ? (uint64_t)id : UINT64_MAX;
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
        if (name.length && name.text[0] == primitives[i].name[0] && span_is(name, primitives[i].name))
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

static struct jfr_field field_of(struct chunk *chunk, const attributes of)
{
    struct span pooled = text_of(chunk, of[POOLED]), dimension = text_of(chunk, of[DIMENSION]);
    return (struct jfr_field){.name = text_of(chunk, of[NAME]),
                              .type_id = id_of(chunk, of[CLASS]),
                              .pooled = pooled.length && !span_is(pooled, "false"),
                              .array = dimension.length && !span_is(dimension, "0")};
}

/* Whether the annotation really is a unit shows only once every class is known. */
static void note_unit(struct chunk *chunk, const attributes of)
{
    struct jfr_field *field = &chunk->fields.items[chunk->fields.count - 1];
    field->nanos_per_unit = words[of[VALUE]->word].nanos;
    field->in_bits = !field->nanos_per_unit;
    field->unit_annotation = id_of(chunk, of[CLASS]);
}

/* Reads an element up to its number of children, and returns whether those can matter. */
ALWAYS_INLINE bool take_element(struct chunk *chunk, struct cursor *cursor, size_t level, bool inside)
{
    static const enum word tags[DEEPEST] = {[IN_METADATA] = METADATA, [IN_CLASS] = CLASS, [IN_FIELD] = FIELD};
    enum word tag = word_of(next_string(chunk, cursor));
    uint64_t count = jfr_small_varint(cursor);
    if (!inside || (tags[level] && tag != tags[level]) || level <= IN_METADATA) {
        for (; count && !cursor->failed; count--)
            short_varint(cursor), short_varint(cursor);
        return inside && (level == IN_ROOT || (level == IN_METADATA && tag == METADATA));
    }
    attributes of;
    for (size_t word = CLASS; word < FIRST_UNIT; word++)
        of[word] = NULL;
    for (; count && !cursor->failed; count--) {
        enum word key = word_of(next_string(chunk, cursor));
        of[key] = next_string(chunk, cursor);
    }
    if (level == IN_CLASS)
        return chunk_add_type(chunk, id_of(chunk, of[ID]), modern_name(chunk, text_of(chunk, of[NAME])));
    if (level == IN_FIELD)
        return chunk_add_field(chunk, field_of(chunk, of));
    if (of[VALUE] && word_of(of[VALUE]) >= FIRST_UNIT)
        note_unit(chunk, of);
    return false;
}

static struct cursor read_tree(struct chunk *chunk, struct cursor cursor)
{
    struct {
        uint64_t left;
        bool matters;
    } levels[DEEPEST + 1] = {{1, true}};
    for (size_t level = 0; !cursor.failed && job_ok(chunk->job);) {
        if (!levels[level].left) {
            if (!level--)
                break;
        } else if (level == DEEPEST) {
            cursor_fail(&cursor);
        } else {
            levels[level].left--;
            levels[level + 1].matters = take_element(chunk, &cursor, level, levels[level].matters);
            levels[level + 1].left = jfr_small_varint(&cursor);
            level += levels[level + 1].left != 0;
        }
    }
    return cursor;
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
        uint32_t varints = 0;
        while (varints < type->field_count && type->fields[varints].is_varint)
            varints++;
        type->varints = varints == type->field_count ? varints : 0;
        type->leading_varints = MIN(varints, RECORD_FIELDS);
    }
}

/* Reads a copy, so that the types can outlive the chunk. */
static bool read_metadata_event(struct chunk *chunk, struct cursor event)
{
    if (event.failed || !bytes_add(chunk->job, &chunk->metadata, span_of_cursor(event)))
        return chunk_fail(chunk, event.at, "the metadata is damaged");
    struct span copy = span_of_bytes(&chunk->metadata);
    struct cursor cursor = cursor_over(copy.text, copy.length);
    for (uint64_t count = jfr_varint(&cursor); count && !cursor.failed && job_ok(chunk->job); count--) {
        struct span text = jfr_read_string(chunk, &cursor);
        if (text.text == (const char *)chunk->text.items)
            text.text = arena_copy(chunk->job, &chunk->metadata_text, text.text, text.length);
        vec_push(chunk->job, &chunk->metadata_strings, (struct metadata_string){text});
    }
    if (vec_push(chunk->job, &chunk->metadata_strings, (struct metadata_string){span_of("")}))
        cursor = read_tree(chunk, cursor);
    return (!cursor.failed && job_ok(chunk->job)) ||
           chunk_fail(chunk, event.at + (cursor.at - (const uint8_t *)copy.text), "the metadata is damaged");
}

bool chunk_read_metadata(struct chunk *chunk)
{
    struct cursor event = chunk_event_at(chunk, chunk->header.metadata_offset, JFR_METADATA_EVENT);
    chunk->scanner.step_over(&event, 3);
    /* Chunks mostly repeat the metadata of the one before, and a small chunk is little else. */
    if (chunk->header.major && chunk->metadata.count &&
        span_equal(span_of_cursor(event), span_of_bytes(&chunk->metadata))) {
        for (size_t i = 0; i < chunk->types.count; i++) {
            chunk->types.items[i].pool = NULL;
            chunk->types.items[i].handler = chunk->types.items[i].described = 0;
        }
        /* Whether a worker has them already must not decide whether the limit is met. */
        return chunk_revisit(chunk, chunk->metadata_revisits);
    }
    table_clear(&chunk->types);
    chunk->fields.count = chunk->metadata_strings.count = chunk->metadata.count = 0;
    chunk->string_type = &chunk->unknown_type;
    arena_free(&chunk->metadata_text);
    if (!(chunk->header.major ? read_metadata_event(chunk, event) : legacy_rewrite(chunk))) {
        chunk->metadata.count = 0;
        return false;
    }
    link_types(chunk);
    chunk->metadata_revisits = chunk->revisited;
    return true;
}

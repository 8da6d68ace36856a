/* The metadata event: a tree of elements that declares each type and its fields. */
#include "jfr/metadata.h"

#include "jfr/legacy/legacy.h"
#include "jfr/reader.h"

/* The elements that matter, each inside the one before. A class can also have annotations of its own. */
enum level { IN_ROOT, IN_METADATA, IN_CLASS, IN_FIELD, DEEPEST = 32 };

/* The strings that mean something here. */
enum word {
    UNSEEN,
    OTHER,
    METADATA,
    FIELD,
    ANNOTATION,
    VALUE,
    CLASS,
    NAME,
    ID,
    POOLED,
    DIMENSION,
    SUPER_TYPE,
    SIMPLE_TYPE,
    WORDS
};

static const char *const words[WORDS] = {[METADATA] = "metadata",
                                         [FIELD] = "field",
                                         [ANNOTATION] = "annotation",
                                         [VALUE] = "value",
                                         [CLASS] = "class",
                                         [NAME] = "name",
                                         [ID] = "id",
                                         [POOLED] = "constantPool",
                                         [DIMENSION] = "dimension",
                                         [SUPER_TYPE] = "superType",
                                         [SIMPLE_TYPE] = "simpleType"};

/* The annotations that say how to read a number. */
enum meaning { MEANS_NOTHING, TIMESPAN, TIMESTAMP, DATA_AMOUNT, PERCENTAGE, ADDRESS, FREQUENCY, UNSIGNED };

/* An element's attributes, by the word that is their key. */
typedef struct metadata_string *attributes[WORDS];

static enum word look_up_word(struct span text)
{
    for (size_t word = METADATA; text.length && word < WORDS; word++)
        if (text.text[0] == words[word][0] && span_is(text, words[word]))
            return (enum word)word;
    return span_starts(text, "value-") ? VALUE : OTHER;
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

/* As reader_revisit does for values. */
static bool revisit(struct chunk *chunk, uint64_t length)
{
    return length < 256 || job_within(chunk->job, PROF_LIMIT_RATIO,
                                      (chunk->metadata_revisits += length) / chunk->bytes.count);
}

static struct span text_of(struct chunk *chunk, const struct metadata_string *string)
{
    return string && revisit(chunk, string->text.length) ? string->text : span_of("");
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
                      {"char", JFR_CHAR},   {"byte", JFR_BYTE},     {"boolean", JFR_BOOLEAN},
                      {"float", JFR_FLOAT}, {"double", JFR_DOUBLE}, {"java.lang.String", JFR_STRING}};
    for (size_t i = 0; i < COUNT_OF(primitives); i++)
        if (name.length && name.text[0] == primitives[i].name[0] && span_is(name, primitives[i].name))
            return primitives[i].encoding;
    return JFR_UNKNOWN;
}

static enum meaning meaning_of(struct span name)
{
    /* Early builds of JDK 9 have MemoryAmount. */
    static const struct {
        const char *name;
        enum meaning meaning;
    } known[] = {{"Timespan", TIMESPAN},        {"Timestamp", TIMESTAMP},   {"DataAmount", DATA_AMOUNT},
                 {"MemoryAmount", DATA_AMOUNT}, {"Percentage", PERCENTAGE}, {"MemoryAddress", ADDRESS},
                 {"Frequency", FREQUENCY},      {"Unsigned", UNSIGNED}};
    for (size_t i = 0; span_starts(name, "jdk.jfr.") && i < COUNT_OF(known); i++)
        if (span_is(span_from(name, strlen("jdk.jfr.")), known[i].name))
            return known[i].meaning;
    return MEANS_NOTHING;
}

struct jfr_type *chunk_add_type(struct chunk *chunk, uint64_t id, struct span name)
{
    struct jfr_type type = {.id = id,
                            .name = name,
                            .index = (uint32_t)chunk->types.count,
                            .encoding = encoding_of(name),
                            .meaning = meaning_of(name),
                            .first_field = (uint32_t)chunk->fields.count};
    bool is_new = table_intern(chunk->job, &chunk->types, &type, sizeof type.id) == type.index;
    return is_new ? &chunk->types.items[type.index] : NULL;
}

bool chunk_add_field(struct chunk *chunk, struct jfr_field field)
{
    if (!vec_push(chunk->job, &chunk->fields, field))
        return false;
    chunk->types.items[chunk->types.count - 1].field_count++;
    return true;
}

static bool is_set(struct chunk *chunk, const struct metadata_string *flag, const char *off)
{
    struct span text = text_of(chunk, flag);
    return text.length && !span_is(text, off);
}

static bool add_class(struct chunk *chunk, const attributes of)
{
    struct jfr_type *type =
        chunk_add_type(chunk, id_of(chunk, of[ID]), modern_name(chunk, text_of(chunk, of[NAME])));
    if (type) {
        type->is_event = span_is(text_of(chunk, of[SUPER_TYPE]), "jdk.jfr.Event");
        type->is_simple = is_set(chunk, of[SIMPLE_TYPE], "false");
    }
    return type;
}

static bool add_field(struct chunk *chunk, const attributes of)
{
    return chunk_add_field(chunk, (struct jfr_field){.name = text_of(chunk, of[NAME]),
                                                     .type_id = id_of(chunk, of[CLASS]),
                                                     .pooled = is_set(chunk, of[POOLED], "false"),
                                                     .array = is_set(chunk, of[DIMENSION], "0")});
}

/* Reads an annotation's `count` attributes. Its type may not have been declared yet. */
static void add_annotation(struct chunk *chunk, struct cursor *cursor, uint64_t count,
                           struct jfr_annotations *owner)
{
    size_t first = chunk->annotations.count;
    struct metadata_string *type_id = &chunk->metadata_strings.items[chunk->metadata_strings.count - 1];
    for (; count && !cursor->failed; count--) {
        enum word key = word_of(next_string(chunk, cursor));
        struct metadata_string *value = next_string(chunk, cursor);
        if (key == CLASS)
            type_id = value;
        else if (key == VALUE)
            vec_push(chunk->job, &chunk->annotations, (struct jfr_annotation){.value = value->text});
    }
    if (chunk->annotations.count == first)
        vec_push(chunk->job, &chunk->annotations, (struct jfr_annotation){.value = span_of("")});
    for (size_t i = first; i < chunk->annotations.count; i++)
        chunk->annotations.items[i].type_id = type_id;
    /* Writers keep a class's annotations together, before or after its fields. */
    if (!owner->count)
        owner->first = (uint32_t)first;
    if (owner->first + owner->count == first)
        owner->count += (uint32_t)(chunk->annotations.count - first);
}

/* Reads an element up to its number of children, and returns whether those can matter. */
ALWAYS_INLINE bool take_element(struct chunk *chunk, struct cursor *cursor, size_t level, bool inside)
{
    enum word tag = word_of(next_string(chunk, cursor));
    uint64_t count = jfr_small_varint(cursor);
    if (inside && level >= IN_FIELD && tag == ANNOTATION) {
        struct cursor copy = *cursor;
        add_annotation(chunk, &copy, count,
                       level == IN_FIELD ? &chunk->types.items[chunk->types.count - 1].annotations
                                         : &chunk->fields.items[chunk->fields.count - 1].annotations);
        *cursor = copy;
        return false;
    }
    if (!inside || !((level == IN_CLASS && tag == CLASS) || (level == IN_FIELD && tag == FIELD))) {
        for (; count && !cursor->failed; count--)
            short_varint(cursor), short_varint(cursor);
        return inside && (level == IN_ROOT || (level == IN_METADATA && tag == METADATA));
    }
    attributes of;
    for (size_t word = CLASS; word < WORDS; word++)
        of[word] = NULL;
    for (; count && !cursor->failed; count--) {
        enum word key = word_of(next_string(chunk, cursor));
        of[key] = next_string(chunk, cursor);
    }
    return level == IN_CLASS ? add_class(chunk, of) : add_field(chunk, of);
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

static const struct jfr_type *declared_type(const struct chunk *chunk, uint64_t id)
{
    const struct jfr_type *type = chunk_type(chunk, id);
    return type ? type : &chunk->unknown_type;
}

static enum jfr_unit unit_of(const struct jfr_annotation *annotation)
{
    static const char *const lengths[] = {"NANOSECONDS", "MICROSECONDS", "MILLISECONDS", "SECONDS"};
    switch (annotation->type->meaning) {
    case TIMESPAN:
        for (unsigned i = 0; i < COUNT_OF(lengths); i++)
            if (span_is(annotation->value, lengths[i]))
                return JFR_NANOSECONDS + i;
        return JFR_TICKS;
    case TIMESTAMP:
        return span_is(annotation->value, "TICKS") ? JFR_TIME_IN_TICKS : JFR_TIME_IN_MILLISECONDS;
    case DATA_AMOUNT:
        return span_is(annotation->value, "BITS") ? JFR_BITS : JFR_BYTES;
    default:
        return annotation->type->meaning == PERCENTAGE ? JFR_FRACTION : JFR_ADDRESS;
    }
}

static void link_field(struct chunk *chunk, struct jfr_field *field)
{
    field->type = declared_type(chunk, field->type_id);
    field->is_varint = !field->array && (field->pooled || field->type->encoding <= JFR_CHAR);
    field->is_byte = !field->array && !field->is_varint && field->type->encoding <= JFR_BOOLEAN;
    for (size_t i = 0; i < field->annotations.count; i++) {
        const struct jfr_annotation *annotation = &chunk->annotations.items[field->annotations.first + i];
        if (annotation->type->meaning == UNSIGNED)
            field->is_unsigned = true;
        else if (annotation->type->meaning == FREQUENCY)
            field->per_second = true;
        else if (annotation->type->meaning != MEANS_NOTHING)
            field->unit = unit_of(annotation);
    }
}

static void link_types(struct chunk *chunk)
{
    chunk->unknown_type.index = (uint32_t)chunk->types.count;
    for (size_t i = 0; i < chunk->annotations.count; i++) {
        struct metadata_string *id = chunk->annotations.items[i].type_id;
        if (!id->type)
            id->type = declared_type(chunk, id_of(chunk, id));
        chunk->annotations.items[i].type = id->type;
    }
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
        type->leading_varints = varints;
    }
}

/* Reads a copy, so that the types can outlive the chunk. */
static bool read_metadata_event(struct chunk *chunk, struct cursor event)
{
    if (event.failed || !bytes_add(chunk->job, &chunk->metadata, span_of_cursor(event)))
        return chunk_fail(chunk->job, chunk, event.at, "the metadata is damaged");
    struct span copy = span_of_bytes(&chunk->metadata);
    struct cursor cursor = cursor_over(copy.text, copy.length);
    struct chunk_reader jfr = {chunk, chunk->job};
    for (uint64_t count = jfr_varint(&cursor); count && !cursor.failed && job_ok(chunk->job); count--) {
        struct span text;
        jfr_read_string(&jfr, &cursor, &jfr.text, &text);
        if (text.text == (const char *)jfr.text.items)
            text.text = arena_copy(chunk->job, &chunk->metadata_text, text.text, text.length);
        vec_push(chunk->job, &chunk->metadata_strings, (struct metadata_string){text});
    }
    chunk->metadata_revisits = jfr.revisited;
    reader_free(&jfr);
    if (vec_push(chunk->job, &chunk->metadata_strings, (struct metadata_string){span_of("")}))
        cursor = read_tree(chunk, cursor);
    return (!cursor.failed && job_ok(chunk->job)) ||
           chunk_fail(chunk->job, chunk, event.at + (cursor.at - (const uint8_t *)copy.text),
                      "the metadata is damaged");
}

bool chunk_read_metadata(struct chunk *chunk)
{
    struct cursor event = chunk_event_at(chunk, chunk->header.metadata_offset, JFR_METADATA_EVENT);
    skip_varints(&chunk->scanner, &event, 3);
    /* Chunks mostly repeat the metadata of the one before, and a small chunk is little else. */
    if (chunk->header.major && chunk->metadata.count &&
        span_equal(span_of_cursor(event), span_of_bytes(&chunk->metadata))) {
        /* Whether a worker has them already must not decide whether the limit is met. */
        return job_within(chunk->job, PROF_LIMIT_RATIO, chunk->metadata_revisits / chunk->bytes.count);
    }
    table_clear(&chunk->types);
    chunk->fields.count = chunk->metadata_strings.count = chunk->metadata.count = chunk->annotations.count =
        0;
    chunk->metadata_revisits = 0;
    chunk->seed = chunk->job->seed;
    chunk->unknown_type = (struct jfr_type){.name = span_of(""), .encoding = JFR_UNKNOWN};
    chunk->string_type = &chunk->unknown_type;
    arena_free(&chunk->metadata_text);
    if (!(chunk->header.major ? read_metadata_event(chunk, event) : legacy_rewrite(chunk))) {
        chunk->metadata.count = 0;
        return false;
    }
    link_types(chunk);
    return job_ok(chunk->job);
}

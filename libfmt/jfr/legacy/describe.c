/* Today's metadata for a chunk of format 0.9, so that its events can be copied and other tools read them. */
#include <ctype.h>

#include "jfr/encode.h"
#include "jfr/legacy/legacy.h"

enum annotation {
    LABEL,
    DESCRIPTION,
    TIMESPAN,
    TIMESTAMP,
    DATA_AMOUNT,
    PERCENTAGE,
    ADDRESS,
    UNSIGNED,
    ANNOTATIONS
};

static const char *const annotation_names[ANNOTATIONS] = {
    "jdk.jfr.Label",      "jdk.jfr.Description", "jdk.jfr.Timespan",      "jdk.jfr.Timestamp",
    "jdk.jfr.DataAmount", "jdk.jfr.Percentage",  "jdk.jfr.MemoryAddress", "jdk.jfr.Unsigned"};

static const struct {
    enum annotation annotation;
    const char *value;
} units[] = {[JFR_TICKS] = {TIMESPAN, "TICKS"},
             [JFR_NANOSECONDS] = {TIMESPAN, "NANOSECONDS"},
             [JFR_MILLISECONDS] = {TIMESPAN, "MILLISECONDS"},
             [JFR_TIME_IN_TICKS] = {TIMESTAMP, "TICKS"},
             [JFR_TIME_IN_MILLISECONDS] = {TIMESTAMP, "MILLISECONDS_SINCE_EPOCH"},
             [JFR_BYTES] = {DATA_AMOUNT, "BYTES"},
             [JFR_FRACTION] = {PERCENTAGE},
             [JFR_ADDRESS] = {ADDRESS}};

struct tree {
    struct job *job;
    TABLE(struct span) strings;
    struct arena text;
    byte_vec bytes, name;
};

static void add_text(struct tree *tree, struct span text)
{
    uint32_t hash = hash_bytes(text.text, text.length, tree->job->seed);
    uint32_t index = table_find_text(&tree->strings, text, hash);
    if (index == NO_ID)
        index = table_add_text(tree->job, &tree->strings, &text, hash, &tree->text);
    add_number(tree->job, &tree->bytes, index);
}

static void begin_element(struct tree *tree, const char *tag, size_t attributes)
{
    add_text(tree, span_of(tag));
    add_number(tree->job, &tree->bytes, attributes);
}

static void add_attribute(struct tree *tree, const char *key, struct span value)
{
    add_text(tree, span_of(key));
    add_text(tree, value);
}

static void add_id(struct tree *tree, const char *key, uint64_t id)
{
    char digits[DECIMAL_SIZE];
    add_attribute(tree, key, (struct span){digits, text_decimal(digits, (int64_t)id, 0)});
}

static void add_children(struct tree *tree, size_t count)
{
    add_number(tree->job, &tree->bytes, count);
}

static void add_annotation(struct tree *tree, enum annotation annotation, struct span value)
{
    begin_element(tree, "annotation", 1 + (value.length > 0));
    add_id(tree, "class", NEW_ANNOTATION(annotation));
    if (value.length)
        add_attribute(tree, "value", value);
    add_children(tree, 0);
}

static size_t count_words(struct legacy_words words)
{
    return (size_t)(words.label.length > 0) + (words.description.length > 0);
}

static void add_words(struct tree *tree, struct legacy_words words)
{
    if (words.label.length)
        add_annotation(tree, LABEL, words.label);
    if (words.description.length)
        add_annotation(tree, DESCRIPTION, words.description);
}

static void add_field(struct tree *tree, const struct jfr_field *field, struct legacy_words words)
{
    begin_element(tree, "field", 2u + field->pooled + field->array);
    add_attribute(tree, "name", field->name);
    add_id(tree, "class", field->type_id);
    if (field->pooled)
        add_attribute(tree, "constantPool", span_of("true"));
    if (field->array)
        add_attribute(tree, "dimension", span_of("1"));
    add_children(tree, count_words(words) + (field->unit != JFR_NO_UNIT) + field->is_unsigned);
    add_words(tree, words);
    if (field->unit)
        add_annotation(tree, units[field->unit].annotation,
                       span_of(units[field->unit].value ? units[field->unit].value : ""));
    if (field->is_unsigned)
        add_annotation(tree, UNSIGNED, span_of(""));
}

/* The JDK takes only Java names, so the path vm/gc/phases/pause becomes vm.gc.phases.pause. */
static struct span java_name(struct tree *tree, const char *prefix, struct span name)
{
    tree->name.count = 0;
    bytes_add(tree->job, &tree->name, span_of(prefix));
    for (size_t i = 0; i < name.length; i++) {
        uint8_t byte = (uint8_t)name.text[i];
        vec_push(tree->job, &tree->name,
                 byte == '/' || byte == '.'     ? '.'
                 : byte < 0x80 && isalnum(byte) ? byte
                                                : '_');
    }
    return span_of_bytes(&tree->name);
}

/* Pools have short names in the old format, and structs have none. */
static struct span name_of(struct tree *tree, const struct jfr_type *type, struct legacy_words words,
                           bool is_frame)
{
    char digits[DECIMAL_SIZE];
    if (type->name.length)
        return java_name(tree, "", type->name);
    if (is_frame || span_is(words.name, "UTFConstant"))
        return span_of(is_frame ? "jdk.types.StackFrame" : "jdk.types.Symbol");
    if (span_is(words.name, "Thread") || span_is(words.name, "Class"))
        return java_name(tree, "java.lang.", words.name);
    if (words.name.length)
        return java_name(tree, "jdk.types.", words.name);
    return java_name(tree, "jdk.types.Struct",
                     (struct span){digits, text_decimal(digits, (uint32_t)type->id, 0)});
}

static void add_class(struct tree *tree, const struct chunk *chunk, const struct legacy_schema *schema,
                      const struct jfr_type *type, uint64_t frame_type)
{
    const struct jfr_field *fields = chunk->fields.items + type->first_field;
    struct legacy_words words = schema->type_words.items[type->index];
    bool is_simple = words.name.length && type->id != NEW_CONTENT(THREAD_CONTENT) && type->field_count == 1 &&
                     fields[0].type_id == NEW_STRING && !fields[0].array;
    begin_element(tree, "class", 2u + (type->is_event || is_simple));
    add_id(tree, "id", type->id);
    add_attribute(tree, "name", name_of(tree, type, words, type->id == frame_type));
    if (type->is_event || is_simple)
        add_attribute(tree, type->is_event ? "superType" : "simpleType",
                      span_of(type->is_event ? "jdk.jfr.Event" : "true"));
    add_children(tree, type->field_count + count_words(words));
    for (size_t i = 0; i < type->field_count && job_ok(tree->job); i++)
        add_field(tree, &fields[i], schema->field_words.items[type->first_field + i]);
    add_words(tree, words);
}

static void add_annotation_class(struct tree *tree, enum annotation annotation)
{
    begin_element(tree, "class", 3);
    add_id(tree, "id", NEW_ANNOTATION(annotation));
    add_attribute(tree, "name", span_of(annotation_names[annotation]));
    add_attribute(tree, "superType", span_of("java.lang.annotation.Annotation"));
    add_children(tree, annotation < PERCENTAGE);
    if (annotation < PERCENTAGE)
        add_field(tree, &(struct jfr_field){.name = span_of("value"), .type_id = NEW_STRING},
                  (struct legacy_words){0});
}

static uint64_t frame_type_of(const struct chunk *chunk)
{
    const struct jfr_type *stack = chunk_type(chunk, NEW_CONTENT(STACK_CONTENT));
    for (size_t i = 0; stack && i < stack->field_count; i++)
        if (chunk->fields.items[stack->first_field + i].array)
            return chunk->fields.items[stack->first_field + i].type_id;
    return 0;
}

void legacy_add_metadata(const struct chunk *chunk, const struct legacy_schema *schema, byte_vec *out)
{
    struct job *job = chunk->job;
    struct tree tree = {job};
    uint64_t frame_type = frame_type_of(chunk);
    begin_element(&tree, "root", 0);
    add_children(&tree, 2);
    begin_element(&tree, "metadata", 0);
    add_children(&tree, ANNOTATIONS + chunk->types.count);
    for (enum annotation annotation = 0; annotation < ANNOTATIONS; annotation++)
        add_annotation_class(&tree, annotation);
    for (size_t i = 0; i < chunk->types.count && job_ok(job); i++)
        add_class(&tree, chunk, schema, &chunk->types.items[i], frame_type);
    begin_element(&tree, "region", 2);
    add_attribute(&tree, "locale", span_of("en_US"));
    add_attribute(&tree, "gmtOffset", span_of("0"));
    add_children(&tree, 0);

    size_t start = jfr_event_begin(job, out, JFR_METADATA_EVENT);
    /* Its time, duration and id. */
    bytes_add(job, out, (struct span){"\0\0\0", 3});
    add_number(job, out, tree.strings.count);
    for (size_t i = 0; i < tree.strings.count; i++)
        add_string(job, out, tree.strings.items[i]);
    bytes_add(job, out, span_of_bytes(&tree.bytes));
    jfr_event_end(job, out, start);
    table_free(&tree.strings);
    arena_free(&tree.text);
    vec_free(&tree.bytes);
    vec_free(&tree.name);
}

#include "jfr/legacy/legacy.h"

enum { PERCENT_CONTENT = 11 };

/* By content type. The others make a field a key. */
static const enum jfr_unit content_units[] = {
    JFR_NO_UNIT, JFR_BYTES,   JFR_TIME_IN_MILLISECONDS,        JFR_MILLISECONDS, JFR_NANOSECONDS,
    JFR_TICKS,   JFR_ADDRESS, [PERCENT_CONTENT] = JFR_FRACTION};

static uint32_t read_u32(struct cursor *cursor)
{
    return (uint32_t)cursor_big_endian(cursor, 4);
}

static struct span read_text(struct chunk *chunk, struct cursor *cursor)
{
    size_t length = cursor_big_endian(cursor, 2);
    const uint8_t *text = cursor_take(cursor, length);
    /* The chunk's bytes are about to be replaced. */
    const char *copy = text ? arena_copy(chunk->job, &chunk->metadata_text, text, length) : NULL;
    return copy ? (struct span){copy, length} : span_of("");
}

/* An old event's path, its name today, and today's name for its field with a class. */
static const struct renamed_event {
    const char *path, *name, *class_field;
} renamed_events[] = {
    {"vm/prof/execution_sample", "jdk.ExecutionSample"},
    {"java/object_alloc_in_new_TLAB", "jdk.ObjectAllocationInNewTLAB", "objectClass"},
    {"java/object_alloc_outside_TLAB", "jdk.ObjectAllocationOutsideTLAB", "objectClass"},
    {"java/monitor_enter", "jdk.JavaMonitorEnter", "monitorClass"},
    {"java/monitor_wait", "jdk.JavaMonitorWait", "monitorClass"},
    {"java/thread_park", "jdk.ThreadPark", "parkedClass"},
    {"java/thread_sleep", "jdk.ThreadSleep"},
    {"java/file_read", "jdk.FileRead"},
    {"java/file_write", "jdk.FileWrite"},
    {"java/socket_read", "jdk.SocketRead"},
    {"java/socket_write", "jdk.SocketWrite"},
    {"java/exception_throw", "jdk.JavaExceptionThrow", "thrownClass"},
    {"java/error_throw", "jdk.JavaErrorThrow", "thrownClass"},
    {"vm/info", "jdk.JVMInformation"},
};

static const struct renamed_event *renamed_event(struct span path)
{
    for (size_t i = 0; i < COUNT_OF(renamed_events); i++)
        if (span_is(path, renamed_events[i].path))
            return &renamed_events[i];
    return NULL;
}

/* `owner` is the new id of the field's type, and `class_field` the new name for a field with a class. */
static struct span new_field_name(struct span name, uint64_t owner, const char *class_field)
{
    static const char *const names[][2] = {{"line", "lineNumber"},
                                           {"bci", "bytecodeIndex"},
                                           {"signature", "descriptor"},
                                           {"stacktrace", "stackTrace"},
                                           {"thread", "sampledThread"},
                                           /* Every event has two fields of these names already. */
                                           {"startTime", "statedStartTime"},
                                           {"duration", "statedDuration"}};
    if (span_is(name, "class") || span_is(name, "klass"))
        return span_of(class_field ? class_field : "type");
    if (span_is(name, "name") && owner == NEW_CONTENT(THREAD_CONTENT))
        return span_of("osName");
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (span_is(name, names[i][0]))
            return span_of(names[i][1]);
    return name;
}

static struct legacy_words read_words(struct chunk *chunk, struct cursor *cursor)
{
    struct legacy_words words = {.label = read_text(chunk, cursor)};
    words.description = read_text(chunk, cursor);
    return words;
}

static bool declare_type(struct chunk *chunk, struct legacy_schema *schema, uint64_t id, struct span name,
                         struct legacy_words words)
{
    return chunk_add_type(chunk, id, name) && vec_push(chunk->job, &schema->type_words, words);
}

static void add_field(struct chunk *chunk, struct legacy_schema *schema, struct jfr_field field,
                      struct legacy_words words)
{
    if (chunk_add_field(chunk, field))
        vec_push(chunk->job, &schema->field_words, words);
}

/* For a field that the old format does not list. */
static void declare_field(struct chunk *chunk, struct legacy_schema *schema, const char *name, uint64_t type,
                          enum jfr_unit unit)
{
    struct jfr_field field = {
        .name = span_of(name), .type_id = type, .pooled = type > NEW_SETTING, .unit = unit};
    add_field(chunk, schema, field, (struct legacy_words){0});
}

static void declare_fields(struct chunk *chunk, struct legacy_schema *schema, uint32_t layout, uint64_t owner,
                           const char *class_field)
{
    struct legacy_struct fields = schema->structs.items[layout];
    /* Types share layouts, so a small file could declare a great many fields. */
    if (chunk->fields.count + fields.field_count > chunk->bytes.count)
        chunk_fail(chunk->job, chunk, chunk->bytes.items, "the metadata is damaged");
    for (uint32_t i = 0; i < fields.field_count && job_ok(chunk->job); i++) {
        const struct legacy_field *old = &schema->fields.items[fields.first_field + i];
        uint32_t data = old->data == OLD_ARRAY ? old->inner : old->data;
        struct jfr_field field = {.name = new_field_name(old->name, owner, class_field),
                                  .array = old->data == OLD_ARRAY || old->data == OLD_STRUCT_ARRAY,
                                  .pooled = old->content && data <= OLD_U64,
                                  .unit = old->unit};
        field.type_id = field.pooled         ? NEW_CONTENT(old->content)
                        : data == OLD_BOOL   ? NEW_BOOLEAN
                        : data <= OLD_U64    ? NEW_LONG
                        : data <= OLD_DOUBLE ? NEW_FLOAT + (data - OLD_FLOAT)
                        : data <= OLD_UTF16  ? NEW_STRING
                                             : NEW_STRUCT(old->inner);
        field.is_unsigned = !field.pooled && data == OLD_U64;
        add_field(chunk, schema, field, old->words);
    }
}

static void read_field(struct chunk *chunk, struct cursor *cursor, struct legacy_schema *schema,
                       uint32_t first_struct)
{
    struct legacy_field field = {.name = read_text(chunk, cursor)};
    field.words = read_words(chunk, cursor);
    cursor_byte(cursor);
    field.data = cursor_byte(cursor);
    uint32_t content = read_u32(cursor);
    field.content = content >= THREAD_CONTENT && content != PERCENT_CONTENT ? content : 0;
    field.unit = field.content ? JFR_NO_UNIT : content_units[content];
    field.inner = read_u32(cursor) + (field.data == OLD_ARRAY ? 0 : first_struct);
    read_u32(cursor);
    vec_push(chunk->job, &schema->fields, field);
}

static bool add_type(struct chunk *chunk, struct cursor *cursor, struct legacy_schema *schema,
                     struct legacy_type type, struct span name, struct legacy_words words)
{
    if (type.layout >= schema->structs.count)
        cursor_fail(cursor);
    return !cursor->failed && declare_type(chunk, schema, type.id, name, words) &&
           table_intern(chunk->job, &schema->types, &type, sizeof type.id) != NO_ID;
}

static void read_event_type(struct chunk *chunk, struct cursor *cursor, struct legacy_schema *schema,
                            uint32_t first_struct)
{
    struct legacy_type type = {.id = NEW_EVENT(read_u32(cursor))};
    struct legacy_words words = read_words(chunk, cursor);
    struct span path = read_text(chunk, cursor);
    type.has_start = cursor_byte(cursor);
    type.has_thread = cursor_byte(cursor);
    type.has_stack = cursor_byte(cursor);
    cursor_byte(cursor);
    type.layout = first_struct + read_u32(cursor);
    read_u32(cursor);
    const struct renamed_event *known = renamed_event(path);
    struct span name = known ? span_of(known->name) : path;
    type.matters = known || !chunk->wants_old_event || chunk->wants_old_event(chunk->job, name);
    type.is_setting = span_is(path, "recordings/recording_setting");
    if (!add_type(chunk, cursor, schema, type, name, words))
        return;
    chunk->types.items[chunk->types.count - 1].is_event = true;
    if (!type.matters)
        return;
    declare_field(chunk, schema, "startTime", NEW_LONG, JFR_TIME_IN_TICKS);
    declare_field(chunk, schema, "duration", NEW_LONG, JFR_TICKS);
    if (type.has_thread)
        declare_field(chunk, schema, "eventThread", NEW_CONTENT(THREAD_CONTENT), JFR_NO_UNIT);
    if (type.has_stack)
        declare_field(chunk, schema, "stackTrace", NEW_CONTENT(STACK_CONTENT), JFR_NO_UNIT);
    declare_fields(chunk, schema, type.layout, type.id, known ? known->class_field : "class");
}

/* JMC takes a frame to have four fields, and before JDK 8u20 it has no bytecode index. */
static void complete_frame(struct job *job, struct legacy_schema *schema, struct legacy_struct *layout)
{
    if (layout->field_count != 3 || !span_is(schema->fields.items[layout->first_field].name, "method") ||
        !span_is(schema->fields.items[layout->first_field + 1].name, "line"))
        return;
    struct legacy_field last = schema->fields.items[layout->first_field + 2];
    schema->fields.items[layout->first_field + 2] =
        (struct legacy_field){.name = span_of("bci"), .data = OLD_I32, .is_absent = true};
    layout->field_count += vec_push(job, &schema->fields, last);
}

static void read_producer(struct chunk *chunk, struct cursor *cursor, struct legacy_schema *schema)
{
    struct job *job = chunk->job;
    uint32_t first_struct = (uint32_t)schema->structs.count;
    read_u32(cursor);
    read_words(chunk, cursor);
    read_text(chunk, cursor);
    for (uint32_t relations = read_u32(cursor); relations && !cursor->failed; relations--)
        cursor_take(cursor, cursor_big_endian(cursor, 2));
    for (uint32_t structs = read_u32(cursor); structs && !cursor->failed && job_ok(job); structs--) {
        struct legacy_struct layout = {(uint32_t)schema->fields.count, read_u32(cursor)};
        for (uint32_t i = 0; i < layout.field_count && !cursor->failed; i++)
            read_field(chunk, cursor, schema, first_struct);
        if (!cursor->failed && job_ok(job))
            complete_frame(job, schema, &layout);
        uint32_t index = (uint32_t)schema->structs.count;
        if (!cursor->failed && job_ok(job) && vec_push(job, &schema->structs, layout) &&
            declare_type(chunk, schema, NEW_STRUCT(index), span_of(""), (struct legacy_words){0}))
            declare_fields(chunk, schema, index, NEW_STRUCT(index), NULL);
    }
    for (uint32_t events = read_u32(cursor); events && !cursor->failed && job_ok(job); events--)
        read_event_type(chunk, cursor, schema, first_struct);
    for (uint32_t contents = read_u32(cursor); contents && !cursor->failed && job_ok(job); contents--) {
        struct legacy_type type = {.id = NEW_CONTENT(read_u32(cursor))};
        struct legacy_words words = {.name = read_text(chunk, cursor)};
        words.description = read_text(chunk, cursor);
        type.key_data = cursor_byte(cursor);
        type.layout = first_struct + read_u32(cursor);
        if (add_type(chunk, cursor, schema, type, span_of(""), words))
            declare_fields(chunk, schema, type.layout, type.id, NULL);
    }
}

bool legacy_read_metadata(struct chunk *chunk, struct legacy_schema *schema)
{
    static const char *const built_in[] = {
        "long", "float", "double", "java.lang.String", "boolean", "jdk.ActiveSetting"};
    for (size_t i = 0; i < COUNT_OF(built_in); i++)
        declare_type(chunk, schema, NEW_LONG + i, span_of(built_in[i]), (struct legacy_words){0});
    if (!job_ok(chunk->job))
        return false;
    chunk->types.items[chunk->types.count - 1].is_event = true;
    declare_field(chunk, schema, "startTime", NEW_LONG, JFR_TIME_IN_TICKS);
    declare_field(chunk, schema, "id", NEW_LONG, JFR_NO_UNIT);
    declare_field(chunk, schema, "name", NEW_STRING, JFR_NO_UNIT);
    declare_field(chunk, schema, "value", NEW_STRING, JFR_NO_UNIT);

    struct jfr_header *header = &chunk->header;
    struct cursor cursor = chunk_cursor(chunk, chunk->bytes.items + header->metadata_offset);
    read_u32(&cursor);
    if (read_u32(&cursor) != JFR_METADATA_EVENT)
        cursor_fail(&cursor);
    for (uint32_t producers = read_u32(&cursor); producers && !cursor.failed && job_ok(chunk->job);
         producers--)
        read_producer(chunk, &cursor, schema);
    uint64_t start_millis = cursor_big_endian(&cursor, 8), end_millis = cursor_big_endian(&cursor, 8);
    header->start = (int64_t)(start_millis * 1000000);
    header->duration = (int64_t)((end_millis - start_millis) * 1000000);
    header->start_ticks = (int64_t)cursor_big_endian(&cursor, 8);
    header->ticks_per_second = (int64_t)cursor_big_endian(&cursor, 8);
    return job_ok(chunk->job) &&
           (!cursor.failed || chunk_fail(chunk->job, chunk, cursor.at, "the metadata is damaged"));
}

#include "jfr/legacy/legacy.h"

enum { MILLIS_CONTENT = 3, NANOS_CONTENT = 4, PERCENT_CONTENT = 11 };

static uint32_t read_u32(struct cursor *cursor)
{
    return (uint32_t)cursor_big_endian(cursor, 4);
}

/* Steps over `before` texts and returns the next. */
static struct span read_text(struct chunk *chunk, struct cursor *cursor, int before)
{
    for (; before > 0; before--)
        cursor_take(cursor, cursor_big_endian(cursor, 2));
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
                                           {"thread", "sampledThread"}};
    if (span_is(name, "class") || span_is(name, "klass"))
        return span_of(class_field ? class_field : "type");
    if (span_is(name, "name") && owner == NEW_CONTENT(THREAD_CONTENT))
        return span_of("osName");
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (span_is(name, names[i][0]))
            return span_of(names[i][1]);
    return name;
}

static void declare_field(struct chunk *chunk, struct span name, uint64_t type, bool pooled)
{
    chunk_add_field(chunk, (struct jfr_field){.name = name, .type_id = type, .pooled = pooled});
}

static void declare_fields(struct chunk *chunk, const struct legacy_schema *schema, uint32_t layout,
                           uint64_t owner, const char *class_field)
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
                        : data <= OLD_U64    ? NEW_LONG
                        : data <= OLD_DOUBLE ? NEW_FLOAT + (data - OLD_FLOAT)
                        : data <= OLD_UTF16  ? NEW_STRING
                                             : NEW_STRUCT(old->inner);
        chunk_add_field(chunk, field);
    }
}

static void read_field(struct chunk *chunk, struct cursor *cursor, struct legacy_schema *schema,
                       uint32_t first_struct)
{
    struct legacy_field field = {.name = read_text(chunk, cursor, 0)};
    read_text(chunk, cursor, 1);
    cursor_byte(cursor);
    field.data = cursor_byte(cursor);
    uint32_t content = read_u32(cursor);
    field.content = content >= THREAD_CONTENT && content != PERCENT_CONTENT ? content : 0;
    field.unit = content == MILLIS_CONTENT  ? JFR_MILLISECONDS
                 : content == NANOS_CONTENT ? JFR_NANOSECONDS
                                            : JFR_NO_UNIT;
    field.inner = read_u32(cursor) + (field.data == OLD_ARRAY ? 0 : first_struct);
    read_u32(cursor);
    vec_push(chunk->job, &schema->fields, field);
}

static bool add_type(struct chunk *chunk, struct cursor *cursor, struct legacy_schema *schema,
                     struct legacy_type type, struct span name)
{
    if (type.layout >= schema->structs.count)
        cursor_fail(cursor);
    return !cursor->failed && chunk_add_type(chunk, type.id, name) &&
           table_intern(chunk->job, &schema->types, &type, sizeof type.id) != NO_ID;
}

static void read_event_type(struct chunk *chunk, struct cursor *cursor, struct legacy_schema *schema,
                            uint32_t first_struct)
{
    struct legacy_type type = {.id = NEW_EVENT(read_u32(cursor))};
    struct span path = read_text(chunk, cursor, 2);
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
    if (!add_type(chunk, cursor, schema, type, name))
        return;
    chunk->types.items[chunk->types.count - 1].is_event = true;
    if (!type.matters)
        return;
    declare_field(chunk, span_of("startTime"), NEW_LONG, false);
    declare_field(chunk, span_of("duration"), NEW_LONG, false);
    if (type.has_thread)
        declare_field(chunk, span_of("eventThread"), NEW_CONTENT(THREAD_CONTENT), true);
    if (type.has_stack)
        declare_field(chunk, span_of("stackTrace"), NEW_CONTENT(STACK_CONTENT), true);
    declare_fields(chunk, schema, type.layout, type.id, known ? known->class_field : "class");
}

static void read_producer(struct chunk *chunk, struct cursor *cursor, struct legacy_schema *schema)
{
    struct job *job = chunk->job;
    uint32_t first_struct = (uint32_t)schema->structs.count;
    read_u32(cursor);
    read_text(chunk, cursor, 2);
    for (uint32_t relations = read_u32(cursor); relations && !cursor->failed; relations--)
        cursor_take(cursor, cursor_big_endian(cursor, 2));
    for (uint32_t structs = read_u32(cursor); structs && !cursor->failed && job_ok(job); structs--) {
        struct legacy_struct layout = {(uint32_t)schema->fields.count, read_u32(cursor)};
        for (uint32_t i = 0; i < layout.field_count && !cursor->failed; i++)
            read_field(chunk, cursor, schema, first_struct);
        uint32_t index = (uint32_t)schema->structs.count;
        if (!cursor->failed && job_ok(job) && vec_push(job, &schema->structs, layout) &&
            chunk_add_type(chunk, NEW_STRUCT(index), span_of("")))
            declare_fields(chunk, schema, index, NEW_STRUCT(index), NULL);
    }
    for (uint32_t events = read_u32(cursor); events && !cursor->failed && job_ok(job); events--)
        read_event_type(chunk, cursor, schema, first_struct);
    for (uint32_t contents = read_u32(cursor); contents && !cursor->failed && job_ok(job); contents--) {
        struct legacy_type type = {.id = NEW_CONTENT(read_u32(cursor))};
        read_text(chunk, cursor, 1);
        type.key_data = cursor_byte(cursor);
        type.layout = first_struct + read_u32(cursor);
        if (add_type(chunk, cursor, schema, type, span_of("")))
            declare_fields(chunk, schema, type.layout, type.id, NULL);
    }
}

bool legacy_read_metadata(struct chunk *chunk, struct legacy_schema *schema)
{
    static const char *const built_in[] = {"long", "float", "double", "java.lang.String",
                                           "jdk.ActiveSetting"};
    for (size_t i = 0; i < COUNT_OF(built_in); i++)
        chunk_add_type(chunk, NEW_LONG + i, span_of(built_in[i]));
    if (!job_ok(chunk->job))
        return false;
    declare_field(chunk, span_of("id"), NEW_LONG, false);
    declare_field(chunk, span_of("name"), NEW_STRING, false);
    declare_field(chunk, span_of("value"), NEW_STRING, false);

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

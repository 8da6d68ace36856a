/* Dumps as JSON, from `jcmd Thread.dump_to_file` or Spring Boot's Actuator: one, or many after one another.
 */
#include "io/json.h"
#include "formats/thread_dump/thread_dump.h"

struct reader {
    prof_profile *profile;
    struct job *job;
    struct json *json;
    struct dump dump;

    /* The Actuator's frame at hand */
    byte_vec class_name, method;
    prof_id file;
    int64_t line;
};

typedef void member_fn(struct reader *reader, struct span key);

/* The callback takes or skips each member's value. */
static void read_object(struct reader *reader, member_fn *read_member)
{
    json_object(reader->json);
    for (struct span key; json_member(reader->json, &key);)
        read_member(reader, key);
}

static prof_id take_text(struct reader *reader)
{
    return json_null(reader->json) ? 0 : model_string(reader->profile, json_string(reader->json));
}

static void element_member(struct reader *reader, struct span key)
{
    if (span_is(key, "className") || span_is(key, "methodName")) {
        byte_vec *part = span_is(key, "className") ? &reader->class_name : &reader->method;
        bytes_add(reader->job, part, json_string(reader->json));
    } else if (span_is(key, "fileName")) {
        reader->file = take_text(reader);
    } else if (span_is(key, "lineNumber")) {
        reader->line = json_integer(reader->json);
    } else {
        json_skip(reader->json);
    }
}

/* A StackTraceElement, with a member for each field. */
static prof_id read_element(struct reader *reader)
{
    prof_profile *profile = reader->profile;
    byte_vec *name = &reader->class_name;
    name->count = reader->method.count = 0;
    reader->file = 0;
    reader->line = 0;
    read_object(reader, element_member);
    if (!name->count || !reader->method.count)
        return 0;
    vec_push(reader->job, name, '.');
    bytes_add(reader->job, name, span_of_bytes(&reader->method));
    bool is_native = reader->line == JAVA_NATIVE_LINE;
    /* The text of a dump has no file for a native method, and the two must give one function. */
    prof_function function = {.name = model_string(profile, span_of_bytes(name)),
                              .file = is_native ? 0 : reader->file};
    return model_frame(profile, (prof_frame){.function = java_function(profile, function),
                                             .line = MAX(reader->line, 0),
                                             .type = is_native ? PROF_FRAME_NATIVE : PROF_FRAME_UNKNOWN});
}

static void read_stack(struct reader *reader)
{
    for (json_array(reader->json); json_item(reader->json);) {
        bool is_element = json_peek(reader->json) == JSON_OBJECT;
        prof_id frame =
            is_element ? read_element(reader) : dump_frame(&reader->dump, json_string(reader->json));
        if (frame)
            dump_add_frame(&reader->dump, frame);
        else
            job_fail_at(reader->job, PROF_ERR_CORRUPT, json_offset(reader->json), "a frame %s",
                        is_element ? "lacks its class or method"
                                   : "does not end with its place in parentheses");
    }
}

static void thread_member(struct reader *reader, struct span key)
{
    struct dump_thread *thread = &reader->dump.thread;
    if (span_is(key, "name") || span_is(key, "threadName"))
        thread->name = take_text(reader);
    else if (span_is(key, "state") || span_is(key, "threadState"))
        thread->state = take_text(reader);
    else if (span_is(key, "tid") || span_is(key, "threadId"))
        thread->id = json_integer(reader->json);
    else if (span_is(key, "stack") || span_is(key, "stackTrace"))
        read_stack(reader);
    else
        json_skip(reader->json);
}

static void read_threads(struct reader *reader)
{
    for (json_array(reader->json); json_item(reader->json);) {
        read_object(reader, thread_member);
        if (job_ok(reader->job))
            dump_end_thread(&reader->dump);
    }
}

static void container_member(struct reader *reader, struct span key)
{
    if (span_is(key, "threads"))
        read_threads(reader);
    else
        json_skip(reader->json);
}

static void dump_member(struct reader *reader, struct span key)
{
    if (span_is(key, "time")) {
        struct span time = json_string(reader->json);
        timestamp_take(&time, &reader->dump.stamp);
    } else if (span_is(key, "threadContainers")) {
        for (json_array(reader->json); json_item(reader->json);)
            read_object(reader, container_member);
    } else {
        json_skip(reader->json);
    }
}

static void file_member(struct reader *reader, struct span key)
{
    if (span_is(key, "threadDump"))
        read_object(reader, dump_member);
    else
        container_member(reader, key);
}

static prof_status read_json(prof_source *source, prof_profile *profile, const prof_options *options)
{
    struct job *job = source->job;
    struct reader reader = {
        .profile = profile, .job = job, .json = json_open(source), .dump.profile = profile};
    for (bool more = reader.json != NULL; more && json_peek(reader.json) != JSON_END;) {
        /* Spring Boot 1 gives the bare list. */
        if (json_peek(reader.json) == JSON_ARRAY)
            read_threads(&reader);
        else
            read_object(&reader, file_member);
        if (job_status(job) == PROF_ERR_TRUNCATED && !options->strict &&
            (reader.dump.samples.count || profile->kinds.count)) {
            job_recover(job);
            model_report_loss(profile, "a thread dump is cut short, and may lack threads");
            more = false;
        }
        dump_end(&reader.dump);
    }
    dump_note_left_out(profile, reader.dump.without_frames);
    dump_free(&reader.dump);
    json_close(reader.json);
    vec_free(&reader.class_name);
    vec_free(&reader.method);
    return job_status(job);
}

static unsigned probe_json(const uint8_t *head, size_t length, bool whole)
{
    struct span text = span_trim((struct span){(const char *)head, length});
    bool is_actuator = (span_starts(text, "[") || json_has_key(head, length, "threads")) &&
                       span_has(text, "\"threadState\"") && span_has(text, "\"stackTrace\"");
    return is_actuator || json_has_key(head, length, "threadDump") ? BID_STRUCTURE : 0;
}

const prof_format format_thread_dump_json = {
    .name = "thread-dump-json",
    .description = "JVM thread dumps, as the JSON of jcmd or Spring Boot",
    .flags = PROF_FORMAT_APPENDED,
    .probe = probe_json,
    .read = read_json,
};

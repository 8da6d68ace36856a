/*
 * The traces of Chrome and Node. Among their events, a Profile starts a CPU profile and each ProfileChunk
 * adds to it. Older versions have the whole profile in one CpuProfile.
 */
#include <stdlib.h>

#include "formats/v8/v8.h"
#include "io/decimal.h"

enum event_type { OTHER_EVENT, THREAD_NAME, PROFILE_START, PROFILE_CHUNK, WHOLE_PROFILE };

struct event {
    enum event_type type;
    int64_t process, thread, time;
    uint64_t id;  /* a hash of the profile's id, which holds within a process */
    size_t place; /* in the file */
    struct v8_profile part;
};

struct thread {
    int64_t process, id;
    prof_id name;
    int64_t counted_until;
};

struct reader {
    prof_profile *profile;
    struct job *job;
    struct json *json;
    VEC(struct event) events; /* those of CPU profiles */
    TABLE(struct thread) threads;
    byte_vec name; /* args.name of the event at hand */
};

/* Other tools' events use the same keys for values of any type, which are no fault of the file. */
static struct span take_scalar(struct json *json)
{
    enum json_type type = json_peek(json);
    if (type == JSON_STRING || type == JSON_NUMBER)
        return json_string(json);
    json_skip(json);
    return span_of("");
}

static int64_t take_number(struct json *json, unsigned scale)
{
    int64_t number;
    return decimal_parse(take_scalar(json), scale, &number) ? number : 0;
}

/* Opens the value if it is an object, and otherwise skips it. */
static bool open_object(struct json *json)
{
    if (json_peek(json) == JSON_OBJECT)
        return json_object(json);
    json_skip(json);
    return false;
}

static void parse_data(struct reader *reader, struct v8_profile *part)
{
    struct json *json = reader->json;
    for (struct span key; json_member(json, &key);) {
        if (span_is(key, "cpuProfile") && json_peek(json) == JSON_OBJECT)
            v8_parse(reader->profile, json, part);
        else if (span_is(key, "timeDeltas"))
            v8_parse_numbers(reader->job, json, &part->times, AS_NANOSECONDS);
        else if (span_is(key, "startTime"))
            part->start = take_number(json, AS_NANOSECONDS);
        else if (span_is(key, "endTime"))
            part->end = take_number(json, AS_NANOSECONDS);
        else
            json_skip(json);
    }
}

static void parse_arguments(struct reader *reader, struct event *event)
{
    for (struct span key; json_member(reader->json, &key);) {
        if (span_is(key, "name"))
            bytes_add(reader->job, &reader->name, take_scalar(reader->json));
        else if (!span_is(key, "data"))
            json_skip(reader->json);
        else if (open_object(reader->json))
            parse_data(reader, &event->part);
    }
}

static enum event_type type_named(struct span name)
{
    return span_is(name, "thread_name")    ? THREAD_NAME
           : span_is(name, "Profile")      ? PROFILE_START
           : span_is(name, "ProfileChunk") ? PROFILE_CHUNK
           : span_is(name, "CpuProfile")   ? WHOLE_PROFILE
                                           : OTHER_EVENT;
}

/* NULL on failure. */
static struct thread *thread_of(struct reader *reader, const struct event *event)
{
    struct thread thread = {event->process, event->thread};
    uint32_t index = table_intern(reader->job, &reader->threads, &thread, offsetof(struct thread, name));
    return index == NO_ID ? NULL : &reader->threads.items[index];
}

/* An event's name, which says what it is, can come after all the rest. */
static void parse_event(struct reader *reader)
{
    struct json *json = reader->json;
    struct event event = {.place = reader->events.count};
    reader->name.count = 0;
    for (struct span key; json_member(json, &key);) {
        if (span_is(key, "name")) {
            event.type = type_named(take_scalar(json));
        } else if (span_is(key, "pid")) {
            event.process = take_number(json, 0);
        } else if (span_is(key, "tid")) {
            event.thread = take_number(json, 0);
        } else if (span_is(key, "ts")) {
            event.time = take_number(json, AS_NANOSECONDS);
        } else if (span_is(key, "id")) {
            struct span id = take_scalar(json);
            event.id = XXH3_64bits(id.text, id.length);
        } else if (!span_is(key, "args")) {
            json_skip(json);
        } else if (open_object(json)) {
            parse_arguments(reader, &event);
        }
    }
    struct thread *thread = event.type == THREAD_NAME ? thread_of(reader, &event) : NULL;
    if (thread)
        thread->name = model_string(reader->profile, span_of_bytes(&reader->name));
    reader->profile->header.other_events += event.type == OTHER_EVENT;
    if (event.type < PROFILE_START || !job_ok(reader->job) || !vec_push(reader->job, &reader->events, event))
        v8_free(&event.part);
}

static void parse_events(struct reader *reader)
{
    for (json_array(reader->json); json_item(reader->json);)
        if (open_object(reader->json))
            parse_event(reader);
}

static void parse_file(struct reader *reader)
{
    struct json *json = reader->json;
    if (json_peek(json) == JSON_ARRAY) {
        parse_events(reader);
    } else {
        json_object(json);
        for (struct span key; json_member(json, &key);)
            if (span_is(key, "traceEvents"))
                parse_events(reader);
            else
                json_skip(json);
    }
    json_end(json);
}

/* Threads write their events in batches, so a profile's chunks need not be in order. */
static int by_profile_and_time(const void *first, const void *second)
{
    const struct event *a = first, *b = second;
    int order = COMPARE(a->process, b->process);
    order = order ? order : COMPARE(a->id, b->id);
    order = order ? order : COMPARE(a->time, b->time);
    order = order ? order : COMPARE(a->type, b->type);
    return order ? order : COMPARE(a->place, b->place);
}

static int by_start(const void *first, const void *second)
{
    const struct event *a = first, *b = second;
    return a->part.start != b->part.start ? COMPARE(a->part.start, b->part.start)
                                          : COMPARE(a->place, b->place);
}

static void add_chunk(struct job *job, struct v8_profile *to, struct v8_profile *chunk)
{
    uint32_t shift = (uint32_t)to->nodes.count;
    for (size_t i = 0; i < chunk->nodes.count; i++)
        chunk->nodes.items[i].holder += chunk->nodes.items[i].holder == NO_ID ? 0 : shift;
    for (size_t i = 0; i < chunk->links.count; i++)
        chunk->links.items[i].node += shift;
    vec_append(job, &to->nodes, chunk->nodes.items, chunk->nodes.count);
    vec_append(job, &to->links, chunk->links.items, chunk->links.count);
    vec_append(job, &to->samples, chunk->samples.items, chunk->samples.count);
    vec_append(job, &to->times, chunk->times.items, chunk->times.count);
    to->end = MAX(to->end, chunk->end);
}

/* Leaves one event for each profile. Returns how many samples were in chunks that belong to none. */
static size_t join_chunks(struct reader *reader)
{
    struct event *events = reader->events.items;
    size_t kept = 0, lost = 0;
    qsort(events, reader->events.count, sizeof *events, by_profile_and_time);
    for (size_t i = 0; i < reader->events.count; i++) {
        struct event event = events[i], *open = kept ? &events[kept - 1] : NULL;
        if (event.type != PROFILE_CHUNK) {
            events[kept++] = event;
            continue;
        }
        if (open && open->type == PROFILE_START && open->process == event.process && open->id == event.id)
            add_chunk(reader->job, &open->part, &event.part);
        else
            lost += event.part.samples.count;
        v8_free(&event.part);
    }
    reader->events.count = kept;
    return lost;
}

static prof_id labels_of(prof_profile *profile, const struct thread *thread)
{
    struct span name = thread->name ? model_text(profile, thread->name) : span_of("[unnamed]");
    prof_label labels[3];
    labels[0] = model_text_label(profile, LABEL_THREAD, name, PROF_LABEL_RECORDED);
    labels[1] = model_number_label(profile, LABEL_THREAD_ID, thread->id, PROF_LABEL_DETAIL);
    labels[2] = model_number_label(profile, LABEL_PROCESS_ID, thread->process, PROF_LABEL_DETAIL);
    return model_labels(profile, labels, COUNT_OF(labels));
}

/* Tracing and the inspector can each profile a thread at the same time. That time counts once. */
static void add_profiles(struct reader *reader)
{
    size_t lost = join_chunks(reader);
    qsort(reader->events.items, reader->events.count, sizeof(struct event), by_start);
    for (size_t i = 0; i < reader->events.count && job_ok(reader->job); i++) {
        const struct event *event = &reader->events.items[i];
        struct thread *thread = thread_of(reader, event);
        if (event->part.samples.count != event->part.times.count || event->part.is_heap)
            job_fail(reader->job, PROF_ERR_CORRUPT,
                     "a CPU profile of the trace lacks a time for each sample");
        else if (thread && event->part.samples.count)
            thread->counted_until = v8_add_samples(reader->profile, &event->part,
                                                   labels_of(reader->profile, thread), thread->counted_until);
    }
    if (lost && job_ok(reader->job))
        model_report_loss(reader->profile,
                          "samples left out because the trace lacks the start of their profile: %zu", lost);
}

static prof_status read_trace(prof_source *source, prof_profile *profile, const prof_options *options)
{
    struct job *job = source->job;
    struct reader reader = {profile, job, json_open(source)};
    if (reader.json)
        parse_file(&reader);
    /* A process that is killed leaves its list of events open. */
    if (job_status(job) == PROF_ERR_TRUNCATED && !options->strict && reader.events.count) {
        job_recover(job);
        model_report_loss(profile, "the trace is cut short, and may lack samples");
    }
    if (job_ok(job) && reader.events.count)
        add_profiles(&reader);
    if (!profile->kinds.count)
        job_fail(
            job, PROF_ERR_EMPTY,
            "no samples: the trace has no CPU profile; record it in DevTools' Performance panel, or with the "
            "category disabled-by-default-v8.cpu_profiler (in Node, add --cpu-prof)");
    note_boot_clock(profile);
    json_close(reader.json);
    for (size_t i = 0; i < reader.events.count; i++)
        v8_free(&reader.events.items[i].part);
    vec_free(&reader.events);
    table_free(&reader.threads);
    vec_free(&reader.name);
    return job_status(job);
}

static unsigned probe_trace(const uint8_t *head, size_t length, bool whole)
{
    struct span text = span_trim((struct span){(const char *)head, length});
    bool is_list = span_skip(&text, "[") && span_starts(span_trim(text), "{") && span_has(text, "\"ph\"") &&
                   span_has(text, "\"pid\"");
    /* DevTools puts its metadata first, and that can be longer than what a probe sees. */
    bool is_devtools = !whole && json_has_key(head, length, "metadata") && span_has(text, "\"DevTools\"");
    return is_list || is_devtools || json_has_key(head, length, "traceEvents") ? BID_STRUCTURE : 0;
}

const prof_format format_chrome_trace = {
    .name = "chrome-trace",
    .description = "the CPU profiles in a trace of Chrome or Node",
    .probe = probe_trace,
    .read = read_trace,
};

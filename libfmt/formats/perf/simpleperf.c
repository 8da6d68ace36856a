/*
 * What `simpleperf report-sample --protobuf` writes, and Android Studio saves: a series of records, each
 * after its length. The names of files, symbols and threads come last, so samples wait for them.
 */
#include <inttypes.h>
#include <stdlib.h>

#include "formats/perf/perf.h"
#include "io/protobuf.h"
#include "model/stack_map.h"

#define MAGIC "SIMPLEPERF"
#define SWITCH_EVENT "sched:sched_switch"

enum { VERSION = 1, VERSION_SIZE = 2, LENGTH_SIZE = 4 };

/* The numbers of the messages' fields */
enum { RECORD_SAMPLE = 1, RECORD_LOST, RECORD_FILE, RECORD_THREAD, RECORD_META, RECORD_SWITCH };
enum { SAMPLE_TIME = 1, SAMPLE_THREAD, SAMPLE_CALL, SAMPLE_PERIOD, SAMPLE_EVENT, SAMPLE_UNWINDING };
enum { CALL_ADDRESS = 1, CALL_FILE, CALL_SYMBOL, CALL_EXECUTION };
enum { UNWINDING_ERROR = 3 };
enum { LOST_COUNT = 2 };
enum { FILE_ID = 1, FILE_PATH, FILE_SYMBOL };
enum { THREAD_ID = 1, THREAD_PROCESS, THREAD_NAME };
enum { META_EVENT = 1, META_OFF_CPU = 6 };
enum { SWITCH_ON = 1, SWITCH_TIME, SWITCH_THREAD };
enum { EXECUTION_INTERPRETED = 1, EXECUTION_JIT };

struct call {
    uint64_t address;
    uint32_t file;
    int32_t symbol; /* negative if unknown */
    uint64_t execution;
};

/* A moment at which a thread was on a CPU. */
struct moment {
    int64_t thread, time;
};

struct sample {
    struct moment at;
    int64_t period;
    uint32_t event;
    prof_id stack;
};

struct reader {
    prof_profile *profile;
    struct job *job;
    uint64_t offset; /* of the record at hand */
    struct arena text;

    TABLE(struct call) calls;
    struct stacks stacks; /* of indexes into `calls` */
    id_vec path;
    VEC(struct sample) samples;
    VEC(struct moment) running;

    TABLE(struct file {
        uint64_t id;
        struct span path;
        size_t first_symbol;
        size_t symbols;
    })
    files;
    VEC(struct span) symbols, events;
    TABLE(struct thread {
        int64_t id;
        prof_id labels;
    })
    threads;
    bool traces_off_cpu;
    int64_t lost;
};

static bool fail(struct reader *reader, const char *cause)
{
    return job_fail_at(reader->job, PROF_ERR_CORRUPT, reader->offset, "%s", cause);
}

static bool check(struct reader *reader, bool is_well_formed)
{
    return is_well_formed || fail(reader, "a record is malformed");
}

static struct span keep_text(struct reader *reader, struct cursor bytes)
{
    struct span text = span_of_cursor(bytes);
    const char *copy = arena_copy(reader->job, &reader->text, text.text, text.length);
    return copy ? (struct span){copy, text.length} : span_of("");
}

static void read_call(struct reader *reader, struct cursor message)
{
    uint64_t from[CALL_EXECUTION + 1];
    if (!check(reader, take_numbers(message, from, CALL_EXECUTION)))
        return;
    struct call call = {reader->profile->intake.holds & PROF_HOLDS_ADDRESSES ? from[CALL_ADDRESS] : 0,
                        (uint32_t)from[CALL_FILE], (int32_t)from[CALL_SYMBOL], from[CALL_EXECUTION]};
    vec_push(reader->job, &reader->path, table_intern(reader->job, &reader->calls, &call, sizeof call));
}

static void read_sample(struct reader *reader, struct cursor message)
{
    uint64_t from[SAMPLE_EVENT + 1] = {0}, unwinding[UNWINDING_ERROR + 1] = {0};
    reader->path.count = 0;
    for (struct field field; job_ok(reader->job) && field_next(&message, &field);) {
        if (field.number == SAMPLE_CALL)
            read_call(reader, field.bytes);
        else if (field.number == SAMPLE_UNWINDING)
            check(reader, take_numbers(field.bytes, unwinding, UNWINDING_ERROR));
        else if (field.number <= SAMPLE_EVENT)
            from[field.number] = field.value;
    }
    if (!check(reader,
               !message.failed && from[SAMPLE_TIME] <= INT64_MAX && from[SAMPLE_PERIOD] <= INT64_MAX) ||
        !job_ok(reader->job))
        return;
    reverse_ids(reader->path.items, reader->path.count);
    bool truncated = unwinding[UNWINDING_ERROR] && (reader->profile->intake.holds & PROF_HOLDS_TRUNCATION);
    struct sample sample = {
        {(uint32_t)from[SAMPLE_THREAD], (int64_t)from[SAMPLE_TIME]},
        (int64_t)from[SAMPLE_PERIOD],
        (uint32_t)from[SAMPLE_EVENT],
        stacks_add(reader->job, &reader->stacks, reader->path.items, reader->path.count, truncated)};
    vec_push(reader->job, &reader->samples, sample);
}

static void read_file(struct reader *reader, struct cursor message)
{
    struct file file = {.path = span_of(""), .first_symbol = reader->symbols.count};
    for (struct field field; field_next(&message, &field);) {
        if (field.number == FILE_ID)
            file.id = field.value;
        else if (field.number == FILE_PATH)
            file.path = keep_text(reader, field.bytes);
        else if (field.number == FILE_SYMBOL)
            file.symbols += vec_push(reader->job, &reader->symbols, keep_text(reader, field.bytes));
    }
    if (check(reader, !message.failed))
        (void)table_intern(reader->job, &reader->files, &file, sizeof file.id);
}

/* The labels of a thread. The first to be given for its id hold. */
static prof_id add_thread(struct reader *reader, struct perf_header task)
{
    struct thread thread = {task.thread, NO_ID};
    uint32_t index = table_intern(reader->job, &reader->threads, &thread, sizeof thread.id);
    if (index == NO_ID)
        return 0;
    task.cpu = ABSENT;
    if (reader->threads.items[index].labels == NO_ID)
        reader->threads.items[index].labels = perf_labels(reader->profile, &task);
    return reader->threads.items[index].labels;
}

static void read_thread(struct reader *reader, struct cursor message)
{
    struct perf_header task = {.process = ABSENT};
    for (struct field field; field_next(&message, &field);) {
        if (field.number == THREAD_ID)
            task.thread = (uint32_t)field.value;
        else if (field.number == THREAD_PROCESS)
            task.process = (uint32_t)field.value;
        else if (field.number == THREAD_NAME)
            task.command = span_of_cursor(field.bytes);
    }
    if (check(reader, !message.failed))
        add_thread(reader, task);
}

static void read_meta(struct reader *reader, struct cursor message)
{
    for (struct field field; field_next(&message, &field);) {
        if (field.number == META_EVENT)
            vec_push(reader->job, &reader->events, keep_text(reader, field.bytes));
        else if (field.number == META_OFF_CPU)
            reader->traces_off_cpu = field.value;
    }
    check(reader, !message.failed);
}

static void read_record(struct reader *reader, struct cursor record)
{
    uint64_t from[SWITCH_THREAD + 1];
    for (struct field field; job_ok(reader->job) && field_next(&record, &field);) {
        if (field.number == RECORD_SAMPLE)
            read_sample(reader, field.bytes);
        else if (field.number == RECORD_FILE)
            read_file(reader, field.bytes);
        else if (field.number == RECORD_THREAD)
            read_thread(reader, field.bytes);
        else if (field.number == RECORD_META)
            read_meta(reader, field.bytes);
        else if (field.number == RECORD_LOST && check(reader, take_numbers(field.bytes, from, LOST_COUNT)))
            reader->lost = saturating_add(reader->lost, (int64_t)MIN(from[LOST_COUNT], INT64_MAX));
        else if (field.number == RECORD_SWITCH &&
                 check(reader, take_numbers(field.bytes, from, SWITCH_THREAD)) && from[SWITCH_ON])
            vec_push(reader->job, &reader->running,
                     (struct moment){(uint32_t)from[SWITCH_THREAD], (int64_t)from[SWITCH_TIME]});
    }
    check(reader, !record.failed);
}

/* Takes so many bytes, or fails. They hold until the next call. */
static struct cursor take_bytes(struct reader *reader, prof_source *source, size_t count)
{
    struct span bytes = source_peek(source, count);
    if (bytes.length < count)
        job_fail_at(reader->job, PROF_ERR_TRUNCATED, source_offset(source) + bytes.length,
                    "the report is cut short, and its names come last");
    source_consume(source, MIN(count, bytes.length));
    return cursor_over(bytes.text, MIN(count, bytes.length));
}

static void read_records(struct reader *reader, prof_source *source)
{
    struct cursor head = take_bytes(reader, source, strlen(MAGIC) + VERSION_SIZE);
    if (!span_starts(span_of_cursor(head), MAGIC))
        fail(reader, "it does not start with " MAGIC);
    cursor_take(&head, strlen(MAGIC));
    uint64_t version = cursor_little_endian(&head, VERSION_SIZE);
    if (version != VERSION)
        job_fail(reader->job, PROF_ERR_UNSUPPORTED,
                 "simpleperf's report has version %" PRIu64 "; only 1 is read", version);
    while (job_ok(reader->job)) {
        reader->offset = source_offset(source);
        head = take_bytes(reader, source, LENGTH_SIZE);
        size_t length = cursor_little_endian(&head, LENGTH_SIZE);
        if (!length)
            break;
        read_record(reader, take_bytes(reader, source, length));
    }
    if (source_peek(source, 1).length)
        fail(reader, "bytes follow the report's end; to merge reports, name each file as an input");
}

static prof_id frame_of(struct reader *reader, struct call call)
{
    uint32_t index = table_find(reader->job, &reader->files, &(uint64_t){call.file}, sizeof(uint64_t));
    const struct file *file = index == NO_ID ? NULL : &reader->files.items[index];
    if (!file || (call.symbol >= 0 && (size_t)call.symbol >= file->symbols))
        return fail(reader, "a sample uses a file or a symbol that the report does not list");
    struct perf_frame from = {
        .address = call.address,
        .symbol = call.symbol < 0 ? span_of("[unknown]")
                                  : reader->symbols.items[file->first_symbol + (size_t)call.symbol],
        .object = file->path,
        .is_java = call.execution == EXECUTION_INTERPRETED || call.execution == EXECUTION_JIT,
    };
    prof_frame frame = perf_frame_of(reader->profile, &from);
    if (from.is_java)
        frame.type = call.execution == EXECUTION_JIT ? PROF_FRAME_JIT : PROF_FRAME_INTERPRETED;
    return model_frame(reader->profile, frame);
}

/* Gives the samples the model's stacks. */
static void name_stacks(struct reader *reader)
{
    struct job *job = reader->job;
    uint32_t *frames = mem_new(job, reader->calls.count, sizeof *frames);
    uint32_t *stacks = mem_new(job, reader->stacks.nodes.count, sizeof *stacks);
    for (size_t i = 0; i < reader->calls.count && job_ok(job); i++)
        frames[i] = frame_of(reader, reader->calls.items[i]) + 1;
    if (job_ok(job)) {
        stacks[STACK_EMPTY_TRUNCATED] = STACK_EMPTY_TRUNCATED + 1;
        stack_map_all(&(struct stack_map){job, &reader->stacks, &reader->profile->stacks, frames, stacks});
    }
    for (size_t i = 0; i < reader->samples.count && job_ok(job); i++)
        reader->samples.items[i].stack = stacks[reader->samples.items[i].stack] - 1;
    mem_free(frames);
    mem_free(stacks);
}

static int by_thread_and_time(const void *first, const void *second)
{
    const struct moment *a = first, *b = second;
    return a->thread != b->thread ? COMPARE(a->thread, b->thread) : COMPARE(a->time, b->time);
}

/* Until the thread is next seen on a CPU; 0 if it never is, since it may have ended. */
static int64_t time_off_cpu(const struct reader *reader, struct moment from)
{
    const struct moment *running = reader->running.items;
    size_t low = 0;
    for (size_t high = reader->running.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (by_thread_and_time(&running[middle], &from) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low < reader->running.count && running[low].thread == from.thread ? running[low].time - from.time
                                                                             : 0;
}

static struct span event_of(struct reader *reader, const struct sample *sample)
{
    if (sample->event < reader->events.count)
        return reader->events.items[sample->event];
    /* The first versions name no events. */
    if (reader->events.count)
        fail(reader, "a sample is of an event that the report does not list");
    return span_of("");
}

static void add_off_cpu_sample(struct reader *reader, const struct sample *from, prof_sample sample)
{
    struct kind *kind = model_kind(reader->profile, span_of("off_cpu"), "nanoseconds");
    int64_t length = time_off_cpu(reader, from->at);
    sample.time = MAX(from->at.time, 1);
    sample.values[PROF_COUNT] = 1;
    sample.values[PROF_TOTAL] = length;
    cover_time(&reader->profile->header, sample.time);
    cover_time(&reader->profile->header, saturating_add(sample.time, length));
    if (kind)
        model_add_span(reader->profile, kind, sample, length);
}

static void add_samples(struct reader *reader)
{
    struct job *job = reader->job;
    struct perf_events events = {0};
    for (size_t i = 0; reader->traces_off_cpu && i < reader->samples.count; i++)
        vec_push(job, &reader->running, reader->samples.items[i].at);
    if (reader->running.count)
        qsort(reader->running.items, reader->running.count, sizeof(struct moment), by_thread_and_time);
    for (size_t i = 0; i < reader->samples.count && job_ok(job); i++) {
        const struct sample *from = &reader->samples.items[i];
        struct perf_header header = {.event = event_of(reader, from),
                                     .process = ABSENT,
                                     .thread = from->at.thread,
                                     .time = from->at.time,
                                     .period = from->period};
        prof_sample sample = {from->stack, add_thread(reader, header)};
        if (reader->traces_off_cpu && span_starts(header.event, SWITCH_EVENT))
            add_off_cpu_sample(reader, from, sample);
        else
            perf_add_sample(reader->profile, &events, &header, sample);
    }
    table_free(&events.list);
}

static prof_status read_report(prof_source *source, prof_profile *profile, const prof_options *options)
{
    struct job *job = source->job;
    struct reader reader = {.profile = profile, .job = job};
    if (stacks_init(job, &reader.stacks))
        read_records(&reader, source);
    if (job_ok(job))
        name_stacks(&reader);
    if (job_ok(job))
        add_samples(&reader);
    if (job_ok(job))
        perf_name_kinds(profile);
    if (job_ok(job) && reader.lost)
        model_report_loss(profile, "simpleperf lost %" PRId64 " samples while it recorded", reader.lost);
    note_boot_clock(profile);
    profile->header.producer = model_cstring(profile, "simpleperf");
    arena_free(&reader.text);
    stacks_free(&reader.stacks);
    table_free(&reader.calls);
    table_free(&reader.files);
    table_free(&reader.threads);
    void *lists[] = {reader.path.items, reader.samples.items, reader.running.items, reader.symbols.items,
                     reader.events.items};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        mem_free(lists[i]);
    return job_status(job);
}

static unsigned probe_report(const uint8_t *head, size_t length, bool whole)
{
    return length > strlen(MAGIC) && memcmp(head, MAGIC, strlen(MAGIC)) == 0 && head[strlen(MAGIC)] < '\t'
               ? BID_MAGIC
               : 0;
}

const prof_format format_simpleperf = {
    .name = "simpleperf",
    .description = "simpleperf's protobuf report, which Android Studio records",
    .probe = probe_report,
    .read = read_report,
};

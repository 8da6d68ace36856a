/* Android's method traces, versions 1 to 3: a text section and then records, or streamed with the text last.
 */
#include <inttypes.h>
#include <stdio.h>

#include "formats/common/calls.h"
#include "formats/common/java.h"
#include "io/cursor.h"

enum { FIXED_HEADER = 16, STREAMING = 0xF0, DUAL_RECORD = 14, THREAD_IDS = 1 << 16 };
enum action { ENTER, EXIT, UNWIND, ACTION_MASK };
enum opcode { NEW_METHOD = 1, NEW_THREAD, SUMMARY };
enum section { NO_SECTION, VERSION, KEYS, THREADS, METHODS, END };

struct method {
    uint32_t id;
    prof_id frame;
};

struct thread {
    int64_t id;
    prof_id name;
    bool started;
    uint32_t last[TREE_VALUES];
    struct call_thread calls;
};

struct reader {
    prof_source *source;
    prof_profile *profile;
    const prof_options *options;
    struct job *job;
    struct calls calls;
    TABLE(struct method) methods;
    VEC(struct thread) threads;
    id_vec thread_places; /* by the 16 bits of an id that records hold: an index plus 1 */
    byte_vec text;

    enum section section;
    const char *clock; /* the kind that a single clock measures */
    bool overflowed, streaming;
    size_t id_size, record_size, clocks;
    int64_t stated_records;
    uint64_t records, unknown_methods, stray_exits, bad_records;
};

static struct thread *thread_for(struct reader *reader, int64_t id)
{
    size_t place = (uint64_t)id % THREAD_IDS;
    if (!vec_extend(reader->job, &reader->thread_places, place + 1))
        return NULL;
    uint32_t *index = &reader->thread_places.items[place];
    if (!*index && vec_push(reader->job, &reader->threads, (struct thread){.id = id}))
        *index = (uint32_t)reader->threads.count;
    return *index ? &reader->threads.items[*index - 1] : NULL;
}

static void name_thread(struct reader *reader, int64_t id, struct span name)
{
    struct thread *thread = thread_for(reader, id);
    if (thread) {
        thread->id = id;
        thread->name = model_string(reader->profile, name);
    }
}

static bool parse_method_id(struct span text, uint32_t *id)
{
    span_skip(&text, "0x");
    *id = 0;
    for (size_t i = 0; i < text.length; i++) {
        int digit = hex_digit(text.text[i]);
        if (digit < 0)
            return false;
        *id = *id << 4 | (uint32_t)digit;
    }
    return text.length > 0;
}

/* Id, class, name, descriptor, file and, from Dalvik, the line. */
static bool take_method(struct reader *reader, struct span row)
{
    prof_profile *profile = reader->profile;
    struct span fields[6];
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        span_take(&row, '\t', &fields[i]);
        fields[i] = span_trim(fields[i]);
    }
    struct method method;
    if (!parse_method_id(fields[0], &method.id) || !fields[1].length)
        return false;
    byte_vec *name = &reader->text;
    name->count = 0;
    bytes_add(reader->job, name, fields[1]);
    /* Dalvik writes packages with slashes, and ART with dots. */
    for (size_t i = 0; i < name->count; i++)
        name->items[i] = name->items[i] == '/' ? '.' : name->items[i];
    bytes_add(reader->job, name, span_of(fields[2].length ? "." : ""));
    bytes_add(reader->job, name, fields[2]);
    int64_t line = 0;
    span_to_integer(fields[5], &line);
    prof_function function = {.name = model_string(profile, span_of_bytes(name)), .start_line = MAX(line, 0)};
    function.signature = model_string(profile, fields[3]);
    function.file = model_string(profile, fields[4]);
    method.frame =
        model_frame(profile, (prof_frame){.function = java_function(profile, function),
                                          .type = line == JAVA_NATIVE_LINE ? PROF_FRAME_NATIVE : 0});
    (void)table_intern(reader->job, &reader->methods, &method, sizeof method.id);
    return true;
}

static void take_key(struct reader *reader, struct span value)
{
    struct span key;
    int64_t number;
    span_take(&value, '=', &key);
    if (span_is(key, "clock"))
        reader->clock = span_is(value, "thread-cpu") ? "cpu" : "wall";
    else if (span_is(key, "data-file-overflow"))
        reader->overflowed = span_is(value, "true");
    else if (span_is(key, "vm"))
        reader->profile->header.producer =
            model_cstring(reader->profile, span_is(value, "art") ? "ART" : "Dalvik");
    else if (span_is(key, "num-method-calls") && span_to_count(value, &number))
        reader->stated_records = number;
    else if (span_is(key, "elapsed-time-usec") && span_to_count(value, &number) &&
             number < INT64_MAX / MICROSECOND)
        reader->profile->header.duration = number * MICROSECOND;
}

static bool check_version(struct reader *reader, int64_t version)
{
    if (version == 4 || version == 5)
        return job_fail(reader->job, PROF_ERR_UNSUPPORTED,
                        "an ART method trace of version %" PRId64 ", of which only 1 to 3 are read; "
                        "Android Studio opens it",
                        version);
    return (version >= 1 && version <= 3) ||
           job_fail_at(reader->job, version > 5 && version < 16 ? PROF_ERR_UNSUPPORTED : PROF_ERR_CORRUPT,
                       source_offset(reader->source), "an ART method trace of the unknown version %" PRId64,
                       version);
}

static bool take_row(struct reader *reader, struct span line)
{
    struct span id;
    int64_t number;
    switch (reader->section) {
    case VERSION:
        reader->section = KEYS;
        return span_to_count(line, &number) && check_version(reader, number & ~STREAMING);
    case THREADS:
        span_take(&line, '\t', &id);
        if (!span_to_count(id, &number))
            return false;
        name_thread(reader, number, line);
        return true;
    case METHODS:
        return take_method(reader, line);
    default:
        take_key(reader, line);
        return reader->section == KEYS;
    }
}

static void take_line(struct reader *reader, struct span line)
{
    static const char *const headings[] = {
        [VERSION] = "*version", [THREADS] = "*threads", [METHODS] = "*methods", [END] = "*end"};
    line = span_trim(line);
    for (enum section section = VERSION; section <= END; section++) {
        if (headings[section] && span_is(line, headings[section])) {
            reader->section = section;
            return;
        }
    }
    if (!line.length || take_row(reader, line))
        return;
    if (reader->options->salvage)
        reader->bad_records++;
    else
        job_fail_at(reader->job, PROF_ERR_CORRUPT, source_offset(reader->source),
                    "'%.*s' is no row of an ART method trace; `salvage` steps over it", SPAN_ARGS(line));
}

/* Consumes `length` bytes. The cursor has failed if the input ends before that. */
static struct cursor take_bytes(prof_source *source, size_t length)
{
    struct span window = source_peek(source, length);
    source_consume(source, MIN(length, window.length));
    struct cursor cursor = cursor_over(window.text, window.length < length ? 0 : length);
    cursor.failed = window.length < length;
    return cursor;
}

static bool read_header(struct reader *reader)
{
    uint64_t offset = source_offset(reader->source);
    struct cursor header = take_bytes(reader->source, FIXED_HEADER);
    if (header.failed)
        return job_fail_at(reader->job, PROF_ERR_TRUNCATED, offset, "the trace ends before its records");
    bool magic = memcmp(cursor_take(&header, 4), "SLOW", 4) == 0;
    uint64_t version = cursor_little_endian(&header, 2), size = cursor_little_endian(&header, 2);
    reader->streaming = (version & STREAMING) == STREAMING;
    version &= reader->streaming ? ~(uint64_t)STREAMING : UINT64_MAX;
    if (magic && !check_version(reader, (int64_t)version))
        return false;
    if (!magic || size < FIXED_HEADER)
        return job_fail_at(reader->job, PROF_ERR_CORRUPT, offset, "the records have no valid header");
    header = take_bytes(reader->source, size - FIXED_HEADER);
    reader->id_size = version == 1 ? 1 : 2;
    reader->record_size = version == 3 ? cursor_little_endian(&header, 2) : reader->id_size + 8;
    reader->clocks = reader->record_size >= DUAL_RECORD ? 2 : 1;
    if (header.failed)
        return job_fail_at(reader->job, PROF_ERR_TRUNCATED, offset, "the trace ends before its records");
    return reader->record_size >= reader->id_size + 8 ||
           job_fail_at(reader->job, PROF_ERR_CORRUPT, offset, "records of %zu bytes are too short",
                       reader->record_size);
}

static prof_id frame_of(struct reader *reader, uint32_t id)
{
    uint32_t index = table_find(reader->job, &reader->methods, &id, sizeof id);
    if (index != NO_ID)
        return reader->methods.items[index].frame;
    reader->unknown_methods++;
    return model_named_frame(reader->profile, span_of("[unknown]"), PROF_FRAME_UNKNOWN);
}

static void advance_clocks(struct reader *reader, struct thread *thread, struct cursor *record)
{
    for (size_t clock = 0; clock < reader->clocks; clock++) {
        uint32_t now = (uint32_t)cursor_little_endian(record, 4), last = thread->last[clock];
        /* A long step back is the clock wrapping. A short one is jitter, or a new thread with an old id. */
        if (thread->started && (now >= last || last - now > INT32_MAX))
            calls_charge(&reader->calls, &thread->calls, clock,
                         (int64_t)(uint32_t)(now - last) * MICROSECOND);
        thread->last[clock] = now;
    }
    thread->started = true;
}

static void take_record(struct reader *reader, struct cursor record)
{
    struct thread *thread = thread_for(reader, (int64_t)cursor_little_endian(&record, reader->id_size));
    uint32_t word = (uint32_t)cursor_little_endian(&record, 4), method = word & ~(uint32_t)ACTION_MASK;
    enum action action = word & ACTION_MASK;
    reader->records++;
    if (action == ACTION_MASK) {
        if (!reader->options->salvage)
            job_fail_at(reader->job, PROF_ERR_CORRUPT, source_offset(reader->source) - reader->record_size,
                        "a record is neither an enter nor an exit; `salvage` steps over it");
        reader->bad_records++;
        return;
    }
    if (thread && !thread->started)
        thread->calls = calls_new_thread(&reader->calls);
    if (!thread || !job_ok(reader->job))
        return;
    advance_clocks(reader, thread, &record);
    if (action == ENTER)
        calls_enter(&reader->calls, &thread->calls, method, frame_of(reader, method));
    else if (calls_exit(&reader->calls, &thread->calls, method, frame_of(reader, method)) >= EXIT_UNWOUND)
        reader->stray_exits++;
}

/* Returns false if the input ends within the packet. */
static bool read_packet(struct reader *reader)
{
    prof_source *source = reader->source;
    uint64_t offset = source_offset(source);
    struct cursor head = take_bytes(source, 3);
    uint64_t opcode = cursor_little_endian(&head, 3) >> 16;
    if (head.failed)
        return false;
    if (opcode < NEW_METHOD || opcode > SUMMARY)
        return job_fail_at(reader->job, PROF_ERR_CORRUPT, offset, "a packet of the unknown type %" PRIu64,
                           opcode);
    head = take_bytes(source, opcode == NEW_METHOD ? 2 : 4);
    uint64_t thread = opcode == NEW_THREAD ? cursor_little_endian(&head, 2) : 0;
    size_t length = cursor_little_endian(&head, opcode == SUMMARY ? 4 : 2);
    struct cursor body = take_bytes(source, length);
    if (head.failed || body.failed)
        return false;
    struct span text = {(const char *)body.at, length}, line;
    if (opcode == NEW_THREAD)
        name_thread(reader, (int64_t)thread, text);
    else if (opcode == NEW_METHOD && !take_method(reader, text))
        job_fail_at(reader->job, PROF_ERR_CORRUPT, offset, "'%.*s' is no method", SPAN_ARGS(text));
    while (opcode == SUMMARY && text.length && job_ok(reader->job)) {
        span_take(&text, '\n', &line);
        take_line(reader, line);
    }
    return true;
}

/* Returns whether they end where a record does. */
static bool read_records(struct reader *reader)
{
    for (struct span next; job_ok(reader->job) && (next = source_peek(reader->source, 2)).length;) {
        if (reader->streaming && next.length >= 2 && !next.text[0] && !next.text[1]) {
            if (!read_packet(reader))
                return false;
            continue;
        }
        struct cursor record = take_bytes(reader->source, reader->record_size);
        if (record.failed)
            return false;
        take_record(reader, record);
    }
    return true;
}

static void report_losses(struct reader *reader, bool whole)
{
    prof_profile *profile = reader->profile;
    if (!whole || reader->section != END || (uint64_t)reader->stated_records > reader->records) {
        char what[160];
        snprintf(what, sizeof what, "the trace is cut short after %" PRIu64 " records%s", reader->records,
                 reader->clocks == 1 && !reader->clock ? "; it names its clock at its end, so wall is assumed"
                                                       : "");
        report_unfinished(reader->source, profile, reader->options, what);
    }
    if (reader->overflowed)
        model_report_loss(profile,
                          "the trace's buffer overflowed, so its end is missing; record with a larger one");
    if (reader->unknown_methods)
        model_report_loss(profile, "%" PRIu64 " records are of methods that the trace does not name",
                          reader->unknown_methods);
    if (reader->stray_exits)
        model_report_loss(profile, "%" PRIu64 " exits are not from the method entered last",
                          reader->stray_exits);
    if (reader->bad_records)
        model_report_loss(profile, "%" PRIu64 " damaged rows and records are left out", reader->bad_records);
}

static void add_samples(struct reader *reader)
{
    prof_profile *profile = reader->profile;
    struct tree *tree = &reader->calls.tree;
    for (size_t i = 0; i < reader->threads.count; i++) {
        const struct thread *thread = &reader->threads.items[i];
        if (!thread->started)
            continue;
        prof_label labels[2];
        labels[0] =
            model_text_label(profile, LABEL_THREAD, model_text(profile, thread->name), PROF_LABEL_RECORDED);
        labels[1] = model_number_label(profile, LABEL_THREAD_ID, thread->id, PROF_LABEL_DETAIL);
        tree->nodes.items[thread->calls.root].labels =
            model_labels(profile, labels + !thread->name, 2u - !thread->name);
    }
    tree_resolve(tree);
    const char *first = reader->clocks == 2 ? "cpu" : reader->clock ? reader->clock : "wall";
    for (size_t clock = 0; clock < reader->clocks; clock++)
        tree_add_times(tree, clock, clock ? "wall" : first);
}

static prof_status read_trace(prof_source *source, prof_profile *profile, const prof_options *options)
{
    struct job *job = source->job;
    struct reader reader = {
        .source = source, .profile = profile, .options = options, .job = job, .calls.tree.profile = profile};
    if (!span_starts(source_peek(source, 4), "SLOW"))
        for (struct span line; reader.section != END && source_line(source, &line);)
            take_line(&reader, line);
    bool whole = job_ok(job) && read_header(&reader) && read_records(&reader);
    if (options->salvage && job_met_damage(job) && reader.records)
        job_recover(job);
    if (job_ok(job))
        report_losses(&reader, whole);
    if (job_ok(job))
        add_samples(&reader);
    calls_free(&reader.calls);
    table_free(&reader.methods);
    vec_free(&reader.threads);
    vec_free(&reader.thread_places);
    vec_free(&reader.text);
    return job_status(job);
}

static unsigned probe_trace(const uint8_t *head, size_t length, bool whole)
{
    bool streaming = length >= 6 && memcmp(head, "SLOW", 4) == 0 && !head[5];
    return streaming || span_is(first_line(head, MIN(length, 16)), "*version") ? BID_MAGIC : 0;
}

const prof_format format_art_trace = {
    .name = "art-trace",
    .description = "Android method traces",
    .probe = probe_trace,
    .read = read_trace,
};

/* The text of jstack, Thread.print, SIGQUIT, ThreadInfo and Thread.dump_to_file, alone or within a log. */
#include <inttypes.h>

#include "formats/thread_dump/thread_dump.h"

#define DUMP_START "Full thread dump"
#define STATES "NEW,RUNNABLE,BLOCKED,WAITING,TIMED_WAITING,TERMINATED"

/* A name is not escaped, so it can go on for some lines. */
enum { MOST_NAME_LINES = 4, DATE_LENGTH = sizeof "2027-01-02 04:46:24" - 1 };

struct reader {
    prof_source *source;
    prof_profile *profile;
    struct job *job;
    const prof_options *options;
    struct dump_threads threads;
    int64_t time, date_above;
    size_t margin; /* what a logger puts before each line of this dump */
    bool in_dump;  /* of the form that has a closing line */
    bool in_thread, after_blank;
    bool bare_frames;      /* without "at" */
    bool carrying;         /* a virtual thread, whose frames come after the carrier's */
    size_t carrier_frames; /* known once they have ended */
    byte_vec header;       /* one that is not yet whole */
    unsigned header_lines;
    uint64_t bad_lines, first_bad_line; /* frames that are left out */
};

struct thread_header {
    struct span name, state;
    int64_t id;
};

/* `"NAME" #ID prio=5 ...` or `#ID "NAME" [virtual] [STATE]`. The report on deadlocks has `"NAME":`. */
static bool parse_header(struct span line, struct thread_header *header)
{
    *header = (struct thread_header){0};
    struct span word;
    bool sure = span_skip(&line, "#");
    if (sure && !(span_take(&line, ' ', &word) && span_to_count(word, &header->id)))
        return false;
    if (!span_skip(&line, "\""))
        return false;
    const char *owner = memmem(line.text, line.length, " owned by \"", strlen(" owned by \""));
    if (owner && span_has(span_to(line, owner), " Id="))
        line = span_to(line, owner);
    struct span rest = span_after_last(line, '"');
    if (rest.length == line.length)
        return false;
    header->name = span_to(line, rest.text - 1);
    while (span_take_word(&rest, &word)) {
        int64_t id;
        if ((span_skip(&word, "#") || span_skip(&word, "Id=") || span_skip(&word, "id=") ||
             span_skip(&word, "t@")) &&
            span_to_count(word, &id)) {
            header->id = id;
            sure = true;
        } else if (list_has(STATES, span_after_last(word, '='))) {
            header->state = span_after_last(word, '=');
        }
        sure |= span_starts(word, "prio=") || span_starts(word, "tid=") || span_starts(word, "nid=");
    }
    return sure;
}

static void end_thread(struct reader *reader)
{
    id_vec *frames = &reader->threads.frames;
    prof_sample sample;
    if (reader->carrier_frames) {
        reverse_ids(frames->items, reader->carrier_frames);
        reverse_ids(frames->items + reader->carrier_frames, frames->count - reader->carrier_frames);
        reverse_ids(frames->items, frames->count);
    }
    if (reader->in_thread && dump_take_thread(&reader->threads, &sample))
        dump_add_sample(reader->profile, sample, reader->time);
    reader->in_thread = reader->carrying = false;
    reader->carrier_frames = 0;
}

static void set_state(struct reader *reader, struct span state)
{
    reader->threads.thread.state = model_string(reader->profile, state);
}

/* Returns whether the line ends a header. */
static bool take_header(struct reader *reader, struct span line)
{
    struct thread_header header;
    if (!parse_header(line, &header)) {
        if (span_starts(line, "\"") || (span_starts(line, "#") && span_has(line, " \""))) {
            reader->header.count = 0;
            reader->header_lines = MOST_NAME_LINES;
        }
        if (!reader->header_lines)
            return false;
        reader->header_lines--;
        bytes_add(reader->job, &reader->header, span_of(reader->header.count ? "\n" : ""));
        bytes_add(reader->job, &reader->header, line);
        line = span_of_bytes(&reader->header);
        if (!parse_header(line, &header))
            return false;
    }
    end_thread(reader);
    reader->in_thread = true;
    reader->header_lines = 0;
    reader->bare_frames = line.text[0] == '#';
    reader->threads.thread.name = model_string(reader->profile, header.name);
    reader->threads.thread.id = header.id;
    set_state(reader, header.state);
    return true;
}

static void skip_line(struct reader *reader)
{
    if (!reader->bad_lines++)
        reader->first_bad_line = reader->source->line;
}

static void take_bad_frame(struct reader *reader)
{
    if (!source_peek(reader->source, 1).length) {
        reader->in_dump = true;
    } else if (!reader->options->salvage) {
        job_fail_line(reader->job, PROF_ERR_CORRUPT, reader->source->line,
                      "a frame does not end with its place in parentheses; --salvage skips such lines");
    } else {
        skip_line(reader);
    }
}

static void take_frame(struct reader *reader, struct span text)
{
    prof_id frame = dump_frame(reader->profile, text);
    if (!frame)
        take_bad_frame(reader);
    else if (job_within(reader->job, PROF_LIMIT_DEPTH, reader->threads.frames.count + 1))
        vec_push(reader->job, &reader->threads.frames, frame);
    if (frame && reader->carrying && span_has(text, "VirtualThread.parkOnCarrierThread"))
        set_state(reader, span_of("WAITING"));
}

/* Returns whether the line is one of those that describe a thread. */
static bool take_thread_line(struct reader *reader, struct span text, bool indented)
{
    struct span word;
    if (span_skip(&text, "at ") ||
        (reader->bare_frames && indented && !span_starts(text, "-") && !span_is(text, "..."))) {
        take_frame(reader, text);
    } else if (span_skip(&text, "java.lang.Thread.State:")) {
        span_take_word(&text, &word);
        set_state(reader, word);
    } else if (span_starts(text, "Carrying virtual thread")) {
        reader->carrying = true;
        set_state(reader, span_of("RUNNABLE"));
    } else if (span_starts(text, "Mounted virtual thread")) {
        reader->carrier_frames = reader->threads.frames.count;
    } else if (span_is(text, "...")) {
        reader->threads.thread.truncated = true;
    } else {
        return span_starts(text, "- ");
    }
    return true;
}

/* The frames nearest the root come last, so a thread that may have been cut is marked as truncated. */
static void end_unfinished_dump(struct reader *reader)
{
    if (reader->in_dump) {
        reader->threads.thread.truncated |= reader->in_thread && !reader->after_blank;
        report_unfinished(reader->source, reader->profile, reader->options,
                          "a thread dump is cut short, and may lack threads");
    }
    end_thread(reader);
}

static void take_outer_line(struct reader *reader, struct span line, struct span text)
{
    const char *start = memmem(line.text, line.length, DUMP_START, strlen(DUMP_START));
    int64_t instant = span_ends(text, "Z") ? dump_time(text) : 0;
    if (start && span_has(line, "VM")) {
        end_unfinished_dump(reader);
        reader->in_dump = true;
        reader->margin = (size_t)(start - line.text);
        reader->time = reader->date_above;
    } else if (span_starts(text, "JNI global ref")) {
        end_thread(reader);
        reader->in_dump = false;
    } else if (instant && !reader->in_dump) {
        end_thread(reader);
        reader->time = instant;
    } else if (reader->in_dump && span_starts(text, "at ")) {
        skip_line(reader);
    } else if (span_has(text, "JRockit(R)")) {
        job_fail(reader->job, PROF_ERR_UNSUPPORTED, "a thread dump of JRockit; only HotSpot's are read");
    } else if (reader->after_blank || span_starts(text, "\"") || span_starts(text, "Found ")) {
        /* Such as an exception in a log, or the report on deadlocks: their frames are not this thread's. */
        end_thread(reader);
    }
    reader->date_above = dump_time(span_from(text, text.length - MIN(text.length, DATE_LENGTH)));
}

static void take_line(struct reader *reader, struct span line)
{
    struct thread_header header;
    if (reader->margin && parse_header(line, &header))
        reader->margin = 0;
    struct span content = span_from(line, MIN(reader->margin, line.length)), text = span_trim(content);
    if (text.length && !(reader->in_thread && take_thread_line(reader, text, is_blank(content.text[0]))) &&
        !take_header(reader, text))
        take_outer_line(reader, line, text);
    reader->after_blank = !text.length;
}

static prof_status read_text(prof_source *source, prof_profile *profile, const prof_options *options)
{
    struct reader reader = {.source = source,
                            .profile = profile,
                            .job = source->job,
                            .options = options,
                            .threads.profile = profile};
    check_line_ends(source);
    for (struct span line; job_ok(reader.job) && source_line(source, &line);)
        take_line(&reader, line);
    end_unfinished_dump(&reader);
    if (job_ok(reader.job) && reader.bad_lines)
        model_report_loss(profile,
                          "frames skipped because they are damaged or belong to no thread: %" PRIu64
                          ", from line %" PRIu64 " on",
                          reader.bad_lines, reader.first_bad_line);
    dump_finish(&reader.threads);
    vec_free(&reader.header);
    return job_status(reader.job);
}

/* Other formats can quote a dump, so a matching structure outbids this. */
static unsigned probe_text(const uint8_t *head, size_t length, bool whole)
{
    enum { BID = (BID_GUESS + BID_STRUCTURE) / 2 };
    struct span rest = {(const char *)head, length}, line;
    if (span_has(rest, DUMP_START " ") && span_has(rest, "\""))
        return BID;
    struct thread_header header;
    for (bool in_thread = false; rest.length; in_thread |= parse_header(span_trim(line), &header)) {
        span_take(&rest, '\n', &line);
        if (in_thread && line.length && is_blank(line.text[0]) && span_ends(span_trim(line), ")"))
            return BID;
    }
    return 0;
}

const prof_format format_thread_dump = {
    .name = "thread-dump",
    .description = "JVM thread dumps, from jstack or jcmd",
    .probe = probe_text,
    .read = read_text,
};

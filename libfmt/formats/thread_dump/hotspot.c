/* The text of jstack, jhsdb, Thread.print, SIGQUIT, ThreadInfo and Thread.dump_to_file. */
#include "formats/thread_dump/text.h"

#define STATES "NEW,RUNNABLE,BLOCKED,WAITING,TIMED_WAITING,TERMINATED"

/* A name is not escaped, so it can go on for some lines. */
enum { MOST_NAME_LINES = 4, DATE_LENGTH = sizeof "2027-01-02 04:46:24" - 1 };

struct thread_header {
    struct span name, state;
    int64_t id;
    bool has_vm_state;
};

/* `Thread 4250: (state = IN_JAVA)`, from jstack -F, which knows only the system's id of a thread. */
static bool parse_forced_header(struct span line, struct thread_header *header)
{
    struct span rest = line, digits;
    if (!span_skip(&rest, "Thread ") || !span_take(&rest, ':', &digits) || !span_skip(&rest, " (state = "))
        return false;
    span_skip(&digits, "t@");
    header->name = span_to(line, digits.text + digits.length);
    header->state = span_of(span_starts(rest, "IN_")   ? "RUNNABLE"
                            : span_starts(rest, "NEW") ? "NEW"
                                                       : "BLOCKED");
    header->has_vm_state = true;
    return span_to_count(digits, &header->id);
}

/* `"NAME" #ID prio=5 ...` or `#ID "NAME" [virtual] [STATE]`. The report on deadlocks has `"NAME":`. */
static bool parse_header(struct span line, struct thread_header *header)
{
    *header = (struct thread_header){0};
    if (span_starts(line, "Thread "))
        return parse_forced_header(line, header);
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

bool hotspot_is_header(struct span line)
{
    struct thread_header header;
    return parse_header(line, &header);
}

static void set_state(struct dump_text *text, struct span state)
{
    text->dump.thread.state = model_string(text->dump.profile, state);
}

void hotspot_finish_thread(struct dump_text *text)
{
    struct hotspot_state *state = &text->hotspot;
    id_vec *frames = &text->dump.frames;
    /* A mounted virtual thread's frames go on top of its carrier's. */
    if (state->carrier_frames) {
        reverse_ids(frames->items, state->carrier_frames);
        reverse_ids(frames->items + state->carrier_frames, frames->count - state->carrier_frames);
        reverse_ids(frames->items, frames->count);
    }
    struct span leaf = dump_frame_name(&text->dump, 0);
    if (state->has_vm_state && span_starts(leaf, "java.lang.Thread.sleep"))
        set_state(text, span_of("TIMED_WAITING"));
    else if (state->has_vm_state &&
             (span_starts(leaf, "java.lang.Object.wait") || span_ends(leaf, ".Unsafe.park")))
        set_state(text, span_of("WAITING"));
    state->carrying = false;
    state->carrier_frames = 0;
}

/* Returns whether the line ends a header. */
static bool take_header(struct dump_text *text, struct span line)
{
    struct hotspot_state *state = &text->hotspot;
    prof_profile *profile = text->dump.profile;
    struct thread_header header;
    if (!parse_header(line, &header)) {
        if (span_starts(line, "\"") || (span_starts(line, "#") && span_has(line, " \""))) {
            state->header.count = 0;
            state->header_lines = MOST_NAME_LINES;
        }
        if (!state->header_lines)
            return false;
        state->header_lines--;
        bytes_add(&profile->job, &state->header, span_of(state->header.count ? "\n" : ""));
        bytes_add(&profile->job, &state->header, line);
        line = span_of_bytes(&state->header);
        if (!parse_header(line, &header))
            return false;
    }
    dump_text_end_thread(text);
    text->inside = IN_HOTSPOT_THREAD;
    /* The JVM's own threads have no id, and come after all that have frames. */
    text->is_cut = state->in_dump && header.id;
    state->threads_to_come -= state->threads_to_come > 0;
    state->header_lines = 0;
    state->bare_frames = line.text[0] == '#';
    state->has_vm_state = header.has_vm_state;
    text->dump.thread.name = model_string(profile, header.name);
    text->dump.thread.id = header.id;
    set_state(text, header.state);
    return true;
}

static void skip_line(struct dump_file *file)
{
    if (!file->bad_lines++)
        file->first_bad_line = file->source->line;
}

static void take_bad_frame(struct dump_text *text)
{
    prof_source *source = text->file->source;
    if (!source_peek(source, 1).length)
        text->is_cut = true;
    else if (text->file->options->salvage)
        skip_line(text->file);
    else
        job_fail_line(source->job, PROF_ERR_CORRUPT, source->line,
                      "a frame does not end with its place in parentheses; `salvage` skips such lines");
}

static void take_frame(struct dump_text *text, struct span line)
{
    prof_id frame = dump_frame(&text->dump, line);
    if (!frame) {
        take_bad_frame(text);
        return;
    }
    dump_add_frame(&text->dump, frame);
    /* Without a blank line after it, a stack is known to be whole only if it ends where threads begin. */
    struct span name = dump_frame_name(&text->dump, text->dump.frames.count - 1);
    text->is_cut = text->hotspot.in_dump && !span_ends(name, "Thread.run") && !span_ends(name, ".main");
    if (text->hotspot.carrying && span_ends(name, "VirtualThread.parkOnCarrierThread"))
        set_state(text, span_of("WAITING"));
}

/* The number that follows a key such as "line=", or 0. */
static int64_t number_after(struct span text, const char *key)
{
    const char *found = memmem(text.text, text.length, key, strlen(key));
    struct span digits = found ? span_from(text, (size_t)(found - text.text) + strlen(key)) : span_of("");
    size_t length = 0;
    int64_t number;
    while (length < digits.length && is_digit(digits.text[length]))
        length++;
    return span_to_integer((struct span){digits.text, length}, &number) ? number : 0;
}

/* "a.B.c(int, java.lang.String) @bci=14, line=40 (Compiled frame)", from jstack -F and jhsdb. */
static void take_debugger_frame(struct dump_text *text, struct span rest)
{
    prof_profile *profile = text->dump.profile;
    struct span name;
    span_take(&rest, '(', &name);
    prof_frame frame = {
        .function = java_function(profile, (prof_function){.name = model_string(profile, name)}),
        .line = number_after(rest, " line="),
        .bytecode_index = (int32_t)MIN(number_after(rest, "@bci="), INT32_MAX),
        .type = span_has(rest, "(Compiled") ? PROF_FRAME_JIT : PROF_FRAME_INTERPRETED,
    };
    dump_add_frame(&text->dump, model_frame(profile, frame));
}

/* Returns whether the line is one of those that describe a thread. */
static bool take_thread_line(struct dump_text *text, struct span line, bool indented)
{
    struct hotspot_state *state = &text->hotspot;
    struct span word;
    if (span_skip(&line, "at ") ||
        (state->bare_frames && indented && !span_starts(line, "-") && !span_is(line, "..."))) {
        take_frame(text, line);
    } else if (span_skip(&line, "- ")) {
        if (span_has(line, " @bci="))
            take_debugger_frame(text, line);
    } else if (span_skip(&line, "java.lang.Thread.State:")) {
        span_take_word(&line, &word);
        set_state(text, word);
    } else if (span_starts(line, "Carrying virtual thread")) {
        state->carrying = true;
        set_state(text, span_of("RUNNABLE"));
    } else if (span_starts(line, "Mounted virtual thread")) {
        state->carrier_frames = text->dump.frames.count;
    } else if (span_is(line, "...")) {
        text->dump.thread.truncated = true;
        text->is_cut = false;
    } else if (span_starts(line, "Error occurred during stack walking")) {
        /* The frames that follow are the debugger's own. */
        text->dump.thread.truncated = true;
        dump_text_end_thread(text);
    } else {
        return false;
    }
    return true;
}

/* Whether all of the text is a date and a time. */
static bool parse_date(struct span text, struct timestamp *stamp)
{
    return text.length && is_digit(text.text[0]) && timestamp_take(&text, stamp) && stamp->has_date &&
           !text.length;
}

static void take_outer_line(struct dump_text *text, const struct log_line *whole, struct span line)
{
    struct hotspot_state *state = &text->hotspot;
    const char *start = memmem(whole->text.text, whole->text.length, HOTSPOT_START, strlen(HOTSPOT_START));
    struct timestamp stamp;
    if (start && span_has(whole->text, "VM")) {
        dump_text_end_dump(text);
        state->in_dump = true;
        state->margin = (size_t)(start - whole->text.text);
        text->dump.stamp = state->date_above.has_date ? state->date_above : whole->stamp;
    } else if (span_starts(line, "JNI global ref")) {
        text->is_cut = state->in_dump = false;
        state->threads_to_come = 0;
        dump_text_end_thread(text);
    } else if (span_starts(line, "_java_thread_list=") && state->in_dump && !state->threads_to_come) {
        state->threads_to_come = number_after(line, "length=");
    } else if (span_ends(line, "Z") && !text->is_cut && state->threads_to_come <= 0 &&
               parse_date(line, &stamp)) {
        /* Thread.dump_to_file starts so. */
        dump_text_end_dump(text);
        state->in_dump = false;
        text->dump.stamp = stamp;
    } else if (state->in_dump && span_starts(line, "at ")) {
        skip_line(text->file);
    } else if (span_has(line, "JRockit(R)")) {
        job_fail(&text->dump.profile->job, PROF_ERR_UNSUPPORTED,
                 "a thread dump of JRockit, which is not read");
    } else if (state->after_blank || span_starts(line, "\"") || span_starts(line, "Found ")) {
        /* Such as an exception in a log, or the report on deadlocks: their frames are not this thread's. */
        state->in_dump &= !span_starts(line, "Found ");
        dump_text_end_thread(text);
    }
    if (!parse_date(span_from(line, line.length - MIN(line.length, DATE_LENGTH)), &state->date_above))
        state->date_above = (struct timestamp){0};
}

void hotspot_take_line(struct dump_text *text, const struct log_line *whole)
{
    struct hotspot_state *state = &text->hotspot;
    if (state->margin && hotspot_is_header(whole->text))
        state->margin = 0;
    struct span content = span_from(whole->text, MIN(state->margin, whole->text.length)),
                line = span_trim(content);
    if (!line.length && text->inside == IN_HOTSPOT_THREAD)
        text->is_cut = false;
    else if (line.length &&
             !(text->inside == IN_HOTSPOT_THREAD &&
               take_thread_line(text, line, is_blank(content.text[0]))) &&
             !take_header(text, line))
        take_outer_line(text, whole, line);
    state->after_blank = !line.length;
}

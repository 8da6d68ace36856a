/* Go's stacks: from a panic, SIGQUIT, runtime.Stack, and /debug/pprof/goroutine with debug=1 or debug=2. */
#include "formats/thread_dump/text.h"

/* "goroutine 7 [chan receive, 5 minutes]:", perhaps with "gp=0x... m=0" before the bracket. */
static bool parse_header(struct span line, int64_t *id, struct span *status)
{
    struct span word;
    if (!span_skip(&line, "goroutine ") || !span_take(&line, ' ', &word) || !span_to_count(word, id) ||
        !span_ends(line, ":") || !span_take(&line, '[', &word) || !span_take(&line, ']', &word))
        return false;
    span_take(&word, ',', status);
    return true;
}

bool go_has_header(struct span text)
{
    enum { LONGEST_HEADER = 200 };
    for (const char *at; (at = memmem(text.text, text.length, "goroutine ", strlen("goroutine ")));) {
        text = span_from(text, (size_t)(at - text.text) + 1);
        struct span line = {at, MIN(text.length + 1, LONGEST_HEADER)}, status;
        const char *end = memmem(line.text, line.length, "]:", 2);
        int64_t id;
        /* In a log, the line may end with an escape. */
        if (end && end + 2 < text.text + text.length && end[2] && strchr("\r\n\\# ", end[2]) &&
            parse_header(span_to(line, end + 2), &id, &status))
            return span_has(text, ".go:");
    }
    return false;
}

/* The JVM's names, so that one filter serves both. A goroutine in a system call is RUNNABLE, as a thread is.
 */
static const char *state_of(struct span status)
{
    return list_has("running,runnable,syscall,preempted", status)                       ? "RUNNABLE"
           : span_is(status, "sleep")                                                   ? "TIMED_WAITING"
           : span_starts(status, "sync.Mutex.") || span_starts(status, "sync.RWMutex.") ? "BLOCKED"
                                                                                        : "WAITING";
}

static void start_goroutine(struct dump_text *text, const struct log_line *line)
{
    dump_text_end_thread(text);
    /* Dumps have no first line. In a log, each goroutine goes by the time of its own. */
    if (line->stamp.has_date || text->dump.stamp.has_date)
        dump_end(&text->dump);
    text->dump.stamp = line->stamp;
    text->inside = IN_GOROUTINE;
    text->go.call.count = 0;
    text->dump.thread.name = model_cstring(text->dump.profile, "goroutine");
}

/* "/src/main.go:9 +0x1d". Returns false if the text is no such place. */
static bool add_frame(struct dump *dump, struct span name, struct span place)
{
    struct span rest = span_after_last(place, ':'), digits;
    prof_frame frame = {0};
    if (rest.length == place.length)
        return false;
    struct span file = span_to(place, rest.text - 1);
    if (!span_take_word(&rest, &digits) || !span_to_count(digits, &frame.line))
        return false;
    prof_function function = {.name = model_string(dump->profile, name)};
    function.file = model_string(dump->profile, file);
    frame.function = model_function(dump->profile, function);
    dump_add_frame(dump, model_frame(dump->profile, frame));
    return true;
}

/* A frame is two lines: "main.work(0x1, {0x2, 0x3})", and its place. Other lines are the program's own
 * output. */
static void take_stack_line(struct dump_text *text, struct span line, bool indented)
{
    prof_profile *profile = text->dump.profile;
    byte_vec *call = &text->go.call;
    if (indented && call->count && add_frame(&text->dump, span_of_bytes(call), line)) {
        call->count = 0;
    } else if (!line.length || span_starts(line, "created by ")) {
        call->count = 0;
        dump_text_end_thread(text);
    } else if (span_is(line, "...additional frames elided...")) {
        text->dump.thread.truncated = true;
    } else if (span_starts(line, "...") && span_ends(line, " frames elided...")) {
        dump_add_frame(&text->dump, model_named_frame(profile, span_of("[elided]"), PROF_FRAME_UNKNOWN));
    } else if (span_ends(line, ")") && span_has(line, "(")) {
        call->count = 0;
        bytes_add(&profile->job, call, span_to(line, span_after_last(line, '(').text - 1));
    }
    text->is_cut = call->count || (span_has(line, "(") && !span_has(line, ")"));
}

/* "3 @ 0x47d92e 0x4158ee" starts that many goroutines, and "# 0x4d96a4 main.f+0x24 /src/g.go:6" is a frame.
 */
static bool take_profile_line(struct dump_text *text, const struct log_line *whole, struct span line)
{
    struct span first, second, name;
    int64_t copies;
    span_take_word(&line, &first);
    span_take_word(&line, &second);
    if (span_is(second, "@") && span_to_count(first, &copies) && copies) {
        start_goroutine(text, whole);
        text->dump.thread.copies = copies;
    } else if (span_is(first, "#")) {
        if (text->inside == IN_GOROUTINE && span_starts(second, "0x") && span_take_word(&line, &name) &&
            span_has(name, "+"))
            add_frame(&text->dump, span_to(name, span_after_last(name, '+').text - 1), span_trim(line));
    } else if (first.length) {
        dump_text_end_thread(text);
        text->go.in_profile = false;
    }
    return text->go.in_profile;
}

bool go_take_line(struct dump_text *text, const struct log_line *line)
{
    if (text->inside != IN_GOROUTINE && !text->go.in_profile && !span_starts(line->text, "goroutine "))
        return false;
    prof_profile *profile = text->dump.profile;
    struct span content = span_trim(line->text), status;
    int64_t id;
    if (span_starts(content, GO_PROFILE_START))
        return text->go.in_profile = true;
    if (parse_header(content, &id, &status)) {
        text->go.in_profile = false;
        /* Goroutine 0 is the scheduler's own stack on the thread that got the signal. */
        if (!id) {
            dump_text_end_thread(text);
            return true;
        }
        start_goroutine(text, line);
        text->dump.thread.id = id;
        text->dump.thread.state = model_cstring(profile, state_of(status));
        text->dump.thread.wait_reason = model_string(profile, status);
        return true;
    }
    if (text->go.in_profile)
        return take_profile_line(text, line, content);
    if (text->inside != IN_GOROUTINE)
        return false;
    take_stack_line(text, content, content.text != line->text.text);
    return true;
}

/* OpenJ9's javacore. Each line starts with a tag, such as 4XESTACKTRACE. */
#include "formats/thread_dump/text.h"

static const char *state_of(struct span header)
{
    const char *found = memmem(header.text, header.length, "state:", strlen("state:"));
    struct span rest =
                    found ? span_from(header, (size_t)(found - header.text) + strlen("state:")) : span_of(""),
                code;
    span_take(&rest, ',', &code);
    return span_is(code, "R")         ? "RUNNABLE"
           : list_has("B,MW", code)   ? "BLOCKED"
           : list_has("CW,P,S", code) ? "WAITING"
                                      : "";
}

/* "NAME" J9VMThread:0x..., state:R, prio=5; or "Anonymous native thread", which is no Java thread. */
static void start_thread(struct dump_text *text, struct span header)
{
    prof_profile *profile = text->dump.profile;
    struct javacore_state *state = &text->javacore;
    uint64_t hash = XXH3_64bits(header.text, header.length);
    dump_text_end_thread(text);
    /* Some versions list the current thread again among all the others. */
    if (state->in_current_thread_section)
        state->current_thread = hash;
    else if (hash == state->current_thread)
        return;
    struct span rest = span_after_last(header, '"');
    if (!span_skip(&header, "\"") || rest.text <= header.text)
        return;
    text->inside = IN_JAVACORE_THREAD;
    text->dump.thread.name = model_string(profile, span_to(header, rest.text - 1));
    text->dump.thread.state = model_cstring(profile, state_of(rest));
}

/* "(java/lang/Thread getId:0x1F, isDaemon:false)" */
static int64_t id_of(struct span text)
{
    struct span before;
    uint64_t id = 0;
    if (!span_take(&text, ':', &before) || !span_ends(before, "getId") || !span_skip(&text, "0x"))
        return 0;
    for (size_t i = 0; i < MIN(text.length, 15) && hex_digit(text.text[i]) >= 0; i++)
        id = id << 4 | (uint64_t)hex_digit(text.text[i]);
    return (int64_t)id;
}

/* "a/B.c(B.java:40)", with "(Compiled Code)" before the last parenthesis if it is. */
static void add_frame(struct dump_text *text, struct span rest)
{
    prof_profile *profile = text->dump.profile;
    struct span name, place;
    if (!span_take(&rest, '(', &name) || !span_take(&rest, ')', &place))
        return;
    bool is_compiled = span_ends(place, "(Compiled Code");
    place.length -= is_compiled ? strlen("(Compiled Code") : 0;
    prof_function function = {.name = model_string(profile, name), .flags = PROF_FUNCTION_JAVA};
    prof_frame frame = {.type = is_compiled ? PROF_FRAME_JIT : PROF_FRAME_INTERPRETED};
    if (!span_starts(place, "Bytecode PC:"))
        java_read_place(profile, place, &function, &frame);
    frame.function = model_function(profile, function);
    dump_add_frame(&text->dump, model_frame(profile, frame));
}

/* "Date: 2027/01/02 at 04:46:24:607", in local time. The milliseconds follow a colon. */
static void take_date(struct dump *dump, struct span rest)
{
    int64_t milliseconds;
    span_skip(&rest, "Date:");
    rest = span_trim(rest);
    if (timestamp_take(&rest, &dump->stamp) && span_skip(&rest, ":") && span_to_count(rest, &milliseconds))
        dump->stamp.time_of_day += milliseconds % 1000 * MILLISECOND;
}

static bool is_tag(struct span word)
{
    return span_is(word, "NULL") || (word.length >= 6 && is_digit(word.text[0]) && word.text[1] >= 'A' &&
                                     word.text[1] <= 'Z' && word.text[2] >= 'A' && word.text[2] <= 'Z');
}

bool javacore_take_line(struct dump_text *text, struct span line)
{
    struct span tag;
    if (!line.length || !(is_digit(line.text[0]) || line.text[0] == 'N') || !span_take_word(&line, &tag) ||
        !is_tag(tag))
        return false;
    line = span_trim(line);
    bool is_frame = span_is(tag, "4XESTACKTRACE");
    if (is_frame) {
        if (text->inside == IN_JAVACORE_THREAD && span_skip(&line, "at "))
            add_frame(text, line);
    } else if (span_is(tag, "3XMTHREADINFO") || span_is(tag, "3XMVTHDINFO")) {
        start_thread(text, line);
    } else if (span_is(tag, "3XMJAVALTHREAD") && text->inside == IN_JAVACORE_THREAD) {
        text->dump.thread.id = id_of(line);
    } else if (span_is(tag, "1XMCURTHDINFO") || span_is(tag, "1XMTHDINFO")) {
        text->javacore.in_current_thread_section = span_is(tag, "1XMCURTHDINFO");
    } else if (span_is(tag, "1TIDATETIME")) {
        take_date(&text->dump, line);
    } else if (span_is(tag, "0SECTION") && span_starts(line, "TITLE")) {
        dump_text_end_dump(text);
        text->javacore = (struct javacore_state){0};
    } else if (span_is(tag, "0SECTION") && text->inside == IN_JAVACORE_THREAD) {
        dump_text_end_thread(text);
    }
    /* A thread's frames are always followed by some other line. */
    if (text->inside == IN_JAVACORE_THREAD)
        text->is_cut = is_frame || span_is(tag, "5XESTACKTRACE") || span_starts(tag, "3XM");
    else if (text->inside == IN_NO_THREAD)
        text->is_cut = false;
    return true;
}

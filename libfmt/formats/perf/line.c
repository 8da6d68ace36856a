/* The syntax of single lines. */
#include "formats/perf/perf.h"
#include "io/decimal.h"
#include "io/timestamp.h"

/* perf pads these columns, which tells them from other numbers. Each width includes the space before. */
enum { PERIOD_WIDTH = 11, ADDRESS_WIDTH = 17 };

static const char *end_of(struct span text)
{
    return text.text + text.length;
}

static bool parse_hex(struct span word, uint64_t *value)
{
    *value = 0;
    for (size_t i = 0; i < word.length; i++) {
        char c = word.text[i];
        if (!is_digit(c) && (c < 'a' || c > 'f'))
            return false;
        *value = *value << 4 | (uint64_t)(is_digit(c) ? c - '0' : c - 'a' + 10);
    }
    return word.length && word.length <= 16;
}

static bool parse_count(struct span word, int64_t *count)
{
    return word.length && is_digit(word.text[0]) && span_to_integer(word, count);
}

/* "812.500000:" */
static bool parse_time(struct span word, int64_t *time)
{
    return is_digit(word.text[0]) && span_ends(word, ":") && memchr(word.text, '.', word.length) &&
           decimal_parse((struct span){word.text, word.length - 1}, 9, time);
}

/* Splits text that does not end with a blank into its last word and what comes before the blanks. */
static struct span last_word(struct span text, struct span *before)
{
    size_t start = text.length;
    while (start && !is_blank(text.text[start - 1]))
        start--;
    *before = (struct span){text.text, start};
    while (before->length && is_blank(before->text[before->length - 1]))
        before->length--;
    return span_from(text, start);
}

/* Takes the field tod, such as "2027-01-02 15:59:47.139989", off the end of the text. */
static struct span without_time_of_day(struct span text, struct perf_header *header)
{
    struct span before, clock = last_word(text, &before);
    if (clock.length < 8 || clock.text[2] != ':')
        return text;
    struct span date = last_word(before, &before), rest = span_from(text, (size_t)(date.text - text.text));
    struct timestamp stamp;
    if (!timestamp_take(&rest, &stamp) || !stamp.has_date || rest.length)
        return text;
    header->time = MAX(timestamp_moment(stamp), 0);
    header->wall_time = true;
    return before;
}

/* Such as a thread's id, or a CPU in brackets. */
static bool ends_with_number(struct span text)
{
    return text.length && (is_digit(end_of(text)[-1]) || end_of(text)[-1] == ']');
}

/* Takes the field misc off the end of the text: letters, such as K for the kernel, after a thread or CPU. */
static struct span without_misc(struct span text)
{
    struct span before, word = last_word(text, &before);
    for (size_t i = 0; i < word.length; i++)
        if (!word.text[i] || !strchr("KUHGgMESp", word.text[i]))
            return text;
    return ends_with_number(before) ? before : text;
}

/* "COMMAND [PID/]TID [CPU] [MISC] [TOD]", from the right, since a command can hold anything. */
static void parse_task(struct span text, struct perf_header *header)
{
    if (text.length && end_of(text)[-1] != ']')
        text = without_misc(without_time_of_day(text, header));
    struct span before, word = last_word(text, &before), process;
    int64_t number;
    if (word.length > 2 && word.text[0] == '[' && span_ends(word, "]") &&
        span_to_integer((struct span){word.text + 1, word.length - 2}, &number)) {
        header->cpu = MAX(number, ABSENT);
        word = last_word(text = before, &before);
    }
    int64_t process_id = ABSENT;
    bool both = span_take(&word, '/', &process);
    if ((!both || span_to_integer(process, &process_id)) && span_to_integer(both ? word : process, &number)) {
        header->process = MAX(process_id, ABSENT);
        header->thread = MAX(number, ABSENT);
        text = before;
    }
    header->command = text;
}

/* Without a time between them, only its width or a column that cannot be a name marks a period. */
static void parse_timeless_task(struct span text, struct perf_header *header)
{
    struct span before, unused, word = last_word(text, &before);
    struct span previous = last_word(before, &unused);
    int64_t period;
    if (parse_count(word, &period) &&
        (text.length - before.length >= PERIOD_WIDTH || span_ends(previous, "]"))) {
        struct perf_header with_period = *header;
        parse_task(before, &with_period);
        with_period.period = period;
        if (with_period.thread != ABSENT) {
            *header = with_period;
            return;
        }
    }
    parse_task(text, header);
}

/* The labels of the fields that follow the frames. */
static const char *const trailers[] = {" ilen: ", " insn: ", " ABI:", " IPC: "};

bool perf_is_trailer(struct span line)
{
    line = span_trim(line);
    for (size_t i = 0; i < COUNT_OF(trailers); i++)
        if (span_starts(line, trailers[i] + 1))
            return true;
    return false;
}

static struct span without_trailers(struct span text)
{
    for (size_t i = 0; i < COUNT_OF(trailers) && text.length; i++) {
        const char *found = memmem(text.text, text.length, trailers[i], strlen(trailers[i]));
        text = found ? span_to(text, found) : text;
    }
    return text;
}

/* The frame at the end of a header. A tracepoint's fields or a data address can come before it. */
static struct span find_frame(struct span text)
{
    text = without_trailers(text);
    struct span found = {text.text, 0}, rest = text;
    const char *previous_end = text.text;
    uint64_t address;
    for (struct span word; span_take_word(&rest, &word); previous_end = rest.text)
        if (rest.text - previous_end >= ADDRESS_WIDTH && parse_hex(word, &address))
            found = span_from(text, (size_t)(word.text - text.text));
    struct perf_frame frame;
    return !found.length && perf_parse_frame(text, &frame) && frame.object.length ? text : found;
}

/* "[PERIOD] [EVENT:] [FIELDS] [FRAME]" */
static void parse_after_time(struct span text, struct perf_header *header)
{
    struct span rest = text, word;
    int64_t period;
    span_take_word(&rest, &word);
    if (parse_count(word, &period)) {
        struct span after = rest;
        span_take_word(&rest, &word);
        if (after.text - text.text < ADDRESS_WIDTH || span_ends(word, ":")) {
            header->period = period;
            text = after;
        }
    }
    header->sideband = span_starts(word, "PERF_RECORD_");
    header->loss = header->sideband && span_starts(word, "PERF_RECORD_LOST");
    if (span_ends(word, ":")) {
        header->event = (struct span){word.text, word.length - 1};
        text = rest;
    }
    header->frame = find_frame(text);
}

bool perf_parse_header(struct span line, struct perf_header *header)
{
    const struct perf_header empty = {{"", 0}, {"", 0}, {"", 0}, ABSENT, ABSENT,
                                      ABSENT,  ABSENT,  ABSENT,  false};
    bool indented = line.length && is_blank(line.text[0]);
    line = span_trim(line);
    struct span rest = line, event = {line.text, 0};
    const char *task_end = line.text, *previous_end = line.text;
    *header = empty;
    if (span_starts(line, "# ") || (indented && perf_is_trailer(line)))
        return false;
    if (span_starts(line, "instruction trace error type ") || span_starts(line, "unknown AUX error type "))
        return header->sideband = header->loss = true;
    /* What perf says on standard error when it lost data: "Warning:", "Processed 9 events and lost 1 chunks!"
     */
    if (span_is(line, "Warning:") || span_is(line, "Check IO/CPU overload!"))
        return header->sideband = true;
    if (span_starts(line, "Processed ") && span_has(line, " and lost "))
        return header->sideband = header->loss = true;
    for (struct span word; span_take_word(&rest, &word); previous_end = rest.text) {
        int64_t time;
        if (parse_time(word, &time)) {
            header->time = time;
            parse_task(span_to(line, previous_end), header);
            parse_after_time(rest, header);
            return true;
        }
        if (!event.length && span_ends(word, ":") &&
            ends_with_number(without_misc(span_to(line, previous_end)))) {
            event = word;
            task_end = previous_end;
        }
    }
    if (span_starts(line, "#") || (indented && !event.length))
        return false;
    parse_timeless_task(event.length ? span_to(line, task_end) : line, header);
    if (event.length) {
        header->event = (struct span){event.text, event.length - 1};
        header->frame = find_frame(span_from(line, (size_t)(end_of(event) - line.text)));
    }
    return header->thread != ABSENT;
}

static struct span without_offset(struct span text)
{
    struct span offset = span_after_last(text, '+');
    uint64_t value;
    bool found =
        offset.length < text.length && span_starts(offset, "0x") && parse_hex(span_from(offset, 2), &value);
    return found ? span_to(text, offset.text - 1) : text;
}

/* "ADDRESS [SYMBOL[+0xOFFSET]] [(OBJECT)]". Both can hold spaces and parentheses. */
bool perf_parse_frame(struct span line, struct perf_frame *frame)
{
    struct span address;
    line = span_trim(line);
    if (!span_take_word(&line, &address) || !parse_hex(address, &frame->address))
        return false;
    frame->object = span_of("");
    frame->is_java = false;
    size_t open = line.length, depth = 0;
    while (span_ends(line, ")") && open-- > 1) {
        depth += (size_t)((line.text[open] == ')') - (line.text[open] == '('));
        if (depth)
            continue;
        if (is_blank(line.text[open - 1])) {
            frame->object = without_offset((struct span){line.text + open + 1, line.length - open - 2});
            line.length = open;
        }
        break;
    }
    frame->symbol = without_offset(span_trim(line));
    return true;
}

/* "  FILE:LINE [(inlined)]", or "  OBJECT[ADDRESS]" where the line is unknown. */
bool perf_parse_source(struct span line, struct perf_source *source)
{
    *source = (struct perf_source){span_of(""), 0, false};
    if (!span_starts(line, "  "))
        return false;
    line = span_trim(line);
    source->inlined = span_ends(line, " (inlined)");
    line.length -= source->inlined ? strlen(" (inlined)") : 0;
    struct span number = span_after_last(line, ':');
    if (number.length == line.length || !parse_count(number, &source->line))
        return span_ends(line, "]") || span_ends(line, ":?");
    if (!span_starts(line, "??"))
        source->file = span_to(line, number.text - 1);
    return true;
}

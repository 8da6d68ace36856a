#include "formats/thread_dump/log.h"

#include "io/json.h"

struct record {
    struct span writer, text;
    enum { AS_IT_IS, SYSLOG_ESCAPES, JSON_ESCAPES } escapes;
    bool ends_line;
    struct timestamp stamp;
};

/* The string that follows a key in Docker's JSON, still escaped. */
static struct span string_after(struct span line, const char *key)
{
    const char *found = memmem(line.text, line.length, key, strlen(key));
    struct span rest = found ? span_from(line, (size_t)(found - line.text) + strlen(key)) : span_of("");
    return json_up_to_quote(rest);
}

/* {"log":"TEXT\n","stream":"stdout","time":"TIME"} */
static bool parse_docker(struct span line, struct record *record)
{
    if (!span_starts(line, "{\"log\":\""))
        return false;
    *record = (struct record){.text = string_after(line, "\"log\":\""), .escapes = JSON_ESCAPES};
    line = span_from(line, (size_t)(record->text.text - line.text) + record->text.length);
    record->writer = string_after(line, "\"stream\":\"");
    struct span time = string_after(line, "\"time\":\"");
    timestamp_take(&time, &record->stamp);
    return true;
}

static bool is_host_name(struct span word)
{
    for (size_t i = 0; i < word.length; i++) {
        char c = word.text[i];
        if (!is_digit(c) && !((c | 0x20) >= 'a' && (c | 0x20) <= 'z') && c != '.' && c != '-' && c != '_')
            return false;
    }
    return word.length;
}

/* "HOST PROGRAM[PID]: TEXT", after the time. */
static bool parse_syslog(struct span line, struct record *record)
{
    struct span host, tag;
    if (!span_take(&line, ' ', &host) || !is_host_name(host))
        return false;
    span_take(&line, ' ', &tag);
    if (tag.length < 2 || !span_ends(tag, ":") || is_digit(tag.text[0]))
        return false;
    record->writer = span_to(host, tag.text + tag.length);
    record->text = line;
    record->escapes = SYSLOG_ESCAPES;
    return true;
}

/* "May  1 10:00:00 ", which has no year and so gives no date. */
static bool take_syslog_time(struct span *line)
{
    enum { DAY_LENGTH = sizeof "May  1 " - 1 };
    struct timestamp unused;
    if (line->length < DAY_LENGTH || line->text[3] != ' ' || !is_digit(line->text[5]) || line->text[6] != ' ')
        return false;
    *line = span_from(*line, DAY_LENGTH);
    return timestamp_take(line, &unused) && span_skip(line, " ");
}

static bool parse_record(struct span line, struct record *record)
{
    *record = (struct record){span_of(""), line, AS_IT_IS, true};
    if (!line.length || is_blank(line.text[0]))
        return false;
    if (line.text[0] == '{')
        return parse_docker(line, record);
    if (!is_digit(line.text[0]))
        return take_syslog_time(&line) && parse_syslog(line, record);
    struct timestamp stamp;
    if (!timestamp_take(&line, &stamp) || !stamp.has_zone || !stamp.has_date || !span_skip(&line, " "))
        return false;
    record->stamp = stamp;
    record->text = line;
    /* Kubernetes: "stdout F TEXT", with P for a part of a line. */
    if ((span_skip(&line, "stdout ") || span_skip(&line, "stderr ")) &&
        (span_skip(&line, "F") || span_skip(&line, "P"))) {
        record->writer = (struct span){record->text.text, strlen("stdout")};
        record->ends_line = line.text[-1] == 'F';
        span_skip(&line, " ");
        record->text = line;
    } else {
        parse_syslog(record->text, record);
    }
    return true;
}

bool log_is_record(struct span line)
{
    struct record record;
    return parse_record(line, &record) && record.writer.length;
}

/* These two take one escape, whose first character is taken already, and return the character for it. */
static uint32_t take_syslog_escape(struct span *text)
{
    return span_skip(text, "011")   ? '\t'
           : span_skip(text, "012") ? '\n'
           : span_skip(text, "015") ? '\r'
                                    : '#';
}

static uint32_t take_json_escape(struct span *text)
{
    if (!text->length)
        return '\\';
    char letter = text->text[0];
    *text = span_from(*text, 1);
    if (letter != 'u' || text->length < 4)
        return letter == 'n' ? '\n' : letter == 't' ? '\t' : letter == 'r' ? '\r' : (uint8_t)letter;
    uint32_t character = 0;
    for (size_t i = 0; i < 4; i++)
        character = character << 4 | ((uint32_t)hex_digit(text->text[i]) & 15);
    *text = span_from(*text, 4);
    return character;
}

static void add_unescaped(struct job *job, byte_vec *out, struct record record)
{
    struct span plain, rest = record.text;
    bool is_json = record.escapes == JSON_ESCAPES;
    for (bool more = record.escapes != AS_IT_IS; more;) {
        more = span_take(&rest, is_json ? '\\' : '#', &plain);
        bytes_add(job, out, plain);
        if (more && vec_reserve(job, out, 4))
            out->count += utf8_encode(out->items + out->count,
                                      is_json ? take_json_escape(&rest) : take_syslog_escape(&rest));
    }
    bytes_add(job, out, rest);
    if (record.ends_line)
        vec_push(job, out, '\n');
}

/* Gives a whole line of the last writer's text, if there is one. Otherwise drops what was given. */
static bool take_unwrapped_line(struct log *log, struct log_line *line)
{
    if (!log->last.writer)
        return false;
    byte_vec *text = &log->writers.items[log->last.writer - 1].text;
    struct span rest = span_from(span_of_bytes(text), log->given);
    *line = log->last;
    if (span_take(&rest, '\n', &line->text)) {
        log->given += line->text.length + 1;
        return true;
    }
    if (log->given)
        memmove(text->items, line->text.text, line->text.length);
    text->count = line->text.length;
    log->given = log->last.writer = 0;
    return false;
}

bool log_next_line(struct log *log, struct log_line *line)
{
    struct job *job = log->source->job;
    while (job_ok(job) && !take_unwrapped_line(log, line)) {
        struct span raw;
        struct record record;
        if (!source_line(log->source, &raw))
            return false;
        if (!parse_record(raw, &record) || !record.writer.length) {
            *line = (struct log_line){record.text, 0, record.stamp};
            return true;
        }
        struct log_writer writer = {
            XXH3_64bits_withSeed(record.writer.text, record.writer.length, job->seed)};
        uint32_t index = table_intern(job, &log->writers, &writer, sizeof writer.name_hash);
        if (index == NO_ID)
            return false;
        byte_vec *text = &log->writers.items[index].text;
        size_t before = text->count;
        add_unescaped(job, text, record);
        bool has_line = text->count > before && memchr(text->items + before, '\n', text->count - before);
        if (job_within(job, PROF_LIMIT_LINE, text->count) && has_line)
            log->last = (struct log_line){.writer = index + 1, .stamp = record.stamp};
    }
    return job_ok(job);
}

void log_free(struct log *log)
{
    for (size_t i = 0; i < log->writers.count; i++)
        vec_free(&log->writers.items[i].text);
    table_free(&log->writers);
}

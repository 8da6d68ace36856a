#include "io/cells.h"

#include "io/decimal.h"

static void put_digits(char *out, uint32_t value, size_t count)
{
    for (; count; count--, value /= 10)
        out[count - 1] = (char)('0' + value % 10);
}

/* gmtime_r and strftime would take most of a row's time. */
void cell_time(char out[CELL_TIME_LENGTH], int64_t nanos_since_epoch)
{
    enum { SECOND = 1000000000, DAY = 86400, DAYS_IN_400_YEARS = 146097, DAYS_TO_1970 = 719468 };
    int64_t seconds = nanos_since_epoch / SECOND, nanos = nanos_since_epoch % SECOND;
    seconds -= nanos < 0;
    /* Years are counted from 1 March of the year 0, which puts each leap day at the end of one. */
    uint64_t total = (uint64_t)(seconds + (int64_t)DAYS_TO_1970 * DAY);
    uint32_t days = (uint32_t)(total / DAY), second = (uint32_t)(total % DAY);
    uint32_t day = days % DAYS_IN_400_YEARS;
    uint32_t year = (day - day / 1460 + day / 36524 - day / 146096) / 365;
    day -= 365 * year + year / 4 - year / 100;
    uint32_t month = (5 * day + 2) / 153;
    memcpy(out, "0000-00-00T00:00:00.000000000Z", CELL_TIME_LENGTH);
    put_digits(out, days / DAYS_IN_400_YEARS * 400 + year + (month >= 10), 4);
    put_digits(out + 5, month < 10 ? month + 3 : month - 9, 2);
    put_digits(out + 8, day - (153 * month + 2) / 5 + 1, 2);
    put_digits(out + 11, second / 3600, 2);
    put_digits(out + 14, second / 60 % 60, 2);
    put_digits(out + 17, second % 60, 2);
    put_digits(out + 20, (uint32_t)(nanos < 0 ? nanos + SECOND : nanos), 9);
}

bool csv_is_formula(struct span text)
{
    struct span trimmed = span_trim(text);
    int64_t number;
    if (span_starts(text, "\t") || span_starts(text, "\r"))
        return true;
    return span_starts(trimmed, "=") || span_starts(trimmed, "@") || span_starts(trimmed, "+") ||
           (span_starts(trimmed, "-") && !decimal_parse(trimmed, 0, &number));
}

static bool is_plain(char byte)
{
    return byte >= ' ' && byte < 0x7F && byte != '"';
}

static void escape(prof_sink *sink, struct span text)
{
    while (text.length) {
        size_t plain = 0;
        while (plain < text.length && is_plain(text.text[plain]))
            plain++;
        sink_text(sink, (struct span){text.text, plain});
        text = span_from(text, plain);
        if (!text.length)
            break;
        uint32_t character = utf8_next(&text);
        bool stays = character >= 0xA0 || character == '"' || character == '\t' || character == '\n' ||
                     (character == '\r' && span_starts(text, "\n"));
        uint8_t bytes[4] = {'"', '"'};
        sink_write(sink, bytes, character == '"' ? 2 : utf8_encode(bytes, stays ? character : 0xFFFD));
    }
}

void csv_escape_frame(prof_sink *sink, struct span name)
{
    for (const char *separator; (separator = memchr(name.text, ';', name.length));) {
        size_t length = (size_t)(separator - name.text);
        escape(sink, (struct span){name.text, length});
        sink_text(sink, span_of("|"));
        name = span_from(name, length + 1);
    }
    escape(sink, name);
}

void csv_put_text(prof_sink *sink, struct span text)
{
    bool is_formula = csv_is_formula(text), needs_quotes = is_formula;
    for (size_t i = 0; i < text.length && !needs_quotes; i++)
        needs_quotes = !is_plain(text.text[i]) || text.text[i] == ',' || text.text[i] == ';';
    if (!needs_quotes) {
        sink_text(sink, text);
        return;
    }
    sink_text(sink, span_of(is_formula ? "\"'" : "\""));
    escape(sink, text);
    sink_text(sink, span_of("\""));
}

static bool collect(void *user, const void *data, size_t size)
{
    struct fragments *fragments = user;
    return vec_append(fragments->sink.job, &fragments->bytes, data, size);
}

bool fragments_open(struct fragments *fragments, struct job *job)
{
    fragments->bytes = (byte_vec){0};
    return sink_open(&fragments->sink, job, prof_output_callback(collect, fragments), PACK_NONE, false);
}

struct fragment fragments_cut(struct fragments *fragments, size_t start)
{
    byte_vec *block = &fragments->sink.block;
    collect(fragments, block->items, block->count);
    block->count = 0;
    return (struct fragment){start, fragments->bytes.count - start};
}

void fragments_close(struct fragments *fragments)
{
    if (fragments->sink.job)
        sink_close(&fragments->sink);
    vec_free(&fragments->bytes);
}

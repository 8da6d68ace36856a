#include "io/json_write.h"

#include <math.h>

static void put(struct json_writer *json, const char *text)
{
    sink_text(json->sink, span_of(text));
}

static bool is_plain_ascii(uint8_t byte)
{
    return byte >= ' ' && byte < 0x7F && byte != '"' && byte != '\\';
}

/* The marks that reorder or break a line of text, which could disguise a name in a terminal. */
static bool moves_text(uint32_t character)
{
    return character == 0x061C || character == 0x200E || character == 0x200F ||
           (character >= 0x2028 && character <= 0x202E) || (character >= 0x2066 && character <= 0x2069);
}

static void put_quoted(struct json_writer *json, struct span text)
{
    put(json, "\"");
    const char *unwritten = text.text;
    while (text.length) {
        const char *at = text.text;
        if (is_plain_ascii((uint8_t)*at)) {
            text = span_from(text, 1);
            continue;
        }
        uint32_t character = utf8_next(&text);
        if (character >= 0xA0 && character != 0xFFFD && !moves_text(character))
            continue;
        sink_write(json->sink, unwritten, (size_t)(at - unwritten));
        sink_printf(json->sink, character == '"' || character == '\\' ? "\\%c" : "\\u%04x", character);
        unwritten = text.text;
    }
    sink_text(json->sink, (struct span){unwritten, (size_t)(text.text - unwritten)});
    put(json, "\"");
}

static void put_colon(struct json_writer *json)
{
    if (json->layout == JSON_READABLE)
        put(json, ": ");
    else
        put(json, ":");
}

/* Writes what comes before a value: the comma, white space and the key. */
static void begin_value(struct json_writer *json, const char *key)
{
    if (json->has_key) {
        json->has_key = false;
        return;
    }
    bool readable = json->layout == JSON_READABLE;
    if (json->needs_comma)
        put(json, ",");
    if (json->breaks_line || (readable && json->depth == 1))
        sink_printf(json->sink, "\n%*s", readable ? 2 * (int)json->depth : 0, "");
    else if (readable && json->needs_comma)
        put(json, " ");
    if (key) {
        put(json, "\"");
        put(json, key);
        put(json, "\"");
        put_colon(json);
    }
    json->needs_comma = true;
    json->breaks_line = false;
}

static void open_with(struct json_writer *json, const char *key, const char *bracket)
{
    if (json->layout == JSON_READABLE && json->depth && !key && !json->has_key)
        json_break_line(json);
    begin_value(json, key);
    put(json, bracket);
    json->depth++;
    json->needs_comma = false;
}

static void close_with(struct json_writer *json, const char *bracket)
{
    bool outermost = --json->depth == 0;
    if (json->breaks_line || (outermost && json->layout == JSON_READABLE))
        put(json, "\n");
    put(json, bracket);
    if (outermost)
        put(json, "\n");
    json->needs_comma = !outermost;
    json->breaks_line = false;
}

void json_open_object(struct json_writer *json, const char *key)
{
    open_with(json, key, "{");
}

void json_close_object(struct json_writer *json)
{
    close_with(json, "}");
}

void json_open_array(struct json_writer *json, const char *key)
{
    open_with(json, key, "[");
}

void json_close_array(struct json_writer *json)
{
    close_with(json, "]");
}

void json_put_key(struct json_writer *json, struct span key)
{
    json_put_string(json, NULL, key);
    put_colon(json);
    json->has_key = true;
}

void json_break_line(struct json_writer *json)
{
    json->breaks_line = true;
}

void json_put_string(struct json_writer *json, const char *key, struct span text)
{
    begin_value(json, key);
    put_quoted(json, text);
}

void json_put_decimal(struct json_writer *json, const char *key, int64_t value, unsigned scale)
{
    begin_value(json, key);
    char *digits = (char *)sink_reserve(json->sink, DECIMAL_SIZE);
    if (digits)
        sink_commit(json->sink, (uint8_t *)digits + text_decimal(digits, value, scale));
}

/* printf is not used, since the program's locale could give it a decimal comma. */
void json_put_real(struct json_writer *json, const char *key, double value, unsigned places)
{
    const double largest = 1e18;
    if (!isfinite(value)) {
        json_put_null(json, key);
        return;
    }
    while (places && fabs(value) * pow(10, places) > largest)
        places--;
    json_put_decimal(json, key, llround(MAX(MIN(value * pow(10, places), largest), -largest)), places);
}

void json_put_literal(struct json_writer *json, const char *key, struct span literal)
{
    begin_value(json, key);
    sink_text(json->sink, literal);
}

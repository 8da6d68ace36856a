/*
 * Writes JSON to a sink, and places the commas:
 *
 *     struct json_writer json = json_writer_on(sink, JSON_COMPACT);
 *     json_open_object(&json, NULL);
 *     json_put_string(&json, "name", name);
 *     json_open_array(&json, "samples");
 *     json_put_integer(&json, NULL, 7);
 *     json_close_array(&json);
 *     json_close_object(&json);
 *
 * A `key` is a plain word of our own, and is not escaped. It is NULL in an array, for the outermost value,
 * and after json_put_key. Closing the outermost value ends the line, so several in a row are JSON Lines.
 */
#ifndef IO_JSON_WRITE_H
#define IO_JSON_WRITE_H

#include "io/sink.h"

enum json_layout {
    JSON_COMPACT, /* no white space */
    JSON_READABLE /* a line for each outermost member and each object in an array, for grep and diff */
};

struct json_writer {
    prof_sink *sink;
    enum json_layout layout;
    unsigned depth;
    bool needs_comma, has_key, breaks_line;
};

static inline struct json_writer json_writer_on(prof_sink *sink, enum json_layout layout)
{
    return (struct json_writer){.sink = sink, .layout = layout};
}

void json_open_object(struct json_writer *json, const char *key);
void json_close_object(struct json_writer *json);
void json_open_array(struct json_writer *json, const char *key);
void json_close_array(struct json_writer *json);

/* The next value's key, when it comes from the input and so must be escaped. */
void json_put_key(struct json_writer *json, struct span key);
/* Puts the next value on a new line. */
void json_break_line(struct json_writer *json);

/* Bad UTF-8 becomes U+FFFD. Control characters are escaped, since the output may go to a terminal. */
void json_put_string(struct json_writer *json, const char *key, struct span text);
/* Writes value / 10^scale exactly. */
void json_put_decimal(struct json_writer *json, const char *key, int64_t value, unsigned scale);
/* Rounded to so many places. JSON has no NaN or infinity, so they become null. */
void json_put_real(struct json_writer *json, const char *key, double value, unsigned places);
/* Text that is JSON already, such as a number that the caller has formatted. */
void json_put_literal(struct json_writer *json, const char *key, struct span literal);

static inline void json_put_integer(struct json_writer *json, const char *key, int64_t value)
{
    json_put_decimal(json, key, value, 0);
}

static inline void json_put_boolean(struct json_writer *json, const char *key, bool value)
{
    json_put_literal(json, key, span_of(value ? "true" : "false"));
}

static inline void json_put_null(struct json_writer *json, const char *key)
{
    json_put_literal(json, key, span_of("null"));
}

#endif

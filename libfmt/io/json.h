/*
 * Streaming JSON, read by asking for what should come next:
 *
 *     json_object(json);
 *     for (struct span key; json_member(json, &key);)
 *         if (span_is(key, "samples"))
 *             for (json_array(json); json_item(json);)
 *                 add(json_integer(json));
 *         else
 *             json_skip(json);
 *
 * Whatever else comes fails the source's job, at its byte. After that every call gives false, 0 or "", so
 * loops end by themselves. Input that ends early is PROF_ERR_TRUNCATED. A span holds until the next call.
 */
#ifndef IO_JSON_H
#define IO_JSON_H

#include "io/source.h"

enum json_type {
    JSON_END, /* of the input, or a failure */
    JSON_OBJECT,
    JSON_ARRAY,
    JSON_CLOSE,
    JSON_KEY,
    JSON_STRING,
    JSON_NUMBER,
    JSON_TRUE,
    JSON_FALSE,
    JSON_NULL
};

/* The rest of a string, still escaped, from text that follows its opening quote. */
static inline struct span json_up_to_quote(struct span text)
{
    const char *end = text.text + text.length;
    for (const char *quote = text.text; (quote = memchr(quote, '"', (size_t)(end - quote))); quote++) {
        const char *backslashes = quote;
        while (backslashes > text.text && backslashes[-1] == '\\')
            backslashes--;
        if ((quote - backslashes) % 2 == 0)
            return span_to(text, quote);
    }
    return text;
}

/* For probes: whether the bytes start an object, and show this key at its top level. */
bool json_has_key(const uint8_t *head, size_t length, const char *key);

struct json;

/* The source may hold several values, one after another. NULL on failure. */
struct json *json_open(prof_source *source);
/* Takes NULL. */
void json_close(struct json *json);

/* What comes next, without taking it. */
enum json_type json_peek(struct json *json);
/* Fails unless the input ends here. */
bool json_end(struct json *json);
/* The end of what was looked at last, for messages. */
uint64_t json_offset(const struct json *json);

bool json_object(struct json *json);
/* Takes the next key, whose value the caller must then take or skip; or takes the `}` and returns false. */
bool json_member(struct json *json, struct span *key);
bool json_array(struct json *json);
/* Whether there is another item, for the caller to take or skip; if not, takes the `]`. */
bool json_item(struct json *json);

/* Takes a null, if that comes next. */
bool json_null(struct json *json);
bool json_boolean(struct json *json);
/* Unescaped, but not always valid UTF-8. A number is given as written. */
struct span json_string(struct json *json);
/* A number, or a string that holds one, in units of 10^-scale, rounded. */
int64_t json_scaled(struct json *json, unsigned scale);
void json_skip(struct json *json);

static inline int64_t json_integer(struct json *json)
{
    return json_scaled(json, 0);
}

#endif

/* Borrowed text, and UTF-8. */
#ifndef CORE_TEXT_H
#define CORE_TEXT_H

#include "core/memory.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

struct span {
    const char *text;
    size_t length;
};

/* For "%.*s". Long text is cut, since it goes into a message. */
#define SPAN_ARGS(span) (int)MIN((span).length, 200), (span).text

static inline struct span span_of(const char *text)
{
    return (struct span){text, strlen(text)};
}

static inline struct span span_of_bytes(const byte_vec *bytes)
{
    return (struct span){bytes->items ? (const char *)bytes->items : "", bytes->count};
}

static inline struct span span_from(struct span span, size_t start)
{
    return (struct span){span.text + start, span.length - start};
}

static inline struct span span_to(struct span text, const char *end)
{
    return (struct span){text.text, (size_t)(end - text.text)};
}

static inline bool span_equal(struct span a, struct span b)
{
    return a.length == b.length && memcmp(a.text, b.text, a.length) == 0;
}

static inline bool span_is(struct span span, const char *text)
{
    return span_equal(span, span_of(text));
}

static inline bool span_has_prefix(struct span span, struct span prefix)
{
    return span.length >= prefix.length && memcmp(span.text, prefix.text, prefix.length) == 0;
}

static inline bool span_starts(struct span span, const char *prefix)
{
    return span_has_prefix(span, span_of(prefix));
}

static inline bool span_ends(struct span span, const char *suffix)
{
    return span.length >= strlen(suffix) && span_is(span_from(span, span.length - strlen(suffix)), suffix);
}

static inline bool span_has(struct span span, const char *part)
{
    return memmem(span.text, span.length, part, strlen(part)) != NULL;
}

/* Takes the prefix off, if the text has it. */
static inline bool span_skip(struct span *text, const char *prefix)
{
    bool found = span_starts(*text, prefix);
    *text = span_from(*text, found ? strlen(prefix) : 0);
    return found;
}

/* Unlike <ctype.h>, this is the same in any locale. */
static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* Bytewise, like strcmp. */
int span_compare(struct span a, struct span b);
/* Like strcmp, but runs of digits go by their value: "exec-9" is before "exec-10". */
int text_compare_numbered(const char *a, const char *b);
bool span_is_in_any_case(struct span span, const char *text);
/* Takes the text before `separator` off `text`, and the separator; or all of it, and returns false. */
bool span_take(struct span *text, char separator, struct span *field);
/* Without ASCII white space at either end. */
struct span span_trim(struct span span);
/* Parses all of `span` as a decimal integer, with an optional minus sign. */
bool span_to_integer(struct span span, int64_t *value);

/* Steps through a comma-separated list, which may be NULL. Items are trimmed, and empty ones skipped. */
bool list_next(const char **list, struct span *item);
bool list_has(const char *list, struct span item);
/* Appends to a list for a message, in a buffer that starts out as "". */
void list_append(char *list, size_t size, struct span item);

static inline bool bytes_add(struct job *job, byte_vec *bytes, struct span text)
{
    return vec_append(job, bytes, text.text, text.length);
}

bool bytes_printf(struct job *job, byte_vec *bytes, const char *format, ...) PRINTF_LIKE(3);

/* Room for any 64-bit value with its sign, decimal point and NUL. */
enum { DECIMAL_SIZE = 24, MAX_SCALE = 18 };
/* Writes value / 10^scale exactly, without trailing zeros after the point. Returns the length. */
size_t text_decimal(char out[DECIMAL_SIZE], int64_t value, unsigned scale);

bool span_is_ascii(struct span text);
bool utf8_is_valid(struct span text);
/* Appends valid UTF-8: the JVM's modified UTF-8 is converted, and other bad bytes become U+FFFD. */
bool utf8_repair(struct job *job, byte_vec *out, struct span text);
/* Writes up to 4 bytes, and returns how many. A surrogate takes 3, as in modified UTF-8. */
size_t utf8_encode(uint8_t *out, uint32_t character);
/* Takes one character off text that is not empty. A bad byte gives U+FFFD. */
uint32_t utf8_next(struct span *text);
/* Whether it could drive a terminal, or change the direction of the text around it. */
bool character_is_control(uint32_t character);
/* Copies as much as fits, cut between characters, with U+FFFD for control characters. Returns the length. */
size_t text_printable(struct span text, char *out, size_t size);
/* The same for all of the text. The result lies in `buffer`, and is empty on failure. */
struct span span_printable(struct job *job, struct span text, byte_vec *buffer);

#endif

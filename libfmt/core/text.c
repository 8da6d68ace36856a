#include "core/text.h"

#include <stdio.h>
#include <strings.h>

enum { REPLACEMENT = 0xFFFD };

int span_compare(struct span a, struct span b)
{
    int order = memcmp(a.text, b.text, MIN(a.length, b.length));
    return order ? order : COMPARE(a.length, b.length);
}

static bool is_space(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

int text_compare_numbered(const char *a, const char *b)
{
    size_t at = 0;
    while (a[at] && a[at] == b[at])
        at++;
    size_t a_digits = strspn(a + at, "0123456789"), b_digits = strspn(b + at, "0123456789");
    bool in_number = (a_digits && b_digits) || (at && a[at - 1] >= '0' && a[at - 1] <= '9');
    return in_number && a_digits != b_digits ? COMPARE(a_digits, b_digits) : strcmp(a + at, b + at);
}

bool span_is_in_any_case(struct span span, const char *text)
{
    return span.length == strlen(text) && strncasecmp(span.text, text, span.length) == 0;
}

bool span_take(struct span *text, char separator, struct span *field)
{
    const char *found = memchr(text->text, separator, text->length);
    *field = (struct span){text->text, found ? (size_t)(found - text->text) : text->length};
    *text = span_from(*text, field->length + (found != NULL));
    return found != NULL;
}

struct span span_trim(struct span span)
{
    while (span.length && is_space(span.text[0]))
        span = span_from(span, 1);
    while (span.length && is_space(span.text[span.length - 1]))
        span.length--;
    return span;
}

bool span_to_integer(struct span span, int64_t *value)
{
    bool negative = span_starts(span, "-");
    uint64_t sum = 0;
    for (size_t i = negative; i < span.length; i++) {
        unsigned digit = (uint8_t)span.text[i] - (unsigned)'0';
        if (digit > 9 || sum > INT64_MAX / 10)
            return false;
        sum = sum * 10 + digit;
    }
    if (span.length == negative || sum > (uint64_t)INT64_MAX + negative)
        return false;
    *value = (int64_t)(negative ? -sum : sum);
    return true;
}

bool list_next(const char **list, struct span *item)
{
    while (*list && **list) {
        size_t length = strcspn(*list, ",");
        *item = span_trim((struct span){*list, length});
        *list += length + ((*list)[length] == ',');
        if (item->length)
            return true;
    }
    return false;
}

bool list_has(const char *list, struct span item)
{
    for (struct span next; list_next(&list, &next);)
        if (span_equal(next, item))
            return true;
    return false;
}

void list_append(char *list, size_t size, struct span item)
{
    size_t used = strlen(list);
    snprintf(list + used, size - used, "%s%.*s", used ? ", " : "", SPAN_ARGS(item));
}

bool bytes_printf(struct job *job, byte_vec *bytes, const char *format, ...)
{
    for (size_t room = 64; vec_reserve(job, bytes, room);) {
        va_list arguments;
        va_start(arguments, format);
        int length = vsnprintf((char *)bytes->items + bytes->count, room, format, arguments);
        va_end(arguments);
        if (length < 0)
            return job_fail_memory(job);
        if ((size_t)length < room) {
            bytes->count += (size_t)length;
            return true;
        }
        room = (size_t)length + 1;
    }
    return false;
}

size_t text_decimal(char out[DECIMAL_SIZE], int64_t value, unsigned scale)
{
    uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;
    for (; scale && rest % 10 == 0; scale--)
        rest /= 10;
    char digits[DECIMAL_SIZE], *end = digits + sizeof digits, *start = end;
    for (unsigned place = 0; rest || place <= scale; place++, rest /= 10) {
        if (scale && place == scale)
            *--start = '.';
        *--start = (char)('0' + rest % 10);
    }
    if (value < 0)
        *--start = '-';
    memcpy(out, start, (size_t)(end - start));
    out[end - start] = '\0';
    return (size_t)(end - start);
}

/* Returns the sequence's length, or 0 if it is bad. Lets through surrogates and the JVM's two-byte NUL. */
static size_t decode(struct span text, uint32_t *character)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const uint8_t *bytes = (const uint8_t *)text.text;
    *character = bytes[0];
    if (bytes[0] < 0x80)
        return 1;
    size_t length = bytes[0] >= 0xF0 ? 4 : bytes[0] >= 0xE0 ? 3 : 2;
    if (bytes[0] < 0xC0 || bytes[0] > 0xF4 || length > text.length)
        return 0;
    *character &= 0x7Fu >> length;
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return 0;
        *character = *character << 6 | (bytes[i] & 0x3F);
    }
    bool java_nul = length == 2 && *character == 0;
    return java_nul || (*character >= least[length] && *character <= 0x10FFFF) ? length : 0;
}

static bool is_surrogate(uint32_t character)
{
    return character >> 11 == 0xD800 >> 11;
}

uint32_t utf8_next(struct span *text)
{
    uint32_t character, low;
    size_t length = decode(*text, &character);
    *text = span_from(*text, length ? length : 1);
    if (length && character >> 10 == 0xD800 >> 10 && text->length && decode(*text, &low) &&
        low >> 10 == 0xDC00 >> 10) {
        *text = span_from(*text, 3);
        return 0x10000 + ((character & 0x3FF) << 10 | (low & 0x3FF));
    }
    return !length || is_surrogate(character) ? REPLACEMENT : character;
}

bool span_is_ascii(struct span text)
{
    uint64_t bits = 0, word;
    for (size_t at = 0; text.length < sizeof word && at < text.length; at++)
        bits |= (uint8_t)text.text[at];
    for (size_t at = 0; text.length >= sizeof word && at < text.length; at += sizeof word) {
        memcpy(&word, text.text + MIN(at, text.length - sizeof word), sizeof word);
        bits |= word;
    }
    return !(bits & 0x8080808080808080);
}

bool utf8_is_valid(struct span text)
{
    if (span_is_ascii(text))
        return true;
    while (text.length) {
        uint32_t character;
        size_t length = decode(text, &character);
        if (!length || is_surrogate(character) || (length == 2 && !character))
            return false;
        text = span_from(text, length);
    }
    return true;
}

size_t utf8_encode(uint8_t *out, uint32_t character)
{
    static const uint8_t lead[] = {0, 0, 0xC0, 0xE0, 0xF0};
    size_t length = character < 0x80 ? 1 : character < 0x800 ? 2 : character < 0x10000 ? 3 : 4;
    for (size_t i = length - 1; i > 0; i--, character >>= 6)
        out[i] = 0x80 | (character & 0x3F);
    out[0] = (uint8_t)(lead[length] | character);
    return length;
}

bool utf8_repair(struct job *job, byte_vec *out, struct span text)
{
    while (text.length) {
        if (!vec_reserve(job, out, 4))
            return false;
        out->count += utf8_encode(out->items + out->count, utf8_next(&text));
    }
    return true;
}

bool character_is_control(uint32_t character)
{
    bool reorders = character == 0x061C || character == 0x200E || character == 0x200F ||
                    (character >= 0x202A && character <= 0x202E) ||
                    (character >= 0x2066 && character <= 0x2069);
    bool ends_line = character == 0x2028 || character == 0x2029;
    return character < 0x20 || (character >= 0x7F && character < 0xA0) || reorders || ends_line;
}

size_t text_printable(struct span text, char *out, size_t size)
{
    size_t length = 0;
    while (text.length && length + 4 < size) {
        uint32_t character = utf8_next(&text);
        length +=
            utf8_encode((uint8_t *)out + length, character_is_control(character) ? REPLACEMENT : character);
    }
    out[length] = '\0';
    return length;
}

struct span span_printable(struct job *job, struct span text, byte_vec *buffer)
{
    size_t size = 3 * text.length + 5;
    if (!vec_extend(job, buffer, size))
        return span_of("");
    char *out = (char *)buffer->items;
    return (struct span){out, text_printable(text, out, size)};
}

#include "wire.h"

static void put_number(FILE *out, uint64_t value, bool fixed)
{
    for (int i = 0; fixed && i < 8; i++)
        fputc((int)(value >> 8 * i & 0xFF), out);
    for (bool more = !fixed; more; value >>= 7) {
        more = value > 0x7F;
        fputc((int)(value & 0x7F) | (more ? 0x80 : 0), out);
    }
}

/* Returns where it stopped: at `end`. */
static char *put_contents(FILE *out, char *text, char end) // NOLINT(misc-no-recursion)
{
    static const char opening[] = "{[('", closing[] = "}])'";
    for (; *text != end && end == '\''; text++)
        fputc(*text, out);
    while (*(text += strspn(text, " ")) != end) {
        uint64_t number = strtoull(text, &text, 0);
        if (end == ']' || end == ')') {
            put_number(out, number, end == ')');
        } else if (*text == ':' || *text == '=') {
            bool fixed = *text == '=';
            put_number(out, number << 3 | fixed, false);
            put_number(out, strtoull(text + 1, &text, 0), fixed);
        } else {
            assert_true(*text && strchr(opening, *text));
            char *bytes;
            size_t length;
            FILE *inner = open_memstream(&bytes, &length);
            text = put_contents(inner, text + 1, closing[strchr(opening, *text) - opening]) + 1;
            fclose(inner);
            put_number(out, number << 3 | 2, false);
            put_number(out, length, false);
            fwrite(bytes, 1, length, out);
            free(bytes);
        }
    }
    return text;
}

prof_buffer wire_bytes(const char *format, ...)
{
    char *text, *bytes;
    size_t length;
    va_list arguments;
    va_start(arguments, format);
    assert_true(vasprintf(&text, format, arguments) >= 0);
    va_end(arguments);
    FILE *out = open_memstream(&bytes, &length);
    put_contents(out, text, '\0');
    fclose(out);
    free(text);
    return (prof_buffer){own(bytes), length};
}

prof_buffer joined(prof_buffer first, prof_buffer second)
{
    char *bytes = own(malloc(first.length + second.length + 1));
    memcpy(bytes, first.data, first.length);
    memcpy((char *)bytes + first.length, second.data, second.length);
    return (prof_buffer){bytes, first.length + second.length};
}

/* The syntax of one line. */
#include "formats/collapsed/collapsed.h"

enum { MAX_EXPONENT = 400 };

static bool is_space(char byte)
{
    return is_blank(byte) || byte == '\r';
}

static struct span without_trailing_blanks(struct span text)
{
    while (text.length && is_space(text.text[text.length - 1]))
        text.length--;
    return text;
}

static bool parse_exponent(struct span text, int64_t *exponent)
{
    if (!span_starts(text, "e") && !span_starts(text, "E"))
        return false;
    text = span_from(text, text.length > 2 && text.text[1] == '+' && is_digit(text.text[2]) ? 2 : 1);
    return span_to_integer(text, exponent) && *exponent >= -MAX_EXPONENT && *exponent <= MAX_EXPONENT;
}

static bool parse_count(struct span text, struct count *count)
{
    bool negative = span_starts(text, "-"), point = false;
    size_t at = negative, digits = 0, zeros = 0;
    *count = (struct count){0};
    /* Zeros wait until another digit follows, so that trailing ones cost no precision. */
    for (; at < text.length && (is_digit(text.text[at]) || (text.text[at] == '.' && !point)); at++) {
        if (text.text[at] == '.') {
            point = true;
            continue;
        }
        digits++;
        count->exponent -= point;
        zeros++;
        if (text.text[at] == '0' || count->inexact)
            continue;
        int64_t longer = count->digits;
        for (size_t i = 0; i < zeros && longer && !count->inexact; i++)
            count->inexact = __builtin_mul_overflow(longer, 10, &longer);
        count->inexact |= __builtin_add_overflow(longer, text.text[at] - '0', &longer);
        if (!count->inexact)
            count->digits = longer, zeros = 0;
    }
    int64_t exponent = 0;
    if (!digits || (at < text.length && !parse_exponent(span_from(text, at), &exponent)))
        return false;
    count->exponent = count->digits ? count->exponent + (int64_t)zeros + exponent : 0;
    count->digits = negative ? -count->digits : count->digits;
    return true;
}

bool collapsed_take_count(struct span *line, struct count *count)
{
    size_t start = line->length;
    while (start && !is_space(line->text[start - 1]))
        start--;
    if (!start || !parse_count(span_from(*line, start), count))
        return false;
    *line = without_trailing_blanks((struct span){line->text, start});
    return true;
}

struct span collapsed_content(struct span line)
{
    /* Joining files with cat leaves their byte order marks in the middle. */
    span_skip(&line, BYTE_ORDER_MARK);
    line = without_trailing_blanks(line);
    /* Where lines end with CR alone, a comment must not swallow the stacks after it. */
    if ((span_starts(line, "# ") && !span_has(line, "\r")) || span_is(line, "#"))
        line.length = 0;
    return line;
}

#include "io/decimal.h"

static size_t skip_digits(struct span text, size_t at)
{
    while (at < text.length && is_digit(text.text[at]))
        at++;
    return at;
}

static bool parse_exponent(struct span text, int64_t *exponent)
{
    *exponent = 0;
    if (!text.length)
        return true;
    if (text.text[0] != 'e' && text.text[0] != 'E')
        return false;
    text = span_from(text, 1);
    return span_to_integer(span_from(text, span_starts(text, "+")), exponent) && *exponent > INT32_MIN &&
           *exponent < INT32_MAX;
}

bool decimal_parse(struct span text, unsigned scale, int64_t *value)
{
    if (!scale && span_to_integer(text, value))
        return true;
    size_t start = span_starts(text, "-"), point = skip_digits(text, start);
    size_t end = span_starts(span_from(text, point), ".") ? skip_digits(text, point + 1) : point;
    int64_t exponent, sum = 0;
    if ((point == start && end <= point + 1) || !parse_exponent(span_from(text, end), &exponent))
        return false;

    int64_t whole_digits = (int64_t)(point - start) + exponent + scale;
    for (size_t at = start; whole_digits >= 0 && (at < end || sum); at++) {
        if (at == point && point < end)
            continue;
        int digit = at < end ? text.text[at] - '0' : 0;
        bool overflow = whole_digits-- == 0 ? __builtin_add_overflow(sum, digit >= 5, &sum)
                                            : __builtin_mul_overflow(sum, 10, &sum) ||
                                                  __builtin_add_overflow(sum, digit, &sum);
        if (overflow)
            return false;
    }
    *value = start ? -sum : sum;
    return true;
}

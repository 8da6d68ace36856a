#include "analysis/figure.h"

#include <math.h>
#include <stdio.h>

struct figure per_operation_figure(const prof_profile *profile, const struct column *column, int64_t value,
                                   int64_t operations)
{
    struct figure figure = {"0"};
    if (value)
        unit_format(figure.text, (double)value / pow(10, column->scale) / (double)operations,
                    unit_parse(model_text(profile, column->unit)));
    return figure;
}

struct figure column_figure(const prof_profile *profile, const struct column *column, int64_t value)
{
    return per_operation_figure(profile, column, value, 1);
}

struct figure count_figure(uint64_t count)
{
    struct figure figure;
    unit_format(figure.text, (double)count, (struct unit){UNIT_OTHER, 1});
    return figure;
}

struct figure time_figure(int64_t nanoseconds)
{
    struct figure figure;
    unit_format(figure.text, (double)nanoseconds, (struct unit){UNIT_TIME, 1});
    return figure;
}

struct figure size_figure(int64_t bytes)
{
    struct figure figure;
    unit_format(figure.text, (double)bytes, (struct unit){UNIT_SIZE, 1});
    return figure;
}

static struct figure tenths_figure(double value, const char *plus, const char *suffix)
{
    struct figure figure;
    long long tenths = llround(MIN(fabs(value), 1e14) * 10);
    snprintf(figure.text, sizeof figure.text, "%s%lld.%lld%s",
             !tenths     ? ""
             : value < 0 ? "-"
                         : plus,
             tenths / 10, tenths % 10, suffix);
    return figure;
}

struct figure percent_figure(double percent)
{
    return percent > 0 && percent < 0.05 ? (struct figure){"<0.1%"} : tenths_figure(percent, "", "%");
}

struct figure points_figure(double points)
{
    return tenths_figure(points, "+", "");
}

struct figure number_figure(double number, unsigned places)
{
    struct figure figure;
    text_decimal(figure.text, llround(MIN(number, 1e12) * pow(10, places)), places);
    return figure;
}

struct quoted quoted(struct span text)
{
    struct quoted result = {{NAME_MARK}};
    result.text[1 + text_printable(text, result.text + 1, sizeof result.text - 2)] = NAME_MARK;
    return result;
}

struct sentence sentence(const char *format, ...)
{
    struct sentence result;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

struct sentence sentence_without_marks(const char *marked)
{
    struct sentence result = {""};
    for (size_t length = 0; *marked && length + 1 < sizeof result.text; marked++)
        if (*marked != NAME_MARK)
            result.text[length++] = *marked;
    return result;
}

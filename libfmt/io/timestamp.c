#include "io/timestamp.h"

#include <time.h>

#define NANOS_PER_SECOND INT64_C(1000000000)

/* Takes exactly so many digits, if their value is at most `most`. */
static bool take_digits(struct span *text, size_t count, int most, int *value)
{
    int number = 0;
    for (size_t i = 0; i < count; i++) {
        if (i == text->length || text->text[i] < '0' || text->text[i] > '9')
            return false;
        number = number * 10 + text->text[i] - '0';
    }
    if (number > most)
        return false;
    *value = number;
    *text = span_from(*text, count);
    return true;
}

static bool take_date(struct span *text, int64_t *date)
{
    struct span rest = *text;
    int year, month, day;
    if (!take_digits(&rest, 4, 2261, &year) || year < 1970)
        return false;
    const char *separator = span_starts(rest, "/") ? "/" : "-";
    if (!span_skip(&rest, separator) || !take_digits(&rest, 2, 12, &month) || !span_skip(&rest, separator) ||
        !take_digits(&rest, 2, 31, &day) ||
        !(span_skip(&rest, "T") || span_skip(&rest, " at ") || span_skip(&rest, " ")))
        return false;
    struct tm fields = {.tm_year = year - 1900, .tm_mon = month - 1, .tm_mday = day};
    int64_t seconds = timegm(&fields);
    /* timegm carries a day that the month lacks over into the next. */
    if (!month || fields.tm_mday != day)
        return false;
    *date = seconds * NANOS_PER_SECOND;
    *text = rest;
    return true;
}

static bool take_time_of_day(struct span *text, int64_t *time)
{
    int hour, minute, second = 0, digit;
    if (!(take_digits(text, 2, 23, &hour) || take_digits(text, 1, 9, &hour)) || !span_skip(text, ":") ||
        !take_digits(text, 2, 59, &minute))
        return false;
    bool has_seconds = span_skip(text, ":");
    if (has_seconds && !take_digits(text, 2, 60, &second))
        return false;
    *time = ((hour * 60 + minute) * 60 + second) * NANOS_PER_SECOND;
    if (has_seconds && span_skip(text, "."))
        for (int64_t place = NANOS_PER_SECOND / 10; take_digits(text, 1, 9, &digit); place /= 10)
            *time += digit * place;
    return true;
}

static bool take_zone(struct span *text, int64_t *zone)
{
    if (span_skip(text, "Z") || span_skip(text, " UTC"))
        return true;
    struct span rest = *text;
    int sign = span_skip(&rest, "+") ? 1 : span_skip(&rest, "-") ? -1 : 0, hours, minutes = 0;
    if (!sign || !take_digits(&rest, 2, 23, &hours))
        return false;
    bool needs_minutes = span_skip(&rest, ":");
    if (!take_digits(&rest, 2, 59, &minutes) && needs_minutes)
        return false;
    *zone = NANOS_PER_SECOND * sign * (hours * 60 + minutes) * 60;
    *text = rest;
    return true;
}

bool timestamp_take(struct span *text, struct timestamp *stamp)
{
    struct span rest = *text;
    struct timestamp found = {0};
    found.has_date = take_date(&rest, &found.date);
    if (!take_time_of_day(&rest, &found.time_of_day))
        return false;
    found.has_zone = take_zone(&rest, &found.zone);
    *stamp = found;
    *text = rest;
    return true;
}

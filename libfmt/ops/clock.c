#include "ops/clock.h"

#include <time.h>

#define NANOS_PER_SECOND INT64_C(1000000000)
#define NANOS_PER_MILLI INT64_C(1000000)
/* As in jfrconv, a number of milliseconds from here on is Unix time. */
#define FIRST_UNIX_MILLIS INT64_C(1500000000000)

static int64_t clamp(__int128 nanos)
{
    return nanos > INT64_MAX ? INT64_MAX : nanos < INT64_MIN ? INT64_MIN : (int64_t)nanos;
}

/* A time of day is on the day that the recording began, or on the next if only that falls within it. */
static bool parse_clock(const struct header *header, const char *text, int64_t *moment)
{
    static const char *const layouts[] = {"%Y-%m-%dT%H:%M:%S", "%Y-%m-%dT%H:%M", "%H:%M:%S", "%H:%M"};
    time_t start = header->start / NANOS_PER_SECOND;
    struct tm day, parts;
    const char *rest = NULL;
    if (!localtime_r(&start, &day))
        return false;
    day.tm_sec = 0;
    day.tm_isdst = -1;
    for (size_t i = 0; !rest && i < COUNT_OF(layouts); i++) {
        parts = day;
        rest = strptime(text, layouts[i], &parts);
    }
    if (!rest)
        return false;
    int64_t fraction = 0, place = NANOS_PER_SECOND;
    if (*rest == '.')
        for (rest++; *rest >= '0' && *rest <= '9'; rest++)
            fraction += (*rest - '0') * (place /= 10);
    struct tm next_day = parts;
    next_day.tm_mday++;
    *moment = clamp((__int128)mktime(&parts) * NANOS_PER_SECOND + fraction);
    int64_t later = clamp((__int128)mktime(&next_day) * NANOS_PER_SECOND + fraction);
    if (!strchr(text, 'T') && *moment < header->start && later <= header->end)
        *moment = later;
    return !*rest;
}

static bool parse_moment(struct job *job, const struct header *header, const char *text, int64_t *moment)
{
    int64_t millis;
    if (!text)
        return true;
    if (!span_to_integer(span_of(text), &millis))
        return parse_clock(header, text, moment) ||
               job_fail(
                   job, PROF_ERR_USAGE,
                   "'%.50s' is no time; give milliseconds, HH:MM[:SS[.fff]] or YYYY-MM-DDTHH:MM:SS[.fff]",
                   text);
    int64_t origin = millis < 0 ? header->end : millis < FIRST_UNIX_MILLIS ? header->start : 0;
    if (millis)
        *moment = clamp(origin + (__int128)millis * NANOS_PER_MILLI);
    return true;
}

bool clock_window(struct job *job, const struct header *header, const prof_options *options,
                  struct time_window *window)
{
    *window = (struct time_window){INT64_MIN, INT64_MAX};
    return parse_moment(job, header, options->from, &window->first) &&
           parse_moment(job, header, options->to, &window->last);
}

void clock_narrow(struct header *header, struct time_window window)
{
    int64_t start = MAX(header->start, window.first), end = MIN(header->end, window.last);
    if (header->start <= 0 || end < start || (start == header->start && end == header->end))
        return;
    /* A merge's duration is the sum of its inputs', so it shrinks in proportion. */
    header->duration = (int64_t)((__int128)header->duration * (end - start) / (header->end - header->start));
    header->start = start;
    header->end = end;
}

#include "ops/clock.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "io/timestamp.h"
#include "model/units.h"

#define NANOS_PER_SECOND INT64_C(1000000000)
#define NANOS_PER_DAY (86400 * NANOS_PER_SECOND)
#define NANOS_PER_MILLI INT64_C(1000000)
/* As in jfrconv, a number of milliseconds from here on is Unix time. */
#define FIRST_UNIX_MILLIS INT64_C(1500000000000)

/* What it takes to place a time in a profile. */
struct clock {
    int64_t start, end;
    bool from_boot, without_zone;
};

static struct clock clock_of(const prof_profile *profile)
{
    if (!profile)
        return (struct clock){0};
    return (struct clock){profile->header.start, profile->header.end,
                          model_has_clock(profile, CLOCK_FROM_BOOT),
                          model_has_clock(profile, CLOCK_WITHOUT_ZONE)};
}

static int64_t clamp(__int128 nanos)
{
    return nanos > INT64_MAX ? INT64_MAX : nanos < INT64_MIN ? INT64_MIN : (int64_t)nanos;
}

/* Takes a point and its digits off the text, if it starts with them, and returns them as billionths. */
static int64_t take_fraction(const char **text)
{
    int64_t fraction = 0, place = NANOS_PER_SECOND;
    if (**text == '.')
        for (++*text; **text >= '0' && **text <= '9'; ++*text)
            fraction += (**text - '0') * (place /= 10);
    return fraction;
}

/* "250", "250ms", "-1.5s", "2m"; or, as perf prints its times, seconds since boot with a fraction. */
static bool parse_number(struct clock clock, const char *text, int64_t *moment)
{
    bool from_end = *text == '-';
    struct span digits = {text + from_end, strspn(text + from_end, "0123456789")};
    const char *rest = digits.text + digits.length;
    int64_t whole, fraction = take_fraction(&rest);
    if (!span_to_integer(digits, &whole))
        return false;
    __int128 billionths = (__int128)whole * NANOS_PER_SECOND + fraction;
    struct span unit = span_trim(span_of(rest));
    if (span_is(unit, "s after boot") || (clock.from_boot && !*rest && strchr(text, '.') && !from_end)) {
        *moment = clamp(billionths);
        return !from_end;
    }
    int64_t size = unit.length ? nanos_in_unit(unit) : NANOS_PER_MILLI;
    __int128 nanos = (__int128)whole * size + (__int128)fraction * size / NANOS_PER_SECOND;
    bool is_unix = !unit.length && whole >= FIRST_UNIX_MILLIS;
    /* As in jfrconv, 0 leaves that end of the window open. */
    if (nanos)
        *moment = clamp(from_end ? clock.end - nanos : is_unix ? nanos : clock.start + nanos);
    return size != 0;
}

/* How far east of UTC the user's zone lies at a moment. */
static int64_t local_zone_at(int64_t moment)
{
    time_t seconds = moment / NANOS_PER_SECOND;
    struct tm parts = {0};
    localtime_r(&seconds, &parts);
    return parts.tm_gmtoff * NANOS_PER_SECOND;
}

static int64_t moment_of(struct timestamp stamp, __int128 date)
{
    __int128 on_the_clock = date + stamp.time_of_day;
    if (stamp.has_zone)
        return clamp(on_the_clock - stamp.zone);
    /* The first step comes near enough to tell whether it is summer time. */
    return clamp(on_the_clock - local_zone_at(clamp(on_the_clock - local_zone_at(clamp(on_the_clock)))));
}

int64_t clock_shift_to_local(int64_t time)
{
    return moment_of((struct timestamp){0}, time) - time;
}

/* A time of day is on the day that the profile began, or on the next if only that falls within it. */
static bool parse_clock(struct clock clock, struct span text, int64_t *moment)
{
    struct timestamp stamp;
    if (!timestamp_take(&text, &stamp) || text.length)
        return false;
    /* Nobody knows that profile's zone, so its times are compared as they are written. */
    stamp.has_zone |= clock.without_zone;
    stamp.zone = clock.without_zone ? 0 : stamp.zone;
    __int128 start = (__int128)clock.start + (stamp.has_zone ? stamp.zone : local_zone_at(clock.start));
    __int128 date = stamp.has_date ? stamp.date : start - start % NANOS_PER_DAY;
    *moment = moment_of(stamp, date);
    int64_t next_day = moment_of(stamp, date + NANOS_PER_DAY);
    if (!stamp.has_date && *moment < clock.start && next_day <= clock.end)
        *moment = next_day;
    return true;
}

static bool parse_moment(struct job *job, struct clock clock, const char *text, int64_t *moment)
{
    if (!text || parse_number(clock, text, moment))
        return true;
    if (!parse_clock(clock, span_of(text), moment))
        return job_fail(job, PROF_ERR_USAGE,
                        "'%.50s' is no time; give one from the start (5s, 250ms, 2m; negative from the end), "
                        "or [YYYY-MM-DD ]HH:MM[:SS[.fff]][ZONE]",
                        text);
    return !clock.from_boot || job_fail(job, PROF_ERR_USAGE,
                                        "this input's clock counts from boot, so it has no '%.50s'; give a "
                                        "time from its start, such as 5s",
                                        text);
}

bool clock_window(struct job *job, const prof_profile *profile, const char *from, const char *to,
                  struct time_window *window)
{
    *window = ALL_TIME;
    return parse_moment(job, clock_of(profile), from, &window->first) &&
           parse_moment(job, clock_of(profile), to, &window->last);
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

const char *clock_spell(const prof_profile *profile, int64_t time, char text[CLOCK_TEXT_SIZE])
{
    struct clock clock = clock_of(profile);
    if (clock.from_boot) {
        char seconds[DECIMAL_SIZE];
        text_decimal(seconds, time / NANOS_PER_MILLI, 3);
        snprintf(text, CLOCK_TEXT_SIZE, "%s s after boot", seconds);
        return text;
    }
    time_t seconds = time / NANOS_PER_SECOND;
    struct tm parts = {0};
    (clock.without_zone ? gmtime_r : localtime_r)(&seconds, &parts);
    size_t length = strftime(text, CLOCK_TEXT_SIZE, "%Y-%m-%d %H:%M:%S", &parts);
    int minutes_east = (int)(parts.tm_gmtoff / 60);
    if (minutes_east)
        snprintf(text + length, CLOCK_TEXT_SIZE - length, "%c%02d:%02d", minutes_east < 0 ? '-' : '+',
                 abs(minutes_east) / 60, abs(minutes_east) % 60);
    else if (!clock.without_zone)
        snprintf(text + length, CLOCK_TEXT_SIZE - length, " UTC");
    return text;
}

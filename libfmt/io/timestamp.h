/* Dates and times of day, as files and users write them. */
#ifndef IO_TIMESTAMP_H
#define IO_TIMESTAMP_H

#include "core/text.h"

/* All in nanoseconds. A part that the text lacks is 0. */
struct timestamp {
    int64_t date; /* from 1970-01-01 to the start of the day */
    int64_t time_of_day;
    int64_t zone; /* east of UTC */
    bool has_date, has_zone;
};

/*
 * Takes "[DATE]HH:MM[:SS[.FRACTION]][ZONE]" off the start of the text, or returns false and takes nothing.
 * DATE is YYYY-MM-DD or YYYY/MM/DD, from 1970 to 2261, and then "T", " " or " at ".
 * ZONE is "Z", " UTC", or a sign with HH, HHMM or HH:MM.
 */
bool timestamp_take(struct span *text, struct timestamp *stamp);

/* Since the Unix epoch. A time without a zone is taken as UTC. */
static inline int64_t timestamp_moment(struct timestamp stamp)
{
    return stamp.date + stamp.time_of_day - stamp.zone;
}

#endif

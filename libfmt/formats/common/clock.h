/* When a profile was taken, and by what clock. */
#ifndef FORMATS_COMMON_CLOCK_H
#define FORMATS_COMMON_CLOCK_H

#include "model/model.h"

/* Widens the profile's period of time to hold a moment, which is not negative. 0 means none. */
void cover_time(struct header *header, int64_t time);
/* For producers that mostly count from boot, but can be told to use Unix time. Call it after reading. */
void note_boot_clock(prof_profile *profile);

/* Times that count from boot would read as dates in 1970, so a format that has only dates goes without. */
static inline bool has_dates(const prof_profile *profile)
{
    return !model_has_clock(profile, CLOCK_FROM_BOOT);
}

/* Lists the comments and marks for such a format, less the mark of a clock whose times it leaves out. */
bool list_dated_notes(struct job *job, const prof_profile *profile, id_vec *notes);

#endif

/* Times as people write and read them. What clock_spell writes, clock_window reads as the same moment. */
#ifndef OPS_CLOCK_H
#define OPS_CLOCK_H

#include "model/copy.h"

/* The window between two times, either of which may be NULL. With no profile, this only checks their form. */
bool clock_window(struct job *job, const prof_profile *profile, const char *from, const char *to,
                  struct time_window *window);
/* Cuts the header's time span to the window. */
void clock_narrow(struct header *header, struct time_window window);

/* What to add to times that have no zone, near this one, so that they mean the user's local time. */
int64_t clock_shift_to_local(int64_t time);

enum { CLOCK_TEXT_SIZE = 48 };
/*
 * Writes a time of the profile in the user's zone: "2025-05-01 10:00:00-05:00", or with "UTC". A profile
 * that has no zone gets none, and one whose clock counts from boot gets "1234.567 s after boot".
 */
const char *clock_spell(const prof_profile *profile, int64_t time, char text[CLOCK_TEXT_SIZE]);

#endif

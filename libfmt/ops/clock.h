/* The moments that --from and --to name. */
#ifndef OPS_CLOCK_H
#define OPS_CLOCK_H

#include "model/model.h"

/* In nanoseconds since the Unix epoch. Both ends are inside. */
struct time_window {
    int64_t first, last;
};

bool clock_window(struct job *job, const struct header *header, const prof_options *options,
                  struct time_window *window);
/* Cuts the header's time span to the window. */
void clock_narrow(struct header *header, struct time_window window);

#endif

/* The inputs of a job on events: JFR recordings and pfz archives, named or found in directories. */
#ifndef CONVERT_RECORDINGS_H
#define CONVERT_RECORDINGS_H

#include "events/events.h"

/* NULL on failure. The options' texts are borrowed. */
prof_events *recordings_open(struct job *job, const prof_input *inputs, size_t count,
                             const prof_options *options, enum event_purpose purpose);

#endif

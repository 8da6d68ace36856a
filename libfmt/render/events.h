/* Events for a terminal. These fail through the cursor's job or the sink's. */
#ifndef RENDER_EVENTS_H
#define RENDER_EVENTS_H

#include "events/events.h"

/* The types that have events, the commonest first. */
void render_event_counts(prof_events *events, prof_sink *sink, const prof_options *options);
/* The events of one type, with their units. */
void render_event_rows(prof_events *events, prof_sink *sink, const prof_options *options);

#endif

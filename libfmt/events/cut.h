/* Writes the events that pass as JFR chunks, under the types and metadata that they came with. */
#ifndef EVENTS_CUT_H
#define EVENTS_CUT_H

#include "events/events.h"

/* May trade the chunk's memory for other memory. Returns false to stop. */
typedef bool put_chunk_fn(void *user, byte_vec *chunk);

/* The cursor must have been opened FOR_A_CUT. Fails through its job, also if no event is left. */
void events_cut(prof_events *events, put_chunk_fn *put_chunk, void *user);

#endif

/* Tables with a row for each event. They fail through the cursor's job. */
#ifndef EVENTS_ROWS_H
#define EVENTS_ROWS_H

#include "events/events.h"

/* The columns of one type's table. A struct that lies in the event itself has a column for each field. */
struct event_table {
    prof_events *events;
    const prof_type *type; /* of the last row; NULL until there are columns */
    VEC(struct event_column {
        const char *name;
        const prof_field *field;
        prof_value value; /* in the last row */
    }) columns;
    id_vec places; /* for each of the type's values in turn, its column */
    struct arena names;
    byte_vec path;
};

/* Moves to the next row. Returns false at the end, where a table without rows gets its columns too. */
bool event_table_next(struct event_table *table);
void event_table_free(struct event_table *table);

void events_write_csv(prof_events *events, prof_sink *sink);
void events_write_jsonl(prof_events *events, prof_sink *sink);

#endif

/*
 * The event cursor. load.c reads chunks, schema.c describes their types, filter.c picks events, and values.c
 * reads their fields. names.c and json.c turn values into text, which rows.c writes as tables. cut.c writes
 * the events as JFR again.
 */
#ifndef EVENTS_EVENTS_H
#define EVENTS_EVENTS_H

#include "core/context.h"
#include "events/schema.h"
#include "io/cells.h"
#include "io/json_write.h"

/* Nanoseconds since the Unix epoch, with both ends inside. */
struct event_window {
    int64_t first, last;
};

#define ALL_OF_TIME ((struct event_window){INT64_MIN, INT64_MAX})

/* What the events are wanted for. */
enum event_purpose {
    FOR_VALUES,
    FOR_COUNTS, /* only the counters are looked at */
    FOR_A_CUT   /* the filters let through what describes the recording */
};

struct field_condition {
    const char *path;
    struct pattern *pattern;
    bool was_tried, found_field;
};

/* What is known of the events of one type in one chunk, which several inputs can hold. */
struct counted_events {
    uint64_t fingerprint, type_id;
    uint64_t count;
    size_t input_number; /* where they first came */
    bool is_partial;
    uint64_t cut; /* if it is partial: a hash of its bytes */
};

struct event_filter {
    struct event_window window;
    VEC(struct field_condition) conditions;
    struct matcher matcher;
    TABLE(struct counted_events) counted;
    VEC(uint64_t) repeats;  /* by type: how many of this chunk's next events were in an earlier chunk */
    uint64_t repeated;      /* in all chunks */
    uint64_t chunk_repeats; /* in this one */
};

/* The text of a constant. Each is made when it is first needed, and holds for the chunk. */
struct known_constant {
    const void *place;
    const prof_type *type;
    struct span name;
    struct fragment json;
};

enum { SCALAR_SIZE = 40 };

struct event_texts {
    TABLE(struct known_constant) constants;
    struct arena names;
    struct fragments json;    /* of constants */
    struct fragments scratch; /* for prof_value_text */
    byte_vec name, text, result;
    char scalar[SCALAR_SIZE];
    VEC(prof_value) frames;
    VEC(prof_value) open_structs; /* those that are being written, outermost first */
};

struct prof_events {
    struct job job;
    uint64_t limits[LIMIT_COUNT];
    enum event_purpose purpose;
    uint32_t depth;
    bool lines;
    bool ended;

    struct type_choice choice;
    struct chunk_loader loader;
    struct schemas schemas;
    struct event_filter filter;
    struct event_texts texts;

    struct loaded_chunk *loaded;
    const struct schema *schema;
    uint64_t chunks_begun;
    size_t next_event;
    struct arena event_text; /* strings of the current event that had to be converted */
    uint64_t secret_values;
};

/* ---- cursor.c ---- */

/* Takes over `recordings`, also on failure. The cursor has a job of its own, which starts like `job`. */
prof_events *events_open(struct job *job, struct recordings *recordings, const prof_options *options,
                         struct event_window window, enum event_purpose purpose);
/* Returns false at the end, and after a failure. */
bool events_next_chunk(prof_events *events);
/* The chunk's next event that passes the filters, or NULL. The caller counts it, with events_count. */
const struct chosen_event *events_next_in_chunk(prof_events *events);
void events_count(prof_events *events, const struct chosen_event *event);
/* Fills the counters from all that is left. */
bool events_count_all(prof_events *events);

/* ---- filter.c ---- */

bool filter_init(prof_events *events, const char *const *where, struct event_window window);
bool filter_picks_events(const struct event_filter *filter);
bool filter_begin_chunk(prof_events *events);
bool filter_passes(prof_events *events, const struct chosen_event *event);
bool filter_window_holds(prof_events *events, const struct chosen_event *chosen);
/* At the end: tells of conditions that could never hold, and of repeated chunks. */
void filter_finish(prof_events *events);
void filter_free(struct event_filter *filter);

/* ---- values.c ---- */

static inline const struct event_type *type_of(const prof_value *value)
{
    return (const struct event_type *)value->type;
}

prof_value value_of_event(const prof_events *events, const struct chosen_event *event);

/* for (struct value_parts parts = parts_begin(events, &value); parts_next(&parts, &part);) use(part); */
struct value_parts {
    prof_events *events;
    struct cursor cursor;
    size_t field, left;
    bool are_items;
};

struct value_parts parts_begin(prof_events *events, const prof_value *value);
bool parts_next(struct value_parts *parts, prof_value *part);
/* A struct's field by its index, which may be NO_FIELD. */
prof_value value_part(prof_events *events, const prof_value *value, size_t index);

/* As it is in the recording, so perhaps the JVM's modified UTF-8. */
static inline struct span value_raw_text(const prof_value *value)
{
    return value->sort == PROF_SORT_TEXT ? (struct span){value->place, value->count} : span_of("");
}

/* ---- names.c ---- */

/* The text of a value that is no struct or array. It may lie in `buffer`. */
struct span scalar_text(const prof_value *value, char buffer[SCALAR_SIZE]);
/* For a struct with a role other than a frame's or a stack's. Holds until the next call. NULL on failure. */
struct known_constant *constant_of(prof_events *events, const prof_value *value);
/* Lists a stack's frames in texts.frames, leaf first, as deep as the options want them. */
bool list_frames(prof_events *events, const prof_value *stack);
/* NULL if the recording lacks it. */
struct known_constant *method_of_frame(prof_events *events, const prof_value *frame);
/* Holds until the next call. */
struct span frame_name(prof_events *events, const prof_value *frame);
/* As prof_value_text, but a string may be left as the recording has it. */
struct span value_text(prof_events *events, const prof_value *value);
/*
 * Rows repeat names and stacks that the chunk has once, so a small chunk can make any amount of text. This
 * counts the text against the ratio limit, at a discount, since deep stacks do so with good reason.
 */
enum { TEXT_FOR_A_BYTE = 16 };
bool charge_for_text(prof_events *events, uint64_t length);
void texts_begin_chunk(struct event_texts *texts);
void texts_free(struct event_texts *texts);

/* ---- json.c ---- */

/* A row starts with the event's type, so a field that is called `type` needs another name. */
static inline const char *column_name(const prof_field *field)
{
    return strcmp(field->name, "type") == 0 ? "type_" : field->name;
}

void value_put_json(prof_events *events, struct json_writer *json, const prof_value *value);
/* An event as one line: its type, and then its fields. */
void event_put_json(prof_events *events, struct json_writer *json, const prof_value *event);

#endif

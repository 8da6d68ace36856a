/* What the parts of the JFR writer share. A key means the same in every chunk, as the JDK's parser needs. */
#ifndef FORMATS_JFR_WRITER_H
#define FORMATS_JFR_WRITER_H

#include "formats/jfr/jfr.h"
#include "formats/jfr/own.h"
#include "jfr/encode.h"

/* The ids of the types. The event type of kind k is T_FIRST_SAMPLE + k. */
enum type_id {
    T_BOOLEAN = 2,
    T_INT,
    T_LONG,
    T_STRING,
    T_LABEL,
    T_TIMESTAMP,
    T_TIMESPAN,
    T_DATA_AMOUNT,
    T_CLASS_LOADER,
    T_PACKAGE,
    T_STACK_FRAME,
    T_FRAME_TYPE,
    T_THREAD_STATE,
    T_THREAD,
    T_STACK_TRACE,
    T_METHOD,
    T_CLASS,
    T_SYMBOL,
    T_ACTIVE_SETTING,
    T_WRITTEN_BY,
    T_COMMENT,
    T_KIND,
    T_OWN_LABEL,
    T_USE_LABELS,
    T_VALUES,
    T_POINT,
    T_FIRST_SAMPLE
};

enum { FIRST_POOL = T_FRAME_TYPE, POOL_COUNT = T_SYMBOL - T_FRAME_TYPE + 1 };

/* What a field of a sample's event holds. */
enum field_role { F_ZERO, F_TIME, F_THREAD, F_STACK, F_STATE, F_CLASS, F_COUNT, F_TOTAL, FIELD_ROLES };
enum { MOST_FIELDS = 12 };

/* An event that carries a kind's samples. */
struct carrier {
    const char *kind, *event, *label;
    const char *fields; /* a list, in the order in which jfrconv reads them */
    const char *state;  /* for samples without one, if it has the field */
    bool periodic;      /* its total is its count times a period */
};

struct kind_plan {
    const struct kind *kind;
    const struct carrier *carrier;
    int64_t total_factor; /* to the carrier's unit */
    int64_t period;
    bool lasts; /* the total is in the field `duration` */
    uint8_t roles[MOST_FIELDS];
    size_t field_count;
    bool has[FIELD_ROLES];
};

/* The values of a sample's fields that come from its labels. */
struct label_fields {
    uint32_t thread, state, class_of;
    prof_id corrections; /* a label set of `text` */
};

struct pool_buffer {
    byte_vec bytes;
    uint64_t count;
    id_vec written; /* by item: the last chunk that has it */
};

struct jfr_thread {
    prof_id name; /* a string of the profile */
    uint32_t padding;
    int64_t id, os_id, java_id;
    uint32_t key;
};

struct jfr_writer {
    struct job *job;
    const prof_profile *profile;
    prof_profile *text; /* its strings are the symbols, and its label sets the corrections */
    VEC(struct kind_plan) plans;
    uint32_t chunk; /* from 1 */
    struct pool_buffer pools[POOL_COUNT];

    bool has_c_frames;
    struct encoded_frame *frames;
    TABLE(struct jfr_thread) threads;
    TABLE(uint32_t) thread_keys;
    uint32_t made_up_keys;
    TABLE(prof_id) states;
    id_vec stack;
    byte_vec name;
    VEC(prof_label) labels;
};

/* Begins an event that is no sample, and so has the time 0. */
static inline size_t event_begin(struct job *job, byte_vec *bytes, uint64_t type)
{
    size_t start = jfr_event_begin(job, bytes, type);
    add_number(job, bytes, 0);
    return start;
}

/* Chooses each kind's event, and tells the user where that is one of ours. */
bool plan_kinds(struct jfr_writer *writer);
/* Fills in what the carrier's fields hold. */
void schema_describe_fields(struct kind_plan *plan);
void schema_add_metadata(struct jfr_writer *writer, byte_vec *bytes);

bool pools_init(struct jfr_writer *writer);
void pools_begin_chunk(struct jfr_writer *writer);
/* Starts an entry and returns its pool's bytes, unless this chunk has the item already. */
byte_vec *pools_begin_entry(struct jfr_writer *writer, enum type_id type, uint32_t item, uint64_t key);
/* These make sure that the chunk has the entry, and return its key. */
uint64_t pools_stack(struct jfr_writer *writer, prof_id stack);
uint32_t pools_class(struct jfr_writer *writer, struct span name);

struct label_fields fields_of_labels(struct jfr_writer *writer, const struct kind_plan *plan, prof_id set);

#endif

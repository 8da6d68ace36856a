/* What the files share that decode one chunk. */
#ifndef FORMATS_JFR_DECODER_H
#define FORMATS_JFR_DECODER_H

#include "formats/jfr/slice.h"
#include "jfr/record.h"

enum { TOTAL_FIELDS = 4, EXTRA_LABELS = 8 };
enum { FRACTION_DIGITS = 4, FRACTIONS_IN_UNIT = 10000 };

/* How the events of one type are read: a rule, and the indexes of the fields that it names. */
struct binding {
    const struct jfr_type *type;
    const struct event_rule *rule;
    uint32_t first_group; /* followed by one for each other variant */
    bool wanted, by_settings, total_is_time;
    bool keeps_fractions; /* its totals have the scale FRACTION_DIGITS */
    bool has_variants;
    bool lasts; /* its total is its duration */
    bool timed;
    bool has_plain_totals; /* they are longs, and need no conversion */
    bool is_plain;         /* its events are just added up */
    bool notes_gaps;       /* between a thread's samples */
    size_t taken;          /* events so far, until they become bulk */
    bool is_own;           /* in a recording of ours */
    int64_t own_period;    /* there: the total of a sample that has no field for one */
    enum estimate_method method;
    bool exact; /* an event of ours, whose values may be 0 or negative */
    size_t start, stack, thread, any_thread, state, class_of, count, factor, leaf, batch_span;
    size_t totals[TOTAL_FIELDS], total_count;
    size_t extra_count;
    struct extra_label {
        prof_id key;
        size_t field, other_field, port;
    } extras[EXTRA_LABELS];
};

/* How the events of one type are read that are no samples. */
struct gauge_binding {
    const struct gauge_type *type;
    size_t start, fields[3];
};

struct last_sample {
    uint64_t thread, ticks;
};

struct extras_key {
    uint64_t binding; /* the same values mean other things in another type of event */
    uint64_t own_set, leaf, values[EXTRA_LABELS];
};

struct frame_key {
    uint64_t method;
    int32_t line, bytecode_index;
    uint64_t type;
};

/* What is done with the events of a type. */
enum handler { UNEXAMINED, IGNORED, DESCRIBES_RECORDING, OUR_OWN, GAUGE, SAMPLE, BULK_SAMPLE };

/* Starts out zeroed, and keeps its memory from one chunk to the next. */
struct chunk_decoder {
    struct chunk chunk;
    struct chunk_reader jfr;
    /* By the index of a type. */
    VEC(struct type_use {
        uint32_t handler, binding;
        uint32_t described; /* as in a group */
    }) uses;
    id_vec trace_stacks;                /* by entry in the pool of stack traces */
    id_vec method_functions;            /* by entry in the pool of methods: as Java, then as C */
    VEC(XXH128_hash_t) function_hashes; /* by function */
    struct decoded_chunk *decoded;
    VEC(struct binding) bindings;
    VEC(struct gauge_binding) gauge_bindings;
    TABLE(struct last_sample) last_samples;
    size_t samples_for_gaps;
    struct label_keys {
        prof_id thread, thread_id, os_thread_id, java_thread_id, state, class_of;
    } keys;
    struct slice
        slice;        /* of the events that are taken in order. Its contexts are those of the decoded chunk */
    VEC(id_vec) bulk; /* by binding: where in the chunk its bulk events start */
    VEC(struct slice) bulk_slices;
    TABLE(struct extras_key) extras;

    struct known_table runs;    /* the stacks that end in a full run, by a hash of their bytes */
    VEC(struct span) run_bytes; /* by stack: where the frames of its run are */
    byte_vec frame_types;
    VEC(struct frame_reader) frame_readers; /* by seat */
    TABLE(struct frame_key) frames;         /* in step with those of the decoded chunk's profile, from 1 */
    VEC(struct added_leaf {
        uint32_t context;
        uint64_t method;
    }) leaves;
    byte_vec name;
    VEC(prof_label) labels;

    VEC(prof_label) own_labels;
    VEC(struct label_set) own_sets;
    uint32_t own_set;    /* the one in use, plus 1 */
    bool has_own_values; /* the next sample has these, whatever its fields say */
    struct timed_sample own_values;
};

bool decoder_run(struct chunk_decoder *decoder, struct job *job, struct decoded_chunk *decoded);
void decoder_free(struct chunk_decoder *decoder);

/* Whether events of this type say something about the recording; and the taking in of one. */
bool settings_describe(const struct jfr_type *type);
void settings_take(struct chunk_decoder *decoder, const struct record *event);
void own_event_take(struct chunk_decoder *decoder, const struct record *event);

static inline bool only_adds_up(const struct binding *binding)
{
    return !binding->timed && !binding->is_own && !binding->method && !binding->notes_gaps;
}

static inline bool goes_by_threads(enum estimate_method method)
{
    return method >= ESTIMATE_THREAD_CPU && method <= ESTIMATE_FIRST_ALLOCATION;
}

static inline int64_t event_time(const struct chunk_decoder *decoder, uint64_t ticks)
{
    return (int64_t)((uint64_t)chunk_time(&decoder->chunk, ticks) + (uint64_t)decoder->decoded->clock_start);
}

/* Adds the binding for a type of event, and its groups. Returns false if its events are no samples. */
bool sample_bind(struct chunk_decoder *decoder, const struct jfr_type *type);

/* The pass over the events. It leaves the chunk's sums without their stacks. */
bool events_read(struct chunk_decoder *decoder);
/* Adds up one sample event. Returns whether later ones of its type can be bulk: taken in any order. */
bool sample_take(struct chunk_decoder *decoder, struct binding *binding, const struct jfr_event *event);
/* Reads the bulk events side by side, and hands all sums to the decoded chunk. */
void samples_finish(struct chunk_decoder *decoder);

ALWAYS_INLINE bool read_fields(struct chunk_reader *jfr, const struct jfr_type *type, const uint8_t *at,
                               const uint8_t *end, struct record *record)
{
    struct cursor fields = {at, end, false};
    record_read(jfr->chunk, &fields, type, record);
    return !fields.failed || reader_fail(jfr, fields.at, "an event is shorter than its fields");
}

/* Returns false for a type whose events are no gauges, or are not wanted. */
bool gauge_bind(const struct chunk_decoder *decoder, const struct jfr_type *type,
                struct gauge_binding *binding);
void gauge_take(struct chunk_decoder *decoder, const struct gauge_binding *binding,
                const struct record *event);
void gauges_finish(struct chunk_decoder *decoder);
/* The index among the gauges' threads of the one in an event's field. NO_ID on failure. */
uint32_t thread_in(struct chunk_decoder *decoder, const struct record *event, size_t field, bool describe);

/* The key as a string of the decoded chunk's; 0 if such a label is not wanted. */
prof_id label_key(struct decoded_chunk *decoded, const char *key, prof_label_origin origin);
void labels_begin(struct chunk_decoder *decoder);
/* The group and the labels of an event. */
struct event_context labels_of_event(struct chunk_decoder *decoder, const struct binding *binding,
                                     const struct record *event);

/* Gives each wanted sum its stack. */
bool traces_resolve(struct chunk_decoder *decoder);

#endif

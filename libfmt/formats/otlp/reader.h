/* What the parts of the OTLP reader share. A file is a series of messages, each with its own dictionary. */
#ifndef FORMATS_OTLP_READER_H
#define FORMATS_OTLP_READER_H

#include "formats/otlp/otlp.h"

/* The order of a Sample's fields. */
enum layout { LAYOUT_CURRENT, LAYOUT_OLD, LAYOUT_UNKNOWN };

typedef VEC(prof_label) label_vec;

struct slice {
    uint32_t first, count;
};

struct attribute {
    prof_id key;
    struct slice labels; /* one for each value */
    bool on_frames;      /* a mapping or location has it */
    bool in_header;      /* it was copied there already */
};

/* A message's tables, with the model's ids. */
struct dictionary {
    VEC(struct span) texts;
    id_vec strings; /* 0 until used */
    VEC(struct attribute) attributes;
    label_vec labels;
    id_vec mappings, functions, frames, stacks;
    byte_vec in_kernel;          /* by function */
    VEC(struct slice) locations; /* of `frames` */
    VEC(struct slice) links;     /* of `labels` */
};

/* One Profile message. */
struct part {
    struct cursor fields;
    prof_id type, unit, period_type, period_unit;
    int64_t period, scale;
    bool has_samples, mixed_rates;

    /* Set by otlp_find_columns */
    struct kind *kind;
    prof_column_role role;
    struct part *partner;    /* the kind's other column, for the same samples */
    int64_t total_per_count; /* if the totals follow from the counts */
    uint32_t column;
};

/* The Profiles of one ScopeProfiles. */
struct scope {
    VEC(struct part) parts;
    label_vec attributes;
};

/* A column seen so far. Its first four fields are its key. */
struct known_column {
    prof_id name, unit;
    prof_id clock;  /* "cpu" or "wall" if its period is one of those, which says what "samples" are */
    uint32_t place; /* in the pprof that it was made from, counted from 1; otherwise 0 */
    struct kind *kind;
    prof_column_role role;

    /* Kept in a kind's first column */
    struct part *single; /* in this scope, the last part that has no partner */
    int64_t period;      /* 0 until known */
    bool mixed_periods, derived, lacks_total;
};

struct otlp_reader {
    struct job *job;
    prof_profile *profile;
    const prof_options *options;
    struct unpacker records[2], arrays;

    uint64_t offset;      /* of the message */
    const uint8_t *start; /* of the message, if places in it are places in the file */
    const uint8_t *at;    /* the record at hand */
    struct dictionary dictionary;
    enum layout layout;  /* of this message */
    enum layout assumed; /* where a message could be either */

    TABLE(struct known_column) columns;
    size_t messages;
    uint64_t damaged; /* samples and messages that salvaging stepped over */
};

/* Fails at the record at hand. Returns false. */
bool otlp_fail(struct otlp_reader *reader, prof_status code, const char *format, ...) PRINTF_LIKE(3);
/* Like field_next, for messages in which every field that matters is length-delimited. */
bool otlp_next(struct otlp_reader *reader, struct cursor *message, uint32_t number, struct cursor *bytes);
/* NULL after failing. */
void *otlp_unpack(struct otlp_reader *reader, struct unpacker *unpacker,
                  const ProtobufCMessageDescriptor *descriptor, struct span bytes);
/* Counts and forgets damage, if the user asked for that. */
void otlp_salvage(struct otlp_reader *reader);

/* Reads messages with `read_next` until it returns false. That calls otlp_read_message on each. */
typedef bool next_message_fn(struct otlp_reader *reader, void *user);
prof_status otlp_read_all(prof_profile *profile, const prof_options *options, enum layout assumed,
                          next_message_fn *read_next, void *user);
/* The layout may be LAYOUT_UNKNOWN. Set `offset` and `start` first. */
void otlp_read_message(struct otlp_reader *reader, struct span bytes, enum layout layout);

/* ---- dictionary.c ---- */

void otlp_read_dictionary(struct otlp_reader *reader, struct cursor fields);
void otlp_free_dictionary(struct dictionary *dictionary);
/* Fails unless a table of `count` entries has this one. */
bool otlp_check_index(struct otlp_reader *reader, int64_t index, size_t count, const char *what);
prof_id otlp_string(struct otlp_reader *reader, int32_t index);

/* ---- attributes.c ---- */

void otlp_read_attribute(struct otlp_reader *reader, struct span record);
void otlp_read_link(struct otlp_reader *reader, struct span record);
void otlp_read_key_values(struct otlp_reader *reader, Otlp__KeyValue *const *pairs, size_t count,
                          label_vec *labels);

/* ---- layout.c ---- */

struct numbers {
    const int64_t *items;
    size_t count;
};

struct sample {
    int64_t stack, link;
    struct numbers attributes, values, times;
};

/* Takes a Profile's next sample, valid until `unpacker` is used again. Returns false at the end. */
bool otlp_next_sample(struct otlp_reader *reader, struct cursor *profile, struct unpacker *unpacker,
                      struct sample *sample);
void otlp_find_layout(struct otlp_reader *reader, struct cursor message);
/* Fails if a Profile is laid out as in OTLP 1.7. */
void otlp_refuse_older(struct otlp_reader *reader, struct cursor message, bool has_stacks);

/* ---- columns.c ---- */

void otlp_find_columns(struct otlp_reader *reader, struct scope *scope);
/* After the last message. */
void otlp_settle_columns(struct otlp_reader *reader);

/* ---- read_profiles.c ---- */

void otlp_read_resource(struct otlp_reader *reader, struct cursor fields);

#endif

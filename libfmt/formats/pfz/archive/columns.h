/* One chunk of an archive as columns of numbers, between JFR's bytes and a block's payload. */
#ifndef FORMATS_PFZ_ARCHIVE_COLUMNS_H
#define FORMATS_PFZ_ARCHIVE_COLUMNS_H

#include "formats/pfz/archive/guesses.h"
#include "formats/pfz/archive/paths.h"
#include "jfr/chunk.h"

/* The numbers of the column CHUNK_HEAD. */
enum chunk_head {
    HEAD_RESTART, /* 1 if the strings, constants and paths so far are forgotten first */
    HEAD_MAJOR,
    HEAD_MINOR,
    HEAD_START,
    HEAD_DURATION,
    HEAD_START_TICKS,
    HEAD_TICKS_PER_SECOND,
    HEAD_FINGERPRINT,
    HEAD_LACKS,
    HEAD_METADATA,     /* a string */
    HEAD_FRAMES_FIELD, /* the field that holds paths, counted from 1 through all types; or 0 */
    HEAD_NUMBERS
};

enum chunk_column {
    CHUNK_HEAD,
    CHUNK_TABLES,     /* for each type, the table that has its constants, or 0 */
    CHUNK_NEW_COUNTS, /* how many new frames there are, and then for each type how many new constants */
    CHUNK_KEYS,       /* for each new constant */
    CHUNK_HAS_VALUE,  /* for each new constant */
    CHUNK_PLAIN,      /* the values of new constants that are no structs */
    CHUNK_UNUSED,     /* pairs of a type and a constant that the chunk has although no event leads to it */
    CHUNK_ORDER,      /* the type of each event */
    CHUNK_PATHS,
    CHUNK_COLUMNS = CHUNK_PATHS + PATH_COLUMNS
};

/* A chunk may have this many bytes for each of its block's. New keys can be longer than those that it had. */
enum { MOST_CHUNK_EXPANSION = 16 * MAX_EXPANSION };

/* Frames are constants too, but without keys or a pool. */
enum { FRAME_TABLE = 0 };

/* Starts out zeroed, and keeps its memory from one chunk to the next. */
struct chunk_columns {
    number_vec columns[CHUNK_COLUMNS];
    byte_vec strings; /* the new ones, in JFR's encoding */
    /* A column for each field of the metadata with the values in constants, and then one with those in
     * events. */
    VEC(number_vec) fields;
    size_t field_count;
    struct guesser guesser;
    number_vec sizes, short_values;
};

/* Empties the fields, and sets how many the metadata has. */
bool columns_set_fields(struct job *job, struct chunk_columns *columns, size_t field_count);
/* Pads the payload, so that a chunk of `unpacked_size` bytes is within MAX_EXPANSION too. */
bool columns_pack(struct job *job, struct chunk_columns *columns, size_t unpacked_size, byte_vec *payload);
/* Returns false for bad bytes too, without failing the job. */
bool columns_unpack(struct job *job, struct chunk_columns *columns, struct span payload);
void columns_free(struct chunk_columns *columns);

static inline size_t fixed_size(enum encoding encoding)
{
    return encoding == JFR_DOUBLE ? 8 : encoding == JFR_FLOAT ? 4 : 1;
}

/* A frame may not have frames of its own, so it must be flat. */
static inline bool can_hold_paths(const struct jfr_field *field)
{
    bool is_flat = field->array && !field->pooled && field->type->encoding == JFR_STRUCT;
    for (size_t i = 0; is_flat && i < field->type->field_count; i++)
        is_flat = field->type->fields[i].pooled || field->type->fields[i].type->encoding < JFR_STRUCT;
    return is_flat;
}

/* An event's first field is its start, and the second may be its duration. They are stored as a gap. */
static inline bool has_number_at(const struct jfr_type *type, size_t index, const char *name)
{
    return index < type->field_count && type->fields[index].is_varint && !type->fields[index].pooled &&
           span_is(type->fields[index].name, name);
}

#endif

/* Turns columns into JFR chunks again, each with the constants that its events lead to. */
#ifndef FORMATS_PFZ_ARCHIVE_DECODE_H
#define FORMATS_PFZ_ARCHIVE_DECODE_H

#include "formats/pfz/archive/columns.h"

/* A constant, or with the table PATH_TABLE a path. */
struct reference {
    uint32_t table, number;
};

/* It is kept as JFR has it, except that the frames of its paths are left out. */
struct constant {
    uint64_t key;
    uint32_t first_byte, length;
    uint32_t first_reference, reference_count;
    uint32_t last_chunk; /* that has it, from 1 */
    bool has_value;
};

struct decoded_table {
    VEC(struct constant) constants;
    byte_vec pool; /* the entries that this chunk uses */
    size_t pool_entries;
    uint32_t last_chunk; /* that had a type for it */
};

/* Starts out zeroed, but for `job`. */
struct archive_decoder {
    struct job *job;
    uint32_t chunks;
    byte_vec strings;
    VEC(size_t) string_ends;
    VEC(struct decoded_table) tables;
    byte_vec bytes;                   /* of constants */
    VEC(struct reference) references; /* of constants */
    id_vec path_places;               /* for each reference, where in its constant's bytes a path belongs */
    struct paths paths;

    struct chunk types; /* only has this chunk's metadata */
    struct chunk_columns *in;
    bool failed; /* the columns make no sense */
    size_t bytes_left;
    const struct jfr_field *frames_field;
    VEC(size_t) taken;  /* from each column, and then from each field */
    size_t first_field; /* of those of constants or those of events */
    byte_vec *out;      /* where the value that is being read goes */
    size_t value_start;
    unsigned depth;
    byte_vec event, whole_event;
    VEC(struct reference) waiting; /* used by this chunk, and not yet looked into */
    id_vec frames;
    number_vec clocks;
};

/*
 * Replaces the contents of `out`, which may not grow past `most_bytes`. Returns false for columns that make
 * no sense too, without failing the job.
 */
bool decode_chunk(struct archive_decoder *decoder, struct chunk_columns *in, size_t most_bytes,
                  byte_vec *out);
void decoder_release(struct archive_decoder *decoder);

#endif

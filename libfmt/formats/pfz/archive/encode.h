/* Turns chunks into columns. A string or constant that an earlier chunk had is only referred to. */
#ifndef FORMATS_PFZ_ARCHIVE_ENCODE_H
#define FORMATS_PFZ_ARCHIVE_ENCODE_H

#include "formats/pfz/archive/columns.h"
#include "jfr/reader.h"

/* A number and the field that it is for. */
struct field_value {
    uint64_t value;
    uint64_t
        shape; /* how the field is written in JFR, without which equal numbers need not be equal values */
};

/* The constants of one type, through all chunks. */
struct constant_table {
    XXH128_hash_t name;
    uint64_t keys_given; /* by a table that does not keep the recording's keys */
    uint32_t count;
    uint64_t last_chunk; /* that had a type for it */
};

/* What a chunk adds to a table, and what is known of its pool. */
struct type_state {
    uint32_t table; /* 0 until it is needed */
    bool keeps_keys;
    /* By the place of an entry: its constant's number and key, once they are known. */
    VEC(struct entry_state {
        uint64_t key;
        uint32_t number;
    }) entries;
    number_vec keys, has_value;
    VEC(struct field_value) values;
    id_vec value_fields;
    uint64_t clock; /* the sum of the gaps before its events */
};

/* Starts out zeroed. */
struct archive_encoder {
    struct job *job;
    uint64_t chunks;
    TABLE(struct constant_table) tables;
    /* Strings and constants are known by a hash of 128 bits, which is seeded at random. */
    TABLE(struct known_item {
        XXH128_hash_t hash;
        uint32_t number;
    })
    known;
    uint32_t string_count;
    uint64_t memory; /* about what a reader needs for the strings and constants */
    struct paths paths;

    struct chunk chunk;
    struct chunk_reader jfr;
    struct chunk_columns *out;
    VEC(struct type_state) types; /* the frames, and then the chunk's types */
    const struct jfr_field *frames_field;
    TABLE(struct known_frame {
        struct span bytes;
        uint32_t number;
    })
    frames_by_bytes;
    /* Of the values that are being read, outermost first. */
    VEC(struct field_value) values;
    id_vec value_fields, frames;
    unsigned depth;
    VEC(struct jfr_event) events;
    id_vec by_type;
};

/* The chunk's bytes are in encoder->chunk. */
bool encode_chunk(struct archive_encoder *encoder, struct chunk_columns *out);
void encoder_free(struct archive_encoder *encoder);

#endif

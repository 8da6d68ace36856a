/* Finds the constants that some events use, and copies just those. */
#ifndef EVENTS_CONSTANTS_H
#define EVENTS_CONSTANTS_H

#include "jfr/reader.h"

/* Starts out zeroed, and keeps its memory from one chunk to the next. */
struct used_constants {
    struct chunk_reader *jfr;
    /* By the index of a type, and then by the place of an entry in its pool: its length, or 0 if unused. */
    VEC(id_vec) lengths;
    VEC(struct waiting_entry { uint32_t type, place; }) waiting; /* used, and not yet looked into */
    /* Keys that were looked up lately. Stack traces name the same few methods over and over. */
    VEC(struct recent_key {
        uint64_t key;
        const struct jfr_type *type;
    }) recent;
    VEC(uint64_t) numbers;
};

bool constants_begin(struct used_constants *used, struct chunk_reader *jfr);
/* Notes what the struct at `fields` refers to. It must have been checked to be whole. */
void constants_use(struct used_constants *used, const struct jfr_type *type, struct span fields);
/* Notes every constant of a type, which may be NULL. */
void constants_use_pool(struct used_constants *used, const struct jfr_type *type);
/* Appends a checkpoint with all that is used, and returns its start. */
size_t constants_copy(struct used_constants *used, byte_vec *out);
void constants_free(struct used_constants *used);

#endif

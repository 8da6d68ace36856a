/*
 * Chunks that are made from a recorder's: a cut, or what an archive gives back. Such a copy has its metadata
 * first, then the events, then one checkpoint. The metadata event's two time fields, which no reader uses,
 * say that it is a copy and of which chunk.
 */
#ifndef JFR_COPY_H
#define JFR_COPY_H

#include "jfr/encode.h"

/* Each chunk of samples that we write declares this type. */
#define JFR_WRITTEN_BY "profformat.WrittenBy"

enum copy_lacks {
    LACKS_EVENTS = 1, /* it has only some events of a type, as after a cut in time */
    LACKS_TYPES = 2,  /* some types were not chosen */
    LACKS_ANY = 3
};

struct chunk_origin {
    uint64_t fingerprint; /* the same for a chunk and its copies */
    bool is_copy;
    unsigned lacks; /* a sum of copy_lacks */
};

/* From the first bytes of a chunk. All is 0 unless it is a copy. */
struct chunk_origin jfr_copy_origin(struct span head);
/* For any chunk whose types are loaded. */
struct chunk_origin chunk_origin(const struct chunk *chunk);

/* Empties `out`, and starts a chunk. `metadata` is as in struct chunk. */
bool jfr_copy_begin(struct job *job, byte_vec *out, struct span metadata, struct chunk_origin origin);
void jfr_copy_add_event(struct job *job, byte_vec *out, uint64_t type, struct span fields);
/* The pools are to follow. Returns the checkpoint's start, for jfr_copy_end. */
size_t jfr_copy_begin_pools(struct job *job, byte_vec *out, size_t pool_count);
/* Takes the version and the clock from `header`. */
bool jfr_copy_end(struct job *job, byte_vec *out, size_t checkpoint, struct jfr_header header);

#endif

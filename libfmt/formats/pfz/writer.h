/* What the parts of the pfz writer share. */
#ifndef FORMATS_PFZ_WRITER_H
#define FORMATS_PFZ_WRITER_H

#include "core/numbering.h"
#include "formats/pfz/pfz.h"
#include "formats/pfz/records.h"

struct call {
    prof_id caller, callee; /* frames; the caller of a root is 0 */
    uint32_t uses;
    uint32_t rank; /* its place among its caller's callees */
};

struct planned_row {
    uint32_t row;
    uint32_t shared; /* root frames that it takes from the row before */
};

struct planned_kind {
    struct planned_row *rows; /* in the file's order */
    id_vec block_ends;
};

struct writer {
    struct job *job;
    const prof_profile *profile;
    prof_sink *sink;
    struct pipeline *pipeline;
    struct block *block; /* the one being filled */
    uint32_t sequence;
    bool timed;

    struct numbering tables[TABLE_COUNT];
    struct planned_kind *kinds;
    TABLE(struct call) calls;
    id_vec path_calls;      /* for each frame that a row adds, its call */
    uint32_t *first_callee; /* by frame number: where in `callees` its list starts */
    uint32_t *callees;      /* frame numbers */
};

/* Each block is begun, filled and ended in turn. NULL on failure. */
struct block *writer_begin_block(struct writer *writer, enum block_type type, size_t kind, size_t first);
void writer_end_block(struct writer *writer, size_t count);

/* Orders the rows, and finds the calls that they make. */
bool pfz_plan_rows(struct writer *writer);
/* Numbers what the rows use, and writes it. */
bool pfz_write_tables(struct writer *writer);
bool pfz_write_samples(struct writer *writer);
bool pfz_write_tracks(struct writer *writer);

#endif

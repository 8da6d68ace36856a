/*
 * What the parts of the pprof writer share. All that is used gets its number first, so that the records can
 * then be encoded side by side.
 */
#ifndef FORMATS_PPROF_WRITER_H
#define FORMATS_PPROF_WRITER_H

#include "core/numbering.h"
#include "formats/common/columns.h"
#include "formats/pprof/pprof.h"

/* A location with several lines: a frame, inlined into the location `outer`. */
struct chain {
    uint32_t outer;
    prof_id frame;
};

struct row_ref {
    prof_id stack;
    uint32_t kind, row;
};

struct pprof_writer {
    prof_sink *sink;
    struct job *job;
    const prof_profile *profile;
    column_list columns;

    /* In the order of the tree of stacks, so that a sample shares most of its locations with the one before.
     */
    VEC(struct row_ref) rows;
    uint8_t *used_stacks; /* by stack: HAS_ROWS and IS_USED */
    size_t deepest;
    uint64_t all_depths; /* summed over the rows */

    struct numbering strings, functions;
    struct numbering locations; /* their ids are those of the frames, followed by those of the chains */
    TABLE(struct chain) chains;
    /* These two are NULL unless some frame is inlined. Both can hold no_location(). */
    uint32_t *ended_locations; /* beside the stacks' frames: the location that ends before this frame */
    uint32_t *last_locations;  /* by stack: the one that its last frame is in */

    byte_vec labels; /* encoded */
    struct label_bytes {
        bool used;
        size_t start, length;
    } * label_sets;

    /* Strings that the profile lacks. They get ids past its own. */
    struct arena extra_text;
    VEC(struct span) extra_strings;
};

/* A stack is used if it, or one below it, has rows. */
enum { HAS_ROWS = 1, IS_USED = 2 };

/* The first chain stands for none. */
static inline uint32_t no_location(const struct pprof_writer *writer)
{
    return (uint32_t)writer->profile->frames.count;
}

/* A frame by itself is a chain without an outer location. */
static inline struct chain chain_of(const struct pprof_writer *writer, uint32_t location)
{
    return location < no_location(writer) ? (struct chain){no_location(writer), location}
                                          : writer->chains.items[location - no_location(writer)];
}

/* The locations that a stack adds to its parent's, but for its entry in `last_locations`. */
static inline const uint32_t *locations_of_run(const struct pprof_writer *writer, prof_id stack,
                                               size_t *length)
{
    const struct stacks *stacks = &writer->profile->stacks;
    const prof_id *run = stack_run(stacks, stack, length);
    return writer->ended_locations ? writer->ended_locations + (run - stacks->frames.items) : run;
}

static inline int64_t string_number(struct pprof_writer *writer, prof_id string)
{
    return string ? number_of(writer->job, &writer->strings, string) : 0;
}

static inline prof_id file_of(const prof_function *function)
{
    return function->file ? function->file : function->library;
}

/* The steps, in their order. */
void pprof_write_header(struct pprof_writer *writer, const prof_options *options);
bool pprof_order_rows(struct pprof_writer *writer);
bool pprof_number_what_is_used(struct pprof_writer *writer);
void pprof_write_samples(struct pprof_writer *writer);

#endif

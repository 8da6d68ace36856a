/*
 * A field's values, stored by how they follow from earlier ones. The writer knows nothing of what a field
 * means, so it tries each method on the first values and takes the one that promises the fewest bits.
 */
#ifndef FORMATS_PFZ_ARCHIVE_GUESSES_H
#define FORMATS_PFZ_ARCHIVE_GUESSES_H

#include "core/index.h"
#include "formats/pfz/columns.h"

/* A field can be guessed from one of this many fields before it. */
enum { MOST_CONTEXTS = 8 };

/* Starts out zeroed. Keeps its memory from one field to the next. */
struct guesser {
    struct codec codec;
    TABLE(struct seen_value {
        uint64_t value;
        uint32_t last_row;
    })
    seen;
    /* For each row, the last earlier one with the same value, or NO_ID: of the field, and of its context. */
    id_vec earlier, context_earlier;
    id_vec ranks; /* for each row, how many distinct values came before the first like it */
    number_vec codes, fresh, spare;
    byte_vec trial;
};

/* `before` has the `before_count` fields that precede `values` in their type. */
bool guessed_pack(struct job *job, struct guesser *guesser, const number_vec *values,
                  const number_vec *before, size_t before_count, byte_vec *out);
/* Returns false for bad bytes too, without failing the job. */
bool guessed_unpack(struct job *job, struct guesser *guesser, struct cursor *in, const number_vec *before,
                    size_t before_count, number_vec *values);
void guesser_free(struct guesser *guesser);

#endif

/* Stepping over values. They have no lengths, so this takes their types. */
#ifndef JFR_SKIP_H
#define JFR_SKIP_H

#include "jfr/chunk.h"

/* These two return where the values end, or NULL if that is not by `end`. */
const uint8_t *jfr_end_of_field(const struct chunk *chunk, const uint8_t *at, const uint8_t *end,
                                const struct jfr_field *field);
const uint8_t *jfr_end_of_values(const struct chunk *chunk, const uint8_t *at, const uint8_t *end,
                                 const struct jfr_type *type, uint64_t count);

/* Steps over one field, with all its elements if it is an array. */
static inline void jfr_skip_field(const struct chunk *chunk, struct cursor *cursor,
                                  const struct jfr_field *field)
{
    cursor_move(cursor, jfr_end_of_field(chunk, cursor->at, cursor->end, field));
}

/* Steps over `count` values of a type. */
static inline void jfr_skip_values(const struct chunk *chunk, struct cursor *cursor,
                                   const struct jfr_type *type, uint64_t count)
{
    cursor_move(cursor, jfr_end_of_values(chunk, cursor->at, cursor->end, type, count));
}

/* Steps over `count` entries of a constant pool, and adds them to `pool`. */
void jfr_list_entries(const struct chunk *chunk, struct cursor *from, const struct jfr_type *type,
                      uint64_t count, jfr_pool *pool);

#endif

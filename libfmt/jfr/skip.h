/* Stepping over values. They have no lengths, so this takes their types. */
#ifndef JFR_SKIP_H
#define JFR_SKIP_H

#include "jfr/chunk.h"

/* Steps over one field, with all its elements if it is an array. */
void jfr_skip_field(const struct chunk *chunk, struct cursor *cursor, const struct jfr_field *field);
/* Steps over `count` values of a type. */
void jfr_skip_values(const struct chunk *chunk, struct cursor *cursor, const struct jfr_type *type,
                     uint64_t count);
/* Steps over `count` entries of a constant pool, and adds them to `pool`. */
void jfr_list_entries(const struct chunk *chunk, struct cursor *from, const struct jfr_type *type,
                      uint64_t count, jfr_pool *pool);

#endif

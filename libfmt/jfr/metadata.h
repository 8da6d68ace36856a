/* The declaring of a chunk's types, while it is being loaded. */
#ifndef JFR_METADATA_H
#define JFR_METADATA_H

#include "jfr/chunk.h"

bool chunk_read_metadata(struct chunk *chunk);
/* Returns the new type, until the next call. NULL on failure, and for a second type with one id, which is
 * ignored. */
struct jfr_type *chunk_add_type(struct chunk *chunk, uint64_t id, struct span name);
/* Adds it to the type added last. */
bool chunk_add_field(struct chunk *chunk, struct jfr_field field);

#endif

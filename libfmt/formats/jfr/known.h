/*
 * Ids by keys of 96 bits. Unlike in a TABLE, the keys lie in the hash table itself, so a lookup waits for
 * memory once. That matters for frames and runs of frames, of which a recording has tens of millions.
 */
#ifndef FORMATS_JFR_KNOWN_H
#define FORMATS_JFR_KNOWN_H

#include "core/index.h"

struct known {
    uint64_t low;
    uint32_t high;
    prof_id id; /* 0 in an empty place */
};

/* Starts out zeroed. */
struct known_table {
    struct known *places;
    size_t mask, count;
};

/* Empties the table, and sizes it for as many keys as it had, or for `most` if that is fewer. */
bool known_reset(struct job *job, struct known_table *table, size_t most);
/* Frees a large table until it is reset. */
void known_rest(struct known_table *table);
bool known_grow(struct job *job, struct known_table *table);

ALWAYS_INLINE uint32_t known_hash(struct known key, uint64_t seed)
{
    return (uint32_t)(fold_product(key.low ^ seed, key.high ^ seed * 0x9E3779B97F4A7C15) *
                          0xD6E8FEB86659FD93 >>
                      32);
}

ALWAYS_INLINE bool known_same(struct known a, struct known b)
{
    return !((a.low ^ b.low) | (a.high ^ b.high));
}

/* Where the key is, or the empty place where it belongs. */
ALWAYS_INLINE struct known *known_place(const struct known_table *table, struct known key, uint32_t hash)
{
    size_t at = hash & table->mask;
    while (table->places[at].id && !known_same(table->places[at], key))
        at = (at + 1) & table->mask;
    return &table->places[at];
}

/* Makes room for `extra` more keys. The caller adds each to `count`. */
ALWAYS_INLINE bool known_reserve(struct job *job, struct known_table *table, size_t extra)
{
    while (table->count + extra > table->mask / 8 * 5)
        if (!known_grow(job, table))
            return false;
    return true;
}

#endif

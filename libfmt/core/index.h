/* Hash tables. They give ids in the order of arrival, so no output depends on a hash. */
#ifndef CORE_INDEX_H
#define CORE_INDEX_H

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "core/text.h"

#define NO_ID UINT32_MAX

ALWAYS_INLINE uint32_t hash_bytes(const void *bytes, size_t length, uint64_t seed)
{
    return (uint32_t)XXH3_64bits_withSeed(bytes, length, seed);
}

/* Mixes two numbers, for building a hash from hashes. */
ALWAYS_INLINE uint64_t fold_product(uint64_t a, uint64_t b)
{
    unsigned __int128 product = (unsigned __int128)a * b;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

ALWAYS_INLINE void prefetch(const void *address)
{
    __builtin_prefetch(address);
    /* GCC drops a function or loop that does nothing else. */
    __asm__ volatile("");
}

/* Finds items that the caller stores elsewhere. */
struct index {
    struct index_slot {
        uint32_t hash;
        uint32_t id_plus_one;
    } * slots;
    uint32_t mask, room;
};

typedef bool index_equal_fn(const void *key, uint32_t id);

bool index_grow(struct job *job, struct index *index, size_t extra);
/* Empties it, but keeps its memory for the next use. */
void index_clear(struct index *index);
void index_free(struct index *index);

/* Returns the id of the item equal to `key`, or NO_ID. */
ALWAYS_INLINE uint32_t index_find(const struct index *index, uint32_t hash, index_equal_fn *equal,
                                  const void *key)
{
    if (!index->slots)
        return NO_ID;
    for (uint32_t at = hash & index->mask;; at = (at + 1) & index->mask) {
        struct index_slot slot = index->slots[at];
        if (!slot.id_plus_one || (slot.hash == hash && equal(key, slot.id_plus_one - 1)))
            return slot.id_plus_one - 1;
    }
}

/* Makes room for `extra` more items. */
ALWAYS_INLINE bool index_reserve(struct job *job, struct index *index, size_t extra)
{
    return index->room >= extra || index_grow(job, index, extra);
}

ALWAYS_INLINE void index_place(struct index *index, struct index_slot slot)
{
    uint32_t at = slot.hash & index->mask;
    while (index->slots[at].id_plus_one)
        at = (at + 1) & index->mask;
    index->slots[at] = slot;
    index->room--;
}

/* Adds an item that index_find did not find. */
ALWAYS_INLINE bool index_add(struct job *job, struct index *index, uint32_t hash, size_t id)
{
    if (!index_reserve(job, index, 1))
        return false;
    index_place(index, (struct index_slot){hash, (uint32_t)id + 1});
    return true;
}

ALWAYS_INLINE void index_prefetch(const struct index *index, uint32_t hash)
{
    if (index->slots)
        prefetch(&index->slots[hash & index->mask]);
}

/* The id that index_find will most likely give, or 0: for prefetching the item. */
ALWAYS_INLINE uint32_t index_guess(const struct index *index, uint32_t hash)
{
    if (!index->slots)
        return 0;
    struct index_slot first = index->slots[hash & index->mask],
                      second = index->slots[(hash + 1) & index->mask];
    uint32_t guess = first.hash == hash ? first.id_plus_one : second.hash == hash ? second.id_plus_one : 0;
    return guess - (guess != 0);
}

ALWAYS_INLINE void prefetch_all(const void *memory, size_t size)
{
    for (size_t at = 0; at < size; at += 64)
        prefetch((const char *)memory + at);
}

/* An array of structs, each found by its first bytes. Those bytes must hold no padding. */
#define TABLE(type)                                                                                          \
    struct {                                                                                                 \
        type *items;                                                                                         \
        size_t count, capacity;                                                                              \
        struct index index;                                                                                  \
    }

struct table_probe {
    const uint8_t *items;
    const void *key;
    size_t item_size, key_size;
};

ALWAYS_INLINE bool table_equal(const void *key, uint32_t id)
{
    const struct table_probe *probe = key;
    return memcmp(probe->items + id * probe->item_size, probe->key, probe->key_size) == 0;
}

ALWAYS_INLINE uint32_t table_find_item(const struct job *job, const struct index *index,
                                       struct table_probe probe)
{
    return index_find(index, hash_bytes(probe.key, probe.key_size, job->seed), table_equal, &probe);
}

/* The table must have room for one more item. */
ALWAYS_INLINE uint32_t table_intern_hashed(struct job *job, struct index *index, size_t *count,
                                           struct table_probe probe, uint32_t hash)
{
    uint32_t id = index_find(index, hash, table_equal, &probe);
    if (id != NO_ID || !index_add(job, index, hash, *count))
        return id;
    memcpy((uint8_t *)probe.items + *count * probe.item_size, probe.key, probe.item_size);
    return (uint32_t)(*count)++;
}

ALWAYS_INLINE uint32_t table_intern_item(struct job *job, struct index *index, size_t *count,
                                         struct table_probe probe)
{
    return table_intern_hashed(job, index, count, probe, hash_bytes(probe.key, probe.key_size, job->seed));
}

/* On large tables, looking items up side by side is several times as quick as waiting for memory for each. */
enum { LOOKUP_BATCH = 32 };

/* Hashes `count` keys that lie `stride` bytes apart, and fetches what finding them will touch. */
ALWAYS_INLINE void table_expect(const struct job *job, const struct index *index, struct table_probe probe,
                                size_t stride, size_t count, uint32_t *hashes)
{
    for (size_t i = 0; i < count; i++)
        index_prefetch(
            index, hashes[i] = hash_bytes((const char *)probe.key + i * stride, probe.key_size, job->seed));
    for (size_t i = 0; i < count && index->mask >= 8192; i++)
        prefetch(probe.items + index_guess(index, hashes[i]) * probe.item_size);
}

ALWAYS_INLINE bool table_intern_items(struct job *job, struct index *index, size_t *size,
                                      struct table_probe probe, size_t count, uint32_t *ids)
{
    if (!index_reserve(job, index, count))
        return false;
    table_expect(job, index, probe, probe.item_size, count, ids);
    for (size_t i = 0; i < count; i++, probe.key = (const char *)probe.key + probe.item_size)
        ids[i] = table_intern_hashed(job, index, size, probe, ids[i]);
    return true;
}

ALWAYS_INLINE bool text_equal(const void *key, uint32_t id)
{
    const struct table_probe *probe = key;
    const struct span *item = (const struct span *)(probe->items + id * probe->item_size);
    return span_equal(*item, (struct span){probe->key, probe->key_size});
}

#define TABLE_PROBE(table, key, key_size)                                                                    \
    ((struct table_probe){(const uint8_t *)(table)->items, key, sizeof *(table)->items, key_size})
/* The id of the item that starts with `key`, or NO_ID. */
#define table_find(job, table, key, key_size)                                                                \
    table_find_item(job, &(table)->index, TABLE_PROBE(table, key, key_size))
/* For items that start with a span, and are found by its text. */
#define table_find_text(table, span, hash)                                                                   \
    index_find(&(table)->index, hash, text_equal,                                                            \
               (struct table_probe[]){TABLE_PROBE(table, (span).text, (span).length)})
/* The id of the item that starts like *item, which is added if there is none. NO_ID on failure. */
#define table_intern(job, table, item, key_size)                                                             \
    (vec_reserve(job, table, 1)                                                                              \
         ? table_intern_item(job, &(table)->index, &(table)->count, TABLE_PROBE(table, item, key_size))      \
         : NO_ID)
/* The same for an array of `n` items. Returns false on failure. */
#define table_intern_many(job, table, array, n, key_size, ids)                                               \
    (vec_reserve(job, table, n) &&                                                                           \
     table_intern_items(job, &(table)->index, &(table)->count, TABLE_PROBE(table, array, key_size), n, ids))
#define table_clear(table) ((table)->count = 0, index_clear(&(table)->index))
#define table_free(table) (vec_free(table), index_free(&(table)->index))

#endif

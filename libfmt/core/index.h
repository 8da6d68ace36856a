/* Hash tables. They give ids in the order of arrival, so no output depends on a hash. */
#ifndef CORE_INDEX_H
#define CORE_INDEX_H

#define XXH_INLINE_ALL
#include <xxhash.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "core/text.h"

#define NO_ID UINT32_MAX

ALWAYS_INLINE uint32_t hash_bytes(const void *bytes, size_t length, uint64_t seed)
{
    return (uint32_t)XXH3_64bits_withSeed(bytes, length, seed);
}

/* Mixes two numbers, for building a hash from hashes. */
ALWAYS_INLINE uint64_t fold_product(uint64_t a, uint64_t b)
{
#ifdef __x86_64__
    /* GCC passes a product of 128 bits through memory. */
    __asm__("mulq %1" : "+a"(a), "+d"(b) : : "cc");
    return a ^ b;
#else
    unsigned __int128 product = (unsigned __int128)a * b;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
#endif
}

/* For the keys of a TABLE. Those are a few words, for which XXH3 takes three times as many instructions. */
ALWAYS_INLINE uint32_t hash_key(const void *key, size_t size, uint64_t seed)
{
    uint64_t hash = (seed << 32 | seed >> 32) ^ 0xD6E8FEB86659FD93;
#pragma GCC unroll 4
    for (size_t at = 0; at < size; at += 16) {
        uint64_t first = 0, second = 0;
        memcpy(&first, (const char *)key + at, MIN(size - at, sizeof first));
        if (at + sizeof first < size)
            memcpy(&second, (const char *)key + at + sizeof first,
                   MIN(size - at - sizeof first, sizeof second));
        hash = fold_product(first ^ seed, second ^ hash);
    }
    return (uint32_t)fold_product(hash, 0x9E3779B97F4A7C15);
}

ALWAYS_INLINE void prefetch(const void *address)
{
    __builtin_prefetch(address);
    /* GCC drops a function or loop that does nothing else. */
    __asm__ volatile("");
}

/* A small item can lie across two lines of the cache. */
ALWAYS_INLINE void prefetch_item(const void *item, size_t size)
{
    prefetch(item);
    if (size > 16)
        prefetch((const char *)item + size - 1);
}

/* Adds as integers, since C allows no pointer past its array. */
ALWAYS_INLINE void prefetch_past(const void *address, size_t bytes)
{
    prefetch((const void *)((uintptr_t)address + bytes)); /* NOLINT(performance-no-int-to-ptr) */
}

enum { GROUP_SLOTS = 8 };

/* One line of the cache. Comparing all its tags at once spares branches that cannot be predicted. */
struct index_group {
    _Alignas(64) uint32_t tags[GROUP_SLOTS]; /* filled from the first; 0 in an empty slot */
    uint32_t ids[GROUP_SLOTS];
};

/* Finds items that the caller stores elsewhere. An item whose group is full goes into the next. */
struct index {
    struct index_group *groups;
    void *block; /* which holds the groups */
    uint32_t mask, room;
};

typedef bool index_equal_fn(const void *key, uint32_t id);

bool index_grow(struct job *job, struct index *index, size_t extra);
/* Empties it, but keeps its memory for the next use. */
void index_clear(struct index *index);
void index_free(struct index *index);
/* Frees it if it is large, as vec_rest does. It must be cleared before its next use. */
void index_rest(struct index *index);

ALWAYS_INLINE uint32_t tag_of(uint32_t hash)
{
    return hash | UINT32_C(1) << 31;
}

/* A bit for each slot that has this tag. */
ALWAYS_INLINE unsigned slots_with(const struct index_group *group, uint32_t tag)
{
#ifdef __SSE2__
    const __m128i *tags = (const __m128i *)group->tags, wanted = _mm_set1_epi32((int)tag);
    __m128i same = _mm_packs_epi32(_mm_cmpeq_epi32(tags[0], wanted), _mm_cmpeq_epi32(tags[1], wanted));
    return (unsigned)_mm_movemask_epi8(_mm_packs_epi16(same, _mm_setzero_si128()));
#else
    static const uint32_t bits[GROUP_SLOTS] = {1, 2, 4, 8, 16, 32, 64, 128};
    uint32_t slots = 0;
    for (size_t i = 0; i < GROUP_SLOTS; i++)
        slots += bits[i] & -(uint32_t)(group->tags[i] == tag);
    return slots;
#endif
}

/* Returns the id of the item equal to `key`, or NO_ID. */
ALWAYS_INLINE uint32_t index_find(const struct index *index, uint32_t hash, index_equal_fn *equal,
                                  const void *key)
{
    if (!index->groups)
        return NO_ID;
    for (uint32_t at = hash & index->mask;; at = (at + 1) & index->mask) {
        const struct index_group *group = &index->groups[at];
        for (unsigned slots = slots_with(group, tag_of(hash)); slots; slots &= slots - 1)
            if (__builtin_expect(equal(key, group->ids[__builtin_ctzll(slots)]), 1))
                return group->ids[__builtin_ctzll(slots)];
        if (!group->tags[GROUP_SLOTS - 1])
            return NO_ID;
    }
}

/* Makes room for `extra` more items. */
ALWAYS_INLINE bool index_reserve(struct job *job, struct index *index, size_t extra)
{
    return index->room >= extra || index_grow(job, index, extra);
}

/* Like index_add, once there is room. */
ALWAYS_INLINE void index_place(struct index *index, uint32_t hash, size_t id)
{
    uint32_t at = hash & index->mask;
    while (index->groups[at].tags[GROUP_SLOTS - 1])
        at = (at + 1) & index->mask;
    struct index_group *group = &index->groups[at];
    int slot = __builtin_ctz(slots_with(group, 0));
    group->tags[slot] = tag_of(hash);
    group->ids[slot] = (uint32_t)id;
    index->room--;
}

/* Adds an item that index_find did not find. */
ALWAYS_INLINE bool index_add(struct job *job, struct index *index, uint32_t hash, size_t id)
{
    if (!index_reserve(job, index, 1))
        return false;
    index_place(index, hash, id);
    return true;
}

ALWAYS_INLINE void index_prefetch(const struct index *index, uint32_t hash)
{
    if (index->groups)
        prefetch(&index->groups[hash & index->mask]);
}

/* Whether its items are too many for the cache, and so worth prefetching. */
ALWAYS_INLINE bool index_is_large(const struct index *index)
{
    return index->mask >= 1024;
}

/* The id that index_find will most likely give, or 0: for prefetching the item. */
ALWAYS_INLINE uint32_t index_guess(const struct index *index, uint32_t hash)
{
    if (!index->groups)
        return 0;
    const struct index_group *group = &index->groups[hash & index->mask];
    unsigned slots = slots_with(group, tag_of(hash));
    return group->ids[__builtin_ctz(slots | 1 << (GROUP_SLOTS - 1))] & -(uint32_t)(slots != 0);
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
    return index_find(index, hash_key(probe.key, probe.key_size, job->seed), table_equal, &probe);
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
    return table_intern_hashed(job, index, count, probe, hash_key(probe.key, probe.key_size, job->seed));
}

/* On large tables, looking items up side by side is several times as quick as waiting for memory for each. */
enum { LOOKUP_BATCH = 32 };

/* Hashes `count` keys that lie `stride` bytes apart, and fetches what finding them will touch. */
ALWAYS_INLINE void table_expect(const struct job *job, const struct index *index, struct table_probe probe,
                                size_t stride, size_t count, uint32_t *restrict hashes)
{
    uint64_t seed = job->seed;
    for (size_t i = 0; i < count; i++)
        hashes[i] = hash_key((const char *)probe.key + i * stride, probe.key_size, seed);
    if (!index_is_large(index))
        return;
    const struct index large = *index;
    for (size_t i = 0; i < count; i++)
        prefetch(&large.groups[hashes[i] & large.mask]);
    for (size_t i = 0; i < count; i++)
        prefetch_item(probe.items + index_guess(&large, hashes[i]) * probe.item_size, probe.item_size);
}

ALWAYS_INLINE bool table_intern_items(struct job *job, struct index *index, size_t *size,
                                      struct table_probe probe, size_t count, uint32_t *ids)
{
    if (!index_reserve(job, index, count))
        return false;
    table_expect(job, index, probe, probe.item_size, count, ids);
    /* A copy stays in registers. */
    struct index copy = *index;
    for (size_t i = 0; i < count; i++, probe.key = (const char *)probe.key + probe.item_size) {
        uint32_t hash = ids[i];
        if ((ids[i] = index_find(&copy, hash, table_equal, &probe)) != NO_ID)
            continue;
        index_place(&copy, hash, ids[i] = (uint32_t)(*size)++);
        memcpy((uint8_t *)probe.items + ids[i] * probe.item_size, probe.key, probe.item_size);
    }
    index->room = copy.room;
    return true;
}

ALWAYS_INLINE bool text_equal(const void *key, uint32_t id)
{
    const struct table_probe *probe = key;
    const struct span *item = (const struct span *)(probe->items + id * probe->item_size);
    return span_equal(*item, (struct span){probe->key, probe->key_size});
}

/* The table must have room for one more item, which is the probe's key. */
uint32_t table_add_text_item(struct job *job, struct index *index, size_t *count, struct table_probe probe,
                             uint32_t hash, struct arena *arena);

#define TABLE_PROBE(table, key, key_size)                                                                    \
    ((struct table_probe){(const uint8_t *)(table)->items, key, sizeof *(table)->items, key_size})
/* The id of the item that starts with `key`, or NO_ID. */
#define table_find(job, table, key, key_size)                                                                \
    table_find_item(job, &(table)->index, TABLE_PROBE(table, key, key_size))
/* For items that start with a span, and are found by its text. */
#define table_find_text(table, span, hash)                                                                   \
    index_find(&(table)->index, hash, text_equal,                                                            \
               (struct table_probe[]){TABLE_PROBE(table, (span).text, (span).length)})
/* Adds such an item, with a copy of its text in `arena` unless that is NULL. Returns its id, or NO_ID. */
#define table_add_text(job, table, item, hash, arena)                                                        \
    (vec_reserve(job, table, 1) ? table_add_text_item(job, &(table)->index, &(table)->count,                 \
                                                      TABLE_PROBE(table, item, 0), hash, arena)              \
                                : NO_ID)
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

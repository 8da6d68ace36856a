#include "core/index.h"

#define MOST_SLOTS ((size_t)1 << 31)

static uint32_t capacity_of(size_t slots)
{
    return (uint32_t)(slots / 8 * 5);
}

bool index_grow(struct job *job, struct index *index, size_t extra)
{
    size_t old_size = index->slots ? (size_t)index->mask + 1 : 0, used = capacity_of(old_size) - index->room;
    size_t size = old_size ? old_size * (old_size < 16384 ? 4 : 2) : 64;
    while (size <= MOST_SLOTS && capacity_of(size) - used < extra)
        size *= 2;
    if (size > MOST_SLOTS)
        return job_fail(job, PROF_ERR_LIMIT, "more than a billion distinct items of one sort");
    struct index grown = {mem_new(job, size, sizeof *grown.slots), (uint32_t)(size - 1), capacity_of(size)};
    if (!grown.slots)
        return false;
    /* Closing the gaps first spares a branch that cannot be predicted. */
    size_t kept = 0;
    for (size_t i = 0; i < old_size; i++) {
        struct index_slot slot = index->slots[kept] = index->slots[i];
        kept += slot.id_plus_one != 0;
    }
    for (size_t i = 0; i < kept; i++)
        index_place(&grown, index->slots[i]);
    mem_free(index->slots);
    *index = grown;
    return true;
}

void index_clear(struct index *index)
{
    if (!index->slots)
        return;
    size_t size = (size_t)index->mask + 1;
    /* Wiping a large table after each small use would take quadratic time. */
    if (size > 1024 && capacity_of(size) - index->room < size / 64) {
        index_free(index);
        return;
    }
    memset(index->slots, 0, size * sizeof *index->slots);
    index->room = capacity_of(size);
}

void index_free(struct index *index)
{
    mem_free(index->slots);
    *index = (struct index){0};
}

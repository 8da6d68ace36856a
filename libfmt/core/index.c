#include "core/index.h"

#define MOST_GROUPS ((size_t)1 << 28)

static uint32_t capacity_of(size_t groups)
{
    return (uint32_t)(groups * GROUP_SLOTS / 4 * 3);
}

/* `filled` counts each new group's items, since reading back the tags just written would stall. */
static void move_items(const struct index *from, struct index *to, uint8_t *filled)
{
    for (const struct index_group *old = from->groups; old <= from->groups + from->mask; old++) {
        for (size_t i = 0; i < GROUP_SLOTS && old->tags[i]; i++) {
            uint32_t at = old->tags[i] & to->mask;
            while (filled[at] == GROUP_SLOTS)
                at = (at + 1) & to->mask;
            to->groups[at].tags[filled[at]] = old->tags[i];
            to->groups[at].ids[filled[at]++] = old->ids[i];
        }
    }
}

bool index_grow(struct job *job, struct index *index, size_t extra)
{
    const size_t group_size = sizeof(struct index_group);
    size_t old_size = index->groups ? (size_t)index->mask + 1 : 0, used = capacity_of(old_size) - index->room;
    size_t size = old_size ? old_size * (old_size < 2048 ? 4 : 2) : 8;
    while (size <= MOST_GROUPS && capacity_of(size) - used < extra)
        size *= 2;
    if (size > MOST_GROUPS)
        return job_fail(job, PROF_ERR_LIMIT, "more than a billion distinct items of one sort");
    /* The block has room to align the groups, and a byte after them for each. */
    uint8_t *block = mem_new(job, size + 1, group_size + 1);
    if (!block)
        return false;
    struct index grown = {(struct index_group *)(block + -(uintptr_t)block % group_size), block,
                          (uint32_t)(size - 1), capacity_of(size) - (uint32_t)used};
    if (used)
        move_items(index, &grown, (uint8_t *)(grown.groups + size));
    mem_free(index->block);
    *index = grown;
    return true;
}

void index_clear(struct index *index)
{
    if (!index->groups)
        return;
    size_t size = (size_t)index->mask + 1;
    /* Wiping a large table after each small use would take quadratic time. */
    if (size > 128 && capacity_of(size) - index->room < size / 8) {
        index_free(index);
        return;
    }
    memset(index->groups, 0, size * sizeof *index->groups);
    index->room = capacity_of(size);
}

void index_rest(struct index *index)
{
    if (index->mask >= WORTH_RESTING / sizeof *index->groups)
        index_free(index);
}

void index_free(struct index *index)
{
    mem_free(index->block);
    *index = (struct index){0};
}

uint32_t table_add_text_item(struct job *job, struct index *index, size_t *count, struct table_probe probe,
                             uint32_t hash, struct arena *arena)
{
    struct span *text = memcpy((uint8_t *)probe.items + *count * probe.item_size, probe.key, probe.item_size);
    if (arena && !(text->text = arena_copy(job, arena, text->text, text->length)))
        return NO_ID;
    return index_add(job, index, hash, *count) ? (uint32_t)(*count)++ : NO_ID;
}

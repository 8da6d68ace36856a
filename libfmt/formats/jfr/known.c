#include "formats/jfr/known.h"

bool known_reset(struct job *job, struct known_table *table, size_t most)
{
    size_t size = 256;
    while (size / 8 * 5 < MIN(table->count + table->count / 8, most))
        size *= 2;
    table->count = 0;
    /* Wiping a large table after each small use would take quadratic time. */
    if (table->places && table->mask + 1 >= size && table->mask / 4 < size) {
        memset(table->places, 0, (table->mask + 1) * sizeof *table->places);
        return true;
    }
    mem_free(table->places);
    *table = (struct known_table){mem_new(job, size, sizeof *table->places), size - 1};
    return table->places;
}

void known_rest(struct known_table *table)
{
    if (table->mask >= WORTH_RESTING / sizeof *table->places) {
        mem_free(table->places);
        table->places = NULL;
    }
}

bool known_grow(struct job *job, struct known_table *table)
{
    size_t size = (table->mask + 1) * (table->mask < 8192 ? 4 : 2);
    struct known_table grown = {mem_new(job, size, sizeof *grown.places), size - 1, table->count};
    if (!grown.places)
        return false;
    for (const struct known *old = table->places; old <= table->places + table->mask; old++)
        if (old->id)
            *known_place(&grown, *old, known_hash(*old, job->seed)) = *old;
    mem_free(table->places);
    *table = grown;
    return true;
}

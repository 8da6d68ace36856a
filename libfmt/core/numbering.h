/* Numbers ids from 1 in the order of their first use, so that a writer lists only what is used. */
#ifndef CORE_NUMBERING_H
#define CORE_NUMBERING_H

#include "core/memory.h"

/* Starts out zeroed. Extend `numbers` to cover every id before asking for one. */
struct numbering {
    id_vec numbers; /* by id; 0 until used */
    id_vec ids;     /* by number, less 1 */
};

/* 0 on failure. */
static inline uint32_t number_of(struct job *job, struct numbering *numbering, prof_id id)
{
    if (!numbering->numbers.items[id] && vec_push(job, &numbering->ids, id))
        numbering->numbers.items[id] = (uint32_t)numbering->ids.count;
    return numbering->numbers.items[id];
}

static inline void numbering_free(struct numbering *numbering)
{
    vec_free(&numbering->numbers);
    vec_free(&numbering->ids);
}

#endif

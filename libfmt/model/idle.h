/* Which samples are those of threads that wait for work. This is the only place that decides it. */
#ifndef MODEL_IDLE_H
#define MODEL_IDLE_H

#include "model/model.h"

/* Holds for all the kinds of one profile. Zeroed, it finds no row idle. */
struct idleness {
    const prof_profile *profile;
    uint8_t *by_stack; /* what the `idle` rules say */
    prof_id key;       /* of LABEL_IDLE, which overrules them: a view may have changed the stack since */
};

/* Call idleness_free afterwards, whatever this returns. */
bool idleness_find(struct idleness *idleness, struct job *job, const prof_profile *profile);
void idleness_free(struct idleness *idleness);

static inline bool row_is_idle(const struct idleness *idleness, const struct row *row)
{
    if (!idleness->by_stack)
        return false;
    const prof_label *decided =
        idleness->key == NO_ID ? NULL : model_find_label(idleness->profile, row->labels, idleness->key);
    return decided ? decided->number : idleness->by_stack[row->stack];
}

/* Whether what people read leaves out this kind's idle threads. */
bool idle_is_set_aside(const prof_profile *profile, const struct kind *kind, const prof_options *options);

#endif

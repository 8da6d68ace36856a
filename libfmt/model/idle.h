/* Which stacks are those of threads that wait for work, by the `idle` rules. */
#ifndef MODEL_IDLE_H
#define MODEL_IDLE_H

#include "model/model.h"

/* Whether what people read leaves out this kind's idle rows. */
static inline bool kind_sets_idle_aside(struct span kind)
{
    return span_is(kind, "wall");
}

/* `stacks` comes from idle_stacks, and `key` is the string LABEL_IDLE. That label overrules the stack. */
static inline bool row_is_idle(const prof_profile *profile, const uint8_t *stacks, prof_id key,
                               const struct row *row)
{
    const prof_label *label = key == NO_ID ? NULL : model_find_label(profile, row->labels, key);
    return label ? label->number : stacks[row->stack];
}

/* Returns, for each stack of the profile, 1 if it is idle. The caller frees it. NULL on failure. */
uint8_t *idle_stacks(struct job *job, const prof_profile *profile);

/* Returns, for each row of the kind, 1 if it is idle. The caller frees it. NULL on failure. */
uint8_t *idle_rows(struct job *job, const prof_profile *profile, const struct kind *kind);

#endif

/* Which stacks are those of threads that wait for work, by the `idle` rules. */
#ifndef MODEL_IDLE_H
#define MODEL_IDLE_H

#include "model/model.h"

/* Stands for stacks that were found idle before a view took away the frames that show it. */
#define IDLE_NAME "[idle]"

/* Returns, for each stack of the profile, 1 if it is idle. The caller frees it. NULL on failure. */
uint8_t *idle_stacks(struct job *job, const prof_profile *profile);

/* Returns, for each row of the kind, 1 if it is idle. The caller frees it. NULL on failure. */
uint8_t *idle_rows(struct job *job, const prof_profile *profile, const struct kind *kind);

#endif

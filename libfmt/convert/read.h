#ifndef CONVERT_READ_H
#define CONVERT_READ_H

#include "convert/plan.h"

/* prof_read, by a plan that is made already. NULL on failure. */
prof_profile *read_planned(struct job *job, const prof_input *inputs, size_t count, struct plan *plan);

#endif

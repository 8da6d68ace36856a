#ifndef CONVERT_INPUTS_GATHER_H
#define CONVERT_INPUTS_GATHER_H

#include "convert/plan.h"

/* Finds and reads the inputs, and merges them into one profile that is not filtered yet. NULL on failure. */
prof_profile *gather_inputs(struct job *job, const prof_input *inputs, size_t count, struct plan *plan);

#endif

/* The rules that keep a write from costing anyone a file. */
#ifndef CONVERT_GUARD_H
#define CONVERT_GUARD_H

#include "core/job.h"

/* Fails if the output is one of the inputs, or is a file that may not be replaced. */
bool guard_output(struct job *job, const prof_input *inputs, size_t count, prof_output output,
                  const prof_options *options);

#endif

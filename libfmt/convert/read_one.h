#ifndef CONVERT_READ_ONE_H
#define CONVERT_READ_ONE_H

#include "convert/plan.h"

/*
 * Reads one file or stream, and keeps the kinds that the plan asks for, which may be none. `alone` says that
 * it is the only input. NULL on failure.
 */
prof_profile *read_one(struct job *job, prof_input input, const struct plan *plan, bool alone);

#endif

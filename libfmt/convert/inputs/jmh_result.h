/* The result that JMH writes with `-rf json`: how many operations each trial did. */
#ifndef CONVERT_INPUTS_JMH_RESULT_H
#define CONVERT_INPUTS_JMH_RESULT_H

#include "io/source.h"

struct trial {
    struct span name;                   /* as its folder has it, but with '_' for each '%' */
    int64_t in_last_fork, in_each_fork; /* operations; the second is a mean */
    int64_t duration;                   /* the least that a fork's measurement can have taken */
};

typedef VEC(struct trial) trial_vec;

/* Adds the trials that ran for a fixed time. Returns false if the source is no such result. */
bool jmh_read_result(prof_source *source, struct arena *names, trial_vec *trials);

#endif

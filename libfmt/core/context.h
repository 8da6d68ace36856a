#ifndef CORE_CONTEXT_H
#define CORE_CONTEXT_H

#include <stdatomic.h>

#include "rules/rules.h"

enum { LIMIT_COUNT = PROF_LIMIT_EXPANDED + 1 };

extern const struct limit_row {
    const char *name;
    const char *counts;
    uint64_t initial;
} limit_table[LIMIT_COUNT];

struct prof_context {
    uint64_t limits[LIMIT_COUNT];
    uint64_t seed;
    unsigned threads;
    prof_warning_fn *on_warning;
    void *warning_user;
    prof_progress_fn *on_progress;
    void *progress_user;
    struct rules rules;
    VEC(prof_format *) added_formats;
    atomic_size_t memory_used;
};

#endif

#ifndef CORE_CONTEXT_H
#define CORE_CONTEXT_H

#include <pthread.h>
#include <stdatomic.h>

#include "core/heap.h"
#include "core/memory.h"

enum { LIMIT_COUNT = PROF_LIMIT_FRAMES + 1, MAX_THREADS = 64 };

extern const struct limit_row {
    const char *name;
    const char *counts;
    uint64_t initial;
} limit_table[LIMIT_COUNT];

struct prof_context {
    uint64_t limits[LIMIT_COUNT];
    uint64_t seed;
    unsigned threads;
    pthread_mutex_t crew_lock;
    struct crew *crew; /* NULL while no call has work to share */
    prof_warning_fn *on_warning;
    void *warning_user;
    prof_progress_fn *on_progress;
    void *progress_user;
    struct rules *rules;
    prof_format *built_in_formats;
    VEC(prof_format *) added_formats;
    struct heap heap;
    atomic_size_t memory_used;
    atomic_size_t holders; /* the program, and each object that was made with it */

    /* These two are set by the top layer, which alone knows the rules and the options. */
    void (*destroy)(prof_context *context);
    /* If not NULL, rewrites the options that a message names. */
    void (*spell_options)(char *message, size_t size);
};

/* An object that a program is given holds its context, so that they can be freed in any order. */
void context_hold(prof_context *context);
void context_release(prof_context *context);

#endif

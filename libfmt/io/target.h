/* Where an output's final bytes go. A regular file appears whole or not at all. */
#ifndef IO_TARGET_H
#define IO_TARGET_H

#include "core/memory.h"

struct target {
    struct job *job;
    prof_output output;
    bool replace;
    bool owns_descriptor;
    bool replaces_a_file;
    byte_vec path, temporary; /* both empty unless a file is to be renamed */
    prof_buffer memory;
    size_t capacity;
    uint64_t written;
};

/* A path such as /dev/stdout becomes its descriptor, so that a log that is open there is added to. */
prof_output target_resolve(prof_output output);
/* Call target_close afterwards, whatever this returns. */
bool target_open(struct target *target, struct job *job, prof_output output, bool replace);
bool target_write(struct target *target, const void *data, size_t length);
/* The same in another thread's job. Only for a target with a temporary file. */
bool target_write_in(struct job *job, struct target *target, const void *data, size_t length);
/* Puts the output in place if the job is sound, and removes it otherwise. */
void target_close(struct target *target);

#endif

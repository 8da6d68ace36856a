/* The ways in which an input's bytes can arrive: compressed, as UTF-16, or a few at a time. */
#ifndef TESTS_FAULTS_WRAPPERS_H
#define TESTS_FAULTS_WRAPPERS_H

#include "profformat.h"

struct wrapper {
    const char *name;
    /* The caller frees the result. */
    prof_buffer (*wrap)(prof_buffer plain);
    bool checksummed; /* the others take only text, which they read as Latin-1 */
};

extern const struct wrapper wrappers[];
extern const size_t wrapper_count;

prof_buffer wrap_gzip(prof_buffer plain);
prof_buffer wrap_zstd(prof_buffer plain);

struct pieces {
    prof_buffer bytes;
    size_t step;    /* the most that one read gives */
    size_t fail_at; /* the read that fails with EIO, counted from 1; 0 for none */
    size_t done, reads;
};

prof_input pieces_input(struct pieces *pieces);

#endif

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

struct packed_file {
    const char *name;
    prof_buffer bytes;
};

/* `format` and `filter`, which may be NULL, are libarchive's names. Only in a build that has it. */
prof_buffer wrap_archive(const char *format, const char *filter, const struct packed_file *files,
                         size_t count);

struct pieces {
    prof_buffer bytes;
    size_t step;    /* the most that one read gives */
    size_t fail_at; /* the read that fails with EIO, counted from 1; 0 for none */
    size_t done, reads;
};

prof_input pieces_input(struct pieces *pieces);

#endif

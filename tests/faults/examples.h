/* Small files of every format that can be read, for the fault tests and as the fuzzers' seeds. */
#ifndef TESTS_FAULTS_EXAMPLES_H
#define TESTS_FAULTS_EXAMPLES_H

#include "profformat.h"

/* Three kinds with labels and times, over `stacks` distinct stacks that use all that a frame can hold. */
prof_profile *example_profile(prof_context *context, size_t stacks);

/* Whether a format is written for any stacks. One that is a list of Java methods refuses those without any.
 */
static inline bool writes_any_stacks(const prof_format *format)
{
    return format->write && (format->read || !(format->holds & PROF_HOLDS_SIGNATURES));
}

struct example {
    const prof_format *format;
    const char *input_format; /* NULL unless the format is read only when named */
    char *name;
    prof_buffer bytes;
};

struct examples {
    struct example *items;
    size_t count;
};

/*
 * What each writer makes of a small profile, and the tests' data files that can be read and unpack to at most
 * `largest` bytes. Smaller ones come first.
 */
struct examples examples_collect(prof_context *context, size_t largest);
/* The smallest example of a format, or NULL. */
const struct example *examples_find(const struct examples *examples, const prof_format *format);
void examples_free(struct examples *examples);

#endif

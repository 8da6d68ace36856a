/* Profiles for the tests of reports and comparisons. They are freed when the test ends. */
#ifndef TESTS_REPORT_PROFILES_H
#define TESTS_REPORT_PROFILES_H

#include "support.h"

/* Adds lines of "root;...;leaf COUNT". With a `period`, the kind has a total too, in nanoseconds. */
prof_profile *add_lines(prof_profile *profile, const char *kind, int64_t period, const char *labels,
                        const char *lines);
/* Counts of the kind cpu. */
prof_profile *profile_of(const char *lines);
prof_profile *diff_of(const char *base, const char *changed);
/* Random lines, with recursion and stacks deeper than one run. */
const char *random_lines(uint64_t *random, int count);

#define TEXT_OF(profile, name, ...)                                                                          \
    ((const char *)write_profile(profile, OPTIONS(.format = name, __VA_ARGS__)).data)

#endif

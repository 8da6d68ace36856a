/* Random profiles, and profiles as text that does not depend on ids. */
#ifndef TESTS_PFZ_MODELS_H
#define TESTS_PFZ_MODELS_H

#include "support.h"

#include "model/model.h"

/* What a random profile may have, beside what all have. */
enum trait {
    WITH_NEGATIVES = 1 << 0,
    WITH_FRACTIONS = 1 << 1,
    WITH_EXTREMES = 1 << 2,     /* numbers from all 64 bits, and names with any character */
    WITH_ODD_COLUMNS = 1 << 3,  /* absent counts or totals, other units, and positions */
    WITH_SOME_UNTIMED = 1 << 4, /* kinds without times */
    WITH_MIXED_RATES = 1 << 5,
    WITH_LENGTHS = 1 << 6,
    WITH_TRACKS = 1 << 7,
    WITH_FACTS = 1 << 8,
    WITH_ALL = (1 << 9) - 1
};

/* Has about `samples` samples of each kind. Profiles of different seeds share some stacks and kinds. */
prof_profile *random_model(uint64_t seed, unsigned traits, size_t samples);

/* What a description tells, beside function names and weights. */
enum facet {
    KINDS = 1 << 0, /* all columns with their names and units; without it, the default weight alone */
    LABELS = 1 << 1,
    TIMES = 1 << 2,
    LINES = 1 << 3,
    FILES = 1 << 4,     /* source files, columns and start lines */
    ADDRESSES = 1 << 5, /* with mappings, inlining and system names */
    JAVA = 1 << 6,      /* signatures, bytecode indexes and frame types of Java methods */
    TRUNCATION = 1 << 7,
    START = 1 << 8, /* and duration */
    COMMENTS = 1 << 9,
    FRACTIONS = 1 << 10, /* without it, values are told as if they had no decimal point */
    RATES = 1 << 11,     /* each kind's period, and mixed_rates */
    HEADER = 1 << 12,    /* the rest of it, and the order of kinds and columns */
    EVERY_BIT = 1 << 13, /* every other field, rows of weight 0, and the order of timed samples */
    UNITS = 1 << 14,     /* without it, times are told in nanoseconds */
    LENGTHS = 1 << 15,   /* of timed samples */
    TRACKS = 1 << 16,
    FACTS = 1 << 17,
    EVERYTHING = (1 << 18) - 1
};

const char *describe(const prof_profile *profile, unsigned facets);
/* Fails the test with the first line that differs. */
void assert_same_text(const char *expected, const char *actual, const char *what, uint64_t seed);

#endif

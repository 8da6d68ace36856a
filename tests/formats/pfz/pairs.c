/* Random profiles go through each pair of the core formats, and keep what docs/formats.md says both do. */
#include "models.h"

static const struct format {
    const char *name;
    unsigned keeps;
} formats[] = {
    {"pfz", EVERYTHING},
    {"jfr",
     KINDS | RATES | TIMES | LABELS | LINES | JAVA | TRUNCATION | START | COMMENTS | FRACTIONS | FACTS},
    {"pprof", KINDS | UNITS | LABELS | LINES | FILES | ADDRESSES | START | COMMENTS | FACTS},
    {"collapsed", FRACTIONS},
};

static void check_pair(const struct format *first, const struct format *second, uint64_t seed)
{
    unsigned facets = first->keeps & second->keeps, traits = WITH_SOME_UNTIMED | WITH_NEGATIVES;
    traits |= WITH_LENGTHS | WITH_TRACKS | WITH_FACTS;
    if ((facets & KINDS) && seed % 2)
        traits |= WITH_ODD_COLUMNS | WITH_MIXED_RATES;
    if ((facets & FRACTIONS) || ((facets & KINDS) && seed % 3 == 0))
        traits |= WITH_FRACTIONS;
    /* A format without fractions multiplies them out, and adds a comment that says so. */
    if ((traits & WITH_FRACTIONS) && !(facets & FRACTIONS))
        facets &= ~(unsigned)COMMENTS;

    prof_profile *model = random_model(seed, traits, 12);
    const struct column *columns = model->kinds.items[0]->columns;
    model->header.default_column = columns[columns[PROF_TOTAL].present ? PROF_TOTAL : PROF_COUNT].name;
    prof_buffer one = write_profile(model, OPTIONS(.format = first->name, .labels = "all"));
    prof_buffer two =
        convert(buffer_input(one), OPTIONS(.format = second->name, .labels = "all", .strict = true));
    const prof_profile *back = read_profile(buffer_input(two), OPTIONS(.strict = true));
    char pair[40];
    snprintf(pair, sizeof pair, "%s to %s", first->name, second->name);
    assert_same_text(describe(model, facets), describe(back, facets), pair, seed);
}

static void each_pair_keeps_what_both_formats_do(void **state)
{
    for (uint64_t seed = 0; seed < 60; seed++)
        for (size_t first = 0; first < COUNT_OF(formats); first++)
            for (size_t second = 0; second < COUNT_OF(formats); second++)
                check_pair(&formats[first], &formats[second], seed);
}

RUN_TESTS(TEST(each_pair_keeps_what_both_formats_do))

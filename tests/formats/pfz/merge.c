/* prof_merge gives the same however its inputs are grouped. */
#include "models.h"

/* NULL if either is, or if they cannot be merged. */
static prof_profile *merged(prof_profile *first, const prof_profile *second)
{
    warnings[0] = '\0';
    if (!first || !second || prof_merge(first, second, NULL) != PROF_OK)
        return NULL;
    assert_int_equal(prof_validate(first, NULL), PROF_OK);
    /* Allocations state no rate. Theirs is judged from means, with a tolerance, so the grouping can tip it.
     */
    struct kind *alloc = model_find_kind(first, span_of("alloc"));
    if (alloc)
        alloc->mixed_rates = false;
    /* The flag says that counts mislead, so it means nothing once the counts are gone. */
    for (size_t i = 0; i < first->kinds.count; i++)
        first->kinds.items[i]->mixed_rates &= first->kinds.items[i]->columns[PROF_COUNT].present;
    return first;
}

static void check_grouping(unsigned traits, unsigned facets)
{
    size_t compared = 0;
    for (uint64_t seed = 0; seed < 300; seed += 3) {
        prof_profile *a[2], *b[2], *c[2];
        for (size_t i = 0; i < 2; i++) {
            a[i] = random_model(seed, traits, 6);
            b[i] = random_model(seed + 1, traits, 6);
            c[i] = random_model(seed % 2 ? seed : seed + 2, traits, 6);
        }
        const prof_profile *left = merged(merged(a[0], b[0]), c[0]),
                           *right = merged(a[1], merged(b[1], c[1]));
        assert_int_equal(!left, !right);
        if (left)
            assert_same_text(describe(left, facets), describe(right, facets), "grouping", seed);
        compared += left != NULL;
    }
    assert_true(compared > 50);
}

/* The comments tell of unlike rates and of losses as these are met, so they can differ. */
static void merging_is_associative(void **state)
{
    check_grouping(WITH_NEGATIVES | WITH_FRACTIONS, EVERYTHING & ~COMMENTS);
}

/* Here the order of the columns can differ too. */
static void so_is_merging_unlike_columns_and_times(void **state)
{
    check_grouping(WITH_ALL & ~(WITH_EXTREMES | WITH_TRACKS), EVERYTHING & ~(COMMENTS | HEADER));
}

static void the_order_of_inputs_changes_no_sample(void **state)
{
    unsigned traits = WITH_NEGATIVES | WITH_FRACTIONS | WITH_SOME_UNTIMED;
    unsigned facets = EVERYTHING & ~(COMMENTS | HEADER | EVERY_BIT | ADDRESSES);
    for (uint64_t seed = 0; seed < 100; seed += 2) {
        const prof_profile *forth = merged(random_model(seed, traits, 8), random_model(seed + 1, traits, 8));
        const prof_profile *back = merged(random_model(seed + 1, traits, 8), random_model(seed, traits, 8));
        assert_same_text(describe(forth, facets), describe(back, facets), "order", seed);
    }
}

RUN_TESTS(TEST(merging_is_associative), TEST(so_is_merging_unlike_columns_and_times),
          TEST(the_order_of_inputs_changes_no_sample))

#include "profiles.h"

static void collapsed_text_has_two_counts_with_the_base_scaled(void **state)
{
    prof_profile *diff = diff_of("m;a 900\nm;gone 100", "m;a 90\nm;new 10");
    assert_string_equal(TEXT_OF(diff, "collapsed"), "m;a 90 90\nm;gone 10 0\nm;new 0 10\n");
    assert_string_equal(TEXT_OF(diff, "collapsed", .no_scale = true),
                        "m;a 900 90\nm;gone 100 0\nm;new 0 10\n");
}

static void scaling_loses_no_weight_to_rounding(void **state)
{
    for (uint64_t seed = 0; seed < 30; seed++) {
        uint64_t random = seed;
        const char *base = random_lines(&random, 200);
        char *rest = (char *)TEXT_OF(diff_of(base, "f1 7\nf2;f3 30"), "collapsed");
        long sum = 0;
        for (char *line; *(line = strsep(&rest, "\n"));)
            sum += strtol(strchr(line, ' '), NULL, 10);
        assert_int_equal(sum, 37);
    }
}

static void only_kinds_that_both_have_are_compared(void **state)
{
    prof_profile *base = add_lines(profile_of("a 1"), "wall", 10, NULL, "a 2");
    prof_profile *changed = add_lines(own_profile(prof_profile_new(context)), "wall", 10, NULL, "a 3");
    add_lines(changed, "lock", 10, NULL, "a 4");
    assert_int_equal(prof_diff(base, changed, NULL), PROF_OK);
    prof_info info = {.size = sizeof info};
    prof_get_info(base, &info);
    assert_int_equal(info.kinds, 1);
    assert_string_equal(info.skipped, "cpu, lock");
    assert_string_equal(TEXT_OF(base, "collapsed", .no_scale = true), "a 2 3\n");
}

static void sides_that_cannot_be_compared_are_refused(void **state)
{
    prof_error error;
    prof_profile *wall = add_lines(own_profile(prof_profile_new(context)), "wall", 10, NULL, "a 3");
    assert_int_equal(prof_diff(profile_of("a 1"), wall, &error), PROF_ERR_EMPTY);
    assert_contains(error.message, "the base has cpu, and the new profile wall");
    assert_int_equal(prof_diff(profile_of("a 1"), diff_of("a 1", "a 2"), &error), PROF_ERR_UNSUPPORTED);
    assert_contains(error.message, "a comparison already");
    assert_int_equal(prof_diff(wall, wall, &error), PROF_ERR_USAGE);
}

RUN_TESTS(TEST(collapsed_text_has_two_counts_with_the_base_scaled), TEST(scaling_loses_no_weight_to_rounding),
          TEST(only_kinds_that_both_have_are_compared), TEST(sides_that_cannot_be_compared_are_refused))

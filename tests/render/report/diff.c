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

static prof_profile *read_diff(prof_input base, prof_input changed, const prof_options *options)
{
    prof_profile *diff;
    assert_int_equal(prof_read_diff(context, (prof_input[]){base, changed}, 1, 2, options, &diff, NULL),
                     PROF_OK);
    return own_profile(diff);
}

static prof_input stored(const prof_profile *profile)
{
    return buffer_input(write_profile(profile, OPTIONS(.format = "pfz")));
}

static void one_weight_is_of_a_kind_that_both_have(void **state)
{
    prof_input base = stored(add_lines(profile_of("a 1"), "wall", 10, NULL, "a 2"));
    prof_input changed = stored(add_lines(own_profile(prof_profile_new(context)), "wall", 10, NULL, "a 3"));
    prof_profile *diff = read_diff(base, changed, OPTIONS(.format = "collapsed"));
    assert_string_equal(TEXT_OF(diff, "collapsed", .no_scale = true), "a 2 3\n");
}

static void a_recording_equals_its_pprof_form_without_hidden_frames(void **state)
{
    prof_input recording = prof_input_path("tests/data/jfr/jdk17.jfr.zst");
    prof_input pprof = buffer_input(convert(recording, OPTIONS(.format = "pprof")));
    char *rest = (char *)TEXT_OF(read_diff(pprof, recording, OPTIONS(.format = "collapsed")), "collapsed");
    assert_null(strstr(rest, "$$Lambda"));
    assert_contains(rest, "Workload.descend;");
    for (char *line; *(line = strsep(&rest, "\n"));) {
        char *counts = strchr(line, ' ');
        long base = strtol(counts, &counts, 10);
        assert_int_equal(base, strtol(counts, NULL, 10));
    }
    prof_profile *kept = read_diff(pprof, recording, OPTIONS(.format = "collapsed", .keep_hidden = true));
    assert_contains(TEXT_OF(kept, "collapsed"), "$$Lambda");
}

static void pools_are_compared_where_both_sides_have_them(void **state)
{
    prof_input threads = prof_input_path("tests/data/jfr/jdk17.jfr.zst");
    const prof_options *options = OPTIONS(.format = "top");
    assert_contains(TEXT_OF(read_diff(threads, threads, options), "top"), "thread pools");
    assert_null(
        strstr(TEXT_OF(read_diff(stored(profile_of("a 1")), threads, options), "top"), "thread pools"));
}

static void truncation_is_marked_where_both_sides_can_tell_it(void **state)
{
    prof_input recording = prof_input_path("examples/recording.jfr");
    const prof_options *options[] = {OPTIONS(.format = "pfz"),
                                     OPTIONS(.format = "pprof", .mark_truncated = true),
                                     OPTIONS(.format = "pprof")};
    for (size_t i = 0; i < 3; i++) {
        prof_input other = buffer_input(convert(recording, options[i]));
        prof_profile *diff = read_diff(recording, other, OPTIONS(.format = "top"));
        assert_contains(TEXT_OF(diff, "top"), "by self cpu\n  none\n");
        assert_int_equal(strstr(TEXT_OF(diff, "collapsed"), "[truncated];") != NULL, i < 2);
        assert_int_equal(strstr(TEXT_OF(diff, "top"), "so none is marked") != NULL, i == 2);
    }
    prof_input pprof = buffer_input(convert(recording, options[2]));
    assert_contains(TEXT_OF(read_diff(pprof, recording, OPTIONS(.mark_truncated = true)), "collapsed"),
                    "[truncated];");
    assert_string_equal(warnings, "");
}

static void two_spans_of_one_recording_are_compared(void **state)
{
    prof_profile *profile = own_profile(prof_profile_new(context)), *diff;
    const int64_t start = 1700000000000000000, tick = 10000000;
    prof_set_time(profile, start, 1000 * tick);
    size_t cpu = prof_add_kind(profile, "cpu", NULL, 0), lock = prof_add_kind(profile, "lock", NULL, 0);
    for (int64_t i = 0; i < 1000; i++) {
        prof_sample sample = {
            add_stack(profile, i >= 500 && i % 2 ? "m;retry" : "m;serve"), 0, {1}, start + i * tick + 1};
        assert_int_equal(prof_add_sample(profile, i < 900 ? cpu : lock, &sample, NULL), PROF_OK);
    }
    prof_input input = stored(profile);
    prof_options *options = OPTIONS(.format = "top", .base_to = "5s", .from = "5s");
    assert_int_equal(prof_read_diff(context, &input, 1, 1, options, &diff, NULL), PROF_OK);
    assert_contains(write_profile(own_profile(diff), options).data,
                    "retry gained 50 points of cpu.\nIn all, cpu went from 500 to 400");
    options->kinds = "lock";
    assert_int_equal(prof_read_diff(context, &input, 1, 1, options, &diff, NULL), PROF_OK);
    assert_contains(write_profile(own_profile(diff), options).data, "In all, lock went from 0 to 100.\n");
    assert_int_equal(prof_read_diff(context, (prof_input[]){input, input}, 1, 2, options, &diff, NULL),
                     PROF_ERR_USAGE);
}

RUN_TESTS(TEST(two_spans_of_one_recording_are_compared), TEST(one_weight_is_of_a_kind_that_both_have),
          TEST(a_recording_equals_its_pprof_form_without_hidden_frames),
          TEST(pools_are_compared_where_both_sides_have_them),
          TEST(collapsed_text_has_two_counts_with_the_base_scaled), TEST(scaling_loses_no_weight_to_rounding),
          TEST(only_kinds_that_both_have_are_compared), TEST(sides_that_cannot_be_compared_are_refused),
          TEST(truncation_is_marked_where_both_sides_can_tell_it))

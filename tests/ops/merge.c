#include "support.h"

static prof_input one_sample(const char *kind, const char *unit, int64_t period, int64_t count, int64_t total)
{
    prof_profile *profile = own_profile(prof_profile_new(context));
    prof_sample sample = {add_stack(profile, "a;b"), 0, {count, total}};
    prof_add_sample(profile, prof_add_kind(profile, kind, unit, period), &sample, NULL);
    return buffer_input(write_profile(profile, OPTIONS(.format = "pprof")));
}

static prof_profile *merged(prof_input first, prof_input second, const prof_options *options)
{
    prof_profile *profile;
    prof_error error;
    if (prof_read(context, (prof_input[]){first, second}, 2, options, &profile, &error) != PROF_OK)
        fail_msg("%s", error.message);
    return own_profile(profile);
}

static void units_are_reconciled(void **state)
{
    prof_input micros = one_sample("cpu", "microseconds", 1000, 2, 2000),
               nanos = one_sample("cpu", "nanoseconds", 1000000, 3, 3000000);
    for (int turn = 0; turn < 2; turn++) {
        prof_kind cpu = kind_named(merged(turn ? micros : nanos, turn ? nanos : micros, NULL), "cpu");
        assert_string_equal(cpu.columns[PROF_TOTAL].unit, "nanoseconds");
        assert_int_equal(cpu.columns[PROF_TOTAL].sum, 5000000);
        assert_int_equal(cpu.columns[PROF_COUNT].sum, 5);
        assert_int_equal(cpu.period, 1000000);
    }
    prof_profile *none;
    prof_input unlike[] = {nanos, one_sample("cpu", "bytes", 0, 1, 1)};
    assert_int_equal(prof_read(context, unlike, 2, NULL, &none, NULL), PROF_ERR_UNSUPPORTED);
}

static void counts_at_different_rates_give_way_to_the_total(void **state)
{
    const prof_options *text = OPTIONS(.format = "collapsed");
    prof_input fast = one_sample("cpu", "nanoseconds", 1, 10, 10),
               slow = one_sample("cpu", "nanoseconds", 10, 1, 10);
    assert_string_equal(write_profile(merged(slow, slow, text), text).data, "a;b 2\n");
    assert_string_equal(write_profile(merged(fast, slow, text), text).data, "a;b 20\n");
    assert_string_equal(
        collapse(buffer_input(write_profile(merged(fast, slow, NULL), OPTIONS(.format = "pb.gz"))), NULL),
        "a;b 20\n");
}

static void unlike_kinds_are_never_added(void **state)
{
    const prof_options *text = OPTIONS(.format = "collapsed");
    prof_input cpu = one_sample("cpu", NULL, 0, 3, 0);
    assert_string_equal(write_profile(merged(text_input("a;b 100\n"), cpu, text), text).data, "a;b 3\n");
    assert_contains(warnings, "no cpu samples");
    assert_string_equal(
        write_profile(merged(text_input("a;b 100\n"), cpu, OPTIONS(.as_kind = "cpu")), text).data,
        "a;b 103\n");
}

static void unlike_kinds_stay_apart_in_formats_with_columns(void **state)
{
    static const char *const formats[] = {"pprof", "otlp"};
    for (size_t i = 0; i < 2; i++) {
        prof_profile *profile =
            merged(text_input("x 1.5\n"), one_sample("cpu", "nanoseconds", 5, 2, 10), NULL);
        prof_input written = buffer_input(write_profile(profile, OPTIONS(.format = formats[i])));
        assert_string_equal(collapse(written, NULL), "a;b 2\n");
        assert_string_equal(collapse(written, OPTIONS(.kinds = "other")), "x 1.5\n");
    }
}

static void a_total_that_one_input_lacks_is_dropped_aloud(void **state)
{
    prof_kind cpu = kind_named(
        merged(one_sample("cpu", "nanoseconds", 5, 2, 10), one_sample("cpu", NULL, 0, 3, 0), NULL), "cpu");
    assert_null(cpu.columns[PROF_TOTAL].name);
    assert_int_equal(cpu.columns[PROF_COUNT].sum, 5);
    assert_contains(warnings, "no total for cpu");
}

static void a_sum_past_64_bits_is_an_error(void **state)
{
    prof_input inputs[] = {one_sample("cpu", NULL, 0, INT64_MAX, 0), one_sample("cpu", NULL, 0, 1, 0)};
    prof_profile *none;
    assert_int_equal(prof_read(context, inputs, 2, NULL, &none, NULL), PROF_ERR_OVERFLOW);
}

static void a_merge_has_pools_for_threads_and_one_spelling_for_each_lambda(void **state)
{
    prof_input old = prof_input_path("tests/data/jfr/jdk17.jfr.zst"),
               new = prof_input_path("examples/recording.jfr");
    const prof_options *pprof = OPTIONS(.format = "pprof");
    prof_input both = buffer_input(write_profile(merged(old, new, pprof), pprof));
    const char *text =
        collapse(both, OPTIONS(.kinds = "lock", .roots = "pool,thread", .names = PROF_NAMES_RAW));
    assert_contains(text, "monitor;[no_thread];java/lang/Thread.run;");
    for (const char *at = text; (at = strstr(at, "$$Lambda")); at++)
        assert_memory_equal(at, "$$Lambda.run;", 13);
}

static void names_are_the_same_however_many_inputs_there_are(void **state)
{
    /* A recording would count only once, however often it is named. */
    prof_buffer archive = convert(prof_input_path("tests/data/jfr/jdk17.jfr.zst"), OPTIONS(.format = "pfz"));
    prof_input inputs[9];
    for (size_t i = 0; i < 9; i++)
        inputs[i] = buffer_input(archive);
    const prof_options *options = OPTIONS(.format = "collapsed", .kinds = "alloc", .roots = "pool,thread");
    prof_profile *all, *one = read_profile(inputs[0], options),
                       *each = own_profile(prof_profile_new(context));
    assert_int_equal(prof_read(context, inputs, 9, options, &all, NULL), PROF_OK);
    for (size_t i = 0; i < 9; i++)
        assert_int_equal(prof_merge(each, one, NULL), PROF_OK);
    assert_string_equal(write_profile(own_profile(all), options).data, write_profile(each, options).data);
}

static void the_input_without_times_is_the_one_that_is_named(void **state)
{
    prof_input timed = prof_input_path("examples/recording.jfr"),
               untimed = one_sample("cpu", "nanoseconds", 5, 2, 10);
    untimed.name = "sums.pb";
    for (int turn = 0; turn < 2; turn++) {
        prof_input inputs[] = {turn ? timed : untimed, turn ? untimed : timed};
        prof_profile *none;
        prof_error error;
        assert_int_equal(prof_read(context, inputs, 2, OPTIONS(.from = "100"), &none, &error),
                         PROF_ERR_UNSUPPORTED);
        assert_contains(error.message, "sums.pb: `from` and `to` need times");
        assert_null(strstr(warnings, "recording.jfr"));
    }
    prof_profile *alloc = merged(untimed, timed, OPTIONS(.from = "100", .kinds = "alloc"));
    assert_true(kind_named(alloc, "alloc").rows);
}

RUN_TESTS(TEST(names_are_the_same_however_many_inputs_there_are), TEST(units_are_reconciled),
          TEST(counts_at_different_rates_give_way_to_the_total), TEST(unlike_kinds_are_never_added),
          TEST(unlike_kinds_stay_apart_in_formats_with_columns),
          TEST(a_total_that_one_input_lacks_is_dropped_aloud), TEST(a_sum_past_64_bits_is_an_error),
          TEST(a_merge_has_pools_for_threads_and_one_spelling_for_each_lambda),
          TEST(the_input_without_times_is_the_one_that_is_named))

/* Figures for each operation, from JMH's result. tests/systems holds them to a real benchmark. */
#include "support.h"

#include <stdio.h>
#include <stdlib.h>

#define SMALL "out/a.B.c-Throughput-p-x_2Fy+z"
#define LARGE "out/a.B.c-AverageTime-p-2"

#define RESULT_OF(mode, threads, parameter, unit, data)                                                      \
    "{\"jmhVersion\": \"1.37\", \"benchmark\": \"a.B.c\", \"mode\": \"" mode "\", \"threads\": " threads     \
    ", \"measurementTime\": \"500 ms\", \"params\": {\"p\": \"" parameter                                    \
    "\"}, \"primaryMetric\": {\"scoreError\": "                                                              \
    "\"NaN\", \"scoreUnit\": \"" unit "\", " data "}}"
/* The first has 4,000 operations in its first fork and 1,000 in its last. The second has 200. */
#define OF_SMALL RESULT_OF("thrpt", "1", "x/y z", "ops/ms", "\"rawData\": [[4.0, 4.0], [0.5, 1.5]]")
#define OF_LARGE RESULT_OF("avgt", "2", "2", "us/op", "\"rawData\": [[1.0E4, 1.0E4]]")
#define RESULT "[" OF_SMALL ",\n" OF_LARGE "]"

static void save_text(const char *name, const char *text)
{
    save_file(name, text, strlen(text));
}

static void save_summary(const char *name, long in_a, long in_b)
{
    char text[400];
    snprintf(text, sizeof text,
             "--- Execution profile ---\nTotal samples       : 20000\n\n--- %ld bytes (1%%), 10000 samples\n "
             " [ 0] a\n  [ 1] m\n\n"
             "--- %ld bytes (1%%), 10000 samples\n  [ 0] b\n  [ 1] m\n",
             in_a, in_b);
    save_text(name, text);
}

/* The smaller trial allocates more in all, and less for each operation: 100 and 100 bytes, against 100 and
 * 500. */
static void save_trials(void)
{
    save_summary(SMALL "/summary-alloc.txt", 100000, 100000);
    save_summary(LARGE "/summary-alloc.txt", 20000, 100000);
    save_text("out/result.json", RESULT);
}

static prof_input folder(const char *name)
{
    return prof_input_path(scratch_path(name));
}

static const char *report_of(prof_input input, const char *format)
{
    return convert(input, OPTIONS(.format = format)).data;
}

static const char *comparison(prof_input base, prof_input changed, const prof_options *options)
{
    const prof_input inputs[] = {base, changed};
    prof_profile *diff;
    assert_int_equal(prof_read_diff(context, inputs, 1, 2, options, &diff, NULL), PROF_OK);
    return write_profile(own_profile(diff), options).data;
}

/* A trial of 200 operations, converted to JFR. */
static prof_buffer stored_recording(void)
{
    prof_buffer recording = load_file("examples/recording.jfr");
    save_file(LARGE "/profile.jfr", recording.data, recording.length);
    save_text("out/result.json", RESULT);
    return convert(folder(LARGE), OPTIONS(.format = "jfr"));
}

static void a_trial_has_the_operations_of_its_last_fork(void **state)
{
    save_trials();
    assert_contains(report_of(folder(SMALL), "json"), "\"operations\": 1000");
    assert_contains(report_of(folder(LARGE), "top"), "For each operation, by JMH's result: alloc 600 B.");
    assert_contains(report_of(folder(LARGE), "top"), "500 B  97.7 KiB  83.3%");
    prof_buffer stored = convert(folder(LARGE), OPTIONS(.format = "pfz"));
    assert_contains(report_of(buffer_input(stored), "markdown"), "600 B");
    assert_string_equal(warnings, "");
}

static void forks_have_the_operations_of_all(void **state)
{
    save_trials();
    save_summary(SMALL "/summary-alloc.71.txt", 400000, 400000);
    save_summary(SMALL "/summary-alloc.72.txt", 100000, 100000);
    assert_contains(report_of(folder(SMALL), "top"), "alloc 200 B.");
    const char *const one_fork[] = {"source=.*71.*", NULL};
    assert_null(
        strstr(convert(folder(SMALL), OPTIONS(.format = "json", .where = one_fork)).data, "\"operations\""));
}

static void trials_stand_side_by_side_and_do_not_add_up(void **state)
{
    save_trials();
    const char *report = report_of(folder("out"), "top");
    assert_contains(report, "Self alloc for each operation in each source\n        #1        #2  function\n  "
                            "   100 B     500 B  b\n     100 B     100 B  a\n");
    assert_null(strstr(report, "For each operation"));
    assert_string_equal(warnings, "");
}

static void trials_that_are_named_one_by_one_share_the_result_beside_them(void **state)
{
    save_trials();
    const prof_input inputs[] = {folder(SMALL), folder(LARGE)};
    const prof_options *options = OPTIONS(.format = "top");
    prof_profile *profile;
    assert_int_equal(prof_read(context, inputs, 2, options, &profile, NULL), PROF_OK);
    assert_contains(write_profile(own_profile(profile), options).data, "500 B  b\n");
}

static void trials_are_compared_for_each_operation(void **state)
{
    save_trials();
    const char *report = comparison(folder(SMALL), folder(LARGE), OPTIONS(.format = "top"));
    assert_contains(report, "b gained 200 points of alloc for each operation.");
    assert_contains(report, "from 200 B to 600 B for each operation: +200.0%");
    assert_string_equal(
        comparison(folder(SMALL), folder(LARGE), OPTIONS(.format = "collapsed", .weight = PROF_WEIGHT_TOTAL)),
        "m;a 20000 20000\nm;b 20000 100000\n");
    assert_contains(comparison(folder(SMALL), folder(LARGE), OPTIONS(.format = "top", .no_scale = true)),
                    "-40.0%");
    assert_contains(comparison(folder(SMALL), folder(LARGE "/summary-alloc.txt"),
                               OPTIONS(.format = "top", .as_kind = "alloc")),
                    "b gained 33.3 points of");
}

static void an_operation_that_outlasts_its_iteration_counts_whole(void **state)
{
    save_summary("out/a.B.c-SampleTime-p-1/summary-alloc.txt", 3000, 3000);
    save_text("out/a.json", "[" RESULT_OF("sample", "1", "1", "s/op",
                                          "\"rawDataHistogram\": [[[[2.0, 1]], [[0.2, 1], [0.4, 1]]]]") "]");
    assert_contains(report_of(folder("out"), "json"), "\"operations\": 3");
}

static void what_is_not_known_is_not_made_up(void **state)
{
    save_trials();
    save_summary("other/summary-alloc.txt", 1, 1);
    const prof_input mixed[] = {folder(SMALL), folder("other")};
    prof_profile *merged;
    assert_int_equal(prof_read(context, mixed, 2, NULL, &merged, NULL), PROF_OK);
    assert_null(strstr(write_profile(own_profile(merged), OPTIONS(.format = "json")).data, "\"operations\""));

    save_text("out/older.json", "[" RESULT_OF("avgt", "2", "2", "us/op", "\"rawData\": [[7.0]]") "]");
    assert_null(strstr(report_of(folder(LARGE), "json"), "\"operations\""));
    assert_contains(warnings, "has several results");
    save_text(LARGE "/own.json", RESULT);
    assert_contains(report_of(folder(LARGE), "json"), "\"operations\": 200");
}

static void a_recording_that_is_too_short_is_of_another_run(void **state)
{
    prof_buffer recording = load_file("examples/recording.jfr");
    save_file(LARGE "/profile.jfr", recording.data, recording.length);
    save_text("out/result.json", "[{\"jmhVersion\": \"1.37\", \"benchmark\": \"a.B.c\", \"mode\": \"avgt\", "
                                 "\"threads\": 1, \"params\": {\"p\": \"2\"},"
                                 "\"measurementTime\": \"10 min\", \"primaryMetric\": {\"scoreUnit\": "
                                 "\"s/op\", \"rawData\": [[1]]}}]");
    assert_null(strstr(report_of(folder("out"), "json"), "\"operations\""));
    assert_contains(warnings, "of another run");
}

static void a_damaged_result_costs_only_the_operations(void **state)
{
    save_trials();
    for (size_t length = strlen("[{\"jmhVersion\": "); length < strlen(RESULT); length++) {
        save_file("out/result.json", RESULT, length);
        *warnings = '\0';
        const char *report = report_of(folder(SMALL), "json");
        assert_contains(report, "\"value\": 200000");
        assert_null(strstr(report, "\"operations\""));
        assert_contains(warnings, "result.json");
    }
}

static void a_cut_does_not_have_the_operations_of_the_whole(void **state)
{
    prof_input whole = buffer_input(stored_recording());
    prof_buffer copy = output_of(whole, OPTIONS(.format = "jfr", .events = "all"));
    assert_contains(report_of(buffer_input(copy), "json"), "\"operations\": 200");
    prof_buffer cut = output_of(whole, OPTIONS(.format = "jfr", .events = "all", .from = "500ms"));
    assert_null(strstr(report_of(buffer_input(cut), "json"), "\"operations\""));
}

static void a_recording_that_is_joined_to_another_has_no_operations(void **state)
{
    prof_buffer own_part = stored_recording(), other = load_file("tests/faults/data/jfr/jdk17-cpu.jfr");
    char *both = own(malloc(own_part.length + other.length));
    memcpy(both, own_part.data, own_part.length);
    memcpy(both + own_part.length, other.data, other.length);
    assert_null(
        strstr(report_of(prof_input_memory(both, own_part.length + other.length), "json"), "\"operations\""));
}

static void a_fork_without_samples_of_a_kind_still_did_operations(void **state)
{
    prof_buffer with_locks = load_file("examples/recording.jfr"),
                without = load_file("tests/faults/data/jfr/jdk17-cpu.jfr");
    save_file(LARGE "/jfr-cpu.71.jfr", with_locks.data, with_locks.length);
    save_file(LARGE "/jfr-cpu.72.jfr", without.data, without.length);
    save_text("out/result.json", "[{\"jmhVersion\": \"1.37\", \"benchmark\": \"a.B.c\", \"mode\": \"avgt\", "
                                 "\"threads\": 1, \"params\": {\"p\": \"2\"},"
                                 "\"measurementTime\": \"1 ms\", \"primaryMetric\": {\"scoreUnit\": "
                                 "\"us/op\", \"rawData\": [[1], [1]]}}]");
    assert_contains(convert(folder(LARGE), OPTIONS(.format = "json", .kinds = "lock")).data,
                    "\"operations\": 2000");
}

static void a_stored_count_is_not_added_to_that_of_the_result(void **state)
{
    prof_buffer stored = stored_recording();
    save_file(LARGE "/profile.jfr", stored.data, stored.length);
    assert_contains(report_of(folder(LARGE), "json"), "\"operations\": 200");
}

static void results_must_agree_on_every_fork(void **state)
{
    save_trials();
    save_text("out/older.json",
              "[" RESULT_OF("thrpt", "1", "x/y z", "ops/ms", "\"rawData\": [[9.0, 9.0], [0.5, 1.5]]") "]");
    save_summary(SMALL "/summary-alloc.71.txt", 400000, 400000);
    assert_null(strstr(report_of(folder(SMALL), "json"), "\"operations\""));
    assert_contains(warnings, "has several results");
}

static void operations_are_not_lost_without_cause(void **state)
{
    save_trials();
    assert_contains(report_of(folder(LARGE "/."), "json"), "\"operations\": 200");
    const char *const other_label[] = {"source_file=", NULL};
    assert_contains(convert(folder(LARGE), OPTIONS(.format = "json", .where = other_label)).data,
                    "\"operations\": 200");
}

static void a_counter_can_fall_in_all_and_grow_for_each_operation(void **state)
{
    save_trials();
    save_text(SMALL "/summary-cycles.txt", "--- Execution profile ---\nTotal samples       : 500\n\n"
                                           "--- 2000 cycles (100%), 500 samples\n  [ 0] a\n");
    save_text(LARGE "/summary-cycles.txt", "--- Execution profile ---\nTotal samples       : 500\n\n"
                                           "--- 1000 cycles (100%), 500 samples\n  [ 0] a\n");
    assert_contains(comparison(folder(SMALL), folder(LARGE), OPTIONS(.format = "markdown")),
                    "went from 2,000 to 1,000; for each operation: +150.0%.");
}

RUN_TESTS(TEST(a_trial_has_the_operations_of_its_last_fork), TEST(forks_have_the_operations_of_all),
          TEST(trials_stand_side_by_side_and_do_not_add_up),
          TEST(trials_that_are_named_one_by_one_share_the_result_beside_them),
          TEST(trials_are_compared_for_each_operation),
          TEST(an_operation_that_outlasts_its_iteration_counts_whole), TEST(what_is_not_known_is_not_made_up),
          TEST(a_recording_that_is_too_short_is_of_another_run),
          TEST(a_damaged_result_costs_only_the_operations),
          TEST(a_cut_does_not_have_the_operations_of_the_whole),
          TEST(a_recording_that_is_joined_to_another_has_no_operations),
          TEST(a_fork_without_samples_of_a_kind_still_did_operations),
          TEST(a_stored_count_is_not_added_to_that_of_the_result), TEST(results_must_agree_on_every_fork),
          TEST(operations_are_not_lost_without_cause),
          TEST(a_counter_can_fall_in_all_and_grow_for_each_operation))

/* tests/data/jmh has two outputs of one trial of real/Trials.java, which took 91 samples. */
#include "support.h"

#define COLLAPSED "tests/data/jmh/collapsed-cpu.csv"
#define SUMMARY "tests/data/jmh/summary-cpu.txt"
#define RECORDING "tests/data/jfr/asprof-multichunk.jfr.zst"
#define FIRST "out/a.B.c-Throughput-p-50%s+%n/"
#define SECOND "out/a.B.c-Throughput-p-x_2Fy z/"

static void save_copy(const char *name, const char *original)
{
    prof_buffer content = load_file(original);
    save_file(name, content.data, content.length);
}

static void save_text(const char *name, const char *text)
{
    save_file(name, text, strlen(text));
}

static const char *results(const prof_options *options)
{
    return collapse(prof_input_path(scratch_path("out")), options);
}

static void the_summary_has_the_stacks_of_the_collapsed_file(void **state)
{
    assert_string_equal(
        collapse(prof_input_path(SUMMARY), OPTIONS(.simple = true, .depth = 1, .weight = PROF_WEIGHT_COUNT)),
        "Trials.planted 90\nirqentry_exit 1\n");
    assert_int_equal(kind_named(read_profile(prof_input_path(SUMMARY), NULL), "time").columns[PROF_TOTAL].sum,
                     899594764 + 10994582);
    assert_string_equal(warnings, "");
}

static void a_summary_says_what_it_lacks(void **state)
{
    const char *text = "--- Execution profile ---\nTotal samples       : 5\n\n"
                       "--- 64 bytes (80.00%), 1 sample\n  [ 0] byte[]\n  [ 1] a.B.c\n";
    assert_string_equal(collapse(text_input(text), OPTIONS(.weight = PROF_WEIGHT_TOTAL)),
                        "a.B.c;byte[] 64\n");
    assert_contains(warnings, "only 1 of its 5 samples");
    assert_int_equal(
        read_error(text_input("--- Execution profile ---\n--- 1 ns (1%), 1 sample\n[ 1] a\n"), NULL).line, 3);
}

static void the_richest_output_stands_for_the_trial(void **state)
{
    save_text(FIRST "flame-cpu-forward.html", "<!DOCTYPE html>\n<script>function treeView() {}</script>\n");
    save_text(FIRST "tree-cpu.html", "<!DOCTYPE html>\n<script>function treeView() {} </script>\n");
    save_copy(FIRST "summary-cpu.txt", SUMMARY);
    assert_contains(results(OPTIONS(.kinds = "cpu", .depth = 1)), "bench.Trials.planted 90\n");
    save_copy(FIRST "collapsed-cpu.csv", COLLAPSED);
    assert_string_equal(results(OPTIONS(.kinds = "cpu")), collapse(prof_input_path(COLLAPSED), NULL));
    save_copy(FIRST "jfr-cpu.jfr", RECORDING);
    save_copy(FIRST "profile.jfr", "examples/recording.jfr");
    assert_string_equal(results(NULL), collapse(prof_input_path(RECORDING), NULL));
}

static void forks_add_up_under_their_trial(void **state)
{
    save_text(FIRST "collapsed-cpu.71.csv", "m;a 1\n");
    save_text(FIRST "collapsed-cpu.72.csv", "m;a 2\n");
    save_copy(FIRST "summary-cpu.72.txt", SUMMARY);
    save_text(FIRST "collapsed-cpu.csv", "m;a 2\n");
    save_copy(FIRST "summary-cpu.txt", SUMMARY);
    assert_string_equal(results(OPTIONS(.roots = "source")),
                        "collapsed-cpu.71.csv;m;a 1\ncollapsed-cpu.72.csv;m;a 2\n");
    save_text(SECOND "collapsed-itimer.csv", "m;a 4\n");
    assert_string_equal(results(OPTIONS(.roots = "source")),
                        "a.B.c-Throughput-p-50%s+%n;m;a 3\na.B.c-Throughput-p-x_2Fy z;m;a 4\n");
}

static void outside_a_trial_no_file_is_dropped_for_its_name(void **state)
{
    save_text("out/collapsed-cpu.csv", "m;a 1\n");
    save_text("out/collapsed-cpu.1.csv", "m;a 2\n");
    assert_string_equal(results(OPTIONS(.kinds = "cpu")), "m;a 3\n");
}

static void events_are_never_added_to_each_other(void **state)
{
    save_text(FIRST "collapsed-cpu.csv", "m;a 1\n");
    save_text(FIRST "collapsed-alloc.csv", "m;a 2\n");
    save_text(FIRST "collapsed-cache-misses.csv", "m;a 4\n");
    assert_string_equal(results(NULL), "m;a 1\n");
    assert_string_equal(results(OPTIONS(.kinds = "alloc")), "m;a 2\n");
    assert_string_equal(results(OPTIONS(.kinds = "cache-misses")), "m;a 4\n");
}

RUN_TESTS(TEST(the_summary_has_the_stacks_of_the_collapsed_file), TEST(a_summary_says_what_it_lacks),
          TEST(the_richest_output_stands_for_the_trial), TEST(forks_add_up_under_their_trial),
          TEST(outside_a_trial_no_file_is_dropped_for_its_name), TEST(events_are_never_added_to_each_other))

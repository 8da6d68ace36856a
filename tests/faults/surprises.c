/* The command never does other than what was asked in silence. */
#include "faults.h"

#include <unistd.h>

#define RECORDING "examples/recording.jfr"

static void the_closing_line_says_what_was_left(void **state)
{
    struct run run = RUN(RECORDING, scratch_path("out.txt"));
    assert_int_equal(run.status, 0);
    assert_contains(run.messages,
                    "cpu (205 samples); the input also has wall, alloc, lock (choose with --kind)");
    assert_string_equal(RUN("-q", RECORDING, scratch_path("quiet.txt")).messages, "");
    const char *timeline = RUN(RECORDING, scratch_path("out.firefox.json")).messages;
    assert_contains(timeline, "leaves out wall");
    assert_contains(timeline, "out.firefox.json: cpu (2050000000 nanoseconds)\n");
    const char *events = "a 1 1.0: 100 cycles:\n\t1 f (/a)\n\na 1 2.0: 7 cache-misses:\n\t1 f (/a)\n\n";
    assert_contains(RUN(save_file("perf", events, strlen(events)), "-").messages,
                    "cycles (100 events); the input also has cache-misses (choose with --kind)");
}

static void an_unknown_format_lists_the_known_ones(void **state)
{
    const char *path = scratch_path("out.docx");
    struct run run = RUN(RECORDING, path);
    assert_int_equal(run.status, 2);
    assert_contains(run.messages, "pprof, collapsed, pfz");
    assert_int_equal(access(path, F_OK), -1);
}

static void no_samples_leave_no_file(void **state)
{
    static const char gzip_header[10] = {0x1F, (char)0x8B, 8};
    const char *inputs[] = {save_file("empty", "", 0), save_file("comment", "# nothing\n", 10),
                            save_file("header.pb.gz", gzip_header, sizeof gzip_header)};
    for (size_t i = 0; i < 3; i++) {
        struct run run = RUN(inputs[i], scratch_path("out.html"));
        assert_int_equal(run.status, 1);
        assert_contains(run.messages, i == 2 ? "the gzip data is cut short" : inputs[i]);
        assert_int_equal(count_entries(scratch_path("")), 3);
    }
}

static void a_repeated_flag_adds_to_its_value(void **state)
{
    const char *input = save_file("in", "a 1\nb 2\nc 4\n", 12), *output = scratch_path("out.txt");
    assert_int_equal(RUN("-X", "a", "-X", "b", input, output).status, 0);
    assert_string_equal(load_file(output).data, "c 4\n");
}

static void an_output_like_the_inputs_is_taken_for_one(void **state)
{
    struct run run = RUN(save_file("a.txt", "a 1\n", 4), save_file("b.txt", "b 1\n", 4));
    assert_int_equal(run.status, 1);
    assert_contains(run.messages, "name an output after it");
    assert_null(strstr(run.messages, " -f"));
}

RUN_TESTS(TEST(the_closing_line_says_what_was_left), TEST(an_unknown_format_lists_the_known_ones),
          TEST(no_samples_leave_no_file), TEST(a_repeated_flag_adds_to_its_value),
          TEST(an_output_like_the_inputs_is_taken_for_one))

#include "model/model.h"
#include "support.h"

static prof_input as_jfr(prof_input input)
{
    return buffer_input(convert(input, OPTIONS(.format = "jfr")));
}

static bool has_bytes(prof_input input, const char *text)
{
    return memmem(input.data, input.length, text, strlen(text));
}

static void a_recording_reads_back_with_its_threads_lines_and_times(void **state)
{
    static const char *const files[] = {
        "examples/recording.jfr", "tests/data/jfr/jdk17.jfr.zst", "tests/data/jfr/jdk25-cputime.jfr.zst",
        "tests/data/jfr/asprof-multichunk.jfr.zst", "tests/data/jfr/asprof-live.jfr.zst"};
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        prof_input original = prof_input_path(files[i]), written = as_jfr(original);
        prof_profile *profile = read_profile(original, NULL), *again = read_profile(written, NULL);
        prof_kind kind;
        for (size_t k = 0; prof_get_kind(profile, k, &kind); k++) {
            assert_int_equal(kind_named(again, kind.name).timed_samples, kind.timed_samples);
            const prof_options *view =
                OPTIONS(.kinds = kind.name,
                        .weight = kind.columns[PROF_TOTAL].name ? PROF_WEIGHT_TOTAL : PROF_WEIGHT_COUNT,
                        .thread_roots = true, .roots = "state,os_thread_id", .lines = true, .annotate = true,
                        .mark_truncated = true, .no_hidden = true, .names = PROF_NAMES_RAW);
            assert_string_equal(collapse(written, view), collapse(original, view));
        }
        assert_string_equal(collapse(written, OPTIONS(.from = "300", .to = "-200")),
                            collapse(original, OPTIONS(.from = "300", .to = "-200")));
    }
}

static void ordinary_counts_use_the_stock_event(void **state)
{
    prof_input written = as_jfr(text_input("a.b;c 3\nd 1\n"));
    assert_true(has_bytes(written, "jdk.ExecutionSample"));
    assert_string_equal(warnings, "");
    assert_string_equal(collapse(written, OPTIONS(.kinds = "samples")), "a.b;c 3\nd 1\n");
}

static void what_no_stock_event_holds_uses_ours_and_says_so(void **state)
{
    static const char *const texts[] = {"a 1000000000000\nb 1\n", "a 0.3\nb 0.1\n", "a -2\nb 5\n"};
    for (size_t i = 0; i < 3; i++) {
        warnings[0] = '\0';
        prof_input written = as_jfr(text_input(texts[i]));
        assert_true(written.length < 10000);
        assert_contains(warnings, "profformat.Sample0");
        assert_string_equal(collapse(written, NULL), texts[i]);
    }
}

static void a_sum_is_shared_out_to_the_last_unit(void **state)
{
    prof_profile *profile = own_profile(prof_profile_new(context));
    prof_sample sample = {add_stack(profile, "a"), add_labels(profile, "class=int[][],tenant=x"), {7, 100}};
    prof_add_sample(profile, prof_add_kind(profile, "lock", "microseconds", 0), &sample, NULL);
    prof_input written = buffer_input(write_profile(profile, OPTIONS(.format = "jfr")));
    assert_true(has_bytes(written, "jdk.JavaMonitorEnter") && has_bytes(written, "[[I"));
    assert_string_equal(collapse(written, OPTIONS(.weight = PROF_WEIGHT_TOTAL, .roots = "tenant")),
                        "x;a;int[][] 100000\n");
    assert_string_equal(collapse(written, NULL), "a;int[][] 7\n");
}

static void a_large_recording_takes_several_chunks(void **state)
{
    prof_input written = as_jfr(text_input("a;b 2000000\na;c 1000000\n"));
    assert_non_null(memmem((const char *)written.data + 1, written.length - 1, "FLR", 4));
    assert_string_equal(collapse(written, NULL), "a;b 2000000\na;c 1000000\n");
}

static void a_chain_that_is_too_long_to_spell_out_is_refused_at_once(void **state)
{
    enum { DEPTH = 60000 };
    prof_profile *profile = own_profile(prof_profile_new(context));
    size_t kind = prof_add_kind(profile, "cpu", "nanoseconds", 0);
    prof_id frame = prof_add_named_frame(profile, "f"), stack = 0;
    for (int i = 0; i < DEPTH; i++) {
        stack = stacks_add_leaf(&profile->job, &profile->stacks, stack, frame);
        prof_add_sample(profile, kind, &(prof_sample){.stack = stack, .values = {1, 1}}, NULL);
    }
    prof_buffer written = {0};
    prof_error error;
    assert_int_equal(prof_write(profile, prof_output_memory(&written), OPTIONS(.format = "jfr"), &error),
                     PROF_ERR_LIMIT);
    assert_contains(error.message, "frames");
}

static void only_a_recording_of_ours_is_replaced(void **state)
{
    prof_buffer theirs = load_file("examples/recording.jfr");
    prof_input ours = as_jfr(text_input("a 1\n")), input = text_input("b 1\n");
    char *both = own(malloc(ours.length + theirs.length));
    memcpy(mempcpy(both, ours.data, ours.length), theirs.data, theirs.length);
    const char *paths[] = {save_file("ours.jfr", ours.data, ours.length),
                           save_file("theirs.jfr", theirs.data, theirs.length),
                           save_file("both.jfr", both, ours.length + theirs.length)};
    for (size_t i = 0; i < 3; i++)
        assert_int_equal(prof_convert(context, &input, 1, prof_output_path(paths[i]),
                                      OPTIONS(.replace = true), NULL, NULL),
                         i ? PROF_ERR_EXISTS : PROF_OK);
}

static void a_pprofs_default_weight_survives(void **state)
{
    /* As Go's mutex profile: contentions and delay, no stated default, and one sample of 7 and 100. */
    static const char mutex[] = "\x0A\4\x08\1\x10\2\x0A\4\x08\3\x10\4\x12\4\x12\2\7\x64"
                                "\x32\0\x32\13contentions\x32\5count\x32\5delay\x32\13nanoseconds";
    prof_input input = prof_input_memory(mutex, sizeof mutex - 1);
    assert_string_equal(collapse(input, NULL), "[no_stack] 100\n");
    assert_string_equal(collapse(as_jfr(input), NULL), "[no_stack] 100\n");
    assert_string_equal(collapse(as_jfr(as_jfr(input)), OPTIONS(.kinds = "lock")), "[no_stack] 7\n");
}

RUN_TESTS(TEST(a_recording_reads_back_with_its_threads_lines_and_times),
          TEST(ordinary_counts_use_the_stock_event), TEST(what_no_stock_event_holds_uses_ours_and_says_so),
          TEST(a_sum_is_shared_out_to_the_last_unit), TEST(a_large_recording_takes_several_chunks),
          TEST(a_chain_that_is_too_long_to_spell_out_is_refused_at_once),
          TEST(only_a_recording_of_ours_is_replaced), TEST(a_pprofs_default_weight_survives))

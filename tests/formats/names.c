/* One function has one name, whatever text it came in. */
#include "support.h"

static void what_varies_between_runs_is_no_part_of_a_name(void **state)
{
    static const char *const cases[][2] = {
        {"fib (w.py:2)", "fib (w.py)"},
        {"<module> (<frozen importlib._bootstrap>:1176)", "<module> (<frozen importlib._bootstrap>)"},
        {"block in each - /app/w.rb:12", "block in each - /app/w.rb"},
        {"/app/w.py:fib:2", "/app/w.py:fib"},
        {"JS:*draw /app/a.js:4:2", "JS:draw /app/a.js:4:2"},
        {"I2C/C2I adapters(0xba)@0x00007f03d4640800", "I2C/C2I adapters(0xba)"},
        {"(anonymous main.js:12)", "(anonymous main.js:12)"},
        {"a/B.c:12", "a/B.c:12"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char line[100], expected[100];
        snprintf(line, sizeof line, "%s 1\n", cases[i][0]);
        snprintf(expected, sizeof expected, "%s 1\n", cases[i][1]);
        assert_string_equal(collapse(text_input(line), OPTIONS(.names = PROF_NAMES_STABLE)), expected);
        assert_string_equal(collapse(text_input(line), NULL), line);
    }
    prof_buffer pprof = convert(text_input("fib (w.py:2) 1\nfib (w.py:3) 2\n"), OPTIONS(.format = "pprof"));
    assert_string_equal(collapse(buffer_input(pprof), OPTIONS(.lines = true)),
                        "fib (w.py):2 1\nfib (w.py):3 2\n");
}

static void a_spark_stage_keeps_its_number_except_in_a_comparison(void **state)
{
    const prof_input sides[] = {text_input("s/GeneratedClass$GeneratedIteratorForCodegenStage1.next_0$ 5\n"),
                                text_input("s/GeneratedClass$GeneratedIteratorForCodegenStage2.next_1$ 5\n")};
    assert_string_equal(collapse(sides[0], OPTIONS(.names = PROF_NAMES_STABLE)),
                        "s/GeneratedClass$GeneratedIteratorForCodegenStage1.next$ 5\n");
    prof_profile *diff;
    const prof_options *options = OPTIONS(.format = "collapsed");
    assert_int_equal(prof_read_diff(context, sides, 1, 2, options, &diff, NULL), PROF_OK);
    assert_string_equal(write_profile(own_profile(diff), options).data,
                        "s/GeneratedClass$GeneratedIteratorForCodegenStage.next$ 5 5\n");
}

static void a_closing_semicolon_starts_no_frame(void **state)
{
    assert_string_equal(collapse(text_input("main;work; 3\nmain;work 1\nmain;A.f()La/B; 2\n"), NULL),
                        "main;A.f()La/B| 2\nmain;work 4\n");
    /* The second line is the same as the first for a whole block of bytes. */
    assert_string_equal(collapse(text_input("0123456;89abcde; 1\n0123456;89abcde; 2\n"), NULL),
                        "0123456;89abcde 3\n");
}

static void a_frames_type_says_which_names_are_javas(void **state)
{
    prof_profile *profile = read_profile(
        text_input(
            "a/B.c_[j];a.B.d_[0];a/B.e_[i];sort.part.0_[i];JS:f /a.js:1_[j];a/B.g;java.lang.String_[k] 1\n"),
        NULL);
    const uint32_t expected[] = {
        PROF_FUNCTION_JAVA, PROF_FUNCTION_JAVA | PROF_FUNCTION_DOTTED, PROF_FUNCTION_JAVA, 0, 0, 0, 0};
    prof_id stack, frames[7];
    prof_get_rows(profile, 0, 0, 1, &stack, NULL, NULL, NULL);
    assert_int_equal(prof_get_stack(profile, stack, frames, 7), 7);
    for (size_t i = 0; i < 7; i++)
        assert_int_equal(prof_get_function(profile, prof_get_frame(profile, frames[i]).function).flags,
                         expected[i]);
}

RUN_TESTS(TEST(what_varies_between_runs_is_no_part_of_a_name),
          TEST(a_spark_stage_keeps_its_number_except_in_a_comparison),
          TEST(a_closing_semicolon_starts_no_frame), TEST(a_frames_type_says_which_names_are_javas))

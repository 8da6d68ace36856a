#include "support.h"

#define assert_reads(text, expected, ...)                                                                    \
    assert_string_equal(collapse(text_input(text), OPTIONS(__VA_ARGS__)), expected)

static void equal_stacks_add_up_in_any_order(void **state)
{
    assert_reads("b;c 1\na 2\nb;c 3\nb 0\n", "a 2\nb;c 4\n");
    assert_int_equal(kind_named(read_profile(text_input("a 2\n"), NULL), "samples").columns[PROF_COUNT].sum,
                     2);
}

static void files_are_read_as_people_save_them(void **state)
{
    const char *forms[] = {
        "a;b 1\r\nc 2\r\n",
        "\xEF\xBB\xBF"
        "a;b 1\nc 2",
        "\xEF\xBB\xBF"
        "a;b 1\n\xEF\xBB\xBF"
        "c 2\n",
        "\n\na;b 1 \t\n  \n\r\nc 2\n\n",
        "a;b\t1\nc   2\n",
        "# total 200\n#\na;b 1\n# mode: wall\nc 2\n",
    };
    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++)
        assert_reads(forms[i], "a;b 1\nc 2\n");
    static const char utf16[] = "\xFF\xFE"
                                "a\0;\0b\0 \0"
                                "1\0\r\0\n";
    assert_string_equal(collapse(prof_input_memory(utf16, sizeof utf16), NULL), "a;b 1\n");
    assert_string_equal(warnings, "");
    assert_contains(read_error(text_input("a 1\rb 2\r"), NULL).message, "carriage return");
    assert_contains(read_error(text_input("# cpu\rb 2\r"), NULL).message, "carriage return");
}

static void every_frame_is_kept(void **state)
{
    const char *text = "#include;a;;b 1\n[main tid=7];operator new(unsigned long);-;f (x.py:12) 2\n";
    assert_reads(text, text);
    assert_reads(" 5\na 1\n", "[no_stack] 5\na 1\n");
    assert_reads("main;caf\xE9 2\nmain;caf\xE8 1\n", "main;cafè 1\nmain;café 2\n");
    assert_contains(warnings, "not UTF-8");
}

static void suffixes_become_frame_types(void **state)
{
    const char *text = "a_[0];b_[1];c_[j];d_[i];e_[k];f_[w];g_[x];_[j] 1\n";
    assert_reads(text, text, .annotate = true);
    assert_reads(text, "a;b;c;d;e;f;g_[x];_[j] 1\n");
    assert_reads("a_[j] 1\na_[0] 2\n", "a 3\n");
}

static void descriptors_and_command_lines_keep_their_semicolons(void **state)
{
    assert_reads("m;A.f(Ljava/lang/String;[[ILa/B;)V;g 1\n", "m;A.f(Ljava/lang/String|[[ILa/B|)V;g 1\n");
    assert_reads("A.f()La/B;;g 1\nA.f()La/B; 2\n", "A.f()La/B| 2\nA.f()La/B|;g 1\n");
    assert_reads("A.f(La/B;)La/B;_[j];g 1\n", "A.f(La/B|)La/B|_[j];g 1\n", .annotate = true);
    assert_reads("A.f(La/B;)La/B;g 1\n", "A.f(La/B|)La/B;g 1\n");
    assert_reads("process 7:\"py -c a;b\";f (a.py:1) 1\n", "process 7:\"py -c a|b\";f (a.py:1) 1\n");
    assert_reads("f(Long;g(int) 1\nf(Lock*);g 1\n", "f(Lock*);g 1\nf(Long;g(int) 1\n");
    /* How a line is split does not depend on the line before. */
    assert_reads(
        "a_rather_long_name(La;Lb_that_is_long_too;x 1\na_rather_long_name(La;Lb_that_is_long_too;)V 2\n",
        "a_rather_long_name(La;Lb_that_is_long_too;x 1\na_rather_long_name(La|Lb_that_is_long_too|)V 2\n");
}

static void fractions_and_negatives_are_exact(void **state)
{
    assert_reads("a;b 1.5\na;c -2\n", "a;b 1.5\na;c -2\n");
    assert_reads("a 7\nb 0.1\nb 0.2\nc .125\nd 3.\n", "a 7\nb 0.3\nc 0.125\nd 3\n");
    assert_reads("a 1e3\nb 2.5E-2\nc 1e+2\n", "a 1000\nb 0.025\nc 100\n");
    assert_reads("a 5.000000000000000000000000\nb 0009\n", "a 5\nb 9\n");
    const char *formats[] = {"pprof", "otlp"};
    for (size_t i = 0; i < 2; i++) {
        prof_buffer other = convert(text_input("a 0.3\nb 0.1\n"), OPTIONS(.format = formats[i]));
        assert_string_equal(collapse(buffer_input(other), NULL), "a 0.3\nb 0.1\n");
    }
}

static void too_many_decimals_are_rounded_only_on_request(void **state)
{
    const char *text = "a 0.33333333333333337\nb 1000\n";
    prof_error error = read_error(text_input(text), NULL);
    assert_int_equal(error.line, 2);
    assert_contains(error.message, "`salvage`");
    assert_reads(text, "a 0.333333333333333\nb 1000\n", .salvage = true);
    assert_contains(warnings, "rounded to 15 decimals");
}

static void huge_counts_never_wrap(void **state)
{
    assert_reads("a;b 90000000000000001\na;c 1\n", "a;b 90000000000000001\na;c 1\n");
    assert_reads("a 9223372036854775807\n", "a 9223372036854775807\n");
    const char *texts[] = {"a 9223372036854775807\nb 1\n", "a 1\nb 9223372036854775808\n", "a 1\nb 1e19\n",
                           "a 1\nb -9223372036854775807\n"};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        prof_error error = read_error(text_input(texts[i]), OPTIONS(.salvage = true));
        assert_int_equal(error.code, PROF_ERR_OVERFLOW);
        assert_int_equal(error.line, 2);
    }
}

static void a_line_that_is_no_stack_is_an_error(void **state)
{
    const char *lines[] = {"no count", "a 12V.43", "a 1.2.3", "a -", "a .", "a 1e", "a 1,5", "a NaN", "17"};
    for (size_t i = 0; i < sizeof lines / sizeof *lines; i++) {
        char text[100];
        snprintf(text, sizeof text, "a 1\n\n%s\nb 2\n", lines[i]);
        prof_error error = read_error(text_input(text), NULL);
        assert_int_equal(error.code, PROF_ERR_CORRUPT);
        assert_int_equal(error.line, 3);
        assert_contains(error.message, "input: line 3: '");
        assert_reads(text, "a 1\nb 2\n", .salvage = true);
    }
    assert_contains(warnings, "no stacks: 1, from line 3 on");
    assert_int_equal(read_error(text_input("Dear reader,\nthis is prose, page 1\nThe end.\n"), NULL).code,
                     PROF_ERR_FORMAT);
    assert_int_equal(read_error(text_input("# nothing\n"), NULL).code, PROF_ERR_EMPTY);
}

static void a_name_may_end_in_a_number(void **state)
{
    assert_reads("main;worker 7 3\nmain 1\n", "main 1\nmain;worker 7 3\n");
    assert_string_equal(warnings, "");
    assert_reads("main;worker 7 3\n", "main;worker 7 3\n");
    assert_contains(warnings, "collapsed-diff");
    assert_reads("main;worker 7 3\nmain;worker 8 1\n", "main;worker 7 3\nmain;worker 8 1\n");
}

static void two_counts_are_never_taken_for_one(void **state)
{
    const char *text = "m;a 10 25\nm;b 4 0\n";
    prof_error error = read_error(text_input(text), OPTIONS(.salvage = true));
    assert_int_equal(error.code, PROF_ERR_UNSUPPORTED);
    assert_contains(error.message, "`input_format=collapsed-diff`");
    assert_reads(text, "m;a 10 25\n", .input_format = "collapsed");
    assert_reads(text, "m;a 15\nm;b -4\n", .input_format = "collapsed-diff");
    assert_reads(text, "m;a -10\nm;b -4\n", .input_format = "collapsed-diff",
                 .where = (const char *[]){"pprof::base=true", NULL});
    assert_int_equal(read_error(text_input("a 1 2\nb 3\n"), OPTIONS(.input_format = "collapsed-diff")).line,
                     2);
}

static void limits_name_the_line(void **state)
{
    prof_context_set_limit(context, PROF_LIMIT_DEPTH, 2);
    prof_error error = read_error(text_input("a;b 1\na;b;c 1\n"), NULL);
    assert_int_equal(error.code, PROF_ERR_LIMIT);
    assert_contains(error.message, "input: line 2: past the limit of 2 frames");
}

static void a_first_line_may_be_very_long(void **state)
{
    enum { DEPTH = 3000, NAME = 40 };
    char *text = own(calloc(DEPTH + 1, NAME));
    for (int i = 0; i < DEPTH; i++)
        sprintf(text + (ptrdiff_t)i * NAME, "%0*d%s", NAME - 1, i % 7, i + 1 < DEPTH ? ";" : " 1\n");
    assert_reads(text, text);
}

static ptrdiff_t repeat_lines(void *user, void *buffer, size_t size)
{
    static const char lines[] = "a;b;c;d;e;f 1\nz;y;x;w;v;u;t;s 2\n";
    size_t *left = user, length = size < *left ? size : *left;
    for (size_t i = 0; i < length; i++)
        ((char *)buffer)[i] = lines[(0 - (*left)--) % 32];
    return (ptrdiff_t)length;
}

static void a_file_larger_than_memory_is_streamed(void **state)
{
    size_t left = 8 << 20;
    prof_context_set_limit(context, PROF_LIMIT_MEMORY, 2 << 20);
    prof_kind kind = kind_named(read_profile(prof_input_callback(repeat_lines, &left), NULL), "samples");
    assert_int_equal(kind.rows, 2);
    assert_int_equal(kind.columns[PROF_COUNT].sum, 3 * (8 << 20) / 32);
}

/* The reader reuses what a line shares with the one before. The builder does not. */
static void random_lines_equal_the_same_stacks_built_one_by_one(void **state)
{
    static const char *const names[] = {"a", "ab", "abc", "b c", "a_much_longer_name", "a_much_longer_name2"};
    uint64_t seed = 1;
    prof_profile *built = own_profile(prof_profile_new(context));
    size_t kind = prof_add_kind(built, "cpu", NULL, 0), length, depth = 0, frames[80] = {0};
    char *text, stack[80 * 20];
    FILE *out = open_memstream(&text, &length);
    for (int line = 0; line < 3000; line++) {
        size_t kept = random_below(&seed, depth + 1), at = 0;
        depth = 1 + random_below(&seed, 80);
        for (size_t i = 0; i < depth; i++) {
            frames[i] = i < kept ? frames[i] : random_below(&seed, 6);
            at += (size_t)sprintf(stack + at, "%s%s", i ? ";" : "", names[frames[i]]);
        }
        fprintf(out, "%s %d\n", stack, line + 1);
        prof_add_sample(built, kind, &(prof_sample){add_stack(built, stack), 0, {line + 1}}, NULL);
    }
    fclose(out);
    assert_reads(own(text), write_profile(built, OPTIONS(.format = "collapsed")).data);
}

RUN_TESTS(TEST(equal_stacks_add_up_in_any_order), TEST(files_are_read_as_people_save_them),
          TEST(every_frame_is_kept), TEST(suffixes_become_frame_types),
          TEST(descriptors_and_command_lines_keep_their_semicolons), TEST(fractions_and_negatives_are_exact),
          TEST(too_many_decimals_are_rounded_only_on_request), TEST(huge_counts_never_wrap),
          TEST(a_line_that_is_no_stack_is_an_error), TEST(a_name_may_end_in_a_number),
          TEST(two_counts_are_never_taken_for_one), TEST(limits_name_the_line),
          TEST(a_first_line_may_be_very_long), TEST(a_file_larger_than_memory_is_streamed),
          TEST(random_lines_equal_the_same_stacks_built_one_by_one))

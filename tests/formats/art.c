#include "support.h"

#define REGULAR prof_input_path("tests/data/art/regular.trace")
#define STREAMING prof_input_path("tests/data/art/streaming.trace")

struct record {
    uint32_t thread, method, time;
};

/* A trace with one clock, and the methods a (4), b (8) and c (12). */
static prof_input trace(int version, const char *clock, const struct record *records, size_t count)
{
    char *bytes;
    size_t length;
    FILE *out = open_memstream(&bytes, &length);
    fprintf(out, "*version\n%d\nclock=%s\n*threads\n1\tmain\n*methods\n", version, clock);
    fputs("0x4\tp/C\ta\t()V\tC.java\t3\n0x8\tp/C\tb\n0xC\tp/C\tc\t()V\n*end\n", out);
    fwrite((char[32]){'S', 'L', 'O', 'W', (char)version, 0, 32}, 1, 32, out);
    for (size_t i = 0; i < count; i++) {
        uint32_t fields[] = {records[i].thread, records[i].method, records[i].time};
        for (int field = 0; field < 3; field++)
            for (int byte = 0; byte < (field ? 4 : version); byte++)
                fputc((int)(fields[field] >> 8 * byte & 0xFF), out);
    }
    fclose(out);
    return prof_input_memory(own(bytes), length);
}

#define TRACE(version, clock, ...)                                                                           \
    trace(version, clock, (struct record[]){__VA_ARGS__},                                                    \
          sizeof((struct record[]){__VA_ARGS__}) / sizeof(struct record))

static void both_clocks_are_kinds(void **state)
{
    for (int streaming = 0; streaming < 2; streaming++) {
        prof_input input = streaming ? STREAMING : REGULAR;
        assert_string_equal(collapse(input, NULL),
                            "app.Feed.load 7000\napp.Main.run 20000\napp.Main.run;app.Feed.load 50000\n");
        assert_string_equal(collapse(input, OPTIONS(.kinds = "wall", .thread_roots = true)),
                            "[main tid=70001];app.Main.run 90000\n"
                            "[main tid=70001];app.Main.run;app.Feed.load 70000\n"
                            "[worker-1 tid=12];app.Feed.load 200000\n");
    }
    assert_string_equal(warnings, "");
}

static void the_hot_set_has_descriptors(void **state)
{
    assert_contains(convert(REGULAR, OPTIONS(.format = "baseline")).data,
                    "Lapp/Feed;->load(ILjava/lang/String;)V\n");
    const char *rules =
        convert(prof_input_path("tests/data/art/methods.txt"), OPTIONS(.format = "baseline")).data;
    assert_contains(rules, "Lapp/Feed$Cache;->keys([[BZ)[J\n");
    assert_contains(rules, "Lapp/Feed;-><init>()V\n");
}

static void older_versions_have_the_clock_that_they_name(void **state)
{
    prof_input first = TRACE(1, "thread-cpu", {1, 4, 5}, {1, 5, 8}),
               second = TRACE(2, "wall", {1, 4, 5}, {1, 6, 9});
    assert_string_equal(collapse(first, OPTIONS(.kinds = "cpu")), "p.C.a 3000\n");
    assert_string_equal(collapse(second, OPTIONS(.kinds = "wall")), "p.C.a 4000\n");
}

static void a_call_from_before_the_trace_surrounds_what_came_first(void **state)
{
    prof_input input =
        TRACE(2, "wall", {1, 4, 0}, {1, 5, 1}, {1, 9, 3}, {1, 4, 7}, {1, 5, 15}, {1, 13, 31}, {1, 4, 63});
    assert_string_equal(
        collapse(input, NULL),
        "[no_stack] 32000\np.C.c 20000\np.C.c;p.C.a 8000\np.C.c;p.C.b 2000\np.C.c;p.C.b;p.C.a 1000\n");
    assert_string_equal(warnings, "");
}

static void stray_exits_lose_no_time(void **state)
{
    prof_input input =
        TRACE(2, "wall", {1, 4, 0}, {1, 8, 1}, {1, 13, 3}, {1, 5, 7}, {1, 64, 15}, {1, 65, 31});
    assert_string_equal(collapse(input, NULL),
                        "[no_stack] 8000\n[unknown] 16000\np.C.a 1000\np.C.a;p.C.b 6000\n");
    assert_contains(warnings, "2 exits are not from the method entered last");
    assert_contains(warnings, "2 records are of methods that the trace does not name");
}

static void the_clock_wraps(void **state)
{
    assert_string_equal(collapse(TRACE(2, "wall", {1, 4, UINT32_MAX - 1}, {1, 5, 3}), NULL), "p.C.a 5000\n");
}

static void every_cut_is_reported(void **state)
{
    for (int streaming = 0; streaming < 2; streaming++) {
        prof_buffer whole = load_file((streaming ? STREAMING : REGULAR).name);
        for (size_t length = 1; length + 1 < whole.length; length++) {
            prof_input input = prof_input_memory(whole.data, length);
            prof_profile *profile;
            warnings[0] = '\0';
            if (prof_read(context, &input, 1, NULL, &profile, NULL) == PROF_OK)
                assert_contains(warnings, "cut short");
            prof_profile_free(profile);
            read_error(input, OPTIONS(.strict = true));
        }
    }
}

static void a_bad_record_needs_salvage(void **state)
{
    prof_input input = TRACE(2, "wall", {1, 4, 0}, {1, 7, 1}, {1, 5, 2});
    assert_int_equal(read_error(input, NULL).code, PROF_ERR_CORRUPT);
    assert_string_equal(collapse(input, OPTIONS(.salvage = true)), "p.C.a 2000\n");
}

static void other_files_are_refused_by_name(void **state)
{
    assert_contains(read_error(text_input("*version\n4\n"), NULL).message, "version 4");
    assert_contains(read_error(prof_input_memory("SLOW\xF5\0 \0........", 16), NULL).message, "version 5");
    assert_contains(read_error(prof_input_memory("pro\0"
                                                 "010\0",
                                                 8),
                               NULL)
                        .message,
                    "binary ART profile");
    assert_contains(read_error(text_input("JAVA PROFILE 1.0.2"), NULL).message, "heap dump");
}

static void a_text_profile_has_its_stated_total(void **state)
{
    prof_profile *profile = read_profile(prof_input_path("tests/data/art/methods.txt"), NULL);
    assert_int_equal(kind_named(profile, "cpu").columns[PROF_COUNT].sum, 100);
    assert_contains(prof_get_comment(profile, 0), "40 in the boot class path");
    assert_string_equal(collapse(prof_input_path("tests/data/art/stacks.txt"), OPTIONS(.bci = true)),
                        "app.Main.run@2;app.Feed.load@17;app.Text.measure@4 5\n"
                        "app.Main.run@6 3\n"
                        "app.Main.run@9;app.Text.measure@30 4\n");
    assert_string_equal(warnings, "");
}

static void a_text_profile_can_be_cut_or_damaged(void **state)
{
    prof_input cut = text_input("9/0/0\nvoid a.B.c()/5/1\nvoid a.B.d()/4");
    assert_string_equal(collapse(cut, NULL), "[no_stack] 4\na.B.c 5\n");
    assert_contains(warnings, "the header states 9 samples, but the rows have 5");
    assert_int_equal(read_error(cut, OPTIONS(.strict = true)).code, PROF_ERR_TRUNCATED);
    assert_int_equal(read_error(text_input("9/0/0\nvoid a.B.c()/5/1\nvoid a.B.d()/4/1/[0:5:]\n"), NULL).line,
                     3);
    assert_int_equal(read_error(text_input("1/2/2027\nwent shopping\n"), NULL).code, PROF_ERR_FORMAT);
}

RUN_TESTS(TEST(both_clocks_are_kinds), TEST(the_hot_set_has_descriptors),
          TEST(older_versions_have_the_clock_that_they_name),
          TEST(a_call_from_before_the_trace_surrounds_what_came_first), TEST(stray_exits_lose_no_time),
          TEST(the_clock_wraps), TEST(every_cut_is_reported), TEST(a_bad_record_needs_salvage),
          TEST(other_files_are_refused_by_name), TEST(a_text_profile_has_its_stated_total),
          TEST(a_text_profile_can_be_cut_or_damaged))

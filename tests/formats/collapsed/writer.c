#include "support.h"

static void add(prof_profile *profile, const char *frames, int64_t count)
{
    prof_sample sample = {.stack = add_stack(profile, frames), .values = {count}};
    assert_int_equal(prof_add_sample(profile, prof_add_kind(profile, "cpu", NULL, 0), &sample, NULL),
                     PROF_OK);
}

static const char *text_of(const prof_profile *profile)
{
    return write_profile(profile, OPTIONS(.format = "collapsed")).data;
}

static void stacks_that_read_the_same_are_one_line(void **state)
{
    prof_profile *profile = own_profile(prof_profile_new(context));
    add(profile, "a;x|y", 1);
    add(profile, "", 2);
    add(profile, "[no_stack]", 3);
    add(profile, "gone", 4);
    add(profile, "gone", -4);
    add(profile, "line\nbreak", 5);
    add(profile, "# not a comment", 2);
    add(profile, "\uFEFF# not a comment", 4);
    prof_id frames[] = {prof_add_named_frame(profile, "a"), prof_add_named_frame(profile, "x;y")};
    prof_add_sample(profile, 0,
                    &(prof_sample){.stack = prof_add_stack(profile, frames, 2, true), .values = {10}}, NULL);
    assert_string_equal(text_of(profile), "#_not a comment 6\n[no_stack] 5\na;x|y 11\nline break 5\n");
}

static void lines_are_sorted_bytewise_whatever_the_names(void **state)
{
    static const char *const names[] = {"a",  "a 1", "a 15", "a 5",   "a!",
                                        "a ", "a<",  "b",    "a 1 2", "\xC3\xA9"};
    for (uint64_t seed = 0; seed < 200; seed++) {
        uint64_t random = seed;
        prof_profile *profile = own_profile(prof_profile_new(context));
        int64_t sum = 0;
        for (int i = 0; i < 60; i++) {
            char frames[400] = "", *end = frames;
            for (uint64_t shared = random_below(&random, 3) * 15; shared > 0; shared--)
                end = stpcpy(end, "r;");
            for (uint64_t depth = random_below(&random, 3) + 1; depth > 0; depth--)
                end = stpcpy(stpcpy(end, names[random_below(&random, 10)]), depth > 1 ? ";" : "");
            int64_t count = (int64_t)random_below(&random, 20) + 1;
            add(profile, frames, count);
            sum += count;
        }
        const char *previous = "";
        for (char *rest = (char *)text_of(profile), *line; *(line = strsep(&rest, "\n")); previous = line) {
            assert_true(strcmp(previous, line) < 0);
            sum -= strtol(strrchr(line, ' '), NULL, 10);
        }
        assert_int_equal(sum, 0);
    }
}

static void names_never_make_the_text_look_packed(void **state)
{
    /* A tar file has "ustar" and a NUL at byte 257. */
    char tar[300];
    int tar_length = snprintf(tar, sizeof tar, "a 1\nb%0252dustar%c. 1\n", 0, 0);
    const struct {
        const char *line;
        size_t length;
    } files[] = {{"PK\3\4 1\n", 7},
                 {"\4\"M\x18 1\n", 7},
                 {"P*M\x18 1\n", 7},
                 {"BZh;1AY&SY 1\n", 13},
                 {tar, (size_t)tar_length}};
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        char text[sizeof tar + 1] = "\n";
        memcpy(text + 1, files[i].line, files[i].length);
        const prof_options *options = OPTIONS(.input_format = "collapsed");
        const char *written = text_of(read_profile(prof_input_memory(text, files[i].length + 1), options));
        assert_int_equal(strlen(written), files[i].length + (files[i].line != tar));
        assert_string_equal(text_of(read_profile(prof_input_memory(written, strlen(written)), options)),
                            written);
    }
}

RUN_TESTS(TEST(stacks_that_read_the_same_are_one_line), TEST(names_never_make_the_text_look_packed),
          TEST(lines_are_sorted_bytewise_whatever_the_names))

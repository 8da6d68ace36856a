/* The files in tests/data/flink are answers of Flink 1.20. Those of the first poll are views of 60 samples.
 */
#include "support.h"

#define NODE(name, value, children) "{\"name\":\"" name "\",\"value\":" #value ",\"children\":[" children "]}"
#define ANSWER(time, value, children)                                                                        \
    "{\"endTimestamp\":" #time ",\"data\":" NODE("root", value, children) "}"

static const char *leaves(prof_input input)
{
    return collapse(input, OPTIONS(.depth = 1));
}

static prof_input piped(const char *names)
{
    char *text, path[100];
    size_t length;
    FILE *out = open_memstream(&text, &length);
    for (char *rest = own(strdup(names)), *name; (name = strsep(&rest, " "));) {
        snprintf(path, sizeof path, "tests/data/flink/%s.json", name);
        prof_buffer answer = load_file(path);
        fwrite(answer.data, 1, answer.length, out);
    }
    fclose(out);
    return prof_input_memory(own(text), length);
}

static void values_are_inclusive(void **state)
{
    prof_input input =
        text_input(ANSWER(5, 10, NODE("a.B.c:7", 9, NODE("a.B.d:1", 2, "") "," NODE("a.B.d:2", 3, ""))));
    assert_string_equal(collapse(input, NULL), "[no_stack] 1\na.B.c 4\na.B.c;a.B.d 5\n");
    assert_contains(collapse(input, OPTIONS(.lines = true)), "a.B.c:7;a.B.d:2 3\n");
    const char sorted[] = "{\"data\":{\"children\":[{\"children\":[],\"name\":\"a.B.c:-2\",\"value\":2}],"
                          "\"name\":\"root\",\"value\":2},\"endTimestamp\":5}";
    assert_string_equal(collapse(text_input(sorted), NULL), "a.B.c 2\n");
}

static void cached_samples_count_once(void **state)
{
    const char *first = "FlinkApp.planted 58\njava.lang.Thread.sleep 2\n";
    const char *both = "FlinkApp.planted 110\njava.lang.Thread.sleep 10\n";
    assert_string_equal(leaves(piped("1-full")), first);
    assert_string_equal(leaves(piped("1-on 1-off")), first);
    assert_string_equal(leaves(piped("sampling 1-on 1-full 2-full 1-full 1-off")), both);
    assert_contains(warnings, "3 of the answers only repeat");
    assert_string_equal(leaves(prof_input_path("tests/data/flink")), both);
}

static void two_vertices_can_share_a_time(void **state)
{
    const char one[] = ANSWER(5, 2, NODE("a.B.c:1", 2, "")), other[] = ANSWER(5, 1, NODE("a.B.d:1", 1, ""));
    save_file("polls/one.json", one, strlen(one));
    save_file("polls/other.json", other, strlen(other));
    assert_string_equal(leaves(prof_input_path(scratch_path("polls"))), "a.B.c 2\na.B.d 1\n");
}

static void lambdas_get_one_name(void **state)
{
    static const char *const spellings[] = {
        "$0/0x0", "$0/0", "0/0x0", "$773/0x00000001007f84a0", "$351/605293351", "/0x00007f3a10004a00"};
    for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++) {
        char answer[300];
        snprintf(answer, sizeof answer, ANSWER(5, 1, NODE("a.X$$Lambda%s.run:-1", 1, "")), spellings[i]);
        assert_string_equal(leaves(text_input(answer)), "a.X$$Lambda.run 1\n");
    }
}

static void answers_without_samples_are_explained(void **state)
{
    assert_contains(read_error(text_input("{\"endTimestamp\":-1}"), NULL).message, "terminated");
    assert_contains(read_error(text_input("{\"endTimestamp\":-2,\"data\":null}"), NULL).message,
                    "rest.flamegraph.enabled");
    assert_contains(read_error(piped("sampling"), NULL).message, "ask again");
    assert_int_equal(read_error(text_input(ANSWER(5, 0, "")), NULL).code, PROF_ERR_EMPTY);
    prof_input error = text_input("{\"errors\":[\"org.apache.flink.NotFound: Job 7 not found\\n\\tat x\"]}");
    assert_contains(read_error(error, NULL).message, "Job 7 not found");
}

static void damage_is_an_error_and_a_cut_tail_a_warning(void **state)
{
    assert_int_equal(read_error(text_input(ANSWER(5, 1, NODE("a:1", 2, ""))), NULL).code, PROF_ERR_CORRUPT);
    assert_int_equal(read_error(text_input(ANSWER(5, 1, NODE("a:1", -1, ""))), NULL).code, PROF_ERR_CORRUPT);
    prof_input cut = piped("1-full 2-full");
    cut.length -= 100;
    assert_string_equal(leaves(cut), leaves(piped("1-full")));
    assert_contains(warnings, "cut short");
    assert_int_equal(read_error(cut, OPTIONS(.strict = true)).code, PROF_ERR_TRUNCATED);
}

RUN_TESTS(TEST(values_are_inclusive), TEST(cached_samples_count_once), TEST(two_vertices_can_share_a_time),
          TEST(lambdas_get_one_name), TEST(answers_without_samples_are_explained),
          TEST(damage_is_an_error_and_a_cut_tail_a_warning))

#include "io/json.h"
#include "io/decimal.h"
#include "support.h"

static struct job job;
static prof_source *source;
static struct json *json;

static void start(const char *text)
{
    job_init(&job, context, "in.json");
    source = source_open(&job, text_input(text), false);
    json = source ? json_open(source) : NULL;
}

static prof_status finish(void)
{
    json_close(json);
    source_close(source);
    return job_status(&job);
}

static prof_status skip_all(const char *text)
{
    start(text);
    if (json) {
        json_skip(json);
        json_end(json);
    }
    return finish();
}

static void values_come_as_asked_for(void **state)
{
    struct span key;
    start("{\"a\\u00e9\": [1, \"9007199254740993\", 2.5e-1], \"b\": {\"c\": [[], {}]}, \"d\": null} true");
    assert_true(json_object(json) && json_member(json, &key) && span_is(key, "a\xC3\xA9"));
    assert_true(json_array(json) && json_item(json));
    assert_int_equal(json_integer(json), 1);
    assert_int_equal(json_integer(json), 9007199254740993);
    assert_int_equal(json_scaled(json, 3), 250);
    assert_false(json_item(json));
    assert_true(json_member(json, &key));
    json_skip(json);
    assert_true(json_member(json, &key) && span_is(key, "d") && json_null(json));
    assert_false(json_member(json, &key));
    assert_true(json_boolean(json) && json_end(json));
    assert_int_equal(finish(), PROF_OK);
}

static void faults_have_their_place(void **state)
{
    assert_int_equal(skip_all("{\"a\": [1, 2"), PROF_ERR_TRUNCATED);
    assert_int_equal(job.error.offset, 11);
    assert_int_equal(skip_all("{\"a\": [1, ?]}"), PROF_ERR_CORRUPT);
    assert_in_range(job.error.offset, 10, 11);
    assert_int_equal(skip_all("{} {}"), PROF_ERR_CORRUPT);
    start("[\"x\"]");
    json_array(json);
    assert_int_equal(json_integer(json), 0);
    assert_false(json_item(json));
    assert_int_equal(finish(), PROF_ERR_CORRUPT);
    prof_context_set_limit(context, PROF_LIMIT_NESTING, 3);
    assert_int_equal(skip_all("[[[]]]"), PROF_OK);
    assert_int_equal(skip_all("[[[[]]]]"), PROF_ERR_LIMIT);
}

static void a_long_string_is_read_or_fails_cleanly(void **state)
{
    enum { SIZE = 300000 };
    char *text = own(calloc(SIZE + 1, 1));
    memset(text, 'x', SIZE);
    text[0] = text[SIZE - 1] = '"';
    start(text);
    assert_int_equal(json_string(json).length, SIZE - 2);
    assert_int_equal(finish(), PROF_OK);
    prof_status status = PROF_ERR_LIMIT;
    for (uint64_t limit = 0; status != PROF_OK; limit += 20000) {
        assert_true(status == PROF_ERR_LIMIT || status == PROF_ERR_MEMORY);
        prof_context_set_limit(context, PROF_LIMIT_MEMORY, limit);
        status = skip_all(text);
    }
}

static bool has_key(const char *text, const char *key)
{
    return json_has_key((const uint8_t *)text, strlen(text), key);
}

static void probes_see_only_top_level_keys(void **state)
{
    const char *text = " {\"a\": {\"b\": \"}\\\"\"}, \"c\" : \"d\", \"e\": [\"cut";
    assert_true(has_key(text, "a") && has_key(text, "c") && has_key(text, "e"));
    assert_false(has_key(text, "b") || has_key(text, "d") || has_key("[{\"a\": 1}]", "a"));
}

static void a_string_ends_at_its_first_unescaped_quote(void **state)
{
    static const char *const cases[][2] = {
        {"\"a", ""},
        {"a\",\"b\"", "a"},
        {"\\\"a\"b", "\\\"a"},
        {"a\\\\\"b\"", "a\\\\"},
        {"a\\\\\\\"b\"c", "a\\\\\\\"b"},
        {"cut\\\"", "cut\\\""},
        {"cut\\", "cut\\"},
        {"", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_true(span_is(json_up_to_quote(span_of(cases[i][0])), cases[i][1]));
}

static void decimals_are_exact(void **state)
{
    static const struct {
        const char *text;
        unsigned scale;
        int64_t value;
    } cases[] = {{"12", 3, 12000}, {"-12.5", 0, -13},  {"0.0004", 3, 0},      {".5", 1, 5},
                 {"1e3", 0, 1000}, {"5e-1", 0, 1},     {"0e999999999", 0, 0}, {"7.", 2, 700},
                 {"5e-9", 2, 0},   {"1.25E+1", 1, 125}};
    int64_t value;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_true(decimal_parse(span_of(cases[i].text), cases[i].scale, &value));
        assert_int_equal(value, cases[i].value);
    }
    const char *bad[] = {"", "-", ".", "1e", "1x", "1e19", "9223372036854775808", "1.2.3"};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_false(decimal_parse(span_of(bad[i]), 0, &value));
}

RUN_TESTS(TEST(values_come_as_asked_for), TEST(faults_have_their_place),
          TEST(a_long_string_is_read_or_fails_cleanly), TEST(probes_see_only_top_level_keys),
          TEST(a_string_ends_at_its_first_unescaped_quote), TEST(decimals_are_exact))

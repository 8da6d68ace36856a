#include "support.h"

#define EXAMPLE "tests/data/otlp/profile.json"

/* The keys of OTLP 1.8, with the dictionary first. */
#define OLD_LINE                                                                                             \
    "{\"dictionary\":{\"stringTable\":[\"\",\"f\"],\"functionTable\":[{},{\"nameStrindex\":1}],"             \
    "\"locationTable\":[{},{\"line\":[{\"functionIndex\":1}]}],\"stackTable\":[{},{\"locationIndices\":[1]}" \
    "]},"                                                                                                    \
    "\"resourceProfiles\":[{\"scopeProfiles\":[{\"profiles\":[{\"sample\":[{\"stackIndex\":1,\"values\":[2]" \
    "}]}]}]}]}\n"

static bool keep_first(void *user, const prof_sample *sample)
{
    *(prof_sample *)user = *sample;
    return false;
}

static void a_message_is_read_exactly(void **state)
{
    prof_input input = prof_input_path(EXAMPLE);
    assert_string_equal(collapse(input, OPTIONS(.weight = PROF_WEIGHT_TOTAL)),
                        "größe 30000000\ngröße;0xffffffffc00c0000 20000000\n");
    assert_string_equal(
        collapse(input, OPTIONS(.roots = "service.name,thread,load,trace_id,span_id", .include = "0x.*")),
        "shop;main;0.25;5b8efff798038103d269b633813fc60c;eee19b7ec3c1b174;größe;0xffffffffc00c0000 "
        "2\n");
    prof_sample first;
    prof_each_sample(read_profile(input, NULL), 0, keep_first, &first);
    assert_int_equal(first.time, 1700000000000000001);
}

static void lines_of_messages_add_up(void **state)
{
    assert_string_equal(collapse(text_input(OLD_LINE OLD_LINE), NULL), "f 4\n");
    assert_string_equal(warnings, "");
    prof_input unfinished = text_input(OLD_LINE "{\"resourceProfiles\":[{\"sco");
    assert_string_equal(collapse(unfinished, NULL), "f 2\n");
    assert_contains(warnings, "unfinished");
    assert_int_equal(read_error(unfinished, OPTIONS(.strict = true)).code, PROF_ERR_TRUNCATED);
}

static void what_cannot_be_read_is_named(void **state)
{
    const char *cases[][2] = {
        {"{\"resourceProfiles\":[{}]}", "OTLP 1.6"},
        {"{\"resourceProfiles\":[{\"scopeProfiles\":[{\"profiles\":[{\"sampleType\":[{}],\"sample\":[{"
         "\"locationsLength\":1}]}]}]}],\"dictionary\":{}}",
         "OTLP 1.7"},
        {"{\"dictionary\":{\"linkTable\":[{\"spanId\":\"7uGbfsPBsXQ=\"}]}}", "hexadecimal"},
        {"{\"dictionary\":{\"locationTable\":[{\"address\":\"18446744073709551616\"}]}}", "whole number"},
        {"{\"dictionary\":{\"stackTable\":[7]}}", "an object was expected"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_contains(read_error(text_input(cases[i][0]), NULL).message, cases[i][1]);
}

RUN_TESTS(TEST(a_message_is_read_exactly), TEST(lines_of_messages_add_up), TEST(what_cannot_be_read_is_named))

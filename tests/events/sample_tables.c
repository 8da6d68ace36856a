/* CSV and JSON Lines with a row for each sample. */
#include "support.h"

#include <time.h>

#include "io/cells.h"
#include "model/model.h"

#define START 1700000000000000001

static const char *table(const prof_profile *profile, const char *format)
{
    return write_profile(profile, OPTIONS(.format = format, .labels = "all")).data;
}

static prof_profile *waits_and_counts(void)
{
    prof_profile *profile = own_profile(prof_profile_new(context));
    struct kind *lock = model_kind(profile, span_of("lock"), "milliseconds");
    prof_sample wait = {add_stack(profile, "main;wait"), add_labels(profile, "thread=a b"), {1, 7}, START};
    model_add_span(profile, lock, wait, 7000000);
    prof_sample counted = {STACK_EMPTY, add_labels(profile, "kind=x,tag=1,tag=2"), {3}};
    prof_add_sample(profile, prof_add_kind(profile, "exception", NULL, 0), &counted, NULL);
    return profile;
}

static void csv_has_a_column_for_each_label(void **state)
{
    assert_string_equal(table(waits_and_counts(), "csv"),
                        "time,kind,count,total,duration,thread,kind_,tag,stack\n"
                        "2023-11-14T22:13:20.000000001Z,lock,1,7000000,7000000,a b,,,\"main;wait\"\n"
                        ",exception,3,,,,x,\"1,2\",\n");
}

static void json_lines_have_nulls_and_arrays(void **state)
{
    assert_string_equal(
        table(waits_and_counts(), "jsonl"),
        "{\"time\":\"2023-11-14T22:13:20.000000001Z\",\"kind\":\"lock\",\"count\":1,\"total\":7000000,"
        "\"duration\":7000000,\"thread\":\"a b\",\"stack\":[\"main\",\"wait\"]}\n"
        "{\"time\":null,\"kind\":\"exception\",\"count\":3,\"total\":null,\"duration\":null,"
        "\"kind_\":\"x\",\"tag\":[\"1\",\"2\"],\"stack\":[]}\n");
}

static void formulas_stay_text_in_csv_and_exact_in_json(void **state)
{
    prof_profile *profile = own_profile(prof_profile_new(context));
    prof_sample sample = {add_stack(profile, "=cmd|\"x\";b"),
                          add_labels(profile, "@a=+1+1,b=-5,c=-Xmx1g,d= =1,e=\x1b[2J"),
                          {1}};
    prof_add_sample(profile, prof_add_kind(profile, "cpu", NULL, 0), &sample, NULL);
    assert_string_equal(table(profile, "csv"),
                        "time,kind,count,total,duration,\"'@a\",b,c,d,e,stack\n"
                        ",cpu,1,,,\"'+1+1\",-5,\"'-Xmx1g\",\"' =1\",\"\uFFFD[2J\",\"'=cmd|\"\"x\"\";b\"\n");
    assert_contains(table(profile, "jsonl"), "\"@a\":\"+1+1\",\"b\":\"-5\",\"c\":\"-Xmx1g\",\"d\":\" =1\","
                                             "\"e\":\"\\u001b[2J\",\"stack\":[\"=cmd|\\\"x\\\"\",\"b\"]");
}

static void other_clocks_are_not_passed_off_as_utc(void **state)
{
    prof_profile *from_boot = waits_and_counts(), *local = waits_and_counts();
    model_set_clock(from_boot, CLOCK_FROM_BOOT);
    model_set_clock(local, CLOCK_WITHOUT_ZONE);
    assert_contains(table(from_boot, "csv"), "\n1700000000000000001,lock,");
    assert_contains(table(local, "csv"), "\n2023-11-14T22:13:20.000000001,lock,");
}

static void times_are_those_of_the_c_library(void **state)
{
    for (uint64_t seed = 0, random = 1; seed < 20000; seed++) {
        int64_t nanos = seed == 0 ? INT64_MAX : seed == 1 ? INT64_MIN : (int64_t)random_next(&random);
        int64_t fraction = nanos % 1000000000;
        time_t seconds = nanos / 1000000000 - (fraction < 0);
        char expected[64], actual[CELL_TIME_LENGTH + 1] = "";
        size_t length = strftime(expected, sizeof expected, "%FT%T", gmtime(&seconds));
        snprintf(expected + length, sizeof expected - length, ".%09dZ",
                 (int)(fraction < 0 ? fraction + 1000000000 : fraction));
        cell_time(actual, nanos);
        assert_string_equal(actual, expected);
    }
}

RUN_TESTS(TEST(csv_has_a_column_for_each_label), TEST(json_lines_have_nulls_and_arrays),
          TEST(formulas_stay_text_in_csv_and_exact_in_json), TEST(other_clocks_are_not_passed_off_as_utc),
          TEST(times_are_those_of_the_c_library))

/* tests/data/spark has the busy task threads of four executors of real/SparkApp.java. Executor 2 ran odd().
 */
#include "support.h"

static const char *report(const char *executors)
{
    prof_input inputs[4];
    size_t count = strlen(executors);
    for (size_t i = 0; i < count; i++) {
        char *path;
        assert_true(asprintf(&path, "tests/data/spark/profile-exec-%c.pb.gz", executors[i]) > 0);
        inputs[i] = prof_input_path(own(path));
    }
    prof_profile *profile;
    assert_int_equal(prof_read(context, inputs, count, OPTIONS(.format = "top"), &profile, NULL), PROF_OK);
    return write_profile(own_profile(profile), OPTIONS(.format = "top")).data;
}

static void executors_that_ran_together_all_count(void **state)
{
    prof_profile *profile = read_profile(prof_input_path("tests/data/spark"), NULL);
    assert_int_equal(kind_named(profile, "wall").columns[PROF_COUNT].sum, 2567);
    assert_string_equal(warnings, "");
}

static void only_the_odd_executor_is_pointed_out(void **state)
{
    assert_contains(report("0123"), "profile-exec-2.pb.gz, is unlike the rest: SparkApp.odd");
    assert_null(strstr(report("013"), "unlike the rest"));
}

RUN_TESTS(TEST(executors_that_ran_together_all_count), TEST(only_the_odd_executor_is_pointed_out))

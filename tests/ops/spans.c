/* Samples that last, and the times that select them. */
#include <time.h>

#include "ops/clock.h"
#include "support.h"

#define SECOND INT64_C(1000000000)
/* 2025-05-01 10:00:00 UTC */
#define START (1746093600 * SECOND)

static prof_profile *profile_of_ten_seconds(void)
{
    prof_profile *profile = own_profile(prof_profile_new(context));
    prof_set_time(profile, START, 10 * SECOND);
    prof_add_kind(profile, "lock", "nanoseconds", 0);
    return profile;
}

static void add_span(prof_profile *profile, const char *stack, int64_t offset, int64_t length, int64_t count)
{
    prof_sample sample = {add_stack(profile, stack), 0, {count, length}, START + offset};
    assert_int_equal(prof_add_lasting_sample(profile, 0, &sample, length, NULL), PROF_OK);
}

/* All zeros for a window that holds nothing. */
static prof_kind window(const prof_profile *profile, const char *from, const char *to)
{
    prof_profile *part;
    prof_status status = prof_filter(profile, OPTIONS(.from = from, .to = to), &part, NULL);
    assert_true(status == PROF_OK || status == PROF_ERR_EMPTY);
    return status == PROF_OK ? kind_named(own_profile(part), "lock") : (prof_kind){0};
}

static void a_window_in_the_middle_of_a_wait_has_its_part(void **state)
{
    prof_profile *profile = profile_of_ten_seconds();
    add_span(profile, "main;stuck", SECOND, 8 * SECOND, 1);
    static const char *const formats[] = {"pfz", "jfr", "otlp"};
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        prof_input file = buffer_input(write_profile(profile, OPTIONS(.format = formats[i])));
        assert_string_equal(collapse(file, OPTIONS(.from = "3s", .to = "5s", .weight = PROF_WEIGHT_TOTAL)),
                            "main;stuck 2000000000\n");
        assert_string_equal(collapse(file, OPTIONS(.to = "5s", .weight = PROF_WEIGHT_COUNT)),
                            "main;stuck 1\n");
    }
}

static void one_clock_time_selects_from_a_thread_dump_and_a_recording(void **state)
{
    prof_profile *recorded = own_profile(prof_profile_new(context));
    prof_set_time(recorded, START, 10 * SECOND);
    prof_sample sample = {add_stack(recorded, "recorded"), 0, {1}, START + 5 * SECOND};
    prof_add_sample(recorded, prof_add_kind(recorded, "wall", NULL, 0), &sample, NULL);
    prof_input recording = buffer_input(write_profile(recorded, OPTIONS(.format = "pfz")));
    prof_input dump = text_input("2025-05-01 05:00:05\nFull thread dump OpenJDK 64-Bit Server VM:\n\n"
                                 "\"main\" #1 prio=5 tid=0x1 nid=0x2 runnable\n"
                                 "   java.lang.Thread.State: RUNNABLE\n\tat a.B.dumped(B.java:1)\n\n");
    const prof_options *around = OPTIONS(.from = "05:00:04", .to = "05:00:06");
    const prof_input orders[] = {recording, dump, recording};
    setenv("TZ", "EST5", true);
    tzset();
    for (size_t first = 0; first < 2; first++) {
        prof_profile *merged;
        assert_int_equal(prof_read(context, orders + first, 2, around, &merged, NULL), PROF_OK);
        assert_int_equal(kind_named(own_profile(merged), "wall").columns[PROF_COUNT].sum, 2);
    }
    unsetenv("TZ");
    tzset();
}

static void windows_that_tile_add_up_to_the_whole(void **state)
{
    for (uint64_t seed = 0; seed < 30; seed++) {
        uint64_t random = seed;
        prof_profile *profile = profile_of_ten_seconds();
        for (int i = 0; i < 20; i++)
            add_span(profile, i % 2 ? "a;b" : "a;c", (int64_t)random_below(&random, 50) * SECOND / 10,
                     1 + (int64_t)random_below(&random, 5 * SECOND),
                     1 + (int64_t)random_below(&random, 1000));
        int64_t sums[2] = {0};
        char from[32] = "0", to[32];
        for (uint64_t end = 0; end < 10000; memcpy(from, to, sizeof to)) {
            end += 100 * (1 + random_below(&random, 20));
            snprintf(to, sizeof to, "%u", (unsigned)end);
            prof_kind part = window(profile, from, to);
            sums[PROF_COUNT] += part.columns[PROF_COUNT].sum;
            sums[PROF_TOTAL] += part.columns[PROF_TOTAL].sum;
        }
        assert_int_equal(sums[PROF_COUNT], kind_named(profile, "lock").columns[PROF_COUNT].sum);
        assert_int_equal(sums[PROF_TOTAL], kind_named(profile, "lock").columns[PROF_TOTAL].sum);
    }
}

static void use_zone(const char *zone)
{
    setenv("TZ", zone, 1);
    tzset();
}

static int64_t offset_of(const prof_profile *profile, const char *time)
{
    struct job job;
    struct time_window found;
    job_init(&job, context, NULL);
    return clock_window(&job, profile, time, NULL, &found) ? found.first - START : -1;
}

static void times_take_units_and_zones(void **state)
{
    const prof_profile *profile = profile_of_ten_seconds();
    const char *at_three_seconds[] = {"3000",
                                      "3s",
                                      "3000ms",
                                      "0.05m",
                                      "-7s",
                                      "1746093603000",
                                      "05:00:03",
                                      "10:00:03Z",
                                      "10:00:03 UTC",
                                      "12:00:03+02:00",
                                      "2025-05-01T05:00:03",
                                      "2025-05-01 15:30:03+0530"};
    use_zone("EST5");
    for (size_t i = 0; i < COUNT_OF(at_three_seconds); i++)
        assert_int_equal(offset_of(profile, at_three_seconds[i]), 3 * SECOND);
    const char *mistakes[] = {"", "3 parsecs", "s", "25:00", "10:00:03 Mars", "--3"};
    for (size_t i = 0; i < COUNT_OF(mistakes); i++)
        assert_int_equal(offset_of(profile, mistakes[i]), -1);
}

static void a_time_that_was_shown_selects_that_moment(void **state)
{
    const char *zones[] = {"UTC", "EST5", "CET-1CEST,M3.5.0,M10.5.0/3", "X-14", "Y11:30"};
    const char *clocks[] = {NULL, CLOCK_WITHOUT_ZONE, CLOCK_FROM_BOOT};
    for (size_t c = 0; c < COUNT_OF(clocks); c++) {
        prof_profile *profile = profile_of_ten_seconds();
        if (clocks[c])
            model_set_clock(profile, clocks[c]);
        for (size_t z = 0; z < COUNT_OF(zones); z++) {
            char shown[CLOCK_TEXT_SIZE];
            use_zone(zones[z]);
            assert_int_equal(offset_of(profile, clock_spell(profile, START + 3 * SECOND, shown)), 3 * SECOND);
            /* The time of day alone, without the date and the zone. */
            shown[strlen("2025-05-01 10:00:03")] = '\0';
            if (c < 2)
                assert_int_equal(offset_of(profile, shown + strlen("2025-05-01 ")), 3 * SECOND);
        }
        assert_true(c != 1 || offset_of(profile, "10:00:03") == 3 * SECOND);
        assert_true(c != 2 || offset_of(profile, "10:00:03") == -1);
    }
}

static void an_empty_selection_names_its_filter_and_the_span(void **state)
{
    prof_profile *profile = profile_of_ten_seconds(), *filtered;
    prof_error error;
    add_span(profile, "main;stuck", SECOND, SECOND, 1);
    use_zone("UTC");
    assert_int_equal(prof_filter(profile, OPTIONS(.from = "5s", .exclude = "x"), &filtered, &error),
                     PROF_ERR_EMPTY);
    assert_contains(
        error.message,
        "after `from`; the input runs for 10 s, from 2025-05-01 10:00:00 UTC to 2025-05-01 10:00:10 UTC");
    assert_int_equal(prof_filter(profile, OPTIONS(.from = "1s", .exclude = "main"), &filtered, &error),
                     PROF_ERR_EMPTY);
    assert_contains(error.message, "after `exclude`;");
}

RUN_TESTS(TEST(one_clock_time_selects_from_a_thread_dump_and_a_recording),
          TEST(a_window_in_the_middle_of_a_wait_has_its_part), TEST(windows_that_tile_add_up_to_the_whole),
          TEST(times_take_units_and_zones), TEST(a_time_that_was_shown_selects_that_moment),
          TEST(an_empty_selection_names_its_filter_and_the_span))

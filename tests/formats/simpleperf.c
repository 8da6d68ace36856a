#include "pprof/wire.h"

#define META "5{1'task-clock' 1'sched:sched_switch' 6:1}"
#define LIBC "3{1:0 2'/system/lib64/libc.so' 3'read' 3'main'}"
#define APK "3{1:1 2'/data/app/base.apk' 3'com.shop.Cart.total'}"
#define THREAD "4{1:7 2:5 3'main'}"

/* The records end with NULL. */
static prof_buffer report(const char *const *records)
{
    prof_buffer file = {"SIMPLEPERF\1\0", 12};
    for (; *records; records++) {
        prof_buffer record = wire_bytes("%s", *records);
        uint8_t length[4] = {(uint8_t)record.length, (uint8_t)(record.length >> 8)};
        file = joined(joined(file, (prof_buffer){length, 4}), record);
    }
    return joined(file, (prof_buffer){"\0\0\0", 4});
}

#define REPORT(...) buffer_input(report((const char *const[]){__VA_ARGS__, NULL}))

static prof_input example(void)
{
    return REPORT(META, "1{1:1000000 2:7 3{1:16 2:1 3:0 4:2} 3{1:32 2:0 3:1} 4:250000}",
                  "1{1:2000000 2:7 3{1:48 2:0 3:0} 3{1:32 2:0 3:1} 4:1 5:1}", "6{1:0 2:2000100 3:7}",
                  "1{1:3000000 2:8 3{1:64 2:0 3:-1} 4:250000 6{3:2}}", "6{1:1 2:6000000 3:7}",
                  "1{1:7000000 2:7 3{1:48 2:0 3:0} 4:1 5:1}", "2{1:4 2:3}", LIBC, APK, THREAD);
}

static void reads_threads_frames_and_times(void **state)
{
    assert_string_equal(collapse(example(), OPTIONS(.thread_roots = true, .annotate = true, .simple = true,
                                                    .to = "1", .weight = PROF_WEIGHT_TOTAL)),
                        "[main tid=7];main;Cart.total_[j] 250000\n");
    assert_string_equal(collapse(example(), OPTIONS(.from = "1", .mark_truncated = true)),
                        "[truncated];[libc.so] 1\n");
    assert_contains(warnings, "lost 3 samples");
    assert_string_equal(collapse(prof_input_path("tests/data/simpleperf/off-cpu.trace"), NULL),
                        collapse(example(), NULL));
}

static void time_off_the_cpu_lasts_until_the_thread_runs_again(void **state)
{
    const prof_options *off_cpu = OPTIONS(.kinds = "off_cpu", .weight = PROF_WEIGHT_TOTAL);
    assert_string_equal(collapse(example(), off_cpu), "main;read 4000000\n");
    assert_string_equal(
        collapse(example(), OPTIONS(.kinds = "off_cpu", .weight = PROF_WEIGHT_TOTAL, .from = "2", .to = "3")),
        "main;read 1000000\n");
    assert_int_equal(kind_named(read_profile(example(), NULL), "off_cpu").columns[PROF_COUNT].sum, 2);

    prof_input plain = REPORT("5{1'sched:sched_switch'}", "1{1:5 2:7 3{2:0 3:0} 4:1}", LIBC);
    assert_string_equal(collapse(plain, OPTIONS(.kinds = "sched:sched_switch")), "read 1\n");
}

static void damage_is_an_error(void **state)
{
    assert_contains(read_error(REPORT(META, "1{3{2:0 3:2}}", LIBC), NULL).message, "does not list");
    assert_contains(read_error(REPORT(META, "1{3{2:1 3:0}}", LIBC), NULL).message, "does not list");
    assert_contains(read_error(REPORT(META, "1{5:2}"), NULL).message, "does not list");
    assert_contains(read_error(REPORT(META, "1{3{1'x'}}"), NULL).message, "malformed");
    prof_input whole = example();
    assert_int_equal(read_error(prof_input_memory(whole.data, whole.length - 4), NULL).code,
                     PROF_ERR_TRUNCATED);
    prof_buffer once = {(void *)whole.data, whole.length};
    assert_contains(read_error(buffer_input(joined(once, once)), NULL).message, "name each file");
    assert_int_equal(read_error(prof_input_memory("SIMPLEPERF\2\0\0\0\0", 16), NULL).code,
                     PROF_ERR_UNSUPPORTED);
}

RUN_TESTS(TEST(reads_threads_frames_and_times), TEST(time_off_the_cpu_lasts_until_the_thread_runs_again),
          TEST(damage_is_an_error))

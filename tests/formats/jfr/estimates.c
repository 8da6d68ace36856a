/* The estimates of bytes, waits and exceptions, and what becomes of any estimate afterwards. */
#include "recorders.h"

enum { SAMPLE = ANY_EVENT, GAUGE };

static struct chunk_builder *allocating_chunk(void)
{
    struct chunk_builder *chunk = jdk_chunk(SECONDS);
    declare(chunk, SAMPLE, "jdk.ObjectAllocationSample",
            "startTime:5 eventThread:19* stackTrace:14* weight:5");
    declare(chunk, GAUGE, "jdk.ThreadAllocationStatistics", "startTime:5 thread:19* allocated:5");
    return chunk;
}

static void add_allocated(struct chunk_builder *chunk, int thread, int at_start, int at_end)
{
    add_printed(chunk, GAUGE, "1 %d %d", thread, at_start);
    add_printed(chunk, GAUGE, "%lld %d %d", SECONDS, thread, at_end);
}

/* Thread 1 had allocated 9,000 bytes, and allocates 700 more. Its first sample is not the first in the file.
 */
static struct chunk_builder *late_chunk(void)
{
    struct chunk_builder *chunk = allocating_chunk();
    add_allocated(chunk, 1, 9000, 9700);
    add_event(chunk, SAMPLE, "20 1 1 400");
    add_event(chunk, SAMPLE, "10 1 2 9300");
    return chunk;
}

static void a_first_allocation_sample_loses_what_came_before(void **state)
{
    struct chunk_builder *chunk = late_chunk();
    assert_string_equal(collapse(INPUT(chunk), OPTIONS(.weight = PROF_WEIGHT_TOTAL)),
                        "p/C.main 300\np/C.main;p/C.work 400\n");
    assert_int_equal(raw_total_of(INPUT(chunk), "alloc"), 9700);

    /* Thread 2 begins within the recording, and 3 ends in it. An earlier recording has sampled 4. */
    add_event(chunk, SAMPLE, "30 2 1 5000");
    add_event(chunk, GAUGE, "1 3 6000");
    add_event(chunk, SAMPLE, "30 3 1 6250");
    add_allocated(chunk, 4, 8000, 8100);
    add_event(chunk, SAMPLE, "30 4 1 80");
    assert_int_equal(total_of(INPUT(chunk), "alloc", 2), 5000);
    assert_int_equal(total_of(INPUT(chunk), "alloc", 3), 250);
    assert_int_equal(total_of(INPUT(chunk), "alloc", 4), 80);
}

static void only_the_first_of_a_recording_does(void **state)
{
    struct chunk_builder *first = late_chunk(), *second = allocating_chunk();
    follow(second, first);
    add_allocated(first, 2, 5000, 5000);
    add_allocated(second, 1, 9700, 30000);
    add_allocated(second, 2, 5000, 5060);
    add_event(second, SAMPLE, "10 1 1 20300");
    add_event(second, SAMPLE, "10 2 1 5060");
    assert_int_equal(total_of(INPUT(first, second), "alloc", 1), 21000);
    assert_int_equal(total_of(INPUT(first, second), "alloc", 2), 60);
}

static void without_gauges_it_is_taken_to_be_like_the_others(void **state)
{
    struct chunk_builder *chunk = allocating_chunk();
    add_event(chunk, SAMPLE, "10 1 1 9300");
    assert_int_equal(total_of(INPUT(chunk), "alloc", 0), 9300);
    add_event(chunk, SAMPLE, "20 1 1 400");
    add_event(chunk, SAMPLE, "30 1 1 200");
    assert_int_equal(total_of(INPUT(chunk), "alloc", 0), 900);
}

static void virtual_threads_have_no_more_than_their_carriers_allocated(void **state)
{
    struct chunk_builder *chunk = allocating_chunk();
    add_allocated(chunk, CARRIER, 9000, 9700);
    add_printed(chunk, SAMPLE, "10 %d 1 9500", VIRTUAL);
    add_printed(chunk, SAMPLE, "20 %d 1 200", OTHER_VIRTUAL);
    assert_int_equal(total_of(INPUT(chunk), "alloc", VIRTUAL), 500);
    assert_int_equal(total_of(INPUT(chunk), "alloc", OTHER_VIRTUAL), 200);
}

/* `fields` and `values` are those after the time and the stack. */
static prof_input async_events(const char *settings, const char *event, const char *fields,
                               const char *values, int count)
{
    struct chunk_builder *chunk = async_chunk(SECONDS, settings);
    char all[100];
    snprintf(all, sizeof all, "startTime:5 stackTrace:14* %s", fields);
    declare(chunk, SAMPLE, event, all);
    while (count--)
        add_printed(chunk, SAMPLE, "1 1 %s", values);
    return INPUT(chunk);
}

static int64_t bytes_of_object(const char *sizes)
{
    return total_of(async_events("alloc=100000", "jdk.ObjectAllocationInNewTLAB",
                                 "allocationSize:5 tlabSize:5", sizes, 1),
                    "alloc", 0);
}

static void an_object_stands_for_its_size_over_its_chance(void **state)
{
    assert_int_equal(bytes_of_object("16 100000"), 100000);
    assert_int_equal(bytes_of_object("100000 100000"), 158198); /* over 1 - 1/e */
    assert_int_equal(bytes_of_object("9000000 9000000"), 9000000);
    /* Where async-profiler counts off thread buffers, one stands for the interval at least. */
    assert_int_equal(bytes_of_object("16 4096"), 100000);
    assert_int_equal(bytes_of_object("16 300000"), 300000);
}

static void the_jdks_own_buffers_are_all_recorded(void **state)
{
    struct chunk_builder *chunk = jdk_chunk(SECONDS);
    declare(chunk, SAMPLE, "jdk.ObjectAllocationInNewTLAB", "stackTrace:14* allocationSize:5 tlabSize:5");
    add_event(chunk, SAMPLE, "1 16 4096");
    assert_int_equal(total_of(INPUT(async_chunk(SECONDS, "alloc=100000"), chunk), "alloc", 0), 4096);
}

static void live_objects_stand_for_the_interval_until_the_table_is_full(void **state)
{
    prof_input few = async_events("alloc=100000", "profiler.LiveObject", "allocationSize:5", "24", 10),
               full = async_events("alloc=100000", "profiler.LiveObject", "allocationSize:5", "24", 1024);
    assert_int_equal(total_of(few, "live", 0), 1000120);
    assert_int_equal(raw_total_of(few, "live"), 240);
    assert_null(strstr(report_of(few), "lower bound"));
    assert_contains(report_of(full), "lower bound: async-profiler keeps at most 1,024");
}

static void a_block_or_a_wait_stands_for_the_interval_at_least(void **state)
{
    assert_int_equal(
        total_of(async_events("nativemem=5000", "profiler.Malloc", "size:5", "8", 2), "nativemem", 0), 10000);
    assert_int_equal(
        total_of(async_events("nativemem=5000", "profiler.Malloc", "size:5", "7000", 2), "nativemem", 0),
        14000);
    assert_int_equal(
        total_of(async_events("nativemem=0", "profiler.Malloc", "size:5", "8", 2), "nativemem", 0), 16);
    assert_int_equal(
        total_of(async_events("lock=5000", "jdk.JavaMonitorEnter", "duration:5", "30", 2), "lock", 0), 10000);
    assert_int_equal(total_of(async_events("lock=5000", "jdk.ThreadPark", "duration:5", "30", 2), "lock", 0),
                     10000);
    assert_int_equal(total_of(async_events("nativelock=5000", "profiler.NativeLock", "duration:5", "30", 2),
                              "nativelock", 0),
                     10000);
}

static void a_total_under_a_threshold_or_a_throttle_is_a_lower_bound(void **state)
{
    struct chunk_builder *chunk = jdk_chunk(SECONDS);
    declare(chunk, SAMPLE, "jdk.JavaMonitorEnter", "startTime:5 stackTrace:14* duration:5m");
    declare(chunk, SAMPLE + 1, "jdk.FileRead", "startTime:5 stackTrace:14* duration:5m");
    add_setting(chunk, SAMPLE, "threshold", "20 ms");
    add_setting(chunk, SAMPLE + 1, "throttle", "100/s");
    add_event(chunk, SAMPLE, "1 1 25");
    add_event(chunk, SAMPLE + 1, "1 1 1");
    assert_int_equal(total_of(INPUT(chunk), "lock", 0), 25 * MILLIS);
    assert_contains(report_of(INPUT(chunk)), "20 ms");
    assert_null(strstr(report_of(INPUT(chunk)), "dropped events"));
    for (int i = 0; i < 99; i++)
        add_event(chunk, SAMPLE + 1, "1 1 1");
    assert_int_equal(total_of(INPUT(chunk), "io", 0), 100 * MILLIS);
    assert_contains(report_of(INPUT(chunk)), "dropped events");
}

static void throttled_exceptions_share_the_count_of_their_second(void **state)
{
    struct chunk_builder *chunk = jdk_chunk(2 * SECONDS);
    declare(chunk, SAMPLE, "jdk.JavaExceptionThrow", "startTime:5 eventThread:19* stackTrace:14* unused:5");
    declare(chunk, GAUGE, "jdk.ExceptionStatistics", "startTime:5 throwables:5");
    add_samples(chunk, SAMPLE, 1, IN_WORK, MILLIS, MILLIS, 3);
    add_samples(chunk, SAMPLE, 2, IN_WORK, SECONDS + MILLIS, MILLIS, 3);
    add_event(chunk, GAUGE, "0 70");
    add_printed(chunk, GAUGE, "%lld 1070", SECONDS);
    add_printed(chunk, GAUGE, "%lld 1073", 2 * SECONDS);
    assert_int_equal(total_of(INPUT(chunk), "exception", 0), 6);
    add_setting(chunk, SAMPLE, "throttle", "100/s");
    assert_int_equal(total_of(INPUT(chunk), "exception", 1), 1000);
    assert_int_equal(total_of(INPUT(chunk), "exception", 2), 3);
    assert_string_equal(collapse(INPUT(chunk), NULL), "p/C.main;p/C.work 6\n");
}

static void datadogs_exceptions_share_its_own_count(void **state)
{
    struct chunk_builder *chunk = jdk_chunk(SECONDS);
    declare(chunk, SAMPLE, "datadog.ExceptionSample", "startTime:5 eventThread:19* stackTrace:14* unused:5");
    declare(chunk, GAUGE, "datadog.ExceptionCount", "startTime:5 count:5");
    add_samples(chunk, SAMPLE, 1, IN_WORK, MILLIS, MILLIS, 3);
    assert_contains(report_of(INPUT(chunk)), "lower bound");
    add_event(chunk, GAUGE, "9 900");
    add_event(chunk, GAUGE, "9 50");
    assert_int_equal(total_of(INPUT(chunk), "exception", 0), 950);
    assert_null(strstr(report_of(INPUT(chunk)), "lower bound"));
}

static int64_t datadog_wall(const char *pool_and_sampled)
{
    struct chunk_builder *chunk = new_chunk();
    declare(chunk, SAMPLE, "datadog.MethodSample", "startTime:5 stackTrace:14* weight:5");
    declare(chunk, GAUGE, "datadog.WallClockSamplingEpoch",
            "startTime:5 duration:5m samplePoolSize:4 numSuccessfulSamples:4");
    add_setting(chunk, SAMPLE, "interval", "50 ms");
    add_event(chunk, SAMPLE, "1 1 4");
    add_printed(chunk, GAUGE, "1 1000 %s", pool_and_sampled);
    return total_of(INPUT(chunk), "wall", 0);
}

static void datadogs_wall_samples_stand_for_the_threads_not_drawn(void **state)
{
    assert_int_equal(datadog_wall("16 16"), 200 * MILLIS);
    assert_int_equal(datadog_wall("48 16"), 600 * MILLIS);
    assert_int_equal(datadog_wall("12 3"), 200 * MILLIS);
}

static void only_datadogs_last_list_of_live_objects_has_their_bytes(void **state)
{
    struct chunk_builder *chunks[] = {new_chunk(), new_chunk()};
    follow(chunks[1], chunks[0]);
    for (int i = 0; i < 2; i++) {
        declare(chunks[i], SAMPLE, "datadog.HeapLiveObject", "startTime:5 stackTrace:14* size:5 weight:6");
        add_printed(chunks[i], SAMPLE, "1 1 %d f10", 100 + i);
    }
    assert_int_equal(total_of(INPUT(chunks[0], chunks[1]), "live", 0), 1010);
    assert_int_equal(raw_total_of(INPUT(chunks[0], chunks[1]), "live"), 2010);
}

/* Thread 2 uses 0.5 s, and has 0.2 s of samples each in Java and in native code. */
static struct chunk_builder *chunk_of_several_estimates(void)
{
    struct chunk_builder *chunk = late_chunk();
    add_event(chunk, THREAD_START, "1 2");
    add_printed(chunk, THREAD_LOAD, "%lld 2 f0.25 f0", SECONDS + 1);
    add_samples(chunk, JAVA_SAMPLE, 2, IN_WORK, MILLIS, 10 * MILLIS, 20);
    add_samples(chunk, NATIVE_SAMPLE, 2, IN_WORK, 500 * MILLIS, 20 * MILLIS, 10);
    return chunk;
}

static void assert_estimates(prof_input input, int64_t times)
{
    assert_int_equal(total_of(input, "cpu", 0), times * 250 * MILLIS);
    assert_int_equal(total_of(input, "native", 0), times * 250 * MILLIS);
    assert_int_equal(total_of(input, "alloc", 0), times * 700);
}

static void estimates_are_made_once_and_survive_every_format(void **state)
{
    static const char *const formats[] = {"pfz", "jfr", "pprof", "jfr", "otlp", "pfz"};
    prof_input input = INPUT(chunk_of_several_estimates());
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++) {
        input = buffer_input(convert(input, OPTIONS(.format = formats[i])));
        assert_estimates(input, 1);
        assert_contains(report_of(input),
                        "The total of alloc is an estimate (700 B, where the events add up to 9.47 KiB)");
    }
    assert_int_equal(raw_total_of(input, "alloc"), 700);
    assert_contains(warnings, "raw weights need the recording itself");
}

static void a_merge_is_the_sum_of_its_inputs(void **state)
{
    prof_profile *merged = read_profile(INPUT(chunk_of_several_estimates()), NULL);
    assert_int_equal(prof_merge(merged, read_profile(INPUT(chunk_of_several_estimates()), NULL), NULL),
                     PROF_OK);
    prof_input both = buffer_input(write_profile(merged, OPTIONS(.format = "pfz")));
    assert_estimates(both, 2);
    assert_string_equal(collapse(both, NULL), "p/C.main;p/C.work 40\n");

    /* Native time that one input cannot estimate has no total in the merge, and that is no loss. */
    struct chunk_builder *ungauged = jdk_chunk(SECONDS);
    add_samples(ungauged, NATIVE_SAMPLE, 1, IN_WORK, MILLIS, 20 * MILLIS, 40);
    assert_int_equal(prof_merge(merged, read_profile(INPUT(ungauged), NULL), NULL), PROF_OK);
    assert_null(kind_named(merged, "native").columns[PROF_TOTAL].name);
    assert_int_equal(kind_named(merged, "native").columns[PROF_COUNT].sum, 60);
    assert_string_equal(warnings, "");
}

RUN_TESTS(TEST(a_first_allocation_sample_loses_what_came_before), TEST(only_the_first_of_a_recording_does),
          TEST(without_gauges_it_is_taken_to_be_like_the_others),
          TEST(virtual_threads_have_no_more_than_their_carriers_allocated),
          TEST(an_object_stands_for_its_size_over_its_chance), TEST(the_jdks_own_buffers_are_all_recorded),
          TEST(live_objects_stand_for_the_interval_until_the_table_is_full),
          TEST(a_block_or_a_wait_stands_for_the_interval_at_least),
          TEST(a_total_under_a_threshold_or_a_throttle_is_a_lower_bound),
          TEST(throttled_exceptions_share_the_count_of_their_second),
          TEST(datadogs_exceptions_share_its_own_count),
          TEST(datadogs_wall_samples_stand_for_the_threads_not_drawn),
          TEST(only_datadogs_last_list_of_live_objects_has_their_bytes),
          TEST(estimates_are_made_once_and_survive_every_format), TEST(a_merge_is_the_sum_of_its_inputs))

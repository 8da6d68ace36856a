/* CPU time. A gauge's share is of two CPUs, so 0.25 for 8 s is 4 s. */
#include "recorders.h"

static void add_life(struct chunk_builder *chunk, int thread, long long start, long long end, double share)
{
    add_printed(chunk, THREAD_START, "%lld %d", start, thread);
    add_printed(chunk, THREAD_LOAD, "%lld %d f%g f0", end, thread, share);
}

/* Thread 1 uses 4 s, and has 1 s of samples in Java. */
static struct chunk_builder *one_busy_thread(void)
{
    struct chunk_builder *chunk = jdk_chunk(10 * SECONDS);
    add_life(chunk, 1, SECONDS, 9 * SECONDS, 0.25);
    add_samples(chunk, JAVA_SAMPLE, 1, IN_WORK, 2 * SECONDS, 50 * MILLIS, 100);
    return chunk;
}

static void each_threads_samples_share_its_own_cpu_time(void **state)
{
    struct chunk_builder *chunk = one_busy_thread();
    add_life(chunk, 2, SECONDS, 5 * SECONDS, 0.0625);
    add_samples(chunk, JAVA_SAMPLE, 2, IN_MAIN, 2 * SECONDS, 20 * MILLIS, 100);
    prof_input input = INPUT(chunk);
    assert_int_equal(total_of(input, "cpu", 1), 4 * SECONDS);
    assert_int_equal(total_of(input, "cpu", 2), 500 * MILLIS);
    assert_int_equal(raw_total_of(input, "cpu"), 2 * SECONDS);
    assert_string_equal(collapse(input, NULL), "p/C.main 100\np/C.main;p/C.work 100\n");
}

static void a_gauge_covers_the_samples_of_earlier_chunks(void **state)
{
    struct chunk_builder *first = jdk_chunk(5 * SECONDS), *second = jdk_chunk(5 * SECONDS);
    follow(second, first);
    add_printed(first, THREAD_START, "%lld 1", SECONDS);
    add_samples(first, JAVA_SAMPLE, 1, IN_WORK, 2 * SECONDS, 20 * MILLIS, 75);
    add_samples(second, JAVA_SAMPLE, 1, IN_MAIN, SECONDS, 20 * MILLIS, 25);
    add_printed(second, THREAD_LOAD, "%lld 1 f0.25 f0", 4 * SECONDS);
    assert_string_equal(collapse(INPUT(first, second), OPTIONS(.weight = PROF_WEIGHT_TOTAL)),
                        "p/C.main 1000000000\np/C.main;p/C.work 3000000000\n");
    /* After a gap it is another recording, whose thread 1 is another thread. */
    second->start += SECONDS;
    assert_int_equal(total_of(INPUT(first, second), "cpu", 0), SECONDS);
}

static void samples_after_the_last_reading_weigh_as_those_before(void **state)
{
    struct chunk_builder *chunk = one_busy_thread();
    add_samples(chunk, JAVA_SAMPLE, 1, IN_WORK, 9100 * MILLIS, 50 * MILLIS, 10);
    assert_int_equal(total_of(INPUT(chunk), "cpu", 0), 4400 * MILLIS);
}

static void native_code_gets_its_share_unless_it_only_waits(void **state)
{
    struct chunk_builder *working = one_busy_thread(), *waiting = one_busy_thread();
    add_samples(working, NATIVE_SAMPLE, 1, IN_WORK, 2 * SECONDS, 40 * MILLIS, 150);
    add_samples(waiting, NATIVE_SAMPLE, 1, IN_POLL, 2 * SECONDS, 40 * MILLIS, 150);
    assert_int_equal(total_of(INPUT(working), "cpu", 0), SECONDS);
    assert_int_equal(total_of(INPUT(working), "native", 0), 3 * SECONDS);
    assert_int_equal(total_of(INPUT(waiting), "cpu", 0), 4 * SECONDS);
    assert_int_equal(kind_named(read_profile(INPUT(waiting), NULL), "native").columns[PROF_TOTAL].sum, 0);
}

static void java_keeps_what_its_samples_show_where_native_code_seems_to_want_more(void **state)
{
    struct chunk_builder *chunk = one_busy_thread();
    add_samples(chunk, NATIVE_SAMPLE, 1, IN_WORK, 2 * SECONDS, 20 * MILLIS, 300);
    assert_int_equal(total_of(INPUT(chunk), "cpu", 0), SECONDS);
    assert_int_equal(total_of(INPUT(chunk), "native", 0), 3 * SECONDS);
}

static void without_gauges_nothing_is_invented(void **state)
{
    struct chunk_builder *chunk = jdk_chunk(10 * SECONDS);
    add_samples(chunk, JAVA_SAMPLE, 1, IN_WORK, SECONDS, 50 * MILLIS, 100);
    add_samples(chunk, NATIVE_SAMPLE, 2, IN_WORK, SECONDS, 50 * MILLIS, 100);
    assert_int_equal(total_of(INPUT(chunk), "cpu", 0), SECONDS);
    assert_false(has_total(INPUT(chunk), "native"));
    assert_contains(convert(INPUT(chunk), OPTIONS(.format = "top", .kinds = "native")).data,
                    "There is no total of native");
}

static void one_sample_does_not_carry_a_whole_thread(void **state)
{
    struct chunk_builder *chunk = jdk_chunk(10 * SECONDS);
    add_life(chunk, 1, SECONDS, 9 * SECONDS, 0.25);
    add_samples(chunk, JAVA_SAMPLE, 1, IN_WORK, 2 * SECONDS, 0, 1);
    assert_int_equal(total_of(INPUT(chunk), "cpu", 0), 100 * MILLIS);
}

static void few_samples_carry_much_where_many_threads_queue(void **state)
{
    struct chunk_builder *chunk = jdk_chunk(10 * SECONDS);
    for (int thread = 1; thread <= 32; thread++) {
        add_life(chunk, thread, SECONDS, 9 * SECONDS, 1.0 / 32);
        add_samples(chunk, JAVA_SAMPLE, thread, IN_WORK, SECONDS + thread * 100 * MILLIS, 4 * SECONDS, 2);
    }
    assert_int_equal(total_of(INPUT(chunk), "cpu", 0), 16 * SECONDS);
}

static void virtual_threads_share_their_carriers_time(void **state)
{
    struct chunk_builder *chunk = jdk_chunk(10 * SECONDS);
    add_life(chunk, CARRIER, SECONDS, 9 * SECONDS, 0.25);
    add_life(chunk, 1, SECONDS, 9 * SECONDS, 0);
    add_samples(chunk, JAVA_SAMPLE, VIRTUAL, IN_WORK, 2 * SECONDS, 20 * MILLIS, 75);
    add_samples(chunk, JAVA_SAMPLE, OTHER_VIRTUAL, IN_WORK, 5 * SECONDS, 20 * MILLIS, 25);
    assert_int_equal(total_of(INPUT(chunk), "cpu", VIRTUAL), 3 * SECONDS);
    assert_int_equal(total_of(INPUT(chunk), "cpu", OTHER_VIRTUAL), SECONDS);
}

static void a_share_is_of_the_containers_cpus(void **state)
{
    struct chunk_builder *chunk = one_busy_thread();
    declare(chunk, ANY_EVENT, "jdk.ContainerConfiguration", "startTime:5 effectiveCpuCount:5");
    add_event(chunk, ANY_EVENT, "0 1");
    assert_int_equal(total_of(INPUT(chunk), "cpu", 0), 2 * SECONDS);
}

/* The thread slept until the recording began, and was then busy for 6 s and one more sample. */
static prof_input woken_after(int seconds)
{
    struct chunk_builder *chunk = jdk_chunk(7 * SECONDS);
    chunk->start = 1700000000 * SECONDS;
    declare(chunk, ANY_EVENT, "jdk.JVMInformation", "startTime:5 jvmStartTime:5");
    add_printed(chunk, ANY_EVENT, "0 %lld", (1700000000LL - seconds) * 1000);
    add_printed(chunk, THREAD_LOAD, "%lld 1 f%g f0", 6 * SECONDS, 6.0 / (6 + seconds) / 2);
    add_samples(chunk, JAVA_SAMPLE, 1, IN_WORK, 10 * MILLIS, 10 * MILLIS, 601);
    add_process_loads(chunk, 0.5);
    return INPUT(chunk);
}

static void a_first_reading_is_not_spread_over_the_time_before_the_recording(void **state)
{
    assert_int_equal(total_of(woken_after(2), "cpu", 0), 6010 * MILLIS);
    assert_int_equal(total_of(woken_after(90), "cpu", 0), 6010 * MILLIS);
}

static void a_short_recording_has_no_more_than_its_process_used(void **state)
{
    struct chunk_builder *chunk = jdk_chunk(2 * SECONDS);
    for (int thread = 1; thread <= 4; thread++)
        add_samples(chunk, JAVA_SAMPLE, thread, IN_WORK, 20 * MILLIS, 20 * MILLIS, 100);
    add_process_loads(chunk, 0.5);
    assert_int_equal(raw_total_of(INPUT(chunk), "cpu"), 4 * SECONDS);
    assert_int_equal(total_of(INPUT(chunk), "cpu", 0), 2 * SECONDS);
}

static prof_input hundred_samples_in_pairs(long long gap)
{
    struct chunk_builder *chunk = jdk_chunk(2 * SECONDS);
    for (int thread = 0; thread < 10; thread++)
        add_samples(chunk, JAVA_SAMPLE, thread + 1, IN_WORK,
                    MILLIS + thread / 2 * 40 * MILLIS + thread % 2 * gap, 200 * MILLIS, 10);
    add_process_loads(chunk, 1);
    declare(chunk, ANY_EVENT, "jdk.GCPhasePause", "startTime:5 duration:5");
    add_printed(chunk, ANY_EVENT, "%lld %lld", SECONDS, 500 * MILLIS);
    return INPUT(chunk);
}

static void it_gains_what_the_process_used_only_if_the_sampler_was_starved(void **state)
{
    /* Two CPUs for 2 s, less the pause. */
    assert_int_equal(total_of(hundred_samples_in_pairs(4 * MILLIS), "cpu", 0), 3 * SECONDS);
    assert_int_equal(total_of(hundred_samples_in_pairs(MILLIS / 10), "cpu", 0), SECONDS);
}

static void a_period_holds_from_the_time_of_its_setting(void **state)
{
    struct chunk_builder *chunk = jdk_chunk(10 * SECONDS);
    add_printed(chunk, SETTING, "%lld %d 'period' '50 ms'", 5 * SECONDS, JAVA_SAMPLE);
    add_printed(chunk, SETTING, "%lld %d 'period' '1 us'", 8 * SECONDS, JAVA_SAMPLE);
    add_samples(chunk, JAVA_SAMPLE, 1, IN_WORK, SECONDS, 10 * MILLIS, 10);
    add_samples(chunk, JAVA_SAMPLE, 2, IN_WORK, 6 * SECONDS, 50 * MILLIS, 10);
    add_samples(chunk, JAVA_SAMPLE, 3, IN_WORK, 9 * SECONDS, MILLIS, 10);
    assert_int_equal(total_of(INPUT(chunk), "cpu", 1), 100 * MILLIS);
    assert_int_equal(total_of(INPUT(chunk), "cpu", 2), 500 * MILLIS);
    assert_int_equal(total_of(INPUT(chunk), "cpu", 3), 10 * MILLIS);
    assert_int_equal(raw_total_of(INPUT(chunk), "cpu"), 300 * MILLIS);
}

static void lost_cpu_time_samples_go_to_their_thread(void **state)
{
    struct chunk_builder *chunk = jdk_chunk(SECONDS);
    declare(chunk, ANY_EVENT, "jdk.CPUTimeSample",
            "startTime:5 eventThread:19* stackTrace:14* samplingPeriod:5m");
    declare(chunk, ANY_EVENT + 1, "jdk.CPUTimeSamplesLost", "startTime:5 eventThread:19* lostSamples:4");
    for (int i = 0; i < 8; i++)
        add_printed(chunk, ANY_EVENT, "%d %d 1 10", i, 1 + i % 2);
    add_event(chunk, ANY_EVENT + 1, "9 1 2");
    assert_int_equal(total_of(INPUT(chunk), "cpu", 1), 60 * MILLIS);
    assert_int_equal(total_of(INPUT(chunk), "cpu", 2), 40 * MILLIS);
    assert_string_equal(collapse(INPUT(chunk), OPTIONS(.states = "on-cpu")), "p/C.main;p/C.work 8\n");
}

/* 250 samples in one second, during which the process had this share of the two CPUs. */
static int64_t timer_total(const char *settings, double share)
{
    struct chunk_builder *chunk = async_chunk(SECONDS, settings);
    add_samples(chunk, JAVA_SAMPLE, 1, IN_WORK, MILLIS, 4 * MILLIS, 250);
    add_process_loads(chunk, share);
    return total_of(INPUT(chunk), "cpu", 0);
}

static void a_timer_fires_once_a_tick_at_most(void **state)
{
    assert_int_equal(timer_total("event=cpu engine=ctimer interval=1000000", 0.5), SECONDS);
    assert_int_equal(timer_total("event=cpu engine=perf_events interval=1000000", 0.5), 250 * MILLIS);
    /* The gaps are those of a thread that wakes every 4 ms. */
    assert_int_equal(timer_total("event=cpu engine=ctimer interval=1000000", 0.125), 250 * MILLIS);
    /* One timer for the whole process misses the second CPU. */
    assert_int_equal(timer_total("event=itimer interval=1000000", 1), 2 * SECONDS);
}

static void cpu_time_that_a_rate_limit_dropped_is_restored(void **state)
{
    assert_int_equal(timer_total("event=cpu engine=perf_events interval=1000000 ratelimit=250", 0.5),
                     SECONDS);
    /* These limits were never reached. */
    assert_int_equal(timer_total("event=cpu engine=perf_events interval=1000000 ratelimit=900", 0.5),
                     250 * MILLIS);
    assert_int_equal(timer_total("event=cpu engine=perf_events interval=4000000 ratelimit=250", 0.55),
                     SECONDS);
}

static void other_totals_under_a_rate_limit_are_lower_bounds(void **state)
{
    for (int limit = 10; limit <= 100; limit *= 10) {
        struct chunk_builder *chunk = async_chunk(SECONDS, "lock=1");
        declare(chunk, ANY_EVENT, "jdk.JavaMonitorEnter", "startTime:5 stackTrace:14* duration:5m");
        declare(chunk, ANY_EVENT + 1, "jdk.ThreadPark", "startTime:5 stackTrace:14* duration:5m");
        add_setting(chunk, ANY_EVENT, "ratelimit", limit == 10 ? "10" : "100");
        for (int i = 0; i < 10; i++)
            add_printed(chunk, ANY_EVENT + 1, "%d 1 5", i);
        const char *report = report_of(INPUT(chunk));
        assert_int_equal(strstr(report, "lock is a lower bound: async-profiler was set to drop") != NULL,
                         limit == 10);
    }
}

/* One thread works in native code for all of 12 s, on one of two CPUs. */
static prof_diagnosis *diagnosis_of_native_work(bool with_cpu_time_samples)
{
    struct chunk_builder *chunk = jdk_chunk(12 * SECONDS);
    declare(chunk, ANY_EVENT, "jdk.CPUTimeSample",
            "startTime:5 eventThread:19* stackTrace:14* samplingPeriod:5m");
    add_event(chunk, THREAD_START, "1 1");
    add_samples(chunk, JAVA_SAMPLE, 2, IN_MAIN, MILLIS, MILLIS, 1);
    add_samples(chunk, NATIVE_SAMPLE, 1, IN_WORK, 10 * MILLIS, 20 * MILLIS, 600);
    add_printed(chunk, THREAD_LOAD, "%lld 1 f0.5 f0", 12 * SECONDS);
    add_process_loads(chunk, 0.5);
    for (int i = 0; with_cpu_time_samples && i < 12; i++)
        add_printed(chunk, ANY_EVENT, "%lld 1 1 1000", i * SECONDS);
    /* What was found must survive a conversion. */
    prof_input stored = buffer_input(convert(INPUT(chunk), OPTIONS(.format = "pfz")));
    prof_diagnosis *diagnosis;
    assert_int_equal(prof_diagnose(read_profile(stored, NULL), NULL, &diagnosis, NULL), PROF_OK);
    return diagnosis;
}

static void native_code_counts_once_where_the_cpu_samples_have_it_too(void **state)
{
    for (size_t with_cpu_time_samples = 0; with_cpu_time_samples <= 1; with_cpu_time_samples++) {
        prof_diagnosis *diagnosis = diagnosis_of_native_work(with_cpu_time_samples);
        assert_in_range(diagnosis->health.sampled_cpu, 11900 * MILLIS, 12100 * MILLIS);
        assert_int_equal(diagnosis->finding_count, 1 - with_cpu_time_samples);
        prof_diagnosis_free(diagnosis);
    }
}

RUN_TESTS(TEST(each_threads_samples_share_its_own_cpu_time),
          TEST(a_gauge_covers_the_samples_of_earlier_chunks),
          TEST(samples_after_the_last_reading_weigh_as_those_before),
          TEST(native_code_gets_its_share_unless_it_only_waits),
          TEST(java_keeps_what_its_samples_show_where_native_code_seems_to_want_more),
          TEST(without_gauges_nothing_is_invented), TEST(one_sample_does_not_carry_a_whole_thread),
          TEST(few_samples_carry_much_where_many_threads_queue),
          TEST(virtual_threads_share_their_carriers_time), TEST(a_share_is_of_the_containers_cpus),
          TEST(a_first_reading_is_not_spread_over_the_time_before_the_recording),
          TEST(a_short_recording_has_no_more_than_its_process_used),
          TEST(it_gains_what_the_process_used_only_if_the_sampler_was_starved),
          TEST(a_period_holds_from_the_time_of_its_setting), TEST(lost_cpu_time_samples_go_to_their_thread),
          TEST(a_timer_fires_once_a_tick_at_most), TEST(cpu_time_that_a_rate_limit_dropped_is_restored),
          TEST(other_totals_under_a_rate_limit_are_lower_bounds),
          TEST(native_code_counts_once_where_the_cpu_samples_have_it_too))

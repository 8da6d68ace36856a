/* Findings, health and sites, on profiles that are built here so that each threshold can be met exactly. */
#include "model/model.h"
#include "support.h"

#define MS INT64_C(1000000)
#define START INT64_C(1700000000000000000)
#define assert_lacks(text, part) assert_null(strstr(text, part))
#define TEXT_OF(profile, name, ...)                                                                          \
    ((const char *)write_profile(profile, OPTIONS(.format = name, __VA_ARGS__)).data)
#define LOOK_UP                                                                                              \
    "java/lang/Thread.run;org/eclipse/jetty/Server.handle;shop/Prices.lookUp;java/util/concurrent/locks/"    \
    "ReentrantLock.lock"
#define READ "java/lang/Thread.run;shop/Bank.ask;java/net/Socket.read"

static prof_profile *recording(int64_t seconds)
{
    prof_profile *profile = own_profile(prof_profile_new(context));
    prof_set_time(profile, START, seconds * 1000 * MS);
    prof_sample sample = {
        add_stack(profile, "java/lang/Thread.run;shop/Page.render"), 0, {1, 10 * MS}, START + MS};
    prof_add_sample(profile, prof_add_kind(profile, "cpu", "nanoseconds", 10 * MS), &sample, NULL);
    return profile;
}

/* Times are in milliseconds from the start. */
struct series {
    const char *kind, *stack, *labels;
    int64_t first, step, count, length, total;
};

static prof_profile *add(prof_profile *profile, struct series series)
{
    struct kind *kind = model_kind(profile, span_of(series.kind), series.length ? "nanoseconds" : "count");
    for (int64_t i = 0; i < series.count; i++) {
        prof_sample sample = {add_stack(profile, series.stack),
                              series.labels ? add_labels(profile, series.labels) : 0,
                              {1, series.length ? series.length * MS : series.total},
                              START + (series.first + i * series.step) * MS};
        assert_true(model_add_span(profile, kind, sample, series.length * MS));
    }
    return profile;
}

struct points {
    const char *track, *cause;
    int64_t first, step, count, length, value, growth;
};

static prof_profile *add_points(prof_profile *profile, struct points points)
{
    for (int64_t i = 0; i < points.count; i++)
        model_add_point(profile, model_cstring(profile, points.track), 0,
                        (struct track_point){START + (points.first + i * points.step) * MS,
                                             points.length * MS, points.value + i * points.growth,
                                             points.cause ? model_cstring(profile, points.cause) : 0});
    return profile;
}

#define WITH(profile, ...) add(profile, (struct series){__VA_ARGS__})
#define WITH_POINTS(profile, ...) add_points(profile, (struct points){__VA_ARGS__})
#define assert_finds(profile, sentence) assert_contains(TEXT_OF(profile, "top"), "\n- " sentence "\n")
#define assert_healthy(profile) assert_contains(TEXT_OF(profile, "json"), "\"findings\": [],")

static prof_profile *convoy(void)
{
    return WITH(recording(60), "lock", LOOK_UP,
                "class=java.util.concurrent.locks.ReentrantLock$NonfairSync,owner=chores,thread=web-1", 5000,
                50, 56, 250);
}

static void a_convoy_is_told_with_its_time_site_and_owner(void **state)
{
    const char *text = TEXT_OF(convoy(), "top", .command = "prof-convert app.jfr");
    assert_contains(text,
                    "\n\n- From 5 s to 8 s, threads waited 14 s for a lock (ReentrantLock) in Prices.lookUp, "
                    "up to 250 ms each; "
                    "the thread chores held it.\n    prof-convert app.jfr --lock --from 5s --to 8.1s\n");
    assert_contains(
        TEXT_OF(convoy(), "json"),
        "\"kind\": \"lock\", \"from\": 1700000005, \"to\": 1700000008, \"function\": \"shop/Prices.lookUp\"");
}

static void a_short_incident_shows_in_a_long_recording_and_a_trickle_does_not(void **state)
{
    assert_finds(WITH(recording(3600), "lock", LOOK_UP, NULL, 1000000, 1, 1, 7000),
                 "From 1000 s to 1007 s, a thread waited 7 s for a lock in Prices.lookUp.");
    assert_healthy(WITH(recording(3600), "lock", LOOK_UP, NULL, 0, 500, 7000, 50));
}

static void threads_that_sleep_or_wait_for_work_are_no_finding(void **state)
{
    const char *semaphore = "class=java.util.concurrent.Semaphore$NonfairSync";
    assert_healthy(
        WITH(recording(10), "wait", "shop/Chores.nap;java/lang/Thread.sleep", NULL, 0, 100, 90, 1000));
    assert_healthy(
        WITH(recording(10), "lock",
             "java/util/concurrent/ThreadPoolExecutor.getTask;java/util/concurrent/locks/ReentrantLock.lock",
             NULL, 0, 100, 90, 1000));
    assert_healthy(WITH(recording(10), "lock",
                        "org/apache/Pool.awaitTask;java/util/concurrent/Semaphore.acquire", semaphore, 0, 100,
                        90, 1000));
    assert_healthy(WITH(recording(10), "lock", "shop/Mailer.awaitMail;java/util/concurrent/Semaphore.acquire",
                        semaphore, 0, 1000, 9, 999));
    assert_healthy(WITH(recording(10), "io", READ, "endpoint=queue:5672", 0, 1000, 10, 999));
    prof_profile *server = recording(60);
    for (int client = 0; client < 6; client++) {
        char label[40];
        sprintf(label, "endpoint=client:%d", client);
        WITH(server, "io", READ, label, client * 9000, 1000, 5, 999);
    }
    assert_healthy(server);
    assert_healthy(
        WITH(recording(60), "io",
             "shop/Mailer.run;redis/clients/jedis/Jedis.blpop;java/net/Socket$SocketInputStream.read",
             "endpoint=queue:6379", 0, 250, 230, 2000));
}

static void slow_endpoints_and_files_are_named(void **state)
{
    prof_profile *profile = WITH(recording(60), "io", READ, "endpoint=db:5432", 20000, 100, 30, 400);
    WITH(profile, "io", READ, "endpoint=cache:6379", 0, 5, 11000, 20);
    assert_finds(profile,
                 "From 20 s to 23.3 s, threads waited 12 s for db:5432 in Bank.ask, up to 400 ms each.");
    assert_lacks(TEXT_OF(profile, "top"), "for cache");
    assert_finds(
        WITH(recording(60), "io", READ, "path=/data/log", 1000, 700, 5, 700),
        "From 1 s to 4.5 s, threads waited 3.5 s for the file /data/log in Bank.ask, up to 700 ms each.");
}

static void io_without_its_labels_is_not_called_healthy(void **state)
{
    prof_buffer stored = convert(prof_input_path("examples/slow-shop.pfz"), OPTIONS(.format = "pfz"));
    assert_lacks(convert(buffer_input(stored), OPTIONS(.format = "top")).data, "Nothing stands out");
    assert_contains(warnings, "slow back ends and files cannot be found");
}

static void pinning_and_exceptions_are_found(void **state)
{
    assert_finds(WITH(recording(60), "pinned", LOOK_UP, "reason=VM call", 2000, 0, 2, 1500),
                 "From 2 s to 3.5 s, virtual threads were pinned to their carriers for 3 s in Prices.lookUp "
                 "(VM call), up to 1.5 s each.");
    assert_finds(
        WITH(recording(60), "exception", READ, "class=java.io.EOFException", 2000, 10, 201, .total = 100),
        "From 2 s to 4 s, about 20,100 exceptions (EOFException) were thrown in Bank.ask.");
    assert_healthy(
        WITH(recording(60), "exception", READ, "class=java.io.EOFException", 0, 200, 300, .total = 100));
    assert_finds(WITH_POINTS(recording(60), "exceptions", NULL, 10000, 1000, 4, .growth = 8000),
                 "From 10 s to 13 s, about 24,000 exceptions were thrown; to see where, record with the "
                 "JDK's option exceptions=all.");
}

static void pauses_are_a_finding_when_they_are_long_or_asked_for(void **state)
{
    prof_profile *calm = WITH_POINTS(recording(60), "gc_pause", "G1 Evacuation Pause", 0, 2000, 30, 150);
    assert_healthy(calm);
    assert_contains(TEXT_OF(calm, "top"), "GC pauses: 30, 4.5 s in all, the longest 150 ms\n");
    assert_finds(WITH_POINTS(calm, "gc_pause", "System.gc()", 5000, 500, 6, 100),
                 "From 5 s to 7.6 s, the collector stopped all threads for 600 ms in 6 pauses of up to 100 "
                 "ms, mostly for System.gc().");
    assert_contains(
        TEXT_OF(WITH_POINTS(recording(60), "gc_pause", "G1 Evacuation Pause", 0, 500, 120, 150), "top"),
        "- Throughout, the collector stopped all threads for 18 s in 120 pauses");
    assert_finds(WITH_POINTS(recording(60), "safepoint", "HeapDumper", 9000, 0, 1, 2000),
                 "From 9 s to 11 s, the JVM stopped all threads for 2 s in one pause, for HeapDumper.");
}

static void only_a_heap_whose_floor_rises_is_a_leak(void **state)
{
    const int64_t mib = 1 << 20;
    assert_contains(
        TEXT_OF(WITH_POINTS(recording(60), "heap_after_gc", NULL, 0, 1000, 60, 0, 100 * mib, 4 * mib), "top"),
        "- The heap keeps growing: what collections leave rose from 100 MiB in the first quarter "
        "to 280 MiB");
    prof_profile *sawing = recording(60), *warming = WITH_POINTS(recording(60), "heap_after_gc", NULL, 0,
                                                                 1000, 20, 0, 10 * mib, 20 * mib);
    for (int tooth = 0; tooth < 3; tooth++)
        WITH_POINTS(sawing, "heap_after_gc", NULL, tooth * 20000, 1000, 20, 0, 100 * mib, 20 * mib);
    assert_healthy(sawing);
    assert_healthy(WITH_POINTS(warming, "heap_after_gc", NULL, 20000, 1000, 40, 0, 400 * mib));
}

static void a_throttled_process_is_found(void **state)
{
    assert_finds(
        WITH_POINTS(recording(120), "cpu_throttled", NULL, 0, 30000, 3, .growth = 12000 * MS),
        "From 0 s to 60 s, the container's CPU limit held the process back for 24 s, summed over its CPUs.");
    assert_healthy(WITH_POINTS(recording(120), "cpu_throttled", NULL, 0, 30000, 3, .growth = 500 * MS));
}

static void there_are_at_most_five_and_the_weightiest_is_first(void **state)
{
    prof_profile *profile = recording(60);
    for (int i = 0; i < 6; i++)
        WITH(profile, "lock", (const char[]){'f', (char)('0' + i), 0}, NULL, 1000, 0, 1, 3000 + 1000 * i);
    const char *text =
        TEXT_OF(WITH_POINTS(profile, "gc_pause", "System.gc()", 30000, 0, 1, 1000), "markdown");
    assert_memory_equal(text, "1. From 30 s to 31 s, the collector", 35);
    assert_contains(text, "\n2. From 1 s to 9 s, a thread waited 8 s for a lock in `f5`.\n");
    assert_contains(text, "\n5. From 1 s to 6 s, a thread waited 5 s for a lock in `f2`.\n\n");
}

static void a_sample_is_charged_to_the_users_own_frame(void **state)
{
    prof_profile *profile = WITH(recording(60), "lock", LOOK_UP, NULL, 0, 1000, 3, 20);
    WITH(profile, "lock",
         "java/lang/Thread.run;org/h2/Store.flush;java/lang/Object.wait;Parker::park;libc.so.6", NULL, 0,
         1000, 1, 20);
    const char *text = TEXT_OF(profile, "top", .kinds = "lock");
    assert_contains(text, "20 ms  shop/Prices.lookUp\n");
    assert_contains(text, "20 ms  org/h2/Store.flush\n");
    assert_contains(text, "  shop/Prices.lookUp (+2)\n");
    assert_contains(TEXT_OF(profile, "top", .kinds = "lock", .app = "org.eclipse.*"),
                    "20 ms  org/eclipse/jetty/Server.handle\n");
    const char *rules = "library:\n- frame: shop\\.Prices\\..*\n  is: runtime\n";
    assert_int_equal(prof_context_add_rules(context, text_input(rules), NULL), PROF_OK);
    assert_contains(TEXT_OF(profile, "top", .kinds = "lock"), "20 ms  org/eclipse/jetty/Server.handle\n");
}

static void events_that_last_have_percentiles_and_a_slowest(void **state)
{
    prof_profile *profile = recording(600);
    for (int64_t length = 1; length <= 200; length++)
        WITH(profile, "io", READ, "endpoint=db:5432,thread=web-1", (length * 7 % 200) * 2000, 0, 1, length);
    assert_contains(TEXT_OF(profile, "top", .kinds = "io", .by = "endpoint"),
                    "20.1 s 100.0%      200   100 ms   198 ms   200 ms  db:5432\n");
    const char *text = TEXT_OF(profile, "top", .slowest = 2);
    assert_contains(text, " 0s    200 ms io      shop/Bank.ask  db:5432  [web-1]\n");
    assert_contains(text, " 386s    199 ms io ");
    assert_lacks(text, "198 ms");
    assert_contains(TEXT_OF(profile, "top", .by = "endpoint"), "io by endpoint\n");
    prof_diagnosis *diagnosis;
    prof_error error;
    assert_int_equal(prof_diagnose(profile, OPTIONS(.kinds = "cpu", .by = "endpoint"), &diagnosis, &error),
                     PROF_ERR_EMPTY);
    assert_null(diagnosis);
    assert_contains(error.message, "no cpu sample has the label 'endpoint'; with `kinds`, choose from io");
}

static void a_sparkline_shows_when(void **state)
{
    prof_profile *profile = WITH(recording(20), "lock", LOOK_UP, NULL, 2000, 0, 1, 1500);
    assert_contains(TEXT_OF(profile, "top"), "1.5 s    \u2588\u2584                  lock\n");
}

static void estimates_thresholds_and_missing_totals_are_told(void **state)
{
    prof_profile *profile = WITH(recording(60), "lock", LOOK_UP, NULL, 0, 1000, 3, 20);
    model_add(profile, model_kind(profile, span_of("native"), NULL), (prof_sample){.values = {1}});
    model_add_fact(profile, FACT_ESTIMATE, span_of("cpu"), span_of("timer_tick"), 2 * MS, 8 * MS);
    model_add_fact(profile, FACT_ESTIMATE, span_of("lock"), span_of("sampling_interval"), 58 * MS, 60 * MS);
    model_add_fact(profile, FACT_THRESHOLD, span_of("lock"), span_of(""), 10 * MS, 0);
    model_add_fact(profile, FACT_NO_TOTAL, span_of("native"), span_of("no_cpu_gauge"), 0, 0);
    model_add_fact(profile, FACT_PROCESS_CPU, span_of(""), span_of(""), 40 * MS, 0);
    const char *text = TEXT_OF(profile, "top");
    assert_contains(
        text,
        "- The total of cpu is an estimate (10 ms, where the events add up to 4 ms): the timer could not");
    assert_lacks(text, "lock is an estimate");
    assert_contains(text, "lower bounds, since events below a threshold were not recorded: lock 10 ms.\n");
    assert_contains(TEXT_OF(profile, "top", .kinds = "native"),
                    "- There is no total of native: the file does not say how much CPU time");
    assert_contains(text, "CPU: 40 ms, samples cover 25.0%\n");
    assert_contains(text, "sample more often");
    assert_lacks(TEXT_OF(profile, "top", .kinds = "lock"), "sample more often");
}

static void names_stay_text_in_markdown(void **state)
{
    prof_profile *profile =
        WITH(recording(10), "io", "a|b``c<img src=x>@all\n#1\1**", "path=[x](y)", 1000, 700, 5, 700);
    const char *text = TEXT_OF(profile, "markdown", .kinds = "io");
    assert_contains(text, "for the file `[x](y)` in ``` a|b``c<img src=x>@all\uFFFD#1\uFFFD** ```, up to");
    assert_contains(text, "| ``` a\\|b``c<img src=x>@all\uFFFD#1\uFFFD** ```  `[x](y)` |\n");
}

/* Loads are percentages of two CPUs. */
static prof_profile *with_loads(prof_profile *profile, int64_t seconds, int64_t process, int64_t machine)
{
    WITH_POINTS(profile, "cpus", NULL, 0, 0, 1, 0, 2);
    WITH_POINTS(profile, "process_cpu", NULL, 0, 1000, seconds, 1000, process * 10000);
    return WITH_POINTS(profile, "machine_cpu", NULL, 0, 1000, seconds, 1000, machine * 10000);
}

static void a_process_is_starved_only_if_it_wants_more_of_a_full_machine(void **state)
{
    const struct series busy = {"wall", "shop/Page.render", "state=RUNNABLE", 0, 100, 200, 100},
                        asleep = {"wall", "shop/Chores.nap", "state=SLEEPING", 0, 100, 200, 100};
    assert_finds(
        add(with_loads(recording(20), 20, 10, 100), busy),
        "Throughout, the process was short of CPU: its threads were ready to run for 20 s and got 4 s, "
        "while other processes took 90.0% of the machine.");
    assert_healthy(add(with_loads(recording(20), 20, 10, 100), asleep));
    assert_healthy(add(with_loads(recording(20), 20, 45, 100), busy));
    assert_healthy(add(with_loads(recording(20), 20, 10, 70), busy));
    const struct series seldom = {"cpu", "shop/Page.render", NULL, 0, 200, 100, 100},
                        always = {"cpu", "shop/Page.render", NULL, 0, 100, 200, 100};
    assert_contains(TEXT_OF(add(with_loads(recording(20), 20, 45, 100), seldom), "top"),
                    "had to compete for CPU");
    assert_healthy(add(with_loads(recording(20), 20, 50, 100), always));
}

static void unsampled_time_is_laid_on_the_native_call_that_does_not_wait(void **state)
{
    prof_profile *profile = recording(10);
    struct kind *native = model_kind(profile, span_of("native"), NULL);
    model_add_fact(profile, FACT_PROCESS_CPU, span_of(""), span_of(""), 8000 * MS, 0);
    model_add(profile, native, (prof_sample){add_stack(profile, "sun/nio/ch/EPoll.wait"), .values = {400}});
    model_add(profile, native,
              (prof_sample){add_stack(profile, "java/io/FileInputStream.readBytes"), .values = {400}});
    assert_contains(TEXT_OF(profile, "top"),
                    "that the process used. It went to native code or the JVM itself");
    model_add(profile, native,
              (prof_sample){add_stack(profile, "shop/Pictures.pack;java/util/zip/Deflater.deflate"),
                            .values = {90}});
    assert_finds(profile,
                 "The samples miss 7.99 s of the 8 s of CPU time that the process used. Threads were seen "
                 "working in native code in Deflater.deflate under Pictures.pack.");
}

static prof_profile *compiling(int64_t seconds)
{
    return WITH(recording(seconds), "cpu", "Thread::call_run;CompileBroker::compiler_thread_loop", NULL, 0,
                1000, seconds, 500);
}

static void a_jvm_that_starts_is_warming_up_and_not_leaking(void **state)
{
    const int64_t mib = 1 << 20;
    const char *text =
        TEXT_OF(WITH_POINTS(compiling(60), "heap_after_gc", NULL, 0, 1000, 60, 0, 20 * mib, 2 * mib), "top");
    assert_contains(text, "- The JVM is still warming up: compiling took about 30 s");
    assert_lacks(text, "keeps growing");
    assert_contains(
        TEXT_OF(WITH_POINTS(compiling(60), "heap_after_gc", NULL, 0, 1000, 60, 0, 20 * mib, 9 * mib), "top"),
        "keeps growing");
    assert_healthy(compiling(900));
}

static void a_leak_is_told_with_its_site_and_root(void **state)
{
    prof_profile *profile =
        WITH_POINTS(recording(60), "heap_after_gc", NULL, 0, 1000, 60, 0, 100 << 20, 4 << 20);
    WITH(profile, "live", "shop/Sessions.remember;java/util/ArrayList.grow", "root=Sessions.ALL", 0, 1000, 9,
         .total = 1);
    assert_contains(TEXT_OF(profile, "top"),
                    "; the largest part was allocated in Sessions.remember, and is kept by "
                    "Sessions.ALL.\n    prof-convert INPUT --live --by root\n");
}

static void steady_exceptions_are_a_storm_only_if_they_cost_much(void **state)
{
    const struct points steady = {"exceptions", NULL, 0, 1000, 61, .growth = 3000};
    assert_healthy(add_points(with_loads(recording(60), 60, 80, 80), steady));
    assert_contains(TEXT_OF(add_points(with_loads(recording(60), 60, 5, 5), steady), "top"),
                    "- Throughout, about 180,000 exceptions were thrown");
}

static void a_slow_disk_is_found_though_no_file_waits_long(void **state)
{
    prof_profile *profile = recording(60);
    for (int file = 0; file < 10; file++)
        WITH(profile, "io", READ, (const char[]){'p', 'a', 't', 'h', '=', (char)('0' + file), 0},
             1000 + 500 * file, 0, 1, 500);
    assert_finds(profile,
                 "From 1 s to 6 s, threads waited 5 s for files such as 0 in Bank.ask, up to 500 ms each.");
}

static void only_a_whole_recording_is_called_healthy(void **state)
{
    assert_contains(TEXT_OF(with_loads(recording(20), 20, 10, 10), "top"), "\n\nNothing stands out.\n\n");
    assert_lacks(TEXT_OF(recording(20), "top"), "Nothing stands out");
    assert_lacks(TEXT_OF(recording(20), "markdown"), "Nothing stands out");
}

static void a_comparison_names_the_other_kinds_that_grew(void **state)
{
    prof_profile *base = WITH(recording(60), "lock", LOOK_UP, NULL, 0, 1000, 3, 20);
    assert_int_equal(prof_diff(base, convoy(), NULL), PROF_OK);
    assert_contains(TEXT_OF(base, "top"), "\nAlso, lock grew from 60 ms to 14 s.");
    prof_profile *same = convoy();
    assert_int_equal(prof_diff(same, convoy(), NULL), PROF_OK);
    assert_lacks(TEXT_OF(same, "top"), "Also");
}

static void a_caller_gets_it_all_as_data(void **state)
{
    prof_profile *profile = WITH_POINTS(convoy(), "gc_pause", "G1 Evacuation Pause", 0, 2000, 30, 10);
    model_add_fact(profile, FACT_THRESHOLD, span_of("lock"), span_of(""), 10 * MS, 0);
    prof_diagnosis *all;
    assert_int_equal(
        prof_diagnose(profile, OPTIONS(.by = "owner", .slowest = 2, .command = "pc a"), &all, NULL), PROF_OK);
    assert_int_equal(all->finding_count, 1);
    assert_string_equal(all->findings[0].type, "lock");
    assert_contains(all->findings[0].text, "for a lock (ReentrantLock) in Prices.lookUp");
    assert_string_equal(all->findings[0].command, "pc a --lock --from 5s --to 8.1s");
    assert_string_equal(all->findings[0].function, "shop/Prices.lookUp");
    assert_int_equal(all->findings[0].from, START + 5000 * MS);
    assert_int_equal(all->health.gc_pauses.sum, 300 * MS);
    assert_string_equal(all->caveats[0].type, "lower_bound");
    assert_int_equal(all->sites[0].median, 250 * MS);
    assert_string_equal(all->by[0].value, "chores");
    assert_int_equal(all->by[0].weight, 14000 * MS);
    assert_int_equal(all->slowest_count, 2);
    assert_string_equal(all->slowest[0].thread, "web-1");
    prof_diagnosis_free(all);
}

RUN_TESTS(
    TEST(a_convoy_is_told_with_its_time_site_and_owner),
    TEST(a_short_incident_shows_in_a_long_recording_and_a_trickle_does_not),
    TEST(threads_that_sleep_or_wait_for_work_are_no_finding), TEST(slow_endpoints_and_files_are_named),
    TEST(io_without_its_labels_is_not_called_healthy), TEST(pinning_and_exceptions_are_found),
    TEST(pauses_are_a_finding_when_they_are_long_or_asked_for), TEST(only_a_heap_whose_floor_rises_is_a_leak),
    TEST(a_throttled_process_is_found), TEST(there_are_at_most_five_and_the_weightiest_is_first),
    TEST(a_sample_is_charged_to_the_users_own_frame), TEST(events_that_last_have_percentiles_and_a_slowest),
    TEST(a_sparkline_shows_when), TEST(estimates_thresholds_and_missing_totals_are_told),
    TEST(names_stay_text_in_markdown), TEST(a_process_is_starved_only_if_it_wants_more_of_a_full_machine),
    TEST(a_jvm_that_starts_is_warming_up_and_not_leaking),
    TEST(unsampled_time_is_laid_on_the_native_call_that_does_not_wait),
    TEST(a_leak_is_told_with_its_site_and_root), TEST(steady_exceptions_are_a_storm_only_if_they_cost_much),
    TEST(a_slow_disk_is_found_though_no_file_waits_long), TEST(only_a_whole_recording_is_called_healthy),
    TEST(a_comparison_names_the_other_kinds_that_grew), TEST(a_caller_gets_it_all_as_data))

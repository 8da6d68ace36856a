/* What a recording has on the cause of an incident: lengths, endpoints, pinning, leaks and the JVM's health.
 */
#include "recorders.h"

#define LASTING "startTime:5 duration:5m eventThread:19* stackTrace:14* "

static struct chunk_builder *waiting_chunk(void)
{
    struct chunk_builder *chunk = jdk_chunk(10 * SECONDS);
    declare(chunk, ANY_EVENT, "jdk.SocketRead", LASTING "host:7 address:7 port:4");
    declare(chunk, ANY_EVENT + 1, "jdk.FileWrite", LASTING "path:7");
    declare(chunk, ANY_EVENT + 2, "jdk.JavaMonitorEnter", LASTING "previousOwner:19*");
    declare(chunk, ANY_EVENT + 3, "jdk.VirtualThreadPinned", LASTING "pinnedReason:7");
    add_event(chunk, ANY_EVENT, "1 5 1 2 'db.example' '192.0.2.1' 5432");
    add_event(chunk, ANY_EVENT, "1 5 1 2 'db.example' '192.0.2.1' 5433");
    add_event(chunk, ANY_EVENT, "1 5 1 2 '' '2001:db8::1' 80");
    add_event(chunk, ANY_EVENT + 1, "1 5 1 2 '/data/log'");
    add_printed(chunk, ANY_EVENT + 2, "%lld 6000 1 2 27", SECONDS);
    add_printed(chunk, ANY_EVENT + 3, "1 30 %d 2 'Native frame'", VIRTUAL);
    return chunk;
}

static bool mentions(prof_buffer buffer, const char *text)
{
    return memmem(buffer.data, buffer.length, text, strlen(text));
}

static void waits_have_their_endpoint_path_owner_and_reason(void **state)
{
    prof_input input = INPUT(waiting_chunk());
    const char *endpoints = collapse(input, OPTIONS(.kinds = "io", .roots = "endpoint"));
    assert_contains(endpoints, "db.example:5432;p/C.main 1\ndb.example:5433;p/C.main 1\n");
    assert_contains(endpoints, "[2001:db8::1]:80;p/C.main 1\n");
    assert_contains(collapse(input, OPTIONS(.kinds = "io", .roots = "path")), "/data/log;p/C.main 1\n");
    assert_string_equal(collapse(input, OPTIONS(.kinds = "lock", .roots = "owner")), "t27;p/C.main 1\n");
    assert_string_equal(
        collapse(input, OPTIONS(.kinds = "pinned", .roots = "reason", .weight = PROF_WEIGHT_TOTAL)),
        "Native frame;p/C.main 30000000\n");
}

static void those_reach_a_file_only_when_asked_for(void **state)
{
    static const char *const formats[] = {"pprof", "jfr", "otlp", "csv"};
    static const char *const private[] = {"db.example", "/data/log", "t27"};
    prof_input input = INPUT(waiting_chunk()),
               packed = buffer_input(convert(input, OPTIONS(.format = "pfz")));
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++) {
        const prof_options *usual = OPTIONS(.format = formats[i], .kinds = "io,lock"),
                           *all = OPTIONS(.format = formats[i], .kinds = "io,lock", .labels = "all");
        for (size_t k = 0; k < sizeof private / sizeof *private; k++) {
            assert_false(mentions(convert(input, usual), private[k]));
            assert_false(mentions(convert(packed, all), private[k]));
            assert_true(mentions(convert(input, all), private[k]));
        }
    }
    assert_false(mentions(convert(input, OPTIONS(.format = "pprof")), "Native frame"));
}

static void windows_share_a_wait_also_after_pfz_and_jfr(void **state)
{
    static const char *const formats[] = {"pfz", "jfr", "pfz"};
    prof_input input = INPUT(waiting_chunk());
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++) {
        input = buffer_input(convert(input, OPTIONS(.format = formats[i])));
#define WINDOW(...) collapse(input, OPTIONS(.kinds = "lock", .weight = PROF_WEIGHT_TOTAL, __VA_ARGS__))
        assert_string_equal(WINDOW(.to = "2s"), "p/C.main 1000000000\n");
        assert_string_equal(WINDOW(.from = "2s", .to = "4s"), "p/C.main 2000000000\n");
        assert_string_equal(WINDOW(.from = "4s"), "p/C.main 3000000000\n");
    }
}

static void a_batch_of_wall_samples_lasts(void **state)
{
    struct chunk_builder *chunk = async_chunk(10 * SECONDS, "wall=10000000");
    declare(chunk, ANY_EVENT, "profiler.WallClockSample", "startTime:5 stackTrace:14* samples:4 timeSpan:5");
    add_printed(chunk, ANY_EVENT, "%lld 2 600 %lld", SECONDS, 5990 * MILLIS);
    assert_string_equal(collapse(INPUT(chunk), OPTIONS(.from = "2s", .to = "4s")), "p/C.main 200\n");
}

static struct chunk_builder *leaking_chunk(int objects)
{
    struct chunk_builder *chunk = jdk_chunk(SECONDS);
    declare(chunk, 40, "jdk.types.OldObject", "type:10* description:7 referrer:41*");
    declare(chunk, 41, "jdk.types.Reference", "field:42* object:40*");
    declare(chunk, 42, "jdk.types.OldObjectField", "name:7");
    declare(chunk, ANY_EVENT, "jdk.OldObjectSample",
            "startTime:5 stackTrace:14* allocationTime:5 object:40*");
    add_pool(chunk, 40, 3, "1 1 '' 1  2 1 '' 2  3 1 'Class Name: shop.Shop' 0");
    add_pool(chunk, 41, 2, "1 1 2  2 2 3");
    add_pool(chunk, 42, 2, "1 'table' 2 'CACHE'");
    while (objects--)
        add_event(chunk, ANY_EVENT, "900 2 5 1");
    return chunk;
}

static void leak_candidates_count_once_and_have_their_path(void **state)
{
    struct chunk_builder *first = leaking_chunk(2), *second = leaking_chunk(3);
    follow(second, first);
    prof_input input = INPUT(first, second);
    assert_string_equal(collapse(input, OPTIONS(.kinds = "live", .roots = "root")),
                        "Shop.CACHE -> C.table;p/C.main;p.C 3\n");
    assert_false(has_total(input, "live"));

    struct chunk_builder *better = async_chunk(SECONDS, "alloc=1000");
    declare(better, ANY_EVENT, "profiler.LiveObject", "startTime:5 stackTrace:14* allocationSize:5");
    add_event(better, ANY_EVENT, "1 1 500000");
    assert_int_equal(total_of(INPUT(first, second, better), "live", 0), 500000);
}

static void tracks_survive_pfz_and_jfr(void **state)
{
    static const char *const formats[] = {"jfr", "pfz", "jfr"};
    struct chunk_builder *chunk = jdk_chunk(4 * SECONDS);
    declare(chunk, ANY_EVENT, "jdk.GCPhasePause", "startTime:5 duration:5m gcId:4 name:7");
    declare(chunk, ANY_EVENT + 1, "jdk.GarbageCollection", "startTime:5 gcId:4 cause:7");
    declare(chunk, ANY_EVENT + 2, "jdk.GCHeapSummary", "startTime:5 gcId:4 when:7 heapUsed:5");
    for (int id = 1; id <= 2; id++) {
        add_printed(chunk, ANY_EVENT, "%lld %d %d 'GC Pause'", id * SECONDS, id * 300, id);
        add_printed(chunk, ANY_EVENT + 1, "%lld %d 'System.gc()'", id * SECONDS, id);
        add_printed(chunk, ANY_EVENT + 2, "%lld %d 'Before GC' %d", id * SECONDS, id, 90 << 20);
        add_printed(chunk, ANY_EVENT + 2, "%lld %d 'After GC' %d", id * SECONDS, id, id << 20);
    }
    add_samples(chunk, JAVA_SAMPLE, 1, IN_WORK, MILLIS, 20 * MILLIS, 100);
    add_process_loads(chunk, 0.25);
    prof_input input = INPUT(chunk);
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++) {
        input = buffer_input(convert(input, OPTIONS(.format = formats[i])));
        const char *report = report_of(input);
        assert_contains(report, "GC pauses: 2, 900 ms in all, the longest 600 ms");
        assert_contains(report, "System.gc()");
        assert_contains(report, "from 1 MiB to 2 MiB");
        assert_contains(report, "CPU: 2 s, 25.0% of 2 CPUs");
        assert_contains(report, "samples cover 50.0%");
    }
}

static void add_rules(const char *rules)
{
    assert_int_equal(prof_context_add_rules(context, text_input(rules), NULL), PROF_OK);
}

static void a_users_rules_may_declare_what_is_now_built_in(void **state)
{
    struct chunk_builder *chunk = waiting_chunk();
    declare(chunk, 40, "shop.Pinned", "stackTrace:14* size:5");
    add_event(chunk, 40, "1 4096");
    add_rules("kinds: [{name: pinned, unit: bytes}, {name: off_cpu}]\n"
              "events: [{event: shop.Pinned, kind: pinned, total: size}]\n"
              "labels: [{label: endpoint, field: address, kind: io}]\n");
    assert_string_equal(kind_named(read_profile(INPUT(chunk), NULL), "pinned").columns[PROF_TOTAL].unit,
                        "bytes");
    assert_int_equal(total_of(INPUT(chunk), "pinned", 0), 4096);
    assert_contains(collapse(INPUT(chunk), OPTIONS(.kinds = "io", .roots = "endpoint")),
                    "192.0.2.1;p/C.main 2\n");
    assert_int_equal(prof_context_add_rules(context, text_input("kinds: [{name: pinned}]"), NULL),
                     PROF_ERR_CORRUPT);
    assert_int_equal(prof_context_add_rules(context, text_input("kinds: [{name: cpu}]"), NULL),
                     PROF_ERR_CORRUPT);
}

static void float_fields_keep_their_values(void **state)
{
    add_rules("kinds: [{name: sale, unit: cents}, {name: delivery, unit: nanoseconds}]\n"
              "events: [{event: shop.Sale, kind: sale, total: price, count: items},\n"
              "         {event: shop.Delivery, kind: delivery, total: took}]\n"
              "labels: [{label: discount, field: discount}]\n");
    struct chunk_builder *chunk = new_chunk();
    declare(chunk, ANY_EVENT, "shop.Sale", "stackTrace:14* price:6 items:6 discount:6");
    declare(chunk, ANY_EVENT + 1, "shop.Delivery", "stackTrace:14* took:6m");
    add_event(chunk, ANY_EVENT, "2 f250 f3 f0.25");
    add_event(chunk, ANY_EVENT + 1, "2 f0.75");
    assert_string_equal(collapse(INPUT(chunk), OPTIONS(.kinds = "sale", .roots = "discount")),
                        "0.25;p/C.main 3\n");
    struct chunk_builder *cheap = new_chunk(), *whole = new_chunk();
    declare(cheap, ANY_EVENT, "shop.Sale", "stackTrace:14* price:6");
    add_event(cheap, ANY_EVENT, "2 f0.25");
    declare(whole, ANY_EVENT, "shop.Sale", "stackTrace:14* price:5");
    add_event(whole, ANY_EVENT, "2 7");
    const prof_options *totals = OPTIONS(.kinds = "sale", .weight = PROF_WEIGHT_TOTAL);
    assert_string_equal(collapse(INPUT(chunk, cheap, whole), totals), "p/C.main 257.25\n");
    assert_string_equal(collapse(INPUT(whole, cheap), totals), "p/C.main 7.25\n");
    assert_int_equal(total_of(INPUT(chunk), "delivery", 0), 750000);
}

RUN_TESTS(TEST(waits_have_their_endpoint_path_owner_and_reason), TEST(those_reach_a_file_only_when_asked_for),
          TEST(windows_share_a_wait_also_after_pfz_and_jfr), TEST(a_batch_of_wall_samples_lasts),
          TEST(leak_candidates_count_once_and_have_their_path), TEST(tracks_survive_pfz_and_jfr),
          TEST(a_users_rules_may_declare_what_is_now_built_in), TEST(float_fields_keep_their_values))

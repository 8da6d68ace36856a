#include <inttypes.h>

#include "builder.h"
#include "jfr/varints.h"

enum { EVENT = FIRST_FREE, OTHER, THIRD };

#define SAMPLE "startTime:5 stackTrace:14* state:15*"
#define INPUT(...) buffer_input(join_chunks(__VA_ARGS__, NULL))
#define TOTALS(name) OPTIONS(.kinds = (name), .weight = PROF_WEIGHT_TOTAL)

static struct chunk_builder *with_samples(const char *event, const char *fields, const char *values,
                                          int count)
{
    struct chunk_builder *chunk = new_chunk();
    declare(chunk, EVENT, event, fields);
    while (count--)
        add_event(chunk, EVENT, values);
    return chunk;
}

static struct chunk_builder *cpu_chunk(int count)
{
    return with_samples("jdk.ExecutionSample", SAMPLE, "0 1 1", count);
}

static void fields_and_pools_are_read_as_the_metadata_says(void **state)
{
    struct chunk_builder *chunk = with_samples("com.oracle.jdk.JavaExceptionThrow",
                                               "message:7 extra:3[ thrownClass:10* stackTrace:14* vendor:19*",
                                               "x04 2 233 55357  2 65535 1  9 18446744073709551615 1", 1);
    chunk->major = 1;
    declare(chunk, OTHER, "vendor.Thing", "a:3 b:6 c:7 d:2[");
    add_pool(chunk, OTHER, 1, "1 300 x3f x80 x00 x00 x05 1 xe9 2 x00 xff");
    add_pool(chunk, OTHER, 0, "");
    add_pool(chunk, TRACE, 1, "18446744073709551615 1 3  77 1 0  3 4294967295 0  1 1 0");
    add_pool(chunk, METHOD, 2, "3 1 5  1 1 3");
    add_pool(chunk, CLASS, 1, "9 6");
    add_pool(chunk, SYMBOL, 2, "5 x02 4  6 '[[Lp/E;'");
    add_pool(chunk, STRING, 1, "4 x03 8 xed xa0 xb5 xed xb2 xb3 xc3 xa9");
    add_event(chunk, 99, "1 2 3");
    assert_string_equal(
        collapse(INPUT(chunk), OPTIONS(.roots = "class", .lines = true, .mark_truncated = true)),
        "p.E[][];[truncated];p/C.main:1;p/C.\xF0\x9D\x92\xB3\xC3\xA9;unknown:1 1\n");
}

static void a_sample_without_a_stack_still_counts(void **state)
{
    struct chunk_builder *chunk = cpu_chunk(1);
    add_event(chunk, EVENT, "0 0 1");
    add_event(chunk, EVENT, "0 55 1");
    assert_string_equal(collapse(INPUT(chunk), NULL), "[no_stack] 2\np/C.main;p/C.work 1\n");
}

static void native_is_c_code_only_beside_kernel(void **state)
{
    struct chunk_builder *jdk = cpu_chunk(1), *async = cpu_chunk(2);
    add_pool(jdk, FRAME_TYPE, 1, "0 'Native'");
    add_pool(async, FRAME_TYPE, 2, "0 'Native' 5 'Kernel'");
    assert_string_equal(collapse(INPUT(jdk, async), NULL), "main;work 2\np/C.main;p/C.work 1\n");
}

static void totals_follow_the_event_and_its_units(void **state)
{
    struct chunk_builder *tlab = with_samples("jdk.ObjectAllocationInNewTLAB",
                                              "stackTrace:14* allocationSize:5 tlabSize:5", "2 24 65536", 1);
    add_event(tlab, EVENT, "2 24 0");
    assert_string_equal(collapse(INPUT(tlab), TOTALS("alloc")), "p/C.main 65560\n");
    declare(tlab, OTHER, "jdk.ObjectAllocationOutsideTLAB", "stackTrace:14* allocationSize:5");
    add_event(tlab, OTHER, "1 700000");
    assert_string_equal(collapse(INPUT(tlab), TOTALS("alloc")), "p/C.main 65560\np/C.main;p/C.work 700000\n");

    struct chunk_builder *weighed =
        with_samples("datadog.ObjectSample", "stackTrace:14* size:5 weight:6", "2 3 x3f xc0 x00 x00", 2);
    assert_string_equal(collapse(INPUT(weighed), TOTALS("alloc")), "p/C.main 8\n");

    struct chunk_builder *ticks =
        with_samples("jdk.JavaMonitorEnter", "duration:5 stackTrace:14*", "3000000 2", 1);
    ticks->ticks_per_second = 3000000000;
    add_event(ticks, EVENT, "30000000000000001 1");
    add_event(ticks, EVENT, "-5 1");
    struct chunk_builder *millis =
        with_samples("jdk.JavaMonitorEnter", "duration:5m stackTrace:14*", "2 2", 1);
    assert_string_equal(collapse(INPUT(ticks, millis), TOTALS("lock")),
                        "p/C.main 3000000\np/C.main;p/C.work 10000000000000000\n");
}

static void a_period_holds_for_later_chunks_and_is_never_assumed(void **state)
{
    struct chunk_builder *first = cpu_chunk(2), *second = cpu_chunk(3);
    add_setting(first, EVENT, "period", "everyChunk");
    add_setting(first, EVENT, "period", "20 ms");
    add_setting(first, EVENT, "period", "1 s");
    assert_string_equal(collapse(INPUT(first, second), TOTALS("cpu")), "p/C.main;p/C.work 100000000\n");
    assert_null(kind_named(read_profile(INPUT(second, first), NULL), "cpu").columns[PROF_TOTAL].name);
}

static void async_profilers_settings_decide_the_kind(void **state)
{
    struct chunk_builder *first = cpu_chunk(1), *second = cpu_chunk(2), *counter = cpu_chunk(4);
    add_event(second, EVENT, "0 2 0");
    add_setting(first, EVENT, "interval", "0");
    add_setting(first, EVENT, "wall", "7");
    add_setting(counter, EVENT, "event", "cycles");
    add_async_profiler(first);
    add_async_profiler(second);
    add_async_profiler(counter);
    assert_string_equal(collapse(INPUT(first, second, counter), TOTALS("wall")), "p/C.main;p/C.work 21\n");
    assert_string_equal(collapse(INPUT(first, second, counter), TOTALS("cpu")), "p/C.main 10000000\n");
    assert_string_equal(collapse(INPUT(first, second, counter), OPTIONS(.kinds = "cycles")),
                        "p/C.main;p/C.work 4\n");
}

static void a_better_rank_replaces_a_worse_only_for_the_same_time(void **state)
{
    struct chunk_builder *before = cpu_chunk(1), *during = cpu_chunk(2), *after = cpu_chunk(4);
    struct chunk_builder *better =
        with_samples("jdk.CPUTimeSample", "stackTrace:14* samplingPeriod:5", "2 9", 1);
    before->start -= 500000100;
    during->start += 499999900;
    after->start += 1000000000;
    prof_input input = INPUT(before, during, better, after);
    assert_string_equal(collapse(input, NULL), "p/C.main 1\np/C.main;p/C.work 5\n");
    assert_contains(prof_get_comment(read_profile(input, NULL), 0), "left out 2 jdk.ExecutionSample events");
}

static void times_use_each_chunks_own_clock(void **state)
{
    struct chunk_builder *slow = with_samples("jdk.ExecutionSample", SAMPLE, "500 1 1", 1);
    struct chunk_builder *fast = with_samples("jdk.ExecutionSample", SAMPLE, "500 2 1", 1);
    slow->ticks_per_second = 1000;
    fast->start += 1000000000;
    assert_string_equal(collapse(INPUT(slow, fast), OPTIONS(.from = "500", .to = "500")),
                        "p/C.main;p/C.work 1\n");
    assert_string_equal(collapse(INPUT(slow, fast), OPTIONS(.from = "1000", .to = "1001")), "p/C.main 1\n");
}

static void a_users_event_becomes_a_kind_with_labels(void **state)
{
    const char *rules = "kinds: [{name: query, unit: nanoseconds}]\n"
                        "events: [{event: shop.Query, kind: query, total: took, count: rows}]\n"
                        "labels: [{label: table, field: table}]\n";
    assert_int_equal(prof_context_add_rules(context, text_input(rules), NULL), PROF_OK);
    struct chunk_builder *chunk =
        with_samples("shop.Query", "stackTrace:14* took:5m rows:3 table:7 spanId:5", "2 4 3 'orders' 77", 2);
    assert_string_equal(collapse(INPUT(chunk), OPTIONS(.roots = "table,span_id")), "orders;77;p/C.main 6\n");
    assert_string_equal(collapse(INPUT(chunk), TOTALS("query")), "p/C.main 8000000\n");
}

static void leaks_are_blocks_never_freed(void **state)
{
    struct chunk_builder *chunk =
        with_samples("profiler.Malloc", "startTime:5 stackTrace:14* address:5 size:5", "10 1 100 1", 1);
    declare(chunk, OTHER, "profiler.Free", "startTime:5 address:5");
    add_event(chunk, EVENT, "30 1 100 2");
    add_event(chunk, OTHER, "20 100");
    add_event(chunk, EVENT, "40 2 200 4");
    add_event(chunk, EVENT, "1000 2 300 8");
    struct chunk_builder *later = with_samples("profiler.Free", "startTime:5 address:5", "50 200", 1);
    assert_string_equal(collapse(INPUT(chunk, later), OPTIONS(.leak = true, .weight = PROF_WEIGHT_TOTAL)),
                        "p/C.main;p/C.work 2\n");
    assert_string_equal(collapse(INPUT(chunk, later), OPTIONS(.leak = true, .tail = "0")),
                        "p/C.main 1\np/C.main;p/C.work 1\n");
}

static void an_unfinished_tail_is_left_out_aloud(void **state)
{
    prof_buffer file = join_chunks(cpu_chunk(1), cpu_chunk(1), NULL);
    file.length--;
    assert_string_equal(collapse(buffer_input(file), NULL), "p/C.main;p/C.work 1\n");
    assert_contains(warnings, "left out the last");
    assert_contains(prof_get_comment(read_profile(buffer_input(file), NULL), 0), "a chunk is cut short");
    prof_error error = read_error(buffer_input(file), OPTIONS(.strict = true));
    assert_int_equal(error.code, PROF_ERR_TRUNCATED);
    assert_int_equal(error.offset, (file.length + 1) / 2);
}

static void damage_is_an_error_unless_salvaged(void **state)
{
    struct chunk_builder *zero_size = cpu_chunk(2), *looping = cpu_chunk(2), *endless = cpu_chunk(2),
                         *short_event = cpu_chunk(2);
    size_t zero_at = 68 + zero_size->body.length;
    zero_size->body.length += 4;
    looping->last_checkpoint = 68 + looping->body.length + 1;
    add_pool(looping, SYMBOL, 0, "");
    declare(endless, OTHER, "Self", "self:19");
    add_pool(endless, OTHER, 1, "1 1");
    add_event(short_event, EVENT, "0");
    size_t first_size = join_chunks(cpu_chunk(1), NULL).length;
    assert_int_equal(read_error(INPUT(cpu_chunk(1), zero_size), NULL).offset, first_size + zero_at);

    struct chunk_builder *damaged[] = {zero_size, looping, endless, short_event, NULL};
    for (size_t i = 0; i < sizeof damaged / sizeof *damaged; i++) {
        prof_buffer file =
            join_chunks(cpu_chunk(1), damaged[i] ? damaged[i] : cpu_chunk(2), cpu_chunk(4), NULL);
        ((char *)file.data)[first_size] = damaged[i] ? 'F' : '?';
        assert_int_equal(read_error(buffer_input(file), NULL).code, PROF_ERR_CORRUPT);
        warnings[0] = '\0';
        assert_string_equal(collapse(buffer_input(file), OPTIONS(.salvage = true)), "p/C.main;p/C.work 5\n");
        assert_contains(warnings, "left out");
    }
}

static void the_bytes_do_not_depend_on_the_threads(void **state)
{
    static const char *const formats[] = {"pb.gz", "collapsed", "jfr", "pfz"};
    for (size_t i = 0; i < 4; i++) {
        prof_input input = prof_input_path("tests/data/jfr/asprof-multichunk.jfr.zst");
        prof_context_set_threads(context, 1);
        prof_buffer alone = convert(input, OPTIONS(.format = formats[i]));
        prof_context_set_threads(context, 8);
        prof_buffer many = convert(input, OPTIONS(.format = formats[i]));
        assert_int_equal(alone.length, many.length);
        assert_memory_equal(alone.data, many.data, alone.length);
    }
}

static void check_listed_ends(const struct varint_scanner *scanner, const uint8_t *bytes, size_t length)
{
    uint8_t ends[224 + 2 * READ_AHEAD];
    size_t count = scanner->list_ends(bytes, length, ends), listed = 0;
    for (size_t i = 0; i < length; i++)
        if (bytes[i] < 0x80)
            assert_int_equal(ends[listed++], i + 1);
    assert_in_range(count, listed, listed + READ_AHEAD);
}

static void each_way_of_skipping_varints_agrees_with_reading_them(void **state)
{
    for (uint64_t seed = 0; seed < 3000; seed++) {
        uint64_t random = seed, high_share = seed % 11;
        size_t length = random_below(&random, 600) + 1;
        uint8_t *bytes = own(malloc(length));
        for (size_t i = 0; i < length; i++)
            bytes[i] =
                (uint8_t)(random_below(&random, 128) | (random_below(&random, 10) < high_share ? 128 : 0));
        uint64_t count = random_below(&random, length / 2 + 2);
        struct cursor read = cursor_over(bytes, length);
        for (uint64_t i = 0; i < count; i++)
            jfr_varint(&read);
        for (size_t way = 0; jfr_scanner(way); way++) {
            struct cursor skipped = cursor_over(bytes, length);
            skip_varints(jfr_scanner(way), &skipped, count);
            assert_int_equal(skipped.failed, read.failed);
            assert_ptr_equal(skipped.at, read.at);
            if (length > READ_AHEAD)
                check_listed_ends(jfr_scanner(way), bytes, MIN(length - READ_AHEAD, 224));
            uint64_t values[20], few = count % 20 + 1;
            struct cursor one_by_one = cursor_over(bytes, length);
            if (length < few * JFR_VARINT_SIZE + READ_AHEAD)
                continue;
            const uint8_t *end = jfr_scanner(way)->read(bytes, few, values);
            for (size_t i = 0; i < few; i++)
                assert_int_equal(values[i], jfr_varint(&one_by_one));
            assert_ptr_equal(end, one_by_one.at);
        }
    }
}

static struct chunk_builder *chunk_with_long_names(size_t padding)
{
    struct chunk_builder *chunk = cpu_chunk(0);
    char *text = own(calloc(1, 8100));
    declare(chunk, OTHER, memset(text, 'n', 4000), "");
    sprintf(text, "9 '%01000d'", 0);
    add_pool(chunk, SYMBOL, 1, text);
    add_pool(chunk, METHOD, 4, "11 1 9  12 1 9  13 1 9  14 1 9");
    add_pool(chunk, TRACE, 1, "9 0 4  11 0 0  12 0 0  13 0 0  14 0 0");
    add_event(chunk, EVENT, "0 9 1");
    sprintf(text, "'%0*d'", (int)padding, 0);
    add_event(chunk, 99, text);
    return chunk;
}

/* On one thread the second chunk's metadata is known already; on several it is read again. */
static void metadata_counts_against_the_limit_even_if_it_is_known(void **state)
{
    prof_context_set_limit(context, PROF_LIMIT_RATIO, 0);
    assert_int_equal(
        kind_named(read_profile(INPUT(chunk_with_long_names(8000)), NULL), "cpu").columns[PROF_COUNT].sum, 1);
    assert_int_equal(read_error(INPUT(chunk_with_long_names(8000), chunk_with_long_names(1)), NULL).code,
                     PROF_ERR_LIMIT);
}

/* Traces are recognised by their bytes, so these share roots and have keys and lines of every length. */
static void random_traces_give_the_stacks_that_they_spell(void **state)
{
    static const uint64_t keys[] = {3, 300, 1ull << 30, 1ull << 47, 1ull << 55, 1ull << 62, UINT64_MAX};
    static const unsigned lines[] = {1, 200, 70000, INT32_MAX};
    for (uint64_t seed = 0; seed < 200; seed++) {
        uint64_t random = seed;
        struct chunk_builder *chunk =
            chunk_without_traces("method:11* lineNumber:4 bytecodeIndex:4 type:12*");
        declare(chunk, EVENT, "jdk.ExecutionSample", SAMPLE);
        char entry[2000], *expected = own(calloc(1, 1 << 16)), *end = expected;
        for (size_t i = 0; i < 7; i++) {
            snprintf(entry, sizeof entry, "%" PRIu64 " 1 %zu", keys[i], 10 + i);
            add_pool(chunk, METHOD, 1, entry);
            snprintf(entry, sizeof entry, "%zu 'm%zu'", 10 + i, i);
            add_pool(chunk, SYMBOL, 1, entry);
        }
        size_t methods[50] = {0}, places[50] = {0};
        for (int trace = 10; trace < 22; trace++) {
            size_t depth = random_below(&random, 4) * 16 + random_below(&random, 3);
            for (size_t i = random_below(&random, 50); i < 50; i++) {
                methods[i] = random_below(&random, seed % 7 + 1);
                places[i] = random_below(&random, 4);
            }
            int length = sprintf(entry, "%d 0 %zu", trace, depth);
            for (size_t i = depth; i-- > 0;)
                length += sprintf(entry + length, " %" PRIu64 " %u %d 0", keys[methods[i]], lines[places[i]],
                                  trace / 20 * 1000);
            add_pool(chunk, TRACE, 1, entry);
            sprintf(entry, "0 %d 1", trace);
            add_event(chunk, EVENT, entry);
            for (size_t i = 0; i < depth; i++)
                end += sprintf(end, "%sp/C.m%zu:%u", i ? ";" : "", methods[i], lines[places[i]]);
            end += sprintf(end, "%s 1\n", depth ? "" : "[no_stack]");
        }
        assert_string_equal(collapse(INPUT(chunk), OPTIONS(.lines = true)),
                            collapse(text_input(expected), NULL));
    }
}

static void a_thread_is_read_by_the_fields_of_its_own_chunk(void **state)
{
    const char *fields = "sampledThread:19* stackTrace:14*";
    struct chunk_builder *old = with_samples("jdk.ExecutionSample", fields, "7 1", 1);
    declare(old, OTHER, "java.lang.Thread", "osName:7 osThreadId:5 javaName:7");
    add_pool(old, OTHER, 1, "7 'os' 41 'first'");
    struct chunk_builder *new = with_samples("jdk.ExecutionSample", fields, "7 1", 2);
    declare(new, OTHER, "java.lang.Thread", "virtual:2 javaName:7 scopes:4[ osThreadId:5 osName:7");
    add_pool(new, OTHER, 1, "7 1 'second' 2 8 9 42 'os'");
    assert_string_equal(collapse(INPUT(old, new), OPTIONS(.roots = "thread,os_thread_id", .depth = 1)),
                        "first;41;p/C.work 1\nsecond;42;p/C.work 2\n");
}

static void a_setting_may_be_a_key_into_a_later_pool(void **state)
{
    struct chunk_builder *chunk = cpu_chunk(2);
    add_event(chunk, SETTING, "0 18 x02 8 x02 9");
    add_pool(chunk, STRING, 2, "8 'period' 9 '7 ms'");
    assert_string_equal(collapse(INPUT(chunk), TOTALS("cpu")), "p/C.main;p/C.work 14000000\n");
}

static void an_unused_pool_of_any_primitive_is_stepped_over(void **state)
{
    static const char *const values[][2] = {{"boolean", "x01"},
                                            {"byte", "xff"},
                                            {"char", "65535"},
                                            {"short", "65535"},
                                            {"int", "4294967295"},
                                            {"long", "-1"},
                                            {"float", "xff xff xff xff"},
                                            {"double", "xff xff xff xff xff xff xff xff"}};
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        struct chunk_builder *chunk = with_samples("jdk.ExecutionSample", SAMPLE, "0 3 1", 1);
        declare(chunk, THIRD, values[i][0], "");
        declare(chunk, OTHER, "vendor.Thing", "one:20 many:20[");
        char entries[200];
        /* The pool of stack traces follows in the same checkpoint. */
        snprintf(entries, sizeof entries, "2  19 1 1 %s 2 %s %s  14 1 3 0 1 2 7 0", values[i][1],
                 values[i][1], values[i][1]);
        add_pools(chunk, entries);
        assert_string_equal(collapse(INPUT(chunk), NULL), "p/C.work 1\n");
    }
}

static void the_pools_of_all_checkpoints_add_up(void **state)
{
    struct chunk_builder *chunk = cpu_chunk(1);
    add_pool(chunk, TRACE, 1, "3 0 2  3 0 0  1 0 0");
    add_event(chunk, EVENT, "0 3 1");
    add_pool(chunk, METHOD, 1, "3 1 4");
    add_event(chunk, EVENT, "0 4 1");
    add_pool(chunk, TRACE, 1, "4 0 2  0 0 0  3 0 0");
    add_pool(chunk, SYMBOL, 1, "4 'late'");
    assert_string_equal(collapse(INPUT(chunk), NULL),
                        "p/C.late;unknown 1\np/C.main;p/C.late 1\np/C.main;p/C.work 1\n");
}

static void states_go_by_name_whatever_their_numbers(void **state)
{
    struct chunk_builder *chunks[2];
    for (int i = 0; i < 2; i++) {
        chunks[i] = with_samples("jdk.ExecutionSample", SAMPLE, "0 1 5", 1 + i);
        add_event(chunks[i], EVENT, "0 2 6");
        add_pool(chunks[i], STATE, 2,
                 i ? "6 'STATE_RUNNABLE' 5 'STATE_SLEEPING'" : "5 'STATE_RUNNABLE' 6 'STATE_SLEEPING'");
    }
    prof_input input = INPUT(chunks[0], chunks[1]);
    assert_string_equal(collapse(input, OPTIONS(.states = "runnable")), "p/C.main 1\np/C.main;p/C.work 1\n");
    assert_string_equal(collapse(input, OPTIONS(.states = "sleeping")), "p/C.main 1\np/C.main;p/C.work 2\n");
    assert_int_equal(read_error(input, OPTIONS(.states = "5")).code, PROF_ERR_USAGE);
}

static void wall_samples_without_an_interval_are_counts(void **state)
{
    prof_input input = INPUT(with_samples("profiler.WallClockSample", SAMPLE " samples:4", "0 1 1 3", 2));
    assert_contains(read_error(input, TOTALS("wall")).message, "counts but no total");
    assert_contains(convert(input, OPTIONS(.format = "top")).data, "6 100.0% 100.0%  p/C.work");
}

static void cpu_time_samples_are_never_added_to_execution_samples(void **state)
{
    struct chunk_builder *chunk =
        with_samples("jdk.CPUTimeSample", "stackTrace:14* samplingPeriod:5", "2 9", 2);
    assert_string_equal(collapse(INPUT(chunk), TOTALS("cpu")), "p/C.main 18\n");
    declare(chunk, OTHER, "jdk.ExecutionSample", SAMPLE);
    add_event(chunk, OTHER, "0 1 1");
    assert_string_equal(collapse(INPUT(chunk), NULL), "p/C.main 2\n");
}

static void a_chunk_that_is_still_being_written_is_left_out_aloud(void **state)
{
    enum { SIZE_AND_OFFSETS = 24 };
    prof_buffer file = join_chunks(cpu_chunk(1), cpu_chunk(2), NULL);
    memset((char *)file.data + join_chunks(cpu_chunk(1), NULL).length + 8, 0, SIZE_AND_OFFSETS);
    assert_string_equal(collapse(buffer_input(file), NULL), "p/C.main;p/C.work 1\n");
    assert_contains(warnings, "left out the last");
}

static void parking_on_a_lock_is_a_lock(void **state)
{
    struct chunk_builder *chunk =
        with_samples("jdk.ThreadPark", "duration:5 stackTrace:14* parkedClass:10*", "5 1 7", 1);
    add_event(chunk, EVENT, "9 2 8");
    add_event(chunk, EVENT, "1 2 0");
    add_pool(chunk, CLASS, 2, "7 7  8 8");
    add_pool(chunk, SYMBOL, 2,
             "7 'java/util/concurrent/locks/ReentrantLock$NonfairSync' 8 'java/util/concurrent/FutureTask'");
    assert_string_equal(collapse(INPUT(chunk), TOTALS("lock")),
                        "p/C.main;p/C.work;java.util.concurrent.locks.ReentrantLock$NonfairSync 5\n");
    assert_string_equal(collapse(INPUT(chunk), TOTALS("wait")), "p/C.main 10\n");
}

static void an_error_counts_once(void **state)
{
    struct chunk_builder *chunk = with_samples("jdk.JavaExceptionThrow", "stackTrace:14*", "1", 1);
    add_event(chunk, EVENT, "3");
    add_pool(chunk, TRACE, 1, "3 0 2  3 0 0  1 0 0");
    add_pool(chunk, METHOD, 1, "3 7 8");
    add_pool(chunk, CLASS, 1, "7 7");
    add_pool(chunk, SYMBOL, 2, "7 'java/lang/Error' 8 '<init>'");
    assert_string_equal(collapse(INPUT(chunk), NULL), "p/C.main;p/C.work 1\n");
}

static void a_traced_call_ends_in_its_method(void **state)
{
    struct chunk_builder *chunk =
        with_samples("jdk.MethodTrace", "duration:5 stackTrace:14* method:11*", "5 2 2", 1);
    add_event(chunk, EVENT, "7 2 1");
    add_event(chunk, EVENT, "9 2 0");
    assert_string_equal(collapse(INPUT(chunk), TOTALS("trace")),
                        "p/C.main 9\np/C.main;p/C.main 7\np/C.main;p/C.work 5\n");
}

static void a_chunk_counts_once_and_its_settings_still_hold(void **state)
{
    struct chunk_builder *first = cpu_chunk(1), *other = cpu_chunk(2), *last = cpu_chunk(4);
    add_setting(first, EVENT, "period", "1 ns");
    add_setting(other, EVENT, "period", "100 ns");
    assert_string_equal(collapse(INPUT(first, other, first, last), TOTALS("cpu")), "p/C.main;p/C.work 205\n");
}

/* `left` bytes of one chunk, over and over. */
struct repeats {
    prof_buffer chunk;
    uint64_t left;
    size_t at;
};

static ptrdiff_t read_repeats(void *user, void *buffer, size_t size)
{
    struct repeats *repeats = user;
    size_t length = (size_t)MIN(MIN(size, repeats->left), repeats->chunk.length - repeats->at);
    memcpy(buffer, (char *)repeats->chunk.data + repeats->at, length);
    repeats->at = (repeats->at + length) % repeats->chunk.length;
    /* The next one starts at another time, which is in bytes 32 to 39. */
    uint8_t *header = repeats->chunk.data;
    if (!repeats->at && !++header[39])
        header[38]++;
    repeats->left -= length;
    return (ptrdiff_t)length;
}

static void millions_of_events_take_no_memory_of_their_own(void **state)
{
    enum { EVENTS = 2000, CHUNKS = 1500 };
    struct repeats repeats = {join_chunks(cpu_chunk(EVENTS), NULL)};
    repeats.left = CHUNKS * repeats.chunk.length;
    prof_context_set_limit(context, PROF_LIMIT_MEMORY, 2 << 20);
    assert_string_equal(collapse(prof_input_callback(read_repeats, &repeats), NULL),
                        "p/C.main;p/C.work 3000000\n");
}

static void offsets_go_past_32_bits(void **state)
{
    enum { SIZE = 1 << 18, CHUNKS = (1 << 14) + 1 };
    prof_buffer small = join_chunks(cpu_chunk(1), NULL);
    uint8_t *padded = memcpy(own(calloc(1, SIZE)), small.data, small.length);
    /* One event of an undeclared type fills the chunk, whose size is in bytes 8 to 15. */
    size_t rest = SIZE - small.length;
    memcpy(padded + small.length, (uint8_t[]){rest | 128, rest >> 7 | 128, rest >> 14, 99}, 4);
    memcpy(padded + 13, (uint8_t[]){SIZE >> 16, 0, 0}, 3);
    struct repeats repeats = {{padded, SIZE}, (uint64_t)CHUNKS * SIZE + 100};
    assert_string_equal(collapse(prof_input_callback(read_repeats, &repeats), NULL),
                        "p/C.main;p/C.work 16385\n");
    assert_contains(warnings, "the last 100 bytes from byte 4295229440");
}

static void a_thread_that_format_0_9_defines_again_keeps_its_id(void **state)
{
    assert_string_equal(collapse(prof_input_path("tests/faults/data/jfr/format-0.9.jfr"),
                                 OPTIONS(.thread_roots = true, .depth = 1)),
                        "[main tid=1];app/Job.work 1\n[renamed tid=1];app/Job.work 1\n");
}

RUN_TESTS(TEST(fields_and_pools_are_read_as_the_metadata_says), TEST(a_sample_without_a_stack_still_counts),
          TEST(native_is_c_code_only_beside_kernel), TEST(totals_follow_the_event_and_its_units),
          TEST(a_period_holds_for_later_chunks_and_is_never_assumed),
          TEST(async_profilers_settings_decide_the_kind),
          TEST(a_better_rank_replaces_a_worse_only_for_the_same_time), TEST(times_use_each_chunks_own_clock),
          TEST(a_users_event_becomes_a_kind_with_labels), TEST(leaks_are_blocks_never_freed),
          TEST(an_unfinished_tail_is_left_out_aloud), TEST(damage_is_an_error_unless_salvaged),
          TEST(the_bytes_do_not_depend_on_the_threads),
          TEST(each_way_of_skipping_varints_agrees_with_reading_them),
          TEST(metadata_counts_against_the_limit_even_if_it_is_known),
          TEST(random_traces_give_the_stacks_that_they_spell),
          TEST(a_thread_is_read_by_the_fields_of_its_own_chunk),
          TEST(a_setting_may_be_a_key_into_a_later_pool),
          TEST(an_unused_pool_of_any_primitive_is_stepped_over), TEST(the_pools_of_all_checkpoints_add_up),
          TEST(states_go_by_name_whatever_their_numbers), TEST(wall_samples_without_an_interval_are_counts),
          TEST(cpu_time_samples_are_never_added_to_execution_samples),
          TEST(a_chunk_that_is_still_being_written_is_left_out_aloud),
          TEST(millions_of_events_take_no_memory_of_their_own), TEST(offsets_go_past_32_bits),
          TEST(parking_on_a_lock_is_a_lock), TEST(an_error_counts_once),
          TEST(a_traced_call_ends_in_its_method), TEST(a_chunk_counts_once_and_its_settings_still_hold),
          TEST(a_thread_that_format_0_9_defines_again_keeps_its_id))

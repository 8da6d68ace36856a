#include <zstd.h>

#include "../pprof/wire.h"

/* Strings 1 to 15 */
#define STRINGS                                                                                              \
    "5'' 5'samples' 5'count' 5'cpu' 5'nanoseconds' 5'main' 5'work' 5'thread.name' 5'perf_events' 5'ns' "     \
    "5'allocations' 5'bytes' 5'profile.frame.type' 5'schedule_[k]' 5'process.command_line' 5'tag' "
/* Stack 1 is main;work and stack 2 is main. */
#define FRAMES "1{} 3{} 3{1:5} 3{1:6} 2{} 2{3{1:1}} 2{3{1:2}} 7{} 7{1[2 1]} 7{1[1]} 4{} 6{} "
#define THREAD "6{1:7 2{1'pool-1'}} "
#define DICTIONARY(more) "2{" STRINGS FRAMES more "} "
#define SCOPE(profiles) "1{2{" profiles "}} "
#define CPU(samples) "2{1{1:1 2:2} 5{1:3 2:4} 6:10 " samples "} "
#define SIMPLE SCOPE(CPU("2{1:1 4[3]}")) DICTIONARY("")

#define assert_reads(input, expected, ...)                                                                   \
    assert_string_equal(collapse(input, OPTIONS(__VA_ARGS__)), expected)

static prof_buffer with_length(prof_buffer message)
{
    uint8_t length[] = {0, 0, (uint8_t)(message.length >> 8), (uint8_t)message.length};
    return joined((prof_buffer){length, sizeof length}, message);
}

static bool list_sample(void *user, const prof_sample *sample)
{
    sprintf(strchr(user, '\0'), "%d:%d,%d ", (int)sample->time, (int)sample->values[0],
            (int)sample->values[1]);
    return true;
}

static const char *events_of(prof_input input)
{
    char *list = own(calloc(1, 1000));
    prof_each_sample(read_profile(input, NULL), 0, list_sample, list);
    return list;
}

static void values_are_observations_of_one_type(void **state)
{
    assert_reads(
        wire(SCOPE(CPU("2{1:1 4[1 2 4]} 2{1:2 5(7 8)} 2{4[5]} 2{1:2 4[10 20] 5(7 8)}")) DICTIONARY("")),
        "[no_stack] 5\nmain 32\nmain;work 7\n");
    assert_reads(wire(DICTIONARY("") SCOPE(CPU("2{1:1 4:3}"))), "main;work 3\n");
}

static void cpu_time_follows_from_each_profiles_period(void **state)
{
    prof_input input =
        wire(SCOPE(CPU("2{1:1 4[3]}")) SCOPE("2{1{1:8 2:2} 5{1:8 2:9} 6:1000 2{1:2 4[2]}}") DICTIONARY(""));
    assert_reads(input, "main 2\nmain;work 3\n", .weight = PROF_WEIGHT_COUNT, .kinds = "cpu");
    assert_reads(input, "main 2000\nmain;work 30\n");
    assert_reads(buffer_input(convert(input, OPTIONS(.format = "otlp"))), "main 2000\nmain;work 30\n");
    prof_kind cpu = kind_named(read_profile(wire(SIMPLE), NULL), "cpu");
    assert_true(cpu.period == 10 && cpu.columns[PROF_TOTAL].sum == 30);
    /* Without a period for every sample there is no total. */
    cpu = kind_named(read_profile(wire(SCOPE("2{1{1:3 2:2} 2{1:2 4[2]}}") SIMPLE), NULL), "cpu");
    assert_int_equal(cpu.columns[PROF_COUNT].sum, 5);
    assert_null(cpu.columns[PROF_TOTAL].name);
}

static void a_count_and_a_total_are_one_kind(void **state)
{
    prof_input input =
        wire(SCOPE("2{1{1:10 2:11} 2{1:1 4[64 32] 5(7 8)}} 2{1{1:10 2:2} 2{1:1 5(7 8)}}") DICTIONARY(""));
    assert_string_equal(events_of(input), "7:1,64 8:1,32 ");
    assert_reads(input, "main;work 96\n", .value = "alloc_space");
    assert_string_equal(events_of(buffer_input(convert(input, OPTIONS(.format = "otlp")))), "7:1,64 8:1,32 ");
    /* Their samples need not match. */
    input = wire(SCOPE("2{1{1:15 2:11} 2{1:1 4[64]} 2{1:2 4[8]}} 2{1{1:15 2:2} 2{1:2 4[1]}}") DICTIONARY(""));
    assert_reads(input, "main 8\nmain;work 64\n", .value = "tag");
    assert_reads(input, "main 1\n", .value = "tag_samples");
}

static void attributes_and_links_are_labels(void **state)
{
    prof_input input = wire("1{1{1{1'service.name' 2{1'shop'}} 1{3:14 2{1'-Dkey=secret'}}} 2{" CPU(
        "2{1:1 2[1 2] 3:1 4[1]}") "}}" DICTIONARY("6{1:7 2{1'[io 2 tid=41]'}} 6{1:15 2{5{1{2:1} 1{3:7}}}} "
                                                  "4{1'0123456789abcdef' 2'ABCDEFGH'}"));
    const char *roots = "service.name,thread,thread_id,tag,trace_id,span_id";
    const char *expected =
        "shop;io 2;41;true;30313233343536373839616263646566;4142434445464748;main;work 1\n";
    assert_reads(input, expected, .roots = roots);
    prof_buffer ours = convert(input, OPTIONS(.format = "otlp", .labels = "all"));
    assert_reads(buffer_input(ours), expected, .roots = roots);
    assert_non_null(memmem(ours.data, ours.length, "ABCDEFGH", 8));
    prof_profile *profile = read_profile(input, NULL);
    for (prof_id string = 0; string < 100; string++)
        assert_null(strstr(prof_get_string(profile, string, NULL), "secret"));
}

static void frames_keep_their_detail(void **state)
{
    prof_input input =
        wire(SCOPE(CPU("2{1:3 4[1]}")) DICTIONARY("6{1:12 2{1'kernel'}} 3{1:13} 1{1:0x1000 4:15} 2{3{1:2} "
                                                  "3{1:1}} 2{1:1 2:0x1010 4[1]} 2{3{1:3}} 7{1[5 4 3]}"));
    assert_reads(input, "main;work_[i];tag+0x10_[k];schedule_[k] 1\n", .annotate = true);
    assert_reads(buffer_input(convert(input, OPTIONS(.format = "otlp"))), "main;work;tag+0x10;schedule 1\n");
}

static void the_older_layout_is_told_from_the_current(void **state)
{
    /* The first three are old: values at 2 and attributes at 3. */
    const char *cases[][2] = {
        {"2[2] 3[1]", "pool-1;main 2\n"},   {"2:2 3:1", "pool-1;main 2\n"},
        {"3[1] 5(7 8)", "pool-1;main 2\n"}, {"2[1] 4[2]", "pool-1;main 2\n"},
        {"2:1 4:2", "pool-1;main 2\n"},     {"2[1] 5(7)", "pool-1;main 1\n"},
        {"2[1] 5(7 8)", "pool-1;main 2\n"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_reads(wire(SCOPE(CPU("2{1:2 %s}")) DICTIONARY(THREAD), cases[i][0]), cases[i][1],
                     .roots = "thread");
    assert_reads(wire(SCOPE(CPU("2{1:2 2:1}")) DICTIONARY(THREAD)), "main 1\n");
    assert_reads(wire(SCOPE(CPU("2{1:2 2[1 1] 5(7 8)}")) DICTIONARY(THREAD)), "main 2\n");
    /* 1.8 has comments at 7, the id at 8 and the original file at 10 and 11. */
    assert_reads(wire(SCOPE(CPU("2{1:2 2[9]} 7[5] 8'0123456789abcdef' 9:1 10'jfr' 11'FLR\xFF' 12[1]"))
                          DICTIONARY(THREAD)),
                 "main 9\n");
}

static void a_layout_that_cannot_be_told_is_refused(void **state)
{
    prof_input input =
        wire(SCOPE(CPU("2{1:2 2[2] 5(7)}")) DICTIONARY("6{1:12 2{1'go'}} 6{1:12 2{1'jvm'}} 2{4[1 2]}"));
    prof_error error = read_error(input, NULL);
    assert_int_equal(error.code, PROF_ERR_UNSUPPORTED);
    assert_contains(error.message, "`input_format=otlp-1.9`");
    assert_reads(input, "main 2\n", .input_format = "otlp-1.9");
    assert_reads(input, "main 1\n", .input_format = "otlp");
}

static void still_older_versions_are_refused_by_name(void **state)
{
    assert_contains(
        read_error(wire(SCOPE("2{1{1:1 2:2} 2{1:0 2:1 3[1]} 3[1]}") DICTIONARY("")), NULL).message,
        "OTLP 1.7");
    assert_contains(read_error(wire(SCOPE("2{1{1:1 2:2} 2{2:1 3[1]} 10''}")), NULL).message, "OTLP 1.6");
}

static void a_collectors_messages_add_up(void **state)
{
    prof_buffer one = wire_bytes(SIMPLE), packed = {own(malloc(1000))};
    packed.length = ZSTD_compress(packed.data, 1000, one.data, one.length, 1);
    prof_buffer other = wire_bytes(SCOPE(CPU("2{1:2 2[4]}")) DICTIONARY(""));
    assert_reads(buffer_input(joined(joined(with_length(one), with_length(other)), with_length(one))),
                 "main 4\nmain;work 6\n");
    assert_reads(buffer_input(joined(with_length(packed), with_length(packed))), "main;work 6\n");
    assert_contains(read_error(buffer_input(joined(one, one)), NULL).message, "more than one profile");
}

static void an_unfinished_last_message_is_reported(void **state)
{
    prof_buffer one = with_length(wire_bytes(SIMPLE)), two = joined(one, one);
    for (size_t length = one.length + 1; length < two.length; length += 7) {
        warnings[0] = '\0';
        assert_reads(prof_input_memory(two.data, length), "main;work 3\n");
        assert_contains(warnings, "unfinished");
        assert_int_equal(read_error(prof_input_memory(two.data, length), OPTIONS(.strict = true)).code,
                         PROF_ERR_TRUNCATED);
    }
    assert_int_equal(read_error(prof_input_memory(one.data, one.length - 1), NULL).code, PROF_ERR_TRUNCATED);
    assert_int_equal(read_error(prof_input_memory((char *)one.data + 4, one.length - 5), NULL).code,
                     PROF_ERR_TRUNCATED);
}

static void damage_is_an_error_unless_salvaged(void **state)
{
    const char *cases[][2] = {
        {"1:9 4[1]", "a stack that"},
        {"1:1 2[9] 4[1]", "an attribute that"},
        {"1:1 3:9 4[1]", "a link that"},
        {"1:1", "neither values"},
        {"1:1 4[1 2] 5(7)", "different numbers"},
        {"1=1", "malformed"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        prof_input input = wire(SCOPE(CPU("2{1:1 4[3]} 2{%s}")) DICTIONARY(""), cases[i][0]);
        prof_error error = read_error(input, NULL);
        assert_int_equal(error.code, PROF_ERR_CORRUPT);
        assert_int_equal(error.offset, 27);
        assert_contains(error.message, cases[i][1]);
        assert_reads(input, "main;work 3\n", .salvage = true);
    }
    const char *entries[] = {"7{1[9]}", "2{3{1:9}}", "2{1:9}", "2{4[9]}", "3{1:99}", "3{1:-1}", "6{2{8:99}}"};
    for (size_t i = 0; i < sizeof entries / sizeof *entries; i++) {
        prof_buffer bad = wire_bytes(SCOPE(CPU("2{1:1 4[3]}")) DICTIONARY("%s"), entries[i]);
        assert_contains(read_error(buffer_input(bad), NULL).message, "the dictionary has only");
        assert_reads(buffer_input(joined(with_length(bad), with_length(wire_bytes(SIMPLE)))), "main;work 3\n",
                     .salvage = true);
    }
}

static void a_pprof_survives_the_trip(void **state)
{
    prof_input pprof =
        wire("1{1:1 2:2} 1{1:3 2:4} 1{1:5 2:2} 2{1[2 1] 2[1 -20 3] 3{1:6 2:7} 3{1:6 2:8} 3{1:7 3:9 4:4}}"
             "3{1:1 2:16 3:32 4:8 5:7 6:8 7:1 10:1} 4{1:1 2:1 3:20 4{1:1 2:5 3:2} 4{1:2} 5:1} 4{1:2 3:99}"
             "5{1:1 2:6 3:7 4:8 5:3} 5{1:2 2:7} 6'' 6'samples' 6'count' 6'cpu' 6'nanoseconds' 6'other' 6'a' "
             "6'b' 6'c'"
             "7:6 8:7 9:1000 10:50 11{1:3 2:4} 12:20 13[6 8] 14:3 15:8");
    prof_buffer direct = convert(pprof, OPTIONS(.format = "pprof"));
    prof_buffer through =
        convert(buffer_input(convert(pprof, OPTIONS(.format = "otlp"))), OPTIONS(.format = "pprof"));
    assert_int_equal(through.length, direct.length);
    assert_memory_equal(through.data, direct.data, direct.length);
}

RUN_TESTS(TEST(values_are_observations_of_one_type), TEST(cpu_time_follows_from_each_profiles_period),
          TEST(a_count_and_a_total_are_one_kind), TEST(attributes_and_links_are_labels),
          TEST(frames_keep_their_detail), TEST(the_older_layout_is_told_from_the_current),
          TEST(a_layout_that_cannot_be_told_is_refused), TEST(still_older_versions_are_refused_by_name),
          TEST(a_collectors_messages_add_up), TEST(an_unfinished_last_message_is_reported),
          TEST(damage_is_an_error_unless_salvaged), TEST(a_pprof_survives_the_trip))

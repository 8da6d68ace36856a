#include "wire.h"

/* Strings 1 to 8 */
#define STRINGS "6'' 6'samples' 6'count' 6'main' 6'work' 6'leaf' 6'cpu' 6'microseconds' 6'/bin/app' "
#define COUNTS "1{1:1 2:2} "
#define FUNCTIONS "5{1:1 2:3} 5{1:2 2:4} 5{1:3 2:5} "
#define LOCATIONS "4{1:1 4{1:1}} 4{1:2 4{1:2}} 4{1:3 4{1:3}} "
#define TABLES COUNTS FUNCTIONS LOCATIONS STRINGS

#define assert_reads(input, expected, ...)                                                                   \
    assert_string_equal(collapse(input, OPTIONS(__VA_ARGS__)), expected)

static void records_come_in_any_order(void **state)
{
    assert_reads(wire("2{1[2 1] 2[5]} " TABLES), "main;work 5\n");
    assert_reads(wire(STRINGS LOCATIONS "2{1[2 1] 2[5]} " FUNCTIONS "2{1[2 1] 2[1]} " COUNTS),
                 "main;work 6\n");
}

static void lists_are_packed_or_not_and_unknown_fields_skipped(void **state)
{
    assert_reads(wire("99:1 98=2 97'x' 2{1:3 2:7 9'x' 1[2] 1[] 8=1 1:1}" TABLES), "main;work;leaf 7\n");
}

static void ids_are_sparse_and_unordered(void **state)
{
    assert_reads(wire(COUNTS STRINGS "5{1:900 2:3} 5{1:7 2:4} 5{1:0x10000000000 2:5}"
                                     "4{1:900 4{1:900}} 4{1:-1 4{1:7}} 4{1:0x10000000000 4{1:0x10000000000}}"
                                     "2{1[0x10000000000 -1 900] 2[1]}"),
                 "main;work;leaf 1\n");
    assert_reads(wire(COUNTS STRINGS FUNCTIONS "4{1:2 4{1:1}} 4{1:1 4{1:2}} 2{1[1 2] 2[1]}"),
                 "main;work 1\n");
}

static void gaps_keep_their_weight(void **state)
{
    assert_reads(wire("2{2[4]} 2{1[4 1] 2[2]} 2{1[5] 2[1]} 3{1:1 2:0x1000 3:0x2000 5:8}"
                      "4{1:4 2:1 3:0x1010} 4{1:5 2:77 3:0xbeef}" TABLES),
                 "0xbeef 1\n[no_stack] 4\nmain;app+0x10 2\n");
}

static void inlined_lines_are_frames_and_one_location_again(void **state)
{
    prof_input input = wire("2{1[4 1] 2[1]} 4{1:4 3:0x40 4{1:3 2:30 3:5} 4{1:2 2:20} 5:1}" TABLES);
    assert_reads(input, "main;work;leaf_[i] 1\n", .annotate = true);
    prof_profile *profile = read_profile(buffer_input(convert(input, OPTIONS(.format = "pprof"))), NULL);
    prof_id stack, frames[3];
    prof_get_rows(profile, 0, 0, 1, &stack, NULL, NULL, NULL);
    assert_int_equal(prof_get_stack(profile, stack, frames, 3), 3);
    prof_frame outer = prof_get_frame(profile, frames[1]), inner = prof_get_frame(profile, frames[2]);
    assert_true(outer.flags == PROF_FRAME_FOLDED && outer.line == 20 && outer.address == 0x40);
    assert_true(inner.flags == (PROF_FRAME_FOLDED | PROF_FRAME_IN_CALLER) && inner.line == 30 &&
                inner.column == 5);
}

static void bad_bytes_in_names_are_repaired(void **state)
{
    assert_reads(wire(COUNTS STRINGS "6'caf\xE9;[u8; 16]' 5{1:1 2:9} 4{1:1 4{1:1}} 2{1[1] 2[2]}"),
                 "café|[u8| 16] 2\n");
}

static void the_header_is_kept(void **state)
{
    prof_input input =
        wire("2{1[1] 2[3 3000]} 9:1000 10:500 11{1:6 2:7} 12:1000 13[3 4]" TABLES "1{1:6 2:7}");
    prof_profile *profile = read_profile(input, NULL);
    prof_info info = {.size = sizeof info};
    prof_get_info(profile, &info);
    assert_true(info.start == 1000 && info.duration == 500 && info.end == 1500 && info.kinds == 1);
    assert_string_equal(prof_get_comment(profile, 1), "work");
    prof_kind cpu = kind_named(profile, "cpu");
    assert_true(cpu.period == 1000 && cpu.columns[PROF_COUNT].sum == 3);
    assert_string_equal(cpu.columns[PROF_TOTAL].unit, "microseconds");
    assert_contains(convert(input, OPTIONS(.format = "top")).data, "3 ms");
}

static void labels_are_kept(void **state)
{
    prof_input input = wire("2{1[1] 3{1:4 2:5} 2[1] 3{1:1 3:-8 4:2}} 2{1[1] 2[2]}" TABLES);
    assert_reads(input, "leaf;-8;main 1\n", .roots = "work,samples",
                 .where = (const char *[]){"work=leaf", NULL});
}

static void a_sample_of_zeros_stays_without_hiding_another_kind(void **state)
{
    prof_input input =
        wire("1{1:6 2:7} 2{1[1] 2[0 0]} 2{1[2] 2[0 -4]} 1{1:4 2:2}" FUNCTIONS LOCATIONS STRINGS);
    assert_reads(input, "work -4\n");
    assert_int_equal(kind_named(read_profile(input, NULL), "work").rows, 2);
}

static void joined_profiles_are_refused(void **state)
{
    const char *headers[] = {"9:1000", ""};
    for (size_t i = 0; i < 2; i++) {
        prof_buffer one = wire_bytes("%s 2{1[1] 2[1]}" TABLES, headers[i]);
        prof_buffer packed = convert(buffer_input(one), OPTIONS(.format = "pb.gz"));
        assert_contains(read_error(buffer_input(joined(one, one)), OPTIONS(.salvage = true)).message,
                        "more than one profile");
        assert_contains(read_error(buffer_input(joined(packed, packed)), NULL).message,
                        "more than one profile");
    }
}

static void a_cut_profile_is_never_taken_for_whole(void **state)
{
    prof_buffer whole = convert(text_input("main;work 5\nmain 1\n"), OPTIONS(.format = "pprof"));
    for (size_t length = 1; length < whole.length; length++) {
        prof_error error =
            read_error(prof_input_memory(whole.data, length), OPTIONS(.input_format = "pprof"));
        assert_contains(error.message, "cut short");
    }
    assert_int_equal(read_error(prof_input_memory(whole.data, whole.length - 1), NULL).code,
                     PROF_ERR_TRUNCATED);
    prof_buffer packed = convert(buffer_input(whole), OPTIONS(.format = "pb.gz"));
    assert_int_equal(read_error(prof_input_memory(packed.data, 10), NULL).code, PROF_ERR_TRUNCATED);
}

static void damage_is_an_error_at_its_byte_unless_salvaged(void **state)
{
    const char *cases[][2] = {
        {"2{1[9] 2[1]}", "location that is not defined"},
        {"2{1[0] 2[1]}", "location that is not defined"},
        {"2{1[1] 2[1 2]}", "one value for each"},
        {"2{1[1]}", "one value for each"},
        {"2{1'\x80' 2[1]}", "sample is malformed"},
        {"2{1=1 2[1]}", "sample is malformed"},
        {"2:1", "wrong type"},
        {"4{1:4 4{1:9}}", "function 9 is used"},
        {"4{1:2}", "location has the id 2"},
        {"5{1:0}", "function has the id 0"},
        {"5{1:4 2:99}", "string 99 is used"},
        {"5{1'x'}", "Function record is malformed"},
    };
    prof_buffer sound = wire_bytes("2{1[2 1] 2[5]}" TABLES);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        prof_input input = buffer_input(joined(sound, wire_bytes("%s", cases[i][0])));
        prof_error error = read_error(input, NULL);
        assert_int_equal(error.code, PROF_ERR_CORRUPT);
        assert_int_equal(error.offset, sound.length);
        assert_contains(error.message, cases[i][1]);
        warnings[0] = '\0';
        assert_reads(input, "main;work 5\n", .salvage = true);
        assert_contains(warnings, "damaged");
    }
}

static void sums_never_wrap(void **state)
{
    assert_int_equal(read_error(wire("2{1[1] 2[0x7fffffffffffffff]} 2{1[2] 2[1]}" TABLES), NULL).code,
                     PROF_ERR_OVERFLOW);
}

static void legacy_formats_are_refused_with_the_command(void **state)
{
    static const uint32_t narrow[] = {0, 3, 0, 10000, 0, 1, 1, 0x4000};
    static const uint64_t wide[] = {0, 3ull << 56, 1ull << 56, 0x1027ull << 48, 0};
    prof_input inputs[] = {
        prof_input_memory(narrow, sizeof narrow),
        prof_input_memory(wide, sizeof wide),
        text_input("heap profile: 1: 8 [1: 8] @ heap/1048576\n1: 8 [1: 8] @ 0x40 0x41\n"),
        text_input("--- contentionz 1 ---\ncycles/second = 1000\nsampling period = 100\n"),
        text_input("--- mutex:\ncycles/second=1000\n"),
        text_input("goroutine profile: total 7\n"),
    };
    for (size_t i = 0; i < sizeof inputs / sizeof *inputs; i++) {
        prof_error error = read_error(inputs[i], NULL);
        assert_int_equal(error.code, PROF_ERR_UNSUPPORTED);
        assert_contains(error.message, "pprof -proto");
    }
}

RUN_TESTS(TEST(records_come_in_any_order), TEST(lists_are_packed_or_not_and_unknown_fields_skipped),
          TEST(ids_are_sparse_and_unordered), TEST(gaps_keep_their_weight),
          TEST(inlined_lines_are_frames_and_one_location_again), TEST(bad_bytes_in_names_are_repaired),
          TEST(the_header_is_kept), TEST(labels_are_kept),
          TEST(a_sample_of_zeros_stays_without_hiding_another_kind), TEST(joined_profiles_are_refused),
          TEST(a_cut_profile_is_never_taken_for_whole), TEST(damage_is_an_error_at_its_byte_unless_salvaged),
          TEST(sums_never_wrap), TEST(legacy_formats_are_refused_with_the_command))

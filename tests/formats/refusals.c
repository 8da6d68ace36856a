#include "support.h"

#define CASE(start, advice)                                                                                  \
    {                                                                                                        \
        start, sizeof(start) - 1, advice                                                                     \
    }

static void what_is_not_read_is_named_with_a_way_out(void **state)
{
    static const struct {
        const char *start;
        size_t length;
        const char *advice;
    } cases[] = {
        CASE("[\n    {\n        \"jmhVersion\" : \"1.37\"\n    }\n]\n", "JMH's result"),
        CASE("# callgrind format\nversion: 1\nevents: Ir\nfn=(1) main\n16 20\n+1 400\n* 3\nsummary: 423\n",
             "callgrind's text"),
        CASE("desc: I1 cache: 32768 B\ncmd: ./a\nevents: Ir\nfn=main\n1 2\n3 4\n5 6\n7 8\n",
             "callgrind's text"),
        CASE("desc: (none)\ncmd: ./a\ntime_unit: i\nsnapshot=0\n", "ms_print"),
        CASE("heap_v2/524288\n  t*: 1: 8 [0: 0]\n@ 0x1 0x2\n", "jeprof --collapsed"),
        CASE("v 10400 3\nX ./a\nI 1000 1f4\nt 1 0\n+ 0\n", "heaptrack_print"),
        CASE("memray\0\x0b\0\0\0", "memray transform"),
        CASE("go 1.23 trace\0\0\0\1", "go tool trace"),
        CASE("\xfb\xa9\x03\xfa\x01~", "cProfile"),
        CASE("\x0a\x04\x18\x01\x50\x01\x0a\x02\x50\x01", "traceconv"),
        CASE("{\"meta\":{\"interval\":1,\"stackwalk\":1},\"threads\":[]}", "Firefox"),
        CASE("{\"snapshot\":{\"meta\":{}}}", "--heap-prof"),
        CASE("meta_info:\n  event_type: cpu-clock\n", "--protobuf"),
        CASE("<?xml version=\"1.0\"?>\n<svg><text id=\"title\">Flame Graph</text></svg>", "picture"),
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        prof_error error =
            read_error(prof_input_memory(cases[i].start, cases[i].length), OPTIONS(.salvage = true));
        assert_int_equal(error.code, PROF_ERR_UNSUPPORTED);
        assert_contains(error.message, cases[i].advice);
    }
}

static void a_table_of_numbers_is_not_taken_for_stacks(void **state)
{
    prof_input table = text_input("Results\n=======\nname runs\nparse 1\nrender 2\nsave 3\nload 4\n");
    assert_int_equal(read_error(table, OPTIONS(.salvage = true)).code, PROF_ERR_FORMAT);
}

RUN_TESTS(TEST(what_is_not_read_is_named_with_a_way_out), TEST(a_table_of_numbers_is_not_taken_for_stacks))

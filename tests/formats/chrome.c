/* Chrome's and Node's traces, and V8's heap profiles. */
#include "support.h"

#define TRACE prof_input_path("tests/data/chrome-trace/chunks.json")
#define HEAP prof_input_path("tests/data/v8/small.heapprofile")
#define START                                                                                                \
    "{\"name\":\"Profile\",\"ph\":\"P\",\"pid\":1,\"id\":1,\"ts\":1,\"args\":{\"data\":{\"startTime\":1}}}"
#define CHUNK(id, deltas)                                                                                    \
    "{\"name\":\"ProfileChunk\",\"ph\":\"P\",\"pid\":1,\"id\":" #id                                          \
    ",\"ts\":2,\"args\":{\"data\":{\"cpuProfile\":{"                                                         \
    "\"nodes\":[{\"id\":1,\"callFrame\":{\"functionName\":\"f\"}}],\"samples\":[1,1]},"                      \
    "\"timeDeltas\":" deltas "}}}"

/* The second profile of the renderer overlaps the first, so only its later sample counts. */
static void joins_chunks_in_the_order_of_time_and_counts_a_thread_once(void **state)
{
    assert_string_equal(
        collapse(TRACE, OPTIONS(.roots = "thread")),
        "CrRendererMain;late 1\nCrRendererMain;main 1\nCrRendererMain;main;draw 2\n[unnamed];old 1\n");
    assert_string_equal(collapse(TRACE, OPTIONS(.weight = PROF_WEIGHT_TOTAL)),
                        "late 1000000\nmain 1000000\nmain;draw 3000000\nold 7000000\n");
    assert_string_equal(warnings, "");
}

static void says_what_a_trace_lacks(void **state)
{
    prof_input open = text_input("[" START "," CHUNK(1, "[1,1]") ",{\"na");
    assert_string_equal(collapse(open, NULL), "f 2\n");
    assert_contains(warnings, "cut short");
    assert_int_equal(read_error(open, OPTIONS(.strict = true)).code, PROF_ERR_TRUNCATED);

    assert_string_equal(collapse(text_input("[" START "," CHUNK(1, "[1,1]") "," CHUNK(2, "[1,1]") "]"), NULL),
                        "f 2\n");
    assert_contains(warnings, "the start of their profile: 2");
    assert_int_equal(read_error(text_input("[" START "," CHUNK(1, "[1]") "]"), NULL).code, PROF_ERR_CORRUPT);

    prof_error error = read_error(text_input("{\"traceEvents\":[{\"name\":\"a\",\"ph\":\"X\"}]}"), NULL);
    assert_int_equal(error.code, PROF_ERR_EMPTY);
    assert_contains(error.message, "no CPU profile");
}

static void a_heap_profile_weighs_by_bytes(void **state)
{
    assert_string_equal(collapse(HEAP, NULL), "main 1024\nmain;keep 900000\n");
    assert_string_equal(collapse(HEAP, OPTIONS(.kinds = "live", .weight = PROF_WEIGHT_COUNT)),
                        "main 2\nmain;keep 1\n");
    assert_string_equal(collapse(buffer_input(convert(HEAP, OPTIONS(.format = "pprof"))), NULL),
                        "main 1024\nmain;keep 900000\n");
}

static void speedscope_gets_samples_in_the_order_of_time(void **state)
{
    const prof_options *renderer = OPTIONS(.format = "speedscope", .exclude = "old");
    assert_contains(convert(TRACE, renderer).data, "\"weights\":[1000000,3000000,1000000]");
    prof_input back_and_forth =
        text_input("a 1 3.0: cycles:\n\t1 f (/a)\n\na 1 1.0: cycles:\n\t1 f (/a)\n\n"
                   "a 1 2.0: cycles:\n\t2 g (/a)\n\na 1 2.5: cycles:\n\t2 g (/a)\n\n");
    assert_contains(convert(back_and_forth, OPTIONS(.format = "speedscope")).data,
                    "[0],\n[1],\n[0]],\n\"weights\":[1,2,1]");
    assert_contains(convert(back_and_forth, OPTIONS(.format = "speedscope", .no_times = true)).data,
                    "\"weights\":[2,2]");
}

RUN_TESTS(TEST(joins_chunks_in_the_order_of_time_and_counts_a_thread_once), TEST(says_what_a_trace_lacks),
          TEST(a_heap_profile_weighs_by_bytes), TEST(speedscope_gets_samples_in_the_order_of_time))

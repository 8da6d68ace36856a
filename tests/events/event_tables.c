/* Events as CSV, as JSON Lines and on a terminal. */
#include "shop.h"

static const char *table(const char *format, const char *events)
{
    return output_of(SHOP, OPTIONS(.format = format, .events = events)).data;
}

static void the_types_and_their_counts(void **state)
{
    assert_string_equal(table("top", "shop.*,Exec*"), "     count  type                 label\n"
                                                      "        31  jdk.ExecutionSample\n"
                                                      "         3  shop.Order\n"
                                                      "         1  shop.Odd\n"
                                                      "        35  events of 3 types\n");
    assert_contains(output_of(SHOP, OPTIONS(.format = "top", .events = "all", .from = "1.25s")).data,
                    " 16  events of 2 types\n");
}

static void one_type_with_its_units(void **state)
{
    assert_string_equal(output_of(SHOP, OPTIONS(.format = "top", .events = "Order", .rows = 1)).data,
                        "startTime                 duration  eventThread  stackTrace       type_  price  "
                        "share  box.width  box.size  wait\n"
                        "2023-11-14T22:13:20.200Z    1.5 ms  main         shop.Cart.total  =1+1     2.0    "
                        "10%         -3     2 KiB  5 ms\n");
    assert_contains(table("top", "Order"), "for ever\n");
}

static void csv_spreads_structs_and_keeps_formulas_as_text(void **state)
{
    assert_string_equal(
        table("csv", "Order"),
        "type,startTime,duration,eventThread,stackTrace,type_,price,share,box.width,box.size,wait\n"
        "shop.Order,2023-11-14T22:13:20.200000000Z,1500000,main,\"shop.Cart.main;shop.Cart.total\",\"'=1+1\","
        "2.0,0.1,-3,2048,5000000\n"
        "shop.Order,2023-11-14T22:13:20.900000000Z,300000000,#31,,pooled,-0.1,0.1,-3,2048,\n"
        "shop.Order,2023-11-14T22:13:21.700000000Z,0,main,shop.Cart.main,\"a,\"\"b\"\"\",NaN,0.1,-3,2048,"
        "9223372036854775807\n");
}

static void csv_takes_one_type_and_has_a_header_without_rows(void **state)
{
    assert_contains(refusal_of(SHOP, OPTIONS(.format = "csv", .events = "shop.*"), PROF_ERR_USAGE),
                    "both shop.Order and shop.Odd");
    assert_string_equal(
        output_of(SHOP, OPTIONS(.format = "csv", .events = "ExecutionSample", .from = "1.9s")).data,
        "type,startTime,sampledThread,stackTrace\n");
}

static void json_lines_are_exact(void **state)
{
    assert_string_equal(
        table("jsonl", "Odd"),
        "{\"type\":\"shop.Odd\",\"startTime\":\"2023-11-14T22:13:20.000003000Z\",\"flag\":true,"
        "\"small\":-1,\"letter\":\"é\",\"huge\":18446744073709551615,"
        "\"notes\":[null,\"\",\"pooled\",\"🔥\",\"é\",\"\\u0000\"],"
        "\"link\":{\"name\":\"first\",\"next\":{\"name\":\"second\",\"next\":null}},"
        "\"item\":\"shop.Cart\"}\n");
    assert_contains(
        table("jsonl", "Order"),
        "\"eventThread\":{\"osName\":\"main\",\"javaName\":\"main\",\"javaThreadId\":1,\"group\":\"main\"},"
        "\"stackTrace\":[\"shop.Cart.main\",\"shop.Cart.total\"],\"type_\":\"=1+1\",\"price\":2.0,");
}

static void depth_keeps_the_leaf_and_lines_are_added(void **state)
{
    assert_contains(
        output_of(SHOP, OPTIONS(.format = "jsonl", .events = "Order", .depth = 1, .lines = true)).data,
        "\"stackTrace\":[\"shop.Cart.total:20\"]");
}

static void a_directory_counts_each_chunk_once(void **state)
{
    prof_buffer shop = load_file(SHOP_PATH);
    prof_buffer packed = output_of(SHOP, OPTIONS(EVERYTHING, .format = "jfr.gz"));
    prof_buffer cut = output_of(SHOP, OPTIONS(.events = "Order", .from = "1s", .format = "pfz"));
    save_file("in/a-cut.pfz", cut.data, cut.length);
    save_file("in/b.jfr.gz", packed.data, packed.length);
    save_file("in/c.jfr", shop.data, shop.length);
    save_file("in/d.folded", "a;b 1\n", 6);
    assert_string_equal(all_events(prof_input_path(scratch_path("in"))), all_events(SHOP));
    assert_contains(warnings, "d.folded (only samples, no events)");
    assert_contains(warnings, "count once");
}

static void threads_change_nothing(void **state)
{
    prof_input input = prof_input_path("tests/data/jfr/asprof-multichunk.jfr.zst");
    const char *formats[] = {"jsonl", "jfr", "pfz"};
    for (size_t i = 0; i < 3; i++) {
        prof_context_set_threads(context, 1);
        prof_buffer alone = output_of(input, OPTIONS(.events = "all", .format = formats[i]));
        prof_context_set_threads(context, 4);
        prof_buffer shared = output_of(input, OPTIONS(.events = "all", .format = formats[i]));
        assert_int_equal(shared.length, alone.length);
        assert_memory_equal(shared.data, alone.data, alone.length);
    }
}

RUN_TESTS(TEST(the_types_and_their_counts), TEST(one_type_with_its_units),
          TEST(csv_spreads_structs_and_keeps_formulas_as_text),
          TEST(csv_takes_one_type_and_has_a_header_without_rows), TEST(json_lines_are_exact),
          TEST(depth_keeps_the_leaf_and_lines_are_added), TEST(a_directory_counts_each_chunk_once),
          TEST(threads_change_nothing))

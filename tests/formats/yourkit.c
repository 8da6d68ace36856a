#include "support.h"

#define CSV "tests/data/yourkit/Call-tree-by-thread.csv"
#define XML "tests/data/yourkit/Call-tree-all-threads-merged.xml"
#define HEADER "\"Call Tree\",\"Time (ms)\",\"Level\"\n"

static const char stacks[] =
    "java.lang.Thread.run;java.net.SocketInputStream.socketRead0 1200000000\n"
    "java.lang.Thread.run;org.example.PageRank.compute 500500000\n"
    "java.lang.Thread.run;org.example.PageRank.compute;org.example.PageRank.sum 11999500000\n";

static void need_xml(void)
{
    if (!prof_context_find_format(context, "yourkit-xml"))
        skip();
}

static void csv_gives_self_times_by_thread(void **state)
{
    assert_string_equal(collapse(prof_input_path(CSV), NULL), stacks);
    const char *text =
        collapse(prof_input_path(CSV), OPTIONS(.roots = "thread", .lines = true, .simple = true));
    assert_contains(text, "compute-0;Thread.run:840;PageRank.compute:47;PageRank.sum");
    assert_contains(text, "compute-0;Thread.run:840;PageRank.compute:52 500500000\n");
    assert_contains(text, "netty-1;Thread.run");
    assert_string_equal(warnings, "");
}

static void a_spreadsheet_can_save_it_again(void **state)
{
    static const char *const forms[] = {
        "Call Tree,Time (ms),Level\r\n<All threads>,\"12,500\",1\r\n\"a.B.c(int, "
        "int)\",\"1,000.5\",2\r\n,,\r\n",
        "\xEF\xBB\xBFsep=;\nCall Tree;Time (ms);Level;\n<All threads>;12.500;1;\na.B.c(int, int);1000,5;2;\n",
        "Level\tCall Tree\tTime (ms)\n1\t<All threads>\t12\xC2\xA0"
        "500\n2\ta.B.c(int, int)\t1 000,5",
        "Worker 7,,\rCall Tree,Time (ms),Level\r<All threads>,12500,1.0\ra.B.c(),1000.5,2.0\r",
        HEADER "<All threads>,1.25E+04,1\n\n\"a.B.c(int, int)\",1000.500,2\n"};
    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++)
        assert_string_equal(collapse(text_input(forms[i]), NULL),
                            "[no_stack] 11499500000\na.B.c 1000500000\n");
}

static void xml_gives_samples_too(void **state)
{
    need_xml();
    assert_string_equal(collapse(prof_input_path(XML), OPTIONS(.weight = PROF_WEIGHT_TOTAL)), stacks);
    assert_int_equal(kind_named(read_profile(prof_input_path(XML), NULL), "cpu").columns[PROF_COUNT].sum,
                     685);
    prof_input old =
        text_input("<view description='Call tree (by thread)'><node name='main [RUNNABLE]' time_ms='3'>"
                   "<node name='a.B.c()' time_ms='3' own_time_ms='' invocation_count=''/></node></view>");
    assert_string_equal(collapse(old, OPTIONS(.roots = "thread")), "main;a.B.c 3000000\n");
}

static void bad_xml_is_refused(void **state)
{
    need_xml();
    prof_buffer whole = load_file(XML);
    assert_int_equal(read_error(prof_input_memory(whole.data, whole.length / 2), NULL).code,
                     PROF_ERR_TRUNCATED);
    assert_int_equal(
        read_error(text_input("<view description='Call tree'>\n<node name='a()'></view>"), NULL).line, 2);
    prof_input entities = text_input("<!DOCTYPE view [<!ENTITY a 'b'>]><view description='Call tree'/>");
    assert_contains(read_error(entities, OPTIONS(.input_format = "yourkit-xml")).message, "entities");
}

static void bad_rows_name_their_line(void **state)
{
    assert_int_equal(read_error(text_input(HEADER "a(),5,1\nb(),4,3\n"), NULL).line, 3);
    assert_int_equal(read_error(text_input(HEADER "a(),five,1\n"), NULL).code, PROF_ERR_CORRUPT);
    assert_int_equal(read_error(text_input(HEADER "a(),5,1\n\"b()\",\"4"), NULL).code, PROF_ERR_TRUNCATED);
    assert_string_equal(collapse(text_input(HEADER "a(),5,1\nb(),3,2\nc(),3,2\n"), NULL),
                        "a;b 3000000\na;c 3000000\n");
    assert_contains(warnings, "1 ms more than stated");
}

static void lists_and_snapshots_are_refused_with_the_way_out(void **state)
{
    prof_input list = text_input("\"Method\",\"Time (ms)\",\"Own Time (ms)\"\n\"a()\",\"1\",\"1\"\n");
    assert_contains(read_error(list, NULL).message, "no stacks");
    assert_contains(read_error(text_input("<view description=\"Method list\"/>"), NULL).message, "no stacks");
    const char *snapshot = save_file("logs/attempt_1/cpu.snapshot", "\x01\x02\xFE\x00\xFF", 5);
    assert_contains(read_error(prof_input_path(snapshot), NULL).message, "-Dexport.call.tree.cpu");
    assert_contains(read_error(prof_input_path(scratch_path("logs")), NULL).message,
                    "-Dexport.call.tree.cpu");
}

static void a_tree_of_attempts_merges_by_attempt(void **state)
{
    prof_buffer csv = load_file(CSV), xml = load_file(XML);
    const char other[] = HEADER "<All threads>,7,1\norg.example.PageRank.sum(Iterable),7,2\n",
               log[] = "superstep 1\n";
    save_file("userlogs/attempt_0/Call-tree-by-thread.csv", csv.data, csv.length);
    save_file("userlogs/attempt_0/Call-tree-all-threads-merged.xml", xml.data, xml.length);
    save_file("userlogs/attempt_0/cpu.snapshot", "\x01\x02\xFE", 3);
    save_file("userlogs/attempt_0/syslog", log, sizeof log - 1);
    save_file("userlogs/attempt_1/Call-tree--all-threads-together.csv", other, sizeof other - 1);
    assert_string_equal(
        collapse(prof_input_path(scratch_path("userlogs")),
                 OPTIONS(.roots = "source", .depth = 1, .simple = true)),
        "attempt_0;PageRank.compute 500500000\nattempt_0;PageRank.sum 11999500000\n"
        "attempt_0;SocketInputStream.socketRead0 1200000000\nattempt_1;PageRank.sum 7000000\n");
}

RUN_TESTS(TEST(csv_gives_self_times_by_thread), TEST(a_spreadsheet_can_save_it_again),
          TEST(xml_gives_samples_too), TEST(bad_xml_is_refused), TEST(bad_rows_name_their_line),
          TEST(lists_and_snapshots_are_refused_with_the_way_out), TEST(a_tree_of_attempts_merges_by_attempt))

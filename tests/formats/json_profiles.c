/* speedscope, V8 and jcmd. JSON is written here with apostrophes for quotes. */
#include "support.h"

#define SPEEDSCOPE prof_input_path("tests/data/speedscope/two-units.speedscope.json")
#define V8 prof_input_path("tests/data/v8/small.cpuprofile")
#define TOTALS OPTIONS(.weight = PROF_WEIGHT_TOTAL)
#define PART(members) json("{'shared':{'frames':[{'name':'a'},{'name':'b'}]},'profiles':[{" members "}]}")
#define NODE(id, name, more) "{'id':" #id ",'callFrame':{'functionName':'" name "'}" more "}"

static prof_input json(const char *text)
{
    char *copy = own(strdup(text));
    for (char *at = copy; (at = strchr(at, '\''));)
        *at = '"';
    return text_input(copy);
}

static void speedscope_keeps_units_apart(void **state)
{
    assert_string_equal(collapse(SPEEDSCOPE, OPTIONS(.roots = "thread", .lines = true)),
                        "main;run:3 300000000\nmain;run:3;parse 300000000\nworker;draw 2000000\n"
                        "worker;run:3 2500000\nworker;run:3;draw 3500000\n");
    assert_string_equal(collapse(SPEEDSCOPE, OPTIONS(.kinds = "space")), "run;parse 96\n");
    assert_string_equal(collapse(buffer_input(convert(SPEEDSCOPE, OPTIONS(.format = "pprof"))), NULL),
                        collapse(SPEEDSCOPE, NULL));
}

static void speedscope_numbers_are_exact(void **state)
{
    assert_string_equal(
        collapse(PART("'weights':[90000000000000001,0.5],'samples':[[0],[]],'unit':'none'"), NULL),
        "[no_stack] 0.5\na 90000000000000001\n");
    assert_string_equal(
        collapse(PART("'events':[{'type':'O','frame':1,'at':1798797600000000001},"
                      "{'type':'C','frame':1,'at':1798797600000000004}],'unit':'nanoseconds'"),
                 NULL),
        "b 3\n");
    assert_int_equal(read_error(PART("'samples':[[0]],'weights':[1e18],'unit':'seconds'"), NULL).code,
                     PROF_ERR_OVERFLOW);
}

static void speedscope_refuses_what_its_viewer_does(void **state)
{
    assert_contains(read_error(PART("'samples':[[0]],'weights':[1,2]"), NULL).message, "as many weights");
    assert_contains(read_error(PART("'samples':[[0]],'weights':[-1]"), NULL).message, "negative");
    assert_contains(read_error(PART("'samples':[[2]],'weights':[1]"), NULL).message, "frame 2 is used");
    assert_contains(read_error(PART("'events':[{'type':'O','frame':0,'at':1}]"), NULL).message, "still open");
    assert_contains(read_error(PART("'events':[{'type':'C','frame':0,'at':1}]"), NULL).message, "innermost");
    assert_contains(
        read_error(PART("'events':[{'type':'O','frame':0,'at':2},{'type':'C','frame':0,'at':1}]"), NULL)
            .message,
        "earlier");
}

static void speedscope_is_written_and_read_back(void **state)
{
    const prof_options *options = OPTIONS(.format = "speedscope");
    const char *text = "[no_stack] 2\nmain;\"q\"\\\x01 1.5\nmain;größe 90000000000000001\n";
    assert_string_equal(collapse(buffer_input(convert(text_input(text), options)), NULL), text);

    prof_input cpu = buffer_input(convert(V8, options));
    assert_string_equal(collapse(cpu, OPTIONS(.kinds = "cpu")), collapse(V8, TOTALS));

    prof_input threads =
        buffer_input(convert(SPEEDSCOPE, OPTIONS(.format = "speedscope", .labels = "thread")));
    assert_string_equal(collapse(threads, OPTIONS(.roots = "thread")),
                        collapse(SPEEDSCOPE, OPTIONS(.roots = "thread")));
}

static void v8_charges_each_sample_until_the_next(void **state)
{
    assert_string_equal(collapse(V8, NULL),
                        "(anonymous main.js:1) 1\n(anonymous main.js:1);draw 2\n(garbage collector) 1\n");
    assert_string_equal(collapse(V8, TOTALS),
                        "(anonymous main.js:1) 1500000\n(anonymous main.js:1);draw 2000000\n"
                        "(garbage collector) 500000\n");
    assert_contains(convert(V8, OPTIONS(.format = "speedscope")).data,
                    "{\"name\":\"draw\",\"file\":\"file:///app/main.js\",\"line\":12}");
}

static void v8_takes_the_other_forms(void **state)
{
    assert_string_equal(
        collapse(json("{'nodes':[" NODE(2, "b", ",'parent':1,'hitCount':3") "," NODE(1, "a", "") "]}"), NULL),
        "a;b 3\n");
    assert_string_equal(
        collapse(json("{'head':{'functionName':'(root)','id':1,'children':[{'children':[{'id':3,"
                      "'functionName':'b'}],'functionName':'a','id':2}]},'startTime':1,'endTime':1,"
                      "'samples':[3,2,3],'timestamps':[1000010,1000020,1000050]}"),
                 TOTALS),
        "a 30000\na;b 30000\n");
}

static void v8_refuses_broken_trees(void **state)
{
    static const char *const cases[][2] = {
        {"{'nodes':[" NODE(1, "a", ",'children':[2]") "," NODE(2, "b", ",'children':[1]") "]}",
         "own ancestor"},
        {"{'nodes':[" NODE(1, "a", ",'parent':9") "]}", "node 9 is used"},
        {"{'nodes':[" NODE(1, "a", "") "," NODE(1, "b", "") "]}", "listed twice"},
        {"{'nodes':[" NODE(1, "a", "") "],'samples':[1,1],'timeDeltas':[1]}", "2 samples, but 1 times"},
        {"{'head':" NODE(1, "a", ",'selfSize':-8") "}", "size is negative"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_contains(read_error(json(cases[i][0]), NULL).message, cases[i][1]);
}

static void jcmd_json_gives_wall_samples(void **state)
{
    prof_buffer dump = load_file("tests/data/thread-dump-json/dump.json");
    assert_string_equal(
        collapse(buffer_input(dump), OPTIONS(.roots = "thread,state", .kinds = "wall")),
        "[unnamed];RUNNABLE;demo.App$$Lambda.run 1\nmain;WAITING;demo.App.main;java.lang.Object.wait0 1\n");
    char *several = own(malloc(3 * dump.length));
    sprintf(several, "%s%s%.50s", (char *)dump.data, (char *)dump.data, (char *)dump.data);
    assert_int_equal(kind_named(read_profile(text_input(several), NULL), "wall").timed_samples, 4);
    assert_contains(warnings, "cut short");
    assert_int_equal(read_error(text_input(several), OPTIONS(.strict = true)).code, PROF_ERR_TRUNCATED);
}

static void speedscope_gets_names_as_valid_json(void **state)
{
    const char *text =
        convert(text_input("main;caf\xE9 2\nmain;blk\x01x\\ 1\n"), OPTIONS(.format = "speedscope")).data;
    assert_null(strpbrk(text, "\xE9\x01"));
    assert_string_equal(collapse(text_input(text), NULL), "main;blk\x01x\\ 1\nmain;café 2\n");
}

static void speedscope_names_frames_that_have_only_an_address(void **state)
{
    prof_profile *profile = own_profile(prof_profile_new(context));
    size_t cpu = prof_add_kind(profile, "cpu", NULL, 0);
    for (int i = 1; i <= 2; i++) {
        prof_id frame = prof_add_frame(profile, &(prof_frame){.address = 0xbee0 + i});
        prof_add_sample(profile, cpu, &(prof_sample){prof_add_stack(profile, &frame, 1, false), 0, {i}},
                        NULL);
    }
    prof_buffer written = write_profile(profile, OPTIONS(.format = "speedscope"));
    assert_string_equal(collapse(buffer_input(written), NULL), "0xbee1 1\n0xbee2 2\n");
}

static void reads_the_actuators_dump(void **state)
{
    prof_input input = prof_input_path("tests/data/thread-dump-json/actuator.json");
    assert_string_equal(
        collapse(input, OPTIONS(.roots = "thread", .states = "timed", .lines = true, .simple = true)),
        "container-0;TomcatWebServer$1.run:219;StandardServer.await:520;Thread.sleep 1\n");
    assert_string_equal(collapse(text_input("[{\"threadState\":\"NEW\",\"stackTrace\":[{\"methodName\":\"c\","
                                            "\"className\":\"a.B\",\"fileName\":null}]}]"),
                                 NULL),
                        "a.B.c 1\n");
}

RUN_TESTS(TEST(reads_the_actuators_dump), TEST(speedscope_keeps_units_apart),
          TEST(speedscope_numbers_are_exact), TEST(speedscope_refuses_what_its_viewer_does),
          TEST(speedscope_is_written_and_read_back), TEST(v8_charges_each_sample_until_the_next),
          TEST(v8_takes_the_other_forms), TEST(v8_refuses_broken_trees), TEST(jcmd_json_gives_wall_samples),
          TEST(speedscope_gets_names_as_valid_json), TEST(speedscope_names_frames_that_have_only_an_address))

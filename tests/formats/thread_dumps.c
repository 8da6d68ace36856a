#include "support.h"

#define FIXTURE prof_input_path("tests/data/thread-dump/two-dumps.txt")
#define START "Full thread dump OpenJDK 64-Bit Server VM (21 mixed mode):\n\n"
#define END "\nJNI global refs: 1, weak refs: 0\n"
#define MAIN "\"main\" #1 prio=5 tid=0x1 nid=2 runnable\n   java.lang.Thread.State: RUNNABLE\n"

static void reads_each_thread_of_each_dump_once(void **state)
{
    assert_string_equal(collapse(FIXTURE, OPTIONS(.roots = "thread,state", .lines = true)),
                        "main;RUNNABLE;java.lang.Thread.run:1583;demo.App$$Lambda.run;demo.App.spin:12 1\n"
                        "main;TIMED_WAITING;demo.App.main:5;java.lang.Thread.sleepNanos0 1\n"
                        "say \"hi\";BLOCKED;java.lang.Thread.run:1583;demo.App.take:30 1\n");
    assert_string_equal(collapse(FIXTURE, OPTIONS(.states = "blocked", .simple = true)),
                        "Thread.run;App.take 1\n");
    prof_profile *profile = read_profile(FIXTURE, NULL);
    prof_info info = {.size = sizeof info};
    prof_get_info(profile, &info);
    assert_int_equal(info.start, 1798797600000000000);
    assert_int_equal(info.duration, 2250000000);
    assert_int_equal(kind_named(profile, "wall").timed_samples, 3);
    assert_contains(prof_get_comment(profile, 0), "no Java frames: 1");
    assert_string_equal(warnings, "");
}

static void takes_the_forms_that_dumps_come_in(void **state)
{
    static const char *const cases[][2] = {
        {"1\n2027-01-01T10:00:00Z\n21\n\n#1 \"main\"\n      java.base/a.B.c(B.java:1)\n      "
         "a.B.d(B.java:2)\n\n"
         "#7 \"\" virtual\n      a.B.e(B.java:3)\n",
         "[unnamed];a.B.e 1\nmain;a.B.d;a.B.c 1\n"},
        {"\"w\" Id=9 BLOCKED on a.B@1 owned by \"main\" Id=1\n\tat app//a.B.c(B.java:1)\n", "w;a.B.c 1\n"},
        {START "\"two\nlines\" #2 prio=5 tid=0x1\n\tat a.B.c(B.java:1)\n" END, "two lines;a.B.c 1\n"},
        {START "\"carrier\" #2 prio=5 tid=0x1\n   Carrying virtual thread #9\n\tat a.C.enter(C.java:1)\n"
               "\tat a.C.run(C.java:2)\n   Mounted virtual thread #9\n\tat a.V.leaf(V.java:1)\n\tat "
               "a.V.run(V.java:2)\n" END,
         "carrier;a.C.run;a.C.enter;a.V.run;a.V.leaf 1\n"},
        {"java.lang.Error: before\n\tat x.Y.z(Y.java:1)\n" START MAIN
         "\tat a.B.c(B.java:1)\n[gc] Pause Young\n"
         "\tat a.B.d(B.java:1)\n" END "java.lang.Error: after\n\tat x.Y.z(Y.java:1)\n",
         "main;a.B.d;a.B.c 1\n"},
        {"app | Full thread dump OpenJDK VM:\napp |\napp | \"main\" #1 prio=5\napp | \tat a.B.c(B.java:1)\n"
         "app | JNI global refs: 1\n",
         "main;a.B.c 1\n"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_string_equal(collapse(text_input(cases[i][0]), OPTIONS(.roots = "thread")), cases[i][1]);
    assert_string_equal(warnings, "");
}

static void reports_damage_and_cuts(void **state)
{
    prof_input cut = text_input(START MAIN "\tat a.B.c(B.java:1)\n\tat a.B.ma");
    assert_string_equal(collapse(cut, OPTIONS(.mark_truncated = true)), "[truncated];a.B.c 1\n");
    assert_contains(warnings, "cut short");
    assert_int_equal(read_error(cut, OPTIONS(.strict = true)).code, PROF_ERR_TRUNCATED);

    prof_input bad = text_input(START MAIN "\tat a.B.ma\n\tat a.B.c(B.java:1)\n" END);
    assert_int_equal(read_error(bad, NULL).line, 5);
    assert_string_equal(collapse(bad, OPTIONS(.salvage = true)), "a.B.c 1\n");
    assert_contains(warnings, "from line 5");

    collapse(text_input(START MAIN "\tat a.B.c(B.java:1)\n\nlost header\n\tat a.B.d(B.java:1)\n" END), NULL);
    assert_contains(warnings, "from line 8");
}

#define DATA(name) prof_input_path("tests/data/thread-dump/" name)

static void a_dump_that_ends_normally_is_not_called_cut(void **state)
{
    static const char *const whole[] = {
        START MAIN "\tat a.B.c(B.java:1)\n\n",
        START MAIN "\tat a.B.main(B.java:1)\n",
        START MAIN "\tat java.lang.Thread.run(Thread.java:1)",
        START MAIN "\tat a.B.c(B.java:1)\n\"VM Thread\" os_prio=0 tid=0x2 nid=3 runnable\n",
        START MAIN "\tat a.B.c(B.java:1)\n\n   Locked ownable synchronizers:\n\t- None\n",
        START MAIN "\tat a.B.c(B.java:1)\n\n" START MAIN "\tat a.B.c(B.java:1)\n" END,
    };
    for (size_t i = 0; i < sizeof whole / sizeof *whole; i++)
        assert_null(strstr(collapse(text_input(whole[i]), OPTIONS(.strict = true, .mark_truncated = true)),
                           "[trunc"));
    static const char *const cut[] = {
        START MAIN "\tat a.B.c(B.java:1)\n",
        START "_java_thread_list=0x1, length=2, elements={\n}\n\n" MAIN "\tat a.B.c(B.java:1)\n\n",
        "3XMTHREADINFO \"main\" state:R, prio=5\n4XESTACKTRACE at a/B.c(B.java:1)\n",
        "goroutine 1 [running]:\nmain.f()\n\t/m.go:1\nmain.main()\n",
        "goroutine 1 [running]:\nmain.f()\n\t/m.go:1\nmain.g(0x",
    };
    for (size_t i = 0; i < sizeof cut / sizeof *cut; i++)
        assert_int_equal(read_error(text_input(cut[i]), OPTIONS(.strict = true)).code, PROF_ERR_TRUNCATED);
}

#define CARRIER "    at jdk.internal.vm.Continuation.run(C.java:1)\n    at a.Pool.run(P.java:1)\n\n"

static void a_carrier_counts_only_without_its_virtual_thread(void **state)
{
    prof_input listed = text_input("2027-01-01T10:00:00Z\n\n#2 \"carrier\" RUNNABLE\n" CARRIER
                                   "#9 \"\" virtual RUNNABLE\n    at a.B.spin(B.java:1)\n"
                                   "    at java.base/java.lang.VirtualThread.run(V.java:1)\n\n"
                                   "2027-01-01T10:00:01Z\n\n#2 \"carrier\" RUNNABLE\n" CARRIER);
    assert_string_equal(collapse(listed, OPTIONS(.to = "500")), "java.lang.VirtualThread.run;a.B.spin 1\n");
    assert_string_equal(collapse(listed, OPTIONS(.from = "500")),
                        "a.Pool.run;jdk.internal.vm.Continuation.run 1\n");
}

static void a_time_without_a_zone_is_selected_as_written(void **state)
{
    prof_input input = text_input("2027-01-01 10:00:00\n" START MAIN "\tat a.B.c(B.java:1)\n" END
                                  "2027-01-01 10:00:05\n" START MAIN "\tat a.B.d(B.java:1)\n" END);
    prof_input converted = buffer_input(convert(input, OPTIONS(.format = "otlp")));
    setenv("TZ", "EST5", 1);
    assert_string_equal(collapse(input, OPTIONS(.from = "10:00:05")), "a.B.d 1\n");
    assert_string_equal(collapse(converted, OPTIONS(.from = "10:00:05")), "a.B.d 1\n");
    unsetenv("TZ");
}

static void reads_the_debuggers_dumps(void **state)
{
    const char *text = collapse(DATA("jhsdb.txt"), OPTIONS(.roots = "thread,state", .lines = true));
    assert_contains(text,
                    "poller;TIMED_WAITING;java.lang.Thread.run:840;Shop$$Lambda.run;Shop.lambda$main$0:5;"
                    "java.lang.Thread.sleep 1\n");
    assert_int_equal(kind_named(read_profile(DATA("jhsdb.txt"), NULL), "wall").columns[PROF_COUNT].sum, 5);
    prof_input forced = text_input(
        "Thread 4250: (state = BLOCKED)\n - java.lang.Object.wait(long) @bci=0 (Interpreted frame)\n\n"
        "Thread 4251: (state = BLOCKED)\n - a.B.c(int, a.D) @bci=8, line=21 (Compiled frame)\n"
        "Error occurred during stack walking:\nsun.jvm.Failure\n\tat sun.jvm.Walk.on(W.java:1)\n\n"
        "Thread t@9: (state = IN_NATIVE)\n - a.B.d() @bci=3 (Interpreted frame)\n");
    assert_string_equal(collapse(forced, OPTIONS(.roots = "thread,state", .bci = true, .annotate = true)),
                        "Thread 4250;WAITING;java.lang.Object.wait_[0] 1\nThread 4251;BLOCKED;a.B.c@8_[j] 1\n"
                        "Thread t@9;RUNNABLE;a.B.d@3_[0] 1\n");
}

static void reads_a_javacore(void **state)
{
    assert_string_equal(
        collapse(DATA("javacore.txt"), OPTIONS(.roots = "thread,thread_id,state", .lines = true,
                                               .strict = true, .states = "runnable")),
        "main;31;RUNNABLE;shop/Main.main:7;shop/Main$$Lambda.run;shop/Cart.total:40 1\n");
    assert_string_equal(collapse(DATA("javacore.txt"), OPTIONS(.states = "waiting", .simple = true)),
                        "Poller.run;Unsafe.park 1\n");
    prof_info info = {.size = sizeof info};
    prof_get_info(read_profile(DATA("javacore.txt"), NULL), &info);
    assert_int_equal(info.start, 1798797600250000000);
}

static void reads_goroutines(void **state)
{
    const char *text =
        collapse(DATA("goroutines.txt"), OPTIONS(.roots = "state,wait_reason", .strict = true));
    assert_contains(
        text,
        "BLOCKED;sync.Mutex.Lock;main.(*Cart[...]).total;sync.(*Mutex).Lock;internal/sync.(*Mutex).Lock;"
        "internal/sync.(*Mutex).lockSlow;internal/sync.runtime_SemacquireMutex 2\n");
    assert_contains(text, "TIMED_WAITING;sleep;main.deep;[elided];main.deep;time.Sleep 1\n");
    assert_contains(text, "WAITING;chan receive;main.main.func1 1\n");
    assert_contains(collapse(DATA("goroutine-profile.txt"), OPTIONS(.lines = true)), "main.main.func1:6 1\n");
    assert_string_equal(collapse(text_input("goroutine profile: total 3\n3 @ 0x1\n# labels: "
                                            "{\"a\":\"b\"}\n#\t0x1\tm.f+0x2\t/a b/m.go:3\n"),
                                 NULL),
                        "m.f 3\n");
    prof_input quit = text_input(
        "SIGQUIT: quit\n\ngoroutine 0 gp=0x1 m=0 [idle]:\nruntime.futex()\n\t/r.s:1 +0x2\n\n"
        "goroutine 1 gp=0x2 m=nil [running, locked to thread]:\nm.f({0x1, 0x2})\n\tC:/m.go:3 +0x4 fp=0x5\n"
        "...additional frames elided...\nexit status 2\n");
    assert_string_equal(collapse(quit, OPTIONS(.mark_truncated = true, .lines = true, .strict = true)),
                        "[truncated];m.f:3 1\n");
}

static void takes_each_process_out_of_a_log(void **state)
{
    assert_string_equal(collapse(DATA("logs.txt"), OPTIONS(.roots = "thread", .strict = true)),
                        "docker;d.E.<init> 1\ngoroutine;main.serve 1\nmain;a.B.d;a.B.c 1\nother;x.Y.z 1\n");
    char *log;
    size_t size;
    FILE *stream = open_memstream(&log, &size);
    for (int i = 0; i < 3000; i++)
        fprintf(stream, "2027-01-01T10:00:00+01:00 host app[1]: served request %d\n", i);
    fflush(stream);
    assert_int_equal(read_error(text_input(log), NULL).code, PROF_ERR_EMPTY);
    fputs("2027-01-01T10:00:00+01:00 host app[1]: goroutine 1 [running]:#012m.f()#012#011/m.go:1\n", stream);
    fclose(stream);
    assert_string_equal(collapse(text_input(own(log)), OPTIONS(.from = "2027-01-01T09:00:00Z")), "m.f 1\n");
    assert_string_equal(warnings, "");
}

RUN_TESTS(TEST(a_dump_that_ends_normally_is_not_called_cut),
          TEST(a_carrier_counts_only_without_its_virtual_thread),
          TEST(a_time_without_a_zone_is_selected_as_written), TEST(reads_the_debuggers_dumps),
          TEST(reads_a_javacore), TEST(reads_goroutines), TEST(takes_each_process_out_of_a_log),
          TEST(reads_each_thread_of_each_dump_once), TEST(takes_the_forms_that_dumps_come_in),
          TEST(reports_damage_and_cuts))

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

RUN_TESTS(TEST(reads_each_thread_of_each_dump_once), TEST(takes_the_forms_that_dumps_come_in),
          TEST(reports_damage_and_cuts))

#include "support.h"

#define STACKS "main;a;b 1\nmain;a;c 2\nmain;d;a;b 4\nother 8\n"
#define VIEW(...) collapse(text_input(STACKS), OPTIONS(__VA_ARGS__))
#define RECORDING prof_input_path("examples/recording.jfr")

static const int64_t start = 1700000000000000000, millisecond = 1000000;

/* Four wall samples, a second apart, and an allocation. */
static prof_input timed_profile(void)
{
    static const char *const labels[] = {"thread=worker-1,state=RUNNABLE", "thread=worker-2,state=SLEEPING",
                                         "thread=main,state=PARKED_TIMED", ""};
    static const char *const stacks[] = {"p/A.run", "p/B.run", "p/C.run", ""};
    prof_profile *profile = own_profile(prof_profile_new(context));
    size_t wall = prof_add_kind(profile, "wall", "nanoseconds", 10),
           alloc = prof_add_kind(profile, "alloc", "bytes", 0);
    for (int i = 0; i < 4; i++)
        prof_add_sample(profile, wall,
                        &(prof_sample){add_stack(profile, stacks[i]),
                                       add_labels(profile, labels[i]),
                                       {1, 10},
                                       start + i * millisecond * 1000},
                        NULL);
    prof_add_sample(
        profile, alloc,
        &(prof_sample){add_stack(profile, "p/A.run"), add_labels(profile, "class=p.Big"), {1, 64}, start},
        NULL);
    prof_set_time(profile, start, 3000 * millisecond);
    return buffer_input(write_profile(profile, OPTIONS(.format = "pfz")));
}

#define TIMED(...) collapse(timed_profile(), OPTIONS(__VA_ARGS__))

static void patterns_keep_and_drop_whole_stacks(void **state)
{
    assert_string_equal(VIEW(.include = "b"), "main;a;b 1\nmain;d;a;b 4\n");
    assert_string_equal(VIEW(.include = "b", .exclude = "d"), "main;a;b 1\n");
    assert_string_equal(VIEW(.focus = "a"), "a;b 5\na;c 2\n");
    assert_string_equal(VIEW(.hide = "a|other"), "[no_stack] 8\nmain;b 1\nmain;c 2\nmain;d;b 4\n");
    assert_string_equal(warnings, "");
}

static void a_pattern_that_matches_nothing_says_so(void **state)
{
    assert_contains(read_error(text_input(STACKS), OPTIONS(.include = "mai")).message,
                    "`include` 'mai' matches no frame");
    assert_contains(
        read_error(timed_profile(), OPTIONS(.where = (const char *[]){"thread=work", NULL})).message,
        "matches no sample");
    const char *both[] = {"thread=main", "thread=work.*", NULL};
    assert_contains(read_error(timed_profile(), OPTIONS(.where = both)).message,
                    "as in 'thread=main|work.*'");
    assert_int_equal(read_error(text_input(STACKS), OPTIONS(.hide = "(")).code, PROF_ERR_USAGE);
    assert_string_equal(VIEW(.exclude = "mai"), STACKS);
    assert_contains(warnings, "`exclude` 'mai' matches no frame");
}

static void cutting_stacks_keeps_their_weight(void **state)
{
    assert_string_equal(VIEW(.skip = 1), "[no_stack] 8\na;b 1\na;c 2\nd;a;b 4\n");
    assert_string_equal(VIEW(.depth = 2), "a;b 5\na;c 2\nother 8\n");
    assert_string_equal(VIEW(.reverse = true), "b;a;d;main 4\nb;a;main 1\nc;a;main 2\nother 8\n");
    assert_string_equal(VIEW(.min_width = 20), "main;a 3\nmain;d;a;b 4\nother 8\n");
    assert_string_equal(VIEW(.min_width = 50), "[below_minwidth] 7\nother 8\n");
}

static void labels_become_roots_and_leaves(void **state)
{
    assert_string_equal(TIMED(.roots = "pool", .depth = 1, .reverse = true),
                        "[no_pool];[no_stack] 1\nmain;p/C.run 1\nworker;p/A.run 1\nworker;p/B.run 1\n");
    assert_string_equal(TIMED(.thread_roots = true, .include = "\\[main.*"), "[main];p/C.run 1\n");
    assert_string_equal(TIMED(.kinds = "alloc", .weight = PROF_WEIGHT_TOTAL), "p/A.run;p.Big 64\n");
    assert_string_equal(TIMED(.kinds = "alloc", .no_class = true, .dot = true), "p.A.run 1\n");
    assert_string_equal(TIMED(.kinds = "alloc", .simple = true), "A.run;Big 1\n");
    assert_string_equal(
        collapse(timed_profile(), OPTIONS(.kinds = "alloc")),
        write_profile(read_profile(timed_profile(), NULL), OPTIONS(.kinds = "alloc", .format = "collapsed"))
            .data);
}

static void samples_are_chosen_by_state_and_label(void **state)
{
    assert_string_equal(TIMED(.states = "r"), "p/A.run 1\n");
    assert_string_equal(TIMED(.states = "STATE_SLEEPING, parked"), "p/B.run 1\np/C.run 1\n");
    assert_string_equal(TIMED(.states = "off-cpu"), "p/B.run 1\np/C.run 1\n");
    assert_string_equal(TIMED(.where = (const char *[]){"pool=worker", "state=S.*", NULL}), "p/B.run 1\n");
    assert_string_equal(TIMED(.where = (const char *[]){"thread=", NULL}), "[no_stack] 1\n");
    assert_int_equal(read_error(timed_profile(), OPTIONS(.states = "dozing")).code, PROF_ERR_USAGE);
    assert_int_equal(read_error(timed_profile(), OPTIONS(.states = "blocked")).code, PROF_ERR_EMPTY);
}

static void both_ends_of_a_time_span_are_inside(void **state)
{
    setenv("TZ", "UTC", 1);
    assert_string_equal(TIMED(.from = "1000", .to = "2000"), "p/B.run 1\np/C.run 1\n");
    assert_string_equal(TIMED(.from = "1001", .to = "-1"), "p/C.run 1\n");
    assert_string_equal(TIMED(.from = "0", .to = "1700000000999"), "p/A.run 1\n");
    assert_string_equal(TIMED(.from = "22:13:20.5", .to = "2023-11-14T22:13:21"), "p/B.run 1\n");
    assert_contains(read_error(text_input(STACKS), OPTIONS(.from = "5")).message, "need times");
    assert_int_equal(read_error(timed_profile(), OPTIONS(.to = "noon")).code, PROF_ERR_USAGE);
}

static void idle_threads_go_and_blocked_tasks_stay(void **state)
{
#define WORKER "java/lang/Thread.run;java/util/concurrent/ThreadPoolExecutor.runWorker;"
#define TAKE "java/util/concurrent/LinkedBlockingQueue.take;jdk/internal/misc/Unsafe.park"
#define TASK WORKER "org/apache/spark/executor/Executor$TaskRunner.run;"
#define KEPT                                                                                                 \
    "Thread::call_run;CompileBroker::compiler_thread_loop;Compile::Optimize 1\n" TASK                        \
    "java/lang/Thread.sleep 1\n" TASK TAKE " 1\n" TASK "sun/nio/ch/EPoll.wait 1\n"
    const char *stacks = KEPT WORKER "java/util/concurrent/ThreadPoolExecutor.getTask;" TAKE " 3\n"
                                     "java.lang.Thread.run;Loop.run;sun.nio.ch.EPoll.wait 3\n"
                                     "java/lang/Thread.run;Consumer.run;" TAKE " 3\n"
                                     "Thread::call_run;VMThread::run;Monitor::wait 3\n";
    assert_string_equal(collapse(text_input(stacks), OPTIONS(.no_idle = true)), KEPT);
    assert_contains(warnings, "dropped idle threads: 75% of samples");

    assert_int_equal(
        prof_context_add_rules(context, text_input("idle:\n  - {frame: a, waiting: b, unless: d}\n"), NULL),
        PROF_OK);
    assert_string_equal(VIEW(.no_idle = true), "main;a;c 2\nmain;d;a;b 4\nother 8\n");
}

static void any_number_of_idle_rules_keep_their_frames_apart(void **state)
{
    enum { RULES = 25 };
    char rules[2000] = "idle:\n", stacks[2000] = "", kept[2000] = "";
    for (int i = 10; i < 10 + RULES; i++) {
        sprintf(rules + strlen(rules), "  - {frame: f%d, waiting: w%d}\n", i, i);
        sprintf(stacks + strlen(stacks), "f%d;w%d 1\nf%d;w%d 1\n", i, i, i, i + 1);
        sprintf(kept + strlen(kept), "f%d;w%d 1\n", i, i + 1);
    }
    assert_int_equal(prof_context_add_rules(context, text_input(rules), NULL), PROF_OK);
    assert_string_equal(collapse(text_input(stacks), OPTIONS(.no_idle = true)), kept);
}

static void a_recording_shows_lines_threads_and_truncation(void **state)
{
    assert_contains(collapse(RECORDING, OPTIONS(.lines = true, .depth = 1)), "\nWorkload.scramble:20 ");
    assert_contains(collapse(RECORDING, OPTIONS(.thread_roots = true)), "[compute tid=");
    assert_contains(collapse(RECORDING, OPTIONS(.mark_truncated = true)), "[truncated];Workload.descend;");
    assert_null(
        strstr(collapse(RECORDING, OPTIONS(.mark_truncated = true)), "[truncated];java/lang/Thread.run;"));
    prof_input jdk = prof_input_path("tests/data/jfr/jdk17.jfr.zst");
    assert_contains(collapse(jdk, OPTIONS(.mark_truncated = true)), "[truncated];Workload.descend;");
    assert_contains(collapse(jdk, NULL), "Workload$$Lambda.run");
    assert_null(strstr(collapse(jdk, OPTIONS(.no_hidden = true)), "$$Lambda"));
}

static void an_absent_kind_is_an_error_with_a_way_out(void **state)
{
    assert_contains(read_error(timed_profile(), OPTIONS(.kinds = "cpu")).message,
                    "the input has wall, alloc; the nearest is `kinds=wall` with `states=runnable`");
    assert_contains(read_error(timed_profile(), OPTIONS(.value = "bytes")).message,
                    "wall_samples, wall, alloc_samples");
    assert_contains(read_error(text_input(STACKS), OPTIONS(.weight = PROF_WEIGHT_TOTAL)).message, "no total");
}

static void a_kind_that_filters_empty_is_named(void **state)
{
    read_profile(timed_profile(), OPTIONS(.states = "runnable"));
    assert_contains(warnings, "the filters leave no samples of alloc");
    assert_int_equal(read_error(timed_profile(), OPTIONS(.kinds = "wall,alloc", .format = "collapsed")).code,
                     PROF_ERR_USAGE);
}

static void views_treat_every_input_of_a_merge_alike(void **state)
{
    prof_input inputs[] = {prof_input_path("tests/data/jfr/jdk17.jfr.zst"),
                           buffer_input(convert(RECORDING, OPTIONS(.format = "pprof")))};
    const prof_options *options = OPTIONS(.format = "collapsed", .no_hidden = true, .simple = true);
    prof_profile *profile;
    assert_int_equal(prof_read(context, inputs, 2, options, &profile, NULL), PROF_OK);
    const char *text = write_profile(own_profile(profile), options).data;
    assert_null(strstr(text, "$$Lambda"));
    assert_null(strstr(text, "java/lang/"));
}

static void as_says_what_collapsed_text_measures(void **state)
{
    prof_kind kind = kind_named(
        read_profile(text_input(STACKS), OPTIONS(.as_kind = "alloc", .weight = PROF_WEIGHT_TOTAL)), "alloc");
    assert_null(kind.columns[PROF_COUNT].name);
    assert_string_equal(kind.columns[PROF_TOTAL].name, "alloc_space");
    assert_string_equal(kind.columns[PROF_TOTAL].unit, "bytes");
    assert_int_equal(kind.columns[PROF_TOTAL].sum, 15);
    assert_string_equal(VIEW(.as_kind = "wall", .kinds = "wall"), STACKS);
}

static void only_a_format_that_turns_stacks_back_marks_truncation_unasked(void **state)
{
    prof_format people = *prof_context_find_format(context, "collapsed");
    people.size = sizeof people;
    const uint32_t flags[] = {PROF_FORMAT_FOR_PEOPLE, PROF_FORMAT_UNREVERSES};
    for (size_t i = 0; i < 2; i++) {
        people.name = i ? "turns" : "people";
        people.flags = flags[i];
        assert_int_equal(prof_context_add_format(context, &people, NULL), PROF_OK);
        const char *text = convert(RECORDING, OPTIONS(.format = people.name, .reverse = true)).data;
        assert_int_equal(strstr(text, "[truncated]") != NULL, i);
    }
}

static void a_label_that_will_not_be_written_is_named(void **state)
{
    convert(RECORDING, OPTIONS(.format = "pprof", .labels = "pool,source,thread_id"));
    convert(RECORDING, OPTIONS(.format = "collapsed", .labels = "none"));
    convert(RECORDING, OPTIONS(.format = "html", .labels = "pool"));
    assert_string_equal(warnings, "");
    convert(RECORDING, OPTIONS(.format = "pprof", .labels = "thread,nosuch"));
    assert_contains(warnings, "no sample has the label 'nosuch'");
    assert_null(strstr(warnings, "thread"));
    convert(RECORDING, OPTIONS(.format = "collapsed", .labels = "thread"));
    assert_contains(warnings, "collapsed does not hold the label 'thread'; `roots=thread`");
}

static void positions_that_the_input_lacks_are_missed_aloud(void **state)
{
    prof_input pprof = buffer_input(convert(RECORDING, OPTIONS(.format = "pprof")));
    assert_contains(collapse(RECORDING, OPTIONS(.bci = true)), "Workload.scramble@");
    assert_contains(collapse(pprof, OPTIONS(.lines = true)), "Workload.scramble:20");
    assert_string_equal(warnings, "");
    assert_string_equal(collapse(pprof, OPTIONS(.bci = true)), collapse(pprof, NULL));
    assert_contains(warnings, "`bci` has no effect");
    assert_string_equal(VIEW(.lines = true), STACKS);
    assert_contains(warnings, "`lines` has no effect");
}

RUN_TESTS(TEST(patterns_keep_and_drop_whole_stacks), TEST(a_pattern_that_matches_nothing_says_so),
          TEST(cutting_stacks_keeps_their_weight), TEST(labels_become_roots_and_leaves),
          TEST(samples_are_chosen_by_state_and_label), TEST(both_ends_of_a_time_span_are_inside),
          TEST(idle_threads_go_and_blocked_tasks_stay),
          TEST(any_number_of_idle_rules_keep_their_frames_apart),
          TEST(a_recording_shows_lines_threads_and_truncation),
          TEST(an_absent_kind_is_an_error_with_a_way_out), TEST(a_kind_that_filters_empty_is_named),
          TEST(views_treat_every_input_of_a_merge_alike), TEST(as_says_what_collapsed_text_measures),
          TEST(only_a_format_that_turns_stacks_back_marks_truncation_unasked),
          TEST(a_label_that_will_not_be_written_is_named),
          TEST(positions_that_the_input_lacks_are_missed_aloud))

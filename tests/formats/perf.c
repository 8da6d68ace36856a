#include "support.h"

#define FIXTURE prof_input_path("tests/data/perf/events.txt")
#define BY_THREAD OPTIONS(.roots = "thread")

static void reads_events_and_frames(void **state)
{
    assert_string_equal(
        collapse(FIXTURE, OPTIONS(.roots = "thread", .annotate = true)),
        "IO Pool 2;[libc.so.6];Interpreter_[j];java/io/Writer.flush_[j];java/io/Writer.drain_[i];"
        "write;do_syscall_64_[k] 1\ndemo;main;draw 1\n");
    assert_string_equal(collapse(FIXTURE, OPTIONS(.kinds = "cycles", .lines = true, .annotate = true)),
                        "main 900\nmain;draw:12;Grid::at(int, int) const_[i] 100\n");
    prof_profile *profile = read_profile(FIXTURE, NULL);
    prof_kind cpu = kind_named(profile, "cpu");
    assert_int_equal(cpu.columns[PROF_TOTAL].sum, 2000000);
    assert_string_equal(cpu.columns[PROF_TOTAL].unit, "nanoseconds");
    assert_int_equal(cpu.period, 1000000);
    assert_int_equal(cpu.timed_samples, 2);
    assert_int_equal(kind_named(profile, "syscalls:sys_enter_close").columns[PROF_COUNT].sum, 1);
    assert_string_equal(collapse(FIXTURE, OPTIONS(.from = "2")), "main;draw 1\n");
}

static void weighs_by_period_and_never_adds_events(void **state)
{
    prof_input input = text_input("a 1 1.0: 100 cycles:\n\t1 f (/a)\n\n"
                                  "a 1 2.0: 7 cache-misses:\n\t1 f (/a)\n\n"
                                  "a 1 3.0: 900 cycles:\n\t2 g (/a)\n\n");
    assert_string_equal(collapse(input, NULL), "f 100\ng 900\n");
    assert_string_equal(collapse(buffer_input(convert(input, OPTIONS(.format = "pprof"))), NULL),
                        "f 100\ng 900\n");
    assert_string_equal(collapse(input, OPTIONS(.weight = PROF_WEIGHT_COUNT)), "f 1\ng 1\n");
    assert_string_equal(collapse(input, OPTIONS(.kinds = "cache-misses", .weight = PROF_WEIGHT_TOTAL)),
                        "f 7\n");

    prof_profile *profile = read_profile(text_input("a 1 1.0: 1 cycles:u:\na 1 1.0: 2 cycles:k:\n"
                                                    "a 1 1.0: 3 task-clock:\na 1 1.0: 4 cpu-clock:\n"
                                                    "a 1 1.0: 5 cpu/event=1,umask=2/:\n"),
                                         NULL);
    const char *names[] = {"cycles:u", "cycles:k", "cpu", "cpu-clock", "cpu/event=1+umask=2/"};
    for (int i = 0; i < 5; i++)
        assert_int_equal(kind_named(profile, names[i]).columns[PROF_TOTAL].sum, i + 1);
}

static void one_event_is_one_kind_however_it_is_spelled(void **state)
{
    static const char *const cases[][3] = {
        {"cpu_atom/cycles/P", "cpu_core/cycles/P", "cycles"},
        {"cpu_atom/cycles:Pu/", "cpu_core/cycles:Pu/", "cycles"},
        {"armv8_cortex_a53/instructions/", "armv8_cortex_a72/instructions/", "instructions"},
        {"cpu_atom/cycles,period=9/u", "cpu_core/cycles,period=9/u", "cycles"},
        {"cpu-clock/period=1000/", "cpu-clock/period=1000/", "cpu"},
        {"page-faults/call-graph=fp,period=1/:u", "page-faults/call-graph=fp,period=1/:u", "page-faults"},
        {"uncore_imc/cas_count_read/k", "uncore_imc/cas_count_read/k", "uncore_imc/cas_count_read/"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char text[200];
        snprintf(text, sizeof text, "a 1 1.0: 1 %s:\na 1 2.0: 20 %s:\n", cases[i][0], cases[i][1]);
        assert_int_equal(
            kind_named(read_profile(text_input(text), NULL), cases[i][2]).columns[PROF_TOTAL].sum, 21);
    }
    prof_input raw = text_input("a 1 1.0: 1 cpu_atom/event=1/:\na 1 2.0: 20 cpu_core/event=1/:\n");
    assert_int_equal(kind_named(read_profile(raw, NULL), "cpu_core/event=1/").columns[PROF_TOTAL].sum, 20);
}

static prof_info info_of(const prof_profile *profile)
{
    prof_info info = {.size = sizeof info};
    prof_get_info(profile, &info);
    return info;
}

static void reads_dates_trailers_and_notices_of_loss(void **state)
{
    prof_input input = prof_input_path("tests/data/perf/fields.txt");
    assert_string_equal(collapse(input, BY_THREAD), "app;_start 1\napp;a.B.run;scan 5000\n");
    assert_contains(warnings, "lost data while it recorded, in 2 places");
    assert_int_equal(info_of(read_profile(input, NULL)).start, 1798797600250000000);
    assert_string_equal(collapse(input, OPTIONS(.from = "10:00:01", .simple = true)), "B.run;scan 5000\n");
}

static void a_clock_that_counts_from_boot_gives_no_date(void **state)
{
    prof_input boot = text_input("a 1 5.0: cycles:\na 1 7.0: cycles:\n");
    prof_input epoch = text_input("a 1 1798797600.0: cycles:\na 1 1798797602.0: cycles:\n");
    for (const char *const *format = (const char *const[]){"pprof", "otlp", NULL}; *format; format++) {
        prof_profile *back = read_profile(buffer_input(convert(boot, OPTIONS(.format = *format))), NULL);
        assert_int_equal(info_of(back).start, 0);
        assert_int_equal(info_of(back).duration, 2000000000);
        assert_int_equal(kind_named(back, "cycles").timed_samples, 0);
        back = read_profile(buffer_input(convert(epoch, OPTIONS(.format = *format))), NULL);
        assert_int_equal(info_of(back).start, 1798797600000000000);
    }
}

static void an_event_keeps_its_name_through_pprof(void **state)
{
    prof_input input =
        text_input("a 1 1.0: 3 page-faults:\n\t1 f (/a)\n\na 1 2.0: 5 page-faults:\n\t1 f (/a)\n\n"
                   "a 1 3.0: 1 sched:sched_switch:\n\t1 g (/a)\n\n");
    for (int trip = 0; trip < 2; trip++) {
        prof_buffer file = convert(input, OPTIONS(.format = "pprof"));
        assert_non_null(memmem(file.data, file.length, "page_faults_samples", 19));
        input = buffer_input(file);
        assert_string_equal(collapse(input, NULL), "f 8\n");
        assert_string_equal(collapse(input, OPTIONS(.kinds = "sched:sched_switch")), "g 1\n");
        assert_string_equal(collapse(input, OPTIONS(.value = "page-faults_samples")), "f 2\n");
        assert_int_equal(info_of(read_profile(input, NULL)).comments, 0);
    }
}

static void takes_any_choice_of_columns(void **state)
{
    static const char *const cases[][2] = {
        {"IO Pool 2  4100 [001] 812.5: cpu-clock:\n\t7f10 draw ([code cache 1])\n",
         "[IO Pool 2 tid=4100];draw 1\n"},
        {"  demo 41 [0] 8.5: syscalls:sys_enter_close: fd: 0x3\n  demo 41 [0] 8.6: "
         "syscalls:sys_enter_close:\n",
         "[demo tid=41];[no_stack] 2\n"},
        {"  dd 7 8.5: sched:sched_wakeup: comm=a pid=1 ffffffff810a0000 wake ([kernel.kallsyms])\n",
         "[dd tid=7];wake 1\n"},
        {"    dd 7 8.5:          3 cycles:            401000 f+0x4 (/a (deleted))\n", "[dd tid=7];f 3\n"},
        {"    dd 7 8.5:           401000 f (/a)\n", "[dd tid=7];f 1\n"},
        {"Pool 2  4100 cycles:\nffffffff8103d0ca f ([kernel.kallsyms])\n", "[Pool 2 tid=4100];f 1\n"},
        {"java  4100        250 cycles:\n\t10 f (/a)\n", "[java tid=4100];f 250\n"},
        {"sshd: me 4/5\n\t10 f(int)\n\t20\n", "[sshd: me tid=5];0x20;f(int) 1\n"},
        {"a 1 1.0: PERF_RECORD_COMM exec: a:1/1\n#1 2 1.5: cycles:\n\t10 [unknown] ([unknown])\n",
         "[#1 tid=2];[unknown] 1\n"},
        {"sh  4942 K       798.6:     25 cpu-clock:\n\t10 f (/a)\n", "[sh tid=4942];f 1\n"},
        {"sh  4942 [001] U     cpu-clock:\n\t10 f (/a)\n", "[sh tid=4942];f 1\n"},
        {"  sh  6649 2027-01-02 15:59:47.139989 cpu-clock:  ffffffff823e9f85 f\n", "[sh tid=6649];f 1\n"},
        {"  dd 7 8.5: cycles:            401000 f+0x4 (/a) ilen: 2 insn: 0f 05\n", "[dd tid=7];f 1\n"},
        {"a 1 1.0: cycles:\n\t10 f (/a)\n ilen: 2 insn: 0f 05\na 1 2.0: cycles:\n\t10 f (/a)\n insn: 90",
         "[a tid=1];f 2\n"},
        {"a 1 1.0: cycles:\r\n\t10 P::operator->() (/a)\r\n\r\n", "[a tid=1];P::operator->() 1\n"},
        {"a 1 1.0: cycles:\n\t10 f (/a)\n\t20 g (/a)", "[a tid=1];g;f 1\n"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const char *text = collapse(text_input(cases[i][0]), OPTIONS(.thread_roots = true));
        assert_string_equal(text, cases[i][1]);
    }
    assert_string_equal(warnings, "");
}

static void reports_damage_and_cuts(void **state)
{
    prof_input bad = text_input("a 1 1.0: cycles:\n\t1 f (/a)\n\tWHAT\n\t2 g (/a)\n");
    assert_int_equal(read_error(bad, NULL).line, 3);
    assert_string_equal(collapse(bad, OPTIONS(.salvage = true)), "g;f 1\n");
    assert_contains(warnings, "from line 3");

    prof_input cut = text_input("a 1 1.0: cycles:\n\t1 f (/a)\n\na 1 2.0: cycles:\n\t1 f (/a)\n\t2 mai");
    assert_string_equal(collapse(cut, NULL), "f 1\n");
    assert_contains(warnings, "cut short");
    assert_int_equal(read_error(cut, OPTIONS(.strict = true)).code, PROF_ERR_TRUNCATED);

    assert_contains(
        read_error(text_input("a 1 1.0: cycles:\r\t1 f (/a)\r"), OPTIONS(.input_format = "perf")).message,
        "CR alone");

    prof_error raw = read_error(text_input("PERFILE2h"), NULL);
    assert_int_equal(raw.code, PROF_ERR_UNSUPPORTED);
    assert_contains(raw.message, "perf script -i");
}

/* The same random samples as perf text, over many blocks, and as collapsed text. */
static void agrees_with_collapsed_text_on_any_number_of_threads(void **state)
{
    char *script, *folded;
    size_t script_size, folded_size;
    FILE *perf = open_memstream(&script, &script_size), *expected = open_memstream(&folded, &folded_size);
    uint64_t seed = 1;
    for (int i = 0; i < 6000; i++) {
        int frames[40], depth = 1 + (int)random_below(&seed, 40), thread = (int)random_below(&seed, 3);
        int period = 1 + (int)random_below(&seed, 1000);
        fprintf(perf, "pool %d %7d [001] 5.%06d: %10d cycles: \n", thread, 100 + thread, i, period);
        for (int at = 0; at < depth; at++) {
            frames[at] = random_below(&seed, 4) ? at : (int)random_below(&seed, 200);
            fprintf(perf, "\t%16x f%d+0x%x (/lib/a.so)\n", 4096 + frames[at], frames[at], at % 2);
        }
        fprintf(perf, "\n");
        fprintf(expected, "pool %d", thread);
        while (depth--)
            fprintf(expected, ";f%d", frames[depth]);
        fprintf(expected, " %d\n", period);
    }
    fclose(perf);
    fclose(expected);
    prof_input input = text_input(own(script));
    const char *right = collapse(text_input(own(folded)), NULL);
    prof_buffer alone = convert(input, OPTIONS(.format = "pprof"));
    for (unsigned threads = 1; threads <= 4; threads += 3) {
        prof_context_set_threads(context, threads);
        assert_true(strcmp(collapse(input, BY_THREAD), right) == 0);
    }
    prof_buffer shared = convert(input, OPTIONS(.format = "pprof"));
    assert_int_equal(shared.length, alone.length);
    assert_memory_equal(shared.data, alone.data, alone.length);
}

static void perfs_own_warning_of_lost_data_is_no_sample(void **state)
{
    prof_input text =
        text_input("a 1 1.0: 1 cycles:\n\t1 f (x)\n\nWarning:\nProcessed 3 events and lost 1 chunks!\n\n"
                   "Check IO/CPU overload!\n\n");
    assert_string_equal(collapse(text, NULL), "f 1\n");
    assert_contains(warnings, "perf lost data");
}

RUN_TESTS(TEST(perfs_own_warning_of_lost_data_is_no_sample), TEST(reads_events_and_frames),
          TEST(weighs_by_period_and_never_adds_events), TEST(one_event_is_one_kind_however_it_is_spelled),
          TEST(reads_dates_trailers_and_notices_of_loss), TEST(a_clock_that_counts_from_boot_gives_no_date),
          TEST(an_event_keeps_its_name_through_pprof), TEST(takes_any_choice_of_columns),
          TEST(reports_damage_and_cuts), TEST(agrees_with_collapsed_text_on_any_number_of_threads))

/* Other runtimes' columns, and what pprof and OTLP keep of kinds, times and facts. */
#include "model/model.h"
#include "pprof/wire.h"

/* One sample of the function `f`, with the values 3, 40 and 500. A column is "NAME/UNIT". */
static prof_input pprof_of(const char *period_type, int period, const char *columns)
{
    char types[200] = "", strings[200] = "", name[40], unit[40];
    int count = 0;
    for (int length; sscanf(columns, " %39[^/]/%39s%n", name, unit, &length) == 2;
         columns += length, count++) {
        sprintf(types + strlen(types), "1{1:%d 2:%d} ", 4 + 2 * count, 5 + 2 * count);
        sprintf(strings + strlen(strings), "6'%s' 6'%s' ", name, unit);
    }
    return wire(
        "%s 2{1[1] 2[%s]} 4{1:1 4{1:1}} 5{1:1 2:1} 6'' 6'f' 6'%s' 6'nanoseconds' %s 11{1:2 2:3} 12:%d", types,
        count == 1   ? "3"
        : count == 2 ? "3 40"
                     : "3 40 500",
        period_type, strings, period);
}

static prof_input through(const char *format, prof_input input)
{
    return buffer_input(convert(input, OPTIONS(.format = format)));
}

static void columns_of_other_runtimes_are_kinds(void **state)
{
    static const struct {
        const char *period_type, *columns, *kind;
        int64_t count, total;
    } cases[] = {
        {"x", "alloc_samples/count alloc_size/bytes", "alloc", 3, 40},
        {"x", "alloc-samples/count alloc-space/bytes", "alloc", 3, 40},
        {"x", "lock_count/count lock_time/nanoseconds", "lock", 3, 40},
        {"x", "lock-acquire/count lock-acquire-wait/nanoseconds", "lock", 3, 40},
        {"x", "heap-live-samples/count heap-live-size/bytes", "live", 3, 40},
        {"x", "inuse-objects/count inuse-space/bytes", "live", 3, 40},
        {"x", "objects/count space/bytes", "live", 3, 40},
        {"x", "exception-samples/count", "exception", 3, 0},
        {"x", "cpu-samples/count cpu-time/nanoseconds wall-time/nanoseconds", "cpu", 3, 40},
        {"x", "sample/count wall-time/nanoseconds", "wall", 3, 40},
        {"x", "off_cpu/nanoseconds", "off_cpu", 0, 3},
        {"wall-time", "sample/count wall-time/nanoseconds cpu-time/nanoseconds", "wall", 3, 40},
        {"wallclock", "samples/count time/nanoseconds", "wall", 3, 40},
        {"cpu", "samples/count", "cpu", 3, 30},
        {"x", "space_samples/count space/bytes", "space", 3, 40},
        {"x", "samples/count time/nanoseconds", "time", 0, 40},
    };
    static const char *const formats[] = {"pfz", "pprof", "otlp"};
    for (size_t i = 0; i < COUNT_OF(cases) * COUNT_OF(formats); i++) {
        size_t n = i / COUNT_OF(formats);
        prof_input input =
            through(formats[i % COUNT_OF(formats)], pprof_of(cases[n].period_type, 10, cases[n].columns));
        prof_kind kind = kind_named(read_profile(input, NULL), cases[n].kind);
        assert_int_equal(kind.columns[PROF_COUNT].sum, cases[n].count);
        assert_int_equal(kind.columns[PROF_TOTAL].sum, cases[n].total);
    }
}

static prof_profile *merged_through_pprof(prof_input one, prof_input other)
{
    prof_profile *profile = read_profile(one, NULL);
    assert_int_equal(prof_merge(profile, read_profile(other, NULL), NULL), PROF_OK);
    return read_profile(buffer_input(write_profile(profile, OPTIONS(.format = "pprof"))), NULL);
}

static void a_merge_keeps_kinds_and_invents_no_total(void **state)
{
    prof_profile *merged =
        merged_through_pprof(pprof_of("cpu", 10, "samples/count"), pprof_of("cpu", 100, "samples/count"));
    assert_int_equal(kind_named(merged, "cpu").columns[PROF_TOTAL].sum, 330);
    assert_true(merged->kinds.items[0]->mixed_rates);

    merged = merged_through_pprof(pprof_of("cpu", 10, "samples/count"), pprof_of("cpu", 0, "samples/count"));
    assert_null(kind_named(merged, "cpu").columns[PROF_TOTAL].name);

    merged = merged_through_pprof(pprof_of("wallclock", 10, "samples/count time/nanoseconds"),
                                  pprof_of("cpu", 10, "cpu/nanoseconds"));
    assert_int_equal(kind_named(merged, "wall").columns[PROF_COUNT].sum, 3);
    assert_int_equal(kind_named(merged, "wall").columns[PROF_TOTAL].sum, 40);

    merged = merged_through_pprof(pprof_of("x", 0, "lock_count/count lock_time/nanoseconds"),
                                  pprof_of("x", 0, "contentions/count delay/nanoseconds"));
    assert_int_equal(kind_named(merged, "lock").columns[PROF_TOTAL].sum, 80);
}

static prof_input with_comment(const char *comment)
{
    prof_input input = pprof_of("cpu", 0, "samples/count cpu/nanoseconds");
    return buffer_input(
        joined((prof_buffer){(void *)input.data, input.length}, wire_bytes("6'%s' 13:8", comment)));
}

static void marks_and_the_comments_of_the_first_release_say_the_same(void **state)
{
    assert_string_equal(collapse(with_comment("#profformat.column_scale=1,1"), NULL), "f 0.3\n");
    assert_string_equal(
        collapse(with_comment("pprof has no fractions, so each value in column 1, x, is multiplied by 10^1"),
                 NULL),
        "f 0.3\n");
    assert_string_equal(collapse(with_comment("#profformat.column_mixed_rates=1,"), NULL), "f 40\n");
    assert_string_equal(
        collapse(with_comment("the cpu samples were taken at different rates, so weigh them by their total"),
                 NULL),
        "f 40\n");
    assert_string_equal(
        collapse(with_comment("#profformat.column_name=1,other"), OPTIONS(.value = "samples")), "f 3\n");
}

static void an_idle_window_still_says_what_it_measures(void **state)
{
    prof_input idle =
        wire("1{1:1 2:2} 1{1:3 2:4} 6'' 6'samples' 6'count' 6'cpu' 6'nanoseconds' 11{1:3 2:4} 12:10");
    assert_int_equal(kind_named(read_profile(through("pprof", idle), NULL), "cpu").period, 10);
    assert_int_equal(kind_named(read_profile(through("otlp", idle), NULL), "cpu").period, 10);
    assert_string_equal(collapse(idle, NULL), "");
    assert_int_equal(read_error(text_input("# only a comment\n"), NULL).code, PROF_ERR_EMPTY);
}

/* The first sample lies before the start, and the duration is that of a merge. */
static void otlp_keeps_the_start_the_duration_and_facts(void **state)
{
    const int64_t start = 1700000000000000000;
    prof_profile *profile = own_profile(prof_profile_new(context));
    size_t kind = prof_add_kind(profile, "cpu", "nanoseconds", 10);
    prof_add_sample(profile, kind, &(prof_sample){add_stack(profile, "early"), 0, {1, 10}, start - 5000000},
                    NULL);
    prof_add_sample(profile, kind, &(prof_sample){add_stack(profile, "late"), 0, {1, 10}, start + 3000000},
                    NULL);
    prof_set_time(profile, start, 9000000);
    profile->header.duration = 4000000;
    model_add_fact(profile, FACT_THRESHOLD, span_of("cpu"), span_of(""), 20, 0);

    prof_input otlp = buffer_input(write_profile(profile, OPTIONS(.format = "otlp")));
    const struct header *back = &read_profile(otlp, NULL)->header;
    assert_int_equal(back->start, start);
    assert_int_equal(back->end, start + 9000000);
    assert_int_equal(back->duration, 4000000);
    assert_string_equal(collapse(otlp, OPTIONS(.from = "2", .to = "4")), "late 1\n");
    const prof_input files[] = {
        otlp, through("pprof", otlp),
        prof_context_find_format(context, "speedscope")->write ? through("speedscope", otlp) : otlp};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        assert_int_equal(
            model_find_fact(read_profile(files[i], NULL), FACT_THRESHOLD, span_of("cpu"), span_of(""))
                ->values[0],
            20);
}

RUN_TESTS(TEST(columns_of_other_runtimes_are_kinds), TEST(a_merge_keeps_kinds_and_invents_no_total),
          TEST(marks_and_the_comments_of_the_first_release_say_the_same),
          TEST(an_idle_window_still_says_what_it_measures), TEST(otlp_keeps_the_start_the_duration_and_facts))

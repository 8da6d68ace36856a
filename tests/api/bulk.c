/* The calls that copy in bulk, and those that a program's own reader has. */
#include "support.h"

static void bulk_copies_equal_the_single_calls(void **state)
{
    const prof_profile *profile = read_profile(prof_input_path("examples/recording.jfr"),
                                               OPTIONS(.raw_weights = true, .kinds = "lock"));
    prof_info info = {.size = sizeof info};
    prof_get_info(profile, &info);
    prof_kind kind = kind_named(profile, "lock");

    size_t *ends = own(calloc(info.strings + kind.rows, sizeof *ends)),
           size = prof_get_strings(profile, ends, NULL, 0);
    char *bytes = own(malloc(size));
    assert_int_equal(prof_get_strings(profile, NULL, bytes, size), size);
    for (prof_id string = 1; string < info.strings; string++) {
        size_t length;
        const char *text = prof_get_string(profile, string, &length);
        assert_int_equal(ends[string] - ends[string - 1], length);
        assert_memory_equal(bytes + ends[string - 1], text, length);
    }

    prof_frame *frames = own(calloc(info.frames, sizeof *frames));
    prof_function *functions = own(calloc(info.functions, sizeof *functions));
    assert_int_equal(prof_get_frames(profile, 0, SIZE_MAX, frames), info.frames);
    assert_int_equal(prof_get_functions(profile, 1, SIZE_MAX, functions + 1), info.functions - 1);
    for (prof_id frame = 1; frame < info.frames; frame++)
        assert_string_equal(prof_get_frame_name(profile, frame, (char[PROF_FRAME_NAME_SIZE]){0}),
                            prof_get_string(profile, functions[frames[frame].function].name, NULL));

    prof_id *stacks = own(calloc(kind.rows, sizeof *stacks)), one[100];
    int64_t *totals = own(calloc(kind.rows, sizeof *totals));
    prof_get_rows(profile, 0, 0, kind.rows, stacks, NULL, NULL, totals);
    size = prof_get_stacks(profile, stacks, kind.rows, ends, NULL, 0);
    prof_id *flat = own(calloc(size, sizeof *flat));
    prof_get_stacks(profile, stacks, kind.rows, NULL, flat, size);
    for (size_t row = 0; row < kind.rows; row++) {
        size_t depth = prof_get_stack(profile, stacks[row], one, 100);
        assert_memory_equal(flat + ends[row] - depth, one, depth * sizeof *one);
    }

    size_t count = kind.timed_samples;
    uint32_t *rows = own(calloc(count, sizeof *rows));
    int64_t *lengths = own(calloc(count, sizeof *lengths));
    assert_int_equal(prof_get_timed_samples(profile, 0, SIZE_MAX, rows, NULL, lengths, NULL, NULL), count);
    assert_int_equal(count, 157);
    /* A lock's total is the time that was waited for it. */
    for (size_t i = 0; i < count; i++)
        totals[rows[i]] -= lengths[i];
    for (size_t row = 0; row < kind.rows; row++)
        assert_int_equal(totals[row], 0);
}

static void a_frame_without_a_symbol_is_named_as_writers_do(void **state)
{
    prof_profile *profile = own_profile(prof_profile_new(context));
    prof_mapping mapping = {
        .start = 0x1000, .limit = 0x2000, .file = prof_add_string(profile, "/lib/libz.so", 12)};
    prof_id frame = prof_add_frame(
        profile, &(prof_frame){.address = 0x1234, .mapping = prof_add_mapping(profile, &mapping)});
    assert_string_equal(prof_get_frame_name(profile, frame, (char[PROF_FRAME_NAME_SIZE]){0}),
                        "libz.so+0x234");
}

static prof_status read_meter(prof_source *source, prof_profile *profile, const prof_options *options)
{
    char wanted[100];
    snprintf(wanted, sizeof wanted, "power %d, cpu %d, thread %d, lines %d",
             prof_wants_kind(profile, "power"), prof_wants_kind(profile, "cpu"),
             prof_wants_label(profile, "thread", PROF_LABEL_RECORDED),
             !!(prof_wanted_detail(profile) & PROF_HOLDS_LINES));
    prof_source_warn(source, wanted);
    size_t kind = prof_add_kind(profile, "power", NULL, 0);
    prof_name_column(profile, kind, PROF_TOTAL, "energy", "joules");
    return prof_add_sample(profile, kind, &(prof_sample){add_stack(profile, "fan"), 0, {1, 40}}, NULL);
}

static prof_status write_nothing(prof_sink *sink, const prof_profile *profile, const prof_options *options)
{
    prof_sink_warn(sink, "a meter keeps no stacks");
    return PROF_OK;
}

static void a_programs_format_warns_sees_what_is_wanted_and_names_columns(void **state)
{
    prof_format meter = {.size = sizeof meter, .name = "meter", .read = read_meter, .write = write_nothing};
    assert_int_equal(prof_context_add_format(context, &meter, NULL), PROF_OK);
    assert_string_equal(
        collapse(text_input("x"), OPTIONS(.input_format = "meter", .kinds = "power", .value = "energy")),
        "fan 40\n");
    assert_contains(warnings, "power 1, cpu 0, thread 0, lines 0");
    prof_profile *profile = read_profile(text_input("x"), OPTIONS(.input_format = "meter"));
    assert_contains(warnings, "power 1, cpu 1, thread 1, lines 1");
    assert_string_equal(kind_named(profile, "power").columns[PROF_TOTAL].unit, "joules");
    write_profile(profile, OPTIONS(.format = "meter"));
    assert_contains(warnings, "a meter keeps no stacks");
    prof_name_column(profile, 0, PROF_COUNT, "late", NULL);
    assert_int_equal(prof_validate(profile, NULL), PROF_ERR_USAGE);
}

RUN_TESTS(TEST(bulk_copies_equal_the_single_calls), TEST(a_frame_without_a_symbol_is_named_as_writers_do),
          TEST(a_programs_format_warns_sees_what_is_wanted_and_names_columns))

/* A program's own format: "TALLY", then a letter for each sample, which names its only frame. */
#include <unistd.h>

#include "support.h"

static unsigned probe_tally(const uint8_t *head, size_t length, bool whole)
{
    return length >= 5 && memcmp(head, "TALLY", 5) == 0 ? 100 : 0;
}

static prof_status read_tally(prof_source *source, prof_profile *profile, const prof_options *options)
{
    char magic[5], name[2] = "";
    prof_source_read(source, magic, sizeof magic);
    size_t cpu = prof_add_kind(profile, "cpu", NULL, 0);
    prof_status status = PROF_OK;
    while (status == PROF_OK && prof_source_read(source, name, 1)) {
        if (name[0] < 'a' || name[0] > 'z')
            return prof_source_fail(source, PROF_ERR_CORRUPT, "not a letter");
        prof_id frame = prof_add_named_frame(profile, name);
        prof_sample sample = {.stack = prof_add_stack(profile, &frame, 1, false), .values = {1}};
        status = prof_add_sample(profile, cpu, &sample, NULL);
    }
    return status;
}

static prof_status write_tally(prof_sink *sink, const prof_profile *profile, const prof_options *options)
{
    size_t kind;
    prof_column_role role;
    prof_status status = prof_choose_weight(profile, options, &kind, &role, NULL);
    if (status == PROF_OK)
        status = prof_sink_write(sink, "TALLY", 5);
    prof_id stack, frame;
    int64_t count;
    for (size_t row = 0; !status && prof_get_rows(profile, kind, row, 1, &stack, NULL, &count, NULL); row++) {
        if (prof_get_stack(profile, stack, &frame, 1) != 1)
            return prof_sink_fail(sink, PROF_ERR_UNSUPPORTED, "a tally has no callers");
        prof_id name = prof_get_function(profile, prof_get_frame(profile, frame).function).name;
        while (!status && count-- > 0)
            status = prof_sink_write(sink, prof_get_string(profile, name, NULL), 1);
    }
    return status;
}

static const prof_format tally = {
    .size = sizeof tally,
    .name = "tally",
    .description = "a letter for each sample",
    .suffixes = "tally,tly",
    .probe = probe_tally,
    .read = read_tally,
    .write = write_tally,
};

static void add_format(const prof_format *format)
{
    assert_int_equal(prof_context_add_format(context, format, NULL), PROF_OK);
}

static void it_is_listed_and_found_in_its_context_alone(void **state)
{
    size_t built_in = 0;
    while (prof_context_format(context, built_in))
        built_in++;
    add_format(&tally);
    assert_string_equal(prof_context_format(context, built_in)->name, "tally");
    assert_null(prof_context_format(context, built_in + 1));
    assert_ptr_equal(prof_context_find_format(context, "out.tly.gz"), prof_context_format(context, built_in));

    prof_context *other = prof_context_new();
    assert_null(prof_context_find_format(other, "tally"));
    prof_context_free(other);
}

static void it_gets_detection_filters_and_compression(void **state)
{
    add_format(&tally);
    assert_string_equal(collapse(text_input("TALLYabaca"), OPTIONS(.exclude = "c")), "a 3\nb 1\n");
    assert_string_equal(convert(text_input("a 2\nb 1\n"), OPTIONS(.format = "tally")).data, "TALLYaab");

    prof_input input = text_input("a 2\nb 1\n");
    const char *path = scratch_path("out.tly.gz");
    assert_int_equal(prof_convert(context, &input, 1, prof_output_path(path), NULL, NULL, NULL), PROF_OK);
    assert_memory_equal(load_file(path).data, "\x1f\x8b", 2);
    assert_string_equal(collapse(prof_input_path(path), NULL), "a 2\nb 1\n");
}

static void its_failures_reach_the_caller(void **state)
{
    add_format(&tally);
    prof_error error = read_error(text_input("TALLYab?c"), NULL);
    assert_int_equal(error.code, PROF_ERR_CORRUPT);
    assert_int_equal(error.offset, 8);
    assert_contains(error.message, "not a letter");

    prof_input input = text_input("a;b 1\n");
    const char *path = scratch_path("out.tally");
    assert_int_equal(prof_convert(context, &input, 1, prof_output_path(path), NULL, NULL, &error),
                     PROF_ERR_UNSUPPORTED);
    assert_contains(error.message, "a tally has no callers");
    assert_int_equal(access(path, F_OK), -1);
}

static void one_without_a_probe_is_read_by_name(void **state)
{
    prof_format unmarked = tally;
    unmarked.probe = NULL;
    add_format(&unmarked);
    assert_int_equal(read_error(text_input("TALLYaa"), NULL).code, PROF_ERR_FORMAT);
    assert_string_equal(collapse(text_input("TALLYaa"), OPTIONS(.input_format = "tally")), "a 2\n");
}

static void an_incomplete_format_is_refused(void **state)
{
    prof_format idle = {.size = sizeof idle, .name = "idle"}, nameless = tally;
    nameless.name = NULL;
    assert_int_equal(prof_context_add_format(context, &idle, NULL), PROF_ERR_USAGE);
    assert_int_equal(prof_context_add_format(context, &nameless, NULL), PROF_ERR_USAGE);
}

RUN_TESTS(TEST(it_is_listed_and_found_in_its_context_alone), TEST(it_gets_detection_filters_and_compression),
          TEST(its_failures_reach_the_caller), TEST(one_without_a_probe_is_read_by_name),
          TEST(an_incomplete_format_is_refused))

/* Shapes that invite quadratic time. Each is so large that such a case takes far longer than is allowed. */
#include "faults.h"

#include <time.h>

#include "model/model.h"

enum { MANY = 60000 };

static double lap_start;

static void lap(const char *step, const char *format)
{
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    double seconds = (double)now.tv_sec + (double)now.tv_nsec / 1e9, taken = seconds - lap_start;
    lap_start = seconds;
    if (step && taken > CPU_SECONDS)
        fail_msg("%s %s takes %.1f s", step, format, taken);
}

static void run_through_everything(const prof_profile *profile)
{
    lap(NULL, NULL);
    const prof_format *format;
    for (size_t i = 0; (format = prof_context_format(context, i)); i++) {
        if (!writes_any_stacks(format))
            continue;
        prof_buffer file = {0};
        prof_status status =
            prof_write(profile, prof_output_memory(&file), OPTIONS(.format = format->name), NULL);
        lap("writing", format->name);
        prof_input input = buffer_input(file);
        prof_profile *again = NULL;
        if (status == PROF_OK && format->read)
            status = prof_read(context, &input, 1, OPTIONS(.input_format = format->name), &again, NULL);
        prof_profile_free(again);
        free(file.data);
        assert_true(status == PROF_OK || status == PROF_ERR_LIMIT);
        lap("reading", format->name);
    }
    prof_profile *filtered;
    const prof_options *options =
        OPTIONS(.names = PROF_NAMES_STABLE, .exclude = "none", .hide = "f1.", .no_idle = true,
                .reverse = true, .min_width = 1e-9, .roots = "pool");
    assert_int_equal(prof_filter(profile, options, &filtered, NULL), PROF_OK);
    lap("filtering", "it");
    assert_int_equal(prof_merge(own_profile(filtered), profile, NULL), PROF_OK);
    lap("merging", "it");
}

static prof_id numbered(prof_profile *profile, const char *prefix, size_t number)
{
    char text[4096];
    snprintf(text, sizeof text, "%s%zu", prefix, number);
    return model_cstring(profile, text);
}

static prof_id frame_named(prof_profile *profile, prof_id name)
{
    return model_named_frame(profile, model_text(profile, name), PROF_FRAME_UNKNOWN);
}

static void add(prof_profile *profile, const char *kind, const prof_id *frames, size_t depth, prof_id labels)
{
    prof_sample sample = {prof_add_stack(profile, frames, depth, false), labels, {1}};
    assert_int_equal(prof_add_sample(profile, prof_add_kind(profile, kind, NULL, 0), &sample, NULL), PROF_OK);
}

static void deep_stacks(void **state)
{
    prof_profile *profile = own_profile(prof_profile_new(context));
    prof_id *frames = own(calloc(MANY, sizeof *frames));
    for (size_t distinct = 1; distinct <= MANY; distinct *= MANY) {
        for (size_t i = 0; i < MANY; i++)
            frames[i] = frame_named(profile, numbered(profile, "f", i % distinct));
        add(profile, "cpu", frames, MANY - 100, 0);
    }
    run_through_everything(profile);
}

static void many_callees_with_their_own_threads_and_mappings(void **state)
{
    prof_profile *profile = own_profile(prof_profile_new(context));
    for (size_t i = 0; i < MANY; i++) {
        prof_id name = numbered(profile, "f", i);
        /* Numbers that differ only in their high bits collide in a weak hash. */
        prof_mapping mapping = {.start = (uint64_t)i << 40, .limit = (uint64_t)(i + 1) << 40, .file = name};
        prof_frame leaf = {.address = mapping.start,
                           .function = prof_add_function(profile, &(prof_function){.name = name}),
                           .mapping = prof_add_mapping(profile, &mapping)};
        const prof_id frames[] = {prof_add_named_frame(profile, "main"), prof_add_frame(profile, &leaf)};
        prof_label thread = {model_cstring(profile, LABEL_THREAD), name, .origin = PROF_LABEL_RECORDED};
        add(profile, "cpu", frames, 2, prof_add_labels(profile, &thread, 1));
        prof_add_comment(profile, model_text(profile, name).text);
    }
    run_through_everything(profile);
}

static void many_labels_on_one_sample(void **state)
{
    prof_profile *profile = own_profile(prof_profile_new(context));
    prof_label *labels = own(calloc(MANY, sizeof *labels));
    for (size_t i = 0; i < MANY; i++)
        labels[i] = (prof_label){.key = numbered(profile, "k", i), .number = 1};
    prof_id frame = prof_add_named_frame(profile, "main");
    add(profile, "cpu", &frame, 1, prof_add_labels(profile, labels, MANY));
    run_through_everything(profile);
}

static void a_label_key_for_each_sample(void **state)
{
    prof_profile *profile = own_profile(prof_profile_new(context));
    prof_id frame = prof_add_named_frame(profile, "main");
    for (size_t i = 0; i < MANY; i++) {
        prof_label label = {.key = numbered(profile, "k", i), .number = 1};
        add(profile, "cpu", &frame, 1, prof_add_labels(profile, &label, 1));
    }
    run_through_everything(profile);
}

static void many_kinds(void **state)
{
    prof_profile *profile = own_profile(prof_profile_new(context));
    for (size_t i = 0; i < 1000; i++) {
        prof_id name = numbered(profile, "k", i), frame = frame_named(profile, name);
        add(profile, model_text(profile, name).text, &frame, 1, 0);
    }
    run_through_everything(profile);
}

/* Long runs that a name rule begins to match at every place, and then gives up on. */
static void names_that_tempt_the_rules(void **state)
{
    static const char *const runs[] = {"a.", "-", "a-", "1", "a", "_1", "/1", "A/", "[]", "Generated"};
    prof_profile *profile = own_profile(prof_profile_new(context));
    for (size_t i = 0; i < COUNT_OF(runs) * 2; i++) {
        prof_buffer run = repeated(text_buffer(runs[i / 2]), 1900 / strlen(runs[i / 2]));
        char *text = joined(run, (prof_buffer){"z/0x0$.sx GeneratedClass Accessor", 34}).data;
        prof_id name = numbered(profile, text, i), frame = frame_named(profile, name);
        prof_label thread = {model_cstring(profile, LABEL_THREAD), name, .origin = PROF_LABEL_RECORDED};
        add(profile, "cpu", &frame, 1, prof_add_labels(profile, &thread, 1));
    }
    run_through_everything(profile);
}

static void a_pattern_that_backtracks_gives_up(void **state)
{
    prof_buffer line = joined(repeated(text_buffer("a"), 5000), text_buffer("cb 1\n"));
    lap(NULL, NULL);
    prof_error error = read_error(buffer_input(line), OPTIONS(.include = "(a+)+b"));
    lap("matching", "it");
    assert_int_equal(error.code, PROF_ERR_LIMIT);
    assert_contains(error.message, "the pattern '(a+)+b' gave up");
}

#define FLINK_ANSWER                                                                                         \
    "{\"endTimestamp\":%zu,\"data\":{\"name\":\"root\",\"value\":1,\"children\":[{\"name\":\"f%zu\","        \
    "\"value\":1}]}}\n"

/* Each is a call tree of its own, in a profile that keeps growing. */
static void many_answers_of_flink(void **state)
{
    enum { ANSWERS = 3 * MANY };
    if (!prof_context_find_format(context, "flink"))
        skip();
    char *text = own(malloc(ANSWERS * (sizeof FLINK_ANSWER + 20))), *end = text;
    for (size_t i = 1; i <= ANSWERS; i++)
        end += sprintf(end, FLINK_ANSWER, i * 1000, i);
    lap(NULL, NULL);
    prof_profile *profile = read_profile(text_input(text), NULL);
    lap("reading", "flink");
    assert_int_equal(profile->kinds.items[0]->columns[PROF_COUNT].sum, ANSWERS);
}

static void many_salvaged_lines(void **state)
{
    prof_buffer text = repeated(text_buffer("a 1\nno count\n"), (size_t)MANY * 5);
    lap(NULL, NULL);
    assert_string_equal(collapse(buffer_input(text), OPTIONS(.input_format = "collapsed", .salvage = true)),
                        "a 300000\n");
    lap("salvaging", "it");
}

/* Each repeat invites a search for the next good record that runs to the end of the file. */
static void many_beginnings_of_each_format(void **state)
{
    for (const struct example *example = example_of_each_format(); example->format; example++) {
        for (size_t length = 5; length < MIN(example->bytes.length, 400); length *= 4) {
            prof_buffer file = repeated((prof_buffer){example->bytes.data, length}, (2 << 20) / length);
            prof_input input = buffer_input(file);
            prof_profile *profile;
            lap(NULL, NULL);
            prof_read(context, &input, 1, OPTIONS(.input_format = example->format->name, .salvage = true),
                      &profile, NULL);
            prof_profile_free(profile);
            lap("salvaging", example->format->name);
        }
    }
}

RUN_TESTS(TEST(deep_stacks), TEST(many_callees_with_their_own_threads_and_mappings),
          TEST(many_labels_on_one_sample), TEST(a_label_key_for_each_sample), TEST(many_kinds),
          TEST(names_that_tempt_the_rules), TEST(a_pattern_that_backtracks_gives_up),
          TEST(many_answers_of_flink), TEST(many_salvaged_lines), TEST(many_beginnings_of_each_format))

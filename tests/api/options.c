/* Options by name, and what each call does with them. */
#include "support.h"

#define RECORDING "examples/recording.jfr"

static void the_header_and_the_library_have_one_version(void **state)
{
    char version[32];
    snprintf(version, sizeof version, "%d.%d.%d", PROF_VERSION_MAJOR, PROF_VERSION_MINOR, PROF_VERSION_PATCH);
    assert_string_equal(prof_version(), version);
    assert_int_equal(prof_context_format(context, 0)->size, sizeof(prof_format));
}

static void options_are_set_by_name(void **state)
{
    const char *settings[][2] = {{"kinds", "cpu"}, {"kinds", "wall"},      {"hide", "a"},
                                 {"hide", "b"},    {"weight", "total"},    {"no_idle", "true"},
                                 {"depth", "2K"},  {"max_change", "2.5%"}, {"where", "a=b"},
                                 {"where", "c=d"}, {"limit", "depth=7"}};
    prof_options *options = prof_options_new(context);
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++)
        assert_int_equal(prof_options_set(options, settings[i][0], settings[i][1], NULL), PROF_OK);
    assert_string_equal(options->kinds, "cpu,wall");
    assert_string_equal(options->hide, "(?:a)|(?:b)");
    assert_true(options->weight == PROF_WEIGHT_TOTAL && options->no_idle && options->depth == 2048);
    assert_true(options->gate && options->max_change == 2.5);
    assert_string_equal(options->where[1], "c=d");
    assert_null(options->where[2]);
    assert_int_equal(prof_context_limit(context, PROF_LIMIT_DEPTH), 7);

    const char *mistakes[][2] = {
        {"nosuch", "1"},     {"depth", "-1"},       {"depth", "5G"},
        {"weight", "heavy"}, {"top_k", "0"},        {"min_width", "101"},
        {"limit", "depth"},  {"strict", "perhaps"}, {"limit", "depth=99999999999999999999"}};
    for (size_t i = 0; i < sizeof mistakes / sizeof *mistakes; i++) {
        prof_error error;
        assert_int_equal(prof_options_set(options, mistakes[i][0], mistakes[i][1], &error), PROF_ERR_USAGE);
        assert_contains(error.message, mistakes[i][0]);
    }
    prof_options_free(options);
}

static void messages_name_fields_unless_flags_are_asked_for(void **state)
{
    prof_input input = text_input("a;b 1\n");
    assert_contains(read_error(input, OPTIONS(.weight = PROF_WEIGHT_TOTAL)).message,
                    "leave out `weight=total`");
    prof_context_name_flags(context);
    assert_contains(read_error(input, OPTIONS(.weight = PROF_WEIGHT_TOTAL)).message, "leave out --total");
    assert_contains(read_error(input, OPTIONS(.kinds = "cpu")).message, "but --as KIND can");
    assert_contains(read_error(input, OPTIONS(.include = "`x`")).message, "--include '`x`' matches");
}

static bool holds_text(prof_buffer file, const char *text)
{
    return memmem(file.data, file.length, text, strlen(text));
}

static void a_write_leaves_out_what_the_options_do(void **state)
{
    prof_profile *profile = own_profile(prof_profile_new(context));
    prof_sample sample = {add_stack(profile, "main;work"),
                          add_labels(profile, "thread=secret-name,zone=west"),
                          {1},
                          1700000000000000000};
    prof_add_sample(profile, prof_add_kind(profile, "cpu", NULL, 0), &sample, NULL);
    sample.stack = add_stack(profile, "main;allocates");
    prof_add_sample(profile, prof_add_kind(profile, "alloc", NULL, 0), &sample, NULL);
    const char *formats[] = {"pprof", "otlp", "jfr"};
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++) {
        prof_buffer whole = write_profile(profile, OPTIONS(.format = formats[i]));
        prof_buffer part =
            write_profile(profile, OPTIONS(.format = formats[i], .labels = "zone", .kinds = "cpu"));
        assert_true(holds_text(whole, "secret-name") && holds_text(whole, "allocates") &&
                    holds_text(part, "west"));
        assert_false(holds_text(part, "secret-name") || holds_text(part, "allocates"));
    }
    prof_buffer sums = write_profile(profile, OPTIONS(.format = "pfz", .no_times = true));
    assert_int_equal(kind_named(read_profile(buffer_input(sums), NULL), "cpu").timed_samples, 0);
}

static const char *written_comparison(const prof_options *options)
{
    prof_input inputs[] = {prof_input_path(RECORDING), prof_input_path("tests/data/spark")};
    prof_profile *diff;
    assert_int_equal(prof_read_diff(context, inputs, 1, 2, options, &diff, NULL), PROF_OK);
    prof_buffer file = write_profile(own_profile(diff), options);
    assert_false(holds_text(file, "profformat::idle") || holds_text(file, "profile-exec"));
    return collapse(buffer_input(file), OPTIONS(.kinds = "wall"));
}

static void a_gate_changes_nothing_that_is_written(void **state)
{
    assert_string_equal(written_comparison(OPTIONS(.format = "pprof", .depth = 3, .gate = true)),
                        written_comparison(OPTIONS(.format = "pprof", .depth = 3)));
    static const char *const without_labels[] = {"collapsed", "svg"};
    prof_input sides[] = {text_input("m;a 600\nm;b 400\n"), text_input("m;a 500\nm;b 500\n")};
    for (size_t i = 0; i < sizeof without_labels / sizeof *without_labels; i++) {
        const char *written[2];
        for (int gate = 0; gate < 2; gate++) {
            const prof_options *options =
                OPTIONS(.format = without_labels[i], .gate = gate, .max_change = 99);
            prof_profile *diff;
            assert_int_equal(prof_read_diff(context, sides, 1, 2, options, &diff, NULL), PROF_OK);
            written[gate] = write_profile(own_profile(diff), options).data;
        }
        assert_string_equal(written[0], written[1]);
    }
}

static void the_class_becomes_a_leaf_once(void **state)
{
    prof_profile *profile = own_profile(prof_profile_new(context));
    prof_sample sample = {add_stack(profile, "main"), add_labels(profile, "class=Box"), {1}};
    prof_add_sample(profile, prof_add_kind(profile, "alloc", NULL, 0), &sample, NULL);
    prof_format with_labels = *prof_context_find_format(context, "collapsed");
    with_labels.name = "labelled";
    with_labels.holds |= PROF_HOLDS_LABELS;
    assert_int_equal(prof_context_add_format(context, &with_labels, NULL), PROF_OK);
    prof_input input = buffer_input(write_profile(profile, OPTIONS(.format = "pfz")));
    assert_string_equal(convert(input, OPTIONS(.format = "labelled")).data, "main;Box 1\n");
}

static void a_profile_of_an_idle_window_converts(void **state)
{
    prof_profile *profile = own_profile(prof_profile_new(context));
    prof_add_kind(profile, "cpu", "nanoseconds", 10000000);
    prof_input input = buffer_input(write_profile(profile, OPTIONS(.format = "pprof")));
    const prof_format *format;
    for (size_t i = 0; (format = prof_context_format(context, i)); i++) {
        /* A baseline profile without methods is of no use to Android, so that one is an error. */
        if (!format->write || strcmp(format->name, "baseline") == 0)
            continue;
        *warnings = '\0';
        convert(input, OPTIONS(.format = format->name, .kinds = "cpu"));
        assert_contains(warnings, "it has no samples");
    }
    static const char *const stored[] = {"pfz", "jfr", "otlp"};
    for (size_t i = 0; i < sizeof stored / sizeof *stored; i++) {
        prof_input again = buffer_input(convert(input, OPTIONS(.format = stored[i])));
        assert_int_equal(kind_named(read_profile(again, NULL), "cpu").rows, 0);
    }
}

static void objects_outlive_their_context(void **state)
{
    prof_context *short_lived = prof_context_new();
    prof_options *options = prof_options_new(short_lived);
    prof_input input = text_input("a;b 1\n");
    prof_profile *profile;
    prof_ranking *ranking;
    assert_int_equal(prof_read(short_lived, &input, 1, options, &profile, NULL), PROF_OK);
    prof_context_free(short_lived);
    assert_int_equal(prof_top(profile, options, &ranking, NULL), PROF_OK);
    prof_profile_free(profile);
    prof_options_free(options);
    assert_string_equal(ranking->items[0].name, "b");
    prof_ranking_free(ranking);
}

RUN_TESTS(TEST(the_header_and_the_library_have_one_version), TEST(options_are_set_by_name),
          TEST(messages_name_fields_unless_flags_are_asked_for), TEST(a_write_leaves_out_what_the_options_do),
          TEST(a_gate_changes_nothing_that_is_written), TEST(the_class_becomes_a_leaf_once),
          TEST(a_profile_of_an_idle_window_converts), TEST(objects_outlive_their_context))

/* Each limit refuses what is past it, by name and quickly, and takes what is within it. */
#include "faults.h"

enum { LEVELS = 100000 };

static void assert_names_limit(const prof_error *error, prof_limit limit)
{
    char advice[64];
    snprintf(advice, sizeof advice, "`limit` %s=", prof_limit_name(limit));
    assert_contains(error->message, advice);
    assert_int_equal(error->code, PROF_ERR_LIMIT);
}

/* Salvaging must not take a limit for damage. */
static void assert_needs(prof_buffer file, const char *format, prof_limit limit, uint64_t needed)
{
    uint64_t usual = prof_context_limit(context, limit);
    prof_context_set_limit(context, limit, needed - 1);
    prof_error error = read_error(buffer_input(file), OPTIONS(.input_format = format, .salvage = true));
    assert_names_limit(&error, limit);
    prof_context_set_limit(context, limit, needed);
    read_profile(buffer_input(file), OPTIONS(.input_format = format));
    prof_context_set_limit(context, limit, usual);
}

static prof_buffer one_sample(const char *format, const char *frames, int64_t count)
{
    prof_profile *profile = own_profile(prof_profile_new(context));
    prof_sample sample = {.stack = add_stack(profile, frames), .values = {count}};
    prof_add_sample(profile, prof_add_kind(profile, "cpu", NULL, 0), &sample, NULL);
    return write_profile(profile, OPTIONS(.format = format));
}

static void depth_and_string_in_each_format(void **state)
{
    const char *deep = repeated(text_buffer(";f"), 100).data, *name = repeated(text_buffer("n"), 5000).data;
    const prof_format *format;
    for (size_t i = 0; (format = prof_context_format(context, i)); i++) {
        if (!format->read || !format->write)
            continue;
        assert_needs(one_sample(format->name, deep + 1, 1), format->name, PROF_LIMIT_DEPTH, 100);
        assert_needs(one_sample(format->name, name, 1), format->name, PROF_LIMIT_STRING, 5000);
    }
}

static void line_and_unpacked(void **state)
{
    prof_buffer text = text_buffer("a 1\nmain;work 12\nb 1\n");
    assert_needs(text, NULL, PROF_LIMIT_LINE, strlen("main;work 12"));
    for (size_t i = 0; i < wrapper_count; i++)
        assert_needs(own_buffer(wrappers[i].wrap(text)), NULL, PROF_LIMIT_UNPACKED, text.length);
}

static void memory_in_each_format(void **state)
{
    uint64_t usual = prof_context_limit(context, PROF_LIMIT_MEMORY);
    for (const struct example *example = example_of_each_format(); example->format; example++) {
        size_t held = context->memory_used, room = 0;
        prof_input input = buffer_input(example->bytes);
        const prof_options *options =
            OPTIONS(.format = "pb.gz", .input_format = example->input_format, .salvage = true);
        prof_buffer output;
        for (prof_error error;; room += room / 8 + 100) {
            prof_context_set_limit(context, PROF_LIMIT_MEMORY, held + room);
            if (prof_convert(context, &input, 1, prof_output_memory(&output), options, NULL, &error) ==
                PROF_OK)
                break;
            assert_names_limit(&error, PROF_LIMIT_MEMORY);
            assert_int_equal(context->memory_used, held);
        }
        assert_in_range(room, 1000, 32 << 20);
        prof_context_set_limit(context, PROF_LIMIT_MEMORY, usual);
        assert_true(same_bytes(own_buffer(output), convert(input, options)));
    }
}

static void a_zstd_window_counts_as_memory(void **state)
{
    prof_context_set_limit(context, PROF_LIMIT_MEMORY, 100 << 20);
    prof_error error = read_error(prof_input_memory("\x28\xB5\x2F\xFD\0\xA0\x21\0\0a 1\n", 13), NULL);
    assert_names_limit(&error, PROF_LIMIT_MEMORY);
}

static void rules_have_a_largest_size(void **state)
{
    prof_error error;
    prof_context_add_rules(context, buffer_input(repeated(text_buffer("# a comment\n"), 100000)), &error);
    assert_int_equal(error.code, PROF_ERR_LIMIT);
    assert_contains(error.message, "at most 1048576 bytes");
}

/* ---- The command, with its default limits and little memory ---- */

/* Two gigabytes of `filler` after `head`, as joined members. */
static prof_buffer bomb(prof_buffer (*wrap)(prof_buffer), prof_buffer head, prof_buffer filler)
{
    prof_buffer member = own_buffer(wrap(repeated(filler, (8 << 20) / filler.length)));
    return joined(own_buffer(wrap(head)), repeated(member, 256));
}

static prof_buffer wrap_gzip_tightly(prof_buffer plain)
{
    char command[5000];
    snprintf(command, sizeof command, "gzip -9nf '%s'", save_file("plain", plain.data, plain.length));
    assert_int_equal(system(command), 0); /* NOLINT(cert-env33-c): our compressor never packs this tightly */
    prof_buffer packed = load_file(scratch_path("plain.gz"));
    return (prof_buffer){memcpy(malloc(packed.length), packed.data, packed.length), packed.length};
}

static void bombs(void **state)
{
    prof_buffer line = text_buffer("a 1\n");
    assert_refused("a gzip bomb", bomb(wrap_gzip_tightly, line, line), NULL, "--limit ratio=");
    assert_refused("a zstd bomb", bomb(wrap_zstd, line, text_buffer("\n")), NULL, "--limit ratio=");
    prof_buffer endless = bomb(wrap_gzip, text_buffer("a 1\na"), text_buffer("a"));
    assert_refused("an endless line", endless, "collapsed", "--limit line=");
    prof_buffer nothing = repeated(own_buffer(wrap_gzip(text_buffer(""))), 1000);
    assert_refused("a bomb of empty members", bomb(wrap_zstd, nothing, nothing), NULL, "--limit ratio=");
}

static void a_bomb_after_each_format(void **state)
{
    prof_buffer zeros = bomb(wrap_zstd, text_buffer(""), (prof_buffer){"", 1});
    for (const struct example *example = example_of_each_format(); example->format; example++) {
        prof_buffer file = joined(own_buffer(wrap_zstd(example->bytes)), zeros);
        const char *path = save_file("input", file.data, file.length), *name = example->format->name;
        struct run run = measure(name, (struct run){{"-j2", "--salvage", "--input-format", name, path, "-"}});
        assert_int_equal(run.status, 1);
        assert_null(strstr(run.messages, "out of memory"));
    }
}

static void long_names_and_deep_stacks(void **state)
{
    prof_buffer count = text_buffer("f 1\n");
    assert_refused("100,000 frames", joined(repeated(text_buffer("f;"), LEVELS), count), "collapsed",
                   "--limit depth=");
    assert_refused("a name of 2 MiB", joined(repeated(text_buffer("n"), 2 << 20), count), "collapsed",
                   "--limit string=");
}

static void huge_declared_lengths(void **state)
{
    assert_refused("a pprof string of 2^62 bytes",
                   joined(example_file("pprof", 5), text_buffer("\x32\x80\x80\x80\x80\x80\x80\x80\x80\x40")),
                   NULL, "byte ");
}

/* Nests a value, or an element, at the start of each JSON and XML example. */
static void deep_nesting_in_text(void **state)
{
    for (const struct example *example = example_of_each_format(); example->format; example++) {
        char *text = example->bytes.data, *tag = text[0] == '<' ? strstr(text, "\">") : NULL;
        if (text[0] != '{' && !tag)
            continue;
        size_t at = tag ? (size_t)(tag + 2 - text) : 1;
        prof_buffer file = joined((prof_buffer){text, at}, text_buffer(tag ? "" : "\"a\":"));
        file = joined(file, repeated(text_buffer(tag ? "<a>" : "["), LEVELS));
        assert_refused(example->format->name, file, example->format->name, "--limit nesting=");
    }
}

static void nested_rules(void **state)
{
    prof_buffer rules = joined(text_buffer("names: "), repeated(text_buffer("[{a: "), LEVELS));
    const char *path = save_file("rules.yaml", rules.data, rules.length);
    struct run run = measure("100,000 levels of YAML", (struct run){{"--rules", path, path, "-"}});
    assert_int_equal(run.status, 1);
    assert_contains(run.messages, "rules.yaml: line 1");
}

static void the_command_moves_a_limit(void **state)
{
    const char *path = save_file("a.folded", "a;b;c 1\n", 8);
    assert_contains(RUN("--limit", "depth=2", path, "-").messages, "limit of 2 frames in a stack");
    assert_int_equal(RUN("--limit", "depth=3", "--limit", "memory=16M", path, "-").status, 0);
    assert_int_equal(RUN("--limit", "height=3", path, "-").status, 2);
}

RUN_TESTS(TEST(depth_and_string_in_each_format), TEST(line_and_unpacked), TEST(memory_in_each_format),
          TEST(a_zstd_window_counts_as_memory), TEST(rules_have_a_largest_size), TEST(bombs),
          TEST(a_bomb_after_each_format), TEST(long_names_and_deep_stacks), TEST(huge_declared_lengths),
          TEST(deep_nesting_in_text), TEST(nested_rules), TEST(the_command_moves_a_limit))

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support.h"

#define JDK "tests/data/jfr/jdk17.jfr.zst"
#define ASPROF "tests/data/jfr/asprof-multichunk.jfr.zst"

static const char *save(const char *name, prof_buffer content)
{
    return save_file(name, content.data, content.length);
}

static const char *save_text(const char *name, const char *text)
{
    return save(name, (prof_buffer){(void *)text, strlen(text)});
}

static prof_input directory(void)
{
    return prof_input_path(scratch_path("d"));
}

static const char *merged(const prof_options *options)
{
    return collapse(directory(), options);
}

static const char *collapse_all(const prof_input *inputs, size_t count, const char *roots)
{
    prof_options *options = OPTIONS(.format = "collapsed", .roots = roots);
    prof_profile *profile;
    assert_int_equal(prof_read(context, inputs, count, options, &profile, NULL), PROF_OK);
    return write_profile(own_profile(profile), options).data;
}

/* Converts the directory into itself. */
static void merge_into(const char *name, prof_options *options)
{
    prof_input input = directory();
    assert_int_equal(
        prof_convert(context, &input, 1, prof_output_path(scratch_path(name)), options, NULL, NULL), PROF_OK);
}

/* A pprof of two stacks, recorded for 10 s from `second` on. */
static prof_buffer pprof_at(int64_t second, int64_t count)
{
    prof_profile *profile = own_profile(prof_profile_new(context));
    size_t cpu = prof_add_kind(profile, "cpu", "nanoseconds", 10);
    prof_set_time(profile, (1700000000 + second) * 1000000000 + 123456, 10000000000);
    prof_add_sample(profile, cpu,
                    &(prof_sample){.stack = add_stack(profile, "m;a"), .values = {count, 10 * count}}, NULL);
    prof_add_sample(profile, cpu, &(prof_sample){.stack = add_stack(profile, "m;b"), .values = {1, 10}},
                    NULL);
    return write_profile(profile, OPTIONS(.format = "pb.gz"));
}

static void files_are_found_by_content(void **state)
{
    save_text("d/x/y/one.dat", "m;a 1\n");
    save_text("d/two", "m;b 2\n");
    save_text("d/flat.folded", "c 4\n");
    save_text("d/notes.txt", "run number 3\n");
    save_text("d/page.html", "<html></html>\n");
    save_text("d/.hidden/three", "m;a 8\n");
    save_text("d/_SUCCESS", "");
    assert_string_equal(merged(NULL), "c 4\nm;a 1\nm;b 2\n");
    assert_contains(warnings, "page.html (not a profile)");
    assert_contains(warnings, ".hidden (hidden)");
    assert_contains(warnings, "_SUCCESS (empty)");
}

static void links_and_devices_do_no_harm(void **state)
{
    const char *outside = save_text("elsewhere/b", "m;b 2\n");
    save_text("d/a", "m;a 1\n");
    assert_int_equal(symlink(".", scratch_path("d/loop")) | symlink("self", scratch_path("d/self")) |
                         symlink("gone", scratch_path("d/dangling")) | symlink("a", scratch_path("d/again")) |
                         symlink("/dev/zero", scratch_path("d/zero")) |
                         symlink(outside, scratch_path("d/b")) | mkfifo(scratch_path("d/pipe"), 0600),
                     0);
    assert_string_equal(merged(NULL), "m;a 1\nm;b 2\n");
    assert_contains(warnings, "and 2 more (not a regular file");
}

static void a_directory_without_profiles_is_an_error(void **state)
{
    save_text("d/README", "nothing here\n");
    prof_error error = read_error(directory(), NULL);
    assert_int_equal(error.code, PROF_ERR_EMPTY);
    assert_contains(error.message, "/d: no profile");
}

static void a_copy_counts_once_unless_it_is_named(void **state)
{
    const char *a = save_text("d/a", "m;a 1\n"), *copy = save_text("d/sub/copy", "m;a 1\n");
    save("d/a.gz", convert(text_input("m;a 1\n"), OPTIONS(.format = "collapsed.gz")));
    assert_string_equal(merged(NULL), "m;a 1\n");
    assert_string_equal(collapse_all((prof_input[]){directory(), directory(), prof_input_path(a)}, 3, NULL),
                        "m;a 1\n");
    assert_string_equal(collapse_all((prof_input[]){prof_input_path(a), prof_input_path(copy)}, 2, NULL),
                        "m;a 2\n");
}

static void files_that_only_start_alike_both_count(void **state)
{
    char text[6000];
    memset(text, '\n', sizeof text);
    memcpy(text, "m;a 1", sizeof "m;a 1" - 1);
    save("d/a", (prof_buffer){text, sizeof text});
    memcpy(text + 5000, "m;b 1", sizeof "m;b 1" - 1);
    save("d/b", (prof_buffer){text, sizeof text});
    assert_string_equal(merged(NULL), "m;a 2\nm;b 1\n");
}

static void save_joined(const char *name, prof_buffer first, prof_buffer second)
{
    char *joined = own(malloc(first.length + second.length));
    memcpy(joined, first.data, first.length);
    memcpy((char *)joined + first.length, second.data, second.length);
    save(name, (prof_buffer){joined, first.length + second.length});
}

static void a_cut_copy_of_a_recording_adds_nothing(void **state)
{
    prof_buffer whole = load_file("examples/recording.jfr");
    save_joined("d/a.jfr", whole, (prof_buffer){whole.data, 100});
    save_joined("d/b.jfr", whole, load_file("tests/faults/data/jfr/jdk17-cpu.jfr"));
    assert_string_equal(merged(NULL), collapse(prof_input_path(scratch_path("d/b.jfr")), NULL));
    assert_contains(warnings, "a.jfr (all of its samples are in another input)");
}

static prof_input stream_of(const char *name)
{
    return prof_input_descriptor(open(scratch_path(name), O_RDONLY));
}

static void chunks_that_files_share_count_once(void **state)
{
    const char *third = "tests/data/jfr/jdk25-cputime.jfr.zst";
    const char *expected = collapse_all(
        (prof_input[]){prof_input_path(JDK), prof_input_path(ASPROF), prof_input_path(third)}, 3, NULL);
    save("d/a.jfr", load_file(JDK));
    save_joined("d/both.jfr", load_file(JDK), load_file(ASPROF));
    save_joined("d/later.jfr", load_file(ASPROF), load_file(third));
    assert_string_equal(merged(NULL), expected);

    prof_input both = prof_input_path(scratch_path("d/both.jfr"));
    prof_input streams[] = {stream_of("d/later.jfr"), stream_of("d/both.jfr"), stream_of("d/later.jfr")};
    assert_string_equal(
        collapse_all((prof_input[]){both, prof_input_path(scratch_path("d/later.jfr"))}, 2, NULL), expected);
    assert_string_equal(collapse_all((prof_input[]){both, streams[0]}, 2, NULL), expected);
    assert_string_equal(collapse_all(streams + 1, 2, NULL), expected);
    for (size_t i = 0; i < 3; i++)
        close(streams[i].descriptor);
}

static void outputs_beside_recordings_are_passed_over(void **state)
{
    save("d/jdk.jfr", load_file(JDK));
    save("d/sub/asprof.jfr", load_file(ASPROF));
    const char *expected = merged(NULL);
    const prof_format *format;
    for (size_t i = 0; (format = prof_context_format(context, i)); i++) {
        char name[40];
        snprintf(name, sizeof name, "d/all.%s", format->name);
        if (format->write)
            merge_into(name, OPTIONS(.format = format->name));
    }
    save("d/one.pb.gz", convert(prof_input_path(JDK), OPTIONS(.format = "pb.gz", .depth = 2)));
    assert_string_equal(merged(NULL), expected);
    prof_info info = {.size = sizeof info};
    prof_get_info(read_profile(directory(), NULL), &info);
    assert_int_equal(info.inputs, 2);
}

static void an_earlier_merge_is_passed_over_while_any_of_its_origins_is_there(void **state)
{
    const char *a = save_text("d/a.folded", "m;a 1\nm;b 2\n"), *b = save_text("d/b.folded", "m;a 4\n");
    merge_into("d/all.folded", NULL);
    save_text("d/c.folded", "m;c 8\n");
    assert_string_equal(merged(NULL), "m;a 5\nm;b 2\nm;c 8\n");
    assert_contains(warnings, "all.folded (made from other inputs");
    unlink(a);
    assert_string_equal(merged(NULL), "m;a 4\nm;c 8\n");
    unlink(b);
    assert_string_equal(merged(NULL), "m;a 5\nm;b 2\nm;c 8\n");
}

static void collapsed_text_has_no_comments_elsewhere(void **state)
{
    save_text("d/a.folded", "m;a 1\n");
    merge_into("out.folded", NULL);
    assert_int_equal(load_file(scratch_path("out.folded")).length, strlen("m;a 1\n"));
}

static void of_two_conversions_the_whole_one_counts(void **state)
{
    prof_input original = text_input("m;a 1\nm;b 2\n");
    const char *first = save("d/1.pfz", convert(original, OPTIONS(.format = "pfz", .include = "a")));
    const char *whole = save("d/2.pb.gz", convert(original, OPTIONS(.format = "pb.gz")));
    const char *second = save("d/3.pfz", convert(original, OPTIONS(.format = "pfz", .include = "b")));
    assert_string_equal(merged(NULL), "m;a 1\nm;b 2\n");
    unlink(whole);
    assert_contains(read_error(directory(), NULL).message, "each hold a part of the same profile");
    assert_string_equal(
        collapse_all((prof_input[]){prof_input_path(first), prof_input_path(second)}, 2, NULL),
        "m;a 1\nm;b 2\n");
}

static void a_named_conversion_counts_with_a_warning(void **state)
{
    prof_input original = text_input("m;a 1\n");
    prof_input inputs[] = {buffer_input(convert(original, OPTIONS(.format = "pfz"))), original};
    assert_string_equal(collapse_all(inputs, 2, NULL), "m;a 2\n");
    assert_contains(warnings, "both count, since they were named");
}

static void the_output_is_no_input(void **state)
{
    save_text("d/a.folded", "m;a 1\n");
    const char *output = save_text("d/out.folded", "x;y 7\n");
    assert_memory_equal(merged(OPTIONS(.output = output)), "m;a 1\n# ", 8);
}

static void sums_that_match_by_chance_count(void **state)
{
    save_text("d/1", "m;a 1\n");
    save_text("d/2", "m;a 2\n");
    save_text("d/3", "m;a 3\n");
    assert_string_equal(merged(NULL), "m;a 6\n");
}

static void profiles_of_other_times_count_though_they_are_alike(void **state)
{
    save("d/1.pb.gz", pprof_at(0, 1));
    save("d/2.pb.gz", pprof_at(1, 1));
    save("d/filtered.pb.gz", convert(directory(), OPTIONS(.format = "pb.gz", .hide = "m")));
    save("d/3.pb.gz", pprof_at(2, 1));
    save("d/later.pfz", convert(buffer_input(pprof_at(100, 5)), OPTIONS(.format = "pfz")));
    assert_string_equal(merged(NULL), "m;a 8\nm;b 4\n");
}

static void what_is_unclear_is_an_error_with_a_way_out(void **state)
{
    save("d/app.jfr", load_file(JDK));
    const char *other = save_text("d/other.folded", "m;a 1\n");
    assert_contains(read_error(directory(), NULL).message, "`input_format=jfr`");
    assert_string_equal(merged(OPTIONS(.input_format = "collapsed")), "m;a 1\n");
    assert_string_equal(merged(OPTIONS(.input_format = "jfr")), collapse(prof_input_path(JDK), NULL));
    unlink(other);
    save("d/1.pb.gz", pprof_at(0, 1));
    save("d/2.pb.gz", pprof_at(0, 2));
    assert_contains(read_error(directory(), NULL).message, "1.pb.gz may come from the same recording");
}

static void empty_cut_and_damaged_recordings_are_reported(void **state)
{
    prof_buffer whole = load_file("examples/recording.jfr");
    save("d/driver.jfr", load_file(JDK));
    save_text("d/empty.jfr", "");
    save("d/cut.jfr", (prof_buffer){whole.data, 500});
    const char *expected = collapse(prof_input_path(JDK), NULL);
    assert_string_equal(merged(NULL), expected);
    assert_contains(warnings, "empty.jfr: the input is empty");
    assert_contains(warnings, "cut.jfr: ");
    read_error(directory(), OPTIONS(.strict = true));
    memset(whole.data, 0, 100);
    save("d/damaged.jfr", whole);
    assert_contains(read_error(directory(), NULL).message, "damaged.jfr");
    assert_string_equal(merged(OPTIONS(.salvage = true)), expected);
}

static void sources_are_short_and_distinct(void **state)
{
    const char *first = save_text("d/host-1/out/cpu.folded", "a 1\n");
    save_text("d/host-10/out/cpu.folded", "a 2\n");
    assert_string_equal(merged(OPTIONS(.roots = "source")), "host-10;a 2\nhost-1;a 1\n");
    save_text("d/top.folded", "a 4\n");
    assert_contains(merged(OPTIONS(.roots = "source")), "host-10/out/cpu.folded;a 2\ntop.folded;a 4\n");
    assert_string_equal(collapse(prof_input_path(first), OPTIONS(.roots = "source")), "cpu.folded;a 1\n");
    assert_string_equal(collapse_all((prof_input[]){text_input("a 1\n"), text_input("a 2\n")}, 2, "source"),
                        "input #2;a 2\ninput;a 1\n");
}

static void one_input_has_no_source_unless_asked(void **state)
{
    prof_info info = {.size = sizeof info};
    prof_get_info(read_profile(text_input("m;a 1\n"), OPTIONS(.format = "top")), &info);
    assert_int_equal(info.label_sets, 1);
}

static void running_out_of_memory_is_an_error(void **state)
{
    save_text("d/a.folded", "m;a 1\nm;b 2\n");
    save_text("d/copy.folded", "m;a 1\nm;b 2\n");
    save_text("d/x/b.folded", "m;a 4\n");
    merge_into("d/all.folded", NULL);
    prof_input input = directory();
    prof_profile *profile = NULL;
    for (uint64_t limit = 0; !profile; limit += 509) {
        warnings[0] = '\0';
        prof_context_set_limit(context, PROF_LIMIT_MEMORY, limit);
        prof_status status = prof_read(context, &input, 1, NULL, &profile, NULL);
        assert_true(status == PROF_OK || status == PROF_ERR_LIMIT || status == PROF_ERR_MEMORY);
    }
    assert_int_equal(kind_named(own_profile(profile), "samples").columns[PROF_COUNT].sum, 7);
}

static void threads_change_nothing(void **state)
{
    for (int i = 0; i < 200; i++) {
        char name[40], text[40];
        snprintf(name, sizeof name, "d/%d/%d", i % 7, i);
        snprintf(text, sizeof text, "m;f%d 1\n", i % 150);
        save_text(name, text);
    }
    prof_buffer alone = convert(directory(), OPTIONS(.format = "pprof", .labels = "source"));
    prof_context_set_threads(context, 4);
    prof_buffer shared = convert(directory(), OPTIONS(.format = "pprof", .labels = "source"));
    assert_int_equal(alone.length, shared.length);
    assert_memory_equal(alone.data, shared.data, alone.length);
    assert_int_equal(kind_named(read_profile(buffer_input(shared), NULL), "samples").columns[PROF_COUNT].sum,
                     150);
}

RUN_TESTS(TEST(files_are_found_by_content), TEST(links_and_devices_do_no_harm),
          TEST(a_directory_without_profiles_is_an_error), TEST(a_copy_counts_once_unless_it_is_named),
          TEST(files_that_only_start_alike_both_count), TEST(a_cut_copy_of_a_recording_adds_nothing),
          TEST(chunks_that_files_share_count_once), TEST(outputs_beside_recordings_are_passed_over),
          TEST(an_earlier_merge_is_passed_over_while_any_of_its_origins_is_there),
          TEST(collapsed_text_has_no_comments_elsewhere), TEST(of_two_conversions_the_whole_one_counts),
          TEST(a_named_conversion_counts_with_a_warning), TEST(the_output_is_no_input),
          TEST(sums_that_match_by_chance_count), TEST(profiles_of_other_times_count_though_they_are_alike),
          TEST(what_is_unclear_is_an_error_with_a_way_out),
          TEST(empty_cut_and_damaged_recordings_are_reported), TEST(sources_are_short_and_distinct),
          TEST(one_input_has_no_source_unless_asked), TEST(running_out_of_memory_is_an_error),
          TEST(threads_change_nothing))

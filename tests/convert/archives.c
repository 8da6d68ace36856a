/* A tar or zip file is a directory. */
#include "../faults/wrappers.h"
#include "build_config.h"
#include "core/job.h"
#include "support.h"

#define JDK "tests/data/jfr/jdk17.jfr.zst"
#define ASPROF "tests/data/jfr/asprof-multichunk.jfr.zst"

static const char *const kinds[][2] = {{"ustar", NULL}, {"pax", "gzip"},   {"gnutar", "xz"}, {"pax", "bzip2"},
                                       {"pax", "zstd"}, {"gnutar", "lz4"}, {"zip", NULL}};

enum { TAR, TAR_GZ, ZSTD = 4, ZIP = 6 };

static prof_buffer text(const char *bytes)
{
    return (prof_buffer){(void *)bytes, strlen(bytes)};
}

static prof_buffer kept(prof_buffer buffer)
{
    own(buffer.data);
    return buffer;
}

static prof_buffer pack(size_t kind, const struct packed_file *files, size_t count)
{
    return kept(wrap_archive(kinds[kind][0], kinds[kind][1], files, count));
}

static prof_input saved(const char *name, prof_buffer bytes)
{
    return prof_input_path(save_file(name, bytes.data, bytes.length));
}

static void an_archive_gives_what_its_directory_gives(void **state)
{
    const struct packed_file files[] = {
        {"./app/exec-10.jfr", load_file(JDK)},
        {"./app/README", text("run 3\n")},
        {"./app/._exec-10.jfr", text("m;a 1\n")},
        {"./app/exec-9.jfr", load_file(ASPROF)},
        {"./app/again/exec-9.jfr", load_file(ASPROF)},
        {"./app/all.pb.gz", convert(prof_input_path(JDK), OPTIONS(.format = "pb.gz"))},
    };
    for (size_t i = 0; i < COUNT_OF(files); i++)
        saved(files[i].name, files[i].bytes);
    const prof_options *options = OPTIONS(.roots = "source");
    const char *expected = collapse(prof_input_path(scratch_path("app")), options);
    for (size_t kind = 0; kind < COUNT_OF(kinds); kind++) {
        prof_buffer archive = pack(kind, files, COUNT_OF(files));
        struct pieces pieces = {archive, 4099};
        warnings[0] = '\0';
        prof_context_set_threads(context, 1 + kind % 3);
        assert_string_equal(collapse(saved("packed", archive), options), expected);
        assert_contains(warnings, "packed/app/README (not a profile)");
        assert_string_equal(collapse(pieces_input(&pieces), options), expected);
        saved("outer/app.tar.x", archive);
        assert_string_equal(collapse(prof_input_path(scratch_path("outer")), options), expected);
    }
}

static void an_archive_of_one_file_is_that_file(void **state)
{
    const struct packed_file files[] = {{"__MACOSX/._a", text("x")}, {"a", text("flat 1\n")}};
    for (size_t kind = 0; kind < COUNT_OF(kinds); kind++)
        assert_string_equal(collapse(saved("one", pack(kind, files, 2)), OPTIONS(.roots = "source")),
                            "one;flat 1\n");
    assert_string_equal(warnings, "");
}

static const struct packed_file three[] = {
    {"a", {"m;a 1\n", 6}}, {"b", {"m;b 2\n", 6}}, {"c", {"m;c 3\n", 6}}};

static void where_one_file_is_expected_several_are_an_error(void **state)
{
    assert_contains(read_error(saved("app.jfr", pack(TAR_GZ, three, 3)), NULL).message,
                    "holds several files");
}

/* Returns the text, or NULL after an error. */
static const char *try_to_read(prof_buffer archive)
{
    prof_input input = buffer_input(archive);
    prof_buffer output;
    warnings[0] = '\0';
    if (prof_convert(context, &input, 1, prof_output_memory(&output), OPTIONS(.format = "collapsed"), NULL,
                     NULL))
        return NULL;
    return own(strndup(own(output.data), output.length));
}

static void no_member_is_lost_in_silence(void **state)
{
    for (size_t kind = 0; kind < COUNT_OF(kinds); kind++) {
        prof_buffer archive = pack(kind, three, 3);
        for (size_t at = kind == TAR ? 512 : 10; at < archive.length; at += kind == TAR ? 16 : 1) {
            const char *cut = try_to_read((prof_buffer){archive.data, at});
            if (cut && strcmp(cut, "m;a 1\nm;b 2\nm;c 3\n") != 0)
                assert_contains(warnings, "cut short");
            /* Plain tar has no checksum of a member's bytes, nor has zstd as libarchive writes it. */
            ((char *)archive.data)[at] ^= 4;
            const char *damaged = kind != TAR && kind != ZSTD ? try_to_read(archive) : NULL;
            ((char *)archive.data)[at] ^= 4;
            if (damaged && strcmp(damaged, "m;a 1\nm;b 2\nm;c 3\n") != 0 && !*warnings)
                fail_msg("%s %s, byte %zu: %s", kinds[kind][0], kinds[kind][1], at, damaged);
        }
    }
}

static void a_cut_archive_keeps_its_whole_members(void **state)
{
    prof_input cut = prof_input_memory(pack(TAR, three, 3).data, 2048);
    assert_string_equal(collapse(cut, NULL), "m;a 1\nm;b 2\n");
    assert_contains(warnings, "the tar data is cut short; the rest of this archive is left out");
    assert_int_equal(read_error(cut, OPTIONS(.strict = true)).code, PROF_ERR_TRUNCATED);
}

static prof_buffer long_text(size_t length, const char *line)
{
    char *bytes = memset(own(malloc(length)), ' ', length);
    for (size_t at = 999; at < length; at += 1000)
        bytes[at] = '\n';
    for (size_t i = 0; line[i]; i++)
        bytes[i] = line[i];
    return (prof_buffer){bytes, length};
}

static void limits_hold_for_the_whole_archive(void **state)
{
    prof_buffer plain = long_text(100000, "m;a 1\n"), packed = kept(wrap_gzip(plain));
    prof_context_set_limit(context, PROF_LIMIT_UNPACKED, 250000);
    for (int inner = 0; inner < 2; inner++) {
        prof_buffer bytes = inner ? packed : plain;
        const struct packed_file files[] = {{"a", bytes}, {"b", bytes}, {"c", bytes}};
        assert_string_equal(collapse(buffer_input(pack(ZIP, files, 2)), NULL), "m;a 1\n");
        assert_int_equal(read_error(buffer_input(pack(ZIP, files, 3)), NULL).code, PROF_ERR_LIMIT);
    }
}

/* An eighth of the memory limit is the most that is held. */
static void members_that_do_not_fit_in_memory_are_unpacked_again(void **state)
{
    enum { SIZE = 3 << 20 };
    const struct packed_file files[] = {
        {"d", long_text(SIZE, "m;d 4\n")}, {"a", text("m;a 1\n")},
        {"c", long_text(SIZE, "m;c 3\n")}, {"copy", long_text(SIZE, "m;d 4\n")},
        {"e", long_text(SIZE, "m;e 5\n")}, {"f", long_text(SIZE, "m;f 6\n")}};
    prof_input inputs[] = {saved("big.tgz", pack(TAR_GZ, files, 6)), saved("big.zip", pack(ZIP, files, 6))};
    prof_context_set_limit(context, PROF_LIMIT_MEMORY, 12 << 20);
    for (unsigned i = 0; i < 4; i++) {
        prof_context_set_threads(context, 1 + i / 2);
        assert_string_equal(collapse(inputs[i % 2], NULL), "m;a 1\nm;c 3\nm;d 4\nm;e 5\nm;f 6\n");
    }
}

static void an_archive_is_never_replaced(void **state)
{
    prof_input input = text_input("a 1\n");
    prof_output output = prof_output_path(saved("out.pb.gz", pack(TAR_GZ, three, 3)).name);
    assert_int_equal(prof_convert(context, &input, 1, output, OPTIONS(.replace = true), NULL, NULL),
                     PROF_ERR_EXISTS);
}

static void the_result_of_jmh_can_be_any_member(void **state)
{
    const struct packed_file files[] = {
        {"out/a.B.c-AverageTime/collapsed-cpu.csv", text("m;a 1\n")},
        {"out/result.json", text("[{\"jmhVersion\": \"1.37\", \"benchmark\": \"a.B.c\", \"mode\": \"avgt\", "
                                 "\"threads\": 1, \"measurementTime\": \"1 s\", "
                                 "\"primaryMetric\": {\"scoreUnit\": \"ms/op\", \"rawData\": [[4]]}}]")},
    };
    if (!HAVE_JSON)
        skip();
    prof_input archive = saved("out.zip", pack(ZIP, files, COUNT_OF(files)));
    assert_contains(convert(archive, OPTIONS(.format = "json")).data, "\"operations\": 250");
    assert_string_equal(warnings, "");
}

RUN_TESTS(TEST(an_archive_gives_what_its_directory_gives), TEST(an_archive_of_one_file_is_that_file),
          TEST(where_one_file_is_expected_several_are_an_error), TEST(no_member_is_lost_in_silence),
          TEST(a_cut_archive_keeps_its_whole_members), TEST(limits_hold_for_the_whole_archive),
          TEST(members_that_do_not_fit_in_memory_are_unpacked_again), TEST(an_archive_is_never_replaced),
          TEST(the_result_of_jmh_can_be_any_member))

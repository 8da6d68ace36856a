/* Compressed and UTF-16 inputs: whole, cut, damaged and in pieces of odd sizes. */
#include "faults.h"

#include <malloc.h>

static const char text[] = "main;read 1200\nmain;write 345\nmain;write;flush 67\n";
static const size_t steps[] = {1, 2, 3, 7, 61, 4099};

static prof_buffer wrapped(size_t wrapper, prof_buffer plain)
{
    return own_buffer(wrappers[wrapper].wrap(plain));
}

/* Long enough to fill every buffer several times, and in the order that the writer gives. */
static prof_buffer long_text(void)
{
    enum { LINES = 9000 };
    char *start = own(malloc((size_t)LINES * 40)), *end = start;
    uint64_t seed = 1;
    for (int i = 0; i < LINES; i++)
        end += sprintf(end, "f%05d;g%016llx %d\n", i, (unsigned long long)random_next(&seed), i + 1);
    return (prof_buffer){start, (size_t)(end - start)};
}

static void every_format_in_every_wrapper(void **state)
{
    for (const struct example *example = example_of_each_format(); example->format; example++) {
        const prof_options *options = OPTIONS(.format = "pprof", .input_format = example->format->name);
        prof_buffer expected = convert(buffer_input(example->bytes), options);
        for (size_t i = 0; i < COUNT_OF(steps); i++) {
            struct pieces pieces = {example->bytes, steps[i]};
            assert_true(same_bytes(convert(pieces_input(&pieces), options), expected));
        }
        for (size_t i = 0; wrappers[i].checksummed; i++)
            assert_true(same_bytes(convert(buffer_input(wrapped(i, example->bytes)),
                                           OPTIONS(.format = "pprof", .input_format = example->input_format)),
                                   expected));
    }
}

static void whole_in_pieces(void **state)
{
    prof_buffer plain = long_text();
    for (size_t i = 0; i < wrapper_count; i++) {
        prof_buffer file = wrapped(i, plain);
        for (size_t k = 0; k < COUNT_OF(steps); k++) {
            struct pieces pieces = {file, steps[k]};
            assert_true(strcmp(collapse(pieces_input(&pieces), NULL), plain.data) == 0);
        }
    }
}

static void one_inside_another(void **state)
{
    for (size_t inner = 0; inner < wrapper_count; inner++) {
        for (size_t outer = 0; wrappers[outer].checksummed; outer++) {
            struct pieces pieces = {wrapped(outer, wrapped(inner, text_buffer(text))), 3};
            assert_string_equal(collapse(pieces_input(&pieces), NULL), text);
        }
    }
    prof_buffer file = text_buffer(text);
    for (int layers = 0; layers < 5; layers++)
        file = own_buffer(wrap_gzip(file));
    assert_contains(read_error(buffer_input(file), NULL).message, "compressed more than 4 times");
}

static void joined_members_add_up(void **state)
{
    for (size_t i = 0; wrappers[i].checksummed && strcmp(wrappers[i].name, "zip") != 0; i++) {
        prof_buffer file = wrapped(i, text_buffer("a 1\nb"));
        /* libarchive cannot write an LZ4 frame of no bytes. */
        if (strcmp(wrappers[i].name, "LZ4") != 0)
            file = joined(file, wrapped(i, text_buffer("")));
        struct pieces pieces = {joined(file, wrapped(i, text_buffer(" 2\na 3\n"))), 5};
        assert_string_equal(collapse(pieces_input(&pieces), NULL), "a 4\nb 2\n");
        file = joined(wrapped(i, text_buffer(text)), text_buffer("more text 1\n"));
        assert_int_equal(read_error(buffer_input(file), NULL).code, PROF_ERR_CORRUPT);
    }
    prof_buffer padded = joined(own_buffer(wrap_gzip(text_buffer(text))), (prof_buffer){"\0\0\0", 3});
    assert_string_equal(collapse(buffer_input(padded), NULL), text);
}

static void gzip_header_with_a_name(void **state)
{
    prof_buffer plain = own_buffer(wrap_gzip(text_buffer(text)));
    prof_buffer header = {"\x1F\x8B\x08\x1C\0\0\0\0\0\3\2\0xyname.folded\0a comment", 36};
    struct pieces pieces = {joined(header, (prof_buffer){(char *)plain.data + 10, plain.length - 10}), 1};
    assert_string_equal(collapse(pieces_input(&pieces), NULL), text);
}

static void a_cut_never_passes(void **state)
{
    for (size_t i = 0; wrappers[i].checksummed; i++) {
        prof_buffer file = wrapped(i, text_buffer(text));
        for (size_t length = 0; length < file.length; length++) {
            struct pieces pieces = {{file.data, length}, steps[length % COUNT_OF(steps)]};
            prof_error error = read_error(pieces_input(&pieces), OPTIONS(.strict = true));
            if (length >= 10) {
                assert_contains(error.message, wrappers[i].name);
                assert_contains(error.message, "cut short");
            }
        }
    }
}

static void damage_never_changes_the_result(void **state)
{
    for (size_t i = 0; wrappers[i].checksummed; i++) {
        prof_buffer file = wrapped(i, text_buffer(text));
        for (size_t bit = 0; bit < file.length * 8; bit++) {
            ((uint8_t *)file.data)[bit / 8] ^= 1 << bit % 8;
            struct pieces pieces = {file, steps[bit % COUNT_OF(steps)]};
            prof_input input = pieces_input(&pieces);
            prof_buffer output;
            /* Without its magic number, a file that stores the text as it is can be read as text. */
            if (bit >= 32 && prof_convert(context, &input, 1, prof_output_memory(&output),
                                          OPTIONS(.format = "collapsed"), NULL, NULL) == PROF_OK)
                assert_true(same_bytes(own_buffer(output), text_buffer(text)));
            ((uint8_t *)file.data)[bit / 8] ^= 1 << bit % 8;
        }
    }
}

static void salvage_keeps_the_whole_lines_before_a_cut(void **state)
{
    prof_buffer plain = long_text();
    for (size_t i = 0; i < wrapper_count; i++) {
        prof_buffer file = wrapped(i, plain);
        for (size_t cut = 0; strcmp(wrappers[i].name, "zip") != 0 && cut < 4; cut++) {
            warnings[0] = '\0';
            prof_input input = prof_input_memory(file.data, (file.length - 200 - cut * 6) | 1);
            const char *kept = collapse(input, OPTIONS(.salvage = true));
            assert_in_range(strlen(kept), plain.length / 3, plain.length - 1);
            assert_memory_equal(kept, plain.data, strlen(kept));
            assert_contains(warnings, "cut short");
            assert_int_equal(read_error(input, NULL).code, PROF_ERR_TRUNCATED);
        }
    }
}

static void salvage_keeps_what_has_a_wrong_checksum(void **state)
{
    prof_buffer file = own_buffer(wrap_gzip(text_buffer(text)));
    ((uint8_t *)file.data)[file.length - 8] ^= 1;
    assert_contains(read_error(buffer_input(file), NULL).message, "wrong checksum");
    assert_string_equal(collapse(buffer_input(file), OPTIONS(.salvage = true)), text);
    assert_contains(warnings, "wrong checksum");
}

static void utf16_beyond_latin(void **state)
{
    static const char clef[] = "\xFF\xFE\x34\xD8\x1E\xDD \0007\0\n\0";
    struct pieces pieces = {{(void *)clef, sizeof clef - 1}, 1};
    assert_string_equal(collapse(pieces_input(&pieces), NULL), "\xF0\x9D\x84\x9E 7\n");
    assert_contains(read_error(prof_input_memory(clef, 4), NULL).message, "UTF-16 data is cut short");
    assert_contains(read_error(prof_input_memory("\xFF\xFE\x34\xD8 \0007\0", 8), NULL).message,
                    "UTF-16 data is damaged");
}

static void our_own_compression_reads_back(void **state)
{
    prof_buffer expected = example_file("collapsed", 12000);
    assert_true(expected.length > 512 << 10);
    assert_true(strcmp(collapse(buffer_input(example_file("collapsed.gz", 12000)), NULL), expected.data) ==
                0);
    assert_true(strcmp(collapse(buffer_input(example_file("collapsed.zst", 12000)), NULL), expected.data) ==
                0);
}

/* Fills new blocks with a small number, which an unset field would take for a setting. */
static void outputs_do_not_depend_on_what_memory_held(void **state)
{
    static const char *const formats[] = {"pb.gz", "collapsed.zst", "pfz", "jfr"};
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        prof_buffer expected = example_file(formats[i], 2000);
        mallopt(M_PERTURB, 0xFF ^ 9);
        prof_buffer output = example_file(formats[i], 2000);
        mallopt(M_PERTURB, 0);
        assert_true(same_bytes(output, expected));
    }
}

static void compression_is_known_by_its_bytes_not_its_name(void **state)
{
    prof_buffer recording = load_file("tests/faults/data/jfr/jdk17-cpu.jfr");
    for (size_t i = 0; wrappers[i].checksummed; i++) {
        prof_buffer file = wrapped(i, recording);
        assert_string_equal(collapse(prof_input_path(save_file("app.jfr", file.data, file.length)), NULL),
                            collapse(buffer_input(recording), NULL));
    }
}

/* Polls are appended to a file, so one that is compressed as it grows ends in the middle. */
static void a_cut_in_compressed_polls_keeps_the_whole_ones(void **state)
{
    if (!prof_context_find_format(context, "flink"))
        skip();
    char *polls = own(malloc(4 << 20)), *end = polls;
    for (int i = 1; i <= 20000; i++)
        end += sprintf(end,
                       "{\"endTimestamp\":%d000,\"data\":{\"name\":\"root\",\"value\":1,\"children\":[{"
                       "\"name\":\"f\",\"value\":1}]}}\n",
                       i);
    prof_buffer packed = own_buffer(wrap_gzip(text_buffer(polls)));
    packed.length /= 2;
    for (unsigned threads = 1; threads <= 2; threads++) {
        warnings[0] = '\0';
        prof_context_set_threads(context, threads);
        assert_in_range(strtol(collapse(buffer_input(packed), NULL) + strlen("f "), NULL, 10), 8000, 11000);
        assert_contains(warnings, "cut short");
    }
}

RUN_TESTS(TEST(a_cut_in_compressed_polls_keeps_the_whole_ones),
          TEST(outputs_do_not_depend_on_what_memory_held), TEST(every_format_in_every_wrapper),
          TEST(whole_in_pieces), TEST(one_inside_another), TEST(joined_members_add_up),
          TEST(gzip_header_with_a_name), TEST(a_cut_never_passes), TEST(damage_never_changes_the_result),
          TEST(salvage_keeps_the_whole_lines_before_a_cut), TEST(salvage_keeps_what_has_a_wrong_checksum),
          TEST(utf16_beyond_latin), TEST(our_own_compression_reads_back),
          TEST(compression_is_known_by_its_bytes_not_its_name))

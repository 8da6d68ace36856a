/* Every way in and out: paths, descriptors, memory and callbacks. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "support.h"

static const char stacks[] = "main;parse 3\nmain;print 5\n";

/* Gives a byte at a time, and then ends, or fails if it has an error. */
struct trickle {
    const char *data;
    size_t left;
    int error;
};

static ptrdiff_t read_trickle(void *user, void *buffer, size_t size)
{
    struct trickle *trickle = user;
    if (!trickle->left) {
        errno = trickle->error;
        return trickle->error ? -1 : 0;
    }
    *(char *)buffer = *trickle->data++;
    trickle->left--;
    return 1;
}

static bool write_stream(void *stream, const void *data, size_t size)
{
    return fwrite(data, 1, size, stream) == size;
}

static bool write_nothing(void *user, const void *data, size_t size)
{
    errno = ENOSPC;
    return false;
}

static void assert_file_holds(const char *path, prof_buffer expected)
{
    prof_buffer found = load_file(path);
    assert_int_equal(found.length, expected.length);
    assert_memory_equal(found.data, expected.data, expected.length);
}

static const char *const formats[] = {"collapsed", "collapsed.zst", "pprof", "pb.gz"};

static void every_input_gives_the_same(void **state)
{
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++) {
        prof_buffer bytes = convert(text_input(stacks), OPTIONS(.format = formats[i]));
        const char *path = save_file("input", bytes.data, bytes.length);
        assert_string_equal(collapse(buffer_input(bytes), NULL), stacks);
        assert_string_equal(collapse(prof_input_path(path), NULL), stacks);
        struct trickle trickle = {bytes.data, bytes.length, 0};
        assert_string_equal(collapse(prof_input_callback(read_trickle, &trickle), NULL), stacks);

        int ends[2];
        assert_int_equal(pipe(ends), 0);
        assert_int_equal(write(ends[1], bytes.data, bytes.length), bytes.length);
        close(ends[1]);
        assert_string_equal(collapse(prof_input_descriptor(ends[0]), NULL), stacks);
        assert_int_equal(close(ends[0]), 0);
    }
}

static void a_descriptor_is_read_from_where_it_stands(void **state)
{
    int descriptor = open(save_file("input", stacks, strlen(stacks)), O_RDONLY);
    lseek(descriptor, strlen("main;parse 3\n"), SEEK_SET);
    assert_string_equal(collapse(prof_input_descriptor(descriptor), NULL), "main;print 5\n");
    assert_int_equal(close(descriptor), 0);
}

static void every_output_gets_the_same(void **state)
{
    prof_profile *profile = read_profile(text_input(stacks), NULL);
    const char *path = scratch_path("output");
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++) {
        const prof_options *options = OPTIONS(.format = formats[i], .replace = true);
        prof_buffer expected = write_profile(profile, options);

        assert_int_equal(prof_write(profile, prof_output_path(path), options, NULL), PROF_OK);
        assert_file_holds(path, expected);

        int descriptor = open(path, O_WRONLY | O_TRUNC);
        assert_int_equal(prof_write(profile, prof_output_descriptor(descriptor), options, NULL), PROF_OK);
        assert_int_equal(close(descriptor), 0);
        assert_file_holds(path, expected);

        FILE *stream = fopen(path, "wb");
        assert_int_equal(prof_write(profile, prof_output_callback(write_stream, stream), options, NULL),
                         PROF_OK);
        fclose(stream);
        assert_file_holds(path, expected);
    }
}

static void inputs_of_different_media_merge(void **state)
{
    struct trickle trickle = {"main;parse 10\n", strlen("main;parse 10\n"), 0};
    prof_input inputs[] = {text_input(stacks), prof_input_callback(read_trickle, &trickle),
                           prof_input_path(save_file("input", stacks, strlen(stacks)))};
    const char *path = scratch_path("sum.txt");
    prof_profile *written;
    prof_context_set_threads(context, 3);
    assert_int_equal(prof_convert(context, inputs, 3, prof_output_path(path), NULL, &written, NULL), PROF_OK);
    assert_string_equal(load_file(path).data, "main;parse 16\nmain;print 10\n");
    prof_info info = {.size = sizeof info};
    prof_get_info(own_profile(written), &info);
    assert_int_equal(info.inputs, 3);
}

static void a_failed_read_names_the_input_and_the_cause(void **state)
{
    struct trickle trickle = {stacks, strlen(stacks), ECONNRESET};
    prof_input input = prof_input_callback(read_trickle, &trickle);
    input.name = "upload";
    prof_error error = read_error(input, OPTIONS(.salvage = true));
    assert_int_equal(error.code, PROF_ERR_IO);
    assert_contains(error.message, "upload");
    assert_contains(error.message, strerror(ECONNRESET));

    assert_int_equal(read_error(prof_input_path(scratch_path("absent")), NULL).code, PROF_ERR_IO);
    assert_int_equal(read_error(prof_input_descriptor(-1), NULL).code, PROF_ERR_IO);
    assert_int_equal(read_error(prof_input_memory(NULL, 0), NULL).code, PROF_ERR_EMPTY);
    assert_int_equal(read_error(text_input("a 1\nb 2\nno weight\nc 3\n"), NULL).line, 3);
}

static void a_failed_write_is_an_error(void **state)
{
    prof_profile *profile = read_profile(text_input(stacks), NULL);
    prof_output full = prof_output_callback(write_nothing, NULL);
    prof_error error;
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++) {
        assert_int_equal(prof_write(profile, full, OPTIONS(.format = formats[i]), &error), PROF_ERR_IO);
        assert_contains(error.message, strerror(ENOSPC));
    }
    assert_int_equal(prof_write(profile, full, NULL, NULL), PROF_ERR_USAGE);
    assert_int_equal(prof_write(profile, full, OPTIONS(.format = "unheard-of"), NULL), PROF_ERR_USAGE);
}

static void an_existing_file_is_replaced_only_when_asked_and_on_success(void **state)
{
    prof_output output = prof_output_path(save_file("old.txt", "old 1\n", 6));
    prof_input good = text_input(stacks), bad = text_input("a 1\nb 2\nno weight\nc 3\n");
    const prof_options *replace = OPTIONS(.replace = true);
    assert_int_equal(prof_check_output(context, &good, 1, output, NULL, NULL), PROF_ERR_EXISTS);
    assert_int_equal(prof_convert(context, &good, 1, output, NULL, NULL, NULL), PROF_ERR_EXISTS);
    assert_int_equal(prof_convert(context, &bad, 1, output, replace, NULL, NULL), PROF_ERR_CORRUPT);
    assert_string_equal(load_file(output.name).data, "old 1\n");
    assert_int_equal(prof_convert(context, &good, 1, output, replace, NULL, NULL), PROF_OK);
    assert_string_equal(load_file(output.name).data, stacks);
}

RUN_TESTS(TEST(every_input_gives_the_same), TEST(a_descriptor_is_read_from_where_it_stands),
          TEST(every_output_gets_the_same), TEST(inputs_of_different_media_merge),
          TEST(a_failed_read_names_the_input_and_the_cause), TEST(a_failed_write_is_an_error),
          TEST(an_existing_file_is_replaced_only_when_asked_and_on_success))

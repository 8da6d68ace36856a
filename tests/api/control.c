/* Limits, progress, cancellation, warnings, threads and structs that grow. */
#include <pthread.h>
#include <unistd.h>

#include "support.h"

enum { LINES = 6000, LINE_SIZE = 512 };

/* Three megabytes of distinct stacks, in the order in which they are written. */
static const char *large_text(void)
{
    char *text = own(malloc(LINES * LINE_SIZE + 1));
    for (size_t i = 0; i < LINES; i++)
        sprintf(text + i * LINE_SIZE, "main;f%0*zu 1\n", LINE_SIZE - 9, i);
    return text;
}

static void each_limit_refuses_until_it_is_raised(void **state)
{
    const char *text = large_text();
    prof_input packed = buffer_input(convert(text_input(text), OPTIONS(.format = "collapsed.gz")));
    const struct {
        prof_limit limit;
        uint64_t value;
    } cases[] = {{PROF_LIMIT_MEMORY, 1 << 20},
                 {PROF_LIMIT_UNPACKED, 1 << 20},
                 {PROF_LIMIT_DEPTH, 1},
                 {PROF_LIMIT_STRING, 100},
                 {PROF_LIMIT_LINE, 100}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        uint64_t initial = prof_context_limit(context, cases[i].limit);
        prof_context_set_limit(context, cases[i].limit, cases[i].value);
        assert_int_equal(prof_context_limit(context, cases[i].limit), cases[i].value);
        prof_error error = read_error(packed, OPTIONS(.salvage = true));
        assert_int_equal(error.code, PROF_ERR_LIMIT);
        assert_contains(error.message, prof_limit_name(cases[i].limit));
        prof_context_set_limit(context, cases[i].limit, initial);
    }
    assert_string_equal(collapse(packed, NULL), text);
}

struct watcher {
    pthread_t thread;
    unsigned calls[2]; /* by prof_stage */
    uint64_t done[2], total[2];
    bool cancel[2], misbehaved;
};

static bool watch(void *user, prof_stage stage, uint64_t done, uint64_t total)
{
    struct watcher *watcher = user;
    watcher->misbehaved |= !pthread_equal(watcher->thread, pthread_self()) || done < watcher->done[stage] ||
                           (total && done > total);
    watcher->calls[stage]++;
    watcher->done[stage] = done;
    watcher->total[stage] = total;
    return !watcher->cancel[stage];
}

static prof_status convert_watched(struct watcher *watcher, size_t copies, const char *output)
{
    prof_input input = prof_input_path(save_file("input", large_text(), (size_t)LINES * LINE_SIZE));
    watcher->thread = pthread_self();
    prof_context_set_threads(context, 4);
    prof_context_on_progress(context, watch, watcher);
    return prof_convert(context, (prof_input[]){input, input}, copies, prof_output_path(output),
                        OPTIONS(.replace = true), NULL, NULL);
}

static void progress_rises_on_the_calling_thread(void **state)
{
    for (size_t copies = 1; copies <= 2; copies++) {
        struct watcher watcher = {0};
        assert_int_equal(convert_watched(&watcher, copies, scratch_path("out.pb.gz")), PROF_OK);
        assert_false(watcher.misbehaved);
        assert_true(watcher.calls[PROF_READING] >= 2 && watcher.calls[PROF_WRITING] >= 1);
        assert_int_equal(watcher.total[PROF_READING], copies * LINES * LINE_SIZE);
    }
}

static void cancelling_leaves_no_output(void **state)
{
    for (size_t copies = 1; copies <= 2; copies++) {
        for (prof_stage stage = PROF_READING; stage <= PROF_WRITING; stage++) {
            struct watcher watcher = {0};
            watcher.cancel[stage] = true;
            assert_int_equal(convert_watched(&watcher, copies, scratch_path("out.txt")), PROF_ERR_CANCELLED);
            assert_int_equal(access(scratch_path("out.txt"), F_OK), -1);
        }
    }
}

static void warnings_go_to_the_callback_or_nowhere(void **state)
{
    prof_input input = text_input("a 1\nb 2\nno weight\nc 3\n");
    input.name = "upload";
    assert_string_equal(collapse(input, OPTIONS(.salvage = true)), "a 1\nb 2\nc 3\n");
    assert_contains(warnings, "upload");

    warnings[0] = '\0';
    prof_context_on_warning(context, NULL, NULL);
    assert_string_equal(collapse(input, OPTIONS(.salvage = true)), "a 1\nb 2\nc 3\n");
    assert_string_equal(warnings, "");
}

static void *write_collapsed(void *profile)
{
    prof_buffer buffer = {0};
    prof_write(profile, prof_output_memory(&buffer), OPTIONS(.format = "collapsed"), NULL);
    return buffer.data;
}

static void threads_share_a_context_and_a_profile(void **state)
{
    const char *text = large_text();
    prof_profile *profile = read_profile(text_input(text), NULL);
    pthread_t threads[3];
    for (size_t i = 0; i < 3; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, write_collapsed, profile), 0);
    assert_string_equal(collapse(text_input(text), NULL), text);
    for (size_t i = 0; i < 3; i++) {
        void *written;
        pthread_join(threads[i], &written);
        assert_non_null(own(written));
        assert_memory_equal(written, text, strlen(text));
    }
}

static void options_of_an_older_or_newer_header_are_understood(void **state)
{
    prof_input input = text_input("a;b 1\n");
    const prof_options *collapsed = OPTIONS(.format = "collapsed");
    prof_options older = {.size = offsetof(prof_options, depth), .depth = 1};
    assert_string_equal(write_profile(read_profile(input, &older), collapsed).data, "a;b 1\n");

    struct {
        prof_options known;
        uint64_t unknown;
    } newer = {{.size = sizeof newer, .depth = 1}, 0};
    assert_string_equal(write_profile(read_profile(input, &newer.known), collapsed).data, "b 1\n");
    newer.unknown = 1;
    assert_int_equal(read_error(input, &newer.known).code, PROF_ERR_USAGE);
    assert_int_equal(read_error(input, &(prof_options){0}).code, PROF_ERR_USAGE);
}

static void info_is_filled_only_as_far_as_its_size(void **state)
{
    prof_info info = {.size = offsetof(prof_info, kinds), .kinds = 99};
    prof_get_info(read_profile(text_input("a;b 1\n"), NULL), &info);
    assert_string_equal(info.format, "collapsed");
    assert_int_equal(info.inputs, 1);
    assert_int_equal(info.kinds, 99);
}

RUN_TESTS(TEST(each_limit_refuses_until_it_is_raised), TEST(progress_rises_on_the_calling_thread),
          TEST(cancelling_leaves_no_output), TEST(warnings_go_to_the_callback_or_nowhere),
          TEST(threads_share_a_context_and_a_profile),
          TEST(options_of_an_older_or_newer_header_are_understood),
          TEST(info_is_filled_only_as_far_as_its_size))

/* The library under a program's threads, and under its own. fuzz/threads runs this with TSan. */
#include "faults.h"

#include <pthread.h>

enum { THREADS = 4, MANY_STACKS = 12000 };

struct worker {
    pthread_t thread;
    const struct example *examples;
    const prof_profile *shared;
    uint64_t digest; /* of all that it wrote */
    size_t failures;
};

static void write_every_format(struct worker *worker, const prof_profile *profile)
{
    const prof_format *format;
    for (size_t i = 0; (format = prof_context_format(context, i)); i++) {
        prof_buffer output = {0};
        if (!writes_any_stacks(format))
            continue;
        prof_status status =
            prof_write(profile, prof_output_memory(&output), OPTIONS(.format = format->name), NULL);
        bool refused_negatives = status == PROF_ERR_UNSUPPORTED && !(format->holds & PROF_HOLDS_NEGATIVES);
        worker->failures += status != PROF_OK && !refused_negatives;
        for (size_t at = 0; at < output.length; at++)
            worker->digest = worker->digest * 31 + ((uint8_t *)output.data)[at];
        free(output.data);
    }
}

static void *work(void *argument)
{
    struct worker *worker = argument;
    prof_options *options = OPTIONS(.names = PROF_NAMES_STABLE, .hide = "mem.*", .no_idle = true);
    prof_profile *profile;
    for (const struct example *example = worker->examples; example->format; example++) {
        prof_input input = buffer_input(example->bytes);
        options->input_format = example->input_format;
        worker->failures += prof_read(context, &input, 1, options, &profile, NULL) != PROF_OK;
        if (profile)
            write_every_format(worker, profile);
        prof_profile_free(profile);
    }
    write_every_format(worker, worker->shared);
    worker->failures += prof_filter(worker->shared, options, &profile, NULL) != PROF_OK ||
                        prof_merge(profile, worker->shared, NULL) != PROF_OK;
    prof_profile_free(profile);
    return NULL;
}

static void threads_share_a_context_and_a_profile(void **state)
{
    struct worker alone = {.examples = example_of_each_format(),
                           .shared = own_profile(example_profile(context, 200))};
    struct worker workers[THREADS];
    prof_context_on_warning(context, NULL, NULL);
    for (size_t i = 0; i < THREADS; i++) {
        workers[i] = alone;
        assert_int_equal(pthread_create(&workers[i].thread, NULL, work, &workers[i]), 0);
    }
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(workers[i].thread, NULL);
    work(&alone);
    for (size_t i = 0; i < THREADS; i++) {
        assert_int_equal(workers[i].failures, 0);
        assert_int_equal(workers[i].digest, alone.digest);
    }
}

static pthread_t caller;

static void warn_on_caller(void *user, const char *message)
{
    assert_true(pthread_equal(pthread_self(), caller));
    size_t used = strlen(warnings);
    snprintf(warnings + used, sizeof warnings - used, "%s\n", message);
}

static bool progress_on_caller(void *user, prof_stage stage, uint64_t done, uint64_t total)
{
    assert_true(pthread_equal(pthread_self(), caller));
    return true;
}

/* Returns the status, which is the same on one thread and on several, as are the output and the messages. */
static prof_status convert_both_ways(const prof_input *inputs, size_t count, const prof_options *options)
{
    prof_buffer outputs[2] = {{0}};
    prof_error errors[2];
    const char *warned[2];
    caller = pthread_self();
    prof_context_on_warning(context, warn_on_caller, NULL);
    prof_context_on_progress(context, progress_on_caller, NULL);
    for (int i = 0; i < 2; i++) {
        warnings[0] = '\0';
        prof_context_set_threads(context, i ? THREADS : 1);
        prof_convert(context, inputs, count, prof_output_memory(&outputs[i]), options, NULL, &errors[i]);
        own(outputs[i].data);
        warned[i] = own(strdup(warnings));
    }
    assert_string_equal(errors[0].message, errors[1].message);
    assert_string_equal(warned[0], warned[1]);
    assert_true(same_bytes(outputs[0], outputs[1]));
    return errors[0].code;
}

static void our_threads_write_and_read_a_large_file(void **state)
{
    const prof_format *format;
    for (size_t i = 0; (format = prof_context_format(context, i)); i++) {
        if (!format->read || !format->write)
            continue;
        char packed[100];
        snprintf(packed, sizeof packed, "%s.%s", format->name, i % 2 ? "gz" : "zst");
        prof_input input = buffer_input(example_file(format->name, MANY_STACKS));
        assert_int_equal(convert_both_ways(&input, 1, OPTIONS(.format = packed)), PROF_OK);
    }
}

/* Some readers work ahead, and so meet a fault of the compression before one in the bytes that it gave. */
static void our_threads_report_the_same_damage(void **state)
{
    static const char *const formats[] = {"pprof", "pb.gz", "speedscope", "speedscope.json.gz"};
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        prof_input plain = buffer_input(example_file("pprof", MANY_STACKS));
        prof_buffer bytes = convert(plain, OPTIONS(.format = formats[i]));
        for (size_t fifth = 1; fifth < 5; fifth++) {
            uint8_t *damaged = own(memcpy(malloc(bytes.length), bytes.data, bytes.length));
            memset(damaged + bytes.length / 5 * fifth, 0xFF, 40);
            prof_input input = prof_input_memory(damaged, bytes.length - fifth % 2 * 100);
            assert_int_not_equal(convert_both_ways(&input, 1, OPTIONS(.format = "pb")), PROF_OK);
            convert_both_ways(&input, 1, OPTIONS(.format = "pb", .salvage = true));
        }
    }
}

static void our_threads_merge(void **state)
{
    for (const struct example *example = example_of_each_format(); example->format; example++) {
        if (!example->format->write)
            continue;
        prof_input inputs[12];
        for (size_t i = 0; i < COUNT_OF(inputs); i++)
            inputs[i] = buffer_input(example->bytes);
        assert_int_equal(convert_both_ways(inputs, COUNT_OF(inputs), OPTIONS(.format = "pb.gz")), PROF_OK);
        inputs[5] = text_input("\1\2 no profile");
        assert_int_equal(convert_both_ways(inputs, COUNT_OF(inputs), OPTIONS(.format = "pb.gz")),
                         PROF_ERR_FORMAT);
        assert_int_equal(
            convert_both_ways(inputs, COUNT_OF(inputs), OPTIONS(.format = "pb.gz", .salvage = true)),
            PROF_OK);
        assert_contains(warnings, "left out");
    }
}

RUN_TESTS(TEST(threads_share_a_context_and_a_profile), TEST(our_threads_write_and_read_a_large_file),
          TEST(our_threads_report_the_same_damage), TEST(our_threads_merge))

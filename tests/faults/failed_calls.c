/* Fails the Nth allocation, read and write, for every N. The allocations of system libraries fail too. */
#include "faults.h"

#include <errno.h>
#include <stdatomic.h>

/* ---- The allocator ---- */

#define UNINSTRUMENTED __attribute__((no_sanitize("address", "thread", "undefined"), noinline))
#define WEAK __attribute__((weak))

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): a sanitizer's, or else glibc's */
WEAK void *__interceptor_malloc(size_t), *__libc_malloc(size_t);
WEAK void *__interceptor_calloc(size_t, size_t), *__libc_calloc(size_t, size_t);
WEAK void *__interceptor_realloc(void *, size_t), *__libc_realloc(void *, size_t);
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
#define REAL(name) (__interceptor_##name ? __interceptor_##name : __libc_##name)

static atomic_size_t allocations, failing_allocation;

UNINSTRUMENTED static bool allocation_fails(void)
{
    if (!failing_allocation || ++allocations != failing_allocation)
        return false;
    errno = ENOMEM;
    return true;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved */
UNINSTRUMENTED void *malloc(size_t size)
{
    return allocation_fails() ? NULL : REAL(malloc)(size);
}

UNINSTRUMENTED void *calloc(size_t count, size_t size)
{
    return allocation_fails() ? NULL : REAL(calloc)(count, size);
}

UNINSTRUMENTED void *realloc(void *block, size_t size)
{
    return allocation_fails() ? NULL : REAL(realloc)(block, size);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

static void fail_allocation(size_t number)
{
    allocations = 0;
    failing_allocation = number;
}

/* Returns whether an allocation has failed. */
static bool stop_failing(void)
{
    bool failed = allocations >= failing_allocation;
    failing_allocation = 0;
    return failed;
}

/* ---- Allocations ---- */

/* A library may go on without a block, but then the result must be the same. */
static void fail_each_allocation(const char *what, const prof_input *inputs, size_t count,
                                 const prof_options *options)
{
    prof_buffer expected;
    prof_error error;
    if (prof_convert(context, inputs, count, prof_output_memory(&expected), options, NULL, &error) != PROF_OK)
        fail_msg("%s to %s: %s", what, options->format, error.message);
    own(expected.data);
    size_t memory = context->memory_used, number = 0;
    for (bool failed = true; failed;) {
        prof_buffer output = {0};
        fail_allocation(++number);
        prof_status status =
            prof_convert(context, inputs, count, prof_output_memory(&output), options, NULL, &error);
        failed = stop_failing();
        bool right =
            status == PROF_OK ? same_bytes(output, expected) : status == PROF_ERR_MEMORY && !output.data;
        free(output.data);
        if (!right || context->memory_used != memory)
            fail_msg("%s to %s, allocation %zu: %s", what, options->format, number,
                     right               ? "a leak"
                     : status == PROF_OK ? "another output"
                                         : error.message);
    }
    assert_true(number > 5);
}

static void allocations_in_each_conversion(void **state)
{
    for (const struct example *example = example_of_each_format(); example->format; example++) {
        prof_input input = buffer_input(example->bytes);
        const prof_format *to;
        for (size_t i = 0; (to = prof_context_format(context, i)); i++)
            if (writes_any_stacks(to) && (example->format->write || (to->flags & PROF_FORMAT_BINARY)))
                fail_each_allocation(example->name, &input, 1,
                                     OPTIONS(.format = to->name, .input_format = example->input_format));
    }
}

static const char *const recordings[] = {"tests/data/events/shop.jfr", "tests/data/pfz/archive2.pfz"};

static void allocations_in_each_job_on_events(void **state)
{
    static const char *const where[] = {"thread=main", NULL};
    static const prof_options jobs[] = {
        {.format = "top", .events = "all"},
        {.format = "top", .events = "Order"},
        {.format = "csv", .events = "Odd"},
        {.format = "jsonl", .events = "all", .lines = true, .salvage = true},
        {.format = "jfr", .events = "all", .from = "1.2s", .where = where},
        {.format = "pfz", .events = "all", .keep_secrets = true},
    };
    for (size_t i = 0; i < COUNT_OF(recordings); i++) {
        prof_input input = buffer_input(load_file(recordings[i]));
        for (size_t n = 0; n < COUNT_OF(jobs); n++) {
            prof_options options = jobs[n];
            options.size = sizeof options;
            fail_each_allocation(recordings[i], &input, 1, &options);
        }
    }
}

static void allocations_are_no_damage_to_salvage(void **state)
{
    for (const struct example *example = small_examples(SIZE_MAX); example->format; example++) {
        prof_input input = buffer_input(example->bytes);
        fail_each_allocation(
            example->name, &input, 1,
            OPTIONS(.format = "pprof", .input_format = example->input_format, .salvage = true));
    }
}

static void allocations_in_unpacking_and_packing(void **state)
{
    for (size_t i = 0; i < wrapper_count; i++) {
        /* libarchive does not check all of its own allocations. */
        if (list_has("LZ4,xz,bzip2,zip", span_of(wrappers[i].name)))
            continue;
        prof_input input = buffer_input(own_buffer(wrappers[i].wrap(text_buffer("a;b 1\na;c 2\n"))));
        fail_each_allocation(wrappers[i].name, &input, 1,
                             OPTIONS(.format = i % 2 ? "pb.gz" : "collapsed.zst", .salvage = true));
    }
}

static void allocations_in_merges_and_filters(void **state)
{
    static const char *const where[] = {"source=.*", NULL};
    static const prof_options choices[] = {
        {.format = "pprof"},
        {.format = "collapsed", .include = ".*", .exclude = "none", .where = where, .no_idle = true},
        {.format = "collapsed", .focus = ".*", .hide = "mem.*", .roots = "source", .reverse = true},
        {.format = "pprof", .lines = true, .simple = true, .thread_roots = true, .min_width = 30, .depth = 3},
    };
    for (const struct example *example = example_of_each_format(); example->format; example++) {
        const prof_input inputs[] = {buffer_input(example->bytes), buffer_input(example->bytes)};
        for (unsigned i = 0; example->format->write && i < COUNT_OF(choices); i++) {
            prof_options options = choices[i];
            options.size = sizeof options;
            /* A sanitizer dies if an allocation fails while it starts a thread. */
            prof_context_set_threads(context, i || __interceptor_malloc ? 1 : 2);
            fail_each_allocation(example->name, inputs, 2, &options);
        }
    }
}

#define OLD_TEXT "old 1\n# #profformat.origin=0,0,0123456789abcdef,\n"

static void allocations_leave_files_as_they_were(void **state)
{
    save_file("in/a.folded", "a;b 1\n", 6);
    const prof_input inputs[] = {prof_input_path(scratch_path("in/a.folded")),
                                 prof_input_path(save_file("b.folded", "a;c 2\n", 6))};
    const char *output = save_file("out/old.folded", OLD_TEXT, strlen(OLD_TEXT)),
               *directory = scratch_path("out");
    size_t descriptors = count_entries("/proc/self/fd"), memory = context->memory_used;
    for (size_t number = 1;; number++) {
        fail_allocation(number);
        prof_status status =
            prof_convert(context, inputs, 2, prof_output_path(output), OPTIONS(.replace = true), NULL, NULL);
        bool failed = stop_failing();
        assert_true(status == PROF_OK || status == PROF_ERR_MEMORY);
        assert_string_equal(load_file(output).data, status == PROF_OK ? "a;b 1\na;c 2\n" : OLD_TEXT);
        assert_int_equal(count_entries(directory), 1);
        assert_int_equal(count_entries("/proc/self/fd"), descriptors);
        assert_int_equal(context->memory_used, memory);
        if (!failed)
            break;
        save_file("out/old.folded", OLD_TEXT, strlen(OLD_TEXT));
    }
}

static void allocations_in_a_new_context(void **state)
{
    size_t refused = 0;
    for (size_t number = 1;; number++) {
        fail_allocation(number);
        prof_context *made = prof_context_new();
        bool failed = stop_failing();
        refused += !made;
        assert_true(!made || made->rules->names.count == context->rules->names.count);
        prof_context_free(made);
        if (!failed)
            break;
    }
    assert_true(refused > 5);
}

static void allocations_in_rules_add_nothing(void **state)
{
    prof_input rules = text_input("kinds:\n  - {name: gpu, unit: nanoseconds}\n"
                                  "events:\n  - {event: my.Gpu, kind: gpu, total: [a, b]}\n"
                                  "labels:\n  - {label: user, field: user}\n"
                                  "names:\n  - {match: '\\d+', replace: N}\n"
                                  "idle:\n  - {frame: poll, unless: work}\n");
    struct rules before = *context->rules;
    for (size_t number = 1;; number++) {
        fail_allocation(number);
        prof_status status = prof_context_add_rules(context, rules, NULL);
        stop_failing();
        if (status == PROF_OK)
            break;
        assert_int_equal(status, PROF_ERR_MEMORY);
        assert_int_equal(context->rules->kinds.count, before.kinds.count);
        assert_int_equal(context->rules->events.count, before.events.count);
        assert_int_equal(context->rules->labels.count, before.labels.count);
        assert_int_equal(context->rules->names.count, before.names.count);
    }
    assert_string_equal(collapse(text_input("f12 1\n"), OPTIONS(.names = PROF_NAMES_STABLE)), "fN 1\n");
}

static void build_and_write(const char *format)
{
    prof_buffer expected = example_file(format, 5);
    size_t memory = context->memory_used;
    for (size_t number = 1, failed = true; failed; number++) {
        prof_buffer output = {0};
        fail_allocation(number);
        prof_profile *profile = example_profile(context, 5);
        prof_status status = profile ? prof_validate(profile, NULL) : PROF_ERR_MEMORY;
        if (status == PROF_OK)
            status = prof_write(profile, prof_output_memory(&output), OPTIONS(.format = format), NULL);
        failed = stop_failing();
        assert_true(status == PROF_OK ? same_bytes(own_buffer(output), expected) : status == PROF_ERR_MEMORY);
        prof_profile_free(profile);
        assert_int_equal(context->memory_used, memory);
    }
}

static void allocations_in_building_and_writing(void **state)
{
    const prof_format *format;
    for (size_t i = 0; (format = prof_context_format(context, i)); i++)
        if (format->write)
            build_and_write(format->name);
}

/* ---- Reads and writes ---- */

static void fail_each_read(prof_buffer file, const prof_options *options)
{
    size_t step = file.length / 40 + 1, memory = context->memory_used;
    for (size_t number = 1; number <= (file.length + step - 1) / step + 1; number++) {
        struct pieces pieces = {file, step, .fail_at = number};
        prof_error error = read_error(pieces_input(&pieces), options);
        assert_int_equal(error.code, PROF_ERR_IO);
        assert_contains(error.message, strerror(EIO));
        assert_int_equal(context->memory_used, memory);
    }
}

/* Naming the format makes the failure come inside the reader; otherwise detection meets it. */
static void reads_in_each_format(void **state)
{
    for (const struct example *example = example_of_each_format(); example->format; example++) {
        const prof_format *format = example->format;
        fail_each_read(example->bytes, NULL);
        fail_each_read(example->bytes, OPTIONS(.input_format = format->name));
        fail_each_read(example->bytes, OPTIONS(.input_format = format->name, .salvage = true));
    }
}

static void reads_in_each_wrapper(void **state)
{
    for (size_t i = 0; i < wrapper_count; i++)
        fail_each_read(own_buffer(wrappers[i].wrap(text_buffer("a;b 1\na;c 2\n"))), OPTIONS(.salvage = true));
}

static bool write_until_failure(void *user, const void *data, size_t size)
{
    int *writes_left = user;
    errno = ENOSPC;
    return --*writes_left > 0;
}

static void fail_each_write(const prof_profile *profile, const char *format)
{
    /* The context keeps the rules that a first write parses. */
    write_profile(profile, OPTIONS(.format = format));
    size_t memory = context->memory_used;
    for (int number = 1;; number++) {
        int writes_left = number;
        prof_error error;
        prof_status status = prof_write(profile, prof_output_callback(write_until_failure, &writes_left),
                                        OPTIONS(.format = format), &error);
        assert_int_equal(context->memory_used, memory);
        if (writes_left > 0) {
            assert_int_equal(status, PROF_OK);
            assert_true(number > 1);
            return;
        }
        assert_int_equal(writes_left, 0);
        assert_int_equal(status, PROF_ERR_IO);
        assert_contains(error.message, strerror(ENOSPC));
    }
}

static void reads_and_writes_of_events(void **state)
{
    static const char *const formats[] = {"jsonl", "jfr", "pfz"};
    for (size_t i = 0; i < COUNT_OF(recordings) * COUNT_OF(formats); i++) {
        prof_buffer file = load_file(recordings[i / COUNT_OF(formats)]), output = {0};
        const prof_options *options =
            OPTIONS(.format = formats[i % COUNT_OF(formats)], .events = "all", .salvage = true);
        prof_input whole = buffer_input(file);
        convert(whole, OPTIONS(.format = "pprof"));
        size_t memory = context->memory_used;
        for (size_t number = 1; number <= 20; number++) {
            struct pieces pieces = {file, file.length / 20, .fail_at = number};
            prof_input input = pieces_input(&pieces);
            assert_int_equal(
                prof_convert(context, &input, 1, prof_output_memory(&output), options, NULL, NULL),
                PROF_ERR_IO);
            assert_null(output.data);
        }
        assert_int_equal(prof_convert(context, &whole, 1,
                                      prof_output_callback(write_until_failure, &(int){1}), options, NULL,
                                      NULL),
                         PROF_ERR_IO);
        assert_int_equal(context->memory_used, memory);
    }
}

static void writes_in_each_format(void **state)
{
    const prof_profile *profile = own_profile(example_profile(context, 12000));
    const prof_format *format;
    for (size_t i = 0; (format = prof_context_format(context, i)); i++)
        if (format->write)
            fail_each_write(profile, format->name);
    prof_context_set_threads(context, 3);
    fail_each_write(profile, "pb.gz");
    fail_each_write(profile, "collapsed.zst");
}

static bool go_on_until_cancelled(void *user, prof_stage stage, uint64_t done, uint64_t total)
{
    return --*(int *)user > 0;
}

static void cancelling_at_each_step(void **state)
{
    const char *output = scratch_path("out.pb.gz");
    for (const struct example *example = example_of_each_format(); example->format; example++) {
        int steps_left = 0;
        prof_context_on_progress(context, go_on_until_cancelled, &steps_left);
        for (int number = 1; steps_left <= 0; number++) {
            struct pieces pieces = {example->bytes, example->bytes.length / 10 + 1};
            prof_input input = pieces_input(&pieces);
            steps_left = number;
            prof_status status = prof_convert(context, &input, 1, prof_output_path(output),
                                              OPTIONS(.input_format = example->format->name), NULL, NULL);
            assert_int_equal(status, steps_left > 0 ? PROF_OK : PROF_ERR_CANCELLED);
            assert_int_equal(count_entries(scratch_path("")), steps_left > 0);
        }
        prof_context_on_progress(context, NULL, NULL);
        remove(output);
    }
}

RUN_TESTS(TEST(allocations_in_each_conversion), TEST(allocations_in_each_job_on_events),
          TEST(reads_and_writes_of_events), TEST(allocations_are_no_damage_to_salvage),
          TEST(allocations_in_unpacking_and_packing), TEST(allocations_in_merges_and_filters),
          TEST(allocations_leave_files_as_they_were), TEST(allocations_in_a_new_context),
          TEST(allocations_in_rules_add_nothing), TEST(allocations_in_building_and_writing),
          TEST(reads_in_each_format), TEST(reads_in_each_wrapper), TEST(writes_in_each_format),
          TEST(cancelling_at_each_step))

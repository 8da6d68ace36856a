/*
 * Fills a directory with recordings, their dumps and our own outputs of them, deletes some, and expects each
 * sample once or a clear error. Every unit of the data has two samples, with stacks that name it.
 */
#include <sys/stat.h>
#include <unistd.h>

#include "support.h"

enum { ROUNDS = 120, MOST_UNITS = 32, MOST_FILES = 32 };

struct file {
    const char *path;
    uint32_t units; /* a bit for each that an original holds; 0 in our outputs */
    bool filtered;
};

struct round {
    uint64_t random;
    char folder[24];
    unsigned units;
    struct file files[MOST_FILES];
    size_t count;
};

static unsigned below(struct round *round, size_t bound)
{
    return (unsigned)random_below(&round->random, bound);
}

static prof_buffer unit_as(unsigned unit, const char *format)
{
    prof_profile *profile = own_profile(prof_profile_new(context));
    size_t cpu = prof_add_kind(profile, "cpu", "nanoseconds", 10);
    int64_t start = (1700000000 + 10 * (int64_t)unit) * 1000000000 + 123456;
    prof_set_time(profile, start, 1000000000);
    for (int cold = 0; cold < 2; cold++) {
        char stack[40];
        snprintf(stack, sizeof stack, "unit_%u;%s", unit, cold ? "cold" : "hot");
        prof_sample sample = {.stack = add_stack(profile, stack), .values = {1, 10}, .time = start + cold};
        prof_add_sample(profile, cpu, &sample, NULL);
    }
    prof_buffer bytes = write_profile(profile, OPTIONS(.format = format));
    /* Without our name in it, a chunk is a recording's. */
    char *name = memmem(bytes.data, bytes.length, "profformat.WrittenBy", 20);
    if (name)
        *name = 'x';
    return bytes;
}

static struct file *new_file(struct round *round, const char *suffix)
{
    char name[80];
    snprintf(name, sizeof name, "%s/%u-%zu.%s", round->folder, below(round, 100), round->count, suffix);
    round->files[round->count] = (struct file){.path = save_file(name, "", 0)};
    return &round->files[round->count++];
}

static void add_original(struct round *round, const char *format, unsigned first, unsigned end)
{
    struct file *file = new_file(round, format);
    FILE *stream = fopen(file->path, "w");
    for (unsigned unit = first; unit < end; unit++) {
        prof_buffer bytes = unit_as(unit, format);
        fwrite(bytes.data, 1, bytes.length, stream);
        file->units |= 1u << unit;
    }
    assert_int_equal(fclose(stream), 0);
}

/* One recording's dumps, which are runs of its chunks; or a profile and perhaps a copy of it. */
static void add_originals(struct round *round, const char *format)
{
    unsigned first = round->units, length = strcmp(format, "jfr") == 0 ? 1 + below(round, 5) : 1;
    round->units += length;
    for (unsigned dumps = 1 + below(round, 3); dumps; dumps--) {
        unsigned from = below(round, length);
        add_original(round, format, first + from, first + from + 1 + below(round, length - from));
    }
}

static bool is_clear_error(const prof_error *error)
{
    return error->code == PROF_ERR_FORMAT && strstr(error->message, "could count twice");
}

static void add_output(struct round *round)
{
    const prof_format *format;
    do
        format = prof_context_format(context, below(round, 64));
    while (!format || !format->write || !format->read || !format->suffixes);
    /* Collapsed text says where it came from only if its directory was read. */
    bool of_all = below(round, 3) == 0 || strcmp(format->name, "collapsed") == 0;
    prof_input input =
        prof_input_path(of_all ? scratch_path(round->folder) : round->files[below(round, round->count)].path);
    struct file *file = new_file(round, format->name);
    file->filtered = below(round, 4) == 0;
    prof_error error;
    prof_options *options = OPTIONS(.format = format->name, .replace = true, .as_kind = "cpu",
                                    .weight = PROF_WEIGHT_COUNT, .exclude = file->filtered ? "cold" : NULL);
    if (prof_convert(context, &input, 1, prof_output_path(file->path), options, NULL, &error) == PROF_OK)
        return;
    if (!is_clear_error(&error))
        fail_msg("%s", error.message);
    unlink(round->files[--round->count].path);
}

/* Returns NULL after a clear error. */
static const char *merge(const struct round *round, unsigned threads, bool may_be_unclear)
{
    prof_input input = prof_input_path(scratch_path(round->folder));
    prof_buffer text;
    prof_error error;
    prof_context_set_threads(context, threads);
    if (prof_convert(context, &input, 1, prof_output_memory(&text),
                     OPTIONS(.format = "collapsed", .as_kind = "cpu", .weight = PROF_WEIGHT_COUNT), NULL,
                     &error) == PROF_OK)
        return own(strndup(own(text.data), text.length));
    if (!is_clear_error(&error) || !may_be_unclear)
        fail_msg("%s", error.message);
    return NULL;
}

static void check_counts(const struct round *round, const char *text, uint32_t units_of_originals)
{
    for (const char *end = text; (end = strchr(end, '\n')); end++)
        if (strncmp(end - 2, " 1", 2) != 0)
            fail_msg("%s counts a sample twice:\n%s", round->folder, text);
    for (unsigned unit = 0; unit < MOST_UNITS; unit++) {
        char lines[80];
        snprintf(lines, sizeof lines, "unit_%u;cold 1\nunit_%u;hot 1\n", unit, unit);
        if (units_of_originals >> unit & 1)
            assert_contains(text, lines);
    }
}

static void each_sample_counts_once(void **state)
{
    static const char *const formats[] = {"jfr", "jfr", "pb.gz", "collapsed"};
    unsigned errors = 0;
    for (unsigned seed = 1; seed <= ROUNDS; seed++) {
        struct round round = {.random = seed};
        snprintf(round.folder, sizeof round.folder, "seed-%u", seed);
        const char *format = formats[below(&round, 4)];
        for (unsigned count = 1 + below(&round, 4); count; count--)
            add_originals(&round, format);
        for (unsigned count = below(&round, 7); count; count--)
            add_output(&round);

        uint32_t units = 0;
        size_t kept = below(&round, round.count);
        /* Collapsed originals have no times, so beside other formats they may be conversions. */
        bool unclear = strcmp(format, "collapsed") == 0;
        for (size_t i = 0; i < round.count; i++) {
            if (i != kept && below(&round, 5) < 2)
                unlink(round.files[i].path);
            else
                units |= round.files[i].units;
            unclear |= round.files[i].filtered;
        }
        const char *text = merge(&round, 1, unclear), *again = merge(&round, 4, unclear);
        assert_string_equal(text ? text : "error", again ? again : "error");
        if (text)
            check_counts(&round, text, units);
        errors += !text;
    }
    assert_true(errors < ROUNDS / 10);
}

static void a_file_that_grew_is_still_the_origin_of_its_conversion(void **state)
{
    static const char text[] = "m;a 1\nm;b 2\nm;c 4\n";
    const char *path = save_file("app/log.folded", text, strlen("m;a 1\nm;b 2\n"));
    prof_buffer converted = convert(prof_input_path(path), OPTIONS(.format = "pb.gz"));
    save_file("app/early.pb.gz", converted.data, converted.length);
    save_file("app/log.folded", text, strlen(text));
    assert_string_equal(collapse(prof_input_path(scratch_path("app")), NULL), text);
    /* With another beginning, nothing says how the two are related. */
    save_file("app/log.folded", "m;a 8\nm;b 2\nm;c 4\n", strlen(text));
    assert_contains(read_error(prof_input_path(scratch_path("app")), NULL).message, "could count twice");
}

RUN_TESTS(TEST(each_sample_counts_once), TEST(a_file_that_grew_is_still_the_origin_of_its_conversion))

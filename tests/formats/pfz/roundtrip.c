/* What goes into a pfz file comes out again, and nothing else does. */
#include "models.h"

#include "formats/pfz/columns.h"

#define PFZ OPTIONS(.format = "pfz")

static prof_input packed(const prof_profile *profile)
{
    return buffer_input(write_profile(profile, PFZ));
}

static void columns_keep_any_numbers_in_every_form(void **state)
{
    struct job job;
    job_init(&job, context, NULL);
    struct codec codec = {.budget = UINT64_MAX};
    number_vec numbers = {0}, back = {0};
    byte_vec bytes = {0};
    for (uint64_t seed = 0; seed < 2000; seed++) {
        uint64_t random = seed, original[64], count = random_below(&random, 64);
        uint64_t factor = seed % 3 ? 1 : seed % 5 ? random_below(&random, 1000) : 1ull << 63;
        for (size_t i = 0; i < count; i++)
            original[i] = seed + factor * (uint64_t)((int64_t)random_next(&random) >> (seed + i % 3) % 64);
        numbers.count = bytes.count = 0;
        vec_append(&job, &numbers, original, count);
        assert_true(column_pack(&job, &codec, &numbers, seed / 64 % (FORM_ALL + 1), &bytes));
        struct cursor in = cursor_over(bytes.items, bytes.count);
        assert_true(column_unpack(&job, &codec, &in, &back));
        assert_int_equal(cursor_left(&in), 0);
        assert_int_equal(back.count, count);
        assert_memory_equal(back.items, original, count * sizeof *original);
    }
    vec_free(&numbers);
    vec_free(&back);
    vec_free(&bytes);
    codec_free(&codec);
}

static void random_models_come_back_whole(void **state)
{
    for (uint64_t seed = 0; seed < 150; seed++) {
        const prof_profile *model = random_model(seed, WITH_ALL, 1 + seed % 40);
        const prof_profile *back = read_profile(packed(model), OPTIONS(.strict = true));
        assert_same_text(describe(model, EVERYTHING), describe(back, EVERYTHING), "pfz", seed);
    }
    assert_string_equal(warnings, "");
}

static void options_do_to_a_file_what_they_do_to_its_profile(void **state)
{
    const prof_options *choices[] = {
        OPTIONS(.no_times = true),
        OPTIONS(.labels = "route,pool"),
        OPTIONS(.format = "pprof"),
        OPTIONS(.format = "collapsed", .lines = true, .mark_truncated = true, .roots = "thread"),
    };
    for (uint64_t seed = 0; seed < 40; seed++) {
        prof_profile *model = random_model(seed, WITH_SOME_UNTIMED, 20), *filtered;
        model->header.inputs = 1;
        const prof_options *options = choices[seed % COUNT_OF(choices)];
        unsigned facets = options->lines ? EVERYTHING & ~KINDS & ~ADDRESSES : EVERYTHING;
        assert_int_equal(prof_filter(model, options, &filtered, NULL), PROF_OK);
        assert_same_text(describe(own_profile(filtered), facets),
                         describe(read_profile(packed(model), options), facets), "options", seed);
    }
}

/* Enough names, rows and samples for several blocks of each. */
static prof_profile *large_model(void)
{
    prof_profile *profile = own_profile(prof_profile_new(context));
    size_t kind = prof_add_kind(profile, "alloc", "bytes", 0);
    uint64_t random = 1;
    enum { NAMES = 3000, STACKS = 20000, DEPTH = 40 };
    prof_id *stacks = own(calloc(STACKS, sizeof *stacks)), frames[DEPTH];
    for (int i = 0; i < NAMES; i++) {
        char name[512];
        snprintf(name, sizeof name, "%0400d", i);
        prof_add_named_frame(profile, name);
    }
    for (size_t i = 0; i < STACKS; i++) {
        for (size_t at = 0; at < DEPTH; at++)
            frames[at] = 1 + (prof_id)(at * NAMES / DEPTH + random_below(&random, at < 8    ? 2
                                                                                  : at < 38 ? 4
                                                                                            : 75));
        stacks[i] = prof_add_stack(profile, frames, DEPTH, i % 7 == 0);
    }
    for (int64_t i = 0; i < 300000; i++)
        prof_add_sample(
            profile, kind,
            &(prof_sample){stacks[random_below(&random, STACKS)], 0, {1, 8 * (i % 11)}, 1 + i * i}, NULL);
    return profile;
}

struct digest {
    const prof_profile *profile;
    uint64_t hash;
};

static bool digest_sample(void *user, const prof_sample *sample)
{
    struct digest *digest = user;
    prof_id frames[40];
    for (size_t i = prof_get_stack(digest->profile, sample->stack, frames, 40); i-- > 0;) {
        struct span name = model_text(
            digest->profile,
            digest->profile->functions.items[digest->profile->frames.items[frames[i]].function].name);
        uint32_t digits;
        memcpy(&digits, name.text + name.length - sizeof digits, sizeof digits);
        digest->hash = digest->hash * 31 + digits;
    }
    digest->hash = digest->hash * 31 +
                   (uint64_t)(sample->time + sample->values[0] * 7 + sample->values[1] * 13) +
                   prof_is_truncated(digest->profile, sample->stack);
    return true;
}

static uint64_t digest_of(const prof_profile *profile)
{
    struct digest digest = {profile};
    prof_each_sample(profile, 0, digest_sample, &digest);
    return digest.hash;
}

static void many_blocks_give_the_same_on_any_number_of_threads(void **state)
{
    const prof_profile *model = large_model();
    prof_buffer alone = write_profile(model, PFZ);
    prof_context_set_threads(context, 3);
    prof_buffer together = write_profile(model, PFZ);
    assert_int_equal(alone.length, together.length);
    assert_memory_equal(alone.data, together.data, alone.length);
    assert_int_equal(digest_of(read_profile(buffer_input(together), NULL)), digest_of(model));
}

static void very_regular_samples_can_be_read_back(void **state)
{
    prof_profile *model = own_profile(prof_profile_new(context));
    size_t kind = prof_add_kind(model, "cpu", "nanoseconds", 10);
    prof_id stack = add_stack(model, "main");
    for (int64_t i = 1; i <= 200000; i++)
        prof_add_sample(model, kind, &(prof_sample){stack, 0, {1, 10}, i * 10}, NULL);
    assert_int_equal(kind_named(read_profile(packed(model), NULL), "cpu").timed_samples, 200000);
}

static void what_no_sample_uses_stays_out(void **state)
{
    prof_profile *model = own_profile(prof_profile_new(context));
    add_stack(model, "main;secret");
    add_labels(model, "hidden=private");
    model_note_skipped(model, span_of("wall"));
    prof_sample sample = {add_stack(model, "main;work"), add_labels(model, "route=/"), {1}};
    prof_add_sample(model, prof_add_kind(model, "cpu", NULL, 0), &sample, NULL);
    const prof_profile *back = read_profile(packed(model), NULL);
    const char *unused[] = {"secret", "hidden", "private", "wall"};
    for (size_t i = 0; i < COUNT_OF(unused); i++)
        assert_int_equal(model_find_string(back, span_of(unused[i])), NO_ID);
    assert_int_equal(back->frames.count, 3);
    assert_int_equal(back->functions.count, 3);
    assert_int_equal(back->label_sets.count, 2);
}

static void the_writer_leaves_out_times_when_told_to(void **state)
{
    const prof_profile *model = random_model(3, 0, 20);
    const prof_profile *back =
        read_profile(buffer_input(write_profile(model, OPTIONS(.format = "pfz", .no_times = true))), NULL);
    assert_same_text(describe(model, EVERYTHING & ~TIMES), describe(back, EVERYTHING), "no times", 3);
}

RUN_TESTS(TEST(columns_keep_any_numbers_in_every_form), TEST(random_models_come_back_whole),
          TEST(options_do_to_a_file_what_they_do_to_its_profile),
          TEST(many_blocks_give_the_same_on_any_number_of_threads),
          TEST(very_regular_samples_can_be_read_back), TEST(what_no_sample_uses_stays_out),
          TEST(the_writer_leaves_out_times_when_told_to))

/* pfz files that are cut, damaged, wrongly written or from a later release. */
#include "models.h"

#include "formats/pfz/block.h"

enum { FILE_HEADER_SIZE = 8 };

/* cpu: 2 rows and 3 samples. alloc: 1 row and 2 samples. */
static prof_buffer small_file(void)
{
    prof_profile *model = own_profile(prof_profile_new(context));
    size_t cpu = prof_add_kind(model, "cpu", "nanoseconds", 10),
           alloc = prof_add_kind(model, "alloc", "bytes", 0);
    prof_id work = add_stack(model, "main;work"), rest = add_stack(model, "main;rest;nap");
    prof_id labels = add_labels(model, "route=/");
    prof_add_comment(model, "a note");
    prof_set_time(model, 1000000, 9000000);
    prof_add_sample(model, cpu, &(prof_sample){work, labels, {1, 10}, 2000000}, NULL);
    prof_add_sample(model, cpu, &(prof_sample){rest, 0, {1, 10}, 3000000}, NULL);
    prof_add_sample(model, cpu, &(prof_sample){work, labels, {2, 20}, 7000001}, NULL);
    prof_add_sample(model, alloc, &(prof_sample){work, 0, {1, 64}, 4000000}, NULL);
    prof_add_sample(model, alloc, &(prof_sample){work, 0, {1, 24}, 5000000}, NULL);
    return write_profile(model, OPTIONS(.format = "pfz"));
}

#define CPU_STACKS "main;rest;nap 1\nmain;work 3\n"

static uint8_t *bytes_of(prof_buffer file)
{
    return file.data;
}

static struct block_head head_at(prof_buffer file, size_t offset)
{
    struct block_head head = {0};
    assert_true(offset < file.length && block_get_header(bytes_of(file) + offset, &head));
    return head;
}

static size_t after(prof_buffer file, size_t offset)
{
    return offset + BLOCK_HEADER_SIZE + head_at(file, offset).length;
}

/* The offset of the block of this type that has `earlier` of its type before it. */
static size_t find_block(prof_buffer file, enum block_type type, unsigned earlier)
{
    size_t offset = FILE_HEADER_SIZE;
    while (head_at(file, offset).type != type || earlier--)
        offset = after(file, offset);
    return offset;
}

static void mend_checksums(prof_buffer file, size_t offset, struct block_head head)
{
    head.checksum = block_checksum(bytes_of(file) + offset + BLOCK_HEADER_SIZE, head.length);
    block_put_header(&head, bytes_of(file) + offset);
}

static prof_buffer splice(prof_buffer file, size_t offset, size_t removed, const void *added, size_t length)
{
    prof_buffer result = {own(malloc(file.length + length)), file.length + length - removed};
    memcpy(mempcpy(mempcpy(result.data, file.data, offset), added, length), bytes_of(file) + offset + removed,
           file.length - offset - removed);
    return result;
}

static prof_buffer flipped(prof_buffer file, size_t offset, uint8_t bits)
{
    return splice(file, offset, 1, &(uint8_t){bytes_of(file)[offset] ^ bits}, 1);
}

/* NULL on an error. */
static const prof_profile *try_to_read(prof_buffer file, const prof_options *options)
{
    prof_profile *profile;
    prof_input input = buffer_input(file);
    warnings[0] = '\0';
    if (prof_read(context, &input, 1, options, &profile, NULL) == PROF_OK)
        assert_int_equal(prof_validate(own_profile(profile), NULL), PROF_OK);
    return profile;
}

static void a_cut_file_gives_its_whole_blocks_and_says_so(void **state)
{
    prof_buffer file = small_file();
    size_t cpu_end = find_block(file, BLOCK_ROWS, 1), alloc_end = find_block(file, BLOCK_TIMES, 0);
    size_t cpu_times_end = find_block(file, BLOCK_TIMES, 1);
    for (size_t length = 4; length < file.length; length++) {
        prof_input cut = prof_input_memory(file.data, length);
        assert_int_equal(read_error(cut, OPTIONS(.strict = true)).code, PROF_ERR_TRUNCATED);
        if (length < cpu_end) {
            assert_int_equal(read_error(cut, NULL).code, PROF_ERR_TRUNCATED);
            continue;
        }
        warnings[0] = '\0';
        const prof_profile *profile = read_profile(cut, NULL);
        assert_contains(warnings, "cut short");
        assert_contains(prof_get_comment(profile, 1), "cut short");
        assert_int_equal(kind_named(profile, "cpu").timed_samples, length < cpu_times_end ? 0 : 3);
        assert_int_equal(strstr(warnings, "cpu has lost the times") != NULL, length < cpu_times_end);
        assert_int_equal(kind_named(profile, "alloc").columns[PROF_TOTAL].sum, length < alloc_end ? 0 : 88);
        assert_int_equal(strstr(warnings, "alloc is incomplete: 'alloc_samples' adds up to 0, not 2") != NULL,
                         length < alloc_end);
        warnings[0] = '\0';
        assert_string_equal(collapse(cut, NULL), CPU_STACKS);
        assert_contains(warnings, "cut short");
    }
}

static void a_time_range_takes_the_timed_samples_that_a_cut_left(void **state)
{
    enum { SAMPLES = 300000 };
    prof_profile *model = own_profile(prof_profile_new(context));
    size_t kind = prof_add_kind(model, "cpu", NULL, 0);
    prof_id stack = add_stack(model, "main");
    prof_set_time(model, 1000000, SAMPLES * 1000000ll);
    for (int64_t i = 1; i <= SAMPLES; i++)
        prof_add_sample(model, kind, &(prof_sample){stack, 0, {1}, i * 1000000 + 1}, NULL);
    prof_buffer file = write_profile(model, OPTIONS(.format = "pfz"));
    prof_input cut = prof_input_memory(file.data, find_block(file, BLOCK_TIMES, 1) + 40);
    assert_string_equal(collapse(cut, OPTIONS(.to = "100")), "main 100\n");
    assert_contains(warnings, "cpu is incomplete");
    assert_int_equal(kind_named(read_profile(cut, NULL), "cpu").columns[PROF_COUNT].sum, SAMPLES);
}

static void lost_rows_that_cancel_out_are_counted(void **state)
{
    prof_profile *model = own_profile(prof_profile_new(context));
    size_t cpu = prof_add_kind(model, "cpu", NULL, 0), alloc = prof_add_kind(model, "alloc", NULL, 0);
    prof_id work = add_stack(model, "work"), rest = add_stack(model, "rest");
    prof_add_sample(model, cpu, &(prof_sample){work, 0, {1}}, NULL);
    prof_add_sample(model, alloc, &(prof_sample){work, 0, {5}}, NULL);
    prof_add_sample(model, alloc, &(prof_sample){rest, 0, {-5}}, NULL);
    prof_buffer file = write_profile(model, OPTIONS(.format = "pfz"));
    read_profile(prof_input_memory(file.data, find_block(file, BLOCK_ROWS, 1)), NULL);
    assert_contains(warnings, "alloc is incomplete: it has 0 rows, not 2");
}

static void any_flipped_byte_is_an_error(void **state)
{
    prof_buffer file = small_file();
    for (size_t offset = 0; offset < file.length; offset++) {
        prof_buffer damaged = flipped(file, offset, (uint8_t)(1 << offset % 8));
        prof_status expected = offset == FILE_HEADER_SIZE - 1 ? PROF_ERR_UNSUPPORTED : PROF_ERR_CORRUPT;
        assert_int_equal(read_error(buffer_input(damaged), NULL).code, expected);
        assert_int_equal(read_error(buffer_input(damaged), OPTIONS(.format = "collapsed")).code, expected);
        if (try_to_read(damaged, OPTIONS(.salvage = true)))
            assert_contains(warnings, "damage was stepped over");
    }
}

static const char *salvaged(enum block_type type, unsigned earlier, size_t at, const prof_options *options)
{
    prof_buffer file = small_file();
    prof_options salvaging = *options;
    salvaging.salvage = true;
    return collapse(buffer_input(flipped(file, find_block(file, type, earlier) + at, 1)), &salvaging);
}

static void salvage_goes_on_at_the_next_good_block(void **state)
{
    for (unsigned threads = 1; threads <= 2; threads++) {
        prof_context_set_threads(context, threads);
        for (size_t at = 0; at <= BLOCK_HEADER_SIZE; at += 16) {
            const char *nameless = "[lost];[lost] 3\n[lost];[lost];[lost] 1\n";
            assert_string_equal(salvaged(BLOCK_STRINGS, 1, at, OPTIONS()), nameless);
            assert_string_equal(salvaged(BLOCK_FUNCTIONS, 0, at, OPTIONS()), nameless);
            assert_string_equal(salvaged(BLOCK_FRAMES, 0, at, OPTIONS()), nameless);
            assert_string_equal(salvaged(BLOCK_HEADER, 0, at, OPTIONS()), CPU_STACKS);
            assert_string_equal(salvaged(BLOCK_LABEL_SETS, 0, at, OPTIONS()), CPU_STACKS);
            assert_string_equal(salvaged(BLOCK_TIMES, 0, at, OPTIONS()), CPU_STACKS);
            assert_string_equal(salvaged(BLOCK_ROWS, 0, at, OPTIONS(.kinds = "alloc")), "main;work 2\n");
        }
    }
}

static void blocks_that_are_missing_or_come_twice_are_errors(void **state)
{
    prof_buffer file = small_file();
    for (size_t at = FILE_HEADER_SIZE; head_at(file, at).type != BLOCK_END; at = after(file, at)) {
        size_t length = after(file, at) - at;
        assert_contains(read_error(buffer_input(splice(file, at, length, "", 0)), NULL).message, "missing");
        prof_input twice = buffer_input(splice(file, at, 0, bytes_of(file) + at, length));
        assert_contains(read_error(twice, NULL).message, "out of order");
        assert_string_equal(collapse(twice, OPTIONS(.salvage = true)), CPU_STACKS);
    }
    assert_contains(read_error(buffer_input(splice(file, 0, 0, file.data, file.length)), NULL).message,
                    "name each as an input");
}

static prof_buffer spoil_columns(prof_buffer file, enum block_type type, unsigned earlier)
{
    size_t offset = find_block(file, type, earlier);
    memset(bytes_of(file) + offset + BLOCK_HEADER_SIZE, 0xFF, head_at(file, offset).length);
    mend_checksums(file, offset, head_at(file, offset));
    return file;
}

static void what_is_not_wanted_is_not_unpacked(void **state)
{
    prof_input no_times = buffer_input(spoil_columns(small_file(), BLOCK_TIMES, 0));
    assert_contains(read_error(no_times, NULL).message, "cannot be unpacked");
    assert_int_equal(kind_named(read_profile(no_times, OPTIONS(.no_times = true)), "cpu").rows, 2);

    prof_input no_alloc = buffer_input(spoil_columns(small_file(), BLOCK_ROWS, 1));
    assert_contains(read_error(no_alloc, NULL).message, "cannot be unpacked");
    const prof_options *choices[] = {OPTIONS(.kinds = "cpu"), OPTIONS(.format = "collapsed")};
    for (size_t i = 0; i < COUNT_OF(choices); i++) {
        const prof_profile *profile = read_profile(no_alloc, choices[i]);
        assert_string_equal(model_text(profile, profile->header.skipped).text, "alloc");
    }
    assert_contains(read_error(no_alloc, OPTIONS(.kinds = "live")).message, "the input has cpu, alloc");
    assert_string_equal(warnings, "");
}

static prof_buffer with_new_block(prof_buffer file, uint16_t type)
{
    size_t offset = find_block(file, BLOCK_FRAMES, 0);
    uint8_t block[BLOCK_HEADER_SIZE + 3] = {0};
    struct block_head head = {type, .sequence = head_at(file, offset).sequence, .length = 3};
    file = splice(file, offset, 0, block, sizeof block);
    mend_checksums(file, offset, head);
    while ((offset = after(file, offset)) < file.length) {
        head = head_at(file, offset);
        head.sequence++;
        mend_checksums(file, offset, head);
    }
    return file;
}

static void later_releases_can_add_blocks_and_columns(void **state)
{
    prof_buffer file = small_file();
    assert_string_equal(collapse(buffer_input(with_new_block(file, FIRST_OPTIONAL_BLOCK + 5)), NULL),
                        CPU_STACKS);
    assert_contains(read_error(buffer_input(with_new_block(file, 77)), NULL).message, "newer release");

    size_t offset = find_block(file, BLOCK_ROWS, 0);
    struct block_head head = head_at(file, offset);
    file = splice(file, after(file, offset), 0, "\2\0\0", 3);
    head.length += 3;
    mend_checksums(file, offset, head);
    assert_string_equal(collapse(buffer_input(file), NULL), CPU_STACKS);
    assert_string_equal(warnings, "");
}

/* With its checksums mended, nonsense reaches every other check. */
static void a_wrongly_written_file_gives_an_error_or_a_valid_profile(void **state)
{
    size_t refused = 0;
    for (uint64_t seed = 0; seed < 20; seed++) {
        prof_buffer file = write_profile(random_model(seed, WITH_ALL, 5), OPTIONS(.format = "pfz"));
        for (uint64_t random = seed, round = 0; round < 12; round++) {
            for (size_t at = FILE_HEADER_SIZE; at < file.length; at = after(file, at)) {
                struct block_head head = head_at(file, at);
                uint8_t bits = (uint8_t)(1 << random_below(&random, 8));
                prof_buffer wrong = flipped(file, at + 31 + random_below(&random, head.length + 1), bits);
                head.first ^= round == 0 ? 1u << random_below(&random, 32) : 0;
                head.count ^= round == 1 ? 1u << random_below(&random, 32) : 0;
                head.kind ^= round == 2;
                head.type ^= round == 3;
                mend_checksums(wrong, at, head);
                refused += !try_to_read(wrong, OPTIONS(.salvage = seed % 2));
            }
        }
    }
    assert_true(refused > 500);
}

static void too_little_memory_is_an_error(void **state)
{
    prof_profile *model = random_model(1, WITH_ALL, 40), *back = NULL;
    prof_input input = buffer_input(write_profile(model, OPTIONS(.format = "pfz")));
    prof_buffer file = {0};
    for (uint64_t limit = 0; !back || !file.data; limit += 200) {
        prof_context_set_limit(context, PROF_LIMIT_MEMORY, limit);
        if (!back && prof_read(context, &input, 1, NULL, &back, NULL) != PROF_ERR_LIMIT)
            assert_non_null(own_profile(back));
        if (!file.data &&
            prof_write(model, prof_output_memory(&file), OPTIONS(.format = "pfz"), NULL) != PROF_ERR_LIMIT)
            assert_non_null(own(file.data));
    }
    assert_memory_equal(file.data, input.data, input.length);
}

RUN_TESTS(TEST(too_little_memory_is_an_error), TEST(a_cut_file_gives_its_whole_blocks_and_says_so),
          TEST(a_time_range_takes_the_timed_samples_that_a_cut_left),
          TEST(lost_rows_that_cancel_out_are_counted), TEST(any_flipped_byte_is_an_error),
          TEST(salvage_goes_on_at_the_next_good_block),
          TEST(blocks_that_are_missing_or_come_twice_are_errors), TEST(what_is_not_wanted_is_not_unpacked),
          TEST(later_releases_can_add_blocks_and_columns),
          TEST(a_wrongly_written_file_gives_an_error_or_a_valid_profile))

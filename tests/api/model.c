/* Building a profile, and walking it. */
#include "support.h"

static prof_profile *new_profile(void)
{
    return own_profile(prof_profile_new(context));
}

static prof_id add_text(prof_profile *profile, const char *text)
{
    return prof_add_string(profile, text, strlen(text));
}

static void add(prof_profile *profile, size_t kind, prof_sample sample)
{
    assert_int_equal(prof_add_sample(profile, kind, &sample, NULL), PROF_OK);
}

static const char *text_of(const prof_profile *profile, prof_id string)
{
    return prof_get_string(profile, string, NULL);
}

static const char *collapsed(const prof_profile *profile)
{
    return write_profile(profile, OPTIONS(.format = "collapsed")).data;
}

static prof_profile *detailed_profile(void)
{
    prof_profile *profile = new_profile();
    prof_mapping mapping = {.start = 0x1000, .limit = 0x9000, .file = add_text(profile, "server")};
    prof_function function = {.name = add_text(profile, "grow"), .file = add_text(profile, "list.c")};
    prof_frame leaf = {.address = 0x1234,
                       .line = 42,
                       .function = prof_add_function(profile, &function),
                       .mapping = prof_add_mapping(profile, &mapping)};
    prof_id frames[] = {prof_add_named_frame(profile, "main"), prof_add_frame(profile, &leaf)};
    prof_label label = {.key = add_text(profile, "request"), .number = 7};
    prof_sample sample = {
        prof_add_stack(profile, frames, 2, false), prof_add_labels(profile, &label, 1), {2, 4096}};
    add(profile, prof_add_kind(profile, "alloc", "bytes", 0), sample);
    prof_add_comment(profile, "built in a test");
    prof_set_time(profile, 1700000000000000000, 5000);
    return profile;
}

static void assert_detailed(const prof_profile *profile)
{
    prof_info info = {.size = sizeof info};
    prof_get_info(profile, &info);
    assert_int_equal(info.kinds, 1);
    assert_int_equal(info.start, 1700000000000000000);
    assert_int_equal(info.duration, 5000);
    assert_string_equal(prof_get_comment(profile, 0), "built in a test");
    assert_null(prof_get_comment(profile, info.comments));

    prof_kind kind = kind_named(profile, "alloc");
    assert_string_equal(kind.columns[PROF_COUNT].name, "alloc_samples");
    assert_string_equal(kind.columns[PROF_TOTAL].unit, "bytes");
    assert_int_equal(kind.columns[PROF_TOTAL].sum, 4096);

    prof_id stack, labels, frames[2];
    assert_int_equal(prof_get_rows(profile, 0, 0, 1, &stack, &labels, NULL, NULL), 1);
    assert_int_equal(prof_get_stack(profile, stack, frames, 2), 2);
    prof_frame leaf = prof_get_frame(profile, frames[1]);
    assert_int_equal(leaf.address, 0x1234);
    assert_int_equal(leaf.line, 42);
    assert_string_equal(text_of(profile, prof_get_function(profile, leaf.function).name), "grow");
    assert_string_equal(text_of(profile, prof_get_function(profile, leaf.function).file), "list.c");
    assert_string_equal(text_of(profile, prof_get_mapping(profile, leaf.mapping).file), "server");
    prof_label label;
    assert_int_equal(prof_get_labels(profile, labels, &label, 1), 1);
    assert_string_equal(text_of(profile, label.key), "request");
    assert_int_equal(label.number, 7);
}

static void what_was_built_is_walked_also_after_a_trip_through_pprof(void **state)
{
    prof_profile *profile = detailed_profile();
    assert_int_equal(prof_validate(profile, NULL), PROF_OK);
    assert_detailed(profile);
    assert_detailed(read_profile(buffer_input(write_profile(profile, OPTIONS(.format = "pb.gz"))), NULL));
}

static void equal_things_share_an_id(void **state)
{
    prof_profile *profile = new_profile();
    assert_int_equal(add_text(profile, ""), 0);
    assert_int_equal(prof_add_stack(profile, NULL, 0, false), 0);
    assert_int_equal(prof_add_labels(profile, NULL, 0), 0);
    assert_int_equal(add_stack(profile, "a;b"), add_stack(profile, "a;b"));
    assert_int_equal(add_labels(profile, "k=v"), add_labels(profile, "k=v"));
    prof_id frame = prof_add_named_frame(profile, "a");
    assert_true(prof_is_truncated(profile, prof_add_stack(profile, &frame, 1, true)));
    assert_false(prof_is_truncated(profile, prof_add_stack(profile, &frame, 1, false)));
}

static void strings_become_valid_utf8(void **state)
{
    prof_profile *profile = new_profile();
    assert_string_equal(text_of(profile, add_text(profile, "a\xff")), "aÿ");
    assert_int_equal(add_text(profile, "\xed\xa0\xb5\xed\xb2\xb3"), add_text(profile, "\xf0\x9d\x92\xb3"));
    size_t length;
    assert_memory_equal(prof_get_string(profile, prof_add_string(profile, "a\0b", 3), &length), "a\0b", 4);
    assert_int_equal(length, 3);
}

static void a_small_buffer_or_an_unknown_id_is_harmless(void **state)
{
    prof_profile *profile = new_profile();
    prof_id frames[2] = {99, 99};
    assert_int_equal(prof_get_stack(profile, add_stack(profile, "a;b;c"), frames, 2), 3);
    assert_int_equal(frames[0], 99);
    assert_int_equal(prof_get_labels(profile, add_labels(profile, "a=1,b=2"), NULL, 0), 2);

    assert_string_equal(text_of(profile, UINT32_MAX), "");
    assert_int_equal(prof_get_stack(profile, UINT32_MAX, frames, 2), 0);
    assert_int_equal(prof_get_frame(profile, UINT32_MAX).function, 0);
    assert_false(prof_get_kind(profile, 0, &(prof_kind){0}));
    assert_int_equal(prof_get_rows(profile, 0, 0, 2, frames, NULL, NULL, NULL), 0);
}

static void rows_come_in_pages(void **state)
{
    enum { ROWS = 100, PAGE = 7 };
    prof_profile *profile = new_profile();
    size_t cpu = prof_add_kind(profile, "cpu", "nanoseconds", 10);
    prof_id stack_with_count[ROWS + 1];
    for (int64_t count = 1; count <= ROWS; count++) {
        char name[32];
        snprintf(name, sizeof name, "main;f%d", (int)count);
        stack_with_count[count] = add_stack(profile, name);
        for (int64_t i = 0; i < count; i++)
            add(profile, cpu, (prof_sample){.stack = stack_with_count[count], .values = {1, 10}});
    }
    prof_id stacks[PAGE];
    int64_t counts[PAGE], totals[PAGE], sum = 0;
    size_t first = 0;
    for (size_t got; (got = prof_get_rows(profile, cpu, first, PAGE, stacks, NULL, counts, totals));
         first += got) {
        for (size_t i = 0; i < got; i++) {
            assert_in_range(counts[i], 1, ROWS);
            assert_int_equal(stacks[i], stack_with_count[counts[i]]);
            assert_int_equal(totals[i], counts[i] * 10);
            sum += counts[i];
        }
    }
    assert_int_equal(first, ROWS);
    assert_int_equal(sum, ROWS * (ROWS + 1) / 2);
}

struct visits {
    int64_t times[4];
    size_t count, wanted;
};

static bool note_time(void *user, const prof_sample *sample)
{
    struct visits *visits = user;
    visits->times[visits->count++] = sample->time;
    return visits->count < visits->wanted;
}

static void times_are_kept_while_every_sample_has_one(void **state)
{
    prof_profile *profile = new_profile();
    size_t cpu = prof_add_kind(profile, "cpu", NULL, 0);
    prof_id stack = add_stack(profile, "a");
    const int64_t times[] = {3000, 1000, 2000};
    for (size_t i = 0; i < 3; i++)
        add(profile, cpu, (prof_sample){.stack = stack, .values = {1}, .time = times[i]});
    struct visits all = {.wanted = 4}, some = {.wanted = 2}, rows = {.wanted = 4};
    prof_each_sample(profile, cpu, note_time, &all);
    assert_int_equal(all.count, 3);
    assert_memory_equal(all.times, times, sizeof times);
    prof_each_sample(profile, cpu, note_time, &some);
    assert_int_equal(some.count, 2);

    add(profile, cpu, (prof_sample){.stack = stack, .values = {1}});
    prof_each_sample(profile, cpu, note_time, &rows);
    assert_int_equal(rows.count, 1);
    assert_int_equal(kind_named(profile, "cpu").timed_samples, 0);
    assert_string_equal(collapsed(profile), "a 4\n");
}

static void the_first_failure_in_building_sticks(void **state)
{
    prof_profile *profile = detailed_profile();
    assert_int_equal(prof_add_stack(profile, &(prof_id){1000}, 1, false), 0);
    assert_int_equal(add_text(profile, "later"), 0);
    prof_error error;
    assert_int_equal(prof_add_sample(profile, 0, &(prof_sample){.values = {1}}, &error), PROF_ERR_USAGE);
    assert_contains(error.message, "a stack");
    assert_int_equal(prof_validate(profile, NULL), PROF_ERR_USAGE);
    prof_buffer buffer = {0};
    assert_int_equal(prof_write(profile, prof_output_memory(&buffer), OPTIONS(.format = "pprof"), NULL),
                     PROF_ERR_USAGE);
    assert_null(buffer.data);
}

static void a_sum_does_not_wrap(void **state)
{
    prof_profile *profile = new_profile();
    size_t cpu = prof_add_kind(profile, "cpu", NULL, 0);
    add(profile, cpu, (prof_sample){.values = {INT64_MAX}});
    assert_int_equal(prof_add_sample(profile, cpu, &(prof_sample){.values = {1}}, NULL), PROF_ERR_OVERFLOW);
}

static void merging_and_filtering_leave_their_source_alone(void **state)
{
    prof_profile *sum = read_profile(text_input("a;b 1\na;c 2\n"), NULL), *filtered;
    prof_profile *other = read_profile(text_input("a;c 10\nd 20\n"), NULL);
    assert_int_equal(prof_merge(sum, other, NULL), PROF_OK);
    assert_int_equal(prof_filter(sum, OPTIONS(.include = "a", .hide = "b"), &filtered, NULL), PROF_OK);
    assert_string_equal(collapsed(own_profile(filtered)), "a 1\na;c 12\n");
    assert_string_equal(collapsed(sum), "a;b 1\na;c 12\nd 20\n");
    assert_string_equal(collapsed(other), "a;c 10\nd 20\n");
}

static void the_weight_follows_the_options(void **state)
{
    prof_profile *profile = detailed_profile();
    size_t cpu = prof_add_kind(profile, "cpu", "nanoseconds", 10), kind;
    add(profile, cpu, (prof_sample){.stack = add_stack(profile, "a"), .values = {1, 10}});
    prof_column_role role;
    assert_int_equal(prof_choose_weight(profile, OPTIONS(.format = "collapsed"), &kind, &role, NULL),
                     PROF_OK);
    assert_true(kind == cpu && role == PROF_COUNT);
    assert_int_equal(prof_choose_weight(profile, OPTIONS(.kinds = "alloc"), &kind, &role, NULL), PROF_OK);
    assert_true(kind == 0 && role == PROF_TOTAL);
    assert_int_equal(prof_choose_weight(profile, OPTIONS(.kinds = "lock"), &kind, &role, NULL),
                     PROF_ERR_EMPTY);
}

RUN_TESTS(TEST(what_was_built_is_walked_also_after_a_trip_through_pprof), TEST(equal_things_share_an_id),
          TEST(strings_become_valid_utf8), TEST(a_small_buffer_or_an_unknown_id_is_harmless),
          TEST(rows_come_in_pages), TEST(times_are_kept_while_every_sample_has_one),
          TEST(the_first_failure_in_building_sticks), TEST(a_sum_does_not_wrap),
          TEST(merging_and_filtering_leave_their_source_alone), TEST(the_weight_follows_the_options))

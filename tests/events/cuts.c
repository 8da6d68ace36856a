/* Cuts and archives: what they keep, what stays behind, and how they are read again. */
#include "shop.h"

#include "../formats/jfr/builder.h"

static const char *const whole_formats[] = {"jfr", "pfz"};

static prof_input shop_as(const prof_options *options)
{
    return buffer_input(output_of(SHOP, options));
}

static int64_t cpu_samples(const prof_input *inputs, size_t count)
{
    prof_profile *profile;
    prof_error error;
    if (prof_read(context, inputs, count, NULL, &profile, &error) != PROF_OK)
        fail_msg("%s", error.message);
    return kind_named(own_profile(profile), "cpu").columns[PROF_COUNT].sum;
}

static void events_and_samples_survive_both(void **state)
{
    const char *paths[] = {SHOP_PATH, "tests/data/jfr/asprof-multichunk.jfr.zst",
                           "tests/data/jfr/asprof-nativemem.jfr.zst", "tests/data/jfr/jdk25-cputime.jfr.zst"};
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++) {
        prof_input original = prof_input_path(paths[i]);
        prof_input archive = buffer_input(output_of(original, OPTIONS(EVERYTHING, .format = "pfz")));
        prof_input copies[] = {archive,
                               buffer_input(output_of(archive, OPTIONS(EVERYTHING, .format = "jfr")))};
        const prof_options *samples = OPTIONS(.format = "csv", .labels = "all", .lines = true);
        for (size_t n = 0; n < 2; n++) {
            assert_string_equal(all_events(copies[n]), all_events(original));
            assert_string_equal(output_of(copies[n], samples).data, output_of(original, samples).data);
        }
    }
}

/* This file stands for those that users have kept. It is never written anew. */
static void an_archive_of_version_2_gives_its_exact_contents(void **state)
{
    prof_input kept = prof_input_path("tests/data/pfz/archive2.pfz");
    assert_int_equal(count_lines(all_events(kept)), 38);
    assert_string_equal(all_events(kept), all_events(SHOP));
    assert_string_equal(collapse(kept, OPTIONS(.weight = PROF_WEIGHT_TOTAL, .raw_weights = true)),
                        "shop/Cart.main 150000000\nshop/Cart.main;shop/Cart.total 160000000\n");
    assert_string_equal(warnings, "");
}

/* So does this one, which has every method of guessing, and constants that later chunks use again. */
static void an_archive_of_a_real_recording_gives_its_exact_contents(void **state)
{
    assert_string_equal(all_events(prof_input_path("tests/data/pfz/archive2-asprof.pfz")),
                        all_events(prof_input_path("tests/data/jfr/asprof-multichunk.jfr.zst")));
}

static void a_cut_has_only_the_constants_that_it_uses(void **state)
{
    assert_true(holds_text(load_file(SHOP_PATH), "canary-unused"));
    assert_false(holds_text(output_of(SHOP, OPTIONS(EVERYTHING, .format = "jfr")), "canary-unused"));
    prof_buffer odd = output_of(SHOP, OPTIONS(.events = "Odd", .keep_secrets = true, .format = "jfr"));
    assert_true(holds_text(odd, "shop/Cart") && holds_text(odd, "second"));
    assert_false(holds_text(odd, "total") || holds_text(odd, "canary") || holds_text(odd, "Interpreted"));
}

static void only_a_copy_of_everything_keeps_threads_without_events(void **state)
{
    struct chunk_builder *chunk = new_chunk();
    declare(chunk, FIRST_FREE, "java.lang.Thread", "javaName:7");
    add_pool(chunk, FIRST_FREE, 1, "1 'idle-thread'");
    add_async_profiler(chunk);
    prof_input input = buffer_input(join_chunks(chunk, NULL));
    prof_input archive = buffer_input(output_of(input, OPTIONS(EVERYTHING, .format = "pfz")));
    assert_true(holds_text(output_of(archive, OPTIONS(EVERYTHING, .format = "jfr")), "idle-thread"));
    assert_false(holds_text(output_of(input, OPTIONS(.events = "all", .format = "jfr")), "idle-thread"));
}

static void a_cut_in_time_keeps_what_describes_the_recording(void **state)
{
    for (size_t i = 0; i < 2; i++) {
        prof_input cut =
            shop_as(OPTIONS(.events = "all", .from = "1.25s", .to = "1.5s", .format = whole_formats[i]));
        assert_contains(all_events(cut), "\"name\":\"period\",\"value\":\"10 ms\"");
        assert_contains(all_events(cut), "\"jvmName\":\"Test VM\"");
        assert_int_equal(count_lines(all_events(cut)), 15 + 2);
        prof_kind cpu = kind_named(read_profile(cut, OPTIONS(.raw_weights = true)), "cpu");
        assert_int_equal(cpu.columns[PROF_TOTAL].sum, 150000000);
    }
    assert_contains(refusal_of(SHOP, OPTIONS(.events = "Odd", .from = "1s", .format = "jfr"), PROF_ERR_EMPTY),
                    "no event is left");
}

static void secrets_stay_behind_unless_asked_for(void **state)
{
    prof_input input = SHOP;
    const char *formats[] = {"jsonl", "jfr", "pfz"};
    for (size_t i = 0; i < 3; i++) {
        prof_buffer output;
        prof_events_written written = {.size = sizeof written};
        assert_int_equal(prof_convert_events(context, &input, 1, prof_output_memory(&output),
                                             OPTIONS(.format = formats[i]), &written, NULL),
                         PROF_OK);
        own(output.data);
        output = i == 2 ? output_of(buffer_input(output), OPTIONS(EVERYTHING, .format = "jfr")) : output;
        assert_false(holds_text(output, "canary"));
        assert_true(holds_text(output, "Test VM"));
        assert_int_equal(written.events, 37);
        assert_int_equal(written.types, 5);
        assert_int_equal(written.secret_events, 1);
        assert_int_equal(written.secret_values, 1);
    }
    assert_false(
        holds_text(output_of(SHOP, OPTIONS(.events = "Initial*Variable", .format = "csv")), "canary"));
    assert_false(holds_text(output_of(SHOP, OPTIONS(.events = "JVMInformation", .format = "top")), "canary"));
    assert_contains(all_events(SHOP), "canary-argument");
    assert_contains(all_events(SHOP), "canary-variable");
}

static void users_add_their_own_secrets(void **state)
{
    prof_input rules = text_input("secrets:\n  - {event: shop.Odd}\n"
                                  "  - {event: 'shop.*', fields: [type, price, box, stackTrace]}\n");
    assert_int_equal(prof_context_add_rules(context, rules, NULL), PROF_OK);
    prof_buffer cut = output_of(SHOP, OPTIONS(.events = "shop.*", .format = "jfr"));
    assert_false(holds_text(cut, "=1+1") || holds_text(cut, "pooled") || holds_text(cut, "shop/Cart"));
    assert_contains(all_events(buffer_input(cut)),
                    "\"stackTrace\":null,\"type_\":null,\"price\":0.0,\"share\":0.1,"
                    "\"box\":{\"width\":0,\"size\":0},\"wait\":5000000}");
    assert_contains(output_of(SHOP, OPTIONS(.events = "shop.*", .format = "jsonl")).data,
                    "\"price\":null,\"share\":0.1,\"box\":null,\"wait\":5000000}");
}

static void the_processes_that_async_profiler_samples_are_secret(void **state)
{
    struct chunk_builder *chunk = new_chunk();
    declare(chunk, FIRST_FREE, "profiler.ProcessSample", "startTime:5 cmdLine:7");
    add_event(chunk, FIRST_FREE, "0 'canary'");
    add_async_profiler(chunk);
    prof_input input = buffer_input(join_chunks(chunk, NULL));
    assert_contains(all_events(input), "canary");
    assert_false(holds_text(output_of(input, OPTIONS(.events = "all", .format = "jfr")), "canary"));
}

/* An archive's chunks can be smaller than those of a cut, which must not make the cut count instead. */
static void a_cut_gives_way_to_the_whole(void **state)
{
    prof_input cut = shop_as(OPTIONS(EVERYTHING, .to = "1.385s", .format = "jfr"));
    const prof_input wholes[] = {SHOP, shop_as(OPTIONS(.events = "all", .format = "pfz"))};
    assert_int_equal(cpu_samples((prof_input[]){cut, cut}, 2), 30);
    for (size_t i = 0; i < 2; i++) {
        assert_int_equal(cpu_samples((prof_input[]){cut, wholes[i]}, 2), 31);
        assert_int_equal(cpu_samples((prof_input[]){wholes[i], cut}, 2), 31);
    }
}

static void two_cuts_of_one_chunk_are_not_merged(void **state)
{
    prof_buffer early = output_of(SHOP, OPTIONS(.events = "all", .to = "1.2s", .format = "jfr"));
    prof_buffer late = output_of(SHOP, OPTIONS(.events = "all", .from = "1.2s", .format = "jfr"));
    const prof_input halves[] = {buffer_input(early), buffer_input(late)};
    assert_contains(outcome_of(halves, 2, OPTIONS(.format = "collapsed"), PROF_ERR_UNSUPPORTED),
                    "count twice");
    assert_contains(outcome_of(halves, 2, OPTIONS(.format = "jsonl", .events = "all"), PROF_ERR_UNSUPPORTED),
                    "count twice");
    prof_buffer both = {own(malloc(early.length + late.length)), early.length + late.length};
    memcpy(both.data, early.data, early.length);
    memcpy((char *)both.data + early.length, late.data, late.length);
    assert_contains(read_error(buffer_input(both), NULL).message, "count twice");
}

static void cuts_of_different_types_give_all_their_events(void **state)
{
    const prof_input cuts[] = {shop_as(OPTIONS(.events = "shop.*", .format = "jfr")),
                               shop_as(OPTIONS(.events = "Order,Exec*", .format = "pfz"))};
    assert_int_equal(count_lines(outcome_of(cuts, 2, OPTIONS(.format = "jsonl", .events = "all"), PROF_OK)),
                     35);
}

/* ---- What may be replaced ---- */

static prof_status write_over(prof_input input, const char *path, const char *events)
{
    return prof_convert(context, &input, 1, prof_output_path(path),
                        OPTIONS(.events = events, .replace = true), NULL, NULL);
}

static void our_own_files_are_replaced(void **state)
{
    const char *names[] = {"a.jfr", "a.jfr.gz", "a.csv", "a.jsonl", "a.jsonl.zst"};
    const char *jobs[] = {"Order", "Order", NULL, NULL, "Order"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        for (size_t n = 0; n < sizeof jobs / sizeof *jobs; n++)
            assert_int_equal(write_over(SHOP, scratch_path(names[i]), jobs[n]), PROF_OK);
    for (size_t n = 0; n < 4; n++)
        assert_int_equal(write_over(SHOP, scratch_path("a.pfz"), n < 2 ? NULL : "Order"), PROF_OK);
}

static void a_table_that_quotes_a_thread_dump_is_still_a_table(void **state)
{
    const char *csv =
        "type,startTime,result\njdk.ThreadDump,2023-11-14T22:13:20.000000000Z,\"2023-11-14\n"
        "Full thread dump OpenJDK 64-Bit Server VM (21 mixed mode):\n\n\"\"main\"\" #1 prio=5 "
        "tid=0x1 nid=0x2 runnable\n   java.lang.Thread.State: RUNNABLE\n\tat a.B.c(B.java:1)\n\"\n";
    assert_contains(read_error(text_input(csv), NULL).message, "a table of samples or events");
    assert_int_equal(write_over(SHOP, save_file("a.csv", csv, strlen(csv)), "Order"), PROF_OK);
}

static void a_recording_is_never_replaced(void **state)
{
    prof_buffer shop = load_file(SHOP_PATH), cut = output_of(SHOP, OPTIONS(.events = "all", .format = "jfr"));
    uint8_t *both = own(malloc(cut.length + shop.length));
    memcpy(both, cut.data, cut.length);
    memcpy((char *)both + cut.length, shop.data, shop.length);
    assert_int_equal(write_over(SHOP, save_file("a.jfr", shop.data, shop.length), "all"), PROF_ERR_EXISTS);
    assert_int_equal(write_over(SHOP, save_file("a.pfz", shop.data, shop.length), "all"), PROF_ERR_EXISTS);
    assert_int_equal(write_over(SHOP, save_file("b.jfr", both, cut.length + shop.length), "all"),
                     PROF_ERR_EXISTS);
}

/* As in `prof-convert -f *.pfz`, where the output was forgotten. */
static void samples_do_not_replace_an_archive(void **state)
{
    prof_buffer archive = output_of(SHOP, OPTIONS(.events = "all", .format = "pfz"));
    prof_input first = prof_input_path(save_file("a.pfz", archive.data, archive.length));
    const char *second = save_file("b.pfz", archive.data, archive.length);
    assert_int_equal(write_over(first, second, NULL), PROF_ERR_EXISTS);
    assert_int_equal(write_over(SHOP, second, NULL), PROF_ERR_EXISTS);
    assert_int_equal(write_over(first, second, "Order"), PROF_OK);
}

static void a_cut_by_type_of_our_own_file_keeps_the_totals(void **state)
{
    prof_input ours = shop_as(OPTIONS(.format = "jfr"));
    prof_kind whole = kind_named(read_profile(ours, NULL), "cpu");
    assert_true(whole.columns[PROF_TOTAL].sum > 0);
    for (size_t i = 0; i < 2; i++) {
        prof_buffer cut = output_of(ours, OPTIONS(.events = "ExecutionSample", .format = whole_formats[i]));
        prof_kind cpu = kind_named(read_profile(buffer_input(cut), NULL), "cpu");
        assert_int_equal(cpu.columns[PROF_TOTAL].sum, whole.columns[PROF_TOTAL].sum);
    }
}

static void a_call_that_reads_samples_refuses_to_choose_events(void **state)
{
    prof_profile *profile;
    prof_input input = SHOP;
    assert_int_equal(prof_read(context, &input, 1, OPTIONS(.events = "Odd"), &profile, NULL), PROF_ERR_USAGE);
}

RUN_TESTS(TEST(a_cut_by_type_of_our_own_file_keeps_the_totals),
          TEST(a_call_that_reads_samples_refuses_to_choose_events), TEST(events_and_samples_survive_both),
          TEST(an_archive_of_version_2_gives_its_exact_contents),
          TEST(an_archive_of_a_real_recording_gives_its_exact_contents),
          TEST(a_cut_has_only_the_constants_that_it_uses),
          TEST(a_cut_in_time_keeps_what_describes_the_recording),
          TEST(only_a_copy_of_everything_keeps_threads_without_events),
          TEST(secrets_stay_behind_unless_asked_for), TEST(users_add_their_own_secrets),
          TEST(the_processes_that_async_profiler_samples_are_secret), TEST(a_cut_gives_way_to_the_whole),
          TEST(two_cuts_of_one_chunk_are_not_merged), TEST(cuts_of_different_types_give_all_their_events),
          TEST(our_own_files_are_replaced), TEST(a_table_that_quotes_a_thread_dump_is_still_a_table),
          TEST(a_recording_is_never_replaced), TEST(samples_do_not_replace_an_archive))

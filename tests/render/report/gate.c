#include "profiles.h"

struct verdict {
    char names[200]; /* joined by spaces */
    double change;
    bool exceeded;
};

typedef prof_status ranking_fn(const prof_profile *, const prof_options *, prof_ranking **, prof_error *);

static struct verdict ask(ranking_fn *call, const prof_profile *profile, const prof_options *options)
{
    prof_ranking *ranking;
    assert_int_equal(call(profile, options, &ranking, NULL), PROF_OK);
    struct verdict verdict = {"", ranking->change, ranking->exceeded};
    for (size_t i = 0; i < ranking->count; i++) {
        size_t used = strlen(verdict.names);
        snprintf(verdict.names + used, sizeof verdict.names - used, "%s%s", i ? " " : "",
                 ranking->items[i].name);
    }
    prof_ranking_free(ranking);
    return verdict;
}

#define HOT_SET(lines, ...) ask(prof_hot_set, profile_of(lines), OPTIONS(__VA_ARGS__)).names
#define GATE(diff, ...) ask(prof_gate, diff, OPTIONS(.gate = true, .max_change = 10, __VA_ARGS__))

static void the_hot_set_takes_the_member_that_crosses_the_share(void **state)
{
    assert_string_equal(HOT_SET("m;A 50\nm;B 25\nm;D 10\nm;C 10\nm;E 5"), "A B C D");
    assert_string_equal(HOT_SET("A 50\nB 25\nC 25", .top_k = 75), "A B");
    assert_string_equal(HOT_SET("A 50\nB 25\nC 25", .top_k = 100), "A B C");
    assert_string_equal(HOT_SET("A 95\nB 5"), "A");
}

static void with_a_depth_its_members_are_stacks(void **state)
{
    prof_options *options = OPTIONS(.depth = 2, .top_k = 80);
    prof_profile *profile = read_profile(text_input("m;a;x 30\nn;a;x 30\nm;b;x 25\nm;b;y 15\n"), options);
    assert_string_equal(ask(prof_hot_set, profile, options).names, "a;x b;x");
}

static void the_art_rule_counts_as_android_does(void **state)
{
    const char *old = "A 50\nB 25\nC 10\nD 10\nE 5", *swapped = "A 50\nB 25\nC 10\nE 10\nD 5";
    assert_string_equal(HOT_SET(old, .change_rule = PROF_CHANGE_ART), "A B C D");
    assert_string_equal(HOT_SET(swapped, .change_rule = PROF_CHANGE_ART), "A B C E");
    assert_string_equal(HOT_SET("A 95\nB 5", .change_rule = PROF_CHANGE_ART), "");
    assert_string_equal(HOT_SET("A 50\nB 40\nC 10", .change_rule = PROF_CHANGE_ART), "A");

    struct verdict verdict = GATE(diff_of(old, swapped), .change_rule = PROF_CHANGE_ART);
    assert_true(verdict.change == 25 && verdict.exceeded);
    assert_string_equal(verdict.names, "E");
    assert_false(ask(prof_gate, diff_of(old, swapped),
                     OPTIONS(.gate = true, .max_change = 25, .change_rule = PROF_CHANGE_ART))
                     .exceeded);
    verdict = GATE(diff_of(old, "A 95\nB 5"), .change_rule = PROF_CHANGE_ART);
    assert_true(verdict.change == 0 && !verdict.exceeded);

    assert_false(GATE(diff_of(old, swapped)).exceeded);
    assert_true(GATE(diff_of(old, "N 95\nB 5")).change == 95);
}

/* Samples of 2,000 functions with a long tail, of which "slow" has a fifth of the time, times `slowdown`. */
static const char *draw(uint64_t *random, int samples, uint64_t slowdown)
{
    enum { FUNCTIONS = 2000 };
    int counts[FUNCTIONS] = {0}, slow = 0;
    while (samples--) {
        if (random_below(random, 4 + slowdown) < slowdown)
            slow++;
        else
            counts[random_below(random, random_below(random, random_below(random, FUNCTIONS) + 1) + 1)]++;
    }
    char *lines = own(malloc(FUNCTIONS * 20)), *end = lines;
    for (int i = 0; i < FUNCTIONS; i++)
        end += counts[i] ? sprintf(end, "m;f%d %d\n", i, counts[i]) : 0;
    sprintf(end, "m;slow %d\n", slow);
    return lines;
}

static void the_gate_passes_chance_and_fails_a_slowdown(void **state)
{
    uint64_t random = 1;
    for (int pair = 0; pair < 40; pair++) {
        const char *base = draw(&random, 6000, 1);
        assert_true(GATE(diff_of(base, draw(&random, pair % 2 ? 6000 : 300, 1))).change < 3);
        prof_profile *diff = diff_of(base, draw(&random, pair % 2 ? 6000 : 300, 3));
        assert_true(GATE(diff).exceeded);
        assert_memory_equal(ask(prof_top, diff, NULL).names, "slow ", 5);
    }
}

static void the_largest_of_many_gains_needs_four_standard_errors(void **state)
{
    const char *base = "m;a 550\nm;b 450";
    assert_true(GATE(diff_of(base, "m;a 625\nm;b 375")).change == 0);
    assert_true(GATE(diff_of(base, "m;a 645\nm;b 355")).change == 9.5);
}

static void a_few_heavy_samples_are_noise(void **state)
{
    prof_profile *sides[2];
    for (int side = 0; side < 2; side++) {
        sides[side] = add_lines(own_profile(prof_profile_new(context)), "lock", 1000, NULL, "often 10000");
        prof_sample rare = {.stack = add_stack(sides[side], "rare"), .values = {2 * side, 9000000 * side}};
        assert_int_equal(prof_add_sample(sides[side], 0, &rare, NULL), PROF_OK);
    }
    assert_int_equal(prof_diff(sides[0], sides[1], NULL), PROF_OK);
    assert_true(GATE(sides[0]).change == 0);
    assert_contains(TEXT_OF(sides[0], "top"), "+47.4 noise");
}

static void a_profile_compared_with_itself_has_no_change(void **state)
{
    for (uint64_t seed = 0; seed < 30; seed++) {
        uint64_t random = seed;
        const char *lines = random_lines(&random, 50);
        prof_profile *diff = diff_of(lines, lines);
        const char *text = TEXT_OF(diff, "top");
        assert_contains(text, "by self cpu\n  none\n");
        assert_contains(text, "pass through\n  none\n");
        assert_true(GATE(diff).change == 0 && GATE(diff, .change_rule = PROF_CHANGE_ART).change == 0);
    }
}

static void a_caller_shows_the_change_of_its_total(void **state)
{
    prof_profile *diff = diff_of("p;a 5\np;b 5", "p;a 20\np;b 20");
    assert_contains(TEXT_OF(diff, "top"), "    0.0       100.0% 100.0%        10        40  p\n");
    assert_contains(TEXT_OF(diff, "top", .no_scale = true),
                    " +300.0       100.0% 400.0%        10        40  p\n");
}

static void another_sampling_rate_is_no_change(void **state)
{
    prof_profile *diff = diff_of("m;a 900\nm;b 100", "m;a 90\nm;b 10");
    assert_contains(TEXT_OF(diff, "top"), "Scaled to a common total");
    assert_contains(TEXT_OF(diff, "top"), "No function's share of cpu grew beyond noise.\n");
    assert_contains(TEXT_OF(diff, "top", .no_scale = true), "Not scaled");
    assert_contains(TEXT_OF(diff, "json"), "\"scaled\": true");
}

static void new_and_vanished_functions_are_marked(void **state)
{
    const char *text = TEXT_OF(diff_of("m;old 300\nm;same 700", "m;fresh 290\nm;same 710"), "top");
    assert_contains(text, "  +29.0 new        -  29.0%         -       290  fresh\n"
                          "  -30.0 gone   30.0%      -       300         -  old\n"
                          "   +1.0 noise  70.0%  71.0%       700       710  same\n");
}

#define BLAMED(base, changed, ...) GATE(diff_of(base, changed), __VA_ARGS__).names

static void a_gain_through_a_shared_callee_leads_the_report(void **state)
{
    prof_profile *diff = diff_of("m;slow;spin 200\nm;rest;spin 800", "m;slow;spin 600\nm;rest;spin 800");
    const char *text = TEXT_OF(diff, "top", .gate = true, .max_change = 10);
    const char *verdict = "slow gained 22.9 points of cpu, over the limit of 10 points.\n"
                          "In all, cpu went from 1,000 to 1,400: +40.0%.\n";
    assert_memory_equal(text, verdict, strlen(verdict));
    assert_true(GATE(diff).exceeded);
}

static void the_innermost_function_that_explains_a_gain_is_named(void **state)
{
    const char *base = "m;a;b;leaf 2000\nm;a;b 50\nm;c;helper 300\nm;rest 8000";
    assert_string_equal(BLAMED(base, "m;a;b;leaf 4000\nm;a;b 200\nm;c;helper 300\nm;rest 8000"), "leaf");
    const char *new_caller = "m;a;b;leaf 2000\nm;a;b 50\nm;c;helper 300\nm;rest 8000\nm;audit;helper 4000";
    assert_string_equal(BLAMED(base, new_caller), "audit");
    const char *helper_gains_more =
        "m;a;b;leaf 2000\nm;a;b 50\nm;c;helper 800\nm;rest 8000\nm;audit;helper 4000";
    assert_string_equal(BLAMED(base, helper_gains_more), "audit");
    assert_string_equal(
        BLAMED("m;a;leaf 900\nm;b;leaf 100\nm;rest 9000", "m;a;leaf 2700\nm;b;leaf 300\nm;rest 9000"),
        "leaf");
    assert_string_equal(BLAMED(base, new_caller, .no_scale = true), "audit");
    assert_string_equal(
        BLAMED("A.m;A.rest 900", "A.m;A.rest 900\nA.m;A.audit;A.check;java/util/regex/Pattern.match 300"),
        "A.check");
    assert_string_equal(BLAMED("A.m;A.rest 900\nA.m;A.get;java/util/Map.get 100",
                               "A.m;A.rest 900\nA.m;A.get;java/util/Map.get 400"),
                        "java/util/Map.get");
}

static void separate_gains_add_up_and_no_sample_counts_twice(void **state)
{
    struct verdict verdict = GATE(diff_of("m;rest 10000", "m;rest 8700\nm;a;x;y 700\nm;b 500\nm;c 100"));
    assert_string_equal(verdict.names, "y b");
    assert_true(verdict.change == 12 && verdict.exceeded);
}

static void what_the_machine_and_the_jit_do_is_no_regression(void **state)
{
    assert_string_equal(
        BLAMED("m;a 5000\nm;b 5000",
               "m;a 4000\nm;a;asm_exc_page_fault;clear_page 1000\nm;b 4000\nm;b;runtime.asyncPreempt 1000"),
        "");
    assert_string_equal(
        BLAMED("m;a 5000\nm;b 5000", "m;a 5000\nm;a;asm_exc_page_fault;clear_page 5000\nm;b 5000"), "a");
    assert_string_equal(
        BLAMED("m;a 5000", "m;a 5000\nstart;CompileBroker::compiler_thread_loop;Compile::Compile 5000"), "");
}

static void a_jit_that_did_less_makes_no_code_gain(void **state)
{
    assert_true(GATE(diff_of("m;a 3000\nm;b 1000\nCompileBroker::compiler_thread_loop 6000",
                             "m;a 3000\nm;b 1000\nCompileBroker::compiler_thread_loop 2000"))
                    .change == 0);
}

static void a_change_in_the_whole_is_told_although_no_share_changed(void **state)
{
    prof_profile *base = profile_of("m;a 900\nm;b 100"), *changed = profile_of("m;a 1800\nm;b 200");
    assert_contains(TEXT_OF(diff_of("m;a 900\nm;b 100", "m;a 1800\nm;b 200"), "top"),
                    "from 1,000 to 2,000: +100.0%.\n");
    prof_set_time(base, 1700000000000000000, 10000000000);
    prof_set_time(changed, 1800000000000000000, 20200000000);
    assert_int_equal(prof_diff(base, changed, NULL), PROF_OK);
    assert_contains(TEXT_OF(base, "top"),
                    "lasted 10 s and 20.2 s, so for each second it is -1.0% (noise).\n");
}

/* A side whose runs give `moving` these samples of 100,000. */
static prof_profile *runs_of(const int *counts)
{
    prof_profile *profile = own_profile(prof_profile_new(context));
    for (int run = 0; counts[run] >= 0; run++) {
        char labels[40], lines[80];
        sprintf(labels, "source=run-%d", run);
        sprintf(lines, "m;moving %d\nm;rest %d", counts[run], 100000 - counts[run]);
        add_lines(profile, "cpu", 0, labels, lines);
    }
    return profile;
}

static double change_between(const int *base, const int *changed)
{
    prof_profile *diff = runs_of(base);
    assert_int_equal(prof_diff(diff, runs_of(changed), NULL), PROF_OK);
    return GATE(diff).change;
}

#define RUNS(...) ((const int[]){__VA_ARGS__, -1})

static void several_runs_are_judged_by_their_spread(void **state)
{
    assert_true(change_between(RUNS(20000), RUNS(26000)) == 6);
    assert_true(change_between(RUNS(14000, 20000, 26000), RUNS(20000, 26000, 32000)) == 0);
    assert_true(change_between(RUNS(14000, 20000, 26000), RUNS(26000)) == 0);
    assert_true(change_between(RUNS(19500, 20000, 20500), RUNS(25500, 26000, 26500)) == 6);
    /* These sources are two different programs, so their spread says nothing. */
    assert_true(change_between(RUNS(0, 20000), RUNS(0, 40000)) == 10);
}

static void one_heavy_sample_among_light_ones_is_noise(void **state)
{
    prof_profile *sides[2];
    for (int side = 0; side < 2; side++) {
        sides[side] = own_profile(prof_profile_new(context));
        size_t kind = prof_add_kind(sides[side], "alloc", "bytes", 0);
        for (int i = 0; i < 2000; i++) {
            prof_sample sample = {
                add_stack(sides[side], i % 2 ? "a" : "b"), 0, {1, side && !i ? 2000000 : 1000}, 1 + i};
            assert_int_equal(prof_add_sample(sides[side], kind, &sample, NULL), PROF_OK);
        }
    }
    assert_int_equal(prof_diff(sides[0], sides[1], NULL), PROF_OK);
    assert_contains(TEXT_OF(sides[0], "top"), "+25.0 noise");
}

/* A profile in which `render` has these samples in each of two files. */
static prof_profile *renders(const char *first, int64_t first_count, const char *second, int64_t second_count)
{
    prof_profile *profile = own_profile(prof_profile_new(context));
    for (int i = 0; i < 2; i++) {
        const char *file = i ? second : first;
        prof_function function = {.name = prof_add_string(profile, "render", 6),
                                  .file = prof_add_string(profile, file, strlen(file))};
        prof_id frame =
            prof_add_frame(profile, &(prof_frame){.function = prof_add_function(profile, &function)});
        prof_sample sample = {.stack = prof_add_stack(profile, &frame, 1, false),
                              .values = {i ? second_count : first_count}};
        assert_int_equal(prof_add_sample(profile, prof_add_kind(profile, "cpu", NULL, 0), &sample, NULL),
                         PROF_OK);
    }
    return profile;
}

static struct verdict gate_between(prof_profile *base, const prof_profile *changed)
{
    assert_int_equal(prof_diff(base, changed, NULL), PROF_OK);
    return GATE(base);
}

static void namesakes_in_two_files_are_two_functions(void **state)
{
    assert_string_equal(ask(prof_top, renders("/app/Header.js", 9, "/app/Table.js", 1), NULL).names,
                        "render (Header.js) render (Table.js)");
    assert_string_equal(ask(prof_top, renders("/app/a/index.js", 9, "/app/b/index.js", 1), NULL).names,
                        "render (a/index.js) render (b/index.js)");
    assert_string_equal(gate_between(renders("/1/Header.js", 950, "/1/Table.js", 50),
                                     renders("/2/Header.js", 50, "/2/Table.js", 950))
                            .names,
                        "render (Table.js)");
    assert_string_equal(ask(prof_top, renders("/go/map.go", 9, "/go/table.go", 1), NULL).names, "render");
    /* A build in another folder, a bundle under another name and a side without files are no change. */
    assert_string_equal(
        gate_between(renders("/1/a/x.js", 950, "/1/b/x.js", 50), renders("/2/a/x.js", 950, "/2/b/x.js", 50))
            .names,
        "");
    assert_string_equal(gate_between(renders("main.3f.js", 950, "main.3f.js", 50),
                                     renders("main.9c.js", 950, "main.9c.js", 50))
                            .names,
                        "");
    assert_string_equal(
        gate_between(profile_of("render 1000"), renders("Header.js", 950, "Table.js", 50)).names, "");
}

static void markdown_has_the_verdict_first(void **state)
{
    assert_string_equal(
        TEXT_OF(diff_of("m;slow;spin 200\nm;rest;spin 800", "m;slow;spin 600\nm;rest;spin 800"), "markdown",
                .gate = true, .max_change = 10),
        "**Failed:** `slow` gained 22.9 points of `cpu`, over the limit of 10 points.\n\n"
        "In all, `cpu` went from 1,000 to 1,400: +40.0%.\n\n"
        "| Change in points | Base | New | Function, with its callees |\n| ---: | ---: | ---: | --- |\n"
        "| +22.9 | 20.0% | 42.9% | `slow` |\n| -22.9 | 80.0% | 57.1% | `rest` |\n");
}

static void the_gate_needs_a_comparison(void **state)
{
    prof_ranking *ranking;
    assert_int_equal(prof_gate(profile_of("a 1"), NULL, &ranking, NULL), PROF_ERR_USAGE);
    assert_null(ranking);
}

RUN_TESTS(TEST(the_hot_set_takes_the_member_that_crosses_the_share),
          TEST(with_a_depth_its_members_are_stacks), TEST(the_art_rule_counts_as_android_does),
          TEST(the_gate_passes_chance_and_fails_a_slowdown),
          TEST(the_largest_of_many_gains_needs_four_standard_errors), TEST(a_few_heavy_samples_are_noise),
          TEST(a_profile_compared_with_itself_has_no_change), TEST(a_caller_shows_the_change_of_its_total),
          TEST(another_sampling_rate_is_no_change), TEST(new_and_vanished_functions_are_marked),
          TEST(a_gain_through_a_shared_callee_leads_the_report), TEST(markdown_has_the_verdict_first),
          TEST(the_gate_needs_a_comparison), TEST(the_innermost_function_that_explains_a_gain_is_named),
          TEST(separate_gains_add_up_and_no_sample_counts_twice),
          TEST(what_the_machine_and_the_jit_do_is_no_regression),
          TEST(a_jit_that_did_less_makes_no_code_gain),
          TEST(a_change_in_the_whole_is_told_although_no_share_changed),
          TEST(several_runs_are_judged_by_their_spread), TEST(one_heavy_sample_among_light_ones_is_noise),
          TEST(namesakes_in_two_files_are_two_functions))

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
    assert_contains(TEXT_OF(diff, "top"), "No function changed");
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

static void a_gain_through_a_shared_callee_leads_the_report(void **state)
{
    prof_profile *diff = diff_of("m;slow;spin 200\nm;rest;spin 800", "m;slow;spin 600\nm;rest;spin 800");
    const char *text = TEXT_OF(diff, "top", .gate = true, .max_change = 10);
    assert_true(strstr(text, "600  slow\n") && strstr(text, "600  slow\n") < strstr(text, "by self"));
    assert_contains(text, "But slow gained 22.9 points");
    assert_string_equal(GATE(diff, .depth = 3).names, "m;slow;spin");
}

static void the_gate_needs_a_comparison(void **state)
{
    prof_ranking *ranking;
    assert_int_equal(prof_gate(profile_of("a 1"), NULL, &ranking, NULL), PROF_ERR_USAGE);
    assert_null(ranking);
}

RUN_TESTS(TEST(the_hot_set_takes_the_member_that_crosses_the_share),
          TEST(with_a_depth_its_members_are_stacks), TEST(the_art_rule_counts_as_android_does),
          TEST(the_gate_passes_chance_and_fails_a_slowdown), TEST(a_few_heavy_samples_are_noise),
          TEST(a_profile_compared_with_itself_has_no_change), TEST(a_caller_shows_the_change_of_its_total),
          TEST(another_sampling_rate_is_no_change), TEST(new_and_vanished_functions_are_marked),
          TEST(a_gain_through_a_shared_callee_leads_the_report), TEST(the_gate_needs_a_comparison))

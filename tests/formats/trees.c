#include "formats/common/calls.h"
#include "support.h"

static const char *collapsed(struct tree *tree)
{
    assert_true(tree_resolve(tree) &&
                tree_add_samples(tree, 0, model_unnamed_kind(tree->profile), PROF_COUNT));
    return write_profile(tree->profile, OPTIONS(.format = "collapsed")).data;
}

static void parents_can_come_later_but_not_in_a_cycle(void **state)
{
    struct tree tree = {.profile = own_profile(prof_profile_new(context))};
    prof_id a = prof_add_named_frame(tree.profile, "a"), b = prof_add_named_frame(tree.profile, "b");
    tree_add(&tree, (struct tree_node){.parent = 1, .frame = b, .values = {2}});
    tree_add(&tree, (struct tree_node){.parent = NO_ID, .frame = a, .values = {1}});
    assert_string_equal(collapsed(&tree), "a 1\na;b 2\n");
    tree.nodes.items[1].parent = 0;
    assert_false(tree_resolve(&tree));
    assert_int_equal(job_status(&tree.profile->job), PROF_ERR_CORRUPT);
    tree_free(&tree);
}

static void any_events_keep_the_time_that_passed(void **state)
{
    for (uint64_t seed = 1; seed <= 50; seed++) {
        uint64_t random = seed;
        prof_profile *profile = own_profile(prof_profile_new(context));
        struct calls calls = {.tree.profile = profile};
        struct call_thread threads[] = {calls_new_thread(&calls), calls_new_thread(&calls)};
        int64_t passed = 0;
        for (int i = 0; i < 500; i++) {
            struct call_thread *thread = &threads[random_below(&random, 2)];
            int64_t gap = (int64_t)random_below(&random, 100);
            uint32_t key = (uint32_t)random_below(&random, 3);
            prof_id frame = prof_add_named_frame(profile, &"abc"[key]);
            calls_charge(&calls, thread, 0, gap);
            passed += gap;
            if (random_below(&random, 3))
                calls_exit(&calls, thread, key, frame);
            else
                calls_enter(&calls, thread, key, frame);
        }
        collapsed(&calls.tree);
        assert_int_equal(kind_named(profile, "samples").columns[PROF_COUNT].sum, passed);
        assert_int_equal(prof_validate(profile, NULL), PROF_OK);
        calls_free(&calls);
    }
}

RUN_TESTS(TEST(parents_can_come_later_but_not_in_a_cycle), TEST(any_events_keep_the_time_that_passed))

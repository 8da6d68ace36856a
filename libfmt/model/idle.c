#include "model/idle.h"

/* What a function matches of one rule; and, for a stack, how far it has come in that rule. */
enum { HAS_FRAME = 1, HAS_WAITING = 2, HAS_UNLESS = 4, KNOWN = 8 };

struct rule_test {
    struct job *job;
    const prof_profile *profile;
    struct pattern *patterns[3]; /* in the order of those bits */
    struct matcher matcher;
    uint8_t *by_name, *by_frame;
    byte_vec name;
};

static uint8_t test_name(struct rule_test *test, prof_id string)
{
    if (test->by_name[string])
        return test->by_name[string];
    /* Rules are written with dots, for names as any producer or view spells them. */
    struct span name = model_text(test->profile, string);
    test->name.count = 0;
    bytes_add(test->job, &test->name, name);
    for (size_t i = 0; i < test->name.count; i++)
        test->name.items[i] = test->name.items[i] == '/' ? '.' : test->name.items[i];
    uint8_t bits = KNOWN;
    for (size_t i = 0; i < COUNT_OF(test->patterns); i++)
        if (test->patterns[i] &&
            pattern_matches(test->job, &test->matcher, test->patterns[i], span_of_bytes(&test->name)))
            bits |= 1 << i;
    return test->by_name[string] = bits;
}

static void test_stacks(struct rule_test *test, uint8_t *progress, uint8_t *idle)
{
    const prof_profile *profile = test->profile;
    memset(test->by_name, 0, profile->strings.count);
    for (size_t frame = 0; frame < profile->frames.count; frame++)
        test->by_frame[frame] =
            test_name(test, profile->functions.items[profile->frames.items[frame].function].name);
    unsigned needed = test->patterns[1] ? HAS_FRAME | HAS_WAITING : HAS_FRAME;
    for (prof_id stack = STACK_ROOTS; stack < profile->stacks.nodes.count; stack++) {
        size_t length;
        const prof_id *run = stack_run(&profile->stacks, stack, &length);
        unsigned bits = progress[stack_parent(&profile->stacks, stack)];
        for (size_t i = 0; i < length; i++)
            bits |= test->by_frame[run[i]] & (HAS_FRAME | HAS_UNLESS | (bits & HAS_FRAME ? HAS_WAITING : 0));
        progress[stack] = (uint8_t)bits;
        idle[stack] |= bits == needed;
    }
}

uint8_t *idle_stacks(struct job *job, const prof_profile *profile)
{
    struct rules all = {0}, *rules = &all;
    if (rules_add_built_in_idle(job, rules))
        vec_append(job, &rules->idle, job_rules(job)->idle.items, job_rules(job)->idle.count);
    uint8_t *idle = mem_new(job, profile->stacks.nodes.count, 1),
            *progress = mem_new(job, profile->stacks.nodes.count, 1);
    prof_id folded = model_find_string(profile, span_of(IDLE_NAME));
    for (prof_id stack = STACK_ROOTS; idle && folded != NO_ID && stack < profile->stacks.nodes.count;
         stack++) {
        size_t length;
        prof_id first = stack_run(&profile->stacks, stack, &length)[0];
        idle[stack] = profile->functions.items[profile->frames.items[first].function].name == folded;
    }
    struct rule_test test = {.job = job,
                             .profile = profile,
                             .by_name = mem_new(job, profile->strings.count, 1),
                             .by_frame = mem_new(job, profile->frames.count, 1)};
    for (size_t i = 0; i < rules->idle.count && job_ok(job); i++) {
        const char *sources[] = {rules->idle.items[i].frame, rules->idle.items[i].waiting,
                                 rules->idle.items[i].unless};
        for (size_t n = 0; n < COUNT_OF(sources); n++)
            test.patterns[n] =
                sources[n] ? pattern_new(job, sources[n], PATTERN_WHOLE | PATTERN_HOT, 0) : NULL;
        if (idle && job_ok(job))
            test_stacks(&test, progress, idle);
        for (size_t n = 0; n < COUNT_OF(sources); n++)
            pattern_free(test.patterns[n]);
    }
    rules_free(rules);
    matcher_free(&test.matcher);
    vec_free(&test.name);
    mem_free(test.by_name);
    mem_free(test.by_frame);
    mem_free(progress);
    if (job_ok(job))
        return idle;
    mem_free(idle);
    return NULL;
}

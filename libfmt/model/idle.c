#include "model/idle.h"

/* What a function matches of one rule; and, for a stack, how far it has come in that rule. */
enum { HAS_FRAME = 1, HAS_WAITING = 2, HAS_UNLESS = 4 };

struct rule_test {
    struct job *job;
    const prof_profile *profile;
    struct matcher matcher;
    struct span *names; /* by string, for those that name a frame: with dots, as rules are written */
    struct arena text;
    uint8_t *by_name, *by_frame;
};

static prof_id name_of(const prof_profile *profile, size_t frame)
{
    return profile->functions.items[profile->frames.items[frame].function].name;
}

static void list_names(struct rule_test *test)
{
    byte_vec buffer = {0};
    for (size_t frame = 0; frame < test->profile->frames.count && job_ok(test->job); frame++) {
        prof_id string = name_of(test->profile, frame);
        if (test->names[string].text)
            continue;
        struct span name = name_as_in_rules(test->job, model_text(test->profile, string), &buffer);
        test->names[string] =
            (struct span){arena_copy(test->job, &test->text, name.text, name.length), name.length};
    }
    vec_free(&buffer);
}

/* Gives the bit to each name that matches, and returns whether there is one. */
static bool mark_names(struct rule_test *test, const char *source, uint8_t bit)
{
    struct pattern *pattern = source ? pattern_new(test->job, source, PATTERN_WHOLE | PATTERN_HOT, 0) : NULL;
    bool any = false;
    for (size_t i = 0; pattern && i < test->profile->strings.count; i++) {
        if (test->names[i].text && pattern_matches(test->job, &test->matcher, pattern, test->names[i])) {
            test->by_name[i] |= bit;
            any = true;
        }
    }
    pattern_free(pattern);
    return any;
}

static void test_stacks(struct rule_test *test, const struct idle_rule *rule, uint8_t *progress,
                        uint8_t *idle)
{
    const prof_profile *profile = test->profile;
    memset(test->by_name, 0, profile->strings.count);
    /* Most rules are for threads that a given program does not have. */
    if (!mark_names(test, rule->frame, HAS_FRAME))
        return;
    mark_names(test, rule->waiting, HAS_WAITING);
    mark_names(test, rule->unless, HAS_UNLESS);
    for (size_t frame = 0; frame < profile->frames.count; frame++)
        test->by_frame[frame] = test->by_name[name_of(profile, frame)];
    unsigned needed = rule->waiting ? HAS_FRAME | HAS_WAITING : HAS_FRAME;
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

/* Returns, for each stack of the profile, 1 if the rules find it idle. NULL on failure. */
static uint8_t *idle_stacks(struct job *job, const prof_profile *profile)
{
    const struct rules *tables[] = {rules_built_in_for_frames(job), job_rules(job)};
    uint8_t *idle = mem_new(job, profile->stacks.nodes.count, 1),
            *progress = mem_new(job, profile->stacks.nodes.count, 1);
    struct rule_test test = {.job = job,
                             .profile = profile,
                             .names = mem_new(job, profile->strings.count, sizeof *test.names),
                             .by_name = mem_new(job, profile->strings.count, 1),
                             .by_frame = mem_new(job, profile->frames.count, 1)};
    list_names(&test);
    for (size_t t = 0; t < COUNT_OF(tables); t++)
        for (size_t i = 0; idle && job_ok(job) && i < tables[t]->idle.count; i++)
            test_stacks(&test, &tables[t]->idle.items[i], progress, idle);
    matcher_free(&test.matcher);
    arena_free(&test.text);
    mem_free(test.names);
    mem_free(test.by_name);
    mem_free(test.by_frame);
    mem_free(progress);
    if (job_ok(job))
        return idle;
    mem_free(idle);
    return NULL;
}

bool idleness_find(struct idleness *idleness, struct job *job, const prof_profile *profile)
{
    *idleness = (struct idleness){profile, idle_stacks(job, profile),
                                  model_find_string(profile, span_of(LABEL_IDLE))};
    return job_ok(job);
}

void idleness_free(struct idleness *idleness)
{
    mem_free(idleness->by_stack);
}

bool idle_is_set_aside(const prof_profile *profile, const struct kind *kind, const prof_options *options)
{
    return !options->keep_idle && list_has("wall,wait", model_text(profile, kind->name));
}

#include "model/idle.h"

/* What a function matches of one rule; and, for a stack, how far it has come in that rule. */
enum { HAS_FRAME = 1, HAS_WAITING = 2, HAS_UNLESS = 4 };
/* A word has those three bits for each of several rules, so that one pass over the stacks serves them all. */
enum { RULE_BITS = 3, RULES_IN_WORD = 10, EACH_RULE = 01111111111 };

struct rule_test {
    struct job *job;
    const prof_profile *profile;
    struct span *names; /* by string, for those that name a frame: with dots, as rules are written */
    bool *matches;      /* likewise; all false between patterns */
    struct arena text;
    uint32_t *by_name, *by_frame, *by_stack;
    unsigned rules;  /* in the words so far */
    uint32_t needed; /* the bits that make a stack idle by each of those */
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
static bool mark_names(struct rule_test *test, const char *source, uint32_t bit)
{
    struct pattern *pattern = source ? pattern_new(test->job, source, PATTERN_WHOLE | PATTERN_HOT, 0) : NULL;
    size_t count = test->profile->strings.count;
    bool any = pattern && pattern_mark(test->job, pattern, test->names, count, test->matches);
    for (size_t i = 0; any && i < count; i++) {
        test->by_name[i] |= test->matches[i] ? bit : 0;
        test->matches[i] = false;
    }
    pattern_free(pattern);
    return any;
}

static void add_rule(struct rule_test *test, const struct idle_rule *rule)
{
    unsigned shift = RULE_BITS * test->rules;
    /* Most rules are for threads that a given program does not have. */
    if (!mark_names(test, rule->frame, HAS_FRAME << shift))
        return;
    mark_names(test, rule->waiting, HAS_WAITING << shift);
    mark_names(test, rule->unless, HAS_UNLESS << shift);
    test->needed |= (rule->waiting ? HAS_FRAME | HAS_WAITING : HAS_FRAME) << shift;
    test->rules++;
}

/* Applies the rules that were added, and makes room for more. */
static void test_stacks(struct rule_test *test, uint8_t *idle)
{
    const prof_profile *profile = test->profile;
    const uint32_t *by_frame = test->by_frame;
    for (size_t frame = 0; frame < profile->frames.count; frame++)
        test->by_frame[frame] = test->by_name[name_of(profile, frame)];
    for (prof_id stack = STACK_ROOTS; stack < profile->stacks.nodes.count; stack++) {
        size_t length;
        const prof_id *run = stack_run(&profile->stacks, stack, &length);
        uint32_t bits = test->by_stack[stack_parent(&profile->stacks, stack)];
        /* Waiting counts only below the rule's frame. */
        for (size_t i = 0; i < length; i++)
            bits |=
                by_frame[run[i]] & (EACH_RULE * (HAS_FRAME | HAS_UNLESS) | (bits & EACH_RULE) * HAS_WAITING);
        test->by_stack[stack] = bits;
        /* A stack is idle if some rule has none of its three bits wrong. */
        uint32_t wrong = bits ^ test->needed;
        idle[stack] |= (~(wrong | wrong >> 1 | wrong >> 2) & test->needed & EACH_RULE) != 0;
    }
    memset(test->by_name, 0, profile->strings.count * sizeof *test->by_name);
    test->rules = test->needed = 0;
}

/* Returns, for each stack of the profile, 1 if the rules find it idle. NULL on failure. */
static uint8_t *idle_stacks(struct job *job, const prof_profile *profile)
{
    const struct rules *tables[] = {rules_built_in_for_frames(job), job_rules(job)};
    uint8_t *idle = mem_new(job, profile->stacks.nodes.count, 1);
    struct rule_test test = {.job = job,
                             .profile = profile,
                             .names = mem_new(job, profile->strings.count, sizeof *test.names),
                             .matches = mem_new(job, profile->strings.count, sizeof *test.matches),
                             .by_name = mem_new(job, profile->strings.count, sizeof *test.by_name),
                             .by_frame = mem_new(job, profile->frames.count, sizeof *test.by_frame),
                             .by_stack = mem_new(job, profile->stacks.nodes.count, sizeof *test.by_stack)};
    list_names(&test);
    for (size_t t = 0; t < COUNT_OF(tables); t++) {
        for (size_t i = 0; job_ok(job) && i < tables[t]->idle.count; i++) {
            add_rule(&test, &tables[t]->idle.items[i]);
            if (test.rules == RULES_IN_WORD)
                test_stacks(&test, idle);
        }
    }
    if (test.rules)
        test_stacks(&test, idle);
    mem_free(test.matches);
    arena_free(&test.text);
    mem_free(test.names);
    mem_free(test.by_name);
    mem_free(test.by_frame);
    mem_free(test.by_stack);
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

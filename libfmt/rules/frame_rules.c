#include "rules/load.h"

void load_idle_rule(struct loader *loader, uint64_t line)
{
    static const struct rule_key keys[] = {{"frame", offsetof(struct idle_rule, frame), VALUE_TEXT, true},
                                           {"waiting", offsetof(struct idle_rule, waiting), VALUE_TEXT},
                                           {"unless", offsetof(struct idle_rule, unless), VALUE_TEXT},
                                           {0}};
    struct idle_rule rule = {0};
    if (!load_rule(loader, keys, &rule))
        return;
    /* Most runs need no idle rule, so these are compiled for good only when used. */
    const char *patterns[] = {rule.frame, rule.waiting, rule.unless};
    for (size_t i = 0; i < COUNT_OF(patterns) && !loader->trusted; i++)
        if (patterns[i])
            pattern_free(pattern_new(loader->job, patterns[i], PATTERN_WHOLE, line));
    vec_push(loader->job, &loader->rules->idle, rule);
}

#include "rules/load.h"

void load_kind_rule(struct loader *loader, uint64_t line)
{
    static const struct rule_key keys[] = {
        {"name", offsetof(struct kind_rule, name), VALUE_TEXT, true},
        {"unit", offsetof(struct kind_rule, unit), VALUE_TEXT},
        {"count", offsetof(struct kind_rule, count_name), VALUE_TEXT},
        {"total", offsetof(struct kind_rule, total_name), VALUE_TEXT},
        {"other_count", offsetof(struct kind_rule, other_count_name), VALUE_TEXT},
        {"count_aliases", offsetof(struct kind_rule, count_aliases), VALUE_TEXT},
        {"total_aliases", offsetof(struct kind_rule, total_aliases), VALUE_TEXT},
        {"class_leaf", offsetof(struct kind_rule, class_leaf), VALUE_FLAG},
        {"on_request", offsetof(struct kind_rule, on_request), VALUE_FLAG},
        {"replaceable", offsetof(struct kind_rule, replaceable), VALUE_FLAG},
        {0}};
    struct kind_rule rule = {.built_in = loader->trusted};
    if (!load_rule(loader, keys, &rule))
        return;
    const struct kind_rule *earlier = rules_kind(loader->rules, span_of(rule.name));
    if (earlier && !earlier->replaceable)
        job_fail_line(loader->job, PROF_ERR_CORRUPT, line, "the kind '%s' exists already", rule.name);
    else
        vec_push(loader->job, &loader->rules->kinds, rule);
}

const struct kind_rule *rules_kind(const struct rules *rules, struct span name)
{
    for (size_t i = rules->kinds.count; i-- > 0;)
        if (span_is(name, rules->kinds.items[i].name))
            return &rules->kinds.items[i];
    return NULL;
}

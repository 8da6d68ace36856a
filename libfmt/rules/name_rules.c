#include "rules/load.h"

void load_name_rule(struct loader *loader, uint64_t line)
{
    static const struct rule_key keys[] = {
        {"match", offsetof(struct name_rule, match), VALUE_TEXT, true},
        {"replace", offsetof(struct name_rule, replace), VALUE_TEXT, true},
        {"contains", offsetof(struct name_rule, contains), VALUE_TEXT},
        {"in", offsetof(struct name_rule, scope_list), VALUE_TEXT},
        {"only_in_comparisons", offsetof(struct name_rule, only_in_comparisons), VALUE_FLAG},
        {0}};
    static const char *const scopes[NAME_SCOPES] = {"frame", "class", "thread", "pool"};
    struct name_rule rule = {.scope_list = "frame,class"};
    if (!load_rule(loader, keys, &rule))
        return;
    const char *list = rule.scope_list;
    for (struct span item; list_next(&list, &item);) {
        unsigned scope = 0;
        while (scope < NAME_SCOPES && !span_is(item, scopes[scope]))
            scope++;
        if (scope == NAME_SCOPES)
            job_fail_line(loader->job, PROF_ERR_CORRUPT, line,
                          "'in' takes frame, class, thread or pool, not '%.*s'", SPAN_ARGS(item));
        rule.scopes |= 1u << scope;
    }
    rule.pattern =
        pattern_new(loader->job, rule.match, rule.contains || loader->trusted ? 0 : PATTERN_HOT, line);
    if (rule.pattern && !pattern_takes_replacement(rule.pattern, rule.replace))
        job_fail_line(loader->job, PROF_ERR_CORRUPT, line,
                      "in 'replace', write $$ for a dollar sign, and $1 or ${1} for one of up to 15 groups");
    if (!job_ok(loader->job) || !vec_push(loader->job, &loader->rules->names, rule))
        pattern_free(rule.pattern);
}

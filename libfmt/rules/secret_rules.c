#include "rules/load.h"

void load_secret_rule(struct loader *loader, uint64_t line)
{
    static const struct rule_key keys[] = {{"event", offsetof(struct secret_rule, event), VALUE_TEXT, true},
                                           {"fields", offsetof(struct secret_rule, fields), VALUE_TEXT},
                                           {0}};
    struct secret_rule rule = {0};
    if (load_rule(loader, keys, &rule))
        vec_push(loader->job, &loader->rules->secrets, rule);
}

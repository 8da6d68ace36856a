/* What the loaders of the single tables share. */
#ifndef RULES_LOAD_H
#define RULES_LOAD_H

#include <yaml.h>

#include "rules/rules.h"

enum value_type { VALUE_TEXT, VALUE_NUMBER, VALUE_FLAG };

struct rule_key {
    const char *name;
    size_t offset;
    enum value_type type;
    bool required;
};

/* The layout is flat: tables of rules of scalars. So it is read event by event, and nothing can nest. */
struct loader {
    struct job *job;
    struct rules *rules;
    bool trusted; /* built in, and held by tests to be right */
    yaml_parser_t parser;
    yaml_event_t event;
};

/* Fills a rule from the mapping that has just begun. `keys` ends with one that has no name. */
bool load_rule(struct loader *loader, const struct rule_key *keys, void *rule);

#endif

/* How names are made stable from run to run. */
#ifndef RULES_NAME_RULES_H
#define RULES_NAME_RULES_H

#include "core/pattern.h"

struct name_rule {
    const char *contains; /* a quick test before the pattern */
    const char *match, *replace;
    const char *scope_list;
    bool only_in_comparisons;
    unsigned scopes; /* a bit for each name_scope */
    struct pattern *pattern;
};

enum name_scope { NAME_FRAME, NAME_CLASS, NAME_THREAD, NAME_POOL, NAME_SCOPES };

struct loader;
void load_name_rule(struct loader *loader, uint64_t line);

#endif

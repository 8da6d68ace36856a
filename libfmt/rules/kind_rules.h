/* What can be measured, and how its columns are named. */
#ifndef RULES_KIND_RULES_H
#define RULES_KIND_RULES_H

#include "core/pattern.h"

struct kind_rule {
    const char *name;
    const char *unit;                    /* of the total; NULL if the kind only counts */
    const char *count_name, *total_name; /* of its columns, where they are not the usual ones */
    const char *other_count_name;        /* a column that serves as its count, but is never added to it */
    const char *count_aliases, *total_aliases; /* lists of what other producers call its columns */
    bool class_leaf;                           /* the class label is shown as a leaf frame */
    bool on_request;                           /* read only when asked for by name */
    bool replaceable; /* built in, but newer than some users' rules, which may therefore declare it too */
    bool built_in;
};

struct loader;
void load_kind_rule(struct loader *loader, uint64_t line);

#endif

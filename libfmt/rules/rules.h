/* The YAML tables: kinds, JFR events and labels, name rules and idle rules. docs/rules.md has their layout.
 */
#ifndef RULES_RULES_H
#define RULES_RULES_H

#include "core/pattern.h"

/* In every rule, a key that the file leaves out is NULL, 0 or false. */

struct kind_rule {
    const char *name;
    const char *unit;                    /* of the total; NULL if the kind only counts */
    const char *count_name, *total_name; /* of its columns, where they are not the usual ones */
    const char *other_count_name;        /* a column that serves as its count, but is never added to it */
    bool class_leaf;                     /* the class label is shown as a leaf frame */
    bool on_request;                     /* read only when asked for by name */
};

struct event_rule {
    const char *event, *kind;
    const char
        *async_profiler_kind; /* the kind in async-profiler's chunks, if another; "by settings" asks them */
    int64_t rank;
    const char *count;  /* a field; without it an event counts 1 */
    const char *total;  /* a list of fields, of which the first above 0 is taken; or "period" */
    const char *factor; /* a field that multiplies the total, if the event has it */
    const char *class_field;
};

struct label_rule {
    const char *label, *field;
    const char *kind; /* only for this kind's events */
    bool on_request;
};

struct name_rule {
    const char *contains; /* a quick test before the pattern */
    const char *match, *replace;
    const char *scope_list;
    unsigned scopes; /* a bit for each name_scope */
    struct pattern *pattern;
};

enum name_scope { NAME_FRAME, NAME_CLASS, NAME_THREAD, NAME_POOL, NAME_SCOPES };

struct idle_rule {
    const char *frame;   /* a stack with such a frame is idle, */
    const char *waiting; /* provided that it also has this one, nearer the leaf, */
    const char *unless;  /* and no such frame */
};

struct rules {
    VEC(struct kind_rule) kinds;
    VEC(struct event_rule) events;
    VEC(struct label_rule) labels;
    VEC(struct name_rule) names;
    VEC(struct idle_rule) idle;
    struct arena text;
};

bool rules_add_built_in(struct job *job, struct rules *rules);
/* Most runs need no idle rule, so a context holds only those of its user. */
bool rules_add_built_in_idle(struct job *job, struct rules *rules);
/* Adds nothing on failure. */
bool rules_add(struct job *job, struct rules *rules, struct span yaml);
void rules_free(struct rules *rules);

/* NULL if the table has no such kind. */
const struct kind_rule *rules_kind(const struct rules *rules, struct span name);

#endif

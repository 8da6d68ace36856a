/* The YAML tables, one header for each subject. docs/rules.md has their layout. */
#ifndef RULES_RULES_H
#define RULES_RULES_H

#include "rules/frame_rules.h"
#include "rules/jfr_rules.h"
#include "rules/kind_rules.h"
#include "rules/name_rules.h"
#include "rules/secret_rules.h"

/* In every rule, a key that the file leaves out is NULL, 0 or false. */

struct rules {
    VEC(struct kind_rule) kinds;
    VEC(struct event_rule) events;
    VEC(struct label_rule) labels;
    VEC(struct name_rule) names;
    VEC(struct idle_rule) idle;
    VEC(struct library_rule) library;
    VEC(struct secret_rule) secrets;
    struct arena text;
    struct rules *_Atomic built_in_for_frames;
};

bool rules_add_built_in(struct job *job, struct rules *rules);
/*
 * The built-in idle and library rules; a context's own tables hold only those of its user. Most runs need
 * none, so they are parsed when first asked for, and then kept with the context. NULL on failure.
 */
const struct rules *rules_built_in_for_frames(struct job *job);
/* Only work on events needs these, so a context holds only those of its user. */
bool rules_add_built_in_secrets(struct job *job, struct rules *rules);
/* Adds nothing on failure. */
bool rules_add(struct job *job, struct rules *rules, struct span yaml);
void rules_free(struct rules *rules);

/* NULL if the table has no such kind. */
const struct kind_rule *rules_kind(const struct rules *rules, struct span name);

#endif

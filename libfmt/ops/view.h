/* A view: what becomes of each stack. Which frames stay, in which order, and which are added from labels. */
#ifndef OPS_VIEW_H
#define OPS_VIEW_H

#include "model/copy.h"

/* Whether any option names, matches or moves frames. */
bool view_is_asked_for(const prof_options *options);
/* Whether the idle rules could no longer tell idle stacks afterwards. */
bool view_defeats_idle_rules(const prof_options *options);
/* Clears the options that would change nothing in this profile, since applying them costs a copy. */
void view_drop_needless_options(struct job *job, const prof_profile *profile, prof_options *options);

/* Fails through copy->to. Use the result only while that is sound. */
struct view *view_new(struct copy *copy, const prof_options *options, bool class_leaf);
/*
 * Sets the row's stack in copy->to, or returns false if a pattern drops it. `has_class` says that the row's
 * kind is one whose class can be shown as a frame.
 */
bool view_stack(struct view *view, const struct row *row, bool has_class, prof_id *stack);
/* Says which patterns and labels matched nothing. */
void view_report(const struct view *view);
void view_free(struct view *view);

#endif

/*
 * The call tree, in two steps. call_tree_build lays stacks out as a tree of frames, which is quick but may
 * leave siblings that read the same. call_boxes_merge then makes the boxes of a flame graph from it, and
 * looks no further into a box that is too narrow.
 */
#ifndef ANALYSIS_CALL_TREE_H
#define ANALYSIS_CALL_TREE_H

#include "analysis/functions.h"

/* The tree has these frames besides the profile's. Their ids follow the profile's last. */
enum { FRAME_TRUNCATED, FRAME_NO_STACK, ADDED_FRAMES };

struct call_node {
    prof_id frame;
    uint32_t end;         /* the first node that is not below this one */
    uint32_t first_stack; /* the number of the first stack that passes through it */
};

/*
 * Stacks are numbered in the tree's order, so those through a node have neighbouring numbers. Each stack ends
 * in a node of its own.
 */
struct call_tree {
    /* In preorder, from a root without a frame. One more item, past the count, ends the last node's stacks.
     */
    VEC(struct call_node) nodes;
    id_vec leaves;     /* by stack number: its last node */
    uint32_t *numbers; /* by stack id */
    size_t frames;     /* how many the profile has */
    prof_id truncated; /* the function of FRAME_TRUNCATED, once call_tree_name_mark has added it */
};

struct call_tree_source {
    const struct stacks *stacks;
    size_t frames;                   /* how many the profile has */
    const struct kind *const *kinds; /* the tree holds the stacks of their rows */
    size_t kind_count;
    bool marks_truncated; /* truncated stacks hang under FRAME_TRUNCATED, */
    size_t label_roots;   /* which comes after this many frames */
};

/* How many frames at the root of every stack the options make from labels. */
size_t count_label_roots(const prof_options *options);
/* Every kind of the profile, with truncated stacks marked. */
struct call_tree_source call_tree_of_profile(const prof_profile *profile, const prof_options *options);
/* Call call_tree_free afterwards, whatever this returns. */
bool call_tree_build(struct call_tree *tree, struct job *job, struct call_tree_source source);
void call_tree_free(struct call_tree *tree);

/* The number after that of the last stack through a node. */
static inline uint32_t call_tree_end_stack(const struct call_tree *tree, uint32_t node)
{
    return tree->nodes.items[tree->nodes.items[node].end].first_stack;
}

/* A tree that marks truncated stacks needs this before its functions are asked for. */
static inline bool call_tree_name_mark(struct call_tree *tree, struct job *job, struct functions *functions)
{
    tree->truncated = functions_add(functions, job, span_of(TRUNCATED_NAME));
    return job_ok(job);
}

static inline prof_id call_tree_function(const struct call_tree *tree, const struct functions *functions,
                                         prof_id frame)
{
    if (frame < tree->frames)
        return functions->of_frame[frame];
    return frame == tree->frames + FRAME_TRUNCATED ? tree->truncated : functions->no_stack;
}

/* The nodes that have the same functions on their way from the root. */
struct call_box {
    prof_id function; /* NO_ID for the root */
    uint32_t depth, parent;
    uint32_t first_member, member_count;
    int64_t left, width;
};

struct call_boxes {
    VEC(struct call_box) boxes; /* row by row from the root, with siblings in the order of their names */
    id_vec members;             /* nodes */
    double percent;             /* of the root's width, below which a box is narrow */
};

static inline bool call_box_is_narrow(const struct call_boxes *merged, const struct call_box *box)
{
    return box->depth && (double)box->width * 100 < (double)merged->boxes.items[0].width * merged->percent;
}

/*
 * `widths` has, for each stack number and one more, the width of all the stacks before it. A narrow box
 * is listed, but its children are not. Call call_boxes_free afterwards.
 */
bool call_boxes_merge(struct call_boxes *merged, struct job *job, const struct call_tree *tree,
                      const struct functions *functions, const int64_t *widths, double percent);
void call_boxes_free(struct call_boxes *merged);

#endif

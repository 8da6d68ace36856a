/*
 * Turns the call tree that an input stores into stacks. analysis/call_tree.h goes the other way.
 *
 * A reader adds nodes and fills them in, in any order; subtracts children if the values are inclusive; and
 * then adds the samples. Start with {.profile = profile}; failures go to that profile's job.
 */
#ifndef FORMATS_COMMON_TREE_H
#define FORMATS_COMMON_TREE_H

#include "model/model.h"

enum { TREE_VALUES = 2 };

struct tree_node {
    uint32_t parent;             /* NO_ID for a root, else below the number of nodes */
    prof_id frame;               /* 0 for a node that is no frame, such as "all" or a thread */
    prof_id labels;              /* 0 takes the parent's */
    int32_t call_line;           /* the line in the parent's frame that this node hangs from, or 0 */
    int64_t values[TREE_VALUES]; /* not negative; what they measure is up to the reader */
    prof_id stack;               /* set by tree_resolve, if the node has a value */
    uint32_t depth;
};

struct tree {
    prof_profile *profile;
    VEC(struct tree_node) nodes;
    bool wants_every_stack; /* of nodes without a value too */
    id_vec path;
    struct stacks stacks; /* while they are resolved */
};

/* These return the new node's index, or NO_ID on failure. */
uint32_t tree_add(struct tree *tree, struct tree_node node);
/* For rows in preorder: the parent is the latest row of level - 1. A level past `path.count` is NO_ID too. */
uint32_t tree_add_at(struct tree *tree, size_t level, struct tree_node node);

/*
 * Turns inclusive values into self values. Where children add up to more than their parent, it gets 0, and
 * `excess` grows by the difference. Parents must have been added before their children.
 */
void tree_subtract_children(struct tree *tree, int64_t excess[TREE_VALUES]);
/* Sets stacks and labels, and may change parents and add nodes. A node that is its own ancestor is
 * PROF_ERR_CORRUPT. */
bool tree_resolve(struct tree *tree);
/* After tree_resolve: adds each node's values[slot], unless it is 0, to one column of `kind`. */
bool tree_add_samples(struct tree *tree, size_t slot, struct kind *kind, prof_column_role role);
/* The same into a new kind with only a total, in nanoseconds. NULL, and no kind, if there are no samples. */
struct kind *tree_add_times(struct tree *tree, size_t slot, const char *name);

void tree_free(struct tree *tree);

#endif

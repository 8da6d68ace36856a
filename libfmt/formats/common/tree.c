#include "formats/common/tree.h"

uint32_t tree_add(struct tree *tree, struct tree_node node)
{
    struct job *job = &tree->profile->job;
    if (tree->nodes.count == NO_ID)
        job_fail(job, PROF_ERR_LIMIT, "the call tree has too many nodes");
    return job_ok(job) && vec_push(job, &tree->nodes, node) ? (uint32_t)tree->nodes.count - 1 : NO_ID;
}

uint32_t tree_add_at(struct tree *tree, size_t level, struct tree_node node)
{
    if (level > tree->path.count)
        return NO_ID;
    node.parent = level ? tree->path.items[level - 1] : NO_ID;
    uint32_t index = tree_add(tree, node);
    tree->path.count = level;
    return index != NO_ID && vec_push(&tree->profile->job, &tree->path, index) ? index : NO_ID;
}

void tree_subtract_children(struct tree *tree, int64_t excess[TREE_VALUES])
{
    /* A node still has its inclusive value when its turn comes, since its children come later. */
    for (size_t i = 0; i < tree->nodes.count; i++) {
        const struct tree_node *node = &tree->nodes.items[i];
        for (size_t slot = 0; node->parent != NO_ID && slot < TREE_VALUES; slot++) {
            int64_t *left = &tree->nodes.items[node->parent].values[slot];
            int64_t taken = MIN(*left, node->values[slot]);
            *left -= taken;
            if (__builtin_add_overflow(excess[slot], node->values[slot] - taken, &excess[slot]))
                excess[slot] = INT64_MAX;
        }
    }
}

static prof_id with_leaf(prof_profile *profile, prof_id stack, prof_id frame)
{
    return stacks_add_leaf(&profile->job, &profile->stacks, stack, frame);
}

static void resolve_node(struct tree *tree, struct tree_node *node)
{
    static const struct tree_node above_roots = {0};
    prof_profile *profile = tree->profile;
    const struct tree_node *parent = node->parent == NO_ID ? &above_roots : &tree->nodes.items[node->parent];
    node->labels = node->labels ? node->labels : parent->labels;
    node->caller = parent->stack;
    if (node->call_line && parent->frame) {
        prof_frame frame = profile->frames.items[parent->frame];
        frame.line = node->call_line;
        node->caller = with_leaf(profile, parent->caller, model_frame(profile, frame));
    }
    node->stack = node->frame ? with_leaf(profile, node->caller, node->frame) : node->caller;
}

bool tree_resolve(struct tree *tree)
{
    enum { UNSEEN, ON_PATH, RESOLVED };
    struct job *job = &tree->profile->job;
    uint8_t *states = mem_new(job, tree->nodes.count, 1);
    tree->path.count = 0;
    for (uint32_t i = 0; i < tree->nodes.count && job_ok(job); i++) {
        uint32_t at = i;
        for (; at != NO_ID && states[at] == UNSEEN; at = tree->nodes.items[at].parent) {
            states[at] = ON_PATH;
            vec_push(job, &tree->path, at);
        }
        if (at != NO_ID && states[at] == ON_PATH)
            job_fail(job, PROF_ERR_CORRUPT, "a node of the call tree is its own ancestor");
        while (tree->path.count && job_ok(job)) {
            at = tree->path.items[--tree->path.count];
            resolve_node(tree, &tree->nodes.items[at]);
            states[at] = RESOLVED;
        }
    }
    mem_free(states);
    return job_ok(job);
}

bool tree_add_samples(struct tree *tree, size_t slot, struct kind *kind, prof_column_role role)
{
    struct job *job = &tree->profile->job;
    for (size_t i = 0; i < tree->nodes.count && job_ok(job); i++) {
        const struct tree_node *node = &tree->nodes.items[i];
        prof_sample sample = {.stack = node->stack, .labels = node->labels};
        if ((sample.values[role] = node->values[slot]))
            model_add(tree->profile, kind, sample);
    }
    return job_ok(job);
}

struct kind *tree_add_times(struct tree *tree, size_t slot, const char *name)
{
    struct kind *kind = model_bare_kind(tree->profile, span_of(name));
    if (!kind)
        return NULL;
    model_usual_column(tree->profile, kind, PROF_TOTAL, "nanoseconds");
    if (tree_add_samples(tree, slot, kind, PROF_TOTAL) && kind->rows.count)
        return kind;
    model_remove_kind(tree->profile, kind);
    return NULL;
}

void tree_free(struct tree *tree)
{
    vec_free(&tree->nodes);
    vec_free(&tree->path);
}

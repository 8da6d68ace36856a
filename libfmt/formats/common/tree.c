#include "formats/common/tree.h"

#include "model/stack_map.h"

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

/* Gives a node its stack in `tree->stacks`: the frames up to the nearest ancestor that ends a full run. */
static void add_run(struct tree *tree, struct tree_node *node)
{
    size_t length = (node->depth - 1) % RUN_LENGTH + 1;
    prof_id run[RUN_LENGTH] = {0};
    const struct tree_node *at = node;
    for (size_t i = length; at && i-- > 0; at = at->parent == NO_ID ? NULL : &tree->nodes.items[at->parent])
        run[i] = at->frame;
    node->stack =
        stacks_append(&tree->profile->job, &tree->stacks, at ? at->stack : STACK_EMPTY, node->depth, false);
    if (node->stack)
        memcpy(tree->stacks.frames.items + tree->stacks.frames.count - length, run, sizeof run);
}

/* Hangs a node that has a call line from a twin of its parent, whose frame has that line. */
static void place_call_line(struct tree *tree, uint32_t index)
{
    struct tree_node twin = tree->nodes.items[tree->nodes.items[index].parent];
    prof_frame frame = tree->profile->frames.items[twin.frame];
    frame.line = tree->nodes.items[index].call_line;
    twin.frame = model_frame(tree->profile, frame);
    twin.stack = STACK_EMPTY;
    memset(twin.values, 0, sizeof twin.values);
    if (twin.depth % RUN_LENGTH == 0)
        add_run(tree, &twin);
    uint32_t added = tree_add(tree, twin);
    tree->nodes.items[index].parent = added;
}

/* Afterwards a node's parent is the nearest ancestor with a frame. Most nodes need no stack of their own. */
static void resolve_node(struct tree *tree, uint32_t index)
{
    static const struct tree_node above_roots = {.parent = NO_ID};
    struct tree_node *node = &tree->nodes.items[index];
    const struct tree_node *parent = node->parent == NO_ID ? &above_roots : &tree->nodes.items[node->parent];
    node->labels = node->labels ? node->labels : parent->labels;
    node->depth = parent->depth + (node->frame != 0);
    if (!parent->frame)
        node->parent = parent->parent;
    else if (node->call_line)
        place_call_line(tree, index);
    node = &tree->nodes.items[index];
    bool wanted = tree->wants_every_stack || node->values[0] || node->values[1];
    if (!node->depth || !job_ok(&tree->profile->job) ||
        !(wanted || (node->frame && node->depth % RUN_LENGTH == 0)))
        return;
    struct tree_node *last = node->frame ? node : &tree->nodes.items[node->parent];
    if (last == node || !last->stack)
        add_run(tree, last);
    node->stack = last->stack;
}

static void intern_stacks(struct tree *tree)
{
    prof_profile *profile = tree->profile;
    struct job *job = &profile->job;
    uint32_t *stacks = mem_new(job, tree->stacks.nodes.count, sizeof *stacks);
    if (job_ok(job))
        stack_map_all(&(struct stack_map){job, &tree->stacks, &profile->stacks, NULL, stacks});
    for (size_t i = 0; i < tree->nodes.count; i++)
        tree->nodes.items[i].stack = job_ok(job) ? stacks[tree->nodes.items[i].stack] - 1 : STACK_EMPTY;
    mem_free(stacks);
    stacks_free(&tree->stacks);
}

bool tree_resolve(struct tree *tree)
{
    enum { UNSEEN, ON_PATH, RESOLVED };
    struct job *job = &tree->profile->job;
    uint8_t *states = mem_new(job, tree->nodes.count, 1);
    tree->path.count = 0;
    stacks_init(job, &tree->stacks);
    for (uint32_t i = 0, count = (uint32_t)tree->nodes.count; i < count && job_ok(job); i++) {
        uint32_t at = i;
        for (; at != NO_ID && states[at] == UNSEEN; at = tree->nodes.items[at].parent) {
            states[at] = ON_PATH;
            vec_push(job, &tree->path, at);
        }
        if (at != NO_ID && states[at] == ON_PATH)
            job_fail(job, PROF_ERR_CORRUPT, "a node of the call tree is its own ancestor");
        while (tree->path.count && job_ok(job)) {
            at = tree->path.items[--tree->path.count];
            resolve_node(tree, at);
            states[at] = RESOLVED;
        }
    }
    mem_free(states);
    intern_stacks(tree);
    return job_ok(job);
}

bool tree_add_samples(struct tree *tree, size_t slot, struct kind *kind, prof_column_role role)
{
    struct job *job = &tree->profile->job;
    struct sample_batch batch = {0};
    for (size_t i = 0; i < tree->nodes.count && job_ok(job); i++) {
        const struct tree_node *node = &tree->nodes.items[i];
        prof_sample sample = {.stack = node->stack, .labels = node->labels};
        if ((sample.values[role] = node->values[slot]))
            model_add_later(tree->profile, &batch, kind, sample);
    }
    model_add_waiting(tree->profile, &batch);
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

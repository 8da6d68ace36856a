#include "analysis/call_tree.h"

#include <stdlib.h>

size_t count_label_roots(const prof_options *options)
{
    size_t count = options->thread_roots;
    const char *keys = options->roots;
    for (struct span key; list_next(&keys, &key);)
        count++;
    return count - MIN(count, options->skip);
}

struct call_tree_source call_tree_of_profile(const prof_profile *profile, const prof_options *options)
{
    return (struct call_tree_source){.stacks = &profile->stacks,
                                     .frames = profile->frames.count,
                                     .kinds = (const struct kind *const *)profile->kinds.items,
                                     .kind_count = profile->kinds.count,
                                     .marks_truncated = true,
                                     .label_roots = count_label_roots(options)};
}

struct builder {
    struct job *job;
    struct call_tree *tree;
    struct call_tree_source source;
    id_vec path;   /* the root's frame, and then those of the stack that is being visited */
    id_vec open;   /* the nodes of the last stack that was added, from the root */
    size_t shared; /* how many of those are still at the start of `path` */
};

ALWAYS_INLINE void extend_path(struct builder *builder, prof_id frame)
{
    size_t at = builder->path.count++;
    if (at < builder->shared && builder->path.items[at] != frame)
        builder->shared = at;
    builder->path.items[at] = frame;
}

/* Puts a stack's own run of frames on the path, where the walk has left its parent's. */
static void follow(struct builder *builder, prof_id stack)
{
    const struct call_tree_source *source = &builder->source;
    size_t length;
    const prof_id *run = stack_run(source->stacks, stack, &length);
    size_t above = stack_depth(source->stacks, stack) - length;
    bool truncated = source->marks_truncated && stack_is_truncated(source->stacks, stack);
    prof_id added = (prof_id)source->frames;
    builder->path.count = 1 + above + (truncated && above > source->label_roots);
    if (!vec_reserve(builder->job, &builder->path, RUN_LENGTH + 1))
        return;
    for (size_t i = 0; i < length; i++) {
        if (truncated && above + i == source->label_roots)
            extend_path(builder, added + FRAME_TRUNCATED);
        extend_path(builder, run[i]);
    }
    if (!length)
        extend_path(builder, added + (truncated ? FRAME_TRUNCATED : FRAME_NO_STACK));
}

static void close_nodes(struct builder *builder, size_t kept)
{
    struct call_tree *tree = builder->tree;
    while (builder->open.count > kept)
        tree->nodes.items[builder->open.items[--builder->open.count]].end = (uint32_t)tree->nodes.count;
}

static void add_path(struct builder *builder, prof_id stack)
{
    struct call_tree *tree = builder->tree;
    size_t length = builder->path.count;
    close_nodes(builder, MIN(builder->shared, length - 1));
    size_t added = length - builder->open.count;
    if (tree->nodes.count + added >= INT32_MAX)
        job_fail(builder->job, PROF_ERR_LIMIT, "the call tree has too many nodes");
    if (!job_ok(builder->job) || !vec_reserve(builder->job, &tree->nodes, added + 1) ||
        !vec_reserve(builder->job, &builder->open, added))
        return;
    uint32_t number = tree->numbers[stack] = (uint32_t)tree->leaves.count;
    for (size_t at = builder->open.count; at < length; at++) {
        builder->open.items[at] = (uint32_t)tree->nodes.count;
        tree->nodes.items[tree->nodes.count++] = (struct call_node){builder->path.items[at], 0, number};
    }
    builder->shared = builder->open.count = length;
    vec_push(builder->job, &tree->leaves, (uint32_t)tree->nodes.count - 1);
}

static void plan_visits(struct job *job, struct call_tree_source source, visit_vec *visits)
{
    uint8_t *wanted = mem_new(job, source.stacks->nodes.count, 1);
    for (size_t k = 0; wanted && k < source.kind_count; k++)
        for (size_t i = 0; i < source.kinds[k]->rows.count; i++)
            wanted[source.kinds[k]->rows.items[i].stack] = true;
    if (wanted)
        stacks_walk(job, source.stacks, wanted, &(struct visit_order){source.frames}, visits);
    mem_free(wanted);
}

bool call_tree_build(struct call_tree *tree, struct job *job, struct call_tree_source source)
{
    *tree = (struct call_tree){.frames = source.frames,
                               .numbers = mem_new(job, source.stacks->nodes.count, sizeof *tree->numbers)};
    struct builder builder = {job, tree, source, .shared = 1};
    visit_vec visits = {0};
    if (vec_extend(job, &builder.path, 1) && vec_extend(job, &builder.open, 1) &&
        vec_reserve(job, &tree->nodes, 2) && vec_extend(job, &tree->nodes, 1))
        plan_visits(job, source, &visits);
    for (size_t i = 0; i < visits.count && job_ok(job); i++) {
        visits_look_ahead(source.stacks, visits.items + i, visits.count - i);
        follow(&builder, visits.items[i].stack);
        if (visits.items[i].ends && job_ok(job))
            add_path(&builder, visits.items[i].stack);
    }
    if (job_ok(job)) {
        close_nodes(&builder, 0);
        tree->nodes.items[tree->nodes.count] =
            (struct call_node){.first_stack = (uint32_t)tree->leaves.count};
    }
    vec_free(&visits);
    vec_free(&builder.path);
    vec_free(&builder.open);
    return job_ok(job);
}

void call_tree_free(struct call_tree *tree)
{
    vec_free(&tree->nodes);
    vec_free(&tree->leaves);
    mem_free(tree->numbers);
}

struct merger {
    struct job *job;
    struct call_boxes *merged;
    const struct call_tree *tree;
    const struct functions *functions;
    const int64_t *widths;
    id_vec below;     /* the children of a box's members */
    uint32_t *box_of; /* by function: its box among the siblings that are being made, or 0 */
};

static int by_name(const void *a, const void *b, void *functions)
{
    return span_compare(function_name(functions, ((const struct call_box *)a)->function),
                        function_name(functions, ((const struct call_box *)b)->function));
}

static prof_id function_of_node(const struct merger *merger, uint32_t node)
{
    return call_tree_function(merger->tree, merger->functions, merger->tree->nodes.items[node].frame);
}

/* Adds a box for each function that the parent's members call, with its width and its number of members. */
static bool add_siblings(struct merger *merger, struct call_box parent)
{
    struct call_boxes *merged = merger->merged;
    const struct call_node *nodes = merger->tree->nodes.items;
    merger->below.count = 0;
    for (uint32_t i = 0; i < parent.member_count; i++) {
        uint32_t member = merged->members.items[parent.first_member + i];
        for (uint32_t node = member + 1; node < nodes[member].end; node = nodes[node].end) {
            prof_id function = function_of_node(merger, node);
            if (!vec_push(merger->job, &merger->below, node) || !vec_reserve(merger->job, &merged->boxes, 1))
                return false;
            if (!merger->box_of[function]) {
                merger->box_of[function] = (uint32_t)merged->boxes.count;
                merged->boxes.items[merged->boxes.count++] = (struct call_box){function, parent.depth + 1};
            }
            struct call_box *box = &merged->boxes.items[merger->box_of[function]];
            box->member_count++;
            box->width += merger->widths[call_tree_end_stack(merger->tree, node)] -
                          merger->widths[nodes[node].first_stack];
        }
    }
    return true;
}

static void add_children(struct merger *merger, uint32_t index)
{
    struct call_boxes *merged = merger->merged;
    struct call_box parent = merged->boxes.items[index];
    size_t first = merged->boxes.count;
    if (!add_siblings(merger, parent) || !vec_reserve(merger->job, &merged->members, merger->below.count))
        return;
    struct call_box *boxes = merged->boxes.items;
    qsort_r(boxes + first, merged->boxes.count - first, sizeof *boxes, by_name, (void *)merger->functions);
    int64_t left = parent.left;
    for (size_t i = first; i < merged->boxes.count; i++) {
        merger->box_of[boxes[i].function] = (uint32_t)i;
        boxes[i].parent = index;
        boxes[i].left = left;
        left += boxes[i].width;
        boxes[i].first_member = (uint32_t)merged->members.count;
        merged->members.count += boxes[i].member_count;
        boxes[i].member_count = 0;
    }
    for (size_t i = 0; i < merger->below.count; i++) {
        uint32_t node = merger->below.items[i];
        struct call_box *box = &boxes[merger->box_of[function_of_node(merger, node)]];
        merged->members.items[box->first_member + box->member_count++] = node;
    }
    for (size_t i = first; i < merged->boxes.count; i++)
        merger->box_of[boxes[i].function] = 0;
}

bool call_boxes_merge(struct call_boxes *merged, struct job *job, const struct call_tree *tree,
                      const struct functions *functions, const int64_t *widths, double percent)
{
    struct merger merger = {job, merged, tree, functions, widths};
    struct call_box root = {NO_ID, .member_count = 1, .width = widths[tree->leaves.count]};
    *merged = (struct call_boxes){.percent = percent};
    merger.box_of = mem_new(job, functions->list.count, sizeof *merger.box_of);
    if (vec_extend(job, &merged->members, 1))
        vec_push(job, &merged->boxes, root);
    for (size_t i = 0; i < merged->boxes.count && job_ok(job); i++)
        if (!call_box_is_narrow(merged, &merged->boxes.items[i]))
            add_children(&merger, (uint32_t)i);
    vec_free(&merger.below);
    mem_free(merger.box_of);
    return job_ok(job);
}

void call_boxes_free(struct call_boxes *merged)
{
    vec_free(&merged->boxes);
    vec_free(&merged->members);
}

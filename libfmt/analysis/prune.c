#include "analysis/prune.h"

#define NARROW_ROOT_NAME "[below_minwidth]"

/* A box of the flame graph. Box 0 is the root. */
struct box {
    uint32_t parent;
    prof_id name;
    uint32_t depth; /* at first its own; then that of its deepest ancestor that is wide enough */
    int64_t width;
};

struct graph {
    TABLE(struct box) boxes;
    uint32_t *box_of_stack;
};

static void build_graph(prof_profile *profile, const struct kind *kind, prof_column_role role,
                        struct graph *graph)
{
    struct job *job = &profile->job;
    const struct stacks *stacks = &profile->stacks;
    id_vec path = {0};
    for (size_t i = 0; i < kind->rows.count && job_ok(job); i++) {
        const struct row *row = &kind->rows.items[i];
        for (prof_id at = row->stack; at >= STACK_ROOTS && !graph->box_of_stack[at];
             at = stack_parent(stacks, at))
            vec_push(job, &path, at);
        while (path.count && job_ok(job)) {
            prof_id stack = path.items[--path.count];
            size_t length;
            const prof_id *run = stack_run(stacks, stack, &length);
            uint32_t box = graph->box_of_stack[stack_parent(stacks, stack)];
            for (size_t n = 0; n < length && box != NO_ID; n++) {
                prof_id name = profile->functions.items[profile->frames.items[run[n]].function].name;
                struct box child = {box, name ? name : ~run[n], graph->boxes.items[box].depth + 1, 0};
                box = table_intern(job, &graph->boxes, &child, offsetof(struct box, depth));
            }
            graph->box_of_stack[stack] = box;
        }
        if (job_ok(job))
            graph->boxes.items[graph->box_of_stack[row->stack]].width +=
                MAX(row->values[role], -row->values[role]);
    }
    vec_free(&path);
}

static void find_cuts(struct graph *graph, double percent)
{
    struct box *boxes = graph->boxes.items;
    for (size_t i = graph->boxes.count - 1; i > 0; i--)
        boxes[boxes[i].parent].width += boxes[i].width;
    for (size_t i = 1; i < graph->boxes.count; i++)
        if ((double)boxes[i].width * 100 < (double)boxes[0].width * percent)
            boxes[i].depth = boxes[boxes[i].parent].depth;
}

struct cutting {
    const struct graph *graph;
    id_vec frames;
};

static bool cut_stack(prof_profile *profile, prof_sample *sample, void *user)
{
    struct cutting *cutting = user;
    size_t depth = cutting->graph->boxes.items[cutting->graph->box_of_stack[sample->stack]].depth;
    if (depth == stack_depth(&profile->stacks, sample->stack))
        return true;
    if (!stack_get_frames(&profile->job, &profile->stacks, sample->stack, &cutting->frames))
        return false;
    if (!depth)
        cutting->frames.items[0] = model_named_frame(profile, span_of(NARROW_ROOT_NAME), PROF_FRAME_UNKNOWN);
    sample->stack = model_stack(profile, cutting->frames.items, MAX(depth, 1),
                                depth && stack_is_truncated(&profile->stacks, sample->stack));
    return true;
}

bool prune_narrow_frames(prof_profile *profile, const prof_options *options, struct weight chosen,
                         bool from_leaf)
{
    struct job *job = &profile->job;
    for (size_t i = 0; i < profile->kinds.count && job_ok(job); i++) {
        struct kind *kind = profile->kinds.items[i];
        prof_column_role role = kind == chosen.kind                 ? chosen.role
                                : kind->columns[PROF_TOTAL].present ? PROF_TOTAL
                                                                    : PROF_COUNT;
        struct graph graph = {.box_of_stack =
                                  mem_new(job, profile->stacks.nodes.count, sizeof *graph.box_of_stack)};
        struct cutting cutting = {.graph = &graph};
        if (graph.box_of_stack && vec_extend(job, &graph.boxes, 1))
            build_graph(profile, kind, role, &graph);
        if (graph.boxes.items && job_ok(job)) {
            find_cuts(&graph, options->min_width);
            model_edit_samples(profile, kind, cut_stack, &cutting);
        }
        vec_free(&cutting.frames);
        table_free(&graph.boxes);
        mem_free(graph.box_of_stack);
    }
    return job_ok(job);
}

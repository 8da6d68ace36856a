#include "analysis/flame_graph.h"

#include <math.h>

#include "core/pattern.h"

/* The width of a whole comparison. Whole numbers add up without error. */
#define COMPARISON_WIDTH 0x1p50

static int64_t width_of(const struct tally *tally, const struct amounts *own)
{
    if (!tally_compares(tally))
        return magnitude_of(own->of[NEW].value);
    double part = 0, all = 0;
    for (int side = NEW; side < SIDES; side++) {
        part += tally_share(tally, magnitude_of(own->of[side].value), side);
        all += tally_share(tally, tally->whole.of[side].value, side);
    }
    return all > 0 ? (int64_t)ceil(part / all * COMPARISON_WIDTH) : 0;
}

static void weigh_stacks(struct flame_graph *graph)
{
    const struct tally *tally = &graph->tally;
    const struct kind *kind = tally->weight.kind;
    for (size_t i = 0; i < kind->rows.count; i++) {
        const struct row *row = &kind->rows.items[i];
        enum side side;
        struct amount amount = tally_row(tally, row, &side);
        if (!tally_is_idle(tally, row))
            amount_add(&graph->weights[graph->tree.numbers[row->stack] + 1].of[side], amount);
    }
    for (size_t i = 1; i <= graph->tree.leaves.count; i++) {
        graph->has_negatives |= graph->weights[i].of[NEW].value < 0;
        graph->widths[i] = graph->widths[i - 1] + width_of(tally, &graph->weights[i]);
        for (int side = NEW; side < SIDES; side++)
            amount_add(&graph->weights[i].of[side], graph->weights[i - 1].of[side]);
    }
}

static void add_node_weight(const struct flame_graph *graph, uint32_t node, struct amounts *sum)
{
    const struct amounts *before = &graph->weights[graph->tree.nodes.items[node].first_stack],
                         *after = &graph->weights[call_tree_end_stack(&graph->tree, node)];
    for (int side = NEW; side < SIDES; side++)
        amount_add(&sum->of[side], (struct amount){after->of[side].value - before->of[side].value,
                                                   after->of[side].variance - before->of[side].variance});
}

/* As in the page's search, plain text comes before a pattern, so that `byte[]` needs no escaping. */
static void match_functions(struct flame_graph *graph, struct job *job, const char *wanted)
{
    const struct functions *functions = &graph->tally.functions;
    bool found = false;
    for (prof_id i = 0; i < functions->list.count; i++)
        found |= graph->matches[i] = span_has(function_name(functions, i), wanted);
    struct pattern *pattern = found ? NULL : pattern_new(job, wanted, 0, 0);
    struct matcher matcher = {0};
    for (prof_id i = 0; pattern && i < functions->list.count && job_ok(job); i++)
        graph->matches[i] = pattern_matches(job, &matcher, pattern, function_name(functions, i));
    matcher_free(&matcher);
    pattern_free(pattern);
}

static void highlight(struct flame_graph *graph, struct job *job, const char *wanted)
{
    const struct call_tree *tree = &graph->tree;
    if (!(graph->matches = mem_new(job, graph->tally.functions.list.count, 1)))
        return;
    match_functions(graph, job, wanted);
    for (uint32_t node = 1; node < tree->nodes.count;) {
        const struct call_node *at = &tree->nodes.items[node];
        bool matches = graph->matches[call_tree_function(tree, &graph->tally.functions, at->frame)];
        if (matches)
            add_node_weight(graph, node, &graph->matched);
        node = matches ? at->end : node + 1;
    }
}

bool flame_graph_make(struct flame_graph *graph, struct job *job, const prof_profile *profile,
                      const prof_options *options, double least_percent)
{
    *graph = (struct flame_graph){0};
    if (!tally_begin_sums(&graph->tally, job, profile, options, false))
        return false;
    struct call_tree_source source = call_tree_of_profile(profile, options);
    source.kinds = &graph->tally.weight.kind;
    source.kind_count = 1;
    if (!call_tree_build(&graph->tree, job, source) ||
        !call_tree_name_mark(&graph->tree, job, &graph->tally.functions))
        return false;
    graph->weights = mem_new(job, graph->tree.leaves.count + 1, sizeof *graph->weights);
    graph->widths = mem_new(job, graph->tree.leaves.count + 1, sizeof *graph->widths);
    if (!job_ok(job))
        return false;
    weigh_stacks(graph);
    if (options->highlight && *options->highlight)
        highlight(graph, job, options->highlight);
    /* A class at the leaf is marked as inlined even where no real frame has a type. */
    for (size_t i = 0; i < profile->frames.count; i++)
        graph->has_types |= profile->frames.items[i].type != PROF_FRAME_UNKNOWN &&
                            profile->frames.items[i].type != PROF_FRAME_INLINED;
    return call_boxes_merge(&graph->boxes, job, &graph->tree, &graph->tally.functions, graph->widths,
                            least_percent);
}

void flame_graph_free(struct flame_graph *graph)
{
    tally_free(&graph->tally);
    call_tree_free(&graph->tree);
    call_boxes_free(&graph->boxes);
    mem_free(graph->weights);
    mem_free(graph->widths);
    mem_free(graph->matches);
}

struct amounts flame_graph_weight(const struct flame_graph *graph, const struct call_box *box)
{
    struct amounts sum = {0};
    for (uint32_t i = 0; i < box->member_count; i++)
        add_node_weight(graph, graph->boxes.members.items[box->first_member + i], &sum);
    return sum;
}

prof_frame_type flame_graph_type(const struct flame_graph *graph, const struct call_box *box)
{
    double mix[PROF_FRAME_WAKER + 1] = {0};
    prof_frame_type most = PROF_FRAME_UNKNOWN;
    for (uint32_t i = 0; i < box->member_count; i++) {
        uint32_t node = graph->boxes.members.items[box->first_member + i];
        const struct call_node *at = &graph->tree.nodes.items[node];
        prof_frame_type type = at->frame < graph->tree.frames
                                   ? graph->tally.profile->frames.items[at->frame].type
                                   : PROF_FRAME_UNKNOWN;
        mix[type] +=
            (double)(graph->widths[call_tree_end_stack(&graph->tree, node)] - graph->widths[at->first_stack]);
        most = mix[type] > mix[most] ? type : most;
    }
    double java =
        mix[PROF_FRAME_INTERPRETED] + mix[PROF_FRAME_JIT] + mix[PROF_FRAME_INLINED] + mix[PROF_FRAME_C1];
    if (java * 2 < (double)box->width)
        return most;
    if (mix[PROF_FRAME_INLINED] * 3 >= java)
        return PROF_FRAME_INLINED;
    if (mix[PROF_FRAME_C1] * 2 >= java)
        return PROF_FRAME_C1;
    return mix[PROF_FRAME_INTERPRETED] * 2 >= java ? PROF_FRAME_INTERPRETED : PROF_FRAME_JIT;
}

struct span weight_noun(const prof_profile *profile, struct weight weight)
{
    const struct column *column = weight_column(weight);
    struct span unit = model_text(profile, column->unit), name = model_text(profile, column->name);
    if (unit.length && !span_is(unit, "count"))
        return unit;
    if (span_ends(name, "_samples"))
        return span_of("samples");
    return weight.role == PROF_TOTAL && column->name == weight.kind->name ? span_of("events") : name;
}

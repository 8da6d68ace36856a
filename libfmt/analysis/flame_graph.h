/* A flame graph of the weight that a report shows: its boxes, and what each weighs. */
#ifndef ANALYSIS_FLAME_GRAPH_H
#define ANALYSIS_FLAME_GRAPH_H

#include "analysis/call_tree.h"
#include "analysis/tally.h"

struct flame_graph {
    struct tally tally;
    struct call_tree tree;
    struct call_boxes boxes;
    bool has_negatives, has_types;
    /* By stack number, and one more: the sums of all the stacks before it. */
    struct amounts *weights;
    int64_t *widths;
    /* With the option `highlight`: by function, whether it matches; and the weight of the stacks that hold
     * one. */
    uint8_t *matches;
    struct amounts matched;
};

/*
 * A box is as wide as its weight's size. In a comparison it is as wide as the mean of its two shares, so that
 * what is gone can still be seen. Call flame_graph_free afterwards, whatever this returns.
 */
bool flame_graph_make(struct flame_graph *graph, struct job *job, const prof_profile *profile,
                      const prof_options *options, double least_percent);
void flame_graph_free(struct flame_graph *graph);

struct amounts flame_graph_weight(const struct flame_graph *graph, const struct call_box *box);
/* A Java method's tiers share a box, which takes its type by async-profiler's rule. */
prof_frame_type flame_graph_type(const struct flame_graph *graph, const struct call_box *box);
/* The word that follows an exact amount of this weight, such as "samples" or "bytes". */
struct span weight_noun(const prof_profile *profile, struct weight weight);

#endif

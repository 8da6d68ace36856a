/* The verdict on a comparison: how much it changed, and which functions did it. */
#ifndef ANALYSIS_GATE_H
#define ANALYSIS_GATE_H

#include "analysis/hot_set.h"

struct cause {
    prof_id name;  /* the innermost function that explains a gain; by Android's rule, a new member of the hot
                      set */
    double points; /* the gain */
};

struct verdict {
    VEC(struct cause) causes; /* largest first */
    double change;            /* in points: the sum of the causes. By Android's rule it is a percentage */
    bool exceeded;
    const amounts_vec *sums; /* by name: the weights that were judged */

    /* The change in the whole, which shares do not show. Both are percentages of the base. */
    struct change whole;
    struct change rate;       /* of the whole for each second recorded; zeros unless has_rate */
    bool has_rate;            /* the sides' durations are known, and differ */
    int64_t durations[SIDES]; /* 0 if unknown */
};

/* `set` is needed only by Android's rule. Call verdict_free afterwards, whatever this returns. */
bool verdict_find(struct verdict *verdict, const struct tally *tally, const amounts_vec *totals,
                  const struct hot_set *set);
void verdict_free(struct verdict *verdict);

#endif

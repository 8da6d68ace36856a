/* What is remembered of an input once it is merged, to tell whether others hold its samples too. */
#ifndef CONVERT_INPUTS_SUMMARY_H
#define CONVERT_INPUTS_SUMMARY_H

#include "formats/common/polls.h"
#include "model/model.h"

struct summary {
    int64_t start, duration;
    int64_t weight; /* of the kind that an output with one weight takes; 0 if it has none */
    /*
     * For that kind's count and total: the sum of each value times a hash of its stack's names. A conversion
     * keeps a mark, and a merge adds them up.
     */
    uint64_t marks[2];
    bool varied;               /* it has several stacks, so its marks do not match by chance */
    VEC(uint64_t) pieces;      /* as in the profile */
    VEC(struct poll_row) rows; /* only for an input that is a poll */
};

/* Fails through the profile's job. */
void summary_take(struct summary *summary, prof_profile *profile, const prof_options *options, bool marks,
                  bool poll);

#endif

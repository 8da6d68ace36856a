/* The few functions that make up most of a profile. */
#ifndef ANALYSIS_HOT_SET_H
#define ANALYSIS_HOT_SET_H

#include "analysis/tally.h"

struct hot_set {
    double top_k;
    bool of_stacks;          /* its members are whole stacks, not functions */
    const amounts_vec *sums; /* by name */
    amounts_vec stack_sums;
    id_vec members; /* heaviest first; of the new side */
};

/* Whether the tally for a hot set must keep overloads apart. */
static inline bool hot_set_needs_signatures(const prof_options *options)
{
    return options->change_rule == PROF_CHANGE_ART;
}

/* Call hot_set_free afterwards, whatever this returns. */
bool hot_set_find(struct hot_set *set, struct tally *tally, bool of_stacks);
void hot_set_free(struct hot_set *set);
/* In a comparison: the members that the base's hot set lacks, heaviest first. */
void hot_set_list_newcomers(const struct hot_set *set, const struct tally *tally, id_vec *newcomers);

#endif

/* Noise in a comparison whose sides are several runs: how much each function differs from run to run. */
#ifndef ANALYSIS_RUNS_H
#define ANALYSIS_RUNS_H

#include "analysis/tally.h"

/*
 * Sets tally->runs, and the `spread` of the whole and of each function's self and total weight. It sets
 * nothing if the sources of a side are too unlike each other to be runs of one program.
 */
bool runs_measure_spread(struct tally *tally, amounts_vec *totals);

#endif

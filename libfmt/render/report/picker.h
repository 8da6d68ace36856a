#ifndef RENDER_REPORT_PICKER_H
#define RENDER_REPORT_PICKER_H

#include "analysis/report.h"

/* Which names of an order get a row. In a comparison, gains and losses share the rows, so that both show. */
struct picker {
    const struct tally *tally;
    const amounts_vec *sums;
    const uint32_t *folded; /* or NULL */
    bool without_runtime;
    size_t gains, losses, others;
};

/*
 * At most `most_noise` of the rows go to changes that are noise. With `folded`, the runtime's functions get
 * no rows if most samples have others: Thread.run and its like would lead every table by total.
 */
struct picker picker_of(const struct report *report, const id_vec *order, const amounts_vec *sums,
                        const uint32_t *folded, size_t rows, size_t most_noise);
/* Ask for each name of the order in turn. */
bool picks(struct picker *picker, prof_id name);

#endif

/* The sentences that the text report and the Markdown one share. */
#ifndef RENDER_REPORT_WORDS_H
#define RENDER_REPORT_WORDS_H

#include "analysis/figure.h"
#include "analysis/report.h"

struct figure weight_figure(const struct tally *tally, int64_t value);
/* What was recorded, by what, and when. */
struct sentence title_sentence(const struct report *report);
/* Of a comparison: what the gate found, and how the whole changed. */
struct sentence verdict_sentence(const struct report *report);
struct sentence whole_sentence(const struct report *report);
/* "new", "gone", "noise" or "". */
const char *change_remark(const struct tally *tally, const struct amounts *sum);

static inline struct span shown_kind(const struct tally *tally)
{
    return model_text(tally->profile, tally->weight.kind->name);
}

#endif

/* The sentences that the text report and the Markdown one share. */
#ifndef RENDER_REPORT_WORDS_H
#define RENDER_REPORT_WORDS_H

#include "analysis/figure.h"
#include "analysis/report.h"

struct figure weight_figure(const struct tally *tally, int64_t value);
/* Whether weights are shown for each of so many operations. */
bool shows_operations(const struct tally *tally, int64_t operations);
struct figure operation_figure(const struct tally *tally, int64_t value, int64_t operations);
/* Those of one of the report's sources; 0 if they are not known. */
int64_t source_operations(const struct report *report, size_t source);
/* Empty unless the profile is of one trial, and no comparison. */
struct sentence operations_sentence(const struct report *report);
/* What was recorded, by what, and when. */
struct sentence title_sentence(const struct report *report);
/* Of a comparison: what the gate found, and how the whole changed. */
struct sentence verdict_sentence(const struct report *report);
struct sentence whole_sentence(const struct report *report);
struct sentence growth_sentence(const struct report *report, const struct growth *growth);

enum health_line { GC_PAUSES, OTHER_PAUSES, HEAP, CPU, HEALTH_LINES };
/* Without a full stop; empty if the profile does not say. */
struct sentence health_sentence(const struct health *health, enum health_line line);
/* The command that shows more; empty if there is none. */
struct sentence finding_command(const struct report *report, const struct finding *finding);
/* After `from`, the profile's start is no longer the one that the user counts from. */
bool counts_from_start(const struct report *report);
/* In a form that --from takes. */
struct sentence moment_in_words(const struct report *report, int64_t time);
/* A function, and beside it what it allocated or waited for, if `detail` is not NULL. */
struct sentence site_name(const struct tally *tally, prof_id site, const prof_label *detail);
struct sentence group_name(const struct report *report, const struct groups *groups,
                           const struct group *group);
/* "new", "gone", "noise" or "". */
const char *change_remark(const struct tally *tally, const struct amounts *sum);

static inline struct span shown_kind(const struct tally *tally)
{
    return model_text(tally->profile, tally->weight.kind->name);
}

#endif

/* In a comparison: the kinds beside the one that is shown which grew so much that the reader should look. */
#include "analysis/report.h"

#define NOTABLE_FACTOR 1.5
#define NOTABLE_TIME 1e9
enum { NOTABLE_COUNT = 100 };

/* What the base's total would be in the new side's time, or in its amount of work, whichever is more. */
static double expected_from(const struct report *report, const struct kind *kind, int64_t base)
{
    struct operations operations = operations_of(report->tally.profile, kind);
    if (operations.of[BASE])
        return (double)base * (double)operations.of[NEW] / (double)operations.of[BASE];
    const int64_t *durations = report->verdict.durations;
    const prof_options *options = report->tally.options;
    double longer = durations[BASE] ? (double)durations[NEW] / (double)durations[BASE] : 1;
    return (double)base * (options->base_from || options->base_to ? longer : MAX(longer, 1));
}

void report_find_growth(struct report *report)
{
    const prof_profile *profile = report->tally.profile;
    for (size_t i = 0; i < profile->kinds.count; i++) {
        const struct kind *kind = profile->kinds.items[i];
        struct growth growth = {{kind, PROF_TOTAL}};
        /* The totals of wall and wait are mostly those of idle threads. */
        if (kind == report->tally.weight.kind || !weight_column(growth.weight)->present ||
            list_has("wall,wait", model_text(profile, kind->name)))
            continue;
        int64_t counts[SIDES];
        report_sum_column(report, (struct weight){kind, PROF_COUNT}, counts);
        report_sum_column(report, growth.weight, growth.sums);
        double expected = expected_from(report, kind, growth.sums[BASE]), found = (double)growth.sums[NEW];
        bool is_time = span_is(model_text(profile, weight_column(growth.weight)->unit), "nanoseconds");
        if (found > NOTABLE_FACTOR * expected &&
            (is_time ? found - expected >= NOTABLE_TIME : counts[NEW] >= NOTABLE_COUNT))
            vec_push(report->tally.job, &report->grown, growth);
    }
}

#include "analysis/report.h"

#include <stdlib.h>

#include "analysis/runs.h"

static int compare_groups(const void *first, const void *second, void *profile)
{
    const struct group *a = first, *b = second;
    int order = COMPARE(magnitude_of(b->busy.of[NEW].value), magnitude_of(a->busy.of[NEW].value));
    order =
        order ? order : COMPARE(magnitude_of(b->busy.of[BASE].value), magnitude_of(a->busy.of[BASE].value));
    return order ? order : span_compare(model_text(profile, a->value), model_text(profile, b->value));
}

static prof_id value_of(const prof_profile *profile, prof_id set, prof_id key)
{
    const prof_label *label = model_find_label(profile, set, key);
    return label ? label->text : 0;
}

/* Returns, by label set, the index of its group, for the caller to free. No label makes no groups. */
static uint32_t *group_by(const struct tally *tally, const char *label, group_vec *groups)
{
    struct job *job = tally->job;
    const prof_profile *profile = tally->profile;
    const struct kind *kind = tally->weight.kind;
    prof_id key = model_find_string(profile, span_of(label));
    uint32_t *by_value = mem_new(job, profile->strings.count, sizeof *by_value); /* the index plus 1 */
    uint32_t *by_set = mem_new(job, profile->label_sets.count, sizeof *by_set);
    bool labelled[SIDES] = {false};
    for (size_t i = 0; key != NO_ID && i < kind->rows.count && job_ok(job); i++) {
        const struct row *row = &kind->rows.items[i];
        prof_id value = value_of(profile, row->labels, key);
        if (!by_value[value] && !vec_push(job, groups, (struct group){value}))
            break;
        by_value[value] = by_value[value] ? by_value[value] : (uint32_t)groups->count;
        struct group *group = &groups->items[by_value[value] - 1];
        enum side side;
        struct amount amount = tally_row(tally, row, &side);
        labelled[side] |= value != 0;
        if (tally_is_idle(tally, row))
            group->idle[side] += magnitude_of(amount.value);
        else
            amount_add(&group->busy.of[side], amount);
    }
    /* Against a side that lacks the label, every group would look new or gone. */
    if (!labelled[NEW] || (tally_compares(tally) && !labelled[BASE]))
        groups->count = 0;
    if (groups->count && job_ok(job)) {
        qsort_r(groups->items, groups->count, sizeof *groups->items, compare_groups, (void *)profile);
        for (uint32_t i = 0; i < groups->count; i++)
            by_value[groups->items[i].value] = i;
        for (prof_id set = 0; set < profile->label_sets.count; set++)
            by_set[set] = by_value[value_of(profile, set, key)];
    }
    mem_free(by_value);
    return by_set;
}

void report_sum_column(const struct report *report, struct weight column, int64_t sums[SIDES])
{
    const struct tally *tally = &report->tally;
    sums[NEW] = weight_column(column)->sum;
    sums[BASE] = 0;
    for (size_t i = 0; tally_compares(tally) && i < column.kind->rows.count; i++) {
        const struct row *row = &column.kind->rows.items[i];
        if (diff_side(tally->profile, tally->base_key, row) == BASE)
            sums[BASE] -= row->values[column.role];
    }
    sums[NEW] += sums[BASE];
}

bool report_gather(struct report *report, struct job *job, const prof_profile *profile,
                   const prof_options *options)
{
    *report = (struct report){0};
    struct tally *tally = &report->tally;
    if (!tally_begin(tally, job, profile, options, hot_set_needs_signatures(options)) ||
        !tally_totals(tally, &report->totals.sums))
        return false;
    bool compares = tally_compares(tally);
    if (compares && !runs_measure_spread(tally, &report->totals.sums))
        return false;
    tally_order(tally, &tally->self, compares, &report->by_self);
    tally_order(tally, &report->totals.sums, compares, &report->totals.order);
    report_fold_chains(report);
    report_find_doubts(report);
    mem_free(group_by(tally, LABEL_POOL, &report->pools));
    uint32_t *source_of = compares ? NULL : group_by(tally, LABEL_SOURCE, &report->sources);
    if (report->sources.count > 1 && job_ok(job))
        report_compare_sources(report, source_of);
    mem_free(source_of);
    if (options->peek && job_ok(job))
        report_peek(report);
    report->has_hot_set = compares || options->top_k != 0;
    if (report->has_hot_set && job_ok(job))
        hot_set_find(&report->hot_set, tally, options->depth);
    if (compares && job_ok(job))
        verdict_find(&report->verdict, tally, &report->totals.sums, &report->hot_set);
    return job_ok(job);
}

static void listing_free(struct listing *listing)
{
    vec_free(&listing->sums);
    vec_free(&listing->order);
}

void report_free(struct report *report)
{
    tally_free(&report->tally);
    vec_free(&report->by_self);
    listing_free(&report->totals);
    mem_free(report->folded);
    vec_free(&report->pools);
    vec_free(&report->sources);
    vec_free(&report->by_source.cells);
    mem_free(report->by_source.verdicts);
    mem_free(report->by_source.medians);
    mem_free(report->doubts);
    vec_free(&report->peek.matches);
    listing_free(&report->peek.callers);
    listing_free(&report->peek.callees);
    hot_set_free(&report->hot_set);
    verdict_free(&report->verdict);
}

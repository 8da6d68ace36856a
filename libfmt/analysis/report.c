#include "analysis/report.h"

#include "analysis/runs.h"

/* Below this many samples, a share is too rough to pass without a word. */
#define FEW_SAMPLES 1000
/* A table by site is shown if this much of the weight has a site that is not its leaf. */
#define WORTH_A_TABLE 0.1

static struct grouping shown_grouping(const struct tally *tally, bool by_site, const char *labels)
{
    return (struct grouping){tally->weight, by_site, labels, tally->sets_idle_aside};
}

/* Without the label there are no groups. Against a side that lacks it, every group would look new or gone. */
static void group_by(const struct tally *tally, const char *label, struct groups *groups)
{
    if (model_find_string(tally->profile, span_of(label)) != NO_ID &&
        groups_make(groups, tally, shown_grouping(tally, false, label)) &&
        (!groups->labelled[NEW] || (tally->whole.of[BASE].value && !groups->labelled[BASE])))
        groups->list.count = 0;
}

static void group_as_asked(struct report *report)
{
    const struct tally *tally = &report->tally;
    const prof_profile *profile = tally->profile;
    const char *label = tally->options->by;
    group_by(tally, label, &report->by_label);
    if (report->by_label.list.count || !job_ok(tally->job))
        return;
    char others[KIND_LIST_SIZE] = "";
    for (size_t k = 0; k < profile->kinds.count; k++) {
        const struct kind *kind = profile->kinds.items[k];
        if (kind != tally->weight.kind && kind_has_label(profile, kind, label))
            list_append(others, sizeof others, model_text(profile, kind->name));
    }
    job_fail(tally->job, PROF_ERR_EMPTY, "no %.*s sample%s has the label '%.100s'%s%s",
             SPAN_ARGS(model_text(profile, tally->weight.kind->name)),
             tally_compares(tally) ? " of one side" : "", label,
             *others ? "; with `kinds`, choose from " : "", others);
}

static void weigh_sites(struct report *report)
{
    const struct tally *tally = &report->tally;
    const struct kind *kind = tally->weight.kind;
    double all = (double)tally->whole.of[NEW].value + (double)tally->whole.of[BASE].value;
    double above_the_leaf = 0, outside_the_runtime = 0;
    for (const struct row *row = kind->rows.items; row < kind->rows.items + kind->rows.count; row++) {
        prof_id site = tally->own.by_stack[row->stack].site;
        double weight = tally_is_idle(tally, row) ? 0 : (double)magnitude_of(row->values[tally->weight.role]);
        above_the_leaf += site && site != function_at_leaf(&tally->functions, row->stack) ? weight : 0;
        outside_the_runtime += tally->own.roles[site] & ROLE_RUNTIME ? 0 : weight;
    }
    report->sites_say_more = above_the_leaf > WORTH_A_TABLE * all;
    report->runtime_is_minor = report->sites_say_more && outside_the_runtime > all / 2;
    prof_id leaf = report->by_self.count ? report->by_self.items[0] : 0;
    report->leaves_say_little = report->sites_say_more &&
                                !span_is(model_text(tally->profile, kind->name), "cpu") &&
                                (tally->own.roles[leaf] & (ROLE_RUNTIME | ROLE_CLASS)) == ROLE_RUNTIME &&
                                (double)tally->self.items[leaf].of[NEW].value > all / 2;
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

static bool has_few_samples(struct amount whole)
{
    return (double)whole.value * (double)whole.value < FEW_SAMPLES * whole.variance;
}

static double error_of_a_tenth(const struct report *report)
{
    const struct tally *tally = &report->tally;
    struct amounts wholes = tally->whole, tenths = {0};
    /* Where every event is recorded, more samples are not to be had. */
    bool is_sampled =
        !report->lasts && !model_find_fact(tally->profile, FACT_THRESHOLD,
                                           model_text(tally->profile, tally->weight.kind->name), span_of(""));
    if (!is_sampled || (!has_few_samples(wholes.of[NEW]) && !has_few_samples(wholes.of[BASE])))
        return 0;
    /* A single profile is held against the exact truth. */
    if (!tally_compares(tally))
        wholes.of[BASE].value = 10;
    for (int side = NEW; side < SIDES; side++)
        tenths.of[side] = (struct amount){wholes.of[side].value / 10, wholes.of[side].variance / 10};
    return change_of_share(&tenths, &wholes).error;
}

/* Findings and courses leave out idle threads in other kinds than the one that is shown. */
static bool needs_idleness(const prof_profile *profile)
{
    for (size_t i = 0; i < profile->kinds.count; i++)
        if (profile->kinds.items[i]->times.count &&
            list_has("wall,wait,lock,io", model_text(profile, profile->kinds.items[i]->name)))
            return true;
    return false;
}

bool report_gather_findings(struct report *report, struct job *job, const prof_profile *profile,
                            const prof_options *options)
{
    *report = (struct report){0};
    struct tally *tally = &report->tally;
    if (!tally_begin(tally, job, profile, options, hot_set_needs_signatures(options)) ||
        tally_compares(tally))
        return job_ok(job);
    if (!tally->sets_idle_aside && needs_idleness(profile))
        idleness_find(&tally->idleness, job, profile);
    if (job_ok(job))
        group_by(tally, LABEL_SOURCE, &report->sources);
    if (report->sources.list.count > 1 && job_ok(job))
        report_compare_sources(report);
    health_find(&report->health, profile);
    if (job_ok(job))
        report_find_findings(report);
    return job_ok(job);
}

static void rank_functions(struct report *report)
{
    struct tally *tally = &report->tally;
    bool compares = tally_compares(tally);
    if (!tally_totals(tally, &report->totals.sums) ||
        (compares && !runs_measure_spread(tally, &report->totals.sums)))
        return;
    tally_order(tally, &tally->self, compares, &report->by_self);
    tally_order(tally, &report->totals.sums, compares, &report->totals.order);
    report_fold_chains(report);
}

static void make_groups(struct report *report)
{
    const struct tally *tally = &report->tally;
    group_by(tally, LABEL_POOL, &report->pools);
    weigh_sites(report);
    groups_make(&report->sites, tally,
                shown_grouping(tally, true, tally->options->no_class ? NULL : DETAIL_LABELS));
    if (tally->options->by && job_ok(tally->job))
        group_as_asked(report);
    report->lasts = kind_lasts(tally->profile, tally->weight.kind);
    if (report->lasts)
        groups_measure_lengths(&report->sites, tally);
    if (report->lasts && report->by_label.list.count)
        groups_measure_lengths(&report->by_label, tally);
    if (tally->options->slowest && job_ok(tally->job))
        list_slowest(tally, tally->options->slowest, &report->slowest);
}

static void trace_courses(struct report *report)
{
    const struct tally *tally = &report->tally;
    report->courses = mem_new(tally->job, tally->profile->kinds.count, sizeof *report->courses);
    for (size_t i = 0; report->courses && !tally_compares(tally) && i < tally->profile->kinds.count; i++)
        report->courses[i] = course_of_kind(tally, tally->profile->kinds.items[i]);
}

static void judge(struct report *report)
{
    struct tally *tally = &report->tally;
    report->has_hot_set = tally_compares(tally) || tally->options->top_k != 0;
    if (report->has_hot_set && hot_set_find(&report->hot_set, tally, tally->options->depth) &&
        tally_compares(tally))
        verdict_find(&report->verdict, tally, &report->totals.sums, &report->hot_set);
    if (tally_compares(tally))
        report_find_growth(report);
    report->error_of_a_tenth = error_of_a_tenth(report);
    list_caveats(tally->job, tally->profile, &report->caveats);
}

bool report_gather(struct report *report, struct job *job, const prof_profile *profile,
                   const prof_options *options)
{
    static void (*const steps[])(struct report *) = {rank_functions, report_find_doubts, make_groups,
                                                     trace_courses, judge};
    report_gather_findings(report, job, profile, options);
    for (size_t i = 0; i < COUNT_OF(steps) && job_ok(job); i++)
        steps[i](report);
    if (options->peek && job_ok(job))
        report_peek(report);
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
    vec_free(&report->findings);
    vec_free(&report->by_self);
    listing_free(&report->totals);
    mem_free(report->folded);
    groups_free(&report->pools);
    groups_free(&report->sources);
    groups_free(&report->sites);
    groups_free(&report->by_label);
    vec_free(&report->slowest);
    vec_free(&report->by_source.cells);
    mem_free(report->by_source.verdicts);
    mem_free(report->by_source.medians);
    mem_free(report->courses);
    mem_free(report->doubts);
    vec_free(&report->caveats);
    vec_free(&report->peek.matches);
    listing_free(&report->peek.callers);
    listing_free(&report->peek.callees);
    hot_set_free(&report->hot_set);
    verdict_free(&report->verdict);
    vec_free(&report->grown);
}

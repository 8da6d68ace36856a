#include "analysis/caveats.h"

#include <math.h>

#include "analysis/health.h"

#define NOTABLE_MOVE 0.1

static const struct reason {
    const char *subject, *words;
    bool is_lower_bound;
} reasons[] = {
    {"thread_cpu", "each thread's measured CPU time is shared among its samples"},
    {"process_cpu", "the samples are held to the measured CPU time of the process"},
    {"period_change", "the sampling period changed while recording"},
    {"timer_tick", "the timer could not fire as often as it was asked to"},
    {"lost_samples", "the JVM says that it lost samples"},
    {"first_allocation", "a thread's first sample also carried what it allocated before the recording"},
    {"sampling_interval", "each event stands for the profiler's sampling interval"},
    {"throttle", "the JVM recorded only some of the events that it counted"},
    {"last_snapshot", "only the last list of live objects counts"},
    {"drawn_threads", "the profiler sampled only some of the threads at a time"},
    {"no_cpu_gauge", "the file does not say how much CPU time its threads used"},
    {"no_period", "the file does not say how often it sampled"},
    {"leak_candidates", "the JVM keeps only a few old objects, which do not say how many bytes leak"},
    {"throttled", "the recorder dropped events when there were many, and does not say how many", true},
    {"rate_limit", "async-profiler was set to drop events above a rate, and does not count those", true},
    {"live_limit", "async-profiler keeps at most 1,024 live objects", true},
};

/* A later release may have written a reason that this one does not know. */
static struct sentence reason_in_words(struct span subject, bool *is_lower_bound)
{
    for (size_t i = 0; i < COUNT_OF(reasons); i++) {
        if (span_is(subject, reasons[i].subject)) {
            *is_lower_bound = reasons[i].is_lower_bound;
            return sentence("%s", reasons[i].words);
        }
    }
    return sentence("%s", quoted(subject).text);
}

static double raw_total(const prof_profile *profile, const struct kind *kind)
{
    double total = (double)kind->columns[PROF_TOTAL].magnitude;
    for (size_t i = 0; i < profile->facts.count; i++) {
        const struct fact *fact = &profile->facts.items[i];
        if (fact->type == FACT_ESTIMATE && fact->kind == kind->name)
            total -= (double)fact->values[1] - (double)fact->values[0];
    }
    return total;
}

static bool describe_estimate(const prof_profile *profile, const struct kind *kind, struct sentence why,
                              struct caveat *caveat)
{
    const struct column *column = &kind->columns[PROF_TOTAL];
    const int64_t *values = caveat->fact->values;
    bool whole = totals_are_as_recorded(profile);
    double raw = whole ? raw_total(profile, kind) : MAX((double)values[0], (double)column->magnitude);
    if (!column->present || fabs((double)values[1] - (double)values[0]) <= NOTABLE_MOVE * MAX(raw, 0))
        return false;
    struct sentence figures =
        whole ? sentence("%s, where the events %s%s", column_figure(profile, column, column->sum).text,
                         raw > 0 ? "add up to " : "state none",
                         raw > 0 ? column_figure(profile, column, llround(MIN(raw, 9e18))).text : "")
              : sentence("in all that was recorded, a raw %s became %s",
                         column_figure(profile, column, values[0]).text,
                         column_figure(profile, column, values[1]).text);
    caveat->type = "estimate";
    caveat->text = sentence("The total of %s is an estimate (%s): %s.",
                            quoted(model_text(profile, kind->name)).text, figures.text, why.text);
    return true;
}

static bool describe(const prof_profile *profile, const struct kind *kind, struct caveat *caveat)
{
    const struct fact *fact = caveat->fact;
    struct quoted name = quoted(model_text(profile, kind->name));
    bool is_lower_bound = fact->type == FACT_THRESHOLD;
    struct sentence why =
        is_lower_bound
            ? sentence("events shorter than %s were not recorded", time_figure(fact->values[0]).text)
            : reason_in_words(model_text(profile, fact->subject), &is_lower_bound);
    if (fact->type == FACT_ESTIMATE)
        return describe_estimate(profile, kind, why, caveat);
    caveat->type = is_lower_bound ? "lower_bound" : "no_total";
    if (is_lower_bound || kind->columns[PROF_TOTAL].present)
        caveat->text = sentence("The total of %s is %s: %s.", name.text,
                                is_lower_bound ? "a lower bound" : "incomplete", why.text);
    else
        caveat->text = sentence("There is no total of %s: %s.", name.text, why.text);
    return fact->type == FACT_NO_TOTAL || fact->values[0] > 0;
}

void list_caveats(struct job *job, const prof_profile *profile, caveat_vec *caveats)
{
    enum { MOST_CAVEATS = 100 };
    static const enum fact_type types[] = {FACT_ESTIMATE, FACT_NO_TOTAL, FACT_THRESHOLD};
    for (size_t t = 0; t < COUNT_OF(types); t++) {
        for (size_t i = 0, seen = 0; i < profile->facts.count && seen < MOST_CAVEATS; i++) {
            const struct fact *fact = &profile->facts.items[i];
            if (fact->type != types[t])
                continue;
            seen++;
            const struct kind *kind = model_find_kind(profile, model_text(profile, fact->kind));
            struct caveat caveat = {.fact = fact};
            if (kind && kind->rows.count && describe(profile, kind, &caveat))
                vec_push(job, caveats, caveat);
        }
    }
}

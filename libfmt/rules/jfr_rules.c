#include "rules/load.h"

/* In the order of enum estimate_method. */
#define METHODS                                                                                              \
    "thread_cpu, native_cpu, lost_samples, first_allocation, objects, live_objects, interval, exceptions, "  \
    "sampled_exceptions, throttled, last_snapshot, leak_candidates, drawn_threads"

static enum estimate_method method_named(const char *name)
{
    const char *list = METHODS;
    enum estimate_method method = ESTIMATE_NONE + 1;
    for (struct span item; list_next(&list, &item); method++)
        if (span_is(item, name))
            return method;
    return ESTIMATE_NONE;
}

void load_event_rule(struct loader *loader, uint64_t line)
{
    static const struct rule_key keys[] = {
        {"event", offsetof(struct event_rule, event), VALUE_TEXT, true},
        {"kind", offsetof(struct event_rule, kind), VALUE_TEXT, true},
        {"async_profiler_kind", offsetof(struct event_rule, async_profiler_kind), VALUE_TEXT},
        {"rank", offsetof(struct event_rule, rank), VALUE_NUMBER},
        {"count", offsetof(struct event_rule, count), VALUE_TEXT},
        {"total", offsetof(struct event_rule, total), VALUE_TEXT},
        {"factor", offsetof(struct event_rule, factor), VALUE_TEXT},
        {"class", offsetof(struct event_rule, class_field), VALUE_TEXT},
        {"lock_classes", offsetof(struct event_rule, lock_classes), VALUE_TEXT},
        {"leaf", offsetof(struct event_rule, leaf), VALUE_TEXT},
        {"unless_leaf", offsetof(struct event_rule, unless_leaf), VALUE_TEXT},
        {"batch_span", offsetof(struct event_rule, batch_span), VALUE_TEXT},
        {"state", offsetof(struct event_rule, state), VALUE_TEXT},
        {"time", offsetof(struct event_rule, time), VALUE_TEXT},
        {"estimate", offsetof(struct event_rule, estimate_name), VALUE_TEXT},
        {"interval", offsetof(struct event_rule, interval), VALUE_TEXT},
        {"waiting", offsetof(struct event_rule, waiting), VALUE_TEXT},
        {0}};
    struct event_rule rule = {.rank = 1, .built_in = loader->trusted};
    if (!load_rule(loader, keys, &rule))
        return;
    const struct kind_rule *kind = rules_kind(loader->rules, span_of(rule.kind));
    if (rule.total && !(kind && kind->unit))
        job_fail_line(loader->job, PROF_ERR_CORRUPT, line,
                      "a total needs a unit: list the kind '%s' with its unit under 'kinds', above",
                      rule.kind);
    else if (rule.estimate_name && !(rule.estimate = method_named(rule.estimate_name)))
        job_fail_line(loader->job, PROF_ERR_CORRUPT, line, "unknown estimate '%s'; there are " METHODS,
                      rule.estimate_name);
    else if (rule.estimate && rule.estimate != ESTIMATE_DRAWN_THREADS && rule.count)
        job_fail_line(loader->job, PROF_ERR_CORRUPT, line, "an estimate needs events that count 1 each");
    else if (rule.rank < 1)
        job_fail_line(loader->job, PROF_ERR_CORRUPT, line, "ranks start at 1");
    else
        vec_push(loader->job, &loader->rules->events, rule);
}

void load_label_rule(struct loader *loader, uint64_t line)
{
    static const struct rule_key keys[] = {
        {"label", offsetof(struct label_rule, label), VALUE_TEXT, true},
        {"field", offsetof(struct label_rule, field), VALUE_TEXT, true},
        {"kind", offsetof(struct label_rule, kind), VALUE_TEXT},
        {"port", offsetof(struct label_rule, port), VALUE_TEXT},
        {"sensitive", offsetof(struct label_rule, sensitive), VALUE_FLAG},
        {"on_request", offsetof(struct label_rule, on_request), VALUE_FLAG},
        {0}};
    struct label_rule rule = {0};
    if (load_rule(loader, keys, &rule) &&
        (*rule.label || job_fail_line(loader->job, PROF_ERR_CORRUPT, line, "a label needs a name")))
        vec_push(loader->job, &loader->rules->labels, rule);
}

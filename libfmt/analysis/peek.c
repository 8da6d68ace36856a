/* The callers and callees of the functions that match a pattern, which are taken as one. */
#include "analysis/report.h"

static uint32_t any_match(void *matches, const prof_id *path, size_t depth)
{
    return ((const uint8_t *)matches)[path[depth - 1]] ? 0 : NO_ID;
}

static uint32_t caller_of_match(void *user, const prof_id *path, size_t depth)
{
    const uint8_t *matches = user;
    return depth > 1 && matches[path[depth - 1]] && !matches[path[depth - 2]] ? path[depth - 2] : NO_ID;
}

static uint32_t callee_of_match(void *user, const prof_id *path, size_t depth)
{
    const uint8_t *matches = user;
    return depth > 1 && matches[path[depth - 2]] && !matches[path[depth - 1]] ? path[depth - 1] : NO_ID;
}

static void find_matches(struct report *report, uint8_t *matches)
{
    const struct tally *tally = &report->tally;
    struct pattern *pattern = pattern_new(tally->job, tally->options->peek, PATTERN_WHOLE | PATTERN_HOT, 0);
    struct matcher matcher = {0};
    for (size_t i = 0; i < report->totals.order.count && job_ok(tally->job); i++) {
        prof_id name = report->totals.order.items[i];
        matches[name] =
            pattern_matches(tally->job, &matcher, pattern, tally_name(tally, name)) ||
            pattern_matches(tally->job, &matcher, pattern, function_plain_name(&tally->functions, name));
        report->peek.self += matches[name] ? tally->self.items[name].of[NEW].value : 0;
        if (matches[name])
            vec_push(tally->job, &report->peek.matches, name);
    }
    matcher_free(&matcher);
    pattern_free(pattern);
    if (!report->peek.matches.count)
        job_fail(
            tally->job, PROF_ERR_EMPTY,
            "`peek` '%.200s' matches no function; a pattern must match a whole name, so it may need .* at "
            "its ends",
            tally->options->peek);
}

static bool list_neighbours(struct tally *tally, path_key_fn *key_of, uint8_t *matches,
                            struct listing *listing)
{
    return tally_paths(tally, key_of, matches, tally->self.count, &listing->sums) &&
           tally_order(tally, &listing->sums, tally_compares(tally), &listing->order);
}

void report_peek(struct report *report)
{
    struct tally *tally = &report->tally;
    uint8_t *matches = mem_new(tally->job, tally->self.count, 1);
    amounts_vec total = {0};
    if (matches)
        find_matches(report, matches);
    if (job_ok(tally->job) && list_neighbours(tally, caller_of_match, matches, &report->peek.callers) &&
        list_neighbours(tally, callee_of_match, matches, &report->peek.callees) &&
        tally_paths(tally, any_match, matches, 1, &total))
        report->peek.total = total.items[0];
    vec_free(&total);
    mem_free(matches);
}

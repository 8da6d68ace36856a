/*
 * Folds pass-through callers. A caller is folded into a function below it when the two are in nearly the same
 * samples: its row would say nothing that the other's does not.
 */
#include "analysis/report.h"

/* How many of the listed functions take part, and how many shared helpers may stand between two of them. */
enum { CANDIDATES = 2048, REACH = 8, MOST_LINKS = CANDIDATES * 16 };
#define NEARLY_ALL 0.95

struct link {
    prof_id caller, callee;
};

struct chains {
    const struct report *report;
    uint8_t *is_candidate; /* by name */
    TABLE(struct link) links;
};

/* Whether `part` is nearly all of `whole`, on each side. */
static bool nearly_all(const struct amounts *part, const struct amounts *whole)
{
    for (int side = NEW; side < SIDES; side++)
        if ((double)magnitude_of(part->of[side].value) <
            NEARLY_ALL * (double)magnitude_of(whole->of[side].value))
            return false;
    return true;
}

/* Links a frame to the nearest caller that weighs about the same. */
static uint32_t link_of(void *user, const prof_id *path, size_t depth)
{
    struct chains *chains = user;
    const struct amounts *totals = chains->report->totals.sums.items;
    struct job *job = chains->report->tally.job;
    struct link link = {.callee = path[depth - 1]};
    for (size_t up = 1; chains->is_candidate[link.callee] && up < MIN(depth, REACH + 1); up++) {
        link.caller = path[depth - 1 - up];
        if (link.caller != link.callee && nearly_all(&totals[link.caller], &totals[link.callee]) &&
            nearly_all(&totals[link.callee], &totals[link.caller]))
            return chains->links.count < MOST_LINKS ? table_intern(job, &chains->links, &link, sizeof link)
                                                    : table_find(job, &chains->links, &link, sizeof link);
    }
    return NO_ID;
}

static prof_id end_of_chain(prof_id *next, prof_id name)
{
    while (next[name] != name)
        name = next[name] = next[next[name]];
    return name;
}

static void fold(struct report *report, const struct chains *chains, const amounts_vec *shared, prof_id *next)
{
    const struct amounts *totals = report->totals.sums.items;
    for (prof_id name = 0; name < report->totals.sums.count; name++)
        next[name] = name;
    for (size_t i = 0; i < chains->links.count; i++) {
        struct link link = chains->links.items[i];
        prof_id end = end_of_chain(next, link.callee);
        if (next[link.caller] != link.caller || end == link.caller ||
            !nearly_all(&shared->items[i], &totals[link.caller]) ||
            !nearly_all(&shared->items[i], &totals[link.callee]))
            continue;
        next[link.caller] = end;
        report->folded[end] += report->folded[link.caller] + 1;
        report->folded[link.caller] = FOLDED_AWAY;
    }
}

/* A lambda's generated class says less than the function that called it, so that one stands for the chain. */
static void pass_over_lambdas(struct report *report, const struct chains *chains, prof_id *next)
{
    for (size_t i = 0; i < chains->links.count; i++) {
        struct link link = chains->links.items[i];
        if (report->folded[link.callee] != FOLDED_AWAY && end_of_chain(next, link.caller) == link.callee &&
            span_has(tally_name(&report->tally, link.callee), "$$Lambda")) {
            report->folded[link.caller] = report->folded[link.callee];
            report->folded[link.callee] = FOLDED_AWAY;
        }
    }
}

void report_fold_chains(struct report *report)
{
    struct job *job = report->tally.job;
    size_t names = report->totals.sums.count;
    struct chains chains = {report, mem_new(job, names, 1)};
    prof_id *next = mem_new(job, names, sizeof *next);
    report->folded = mem_new(job, names, sizeof *report->folded);
    amounts_vec shared = {0};
    for (size_t i = 0; job_ok(job) && i < MIN(report->totals.order.count, CANDIDATES); i++)
        chains.is_candidate[report->totals.order.items[i]] = true;
    if (job_ok(job) && tally_paths(&report->tally, link_of, &chains, MOST_LINKS, &shared)) {
        fold(report, &chains, &shared, next);
        pass_over_lambdas(report, &chains, next);
    }
    mem_free(chains.is_candidate);
    table_free(&chains.links);
    mem_free(next);
    vec_free(&shared);
}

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

/* `next` has, for each caller that is folded, the function that it is folded into; and for any other, itself.
 */
static prof_id end_of_chain(const prof_id *next, prof_id name, size_t *steps)
{
    for (*steps = 0; next[name] != name; ++*steps)
        name = next[name];
    return name;
}

static void link_chains(const struct chains *chains, const amounts_vec *shared, prof_id *next)
{
    const amounts_vec *totals = &chains->report->totals.sums;
    for (prof_id name = 0; name < totals->count; name++)
        next[name] = name;
    for (size_t i = 0, steps; i < chains->links.count; i++) {
        struct link link = chains->links.items[i];
        if (next[link.caller] == link.caller && nearly_all(&shared->items[i], &totals->items[link.caller]) &&
            nearly_all(&shared->items[i], &totals->items[link.callee]) &&
            end_of_chain(next, link.callee, &steps) != link.caller)
            next[link.caller] = link.callee;
    }
}

struct chain {
    prof_id name; /* of its row */
    int worth;
    size_t steps; /* from that function to the chain's end */
    uint32_t callers;
};

/* A chain's row is named after its innermost function of the user's own, else of a library, else of any sort.
 */
static void name_chains(struct report *report, const prof_id *next)
{
    const struct tally *tally = &report->tally;
    struct chain *by_end = mem_new(tally->job, report->totals.sums.count, sizeof *by_end);
    for (prof_id name = 0; by_end && name < report->totals.sums.count; name++) {
        size_t steps;
        struct chain *chain = &by_end[end_of_chain(next, name, &steps)];
        /* A lambda's generated class says less than anything else. */
        int worth = span_has(tally_name(tally, name), "$$Lambda") ? 1 : 2 + worth_as_site(&tally->own, name);
        if (worth > chain->worth || (worth == chain->worth && steps < chain->steps))
            *chain = (struct chain){name, worth, steps, chain->callers};
        chain->callers += steps > 0;
        report->folded[name] = FOLDED_AWAY;
    }
    for (prof_id end = 0; by_end && end < report->totals.sums.count; end++)
        if (by_end[end].worth)
            report->folded[by_end[end].name] = by_end[end].callers;
    mem_free(by_end);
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
        link_chains(&chains, &shared, next);
        name_chains(report, next);
    }
    mem_free(chains.is_candidate);
    table_free(&chains.links);
    mem_free(next);
    vec_free(&shared);
}

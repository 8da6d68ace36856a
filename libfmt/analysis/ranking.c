/* prof_top, prof_hot_set and prof_gate: tallies as lists for a caller. */
#include "analysis/gate.h"
#include "analysis/runs.h"
#include "core/context.h"
#include "model/check.h"

enum question { TOP, HOT_SET, GATE };

/* One block holds all this, then the items, then their names. */
struct kept_ranking {
    prof_ranking ranking;
    prof_context *context;
};

/* `totals` may be NULL. */
static prof_ranking *make_ranking(const struct tally *tally, const id_vec *names, const amounts_vec *self,
                                  const amounts_vec *totals)
{
    size_t size = sizeof(struct kept_ranking) + names->count * sizeof(prof_ranked);
    for (size_t i = 0; i < names->count; i++)
        size += tally_name(tally, names->items[i]).length + 1;
    struct kept_ranking *kept = mem_new(tally->job, 1, size);
    if (!kept)
        return NULL;
    context_hold(kept->context = tally->job->context);
    prof_ranking *ranking = &kept->ranking;
    prof_ranked *items = (prof_ranked *)(kept + 1);
    char *text = (char *)(items + names->count);
    *ranking = (prof_ranking){.items = items,
                              .count = names->count,
                              .whole = tally->whole.of[NEW].value,
                              .base_whole = tally->whole.of[BASE].value};
    for (size_t i = 0; i < names->count; i++) {
        prof_id id = names->items[i];
        const struct amounts *own = &self->items[id], *total = totals ? &totals->items[id] : own;
        struct change change = tally_compares(tally) ? tally_change(tally, own) : (struct change){0};
        items[i] = (prof_ranked){text,
                                 own->of[NEW].value,
                                 total->of[NEW].value,
                                 own->of[BASE].value,
                                 total->of[BASE].value,
                                 change.points,
                                 change.error};
        text = mempcpy(text, tally_name(tally, id).text, tally_name(tally, id).length + 1);
    }
    return ranking;
}

static prof_ranking *rank_functions(struct tally *tally, const amounts_vec *totals)
{
    id_vec names = {0}, by_total = {0};
    if (tally_order(tally, &tally->self, tally_compares(tally), &names))
        tally_order(tally, totals, tally_compares(tally), &by_total);
    for (size_t i = 0; i < by_total.count; i++) {
        const struct amounts *self = &tally->self.items[by_total.items[i]];
        if (!self->of[NEW].value && !self->of[BASE].value)
            vec_push(tally->job, &names, by_total.items[i]);
    }
    prof_ranking *ranking = job_ok(tally->job) ? make_ranking(tally, &names, &tally->self, totals) : NULL;
    vec_free(&names);
    vec_free(&by_total);
    return ranking;
}

static prof_ranking *rank_causes(struct tally *tally, const struct verdict *verdict,
                                 const amounts_vec *totals)
{
    id_vec names = {0};
    for (size_t i = 0; i < verdict->causes.count; i++)
        vec_push(tally->job, &names, verdict->causes.items[i].name);
    bool of_stacks = verdict->sums != totals && verdict->sums != &tally->self;
    prof_ranking *ranking = !job_ok(tally->job) ? NULL
                            : of_stacks         ? make_ranking(tally, &names, verdict->sums, NULL)
                                                : make_ranking(tally, &names, &tally->self, totals);
    for (size_t i = 0; ranking && i < names.count; i++) {
        prof_ranked *item = (prof_ranked *)&ranking->items[i];
        item->change = verdict->causes.items[i].points;
        item->error = tally_change(tally, &verdict->sums->items[names.items[i]]).error;
    }
    vec_free(&names);
    return ranking;
}

static prof_ranking *rank(struct tally *tally, enum question question)
{
    bool compares = tally_compares(tally);
    amounts_vec totals = {0};
    struct hot_set set = {0};
    struct verdict verdict = {0};
    prof_ranking *ranking = NULL;
    if (tally_totals(tally, &totals) && compares)
        runs_measure_spread(tally, &totals);
    if (job_ok(tally->job) && question == TOP) {
        ranking = rank_functions(tally, &totals);
    } else if (job_ok(tally->job) && hot_set_find(&set, tally, tally->options->depth) &&
               (!compares || verdict_find(&verdict, tally, &totals, &set))) {
        ranking = question == GATE
                      ? rank_causes(tally, &verdict, &totals)
                      : make_ranking(tally, &set.members, set.sums, set.of_stacks ? NULL : &totals);
    }
    if (ranking) {
        ranking->change = verdict.change;
        ranking->exceeded = verdict.exceeded;
    }
    verdict_free(&verdict);
    hot_set_free(&set);
    vec_free(&totals);
    return ranking;
}

static prof_status answer(enum question question, const prof_profile *profile, const prof_options *theirs,
                          prof_ranking **ranking, prof_error *error)
{
    struct job job;
    prof_options options;
    struct tally tally = {0};
    *ranking = NULL;
    if (job_init_for(&job, profile, NULL) && job_take_struct(&job, &options, sizeof options, theirs) &&
        tally_begin(&tally, &job, profile, &options, hot_set_needs_signatures(&options))) {
        if (question == GATE && !tally_compares(&tally))
            job_fail(&job, PROF_ERR_USAGE, "`max_change` needs a comparison of two profiles");
        else
            *ranking = rank(&tally, question);
    }
    tally_free(&tally);
    return job_finish(&job, error);
}

prof_status prof_top(const prof_profile *profile, const prof_options *options, prof_ranking **ranking,
                     prof_error *error)
{
    return answer(TOP, profile, options, ranking, error);
}

prof_status prof_hot_set(const prof_profile *profile, const prof_options *options, prof_ranking **ranking,
                         prof_error *error)
{
    return answer(HOT_SET, profile, options, ranking, error);
}

prof_status prof_gate(const prof_profile *diff, const prof_options *options, prof_ranking **ranking,
                      prof_error *error)
{
    return answer(GATE, diff, options, ranking, error);
}

void prof_ranking_free(prof_ranking *ranking)
{
    if (!ranking)
        return;
    prof_context *context = ((struct kept_ranking *)ranking)->context;
    mem_free(ranking);
    context_release(context);
}

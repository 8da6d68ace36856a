#include "analysis/hot_set.h"

#define DEFAULT_TOP_K 90.0

/*
 * Cuts a list that is heaviest first. The member that crosses the share is in; by Android's rule it is out,
 * and members of equal weight are in or out with the first of them.
 */
static void keep_hot(const struct hot_set *set, const struct tally *tally, const amounts_vec *sums,
                     int64_t whole, id_vec *list)
{
    bool art = tally->options->change_rule == PROF_CHANGE_ART;
    int64_t before = 0, previous = 0;
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        int64_t weight = sums->items[list->items[i]].of[NEW].value;
        if (weight <= 0)
            continue;
        bool reached = 100.0L * (before + (art ? weight : 0)) >= (long double)set->top_k * whole;
        if (reached && !(art && weight == previous))
            break;
        list->items[kept++] = list->items[i];
        before += weight;
        previous = weight;
    }
    list->count = kept;
}

void hot_set_list_newcomers(const struct hot_set *set, const struct tally *tally, id_vec *newcomers)
{
    struct job *job = tally->job;
    amounts_vec base = {0};
    id_vec base_members = {0};
    uint8_t *was_hot = mem_new(job, set->sums->count, 1);
    for (size_t i = 0; i < set->sums->count; i++)
        vec_push(job, &base, (struct amounts){.of[NEW] = set->sums->items[i].of[BASE]});
    if (job_ok(job) && base.items && tally_order(tally, &base, false, &base_members)) {
        keep_hot(set, tally, &base, tally->whole.of[BASE].value, &base_members);
        for (size_t i = 0; i < base_members.count; i++)
            was_hot[base_members.items[i]] = true;
        for (size_t i = 0; i < set->members.count; i++)
            if (!was_hot[set->members.items[i]])
                vec_push(job, newcomers, set->members.items[i]);
    }
    mem_free(was_hot);
    vec_free(&base);
    vec_free(&base_members);
}

bool hot_set_find(struct hot_set *set, struct tally *tally, bool of_stacks)
{
    const prof_options *options = tally->options;
    *set = (struct hot_set){.top_k = options->top_k > 0 ? options->top_k : DEFAULT_TOP_K,
                            .of_stacks = of_stacks,
                            .sums = of_stacks ? &set->stack_sums : &tally->self};
    if (!(options->top_k >= 0 && options->top_k <= 100))
        return job_fail(tally->job, PROF_ERR_USAGE, "`top_k` takes a percentage from 0 to 100");
    if ((of_stacks && !tally_stacks(tally, &set->stack_sums)) ||
        !tally_order(tally, set->sums, false, &set->members))
        return false;
    keep_hot(set, tally, set->sums, tally->whole.of[NEW].value, &set->members);
    return job_ok(tally->job);
}

void hot_set_free(struct hot_set *set)
{
    vec_free(&set->stack_sums);
    vec_free(&set->members);
}

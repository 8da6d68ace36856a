#include "analysis/hot_set.h"

#include <math.h>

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

/* The caller frees it. */
static uint8_t *mark_names(const struct hot_set *set, struct job *job, const id_vec *names)
{
    uint8_t *marks = mem_new(job, set->sums->count, 1);
    for (size_t i = 0; marks && i < names->count; i++)
        marks[names->items[i]] = true;
    return marks;
}

static void count_newcomers(struct hot_set *set, const struct tally *tally)
{
    amounts_vec base = {0};
    id_vec base_members = {0};
    if (!vec_reserve(tally->job, &base, set->sums->count))
        return;
    for (; base.count < set->sums->count; base.count++)
        base.items[base.count] = (struct amounts){.of[NEW] = set->sums->items[base.count].of[BASE]};
    if (tally_order(tally, &base, false, &base_members))
        keep_hot(set, tally, &base, tally->whole.of[BASE].value, &base_members);
    uint8_t *was_hot = mark_names(set, tally->job, &base_members);
    for (size_t i = 0; was_hot && i < set->members.count; i++)
        if (!was_hot[set->members.items[i]])
            vec_push(tally->job, &set->counted, set->members.items[i]);
    set->change = percentage((int64_t)set->counted.count, (int64_t)set->members.count);
    mem_free(was_hot);
    vec_free(&base);
    vec_free(&base_members);
}

static void add_up_gains(struct hot_set *set, const struct tally *tally)
{
    id_vec by_change = {0};
    uint8_t *is_hot = mark_names(set, tally->job, &set->members);
    tally_order(tally, set->sums, true, &by_change);
    for (size_t i = 0; is_hot && i < by_change.count; i++) {
        prof_id name = by_change.items[i];
        struct change change = tally_change(tally, &set->sums->items[name]);
        if (is_hot[name] && change.real && change.points > 0 && vec_push(tally->job, &set->counted, name))
            set->change += change.points;
    }
    mem_free(is_hot);
    vec_free(&by_change);
}

bool hot_set_find(struct hot_set *set, struct tally *tally, bool of_stacks)
{
    const prof_options *options = tally->options;
    *set = (struct hot_set){.top_k = options->top_k > 0 ? options->top_k : DEFAULT_TOP_K,
                            .of_stacks = of_stacks,
                            .sums = of_stacks ? &set->stack_sums : &tally->self};
    if (!(options->top_k >= 0 && options->top_k <= 100) || !(options->max_change >= 0))
        return job_fail(tally->job, PROF_ERR_USAGE,
                        "--top-k and --max-change take percentages from 0 to 100");
    if ((of_stacks && !tally_stacks(tally, &set->stack_sums)) ||
        !tally_order(tally, set->sums, false, &set->members))
        return false;
    keep_hot(set, tally, set->sums, tally->whole.of[NEW].value, &set->members);
    if (tally_compares(tally))
        (options->change_rule == PROF_CHANGE_ART ? count_newcomers : add_up_gains)(set, tally);
    /* A change of exactly the limit passes, however its parts were rounded. */
    set->change = round(set->change * 1e9) / 1e9;
    set->exceeded = options->gate && set->change > options->max_change;
    return job_ok(tally->job);
}

void hot_set_free(struct hot_set *set)
{
    vec_free(&set->stack_sums);
    vec_free(&set->members);
    vec_free(&set->counted);
}

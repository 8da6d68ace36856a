/*
 * The gate goes by total shares. Self shares move whenever the JIT inlines differently, and they do not see a
 * new caller of code that was hot already.
 */
#include "analysis/gate.h"

#include <math.h>

/* To explain a gain, a function needs this much of it, and this much of its weight in the same stacks. */
#define MOST 0.8
/* Runs of one program differ by up to this many points in some function, so smaller gains are not added up.
 */
#define LEAST_FURTHER_GAIN 3.0
#define SIMILAR_DURATION 0.1
/*
 * The gate takes the largest of all gains, so it asks for four standard errors where a table's row takes
 * three. With three, equal runs of about 1,000 samples fail now and then.
 */
#define SURE_FACTOR (4.0 / 3)
enum { MOST_CAUSES = 10 };

static double real_gain(const struct tally *tally, const struct amounts *amounts)
{
    struct change change = tally_change(tally, amounts);
    return change.real ? MAX(change.points, 0) : 0;
}

/* Of functions that gained alike, the user's own says the most, and a class the least. */
static int worth_naming(const struct tally *tally, prof_id name)
{
    return function_is_own(&tally->own, name) ? 2 : !(tally->own.roles[name] & ROLE_CLASS);
}

/* NO_ID if none gained. */
static prof_id largest_gainer(const struct tally *tally, const amounts_vec *totals, double *gain)
{
    prof_id best = NO_ID;
    *gain = 0;
    for (prof_id name = 0; name < totals->count; name++) {
        struct change change = tally_change(tally, &totals->items[name]);
        double points = change.real && change.points > SURE_FACTOR * change.error ? change.points : 0;
        bool wins = points > *gain || (best != NO_ID && points == *gain &&
                                       worth_naming(tally, name) > worth_naming(tally, best));
        if (wins && !span_is(tally_name(tally, name), TRUNCATED_NAME)) {
            best = name;
            *gain = points;
        }
    }
    return best;
}

static void mark_stacks_with(const struct tally *tally, prof_id function, uint8_t *marks)
{
    const struct stacks *stacks = &tally->profile->stacks;
    for (prof_id stack = STACK_ROOTS; stack < stacks->nodes.count; stack++) {
        size_t length;
        const prof_id *run = stack_run(stacks, stack, &length);
        prof_id parent = stack_parent(stacks, stack);
        marks[stack] |= parent >= STACK_ROOTS && marks[parent];
        for (size_t i = 0; i < length; i++)
            marks[stack] |= tally->functions.of_frame[run[i]] == function;
    }
    for (prof_id stack = 0; stack < STACK_ROOTS; stack++)
        marks[stack] |= function == tally->functions.no_stack;
}

/* A function's weight in the stacks that hold the gainer too. */
struct overlap {
    amounts_vec totals;
    uint32_t *depths; /* at which each function was first seen in them */
};

static uint32_t name_and_note_depth(void *depths, const prof_id *path, size_t depth)
{
    uint32_t *known = (uint32_t *)depths + path[depth - 1];
    *known = *known ? *known : (uint32_t)depth;
    return path[depth - 1];
}

static bool find_overlap(struct overlap *overlap, const struct tally *tally, prof_id gainer)
{
    const struct kind *kind = tally->weight.kind;
    uint8_t *has_gainer = mem_new(tally->job, tally->profile->stacks.nodes.count, 1);
    overlap->depths = mem_new(tally->job, tally->self.count, sizeof *overlap->depths);
    struct tally part;
    if (tally_begin_part(&part, tally) && has_gainer && overlap->depths) {
        mark_stacks_with(tally, gainer, has_gainer);
        for (const struct row *row = kind->rows.items; row < kind->rows.items + kind->rows.count; row++)
            if (has_gainer[row->stack])
                tally_add_row(&part, row);
        tally_paths(&part, name_and_note_depth, overlap->depths, tally->self.count, &overlap->totals);
    }
    tally_free_part(&part);
    mem_free(has_gainer);
    return overlap->depths && overlap->totals.items && job_ok(tally->job);
}

static bool explains(const struct tally *tally, const amounts_vec *totals, const struct overlap *overlap,
                     prof_id name, prof_id gainer)
{
    const struct amounts *own = &totals->items[name], *theirs = &totals->items[gainer];
    bool is_caller = overlap->depths[name] < overlap->depths[gainer];
    /* A caller that has always made most of the calls is not what changed. */
    if (is_caller && own->of[BASE].value > theirs->of[BASE].value / 2)
        return false;
    return (double)overlap->totals.items[name].of[NEW].value >= MOST * (double)own->of[NEW].value &&
           real_gain(tally, own) >= MOST * real_gain(tally, theirs) && worth_naming(tally, name) &&
           !span_has(tally_name(tally, name), "$$Lambda");
}

/* Of two functions that both explain a gain, whether the first says more about it. */
static bool says_more(const struct tally *tally, const amounts_vec *totals, const struct overlap *overlap,
                      prof_id name, prof_id other)
{
    const struct amounts *a = &totals->items[name], *b = &totals->items[other];
    /* All that new code calls is new as well, but only the user's own part of it was written anew. */
    int order = COMPARE(function_is_own(&tally->own, name) && !a->of[BASE].value,
                        function_is_own(&tally->own, other) && !b->of[BASE].value);
    order = order ? order : COMPARE(b->of[NEW].value, a->of[NEW].value);
    return order ? order > 0 : overlap->depths[name] > overlap->depths[other];
}

/*
 * Callers and callees gain together, and chance decides which gains most. So the one to name is the narrowest
 * of those with most of the gain: a leaf that got slower, or a new caller rather than the old code that it
 * calls.
 */
static prof_id explain_gain(const struct tally *tally, const amounts_vec *totals, prof_id gainer)
{
    struct overlap overlap = {0};
    prof_id best = gainer;
    if (find_overlap(&overlap, tally, gainer))
        for (prof_id name = 0; name < totals->count; name++)
            if (explains(tally, totals, &overlap, name, gainer) &&
                says_more(tally, totals, &overlap, name, best))
                best = name;
    mem_free(overlap.depths);
    vec_free(&overlap.totals);
    return best;
}

/* The stacks that no cause has explained so far, and each function's total in them. */
struct remainder {
    struct tally tally;
    amounts_vec totals;
    uint8_t *explained; /* by stack */
    size_t
        interrupted_at; /* the depth of the interruption on the path that is being walked; 0 if it has none */
};

static uint32_t name_unless_interrupted(void *user, const prof_id *path, size_t depth)
{
    struct remainder *rest = user;
    if (depth <= rest->interrupted_at || !rest->interrupted_at)
        rest->interrupted_at = rest->tally.own.roles[path[depth - 1]] & ROLE_INTERRUPTING ? depth : 0;
    return rest->interrupted_at ? NO_ID : path[depth - 1];
}

/* The wholes, as if the JIT had the base's share on both sides. Otherwise all code gains where it did less.
 */
static struct amounts wholes_with_even_jit(const struct tally *tally)
{
    const struct kind *kind = tally->weight.kind;
    struct amounts wholes = tally->whole;
    double program[SIDES] = {1, 1};
    for (const struct row *row = kind->rows.items; row < kind->rows.items + kind->rows.count; row++) {
        if (!(tally->own.by_stack[row->stack].roles & ROLE_COMPILING) || tally_is_idle(tally, row))
            continue;
        enum side side;
        int64_t value = magnitude_of(tally_row(tally, row, &side).value);
        program[side] -= percentage(value, wholes.of[side].value) / 100;
    }
    if (tally->work_ratio || program[NEW] == program[BASE] || MIN(program[NEW], program[BASE]) < 0.01)
        return wholes;
    double factor = program[NEW] / program[BASE];
    wholes.of[NEW].value = (int64_t)MIN((double)wholes.of[NEW].value * factor, 9e18);
    wholes.of[NEW].variance *= factor * factor;
    return wholes;
}

static bool sum_remainder(struct remainder *rest, const struct tally *tally, const amounts_vec *all_totals)
{
    const struct kind *kind = tally->weight.kind;
    tally_free_part(&rest->tally);
    rest->totals.count = 0;
    if (!tally_begin_part(&rest->tally, tally))
        return false;
    /* The JIT's work is no part of the program, and differs widely between its runs. */
    for (const struct row *row = kind->rows.items; row < kind->rows.items + kind->rows.count; row++)
        if (!rest->explained[row->stack] && !(tally->own.by_stack[row->stack].roles & ROLE_COMPILING))
            tally_add_row(&rest->tally, row);
    rest->tally.whole = wholes_with_even_jit(tally);
    if (!tally_paths(&rest->tally, name_unless_interrupted, rest, all_totals->count, &rest->totals))
        return false;
    for (size_t i = 0; i < all_totals->count; i++)
        rest->totals.items[i].spread = all_totals->items[i].spread;
    return true;
}

/* Takes the largest gain, sets its stacks aside, and looks again, so that no sample counts for two causes. */
static void find_gains(struct verdict *verdict, const struct tally *tally, const amounts_vec *totals)
{
    struct remainder rest = {.explained = mem_new(tally->job, tally->profile->stacks.nodes.count, 1)};
    while (rest.explained && verdict->causes.count < MOST_CAUSES && sum_remainder(&rest, tally, totals)) {
        struct cause cause;
        prof_id gainer = largest_gainer(&rest.tally, &rest.totals, &cause.points);
        if (gainer == NO_ID || (verdict->causes.count && cause.points < LEAST_FURTHER_GAIN))
            break;
        cause.name = explain_gain(&rest.tally, &rest.totals, gainer);
        if (!vec_push(tally->job, &verdict->causes, cause))
            break;
        verdict->change += cause.points;
        mark_stacks_with(tally, gainer, rest.explained);
    }
    tally_free_part(&rest.tally);
    vec_free(&rest.totals);
    mem_free(rest.explained);
}

static void count_newcomers(struct verdict *verdict, const struct tally *tally, const struct hot_set *set)
{
    id_vec newcomers = {0};
    hot_set_list_newcomers(set, tally, &newcomers);
    for (size_t i = 0; i < newcomers.count; i++)
        vec_push(tally->job, &verdict->causes,
                 (struct cause){newcomers.items[i],
                                tally_change(tally, &set->sums->items[newcomers.items[i]]).points});
    verdict->change = percentage((int64_t)newcomers.count, (int64_t)set->members.count);
    vec_free(&newcomers);
}

static void compare_wholes(struct verdict *verdict, const struct tally *tally)
{
    const prof_profile *profile = tally->profile;
    const struct fact *base = model_find_fact(profile, FACT_BASE, span_of(""), span_of(""));
    verdict->whole =
        change_of_weight(&tally->whole, &tally->whole, tally->work_ratio ? tally->work_ratio : 1);
    if (tally->operations.of[BASE] || !base || base->values[0] <= 0 ||
        profile->header.duration <= base->values[0])
        return;
    verdict->durations[BASE] = base->values[0];
    verdict->durations[NEW] = profile->header.duration - base->values[0];
    double shorter = (double)verdict->durations[BASE] / (double)verdict->durations[NEW];
    verdict->has_rate = fabs(shorter - 1) > SIMILAR_DURATION;
    if (!verdict->has_rate)
        return;
    verdict->rate.points = (100 + verdict->whole.points) * shorter - 100;
    verdict->rate.error = verdict->whole.error * shorter;
    verdict->rate.real = fabs(verdict->rate.points) > verdict->rate.error;
}

bool verdict_find(struct verdict *verdict, const struct tally *tally, const amounts_vec *totals,
                  const struct hot_set *set)
{
    const prof_options *options = tally->options;
    bool by_android = options->change_rule == PROF_CHANGE_ART;
    *verdict = (struct verdict){.sums = by_android ? set->sums : totals};
    if (!(options->max_change >= 0))
        return job_fail(tally->job, PROF_ERR_USAGE, "`max_change` takes a percentage from 0 to 100");
    if (by_android)
        count_newcomers(verdict, tally, set);
    else
        find_gains(verdict, tally, totals);
    /* A change of exactly the limit passes, however its parts were rounded. */
    verdict->change = round(verdict->change * 1e9) / 1e9;
    verdict->exceeded = options->gate && verdict->change > options->max_change;
    compare_wholes(verdict, tally);
    return job_ok(tally->job);
}

void verdict_free(struct verdict *verdict)
{
    vec_free(&verdict->causes);
}

#include "analysis/tally.h"

#include <math.h>
#include <stdlib.h>

static size_t side_count(const struct tally *tally)
{
    return tally_compares(tally) ? SIDES : 1;
}

struct amount tally_row(const struct tally *tally, const struct row *row, enum side *side)
{
    int64_t value = row->values[tally->weight.role];
    *side = diff_side(tally->profile, tally->base_key, row);
    return (struct amount){*side == BASE ? -value : value,
                           tally->variances[row - tally->weight.kind->rows.items]};
}

void tally_add_row(struct tally *tally, const struct row *row)
{
    enum side side;
    struct amount amount = tally_row(tally, row, &side);
    if (tally_is_idle(tally, row)) {
        tally->set_aside[side] += magnitude_of(amount.value);
        return;
    }
    amount_add(&tally->by_stack[row->stack * side_count(tally) + side], amount);
    amount_add(&tally->self.items[function_at_leaf(&tally->functions, row->stack)].of[side], amount);
    amount_add(&tally->whole.of[side], (struct amount){magnitude_of(amount.value), amount.variance});
}

/* If only one side of a comparison had them, no function would be in both. */
static bool sides_have_signatures(const struct tally *tally)
{
    const prof_profile *profile = tally->profile;
    bool has[SIDES] = {false};
    for (size_t i = 0; i < tally->weight.kind->rows.count; i++) {
        const struct row *row = &tally->weight.kind->rows.items[i];
        size_t length;
        const prof_id *run = stack_run(&profile->stacks, row->stack, &length);
        enum side side = diff_side(profile, tally->base_key, row);
        for (size_t n = 0; n < length && !has[side]; n++)
            has[side] = profile->functions.items[profile->frames.items[run[n]].function].signature;
    }
    return !tally_compares(tally) || has[BASE] == has[NEW];
}

static bool make_sums(struct tally *tally, size_t functions)
{
    tally->by_stack =
        mem_new(tally->job, tally->profile->stacks.nodes.count * side_count(tally), sizeof *tally->by_stack);
    return tally->by_stack && vec_extend(tally->job, &tally->self, functions);
}

bool tally_begin_sums(struct tally *tally, struct job *job, const prof_profile *profile,
                      const prof_options *options, bool by_signature)
{
    *tally =
        (struct tally){.job = job, .profile = profile, .options = options, .base_key = diff_key(profile)};
    if (!weight_choose(job, profile, options, true, &tally->weight))
        return false;
    tally->work_ratio = work_ratio(profile, tally->weight.kind, options);
    if (!(options->no_scale && tally_compares(tally)))
        tally->operations = operations_of(profile, tally->weight.kind);
    tally->sets_idle_aside = idle_is_set_aside(profile, tally->weight.kind, options);
    tally->variances = variances_of_rows(job, profile, tally->weight);
    if (!functions_identify(&tally->functions, job, profile, by_signature && sides_have_signatures(tally)) ||
        (tally->sets_idle_aside && !idleness_find(&tally->idleness, job, profile)) ||
        !make_sums(tally, tally->functions.list.count))
        return false;
    for (size_t i = 0; i < tally->weight.kind->rows.count; i++)
        tally_add_row(tally, &tally->weight.kind->rows.items[i]);
    return true;
}

bool tally_begin(struct tally *tally, struct job *job, const prof_profile *profile,
                 const prof_options *options, bool by_signature)
{
    return tally_begin_sums(tally, job, profile, options, by_signature) &&
           own_code_find(&tally->own, job, &tally->functions, options);
}

bool tally_begin_part(struct tally *part, const struct tally *tally)
{
    *part = *tally;
    memset(&part->by_stack, 0, sizeof *part - offsetof(struct tally, by_stack));
    return make_sums(part, tally->self.count);
}

void tally_free_part(struct tally *part)
{
    mem_free(part->by_stack);
    part->by_stack = NULL;
    vec_free(&part->self);
    vec_free(&part->visits);
}

void tally_free(struct tally *tally)
{
    tally_free_part(tally);
    functions_free(&tally->functions);
    own_code_free(&tally->own);
    idleness_free(&tally->idleness);
    mem_free(tally->variances);
}

static double whole_for(const struct tally *tally, enum side side)
{
    if (!tally->work_ratio)
        return (double)tally->whole.of[side].value;
    return (double)tally->whole.of[BASE].value * (side == NEW ? tally->work_ratio : 1);
}

double tally_share(const struct tally *tally, int64_t value, enum side side)
{
    double whole = whole_for(tally, side);
    return whole ? 100 * ((double)value / whole) : 0;
}

struct change tally_change(const struct tally *tally, const struct amounts *amounts)
{
    return tally->work_ratio ? change_of_weight(amounts, &tally->whole, tally->work_ratio)
                             : change_of_share(amounts, &tally->whole);
}

static bool has_weight(const struct tally *tally, size_t stack)
{
    const struct amount *own = &tally->by_stack[stack * side_count(tally)];
    return own[NEW].value || own[side_count(tally) - 1].value;
}

static void add_stack(const struct tally *tally, size_t stack, struct amounts *sum)
{
    for (size_t side = NEW; side < side_count(tally); side++)
        amount_add(&sum->of[side], tally->by_stack[stack * side_count(tally) + side]);
}

static bool plan_visits(struct tally *tally)
{
    const struct stacks *stacks = &tally->profile->stacks;
    if (tally->visits.items)
        return true;
    uint8_t *wanted = mem_new(tally->job, stacks->nodes.count, 1);
    for (size_t stack = 0; wanted && stack < stacks->nodes.count; stack++)
        wanted[stack] = has_weight(tally, stack);
    bool planned = wanted && stacks_walk(tally->job, stacks, wanted, NULL, &tally->visits);
    mem_free(wanted);
    return planned;
}

/* A key's sum is the weight that the walk passes between entering its outermost frame and leaving it. */
struct walk {
    id_vec path, keys;
    uint32_t *open; /* by key: how many frames of the path give it */
    struct amounts passed, *sums;
};

static void leave_frames(struct walk *walk, size_t depth)
{
    for (; walk->path.count > depth; walk->path.count--) {
        uint32_t key = walk->keys.items[walk->path.count - 1];
        for (int side = NEW; key != NO_ID && walk->open[key] == 1 && side < SIDES; side++)
            amount_add(&walk->sums[key].of[side], walk->passed.of[side]);
        if (key != NO_ID)
            walk->open[key]--;
    }
}

static void enter_frame(struct walk *walk, prof_id name, path_key_fn *key_of, void *user)
{
    size_t at = walk->path.count++;
    walk->path.items[at] = name;
    uint32_t key = walk->keys.items[at] = key_of(user, walk->path.items, at + 1);
    if (key == NO_ID || walk->open[key]++)
        return;
    for (int side = NEW; side < SIDES; side++)
        amount_add(&walk->sums[key].of[side],
                   (struct amount){-walk->passed.of[side].value, -walk->passed.of[side].variance});
}

bool tally_paths(struct tally *tally, path_key_fn *key_of, void *user, size_t keys, amounts_vec *sums)
{
    struct job *job = tally->job;
    const struct stacks *stacks = &tally->profile->stacks;
    if (!plan_visits(tally) || !vec_extend(job, sums, MAX(keys, 1)))
        return false;
    struct walk walk = {.open = mem_new(job, keys, sizeof *walk.open), .sums = sums->items};
    for (size_t i = 0; i < tally->visits.count && walk.open; i++) {
        struct stack_visit visit = tally->visits.items[i];
        visits_look_ahead(stacks, tally->visits.items + i, tally->visits.count - i);
        prefetch(&tally->by_stack[tally->visits.items[MIN(i + 8, tally->visits.count - 1)].stack *
                                  side_count(tally)]);
        size_t length;
        const prof_id *run = stack_run(stacks, visit.stack, &length);
        leave_frames(&walk, stack_depth(stacks, visit.stack) - length);
        if (!vec_reserve(job, &walk.path, RUN_LENGTH) || !vec_extend(job, &walk.keys, walk.path.capacity))
            break;
        for (size_t at = 0; at < MAX(length, 1); at++)
            enter_frame(&walk, length ? tally->functions.of_frame[run[at]] : tally->functions.no_stack,
                        key_of, user);
        if (visit.ends)
            add_stack(tally, visit.stack, &walk.passed);
    }
    leave_frames(&walk, 0);
    mem_free(walk.open);
    vec_free(&walk.path);
    vec_free(&walk.keys);
    return job_ok(job);
}

static uint32_t own_name(void *user, const prof_id *path, size_t depth)
{
    return path[depth - 1];
}

bool tally_totals(struct tally *tally, amounts_vec *totals)
{
    return tally_paths(tally, own_name, NULL, tally->self.count, totals);
}

static prof_id name_stack(struct tally *tally, const id_vec *frames, byte_vec *text)
{
    text->count = 0;
    for (size_t i = 0; i < frames->count; i++) {
        if (i)
            vec_push(tally->job, text, ';');
        size_t start = text->count;
        bytes_add(tally->job, text, tally_name(tally, tally->functions.of_frame[frames->items[i]]));
        for (size_t at = start; at < text->count; at++)
            text->items[at] = text->items[at] == ';' ? '|' : text->items[at];
    }
    return frames->count ? functions_add(&tally->functions, tally->job, span_of_bytes(text))
                         : tally->functions.no_stack;
}

bool tally_stacks(struct tally *tally, amounts_vec *sums)
{
    struct job *job = tally->job;
    const struct stacks *stacks = &tally->profile->stacks;
    id_vec frames = {0};
    byte_vec text = {0};
    for (prof_id stack = 0; stack < stacks->nodes.count && job_ok(job); stack++) {
        if (!has_weight(tally, stack) || !stack_get_frames(job, stacks, stack, &frames))
            continue;
        prof_id name = name_stack(tally, &frames, &text);
        if (vec_extend(job, sums, name + 1))
            add_stack(tally, stack, &sums->items[name]);
    }
    vec_free(&frames);
    vec_free(&text);
    return job_ok(job);
}

struct ranked {
    prof_id name;
    enum { REAL_GAIN, REAL_LOSS, NOISE } tier;
    double change;
    int64_t weight;
};

static int compare_ranked(const void *first, const void *second, void *tally)
{
    const struct ranked *a = first, *b = second;
    int order = a->tier != b->tier ? COMPARE(a->tier, b->tier) : COMPARE(b->change, a->change);
    order = order ? order : COMPARE(b->weight, a->weight);
    return order ? order : span_compare(tally_name(tally, a->name), tally_name(tally, b->name));
}

bool tally_order(const struct tally *tally, const amounts_vec *sums, bool by_change, id_vec *order)
{
    VEC(struct ranked) list = {0};
    for (prof_id name = 0; name < sums->count; name++) {
        const struct amounts *sum = &sums->items[name];
        if (!sum->of[NEW].value && !sum->of[BASE].value)
            continue;
        struct change change = by_change ? tally_change(tally, sum) : (struct change){0};
        struct ranked item = {name, NOISE, fabs(change.points), magnitude_of(sum->of[NEW].value)};
        if (change.real)
            item.tier = change.points > 0 ? REAL_GAIN : REAL_LOSS;
        vec_push(tally->job, &list, item);
    }
    if (list.count)
        qsort_r(list.items, list.count, sizeof *list.items, compare_ranked, (void *)tally);
    order->count = 0;
    for (size_t i = 0; i < list.count; i++)
        vec_push(tally->job, order, list.items[i].name);
    vec_free(&list);
    return job_ok(tally->job);
}

#include "analysis/groups.h"

#include <stdlib.h>

const prof_label *first_label_of(const prof_profile *profile, const struct row *row, const char *labels)
{
    const prof_label *label = NULL;
    for (struct span key; !label && list_next(&labels, &key);)
        label = model_find_label(profile, row->labels, model_find_string(profile, key));
    return label;
}

static int heaviest_first(const void *first, const void *second, void *user)
{
    const struct group *a = first, *b = second;
    const struct tally *tally = user;
    int order = 0;
    for (int side = NEW; side < SIDES && !order; side++)
        order = COMPARE(magnitude_of(b->busy.of[side].value), magnitude_of(a->busy.of[side].value));
    order = order ? order : span_compare(tally_name(tally, a->site), tally_name(tally, b->site));
    order = order ? order
                  : span_compare(model_text(tally->profile, a->label.text),
                                 model_text(tally->profile, b->label.text));
    return order ? order : COMPARE(a->number, b->number);
}

static void sort_groups(struct groups *groups, const struct tally *tally, size_t rows)
{
    uint32_t *places = mem_new(tally->job, groups->list.count, sizeof *places);
    index_free(&groups->list.index);
    if (places && groups->list.count) {
        qsort_r(groups->list.items, groups->list.count, sizeof(struct group), heaviest_first, (void *)tally);
        for (uint32_t i = 0; i < groups->list.count; i++)
            places[groups->list.items[i].number] = i;
        for (size_t i = 0; i < rows; i++)
            groups->of_row[i] = places[groups->of_row[i]];
    }
    mem_free(places);
}

/* What is the same for all rows with one label set. */
struct set_facts {
    bool known;
    const prof_label *label;
    uint32_t last_group;
};

static uint32_t group_of(struct groups *groups, const struct tally *tally, struct grouping grouping,
                         const struct row *row, struct set_facts *set)
{
    prof_id site = grouping.by_site ? tally->own.by_stack[row->stack].site : 0;
    if (set->known && groups->list.items[set->last_group].site == site)
        return set->last_group;
    if (!set->known)
        set->label = first_label_of(tally->profile, row, grouping.labels);
    struct group group = {.site = site, .number = (uint32_t)groups->list.count};
    if (set->label)
        group.label =
            (prof_label){.key = set->label->key, .text = set->label->text, .number = set->label->number};
    set->known = true;
    return set->last_group = table_intern(tally->job, &groups->list, &group, offsetof(struct group, number));
}

bool groups_make(struct groups *groups, const struct tally *tally, struct grouping grouping)
{
    struct job *job = tally->job;
    const struct kind *kind = grouping.weight.kind;
    bool is_tallied = kind == tally->weight.kind && grouping.weight.role == tally->weight.role;
    *groups = (struct groups){.of_row = mem_new(job, kind->rows.count, sizeof *groups->of_row)};
    struct set_facts *sets = mem_new(job, tally->profile->label_sets.count, sizeof *sets);
    for (size_t i = 0; i < kind->rows.count && job_ok(job); i++) {
        const struct row *row = &kind->rows.items[i];
        if ((groups->of_row[i] = group_of(groups, tally, grouping, row, &sets[row->labels])) == NO_ID)
            break;
        struct group *group = &groups->list.items[groups->of_row[i]];
        enum side side = NEW;
        struct amount amount =
            is_tallied ? tally_row(tally, row, &side) : (struct amount){row->values[grouping.weight.role]};
        groups->labelled[side] |= group->label.key != 0;
        if ((grouping.without_idle && row_is_idle(&tally->idleness, row)) ||
            (tally->own.by_stack[row->stack].roles & grouping.roles) != grouping.roles)
            group->idle[side] += magnitude_of(amount.value);
        else
            amount_add(&group->busy.of[side], amount);
    }
    mem_free(sets);
    if (job_ok(job))
        sort_groups(groups, tally, kind->rows.count);
    return job_ok(job);
}

void groups_free(struct groups *groups)
{
    table_free(&groups->list);
    mem_free(groups->of_row);
}

bool kind_lasts(const prof_profile *profile, const struct kind *kind)
{
    /* A wall sample's length is that of a batch of samples, which is no event. */
    if (list_has(PREFERRED_KINDS, model_text(profile, kind->name)))
        return false;
    for (struct times_reader reader = times_begin(&kind->times); times_next(&reader);)
        if (reader.sample.length)
            return true;
    return false;
}

struct grouped_length {
    uint32_t group;
    int64_t length;
};

static int by_group_then_length(const void *first, const void *second)
{
    const struct grouped_length *a = first, *b = second;
    return a->group != b->group ? COMPARE(a->group, b->group) : COMPARE(a->length, b->length);
}

/* By the nearest rank: the shortest length that this share of the events do not pass. */
static int64_t percentile(const struct grouped_length *sorted, size_t count, size_t percent)
{
    return sorted[(count * percent + 99) / 100 - 1].length;
}

void groups_measure_lengths(struct groups *groups, const struct tally *tally)
{
    const struct kind *kind = tally->weight.kind;
    VEC(struct grouped_length) all = {0};
    for (struct times_reader reader = times_begin(&kind->times); job_ok(tally->job) && times_next(&reader);) {
        const struct row *row = &kind->rows.items[reader.sample.row];
        if (!tally_is_idle(tally, row) && diff_side(tally->profile, tally->base_key, row) == NEW)
            vec_push(tally->job, &all,
                     (struct grouped_length){groups->of_row[reader.sample.row], reader.sample.length});
    }
    if (all.count)
        qsort(all.items, all.count, sizeof *all.items, by_group_then_length);
    for (size_t first = 0, end = 0; first < all.count; first = end) {
        while (end < all.count && all.items[end].group == all.items[first].group)
            end++;
        struct group *group = &groups->list.items[all.items[first].group];
        group->events = (int64_t)(end - first);
        group->median = percentile(all.items + first, end - first, 50);
        group->percentile_99 = percentile(all.items + first, end - first, 99);
        group->longest = all.items[end - 1].length;
    }
    vec_free(&all);
}

static int longest_first(const void *first, const void *second)
{
    const struct slow_event *a = first, *b = second;
    int order = a->length != b->length ? COMPARE(b->length, a->length) : COMPARE(a->time, b->time);
    order = order ? order : strcmp(a->kind_name, b->kind_name);
    return order ? order : COMPARE(a->row, b->row);
}

static void keep_longest(slow_event_vec *events, size_t most)
{
    if (events->count)
        qsort(events->items, events->count, sizeof *events->items, longest_first);
    events->count = MIN(events->count, most);
}

void list_slowest(const struct tally *tally, size_t most, slow_event_vec *events)
{
    const prof_profile *profile = tally->profile;
    bool of_one_kind = kind_lasts(profile, tally->weight.kind);
    for (size_t k = 0; k < profile->kinds.count; k++) {
        const struct kind *kind = profile->kinds.items[k];
        struct span name = model_text(profile, kind->name);
        /* Threads sleep and wait for long on purpose. */
        if (of_one_kind ? kind != tally->weight.kind : span_is(name, "wait") || !kind_lasts(profile, kind))
            continue;
        for (struct times_reader reader = times_begin(&kind->times); times_next(&reader);) {
            const struct row *row = &kind->rows.items[reader.sample.row];
            if (!(of_one_kind && tally_is_idle(tally, row)) &&
                diff_side(profile, tally->base_key, row) == NEW)
                vec_push(tally->job, events,
                         (struct slow_event){name.text, row, reader.sample.time, reader.sample.length});
            if (events->count > 2 * most)
                keep_longest(events, most);
        }
    }
    keep_longest(events, most);
    if (!events->count)
        job_fail(tally->job, PROF_ERR_EMPTY,
                 "`slowest` needs events that last and have times, such as a recording's lock waits or I/O");
}

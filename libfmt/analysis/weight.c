#include "analysis/weight.h"

static const struct kind *kind_with_samples(const prof_profile *profile, struct span name)
{
    const struct kind *kind = model_find_kind(profile, name);
    /* A profile of an idle window has only empty kinds, and converts all the same. */
    return kind && (kind->rows.count || (!model_has_samples(profile) && !profile->header.skipped)) ? kind
                                                                                                   : NULL;
}

void weight_list_kinds(const prof_profile *profile, bool skipped, char list[KIND_LIST_SIZE])
{
    *list = '\0';
    for (size_t i = 0; i < profile->kinds.count; i++)
        if (profile->kinds.items[i]->rows.count)
            list_append(list, KIND_LIST_SIZE, model_text(profile, profile->kinds.items[i]->name));
    const char *more = skipped ? model_text(profile, profile->header.skipped).text : NULL;
    for (struct span name; list_next(&more, &name);)
        if (!list_has(list, name))
            list_append(list, KIND_LIST_SIZE, name);
}

static const char *substitute(struct span missing, const char *present)
{
    static const struct {
        const char *missing, *present, *advice;
    } table[] = {
        {"cpu", "wall", "; the nearest is `kinds=wall` with `states=runnable`"},
        {"wall", "cpu", "; the nearest is `kinds=cpu`"},
        {"live", "alloc", "; the nearest is `kinds=alloc`"},
        {"alloc", "live", "; the nearest is `kinds=live`"},
        {"lock", "wait", "; the nearest is `kinds=wait`"},
        {"wait", "lock", "; the nearest is `kinds=lock`"},
    };
    for (size_t i = 0; i < COUNT_OF(table); i++)
        if (span_is(missing, table[i].missing) && list_has(present, span_of(table[i].present)))
            return table[i].advice;
    return list_has(present, span_of("samples"))
               ? "; the input does not say what these measure, but `as_kind=KIND` can"
               : "";
}

bool weight_check_kinds(struct job *job, const prof_profile *profile, const char *kinds)
{
    for (struct span name; list_next(&kinds, &name);) {
        if (kind_with_samples(profile, name))
            continue;
        char present[KIND_LIST_SIZE];
        weight_list_kinds(profile, true, present);
        return job_fail(job, PROF_ERR_EMPTY, "no %.*s samples; the input has %s%s", SPAN_ARGS(name),
                        *present ? present : "none at all", substitute(name, present));
    }
    return true;
}

static bool choose_by_name(struct job *job, const prof_profile *profile, const char *name,
                           struct weight *weight)
{
    weight->kind = model_find_column(profile, span_of(name), &weight->role);
    if (weight->kind)
        return true;
    char list[KIND_LIST_SIZE] = "";
    for (size_t i = 0; i < profile->kinds.count; i++)
        for (int role = PROF_COUNT; role <= PROF_TOTAL; role++)
            if (profile->kinds.items[i]->columns[role].present)
                list_append(list, sizeof list,
                            model_text(profile, profile->kinds.items[i]->columns[role].name));
    return job_fail(job, PROF_ERR_EMPTY, "no column '%.100s'; the input has %s", name, list);
}

static bool has_weight(const struct kind *kind)
{
    return kind && (kind->columns[PROF_COUNT].magnitude || kind->columns[PROF_TOTAL].magnitude);
}

static const struct kind *choose_kind(const prof_profile *profile, const char *kinds, const struct kind *own)
{
    const char *preferred = kinds ? kinds : PREFERRED_KINDS;
    for (struct span name; list_next(&preferred, &name);)
        if (kinds || has_weight(model_find_kind(profile, name)))
            return kind_with_samples(profile, name);
    if (has_weight(own))
        return own;
    const struct kind *best = NULL;
    for (size_t i = profile->kinds.count; i-- > 0;)
        if (has_weight(profile->kinds.items[i]) || (profile->kinds.items[i]->rows.count && !has_weight(best)))
            best = profile->kinds.items[i];
    return best ? best : own;
}

bool kind_has_label(const prof_profile *profile, const struct kind *kind, const char *label)
{
    prof_id key = model_find_string(profile, span_of(label));
    for (size_t i = 0; key != NO_ID && i < kind->rows.count; i++)
        if (model_find_label(profile, kind->rows.items[i].labels, key))
            return true;
    return false;
}

/* Whoever asks for a table by endpoint means the kind that has endpoints. */
static const struct kind *kind_for_label(const prof_profile *profile, const struct kind *usual,
                                         const char *label)
{
    bool lacks_it = !kind_has_label(profile, usual, label);
    for (size_t i = 0; lacks_it && i < profile->kinds.count; i++)
        if (kind_has_label(profile, profile->kinds.items[i], label))
            return profile->kinds.items[i];
    return usual;
}

/* Whether the kind is as a recording gives it, even if it has since been through pprof. */
static bool is_recorded(const prof_profile *profile, const struct kind *kind)
{
    const struct kind_rule *rule = model_kind_rule(profile, kind);
    struct span name = model_text(profile, kind->name),
                count = model_text(profile, kind->columns[PROF_COUNT].name);
    return kind_preference(name) ||
           (rule && (profile->header.default_column || !kind->columns[PROF_COUNT].position) &&
            !(rule->other_count_name && span_is(count, rule->other_count_name)));
}

bool weight_choose(struct job *job, const prof_profile *profile, const prof_options *options, bool for_people,
                   struct weight *weight)
{
    if (options->value)
        return choose_by_name(job, profile, options->value, weight);
    if (!weight_check_kinds(job, profile, options->kinds))
        return false;
    struct weight own = weight_of_input(profile);
    const struct kind *kind = weight->kind = choose_kind(profile, options->kinds, own.kind);
    if (!kind)
        return job_fail(job, PROF_ERR_EMPTY, "no samples");
    if (options->by && !options->kinds)
        kind = weight->kind = kind_for_label(profile, kind, options->by);

    if (options->weight != PROF_WEIGHT_AUTO) {
        weight->role = options->weight == PROF_WEIGHT_TOTAL ? PROF_TOTAL : PROF_COUNT;
        return weight_column(*weight)->present ||
               job_fail(job, PROF_ERR_EMPTY, "the kind '%.*s' has %s in this input; leave out %s",
                        SPAN_ARGS(model_text(profile, kind->name)),
                        weight->role == PROF_TOTAL ? "counts but no total" : "a total but no counts",
                        weight->role == PROF_TOTAL ? "`weight=total`" : "`weight=count`");
    }
    if (for_people || kind->mixed_rates)
        weight->role = PROF_TOTAL;
    else
        weight->role =
            options->kinds || kind != own.kind || is_recorded(profile, kind) ? PROF_COUNT : own.role;
    /*
     * A window in the middle of a long wait has some of its time, while it counts where it began. Native
     * calls that only wait have counts, and no CPU time.
     */
    prof_column_role other = weight->role == PROF_TOTAL ? PROF_COUNT : PROF_TOTAL;
    if (!weight_column(*weight)->present ||
        (!weight_column(*weight)->magnitude && kind->columns[other].magnitude))
        weight->role = other;
    return true;
}

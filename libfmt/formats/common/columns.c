#include "formats/common/columns.h"

#include <stdlib.h>

#include "model/columns.h"
#include "model/units.h"

/* The kind whose samples the header's period is about, or NULL. */
static struct kind *sampled_kind(const prof_profile *profile)
{
    struct span clock = model_clock_of_period(profile, profile->header.period_type);
    return clock.length ? model_find_kind(profile, clock) : NULL;
}

/* Whether the input lacked this total, and the next reader can work it out again. */
static bool total_is_implied(const prof_profile *profile, const struct kind *kind)
{
    return kind->columns[PROF_COUNT].position && !kind->columns[PROF_TOTAL].position &&
           kind == sampled_kind(profile) && kind->period && kind->period == profile->header.period &&
           kind->columns[PROF_TOTAL].unit == profile->header.period_unit;
}

struct ordering {
    const prof_profile *profile;
    const struct kind *last;
};

/* A total that the input lacked stands by its count. */
static uint32_t position_of(const struct kind *kind, prof_column_role role)
{
    return kind->columns[kind->columns[role].position ? role : PROF_COUNT].position;
}

static int compare_columns(const void *first, const void *second, void *user)
{
    const struct ordering *ordering = user;
    const struct listed_column *a = first, *b = second;
    const struct kind *x = ordering->profile->kinds.items[a->kind],
                      *y = ordering->profile->kinds.items[b->kind];
    int order = COMPARE(position_of(x, a->role), position_of(y, b->role));
    order = order ? order : COMPARE(x == ordering->last, y == ordering->last);
    return order ? order : COMPARE(a->kind * 2 + a->role, b->kind * 2 + b->role);
}

bool columns_list(struct job *job, const prof_profile *profile, struct weight shown, column_list *list)
{
    for (uint32_t i = 0; i < profile->kinds.count; i++) {
        const struct kind *kind = profile->kinds.items[i];
        bool total_is_shown = kind == shown.kind && shown.role == PROF_TOTAL;
        if (kind->columns[PROF_COUNT].present)
            vec_push(job, list, (struct listed_column){i, PROF_COUNT});
        if (kind->columns[PROF_TOTAL].present && (total_is_shown || !total_is_implied(profile, kind)))
            vec_push(job, list, (struct listed_column){i, PROF_TOTAL});
    }
    if (list->count)
        qsort_r(list->items, list->count, sizeof *list->items, compare_columns,
                &(struct ordering){profile, shown.kind});
    return job_ok(job);
}

int64_t columns_period(const prof_profile *profile)
{
    /* A merge loses a total that one input lacks. The others' period would bring a false one back. */
    const struct kind *kind = sampled_kind(profile);
    bool lost_total = profile->header.inputs > 1 && kind && !kind->columns[PROF_TOTAL].present;
    return lost_total ? 0 : profile->header.period;
}

static bool multiply_count(prof_profile *profile, prof_sample *sample, void *user)
{
    sample->values[PROF_TOTAL] = sample->values[PROF_COUNT] * profile->header.period;
    return true;
}

void columns_derive_total(prof_profile *profile)
{
    struct kind *kind = sampled_kind(profile);
    struct span unit = model_text(profile, profile->header.period_unit);
    int64_t period = profile->header.period;
    if (!kind || kind->columns[PROF_TOTAL].present || kind->mixed_rates || period <= 0 ||
        unit_parse(unit).dimension != UNIT_TIME || kind->columns[PROF_COUNT].magnitude > INT64_MAX / period)
        return;
    model_usual_column(profile, kind, PROF_TOTAL, unit.text);
    kind->columns[PROF_TOTAL].scale = kind->columns[PROF_COUNT].scale;
    kind->period = period;
    model_edit_samples(profile, kind, multiply_count, NULL);
}

/* A ranking as a table. */
#include <math.h>

#include "arrow/table.h"
#include "formats/table/columns.h"
#include "model/check.h"
#include "model/sides.h"
#include "model/units.h"

struct ranked {
    struct job *job;
    const prof_profile *profile;
    const prof_ranking *ranking;
    const struct column *weight;
    prof_table *table;
};

static const void *field_of(const struct ranked *ranked, size_t row, size_t offset)
{
    return (const char *)&ranked->ranking->items[row] + offset;
}

static void add_weights(const struct ranked *ranked, const char *name, size_t offset)
{
    struct table_unit unit = table_unit_of(ranked->profile, ranked->weight);
    struct span unit_name = model_text(ranked->profile, ranked->weight->unit);
    enum dimension dimension = unit_parse(unit_name).dimension;
    if (dimension != UNIT_OTHER)
        unit_name = span_of(dimension == UNIT_TIME ? "nanoseconds" : "bytes");
    struct full_column column = table_add_full_column(
        ranked->job, ranked->table, unit.scale ? ARROW_REAL : ARROW_INTEGER, span_of(name), unit_name);
    for (size_t row = 0; column.values && row < ranked->table->rows; row++) {
        const int64_t *weight = field_of(ranked, row, offset);
        int64_t value = table_value(ranked->job, ranked->profile, ranked->weight, unit, *weight);
        if (unit.scale)
            column.reals[row] = (double)value / pow(10, unit.scale);
        else
            column.integers[row] = value;
    }
}

static void add_points(const struct ranked *ranked, const char *name, size_t offset)
{
    struct full_column column = table_add_full_column(ranked->job, ranked->table, ARROW_REAL, span_of(name),
                                                      span_of("percentage points"));
    for (size_t row = 0; column.values && row < ranked->table->rows; row++)
        column.reals[row] = *(const double *)field_of(ranked, row, offset);
}

static void add_columns(const struct ranked *ranked)
{
    struct job *job = ranked->job;
    ranked->table->rows = ranked->ranking->count;
    /* No name comes twice, so a dictionary would save nothing. */
    struct arrow_column *names =
        table_add_column(job, ranked->table, ARROW_TEXT, span_of("name"), span_of(""));
    for (size_t row = 0; job_ok(job) && row < ranked->table->rows; row++)
        column_add_text(job, names, span_of(ranked->ranking->items[row].name));
    add_weights(ranked, "self", offsetof(prof_ranked, self));
    add_weights(ranked, "total", offsetof(prof_ranked, total));
    if (diff_key(ranked->profile) == NO_ID)
        return;
    add_weights(ranked, "base_self", offsetof(prof_ranked, base_self));
    add_weights(ranked, "base_total", offsetof(prof_ranked, base_total));
    add_points(ranked, "change", offsetof(prof_ranked, change));
    add_points(ranked, "error", offsetof(prof_ranked, error));
}

prof_status prof_table_of_ranking(const prof_profile *profile, const prof_options *options,
                                  const prof_ranking *ranking, prof_table **result, prof_error *error)
{
    struct job job;
    prof_options for_report;
    size_t kind = 0;
    prof_column_role role = PROF_COUNT;
    if (job_init_for(&job, profile, NULL) && job_take_struct(&job, &for_report, sizeof for_report, options)) {
        for_report.format = "top";
        prof_choose_weight(profile, &for_report, &kind, &role, &job.error);
    }
    prof_table *table = table_new(&job);
    if (table)
        add_columns(
            &(struct ranked){&job, profile, ranking, &profile->kinds.items[kind]->columns[role], table});
    return table_finish(&job, table, result, error);
}

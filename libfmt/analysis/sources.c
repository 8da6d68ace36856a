/*
 * Finds sources unlike the rest. Each is held against the median source, function by function, since a mean
 * would be drawn towards the odd one and make the others look odd too.
 */
#include <stdlib.h>

#include "analysis/report.h"

/* Of two sources, neither is the odd one. */
enum { FEWEST_SOURCES = 3 };
/* An odd source has this many points in functions above the median, and this many times what most have. */
#define ODD_POINTS 10.0
#define ODD_FACTOR 2.0

static int by_name_then_share(const void *first, const void *second)
{
    const struct cell *a = first, *b = second;
    return a->name != b->name ? COMPARE(a->name, b->name) : COMPARE(b->share, a->share);
}

static int by_source_then_weight(const void *first, const void *second, void *tally)
{
    const struct cell *a = first, *b = second;
    int order =
        a->source != b->source ? COMPARE(a->source, b->source) : COMPARE(b->self.value, a->self.value);
    return order ? order : span_compare(tally_name(tally, a->name), tally_name(tally, b->name));
}

static int descending(const void *a, const void *b)
{
    return COMPARE(*(const double *)b, *(const double *)a);
}

static bool fill_cells(struct report *report)
{
    const struct tally *tally = &report->tally;
    const struct kind *kind = tally->weight.kind;
    TABLE(struct cell) cells = {0};
    for (size_t i = 0; i < kind->rows.count && job_ok(tally->job); i++) {
        const struct row *row = &kind->rows.items[i];
        if (tally_is_idle(tally, row))
            continue;
        struct cell cell = {report->sources.of_row[i], function_at_leaf(&tally->functions, row->stack)};
        uint32_t id = table_intern(tally->job, &cells, &cell, offsetof(struct cell, self));
        enum side side;
        if (id != NO_ID)
            amount_add(&cells.items[id].self, tally_row(tally, row, &side));
    }
    for (struct cell *cell = cells.items; cell && cell < cells.items + cells.count; cell++)
        cell->share =
            percentage(cell->self.value, report->sources.list.items[cell->source].busy.of[NEW].value);
    index_free(&cells.index);
    report->by_source.cells.items = cells.items;
    report->by_source.cells.count = report->by_source.cells.capacity = cells.count;
    return job_ok(tally->job) && cells.count;
}

/* In a list that is largest first. Of two middles it takes the larger, which makes fewer sources odd. */
static size_t middle(const struct report *report)
{
    return (report->sources.list.count - 1) / 2;
}

static void find_medians(struct report *report)
{
    struct by_source *by_source = &report->by_source;
    struct cell *cells = by_source->cells.items;
    qsort(cells, by_source->cells.count, sizeof *cells, by_name_then_share);
    for (size_t i = 0, rank = 0; i < by_source->cells.count; i++) {
        rank = i && cells[i - 1].name == cells[i].name ? rank + 1 : 0;
        if (rank == middle(report))
            by_source->medians[cells[i].name] = cells[i].share;
    }
    qsort_r(cells, by_source->cells.count, sizeof *cells, by_source_then_weight, &report->tally);
}

static void measure_excess(struct report *report)
{
    struct by_source *by_source = &report->by_source;
    struct amount typical = report->sources.list.items[middle(report)].busy.of[NEW];
    for (size_t i = 0; i < by_source->cells.count; i++) {
        struct cell *cell = &by_source->cells.items[i];
        double median = MAX(MIN(by_source->medians[cell->name] / 100, 1), 0);
        struct amounts whole = {.of[NEW] = report->sources.list.items[cell->source].busy.of[NEW],
                                .of[BASE] = typical};
        struct amounts part = {
            .of[NEW] = cell->self,
            .of[BASE] = {(int64_t)((long double)median * typical.value), median * typical.variance}};
        struct change change = change_of_share(&part, &whole);
        cell->excess = change.real && change.points > 0 && typical.value > 0 ? change.points : 0;
        struct source_verdict *verdict = &by_source->verdicts[cell->source];
        verdict->excess += cell->excess;
        if (!verdict->cell_count || cell->excess > by_source->cells.items[verdict->worst_cell].excess)
            verdict->worst_cell = i;
        verdict->first_cell = verdict->cell_count++ ? verdict->first_cell : i;
    }
}

static void judge_sources(struct report *report, double *excesses)
{
    struct source_verdict *verdicts = report->by_source.verdicts;
    struct amount typical = report->sources.list.items[middle(report)].busy.of[NEW];
    for (size_t i = 0; i < report->sources.list.count; i++)
        excesses[i] = verdicts[i].excess;
    qsort(excesses, report->sources.list.count, sizeof *excesses, descending);
    for (size_t i = 0; i < report->sources.list.count; i++) {
        struct amounts weights = {.of[NEW] = report->sources.list.items[i].busy.of[NEW], .of[BASE] = typical};
        verdicts[i].load = percentage(weights.of[NEW].value, typical.value) / 100;
        /* Spark's driver is never like its executors. */
        if (report->sources.list.count < FEWEST_SOURCES ||
            span_ends(model_text(report->tally.profile, report->sources.list.items[i].label.text),
                      "profile-driver.jfr"))
            continue;
        verdicts[i].odd_functions =
            verdicts[i].excess >= MAX(ODD_POINTS, ODD_FACTOR * excesses[middle(report)]);
        verdicts[i].odd_load = verdicts[i].load >= ODD_FACTOR && change_of_weight(&weights, &weights, 1).real;
    }
}

void report_compare_sources(struct report *report)
{
    struct job *job = report->tally.job;
    struct by_source *by_source = &report->by_source;
    by_source->verdicts = mem_new(job, report->sources.list.count, sizeof *by_source->verdicts);
    by_source->medians = mem_new(job, report->tally.self.count, sizeof *by_source->medians);
    double *excesses = mem_new(job, report->sources.list.count, sizeof *excesses);
    if (job_ok(job) && fill_cells(report)) {
        find_medians(report);
        measure_excess(report);
        judge_sources(report, excesses);
    }
    mem_free(excesses);
}

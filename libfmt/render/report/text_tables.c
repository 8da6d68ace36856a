#include <stdio.h>

#include "render/report/text.h"

/* Column widths. In a comparison, noise takes few rows: it only shows how large chance is. */
enum { WEIGHT = 9, SHARE = 6, MARK = -5, KIND_WEIGHT = 13, NOISE_ROWS = 5, SOURCE_COLUMNS = 5 };

static void heading(struct text *text, int width, const char *title)
{
    page_cell(&text->page, DIM, width, title);
}

static void last_heading(struct text *text, const char *noun)
{
    page_name(&text->page, DIM, span_of(noun), "");
}

static void weight_cell(struct text *text, enum style style, int64_t value)
{
    page_cell(&text->page, style, WEIGHT, value ? weight_figure(text->tally, value).text : "-");
}

static void percent_cell(struct text *text, enum style style, double percent)
{
    page_cell(&text->page, style, SHARE, percent != 0 ? percent_figure(percent).text : "-");
}

static void share_cell(struct text *text, enum style style, const struct amounts *amounts, enum side side)
{
    percent_cell(text, style, tally_share(text->tally, amounts->of[side].value, side));
}

static void kind_cells(struct text *text, const struct kind *kind, enum style style)
{
    for (prof_column_role role = PROF_COUNT; role <= PROF_TOTAL; role++) {
        const struct column *column = &kind->columns[role];
        int64_t sums[SIDES];
        report_sum_column(text->report, (struct weight){kind, role}, sums);
        for (int side = tally_compares(text->tally) ? BASE : NEW; side >= NEW; side--)
            page_cell(&text->page, style, KIND_WEIGHT,
                      column->present ? column_figure(text->tally->profile, column, sums[side]).text : "-");
    }
}

void table_of_kinds(struct text *text)
{
    static const char *const titles[][4] = {{"count", "total"},
                                            {"base count", "new count", "base total", "new total"}};
    const prof_profile *profile = text->tally->profile;
    bool compares = tally_compares(text->tally);
    for (size_t i = 0; i < (compares ? 4 : 2); i++)
        heading(text, KIND_WEIGHT, titles[compares][i]);
    last_heading(text, "kind");
    for (size_t i = 0; i < profile->kinds.count; i++) {
        const struct kind *kind = profile->kinds.items[i];
        bool shown = kind == text->tally->weight.kind;
        kind_cells(text, kind, shown ? BOLD : PLAIN);
        page_name(&text->page, shown ? BOLD : PLAIN, model_text(profile, kind->name),
                  shown && profile->kinds.count > 1 ? "  (shown)" : "");
    }
}

/* One sum is a weight and its share, or in a comparison its change and both sides. */
static void sum_headings(struct text *text, const char *title)
{
    if (!tally_compares(text->tally)) {
        heading(text, WEIGHT, title);
        heading(text, SHARE, "share");
        return;
    }
    heading(text, SHARE, "change");
    heading(text, MARK, "");
    heading(text, SHARE, "base");
    heading(text, SHARE, "new");
    heading(text, WEIGHT, "base");
    heading(text, WEIGHT, "new");
}

static void sum_cells(struct text *text, const struct amounts *sum)
{
    if (!tally_compares(text->tally)) {
        weight_cell(text, PLAIN, sum->of[NEW].value);
        share_cell(text, BOLD, sum, NEW);
        return;
    }
    struct change change = tally_change(text->tally, sum);
    enum style style = !change.real ? DIM : change.points > 0 ? RED : GREEN;
    page_cell(&text->page, style, SHARE, points_figure(change.points).text);
    page_cell(&text->page, style, MARK, change_remark(text->tally, sum));
    style = change.real ? PLAIN : DIM;
    share_cell(text, style, sum, BASE);
    share_cell(text, style, sum, NEW);
    weight_cell(text, style, sum->of[BASE].value);
    weight_cell(text, style, sum->of[NEW].value);
}

static void say_how_many_more(struct text *text, size_t more)
{
    if (more)
        page_say(&text->page, DIM, "  and %s more", count_figure(more).text);
}

static struct span group_name(const struct text *text, const struct group *group)
{
    return group->value ? model_text(text->tally->profile, group->value) : span_of("[none]");
}

void table_of_groups(struct text *text, const char *noun, const group_vec *groups, size_t rows)
{
    bool numbered = groups == &text->report->sources;
    bool with_idle = text->tally->set_aside[NEW] && !tally_compares(text->tally);
    sum_headings(text, with_idle ? "busy" : "total");
    if (with_idle)
        heading(text, SHARE, "idle");
    if (numbered)
        heading(text, SHARE, "");
    last_heading(text, noun);
    size_t shown = 0;
    for (size_t i = 0; i < groups->count; i++) {
        const struct group *group = &groups->items[i];
        bool odd = numbered && source_is_odd(text->report, i);
        if (!odd && (i >= rows || (!numbered && !group->busy.of[NEW].value && !group->busy.of[BASE].value)))
            continue;
        shown++;
        sum_cells(text, &group->busy);
        if (with_idle)
            percent_cell(
                text, PLAIN,
                percentage(group->idle[NEW], group->idle[NEW] + magnitude_of(group->busy.of[NEW].value)));
        struct figure number;
        snprintf(number.text, sizeof number.text, "#%zu", i + 1);
        if (numbered)
            page_cell(&text->page, odd ? YELLOW : PLAIN, SHARE, number.text);
        page_name(&text->page, odd ? YELLOW : PLAIN, group_name(text, group),
                  odd ? "  (unlike the rest)" : "");
    }
    say_how_many_more(text, groups->count - shown);
}

/* Which names of an order get a row. In a comparison, gains and losses share the rows, so that both show. */
struct picker {
    const struct text *text;
    const amounts_vec *sums;
    const uint32_t *folded; /* or NULL */
    size_t gains, losses, others;
};

enum tier { NO_ROW, GAIN, LOSS, OTHER };

static enum tier tier_of(const struct picker *picker, prof_id name)
{
    const struct tally *tally = picker->text->tally;
    const struct amounts *sum = &picker->sums->items[name];
    if (picker->folded && picker->folded[name] == FOLDED_AWAY)
        return NO_ROW;
    if (!tally_compares(tally))
        return OTHER;
    struct change change = tally_change(tally, sum);
    if (change.real)
        return change.points > 0 ? GAIN : LOSS;
    return change.points != 0 || sum->of[NEW].value != sum->of[BASE].value ? OTHER : NO_ROW;
}

static struct picker picker_of(const struct text *text, const id_vec *order, const amounts_vec *sums,
                               const uint32_t *folded)
{
    struct picker picker = {text, sums, folded};
    size_t counts[OTHER + 1] = {0}, rows = text->rows;
    for (size_t i = 0; i < order->count; i++)
        counts[tier_of(&picker, order->items[i])]++;
    picker.gains = MIN(counts[GAIN], rows - MIN(counts[LOSS], rows / 2));
    picker.losses = MIN(counts[LOSS], rows - picker.gains);
    picker.others = MIN(counts[OTHER], rows - picker.gains - picker.losses);
    if (tally_compares(text->tally) && !text->tally->options->rows)
        picker.others = MIN(picker.others, NOISE_ROWS);
    return picker;
}

static bool picks(struct picker *picker, prof_id name)
{
    enum tier tier = tier_of(picker, name);
    size_t *left = tier == GAIN ? &picker->gains : tier == LOSS ? &picker->losses : &picker->others;
    if (tier == NO_ROW || !*left)
        return false;
    --*left;
    return true;
}

/* `other` is the sum that the table is not ordered by. */
static void table_of_functions(struct text *text, struct picker picker, const id_vec *order,
                               const char *title, const char *other_title, const amounts_vec *other)
{
    bool compares = tally_compares(text->tally);
    if (!picker.gains && !picker.losses && !picker.others) {
        page_say(&text->page, PLAIN, "  none");
        return;
    }
    sum_headings(text, title);
    if (!compares)
        heading(text, SHARE, other_title);
    last_heading(text, "function");
    for (size_t i = 0; i < order->count; i++) {
        prof_id name = order->items[i];
        if (!picks(&picker, name))
            continue;
        sum_cells(text, &picker.sums->items[name]);
        if (!compares)
            share_cell(text, PLAIN, &other->items[name], NEW);
        char remark[HUMAN_SIZE] = "";
        if (picker.folded && picker.folded[name])
            snprintf(remark, sizeof remark, " (+%u)", picker.folded[name]);
        page_name(&text->page, PLAIN, tally_name(text->tally, name), remark);
    }
}

void table_of_self(struct text *text)
{
    const struct report *report = text->report;
    table_of_functions(text, picker_of(text, &report->by_self, &text->tally->self, NULL), &report->by_self,
                       "self", "total", &report->totals.sums);
}

void table_of_totals(struct text *text)
{
    const struct listing *totals = &text->report->totals;
    table_of_functions(text, picker_of(text, &totals->order, &totals->sums, text->report->folded),
                       &totals->order, "total", "self", &text->tally->self);
}

/* A member of a hot set of stacks has its leaf in the row, and a line for each caller. */
static void end_row(struct text *text, prof_id name, bool is_stack)
{
    struct span rest = tally_name(text->tally, name);
    int indent = (int)text->page.column;
    for (const char *cut; is_stack && (cut = memrchr(rest.text, ';', rest.length));) {
        size_t length = (size_t)(cut - rest.text);
        page_name(&text->page, PLAIN, span_from(rest, length + 1), "");
        page_cell(&text->page, DIM, indent + (int)strlen("  from"), "from");
        rest.length = length;
    }
    page_name(&text->page, PLAIN, rest, "");
}

void table_of_names(struct text *text, const char *noun, const id_vec *names, size_t rows,
                    const amounts_vec *sums)
{
    if (!names->count) {
        page_say(&text->page, PLAIN, "  none");
        return;
    }
    sum_headings(text, "total");
    last_heading(text, noun);
    for (size_t i = 0; i < MIN(names->count, rows); i++) {
        sum_cells(text, &sums->items[names->items[i]]);
        page_name(&text->page, PLAIN, tally_name(text->tally, names->items[i]), "");
    }
    say_how_many_more(text, names->count - MIN(names->count, rows));
}

void table_of_causes(struct text *text)
{
    const struct verdict *verdict = &text->report->verdict;
    if (!verdict->causes.count)
        return;
    size_t rows = MIN(verdict->causes.count, text->tally->options->rows ? text->rows : SIZE_MAX);
    bool of_stacks = verdict->sums == &text->report->hot_set.stack_sums;
    sum_headings(text, "total");
    last_heading(text, of_stacks ? "stack" : "function");
    for (size_t i = 0; i < rows; i++) {
        sum_cells(text, &verdict->sums->items[verdict->causes.items[i].name]);
        end_row(text, verdict->causes.items[i].name, of_stacks);
    }
    say_how_many_more(text, verdict->causes.count - rows);
}

void table_of_hot_set(struct text *text)
{
    const struct hot_set *set = &text->report->hot_set;
    size_t rows = text->tally->options->rows ? MIN(text->rows, set->members.count) : set->members.count;
    sum_headings(text, "self");
    heading(text, SHARE, "sum");
    last_heading(text, set->of_stacks ? "stack" : "function");
    int64_t running = 0;
    for (size_t i = 0; i < rows; i++) {
        const struct amounts *sum = &set->sums->items[set->members.items[i]];
        running += sum->of[NEW].value;
        sum_cells(text, sum);
        percent_cell(text, PLAIN, percentage(running, text->tally->whole.of[NEW].value));
        end_row(text, set->members.items[i], set->of_stacks);
    }
    say_how_many_more(text, set->members.count - rows);
}

static void source_cell(struct text *text, size_t source, prof_id name)
{
    const struct report *report = text->report;
    const struct source_verdict *verdict = &report->by_source.verdicts[source];
    struct cell found = {0};
    for (size_t i = 0; i < verdict->cell_count && !found.self.value; i++)
        if (report->by_source.cells.items[verdict->first_cell + i].name == name)
            found = report->by_source.cells.items[verdict->first_cell + i];
    percent_cell(text, verdict->odd_functions && found.excess > 0 ? YELLOW : PLAIN,
                 percentage(found.self.value, report->sources.items[source].busy.of[NEW].value));
}

/* The odd sources get a column, then the heaviest. */
void table_by_source(struct text *text)
{
    enum { MOST_ROWS = 200 };
    const struct report *report = text->report;
    size_t columns[SOURCE_COLUMNS], count = 0;
    for (int odd = true; odd >= false; odd--)
        for (size_t i = 0; i < report->sources.count && count < SOURCE_COLUMNS; i++)
            if (source_is_odd(report, i) == odd && (odd || i < text->rows))
                columns[count++] = i;
    for (size_t i = 0; i < count; i++) {
        struct figure number;
        snprintf(number.text, sizeof number.text, "#%zu", columns[i] + 1);
        heading(text, SHARE, number.text);
    }
    bool with_median = report->sources.count > count;
    if (with_median)
        heading(text, SHARE, "median");
    last_heading(text, "function");
    for (size_t row = 0; row < MIN(MIN(text->rows, MOST_ROWS), report->by_self.count); row++) {
        prof_id name = report->by_self.items[row];
        for (size_t i = 0; i < count; i++)
            source_cell(text, columns[i], name);
        if (with_median)
            percent_cell(text, PLAIN, report->by_source.medians[name]);
        page_name(&text->page, PLAIN, tally_name(text->tally, name), "");
    }
}

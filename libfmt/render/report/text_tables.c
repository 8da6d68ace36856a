#include <stdio.h>

#include "render/report/picker.h"
#include "render/report/text.h"

/* Column widths. In a comparison, noise takes few rows: it only shows how large chance is. */
enum { MARK = -5, KIND_WEIGHT = 13, NOISE_ROWS = 3 };

void heading(struct text *text, int width, const char *title)
{
    page_cell(&text->page, DIM, width, title);
}

void last_heading(struct text *text, const char *noun)
{
    page_name(&text->page, DIM, span_of(noun), "");
}

static void weight_cell(struct text *text, enum style style, int64_t value)
{
    page_cell(&text->page, style, WEIGHT, value ? weight_figure(text->tally, value).text : "-");
}

void percent_cell(struct text *text, enum style style, double percent)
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

void course_cell(struct text *text, const struct course *course)
{
    static const char *const bars[COURSE_TOP + 1] = {" ",      "\u2581", "\u2582", "\u2583", "\u2584",
                                                     "\u2585", "\u2586", "\u2587", "\u2588"};
    sink_text(text->page.sink, span_of("  "));
    for (int i = 0; i < COURSE_STEPS; i++)
        sink_text(text->page.sink, span_of(bars[course->levels[i]]));
    text->page.column += 2 + COURSE_STEPS;
}

void table_of_kinds(struct text *text)
{
    static const char *const titles[][4] = {{"count", "total"},
                                            {"base count", "new count", "base total", "new total"}};
    const prof_profile *profile = text->tally->profile;
    bool compares = tally_compares(text->tally);
    for (size_t i = 0; i < (compares ? 4 : 2); i++)
        heading(text, KIND_WEIGHT, titles[compares][i]);
    bool with_courses = false;
    for (size_t i = 0; i < profile->kinds.count; i++)
        with_courses |= text->report->courses[i].known;
    if (with_courses)
        heading(text, -(COURSE_STEPS + 1), " from start to end");
    last_heading(text, "kind");
    for (size_t i = 0; i < profile->kinds.count; i++) {
        const struct kind *kind = profile->kinds.items[i];
        bool shown = kind == text->tally->weight.kind;
        kind_cells(text, kind, shown ? BOLD : PLAIN);
        if (with_courses)
            course_cell(text, &text->report->courses[i]);
        page_name(&text->page, shown ? BOLD : PLAIN, model_text(profile, kind->name),
                  shown && profile->kinds.count > 1 ? "  (shown)" : "");
    }
}

/* One sum is a weight and its share, or in a comparison its change and both sides. */
void sum_headings(struct text *text, const char *title)
{
    bool for_each = shows_operations(text->tally, text->tally->operations.of[NEW]);
    if (!tally_compares(text->tally)) {
        if (for_each)
            heading(text, WEIGHT, "per op");
        heading(text, WEIGHT, title);
        heading(text, SHARE, "share");
        return;
    }
    heading(text, SHARE, "change");
    heading(text, MARK, "");
    heading(text, SHARE, "base");
    heading(text, SHARE, "new");
    heading(text, WEIGHT, for_each ? "base/op" : "base");
    heading(text, WEIGHT, for_each ? "new/op" : "new");
}

void sum_cells(struct text *text, const struct amounts *sum)
{
    const int64_t *operations = text->tally->operations.of;
    bool for_each = shows_operations(text->tally, operations[NEW]);
    if (!tally_compares(text->tally)) {
        if (for_each)
            page_cell(&text->page, BOLD, WEIGHT,
                      operation_figure(text->tally, sum->of[NEW].value, operations[NEW]).text);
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
    for (int side = BASE; side >= NEW; side--) {
        if (for_each)
            page_cell(&text->page, style, WEIGHT,
                      operation_figure(text->tally, sum->of[side].value, operations[side]).text);
        else
            weight_cell(text, style, sum->of[side].value);
    }
}

void say_how_many_more(struct text *text, size_t more)
{
    if (more)
        page_say(&text->page, DIM, "  and %s more", count_figure(more).text);
}

/* `other` is the sum that the table is not ordered by. */
static void table_of_functions(struct text *text, const id_vec *order, const amounts_vec *sums,
                               const uint32_t *folded, const char *title, const char *other_title,
                               const amounts_vec *other)
{
    bool compares = tally_compares(text->tally);
    struct picker picker = picker_of(text->report, order, sums, folded, text->rows,
                                     text->tally->options->rows ? SIZE_MAX : NOISE_ROWS);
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
    table_of_functions(text, &report->by_self, &text->tally->self, NULL, "self", "total",
                       &report->totals.sums);
}

void table_of_totals(struct text *text)
{
    const struct listing *totals = &text->report->totals;
    table_of_functions(text, &totals->order, &totals->sums, text->report->folded, "total", "self",
                       &text->tally->self);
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

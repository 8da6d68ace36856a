/* The tables whose rows are no functions: pools, sources, sites, a label's values and single events. */
#include <stdio.h>

#include "render/report/text.h"

enum { LENGTH = 8, SOURCE_COLUMNS = 5 };

static void length_cells(struct text *text, const struct group *group)
{
    page_cell(&text->page, PLAIN, LENGTH, count_figure((uint64_t)group->events).text);
    page_cell(&text->page, PLAIN, LENGTH, time_figure(group->median).text);
    page_cell(&text->page, PLAIN, LENGTH, time_figure(group->percentile_99).text);
    page_cell(&text->page, PLAIN, LENGTH, time_figure(group->longest).text);
}

static void end_with(struct text *text, enum style style, struct sentence name, const char *remark)
{
    page_name(&text->page, style, span_of(sentence_without_marks(name.text).text), remark);
}

bool sources_have_operations(const struct text *text)
{
    /* One trial's sources are its forks, whose operations are known only in all. */
    bool have = !text->tally->operations.of[NEW];
    for (size_t i = 0; have && i < text->report->sources.list.count; i++)
        have = shows_operations(text->tally, source_operations(text->report, i));
    return have;
}

void table_of_groups(struct text *text, const char *noun, const struct groups *groups, size_t rows)
{
    static const char *const length_titles[] = {"count", "median", "99%", "longest"};
    const struct report *report = text->report;
    bool compares = tally_compares(text->tally), numbered = groups == &report->sources;
    bool with_lengths =
        report->lasts && !compares && (groups == &report->sites || groups == &report->by_label);
    bool with_idle = text->tally->set_aside[NEW] && !compares && !with_lengths && groups != &report->sites;
    bool for_each = numbered && sources_have_operations(text);
    if (for_each)
        heading(text, WEIGHT, "per op");
    sum_headings(text, with_idle ? "busy" : "total");
    if (with_idle)
        heading(text, SHARE, "idle");
    for (size_t i = 0; with_lengths && i < COUNT_OF(length_titles); i++)
        heading(text, LENGTH, length_titles[i]);
    if (numbered)
        heading(text, SHARE, "");
    last_heading(text, noun);
    size_t left_out = 0;
    for (size_t i = 0; i < groups->list.count; i++) {
        const struct group *group = &groups->list.items[i];
        bool odd = numbered && source_is_odd(report, i);
        if (!numbered && !group->busy.of[NEW].value && !group->busy.of[BASE].value)
            continue;
        if (!odd && i >= rows) {
            left_out++;
            continue;
        }
        if (for_each)
            page_cell(
                &text->page, BOLD, WEIGHT,
                operation_figure(text->tally, group->busy.of[NEW].value, source_operations(text->report, i))
                    .text);
        sum_cells(text, &group->busy);
        if (with_idle)
            percent_cell(
                text, PLAIN,
                percentage(group->idle[NEW], group->idle[NEW] + magnitude_of(group->busy.of[NEW].value)));
        if (with_lengths)
            length_cells(text, group);
        if (numbered)
            page_cell(&text->page, odd ? YELLOW : PLAIN, SHARE, sentence("#%zu", i + 1).text);
        end_with(text, odd ? YELLOW : PLAIN, group_name(report, groups, group),
                 odd ? "  (unlike the rest)" : "");
    }
    say_how_many_more(text, left_out);
}

void table_of_slowest(struct text *text)
{
    enum { KIND = -6 };
    const prof_profile *profile = text->tally->profile;
    int time_width = (int)strlen(moment_in_words(text->report, profile->header.end).text) + 4;
    heading(text, time_width, "at");
    heading(text, WEIGHT, "length");
    heading(text, KIND, "kind");
    last_heading(text, "site, on what, and thread");
    for (size_t i = 0; i < text->report->slowest.count; i++) {
        const struct slow_event *event = &text->report->slowest.items[i];
        const prof_label *thread = first_label_of(profile, event->row, THREAD_LABELS);
        struct sentence site = site_name(text->tally, text->tally->own.by_stack[event->row->stack].site,
                                         first_label_of(profile, event->row, DETAIL_LABELS));
        page_cell(&text->page, PLAIN, time_width, moment_in_words(text->report, event->time).text);
        page_cell(&text->page, BOLD, WEIGHT, time_figure(event->length).text);
        page_cell(&text->page, PLAIN, KIND,
                  sentence_without_marks(quoted(span_of(event->kind_name)).text).text);
        end_with(text, PLAIN,
                 thread ? sentence("%s  [%s]", site.text, quoted(model_text(profile, thread->text)).text)
                        : site,
                 "");
    }
}

static void source_cell(struct text *text, size_t source, prof_id name, bool for_each)
{
    const struct report *report = text->report;
    const struct source_verdict *verdict = &report->by_source.verdicts[source];
    struct cell found = {0};
    for (size_t i = 0; i < verdict->cell_count && !found.self.value; i++)
        if (report->by_source.cells.items[verdict->first_cell + i].name == name)
            found = report->by_source.cells.items[verdict->first_cell + i];
    if (for_each)
        page_cell(
            &text->page, PLAIN, WEIGHT,
            operation_figure(text->tally, found.self.value, source_operations(text->report, source)).text);
    else
        percent_cell(text, verdict->odd_functions && found.excess > 0 ? YELLOW : PLAIN, found.share);
}

/* The odd sources get a column, then the heaviest. */
void table_by_source(struct text *text)
{
    enum { MOST_ROWS = 200 };
    const struct report *report = text->report;
    size_t columns[SOURCE_COLUMNS], count = 0;
    bool for_each = sources_have_operations(text);
    for (int odd = true; odd >= false; odd--)
        for (size_t i = 0; i < report->sources.list.count && count < SOURCE_COLUMNS; i++)
            if (source_is_odd(report, i) == odd && (odd || i < text->rows))
                columns[count++] = i;
    for (size_t i = 0; i < count; i++) {
        struct figure number;
        snprintf(number.text, sizeof number.text, "#%zu", columns[i] + 1);
        heading(text, for_each ? WEIGHT : SHARE, number.text);
    }
    bool with_median = report->sources.list.count > count && !for_each;
    if (with_median)
        heading(text, SHARE, "median");
    last_heading(text, "function");
    for (size_t row = 0; row < MIN(MIN(text->rows, MOST_ROWS), report->by_self.count); row++) {
        prof_id name = report->by_self.items[row];
        for (size_t i = 0; i < count; i++)
            source_cell(text, columns[i], name, for_each);
        if (with_median)
            percent_cell(text, PLAIN, report->by_source.medians[name]);
        page_name(&text->page, PLAIN, tally_name(text->tally, name), "");
    }
}

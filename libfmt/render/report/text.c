#include "render/report/text.h"

enum { DEFAULT_ROWS = 10, ROWS_IN_THREE_TABLES = 6, POOL_ROWS = 4 };

static const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

static void say(struct text *text, enum style style, const char *marked)
{
    page_say(&text->page, style, "%s", sentence_without_marks(marked).text);
}

static void write_findings(struct text *text)
{
    const struct report *report = text->report;
    for (size_t i = 0; i < report->findings.count; i++) {
        const struct finding *finding = &report->findings.items[i];
        page_say(&text->page, YELLOW, "- %s", sentence_without_marks(finding->text.text).text);
        page_command(&text->page, finding_command(report, finding).text);
    }
    if (!report->findings.count && report->searched_all)
        page_say(&text->page, GREEN, "Nothing stands out.");
    if (report->findings.count || report->searched_all)
        page_end_line(&text->page);
}

static void write_health(struct text *text)
{
    const struct health *health = &text->report->health;
    const struct course *courses[HEALTH_LINES] = {&health->collector.course, &health->safepoints.course,
                                                  &health->heap_course, &health->cpu_course};
    bool any = false;
    for (enum health_line line = 0; line < HEALTH_LINES; line++) {
        struct sentence words = health_sentence(health, line);
        if (!*words.text)
            continue;
        if (!any)
            page_end_line(&text->page);
        any = true;
        course_cell(text, courses[line]);
        page_rest_of_line(&text->page, words.text);
    }
}

static void write_header(struct text *text)
{
    say(text, BOLD, title_sentence(text->report).text);
    page_end_line(&text->page);
    write_findings(text);
    table_of_kinds(text);
    struct sentence operations = operations_sentence(text->report);
    if (*operations.text)
        say(text, BOLD, operations.text);
    write_health(text);
}

static struct figure idle_share(const struct tally *tally, enum side side)
{
    return percent_figure(
        percentage(tally->set_aside[side], tally->set_aside[side] + tally->whole.of[side].value));
}

static void write_idle_share(struct text *text)
{
    const struct tally *tally = text->tally;
    if (!tally->set_aside[NEW] && !tally->set_aside[BASE])
        return;
    page_end_line(&text->page);
    if (tally_compares(tally))
        page_say(
            &text->page, YELLOW,
            "Idle: threads waiting for work have %s of the base's %s time and %s of the new. What follows "
            "is of the rest (--keep-idle counts them).",
            idle_share(tally, BASE).text, shown_kind(tally).text, idle_share(tally, NEW).text);
    else
        page_say(&text->page, YELLOW,
                 "Idle: threads waiting for work have %s of the %s time. What follows is of the other %s "
                 "(--keep-idle counts them).",
                 idle_share(tally, NEW).text, shown_kind(tally).text,
                 weight_figure(text->tally, tally->whole.of[NEW].value).text);
}

static void write_sources(struct text *text)
{
    const struct report *report = text->report;
    SECTION(text, "Sources");
    table_of_groups(text, "source", &report->sources, text->rows);
    bool any_odd = false;
    for (size_t i = 0; i < report->sources.list.count; i++)
        any_odd |= source_is_odd(report, i);
    if (!any_odd && report->sources.list.count > 2)
        page_say(&text->page, PLAIN, "  No source stands out from the rest.");
    if (sources_have_operations(text))
        SECTION(text, "Self %.*s for each operation in each source", SPAN_ARGS(shown_kind(text->tally)));
    else
        SECTION(text, "Self share in each source");
    table_by_source(text);
}

static void write_pools(struct text *text)
{
    if (!text->report->pools.list.count)
        return;
    SECTION(text, "Busiest thread pools");
    table_of_groups(text, "pool", &text->report->pools, text->tally->options->rows ? text->rows : POOL_ROWS);
}

static void write_totals(struct text *text, const char *title)
{
    SECTION(text, "%s by total %.*s%s; (+N) stands for N more frames that only pass through", title,
            SPAN_ARGS(shown_kind(text->tally)), text->report->runtime_is_minor ? ", runtime aside" : "");
    table_of_totals(text);
}

static void write_functions(struct text *text)
{
    const struct report *report = text->report;
    bool compares = tally_compares(text->tally);
    const char *title = compares ? "Changes" : "Top functions";
    bool with_sites = !compares && (report->sites_say_more || report->lasts);
    /* The leaf of a wait is only the call that parks or reads. */
    bool with_self = compares || !(report->lasts || report->leaves_say_little);
    if (with_sites && with_self && !text->tally->options->rows)
        text->rows = ROWS_IN_THREE_TABLES;
    if (compares)
        write_totals(text, title);
    if (with_sites) {
        SECTION(text, "Sites of %.*s: each sample's innermost frame of your own code, else of a library",
                SPAN_ARGS(shown_kind(text->tally)));
        table_of_groups(text, "site", &report->sites, text->rows);
    }
    if (with_self) {
        SECTION(text, "%s by self %.*s", title, SPAN_ARGS(shown_kind(text->tally)));
        table_of_self(text);
    }
    if (!compares)
        write_totals(text, title);
}

static void write_peek(struct text *text)
{
    const struct peek *peek = &text->report->peek;
    SECTION(text, "%s matching function%s: %s of %s%.*s in total, %s self",
            count_figure(peek->matches.count).text, plural(peek->matches.count),
            percent_figure(tally_share(text->tally, peek->total.of[NEW].value, NEW)).text,
            tally_compares(text->tally) ? "the new " : "", SPAN_ARGS(shown_kind(text->tally)),
            percent_figure(tally_share(text->tally, peek->self, NEW)).text);
    table_of_names(text, "function", &peek->matches, text->rows, &text->report->totals.sums);
    SECTION(text, "Callers");
    table_of_names(text, "caller", &peek->callers.order, text->rows, &peek->callers.sums);
    SECTION(text, "Callees");
    table_of_names(text, "callee", &peek->callees.order, text->rows, &peek->callees.sums);
}

static const char *member_noun(const struct hot_set *set)
{
    return set->of_stacks ? "stack" : "function";
}

static void write_hot_set(struct text *text)
{
    const struct hot_set *set = &text->report->hot_set;
    SECTION(text, "Hot set: %s %s%s for the top %s%% of %.*s", count_figure(set->members.count).text,
            member_noun(set), plural(set->members.count), number_figure(set->top_k, 4).text,
            SPAN_ARGS(shown_kind(text->tally)));
    if (set->members.count)
        table_of_hot_set(text);
}

static void write_scaling(struct text *text)
{
    const struct tally *tally = text->tally;
    struct sentence noise = sentence("Those within sampling error are marked as noise.");
    if (tally->runs[NEW])
        noise = sentence(
            "Those within sampling error, or the spread between runs (%u and %u), are marked as noise.",
            tally->runs[BASE], tally->runs[NEW]);
    else if (!report_knows_error(text->report))
        noise = sentence("The input has no counts, so sampling error is not known.");
    page_end_line(&text->page);
    page_say(&text->page, PLAIN, "%s %s",
             tally->operations.of[BASE] ? "By JMH's count of operations: shares and changes are percentages "
                                          "of what one of the base's takes."
             : tally->options->no_scale
                 ? "Not scaled: shares and changes are percentages of the base's total."
                 : "Scaled to a common total: changes are in percentage points of share "
                   "(--no-scale compares weights).",
             noise.text);
}

static void write_verdict(struct text *text)
{
    const struct verdict *verdict = &text->report->verdict;
    struct change whole = verdict->has_rate ? verdict->rate : verdict->whole;
    say(text,
        !text->tally->options->gate ? BOLD
        : verdict->exceeded         ? RED
                                    : GREEN,
        verdict_sentence(text->report).text);
    say(text, whole.real && whole.points > 0 ? YELLOW : PLAIN, whole_sentence(text->report).text);
    for (size_t i = 0; i < text->report->grown.count; i++)
        say(text, YELLOW,
            sentence("%s%s", growth_sentence(text->report, &text->report->grown.items[i]).text,
                     i + 1 == text->report->grown.count ? " --kind compares another kind." : "")
                .text);
    table_of_causes(text);
    page_end_line(&text->page);
}

void report_write_text(const struct report *report, prof_sink *sink)
{
    const prof_options *options = report->tally.options;
    bool compares = tally_compares(&report->tally);
    struct text text = {report,
                        &report->tally,
                        {sink, options->color, options->width},
                        options->rows ? options->rows : DEFAULT_ROWS};
    if (compares)
        write_verdict(&text);
    write_header(&text);
    write_idle_share(&text);
    if (compares)
        write_scaling(&text);
    if (options->peek)
        write_peek(&text);
    if (report->has_hot_set && !compares)
        write_hot_set(&text);
    if (options->by) {
        SECTION(&text, "%.*s by %.100s", SPAN_ARGS(shown_kind(text.tally)), options->by);
        table_of_groups(&text, options->by, &report->by_label, options->rows ? text.rows : 2 * text.rows);
    }
    if (options->slowest) {
        SECTION(&text, "Slowest events");
        table_of_slowest(&text);
    }
    if (!options->peek && !options->by && !options->slowest && (compares || !report->has_hot_set)) {
        write_pools(&text);
        write_functions(&text);
        if (report->by_source.verdicts)
            write_sources(&text);
    }
    write_notes(&text);
    page_free(&text.page);
}

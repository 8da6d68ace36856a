#include "render/report/text.h"

#include <stdio.h>

enum { DEFAULT_ROWS = 15, POOL_ROWS = 5, MOST_NOTES = 10, FEW_SAMPLES = 1000, LINE_SIZE = 400 };
/* The least share of doubtful stacks that is worth a note: in the kind that is shown, and in any other. */
#define NOTABLE_HERE 0.5
#define NOTABLE_ELSEWHERE 5.0

#define SECTION(text, ...) (page_end_line(&(text)->page), page_say(&(text)->page, BOLD, __VA_ARGS__))

static const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

static void say(struct text *text, enum style style, const char *marked)
{
    page_say(&text->page, style, "%s", sentence_without_marks(marked).text);
}

static void write_header(struct text *text)
{
    say(text, BOLD, title_sentence(text->report).text);
    page_end_line(&text->page);
    table_of_kinds(text);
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

static void explain_odd_source(struct text *text, size_t source)
{
    const struct report *report = text->report;
    const struct source_verdict *verdict = &report->by_source.verdicts[source];
    const struct group *group = &report->sources.items[source];
    struct span name = model_text(text->tally->profile, group->value);
    const struct cell *cells = report->by_source.cells.items + verdict->first_cell, *worst = cells;
    for (size_t i = 1; i < verdict->cell_count; i++)
        worst = cells[i].excess > worst->excess ? &cells[i] : worst;
    if (verdict->odd_functions)
        page_say(&text->page, YELLOW,
                 "- #%zu, %.*s, is unlike the rest: %.*s has %s of it, and %s of the median source.",
                 source + 1, SPAN_ARGS(name), SPAN_ARGS(tally_name(text->tally, worst->name)),
                 percent_figure(percentage(worst->self.value, group->busy.of[NEW].value)).text,
                 percent_figure(report->by_source.medians[worst->name]).text);
    if (verdict->odd_load)
        page_say(&text->page, YELLOW,
                 "- #%zu, %.*s, is unlike the rest: it weighs %s times as much as the median source.",
                 source + 1, SPAN_ARGS(name), number_figure(verdict->load, 1).text);
}

static void write_sources(struct text *text)
{
    const struct report *report = text->report;
    SECTION(text, "Sources");
    table_of_groups(text, "source", &report->sources, text->rows);
    size_t odd = 0;
    for (size_t i = 0; i < report->sources.count; i++)
        if (source_is_odd(report, i) && odd++ < text->rows)
            explain_odd_source(text, i);
    if (!odd && report->sources.count > 2)
        page_say(&text->page, PLAIN, "  No source stands out from the rest.");
    SECTION(text, "Self share in each source");
    table_by_source(text);
}

static void write_pools(struct text *text)
{
    if (!text->report->pools.count)
        return;
    SECTION(text, "Busiest thread pools");
    table_of_groups(text, "pool", &text->report->pools, text->tally->options->rows ? text->rows : POOL_ROWS);
}

static void write_totals(struct text *text, const char *title)
{
    SECTION(text, "%s by total %.*s; (+N) stands for N more frames that only pass through", title,
            SPAN_ARGS(shown_kind(text->tally)));
    table_of_totals(text);
}

static void write_functions(struct text *text)
{
    const char *title = tally_compares(text->tally) ? "Changes" : "Top functions";
    bool totals_first = tally_compares(text->tally);
    if (totals_first)
        write_totals(text, title);
    SECTION(text, "%s by self %.*s", title, SPAN_ARGS(shown_kind(text->tally)));
    table_of_self(text);
    if (!totals_first)
        write_totals(text, title);
}

static void write_peek(struct text *text)
{
    const struct peek *peek = &text->report->peek;
    int64_t self = 0;
    for (size_t i = 0; i < peek->matches.count; i++)
        self += text->tally->self.items[peek->matches.items[i]].of[NEW].value;
    SECTION(text, "%s matching function%s: %s of %s%.*s in total, %s self",
            count_figure(peek->matches.count).text, plural(peek->matches.count),
            percent_figure(tally_share(text->tally, peek->total.of[NEW].value, NEW)).text,
            tally_compares(text->tally) ? "the new " : "", SPAN_ARGS(shown_kind(text->tally)),
            percent_figure(tally_share(text->tally, self, NEW)).text);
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
             tally->options->no_scale ? "Not scaled: shares and changes are percentages of the base's total."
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
    table_of_causes(text);
    page_end_line(&text->page);
}

/* The heading comes with the first note. */
static struct page *note(struct text *text, size_t *notes)
{
    if (!(*notes)++)
        SECTION(text, "How far to trust this");
    return &text->page;
}

static void note_doubt(struct text *text, enum doubt doubt, size_t *notes)
{
    const prof_profile *profile = text->tally->profile;
    char shares[LINE_SIZE] = "", part[LINE_SIZE];
    for (size_t i = 0; i < profile->kinds.count; i++) {
        const struct kind *kind = profile->kinds.items[i];
        double share = text->report->doubts[i].shares[doubt];
        snprintf(part, sizeof part, "%s of %.*s", percent_figure(share).text,
                 SPAN_ARGS(model_text(profile, kind->name)));
        if (share >= (kind == text->tally->weight.kind ? NOTABLE_HERE : NOTABLE_ELSEWHERE))
            list_append(shares, sizeof shares, span_of(part));
    }
    if (*shares)
        page_say(note(text, notes), PLAIN, "- %s%s: %s. %s", doubt_texts[doubt].stacks,
                 tally_compares(text->tally) ? ", on the worse side" : "", shares, doubt_texts[doubt].remedy);
}

static bool has_few_samples(struct amount whole)
{
    return (double)whole.value * (double)whole.value < FEW_SAMPLES * whole.variance;
}

static void note_sample_size(struct text *text, size_t *notes)
{
    struct amounts wholes = text->tally->whole, tenths;
    if (!has_few_samples(wholes.of[NEW]) && !has_few_samples(wholes.of[BASE]))
        return;
    /* A single profile is held against the exact truth. */
    if (!tally_compares(text->tally))
        wholes.of[BASE].value = 10;
    for (int side = NEW; side < SIDES; side++)
        tenths.of[side] = (struct amount){wholes.of[side].value / 10, wholes.of[side].variance / 10};
    page_say(note(text, notes), PLAIN,
             "- Few samples: chance alone can move a share of 10%% by %s points. Record for longer, or "
             "sample more often.",
             number_figure(change_of_share(&tenths, &wholes).error, 1).text);
}

static void write_notes(struct text *text)
{
    const prof_profile *profile = text->tally->profile;
    size_t notes = 0;
    note_sample_size(text, &notes);
    for (enum doubt doubt = 0; doubt < DOUBTS; doubt++)
        note_doubt(text, doubt, &notes);
    if (text->tally->weight.kind->mixed_rates && text->tally->weight.role == PROF_COUNT &&
        !tally_compares(text->tally))
        page_say(note(text, &notes), PLAIN,
                 "- The inputs were sampled at different rates, so their counts weigh unequally.");
    size_t comments = MIN(profile->comments.count, MAX(text->tally->options->rows, MOST_NOTES));
    for (size_t i = 0; i < comments; i++)
        page_say(note(text, &notes), PLAIN, "- %s", model_text(profile, profile->comments.items[i]).text);
    if (comments < profile->comments.count)
        page_say(&text->page, DIM, "- and %zu more comments", profile->comments.count - comments);
    if (profile->header.skipped)
        page_say(note(text, &notes), PLAIN, "- Kinds left out%s: %s.",
                 tally_compares(text->tally) && !text->tally->options->kinds
                     ? ", since only one side has them"
                     : "",
                 model_text(profile, profile->header.skipped).text);
    if (profile->header.other_events)
        page_say(note(text, &notes), PLAIN,
                 "- Events left out, since they are no samples (GC, compiler, settings and so on): %s.",
                 count_figure(profile->header.other_events).text);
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
    if (!options->peek && (compares || !report->has_hot_set)) {
        write_pools(&text);
        write_functions(&text);
        if (report->by_source.verdicts)
            write_sources(&text);
    }
    write_notes(&text);
    page_free(&text.page);
}

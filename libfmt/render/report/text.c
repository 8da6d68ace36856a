#include "render/report/text.h"

#include <stdio.h>
#include <time.h>

enum { DEFAULT_ROWS = 15, POOL_ROWS = 5, MOST_NOTES = 10, FEW_SAMPLES = 1000, LINE_SIZE = 400 };
/* The least share of doubtful stacks that is worth a note: in the kind that is shown, and in any other. */
#define NOTABLE_HERE 0.5
#define NOTABLE_ELSEWHERE 5.0

#define SECTION(text, ...) (page_end_line(&(text)->page), page_say(&(text)->page, BOLD, __VA_ARGS__))

static struct span kind_name(const struct text *text)
{
    return model_text(text->tally->profile, text->tally->weight.kind->name);
}

static const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

static void add_time_span(char line[LINE_SIZE], const struct header *header, bool with_duration)
{
    enum { SECOND = 1000000000, DAY = 86400 };
    /* An earlier start is no date: perf and V8 count from boot. */
    enum { YEAR_2000 = 946684800 };
    char part[LINE_SIZE] = "", figure[HUMAN_SIZE];
    time_t start = header->start / SECOND, end = header->end / SECOND;
    struct tm fields;
    size_t length =
        start >= YEAR_2000 && gmtime_r(&start, &fields) ? strftime(part, sizeof part, "%F %T", &fields) : 0;
    if (length && end > start && gmtime_r(&end, &fields))
        length += strftime(part + length, sizeof part - length,
                           start / DAY == end / DAY ? " to %T" : " to %F %T", &fields);
    if (length)
        list_append(line, LINE_SIZE, (struct span){part, (size_t)(stpcpy(part + length, " UTC") - part)});
    if (header->duration > 0 && with_duration) {
        snprintf(part, sizeof part, "%s%s",
                 unit_format(figure, (double)header->duration, (struct unit){UNIT_TIME, 1}),
                 header->inputs > 1 ? " in all" : "");
        list_append(line, LINE_SIZE, span_of(part));
    }
}

static void write_header(struct text *text)
{
    const prof_profile *profile = text->tally->profile;
    const struct header *header = &profile->header;
    bool compares = tally_compares(text->tally);
    struct span producer =
        header->producer || compares ? model_text(profile, header->producer) : span_of(profile->format);
    char line[LINE_SIZE] = "";
    if (compares)
        strcpy(line, "Comparison");
    else if (header->inputs > 1)
        snprintf(line, sizeof line, "%u inputs", header->inputs);
    if (producer.length)
        list_append(line, sizeof line, (struct span){producer.text, MIN(producer.length, LINE_SIZE / 2)});
    add_time_span(line, header, !compares);
    page_say(&text->page, BOLD, "%s", *line ? line : "Profile");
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
            "Idle: threads waiting for work have %s of the base's wall time and %s of the new. What follows "
            "is of the rest (--keep-idle counts them).",
            idle_share(tally, BASE).text, idle_share(tally, NEW).text);
    else
        page_say(&text->page, YELLOW,
                 "Idle: threads waiting for work have %s of the wall time. What follows is of the other %s "
                 "(--keep-idle counts them).",
                 idle_share(tally, NEW).text, weight_figure(text, tally->whole.of[NEW].value).text);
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

static double real_gain(const struct text *text, const struct amounts *amounts)
{
    struct change change = tally_change(text->tally, amounts);
    return change.real ? MAX(change.points, 0) : 0;
}

/*
 * A function that got slower by calling a shared helper more often changes no self share. Returns the one
 * that gained most in total, if self gains explain less than half of that; else NO_ID.
 */
static prof_id gainer_through_callees(const struct text *text)
{
    const struct report *report = text->report;
    if (!tally_compares(text->tally))
        return NO_ID;
    double self_gains = 0;
    for (size_t i = 0; i < report->by_self.count; i++)
        self_gains += real_gain(text, &text->tally->self.items[report->by_self.items[i]]);
    for (size_t i = 0; i < report->totals.order.count; i++) {
        prof_id name = report->totals.order.items[i];
        if (report->folded[name] != FOLDED_AWAY && !span_is(tally_name(text->tally, name), TRUNCATED_NAME))
            return real_gain(text, &report->totals.sums.items[name]) > 2 * self_gains ? name : NO_ID;
    }
    return NO_ID;
}

static void write_totals(struct text *text, const char *title)
{
    SECTION(text, "%s by total %.*s; (+N) stands for N callers that only pass through", title,
            SPAN_ARGS(kind_name(text)));
    table_of_totals(text);
}

static void write_functions(struct text *text)
{
    const char *title = tally_compares(text->tally) ? "Changes" : "Top functions";
    bool totals_first = gainer_through_callees(text) != NO_ID;
    if (totals_first)
        write_totals(text, title);
    SECTION(text, "%s by self %.*s", title, SPAN_ARGS(kind_name(text)));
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
            tally_compares(text->tally) ? "the new " : "", SPAN_ARGS(kind_name(text)),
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
            SPAN_ARGS(kind_name(text)));
    if (set->members.count)
        table_of_hot_set(text);
}

static void write_scaling(struct text *text)
{
    const struct tally *tally = text->tally;
    bool changed = false;
    for (size_t name = 0; name < text->report->totals.sums.count; name++)
        changed |= tally_change(tally, &tally->self.items[name]).real ||
                   tally_change(tally, &text->report->totals.sums.items[name]).real;
    page_end_line(&text->page);
    page_say(&text->page, PLAIN, "%s %s",
             tally->options->no_scale ? "Not scaled: shares and changes are percentages of the base's total."
                                      : "Scaled to a common total: changes are in percentage points of share "
                                        "(--no-scale compares weights).",
             report_knows_error(text->report) ? "Those within sampling error are marked as noise."
                                              : "The input has no counts, so sampling error is not known.");
    if (!changed)
        page_say(&text->page, GREEN, "No function changed%s.",
                 report_knows_error(text->report) ? " beyond sampling error" : "");
}

static void write_gate(struct text *text)
{
    const struct hot_set *set = &text->report->hot_set;
    const prof_options *options = text->tally->options;
    char verdict[LINE_SIZE] = "";
    if (options->gate)
        snprintf(verdict, sizeof verdict, ", %s the limit of %s%%", set->exceeded ? "over" : "within",
                 number_figure(options->max_change, 4).text);
    page_end_line(&text->page);
    page_say(&text->page,
             !options->gate  ? BOLD
             : set->exceeded ? RED
                             : GREEN,
             "The hot set changed by %s%s", percent_figure(set->change).text, verdict);
    page_say(&text->page, PLAIN, "  Of the %s %s%s in the top %s%%, %s %s.",
             count_figure(set->members.count).text, member_noun(set), plural(set->members.count),
             number_figure(set->top_k, 4).text,
             set->counted.count ? count_figure(set->counted.count).text : "none",
             options->change_rule == PROF_CHANGE_ART ? "came into it" : "gained beyond sampling error");
    if (set->counted.count && (options->gate || options->top_k != 0))
        table_of_names(text, member_noun(set), &set->counted, options->rows ? text->rows : SIZE_MAX,
                       set->sums);
    prof_id gainer = set->of_stacks || set->exceeded ? NO_ID : gainer_through_callees(text);
    double gain = gainer == NO_ID ? 0 : real_gain(text, &text->report->totals.sums.items[gainer]);
    if (options->gate && gain > options->max_change)
        page_say(&text->page, YELLOW,
                 "But %.*s gained %s points in total, which self shares do not show. With --depth 3 the gate "
                 "tells apart the callers of a shared function.",
                 SPAN_ARGS(tally_name(text->tally, gainer)), number_figure(gain, 1).text);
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
    if (compares)
        write_gate(&text);
    page_free(&text.page);
}

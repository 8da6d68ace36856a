/* The last section of the text report: how far to trust it. */
#include <stdio.h>

#include "render/report/text.h"

enum { MOST_NOTES = 10, LINE_SIZE = 400 };
/* The least share of doubtful stacks that is worth a note: in the kind that is shown, and in any other. */
#define NOTABLE_HERE 0.5
#define NOTABLE_ELSEWHERE 5.0

static const struct {
    const char *stacks, *remedy;
} doubt_texts[DOUBTS] = {
    [DOUBT_TRUNCATED] =
        {"Truncated stacks",
         "Their outer callers are missing, so totals are too low. Record deeper stacks: "
         "-XX:FlightRecorderOptions:stackdepth=N for the JDK, jstackdepth=N for async-profiler."},
    [DOUBT_UNKNOWN] = {"Stacks that are empty or have an unknown frame",
                       "The profiler could not walk or name them. Keep frame pointers and symbols; with "
                       "async-profiler, try cstack=vm."},
    [DOUBT_STALE] = {"Stacks with a stale method",
                     "Its class was unloaded before the profiler wrote its name. Record with a shorter "
                     "chunktime, or run with -XX:-ClassUnloading."},
};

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

static void note_totals(struct text *text, size_t *notes)
{
    const struct report *report = text->report;
    const prof_profile *profile = text->tally->profile;
    for (size_t i = 0; i < report->caveats.count; i++) {
        const struct caveat *caveat = &report->caveats.items[i];
        /* The table of kinds shows a missing total, so only the kind that is shown needs the reason. */
        bool is_evident =
            strcmp(caveat->type, "no_total") == 0 && caveat->fact->kind != text->tally->weight.kind->name &&
            !model_find_kind(profile, model_text(profile, caveat->fact->kind))->columns[PROF_TOTAL].present;
        if (caveat->fact->type != FACT_THRESHOLD && !is_evident)
            page_say(note(text, notes), PLAIN, "- %s%s", sentence_without_marks(caveat->text.text).text,
                     caveat->fact->type == FACT_ESTIMATE && !i ? " --raw-weights turns estimates off." : "");
    }
    char bounds[LINE_SIZE] = "";
    for (size_t i = 0; i < report->caveats.count; i++) {
        const struct fact *fact = report->caveats.items[i].fact;
        if (fact->type == FACT_THRESHOLD)
            list_append(bounds, sizeof bounds,
                        span_of(sentence("%.*s %s", SPAN_ARGS(model_text(profile, fact->kind)),
                                         time_figure(fact->values[0]).text)
                                    .text));
    }
    if (*bounds)
        page_say(note(text, notes), PLAIN,
                 "- These totals are lower bounds, since events below a threshold were not recorded: %s.",
                 bounds);
}

void write_notes(struct text *text)
{
    const prof_profile *profile = text->tally->profile;
    size_t notes = 0;
    note_totals(text, &notes);
    if (text->report->error_of_a_tenth > 0 && !text->tally->options->slowest)
        page_say(note(text, &notes), PLAIN,
                 "- Few samples: chance alone can move a share of 10%% by %s points. Record for longer, or "
                 "sample more often.",
                 number_figure(text->report->error_of_a_tenth, 1).text);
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
        page_say(note(text, &notes), PLAIN, "- %s other events are no samples; --events all lists them.",
                 count_figure(profile->header.other_events).text);
}

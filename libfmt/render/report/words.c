#include "render/report/words.h"

#include <stdio.h>

#include "ops/clock.h"

enum { LINE_SIZE = 400 };

struct figure weight_figure(const struct tally *tally, int64_t value)
{
    return column_figure(tally->profile, weight_column(tally->weight), value);
}

static void add_time_span(char line[LINE_SIZE], const prof_profile *profile, bool with_duration)
{
    const struct header *header = &profile->header;
    const size_t date = strlen("YYYY-MM-DD ");
    char start[CLOCK_TEXT_SIZE], end[CLOCK_TEXT_SIZE];
    clock_spell(profile, header->start, start);
    clock_spell(profile, header->end, end);
    bool same_day = !model_has_clock(profile, CLOCK_FROM_BOOT) && strncmp(start, end, date) == 0;
    if (header->start > 0 && header->end > header->start && strcmp(start, end) != 0)
        list_append(line, LINE_SIZE, span_of(sentence("%s to %s", start, end + (same_day ? date : 0)).text));
    else if (header->start > 0)
        list_append(line, LINE_SIZE, span_of(start));
    if (header->duration > 0 && with_duration)
        list_append(
            line, LINE_SIZE,
            span_of(sentence("%s%s", time_figure(header->duration).text, header->inputs > 1 ? " in all" : "")
                        .text));
}

struct sentence title_sentence(const struct report *report)
{
    const prof_profile *profile = report->tally.profile;
    const struct header *header = &profile->header;
    bool compares = tally_compares(&report->tally);
    struct span producer =
        header->producer || compares ? model_text(profile, header->producer) : span_of(profile->format);
    char line[LINE_SIZE] = "";
    if (compares)
        strcpy(line, "Comparison");
    else if (header->inputs > 1)
        snprintf(line, sizeof line, "%u inputs", header->inputs);
    if (producer.length)
        list_append(line, sizeof line, span_of(quoted(producer).text));
    add_time_span(line, profile, !compares);
    return sentence("%s", *line ? line : "Profile");
}

static struct sentence what_gained(const struct report *report)
{
    const struct tally *tally = &report->tally;
    const struct verdict *verdict = &report->verdict;
    struct quoted kind = quoted(shown_kind(tally));
    if (tally->options->change_rule == PROF_CHANGE_ART)
        return sentence("The hot set changed by %s", percent_figure(verdict->change).text);
    if (!verdict->causes.count)
        return sentence("No function's %s %s grew%s", tally->options->no_scale ? "total" : "share of",
                        kind.text, report_knows_error(report) ? " beyond noise" : "");
    struct quoted first = quoted(tally_name(tally, verdict->causes.items[0].name));
    struct figure points = number_figure(verdict->change, 1);
    if (verdict->causes.count == 1)
        return sentence("%s gained %s points of %s", first.text, points.text, kind.text);
    return sentence("%s and %zu more gained %s points of %s", first.text, verdict->causes.count - 1,
                    points.text, kind.text);
}

struct sentence verdict_sentence(const struct report *report)
{
    const prof_options *options = report->tally.options;
    if (!options->gate)
        return sentence("%s.", what_gained(report).text);
    return sentence("%s, %s the limit of %s%%.", what_gained(report).text,
                    report->verdict.exceeded ? "over" : "within", number_figure(options->max_change, 4).text);
}

static struct sentence change_in_words(struct change change)
{
    return sentence("%s%%%s", points_figure(change.points).text,
                    change.real || change.points == 0 ? "" : " (noise)");
}

struct sentence whole_sentence(const struct report *report)
{
    const struct tally *tally = &report->tally;
    const struct verdict *verdict = &report->verdict;
    struct sentence all = sentence("In all, %s went from %s to %s", quoted(shown_kind(tally)).text,
                                   weight_figure(tally, tally->whole.of[BASE].value).text,
                                   weight_figure(tally, tally->whole.of[NEW].value).text);
    if (!tally->whole.of[BASE].value)
        return sentence("%s.", all.text);
    if (!verdict->has_rate)
        return sentence("%s: %s.", all.text, change_in_words(verdict->whole).text);
    return sentence("%s: %s. The sides lasted %s and %s, so for each second it is %s.", all.text,
                    change_in_words(verdict->whole).text, time_figure(verdict->durations[BASE]).text,
                    time_figure(verdict->durations[NEW]).text, change_in_words(verdict->rate).text);
}

const char *change_remark(const struct tally *tally, const struct amounts *sum)
{
    struct change change = tally_change(tally, sum);
    if (!change.real)
        return change.points != 0 ? "noise" : "";
    return !sum->of[BASE].value ? "new" : !sum->of[NEW].value ? "gone" : "";
}

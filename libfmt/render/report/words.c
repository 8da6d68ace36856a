#include "render/report/words.h"

#include <stdio.h>

#include "model/java_names.h"
#include "ops/clock.h"

enum { LINE_SIZE = 400, NOTABLE_PAUSES = 50000000 };

struct figure weight_figure(const struct tally *tally, int64_t value)
{
    return column_figure(tally->profile, weight_column(tally->weight), value);
}

/* A count of samples for each operation would be a tiny number that says nothing. */
static bool suits_operations(const prof_profile *profile, const struct column *column)
{
    return column->present && unit_parse(model_text(profile, column->unit)).dimension != UNIT_OTHER;
}

bool shows_operations(const struct tally *tally, int64_t operations)
{
    return operations && suits_operations(tally->profile, weight_column(tally->weight));
}

struct figure operation_figure(const struct tally *tally, int64_t value, int64_t operations)
{
    return value ? per_operation_figure(tally->profile, weight_column(tally->weight), value, operations)
                 : (struct figure){"-"};
}

int64_t source_operations(const struct report *report, size_t source)
{
    const prof_profile *profile = report->tally.profile;
    return operations_of_source(profile, report->tally.weight.kind,
                                model_text(profile, report->sources.list.items[source].label.text));
}

struct sentence operations_sentence(const struct report *report)
{
    const prof_profile *profile = report->tally.profile;
    char line[LINE_SIZE] = "";
    for (size_t i = 0; !tally_compares(&report->tally) && i < profile->kinds.count; i++) {
        const struct kind *kind = profile->kinds.items[i];
        const struct column *total = &kind->columns[PROF_TOTAL];
        int64_t operations = operations_of(profile, kind).of[NEW];
        if (operations && suits_operations(profile, total))
            list_append(line, sizeof line,
                        span_of(sentence("%s %s", quoted(model_text(profile, kind->name)).text,
                                         per_operation_figure(profile, total, total->sum, operations).text)
                                    .text));
    }
    return *line ? sentence("For each operation, by JMH's result: %s.", line) : (struct sentence){""};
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
    const char *each = tally->operations.of[BASE] ? " for each operation" : "";
    if (!verdict->causes.count)
        return sentence("No function's %s %s%s grew%s", tally->work_ratio ? "total" : "share of", kind.text,
                        each, report_knows_error(report) ? " beyond noise" : "");
    struct quoted first = quoted(tally_name(tally, verdict->causes.items[0].name));
    struct figure points = number_figure(verdict->change, 1);
    if (verdict->causes.count == 1)
        return sentence("%s gained %s points of %s%s", first.text, points.text, kind.text, each);
    return sentence("%s and %zu more gained %s points of %s%s", first.text, verdict->causes.count - 1,
                    points.text, kind.text, each);
}

struct sentence verdict_sentence(const struct report *report)
{
    const prof_options *options = report->tally.options;
    if (!options->gate)
        return sentence("%s.", what_gained(report).text);
    return sentence("%s, %s the limit of %s%s.", what_gained(report).text,
                    report->verdict.exceeded ? "over" : "within", number_figure(options->max_change, 4).text,
                    options->change_rule == PROF_CHANGE_ART ? "%"
                    : options->max_change == 1              ? " point"
                                                            : " points");
}

static struct sentence change_in_words(struct change change)
{
    return sentence("%s%%%s", points_figure(change.points).text,
                    change.real || change.points == 0 ? "" : " (noise)");
}

/* Has no end. Unless the base is 0, the caller adds the change where the sums are not for each operation. */
static struct sentence went_sentence(const prof_profile *profile, struct weight weight, const char *opening,
                                     const char *verb, const int64_t sums[SIDES],
                                     const int64_t operations[SIDES])
{
    const struct column *column = weight_column(weight);
    bool for_each = operations[BASE] && suits_operations(profile, column);
    struct sentence went = sentence(
        "%s, %s %s from %s to %s", opening, quoted(model_text(profile, weight.kind->name)).text, verb,
        per_operation_figure(profile, column, sums[BASE], for_each ? operations[BASE] : 1).text,
        per_operation_figure(profile, column, sums[NEW], for_each ? operations[NEW] : 1).text);
    if (for_each)
        return sentence("%s for each operation", went.text);
    return operations[BASE] && sums[BASE] ? sentence("%s; for each operation", went.text) : went;
}

struct sentence whole_sentence(const struct report *report)
{
    const struct tally *tally = &report->tally;
    const struct verdict *verdict = &report->verdict;
    const int64_t *operations = tally->operations.of;
    struct sentence all =
        went_sentence(tally->profile, tally->weight, "In all", "went",
                      (int64_t[]){tally->whole.of[NEW].value, tally->whole.of[BASE].value}, operations);
    if (!tally->whole.of[BASE].value)
        return sentence("%s.", all.text);
    if (!verdict->has_rate)
        return sentence("%s: %s.", all.text, change_in_words(verdict->whole).text);
    return sentence("%s: %s. The sides lasted %s and %s, so for each second it is %s.", all.text,
                    change_in_words(verdict->whole).text, time_figure(verdict->durations[BASE]).text,
                    time_figure(verdict->durations[NEW]).text, change_in_words(verdict->rate).text);
}

struct sentence growth_sentence(const struct report *report, const struct growth *growth)
{
    const prof_profile *profile = report->tally.profile;
    struct operations operations = operations_of(profile, growth->weight.kind);
    const int64_t *sums = growth->sums;
    if (!operations.of[BASE] || !sums[BASE] || suits_operations(profile, weight_column(growth->weight)))
        return sentence("%s.",
                        went_sentence(profile, growth->weight, "Also", "grew", sums, operations.of).text);
    /* The sums are shown as they are, and may well have fallen. */
    double factor =
        (double)sums[NEW] / (double)sums[BASE] * (double)operations.of[BASE] / (double)operations.of[NEW];
    return sentence("%s: %s%%.",
                    went_sentence(profile, growth->weight, "Also", "went", sums, operations.of).text,
                    points_figure(100 * (factor - 1)).text);
}

const char *change_remark(const struct tally *tally, const struct amounts *sum)
{
    struct change change = tally_change(tally, sum);
    if (!change.real)
        return change.points != 0 ? "noise" : "";
    return !sum->of[BASE].value ? "new" : !sum->of[NEW].value ? "gone" : "";
}

static struct sentence pause_sentence(const char *name, const struct pauses *pauses)
{
    if (!pauses->count)
        return (struct sentence){""};
    return sentence("%s: %s, %s in all, the longest %s", name, count_figure((uint64_t)pauses->count).text,
                    time_figure(pauses->sum).text, time_figure(pauses->longest).text);
}

static struct sentence cpu_sentence(const struct health *health)
{
    char line[LINE_SIZE] = "";
    if (health->process_cpu)
        list_append(line, sizeof line, span_of(time_figure(health->process_cpu).text));
    if (health->process_load > 0)
        list_append(line, sizeof line,
                    span_of(sentence("%s of %s CPUs (machine %s)", percent_figure(health->process_load).text,
                                     health->cpus ? count_figure((uint64_t)health->cpus).text : "the",
                                     percent_figure(health->machine_load).text)
                                .text));
    if (health->sampled_cpu > 0)
        list_append(
            line, sizeof line,
            span_of(sentence("samples cover %s",
                             percent_figure(percentage(health->sampled_cpu, health->process_cpu)).text)
                        .text));
    return *line ? sentence("CPU: %s", line) : (struct sentence){""};
}

struct sentence health_sentence(const struct health *health, enum health_line line)
{
    if (line == GC_PAUSES)
        return pause_sentence("GC pauses", &health->collector);
    /* Starting and stopping a recording takes a few short ones. */
    if (line == OTHER_PAUSES && health->safepoints.sum >= NOTABLE_PAUSES)
        return pause_sentence("Other pauses", &health->safepoints);
    if (line == HEAP && health->last_heap)
        return sentence("Heap after GC: from %s to %s", size_figure(health->first_heap).text,
                        size_figure(health->last_heap).text);
    return line == CPU ? cpu_sentence(health) : (struct sentence){""};
}

bool counts_from_start(const struct report *report)
{
    const prof_profile *profile = report->tally.profile;
    return profile->header.start > 0 && !report->tally.options->from && !tally_compares(&report->tally);
}

struct sentence moment_in_words(const struct report *report, int64_t time)
{
    const prof_profile *profile = report->tally.profile;
    char clock[CLOCK_TEXT_SIZE];
    if (counts_from_start(report) && time >= profile->header.start)
        return sentence("%ss", number_figure((double)(time - profile->header.start) / 1e9, 3).text);
    return sentence("%s", clock_spell(profile, time, clock));
}

static struct quoted label_in_words(const prof_profile *profile, const prof_label *label, bool shorten_class)
{
    char digits[DECIMAL_SIZE];
    struct span value = model_label_value(profile, label, digits);
    bool shorten = shorten_class && span_is(model_text(profile, label->key), LABEL_CLASS);
    return quoted(span_from(value, shorten ? java_package_length(value) : 0));
}

struct sentence site_name(const struct tally *tally, prof_id site, const prof_label *detail)
{
    struct quoted name = quoted(site ? tally_name(tally, site) : span_of(NO_STACK_NAME));
    return detail ? sentence("%s  %s", name.text, label_in_words(tally->profile, detail, true).text)
                  : sentence("%s", name.text);
}

struct sentence group_name(const struct report *report, const struct groups *groups,
                           const struct group *group)
{
    if (groups == &report->sites)
        return site_name(&report->tally, group->site, group->label.key ? &group->label : NULL);
    return sentence("%s", group->label.key ? label_in_words(report->tally.profile, &group->label, false).text
                                           : quoted(span_of("[none]")).text);
}

/* The command that shows more about a finding. */
#include <inttypes.h>

#include "render/report/words.h"

enum { MILLISECOND = 1000000 };

/* Text goes into a command only if it means the same to a shell, and as a pattern. NULL is plain. */
static bool is_plain(const char *text)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_./:@-";
    return !text || (strlen(text) < sizeof(struct quoted) && !text[strspn(text, plain)]);
}

/* Rounded outwards. A merge's inputs may start at different times, so it gets Unix milliseconds. */
static struct sentence span_flags(const struct report *report, const struct finding *finding)
{
    const struct header *header = &report->tally.profile->header;
    const prof_options *options = report->tally.options;
    const int64_t tenth = INT64_C(100) * MILLISECOND;
    if (!finding->from && is_plain(options->from) && is_plain(options->to))
        return sentence("%s%s%s%s", options->from ? " --from " : "", options->from ? options->from : "",
                        options->to ? " --to " : "", options->to ? options->to : "");
    int64_t from = finding->from ? finding->from : header->start,
            to = finding->from ? finding->to : header->end;
    if (!counts_from_start(report) || header->inputs > 1)
        return sentence(" --from %" PRId64 " --to %" PRId64, from / MILLISECOND, to / MILLISECOND + 1);
    int64_t first = (from - header->start) / tenth, last = (to - header->start) / tenth + 1;
    return sentence(" --from %ss --to %ss", number_figure((double)first / 10, 1).text,
                    number_figure((double)last / 10, 1).text);
}

static struct sentence flags_for_source(const char *name)
{
    return is_plain(name) ? sentence("--where source=%s", name) : sentence("--by source");
}

/* The kind and the label are words of our own here, so they need no quotes. */
static struct sentence flags_for_samples(const struct report *report, const struct finding *finding)
{
    const struct tally *tally = &report->tally;
    bool is_shown = tally->options->kinds && span_is(shown_kind(tally), finding->kind) &&
                    (!finding->label || tally->options->by);
    if (is_shown)
        return sentence("--%s %s", finding->kind, report->lasts ? "--slowest 10" : "--lines");
    return sentence("--%s%s%s", finding->kind, finding->label ? " --by " : "",
                    finding->label ? finding->label : "");
}

/* Only the frames above the call say who asked for a collection, and only CSV keeps the lines of a dump. */
static struct sentence flags_for_events(const char *type)
{
    return sentence("--events %s%s", type,
                    strcmp(type, EVENT_OF_SYSTEM_GC) == 0     ? " --depth 3"
                    : strcmp(type, EVENT_OF_THREAD_DUMP) == 0 ? " -o csv"
                                                              : "");
}

struct sentence finding_command(const struct report *report, const struct finding *finding)
{
    const struct tally *tally = &report->tally;
    const char *command = tally->options->command ? tally->options->command : "prof-convert INPUT";
    struct sentence flags;
    if (strcmp(finding->type, "source") == 0)
        flags = flags_for_source(model_text(tally->profile, finding->value).text);
    else if (finding->kind)
        flags = flags_for_samples(report, finding);
    else if (finding->events && strcmp(tally->profile->format, "jfr") == 0)
        flags = flags_for_events(finding->events);
    else
        flags = sentence("%s", "");
    struct sentence span = span_flags(report, finding);
    if (!*flags.text && !finding->from)
        return flags;
    return sentence("%s%s%s%s", command, *flags.text ? " " : "", flags.text, span.text);
}

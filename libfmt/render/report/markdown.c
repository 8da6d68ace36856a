/* The report or the comparison in about 20 lines of Markdown, for a pull request. */
#include "render/report/picker.h"
#include "render/report/words.h"
#include "render/report/writers.h"

enum { DEFAULT_ROWS = 8, MOST_CAVEATS = 3 };

struct writer {
    const struct report *report;
    const struct tally *tally;
    prof_sink *sink;
    size_t rows;
};

static void put(struct writer *writer, const char *text)
{
    sink_text(writer->sink, span_of(text));
}

/* Only in a code span is text safe from links, mentions and HTML. Its fence is longer than any run within. */
static void put_code(struct writer *writer, struct span text, bool in_table)
{
    size_t fence = 1;
    for (size_t at = 0, run = 0; at < text.length; at++) {
        run = text.text[at] == '`' ? run + 1 : 0;
        fence = MAX(fence, run + 1);
    }
    const char *padding = fence > 1 || !text.length ? " " : "";
    for (size_t i = 0; i < fence; i++)
        put(writer, "`");
    put(writer, padding);
    for (size_t at = 0; at < text.length; at++)
        sink_text(writer->sink,
                  in_table && text.text[at] == '|' ? span_of("\\|") : (struct span){text.text + at, 1});
    put(writer, padding);
    for (size_t i = 0; i < fence; i++)
        put(writer, "`");
}

static void put_marked(struct writer *writer, const char *marked, bool in_table)
{
    for (bool is_name = false; *marked; is_name = !is_name) {
        struct span part = {marked, strcspn(marked, (const char[]){NAME_MARK, '\0'})};
        if (is_name)
            put_code(writer, part, in_table);
        else
            sink_text(writer->sink, part);
        marked += part.length + (marked[part.length] != '\0');
    }
}

static void put_line(struct writer *writer, const char *marked)
{
    put_marked(writer, marked, false);
    put(writer, "\n");
}

static void put_row(struct writer *writer, const char *marked)
{
    put_marked(writer, marked, true);
    put(writer, "\n");
}

static struct figure share_figure(const struct tally *tally, const struct amounts *sum, enum side side)
{
    return percent_figure(tally_share(tally, sum->of[side].value, side));
}

static void put_change(struct writer *writer, prof_id name, const struct amounts *sum)
{
    const struct tally *tally = writer->tally;
    const char *remark = change_remark(tally, sum);
    put_row(writer, sentence("| %s%s%s | %s | %s | %s |", points_figure(tally_change(tally, sum).points).text,
                             *remark ? " " : "", remark, share_figure(tally, sum, BASE).text,
                             share_figure(tally, sum, NEW).text, quoted(tally_name(tally, name)).text)
                        .text);
}

static bool is_cause(const struct verdict *verdict, prof_id name)
{
    for (size_t i = 0; i < verdict->causes.count; i++)
        if (verdict->causes.items[i].name == name)
            return true;
    return false;
}

static void write_comparison(struct writer *writer)
{
    const struct report *report = writer->report;
    const struct verdict *verdict = &report->verdict;
    const char *word = !writer->tally->options->gate ? ""
                       : verdict->exceeded           ? "**Failed:** "
                                                     : "**Passed:** ";
    put_line(writer, sentence("%s%s\n", word, verdict_sentence(report).text).text);
    put_line(writer, whole_sentence(report).text);
    for (size_t i = 0; i < report->grown.count; i++)
        put_line(writer, growth_sentence(report, &report->grown.items[i]).text);
    size_t causes = MIN(verdict->causes.count, writer->rows);
    struct picker picker = picker_of(report, &report->totals.order, &report->totals.sums, report->folded,
                                     writer->rows - causes, 0);
    if (causes || picker.gains || picker.losses)
        put(writer, "\n| Change in points | Base | New | Function, with its callees |\n| ---: | ---: | ---: "
                    "| --- |\n");
    for (size_t i = 0; i < causes; i++)
        put_change(writer, verdict->causes.items[i].name,
                   &verdict->sums->items[verdict->causes.items[i].name]);
    for (size_t i = 0; i < report->totals.order.count; i++) {
        prof_id name = report->totals.order.items[i];
        if (picks(&picker, name) && !is_cause(verdict, name))
            put_change(writer, name, &report->totals.sums.items[name]);
    }
}

static void write_groups(struct writer *writer, const struct groups *groups, const char *noun)
{
    const struct tally *tally = writer->tally;
    put_row(
        writer,
        sentence("\n| %s | Share | %s |\n| ---: | ---: | --- |", quoted(shown_kind(tally)).text, noun).text);
    for (size_t i = 0; i < MIN(groups->list.count, writer->rows) && groups->list.items[i].busy.of[NEW].value;
         i++) {
        const struct group *group = &groups->list.items[i];
        put_row(writer, sentence("| %s | %s | %s |", weight_figure(tally, group->busy.of[NEW].value).text,
                                 share_figure(tally, &group->busy, NEW).text,
                                 group_name(writer->report, groups, group).text)
                            .text);
    }
}

static void write_profile(struct writer *writer)
{
    const struct report *report = writer->report;
    const char *by = writer->tally->options->by;
    for (size_t i = 0; i < report->findings.count; i++)
        put_line(writer, sentence("%zu. %s", i + 1, report->findings.items[i].text.text).text);
    put(writer, report->findings.count ? "\n" : report->searched_all ? "Nothing stands out.\n\n" : "");
    put_line(writer, sentence("%s.", title_sentence(report).text).text);
    struct sentence operations = operations_sentence(report);
    if (*operations.text)
        put_line(writer, operations.text);
    for (enum health_line line = 0; line < HEALTH_LINES; line++) {
        struct sentence health = health_sentence(&report->health, line);
        if (*health.text)
            put_line(writer, sentence("- %s", health.text).text);
    }
    if (!writer->tally->whole.of[NEW].value) {
        put(writer, "\nThere are no samples of work to show.\n");
        return;
    }
    write_groups(writer, by ? &report->by_label : &report->sites,
                 by ? quoted(span_of(by)).text : "Where in the program");
}

void report_write_markdown(const struct report *report, prof_sink *sink)
{
    const struct tally *tally = &report->tally;
    struct writer writer = {report, tally, sink, tally->options->rows ? tally->options->rows : DEFAULT_ROWS};
    (tally_compares(tally) ? write_comparison : write_profile)(&writer);
    for (size_t i = 0, shown = 0; i < report->caveats.count && shown < MOST_CAVEATS; i++) {
        if (report->caveats.items[i].fact->kind != tally->weight.kind->name)
            continue;
        put(&writer, shown++ ? "" : "\n");
        put_line(&writer, report->caveats.items[i].text.text);
    }
}

/* What the report concludes, for the page's header. */
#include <math.h>

#include "analysis/runs.h"
#include "render/page/page.h"
#include "render/report/words.h"

static void write_sentence(struct json_writer *json, struct sentence marked)
{
    struct sentence plain = sentence_without_marks(marked.text);
    json_put_string(json, "text", span_of(plain.text));
}

static void write_verdict(struct json_writer *json, const struct report *report)
{
    json_open_object(json, NULL);
    json_put_string(json, "type", span_of("verdict"));
    write_sentence(json, verdict_sentence(report));
    if (report->verdict.causes.count)
        json_put_string(json, "name", tally_name(&report->tally, report->verdict.causes.items[0].name));
    json_close_object(json);
    json_open_object(json, NULL);
    json_put_string(json, "type", span_of("whole"));
    write_sentence(json, whole_sentence(report));
    json_close_object(json);
}

static void write_finding(struct json_writer *json, const struct page *page, const struct finding *finding)
{
    json_open_object(json, NULL);
    json_put_string(json, "type", span_of(finding->type));
    write_sentence(json, finding->text);
    if (finding->kind)
        json_put_string(json, "kind", span_of(finding->kind));
    if (finding->from && page->timeline.slices) {
        json_put_real(json, "from", floor(timeline_millis(&page->timeline, finding->from)), 0);
        json_put_real(json, "to", ceil(timeline_millis(&page->timeline, finding->to)), 0);
    }
    if (finding->function)
        json_put_string(json, "name", tally_name(&page->report.tally, finding->function));
    if (finding->label) {
        json_put_string(json, "label", span_of(finding->label));
        json_put_string(json, "value", model_text(page->profile, finding->value));
    }
    json_close_object(json);
}

static void write_caveats(struct json_writer *json, const struct page *page)
{
    json_open_array(json, "caveats");
    for (size_t i = 0; i < page->report.caveats.count; i++) {
        const struct caveat *caveat = &page->report.caveats.items[i];
        json_open_object(json, NULL);
        json_put_string(json, "kind", model_text(page->profile, caveat->fact->kind));
        json_put_string(json, "type", span_of(caveat->type));
        write_sentence(json, caveat->text);
        json_close_object(json);
    }
    json_close_array(json);
}

void page_write_findings(struct json_writer *json, const struct page *page)
{
    const struct report *report = &page->report;
    json_open_array(json, "findings");
    if (tally_compares(&report->tally))
        write_verdict(json, report);
    for (size_t i = 0; i < report->findings.count; i++)
        write_finding(json, page, &report->findings.items[i]);
    json_close_array(json);
    write_caveats(json, page);
    json_open_array(json, "oddSources");
    for (size_t i = 0; report->by_source.verdicts && i < report->sources.list.count; i++)
        if (source_is_odd(report, i))
            json_put_string(json, NULL, model_text(page->profile, report->sources.list.items[i].label.text));
    json_close_array(json);
}

static void write_deviations(struct json_writer *json, const char *key, const amounts_vec *sums,
                             const id_vec *names)
{
    json_open_array(json, key);
    json_put_integer(json, NULL, 0);
    for (size_t i = 0; i < names->count; i++)
        json_put_real(json, NULL,
                      names->items[i] < sums->count ? sqrt(sums->items[names->items[i]].spread) : 0, 9);
    json_close_array(json);
}

static void write_noise_of(struct json_writer *json, const struct page *page, struct weight weight,
                           const id_vec *names)
{
    prof_options options = page->for_analysis;
    options.value = model_text(page->profile, weight_column(weight)->name).text;
    struct tally tally;
    amounts_vec totals = {0};
    if (tally_begin_sums(&tally, page->job, page->profile, &options, false) &&
        tally_totals(&tally, &totals) && runs_measure_spread(&tally, &totals)) {
        json_open_object(json, NULL);
        json_put_string(json, "column", span_of(options.value));
        write_deviations(json, "self", &tally.self, names);
        write_deviations(json, "total", &totals, names);
        json_close_object(json);
    }
    vec_free(&totals);
    tally_free(&tally);
}

/* Where a side of a comparison is several runs: how far each function's change varies between them. */
void page_write_run_noise(struct json_writer *json, const struct page *page, const id_vec *names)
{
    const prof_profile *profile = page->profile;
    bool has_runs = tally_compares(&page->report.tally) && profile->header.inputs > SIDES;
    json_open_array(json, "runNoise");
    for (size_t i = 0; has_runs && i < profile->kinds.count; i++)
        for (int role = PROF_COUNT; role <= PROF_TOTAL; role++)
            if (profile->kinds.items[i]->columns[role].present && job_ok(page->job))
                write_noise_of(json, page, (struct weight){profile->kinds.items[i], role}, names);
    json_close_array(json);
}

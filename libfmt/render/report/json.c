/* The report as JSON; docs/report.md has the layout. Each record is one line, for grep and diff. */
#include <math.h>

#include "io/json_write.h"
#include "render/report/words.h"
#include "render/report/writers.h"

enum {
    LAYOUT_VERSION = 1,
    PERCENT_PLACES = 4,
    SECONDS = 9 /* the scale of nanoseconds */,
    FUNCTIONS_OF_A_SOURCE = 10
};

struct writer {
    const struct report *report;
    const struct tally *tally;
    struct json_writer json;
};

static void real(struct writer *writer, const char *key, double value)
{
    json_put_real(&writer->json, key, value, PERCENT_PLACES);
}

static void weight(struct writer *writer, const char *key, int64_t value)
{
    json_put_decimal(&writer->json, key, value, weight_column(writer->tally->weight)->scale);
}

static void profile_string(struct writer *writer, const char *key, prof_id text)
{
    if (text)
        json_put_string(&writer->json, key, model_text(writer->tally->profile, text));
    else
        json_put_null(&writer->json, key);
}

static void number_or_null(struct writer *writer, const char *key, int64_t value, unsigned scale)
{
    if (value)
        json_put_decimal(&writer->json, key, value, scale);
    else
        json_put_null(&writer->json, key);
}

static void write_amounts(struct writer *writer, const char *key, const struct amounts *amounts)
{
    const struct tally *tally = writer->tally;
    json_open_object(&writer->json, key);
    weight(writer, "value", amounts->of[NEW].value);
    real(writer, "share", tally_share(tally, amounts->of[NEW].value, NEW));
    if (tally_compares(tally)) {
        struct change change = tally_change(tally, amounts);
        weight(writer, "base_value", amounts->of[BASE].value);
        real(writer, "base_share", tally_share(tally, amounts->of[BASE].value, BASE));
        real(writer, "change", change.points);
        real(writer, "error", change.error);
        json_put_boolean(&writer->json, "noise", !change.real);
    }
    json_close_object(&writer->json);
}

static size_t row_limit(const struct writer *writer, size_t count)
{
    return writer->tally->options->rows ? MIN(count, writer->tally->options->rows) : count;
}

static void write_list(struct writer *writer, const char *key, const id_vec *names, size_t count,
                       const char *sum_key, const amounts_vec *sums)
{
    json_open_array(&writer->json, key);
    for (size_t i = 0; i < count; i++) {
        json_open_object(&writer->json, NULL);
        json_put_string(&writer->json, "name", tally_name(writer->tally, names->items[i]));
        write_amounts(writer, sum_key, &sums->items[names->items[i]]);
        json_close_object(&writer->json);
    }
    json_close_array(&writer->json);
}

static void write_header(struct writer *writer)
{
    const prof_profile *profile = writer->tally->profile;
    const struct header *header = &profile->header;
    json_put_decimal(&writer->json, "version", LAYOUT_VERSION, 0);
    profile_string(writer, "producer", header->producer);
    json_put_decimal(&writer->json, "inputs", header->inputs, 0);
    number_or_null(writer, "start", header->start, SECONDS);
    number_or_null(writer, "end", header->end, SECONDS);
    number_or_null(writer, "duration", header->duration, SECONDS);
    json_put_decimal(&writer->json, "other_events", (int64_t)MIN(header->other_events, INT64_MAX), 0);
    json_open_array(&writer->json, "skipped_kinds");
    const char *skipped = model_text(profile, header->skipped).text;
    for (struct span name; list_next(&skipped, &name);)
        json_put_string(&writer->json, NULL, name);
    json_close_array(&writer->json);
    json_open_array(&writer->json, "comments");
    for (size_t i = 0; i < profile->comments.count; i++)
        json_put_string(&writer->json, NULL, model_text(profile, profile->comments.items[i]));
    json_close_array(&writer->json);
}

static void write_column(struct writer *writer, const char *key, struct weight which)
{
    const struct column *column = weight_column(which);
    if (!column->present) {
        json_put_null(&writer->json, key);
        return;
    }
    int64_t sums[SIDES];
    report_sum_column(writer->report, which, sums);
    json_open_object(&writer->json, key);
    profile_string(writer, "column", column->name);
    profile_string(writer, "unit", column->unit);
    json_put_decimal(&writer->json, "value", sums[NEW], column->scale);
    if (tally_compares(writer->tally))
        json_put_decimal(&writer->json, "base_value", sums[BASE], column->scale);
    json_close_object(&writer->json);
}

static void write_kinds(struct writer *writer)
{
    static const char *const doubt_keys[DOUBTS] = {"truncated", "unknown", "stale"};
    const prof_profile *profile = writer->tally->profile;
    json_open_array(&writer->json, "kinds");
    for (size_t i = 0; i < profile->kinds.count; i++) {
        const struct kind *kind = profile->kinds.items[i];
        json_open_object(&writer->json, NULL);
        profile_string(writer, "name", kind->name);
        write_column(writer, "count", (struct weight){kind, PROF_COUNT});
        write_column(writer, "total", (struct weight){kind, PROF_TOTAL});
        for (int doubt = 0; doubt < DOUBTS; doubt++)
            real(writer, doubt_keys[doubt], writer->report->doubts[i].shares[doubt]);
        json_close_object(&writer->json);
    }
    json_close_array(&writer->json);
}

static void write_idle(struct writer *writer, const int64_t idle[SIDES])
{
    if (writer->tally->sets_idle_aside)
        weight(writer, "idle", idle[NEW]);
    if (writer->tally->sets_idle_aside && tally_compares(writer->tally))
        weight(writer, "base_idle", idle[BASE]);
}

static void write_change_of_whole(struct writer *writer)
{
    const struct verdict *verdict = &writer->report->verdict;
    real(writer, "change", verdict->whole.points);
    real(writer, "error", verdict->whole.error);
    json_put_boolean(&writer->json, "noise", !verdict->whole.real);
    if (verdict->has_rate)
        real(writer, "change_per_second", verdict->rate.points);
    json_open_array(&writer->json, "grown_kinds");
    for (size_t i = 0; i < writer->report->grown.count; i++)
        profile_string(writer, NULL, writer->report->grown.items[i].weight.kind->name);
    json_close_array(&writer->json);
    json_put_integer(&writer->json, "runs", writer->tally->runs[NEW]);
    json_put_integer(&writer->json, "base_runs", writer->tally->runs[BASE]);
}

static void write_weight(struct writer *writer)
{
    const struct tally *tally = writer->tally;
    json_open_object(&writer->json, "weight");
    profile_string(writer, "kind", tally->weight.kind->name);
    profile_string(writer, "column", weight_column(tally->weight)->name);
    profile_string(writer, "unit", weight_column(tally->weight)->unit);
    weight(writer, "value", tally->whole.of[NEW].value);
    if (tally->operations.of[NEW])
        json_put_integer(&writer->json, "operations", tally->operations.of[NEW]);
    if (tally->operations.of[BASE])
        json_put_integer(&writer->json, "base_operations", tally->operations.of[BASE]);
    if (tally_compares(tally)) {
        weight(writer, "base_value", tally->whole.of[BASE].value);
        json_put_boolean(&writer->json, "scaled", !tally->work_ratio);
        json_put_boolean(&writer->json, "error_known", report_knows_error(writer->report));
        write_change_of_whole(writer);
    }
    write_idle(writer, tally->set_aside);
    json_close_object(&writer->json);
}

static void write_verdict(struct writer *writer, size_t source)
{
    const struct by_source *by_source = &writer->report->by_source;
    const struct source_verdict *verdict = &by_source->verdicts[source];
    size_t rows = writer->tally->options->rows ? writer->tally->options->rows : FUNCTIONS_OF_A_SOURCE;
    json_put_boolean(&writer->json, "odd", verdict->odd_functions || verdict->odd_load);
    real(writer, "excess", verdict->excess);
    real(writer, "load", verdict->load);
    int64_t operations = source_operations(writer->report, source);
    if (operations && !writer->tally->operations.of[NEW])
        json_put_integer(&writer->json, "operations", operations);
    json_open_array(&writer->json, "functions");
    for (size_t i = 0; i < verdict->cell_count; i++) {
        const struct cell *cell = &by_source->cells.items[verdict->first_cell + i];
        if (i >= rows && !(verdict->odd_functions && cell->excess > 0))
            continue;
        json_open_object(&writer->json, NULL);
        json_put_string(&writer->json, "name", tally_name(writer->tally, cell->name));
        weight(writer, "value", cell->self.value);
        real(writer, "share", cell->share);
        real(writer, "median_share", by_source->medians[cell->name]);
        real(writer, "excess", cell->excess);
        json_close_object(&writer->json);
    }
    json_close_array(&writer->json);
}

static void label_value(struct writer *writer, const char *key, const prof_label *label)
{
    char digits[DECIMAL_SIZE];
    if (label && label->key)
        json_put_string(&writer->json, key, model_label_value(writer->tally->profile, label, digits));
    else
        json_put_null(&writer->json, key);
}

static void function_or_null(struct writer *writer, const char *key, prof_id function)
{
    if (function)
        json_put_string(&writer->json, key, tally_name(writer->tally, function));
    else
        json_put_null(&writer->json, key);
}

static void write_groups(struct writer *writer, const char *key, const struct groups *groups)
{
    const struct report *report = writer->report;
    bool is_table = groups == &report->sites || groups == &report->by_label;
    json_open_array(&writer->json, key);
    for (size_t i = 0; i < (is_table ? row_limit(writer, groups->list.count) : groups->list.count); i++) {
        const struct group *group = &groups->list.items[i];
        json_open_object(&writer->json, NULL);
        if (groups == &report->sites)
            function_or_null(writer, "name", group->site);
        label_value(writer, groups == &report->sites ? "detail" : "name", &group->label);
        if (groups == &report->sites)
            json_put_boolean(&writer->json, "own", function_is_own(&writer->tally->own, group->site));
        write_amounts(writer, "total", &group->busy);
        write_idle(writer, group->idle);
        if (is_table && report->lasts) {
            json_put_integer(&writer->json, "count", group->events);
            json_put_integer(&writer->json, "median", group->median);
            json_put_integer(&writer->json, "p99", group->percentile_99);
            json_put_integer(&writer->json, "longest", group->longest);
        }
        if (groups == &report->sources && report->by_source.verdicts)
            write_verdict(writer, i);
        json_close_object(&writer->json);
    }
    json_close_array(&writer->json);
}

static void word_or_null(struct writer *writer, const char *key, const char *word)
{
    if (word && *word)
        json_put_string(&writer->json, key, span_of(word));
    else
        json_put_null(&writer->json, key);
}

static void write_findings(struct writer *writer)
{
    json_open_array(&writer->json, "findings");
    for (size_t i = 0; i < writer->report->findings.count; i++) {
        const struct finding *finding = &writer->report->findings.items[i];
        json_open_object(&writer->json, NULL);
        word_or_null(writer, "type", finding->type);
        word_or_null(writer, "text", sentence_without_marks(finding->text.text).text);
        word_or_null(writer, "command", finding_command(writer->report, finding).text);
        word_or_null(writer, "kind", finding->kind);
        number_or_null(writer, "from", finding->from, SECONDS);
        number_or_null(writer, "to", finding->to, SECONDS);
        function_or_null(writer, "function", finding->function);
        word_or_null(writer, "label", finding->label);
        profile_string(writer, "value", finding->value);
        json_close_object(&writer->json);
    }
    json_close_array(&writer->json);
}

static void write_pauses(struct writer *writer, const char *key, const struct pauses *pauses)
{
    json_open_object(&writer->json, key);
    json_put_integer(&writer->json, "count", pauses->count);
    json_put_integer(&writer->json, "sum", pauses->sum);
    json_put_integer(&writer->json, "longest", pauses->longest);
    json_close_object(&writer->json);
}

static void write_health(struct writer *writer)
{
    const struct health *health = &writer->report->health;
    json_open_object(&writer->json, "health");
    write_pauses(writer, "gc_pauses", &health->collector);
    write_pauses(writer, "other_pauses", &health->safepoints);
    number_or_null(writer, "first_heap", health->first_heap, 0);
    number_or_null(writer, "last_heap", health->last_heap, 0);
    number_or_null(writer, "cpus", health->cpus, 0);
    json_put_real(&writer->json, "process_load", health->process_load > 0 ? health->process_load : NAN,
                  PERCENT_PLACES);
    json_put_real(&writer->json, "machine_load", health->machine_load > 0 ? health->machine_load : NAN,
                  PERCENT_PLACES);
    number_or_null(writer, "process_cpu", health->process_cpu, 0);
    number_or_null(writer, "sampled_cpu", health->sampled_cpu, 0);
    json_close_object(&writer->json);
}

static void write_caveats(struct writer *writer)
{
    json_open_array(&writer->json, "caveats");
    for (size_t i = 0; i < writer->report->caveats.count; i++) {
        const struct caveat *caveat = &writer->report->caveats.items[i];
        json_open_object(&writer->json, NULL);
        word_or_null(writer, "type", caveat->type);
        profile_string(writer, "kind", caveat->fact->kind);
        profile_string(writer, "reason", caveat->fact->subject);
        word_or_null(writer, "text", sentence_without_marks(caveat->text.text).text);
        if (caveat->fact->type == FACT_ESTIMATE) {
            json_put_integer(&writer->json, "raw", caveat->fact->values[0]);
            json_put_integer(&writer->json, "estimate", caveat->fact->values[1]);
        } else if (caveat->fact->type == FACT_THRESHOLD) {
            json_put_integer(&writer->json, "threshold", caveat->fact->values[0]);
        }
        json_close_object(&writer->json);
    }
    json_close_array(&writer->json);
}

static void write_slowest(struct writer *writer)
{
    const prof_profile *profile = writer->tally->profile;
    json_open_array(&writer->json, "slowest");
    for (size_t i = 0; i < writer->report->slowest.count; i++) {
        const struct slow_event *event = &writer->report->slowest.items[i];
        json_open_object(&writer->json, NULL);
        word_or_null(writer, "kind", event->kind_name);
        number_or_null(writer, "time", event->time, SECONDS);
        json_put_integer(&writer->json, "length", event->length);
        label_value(writer, "thread", first_label_of(profile, event->row, THREAD_LABELS));
        function_or_null(writer, "site", writer->tally->own.by_stack[event->row->stack].site);
        label_value(writer, "detail", first_label_of(profile, event->row, DETAIL_LABELS));
        json_close_object(&writer->json);
    }
    json_close_array(&writer->json);
}

static void write_function(struct writer *writer, prof_id name)
{
    const struct report *report = writer->report;
    json_open_object(&writer->json, NULL);
    json_put_string(&writer->json, "name", tally_name(writer->tally, name));
    write_amounts(writer, "self", &writer->tally->self.items[name]);
    write_amounts(writer, "total", &report->totals.sums.items[name]);
    json_put_boolean(&writer->json, "own", function_is_own(&writer->tally->own, name));
    json_put_boolean(&writer->json, "pass_through", report->folded[name] == FOLDED_AWAY);
    json_close_object(&writer->json);
}

/* Those that lead by self weight, then those that lead by total weight and are not yet listed. */
static void write_functions(struct writer *writer)
{
    const struct report *report = writer->report;
    uint8_t *listed = mem_new(writer->json.sink->job, writer->tally->self.count, 1);
    const id_vec *orders[] = {&report->by_self, &report->totals.order};
    json_open_array(&writer->json, "functions");
    for (size_t n = 0; listed && n < COUNT_OF(orders); n++) {
        for (size_t i = 0; i < row_limit(writer, orders[n]->count); i++) {
            prof_id name = orders[n]->items[i];
            if (!listed[name])
                write_function(writer, name);
            listed[name] = true;
        }
    }
    json_close_array(&writer->json);
    mem_free(listed);
}

static void write_peek(struct writer *writer)
{
    const struct peek *peek = &writer->report->peek;
    json_open_object(&writer->json, "peek");
    write_amounts(writer, "total", &peek->total);
    write_list(writer, "matches", &peek->matches, row_limit(writer, peek->matches.count), "total",
               &writer->report->totals.sums);
    write_list(writer, "callers", &peek->callers.order, row_limit(writer, peek->callers.order.count), "total",
               &peek->callers.sums);
    write_list(writer, "callees", &peek->callees.order, row_limit(writer, peek->callees.order.count), "total",
               &peek->callees.sums);
    json_close_object(&writer->json);
}

static void write_causes(struct writer *writer)
{
    const struct verdict *verdict = &writer->report->verdict;
    const amounts_vec *totals = &writer->report->totals.sums;
    json_open_array(&writer->json, "counted");
    for (size_t i = 0; i < verdict->causes.count; i++) {
        prof_id name = verdict->causes.items[i].name;
        json_open_object(&writer->json, NULL);
        json_put_string(&writer->json, "name", tally_name(writer->tally, name));
        real(writer, "change", verdict->causes.items[i].points);
        write_amounts(writer, "self",
                      &(verdict->sums == totals ? &writer->tally->self : verdict->sums)->items[name]);
        if (verdict->sums == totals)
            write_amounts(writer, "total", &totals->items[name]);
        json_close_object(&writer->json);
    }
    json_close_array(&writer->json);
}

static void write_hot_set(struct writer *writer)
{
    const struct hot_set *set = &writer->report->hot_set;
    const prof_options *options = writer->tally->options;
    json_open_object(&writer->json, "hot_set");
    real(writer, "top_k", set->top_k);
    json_put_string(&writer->json, "rule",
                    span_of(options->change_rule == PROF_CHANGE_ART ? "art" : "share"));
    json_put_boolean(&writer->json, "of_stacks", set->of_stacks);
    if (tally_compares(writer->tally)) {
        const struct verdict *verdict = &writer->report->verdict;
        real(writer, "change", verdict->change);
        if (options->gate)
            real(writer, "max_change", options->max_change);
        json_put_boolean(&writer->json, "exceeded", verdict->exceeded);
        write_causes(writer);
    }
    write_list(writer, "members", &set->members, set->members.count, "self", set->sums);
    json_close_object(&writer->json);
}

void report_write_json(const struct report *report, prof_sink *sink)
{
    struct writer writer = {report, &report->tally, json_writer_on(sink, JSON_READABLE)};
    json_open_object(&writer.json, NULL);
    write_header(&writer);
    write_findings(&writer);
    write_health(&writer);
    write_caveats(&writer);
    write_kinds(&writer);
    write_weight(&writer);
    write_groups(&writer, "pools", &report->pools);
    write_groups(&writer, "sources", &report->sources);
    write_groups(&writer, "sites", &report->sites);
    if (report->tally.options->by)
        write_groups(&writer, "by", &report->by_label);
    if (report->tally.options->slowest)
        write_slowest(&writer);
    write_functions(&writer);
    if (report->tally.options->peek)
        write_peek(&writer);
    if (report->has_hot_set)
        write_hot_set(&writer);
    json_close_object(&writer.json);
}

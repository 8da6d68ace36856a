/* The report as C structs, for prof_diagnose. */
#include "core/context.h"
#include "model/check.h"
#include "render/report/words.h"

struct kept_diagnosis {
    prof_diagnosis diagnosis;
    prof_context *context;
    struct arena text;
};

struct copier {
    const struct report *report;
    const struct tally *tally;
    struct kept_diagnosis *kept;
};

static const char *keep(struct copier *copier, struct span text)
{
    return text.length ? arena_copy(copier->tally->job, &copier->kept->text, text.text, text.length) : "";
}

static const char *keep_sentence(struct copier *copier, struct sentence marked)
{
    return keep(copier, span_of(sentence_without_marks(marked.text).text));
}

static const char *keep_string(struct copier *copier, prof_id string)
{
    return keep(copier, model_text(copier->tally->profile, string));
}

static const char *keep_function(struct copier *copier, prof_id function)
{
    return function ? keep(copier, tally_name(copier->tally, function)) : "";
}

static const char *keep_label(struct copier *copier, const prof_label *label)
{
    char digits[DECIMAL_SIZE];
    return label && label->key ? keep(copier, model_label_value(copier->tally->profile, label, digits)) : "";
}

static const prof_finding *copy_findings(struct copier *copier, size_t *count)
{
    const finding_vec *findings = &copier->report->findings;
    prof_finding *copies = mem_new(copier->tally->job, *count = findings->count, sizeof *copies);
    for (size_t i = 0; copies && i < *count; i++) {
        const struct finding *finding = &findings->items[i];
        copies[i] = (prof_finding){.type = finding->type,
                                   .text = keep_sentence(copier, finding->text),
                                   .command = keep_sentence(copier, finding_command(copier->report, finding)),
                                   .kind = keep(copier, span_of(finding->kind ? finding->kind : "")),
                                   .function = keep_function(copier, finding->function),
                                   .label = finding->label ? finding->label : "",
                                   .value = keep_string(copier, finding->value),
                                   .from = finding->from,
                                   .to = finding->to};
    }
    return copies;
}

static const prof_caveat *copy_caveats(struct copier *copier, size_t *count)
{
    const caveat_vec *caveats = &copier->report->caveats;
    prof_caveat *copies = mem_new(copier->tally->job, *count = caveats->count, sizeof *copies);
    for (size_t i = 0; copies && i < *count; i++)
        copies[i] = (prof_caveat){caveats->items[i].type, keep_string(copier, caveats->items[i].fact->kind),
                                  keep_sentence(copier, caveats->items[i].text)};
    return copies;
}

static const prof_group *copy_groups(struct copier *copier, const struct groups *groups, size_t *count)
{
    prof_group *copies = mem_new(copier->tally->job, groups->list.count, sizeof *copies);
    for (size_t i = 0; copies && i < groups->list.count; i++) {
        const struct group *group = &groups->list.items[i];
        if (group->busy.of[NEW].value || group->busy.of[BASE].value)
            copies[(*count)++] = (prof_group){.site = keep_function(copier, group->site),
                                              .value = keep_label(copier, &group->label),
                                              .weight = group->busy.of[NEW].value,
                                              .base_weight = group->busy.of[BASE].value,
                                              .count = group->events,
                                              .median = group->median,
                                              .percentile_99 = group->percentile_99,
                                              .longest = group->longest};
    }
    return copies;
}

static const prof_slow_event *copy_slowest(struct copier *copier, size_t *count)
{
    const struct tally *tally = copier->tally;
    const slow_event_vec *events = &copier->report->slowest;
    prof_slow_event *copies = mem_new(tally->job, *count = events->count, sizeof *copies);
    for (size_t i = 0; copies && i < *count; i++) {
        const struct row *row = events->items[i].row;
        copies[i] = (prof_slow_event){
            .kind = keep(copier, span_of(events->items[i].kind_name)),
            .site = keep_function(copier, tally->own.by_stack[row->stack].site),
            .value = keep_label(copier, first_label_of(tally->profile, row, DETAIL_LABELS)),
            .thread = keep_label(copier, first_label_of(tally->profile, row, THREAD_LABELS)),
            .time = events->items[i].time,
            .length = events->items[i].length};
    }
    return copies;
}

static prof_pauses copy_pauses(const struct pauses *pauses)
{
    return (prof_pauses){pauses->count, pauses->sum, pauses->longest};
}

static prof_diagnosis *copy_report(const struct report *report)
{
    const struct health *health = &report->health;
    struct copier copier = {report, &report->tally, mem_new(report->tally.job, 1, sizeof *copier.kept)};
    if (!copier.kept)
        return NULL;
    context_hold(copier.kept->context = report->tally.job->context);
    prof_diagnosis *copy = &copier.kept->diagnosis;
    copy->findings = copy_findings(&copier, &copy->finding_count);
    copy->caveats = copy_caveats(&copier, &copy->caveat_count);
    copy->sites = copy_groups(&copier, &report->sites, &copy->site_count);
    copy->by = copy_groups(&copier, &report->by_label, &copy->by_count);
    copy->slowest = copy_slowest(&copier, &copy->slowest_count);
    copy->health = (prof_health){.gc_pauses = copy_pauses(&health->collector),
                                 .other_pauses = copy_pauses(&health->safepoints),
                                 .first_heap = health->first_heap,
                                 .last_heap = health->last_heap,
                                 .cpus = health->cpus,
                                 .process_load = health->process_load,
                                 .machine_load = health->machine_load,
                                 .process_cpu = health->process_cpu,
                                 .sampled_cpu = health->sampled_cpu};
    return copy;
}

prof_status prof_diagnose(const prof_profile *profile, const prof_options *theirs, prof_diagnosis **diagnosis,
                          prof_error *error)
{
    struct job job;
    prof_options options;
    struct report report = {0};
    *diagnosis = NULL;
    if (job_init_for(&job, profile, NULL) && job_take_struct(&job, &options, sizeof options, theirs) &&
        report_gather(&report, &job, profile, &options))
        *diagnosis = copy_report(&report);
    report_free(&report);
    if (!job_ok(&job)) {
        prof_diagnosis_free(*diagnosis);
        *diagnosis = NULL;
    }
    return job_finish(&job, error);
}

void prof_diagnosis_free(prof_diagnosis *diagnosis)
{
    struct kept_diagnosis *kept = (struct kept_diagnosis *)diagnosis;
    if (!kept)
        return;
    prof_context *context = kept->context;
    mem_free((void *)diagnosis->findings);
    mem_free((void *)diagnosis->caveats);
    mem_free((void *)diagnosis->sites);
    mem_free((void *)diagnosis->by);
    mem_free((void *)diagnosis->slowest);
    arena_free(&kept->text);
    mem_free(kept);
    context_release(context);
}

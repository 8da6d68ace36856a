/* What can be settled only once every chunk is in: ranks, periods, the order of kinds and the time. */
#include <inttypes.h>
#include <stdlib.h>

#include "formats/jfr/fold.h"

static bool has_weight(prof_profile *profile, prof_sample *sample, void *user)
{
    return sample->values[PROF_COUNT] || sample->values[PROF_TOTAL];
}

static void note_superseded(struct fold *fold, const struct kind *kind)
{
    prof_profile *profile = fold->profile;
    const struct rules *rules = job_rules(&profile->job);
    byte_vec note = {0};
    /* Every recording has some Errors twice, so that is no news. */
    if (span_is(model_text(profile, kind->name), "exception"))
        return;
    for (size_t r = 0; r < rules->events.count; r++) {
        uint64_t count = 0;
        for (size_t i = 0; i < fold->contributions.count; i++) {
            const struct contribution *contribution = &fold->contributions.items[i];
            count += contribution->kind == kind && contribution->superseded && !contribution->outdated &&
                             contribution->rule == &rules->events.items[r]
                         ? contribution->count
                         : 0;
        }
        note.count = 0;
        if (count && bytes_printf(&profile->job, &note,
                                  "left out %" PRIu64 " %s events: better %s events cover the same time",
                                  count, rules->events.items[r].event, model_text(profile, kind->name).text))
            model_comment(profile, span_of_bytes(&note));
    }
    vec_free(&note);
}

static void add_waiting(prof_profile *profile, struct contribution *contribution)
{
    struct timed_sample samples[LOOKUP_BATCH];
    struct times_reader reader = times_begin(&contribution->waiting);
    for (size_t count = LOOKUP_BATCH; count == LOOKUP_BATCH;) {
        for (count = 0; count < LOOKUP_BATCH && times_next(&reader); count++) {
            samples[count] = reader.sample;
            prefetch(contribution->kind->rows.items[reader.sample.row].values);
        }
        for (size_t i = 0; i < count; i++)
            fold_add_to_row(profile, contribution, samples[i]);
    }
}

static void complete_kind(struct fold *fold, struct kind *kind)
{
    prof_profile *profile = fold->profile;
    bool has_total = true, any_superseded = false, first = true;
    for (size_t i = 0; i < fold->contributions.count; i++) {
        struct contribution *contribution = &fold->contributions.items[i];
        any_superseded |= contribution->kind == kind && contribution->superseded;
        if (contribution->kind != kind || contribution->superseded)
            continue;
        has_total &= contribution->has_total;
        kind->period = first || kind->period == contribution->period ? contribution->period : 0;
        first = false;
        add_waiting(profile, contribution);
        times_free(&contribution->waiting);
    }
    if (!has_total && kind->columns[PROF_COUNT].present)
        model_drop_column(profile, kind, PROF_TOTAL);
    for (size_t i = 0; i < fold->contributions.count; i++)
        if (fold->contributions.items[i].kind == kind && !fold->contributions.items[i].superseded)
            estimates_add_facts(profile, &fold->contributions.items[i]);
    if (any_superseded) {
        model_edit_samples(profile, kind, has_weight, NULL);
        note_superseded(fold, kind);
    }
}

/* The order of the table. A counter that async-profiler sampled in place of time comes right after wall. */
static size_t place_of(const prof_profile *profile, const struct kind *kind)
{
    const struct rules *rules = job_rules(&profile->job);
    const struct kind_rule *rule = model_kind_rule(profile, kind);
    return (size_t)((rule ? rule : rules_kind(rules, span_of("wall"))) - rules->kinds.items) * 2 + !rule;
}

static int compare_kinds(const void *first, const void *second, void *profile)
{
    const struct kind *a = *(struct kind *const *)first, *b = *(struct kind *const *)second;
    int order = COMPARE(place_of(profile, a), place_of(profile, b));
    return order ? order : span_compare(model_text(profile, a->name), model_text(profile, b->name));
}

static int compare_starts(const void *first, const void *second)
{
    return COMPARE(((const struct time_span *)first)->start, ((const struct time_span *)second)->start);
}

/* Chunks can overlap, and joined recordings have gaps, so the duration is the time that some chunk covers. */
static void set_time(struct fold *fold)
{
    struct header *header = &fold->profile->header;
    qsort(fold->chunks.items, fold->chunks.count, sizeof *fold->chunks.items, compare_starts);
    header->start = header->end = fold->chunks.items[0].start;
    for (size_t i = 0; i < fold->chunks.count; i++) {
        struct time_span chunk = fold->chunks.items[i];
        header->duration += MAX(chunk.end - MAX(chunk.start, header->end), 0);
        header->end = MAX(header->end, chunk.end);
    }
}

static void complete(struct fold *fold)
{
    prof_profile *profile = fold->profile;
    set_time(fold);
    estimates_finish(fold);
    if (fold->is_joined)
        model_forget_facts(profile, FACT_OPERATIONS);
    if (fold->process_cpu)
        model_add_fact(profile, FACT_PROCESS_CPU, span_of(""), span_of(""), fold->process_cpu, 0);
    if (fold->lost_samples) {
        byte_vec note = {0};
        bytes_printf(&profile->job, &note, "the JVM lost %" PRIu64 " CPU samples while recording",
                     fold->lost_samples);
        model_comment(profile, span_of_bytes(&note));
        vec_free(&note);
    }
    if (!profile->kinds.count)
        return;
    ranks_supersede(&profile->job, fold->contributions.items, fold->contributions.count);
    int64_t overlap =
        ranks_native_in_cpu(&profile->job, fold->contributions.items, fold->contributions.count);
    if (overlap)
        model_add_fact(profile, FACT_OVERLAP, span_of("native"), span_of("cpu"), overlap, 0);
    qsort_r(profile->kinds.items, profile->kinds.count, sizeof(struct kind *), compare_kinds, profile);
    for (size_t i = 0; i < profile->kinds.count && job_ok(&profile->job); i++)
        complete_kind(fold, profile->kinds.items[i]);
    const struct column *columns = profile->kinds.items[0]->columns;
    if (!fold->has_default)
        profile->header.default_column = columns[columns[PROF_TOTAL].present ? PROF_TOTAL : PROF_COUNT].name;
}

void fold_finish(struct fold *fold)
{
    if (job_ok(&fold->profile->job) && fold->chunks.count)
        complete(fold);
    for (size_t i = 0; i < fold->contributions.count; i++)
        times_free(&fold->contributions.items[i].waiting);
    vec_free(&fold->contributions);
    vec_free(&fold->settings);
    estimates_free(&fold->estimates);
    vec_free(&fold->chunks);
    vec_free(&fold->contribution_of_group);
    vec_free(&fold->row_of_sum);
    vec_free(&fold->frames);
    mem_free(fold->known_frames.places);
    vec_free(&fold->new_frames);
}

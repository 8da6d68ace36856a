#include "ops/merge.h"

#include <stdio.h>

#include "model/check.h"
#include "model/columns.h"
#include "model/copy.h"
#include "model/operations.h"
#include "model/units.h"
#include "ops/clock.h"

static void merge_period(struct copy *copy)
{
    struct header *to = &copy->to->header;
    const struct header *from = &copy->from->header;
    if (to->period_type != copy_string(copy, from->period_type)) {
        to->period_type = to->period_unit = 0;
        to->period = 0;
        return;
    }
    double ours = (double)to->period * (double)unit_parse(model_text(copy->to, to->period_unit)).size;
    double theirs = (double)from->period * (double)unit_parse(model_text(copy->from, from->period_unit)).size;
    if (theirs > ours) {
        to->period = from->period;
        to->period_unit = copy_string(copy, from->period_unit);
    }
}

static bool shift_sample(prof_profile *profile, prof_sample *sample, void *shift)
{
    sample->time = sample->time ? saturating_add(sample->time, *(const int64_t *)shift) : 0;
    return true;
}

static void shift_header(struct header *header, int64_t shift)
{
    header->start = header->start ? saturating_add(header->start, shift) : 0;
    header->end = header->end ? saturating_add(header->end, shift) : 0;
}

static bool has_zone(const prof_profile *profile)
{
    return profile->header.start && !model_has_clock(profile, CLOCK_WITHOUT_ZONE) &&
           !model_has_clock(profile, CLOCK_FROM_BOOT);
}

/*
 * Beside times that have a zone, those that have none are taken for the user's local time, so that one clock
 * time selects both. Shifts the profile's own if need be, and returns the shift for the other's.
 */
static int64_t align_clocks(prof_profile *profile, const prof_profile *other)
{
    if (has_zone(profile) && model_has_clock(other, CLOCK_WITHOUT_ZONE))
        return clock_shift_to_local(other->header.start);
    if (!has_zone(other) || !model_has_clock(profile, CLOCK_WITHOUT_ZONE))
        return 0;
    int64_t shift = clock_shift_to_local(profile->header.start);
    shift_header(&profile->header, shift);
    for (size_t i = 0; shift && i < profile->kinds.count; i++)
        model_edit_samples(profile, profile->kinds.items[i], shift_sample, &shift);
    return 0;
}

static void merge_header(struct copy *copy, int64_t time_shift)
{
    prof_profile *profile = copy->to;
    const prof_profile *other = copy->from;
    struct header *to = &profile->header;
    struct header shifted = other->header, *from = &shifted;
    bool any_zone = has_zone(profile) || has_zone(other);
    bool from_boot = model_has_clock(profile, CLOCK_FROM_BOOT) || model_has_clock(other, CLOCK_FROM_BOOT);
    shift_header(from, time_shift);
    if (from->start && (!to->start || from->start < to->start))
        to->start = from->start;
    to->end = MAX(to->end, from->end);
    to->duration = saturating_add(to->duration, from->duration);
    to->other_events += from->other_events;
    to->inputs += from->inputs;
    to->has_class_leaves |= from->has_class_leaves;
    to->has_stable_names &= from->has_stable_names;
    merge_period(copy);
    to->default_column = to->default_column ? to->default_column : copy_string(copy, from->default_column);
    to->doc_url = to->doc_url ? to->doc_url : copy_string(copy, from->doc_url);
    if (to->producer != copy_string(copy, from->producer))
        to->producer = 0;
    if (strcmp(profile->format, other->format) != 0)
        profile->format = "";
    const char *skipped = model_text(other, from->skipped).text;
    for (struct span name; list_next(&skipped, &name);)
        model_note_skipped(profile, name);
    copy_notes_and_mappings(copy);
    if (any_zone && !from_boot && model_has_clock(profile, CLOCK_WITHOUT_ZONE))
        model_forget_facts(profile, FACT_CLOCK);
}

static int64_t power_of_ten(uint32_t exponent)
{
    int64_t power = 1;
    while (exponent--)
        power *= 10;
    return power;
}

/* The total that one sample stands for, where samples are drawn at a rate; else 0. */
static double rate_of(const prof_profile *profile, const struct kind *kind)
{
    const struct column *count = &kind->columns[PROF_COUNT], *total = &kind->columns[PROF_TOTAL];
    double size =
        (double)unit_parse(model_text(profile, total->unit)).size / (double)power_of_ten(total->scale);
    if (kind->period)
        return (double)kind->period * size;
    bool sampled = list_has("cpu,wall,alloc", model_text(profile, kind->name));
    return sampled && count->magnitude ? (double)total->magnitude * size *
                                             (double)power_of_ten(count->scale) / (double)count->magnitude
                                       : 0;
}

static bool rates_differ(const struct copy *copy, const struct kind *to, const struct kind *from)
{
    double ours = rate_of(copy->to, to), theirs = rate_of(copy->from, from);
    /* A mean varies between runs at one setting; a stated period does not. */
    double tolerance = to->period && from->period                         ? 1
                       : span_is(model_text(copy->to, to->name), "alloc") ? 1.25
                                                                          : 1.01;
    return ours > 0 && theirs > 0 && (ours > theirs * tolerance || theirs > ours * tolerance);
}

/* Brings `to` to the finer unit and scale of the two. Returns the factor for `from`, or 0 after failing. */
static int64_t reconcile(struct copy *copy, struct kind *to, const struct kind *from, prof_column_role role)
{
    prof_profile *profile = copy->to;
    struct column *ours = &to->columns[role];
    const struct column *theirs = &from->columns[role];
    struct span our_name = model_text(profile, ours->unit), their_name = model_text(copy->from, theirs->unit);
    struct unit our_unit = unit_parse(our_name), their_unit = unit_parse(their_name);
    if (our_unit.dimension != their_unit.dimension ||
        (our_unit.dimension == UNIT_OTHER && role == PROF_TOTAL && !span_equal(our_name, their_name)))
        return job_fail(
            &profile->job, PROF_ERR_UNSUPPORTED, "'%.*s' is in %.*s here, but in %.*s in an earlier input",
            SPAN_ARGS(model_text(profile, ours->name)), SPAN_ARGS(their_name), SPAN_ARGS(our_name));
    int64_t finest = MIN(our_unit.size, their_unit.size), factor;
    uint32_t scale = MAX(ours->scale, theirs->scale);
    if (their_unit.size < our_unit.size)
        ours->unit = copy_string(copy, theirs->unit);
    const int64_t steps[] = {our_unit.size / finest, power_of_ten(scale - ours->scale)};
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        model_multiply(profile, to, role, steps[i]);
        if (role == PROF_TOTAL && __builtin_mul_overflow(to->period, steps[i], &to->period))
            to->period = 0;
    }
    ours->scale = scale;
    if (__builtin_mul_overflow(their_unit.size / finest, power_of_ten(scale - theirs->scale), &factor))
        return job_fail(&profile->job, PROF_ERR_OVERFLOW, "'%.*s' does not fit in 64 bits in a common unit",
                        SPAN_ARGS(model_text(profile, ours->name)));

    return factor;
}

static bool share_column(struct copy *copy, const struct kind *to, const struct kind *from,
                         prof_column_role role)
{
    return to->columns[role].present && from->columns[role].present &&
           model_columns_agree(copy->to, to, role, model_text(copy->to, to->columns[role].name),
                               model_text(copy->from, from->columns[role].name));
}

/* A column that only some inputs have would give a sum over those alone, so it goes. */
static bool keep_common_columns(struct copy *copy, struct kind *to, const struct kind *from)
{
    prof_profile *profile = copy->to;
    struct span name = model_text(profile, to->name);
    bool shared[] = {share_column(copy, to, from, PROF_COUNT), share_column(copy, to, from, PROF_TOTAL)};
    if (!shared[PROF_COUNT] && !shared[PROF_TOTAL])
        return job_fail(&profile->job, PROF_ERR_UNSUPPORTED,
                        "its %.*s samples have no column in common with those of the earlier inputs",
                        SPAN_ARGS(name));
    /* Some kinds have a total only where a recording supports an estimate. Nothing recorded goes with it. */
    const struct kind_rule *rule = model_kind_rule(profile, to);
    if (shared[PROF_COUNT] && !shared[PROF_TOTAL] && rule && rule->built_in && !rule->unit) {
        model_drop_column(profile, to, PROF_TOTAL);
        return true;
    }
    for (prof_column_role role = PROF_COUNT; role <= PROF_TOTAL; role++) {
        if (shared[role] || !to->columns[role].present)
            continue;
        model_report_loss(profile, "the merge has no %s for %.*s, since not every input has '%.*s'",
                          role == PROF_COUNT ? "counts" : "total", SPAN_ARGS(name),
                          SPAN_ARGS(model_text(profile, to->columns[role].name)));
        model_drop_column(profile, to, role);
    }
    for (prof_column_role role = PROF_COUNT; role <= PROF_TOTAL; role++)
        if (!shared[role] && from->columns[role].present)
            model_report_loss(profile, "'%.*s' is left out of the merge, since not every input has it",
                              SPAN_ARGS(model_text(copy->from, from->columns[role].name)));
    return true;
}

static void note_mixed_rates(prof_profile *profile, const struct kind *kind)
{
    char note[300];
    snprintf(note, sizeof note,
             "the %.*s samples were taken at different rates, so weigh them by their total",
             SPAN_ARGS(model_text(profile, kind->name)));
    model_comment(profile, span_of(note));
}

static void report_lost_times(prof_profile *profile, const struct kind *to, const struct kind *from)
{
    /* If this input has times, an earlier one is the cause. */
    const char *name = profile->job.name;
    profile->job.name = from->times.count ? NULL : name;
    model_report_loss(profile, "the merge has no times for %.*s, since not every input has them",
                      SPAN_ARGS(model_text(profile, to->name)));
    profile->job.name = name;
}

static void merge_kind(struct copy *copy, struct kind *to, const struct kind *from, struct sample_edits edits)
{
    to->mixed_rates |= from->mixed_rates || rates_differ(copy, to, from);
    if (to->mixed_rates)
        note_mixed_rates(copy->to, to);
    if (!keep_common_columns(copy, to, from))
        return;
    for (prof_column_role role = PROF_COUNT; role <= PROF_TOTAL; role++)
        if (to->columns[role].present)
            edits.factors[role] = reconcile(copy, to, from, role);
    if (!from->period || to->period % from->period || to->period / from->period != edits.factors[PROF_TOTAL])
        to->period = 0;
    if (!to->times.count != !from->times.count && (copy->to->intake.holds & PROF_HOLDS_TIMES))
        report_lost_times(copy->to, to, from);
    if (job_ok(&copy->to->job))
        copy_samples(copy, from, to, edits);
}

static void forget_column_order(prof_profile *profile)
{
    for (size_t i = 0; i < profile->kinds.count; i++)
        profile->kinds.items[i]->columns[PROF_COUNT].position =
            profile->kinds.items[i]->columns[PROF_TOTAL].position = 0;
}

/* The gauges of two processes must not run together, so inputs without a name are told apart by number. */
static prof_id source_of_tracks(struct copy *copy, bool first)
{
    char number[DECIMAL_SIZE];
    if (copy->source || first || !copy->from->tracks.count)
        return copy->source;
    text_decimal(number, copy->to->header.inputs, 0);
    return model_cstring(copy->to, number);
}

bool merge_profile(prof_profile *profile, const prof_profile *other, const char *source)
{
    struct copy copy;
    bool first = !profile->kinds.count, new_columns = false;
    bool counts_operations = operations_are_known(other) && operations_are_known(profile);
    struct sample_edits edits = {.time_shift = first ? 0 : align_clocks(profile, other)};
    if (copy_begin(&copy, other, profile)) {
        copy.source = source ? model_cstring(profile, source) : 0;
        if (first)
            copy_header(&copy);
        else
            merge_header(&copy, edits.time_shift);
        copy_tracks(&copy, source_of_tracks(&copy, first), ALL_TIME);
        if (!other->header.skipped)
            copy_all_stacks(&copy);
    }
    for (size_t i = 0; i < other->kinds.count && job_ok(&profile->job); i++) {
        const struct kind *from = other->kinds.items[i];
        struct kind *to = model_find_kind(profile, model_text(other, from->name));
        if (to && to->rows.count && from->rows.count) {
            merge_kind(&copy, to, from, edits);
        } else if (!to || from->rows.count) {
            new_columns = true;
            if ((to = copy_kind(&copy, from)))
                copy_samples(&copy, from, to, edits);
        }
    }
    if (new_columns && !first)
        forget_column_order(profile);
    /* Samples of unknown operations would be charged to the known ones. */
    if (!counts_operations && model_has_samples(other))
        model_forget_facts(profile, FACT_OPERATIONS);
    copy_end(&copy);
    return job_ok(&profile->job);
}

prof_status prof_merge(prof_profile *profile, const prof_profile *other, prof_error *error)
{
    struct job job;
    if (job_init_for(&job, other, NULL) && profile == other)
        job_fail(&job, PROF_ERR_USAGE, "a profile cannot be merged into itself");
    if (!job_ok(&job))
        return job_finish(&job, error);
    merge_profile(profile, other, NULL);
    return job_finish(&profile->job, error);
}

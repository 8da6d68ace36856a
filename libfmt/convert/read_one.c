#include "convert/read_one.h"

#include "analysis/weight.h"
#include "convert/table.h"
#include "ops/leak.h"

static const prof_format *choose_format(prof_source *source, const char *name)
{
    struct job *job = source->job;
    const prof_format *format = name ? prof_context_find_format(job->context, name) : format_detect(source);
    char list[400] = "";
    if (!source_peek(source, 1).length)
        job_fail(job, PROF_ERR_EMPTY, "the input is empty");
    else if (format && format->refusal)
        job_fail(job, PROF_ERR_UNSUPPORTED, "%s", format->refusal);
    else if (format && format->read)
        return format;
    format_list(job->context, false, list, sizeof list);
    if (name)
        job_fail(job, PROF_ERR_USAGE, "'%.100s' is no format that can be read; those are %s", name, list);
    else
        job_fail_at(job, PROF_ERR_FORMAT, 0, "not a profile in any format that can be read (%s)", list);
    return NULL;
}

static bool count_to_total(prof_profile *profile, prof_sample *sample, void *user)
{
    sample->values[PROF_TOTAL] = sample->values[PROF_COUNT];
    return true;
}

/* Only a kind that the rules do not know is open to being named: a recording says what it measures. */
static void say_what_it_measures(prof_profile *profile, const prof_options *options)
{
    struct span name = span_of(options->as_kind);
    struct weight own = weight_of_input(profile);
    if (!own.kind || model_find_kind(profile, name))
        return;
    if (model_kind_rule(profile, own.kind)) {
        job_warn(&profile->job, "`as_kind` is not applied: this input says what it measures");
        return;
    }
    struct kind *kind = model_find_kind(profile, model_text(profile, own.kind->name));
    kind->name = model_string(profile, name);
    const struct kind_rule *rule = model_kind_rule(profile, kind);
    if (options->weight == PROF_WEIGHT_TOTAL && !kind->columns[PROF_TOTAL].present) {
        kind->columns[PROF_TOTAL] = kind->columns[PROF_COUNT];
        kind->columns[PROF_COUNT] = (struct column){0};
        model_edit_samples(profile, kind, count_to_total, NULL);
        kind->columns[PROF_TOTAL].unit =
            rule && rule->unit ? model_cstring(profile, rule->unit) : kind->columns[PROF_TOTAL].unit;
    }
    for (prof_column_role role = PROF_COUNT; role <= PROF_TOTAL; role++)
        if (kind->columns[role].present)
            model_usual_column(profile, kind, role, model_text(profile, kind->columns[role].unit).text);
    profile->header.default_column = 0;
}

static void keep_wanted_kinds(prof_profile *profile, const struct intake *intake)
{
    for (size_t i = 0; i < profile->kinds.count;) {
        struct kind *kind = profile->kinds.items[i];
        if (intake_lists_kind(intake, model_text(profile, kind->name)))
            i++;
        else
            model_skip_kind(profile, kind);
    }
}

/* A profiler that found nothing running still says what it looked for. Text that is empty says nothing. */
static void check_samples(prof_profile *profile)
{
    if (model_has_samples(profile) || profile->header.skipped || !job_ok(&profile->job))
        return;
    if (profile->kinds.count && (profile->kinds.items[0]->columns[PROF_COUNT].position ||
                                 profile->kinds.items[0]->columns[PROF_TOTAL].position ||
                                 !span_is(model_text(profile, profile->kinds.items[0]->name), "samples")))
        job_warn(&profile->job, "it has no samples: nothing was seen in the time that it covers");
    else
        job_fail(&profile->job, PROF_ERR_EMPTY, "no samples%s",
                 profile->header.other_events ? ": the recording has other events, but none for profiling"
                                              : "");
}

static bool has_estimates(const prof_profile *profile)
{
    for (size_t i = 0; i < profile->facts.count; i++)
        if (profile->facts.items[i].type == FACT_ESTIMATE)
            return true;
    return false;
}

static void read_source(prof_profile *profile, prof_input input, const struct plan *plan, bool alone)
{
    const prof_options *options = &plan->options;
    struct job *job = &profile->job;
    prof_source *source = source_open(job, input, options->salvage);
    const prof_format *format = source ? choose_format(source, options->input_format) : NULL;
    uint64_t start = source ? source_offset(source) : 0;
    if (format && job_ok(job)) {
        profile->format = format->name;
        profile->intake.stable_names = plan_wants_stable_names(plan, alone ? format : NULL);
        /* A kind may yet be given the name that was asked for. */
        profile->intake.kinds = options->as_kind ? NULL : profile->intake.kinds;
        if (!(format->flags & PROF_FORMAT_CHUNKED))
            source_start_fingerprint(source);
        prof_status status = format->read(source, profile, options);
        if (status != PROF_OK)
            job_fail(job, status, "it cannot be read as %s", format->name);
        else if (options->raw_weights && has_estimates(profile))
            job_warn(job,
                     "its totals were estimated when it was made; raw weights need the recording itself");
    }
    /* The checksum of compressed data is at its end. */
    if (source && source->decoder)
        source_skip(source, UINT64_MAX);
    profile->fingerprint = source ? source_fingerprint(source) : 0;
    if (format && profile->fingerprint && (format->flags & PROF_FORMAT_APPENDED))
        profile->length = source->fetched - start;
    source_close(source);
    check_samples(profile);
}

prof_profile *read_one(struct job *job, prof_input input, const struct plan *plan, bool alone)
{
    job->name = input.name;
    prof_profile *profile = model_new(job, plan->reading);
    if (!profile)
        return NULL;
    read_source(profile, input, plan, alone);
    if (plan->options.as_kind && job_ok(&profile->job))
        say_what_it_measures(profile, &plan->options);
    if (plan->options.leak && job_ok(&profile->job))
        leak_keep_unfreed(profile, plan->options.tail);
    keep_wanted_kinds(profile, &plan->reading);
    job_join(job, &profile->job);
    if (job_ok(job))
        return profile;
    prof_profile_free(profile);
    return NULL;
}

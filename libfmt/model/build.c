/* The public calls that build a profile. They check what the model takes on trust. */
#include "model/check.h"

static bool accepts(prof_profile *profile, bool valid, const char *what)
{
    return job_ok(&profile->job) &&
           (valid ||
            job_fail(&profile->job, PROF_ERR_USAGE, "%s refers to something that the profile lacks", what));
}

prof_profile *prof_profile_new(prof_context *context)
{
    struct job job;
    job_init(&job, context, NULL);
    return model_new(&job, INTAKE_EVERYTHING);
}

prof_id prof_add_string(prof_profile *profile, const char *text, size_t length)
{
    return job_ok(&profile->job) ? model_string(profile, (struct span){text, length}) : 0;
}

prof_id prof_add_mapping(prof_profile *profile, const prof_mapping *mapping)
{
    return accepts(profile, mapping_is_valid(profile, mapping), "a mapping")
               ? model_mapping(profile, *mapping)
               : 0;
}

prof_id prof_add_function(prof_profile *profile, const prof_function *function)
{
    return accepts(profile, function_is_valid(profile, function), "a function")
               ? model_function(profile, *function)
               : 0;
}

prof_id prof_add_frame(prof_profile *profile, const prof_frame *frame)
{
    return accepts(profile, frame_is_valid(profile, frame), "a frame") ? model_frame(profile, *frame) : 0;
}

prof_id prof_add_named_frame(prof_profile *profile, const char *name)
{
    return job_ok(&profile->job) ? model_named_frame(profile, span_of(name), PROF_FRAME_UNKNOWN) : 0;
}

prof_id prof_add_stack(prof_profile *profile, const prof_id *frames, size_t depth, bool truncated)
{
    bool valid = true;
    for (size_t i = 0; i < depth; i++)
        valid &= frames[i] && frames[i] < profile->frames.count;
    return accepts(profile, valid, "a stack") ? model_stack(profile, frames, depth, truncated) : 0;
}

prof_id prof_add_labels(prof_profile *profile, const prof_label *labels, size_t count)
{
    bool valid = true;
    for (size_t i = 0; i < count; i++)
        valid &= labels[i].key && label_is_valid(profile, &labels[i]);
    return accepts(profile, valid, "a label") ? model_labels(profile, labels, count) : 0;
}

size_t prof_add_kind(prof_profile *profile, const char *name, const char *unit, int64_t period)
{
    struct kind *kind = model_kind(profile, span_of(name), unit);
    size_t index = 0;
    while (kind && profile->kinds.items[index] != kind)
        index++;
    if (kind && !kind->rows.count && kind->columns[PROF_TOTAL].present)
        kind->period = MAX(period, 0);
    return index;
}

void prof_name_column(prof_profile *profile, size_t kind, prof_column_role role, const char *name,
                      const char *unit)
{
    if (!accepts(profile, kind < profile->kinds.count && (unsigned)role <= PROF_TOTAL, "a column"))
        return;
    struct kind *named = profile->kinds.items[kind];
    prof_column_role other_role;
    const struct kind *other = model_find_column(profile, span_of(name), &other_role);
    if (named->rows.count || !*name || (other && (other != named || other_role != role))) {
        job_fail(&profile->job, PROF_ERR_USAGE,
                 "a column needs a name of its own, before its kind has samples");
        return;
    }
    named->columns[role] = (struct column){.present = true, .name = model_cstring(profile, name)};
    named->columns[role].unit = model_cstring(profile, unit ? unit : "count");
}

prof_status prof_add_lasting_sample(prof_profile *profile, size_t kind, const prof_sample *sample,
                                    int64_t length, prof_error *error)
{
    int64_t end;
    bool valid = kind < profile->kinds.count && sample->stack < profile->stacks.nodes.count &&
                 sample->labels < profile->label_sets.count;
    if (length < 0 || __builtin_add_overflow(sample->time, length, &end))
        job_fail(&profile->job, PROF_ERR_USAGE, "a sample's length is negative, or too great");
    if (accepts(profile, valid, "a sample") &&
        model_add_span(profile, profile->kinds.items[kind], *sample, length))
        return PROF_OK;
    return job_finish(&profile->job, error);
}

prof_status prof_add_sample(prof_profile *profile, size_t kind, const prof_sample *sample, prof_error *error)
{
    return prof_add_lasting_sample(profile, kind, sample, 0, error);
}

void prof_add_comment(prof_profile *profile, const char *text)
{
    model_comment(profile, span_of(text));
}

void prof_set_time(prof_profile *profile, int64_t start, int64_t duration)
{
    profile->header.start = start;
    profile->header.duration = duration;
    if (!start || __builtin_add_overflow(start, duration, &profile->header.end))
        profile->header.end = 0;
}

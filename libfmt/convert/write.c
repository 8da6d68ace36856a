/* prof_write and prof_convert. */
#include "analysis/weight.h"
#include "convert/guard.h"
#include "convert/read.h"
#include "convert/shape.h"
#include "convert/table.h"
#include "model/check.h"

prof_status prof_check_output(prof_context *context, const prof_input *inputs, size_t count,
                              prof_output output, const prof_options *options, prof_error *error)
{
    struct job job;
    job_init(&job, context, output.name);
    struct plan plan;
    if (plan_for_output(&job, options, output, &plan))
        guard_output(&job, inputs, count, output, &plan.options);
    plan_free(&plan);
    return job_finish(&job, error);
}

static size_t index_of(const prof_profile *profile, const struct kind *kind)
{
    size_t index = 0;
    while (profile->kinds.items[index] != kind)
        index++;
    return index;
}

static bool check_negatives(struct job *job, const prof_profile *profile, const struct plan *plan,
                            struct weight weight)
{
    for (size_t i = 0; !(plan->format->holds & PROF_HOLDS_NEGATIVES) && i < profile->kinds.count; i++) {
        const struct kind *kind = profile->kinds.items[i];
        for (int role = PROF_COUNT; role <= PROF_TOTAL; role++)
            if (kind->columns[role].sum != kind->columns[role].magnitude &&
                (kind == weight.kind || !plan_has_one_weight(plan)))
                return job_fail(job, PROF_ERR_UNSUPPORTED,
                                "%s cannot hold the negative values of '%.*s'; pprof can", plan->format->name,
                                SPAN_ARGS(model_text(profile, kind->columns[role].name)));
    }
    return true;
}

static void write_shaped(struct job *job, const prof_profile *profile, prof_output output,
                         const struct plan *plan)
{
    struct weight weight;
    if (!plan_choose_weight(job, plan, profile, &weight) || !check_negatives(job, profile, plan, weight) ||
        !guard_output(job, NULL, 0, output, &plan->options) || !job_progress(job, PROF_WRITING, 0, 0))
        return;
    enum packing packing;
    format_by_name(job->context, plan->options.format, &packing);
    prof_sink sink;
    if (sink_open(&sink, job, output, packing, plan->options.replace)) {
        sink.kind = index_of(profile, weight.kind);
        sink.role = weight.role;
        if (!plan->options.color && !plan_has_flag(plan, PROF_FORMAT_BINARY))
            sink_guard_terminal(&sink);
        prof_status status = plan->format->write(&sink, profile, &plan->options);
        if (status != PROF_OK)
            job_fail(job, status, "it cannot be written as %s", plan->format->name);
    }
    sink_close(&sink);
}

static void write_planned(struct job *job, const prof_profile *profile, prof_output output,
                          const struct plan *plan)
{
    prof_profile *copy =
        weight_check_kinds(job, profile, plan->options.kinds) ? shape_for_writing(job, profile, plan) : NULL;
    if (job_ok(job))
        write_shaped(job, copy ? copy : profile, output, plan);
    prof_profile_free(copy);
}

prof_status prof_write(const prof_profile *profile, prof_output output, const prof_options *options,
                       prof_error *error)
{
    struct job job;
    struct plan plan = {0};
    if (job_init_for(&job, profile, output.name) && plan_for_output(&job, options, output, &plan))
        write_planned(&job, profile, output, &plan);
    plan_free(&plan);
    return job_finish(&job, error);
}

prof_status prof_convert(prof_context *context, const prof_input *inputs, size_t count, prof_output output,
                         const prof_options *options, prof_profile **written, prof_error *error)
{
    struct job job;
    job_init(&job, context, output.name);
    prof_options ours;
    if (written)
        *written = NULL;
    if (job_take_struct(&job, &ours, sizeof ours, options) && ours.events)
        return prof_convert_events(context, inputs, count, output, options, NULL, error);
    struct plan plan;
    prof_profile *profile = NULL;
    if (plan_for_output(&job, options, output, &plan) &&
        guard_output(&job, inputs, count, output, &plan.options)) {
        job.name = NULL;
        profile = read_planned(&job, inputs, count, &plan);
    }
    job.name = output.name;
    if (profile)
        write_planned(&job, profile, output, &plan);
    plan_free(&plan);
    if (written)
        *written = job_ok(&job) ? profile : NULL;
    if (!written || !job_ok(&job))
        prof_profile_free(profile);
    return job_finish(&job, error);
}

prof_status prof_choose_weight(const prof_profile *profile, const prof_options *options, size_t *kind,
                               prof_column_role *role, prof_error *error)
{
    struct job job;
    struct plan plan = {0};
    struct weight weight;
    if (job_init_for(&job, profile, NULL) && plan_make(&job, options, &plan) &&
        weight_choose(&job, profile, &plan.options,
                      !plan.format || plan_has_flag(&plan, PROF_FORMAT_FOR_PEOPLE), &weight)) {
        *kind = index_of(profile, weight.kind);
        *role = weight.role;
    }
    plan_free(&plan);
    return job_finish(&job, error);
}

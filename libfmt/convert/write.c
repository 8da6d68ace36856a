/* prof_write and prof_convert. */
#include "analysis/weight.h"
#include "convert/guard.h"
#include "convert/table.h"
#include "model/check.h"
#include "ops/filter.h"

/* Copies the caller's options, with the format that the output's name gives where they have none. */
static bool take_options(struct job *job, const prof_options *theirs, prof_output output,
                         prof_options *options)
{
    if (!job_take_struct(job, options, sizeof *options, theirs))
        return false;
    if (!options->format && output.medium == PROF_PATH)
        options->format = output.name;
    if (output.medium == PROF_PATH)
        options->output = output.name;
    return options->format ||
           job_fail(job, PROF_ERR_USAGE, "an output that is no file needs the option `format`");
}

prof_status prof_check_output(prof_context *context, const prof_input *inputs, size_t count,
                              prof_output output, const prof_options *theirs, prof_error *error)
{
    struct job job;
    job_init(&job, context, output.name);
    prof_options options;
    if (take_options(&job, theirs, output, &options) && plan_output_format(&job, options.format))
        guard_output(&job, inputs, count, output, options.replace);
    return job_finish(&job, error);
}

static bool check_fit(struct job *job, const prof_profile *profile, const struct plan *plan)
{
    struct weight weight;
    if (!weight_choose(job, profile, &plan->options, false, &weight) ||
        (plan->format->holds & PROF_HOLDS_NEGATIVES))
        return job_ok(job);
    for (size_t i = 0; i < profile->kinds.count; i++) {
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

/* The column to write or, in a format that holds several, the one to name as the default. */
static bool choose_column(struct job *job, const prof_profile *profile, const struct plan *plan, size_t *kind,
                          prof_column_role *role)
{
    const prof_options *options = &plan->options;
    bool for_people = !plan->format || (plan->format->flags & PROF_FORMAT_FOR_PEOPLE);
    bool as_default = !for_people && !plan_has_one_weight(plan);
    struct weight weight = weight_of_input(profile);
    if (!as_default || !weight.kind || !weight_column(weight)->position || options->value ||
        options->weight) {
        if (!weight_choose(job, profile, options, for_people || as_default, &weight))
            return false;
        /* Of a kind that the rules lack, only the default column can tell what collapsed text would take. */
        if (as_default && !model_kind_rule(profile, weight.kind))
            weight_choose(job, profile, options, false, &weight);
    }
    for (*kind = 0; profile->kinds.items[*kind] != weight.kind;)
        ++*kind;
    *role = weight.role;
    return true;
}

static void write_planned(struct job *job, const prof_profile *profile, prof_output output,
                          const struct plan *plan)
{
    prof_profile *shaped = filter_for_output(job, profile, plan);
    enum packing packing;
    format_by_name(job->context, plan->options.format, &packing);
    prof_sink sink;
    if (job_ok(job)) {
        if (sink_open(&sink, job, output, packing, plan->options.replace) &&
            choose_column(job, shaped ? shaped : profile, plan, &sink.kind, &sink.role)) {
            prof_status status = plan->format->write(&sink, shaped ? shaped : profile, &plan->options);
            if (status != PROF_OK)
                job_fail(job, status, "it cannot be written as %s", plan->format->name);
        }
        sink_close(&sink);
    }
    prof_profile_free(shaped);
}

prof_status prof_write(const prof_profile *profile, prof_output output, const prof_options *theirs,
                       prof_error *error)
{
    struct job job;
    prof_options options;
    struct plan plan = {0};
    if (job_init_for(&job, profile, output.name) && take_options(&job, theirs, output, &options) &&
        plan_make(&job, &options, &plan) && check_fit(&job, profile, &plan) &&
        guard_output(&job, NULL, 0, output, options.replace))
        write_planned(&job, profile, output, &plan);
    plan_free(&plan);
    return job_finish(&job, error);
}

prof_status prof_convert(prof_context *context, const prof_input *inputs, size_t count, prof_output output,
                         const prof_options *theirs, prof_profile **written, prof_error *error)
{
    struct job job;
    job_init(&job, context, output.name);
    prof_options options;
    prof_profile *profile = NULL;
    prof_status status = take_options(&job, theirs, output, &options)
                             ? prof_check_output(context, inputs, count, output, &options, error)
                             : job_finish(&job, error);
    if (status == PROF_OK)
        status = prof_read(context, inputs, count, &options, &profile, error);
    if (status == PROF_OK)
        status = prof_write(profile, output, &options, error);
    if (written)
        *written = status == PROF_OK ? profile : NULL;
    if (!written || status != PROF_OK)
        prof_profile_free(profile);
    return status;
}

prof_status prof_choose_weight(const prof_profile *profile, const prof_options *options, size_t *kind,
                               prof_column_role *role, prof_error *error)
{
    struct job job;
    struct plan plan = {0};
    struct weight weight;
    if (job_init_for(&job, profile, NULL) && plan_make(&job, options, &plan) &&
        weight_choose(&job, profile, &plan.options,
                      !plan.format || (plan.format->flags & PROF_FORMAT_FOR_PEOPLE), &weight)) {
        for (*kind = 0; profile->kinds.items[*kind] != weight.kind;)
            ++*kind;
        *role = weight.role;
    }
    plan_free(&plan);
    return job_finish(&job, error);
}

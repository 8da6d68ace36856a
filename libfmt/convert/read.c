#include "convert/read.h"

#include "convert/inputs/gather.h"
#include "convert/shape.h"
#include "ops/filter.h"

prof_profile *read_planned(struct job *job, const prof_input *inputs, size_t count, struct plan *plan)
{
    if (plan->options.events) {
        job_fail(job, PROF_ERR_USAGE, "`events` chooses a recording's events, and this call reads samples");
        return NULL;
    }
    prof_profile *profile =
        filter_check_options(job, &plan->options) ? gather_inputs(job, inputs, count, plan) : NULL;
    return profile ? shape_what_was_read(job, profile, plan) : NULL;
}

prof_status prof_read(prof_context *context, const prof_input *inputs, size_t count,
                      const prof_options *options, prof_profile **profile, prof_error *error)
{
    struct job job;
    job_init(&job, context, NULL);
    struct plan plan;
    *profile = plan_make(&job, options, &plan) ? read_planned(&job, inputs, count, &plan) : NULL;
    plan_free(&plan);
    return job_finish(&job, error);
}

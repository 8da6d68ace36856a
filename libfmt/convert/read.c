#include "convert/inputs/gather.h"
#include "ops/filter.h"
#include "ops/view.h"

prof_status prof_read(prof_context *context, const prof_input *inputs, size_t count,
                      const prof_options *options, prof_profile **profile, prof_error *error)
{
    struct job job;
    job_init(&job, context, NULL);
    struct plan plan;
    *profile = NULL;
    if (plan_make(&job, options, &plan) && filter_check_options(&job, &plan.options))
        *profile = gather_inputs(&job, inputs, count, &plan);
    if (*profile)
        view_drop_moot(&job, *profile, &plan.options);
    if (*profile && (!job_ok(&job) || filter_is_needed(*profile, &plan))) {
        prof_profile *whole = *profile;
        *profile = job_ok(&job) ? filter_profile(&job, whole, &plan, false) : NULL;
        prof_profile_free(whole);
    }
    plan_free(&plan);
    return job_finish(&job, error);
}

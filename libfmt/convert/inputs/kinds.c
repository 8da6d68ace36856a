#include "convert/inputs/kinds.h"

#include "analysis/weight.h"
#include "ops/filter.h"

static void warn_of_inputs_without(struct job *job, const struct input_list *list, const char *kinds)
{
    for (struct span kind; list_next(&kinds, &kind);) {
        for (size_t i = 0; i < list->files.count; i++) {
            const struct listed_input *file = &list->files.items[i];
            bool unnamed = list_has(file->contents.kinds, span_of("samples"));
            if (file->in_merge && !list_has(file->contents.kinds, kind))
                job_warn(job, "%s: no %.*s samples, so it adds nothing to them%s", file->input.name,
                         SPAN_ARGS(kind), unnamed ? "; `as_kind=KIND` says what it measures" : "");
        }
    }
}

/* The filter would find this too, but no longer knows which input is the cause. */
static void refuse_inputs_without_times(struct job *job, const struct input_list *list,
                                        const prof_profile *profile)
{
    for (size_t i = 0; i < list->files.count; i++) {
        const struct listed_input *file = &list->files.items[i];
        const char *kinds = file->contents.untimed_kinds;
        for (struct span kind; list_next(&kinds, &kind);) {
            if (model_find_kind(profile, kind)) {
                job->name = file->input.name;
                filter_fail_without_times(job, kind);
            }
        }
    }
}

void kinds_settle(struct job *job, const struct plan *plan, const struct input_list *list,
                  prof_profile *profile)
{
    struct weight weight;
    if (!weight_check_kinds(job, profile, plan->options.kinds) ||
        !weight_choose(job, profile, &plan->options, false, &weight))
        return;
    bool one_kind = plan->class_leaf || plan_has_one_weight(plan);
    if (list->files.count > 1)
        warn_of_inputs_without(job, list,
                               one_kind ? model_text(profile, weight.kind->name).text : plan->options.kinds);
    for (size_t i = 0; plan_has_one_weight(plan) && i < profile->kinds.count;) {
        if (profile->kinds.items[i] == weight.kind)
            i++;
        else
            model_skip_kind(profile, profile->kinds.items[i]);
    }
    job_join(job, &profile->job);
    if (plan->options.from || plan->options.to)
        refuse_inputs_without_times(job, list, profile);
}

#include "convert/shape.h"

#include "analysis/prune.h"
#include "analysis/weight.h"
#include "model/check.h"
#include "ops/filter.h"
#include "ops/select.h"
#include "ops/view.h"

/* The only kind whose stacks the output shows; NULL for all. */
static const struct kind *only_kind_shown(const prof_profile *profile, const struct plan *plan)
{
    struct job job;
    struct weight weight;
    bool one = plan_has_flag(plan, PROF_FORMAT_REPORT) && job_init_for(&job, profile, NULL) &&
               plan_choose_weight(&job, plan, profile, &weight);
    return one ? weight.kind : NULL;
}

static bool lacks_class_leaves(const prof_profile *profile, const struct plan *plan)
{
    prof_id key = model_find_string(profile, span_of(LABEL_CLASS));
    if (!plan->class_leaf || profile->header.has_class_leaves || key == NO_ID)
        return false;
    const struct kind *shown = only_kind_shown(profile, plan);
    for (size_t k = 0; k < profile->kinds.count; k++) {
        const struct kind *kind = profile->kinds.items[k];
        const struct kind_rule *rule = !shown || kind == shown ? model_kind_rule(profile, kind) : NULL;
        for (size_t i = 0; rule && rule->class_leaf && i < kind->rows.count; i++)
            if (model_find_label(profile, kind->rows.items[i].labels, key))
                return true;
    }
    return false;
}

/* Whether a method is there under both spellings: a recording's "java/lang/Thread.run", and a thread dump's.
 */
static bool has_two_java_spellings(struct job *job, const prof_profile *profile)
{
    bool merged =
        profile->header.inputs > 1 || model_find_fact(profile, FACT_MERGED, span_of(""), span_of(""));
    uint8_t *names_a_function = merged ? mem_new(job, profile->strings.count, 1) : NULL;
    if (!names_a_function)
        return false;
    for (size_t i = 0; i < profile->functions.count; i++)
        names_a_function[profile->functions.items[i].name] = true;
    byte_vec dotted = {0};
    bool found = false;
    for (prof_id string = 1; string < profile->strings.count && !found; string++) {
        struct span name = model_text(profile, string);
        if (!names_a_function[string] || !memchr(name.text, '/', name.length))
            continue;
        dotted.count = 0;
        bytes_add(job, &dotted, name);
        for (size_t at = 0; at < dotted.count; at++)
            dotted.items[at] = dotted.items[at] == '/' ? '.' : dotted.items[at];
        prof_id twin = model_find_string(profile, span_of_bytes(&dotted));
        found = twin && twin != NO_ID && names_a_function[twin];
    }
    vec_free(&dotted);
    mem_free(names_a_function);
    return found;
}

/* The plan's options, as the pass is to apply them to this profile. */
static prof_options options_for_pass(struct job *job, const prof_profile *profile, const struct plan *plan)
{
    prof_options options = plan->options;
    options.reverse &= !plan_has_flag(plan, PROF_FORMAT_REVERSES);
    view_drop_needless_options(job, profile, &options);
    if (!options.dot && !options.simple && plan_wants_stable_names(plan, NULL))
        options.dot = has_two_java_spellings(job, profile);
    return options;
}

static prof_profile *run_pass(struct job *job, const prof_profile *profile, const struct plan *plan,
                              const prof_options *options, bool renames)
{
    struct filter_request request = {
        options, plan->result, plan->class_leaf && !profile->header.has_class_leaves, plan->labels_idle};
    request.intake.stable_names = renames;
    prof_profile *result = job_ok(job) ? filter_profile(job, profile, &request) : NULL;
    if (!result)
        return NULL;
    struct weight weight;
    if (options->min_width > 0 && plan_choose_weight(&result->job, plan, result, &weight))
        prune_narrow_frames(result, options, weight, plan->options.reverse && !options->reverse);
    if (filter_is_asked_for(&plan->options) || result->kinds.count < profile->kinds.count)
        model_add_fact(result, FACT_FILTERED, span_of(""), span_of(""), 0, 0);
    job_join(job, &result->job);
    if (job_ok(job))
        return result;
    prof_profile_free(result);
    return NULL;
}

/* Frees the profile, unless it is the result too. */
static prof_profile *replace(struct job *job, prof_profile *profile, prof_profile *result)
{
    if (result != profile || !job_ok(job))
        prof_profile_free(profile);
    return job_ok(job) ? result : NULL;
}

prof_profile *shape_what_was_read(struct job *job, prof_profile *profile, const struct plan *plan)
{
    profile->header.has_stable_names = plan->options.names == PROF_NAMES_STABLE;
    prof_options options = options_for_pass(job, profile, plan);
    bool needed = filter_is_asked_for(&options) || lacks_class_leaves(profile, plan);
    return replace(job, profile, needed ? run_pass(job, profile, plan, &options, false) : profile);
}

prof_profile *shape_comparison(struct job *job, prof_profile *profile)
{
    struct filter_request dots = {&(prof_options){.dot = true}, INTAKE_EVERYTHING};
    bool needed = profile->header.has_stable_names && has_two_java_spellings(job, profile);
    return replace(job, profile, needed ? filter_profile(job, profile, &dots) : profile);
}

static void warn_of_absent_labels(struct job *job, const prof_profile *profile, const struct plan *plan)
{
    const prof_format *format = plan->format;
    const char *keys = plan->options.labels;
    for (struct span key; list_next(&keys, &key);) {
        if (span_is(key, "all") || span_is(key, "none"))
            continue;
        if (!(format->holds & PROF_HOLDS_LABELS) && !list_has(format->labels, key))
            job_warn(job, "%s does not hold the label '%.*s'; `roots=%.*s` shows it as a frame", format->name,
                     SPAN_ARGS(key), SPAN_ARGS(key));
        else if ((format->holds & PROF_HOLDS_LABELS) && !profile_has_label(profile, key) &&
                 !(span_is(key, LABEL_POOL) && profile_has_label(profile, span_of(LABEL_THREAD))))
            job_warn(job, "no sample has the label '%.*s'", SPAN_ARGS(key));
    }
}

/* Whether the writer would store something that the options, or their defaults, keep out of the output. */
static bool has_too_much(const prof_profile *profile, const struct plan *plan)
{
    const struct intake *output = &plan->output;
    uint32_t holds = plan->format->holds;
    for (size_t i = 0; (holds & PROF_HOLDS_LABELS) && i < profile->labels.count; i++) {
        const prof_label *label = &profile->labels.items[i];
        if (!intake_keeps_label(output, model_text(profile, label->key), label->origin))
            return true;
    }
    for (size_t i = 0; i < profile->kinds.count; i++) {
        const struct kind *kind = profile->kinds.items[i];
        if (((holds & PROF_HOLDS_KINDS) && !intake_lists_kind(output, model_text(profile, kind->name))) ||
            (kind->times.count && (holds & ~output->holds & PROF_HOLDS_TIMES)))
            return true;
    }
    return plan->result.holds != output->holds;
}

prof_profile *shape_for_writing(struct job *job, const prof_profile *profile, const struct plan *plan)
{
    warn_of_absent_labels(job, profile, plan);
    struct filter_request request = {&(prof_options){0}, plan->output, lacks_class_leaves(profile, plan)};
    request.intake.stable_names =
        plan->options.names == PROF_NAMES_STABLE && !profile->header.has_stable_names;
    if (!request.class_leaf && !request.intake.stable_names && !has_too_much(profile, plan))
        return NULL;
    /* Even a format without labels needs a comparison's sides. */
    byte_vec labels = {0};
    bytes_printf(job, &labels, "%s," LABEL_BASE, plan->output.labels);
    request.intake.labels = (const char *)labels.items;
    prof_profile *result = job_ok(job) ? filter_profile(job, profile, &request) : NULL;
    vec_free(&labels);
    if (result && result->kinds.count < profile->kinds.count) {
        model_add_fact(result, FACT_FILTERED, span_of(""), span_of(""), 0, 0);
        job_join(job, &result->job);
    }
    return result;
}

prof_status prof_filter(const prof_profile *profile, const prof_options *options, prof_profile **filtered,
                        prof_error *error)
{
    struct job job;
    struct plan plan = {0};
    *filtered = NULL;
    if (job_init_for(&job, profile, NULL) && plan_make(&job, options, &plan) &&
        plan_keep_sides(&job, &plan) && filter_check_options(&job, &plan.options) &&
        weight_check_kinds(&job, profile, plan.options.kinds)) {
        plan_set_merging(&plan, profile->header.inputs > 1);
        prof_options for_pass = options_for_pass(&job, profile, &plan);
        if (plan.options.leak)
            job_fail(&job, PROF_ERR_USAGE, "leaks can be found only while a recording is read");
        *filtered = run_pass(&job, profile, &plan, &for_pass, plan_wants_stable_names(&plan, NULL));
    }
    plan_free(&plan);
    return job_finish(&job, error);
}

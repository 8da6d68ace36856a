#include "model/model.h"

unsigned kind_preference(struct span kind)
{
    const char *list = PREFERRED_KINDS;
    unsigned preference = 0;
    for (struct span preferred; list_next(&list, &preferred);)
        preference += preference || span_equal(kind, preferred);
    return preference;
}

bool intake_wants_kind(const struct job *job, const struct intake *intake, unsigned best, struct span kind)
{
    const struct kind_rule *rule = rules_kind(job_rules(job), kind);
    if (rule && rule->on_request)
        return intake->leaks || list_has(intake->kinds, kind);
    return intake->default_kind_only ? kind_preference(kind) >= best : intake_lists_kind(intake, kind);
}

bool intake_keeps_label(const struct intake *intake, struct span key, prof_label_origin origin)
{
    if (list_has(intake->working_labels, key))
        return list_has(intake->labels, key);
    bool replaced = intake->pool_for_thread && origin == PROF_LABEL_RECORDED && span_is(key, LABEL_THREAD);
    return ((intake->label_origins & 1u << origin) && !replaced) || list_has(intake->labels, key);
}

bool intake_derives_pool(const struct intake *intake, struct span key, prof_label_origin origin)
{
    return span_is(key, LABEL_THREAD) && ((intake->pool_for_thread && origin == PROF_LABEL_RECORDED) ||
                                          list_has(intake->labels, span_of(LABEL_POOL)));
}

uint32_t prof_wanted_detail(const prof_profile *profile)
{
    return profile->intake.holds;
}

bool prof_wants_kind(const prof_profile *profile, const char *name)
{
    return intake_lists_kind(&profile->intake, span_of(name));
}

bool prof_wants_label(const prof_profile *profile, const char *key, prof_label_origin origin)
{
    return intake_wants_label(&profile->intake, span_of(key), origin);
}

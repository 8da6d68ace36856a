#include "ops/diff.h"

#include <stdio.h>

#include "analysis/weight.h"
#include "model/check.h"
#include "model/sides.h"
#include "ops/merge.h"

/* Finds the kind that an output with one weight would take, of those that both sides have. */
bool diff_find_common_kind(const prof_profile *base, const prof_profile *changed, bool skipped,
                           char name[KIND_LIST_SIZE])
{
    char ours[KIND_LIST_SIZE], theirs[KIND_LIST_SIZE];
    weight_list_kinds(base, skipped, ours);
    weight_list_kinds(changed, skipped, theirs);
    const char *choices[] = {"cpu,wall", theirs};
    for (size_t i = 0; i < COUNT_OF(choices); i++)
        for (struct span kind; list_next(&choices[i], &kind);)
            if (list_has(ours, kind) && list_has(theirs, kind))
                return snprintf(name, KIND_LIST_SIZE, "%.*s", (int)kind.length, kind.text) > 0;
    return false;
}

static bool has_samples_of(const prof_profile *profile, struct span name)
{
    const struct kind *kind = model_find_kind(profile, name);
    return kind && kind->rows.count;
}

bool diff_has_common_kind(const prof_profile *base, const prof_profile *changed)
{
    for (size_t i = 0; i < base->kinds.count; i++)
        if (base->kinds.items[i]->rows.count &&
            has_samples_of(changed, model_text(base, base->kinds.items[i]->name)))
            return true;
    return false;
}

static bool check_sides(prof_profile *base, const prof_profile *changed)
{
    struct job *job = &base->job;
    if (diff_key(base) != NO_ID || diff_key(changed) != NO_ID)
        return job_fail(job, PROF_ERR_UNSUPPORTED, "the %s is a comparison already; name it without --diff",
                        diff_key(base) != NO_ID ? "base" : "new profile");
    if (diff_has_common_kind(base, changed))
        return true;
    char ours[KIND_LIST_SIZE], theirs[KIND_LIST_SIZE], common[KIND_LIST_SIZE];
    if (diff_find_common_kind(base, changed, true, common))
        return job_fail(job, PROF_ERR_EMPTY, "the two sides lead with different kinds; add --kind %s",
                        common);
    weight_list_kinds(base, true, ours);
    weight_list_kinds(changed, true, theirs);
    bool unnamed = list_has(ours, span_of("samples")) || list_has(theirs, span_of("samples"));
    return job_fail(job, PROF_ERR_EMPTY, "nothing to compare: the base has %s, and the new profile %s%s",
                    *ours ? ours : "no samples", *theirs ? theirs : "no samples",
                    unnamed ? "; --as KIND says what plain samples measure" : "");
}

static bool put_on_base_side(prof_profile *profile, prof_sample *sample, void *marked_sets)
{
    sample->labels = ((const prof_id *)marked_sets)[sample->labels];
    sample->values[PROF_COUNT] = -sample->values[PROF_COUNT];
    sample->values[PROF_TOTAL] = -sample->values[PROF_TOTAL];
    return true;
}

/* For each label set, the same with the base's mark. The caller frees it. */
static prof_id *mark_label_sets(prof_profile *base)
{
    struct job *job = &base->job;
    size_t sets = base->label_sets.count;
    prof_id *marked = mem_new(job, sets, sizeof *marked);
    prof_label mark = model_text_label(base, LABEL_BASE, span_of("true"), PROF_LABEL_OWN);
    VEC(prof_label) labels = {0};
    for (prof_id set = 0; set < sets && job_ok(job); set++) {
        size_t count;
        const prof_label *old = model_label_set(base, set, &count);
        labels.count = 0;
        if (vec_append(job, &labels, old, count) && vec_push(job, &labels, mark))
            marked[set] = model_labels(base, labels.items, labels.count);
    }
    vec_free(&labels);
    return marked;
}

void diff_compare(prof_profile *base, const prof_profile *changed)
{
    struct job *job = &base->job;
    if (!job_ok(job) || !check_sides(base, changed))
        return;
    for (size_t i = base->kinds.count; i-- > 0;) {
        struct kind *kind = base->kinds.items[i];
        if (!kind->rows.count || !has_samples_of(changed, model_text(base, kind->name)))
            model_skip_kind(base, kind);
    }
    size_t common = base->kinds.count;
    prof_id *marked_sets = mark_label_sets(base);
    for (size_t i = 0; i < common && job_ok(job); i++)
        model_edit_samples(base, base->kinds.items[i], put_on_base_side, marked_sets);
    mem_free(marked_sets);
    if (job_ok(job))
        merge_profile(base, changed, NULL);
    while (base->kinds.count > common)
        model_skip_kind(base, base->kinds.items[common]);
}

prof_status prof_diff(prof_profile *base, const prof_profile *changed, prof_error *error)
{
    struct job job;
    if (job_init_for(&job, changed, NULL) && base == changed)
        job_fail(&job, PROF_ERR_USAGE, "the two sides must be two profiles; prof_filter makes a copy");
    if (!job_ok(&job))
        return job_finish(&job, error);
    diff_compare(base, changed);
    return job_finish(&base->job, error);
}

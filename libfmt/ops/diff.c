#include "ops/diff.h"

#include "model/operations.h"
#include "ops/merge.h"

static bool put_on_base_side(prof_profile *profile, prof_sample *sample, void *base_sets)
{
    sample->labels = ((const prof_id *)base_sets)[sample->labels];
    sample->values[PROF_COUNT] = -sample->values[PROF_COUNT];
    sample->values[PROF_TOTAL] = -sample->values[PROF_TOTAL];
    return true;
}

/* For each label set, the same with the base's label. The caller frees it. */
static prof_id *label_sets_of_base(prof_profile *base)
{
    struct job *job = &base->job;
    size_t sets = base->label_sets.count;
    prof_id *marked = mem_new(job, sets, sizeof *marked);
    prof_label mark = model_text_label(base, LABEL_BASE, span_of("true"), PROF_LABEL_OWN);
    for (prof_id set = 0; set < sets && job_ok(job); set++)
        marked[set] = model_add_label(base, set, mark);
    return marked;
}

/* Without a row on the base side, even one of no weight, a kind on its own would not read as a comparison. */
static void keep_a_base_row(prof_profile *diff, struct kind *kind, prof_id base_labels)
{
    prof_id key = model_find_string(diff, span_of(LABEL_BASE));
    for (size_t i = 0; i < kind->rows.count; i++)
        if (diff_side(diff, key, &kind->rows.items[i]) == BASE)
            return;
    if (kind->rows.count)
        model_add(diff, kind, (prof_sample){.labels = base_labels, .time = kind->times.last.time});
}

void diff_compare(prof_profile *base, const prof_profile *changed)
{
    struct job *job = &base->job;
    model_add_fact(base, FACT_BASE, span_of(""), span_of(""), MAX(base->header.duration, 0),
                   base->header.inputs);
    size_t kinds = base->kinds.count;
    struct operations *operations = mem_new(job, kinds, sizeof *operations);
    for (size_t i = 0; operations && i < kinds; i++) {
        const struct kind *kind = base->kinds.items[i],
                          *twin = model_find_kind(changed, model_text(base, kind->name));
        operations[i].of[BASE] = operations_of(base, kind).of[NEW];
        operations[i].of[NEW] = twin ? operations_of(changed, twin).of[NEW] : 0;
    }
    prof_id *base_sets = label_sets_of_base(base);
    for (size_t i = 0; i < base->kinds.count && job_ok(job); i++)
        model_edit_samples(base, base->kinds.items[i], put_on_base_side, base_sets);
    if (job_ok(job))
        merge_profile(base, changed, NULL);
    for (size_t i = 0; i < base->kinds.count && job_ok(job); i++)
        keep_a_base_row(base, base->kinds.items[i], base_sets[0]);
    model_forget_facts(base, FACT_OPERATIONS);
    for (size_t i = 0; operations && i < kinds && job_ok(job); i++)
        operations_note_sides(base, base->kinds.items[i], operations[i]);
    mem_free(operations);
    mem_free(base_sets);
}

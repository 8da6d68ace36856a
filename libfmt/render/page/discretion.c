/*
 * A page is made to be passed on, so it names no host, file or lock owner unless the option `labels` asks
 * for it. The findings still need to tell the values apart, so each gets a number: "[endpoint 2]". This is
 * done before any analysis, so that no sentence can hold a name either.
 */
#include "core/numbering.h"
#include "render/page/page.h"

static bool is_asked_for(const prof_options *options, struct span key)
{
    return list_has(options->labels, key) || list_has(options->labels, span_of("all"));
}

/* Gives the view its own copies of the two tables that change. */
static bool detach(struct discreet_profile *discreet, struct job *job)
{
    prof_profile *view = &discreet->view;
    if (discreet->numbered_keys.count)
        return true;
    return vec_append(job, &discreet->labels, view->labels.items, view->labels.count) &&
           vec_append(job, &discreet->strings, view->strings.items, view->strings.count);
}

static void add_name(struct discreet_profile *discreet, struct job *job, const char *key, uint32_t number)
{
    struct sentence words = sentence("[%s %u]", key, number);
    struct span name = span_of(words.text);
    if ((name.text = arena_copy(job, &discreet->names, name.text, name.length)))
        vec_push(job, &discreet->strings, name);
}

/* A label of the same key that a program set itself, as Go programs do, is not ours to hide. */
static bool is_recorded_value(const prof_label *label, prof_id key)
{
    return label->key == key && label->text && label->origin == PROF_LABEL_DETAIL;
}

static void number_values(struct discreet_profile *discreet, struct job *job, const char *name)
{
    const prof_profile *view = &discreet->view;
    prof_id key = model_find_string(view, span_of(name));
    size_t first = 0;
    while (first < view->labels.count && !is_recorded_value(&view->labels.items[first], key))
        first++;
    struct numbering values = {0};
    if (first == view->labels.count || !detach(discreet, job) ||
        !vec_push(job, &discreet->numbered_keys, key) ||
        !vec_extend(job, &values.numbers, discreet->strings.count))
        return;
    size_t known = discreet->strings.count;
    for (size_t i = first; i < view->labels.count && job_ok(job); i++) {
        if (!is_recorded_value(&view->labels.items[i], key))
            continue;
        uint32_t number = number_of(job, &values, view->labels.items[i].text);
        if (known + number > discreet->strings.count)
            add_name(discreet, job, name, number);
        discreet->labels.items[i].text = (prof_id)(known + number - 1);
    }
    numbering_free(&values);
}

bool discreet_profile_make(struct discreet_profile *discreet, struct job *job, const prof_profile *profile,
                           const prof_options *options)
{
    const struct rules *rules = job_rules(job);
    *discreet = (struct discreet_profile){*profile};
    for (size_t i = 0; i < rules->labels.count && job_ok(job); i++) {
        const struct label_rule *rule = &rules->labels.items[i];
        if (rule->sensitive && !is_asked_for(options, span_of(rule->label)))
            number_values(discreet, job, rule->label);
    }
    if (discreet->numbered_keys.count) {
        discreet->view.labels.items = discreet->labels.items;
        discreet->view.strings.items = discreet->strings.items;
        discreet->view.strings.count = discreet->strings.count;
    }
    return job_ok(job);
}

void discreet_profile_free(struct discreet_profile *discreet)
{
    vec_free(&discreet->labels);
    vec_free(&discreet->strings);
    vec_free(&discreet->numbered_keys);
    arena_free(&discreet->names);
}

#include "model/operations.h"

#include <inttypes.h>
#include <stdio.h>

enum { HASH_DIGITS = 16 };

struct subject {
    char text[2 * HASH_DIGITS + 2];
};

static struct subject subject_of(struct span trial, struct span source)
{
    struct subject subject;
    snprintf(subject.text, sizeof subject.text, "%016" PRIx64 "-%016" PRIx64,
             XXH3_64bits(trial.text, trial.length), XXH3_64bits(source.text, source.length));
    return subject;
}

/* What is alive at one moment does not grow with the work that was done. */
static bool adds_up_over_time(const prof_profile *profile, const struct kind *kind)
{
    return kind->rows.count && !span_is(model_text(profile, kind->name), "live");
}

static bool is_about(const struct fact *fact, const struct kind *kind)
{
    return fact->type == FACT_OPERATIONS && fact->kind == kind->name;
}

void operations_note(prof_profile *profile, struct span trial, struct span source, int64_t count,
                     const char *absent)
{
    struct subject subject = subject_of(trial, source);
    /* A file that we wrote can have its count already, and counts add up. */
    model_forget_facts(profile, FACT_OPERATIONS);
    for (struct span name; list_next(&absent, &name);)
        if (!model_find_kind(profile, name))
            model_add_fact(profile, FACT_OPERATIONS, name, span_of(subject.text), count, 0);
    for (size_t i = 0; i < profile->kinds.count; i++)
        if (adds_up_over_time(profile, profile->kinds.items[i]))
            model_add_fact(profile, FACT_OPERATIONS, model_text(profile, profile->kinds.items[i]->name),
                           span_of(subject.text), count, 0);
}

struct operations operations_of(const prof_profile *profile, const struct kind *kind)
{
    struct operations sum = {0};
    struct span trial = {0};
    for (size_t i = 0; i < profile->facts.count; i++) {
        const struct fact *fact = &profile->facts.items[i];
        if (!is_about(fact, kind))
            continue;
        struct span subject = model_text(profile, fact->subject);
        subject.length = MIN(subject.length, HASH_DIGITS);
        if (trial.text && !span_equal(trial, subject))
            return (struct operations){0};
        trial = subject;
        for (int side = NEW; side < SIDES; side++)
            sum.of[side] = saturating_add(sum.of[side], fact->values[side]);
    }
    bool has_each_side = sum.of[NEW] && !sum.of[BASE] == (diff_key(profile) == NO_ID);
    return has_each_side ? sum : (struct operations){0};
}

int64_t operations_of_source(const prof_profile *profile, const struct kind *kind, struct span source)
{
    if (!(profile->fact_types >> FACT_OPERATIONS & 1))
        return 0;
    struct subject wanted = subject_of(span_of(""), source);
    int64_t sum = 0;
    for (size_t i = 0; i < profile->facts.count; i++) {
        const struct fact *fact = &profile->facts.items[i];
        if (is_about(fact, kind) && span_ends(model_text(profile, fact->subject), wanted.text + HASH_DIGITS))
            sum = saturating_add(sum, fact->values[NEW]);
    }
    return sum;
}

bool operations_are_known(const prof_profile *profile)
{
    for (size_t k = 0; k < profile->kinds.count; k++) {
        bool lacks = adds_up_over_time(profile, profile->kinds.items[k]);
        for (size_t i = 0; lacks && i < profile->facts.count; i++)
            lacks = !is_about(&profile->facts.items[i], profile->kinds.items[k]);
        if (lacks)
            return false;
    }
    return true;
}

void operations_note_sides(prof_profile *profile, const struct kind *kind, struct operations operations)
{
    if (operations.of[NEW] && operations.of[BASE])
        model_add_fact(profile, FACT_OPERATIONS, model_text(profile, kind->name), span_of(""),
                       operations.of[NEW], operations.of[BASE]);
}

double work_ratio(const prof_profile *profile, const struct kind *kind, const prof_options *options)
{
    if (options->no_scale)
        return diff_key(profile) != NO_ID;
    struct operations operations = operations_of(profile, kind);
    return operations.of[BASE] ? (double)operations.of[NEW] / (double)operations.of[BASE] : 0;
}

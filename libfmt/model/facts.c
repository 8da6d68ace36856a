#include <inttypes.h>
#include <stdio.h>

#include "model/model.h"

enum { FACT_KEY = offsetof(struct fact, mark) };

static const struct {
    const char *name;
    bool adds_up;
} types[FACT_TYPES] = {
    [FACT_ORIGIN] = {"origin"},
    [FACT_ESTIMATE] = {"estimate", true},
    [FACT_NO_TOTAL] = {"no_total"},
    [FACT_THRESHOLD] = {"threshold"},
    [FACT_PROCESS_CPU] = {"process_cpu", true},
    [FACT_CLOCK] = {"clock"},
    [FACT_BASE] = {"base"},
    [FACT_FILTERED] = {"filtered"},
    [FACT_LENGTH] = {"length"},
    [FACT_MERGED] = {"merged"},
    [FACT_OPERATIONS] = {"operations", true},
    [FACT_OVERLAP] = {"overlap", true},
};

static prof_id spell_mark(prof_profile *profile, const struct fact *fact)
{
    struct job *job = &profile->job;
    byte_vec text = {0};
    bytes_printf(job, &text, MARK_PREFIX "%s=%" PRId64 ",%" PRId64 ",%s,", types[fact->type].name,
                 fact->values[0], fact->values[1], model_text(profile, fact->subject).text);
    bytes_add(job, &text, model_text(profile, fact->kind));
    prof_id mark = model_string(profile, span_of_bytes(&text));
    vec_free(&text);
    return mark;
}

void model_add_fact(prof_profile *profile, enum fact_type type, struct span kind, struct span subject,
                    int64_t first, int64_t second)
{
    struct fact key = {.type = type, .kind = model_string(profile, kind)};
    key.subject = model_string(profile, subject);
    uint32_t index = table_intern(&profile->job, &profile->facts, &key, FACT_KEY);
    if (index == NO_ID)
        return;
    struct fact *fact = &profile->facts.items[index];
    profile->fact_types |= 1u << type;
    const int64_t values[] = {first, second};
    for (size_t i = 0; i < COUNT_OF(values); i++)
        fact->values[i] = types[type].adds_up ? saturating_add(fact->values[i], values[i])
                                              : MAX(fact->values[i], values[i]);
    fact->mark = spell_mark(profile, fact);
}

const struct fact *model_find_fact(const prof_profile *profile, enum fact_type type, struct span kind,
                                   struct span subject)
{
    struct fact key = {type, model_find_string(profile, kind), model_find_string(profile, subject)};
    uint32_t index = table_find(&profile->job, &profile->facts, &key, FACT_KEY);
    return index == NO_ID ? NULL : &profile->facts.items[index];
}

void model_forget_facts(prof_profile *profile, enum fact_type type)
{
    if (!(profile->fact_types >> type & 1))
        return;
    profile->fact_types ^= 1u << type;
    __typeof__(profile->facts) old = profile->facts;
    memset(&profile->facts, 0, sizeof profile->facts);
    for (size_t i = 0; i < old.count; i++)
        if (old.items[i].type != type)
            (void)table_intern(&profile->job, &profile->facts, &old.items[i], FACT_KEY);
    table_free(&old);
}

/* A field of a mark ends with its separator, and has no NUL. */
static bool take_field(struct span *text, char separator, struct span *field)
{
    return span_take(text, separator, field) && !memchr(field->text, '\0', field->length);
}

bool model_take_mark(prof_profile *profile, struct span text)
{
    struct span name, first, second, subject;
    int64_t values[2];
    if (!span_skip(&text, MARK_PREFIX))
        return false;
    if (!take_field(&text, '=', &name) || !take_field(&text, ',', &first) ||
        !take_field(&text, ',', &second) || !take_field(&text, ',', &subject) ||
        !span_to_integer(first, &values[0]) || !span_to_integer(second, &values[1]) || values[0] < 0 ||
        values[1] < 0)
        return false;
    for (enum fact_type type = 0; type < FACT_TYPES; type++) {
        if (!span_is(name, types[type].name))
            continue;
        /* A file may repeat its marks, as OTLP does for each column. */
        if (!model_find_fact(profile, type, text, subject))
            model_add_fact(profile, type, text, subject, values[0], values[1]);
        return true;
    }
    return false;
}

void model_set_clock(prof_profile *profile, const char *clock)
{
    model_add_fact(profile, FACT_CLOCK, span_of(""), span_of(clock), 0, 0);
}

bool model_has_clock(const prof_profile *profile, const char *clock)
{
    return model_find_fact(profile, FACT_CLOCK, span_of(""), span_of(clock));
}

static bool claim(prof_profile *profile, uint64_t fingerprint, int64_t size, int64_t cut)
{
    char digits[17];
    snprintf(digits, sizeof digits, "%016" PRIx64, fingerprint);
    const prof_profile *earlier = profile->intake.counted;
    const struct fact *before = model_find_fact(profile, FACT_ORIGIN, span_of(""), span_of(digits));
    if (before && before->claimed && before->values[1] && before->values[1] != cut)
        job_fail(
            &profile->job, PROF_ERR_UNSUPPORTED,
            "a cut is joined to more of the same recording here, so samples could count twice; " CUT_ONCE);
    if (before || (earlier && model_find_fact(earlier, FACT_ORIGIN, span_of(""), span_of(digits))))
        return false;
    model_add_fact(profile, FACT_ORIGIN, span_of(""), span_of(digits), size, cut);
    if (job_ok(&profile->job))
        profile->facts.items[profile->facts.count - 1].claimed = true;
    return true;
}

bool model_claim_origin(prof_profile *profile, uint64_t fingerprint, int64_t size)
{
    return claim(profile, fingerprint, size, 0);
}

void model_add_file_origin(prof_profile *profile, uint64_t fingerprint, uint64_t length)
{
    if (claim(profile, fingerprint, 0, 0) && length && job_ok(&profile->job))
        model_add_fact(profile, FACT_LENGTH, span_of(""),
                       model_text(profile, profile->facts.items[profile->facts.count - 1].subject),
                       (int64_t)length, 0);
}

/* Its size counts as 1, so that any whole copy of the chunk is preferred to it. */
bool model_claim_cut(prof_profile *profile, uint64_t fingerprint, uint64_t cut)
{
    return claim(profile, fingerprint, 1, (int64_t)(cut >> 1 | 1));
}

size_t model_note_count(const prof_profile *profile)
{
    return profile->comments.count + profile->facts.count;
}

const prof_id *model_note(const prof_profile *profile, size_t index)
{
    return index < profile->comments.count ? &profile->comments.items[index]
                                           : &profile->facts.items[index - profile->comments.count].mark;
}

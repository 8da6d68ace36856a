#include "model/model.h"

prof_label model_text_label(prof_profile *profile, const char *key, struct span text,
                            prof_label_origin origin)
{
    prof_id key_string = model_cstring(profile, key);
    return (prof_label){.key = key_string, .text = model_string(profile, text), .origin = origin};
}

prof_label model_number_label(prof_profile *profile, const char *key, int64_t number,
                              prof_label_origin origin)
{
    return (prof_label){.key = model_cstring(profile, key), .number = number, .origin = origin};
}

enum label_fate { KNOWN = 1, KEPT = 2, GIVES_POOL = 4, IS_POOL = 8, IS_CLASS = 16, IS_THREAD = 32 };

static unsigned fate_of(prof_profile *profile, const prof_label *label)
{
    size_t at = (size_t)label->key * 4 + label->origin;
    if (!vec_extend(&profile->job, &profile->label_fates, at + 1))
        return KNOWN;
    struct span key = model_text(profile, label->key);
    if (!profile->label_fates.items[at])
        profile->label_fates.items[at] =
            KNOWN | intake_keeps_label(&profile->intake, key, label->origin) * KEPT |
            intake_derives_pool(&profile->intake, key, label->origin) * GIVES_POOL |
            span_is(key, LABEL_POOL) * IS_POOL | span_is(key, LABEL_CLASS) * IS_CLASS |
            span_is(key, LABEL_THREAD) * IS_THREAD;
    return profile->label_fates.items[at];
}

/* Appends to the profile's labels what the intake makes of these. */
static void take_in(prof_profile *profile, const prof_label *labels, size_t count)
{
    const prof_label *pool_from = NULL;
    bool has_pool = false;
    for (size_t i = 0; i < count; i++) {
        prof_label label = labels[i];
        unsigned fate = fate_of(profile, &label);
        if (label.text && (fate & GIVES_POOL))
            pool_from = &labels[i];
        if (!(fate & KEPT))
            continue;
        has_pool |= fate & IS_POOL;
        if (profile->intake.stable_names && (fate & (IS_CLASS | IS_THREAD)))
            label.text = model_stable_name(profile, label.text, fate & IS_CLASS ? NAME_CLASS : NAME_THREAD);
        vec_push(&profile->job, &profile->labels, label);
    }
    if (pool_from && !has_pool) {
        prof_id pool =
            model_stable_name(profile, model_stable_name(profile, pool_from->text, NAME_THREAD), NAME_POOL);
        prof_label label = {.key = model_cstring(profile, LABEL_POOL),
                            .text = pool ? pool : pool_from->text,
                            .origin = PROF_LABEL_RECORDED};
        vec_push(&profile->job, &profile->labels, label);
    }
}

struct set_key {
    const prof_profile *profile;
    struct label_set set;
};

ALWAYS_INLINE bool set_equal(const void *argument, uint32_t id)
{
    const struct set_key *key = argument;
    size_t count;
    const prof_label *labels = model_label_set(key->profile, id, &count);
    return count == key->set.count &&
           memcmp(labels, key->profile->labels.items + key->set.first, count * sizeof *labels) == 0;
}

prof_id model_labels(prof_profile *profile, const prof_label *labels, size_t count)
{
    struct job *job = &profile->job;
    size_t first = profile->labels.count;
    if (profile->scratch)
        vec_append(job, &profile->labels, labels, count);
    else
        take_in(profile, labels, count);
    if (profile->labels.count > UINT32_MAX)
        job_fail(job, PROF_ERR_LIMIT, "more than four billion labels in distinct sets");
    struct set_key key = {profile, {(uint32_t)first, (uint32_t)(profile->labels.count - first)}};
    uint32_t hash = hash_bytes(profile->labels.items + first, key.set.count * sizeof *labels, job->seed);
    prof_id set =
        key.set.count && job_ok(job) ? index_find(&profile->label_sets.index, hash, set_equal, &key) : 0;
    if (set != NO_ID || !vec_push(job, &profile->label_sets, key.set)) {
        profile->labels.count = first;
        return set == NO_ID ? 0 : set;
    }
    set = (prof_id)profile->label_sets.count - 1;
    if (!profile->scratch)
        index_add(job, &profile->label_sets.index, hash, set);
    return set;
}

prof_id model_add_label(prof_profile *profile, prof_id set, prof_label label)
{
    VEC(prof_label) labels = {0};
    size_t count;
    const prof_label *old = model_label_set(profile, set, &count);
    if (vec_append(&profile->job, &labels, old, count) && vec_push(&profile->job, &labels, label))
        set = model_labels(profile, labels.items, labels.count);
    vec_free(&labels);
    return set;
}

const prof_label *model_find_label(const prof_profile *profile, prof_id set, prof_id key)
{
    size_t count;
    const prof_label *labels = model_label_set(profile, set, &count);
    for (size_t i = 0; i < count; i++)
        if (labels[i].key == key)
            return &labels[i];
    return NULL;
}

struct span model_label_value(const prof_profile *profile, const prof_label *label, char buffer[DECIMAL_SIZE])
{
    return label->text ? model_text(profile, label->text)
                       : (struct span){buffer, text_decimal(buffer, label->number, 0)};
}

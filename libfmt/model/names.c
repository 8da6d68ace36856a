/* Stable names: the rules run once for each distinct string. */
#include "model/model.h"

/* No generated name is longer, and the rules' lookaheads are quadratic. */
enum { LONGEST_NAME = 2048 };

static prof_id apply_rules(prof_profile *profile, prof_id name, enum name_scope scope)
{
    const struct rules *rules = job_rules(&profile->job);
    struct span text = model_text(profile, name);
    size_t changes = 0;
    for (size_t i = 0; i < rules->names.count && text.length <= LONGEST_NAME; i++) {
        const struct name_rule *rule = &rules->names.items[i];
        byte_vec *out = &profile->buffers[changes % 2];
        if (!(rule->scopes & 1u << scope) || (rule->contains && !strstr(text.text, rule->contains)) ||
            !pattern_replace(&profile->job, &profile->matcher, rule->pattern, text, rule->replace, out))
            continue;
        text = span_of_bytes(out);
        changes++;
    }
    return changes ? model_string(profile, text) : name;
}

prof_id model_stable_name(prof_profile *profile, prof_id name, enum name_scope scope)
{
    id_vec *known = &profile->stable_names[scope];
    if (!name || !vec_extend(&profile->job, known, name + 1))
        return 0;
    if (!known->items[name])
        known->items[name] = apply_rules(profile, name, scope) + 1;
    return known->items[name] - 1;
}

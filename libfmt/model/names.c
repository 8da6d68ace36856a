/* Stable names: the rules run once for each distinct string. */
#include "model/model.h"

/* No generated name is longer, and the rules' lookaheads are quadratic. */
enum { LONGEST_NAME = 2048 };

/* A name with each digit as 0, and a bit for each of its characters. Most rules are ruled out by the bits. */
struct outline {
    uint64_t characters;
    char text[LONGEST_NAME + 1];
};

static void draw_outline(struct span name, struct outline *outline)
{
    uint64_t characters = 0;
    for (size_t i = 0; i < MIN(name.length, LONGEST_NAME); i++) {
        uint8_t byte = name.text[i] >= '0' && name.text[i] <= '9' ? '0' : (uint8_t)name.text[i];
        /* Lower case shares its bits with nothing that a rule is likely to ask for. */
        characters |= UINT64_C(1) << ((byte >= 'a' ? '1' + byte % 8 : byte) & 63);
        outline->text[i] = (char)byte;
    }
    outline->text[MIN(name.length, LONGEST_NAME)] = '\0';
    outline->characters = characters;
}

static bool outline_rules(prof_profile *profile, const struct rules *rules)
{
    while (profile->rule_characters.count < rules->names.count && job_ok(&profile->job)) {
        const char *contains = rules->names.items[profile->rule_characters.count].contains;
        struct outline outline;
        draw_outline(span_of(contains ? contains : ""), &outline);
        vec_push(&profile->job, &profile->rule_characters, outline.characters);
    }
    return job_ok(&profile->job);
}

static bool may_match(const char *contains, struct span name, const struct outline *outline)
{
    return !contains || strstr(outline->text, contains) ||
           (strpbrk(contains, "123456789") && span_has(name, contains));
}

static prof_id apply_rules(prof_profile *profile, prof_id name, enum name_scope scope)
{
    const struct rules *rules = job_rules(&profile->job);
    struct span text = model_text(profile, name);
    if (text.length > LONGEST_NAME || !outline_rules(profile, rules))
        return name;
    struct outline outline;
    draw_outline(text, &outline);
    size_t changes = 0;
    for (size_t i = 0; i < rules->names.count && text.length <= LONGEST_NAME; i++) {
        const struct name_rule *rule = &rules->names.items[i];
        byte_vec *out = &profile->buffers[changes % 2];
        if ((profile->rule_characters.items[i] & ~outline.characters) || !(rule->scopes & 1u << scope) ||
            !may_match(rule->contains, text, &outline) ||
            !pattern_replace(&profile->job, &profile->matcher, rule->pattern, text, rule->replace, out))
            continue;
        text = span_of_bytes(out);
        draw_outline(text, &outline);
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

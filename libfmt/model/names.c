/* Names as the model keeps them: in UTF-8, and stable. The rules run once for each distinct string. */
#include "model/model.h"

/* No generated name is longer, and the rules' lookaheads are quadratic. */
enum { LONGEST_NAME = 2048 };

/*
 * The characters of a name are summed up as a set of 64 bits. All digits share one bit, and lower-case
 * letters share eight of the bits that the digits leave free.
 */
#define BIT(c) (UINT64_C(1) << (((c) >= 'a' ? '1' + (c) % 8 : (c) >= '0' && (c) <= '9' ? '0' : (c)) & 63))
#define BITS_4(c) BIT(c), BIT((c) + 1), BIT((c) + 2), BIT((c) + 3)
#define BITS_16(c) BITS_4(c), BITS_4((c) + 4), BITS_4((c) + 8), BITS_4((c) + 12)
#define BITS_64(c) BITS_16(c), BITS_16((c) + 16), BITS_16((c) + 32), BITS_16((c) + 48)

/* A rule cannot match a name that lacks one of the characters of its `contains`, which spares most tests. */
static uint64_t characters_of(struct span name)
{
    static const uint64_t bits[256] = {BITS_64(0), BITS_64(64)};
    uint64_t characters = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < name.length; i++)
        characters |= bits[(uint8_t)name.text[i]];
    return characters;
}

static bool know_rules(prof_profile *profile, const struct rules *rules)
{
    while (profile->rule_characters.count < rules->names.count && job_ok(&profile->job)) {
        const char *contains = rules->names.items[profile->rule_characters.count].contains;
        vec_push(&profile->job, &profile->rule_characters, characters_of(span_of(contains ? contains : "")));
    }
    return job_ok(&profile->job);
}

static bool stands_for(char wanted, char found)
{
    return wanted == found || (wanted == '0' && found >= '0' && found <= '9');
}

/* Looks for the first character of `contains` that is no 0, and compares from there. */
static bool may_match(const char *contains, struct span name)
{
    if (!contains || !*contains)
        return true;
    size_t length = strlen(contains), anchor = 0;
    while (contains[anchor] == '0')
        anchor++;
    for (size_t start = 0; start + length <= name.length; start++) {
        const char *found = anchor == length ? name.text + start + anchor
                                             : memchr(name.text + start + anchor, contains[anchor],
                                                      name.length - length - start + 1);
        if (!found)
            break;
        start = (size_t)(found - name.text) - anchor;
        size_t same = 0;
        while (same < length && stands_for(contains[same], name.text[start + same]))
            same++;
        if (same == length)
            return true;
    }
    return false;
}

static prof_id apply_rules(prof_profile *profile, prof_id name, enum name_scope scope)
{
    const struct rules *rules = job_rules(&profile->job);
    struct span text = model_text(profile, name);
    if (text.length > LONGEST_NAME || !know_rules(profile, rules))
        return name;
    const uint64_t *needed = profile->rule_characters.items;
    uint64_t absent = ~characters_of(text);
    size_t changes = 0;
    for (size_t i = 0, count = rules->names.count; i < count; i++) {
        if (needed[i] & absent)
            continue;
        const struct name_rule *rule = &rules->names.items[i];
        if (rule->only_in_comparisons && !profile->intake.comparing)
            continue;
        byte_vec *out = &profile->buffers[changes % 2];
        if (!(rule->scopes & 1u << scope) || text.length > LONGEST_NAME || !may_match(rule->contains, text) ||
            !pattern_replace(&profile->job, &profile->matcher, rule->pattern, text, rule->replace, out))
            continue;
        text = span_of_bytes(out);
        absent = ~characters_of(text);
        changes++;
    }
    return changes ? model_string(profile, text) : name;
}

prof_id model_stable_name(prof_profile *profile, prof_id name, enum name_scope scope)
{
    id_vec *known = &profile->stable_names[scope];
    if (!name || (name >= known->count && !vec_extend(&profile->job, known, name + 64)))
        return 0;
    if (!known->items[name])
        known->items[name] = apply_rules(profile, name, scope) + 1;
    return known->items[name] - 1;
}

/* Latin-1 has control characters from 0x80 to 0x9F, so letters from further on stand for those bytes. */
static uint32_t letter_for_byte(uint8_t byte)
{
    return byte >= 0xA0 ? byte : byte + 0x80u;
}

void model_repair_text(prof_profile *profile, struct span text, byte_vec *out)
{
    enum { REPLACEMENT = 0xFFFD };
    bool is_foreign = false;
    while (text.length && vec_reserve(&profile->job, out, 4)) {
        const char *first = text.text;
        uint32_t character = utf8_next(&text);
        if (character == REPLACEMENT && text.text == first + 1) {
            character = letter_for_byte((uint8_t)*first);
            is_foreign = true;
        }
        out->count += utf8_encode(out->items + out->count, character);
    }
    if (is_foreign && !profile->warned_of_encoding)
        job_warn(&profile->job, "some names are not UTF-8, and were read as Latin-1; if they are in another "
                                "encoding, convert the file with iconv to see them right");
    profile->warned_of_encoding |= is_foreign;
}

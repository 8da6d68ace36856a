/*
 * A file carries no version, and OTLP 1.10 renumbered a Sample's fields. So every sample is held to the rules
 * of both layouts, and a message is read only in the one that none of its samples breaks.
 */
#include "formats/otlp/reader.h"

enum { SAMPLE_THIRD = 3, SAMPLE_FOURTH };

struct raw_sample {
    const Otlp__AnySample *fields;
    bool packed[LAYOUT_UNKNOWN]; /* by layout: its link, which is a single number, came as a list */
};

static bool unpack_sample(struct unpacker *unpacker, struct cursor record, struct raw_sample *raw)
{
    *raw =
        (struct raw_sample){unpack_message(unpacker, &otlp__any_sample__descriptor, span_of_cursor(record))};
    for (struct field field; field_next(&record, &field);) {
        raw->packed[LAYOUT_CURRENT] |= field.number == SAMPLE_THIRD && field.type == WIRE_BYTES;
        raw->packed[LAYOUT_OLD] |= field.number == SAMPLE_FOURTH && field.type == WIRE_BYTES;
    }
    return raw->fields != NULL;
}

/* Returns what is wrong with the sample in this layout, or NULL. */
static const char *interpret(const struct dictionary *dictionary, struct raw_sample raw, enum layout layout,
                             struct sample *sample)
{
    const Otlp__AnySample *from = raw.fields;
    struct numbers second = {from->second, from->n_second}, third = {from->third, from->n_third},
                   fourth = {from->fourth, from->n_fourth}, link = layout == LAYOUT_OLD ? fourth : third;
    *sample = (struct sample){
        .stack = from->stack_index,
        .link = link.count ? link.items[0] : 0,
        .attributes = layout == LAYOUT_OLD ? third : second,
        .values = layout == LAYOUT_OLD ? second : fourth,
        .times = {from->timestamps_unix_nano, from->n_timestamps_unix_nano},
    };
    /* Some producers give the sum of their counts beside the times. */
    if (sample->values.count == 1 && sample->times.count > 1 &&
        sample->values.items[0] == (int64_t)sample->times.count)
        sample->values.count = 0;
    if (raw.packed[layout] || link.count > 1 || (uint64_t)sample->link >= dictionary->links.count)
        return "a link that the dictionary lacks";
    for (size_t i = 0; i < sample->attributes.count; i++)
        if ((uint64_t)sample->attributes.items[i] >= dictionary->attributes.count)
            return "an attribute that the dictionary lacks";
    if (!sample->values.count && !sample->times.count)
        return "neither values nor timestamps";
    if (sample->values.count && sample->times.count && sample->values.count != sample->times.count)
        return "different numbers of values and timestamps";
    return (uint64_t)sample->stack >= dictionary->stacks.count ? "a stack that the dictionary lacks" : NULL;
}

bool otlp_next_sample(struct otlp_reader *reader, struct cursor *profile, struct unpacker *unpacker,
                      struct sample *sample)
{
    for (struct cursor record; otlp_next(reader, profile, PROFILE_SAMPLES, &record); otlp_salvage(reader)) {
        struct raw_sample raw;
        const char *fault = unpack_sample(unpacker, record, &raw)
                                ? interpret(&reader->dictionary, raw, reader->layout, sample)
                                : "a malformed field";
        if (!fault)
            return true;
        otlp_fail(reader, PROF_ERR_CORRUPT, "a sample has %s; `salvage` converts the rest", fault);
    }
    return false;
}

/* Steps through all Profiles of a message. Starts out zeroed, but for `message`. */
struct profile_walk {
    struct cursor message, resource, scope;
};

static bool next_profile(struct otlp_reader *reader, struct profile_walk *walk, struct cursor *profile)
{
    struct cursor member;
    while (!otlp_next(reader, &walk->scope, GROUP_MEMBER, profile)) {
        while (!otlp_next(reader, &walk->resource, GROUP_MEMBER, &member)) {
            if (!otlp_next(reader, &walk->message, DATA_RESOURCE, &member))
                return false;
            walk->resource = member;
        }
        walk->scope = member;
    }
    return true;
}

void otlp_refuse_older(struct otlp_reader *reader, struct cursor message, bool has_stacks)
{
    struct profile_walk walk = {message};
    for (struct cursor profile; next_profile(reader, &walk, &profile);)
        for (struct field field; field_next(&profile, &field);)
            if ((field.number == PROFILE_TIME && field.type == WIRE_BYTES) ||
                (field.number == PROFILE_SAMPLES && !has_stacks))
                otlp_fail(
                    reader, PROF_ERR_UNSUPPORTED,
                    "these are profiles of OTLP 1.7, which has no stack table and is not read; 1.8 and later "
                    "are (async-profiler writes them from 4.3 on)");
}

struct evidence {
    uint64_t faults[LAYOUT_UNKNOWN];
    bool matters;                           /* some sample has a field that was renumbered */
    bool has_own_attribute[LAYOUT_UNKNOWN]; /* some sample has an attribute that no frame has */
};

static bool repeats_an_attribute(struct numbers attributes)
{
    for (size_t i = 1; i < attributes.count; i++)
        if (attributes.items[i] == attributes.items[i - 1])
            return true;
    return false;
}

static void weigh_sample(const struct dictionary *dictionary, struct raw_sample raw,
                         struct evidence *evidence)
{
    evidence->matters |= raw.fields->n_second || raw.fields->n_third || raw.fields->n_fourth;
    for (enum layout layout = LAYOUT_CURRENT; layout <= LAYOUT_OLD; layout++) {
        struct sample sample;
        if (interpret(dictionary, raw, layout, &sample) || repeats_an_attribute(sample.attributes)) {
            evidence->faults[layout]++;
            continue;
        }
        for (size_t i = 0; i < sample.attributes.count; i++) {
            const struct attribute *attribute = &dictionary->attributes.items[sample.attributes.items[i]];
            evidence->has_own_attribute[layout] |= attribute->key && !attribute->on_frames;
        }
    }
}

void otlp_find_layout(struct otlp_reader *reader, struct cursor message)
{
    struct evidence evidence = {0};
    struct profile_walk walk = {message};
    struct raw_sample raw;
    for (struct cursor profile, record; next_profile(reader, &walk, &profile);)
        while (otlp_next(reader, &profile, PROFILE_SAMPLES, &record))
            if (unpack_sample(reader->records, record, &raw))
                weigh_sample(&reader->dictionary, raw, &evidence);

    /* If both have faults, the message is damaged, and reading it in the likelier layout says where. */
    int favour = COMPARE(evidence.faults[LAYOUT_OLD], evidence.faults[LAYOUT_CURRENT]);
    /* A dictionary holds what is used, so an attribute that only one layout has a use for decides. */
    if (!favour && reader->assumed == LAYOUT_UNKNOWN)
        favour = COMPARE(evidence.has_own_attribute[LAYOUT_CURRENT], evidence.has_own_attribute[LAYOUT_OLD]);
    if (favour)
        reader->assumed = favour > 0 ? LAYOUT_CURRENT : LAYOUT_OLD;
    reader->layout = reader->assumed == LAYOUT_OLD ? LAYOUT_OLD : LAYOUT_CURRENT;
    reader->at = message.at;
    if (reader->assumed == LAYOUT_UNKNOWN && evidence.matters &&
        (!evidence.faults[LAYOUT_CURRENT] || reader->options->salvage))
        otlp_fail(
            reader, PROF_ERR_UNSUPPORTED,
            "the samples make sense in two versions of OTLP, with different results; use `input_format=otlp` "
            "for 1.10 and later, or `input_format=otlp-1.9` for 1.8 and 1.9");
}

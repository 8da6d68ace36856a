/* Resources, their scopes, and the samples of their Profiles. */
#include "formats/otlp/reader.h"

/* Each use of an attribute costs its values again, so their number needs a bound. */
enum { MAX_LABELS = 1024 };

struct resource {
    struct otlp_reader *reader;
    prof_id length_key;
    label_vec labels; /* the resource's, then those of the sample at hand */
    struct scope scope;
    byte_vec head;
};

static void widen_time(struct header *header, int64_t start, int64_t end, int64_t duration)
{
    if (start > 0 && end >= start) {
        header->start = header->start ? MIN(header->start, start) : start;
        header->end = MAX(header->end, end);
    }
    header->duration = MAX(header->duration, MAX(header->end - header->start, duration));
}

/* Returns whether the scope is one of ours that states the recording's own time. */
static bool take_exact_time(prof_profile *profile, const label_vec *attributes)
{
    prof_id key = model_find_string(profile, span_of(KEY_EXACT_TIME));
    for (size_t i = 0; i + 2 < attributes->count; i++) {
        const prof_label *times = attributes->items + i;
        if (times[0].key != key || times[2].key != key)
            continue;
        bool is_first = !profile->header.start;
        widen_time(&profile->header, times[0].number, times[1].number, times[2].number);
        /* A merge of recordings with gaps between them lasted less than its span. */
        if (is_first || (profile->header.start == times[0].number && profile->header.end == times[1].number))
            profile->header.duration = MAX(times[2].number, 0);
        return true;
    }
    return false;
}

static void take_profile_attribute(struct otlp_reader *reader, struct attribute *attribute, struct part *part)
{
    prof_profile *profile = reader->profile;
    struct header *header = &profile->header;
    const prof_label *labels = reader->dictionary.labels.items + attribute->labels.first;
    struct span key = model_text(profile, attribute->key);
    if (!attribute->labels.count)
        return;
    part->mixed_rates |= span_is(key, KEY_MIXED_RATES);
    if (span_is(key, KEY_SCALE))
        part->scale = labels->number;
    prof_id *text = span_is(key, KEY_DROP_FRAMES)   ? &header->drop_frames
                    : span_is(key, KEY_KEEP_FRAMES) ? &header->keep_frames
                    : span_is(key, KEY_DOC_URL)     ? &header->doc_url
                                                    : NULL;
    if (text && !*text)
        *text = labels->text;
    for (size_t i = 0; i < attribute->labels.count && !attribute->in_header && span_is(key, KEY_COMMENT); i++)
        model_comment(profile, model_text(profile, labels[i].text));
    attribute->in_header = true;
}

/* Unpacks a Profile without its samples, and without the fields that differ between versions. */
static void read_part(struct resource *resource, struct cursor fields, bool time_is_known)
{
    struct otlp_reader *reader = resource->reader;
    struct part part = {.fields = fields};
    resource->head.count = 0;
    struct field field;
    for (const uint8_t *start = fields.at; field_next(&fields, &field); start = fields.at) {
        part.has_samples |= field.number == PROFILE_SAMPLES;
        if ((field.number <= PROFILE_PERIOD && field.number != PROFILE_SAMPLES) ||
            (field.number == PROFILE_ATTRIBUTES && reader->layout == LAYOUT_CURRENT))
            vec_append(reader->job, &resource->head, start, (size_t)(fields.at - start));
    }
    const Otlp__Profile *from =
        otlp_unpack(reader, reader->records, &otlp__profile__descriptor, span_of_bytes(&resource->head));
    if (!from)
        return;
    part.type = from->sample_type ? otlp_string(reader, from->sample_type->type_strindex) : 0;
    part.unit = from->sample_type ? otlp_string(reader, from->sample_type->unit_strindex) : 0;
    part.period_type = from->period_type ? otlp_string(reader, from->period_type->type_strindex) : 0;
    part.period_unit = from->period_type ? otlp_string(reader, from->period_type->unit_strindex) : 0;
    part.period = from->period;
    uint64_t start = from->time_unix_nano, duration = from->duration_nano;
    if (!time_is_known && start <= INT64_MAX && duration <= INT64_MAX - start)
        widen_time(&reader->profile->header, (int64_t)start, (int64_t)(start + duration), (int64_t)duration);
    for (size_t i = 0; i < from->n_attribute_indices; i++)
        if (otlp_check_index(reader, from->attribute_indices[i], reader->dictionary.attributes.count,
                             "attribute"))
            take_profile_attribute(reader, &reader->dictionary.attributes.items[from->attribute_indices[i]],
                                   &part);
    vec_push(reader->job, &resource->scope.parts, part);
}

static bool add_labels(struct resource *resource, struct slice slice)
{
    struct otlp_reader *reader = resource->reader;
    if (resource->labels.count + slice.count > MAX_LABELS)
        return otlp_fail(reader, PROF_ERR_LIMIT, "a sample has more than %d attributes", MAX_LABELS);
    return vec_append(reader->job, &resource->labels, reader->dictionary.labels.items + slice.first,
                      slice.count);
}

/* One attribute of ours is no label, but how long the sample lasts. */
static prof_id labels_of(struct resource *resource, const struct sample *sample, int64_t *length)
{
    const struct dictionary *dictionary = &resource->reader->dictionary;
    size_t shared = resource->labels.count;
    bool ok = true;
    for (size_t i = 0; i < sample->attributes.count && ok; i++) {
        const struct attribute *attribute = &dictionary->attributes.items[sample->attributes.items[i]];
        if (attribute->key == resource->length_key && attribute->labels.count)
            *length = MAX(dictionary->labels.items[attribute->labels.first].number, 0);
        else
            ok = add_labels(resource, attribute->labels);
    }
    ok = ok && add_labels(resource, dictionary->links.items[sample->link]);
    prof_id set =
        ok ? model_labels(resource->reader->profile, resource->labels.items, resource->labels.count) : 0;
    resource->labels.count = shared;
    return set;
}

/* `twin`, which may be NULL, is the same sample in the partner's column. */
static void add_sample(struct resource *resource, const struct part *part, const struct sample *sample,
                       const struct sample *twin)
{
    struct otlp_reader *reader = resource->reader;
    int64_t length = 0;
    prof_id labels = labels_of(resource, sample, &length);
    uint32_t row = NO_ID;
    for (size_t i = 0; i < MAX(sample->values.count, sample->times.count) && job_ok(reader->job); i++) {
        int64_t value = sample->values.count ? sample->values.items[i] : 1, other = 0;
        if (twin)
            other = twin->values.count ? twin->values.items[i] : 1;
        else if (__builtin_mul_overflow(value, part->total_per_count, &other))
            otlp_fail(reader, PROF_ERR_OVERFLOW, "a count times its period does not fit in 64 bits");
        if (!value && !other)
            continue;
        if (row == NO_ID)
            row = model_row(reader->profile, part->kind, reader->dictionary.stacks.items[sample->stack],
                            labels);
        struct timed_sample timed = {
            row, sample->times.count ? sample->times.items[i] : 0, {other, other}, length};
        timed.values[part->role] = value;
        model_add_to_row(reader->profile, part->kind, timed);
    }
}

static bool numbers_equal(struct numbers a, struct numbers b)
{
    return a.count == b.count && (!a.count || memcmp(a.items, b.items, a.count * sizeof *a.items) == 0);
}

static bool are_twins(const struct sample *a, const struct sample *b)
{
    return a->stack == b->stack && a->link == b->link && numbers_equal(a->attributes, b->attributes) &&
           numbers_equal(a->times, b->times) && (a->times.count || a->values.count == b->values.count);
}

/* A kind's two columns are read side by side, so that an event's count and total stay one sample. */
static void read_samples(struct resource *resource, const struct part *part)
{
    struct otlp_reader *reader = resource->reader;
    struct cursor own = part->fields, partner = part->partner ? part->partner->fields : cursor_over("", 0);
    for (bool more = true; more && job_ok(reader->job);) {
        struct sample a, b;
        bool has_a = otlp_next_sample(reader, &own, &reader->records[0], &a);
        bool has_b = part->partner && otlp_next_sample(reader, &partner, &reader->records[1], &b);
        bool twins = has_a && has_b && are_twins(&a, &b);
        if (has_a)
            add_sample(resource, part, &a, twins ? &b : NULL);
        if (has_b && !twins)
            add_sample(resource, part->partner, &b, NULL);
        more = has_a || has_b;
    }
}

static void read_scope(struct resource *resource, struct cursor fields)
{
    struct otlp_reader *reader = resource->reader;
    struct scope *scope = &resource->scope;
    scope->parts.count = scope->attributes.count = 0;
    struct cursor member;
    for (struct cursor rest = fields; otlp_next(reader, &rest, GROUP_HEAD, &member);) {
        const Otlp__Scope *from =
            otlp_unpack(reader, reader->records, &otlp__scope__descriptor, span_of_cursor(member));
        if (!from)
            return;
        otlp_read_key_values(reader, from->attributes, from->n_attributes, &scope->attributes);
        if (!reader->profile->header.producer)
            reader->profile->header.producer = model_string(reader->profile, span_of_binary(from->name));
    }
    bool time_is_known = take_exact_time(reader->profile, &scope->attributes);
    while (otlp_next(reader, &fields, GROUP_MEMBER, &member))
        read_part(resource, member, time_is_known);
    if (job_ok(reader->job))
        otlp_find_columns(reader, scope);
    for (size_t i = 0; i < scope->parts.count && job_ok(reader->job); i++)
        if (!scope->parts.items[i].partner || scope->parts.items[i].role == PROF_COUNT)
            read_samples(resource, &scope->parts.items[i]);
}

void otlp_read_resource(struct otlp_reader *reader, struct cursor fields)
{
    struct resource resource = {reader, model_find_string(reader->profile, span_of(KEY_LENGTH))};
    struct cursor member;
    for (struct cursor rest = fields; otlp_next(reader, &rest, GROUP_HEAD, &member);) {
        const Otlp__Resource *from =
            otlp_unpack(reader, reader->records, &otlp__resource__descriptor, span_of_cursor(member));
        if (from)
            otlp_read_key_values(reader, from->attributes, from->n_attributes, &resource.labels);
    }
    while (otlp_next(reader, &fields, GROUP_MEMBER, &member))
        read_scope(&resource, member);
    vec_free(&resource.labels);
    vec_free(&resource.scope.parts);
    vec_free(&resource.scope.attributes);
    vec_free(&resource.head);
}

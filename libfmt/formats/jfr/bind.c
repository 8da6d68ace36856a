/* Works out, once for each type of event, where its samples have what the rules ask for. */
#include "formats/jfr/decoder.h"
#include "formats/jfr/own.h"

const struct event_rule *rule_for_event(const struct job *job, struct span name)
{
    const struct rules *rules = job_rules(job);
    for (size_t i = rules->events.count; i-- > 0;) {
        const struct event_rule *rule = &rules->events.items[i];
        /* A kind that the user has declared anew has only the user's events. */
        if (span_is(name, rule->event))
            return !rule->built_in || rules_kind(rules, span_of(rule->kind))->built_in ? rule : NULL;
    }
    return NULL;
}

static size_t field_if(bool wanted, const struct jfr_type *type, const char *name)
{
    return wanted && name ? field_named(type, name) : NO_FIELD;
}

static void bind_extra_label(struct decoded_chunk *decoded, const struct label_rule *rule,
                             struct binding *binding)
{
    struct extra_label extra = {0, NO_FIELD, NO_FIELD, field_if(true, binding->type, rule->port)};
    const char *names = rule->field, *asked = decoded->intake->labels;
    for (struct span name; extra.other_field == NO_FIELD && list_next(&names, &name);)
        *(extra.field == NO_FIELD ? &extra.field : &extra.other_field) = field_index(binding->type, name);
    bool held_back = rule->on_request || (rule->sensitive && !list_has(asked, span_of("all")));
    if (extra.field == NO_FIELD || (held_back && !list_has(asked, span_of(rule->label))) ||
        !(extra.key = label_key(decoded, rule->label, PROF_LABEL_DETAIL)))
        return;
    /* A later rule for a label replaces an earlier one. */
    size_t place = 0;
    while (place < binding->extra_count &&
           !span_is(model_text(decoded->names, binding->extras[place].key), rule->label))
        place++;
    binding->extras[place] = extra;
    binding->extra_count += place == binding->extra_count;
}

static void bind_labels(const struct chunk_decoder *decoder, struct binding *binding)
{
    const struct jfr_type *type = binding->type;
    const struct label_keys *keys = &decoder->keys;
    binding->any_thread = field_named(type, "sampledThread");
    if (binding->any_thread == NO_FIELD)
        binding->any_thread = field_named(type, "eventThread");
    bool by_thread = keys->thread || keys->thread_id || keys->os_thread_id || keys->java_thread_id ||
                     goes_by_threads(binding->method);
    binding->thread = by_thread ? binding->any_thread : NO_FIELD;
    binding->state = field_if(binding->by_settings || keys->state, type, "state");
    binding->class_of =
        field_if(keys->class_of || binding->rule->lock_classes, type, binding->rule->class_field);

    const struct rules *rules = job_rules(decoder->jfr.job);
    for (size_t i = 0; i < rules->labels.count && binding->extra_count < EXTRA_LABELS; i++)
        if (!rules->labels.items[i].kind || strcmp(rules->labels.items[i].kind, binding->rule->kind) == 0)
            bind_extra_label(decoder->decoded, &rules->labels.items[i], binding);
}

/* The JDK and async-profiler share types of event, and draw them in different ways. */
static enum estimate_method method_in(const struct decoded_chunk *decoded, const struct event_rule *rule)
{
    switch (decoded->estimating ? rule->estimate : ESTIMATE_NONE) {
    case ESTIMATE_NONE:
    case ESTIMATE_LEAK_CANDIDATES:
    case ESTIMATE_DRAWN_THREADS:
        return ESTIMATE_NONE;
    case ESTIMATE_OBJECTS:
    case ESTIMATE_LIVE_OBJECTS:
    case ESTIMATE_INTERVAL:
        return decoded->from_jdk ? ESTIMATE_NONE : rule->estimate;
    case ESTIMATE_EXCEPTIONS:
    case ESTIMATE_SAMPLED_EXCEPTIONS:
    case ESTIMATE_LAST_SNAPSHOT:
        return rule->estimate;
    default:
        return decoded->from_jdk ? rule->estimate : ESTIMATE_NONE;
    }
}

static bool total_is(const struct event_rule *rule, const char *name)
{
    return rule->total && strcmp(rule->total, name) == 0;
}

static void bind_values(const struct chunk_decoder *decoder, struct binding *binding)
{
    const struct event_rule *rule = binding->rule;
    const struct jfr_type *type = binding->type;
    const struct kind_rule *kind = rules_kind(job_rules(decoder->jfr.job), span_of(rule->kind));
    binding->total_is_time = kind && kind->unit && strcmp(kind->unit, "nanoseconds") == 0;
    binding->start = field_named(type, rule->time ? rule->time : "startTime");
    binding->stack = field_named(type, "stackTrace");
    binding->count = field_if(true, type, rule->count);
    binding->factor = field_if(true, type, rule->factor);
    binding->leaf = field_if(true, type, rule->leaf);
    binding->batch_span = field_if(binding->timed, type, rule->batch_span);
    binding->lasts = binding->timed && total_is(rule, "duration");
    const char *totals = total_is(rule, "period") ? NULL : rule->total;
    for (struct span name; binding->total_count < TOTAL_FIELDS && list_next(&totals, &name);) {
        binding->totals[binding->total_count] = field_index(type, name);
        binding->total_count += binding->totals[binding->total_count] != NO_FIELD;
    }
    /* Half a nanosecond or half a byte means nothing, but half a dollar does. */
    bool divisible = kind && kind->unit && !binding->total_is_time && strcmp(kind->unit, "bytes") != 0;
    for (size_t i = 0; divisible && !binding->is_own && i < binding->total_count; i++) {
        enum encoding encoding = type->fields[binding->totals[i]].type->encoding;
        binding->keeps_fractions |= encoding == JFR_FLOAT || encoding == JFR_DOUBLE;
    }
    binding->has_plain_totals = !binding->exact && !binding->total_is_time && binding->factor == NO_FIELD &&
                                binding->total_count && binding->total_count <= 2;
    for (size_t i = 0; i < binding->total_count; i++) {
        const struct jfr_field *field = &type->fields[binding->totals[i]];
        binding->has_plain_totals &= binding->totals[i] < RECORD_FIELDS && field->is_varint &&
                                     field->type->encoding == JFR_LONG && field->unit != JFR_BITS;
    }
}

bool sample_bind(struct chunk_decoder *decoder, const struct jfr_type *type)
{
    static const struct event_rule own_rule = {.event = OWN_SAMPLE,
                                               .kind = "",
                                               .rank = 1,
                                               .count = "count",
                                               .total = "total",
                                               .class_field = "objectClass"};
    struct job *job = decoder->jfr.job;
    struct decoded_chunk *decoded = decoder->decoded;
    uint32_t described = decoder->uses.items[type->index].described;
    const struct kind *own = described ? &decoded->kinds.items[described - 1] : NULL;
    bool exact = own && span_starts(type->name, OWN_SAMPLE);
    const struct event_rule *rule = exact ? &own_rule : rule_for_event(job, type->name);
    if (!rule)
        return false;
    struct binding binding = {
        .type = type,
        .rule = rule,
        .first_group = (uint32_t)decoded->groups.count,
        .exact = exact,
        .by_settings = rule->async_profiler_kind && strcmp(rule->async_profiler_kind, KIND_BY_SETTINGS) == 0,
        .timed = (decoded->intake->holds & PROF_HOLDS_TIMES) && !(own && own->untimed),
        .is_own = own,
        .own_period = own && total_is(rule, "period") ? own->period : 1,
        .method = own ? ESTIMATE_NONE : method_in(decoded, rule),
    };
    bind_values(decoder, &binding);
    bind_labels(decoder, &binding);
    binding.has_variants = binding.by_settings || (rule->lock_classes && !own);
    binding.notes_gaps = decoded->estimating && binding.by_settings && !own && !decoded->from_jdk;
    binding.is_plain = only_adds_up(&binding);
    struct event_group group = {.rule = rule,
                                .described = described,
                                .scale = binding.keeps_fractions ? FRACTION_DIGITS : 0,
                                .has_total = binding.total_count > 0,
                                .lasts = binding.lasts,
                                .method = binding.method};
    for (group.variant = 0; group.variant < VARIANTS; group.variant++) {
        group.wanted =
            (group.variant != VARIANT_ON_LOCK || rule->lock_classes) && decoded_wants_group(decoded, &group);
        binding.wanted |= group.wanted;
        vec_push(job, &decoded->groups, group);
    }
    return job_ok(job) && vec_push(job, &decoder->bindings, binding);
}

/* The one pass over a chunk's events. */
#include "formats/jfr/decoder.h"
#include "jfr/copy.h"
#include "formats/jfr/own.h"

/* A type's handler is one of these, or FIRST_BINDING plus the index of its binding. */
enum { UNEXAMINED, IGNORED, DESCRIBES_RECORDING, OUR_OWN, FIRST_BINDING };

const struct event_rule *rule_for_event(const struct job *job, struct span name)
{
    const struct rules *rules = job_rules(job);
    for (size_t i = rules->events.count; i-- > 0;)
        if (span_is(name, rules->events.items[i].event))
            return &rules->events.items[i];
    return NULL;
}

static size_t field_if(bool wanted, const struct jfr_type *type, const char *name)
{
    return wanted && name ? field_named(type, name) : NO_FIELD;
}

static void bind_labels(const struct chunk_decoder *decoder, struct binding *binding)
{
    struct decoded_chunk *decoded = decoder->decoded;
    const struct jfr_type *type = binding->type;
    const struct label_keys *keys = &decoder->keys;
    bool thread = keys->thread || keys->thread_id || keys->os_thread_id || keys->java_thread_id;
    binding->thread = field_if(thread, type, "sampledThread");
    binding->thread = binding->thread != NO_FIELD ? binding->thread : field_if(thread, type, "eventThread");
    binding->state = field_if(binding->by_settings || keys->state, type, "state");
    binding->class_of =
        field_if(keys->class_of || binding->rule->lock_classes, type, binding->rule->class_field);

    const struct rules *rules = job_rules(decoder->jfr.job);
    for (size_t i = 0; i < rules->labels.count && binding->extra_count < EXTRA_LABELS; i++) {
        const struct label_rule *rule = &rules->labels.items[i];
        size_t field =
            field_if(!rule->kind || strcmp(rule->kind, binding->rule->kind) == 0, type, rule->field);
        if (field == NO_FIELD ||
            (rule->on_request && !list_has(decoded->intake->labels, span_of(rule->label))))
            continue;
        binding->extras[binding->extra_count] = field;
        binding->extra_keys[binding->extra_count] = label_key(decoded, rule->label, PROF_LABEL_DETAIL);
        binding->extra_count += binding->extra_keys[binding->extra_count] != 0;
    }
}

static uint32_t bind(struct chunk_decoder *decoder, const struct jfr_type *type)
{
    struct job *job = decoder->jfr.job;
    struct decoded_chunk *decoded = decoder->decoded;
    static const struct event_rule own_rule = {.event = OWN_SAMPLE,
                                               .kind = "",
                                               .rank = 1,
                                               .count = "count",
                                               .total = "total",
                                               .class_field = "objectClass"};
    uint32_t described = decoder->uses.items[type->index].described;
    bool exact = described && span_starts(type->name, OWN_SAMPLE);
    const struct event_rule *rule = exact ? &own_rule : rule_for_event(job, type->name);
    if (!rule)
        return settings_describe(type)               ? DESCRIBES_RECORDING
               : span_starts(type->name, OWN_PREFIX) ? OUR_OWN
                                                     : IGNORED;
    struct event_group group = {.rule = rule, .described = described};
    bool timed = (decoded->intake->holds & PROF_HOLDS_TIMES) &&
                 !(group.described && decoded->kinds.items[group.described - 1].untimed);
    const struct kind_rule *kind = rules_kind(job_rules(job), span_of(rule->kind));
    struct binding binding = {
        .type = type,
        .rule = rule,
        .first_group = (uint32_t)decoded->groups.count,
        .exact = exact,
        .by_settings = rule->async_profiler_kind && strcmp(rule->async_profiler_kind, KIND_BY_SETTINGS) == 0,
        .total_is_time = kind && kind->unit && strcmp(kind->unit, "nanoseconds") == 0,
        .start = field_if(timed, type, "startTime"),
        .stack = field_named(type, "stackTrace"),
        .count = field_if(true, type, rule->count),
        .factor = field_if(true, type, rule->factor),
        .leaf = field_if(true, type, rule->leaf),
        .batch_span = field_if(timed, type, rule->batch_span),
        .lasts = timed && rule->total && strcmp(rule->total, "duration") == 0,
    };
    binding.has_variants = binding.by_settings || (rule->lock_classes && !group.described);
    const char *totals = rule->total && strcmp(rule->total, "period") != 0 ? rule->total : NULL;
    for (struct span name; binding.total_count < TOTAL_FIELDS && list_next(&totals, &name);) {
        binding.totals[binding.total_count] = field_index(type, name);
        binding.total_count += binding.totals[binding.total_count] != NO_FIELD;
    }
    bind_labels(decoder, &binding);
    group.has_total = binding.total_count > 0;
    for (group.variant = 0; group.variant < VARIANTS; group.variant++) {
        group.wanted =
            (group.variant != VARIANT_ON_LOCK || rule->lock_classes) && decoded_wants_group(decoded, &group);
        binding.wanted |= group.wanted;
        vec_push(job, &decoded->groups, group);
    }
    if (!job_ok(job) || !vec_push(job, &decoder->bindings, binding))
        return IGNORED;
    return FIRST_BINDING + (uint32_t)decoder->bindings.count - 1;
}

/* Rounds down for each event, so that a sum does not depend on how events are grouped. */
ALWAYS_INLINE int64_t total_of(struct chunk_reader *jfr, const struct binding *binding,
                               const struct record *event)
{
    for (size_t i = 0; i < binding->total_count; i++) {
        const struct jfr_field *field = &binding->type->fields[binding->totals[i]];
        int64_t total = record_integer(jfr, event, binding->totals[i]);
        if (binding->exact)
            return total;
        if (total <= 0)
            continue;
        if (binding->total_is_time)
            total = chunk_nanos(jfr->chunk, field->unit, total);
        else if (field->unit == JFR_BITS)
            total /= 8;
        if (binding->factor != NO_FIELD)
            total = real_to_integer((double)total * record_real(jfr, event, binding->factor));
        return MAX(total, 0);
    }
    return 0;
}

ALWAYS_INLINE uint32_t context_of(struct chunk_decoder *decoder, const struct binding *binding,
                                  const struct record *event)
{
    struct job *job = decoder->jfr.job;
    uint64_t more = decoder->own_set;
    if (binding->extra_count || binding->leaf != NO_FIELD) {
        struct extras_key extras = {decoder->own_set, record_value(&decoder->chunk, event, binding->leaf)};
        for (size_t i = 0; i < binding->extra_count; i++)
            extras.values[i] = record_value(&decoder->chunk, event, binding->extras[i]);
        more = table_intern(job, &decoder->extras, &extras, sizeof extras);
    }
    struct context_key key = {more << 32 | binding->first_group,
                              record_value(&decoder->chunk, event, binding->thread),
                              record_value(&decoder->chunk, event, binding->state),
                              record_value(&decoder->chunk, event, binding->class_of)};
    struct decoded_chunk *decoded = decoder->decoded;
    uint32_t context = table_intern(job, &decoder->contexts, &key, sizeof key);
    if (context == decoded->contexts.count) {
        struct event_context labelled = labels_of_event(decoder, binding, event);
        decoded->groups.items[labelled.group].seen = true;
        vec_push(job, &decoded->contexts, labelled);
        if (binding->leaf != NO_FIELD && event->type->fields[binding->leaf].pooled &&
            pool_find(&decoder->jfr, event->type->fields[binding->leaf].type,
                      record_value(&decoder->chunk, event, binding->leaf)))
            vec_push(job, &decoder->leaves,
                     (struct added_leaf){context, record_value(&decoder->chunk, event, binding->leaf)});
    }
    return context;
}

ALWAYS_INLINE void take_sample(struct chunk_decoder *decoder, const struct binding *binding,
                               const struct record *event)
{
    struct chunk_reader *jfr = &decoder->jfr;
    int64_t count = binding->count == NO_FIELD ? 1 : record_integer(jfr, event, binding->count), time = 0;
    if (count <= 0 && !binding->exact)
        return;
    uint32_t context = context_of(decoder, binding, event);
    if (!binding->wanted)
        return;
    if (binding->start != NO_FIELD)
        time = chunk_time(&decoder->chunk, record_value(&decoder->chunk, event, binding->start));
    struct stack_sum sample = {record_value(&decoder->chunk, event, binding->stack),
                               context,
                               0,
                               {count, total_of(jfr, binding, event)}};
    int64_t length = binding->lasts ? sample.values[PROF_TOTAL] : 0;
    if (binding->batch_span != NO_FIELD && count > 1) {
        /* The batch's last sample stands for as much time as each of the others. */
        length = MAX(chunk_ticks_to_nanos(jfr->chunk, record_integer(jfr, event, binding->batch_span)), 0);
        length = saturating_add(length, length / (count - 1));
    }
    decoded_add(decoder->decoded, jfr->job, sample, time, length);
}

ALWAYS_INLINE void take_event(struct chunk_decoder *decoder, const struct jfr_type *type, uint32_t handler,
                              struct cursor *fields)
{
    struct record event;
    const struct binding *binding =
        handler >= FIRST_BINDING ? &decoder->bindings.items[handler - FIRST_BINDING] : NULL;
    decoder->decoded->other_events += !binding && !decoder->decoded->written_by_us && handler != OUR_OWN;
    if (binding && !binding->wanted && !binding->has_variants) {
        decoder->decoded->groups.items[binding->first_group].seen = true;
    } else if (handler != IGNORED) {
        record_read(&decoder->chunk, fields, type, &event);
        if (fields->failed)
            reader_fail(&decoder->jfr, fields->at, "an event is shorter than its fields");
        else if (binding)
            take_sample(decoder, binding, &event);
        else
            (handler == OUR_OWN ? own_event_take : settings_take)(decoder, &event);
    }
}

static bool read_events(struct chunk_decoder *decoder)
{
    struct chunk_reader *jfr = &decoder->jfr;
    struct jfr_event event;
    for (struct jfr_events events = events_begin(jfr); events_next(&events, &event);) {
        struct type_use *use = &decoder->uses.items[event.type->index];
        if (use->handler == UNEXAMINED)
            use->handler = bind(decoder, event.type);
        take_event(decoder, event.type, use->handler, &event.fields);
    }
    decoded_flush(decoder->decoded, jfr->job);
    return job_ok(jfr->job);
}

static bool has_rule(const struct job *job, struct span event)
{
    return rule_for_event(job, event);
}

bool decoder_run(struct chunk_decoder *decoder, struct job *job, struct decoded_chunk *decoded)
{
    struct chunk *chunk = &decoder->chunk;
    chunk->wants_old_event = has_rule;
    decoder->uses.count = 0;
    decoder->decoded = decoded;
    decoder->bindings.count = decoder->own_labels.count = decoder->own_sets.count = decoder->own_set = 0;
    decoder->leaves.count = 0;
    table_clear(&decoder->contexts);
    table_clear(&decoder->extras);
    labels_begin(decoder);

    if (chunk_load_types(chunk, job) && chunk_load_pools(chunk, job) &&
        reader_open(&decoder->jfr, chunk, job) && vec_extend(job, &decoder->uses, chunk->types.count) &&
        read_events(decoder)) {
        decoded->start = decoder->chunk.header.start;
        decoded->size = decoder->chunk.header.size;
        decoded->fingerprint = chunk_origin(&decoder->chunk).fingerprint;
        decoded->duration = MAX(decoder->chunk.header.duration, 0);
        decoded_settle_groups(decoded);
        traces_resolve(decoder);
    }
    job_join(job, &decoded->names->job);
    return job_ok(job);
}

void decoder_free(struct chunk_decoder *decoder)
{
    chunk_free(&decoder->chunk);
    reader_free(&decoder->jfr);
    vec_free(&decoder->uses);
    vec_free(&decoder->trace_stacks);
    vec_free(&decoder->method_functions);
    vec_free(&decoder->bindings);
    table_free(&decoder->contexts);
    table_free(&decoder->extras);
    table_free(&decoder->frames);
    table_free(&decoder->runs);
    vec_free(&decoder->run_starts);
    vec_free(&decoder->known_frames);
    vec_free(&decoder->leaves);
    vec_free(&decoder->name);
    vec_free(&decoder->labels);
    vec_free(&decoder->own_labels);
    vec_free(&decoder->own_sets);
}

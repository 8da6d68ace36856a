/* Takes the samples whose order matters, as the pass over the events meets them. bulk.c takes the others. */
#include "formats/jfr/samples.h"

/* The gaps between this many samples tell the tick of a timer. Longer gaps say little. */
enum { SAMPLES_FOR_GAPS = 2048, LONGEST_GAP = 100000000 };
/* A type's first events are taken in order: they show the usual total, and in a small chunk they are all. */
enum { SAMPLES_BEFORE_BULK = BUFFER_SIZE(1024) };

/* A float can be a fraction of its own unit, so it is rounded only once it is in the kind's. */
static int64_t real_total_of(struct chunk_reader *jfr, const struct binding *binding,
                             const struct record *event, size_t index)
{
    enum { MANY = 1000000 };
    const struct jfr_field *field = &binding->type->fields[index];
    double unit = binding->total_is_time    ? (double)chunk_nanos(jfr->chunk, field->unit, MANY) / MANY
                  : field->unit == JFR_BITS ? 1.0 / 8
                                            : 1;
    double factor = binding->factor == NO_FIELD ? 1 : record_real(jfr, event, binding->factor);
    unit *= binding->keeps_fractions ? FRACTIONS_IN_UNIT : 1;
    return MAX(real_to_integer(record_real(jfr, event, index) * unit * factor + 0.5), 0);
}

/* Rounds down for each event, so that a sum does not depend on how events are grouped. */
int64_t sample_converted_total(struct chunk_reader *jfr, const struct binding *binding,
                               const struct record *event)
{
    for (size_t i = 0; i < binding->total_count; i++) {
        const struct jfr_field *field = &binding->type->fields[binding->totals[i]];
        int64_t total = record_integer(jfr, event, binding->totals[i]);
        if (binding->exact)
            return total;
        if ((!field->is_varint || binding->keeps_fractions) &&
            record_real(jfr, event, binding->totals[i]) > 0)
            return real_total_of(jfr, binding, event, binding->totals[i]);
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

void sample_add_context(struct chunk_decoder *decoder, const struct binding *binding,
                        const struct record *event)
{
    struct job *job = decoder->jfr.job;
    struct decoded_chunk *decoded = decoder->decoded;
    struct event_context context = labels_of_event(decoder, binding, event);
    struct added_leaf leaf = {(uint32_t)decoded->contexts.count,
                              record_value(&decoder->chunk, event, binding->leaf)};
    decoded->groups.items[context.group].seen = true;
    if (goes_by_threads(binding->method))
        context.thread = thread_in(decoder, event, binding->thread, true);
    vec_push(job, &decoded->contexts, context);
    if (binding->leaf != NO_FIELD && event->type->fields[binding->leaf].pooled &&
        pool_find(&decoder->jfr, event->type->fields[binding->leaf].type, leaf.method))
        vec_push(job, &decoder->leaves, leaf);
}

uint32_t sample_extras(struct chunk_decoder *decoder, const struct binding *binding,
                       const struct record *event)
{
    const struct chunk *chunk = &decoder->chunk;
    struct extras_key key = {binding->first_group, decoder->own_set,
                             record_value(chunk, event, binding->leaf)};
    for (size_t i = 0; i < binding->extra_count; i++) {
        const struct extra_label *extra = &binding->extras[i];
        /* A label that is made of several fields is rare enough to be read anew for each event. */
        bool is_compound = extra->other_field != NO_FIELD || extra->port != NO_FIELD;
        key.values[i] = is_compound ? decoder->extras.count : record_value(chunk, event, extra->field);
    }
    return table_intern(decoder->jfr.job, &decoder->extras, &key, sizeof key);
}

void sample_note_gap(struct chunk_decoder *decoder, struct binding *binding, const struct record *event,
                     uint32_t context)
{
    struct job *job = decoder->jfr.job;
    struct last_sample sample = {record_value(&decoder->chunk, event, binding->any_thread),
                                 record_value(&decoder->chunk, event, binding->start)};
    uint32_t index = table_intern(job, &decoder->last_samples, &sample, sizeof sample.thread);
    if (index == NO_ID)
        return;
    int64_t gap = chunk_ticks_to_nanos(&decoder->chunk,
                                       (int64_t)(sample.ticks - decoder->last_samples.items[index].ticks));
    decoder->last_samples.items[index] = sample;
    if (gap > 0 && gap < LONGEST_GAP)
        vec_push(job, &decoder->decoded->gauges.gaps,
                 (struct sample_gap){decoder->decoded->contexts.items[context].group, (uint32_t)gap});
    if (++decoder->samples_for_gaps >= SAMPLES_FOR_GAPS) {
        binding->notes_gaps = false;
        binding->is_plain = only_adds_up(binding);
    }
}

/* In a recording of ours. The writer says so wherever a sample is not what this makes of its fields. */
int64_t sample_complete_own(struct chunk_decoder *decoder, const struct binding *binding, int64_t values[2])
{
    if (decoder->has_own_values) {
        memcpy(values, decoder->own_values.values, sizeof decoder->own_values.values);
        return decoder->own_values.length;
    }
    if (!binding->total_count &&
        __builtin_mul_overflow(values[PROF_COUNT], binding->own_period, &values[PROF_TOTAL]))
        values[PROF_TOTAL] = INT64_MIN; /* which the model reports as an overflow */
    return binding->lasts || (binding->rule->batch_span && values[PROF_COUNT] > 1)
               ? MAX(values[PROF_TOTAL], 0)
               : 0;
}

static bool needs_order(const struct binding *binding)
{
    return binding->is_own || binding->notes_gaps || binding->extra_count || binding->leaf != NO_FIELD;
}

bool sample_take(struct chunk_decoder *decoder, struct binding *binding, const struct jfr_event *event)
{
    struct record record;
    if (read_fields(&decoder->jfr, event->type, event->fields.at, event->fields.end, &record) &&
        (count_of(&decoder->jfr, binding, &record) > 0 || binding->exact ||
         (binding->is_own && decoder->has_own_values))) {
        uint32_t context = context_of(decoder, binding, &record);
        if (binding->wanted && job_ok(decoder->jfr.job))
            add_sample(decoder, &decoder->slice, binding, &record, context, false);
    }
    return ++binding->taken >= SAMPLES_BEFORE_BULK && !needs_order(binding);
}

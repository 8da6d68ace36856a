/*
 * Adds up the events that are samples. Some must be taken in their order, as the pass over the events meets
 * them. The others, which are most, are "bulk": they are read afterwards in batches, and as a rule in slices
 * that threads share.
 */
#include "core/parallel.h"
#include "formats/jfr/decoder.h"

/* The gaps between this many samples tell the tick of a timer. Longer gaps say little. */
enum { SAMPLES_FOR_GAPS = 2048, LONGEST_GAP = 100000000 };
/* A type's first events are taken in order: they show the usual total, and in a small chunk they are all. */
enum { SAMPLES_BEFORE_BULK = BUFFER_SIZE(1024) };
/* Each slice has its own sum for a stack, so small slices would cost more than they save. */
enum { EVENTS_IN_SLICE = BUFFER_SIZE(32 << 10) };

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
static int64_t converted_total_of(struct chunk_reader *jfr, const struct binding *binding,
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

/* The first of the fields that is positive. */
ALWAYS_INLINE int64_t total_of(struct chunk_reader *jfr, const struct binding *binding,
                               const struct record *event)
{
    if (!binding->has_plain_totals)
        return binding->total_count ? converted_total_of(jfr, binding, event) : 0;
    int64_t first = (int64_t)event->values[binding->totals[0]];
    return first > 0 ? first : MAX((int64_t)event->values[binding->totals[binding->total_count - 1]], 0);
}

static void add_context(struct chunk_decoder *decoder, const struct binding *binding,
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

static uint32_t extras_of(struct chunk_decoder *decoder, const struct binding *binding,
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

ALWAYS_INLINE struct context_key context_key_of(const struct chunk *chunk, const struct binding *binding,
                                                const struct record *event, uint64_t extras)
{
    return (struct context_key){
        extras << 32 | binding->first_group, record_value(chunk, event, binding->thread),
        record_value(chunk, event, binding->state), record_value(chunk, event, binding->class_of)};
}

ALWAYS_INLINE uint32_t context_of(struct chunk_decoder *decoder, const struct binding *binding,
                                  const struct record *event)
{
    uint64_t extras = binding->extra_count || binding->leaf != NO_FIELD ? extras_of(decoder, binding, event)
                                                                        : decoder->own_set;
    struct context_key key = context_key_of(&decoder->chunk, binding, event, extras);
    uint32_t context = table_intern(decoder->jfr.job, &decoder->slice.contexts, &key, sizeof key);
    if (context == decoder->decoded->contexts.count)
        add_context(decoder, binding, event);
    return context;
}

static void note_gap(struct chunk_decoder *decoder, struct binding *binding, const struct record *event,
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

/* Keeps each thread's earliest apart. Returns whether `sample` is now another, which is to be added up. */
ALWAYS_INLINE bool keep_first_allocation(struct gauges *gauges, uint32_t index, struct stack_sum *sample,
                                         uint64_t *ticks)
{
    struct thread_facts *thread = &gauges->threads.items[index];
    if (!thread->first_allocation.values[PROF_COUNT] || (int64_t)*ticks < thread->first_allocation_ticks) {
        struct stack_sum later = thread->first_allocation;
        uint64_t later_ticks = (uint64_t)thread->first_allocation_ticks;
        thread->first_allocation = *sample;
        thread->first_allocation_ticks = (int64_t)*ticks;
        if (!later.values[PROF_COUNT])
            return false;
        *sample = later;
        *ticks = later_ticks;
    }
    thread->later_allocations++;
    thread->later_bytes = saturating_add(thread->later_bytes, sample->values[PROF_TOTAL]);
    gauges->largest_later_allocation = MAX(gauges->largest_later_allocation, sample->values[PROF_TOTAL]);
    return true;
}

/* An object this small stands for the interval, to within a percent. The first one sets the usual total. */
ALWAYS_INLINE bool is_usual_object(struct event_group *group, int64_t size, int64_t total, bool shared)
{
    bool is_small = size < total / 64 && total > 0;
    if (!shared && is_small && !group->usual_total)
        group->usual_total = total;
    return is_small && total == group->usual_total;
}

/* Returns whether the sample is dealt with. Those that an estimate treats alike are left to be added up. */
ALWAYS_INLINE bool take_if_single(struct chunk_decoder *decoder, struct slice *slice,
                                  const struct binding *binding, const struct record *event,
                                  struct stack_sum *sample, uint64_t *ticks, bool shared)
{
    struct decoded_chunk *decoded = decoder->decoded;
    const struct event_context *context = shared ? NULL : &decoded->contexts.items[sample->context];
    int64_t total = sample->values[PROF_TOTAL], size = total;
    if (!shared && binding->method == ESTIMATE_FIRST_ALLOCATION)
        return !keep_first_allocation(&decoded->gauges, context->thread, sample, ticks);
    if (binding->method == ESTIMATE_OBJECTS && binding->total_count) {
        size_t last = binding->totals[binding->total_count - 1];
        size = binding->has_plain_totals ? (int64_t)event->values[last]
                                         : record_integer(&slice->jfr, event, last);
        if (is_usual_object(&decoded->groups.items[shared ? binding->first_group : context->group], size,
                            total, shared))
            return false;
    } else if (!shared && binding->method == ESTIMATE_LOST_SAMPLES) {
        decoded->gauges.threads.items[context->thread].cpu_samples++;
    }
    slice_add_single(slice, *sample, event_time(decoder, *ticks), size);
    return true;
}

/* In a recording of ours. The writer says so wherever a sample is not what this makes of its fields. */
static int64_t complete_own_sample(struct chunk_decoder *decoder, const struct binding *binding,
                                   int64_t values[2])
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

ALWAYS_INLINE int64_t length_of(struct chunk_reader *jfr, const struct binding *binding,
                                const struct record *event, const int64_t values[2])
{
    if (binding->batch_span == NO_FIELD || values[PROF_COUNT] == 1)
        return binding->lasts ? values[PROF_TOTAL] : 0;
    /* The batch's last sample stands for as much time as each of the others. */
    int64_t span = MAX(chunk_ticks_to_nanos(jfr->chunk, record_integer(jfr, event, binding->batch_span)), 0);
    return saturating_add(span, span / (values[PROF_COUNT] - 1));
}

ALWAYS_INLINE int64_t count_of(struct chunk_reader *jfr, const struct binding *binding,
                               const struct record *event)
{
    return binding->count == NO_FIELD ? 1 : record_integer(jfr, event, binding->count);
}

/* With `shared`, it changes nothing but the slice. */
ALWAYS_INLINE void add_sample(struct chunk_decoder *decoder, struct slice *slice, struct binding *binding,
                              const struct record *event, uint32_t context, bool shared)
{
    struct chunk_reader *jfr = &slice->jfr;
    int64_t time = 0, length = 0;
    struct stack_sum sample = {record_value(&decoder->chunk, event, binding->stack),
                               context,
                               0,
                               {count_of(jfr, binding, event), total_of(jfr, binding, event)}};
    if (!binding->is_plain) {
        uint64_t ticks = record_value(&decoder->chunk, event, binding->start);
        if (!shared && binding->notes_gaps)
            note_gap(decoder, binding, event, context);
        if (binding->method && take_if_single(decoder, slice, binding, event, &sample, &ticks, shared))
            return;
        if (!shared && binding->is_own)
            length = complete_own_sample(decoder, binding, sample.values);
        else if (binding->timed)
            length = length_of(jfr, binding, event, sample.values);
        if (binding->timed && binding->start != NO_FIELD)
            time = event_time(decoder, ticks);
    }
    slice_add(slice, sample, time, length);
}

static bool needs_order(const struct binding *binding)
{
    return binding->is_own || binding->notes_gaps || binding->extra_count || binding->leaf != NO_FIELD;
}

/* Their estimates keep notes by thread or by group, which slices would have to share. */
static bool needs_one_thread(const struct binding *binding)
{
    return binding->method == ESTIMATE_FIRST_ALLOCATION || binding->method == ESTIMATE_LOST_SAMPLES ||
           (binding->method && binding->has_variants);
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

static size_t count_bulk(const struct chunk_decoder *decoder)
{
    size_t events = 0;
    for (size_t i = 0; i < decoder->bulk.count; i++)
        events += decoder->bulk.items[i].count;
    return events;
}

static size_t count_slices(const struct chunk_decoder *decoder)
{
    return MIN(decoder->jfr.job->threads, parts_for(count_bulk(decoder), EVENTS_IN_SLICE));
}

/*
 * Takes events of one type, step by step, so that one event's steps need not wait for each other. With
 * `shared`, a new context gets its labels later, since those go into tables that all slices use.
 */
ALWAYS_INLINE void add_batch(struct chunk_decoder *decoder, struct slice *slice, struct binding *binding,
                             const uint32_t *offsets, size_t count, bool shared)
{
    struct chunk_reader *jfr = &slice->jfr;
    const uint8_t *bytes = decoder->chunk.bytes.items, *end = bytes + decoder->chunk.bytes.count;
    struct record records[LOOKUP_BATCH];
    struct context_key keys[LOOKUP_BATCH];
    uint32_t kept_offsets[LOOKUP_BATCH], contexts[LOOKUP_BATCH];
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t id;
        struct cursor fields = event_fields(bytes + offsets[i], end, &id);
        prefetch_past(fields.at, 1024);
        if (!read_fields(jfr, binding->type, fields.at, fields.end, &records[kept]))
            return;
        kept_offsets[kept] = offsets[i];
        if (count_of(jfr, binding, &records[kept]) > 0)
            kept++;
    }
    for (size_t i = 0; i < kept; i++)
        keys[i] = context_key_of(&decoder->chunk, binding, &records[i], 0);
    if (!table_intern_many(jfr->job, &slice->contexts, keys, kept, sizeof *keys, contexts))
        return;
    for (size_t i = 0; shared && slice->first_events.count < slice->contexts.count && i < kept; i++)
        if (contexts[i] == slice->first_events.count)
            vec_push(jfr->job, &slice->first_events, bytes + kept_offsets[i]);
    for (size_t i = 0; !shared && i < kept; i++)
        if (contexts[i] == decoder->decoded->contexts.count)
            add_context(decoder, binding, &records[i]);
    for (size_t i = 0; binding->wanted && i < kept && job_ok(jfr->job); i++)
        add_sample(decoder, slice, binding, &records[i], contexts[i], shared);
}

/* Takes the bulk events that cannot go into slices, and leaves the others. */
static void read_unshared(struct chunk_decoder *decoder)
{
    for (size_t i = 0; i < decoder->bulk.count; i++) {
        id_vec *offsets = &decoder->bulk.items[i];
        if (!offsets->count || !needs_one_thread(&decoder->bindings.items[i]))
            continue;
        for (size_t at = 0; at < offsets->count && job_ok(decoder->jfr.job); at += LOOKUP_BATCH)
            add_batch(decoder, &decoder->slice, &decoder->bindings.items[i], offsets->items + at,
                      MIN(offsets->count - at, LOOKUP_BATCH), false);
        offsets->count = 0;
    }
}

/* The bulk events are taken one type after the other, and a slice is a range in that order. */
static void read_slice(void *user, size_t part, unsigned seat, struct job *job)
{
    struct chunk_decoder *decoder = user;
    struct slice *slice = &decoder->bulk_slices.items[part];
    size_t events = count_bulk(decoder), slices = count_slices(decoder);
    size_t first = events * part / slices, end = events * (part + 1) / slices;
    if (!slice_begin(slice, &decoder->chunk, job, decoder->slice.timed))
        return;
    for (size_t binding = 0; end; binding++) {
        const id_vec *offsets = &decoder->bulk.items[binding];
        size_t stop = MIN(end, offsets->count);
        for (size_t at = first; at < stop && job_ok(job); at += LOOKUP_BATCH)
            add_batch(decoder, slice, &decoder->bindings.items[binding], offsets->items + at,
                      MIN(stop - at, LOOKUP_BATCH), true);
        first -= MIN(first, stop);
        end -= stop;
    }
    slice_flush(slice);
}

/* The slices come in order, so contexts and sums are met first where they would be in a single pass. */
static void take_slice(struct chunk_decoder *decoder, struct slice *slice)
{
    struct job *job = decoder->jfr.job;
    struct record record;
    for (size_t i = 0; i < slice->first_events.count; i++) {
        struct jfr_events events = events_begin(&decoder->jfr);
        struct jfr_event event;
        events.at = slice->first_events.items[i];
        if (!events_next(&events, &event))
            return;
        const struct binding *binding =
            &decoder->bindings.items[decoder->uses.items[event.type->index].binding];
        read_fields(&decoder->jfr, event.type, event.fields.at, event.fields.end, &record);
        vec_push(job, &slice->chunk_contexts, context_of(decoder, binding, &record));
    }
    slice_hand_over(slice, slice->chunk_contexts.items, decoder->decoded, job);
}

void samples_finish(struct chunk_decoder *decoder)
{
    struct job *job = decoder->jfr.job;
    struct decoded_chunk *decoded = decoder->decoded;
    /* Only samples of our own kinds have our sets of labels, and those are never bulk. */
    decoder->own_set = 0;
    read_unshared(decoder);
    for (size_t i = 0; i < decoded->gauges.threads.count && job_ok(job); i++) {
        const struct thread_facts *thread = &decoded->gauges.threads.items[i];
        if (thread->first_allocation.values[PROF_COUNT])
            slice_add_single(&decoder->slice, thread->first_allocation,
                             event_time(decoder, (uint64_t)thread->first_allocation_ticks), 0);
    }
    slice_flush(&decoder->slice);
    slice_hand_over(&decoder->slice, NULL, decoded, job);
    size_t count = count_slices(decoder);
    if (vec_extend(job, &decoder->bulk_slices, count) && parallel_for(job, count, read_slice, decoder))
        for (size_t i = 0; i < count; i++)
            take_slice(decoder, &decoder->bulk_slices.items[i]);
    for (size_t i = 0; i < decoder->bulk.count; i++)
        vec_rest(&decoder->bulk.items[i]);
}

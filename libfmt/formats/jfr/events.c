/* The one pass over a chunk's events. */
#include "formats/jfr/decoder.h"
#include "formats/jfr/own.h"
#include "jfr/copy.h"

/* What is done with the events of a type. */
enum handler { UNEXAMINED, IGNORED, DESCRIBES_RECORDING, OUR_OWN, GAUGE, SAMPLE };

/* The gaps between this many samples tell the tick of a timer. Longer gaps say little. */
enum { SAMPLES_FOR_GAPS = 2048, LONGEST_GAP = 100000000 };

static void examine(struct chunk_decoder *decoder, const struct jfr_type *type, struct type_use *use)
{
    struct gauge_binding gauge;
    if (sample_bind(decoder, type)) {
        use->handler = SAMPLE;
        use->binding = (uint32_t)decoder->bindings.count - 1;
    } else if (gauge_bind(decoder, type, &gauge) &&
               vec_push(decoder->jfr.job, &decoder->gauge_bindings, gauge)) {
        use->handler = GAUGE;
        use->binding = (uint32_t)decoder->gauge_bindings.count - 1;
    } else {
        use->handler = settings_describe(type)               ? DESCRIBES_RECORDING
                       : span_starts(type->name, OWN_PREFIX) ? OUR_OWN
                                                             : IGNORED;
    }
}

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
    return MAX(real_to_integer(record_real(jfr, event, index) * unit * factor + 0.5), 0);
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
        if (!field->is_varint && record_real(jfr, event, binding->totals[i]) > 0)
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

ALWAYS_INLINE uint32_t context_of(struct chunk_decoder *decoder, const struct binding *binding,
                                  const struct record *event)
{
    const struct chunk *chunk = &decoder->chunk;
    uint64_t extras = binding->extra_count || binding->leaf != NO_FIELD ? extras_of(decoder, binding, event)
                                                                        : decoder->own_set;
    struct context_key key = {
        extras << 32 | binding->first_group, record_value(chunk, event, binding->thread),
        record_value(chunk, event, binding->state), record_value(chunk, event, binding->class_of)};
    uint32_t context = table_intern(decoder->jfr.job, &decoder->contexts, &key, sizeof key);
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
        binding->is_plain = !binding->timed && !binding->method;
    }
}

static void add_single(struct chunk_decoder *decoder, struct stack_sum sample, uint64_t ticks, int64_t size)
{
    struct decoded_chunk *decoded = decoder->decoded;
    decoded->groups.items[decoded->contexts.items[sample.context].group].singles++;
    decoded_add_single(decoded, decoder->jfr.job, sample, event_time(decoder, ticks), size);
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

/* Returns whether the sample is dealt with. Those that an estimate treats alike are left to be added up. */
ALWAYS_INLINE bool set_aside(struct chunk_decoder *decoder, const struct binding *binding,
                             const struct record *event, struct stack_sum *sample, uint64_t *ticks)
{
    struct decoded_chunk *decoded = decoder->decoded;
    const struct event_context *context = &decoded->contexts.items[sample->context];
    int64_t total = sample->values[PROF_TOTAL], size = total;
    if (binding->method == ESTIMATE_FIRST_ALLOCATION)
        return !keep_first_allocation(&decoded->gauges, context->thread, sample, ticks);
    if (binding->method == ESTIMATE_OBJECTS && binding->total_count) {
        /* An object this small stands for the interval, to within a percent. */
        int64_t *usual = &decoded->groups.items[context->group].usual_total;
        size = record_integer(&decoder->jfr, event, binding->totals[binding->total_count - 1]);
        if (size < total / 64 && total > 0 && (total == *usual || !*usual)) {
            *usual = total;
            return false;
        }
    } else if (binding->method == ESTIMATE_LOST_SAMPLES) {
        decoded->gauges.threads.items[context->thread].cpu_samples++;
    }
    add_single(decoder, *sample, *ticks, size);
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

static int64_t length_of(struct chunk_decoder *decoder, const struct binding *binding,
                         const struct record *event, const int64_t values[2])
{
    if (binding->batch_span == NO_FIELD || values[PROF_COUNT] == 1)
        return binding->lasts ? values[PROF_TOTAL] : 0;
    /* The batch's last sample stands for as much time as each of the others. */
    int64_t span = MAX(
        chunk_ticks_to_nanos(&decoder->chunk, record_integer(&decoder->jfr, event, binding->batch_span)), 0);
    return saturating_add(span, span / (values[PROF_COUNT] - 1));
}

ALWAYS_INLINE void take_sample(struct chunk_decoder *decoder, struct binding *binding,
                               const struct record *event)
{
    struct chunk_reader *jfr = &decoder->jfr;
    int64_t count = binding->count == NO_FIELD ? 1 : record_integer(jfr, event, binding->count), time = 0,
            length = 0;
    if (count <= 0 && !binding->exact && !(binding->is_own && decoder->has_own_values))
        return;
    uint32_t context = context_of(decoder, binding, event);
    if (!binding->wanted || !job_ok(jfr->job))
        return;
    struct stack_sum sample = {record_value(&decoder->chunk, event, binding->stack),
                               context,
                               0,
                               {count, total_of(jfr, binding, event)}};
    if (!binding->is_plain) {
        uint64_t ticks = record_value(&decoder->chunk, event, binding->start);
        if (binding->notes_gaps)
            note_gap(decoder, binding, event, context);
        if (binding->method && set_aside(decoder, binding, event, &sample, &ticks))
            return;
        if (binding->is_own)
            length = complete_own_sample(decoder, binding, sample.values);
        else if (binding->timed)
            length = length_of(decoder, binding, event, sample.values);
        if (binding->timed && binding->start != NO_FIELD)
            time = event_time(decoder, ticks);
    }
    decoded_add(decoder->decoded, jfr->job, sample, time, length);
}

ALWAYS_INLINE bool read_fields(struct chunk_decoder *decoder, struct jfr_event *event, struct record *record)
{
    record_read(&decoder->chunk, &event->fields, event->type, record);
    return !event->fields.failed ||
           reader_fail(&decoder->jfr, event->fields.at, "an event is shorter than its fields");
}

static void take_other(struct chunk_decoder *decoder, const struct type_use *use, struct jfr_event event)
{
    struct record record;
    if (!read_fields(decoder, &event, &record))
        return;
    if (use->handler == GAUGE)
        gauge_take(decoder, &decoder->gauge_bindings.items[use->binding], &record);
    else
        (use->handler == OUR_OWN ? own_event_take : settings_take)(decoder, &record);
}

static bool read_events(struct chunk_decoder *decoder)
{
    struct decoded_chunk *decoded = decoder->decoded;
    struct jfr_event event;
    struct record record;
    for (struct jfr_events events = events_begin(&decoder->jfr); events_next(&events, &event);) {
        struct type_use *use = &decoder->uses.items[event.type->index];
        if (use->handler == UNEXAMINED)
            examine(decoder, event.type, use);
        if (use->handler != SAMPLE) {
            decoded->other_events += !decoded->written_by_us && use->handler != OUR_OWN;
            if (use->handler != IGNORED)
                take_other(decoder, use, event);
            continue;
        }
        struct binding *binding = &decoder->bindings.items[use->binding];
        if (!binding->wanted && !binding->has_variants)
            decoded->groups.items[binding->first_group].seen = true;
        else if (read_fields(decoder, &event, &record))
            take_sample(decoder, binding, &record);
        decoder->has_own_values = false;
    }
    for (size_t i = 0; i < decoded->gauges.threads.count && job_ok(decoder->jfr.job); i++) {
        const struct thread_facts *thread = &decoded->gauges.threads.items[i];
        if (thread->first_allocation.values[PROF_COUNT])
            add_single(decoder, thread->first_allocation, (uint64_t)thread->first_allocation_ticks, 0);
    }
    decoded_flush(decoded, decoder->jfr.job);
    gauges_finish(decoder);
    return job_ok(decoder->jfr.job);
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
    decoder->leaves.count = decoder->gauge_bindings.count = decoder->samples_for_gaps = 0;
    decoder->has_own_values = false;
    table_clear(&decoder->last_samples);
    table_clear(&decoder->contexts);
    table_clear(&decoder->extras);
    labels_begin(decoder);

    bool loaded = chunk_load_types(chunk, job) && chunk_load_pools(chunk, job) &&
                  reader_open(&decoder->jfr, chunk, job) &&
                  vec_extend(job, &decoder->uses, chunk->types.count);
    /* Only the JDK declares this type, whether or not it records such events. */
    decoded->from_jdk = loaded && chunk_type_named(chunk, "jdk.ThreadCPULoad");
    if (loaded && read_events(decoder)) {
        decoded->start = event_time(decoder, (uint64_t)chunk->header.start_ticks);
        decoded->size = decoder->chunk.header.size;
        struct chunk_origin origin = chunk_origin(chunk);
        decoded->fingerprint = origin.fingerprint;
        decoded->cut = origin.lacks ? XXH3_64bits(chunk->bytes.items, chunk->bytes.count) : 0;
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
    vec_free(&decoder->gauge_bindings);
    table_free(&decoder->last_samples);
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

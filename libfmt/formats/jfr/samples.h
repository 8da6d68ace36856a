/* From an event's fields to a sample. These steps run for every event, so they are inlined. */
#ifndef FORMATS_JFR_SAMPLES_H
#define FORMATS_JFR_SAMPLES_H

#include "formats/jfr/decoder.h"

/* The steps that few events need. */
int64_t sample_converted_total(struct chunk_reader *jfr, const struct binding *binding,
                               const struct record *event);
void sample_add_context(struct chunk_decoder *decoder, const struct binding *binding,
                        const struct record *event);
uint32_t sample_extras(struct chunk_decoder *decoder, const struct binding *binding,
                       const struct record *event);
void sample_note_gap(struct chunk_decoder *decoder, struct binding *binding, const struct record *event,
                     uint32_t context);
int64_t sample_complete_own(struct chunk_decoder *decoder, const struct binding *binding, int64_t values[2]);

/* The first of the fields that is positive. */
ALWAYS_INLINE int64_t total_of(struct chunk_reader *jfr, const struct binding *binding,
                               const struct record *event)
{
    if (!binding->has_plain_totals)
        return binding->total_count ? sample_converted_total(jfr, binding, event) : 0;
    int64_t first = (int64_t)event->values[binding->totals[0]];
    return first > 0 ? first : MAX((int64_t)event->values[binding->totals[binding->total_count - 1]], 0);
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
    uint64_t extras = binding->extra_count || binding->leaf != NO_FIELD
                          ? sample_extras(decoder, binding, event)
                          : decoder->own_set;
    struct context_key key = context_key_of(&decoder->chunk, binding, event, extras);
    uint32_t context = table_intern(decoder->jfr.job, &decoder->slice.contexts, &key, sizeof key);
    if (context == decoder->decoded->contexts.count)
        sample_add_context(decoder, binding, event);
    return context;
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
            sample_note_gap(decoder, binding, event, context);
        if (binding->method && take_if_single(decoder, slice, binding, event, &sample, &ticks, shared))
            return;
        if (!shared && binding->is_own)
            length = sample_complete_own(decoder, binding, sample.values);
        else if (binding->timed)
            length = length_of(jfr, binding, event, sample.values);
        if (binding->timed && binding->start != NO_FIELD)
            time = event_time(decoder, ticks);
    }
    slice_add(slice, sample, time, length);
}

#endif

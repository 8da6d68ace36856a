/*
 * Most samples can be taken in any order. Those are "bulk": they are read after the pass over the events, in
 * batches, and as a rule in slices that threads share.
 */
#include "core/parallel.h"
#include "formats/jfr/samples.h"

/* Each slice has its own sum for a stack, so small slices would cost more than they save. */
enum { EVENTS_IN_SLICE = BUFFER_SIZE(32 << 10) };

/* These estimates keep notes by thread or by group, which slices would have to share. */
static bool needs_one_thread(const struct binding *binding)
{
    return binding->method == ESTIMATE_FIRST_ALLOCATION || binding->method == ESTIMATE_LOST_SAMPLES ||
           (binding->method && binding->has_variants);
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
            sample_add_context(decoder, binding, &records[i]);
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
    size_t events = count_bulk(decoder), slices = MAX(count_slices(decoder), 1);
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

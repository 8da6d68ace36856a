/* The pass over a chunk's events. It takes all but the bulk of the samples, which it only lists. */
#include "formats/jfr/decoder.h"
#include "formats/jfr/own.h"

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

static void take_sample(struct chunk_decoder *decoder, struct type_use *use, const struct jfr_event *event)
{
    struct binding *binding = &decoder->bindings.items[use->binding];
    if (!binding->wanted && !binding->has_variants) {
        decoder->decoded->groups.items[binding->first_group].seen = true;
    } else if (sample_take(decoder, binding, event) && decoder->chunk.bytes.count <= UINT32_MAX &&
               vec_extend(decoder->jfr.job, &decoder->bulk, use->binding + 1)) {
        use->handler = BULK_SAMPLE;
    }
    decoder->has_own_values = false;
}

/* Takes the event's parts, so that the loop that calls it can keep them in registers. */
static void take_event(struct chunk_decoder *decoder, const struct jfr_type *type, const uint8_t *at,
                       const uint8_t *end)
{
    struct type_use *use = &decoder->uses.items[type->index];
    struct record record;
    if (use->handler == UNEXAMINED)
        examine(decoder, type, use);
    if (use->handler == SAMPLE) {
        take_sample(decoder, use, &(struct jfr_event){type, NULL, {at, end, false}});
        return;
    }
    decoder->decoded->other_events += !decoder->decoded->written_by_us && use->handler != OUR_OWN;
    if (use->handler == IGNORED || !read_fields(&decoder->jfr, type, at, end, &record))
        return;
    if (use->handler == GAUGE)
        gauge_take(decoder, &decoder->gauge_bindings.items[use->binding], &record);
    else
        (use->handler == OUR_OWN ? own_event_take : settings_take)(decoder, &record);
}

bool events_read(struct chunk_decoder *decoder)
{
    struct job *job = decoder->jfr.job;
    struct jfr_event event;
    const struct type_use *uses = decoder->uses.items;
    const uint8_t *bytes = decoder->chunk.bytes.items;
    for (size_t i = 0; i < decoder->bulk.count; i++)
        decoder->bulk.items[i].count = 0;
    for (struct jfr_events events = events_begin(&decoder->jfr); events_next(&events, &event);) {
        const struct type_use *use = &uses[event.type->index];
        if (use->handler == BULK_SAMPLE) {
            id_vec *starts = &decoder->bulk.items[use->binding];
            vec_push(job, starts, (uint32_t)(event.start - bytes));
        } else {
            take_event(decoder, event.type, event.fields.at, event.fields.end);
        }
    }
    if (job_ok(job))
        samples_finish(decoder);
    gauges_finish(decoder);
    return job_ok(job);
}

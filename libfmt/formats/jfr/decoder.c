/* The steps from a chunk's bytes to a decoded chunk. */
#include "formats/jfr/frames.h"
#include "jfr/copy.h"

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
    table_clear(&decoder->extras);
    labels_begin(decoder);

    bool loaded = chunk_load_types(chunk, job) && chunk_load_pools(chunk, job) &&
                  reader_open(&decoder->jfr, chunk, job) &&
                  slice_begin(&decoder->slice, chunk, job, decoded->intake->holds & PROF_HOLDS_TIMES) &&
                  vec_extend(job, &decoder->uses, chunk->types.count);
    /* Only the JDK declares this type, whether or not it records such events. */
    decoded->from_jdk = loaded && chunk_type_named(chunk, "jdk.ThreadCPULoad");
    if (loaded && events_read(decoder)) {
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
    vec_free(&decoder->function_hashes);
    vec_free(&decoder->bindings);
    vec_free(&decoder->gauge_bindings);
    table_free(&decoder->last_samples);
    slice_free(&decoder->slice);
    for (size_t i = 0; i < decoder->bulk.count; i++)
        vec_free(&decoder->bulk.items[i]);
    vec_free(&decoder->bulk);
    for (size_t i = 0; i < decoder->bulk_slices.count; i++)
        slice_free(&decoder->bulk_slices.items[i]);
    vec_free(&decoder->bulk_slices);
    table_free(&decoder->extras);
    table_free(&decoder->frames);
    mem_free(decoder->runs.places);
    vec_free(&decoder->run_bytes);
    vec_free(&decoder->frame_types);
    for (size_t i = 0; i < decoder->frame_readers.count; i++)
        frame_reader_free(&decoder->frame_readers.items[i]);
    vec_free(&decoder->frame_readers);
    vec_free(&decoder->leaves);
    vec_free(&decoder->name);
    vec_free(&decoder->labels);
    vec_free(&decoder->own_labels);
    vec_free(&decoder->own_sets);
}

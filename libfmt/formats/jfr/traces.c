/*
 * Stack traces, which are most of a recording. Their frames are stored leaf first, so traces with a common
 * root end in the same bytes. Those are recognised as bytes, and only the runs that are new get decoded.
 */
#include "formats/jfr/frames.h"

/* Traces are taken in batches, stage by stage, so that their waits for memory overlap. */
enum { BATCH = 16 };

struct trace_reader {
    struct chunk_decoder *decoder;
    const struct jfr_type *type;
    size_t frames, truncated; /* the indexes of its fields */
    struct frame_reader frame_reader;
};

struct trace {
    struct pool_entry *entry;
    size_t depth, first_start, run_count;
    bool truncated;
    uint32_t guess; /* the known run that it most likely ends in */
};

static bool traces_begin(struct trace_reader *reader, struct chunk_decoder *decoder,
                         const struct jfr_type *type)
{
    size_t frames = field_named(type, "frames");
    if (frames == NO_FIELD || !type->fields[frames].array || type->fields[frames].pooled)
        return job_fail_at(decoder->chunk.job, PROF_ERR_UNSUPPORTED, decoder->chunk.offset,
                           "this chunk's stack traces have no array of frames");
    bool marks = decoder->digest->intake->holds & PROF_HOLDS_TRUNCATION;
    *reader = (struct trace_reader){decoder, type, frames, marks ? field_named(type, "truncated") : NO_FIELD};
    table_clear(&decoder->runs);
    return frames_begin(&reader->frame_reader, decoder, type->fields[frames].type);
}

/* Sets the trace's depth and truncation, and returns a cursor at its frames. */
static struct cursor open_trace(const struct trace_reader *reader, struct trace *trace)
{
    const struct chunk *chunk = &reader->decoder->chunk;
    /* The frames come last as a rule, and then need not be stepped over to find the other fields. */
    struct jfr_type head = *reader->type;
    bool frames_last = reader->frames + 1 == head.field_count;
    head.field_count -= frames_last;
    struct cursor cursor = chunk_cursor(chunk, trace->entry->value);
    struct record record;
    record_read_any(chunk, &cursor, &head, &record);
    if (!frames_last)
        cursor = chunk_cursor(chunk, chunk->bytes.items + record.values[reader->frames]);
    trace->depth = jfr_varint(&cursor);
    trace->truncated = record_integer(chunk, &record, reader->truncated);
    return cursor;
}

/* Runs are counted from the leaf, and only the first can be short. */
static size_t run_length(const struct trace *trace, size_t run)
{
    return run ? RUN_LENGTH : (trace->depth - 1) % RUN_LENGTH + 1;
}

/* Lists where each run starts, and then the end, each with a hash of the bytes from there on. */
static bool split_into_runs(const struct trace_reader *reader, struct trace *trace)
{
    struct chunk_decoder *decoder = reader->decoder;
    struct job *job = decoder->chunk.job;
    struct cursor cursor = open_trace(reader, trace);
    size_t count = trace->run_count = (trace->depth + RUN_LENGTH - 1) / RUN_LENGTH;
    if (!job_within(job, PROF_LIMIT_DEPTH, trace->depth) ||
        !vec_reserve(job, &decoder->run_starts, count + 1))
        return false;
    trace->first_start = decoder->run_starts.count;
    struct run_start *starts = decoder->run_starts.items + trace->first_start;
    decoder->run_starts.count += count + 1;
    const struct jfr_type *frame = reader->frame_reader.frame;
    for (size_t i = 0; i < count; i++) {
        starts[i].at = cursor.at;
        if (frame->varints)
            decoder->chunk.scanner.step_over(&cursor, run_length(trace, i) * frame->varints);
        else
            jfr_skip_values(&decoder->chunk, &cursor, frame, run_length(trace, i));
    }
    starts[count].at = cursor.at;
    uint64_t hash = job->seed + trace->truncated;
    for (size_t i = count; i-- > 0;) {
        hash = hash * 0x9E3779B97F4A7C15 +
               hash_bytes(starts[i].at, (size_t)(starts[i + 1].at - starts[i].at), job->seed);
        starts[i].hash = (uint32_t)(hash ^ hash >> 32);
        index_prefetch(&decoder->runs.index, starts[i].hash);
    }
    return (!cursor.failed && cursor.at - starts[0].at <= UINT32_MAX) ||
           chunk_fail(&decoder->chunk, cursor.at, "a stack trace is damaged");
}

struct run_probe {
    const struct chunk_decoder *decoder;
    struct known_run wanted;
};

ALWAYS_INLINE bool run_equal(const void *argument, uint32_t id)
{
    const struct run_probe *probe = argument;
    const struct known_run *run = &probe->decoder->runs.items[id];
    return run->length == probe->wanted.length && run->truncated == probe->wanted.truncated &&
           memcmp(run->bytes, probe->wanted.bytes, run->length) == 0;
}

static struct known_run run_at(const struct run_start *starts, const struct trace *trace, size_t run)
{
    return (struct known_run){starts[run].at, (uint32_t)(starts[trace->run_count].at - starts[run].at),
                              trace->truncated};
}

static prof_id add_trace(struct trace_reader *reader, const struct trace *trace)
{
    struct chunk_decoder *decoder = reader->decoder;
    struct job *job = decoder->chunk.job;
    prof_profile *names = decoder->digest->names;
    const struct run_start *starts = decoder->run_starts.items + trace->first_start;
    prof_id stack = trace->truncated ? STACK_EMPTY_TRUNCATED : STACK_EMPTY;
    size_t new_runs = 0;
    for (; new_runs < trace->run_count; new_runs++) {
        struct run_probe probe = {decoder, run_at(starts, trace, new_runs)};
        uint32_t known = index_find(&decoder->runs.index, starts[new_runs].hash, run_equal, &probe);
        if (known != NO_ID) {
            /* Each run is appended to the stacks as it is to the table. */
            stack = known + STACK_ROOTS;
            break;
        }
    }
    while (new_runs-- > 0 && job_ok(&names->job) && job_ok(job)) {
        prof_id run[RUN_LENGTH];
        frames_read(&reader->frame_reader, starts[new_runs].at, run_length(trace, new_runs), run);
        stack = stacks_append_run(&names->job, &names->stacks, stack, run, run_length(trace, new_runs));
        if (stack && vec_push(job, &decoder->runs, run_at(starts, trace, new_runs)))
            index_add(job, &decoder->runs.index, starts[new_runs].hash, decoder->runs.count - 1);
    }
    return stack;
}

static void expect_known_runs(const struct chunk_decoder *decoder, struct trace *traces, size_t count)
{
    for (struct trace *trace = traces; trace < traces + count; trace++) {
        for (size_t run = 0; run < trace->run_count && !trace->guess; run++)
            trace->guess =
                index_guess(&decoder->runs.index, decoder->run_starts.items[trace->first_start + run].hash);
        prefetch(&decoder->runs.items[trace->guess]);
        prefetch(&decoder->digest->names->stacks.nodes.items[trace->guess + STACK_ROOTS]);
    }
    for (struct trace *trace = traces; trace < traces + count; trace++)
        prefetch_all(decoder->runs.items[trace->guess].bytes,
                     MIN(decoder->runs.items[trace->guess].length, 256));
}

/* `entries` goes on for one more batch, if only with NULLs. */
static void read_batch(struct trace_reader *reader, struct pool_entry *const *entries)
{
    struct chunk_decoder *decoder = reader->decoder;
    const uint8_t *end = decoder->chunk.bytes.items + decoder->chunk.bytes.count;
    struct trace traces[BATCH];
    size_t count = 0;
    decoder->run_starts.count = 0;
    for (size_t i = 0; i < BATCH; i++) {
        const struct pool_entry *soon = entries[i + BATCH / 4];
        prefetch(entries[i + BATCH]);
        if (soon && !soon->resolved[0])
            prefetch_all(soon->value, MIN((size_t)(end - soon->value), 512));
        if (!entries[i] || entries[i]->resolved[0])
            continue;
        entries[i]->resolved[0] = STACK_EMPTY + 1;
        traces[count] = (struct trace){entries[i]};
        if (!split_into_runs(reader, &traces[count++]))
            return;
    }
    if (decoder->runs.count)
        expect_known_runs(decoder, traces, count);
    for (size_t i = 0; i < count; i++)
        traces[i].entry->resolved[0] = add_trace(reader, &traces[i]) + 1;
}

/* Returns the type of the traces, or NULL if there are none. */
static const struct jfr_type *find_traces(struct chunk_decoder *decoder)
{
    const struct digest *digest = decoder->digest;
    const struct jfr_type *type = NULL;
    for (size_t i = 0; i < digest->tallies.count; i++) {
        const struct tally *tally = &digest->tallies.items[i];
        uint32_t part = digest->contexts.items[tally->context].part;
        const struct binding *binding = &decoder->bindings.items[part / STATE_CLASSES];
        const struct jfr_field *field =
            binding->stack == NO_FIELD ? NULL : &binding->type->fields[binding->stack];
        if (!digest->parts.items[part].wanted || !field || !field->pooled || !field->type->pool)
            continue;
        /* The tables of frames and runs hold for one layout. */
        if (type && type != field->type)
            chunk_fail(&decoder->chunk, decoder->chunk.bytes.items,
                       "the metadata has two types of stack trace");
        if (!type && field->type->pool->entries.count < 16 * digest->tallies.count)
            table_warm(&field->type->pool->entries);
        type = field->type;
        decoder->traces.items[i] = pool_find(&decoder->chunk, type, tally->stack_key);
    }
    return type;
}

bool traces_resolve(struct chunk_decoder *decoder)
{
    struct job *job = decoder->chunk.job;
    struct digest *digest = decoder->digest;
    size_t count = digest->tallies.count;
    decoder->traces.count = 0;
    const struct jfr_type *type =
        vec_extend(job, &decoder->traces, count + 2 * BATCH) ? find_traces(decoder) : NULL;
    struct trace_reader reader;
    if (!type || !traces_begin(&reader, decoder, type))
        return job_ok(job);
    struct pool_entry **entries = decoder->traces.items;
    for (size_t first = 0; first < count && job_ok(job) && job_ok(&digest->names->job); first += BATCH) {
        read_batch(&reader, entries + first);
        for (size_t i = first; i < MIN(first + BATCH, count); i++)
            digest->tallies.items[i].stack = entries[i] ? entries[i]->resolved[0] - 1 : STACK_EMPTY;
    }
    frames_describe(&reader.frame_reader, type);
    return job_ok(job);
}

/* Threads split traces into runs and hash them. The runs are then looked up in the order of the file. */
#include "formats/jfr/runs.h"

#include "core/pipeline.h"

enum { BYTES_IN_BATCH = BUFFER_SIZE(128 << 10), TRACES_IN_BATCH = BUFFER_SIZE(1024) };

struct run_finder {
    struct chunk_decoder *decoder;
    const jfr_pool *pool;
    const struct jfr_type *trace, *frame;
    size_t frames, truncated; /* the indexes of a trace's fields */
    bool is_usual; /* a trace starts with one byte and its frames, and has no later field that is wanted */
};

struct trace {
    uint32_t entry, depth;
    uint32_t first_start;
    bool truncated;
};

/* Runs are counted from the leaf. The first is short, or empty; no other trace ends in it, so it has no hash.
 */
struct run_start {
    const uint8_t *at;
    uint64_t hash; /* of the bytes from here to the trace's end */
};

struct batch {
    size_t first_entry, end_entry;
    struct chunk_reader jfr;
    VEC(struct trace) traces;
    VEC(struct run_start) starts; /* for each trace: those of its runs, and then its end */
};

static size_t count_runs(const struct trace *trace)
{
    return trace->depth / RUN_LENGTH + 1;
}

static size_t run_length(const struct trace *trace, size_t run)
{
    return run ? RUN_LENGTH : trace->depth % RUN_LENGTH;
}

static const uint8_t *find_frames(const struct run_finder *finder, struct chunk_reader *jfr,
                                  const uint8_t *at, bool *truncated)
{
    struct record record;
    struct cursor cursor = chunk_cursor(jfr->chunk, at);
    record_read(jfr->chunk, &cursor, finder->trace, &record);
    *truncated = record_integer(jfr, &record, finder->truncated);
    return jfr->chunk->bytes.items + record_value(jfr->chunk, &record, finder->frames);
}

/* Sets the trace's depth and truncation, and returns a cursor at its frames. */
ALWAYS_INLINE struct cursor open_trace(const struct run_finder *finder, struct chunk_reader *jfr,
                                       struct trace *trace)
{
    const uint8_t *at = finder->pool->items[trace->entry].value;
    bool truncated = *at && finder->truncated == 0;
    struct cursor cursor =
        chunk_cursor(jfr->chunk, finder->is_usual ? at + 1 : find_frames(finder, jfr, at, &truncated));
    uint64_t depth = jfr_varint(&cursor);
    trace->depth = job_within(jfr->job, PROF_LIMIT_DEPTH, depth) ? (uint32_t)MIN(depth, INT32_MAX) : 0;
    trace->truncated = truncated;
    return cursor;
}

static void split_trace(const struct run_finder *finder, struct batch *batch, size_t entry)
{
    const struct chunk *chunk = batch->jfr.chunk;
    struct job *job = batch->jfr.job;
    struct trace trace = {(uint32_t)entry, 0, (uint32_t)batch->starts.count};
    struct cursor cursor = open_trace(finder, &batch->jfr, &trace);
    size_t count = count_runs(&trace);
    if (!vec_reserve(job, &batch->starts, count + 1) || !vec_push(job, &batch->traces, trace))
        return;
    struct run_start *starts = batch->starts.items + trace.first_start;
    batch->starts.count += count + 1;
    for (size_t i = 0; i < count; i++) {
        starts[i].at = cursor.at;
        if (finder->frame->varints)
            skip_varints(&chunk->scanner, &cursor, run_length(&trace, i) * finder->frame->varints);
        else
            jfr_skip_values(chunk, &cursor, finder->frame, run_length(&trace, i));
    }
    starts[count].at = cursor.at;
    uint64_t hash = job->seed + trace.truncated;
    for (size_t i = count; i-- > 1;)
        starts[i].hash = hash =
            fold_product(hash, 0x9E3779B97F4A7C15) ^
            XXH3_64bits_withSeed(starts[i].at, (size_t)(starts[i + 1].at - starts[i].at), job->seed);
    if (cursor.failed || cursor.at - starts[0].at > INT32_MAX)
        reader_fail(&batch->jfr, cursor.at, "a stack trace is damaged");
}

static void split_batch(void *user, void *task, struct job *job)
{
    const struct run_finder *finder = user;
    struct batch *batch = task;
    batch->traces.count = batch->starts.count = 0;
    if (!batch->jfr.chunk)
        reader_open(&batch->jfr, &finder->decoder->chunk, job);
    for (size_t entry = batch->first_entry; entry < batch->end_entry && job_ok(job); entry++)
        if (finder->decoder->trace_stacks.items[entry])
            split_trace(finder, batch, entry);
}

/*
 * Two stacks count as one if they have the same length in bytes and the same hash. With the secret seed, that
 * goes wrong less than once in a billion chunks of usual size, and comparing the bytes would wait for memory.
 */
ALWAYS_INLINE struct known key_of(const struct batch *batch, const struct trace *trace, size_t run)
{
    const struct run_start *starts = batch->starts.items + trace->first_start;
    return (struct known){starts[run].hash, (uint32_t)(starts[count_runs(trace)].at - starts[run].at)};
}

ALWAYS_INLINE void expect_run(const struct chunk_decoder *decoder, const struct batch *batch,
                              const struct trace *trace, size_t run, uint64_t seed)
{
    if (run < count_runs(trace))
        prefetch(&decoder->runs.places[known_hash(key_of(batch, trace, run), seed) & decoder->runs.mask]);
}

ALWAYS_INLINE prof_id add_trace(struct chunk_decoder *decoder, const struct batch *batch,
                                const struct trace *trace)
{
    struct job *job = decoder->jfr.job;
    struct stacks *stacks = &decoder->decoded->names->stacks;
    const struct run_start *starts = batch->starts.items + trace->first_start;
    size_t count = count_runs(trace), run = 1;
    prof_id stack = 0;
    if (!known_reserve(job, &decoder->runs, count) || !vec_reserve(job, &decoder->run_bytes, count))
        return STACK_EMPTY;
    for (; run < count; run++) {
        struct known key = key_of(batch, trace, run);
        if ((stack = known_place(&decoder->runs, key, known_hash(key, job->seed))->id))
            break;
        expect_run(decoder, batch, trace, run + 3, job->seed);
    }
    stack = stack ? stack : trace->truncated ? STACK_EMPTY_TRUNCATED : STACK_EMPTY;
    size_t depth = (count - run) * RUN_LENGTH;
    while (run-- > 0 && run_length(trace, run)) {
        if (!(stack = stacks_append(job, stacks, stack, depth += run_length(trace, run), trace->truncated)))
            break;
        decoder->run_bytes.items[decoder->run_bytes.count++] =
            (struct span){(const char *)starts[run].at, (size_t)(starts[run + 1].at - starts[run].at)};
        if (!run)
            break;
        struct known key = key_of(batch, trace, run);
        *known_place(&decoder->runs, key, known_hash(key, job->seed)) =
            (struct known){key.low, key.high, stack};
        decoder->runs.count++;
    }
    return stack;
}

static void add_batch(void *user, void *task, struct job *job)
{
    enum { AHEAD = 8 };
    struct chunk_decoder *decoder = ((struct run_finder *)user)->decoder;
    const struct batch *batch = task;
    for (size_t i = 0; i < batch->traces.count && job_ok(job) && job_ok(decoder->jfr.job); i++) {
        const struct trace *trace = &batch->traces.items[i];
        for (size_t run = 1; run <= 3 && i + AHEAD < batch->traces.count; run++)
            expect_run(decoder, batch, trace + AHEAD, run, job->seed);
        decoder->decoded->deepest = MAX(decoder->decoded->deepest, trace->depth);
        decoder->trace_stacks.items[trace->entry] = add_trace(decoder, batch, trace);
    }
}

static void release_batch(void *task)
{
    struct batch *batch = task;
    reader_free(&batch->jfr);
    vec_free(&batch->traces);
    vec_free(&batch->starts);
}

/* Entries follow each other within a checkpoint, so the distance to the next one is an entry's size. */
static size_t end_of_batch(const jfr_pool *pool, size_t first)
{
    size_t end = first + 1;
    for (size_t bytes = 0; end < MIN(pool->count, first + TRACES_IN_BATCH) && bytes < BYTES_IN_BATCH; end++)
        bytes += (size_t)MAX(pool->items[end].value - pool->items[end - 1].value, 0);
    return end;
}

void runs_find(struct chunk_decoder *decoder, const struct jfr_type *trace, size_t frames)
{
    static const struct pipeline_steps steps = {sizeof(struct batch), split_batch, add_batch, release_batch,
                                                .brief = true};
    struct job *job = decoder->jfr.job;
    bool marks = decoder->decoded->intake->holds & PROF_HOLDS_TRUNCATION;
    struct run_finder finder = {decoder, chunk_pool(&decoder->chunk, trace),
                                trace,   trace->fields[frames].type,
                                frames,  marks ? field_named(trace, "truncated") : NO_FIELD};
    finder.is_usual =
        frames == 1 && trace->fields[0].is_byte && (finder.truncated == 0 || finder.truncated == NO_FIELD);
    decoder->run_bytes.count = 0;
    if (!vec_extend(job, &decoder->run_bytes, STACK_ROOTS) ||
        !known_reset(job, &decoder->runs, decoder->chunk.bytes.count / 64))
        return;
    struct pipeline *pipeline = pipeline_new(job, job->threads, &steps, &finder);
    struct batch *batch;
    for (size_t next = 0;
         pipeline && next < finder.pool->count && (batch = pipeline_take(pipeline, BYTES_IN_BATCH / 2));) {
        batch->first_entry = next;
        batch->end_entry = next = end_of_batch(finder.pool, next);
        pipeline_submit(pipeline);
    }
    pipeline_free(pipeline);
    known_rest(&decoder->runs);
}

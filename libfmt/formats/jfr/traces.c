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
    const struct pool_entry *entry;
    size_t depth, first_start, run_count;
    bool truncated;
    uint32_t guess; /* the known run that it most likely ends in */
};

static bool traces_begin(struct trace_reader *reader, struct chunk_decoder *decoder,
                         const struct jfr_type *type)
{
    size_t frames = field_named(type, "frames");
    if (frames == NO_FIELD || !type->fields[frames].array || type->fields[frames].pooled) {
        job_fail_at(decoder->jfr.job, PROF_ERR_UNSUPPORTED, decoder->chunk.offset,
                    "this chunk's stack traces have no array of frames");
        return false;
    }
    bool marks = decoder->decoded->intake->holds & PROF_HOLDS_TRUNCATION;
    *reader = (struct trace_reader){decoder, type, frames, marks ? field_named(type, "truncated") : NO_FIELD};
    table_clear(&decoder->runs);
    return frames_begin(&reader->frame_reader, decoder, type->fields[frames].type);
}

/* Sets the trace's depth and truncation, and returns a cursor at its frames. */
static struct cursor open_trace(const struct trace_reader *reader, struct trace *trace)
{
    struct chunk_reader *jfr = &reader->decoder->jfr;
    /* The frames come last as a rule, and then need not be stepped over to find the other fields. */
    bool frames_last = reader->frames + 1 == reader->type->field_count;
    struct cursor cursor = chunk_cursor(jfr->chunk, trace->entry->value);
    struct record record;
    record_read_some(jfr->chunk, &cursor, reader->type, reader->type->field_count - frames_last, &record);
    if (!frames_last)
        cursor = chunk_cursor(jfr->chunk,
                              jfr->chunk->bytes.items + record_value(jfr->chunk, &record, reader->frames));
    trace->depth = jfr_varint(&cursor);
    trace->truncated = record_integer(jfr, &record, reader->truncated);
    reader->decoder->decoded->deepest = MAX(reader->decoder->decoded->deepest, trace->depth);
    return cursor;
}

/* Runs are counted from the leaf. The first is short, or empty; no other trace ends in it, so it is not
 * noted. */
static size_t run_length(const struct trace *trace, size_t run)
{
    return run ? RUN_LENGTH : trace->depth % RUN_LENGTH;
}

/* Lists where each run starts, and then the end, each with a hash of the bytes from there on. */
static bool split_into_runs(const struct trace_reader *reader, struct trace *trace)
{
    struct chunk_decoder *decoder = reader->decoder;
    struct job *job = decoder->jfr.job;
    struct cursor cursor = open_trace(reader, trace);
    size_t count = trace->run_count = trace->depth / RUN_LENGTH + 1;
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
    for (size_t i = count; i-- > 1;) {
        hash = hash * 0x9E3779B97F4A7C15 +
               hash_bytes(starts[i].at, (size_t)(starts[i + 1].at - starts[i].at), job->seed);
        starts[i].hash = (uint32_t)(hash ^ hash >> 32);
    }
    for (size_t i = 1; i < MIN(count, 3); i++)
        index_prefetch(&decoder->runs.index, starts[i].hash);
    return (!cursor.failed && cursor.at - starts[0].at <= INT32_MAX) ||
           reader_fail(&decoder->jfr, cursor.at, "a stack trace is damaged");
}

struct run_probe {
    const struct known_run *runs;
    struct known_run wanted;
};

ALWAYS_INLINE bool run_equal(const void *argument, uint32_t id)
{
    const struct run_probe *probe = argument;
    const struct known_run *run = &probe->runs[id];
    return run->length == probe->wanted.length &&
           memcmp(run->bytes, probe->wanted.bytes, run->length / 2) == 0;
}

ALWAYS_INLINE struct known_run run_at(const struct run_start *starts, const struct trace *trace, size_t run,
                                      prof_id stack)
{
    return (struct known_run){starts[run].at,
                              (uint32_t)(starts[trace->run_count].at - starts[run].at) * 2 + trace->truncated,
                              stack};
}

static prof_id add_trace(struct trace_reader *reader, const struct trace *trace)
{
    struct chunk_decoder *decoder = reader->decoder;
    struct job *job = decoder->jfr.job;
    struct stacks *stacks = &decoder->decoded->names->stacks;
    const struct run_start *starts = decoder->run_starts.items + trace->first_start;
    prof_id stack = trace->truncated ? STACK_EMPTY_TRUNCATED : STACK_EMPTY;
    size_t run = 1;
    for (; run < trace->run_count; run++) {
        struct run_probe probe = {decoder->runs.items, run_at(starts, trace, run, 0)};
        uint32_t known = index_find(&decoder->runs.index, starts[run].hash, run_equal, &probe);
        if (known != NO_ID) {
            stack = decoder->runs.items[known].stack;
            break;
        }
    }
    uint32_t depth = (uint32_t)(trace->run_count - run) * RUN_LENGTH;
    while (run-- > 0 && run_length(trace, run)) {
        depth += (uint32_t)run_length(trace, run);
        if (!(stack = stacks_append(job, stacks, stack, depth, trace->truncated)))
            break;
        frames_read(&reader->frame_reader, starts[run].at, starts[run + 1].at, run_length(trace, run));
        if (run && vec_push(job, &decoder->runs, run_at(starts, trace, run, stack)))
            index_add(job, &decoder->runs.index, starts[run].hash, decoder->runs.count - 1);
    }
    return stack;
}

static void expect_known_runs(const struct chunk_decoder *decoder, struct trace *traces, size_t count)
{
    for (struct trace *trace = traces; trace < traces + count; trace++) {
        for (size_t run = 1; run < trace->run_count && !trace->guess; run++)
            trace->guess =
                index_guess(&decoder->runs.index, decoder->run_starts.items[trace->first_start + run].hash);
        prefetch(&decoder->runs.items[trace->guess]);
    }
    for (struct trace *trace = traces; trace < traces + count; trace++)
        prefetch_all(decoder->runs.items[trace->guess].bytes, 192);
}

/* Reads the next few wanted traces, and returns the entry after them. */
static const struct pool_entry *read_batch(struct trace_reader *reader, const jfr_pool *pool,
                                           const struct pool_entry *entry)
{
    struct chunk_decoder *decoder = reader->decoder;
    struct trace traces[BATCH];
    size_t count = 0;
    decoder->run_starts.count = 0;
    prof_id *stacks = decoder->trace_stacks.items;
    for (; entry < pool->items + pool->count && count < BATCH; entry++) {
        if (!stacks[entry - pool->items])
            continue;
        traces[count].entry = entry;
        traces[count].guess = 0;
        if (!split_into_runs(reader, &traces[count++]))
            return entry;
    }
    if (decoder->runs.count)
        expect_known_runs(decoder, traces, count);
    for (size_t i = 0; i < count; i++)
        stacks[traces[i].entry - pool->items] = add_trace(reader, &traces[i]);
    return entry;
}

/* The type of the traces that the wanted events have, or NULL. Notes which bindings have them. */
static const struct jfr_type *type_of_traces(struct chunk_decoder *decoder)
{
    const struct jfr_type *type = NULL;
    for (size_t i = 0; i < decoder->decoded->groups.count; i++) {
        struct event_group *group = &decoder->decoded->groups.items[i];
        const struct binding *binding = &decoder->bindings.items[i / VARIANTS];
        const struct jfr_field *field =
            binding->stack == NO_FIELD ? NULL : &binding->type->fields[binding->stack];
        group->has_traces = group->seen && group->wanted && field && field->pooled &&
                            chunk_pool(&decoder->chunk, field->type)->count;
        /* The tables of frames and runs hold for one layout. */
        if (group->has_traces && type && type != field->type)
            reader_fail(&decoder->jfr, decoder->chunk.bytes.items,
                        "the metadata has two types of stack trace");
        type = group->has_traces ? field->type : type;
    }
    return type;
}

/* Marks the entries in use. Until they are read, a sum's stack is the index of its entry plus 1, or 0. */
static void find_traces(struct chunk_decoder *decoder, const struct jfr_type *type)
{
    struct decoded_chunk *decoded = decoder->decoded;
    const jfr_pool *pool = chunk_pool(&decoder->chunk, type);
    for (size_t first = 0; first < decoded->sums.count; first += LOOKUP_BATCH) {
        struct stack_sum *sums = decoded->sums.items + first;
        size_t count = MIN(decoded->sums.count - first, LOOKUP_BATCH);
        const struct pool_entry *entries[LOOKUP_BATCH];
        pool_find_many(&decoder->jfr, type, &sums->stack_key, sizeof *sums, count, entries);
        for (size_t i = 0; i < count; i++) {
            if (entries[i] &&
                decoded->groups.items[decoded->contexts.items[sums[i].context].group].has_traces) {
                sums[i].stack = (uint32_t)(entries[i] - pool->items) + 1;
                decoder->trace_stacks.items[entries[i] - pool->items] = true;
            }
        }
    }
}

/* Gives a frame to each method that an event names beside its stack. */
static void add_leaves(struct chunk_decoder *decoder)
{
    for (size_t i = 0; i < decoder->leaves.count; i++) {
        struct added_leaf leaf = decoder->leaves.items[i];
        if (vec_push(decoder->jfr.job, &decoder->frames, (struct frame_key){.method = leaf.method}))
            decoder->decoded->contexts.items[leaf.context].leaf = (prof_id)decoder->frames.count;
    }
}

static void leave_out_repeats(struct decoded_chunk *decoded)
{
    const prof_profile *names = decoded->names;
    bool any = false;
    for (size_t i = 0; i < decoded->groups.count; i++)
        any |= decoded->groups.items[i].has_traces && decoded->groups.items[i].rule->unless_leaf;
    for (size_t i = 0; any && i < decoded->sums.count; i++) {
        struct stack_sum *sum = &decoded->sums.items[i];
        const struct event_group *group = &decoded->groups.items[decoded->contexts.items[sum->context].group];
        prof_id function = group->rule->unless_leaf && !group->described ? decoded_leaf(decoded, sum) : 0;
        if (function &&
            span_is(model_text(names, names->functions.items[function].name), group->rule->unless_leaf))
            sum->stack = NO_ID;
    }
}

/* The traces are read in the order of the file, so that they stream in from memory. */
bool traces_resolve(struct chunk_decoder *decoder)
{
    struct job *job = decoder->jfr.job;
    struct decoded_chunk *decoded = decoder->decoded;
    const struct jfr_type *type = type_of_traces(decoder);
    struct trace_reader reader;
    if (!type || !traces_begin(&reader, decoder, type))
        return job_ok(job);
    const jfr_pool *pool = chunk_pool(&decoder->chunk, type);
    decoder->trace_stacks.count = 0;
    if (!vec_extend(job, &decoder->trace_stacks, pool->count))
        return false;
    find_traces(decoder, type);
    for (const struct pool_entry *entry = pool->items; entry < pool->items + pool->count && job_ok(job);)
        entry = read_batch(&reader, pool, entry);
    frames_finish(&reader.frame_reader);
    for (struct stack_sum *sum = decoded->sums.items; sum < decoded->sums.items + decoded->sums.count; sum++)
        sum->stack = sum->stack ? decoder->trace_stacks.items[sum->stack - 1] : STACK_EMPTY;
    add_leaves(decoder);
    frames_describe(&reader.frame_reader);
    if (job_ok(job) && job_ok(&decoded->names->job))
        leave_out_repeats(decoded);
    return job_ok(job);
}

/*
 * Stack traces, which are most of a recording. Their frames are stored leaf first, so traces with a common
 * root end in the same bytes. Those are recognised as bytes, and only the runs that are new get decoded.
 */
#include "formats/jfr/decoder.h"
#include "formats/jfr/own.h"

enum { TYPE_BITS = 4, C_FRAME = 1 << TYPE_BITS, QUICK_TYPES = 16, FRAME_VARINTS = 4, LOOK_AHEAD = 2 };

/* Where the fields of a stack trace and of its frames are. */
struct layout {
    struct chunk_decoder *decoder;
    const struct jfr_type *trace, *frame;
    size_t frames, truncated;
    size_t method, line, bytecode_index, type;
    struct recent_frame *recent;
    unsigned recent_shift;
    bool frame_is_varints;      /* the usual four */
    bool has_c_frames;          /* Native is C code, as in async-profiler; in the JDK it is a Java method */
    uint32_t type_mask;         /* the bits of a frame's type that are wanted */
    uint8_t types[QUICK_TYPES]; /* by key: the frame's type with C_FRAME, plus 1; or 0 */
};

static prof_frame_type type_named(struct span name)
{
    static const char *const names[] = {[PROF_FRAME_INTERPRETED] = "Interpreted",
                                        [PROF_FRAME_JIT] = "JIT compiled",
                                        [PROF_FRAME_INLINED] = "Inlined",
                                        [PROF_FRAME_NATIVE] = "Native",
                                        [PROF_FRAME_CPP] = "C++",
                                        [PROF_FRAME_KERNEL] = "Kernel",
                                        [PROF_FRAME_C1] = "C1 compiled",
                                        [PROF_FRAME_WAKER] = "Waker"};
    for (size_t type = PROF_FRAME_UNKNOWN + 1; type < COUNT_OF(names); type++)
        if (span_is(name, names[type]))
            return (prof_frame_type)type;
    return PROF_FRAME_UNKNOWN;
}

static bool pool_has_kernel(struct layout *layout)
{
    struct record frame = {.type = layout->frame};
    const struct jfr_field *field = layout->type == NO_FIELD ? NULL : &layout->frame->fields[layout->type];
    for (size_t i = 0; field && field->pooled && field->type->pool && i < field->type->pool->entries.count;
         i++) {
        frame.values[layout->type] = field->type->pool->entries.items[i].key;
        if (type_named(record_text(&layout->decoder->chunk, &frame, layout->type)) == PROF_FRAME_KERNEL)
            return true;
    }
    return false;
}

static bool find_layout(struct chunk_decoder *decoder, const struct jfr_type *trace, struct layout *layout)
{
    uint32_t holds = decoder->digest->intake->holds;
    *layout = (struct layout){.decoder = decoder, .trace = trace, .frames = field_named(trace, "frames")};
    if (layout->frames == NO_FIELD || !trace->fields[layout->frames].array ||
        trace->fields[layout->frames].pooled)
        return job_fail_at(decoder->chunk.job, PROF_ERR_UNSUPPORTED, decoder->chunk.offset,
                           "this chunk's stack traces have no array of frames");
    const struct jfr_type *frame = layout->frame = trace->fields[layout->frames].type;
    layout->truncated = holds & PROF_HOLDS_TRUNCATION ? field_named(trace, "truncated") : NO_FIELD;
    layout->method = field_named(frame, "method");
    layout->line = holds & PROF_HOLDS_LINES ? field_named(frame, "lineNumber") : NO_FIELD;
    layout->bytecode_index =
        holds & PROF_HOLDS_BYTECODE_INDEXES ? field_named(frame, "bytecodeIndex") : NO_FIELD;
    layout->type = field_named(frame, "type");
    layout->type_mask = holds & PROF_HOLDS_FRAME_TYPES ? UINT32_MAX : C_FRAME;
    layout->has_c_frames = pool_has_kernel(layout);
    layout->frame_is_varints = frame->varints == FRAME_VARINTS;
    unsigned bits = MAX(MIN(64 - (unsigned)__builtin_clzll(decoder->chunk.bytes.count), 25), 16) - 8;
    decoder->recent_frames.count = 0;
    if (!vec_extend(decoder->chunk.job, &decoder->recent_frames, (size_t)1 << bits))
        return false;
    layout->recent = decoder->recent_frames.items;
    layout->recent_shift = 64 - bits;
    return true;
}

static uint32_t type_of_frame(struct layout *layout, const struct record *frame)
{
    uint32_t type = type_named(record_text(&layout->decoder->chunk, frame, layout->type));
    bool is_c = layout->has_c_frames && type >= PROF_FRAME_NATIVE && type <= PROF_FRAME_KERNEL;
    type = (type | (is_c ? C_FRAME : 0)) & layout->type_mask;
    if (frame->values[layout->type] < QUICK_TYPES)
        layout->types[frame->values[layout->type]] = (uint8_t)(type + 1);
    return type;
}

/* Named as jfrconv names it. A C function's class is its library. */
static prof_id describe_method(struct chunk_decoder *decoder, const struct record *frame, size_t field,
                               bool is_c)
{
    struct chunk *chunk = &decoder->chunk;
    prof_profile *names = decoder->digest->names;
    struct record method, owner;
    if (!record_struct(chunk, frame, field, &method))
        return model_function(names, (prof_function){.name = model_cstring(names, "unknown")});
    prof_function function = {0};
    record_struct(chunk, &method, field_named(method.type, "type"), &owner);
    struct span text = record_text(chunk, &owner, field_named(owner.type, "name"));
    decoder->name.count = 0;
    if (is_c && (names->intake.holds & PROF_HOLDS_LINES))
        function.library = model_string(names, text);
    else if (!is_c)
        bytes_add(chunk->job, &decoder->name, text);
    text = record_text(chunk, &method, field_named(method.type, "name"));
    if (decoder->name.count && text.length) {
        vec_push(chunk->job, &decoder->name, '.');
        function.flags = PROF_FUNCTION_JAVA;
    }
    bytes_add(chunk->job, &decoder->name, text);
    function.name = model_string(names, span_of_bytes(&decoder->name));
    if (!is_c && (names->intake.holds & PROF_HOLDS_SIGNATURES)) {
        text = record_text(chunk, &method, field_named(method.type, "descriptor"));
        function.signature = span_is(text, NO_DESCRIPTOR) ? 0 : model_string(names, text);
    }
    if (record_integer(chunk, &method, field_named(method.type, "hidden")))
        function.flags |= PROF_FUNCTION_HIDDEN;
    return model_function(names, function);
}

/* Done once all traces are read, so that these pools and the traces do not push each other out of the cache.
 */
static void describe_frames(const struct layout *layout)
{
    struct chunk_decoder *decoder = layout->decoder;
    const struct chunk *chunk = &decoder->chunk;
    for (size_t i = 0; i < chunk->types.count; i++) {
        const struct jfr_pool *pool = chunk->types.items[i].pool;
        if (!pool || &chunk->types.items[i] == layout->trace ||
            pool->entries.count > 16 * decoder->frames.count)
            continue;
        table_prefetch_all(&pool->entries);
        for (size_t n = 0; n < pool->entries.count; n++)
            prefetch(pool->entries.items[n].value);
    }
    struct record frame = {.type = layout->frame};
    for (size_t i = 0; i < decoder->frames.count && job_ok(&decoder->digest->names->job); i++) {
        const struct frame_key *key = &decoder->frames.items[i];
        bool is_c = key->type & C_FRAME;
        frame.values[layout->method] = key->method;
        struct pool_entry *entry = record_entry(chunk, &frame, layout->method);
        prof_id function = entry ? entry->resolved[is_c] : 0;
        if (!function)
            function = describe_method(decoder, &frame, layout->method, is_c);
        if (entry)
            entry->resolved[is_c] = function;
        model_frame(decoder->digest->names, (prof_frame){.function = function,
                                                         .line = MAX(key->line, 0),
                                                         .bytecode_index = key->bytecode_index,
                                                         .type = (uint16_t)(key->type & (C_FRAME - 1))});
    }
}

static prof_id decode_frame(struct layout *layout, struct cursor *cursor)
{
    struct chunk_decoder *decoder = layout->decoder;
    const struct chunk *chunk = &decoder->chunk;
    struct record frame;
    record_read(chunk, cursor, layout->frame, &frame);
    uint64_t type_key = frame.values[layout->type];
    struct frame_key key = {
        frame.values[layout->method], (int32_t)record_integer(chunk, &frame, layout->line),
        (int32_t)record_integer(chunk, &frame, layout->bytecode_index),
        type_key < QUICK_TYPES && layout->types[type_key] ? layout->types[type_key] - 1u
                                                          : type_of_frame(layout, &frame)};
    return table_intern(chunk->job, &decoder->frames, &key, sizeof key) + 1;
}

/* Most frames have been met before, and are known by their bytes without being decoded. */
ALWAYS_INLINE prof_id read_frame(struct layout *layout, struct cursor *cursor)
{
    if (cursor_left(cursor) < 16 || !layout->frame_is_varints)
        return decode_frame(layout, cursor);
    const uint8_t *start = cursor->at;
    uint64_t low = load_word(start), high = load_word(start + 8);
    uint64_t ends = ~(gather_high_bits(low) | gather_high_bits(high) << 8);
    for (int i = 1; i < FRAME_VARINTS; i++)
        ends &= ends - 1;
    unsigned length = (unsigned)__builtin_ctzll(ends) + 1;
    if (length > 12)
        return decode_frame(layout, cursor);
    static const uint8_t ones[32] = {255, 255, 255, 255, 255, 255, 255, 255,
                                     255, 255, 255, 255, 255, 255, 255, 255};
    low &= load_word(ones + 16 - length);
    high &= load_word(ones + 24 - length);
    struct recent_frame *recent =
        &layout->recent[(low + high * 0xD6E8FEB86659FD93) * 0x9E3779B97F4A7C15 >> layout->recent_shift];
    if (recent->low == low && recent->high == high && recent->frame) {
        cursor->at += length;
        return recent->frame;
    }
    prof_id frame = decode_frame(layout, cursor);
    /* A nine-byte varint can make the length wrong. */
    if (cursor->at == start + length)
        *recent = (struct recent_frame){low, (uint32_t)high, frame};
    return frame;
}

struct run_probe {
    const struct chunk_decoder *decoder;
    struct known_run wanted;
    bool truncated;
};

ALWAYS_INLINE bool run_equal(const void *argument, uint32_t id)
{
    const struct run_probe *probe = argument;
    const struct known_run *run = &probe->decoder->runs.items[id];
    return run->length == probe->wanted.length && memcmp(run->bytes, probe->wanted.bytes, run->length) == 0 &&
           stack_is_truncated(&probe->decoder->digest->names->stacks, run->stack) == probe->truncated;
}

/* Lists where each run starts, leaf first and then the end, each with a hash of the bytes from there on. */
static bool split_into_runs(const struct layout *layout, struct cursor cursor, size_t depth, bool truncated)
{
    struct chunk_decoder *decoder = layout->decoder;
    size_t count = (depth + RUN_LENGTH - 1) / RUN_LENGTH;
    decoder->run_starts.count = 0;
    if (!vec_reserve(decoder->chunk.job, &decoder->run_starts, count + 1))
        return false;
    struct run_start *starts = decoder->run_starts.items;
    for (size_t i = 0; i < count; i++) {
        starts[i].at = cursor.at;
        jfr_skip_values(&decoder->chunk, &cursor, layout->frame,
                        i ? RUN_LENGTH : (depth - 1) % RUN_LENGTH + 1);
    }
    starts[count].at = cursor.at;
    uint64_t hash = decoder->chunk.job->seed + truncated;
    for (size_t i = count; i-- > 0;) {
        hash = hash * 0x9E3779B97F4A7C15 +
               hash_bytes(starts[i].at, (size_t)(starts[i + 1].at - starts[i].at), decoder->chunk.job->seed);
        starts[i].hash = (uint32_t)(hash ^ hash >> 32);
        index_prefetch(&decoder->runs.index, starts[i].hash);
    }
    decoder->run_starts.count = count;
    return !cursor.failed && cursor.at - starts[0].at <= UINT32_MAX;
}

static prof_id read_frames(struct layout *layout, struct cursor cursor, size_t depth, bool truncated)
{
    struct chunk_decoder *decoder = layout->decoder;
    struct job *job = decoder->chunk.job;
    prof_profile *names = decoder->digest->names;
    if (!job_within(job, PROF_LIMIT_DEPTH, depth) || !split_into_runs(layout, cursor, depth, truncated))
        return chunk_fail(&decoder->chunk, cursor.at, "a stack trace is damaged");
    const struct run_start *starts = decoder->run_starts.items;
    const uint8_t *end = starts[decoder->run_starts.count].at;
    prof_id stack = truncated ? STACK_EMPTY_TRUNCATED : STACK_EMPTY;
    size_t new_runs = 0;
    for (; new_runs < decoder->run_starts.count; new_runs++) {
        struct run_probe probe = {
            decoder, {starts[new_runs].at, (uint32_t)(end - starts[new_runs].at), 0}, truncated};
        uint32_t known = index_find(&decoder->runs.index, starts[new_runs].hash, run_equal, &probe);
        if (known != NO_ID) {
            stack = decoder->runs.items[known].stack;
            break;
        }
    }
    while (new_runs-- > 0 && job_ok(&names->job) && job_ok(job)) {
        prof_id run[RUN_LENGTH];
        size_t length = new_runs ? RUN_LENGTH : (depth - 1) % RUN_LENGTH + 1;
        cursor.at = starts[new_runs].at;
        for (size_t i = length; i-- > 0;)
            run[i] = read_frame(layout, &cursor);
        stack = stacks_append_run(&names->job, &names->stacks, stack, run, length);
        struct known_run known = {starts[new_runs].at, (uint32_t)(end - starts[new_runs].at), stack};
        if (vec_push(job, &decoder->runs, known))
            index_add(job, &decoder->runs.index, starts[new_runs].hash, decoder->runs.count - 1);
    }
    return stack;
}

static prof_id read_trace(struct layout *layout, const uint8_t *at)
{
    const struct chunk *chunk = &layout->decoder->chunk;
    /* The frames come last as a rule, and then need not be stepped over to find the other fields. */
    struct jfr_type head = *layout->trace;
    bool frames_last = layout->frames + 1 == head.field_count;
    head.field_count -= frames_last;
    struct cursor cursor = chunk_cursor(chunk, at);
    struct record trace;
    record_read_any(chunk, &cursor, &head, &trace);
    if (!frames_last)
        cursor = chunk_cursor(chunk, chunk->bytes.items + trace.values[layout->frames]);
    uint64_t depth = jfr_varint(&cursor);
    return read_frames(layout, cursor, depth, record_integer(chunk, &trace, layout->truncated));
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
            table_prefetch_all(&field->type->pool->entries);
        type = field->type;
        decoder->traces.items[i] = pool_find(&decoder->chunk, type, tally->stack_key);
    }
    return type;
}

bool traces_resolve(struct chunk_decoder *decoder)
{
    struct job *job = decoder->chunk.job;
    struct digest *digest = decoder->digest;
    table_clear(&decoder->frames);
    table_clear(&decoder->runs);
    decoder->traces.count = 0;
    const struct jfr_type *type = vec_extend(job, &decoder->traces, digest->tallies.count + 3 * LOOK_AHEAD)
                                      ? find_traces(decoder)
                                      : NULL;
    struct layout layout;
    if (!type || !find_layout(decoder, type, &layout))
        return job_ok(job);
    struct pool_entry **traces = decoder->traces.items;
    for (size_t i = 0; i < digest->tallies.count && job_ok(job) && job_ok(&digest->names->job); i++) {
        prefetch(traces[i + 3 * LOOK_AHEAD]);
        /* A trace is several cache lines, at a place that the hardware cannot guess. */
        for (size_t line = 0; traces[i + LOOK_AHEAD] && line < 8; line++)
            prefetch((const void *)((uintptr_t)traces[i + LOOK_AHEAD]->value + 64 * line));
        if (traces[i] && !traces[i]->resolved[0])
            traces[i]->resolved[0] = read_trace(&layout, traces[i]->value) + 1;
        digest->tallies.items[i].stack = traces[i] ? traces[i]->resolved[0] - 1 : STACK_EMPTY;
    }
    describe_frames(&layout);
    return job_ok(job);
}

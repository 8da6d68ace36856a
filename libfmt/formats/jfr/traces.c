/*
 * Stack traces, which are most of a recording. Their frames are stored leaf first, so traces with a common
 * root end in the same bytes. Those are recognised as bytes, and only the runs that are new get decoded.
 */
#include "formats/jfr/decoder.h"
#include "formats/jfr/own.h"

enum { TYPE_BITS = 4, C_FRAME = 1 << TYPE_BITS, QUICK_TYPES = 16 };

/* Where the fields of a stack trace and of its frames are. */
struct layout {
    struct chunk_decoder *decoder;
    const struct jfr_type *trace, *frame;
    size_t frames, truncated;
    size_t method, line, bytecode_index, type;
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

static void add_frame(struct layout *layout, const struct record *frame, uint32_t type)
{
    struct chunk_decoder *decoder = layout->decoder;
    const struct chunk *chunk = &decoder->chunk;
    bool is_c = type & C_FRAME;
    struct pool_entry *entry = record_entry(chunk, frame, layout->method);
    prof_id function = entry ? entry->resolved[is_c] : 0;
    if (!function)
        function = describe_method(decoder, frame, layout->method, is_c);
    if (entry)
        entry->resolved[is_c] = function;
    model_frame(decoder->digest->names,
                (prof_frame){.function = function,
                             .line = MAX(record_integer(chunk, frame, layout->line), 0),
                             .bytecode_index = (int32_t)record_integer(chunk, frame, layout->bytecode_index),
                             .type = (uint16_t)(type & (C_FRAME - 1))});
}

ALWAYS_INLINE prof_id read_frame(struct layout *layout, struct cursor *cursor)
{
    struct chunk_decoder *decoder = layout->decoder;
    struct record frame;
    record_read(&decoder->chunk, cursor, layout->frame, &frame);
    uint64_t type_key = frame.values[layout->type];
    uint32_t type = type_key < QUICK_TYPES && layout->types[type_key] ? layout->types[type_key] - 1u
                                                                      : type_of_frame(layout, &frame);
    struct frame_key key = {frame.values[layout->method], (int32_t)frame.values[layout->line],
                            (uint32_t)frame.values[layout->bytecode_index] << (TYPE_BITS + 1) | type};
    prof_id id = table_intern(decoder->chunk.job, &decoder->frames, &key, sizeof key) + 1;
    if (id == decoder->digest->names->frames.count)
        add_frame(layout, &frame, type);
    return id;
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
    while (new_runs-- > 0 && job_ok(&names->job)) {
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

static prof_id resolve(struct chunk_decoder *decoder, struct layout *layout, const struct binding *binding,
                       uint64_t key)
{
    const struct jfr_field *field =
        binding->stack == NO_FIELD ? NULL : &binding->type->fields[binding->stack];
    struct pool_entry *entry = field && field->pooled ? pool_find(&decoder->chunk, field->type, key) : NULL;
    if (!entry)
        return STACK_EMPTY;
    /* The tables of frames and runs hold for one type of stack trace. */
    if (layout->trace && layout->trace != field->type)
        return chunk_fail(&decoder->chunk, decoder->chunk.bytes.items,
                          "the metadata has two types of stack trace");
    if (!entry->resolved[0] && (layout->trace || find_layout(decoder, field->type, layout)))
        entry->resolved[0] = read_trace(layout, entry->value) + 1;
    return entry->resolved[0] - 1;
}

bool traces_resolve(struct chunk_decoder *decoder)
{
    struct digest *digest = decoder->digest;
    struct layout layout = {0};
    table_clear(&decoder->frames);
    table_clear(&decoder->runs);
    for (size_t i = 0; i < digest->tallies.count && job_ok(decoder->chunk.job) && job_ok(&digest->names->job);
         i++) {
        struct tally *tally = &digest->tallies.items[i];
        uint32_t part = digest->contexts.items[tally->context].part;
        if (digest->parts.items[part].wanted)
            tally->stack =
                resolve(decoder, &layout, &decoder->bindings.items[part / STATE_CLASSES], tally->stack_key);
    }
    return job_ok(decoder->chunk.job);
}

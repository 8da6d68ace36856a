#include "formats/jfr/frames.h"

#include "formats/jfr/own.h"

enum { C_FRAME = 16, FRAME_VARINTS = 4, LONGEST_RECENT = 12 };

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

static bool pool_has_kernel(struct frame_reader *reader)
{
    struct record frame = {.type = reader->frame};
    const struct jfr_field *field = reader->type == NO_FIELD ? NULL : &reader->frame->fields[reader->type];
    for (size_t i = 0; field && field->pooled && field->type->pool && i < field->type->pool->entries.count;
         i++) {
        frame.values[reader->type] = field->type->pool->entries.items[i].key;
        if (type_named(record_text(&reader->decoder->chunk, &frame, reader->type)) == PROF_FRAME_KERNEL)
            return true;
    }
    return false;
}

static uint32_t type_of_frame(struct frame_reader *reader, const struct record *frame)
{
    uint32_t type = type_named(record_text(&reader->decoder->chunk, frame, reader->type));
    bool is_c = reader->has_c_frames && type >= PROF_FRAME_NATIVE && type <= PROF_FRAME_KERNEL;
    type = (type | (is_c ? C_FRAME : 0)) & reader->type_mask;
    if (frame->values[reader->type] < QUICK_TYPES)
        reader->types[frame->values[reader->type]] = (uint8_t)(type + 1);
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
void frames_describe(const struct frame_reader *reader, const struct jfr_type *trace)
{
    struct chunk_decoder *decoder = reader->decoder;
    const struct chunk *chunk = &decoder->chunk;
    for (size_t i = 0; i < chunk->types.count; i++) {
        const struct jfr_pool *pool = chunk->types.items[i].pool;
        if (!pool || &chunk->types.items[i] == trace || pool->entries.count > 16 * decoder->frames.count)
            continue;
        table_warm(&pool->entries);
        for (size_t n = 0; n < pool->entries.count; n++)
            prefetch(pool->entries.items[n].value);
    }
    struct record frame = {.type = reader->frame};
    for (size_t i = 0; i < decoder->frames.count && job_ok(&decoder->digest->names->job); i++) {
        const struct frame_key *key = &decoder->frames.items[i];
        bool is_c = key->type & C_FRAME;
        frame.values[reader->method] = key->method;
        struct pool_entry *entry = record_entry(chunk, &frame, reader->method);
        /* The entries of stack traces hold stacks there, and a file can declare that type for methods. */
        if (entry && reader->frame->fields[reader->method].type == trace)
            entry = NULL;
        prof_id function = entry ? entry->resolved[is_c] : 0;
        if (!function)
            function = describe_method(decoder, &frame, reader->method, is_c);
        if (entry)
            entry->resolved[is_c] = function;
        model_frame(decoder->digest->names, (prof_frame){.function = function,
                                                         .line = MAX(key->line, 0),
                                                         .bytecode_index = key->bytecode_index,
                                                         .type = (uint16_t)(key->type & (C_FRAME - 1))});
    }
}

static prof_id decode_frame(struct frame_reader *reader, struct cursor *cursor)
{
    struct chunk_decoder *decoder = reader->decoder;
    const struct chunk *chunk = &decoder->chunk;
    struct record frame;
    record_read(chunk, cursor, reader->frame, &frame);
    uint64_t type_key = frame.values[reader->type];
    struct frame_key key = {
        frame.values[reader->method], (int32_t)record_integer(chunk, &frame, reader->line),
        (int32_t)record_integer(chunk, &frame, reader->bytecode_index),
        type_key < QUICK_TYPES && reader->types[type_key] ? reader->types[type_key] - 1u
                                                          : type_of_frame(reader, &frame)};
    return table_intern(chunk->job, &decoder->frames, &key, sizeof key) + 1;
}

bool frames_begin(struct frame_reader *reader, struct chunk_decoder *decoder, const struct jfr_type *frame)
{
    uint32_t holds = decoder->digest->intake->holds;
    /* About one place for each 256 bytes of the chunk. */
    unsigned bits = MAX(MIN(64 - (unsigned)__builtin_clzll(decoder->chunk.bytes.count), 25), 16) - 8;
    *reader = (struct frame_reader){
        .decoder = decoder,
        .frame = frame,
        .method = field_named(frame, "method"),
        .line = holds & PROF_HOLDS_LINES ? field_named(frame, "lineNumber") : NO_FIELD,
        .bytecode_index =
            holds & PROF_HOLDS_BYTECODE_INDEXES ? field_named(frame, "bytecodeIndex") : NO_FIELD,
        .type = field_named(frame, "type"),
        .recent_shift = 64 - bits,
        .type_mask = holds & PROF_HOLDS_FRAME_TYPES ? UINT32_MAX : C_FRAME,
    };
    reader->has_c_frames = pool_has_kernel(reader);
    table_clear(&decoder->frames);
    decoder->recent_frames.count = 0;
    return vec_extend(decoder->chunk.job, &decoder->recent_frames, (size_t)1 << bits);
}

/* Most frames have been met before, and are known by their bytes without being decoded. */
void frames_read(struct frame_reader *reader, const uint8_t *at, size_t length, prof_id *run)
{
    static const uint8_t ones[32] = {255, 255, 255, 255, 255, 255, 255, 255,
                                     255, 255, 255, 255, 255, 255, 255, 255};
    const struct chunk *chunk = &reader->decoder->chunk;
    struct recent_frame *all = reader->decoder->recent_frames.items, keys[RUN_LENGTH];
    uint16_t starts[1 + 2 * RUN_LENGTH];
    starts[0] = 0;
    size_t found = reader->frame->varints == FRAME_VARINTS
                       ? chunk->scanner.find_fourths(chunk_cursor(chunk, at), length, starts + 1)
                       : 0;
    found = MIN(found, length);
    for (size_t i = 0, shift = reader->recent_shift; i < found; i++) {
        const uint8_t *mask = ones + 16 - MIN(starts[i + 1] - starts[i], 16);
        uint64_t low = load_word(at + starts[i]) & load_word(mask),
                 high = (uint32_t)(load_word(at + starts[i] + 8) & load_word(mask + 8));
        /* For now, `frame` is where to look for it. */
        keys[i] = (struct recent_frame){
            low, (uint32_t)high, (prof_id)((low + high * 0xD6E8FEB86659FD93) * 0x9E3779B97F4A7C15 >> shift)};
        prefetch(&all[keys[i].frame]);
    }
    const uint8_t *next = at;
    for (size_t i = 0; i < length; i++) {
        struct recent_frame *recent = i < found ? &all[keys[i].frame] : NULL;
        if (recent && recent->low == keys[i].low && recent->high == keys[i].high && recent->frame) {
            next = at + starts[i + 1];
            run[length - 1 - i] = recent->frame;
            continue;
        }
        struct cursor cursor = chunk_cursor(chunk, next);
        prof_id frame = run[length - 1 - i] = decode_frame(reader, &cursor);
        next = cursor.at;
        if (recent && next != at + starts[i + 1])
            found = 0;
        else if (recent && starts[i + 1] - starts[i] <= LONGEST_RECENT)
            *recent = (struct recent_frame){keys[i].low, keys[i].high, frame};
    }
}

/* Stack traces, methods, classes and symbols. Each goes into a chunk's pools when it is first used there. */
#include "formats/jfr/write/writer.h"
#include "model/java_names.h"

/* In the order of their keys, which jfrconv takes for granted. */
enum jfr_frame_type { INTERPRETED, JIT, INLINED, NATIVE, CPP, KERNEL, C1 };
static const char *const frame_type_names[] = {"Interpreted", "JIT compiled", "Inlined",    "Native",
                                               "C++",         "Kernel",       "C1 compiled"};

struct encoded_frame {
    uint32_t chunk; /* the last one that has its method */
    uint8_t length, bytes[19];
};

static bool is_c_frame(const prof_profile *profile, const prof_frame *frame)
{
    return frame->type == PROF_FRAME_CPP || frame->type == PROF_FRAME_KERNEL ||
           frame->type == PROF_FRAME_WAKER ||
           (frame->type == PROF_FRAME_NATIVE &&
            !(profile->functions.items[frame->function].flags & PROF_FUNCTION_JAVA));
}

bool pools_init(struct jfr_writer *writer)
{
    const prof_profile *profile = writer->profile;
    for (size_t i = 0; i < profile->frames.count; i++)
        writer->has_c_frames |= is_c_frame(profile, &profile->frames.items[i]);
    writer->frames = mem_new(writer->job, profile->frames.count, sizeof *writer->frames);
    return writer->frames;
}

byte_vec *pools_begin_entry(struct jfr_writer *writer, enum type_id type, uint32_t item, uint64_t key)
{
    struct pool_buffer *pool = &writer->pools[type - FIRST_POOL];
    if (!vec_extend(writer->job, &pool->written, (size_t)item + 1) ||
        pool->written.items[item] == writer->chunk)
        return NULL;
    pool->written.items[item] = writer->chunk;
    pool->count++;
    add_number(writer->job, &pool->bytes, key);
    return &pool->bytes;
}

void pools_begin_chunk(struct jfr_writer *writer)
{
    writer->chunk++;
    for (size_t i = 0; i < POOL_COUNT; i++)
        writer->pools[i].count = writer->pools[i].bytes.count = 0;
    /* Readers take Native for C code where there is Kernel too, and else for a Java method. */
    for (uint32_t type = INTERPRETED; type <= C1; type++) {
        bool needed = writer->has_c_frames || (type != CPP && type != KERNEL);
        byte_vec *bytes = needed ? pools_begin_entry(writer, T_FRAME_TYPE, type, type) : NULL;
        if (bytes)
            add_string(writer->job, bytes, span_of(frame_type_names[type]));
    }
}

static uint32_t pools_symbol(struct jfr_writer *writer, struct span text)
{
    uint32_t key = model_string(writer->text, text) + 1;
    byte_vec *bytes = pools_begin_entry(writer, T_SYMBOL, key, key);
    if (bytes)
        add_string(writer->job, bytes, text);
    return key;
}

uint32_t pools_class(struct jfr_writer *writer, struct span name)
{
    uint32_t key = pools_symbol(writer, name);
    byte_vec *bytes = pools_begin_entry(writer, T_CLASS, key, key);
    const uint64_t values[] = {0, key, 0, 0};
    for (size_t i = 0; bytes && i < COUNT_OF(values); i++)
        add_number(writer->job, bytes, values[i]);
    return key;
}

/* Readers join class and method with a dot, so any name can be split at its last one. */
static size_t class_length(struct span name, uint32_t flags)
{
    bool splits = name.text[0] != '[' && ((flags & PROF_FUNCTION_JAVA) || !strpbrk(name.text, " :;()"));
    return splits ? java_class_length(name) : 0;
}

static uint32_t pools_method(struct jfr_writer *writer, prof_id frame_id, bool is_c)
{
    const prof_profile *profile = writer->profile;
    const prof_frame *frame = &profile->frames.items[frame_id];
    const prof_function *function = &profile->functions.items[frame->function];
    uint32_t key =
        2 * (function->name ? frame->function : (uint32_t)profile->functions.count + frame_id) + is_c;
    byte_vec *bytes = pools_begin_entry(writer, T_METHOD, key, key);
    if (!bytes)
        return key;
    char buffer[FRAME_NAME_SIZE];
    struct span name = model_frame_name(profile, frame, buffer),
                signature = model_text(profile, function->signature);
    size_t split = is_c ? 0 : class_length(name, function->flags);
    uint64_t values[5] = {0};
    values[0] =
        pools_class(writer, is_c ? model_text(profile, function->library) : (struct span){name.text, split});
    values[1] = pools_symbol(writer, span_from(name, split + (split > 0)));
    values[2] = pools_symbol(
        writer, span_starts(signature, "(") && span_has(signature, ")") ? signature : span_of(NO_DESCRIPTOR));
    values[4] = (function->flags & PROF_FUNCTION_HIDDEN) != 0;
    for (size_t i = 0; i < COUNT_OF(values); i++)
        add_number(writer->job, bytes, values[i]);
    return key;
}

static void encode_frame(struct jfr_writer *writer, prof_id id)
{
    static const uint8_t types[] = {[PROF_FRAME_UNKNOWN] = JIT,   [PROF_FRAME_INTERPRETED] = INTERPRETED,
                                    [PROF_FRAME_JIT] = JIT,       [PROF_FRAME_INLINED] = INLINED,
                                    [PROF_FRAME_NATIVE] = NATIVE, [PROF_FRAME_CPP] = CPP,
                                    [PROF_FRAME_KERNEL] = KERNEL, [PROF_FRAME_C1] = C1,
                                    [PROF_FRAME_WAKER] = KERNEL};
    const prof_frame *frame = &writer->profile->frames.items[id];
    bool is_c = is_c_frame(writer->profile, frame);
    uint8_t type = types[frame->type];
    if (type == NATIVE && !is_c && writer->has_c_frames)
        type = INTERPRETED;
    if (frame->type == PROF_FRAME_UNKNOWN && (frame->flags & PROF_FRAME_IN_CALLER))
        type = INLINED;
    struct encoded_frame *encoded = &writer->frames[id];
    uint8_t *out = put_jfr_varint(encoded->bytes, pools_method(writer, id, is_c));
    out = put_jfr_varint(out, frame->line > 0 && frame->line <= INT32_MAX ? (uint64_t)frame->line : 0);
    out = put_jfr_varint(out, (uint32_t)frame->bytecode_index);
    *out++ = type;
    encoded->length = (uint8_t)(out - encoded->bytes);
    encoded->chunk = writer->chunk;
}

uint64_t pools_stack(struct jfr_writer *writer, prof_id stack)
{
    struct job *job = writer->job;
    const struct stacks *stacks = &writer->profile->stacks;
    byte_vec *bytes = stack == STACK_EMPTY ? NULL : pools_begin_entry(writer, T_STACK_TRACE, stack, stack);
    if (!bytes || !stack_get_frames(job, stacks, stack, &writer->stack))
        return stack;
    add_number(job, bytes, stack_is_truncated(stacks, stack));
    add_number(job, bytes, writer->stack.count);
    if (!vec_reserve(job, bytes, (writer->stack.count + 1) * sizeof writer->frames->bytes))
        return stack;
    uint8_t *out = bytes->items + bytes->count;
    for (size_t i = writer->stack.count; i-- > 0;) {
        const struct encoded_frame *frame = &writer->frames[writer->stack.items[i]];
        if (frame->chunk != writer->chunk)
            encode_frame(writer, writer->stack.items[i]);
        memcpy(out, frame->bytes, sizeof frame->bytes);
        out += frame->length;
    }
    bytes->count = (size_t)(out - bytes->items);
    return stack;
}

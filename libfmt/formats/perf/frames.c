/* From perf's symbols and objects to the model's frames. */
#include <stdio.h>

#include "formats/common/java.h"
#include "formats/perf/perf.h"

#define UNKNOWN "[unknown]"
#define KERNEL_SPACE 0xffff000000000000

/* Modules are in brackets, and so are these parts of a process. */
static bool is_kernel_module(struct span object)
{
    return span_starts(object, "[") && span_ends(object, "]") && !span_has(object, " ") &&
           !span_has(object, ":") && !span_starts(object, "[vdso") &&
           !list_has("[unknown],[vsyscall],[heap],[stack],[anon],[vectors],[sigpage],[uprobes]", object);
}

static prof_frame_type frame_type(const struct perf_frame *frame, struct span file)
{
    if (span_is(file, "inlined"))
        return PROF_FRAME_INLINED;
    if ((span_starts(file, "perf-") && span_ends(file, ".map")) || span_starts(file, "jitted-") ||
        span_starts(file, "[JIT]"))
        return PROF_FRAME_JIT;
    if (is_kernel_module(file) || span_starts(file, "vmlinux") || span_ends(file, ".ko") ||
        span_has(file, ".ko.") ||
        (frame->address >= KERNEL_SPACE && !span_is(frame->symbol, UNKNOWN) && !span_is(file, "[vsyscall]")))
        return PROF_FRAME_KERNEL;
    return span_has(frame->symbol, "::") ? PROF_FRAME_CPP : PROF_FRAME_NATIVE;
}

/* A JVM agent's "Ljava/io/PrintStream;::print" becomes "java/io/PrintStream.print". */
static prof_function jit_function(prof_profile *profile, struct span symbol)
{
    size_t end = 0;
    while (end < symbol.length && !strchr(";: ", symbol.text[end]))
        end++;
    struct span class = {symbol.text, end}, method = span_from(symbol, end);
    if (!span_skip(&class, "L") || !(span_skip(&method, ";") || span_has(class, "/")))
        return (prof_function){.name = model_string(profile, symbol)};
    if (!span_skip(&method, "::") && !span_skip(&method, "."))
        return (prof_function){.name = model_string(profile, span_from(symbol, 1))};
    byte_vec name = {0};
    bytes_add(&profile->job, &name, class);
    bytes_add(&profile->job, &name, span_of("."));
    bytes_add(&profile->job, &name, method);
    prof_function function = {.name = model_string(profile, span_of_bytes(&name)),
                              .flags = PROF_FUNCTION_JAVA};
    vec_free(&name);
    return function;
}

/* A JVM agent lists the methods that were inlined at an address, as in "La;::f->Lb;::g". */
static void add_jit_frames(prof_profile *profile, struct span symbol, prof_frame frame, id_vec *frames)
{
    size_t first = frames->count;
    for (bool more = true; more && job_ok(&profile->job); frame.type = PROF_FRAME_INLINED) {
        const char *arrow = span_starts(symbol, "L") ? memmem(symbol.text, symbol.length, "->L", 3) : NULL;
        struct span name = arrow ? span_to(symbol, arrow) : symbol;
        frame.function = model_function(profile, jit_function(profile, name));
        vec_push(&profile->job, frames, model_frame(profile, frame));
        more = arrow != NULL;
        symbol = span_from(symbol, more ? name.length + 2 : 0);
    }
    if (frames->count > first)
        reverse_ids(frames->items + first, frames->count - first);
}

/* Android's Java code, compiled or not. Native code within an apk goes by a name that ends in .so. */
static bool is_android_java(struct span file)
{
    return span_is(file, "[JIT app cache]") || span_is(file, "[JIT cache]") ||
           (span_has(file, ".") && list_has("apk,jar,dex,odex,vdex,oat", span_after_last(file, '.')));
}

/* Code without a symbol goes by its object, so that its samples add up. */
static prof_id unknown_name(prof_profile *profile, struct span file, prof_frame_type type)
{
    char name[256];
    if (span_starts(file, "["))
        return model_string(profile, file);
    snprintf(name, sizeof name, "[%.*s]", SPAN_ARGS(file));
    return model_cstring(profile, file.length && type != PROF_FRAME_INLINED ? name : UNKNOWN);
}

static bool has_symbol(const struct perf_frame *from)
{
    return from->symbol.length && !span_is(from->symbol, UNKNOWN);
}

static bool has_object(struct span file)
{
    return file.length && !span_is(file, "inlined") && !span_is(file, UNKNOWN);
}

/* All of a frame but its function. */
static prof_frame place_of(prof_profile *profile, const struct perf_frame *from)
{
    struct span file = span_after_last(from->object, '/');
    prof_frame frame = {.address = from->address, .type = (uint16_t)frame_type(from, file)};
    if (has_object(file) && (profile->intake.holds & PROF_HOLDS_ADDRESSES))
        frame.mapping = model_mapping(profile, (prof_mapping){.file = model_string(profile, from->object),
                                                              .flags = PROF_MAPPING_HAS_FUNCTIONS});
    return frame;
}

prof_frame perf_frame_of(prof_profile *profile, const struct perf_frame *from)
{
    struct span file = span_after_last(from->object, '/');
    prof_frame frame = place_of(profile, from);
    if (!from->symbol.length && !file.length)
        return frame;
    prof_function function = {.name = has_symbol(from) ? model_string(profile, from->symbol)
                                                       : unknown_name(profile, file, frame.type)};
    function.library = has_symbol(from) && has_object(file) ? model_string(profile, file) : 0;
    if (has_symbol(from) && (from->is_java || is_android_java(file)))
        function.flags = java_flags(from->symbol, PROF_FRAME_JIT);
    frame.function = model_function(profile, function);
    return frame;
}

void perf_add_frames(prof_profile *profile, const struct perf_frame *from, id_vec *frames)
{
    if (has_symbol(from) && frame_type(from, span_after_last(from->object, '/')) == PROF_FRAME_JIT)
        add_jit_frames(profile, from->symbol, place_of(profile, from), frames);
    else
        vec_push(&profile->job, frames, model_frame(profile, perf_frame_of(profile, from)));
}

prof_id perf_frame_at_source(prof_profile *profile, prof_id id, const struct perf_source *source)
{
    prof_frame frame = profile->frames.items[id];
    if (frame.function && source->file.length) {
        prof_function function = profile->functions.items[frame.function];
        function.file = model_string(profile, source->file);
        frame.function = model_function(profile, function);
        frame.line = source->line;
    }
    frame.type = source->inlined ? PROF_FRAME_INLINED : frame.type;
    return model_frame(profile, frame);
}

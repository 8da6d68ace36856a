#include "formats/common/java.h"

#include "model/java_names.h"

prof_id java_function(prof_profile *profile, prof_function function)
{
    function.flags = PROF_FUNCTION_JAVA | PROF_FUNCTION_DOTTED;
    return model_function(profile, function);
}

prof_id java_frame(prof_profile *profile, struct span name, int64_t line)
{
    prof_id function = java_function(profile, (prof_function){.name = model_string(profile, name)});
    prof_frame_type type = line == JAVA_NATIVE_LINE ? PROF_FRAME_NATIVE : PROF_FRAME_UNKNOWN;
    return model_frame(profile, (prof_frame){.function = function, .line = MAX(line, 0), .type = type});
}

uint32_t java_flags(struct span name, prof_frame_type type)
{
    bool is_compiled = type == PROF_FRAME_INTERPRETED || type == PROF_FRAME_JIT || type == PROF_FRAME_C1;
    if (!is_compiled && type != PROF_FRAME_INLINED)
        return 0;
    struct span method, class_name;
    span_take(&name, '(', &method);
    class_name = (struct span){method.text, java_class_length(method)};
    /* perf gives other runtimes' compiled code the same type, under names such as "JS:*f /app/a.js:1:2". */
    if (!class_name.length || span_has(method, " ") || span_has(method, ":") || span_starts(method, "/"))
        return 0;
    size_t package = java_package_length(class_name);
    bool has_slashes = package && class_name.text[package - 1] == '/';
    if (!is_compiled && !has_slashes)
        return 0;
    return PROF_FUNCTION_JAVA | (package && !has_slashes ? PROF_FUNCTION_DOTTED : 0);
}

void java_read_place(prof_profile *profile, struct span place, prof_function *function, prof_frame *frame)
{
    struct span file;
    if (span_is(place, "Native Method")) {
        frame->type = PROF_FRAME_NATIVE;
        return;
    }
    if (span_take(&place, ':', &file) && !span_to_count(place, &frame->line))
        frame->line = 0;
    function->file = span_is(file, "Unknown Source") ? 0 : model_string(profile, file);
}

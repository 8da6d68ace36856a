#include "formats/common/java.h"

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

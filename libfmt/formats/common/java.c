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

bool span_take(struct span *text, char separator, struct span *field)
{
    const char *found = memchr(text->text, separator, text->length);
    *field = (struct span){text->text, found ? (size_t)(found - text->text) : text->length};
    *text = span_from(*text, field->length + (found != NULL));
    return found != NULL;
}

bool span_to_count(struct span text, int64_t *count)
{
    return span_to_integer(span_trim(text), count) && *count >= 0;
}

struct span first_line(const uint8_t *head, size_t length)
{
    struct span text = span_trim((struct span){(const char *)head, length}), line;
    span_take(&text, '\n', &line);
    return span_trim(line);
}

bool line_is_cut(const prof_source *source, struct span line)
{
    return source->ended && (const uint8_t *)line.text + line.length == source->end;
}

void report_unfinished(prof_source *source, prof_profile *profile, const prof_options *options,
                       const char *what)
{
    if (options->strict)
        job_fail_at(source->job, PROF_ERR_TRUNCATED, source_offset(source), "%s", what);
    else if (job_ok(source->job))
        model_report_loss(profile, "%s", what);
}

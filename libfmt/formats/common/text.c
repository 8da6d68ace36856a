#include "formats/common/text.h"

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

void check_line_ends(prof_source *source)
{
    struct span head = span_trim(source_peek(source, 4096));
    if (span_has(head, "\r") && !span_has(head, "\n"))
        job_fail_line(source->job, PROF_ERR_CORRUPT, 1, "lines must end with LF or CRLF, not with CR alone");
}

/* Formats that this build lacks keep their names, so that asking for one says why it cannot be had. */
#include "formats/absent_formats.h"
#include "formats/bids.h"

#define LACKS(what) "this build lacks " what ", which needs the feature json (with yajl) or xml (with expat)"

#define ABSENT(id, format_name)                                                                              \
    const prof_format format_absent_##id = {.name = (format_name),                                           \
                                            .refusal = LACKS("the format " format_name)};
ABSENT_FORMATS

/* The real probes are not built, so this one takes any JSON object that nothing else does. */
static unsigned probe_json(const uint8_t *head, size_t length, bool whole)
{
    struct span text = span_trim((struct span){(const char *)head, length});
    return span_starts(text, "{") && span_starts(span_trim(span_from(text, 1)), "\"") ? 1 : 0;
}

const prof_format format_unread_json = {
    .name = "unread-json",
    .probe = probe_json,
    .refusal =
        "JSON, and this build lacks the feature json (with yajl), which reads speedscope, v8 and others",
};

static prof_status refuse_speedscope(prof_sink *sink, const prof_profile *profile,
                                     const prof_options *options)
{
    return prof_sink_fail(sink, PROF_ERR_UNSUPPORTED, LACKS("the format speedscope"));
}

/* This keeps the suffix, or such a file would get the report's JSON. */
const prof_format format_unwritten_speedscope = {
    .name = "speedscope",
    .suffixes = "speedscope.json",
    .write = refuse_speedscope,
    .refusal = LACKS("the format speedscope"),
};

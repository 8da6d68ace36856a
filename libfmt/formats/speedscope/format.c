#include "formats/speedscope/speedscope.h"
#include "io/json.h"

static unsigned probe_speedscope(const uint8_t *head, size_t length, bool whole)
{
    struct span text = {(const char *)head, length};
    if (json_has_key(head, length, "$schema") && span_has(text, "speedscope.app"))
        return BID_STRUCTURE;
    /* Either list can be longer than what a probe sees. */
    bool frames = json_has_key(head, length, "shared") && span_has(text, "\"frames\"");
    bool profiles =
        json_has_key(head, length, "profiles") &&
        (span_has(text, "\"samples\"") || span_has(text, "\"events\"") || span_has(text, "\"weights\""));
    return (whole ? frames && profiles : frames || profiles) ? BID_STRUCTURE - 1 : 0;
}

const prof_format format_speedscope = {
    .name = "speedscope",
    .description = "speedscope's JSON",
    .suffixes = "speedscope.json",
    .labels = LABEL_THREAD,
    .holds = PROF_HOLDS_LINES | PROF_HOLDS_TIMES,
    .flags = PROF_FORMAT_FOR_PEOPLE,
    .probe = probe_speedscope,
    .read = speedscope_read,
    .write = speedscope_write,
};

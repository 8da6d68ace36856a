#include "formats/perf/perf.h"

/* perf's own warnings can come before the first record. */
enum { LINES_PROBED = 16 };

static unsigned probe_script(const uint8_t *head, size_t length, bool whole)
{
    struct span rest = {(const char *)head, length}, line;
    if (span_starts(rest, "# ========") && span_has(rest, "# captured on"))
        return BID_STRUCTURE;
    bool after_header = false;
    for (size_t seen = 0; rest.length && seen < LINES_PROBED;) {
        struct perf_header header;
        struct perf_frame frame;
        span_take(&rest, '\n', &line);
        if (span_starts(line, "#") || !span_trim(line).length)
            continue;
        seen++;
        if (after_header && perf_parse_frame(line, &frame) && (frame.object.length || line.text[0] == '\t'))
            return BID_STRUCTURE - 1;
        after_header = perf_parse_header(line, &header);
        if (after_header && header.thread != ABSENT &&
            (header.frame.length || (header.time != ABSENT && (header.event.length || header.sideband))))
            return BID_STRUCTURE - 1;
    }
    return 0;
}

const prof_format format_perf = {
    .name = "perf",
    .description = "the text that perf script prints",
    .flags = PROF_FORMAT_APPENDED,
    .probe = probe_script,
    .read = perf_read,
};

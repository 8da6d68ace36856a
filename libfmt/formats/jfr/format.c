#include "formats/jfr/jfr.h"
#include "jfr/copy.h"

static unsigned probe(const uint8_t *head, size_t length, bool whole)
{
    return length >= sizeof JFR_MAGIC && memcmp(head, JFR_MAGIC, sizeof JFR_MAGIC) == 0 ? BID_MAGIC : 0;
}

/* A recording cannot be made again, so only a file of which we wrote every chunk may go. */
static bool replaceable(prof_source *source)
{
    for (struct span head; (head = source_peek(source, JFR_MARK_WITHIN)).length;) {
        struct jfr_header header;
        head.length = MIN(head.length, JFR_MARK_WITHIN);
        if (jfr_parse_header(head, &header) || !header.major ||
            !(span_has(head, JFR_WRITTEN_BY) || jfr_copy_origin(head).is_copy))
            return false;
        source_skip(source, header.size);
    }
    return true;
}

const prof_format format_jfr = {
    .name = "jfr",
    .description = "Java Flight Recorder, from the JDK or async-profiler",
    .suffixes = "jfr",
    .holds = PROF_HOLDS_ALL & ~PROF_HOLDS_ADDRESSES,
    .flags = PROF_FORMAT_BINARY | PROF_FORMAT_ARCHIVE | PROF_FORMAT_CHUNKED,
    .probe = probe,
    .read = jfr_read,
    .write = jfr_write,
    .replaceable = replaceable,
};

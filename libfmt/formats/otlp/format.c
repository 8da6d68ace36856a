#include "formats/common/text.h"
#include "formats/otlp/otlp.h"

const char *const otlp_mapping_keys[4] = {"pprof.mapping.has_functions", "pprof.mapping.has_filenames",
                                          "pprof.mapping.has_line_numbers",
                                          "pprof.mapping.has_inline_frames"};

bool otlp_parse_hex(struct span text, uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < text.length && text.length == 2 * size; i++) {
        int digit = hex_digit(text.text[i]);
        if (digit < 0)
            return false;
        bytes[i / 2] = (uint8_t)((i % 2 ? bytes[i / 2] << 4 : 0) | digit);
    }
    return text.length == 2 * size;
}

const prof_format format_otlp = {
    .name = "otlp",
    .description = "OpenTelemetry profiles",
    .suffixes = "otlp",
    .labels = LABEL_TRACE_ID "," LABEL_SPAN_ID,
    .holds = PROF_HOLDS_KINDS | PROF_HOLDS_TIMES | PROF_HOLDS_LABELS | PROF_HOLDS_NEGATIVES |
             PROF_HOLDS_LINES | PROF_HOLDS_ADDRESSES,
    .flags = PROF_FORMAT_BINARY | PROF_FORMAT_APPENDED,
    .probe = otlp_probe,
    .read = otlp_read,
    .write = otlp_write,
};

/* For the rare file whose age cannot be told. */
const prof_format format_otlp_old = {
    .name = "otlp-1.9",
    .read = otlp_read_old,
};

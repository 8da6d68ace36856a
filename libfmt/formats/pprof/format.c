#include "formats/pprof/pprof.h"

const prof_format format_pprof = {
    .name = "pprof",
    .description = "pprof protobuf",
    .suffixes = "pprof,pb",
    .holds =
        PROF_HOLDS_KINDS | PROF_HOLDS_LABELS | PROF_HOLDS_NEGATIVES | PROF_HOLDS_LINES | PROF_HOLDS_ADDRESSES,
    .flags = PROF_FORMAT_BINARY,
    .probe = pprof_probe,
    .read = pprof_read,
    .write = pprof_write,
};

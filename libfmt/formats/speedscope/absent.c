#include "formats/bids.h"

/* In a build without JSON this keeps the suffix, or such a file would get the report's JSON. */
const prof_format format_absent_speedscope = {
    .name = "speedscope", .suffixes = "speedscope.json", .flags = PROF_FORMAT_CONVERTED};

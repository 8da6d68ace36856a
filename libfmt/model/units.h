/* The units that pprof knows. */
#ifndef MODEL_UNITS_H
#define MODEL_UNITS_H

#include "core/text.h"

enum dimension { UNIT_OTHER, UNIT_TIME, UNIT_SIZE };

struct unit {
    enum dimension dimension;
    int64_t size; /* in nanoseconds or bytes; 1 for any other unit */
};

struct unit unit_parse(struct span name);
/* The nanoseconds in "ms", "min" and such, as people and Java's tools write a length of time. 0 if unknown.
 */
int64_t nanos_in_unit(struct span symbol);

enum { HUMAN_SIZE = 32 };
/* For people: "1.25 s", "340 MiB", or a number with commas. `value` is in `unit`. */
const char *unit_format(char out[HUMAN_SIZE], double value, struct unit unit);

#endif

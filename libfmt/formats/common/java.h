/* What readers of text that names Java methods share. */
#ifndef FORMATS_COMMON_JAVA_H
#define FORMATS_COMMON_JAVA_H

#include "formats/common/text.h"

/* The line that Java gives a native method. */
enum { JAVA_NATIVE_LINE = -2 };

/* Adds a function whose name has a dotted package, as in "java.util.HashMap.get". */
prof_id java_function(prof_profile *profile, prof_function function);
/* `line` is negative if unknown. */
prof_id java_frame(prof_profile *profile, struct span name, int64_t line);
/* Reads what a stack trace has in parentheses: "Map.java:12", "Native Method" or "Unknown Source". */
void java_read_place(prof_profile *profile, struct span place, prof_function *function, prof_frame *frame);
/*
 * The flags of a function that is known only by its name and a frame's type, as in async-profiler's text.
 * An inlined frame may be C, or an allocated class, so its name must have a package with slashes.
 */
uint32_t java_flags(struct span name, prof_frame_type type);

#endif

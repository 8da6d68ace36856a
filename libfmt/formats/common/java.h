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

#endif

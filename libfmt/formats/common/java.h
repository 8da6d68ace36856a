/* What readers of text that names Java methods share. */
#ifndef FORMATS_COMMON_JAVA_H
#define FORMATS_COMMON_JAVA_H

#include "formats/table.h"
#include "model/model.h"

/* The line that Java gives a native method. */
enum { JAVA_NATIVE_LINE = -2 };

/* Adds a function whose name has a dotted package, as in "java.util.HashMap.get". */
prof_id java_function(prof_profile *profile, prof_function function);
/* `line` is negative if unknown. */
prof_id java_frame(prof_profile *profile, struct span name, int64_t line);

/* Takes the text before `separator` off `text`, and the separator; or all of it, and returns false. */
bool span_take(struct span *text, char separator, struct span *field);
/* A decimal number that is not negative, with any white space around it. */
bool span_to_count(struct span text, int64_t *count);
/* For a probe: the first line that is not blank, trimmed. */
struct span first_line(const uint8_t *head, size_t length);
/* Whether the input ends within the line that was read last. */
bool line_is_cut(const prof_source *source, struct span line);
/* An input that ends early is an error under --strict, and otherwise a loss to report. */
void report_unfinished(prof_source *source, prof_profile *profile, const prof_options *options,
                       const char *what);

#endif

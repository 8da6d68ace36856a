/* The formats of a context: the built-in ones, then those that the program added. */
#ifndef FORMATS_TABLE_H
#define FORMATS_TABLE_H

#include "io/sink.h"
#include "io/source.h"

/* How sure a probe is. */
enum { BID_GUESS = 10, BID_STRUCTURE = 50, BID_MAGIC = 100 };

/* The format with the best bid for the source's first bytes, or NULL. Consumes nothing. */
const prof_format *format_detect(prof_source *source);
/* By a format's name or a file's, either of which may end in .gz or .zst. NULL if there is none. */
const prof_format *format_by_name(const prof_context *context, const char *name, enum packing *packing);
/* Lists the formats that are written, or those that are read, for a message. */
void format_list(const prof_context *context, bool written, char *list, size_t size);

#endif

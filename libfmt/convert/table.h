/* The formats of a context: the built-in ones, then those that the program added. */
#ifndef CONVERT_TABLE_H
#define CONVERT_TABLE_H

#include "formats/bids.h"

/* Gives the job's context its copies of the built-in formats, each with its `size`. */
bool formats_add_built_in(struct job *job);
/* The format with the best bid for the source's first bytes, or NULL. Consumes nothing. */
const prof_format *format_detect(prof_source *source);
/* By a format's name or a file's, either of which may end in .gz or .zst. NULL if there is none. */
const prof_format *format_by_name(const prof_context *context, const char *name, enum packing *packing);
/* Lists the formats that are written, or those that are read, for a message. */
void format_list(const prof_context *context, bool written, char *list, size_t size);

#endif

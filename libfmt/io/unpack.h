#ifndef IO_UNPACK_H
#define IO_UNPACK_H

#include "io/source.h"

/* The decoder that a file's first bytes, or a source's next ones, call for, or NULL. */
const struct decoder *unpack_decoder_for_head(struct span head);
const struct decoder *unpack_decoder_for(prof_source *source);

/* For decoders. `name` is the decoder's. Both return false. */
bool unpack_fail_cut(prof_source *from, const char *name);
bool unpack_fail_damaged(prof_source *from, const char *name, const char *cause);

#endif

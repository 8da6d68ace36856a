#ifndef IO_UNPACK_H
#define IO_UNPACK_H

#include "io/source.h"

/* The decoder that the source's next bytes call for, or NULL. */
const struct decoder *unpack_decoder_for(prof_source *source);

/* For decoders. `name` is the decoder's. Both return false. */
bool unpack_fail_cut(prof_source *from, const char *name);
bool unpack_fail_damaged(prof_source *from, const char *name, const char *cause);

#endif

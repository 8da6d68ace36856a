#ifndef IO_UNPACK_H
#define IO_UNPACK_H

#include "io/source.h"

/* The decoder that these first bytes call for, or NULL. */
const struct decoder *decoder_for(struct span head);

#endif

/* The one file in a zip archive, as a decoder whose state is a pointer to struct unzip. */
#ifndef IO_UNZIP_H
#define IO_UNZIP_H

#include "io/source.h"

struct unzip;

size_t unzip_decode(prof_source *from, void *state, uint8_t *out, size_t size);
void unzip_release(void *state);

#endif

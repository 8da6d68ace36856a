#ifndef IO_JSON_STRING_H
#define IO_JSON_STRING_H

#include "io/sink.h"

/* Writes text in quotes. Control characters of both ranges are escaped, since this may go to a terminal. */
void sink_json_string(prof_sink *sink, struct span text);

#endif

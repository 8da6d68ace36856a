/*
 * Stack traces, which are most of a recording. Their frames are stored leaf first, so traces with a common
 * root end in the same bytes. Those are recognised by a hash, and only the runs that are new get decoded.
 */
#ifndef FORMATS_JFR_RUNS_H
#define FORMATS_JFR_RUNS_H

#include "formats/jfr/decoder.h"

/*
 * Gives a stack to each trace that is marked in the decoder's `trace_stacks`, and notes the bytes of each new
 * run. `frames` is the index of that field of a trace.
 */
void runs_find(struct chunk_decoder *decoder, const struct jfr_type *trace, size_t frames);

#endif

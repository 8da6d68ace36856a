/* Cuts the stream into blocks of whole records. Another thread takes those in, while this one unpacks more.
 */
#ifndef FORMATS_PPROF_BLOCKS_H
#define FORMATS_PPROF_BLOCKS_H

#include "io/source.h"

enum stream_end { WHOLE, CUT_SHORT, NOT_A_FIELD };

/* Gets the blocks one at a time and in order, until it fails `job`, which differs from call to call. */
typedef void pprof_block_fn(void *user, struct job *job, struct span records, uint64_t offset);

/* Leaves the source after the last whole record, and says what follows it. */
enum stream_end pprof_each_block(prof_source *source, pprof_block_fn *take, void *user);

#endif

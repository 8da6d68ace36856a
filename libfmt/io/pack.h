/* Compresses an output's blocks side by side, into one gzip member or a run of zstd frames. */
#ifndef IO_PACK_H
#define IO_PACK_H

#include "io/sink.h"

struct packer *packer_new(struct target *target, enum packing packing);
/* Takes the block's memory, and leaves other memory or none in its place. */
void packer_add(struct packer *packer, byte_vec *block, bool last);
/* Not for PACK_NONE. Returns once all of them are written. */
void packer_add_pieces(struct packer *packer, const struct item_list *pieces);
/* Writes what is still under way. Takes NULL. */
void packer_free(struct packer *packer);

#endif

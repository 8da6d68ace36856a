/* An output as a stream of bytes, compressed on the way if asked. After a failure, writes do nothing. */
#ifndef IO_SINK_H
#define IO_SINK_H

#include "core/text.h"
#include "io/target.h"

enum packing { PACK_NONE, PACK_GZIP, PACK_ZSTD };

struct prof_sink {
    struct job *job;
    byte_vec block;
    enum packing packing;
    struct packer *packer; /* NULL if blocks go straight to the target */
    struct target target;
    bool for_terminal;
    byte_vec unfinished_line;
    size_t kind; /* with `role`, the column that was chosen for the writer */
    prof_column_role role;
};

/* Call sink_close afterwards, whatever this returns. */
bool sink_open(prof_sink *sink, struct job *job, prof_output output, enum packing packing, bool replace);
/* If the output is a terminal, it gets U+FFFD for control characters, so that no name can drive it. */
void sink_guard_terminal(prof_sink *sink);
/* Completes the output if the job is sound, and discards it otherwise. */
void sink_close(prof_sink *sink);

uint8_t *sink_make_room(prof_sink *sink, size_t length);

/* Room for up to `length` bytes, to be followed by sink_commit. NULL on failure. */
static inline uint8_t *sink_reserve(prof_sink *sink, size_t length)
{
    if (length < sink->block.capacity - sink->block.count)
        return sink->block.items + sink->block.count;
    return sink_make_room(sink, length);
}

static inline void sink_commit(prof_sink *sink, const uint8_t *end)
{
    sink->block.count = (size_t)(end - sink->block.items);
}

void sink_write(prof_sink *sink, const void *data, size_t length);
void sink_printf(prof_sink *sink, const char *format, ...) PRINTF_LIKE(2);

/* A long list of items, which can be turned into bytes a piece at a time, in any order and on any thread. */
struct item_list {
    size_t items, items_in_piece;
    /* Appends the items from `first` up to `end`. It may only read `user`. */
    void (*encode)(void *user, size_t first, size_t end, byte_vec *bytes, struct job *job);
    void *user;
};

/* The thread that encodes a piece also compresses it, while it is still in the cache. */
void sink_write_pieces(prof_sink *sink, struct item_list pieces);

static inline void encode_piece_at(const struct item_list *pieces, size_t first, byte_vec *bytes,
                                   struct job *job)
{
    bytes->count = 0;
    pieces->encode(pieces->user, first, MIN(first + pieces->items_in_piece, pieces->items), bytes, job);
}

static inline void sink_text(prof_sink *sink, struct span text)
{
    if (text.length && text.length < sink->block.capacity - sink->block.count)
        sink_commit(sink, mempcpy(sink->block.items + sink->block.count, text.text, text.length));
    else
        sink_write(sink, text.text, text.length);
}

#endif

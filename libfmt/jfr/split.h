/*
 * Splits an input into chunks, and tells an unfinished tail from damage.
 *
 *     for (struct jfr_header header; splitter_find(&splitter, &header);)
 *         if (splitter_read(&splitter, &header, &chunk))
 *             use(&chunk);
 */
#ifndef JFR_SPLIT_H
#define JFR_SPLIT_H

#include "io/source.h"
#include "jfr/chunk.h"

/* The caller sets the first six members, and zeroes the rest. It fails through the source's job. */
struct splitter {
    prof_source *source;
    bool strict;  /* an unfinished tail is an error */
    bool salvage; /* damage is stepped over */
    /* Finishes the chunks that are still being worked on, so that their errors come first. May be NULL. */
    void (*catch_up)(void *user);
    /* Is told of each stretch of bytes that is left out. */
    void (*report_loss)(void *user, const char *message);
    void *user;

    uint64_t good_chunks;
    uint64_t searched; /* bytes of damaged chunks that were searched for good ones */
};

/* Moves on to the next chunk's header. Returns false at the end, or after a failure. */
bool splitter_find(struct splitter *splitter, struct jfr_header *header);
/* Reads the chunk that was found. Returns false if the input ends within it, which has then been dealt with.
 */
bool splitter_read(struct splitter *splitter, const struct jfr_header *header, struct chunk *chunk);
/*
 * The same in two steps, for a source that can seek: the first moves past the chunk, and the second reads it
 * later, on the threads of any job.
 */
bool splitter_pass(struct splitter *splitter, const struct jfr_header *header, struct chunk *chunk);
bool chunk_fetch(struct chunk *chunk, const prof_source *source, struct job *job);
/* When salvaging: the chunk that was read last has turned out to be damaged, at this offset in the input. */
void splitter_reject(struct splitter *splitter, const struct chunk *chunk, int64_t damage_offset);

#endif

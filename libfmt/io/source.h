/* An input as a stream of unpacked bytes, with a window to look ahead in. */
#ifndef IO_SOURCE_H
#define IO_SOURCE_H

#include "core/text.h"

#define UNKNOWN_SIZE UINT64_MAX

/* Turns the bytes of one source into those of another. */
struct decoder {
    const char *name;
    bool (*recognises)(struct span head);
    size_t state_size;
    /* Returns the number of bytes made: 0 only at the end, or after failing the job. A failure may make some.
     */
    size_t (*decode)(prof_source *from, void *state, uint8_t *out, size_t size);
    /* Takes a state that decode may never have seen. May be NULL. */
    void (*release)(void *state);
    bool is_archive;
};

struct prof_source {
    struct job *job;
    const uint8_t *at, *end; /* the window: bytes fetched and not yet consumed */
    uint64_t fetched;        /* the offset of `end` */
    uint64_t size;           /* of all the bytes, or UNKNOWN_SIZE */
    uint64_t line;           /* the number of the line last returned */
    bool ended;
    bool salvage; /* damage to the compression ends the bytes with a warning, */
    bool cut;     /* and this says that it did */
    byte_vec buffer;
    struct fingerprint *fingerprint; /* NULL unless the bytes are being hashed */

    prof_input input;    /* where the bytes come from: this, or `decoder` reading `inner` */
    uint64_t file_start; /* where in its file the input began */
    const struct decoder *decoder;
    void *state;
    prof_source *inner;
};

/* Compression is unpacked, UTF-16 becomes UTF-8, and a byte order mark is dropped. NULL on failure. */
prof_source *source_open(struct job *job, prof_input input, bool salvage);
/* Gives the bytes as they are. */
prof_source *source_open_as_it_is(struct job *job, prof_input input);
void source_close(prof_source *source);

/* An input that takes more to open than a path does. It is the first field of a struct that says what. */
struct source_opener {
    prof_source *(*open)(struct source_opener *opener, struct job *job, bool salvage);
};

/* An input for which source_open calls the opener. */
prof_input source_input_by(struct source_opener *opener, const char *name);

/* A source that is opened before its turn, to see whether it is an archive. Its failures wait in `job`. */
struct opened_source {
    struct source_opener opener; /* gives this source, or its failure, once */
    struct job job;
    prof_source *source;
};

/* Like source_open, but stops unpacking at an archive. Returns whether it did. */
bool source_open_ahead(struct opened_source *opened, const struct job *parent, prof_input input,
                       bool salvage);
/* Also takes one that is zeroed, or that its opener has given away. */
void source_close_ahead(struct opened_source *opened);

/* How far the input itself has been read, below any compression. */
uint64_t source_packed_offset(const prof_source *source);
/* Fails if it is past a limit for the input, as far as it has been read, to unpack to this many bytes. */
bool source_within_limits(const prof_source *source, uint64_t unpacked);

/* Hashes the unpacked bytes from the current offset on, as they arrive. */
void source_start_fingerprint(prof_source *source);
/* The hash, which is the same in every run and release; 0 if none was started. */
uint64_t source_fingerprint(const prof_source *source);

/* Widens the window to at least `length` bytes, unless the input ends first, and returns all of it. */
struct span source_peek(prof_source *source, size_t length);
/* Holds all that is left in the window. */
struct span source_peek_all(prof_source *source);

/* Consumes bytes of the window. Spans into it hold until the next peek, read or line. */
static inline void source_consume(prof_source *source, size_t length)
{
    source->at += length;
}

static inline uint64_t source_offset(const prof_source *source)
{
    return source->fetched - (uint64_t)(source->end - source->at);
}

/* For reading ahead. Salvage warns as soon as it meets damage, so how far ahead must not depend on the
 * threads. */
static inline unsigned source_threads_ahead(const prof_source *source)
{
    return source->salvage ? 1 : source->job->threads;
}

/* Appends up to `length` bytes, growing `bytes` only as they arrive. Returns whether all came. */
bool source_read_into(prof_source *source, byte_vec *bytes, uint64_t length);
/* Returns whether there were that many bytes. */
bool source_skip(prof_source *source, uint64_t length);
/* Whether the bytes lie in a file or in memory just as they are given, so that the next two calls work. */
static inline bool source_can_seek(const prof_source *source)
{
    return source->size != UNKNOWN_SIZE && !source->decoder && !source->fingerprint;
}

/* Moves past bytes that the input has, without reading them. */
bool source_seek_past(prof_source *source, uint64_t length);
/* Reads bytes that the input has, whatever its position. Any thread may call this, with a job of its own. */
bool source_read_at(const prof_source *source, struct job *job, uint64_t offset, uint8_t *out, size_t length);
/* Puts back the bytes that were read last. */
bool source_unread(prof_source *source, const void *bytes, size_t length);

/* Gives the next line, without its LF or CRLF. Returns false at the end, or after a failure. */
bool source_line(prof_source *source, struct span *line);

#endif

/*
 * A pfz archive: a recording's chunks with every event, in columns, and with each constant once for all
 * chunks. It unpacks to JFR, which is then read like any other recording. schemas/pfz.md gives the layout.
 */
#ifndef FORMATS_PFZ_ARCHIVE_ARCHIVE_H
#define FORMATS_PFZ_ARCHIVE_ARCHIVE_H

#include "io/sink.h"
#include "io/source.h"

/* Whether these are the first bytes of a pfz file that is an archive. */
bool archive_starts(struct span head);

/* Fails through the sink's job, and then returns NULL. */
struct archive_writer *archive_begin(prof_sink *sink);
/* Takes a chunk that jfr/copy.h made, and leaves other memory or none in its place. */
bool archive_add(struct archive_writer *writer, byte_vec *chunk);
/* Completes the file if the job is sound, and frees the writer. Takes NULL. */
void archive_end(struct archive_writer *writer);

struct archive_reading {
    bool strict, salvage;
    /* Is told when the rest of the archive is lost. */
    void (*report_loss)(void *user, const char *message);
    void *user;
};

/* The JFR bytes of the archive in `packed`, which stays the caller's. NULL on failure. */
prof_source *archive_open(prof_source *packed, struct archive_reading reading);
/* Takes NULL. */
void archive_close(prof_source *unpacked);

#endif

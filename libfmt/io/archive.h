/* What libarchive reads for us: tar and zip, and the compression that profilers themselves do not use. */
#ifndef IO_ARCHIVE_H
#define IO_ARCHIVE_H

#include "io/source.h"

extern const struct decoder decoder_xz, decoder_bzip2, decoder_lz4;
/* These give the one file in an archive, and fail if there is another. */
extern const struct decoder decoder_tar, decoder_zip;

/* Steps through an archive from front to back. Starts out zeroed but for `from`, through whose job it fails.
 */
struct members {
    prof_source *from;
    size_t count; /* of the entries so far, folders too */

    struct archive *library;
    const struct decoder *decoder;
    size_t lent;  /* bytes before the window, which the library is working on */
    bool starved; /* the library asked for bytes past the end */
};

struct member {
    const char *name; /* holds until the next member */
    bool regular;
    bool hidden; /* its name, or a folder's on its path, starts with a dot */
};

/* Goes to the next entry that is no folder. Returns false at the end, or after a failure. */
bool members_next(struct members *members, struct member *member);
/* The bytes of the current member. If a read fails, the cause is in the job of `from`. */
prof_input members_input(struct members *members, const char *name);
/* Leaves `from` open. */
void members_free(struct members *members);

#endif

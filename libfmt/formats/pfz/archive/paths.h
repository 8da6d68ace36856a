/*
 * The frames of an archive's stack traces. A path is a list of frame numbers, root first. It is stored as the
 * start of an earlier path, and the calls that follow, most of which are guessed from the two frames before.
 */
#ifndef FORMATS_PFZ_ARCHIVE_PATHS_H
#define FORMATS_PFZ_ARCHIVE_PATHS_H

#include "core/index.h"
#include "formats/pfz/columns.h"

/* The first three have a number for each new path, and the last two are lists. */
enum path_column { PATH_BASE, PATH_KEPT, PATH_ADDED, PATH_CALLS, PATH_CALLEES, PATH_COLUMNS };

struct path {
    uint32_t base;  /* the path that gives the first frames */
    uint32_t kept;  /* how many it gives */
    uint32_t first; /* where in `frames` the others are */
    uint32_t added;
};

struct path_call {
    uint32_t callee;
    uint32_t sibling; /* the caller's next call, from the most recently named to the least */
    uint32_t next;    /* the call that came after this one last time */
};

/* The path that leaves `base` after `kept` frames for `frame`, or that ends there if `frame` is 0. */
struct branch {
    uint32_t base, kept, frame, path;
};

/* Starts out zeroed. Path 0 is the empty one, and call 0 is none. */
struct paths {
    VEC(struct path) paths;
    id_vec frames;
    VEC(struct path_call) calls;
    id_vec first_calls; /* by frame */
    uint32_t highest_frame;
    TABLE(struct branch) branches; /* only for writing */
};

/* Returns the path's number. If it is new, it is added to the columns. 0 on failure too. */
uint32_t paths_intern(struct job *job, struct paths *paths, const uint32_t *frames, size_t depth,
                      number_vec columns[PATH_COLUMNS]);
/* Adds the paths of these columns. Returns false for bad ones too, without failing the job. */
bool paths_read(struct job *job, struct paths *paths, const number_vec columns[PATH_COLUMNS],
                size_t frame_count);
/* Replaces the contents of `frames`. */
bool paths_get(struct job *job, const struct paths *paths, uint32_t path, id_vec *frames);
size_t paths_memory(const struct paths *paths);
void paths_free(struct paths *paths);

#endif

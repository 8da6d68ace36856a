/*
 * The files behind the inputs that a user names. Nothing in a directory may count twice. Listing leaves out
 * what names and bytes give away; what only samples can show is judged from summaries, once all is read.
 */
#ifndef CONVERT_INPUTS_INPUTS_H
#define CONVERT_INPUTS_INPUTS_H

#include "convert/inputs/summary.h"

/* Why a file in a directory is passed over. */
enum omission {
    OMIT_NOT,
    OMIT_HIDDEN,
    OMIT_SPECIAL,
    OMIT_UNREADABLE,
    OMIT_EMPTY,
    OMIT_NO_PROFILE,
    OMIT_REFUSED,
    OMIT_OTHER_FORMAT,
    OMIT_COPY,
    OMIT_OTHER_FORM,
    OMIT_PART,
    OMIT_OUTPUT,
    OMIT_TARGET,
    OMISSIONS
};

struct listed_input {
    prof_input input;
    const char *source; /* the value of its `source` label */
    const char *kind;   /* what its name says that it measures, or NULL */
    uint64_t size;      /* 0 if unknown */

    const char *directory; /* the one that it was found in, as named; NULL if it was named itself */
    enum omission omission;
    bool regular;
    bool convertible;          /* in a format that profiles are converted to, so it may be made from others */
    bool named_by_folder;      /* its tool gives each run a folder, and the same file names in each */
    int64_t modified;          /* nanoseconds */
    const prof_format *format; /* NULL if unknown; looked for only when a directory is among the inputs */
    uint64_t head,
        content; /* hashes of its first unpacked bytes, and of all where the first are not unique */
    struct summary summary;
};

struct input_list {
    VEC(struct listed_input) files;
    struct arena names;
    bool compare_stacks; /* the summaries need their marks */
};

/* Call inputs_free afterwards, whatever this returns. */
bool inputs_list(struct job *job, const prof_input *inputs, size_t count, const prof_options *options,
                 struct input_list *list);
/* Notes what a file held. Fails through the profile's job. May run on any thread. */
void inputs_summarise(const struct input_list *list, struct listed_input *file, prof_profile *profile,
                      const prof_options *options);
/* Removes the files whose samples are in others too. Returns whether there were any; false on failure. */
bool inputs_drop_overlaps(struct job *job, struct input_list *list);
/* The format that is not read, has no magic number, and is known by this file's suffix; or NULL. */
const prof_format *inputs_refusal_by_name(const prof_context *context, const char *name);
void inputs_free(struct input_list *list);

#endif

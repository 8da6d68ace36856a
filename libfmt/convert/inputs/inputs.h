/*
 * The files behind the inputs that a user names. Listing leaves out what is no profile. Which files repeat
 * the samples of others shows only once all have been read, from their origins.
 */
#ifndef CONVERT_INPUTS_INPUTS_H
#define CONVERT_INPUTS_INPUTS_H

#include "convert/inputs/contents.h"
#include "io/archive.h"

/* Why a file is passed over. */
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
    OMIT_RESULT, /* of JMH, which gives the operations; no warning names it */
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
    const prof_format *format; /* NULL if unknown; looked for only when a directory is among the inputs */
    bool surveyed;             /* it has been looked for already */

    const char *trial;    /* the name of JMH's folder that it was found in, or NULL */
    bool among_forks;     /* that folder has a file for each fork */
    int64_t operations;   /* by JMH's result; 0 if unknown */
    int64_t measured_for; /* the nanoseconds that those took at least */

    /* A member of an archive has one of these. Those left in it must be read one at a time, in their order.
     */
    void *bytes;
    struct place_in_archive *place;

    struct contents contents;
    origin_vec chunks_elsewhere; /* those of its chunks that another input gives */
    bool in_merge, held_back;    /* what became of its samples; neither, if it had none */
    prof_profile *profile;       /* of a stream, which is kept because it cannot be read again */
};

struct input_list {
    VEC(struct listed_input) files;
    struct arena names;
    bool holds_output; /* the output is, or will be, in one of the directories */

    struct opened_source stream; /* the one among the inputs, which has been looked into */
    prof_input archive_input;    /* with the next two, how far an archive has been unpacked again */
    struct opened_source archive;
    struct members members;
};

static inline bool input_is_stream(const struct listed_input *file)
{
    return !file->regular && file->input.medium != PROF_MEMORY;
}

static inline bool input_format_has(const struct listed_input *file, uint32_t flag)
{
    return file->format && (file->format->flags & flag);
}

/* Call inputs_free afterwards, whatever this returns. */
bool inputs_list(struct job *job, const prof_input *inputs, size_t count, const prof_options *options,
                 struct input_list *list);
/* Tells the profile that was read from the file how many operations it is of, if that is known. */
void jmh_note_operations(const struct listed_input *file, prof_profile *profile);
/* Whether a failure costs only the input that it is in. */
bool inputs_may_go_on(const prof_options *options, prof_status failure);
/*
 * Once every file's contents are known, removes the files whose samples are in others, and notes the chunks
 * that files share. Returns whether the merge so far is still right: it has just the files that are left,
 * each of them whole and, if that matters, under the same `source`.
 */
bool inputs_drop_repeats(struct job *job, struct input_list *list, bool sources_matter);
/* Whether a file among the inputs, other than `output`, is in this format. Streams are not looked into. */
bool inputs_have_format(struct job *job, const prof_input *inputs, size_t count, const char *output,
                        const prof_format *format);
/* The format that is not read, has no magic number, and is known by this file's suffix; or NULL. */
const prof_format *inputs_refusal_by_name(const prof_context *context, const char *name);
void inputs_free(struct input_list *list);

#endif

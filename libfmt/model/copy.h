/* Carries items from one profile into another, through the latter's intake. Each is translated once. */
#ifndef MODEL_COPY_H
#define MODEL_COPY_H

#include "model/model.h"

struct copy {
    const prof_profile *from;
    prof_profile *to;
    prof_id source; /* a string of `to`; if not 0, each label set that has no `source` gains it */

    uint32_t *strings, *mappings, *functions, *frames, *stacks, *label_sets; /* new id plus 1, or 0 */
    id_vec path;
    VEC(prof_label) labels;
};

/* Fails through `to`. Call copy_end afterwards, whatever this returns. */
bool copy_begin(struct copy *copy, const prof_profile *from, prof_profile *to);
void copy_end(struct copy *copy);

prof_id copy_string(struct copy *copy, prof_id string);
prof_id copy_mapping(struct copy *copy, prof_id mapping);
prof_id copy_function(struct copy *copy, prof_id function);
prof_id copy_frame(struct copy *copy, prof_id frame);
prof_id copy_stack(struct copy *copy, prof_id stack);
prof_id copy_labels(struct copy *copy, prof_id set);
/* Copies every stack in one pass, which is quicker than asking for most of them one by one. */
void copy_all_stacks(struct copy *copy);

/* The header, and all that the next call copies. */
void copy_header(struct copy *copy);
/* The comments, the facts and, so that they keep their order, the mappings. */
void copy_notes_and_mappings(struct copy *copy);
/* The part of each track that lies in the window. Tracks that have no source get this one. */
void copy_tracks(struct copy *copy, prof_id source, struct time_window window);
/* Adds a kind like `from`, without samples. NULL on failure. */
struct kind *copy_kind(struct copy *copy, const struct kind *from);

/* How copy_samples treats a kind. Whatever is left zero changes nothing. */
struct sample_edits {
    /* Sets the row's stack and labels in `to`, or returns false to drop it. */
    bool (*place)(void *user, const struct row *row, prof_id *stack, prof_id *labels);
    void *user;
    const struct time_window *window; /* of a kind with times, keep only what lies inside */
    int64_t factors[2];
    int64_t time_shift;
};

bool copy_samples(struct copy *copy, const struct kind *from, struct kind *to, struct sample_edits edits);

#endif

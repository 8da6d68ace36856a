/* What a conversion needs, worked out from its options before any input is read. */
#ifndef CONVERT_PLAN_H
#define CONVERT_PLAN_H

#include "model/model.h"

struct plan {
    prof_options options;
    const prof_format *format; /* of the output; NULL keeps everything */
    struct intake reading;     /* what the filters and the output need */
    struct intake result;      /* what the output needs */
    bool class_leaf;           /* the class label becomes a leaf frame */
    bool folds_idle;           /* the idle stacks of wall become IDLE_NAME, for a ranking to set aside */
    bool source_label;
    byte_vec reading_labels, result_labels;
};

/* Call plan_free afterwards, whatever this returns. */
bool plan_make(struct job *job, const prof_options *options, struct plan *plan);
/* Whether there are several inputs shows only once directories are listed. */
void plan_set_merging(struct plan *plan, bool merging);
void plan_free(struct plan *plan);

/* Whether the output holds one column of one kind. */
bool plan_has_one_weight(const struct plan *plan);
/* `input` is the format of the only input, or NULL. */
bool plan_wants_stable_names(const struct plan *plan, const prof_format *input);
/* The format that is written for this name. Fails, listing the formats, if there is none. */
const prof_format *plan_output_format(struct job *job, const char *name);

#endif

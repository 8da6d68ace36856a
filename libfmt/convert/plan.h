/* What a conversion needs, worked out from its options before any input is read. */
#ifndef CONVERT_PLAN_H
#define CONVERT_PLAN_H

#include "model/model.h"

struct plan {
    prof_options options;
    const prof_format *format; /* of the output; NULL keeps everything */

    /* Each of these takes in all that the next one does, and more. */
    struct intake reading; /* what the filters and views need too */
    struct intake result;  /* what the profile keeps after them, for a gate or a ranking too */
    struct intake output;  /* what the writer gets */

    bool class_leaf;   /* the class label becomes a leaf frame */
    bool labels_idle;  /* a view would hide which rows are idle from a report or a gate */
    bool source_label; /* each sample is labelled with its input */
    byte_vec reading_labels, result_labels, output_labels;
    char descriptor_path[24];
};

/* Call plan_free afterwards, whatever this returns. */
bool plan_make(struct job *job, const prof_options *options, struct plan *plan);
/* The same, with the format that the output's name gives where the options have none. */
bool plan_for_output(struct job *job, const prof_options *options, prof_output output, struct plan *plan);
/* Whether there are several inputs shows only once directories are listed. */
void plan_set_merging(struct plan *plan, bool merging);
/* Makes the result of a comparison a comparison too, whatever labels the output holds. */
bool plan_keep_sides(struct job *job, struct plan *plan);
void plan_free(struct plan *plan);

static inline bool plan_has_flag(const struct plan *plan, uint32_t format_flags)
{
    return plan->format && (plan->format->flags & format_flags);
}

/* Whether the output holds one column of one kind. */
bool plan_has_one_weight(const struct plan *plan);
/* `input` is the format of the only input, or NULL. */
bool plan_wants_stable_names(const struct plan *plan, const prof_format *input);
/* The column that the output has or, if it holds several, names as its default. */
bool plan_choose_weight(struct job *job, const struct plan *plan, const prof_profile *profile,
                        struct weight *weight);

#endif

/* The one pass that copies a profile, leaving out samples and reshaping stacks as the options say. */
#ifndef OPS_FILTER_H
#define OPS_FILTER_H

#include "model/model.h"

struct filter_request {
    const prof_options *options;
    struct intake intake; /* of the copy; it also says which kinds stay */
    bool class_leaf;      /* the class label becomes a leaf frame */
    bool labels_idle;     /* rows get LABEL_IDLE, since the view would hide which of them are idle */
};

/* Finds bad patterns and times before any input is read. */
bool filter_check_options(struct job *job, const prof_options *options);
/* Whether any option drops samples or changes stacks. */
bool filter_is_asked_for(const prof_options *options);
void filter_fail_without_times(struct job *job, struct span kind);
/* NULL on failure. */
prof_profile *filter_profile(struct job *job, const prof_profile *profile,
                             const struct filter_request *request);

#endif

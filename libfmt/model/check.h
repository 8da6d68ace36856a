/* Whether items refer only to what a profile has. For ids that come from outside. */
#ifndef MODEL_CHECK_H
#define MODEL_CHECK_H

#include "model/model.h"

static inline bool mapping_is_valid(const prof_profile *profile, const prof_mapping *mapping)
{
    return MAX(mapping->file, mapping->build_id) < profile->strings.count;
}

static inline bool function_is_valid(const prof_profile *profile, const prof_function *function)
{
    size_t strings = profile->strings.count;
    return function->name < strings && function->system_name < strings && function->signature < strings &&
           function->file < strings && function->library < strings;
}

static inline bool frame_is_valid(const prof_profile *profile, const prof_frame *frame)
{
    return frame->function < profile->functions.count && frame->mapping < profile->mappings.count &&
           frame->type <= PROF_FRAME_WAKER;
}

static inline bool label_is_valid(const prof_profile *profile, const prof_label *label)
{
    size_t strings = profile->strings.count;
    return label->key < strings && label->text < strings && label->unit < strings &&
           label->origin <= PROF_LABEL_DETAIL;
}

/* Starts a job that only reads the profile. Returns false, with the job failed, if the profile has failed. */
bool job_init_for(struct job *job, const prof_profile *profile, const char *name);

#endif

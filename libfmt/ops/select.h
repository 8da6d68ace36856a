/* Which samples the options `states` and `where` keep. Each label set is judged once. */
#ifndef OPS_SELECT_H
#define OPS_SELECT_H

#include "model/model.h"

bool profile_has_label(const prof_profile *profile, struct span key);

bool selection_check_options(struct job *job, const prof_options *options);
/* Use the result only while the job is sound. */
struct selection *selection_new(struct job *job, const prof_profile *profile, const prof_options *options);
bool selection_keeps(struct selection *selection, prof_id labels);
/* Fails if a condition held for no sample. */
void selection_report(const struct selection *selection);
void selection_free(struct selection *selection);

#endif

/* The two sides of a comparison. A profile that is no comparison is all on the new side. */
#ifndef MODEL_SIDES_H
#define MODEL_SIDES_H

#include "model/model.h"

enum side { NEW, BASE, SIDES };

/* The key of the label that marks the base's samples; NO_ID if the profile is no comparison. */
prof_id diff_key(const prof_profile *profile);

static inline enum side diff_side(const prof_profile *profile, prof_id key, const struct row *row)
{
    return key != NO_ID && model_find_label(profile, row->labels, key) ? BASE : NEW;
}

#endif

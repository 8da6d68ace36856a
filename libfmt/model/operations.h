/*
 * How many operations of a benchmark the samples are of. A fact's subject is "TRIAL-SOURCE", of which each is
 * a hash of that name. A comparison has one fact for a kind, with no subject and a value for each side.
 */
#ifndef MODEL_OPERATIONS_H
#define MODEL_OPERATIONS_H

#include "model/sides.h"

/* 0 where it is not known. */
struct operations {
    int64_t of[SIDES];
};

/* Says that all of the profile's samples are of so many operations of one trial. So are those of the kinds in
 * the list `absent`, though it has none. */
void operations_note(prof_profile *profile, struct span trial, struct span source, int64_t count,
                     const char *absent);
/* Of the whole kind. Different trials do different things, so theirs do not add up. */
struct operations operations_of(const prof_profile *profile, const struct kind *kind);
int64_t operations_of_source(const prof_profile *profile, const struct kind *kind, struct span source);
/* Whether each kind that has samples has its operations. */
bool operations_are_known(const prof_profile *profile);
void operations_note_sides(prof_profile *profile, const struct kind *kind, struct operations operations);

/*
 * A comparison goes by weights if it is not scaled, or if both sides have their operations. This gives how
 * much work the new side did for each unit of the base's then, and 0 if the comparison goes by shares.
 */
double work_ratio(const prof_profile *profile, const struct kind *kind, const prof_options *options);

#endif

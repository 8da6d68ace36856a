/*
 * An intake says what a profile takes in: which detail, labels and kinds are wanted. The model's adding calls
 * apply it, so a reader may add all that it knows, and looks here only to save work. Copying into a profile
 * with a narrower intake is how detail is dropped.
 */
#ifndef MODEL_INTAKE_H
#define MODEL_INTAKE_H

#include "rules/rules.h"

struct intake {
    uint32_t holds; /* prof_holds */
    bool stable_names;
    bool comparing;             /* for a comparison, in which names must be stable between programs too */
    unsigned label_origins;     /* a bit for each prof_label_origin that is kept */
    const char *labels;         /* a list of more labels to keep; `pool` is derived if it is here */
    const char *working_labels; /* a list of labels that we add for our own use: dropped unless in `labels` */
    bool pool_for_thread;       /* a recorded `thread` becomes `pool` */
    const char *kinds;          /* a list of the kinds that will be used, or NULL for all */
    bool default_kind_only;     /* only the most preferred kind that is there will be used */
    bool leaks;                 /* native allocations need their addresses, and the frees their kind */
    const prof_profile *counted; /* NULL, or a profile whose origins must not be counted again */
};

#define ALL_LABEL_ORIGINS 7u
#define INTAKE_EVERYTHING ((struct intake){.holds = PROF_HOLDS_ALL, .label_origins = ALL_LABEL_ORIGINS})

/* The kinds that an output with one weight takes before any other, the first before the second. */
#define PREFERRED_KINDS "cpu,wall"
/* Higher for a kind that comes earlier among PREFERRED_KINDS; 0 for any other. */
unsigned kind_preference(struct span kind);

static inline bool intake_lists_kind(const struct intake *intake, struct span kind)
{
    return !intake->kinds || list_has(intake->kinds, kind);
}

/* Whether a reader need read this kind, if the highest preference among the kinds that it has met is `best`.
 */
bool intake_wants_kind(const struct job *job, const struct intake *intake, unsigned best, struct span kind);

bool intake_keeps_label(const struct intake *intake, struct span key, prof_label_origin origin);
bool intake_derives_pool(const struct intake *intake, struct span key, prof_label_origin origin);

/* Whether a label would leave any trace in the profile. */
static inline bool intake_wants_label(const struct intake *intake, struct span key, prof_label_origin origin)
{
    return intake_keeps_label(intake, key, origin) || intake_derives_pool(intake, key, origin);
}

#endif

/*
 * Facts: what a profile knows about itself that a later read needs, such as where it came from and how its
 * totals were estimated. A format stores each as a mark, which is a comment of a fixed form:
 *
 *     #profformat.TYPE=FIRST,SECOND,SUBJECT,KIND
 */
#ifndef MODEL_FACTS_H
#define MODEL_FACTS_H

#include "core/text.h"

#define MARK_PREFIX "#profformat."

enum fact_type {
    /* An input that the samples came from. The subject is its fingerprint; values[0] is its size, if known.
     * values[1] is 0, unless only a cut of it was read. */
    FACT_ORIGIN,
    /* The subject names a way of estimating. The values are the totals that it was given and that it gave. */
    FACT_ESTIMATE,
    /* The kind has no total, or only a doubtful one. The subject names the reason. */
    FACT_NO_TOTAL,
    /* Events shorter than values[0] nanoseconds were not recorded, so the kind's total is a lower bound. */
    FACT_THRESHOLD,
    /* The process used values[0] nanoseconds of CPU time while it was recorded, by its own gauges. */
    FACT_PROCESS_CPU,
    /* Times are not moments since the Unix epoch. The subject is CLOCK_FROM_BOOT or CLOCK_WITHOUT_ZONE. */
    FACT_CLOCK,
    /* A filter or a view was applied, so the profile does not stand for the whole of its origins. */
    FACT_FILTERED,
    /* It was made from several inputs. */
    FACT_MERGED,
    /* The base of a comparison lasted values[0] nanoseconds, and was made from values[1] inputs. */
    FACT_BASE,
    /* The origin with this subject was a file of values[0] bytes, to which more may be added later. */
    FACT_LENGTH,
    /* The kind's samples are of values[0] operations of a benchmark. See operations.h. */
    FACT_OPERATIONS,
    /* Of the kind's total, values[0] is in the total of the kind that the subject names too. */
    FACT_OVERLAP,
    FACT_TYPES
};

#define CLOCK_FROM_BOOT "boot"
/* The input gave local times and no zone. They are stored as if they were UTC, and never converted. */
#define CLOCK_WITHOUT_ZONE "local"

/* A profile has one fact for each type, kind and subject. */
struct fact {
    uint32_t type;
    prof_id kind;    /* a string: the name of the kind that this is about, or 0 */
    prof_id subject; /* a string: a fixed word without commas, or 0 */
    prof_id mark;    /* a string, which the model keeps up to date */
    int64_t values[2];
    bool claimed; /* an origin that is a part of the input itself, not one that the input has a mark for */
};

/* Adds a fact, or combines it with the one that is there: amounts add up, and of the others the larger stays.
 */
void model_add_fact(prof_profile *profile, enum fact_type type, struct span kind, struct span subject,
                    int64_t first, int64_t second);
/* NULL if there is none. */
const struct fact *model_find_fact(const prof_profile *profile, enum fact_type type, struct span kind,
                                   struct span subject);
void model_forget_facts(prof_profile *profile, enum fact_type type);
/* Returns false if the text is no mark. model_comment calls this, so readers need not. */
bool model_take_mark(prof_profile *profile, struct span text);

void model_set_clock(prof_profile *profile, const char *clock);
bool model_has_clock(const prof_profile *profile, const char *clock);

/*
 * Notes that a part of the input, such as a JFR chunk, is an origin of the profile. Returns false if that
 * part has been counted already, in this input or an earlier one. The reader then leaves its samples out.
 */
bool model_claim_origin(prof_profile *profile, uint64_t fingerprint, int64_t size);
/* The same for a cut of a chunk, which lacks some of its events. `cut` tells it from other cuts of that
 * chunk. */
bool model_claim_cut(prof_profile *profile, uint64_t fingerprint, uint64_t cut);
/* Notes that a whole file is an origin. `length` is 0 if files of its format are never added to. */
void model_add_file_origin(prof_profile *profile, uint64_t fingerprint, uint64_t length);
#define CUT_ONCE "make one cut of the recording that has all you want"

/* What a writer stores as comments: the profile's comments, then its marks. Each is a string. */
size_t model_note_count(const prof_profile *profile);
const prof_id *model_note(const prof_profile *profile, size_t index);

#endif

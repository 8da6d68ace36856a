/*
 * What a worker makes of one chunk: its events, summed by stack and labels. Whatever depends on other chunks
 * (settings, periods, ranks) is left to the fold.
 */
#ifndef FORMATS_JFR_DECODED_H
#define FORMATS_JFR_DECODED_H

#include "formats/jfr/gauges.h"
#include "formats/jfr/jfr.h"
#include "formats/jfr/known.h"

/* async-profiler has one event for CPU, wall clock and counters; its state and the settings tell which. */
#define KIND_BY_SETTINGS "by settings"
/* What can give the events of one type different kinds. */
enum variant { VARIANT_USUAL, VARIANT_DEFAULT_STATE, VARIANT_SLEEPING, VARIANT_ON_LOCK, VARIANTS };

/* The events of one type and variant. They have one kind, rank and period. */
struct event_group {
    const struct event_rule *rule;
    enum variant variant;
    uint32_t described; /* in a recording of ours: the index of its kind in the decoded chunk, plus 1 */
    uint32_t scale;     /* of its totals, as in a column */
    bool has_total;     /* from a field of the event */
    bool seen;          /* the chunk has such events, */
    bool wanted;        /* and they are summed and resolved */
    bool has_traces;    /* that are to be read */
    bool lasts;         /* an event's total is its length */
    enum estimate_method method; /* the rule's, if it applies to this chunk */
    size_t singles;
    int64_t usual_total; /* with ESTIMATE_OBJECTS: the total of each event that is not a single one */
};

/* An event whose total is for the fold to estimate. It counts 1. */
struct single_event {
    int64_t time, total;
    int64_t size; /* of an object */
    uint32_t sum;
};

struct event_context {
    uint32_t group;
    prof_id labels;
    prof_id leaf;    /* a frame to add to the stack, or 0 */
    uint32_t thread; /* among the gauges' threads, if the group's estimate goes by threads */
};

/* Starts out zeroed, and keeps its memory from one chunk to the next. */
struct decoded_chunk {
    const struct intake *intake;
    bool estimating;
    unsigned best_kind; /* the highest kind_preference among the kinds that are known to be there */
    int64_t start, duration;
    uint64_t fingerprint, size;
    uint64_t cut; /* a hash of its bytes if it is a copy that lacks some events, else 0 */

    prof_profile *names;          /* a scratch profile, with the stacks and label sets */
    VEC(struct known) frame_keys; /* by frame: a hash of all that it says, and of its function */
    size_t deepest;
    VEC(struct event_group) groups;
    VEC(struct event_context) contexts;
    VEC(struct stack_sum) sums;
    struct times times; /* if wanted: each event that is not a single one, with its sum for a row */
    VEC(struct single_event) singles;

    bool from_jdk, from_async_profiler;
    int64_t async_profiler_version;
    struct gauges gauges;
    char producer[120];
    uint64_t other_events, lost_samples;

    /* What a recording of ours says of itself. The strings are those of `names`. */
    bool written_by_us;
    VEC(struct kind) kinds; /* without samples */
    id_vec comments;
    prof_id default_column;
    int64_t clock_start; /* added to every time */
};

/* Empties it for the next chunk. `intake` is that of the profile being read. */
bool decoded_begin(struct decoded_chunk *decoded, struct job *job, const struct intake *intake,
                   bool estimating);
/* Gives up the largest parts, once they are folded. */
void decoded_rest(struct decoded_chunk *decoded);
void decoded_free(struct decoded_chunk *decoded);
/* Whether a group's samples can be of use, whichever kind they turn out to have. */
bool decoded_wants_group(const struct decoded_chunk *decoded, const struct event_group *group);
/* The group's kind, unless the chunk is async-profiler's and the rule has another for that. */
struct span decoded_kind_of(const struct decoded_chunk *decoded, const struct event_group *group);
/* Once all events are in, rules out the groups that the chunk's better kinds make useless. */
void decoded_settle_groups(struct decoded_chunk *decoded);

/* The function in which a sum's stack ends, or 0. */
prof_id decoded_leaf(const struct decoded_chunk *decoded, const struct stack_sum *sum);

#endif

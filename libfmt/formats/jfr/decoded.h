/*
 * What a worker makes of one chunk: its events, summed by stack and labels. Whatever depends on other chunks
 * (settings, periods, ranks) is left to the fold.
 */
#ifndef FORMATS_JFR_DECODED_H
#define FORMATS_JFR_DECODED_H

#include "formats/jfr/jfr.h"

/* async-profiler has one event for CPU, wall clock and counters; its state and the settings tell which. */
#define KIND_BY_SETTINGS "by settings"
/* What can give the events of one type different kinds. */
enum variant { VARIANT_USUAL, VARIANT_DEFAULT_STATE, VARIANT_SLEEPING, VARIANT_ON_LOCK, VARIANTS };

/* The events of one type and variant. They have one kind, rank and period. */
struct event_group {
    const struct event_rule *rule;
    enum variant variant;
    uint32_t described; /* in a recording of ours: the index of its kind in the decoded chunk, plus 1 */
    bool has_total;     /* from a field of the event */
    bool seen;          /* the chunk has such events, */
    bool wanted;        /* and they are summed and resolved */
    bool has_traces;    /* that are to be read */
};

struct stack_sum {
    uint64_t stack_key;
    uint32_t context; /* a group and its labels */
    uint32_t stack;   /* 0 while the table is filled; then the id in `names`, or NO_ID to leave it out */
    int64_t values[2];
};

struct event_context {
    uint32_t group;
    prof_id labels;
    prof_id leaf; /* a frame to add to the stack, or 0 */
};

/* A setting of async-profiler's. An interval is in nanoseconds. */
struct interval_setting {
    bool present;
    int64_t nanos;
};

struct async_settings {
    bool any, has_event;
    char event[256];
    struct interval_setting interval, wall;
    int64_t stack_depth; /* the most Java frames that a stack can have; 0 if unknown */
};

/* When only the default kind will be used, the best of these that is known to be there rules out the rest. */
enum standing { HAS_NEITHER, HAS_WALL, HAS_CPU };

static inline enum standing standing_of(struct span kind)
{
    return span_is(kind, "cpu") ? HAS_CPU : span_is(kind, "wall") ? HAS_WALL : HAS_NEITHER;
}

/* Starts out zeroed, and keeps its memory from one chunk to the next. */
struct decoded_chunk {
    const struct intake *intake;
    enum standing standing;
    int64_t start, duration;
    uint64_t fingerprint, size;

    prof_profile *names; /* a scratch profile, with the stacks and label sets */
    size_t deepest;
    VEC(struct event_group) groups;
    VEC(struct event_context) contexts;
    TABLE(struct stack_sum) sums;
    struct times times; /* if wanted: each event, with its sum for a row */

    struct stack_sum waiting[2 * LOOKUP_BATCH];
    int64_t waiting_times[2 * LOOKUP_BATCH], waiting_lengths[2 * LOOKUP_BATCH];
    size_t waiting_count;

    bool from_async_profiler;
    struct async_settings settings;
    VEC(int64_t) periods; /* by event rule; 0 where the chunk sets none */
    char producer[120];
    uint64_t other_events, lost_samples;

    /* What a recording of ours says of itself. The strings are those of `names`. */
    bool written_by_us;
    VEC(struct kind) kinds; /* without samples */
    id_vec comments;
    prof_id default_column;
};

/* Empties it for the next chunk. `intake` is that of the profile being read. */
bool decoded_begin(struct decoded_chunk *decoded, struct job *job, const struct intake *intake);
void decoded_free(struct decoded_chunk *decoded);
/* Whether samples of this kind can be of use. */
bool decoded_wants_kind(const struct job *job, const struct intake *intake, enum standing standing,
                        struct span kind);
/* Whether this group's can be, whichever kind they turn out to have. */
bool decoded_wants_group(const struct decoded_chunk *decoded, const struct event_group *group);
/* The group's kind, unless the chunk is async-profiler's and the rule has another for that. */
struct span decoded_kind_of(const struct decoded_chunk *decoded, const struct event_group *group);
/* Once all events are in, rules out the groups that the chunk's better kinds make useless. */
void decoded_settle_groups(struct decoded_chunk *decoded);

/* Sums the events that wait. */
void decoded_flush(struct decoded_chunk *decoded, struct job *job);

/* Events wait until there are enough to look up side by side. `time` is 0 if times are not wanted. */
ALWAYS_INLINE void decoded_add(struct decoded_chunk *decoded, struct job *job, struct stack_sum event,
                               int64_t time, int64_t length)
{
    decoded->waiting_lengths[decoded->waiting_count] = length;
    decoded->waiting_times[decoded->waiting_count] = time;
    decoded->waiting[decoded->waiting_count++] = event;
    if (decoded->waiting_count == COUNT_OF(decoded->waiting))
        decoded_flush(decoded, job);
}

#endif

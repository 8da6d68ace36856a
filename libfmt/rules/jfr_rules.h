/* Which of a recording's events are samples, and which of their fields are labels. */
#ifndef RULES_JFR_RULES_H
#define RULES_JFR_RULES_H

#include "core/pattern.h"

/* How the total that an event stands for is worked out; see docs/estimates.md. */
enum estimate_method {
    ESTIMATE_NONE,
    ESTIMATE_THREAD_CPU,
    ESTIMATE_NATIVE_CPU,
    ESTIMATE_LOST_SAMPLES,
    ESTIMATE_FIRST_ALLOCATION,
    ESTIMATE_OBJECTS,
    ESTIMATE_LIVE_OBJECTS,
    ESTIMATE_INTERVAL,
    ESTIMATE_EXCEPTIONS,
    ESTIMATE_SAMPLED_EXCEPTIONS,
    ESTIMATE_THROTTLED,
    ESTIMATE_LAST_SNAPSHOT,
    ESTIMATE_LEAK_CANDIDATES,
    ESTIMATE_DRAWN_THREADS
};

struct event_rule {
    const char *event, *kind;
    const char
        *async_profiler_kind; /* the kind in async-profiler's chunks, if another; "by settings" asks them */
    int64_t rank;
    const char *count;  /* a field; without it an event counts 1 */
    const char *total;  /* a list of fields, of which the first above 0 is taken; or "period" */
    const char *factor; /* a field that multiplies the total, if the event has it */
    const char *class_field;
    const char *lock_classes; /* a list of prefixes: an event with such a class is of the kind lock */
    const char *leaf;         /* a field with a method, which is added to the stack */
    const char *unless_leaf;  /* an event whose stack ends in this function repeats another event */
    const char *batch_span;   /* a field with the time from the first sample of a batch to its last */
    const char *state;        /* the thread's state, for an event that has no such field */
    const char *time;         /* the field with the sample's time, if not startTime */
    const char *estimate_name;
    enum estimate_method estimate;
    const char *interval; /* async-profiler's setting for the interval at which it samples these */
    const char *waiting;  /* a list: a native method with one of these in its name only waits */
    bool built_in;
};

struct label_rule {
    const char *label;
    const char *field; /* a list, of which the first that is not empty is taken */
    const char *port;  /* a field whose number follows, after a colon */
    const char *kind;  /* only for this kind's events */
    bool on_request;   /* read only when asked for by name */
    bool sensitive;    /* read only when asked for, by name or with all labels */
};

struct loader;
void load_event_rule(struct loader *loader, uint64_t line);
void load_label_rule(struct loader *loader, uint64_t line);

#endif

/* What a chunk's events that are no samples say about its samples: the recorder's settings, and the JVM's
 * gauges. */
#ifndef FORMATS_JFR_GAUGES_H
#define FORMATS_JFR_GAUGES_H

#include "model/model.h"

#define TRACK_COMPILE_TIME "compile_time"
#define TRACK_CPU_THROTTLED "cpu_throttled"
#define TRACK_EXCEPTIONS "exceptions"

/* The events with one stack and one context, added up. */
struct stack_sum {
    uint64_t stack_key;
    uint32_t context; /* a group of events and their labels */
    uint32_t stack;   /* 0 while the table is filled; then the id in `names`, or NO_ID to leave it out */
    int64_t values[2];
};

/* A number that a setting may leave out. Times are nanoseconds. */
struct setting {
    bool present;
    int64_t value;
};

/* async-profiler's settings that are intervals. Event rules refer to them by these names. */
#define ASYNC_INTERVALS "interval,wall,alloc,nativemem,lock,nativelock"
enum { INTERVAL_CPU, INTERVAL_WALL, INTERVALS = 6 };
/* The sorts of event that async-profiler's option `ratelimit` can hold to so many a second. */
#define ASYNC_RATE_LIMITS "cpu,wall,alloc,nativemem,lock,nativelock,trace"
enum { RATE_LIMITS = 7 };

struct async_settings {
    bool any, has_event;
    bool sometimes_off; /* it sampled only between the calls of two functions */
    char event[256], engine[16];
    struct setting intervals[INTERVALS], rate_limits[RATE_LIMITS];
    int64_t stack_depth; /* the most Java frames that a stack can have; 0 if unknown */
};

/* The JDK's settings for the events of one rule. */
struct event_settings {
    struct setting period, threshold;
    struct setting throttle; /* events a second; 0 for no limit */
};

struct period_change {
    int64_t time, period;
    const struct event_rule *rule;
};

/* What the estimates need to know of a thread, within one chunk. */
struct thread_facts {
    uint64_t key;
    bool described; /* the next three are known */
    bool is_virtual;
    bool is_carrier; /* it runs virtual threads */
    bool is_system;  /* it is the JVM's own, like a compiler's */
    int64_t start;   /* 0 unless it started in this chunk */
    int64_t cpu_samples, lost_samples;

    /* Its earliest allocation sample is kept apart from the others. The count is 0 while there is none. */
    struct stack_sum first_allocation;
    int64_t first_allocation_ticks;
    int64_t later_allocations, later_bytes;
    /* The earliest and the latest reading of the bytes that it has allocated since it began. */
    struct reading {
        int64_t time; /* 0 if there is none */
        int64_t value;
    } allocated[2];
};

/* The share of all the JVM's CPUs that a thread has used since the last reading. */
struct thread_load {
    int64_t time;
    uint32_t thread;
    float user, system;
};

/* The shares of all the machine's CPUs that were used since the last reading. */
struct process_load {
    int64_t time;
    float process, machine;
};

typedef VEC(struct reading) reading_vec;
typedef VEC(struct thread_load) thread_load_vec;
typedef VEC(struct process_load) process_load_vec;

/* Each is 0 unless the chunk says. */
struct machine {
    int64_t cpus;
    int64_t container_cpus, cpus_by_flag; /* how many the JVM takes itself to have */
    int64_t jvm_start;
    int64_t thread_load_period;
    bool records_thread_starts;
};

/* Starts out zeroed, and keeps its memory from one chunk to the next. */
struct gauges {
    struct async_settings async;
    VEC(struct event_settings) settings; /* by event rule */
    VEC(struct period_change) period_changes;
    struct machine machine;

    TABLE(struct thread_facts) threads;
    thread_load_vec thread_loads;
    process_load_vec process_loads;
    reading_vec exceptions; /* how many have been made so far */
    reading_vec pauses;     /* the length of each of the collector's */
    int64_t largest_later_allocation;
    struct datadog_counts {
        int64_t exceptions;
        double pool_time, sampled_time; /* of the threads that its wall clock could sample, and that it did */
    } datadog;
    /* Nanoseconds between one thread's successive samples, for the first few of async-profiler's. */
    VEC(struct sample_gap {
        uint32_t group;
        uint32_t nanos;
    }) gaps;

    VEC(struct named_point {
        prof_id track, source; /* strings of the chunk's `names`, as is the point's cause */
        struct track_point point;
        int64_t collection; /* the id of the collection that gives it its cause, plus 1; or 0 */
    }) points;
    TABLE(struct collection) collections;
};

struct collection {
    int64_t id;
    prof_id cause;
};

bool gauges_clear(struct gauges *gauges, struct job *job);
void gauges_free(struct gauges *gauges);

/* The index of one of ASYNC_INTERVALS, or INTERVALS. */
size_t interval_named(struct span name);
/* The index of the one of ASYNC_RATE_LIMITS that holds for a rule's events, or RATE_LIMITS. */
size_t rate_limit_of(const struct event_rule *rule);

/* For qsort, on structs that start with their time. */
int compare_times(const void *first, const void *second);
#define sort_by_time(vec)                                                                                    \
    ((vec)->count ? qsort((vec)->items, (vec)->count, sizeof *(vec)->items, compare_times) : (void)0)
/* In such an array, once it is sorted: how many items come before a time. */
size_t count_before(const void *items, size_t count, size_t size, int64_t time);
#define vec_count_before(vec, time) count_before((vec)->items, (vec)->count, sizeof *(vec)->items, time)

#endif

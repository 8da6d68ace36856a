/* Tracks: things in time that have no stack, such as pauses and gauges. */
#ifndef MODEL_TRACKS_H
#define MODEL_TRACKS_H

#include "core/text.h"

/* Each point is a stretch in which the program stood still. */
#define TRACK_GC_PAUSE "gc_pause"   /* its cause is the collector's, such as "System.gc()" */
#define TRACK_SAFEPOINT "safepoint" /* a pause for anything else; its cause is the JVM's operation */
/* Each point has the millionths of all the CPUs that were in use during its stretch. */
#define TRACK_PROCESS_CPU "process_cpu"
#define TRACK_MACHINE_CPU "machine_cpu"
/* Each point is a reading at one moment. */
#define TRACK_CPUS "cpus"                   /* how many CPUs there are */
#define TRACK_HEAP_AFTER_GC "heap_after_gc" /* bytes in use after a collection */
#define TRACK_DEADLOCKS "deadlocks"         /* 1 where a thread dump found any */
/* Each point is a reading of a sum that only grows. */
#define TRACK_COMPILE_TIME "compile_time"   /* nanoseconds that the JIT has worked */
#define TRACK_CPU_THROTTLED "cpu_throttled" /* nanoseconds that the container was held back */
#define TRACK_EXCEPTIONS "exceptions"

struct track_point {
    int64_t time, length; /* nanoseconds, as for a sample */
    int64_t value;
    prof_id cause; /* a string, or 0: only the JVM's own fixed words, never the program's text */
};

struct track {
    prof_id name;                   /* a string */
    prof_id source;                 /* in a merge, the string that tells the inputs' tracks apart; else 0 */
    VEC(struct track_point) points; /* in the order of adding, which need not be that of time */
};

/* Does nothing unless the profile takes in tracks. */
void model_add_point(prof_profile *profile, prof_id track_name, prof_id source, struct track_point point);

#endif

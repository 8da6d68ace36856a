/* The JVM's health from the profile's tracks, and the course of each kind in time. */
#ifndef ANALYSIS_HEALTH_H
#define ANALYSIS_HEALTH_H

#include "analysis/tally.h"

enum { COURSE_STEPS = 20, COURSE_TOP = 8 };

/* Equal steps from the profile's start to its end. Each is 0 for nothing, or up to COURSE_TOP for the
 * highest. */
struct course {
    bool known;
    uint8_t levels[COURSE_STEPS];
};

struct pauses {
    int64_t count, sum, longest;
    struct course course;
};

/* What is not known is 0. The gauges are left out for a merge, since they are of several processes. */
struct health {
    struct pauses collector, safepoints;
    int64_t first_heap, last_heap; /* bytes in use after a collection */
    int64_t cpus;
    double process_load, machine_load; /* percentages of all the CPUs */
    int64_t process_cpu, sampled_cpu; /* nanoseconds: what the process used, and what the samples stand for */
    struct course heap_course, cpu_course;
};

void health_find(struct health *health, const prof_profile *profile);
struct course course_of_kind(const struct tally *tally, const struct kind *kind);

/* The track with this name, if the profile has exactly one; else NULL. */
const struct track *only_track(const prof_profile *profile, const char *name);
/* Whether the profile's facts about totals hold for the samples that it has now. */
bool totals_are_as_recorded(const prof_profile *profile);
/* Only the JDK's classic sampler misses native code. With any other, `cpu` has the time of `native` too. */
int64_t native_time_in_cpu(const prof_profile *profile);

#endif

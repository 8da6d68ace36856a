/* The JVM's thread dumps. Each thread with Java frames, in each dump, is one wall-clock sample. */
#ifndef FORMATS_THREAD_DUMP_THREAD_DUMP_H
#define FORMATS_THREAD_DUMP_THREAD_DUMP_H

#include "formats/common/java.h"

/* Start with {.profile = profile}. Fill in a thread, then take it. */
struct dump_threads {
    prof_profile *profile;
    uint64_t without_frames;
    struct dump_thread {
        prof_id name, state; /* strings */
        int64_t id;          /* 0 if unknown */
        bool truncated;
    } thread;
    id_vec frames; /* leaf first */
};

/* A frame as StackTraceElement or the JVM prints it. 0 if the text is none. */
prof_id dump_frame(prof_profile *profile, struct span text);
/* "2027-01-02 04:46:24" or "2027-01-02T04:46:40.069Z", in nanoseconds. 0 if the text is neither. */
int64_t dump_time(struct span text);
/* Gives the thread as a sample without a time, and clears it. Returns false if it has no frames. */
bool dump_take_thread(struct dump_threads *threads, prof_sample *sample);
void dump_add_sample(prof_profile *profile, prof_sample sample, int64_t time);
/* Says what was left out, and frees. */
void dump_finish(struct dump_threads *threads);

#endif

/* Chunks as the JDK and async-profiler write them, with threads, gauges and settings. */
#ifndef TESTS_JFR_RECORDERS_H
#define TESTS_JFR_RECORDERS_H

#include "builder.h"

#define MILLIS 1000000LL
#define SECONDS 1000000000LL
#define INPUT(...) buffer_input(join_chunks(__VA_ARGS__, NULL))

/* The ids of types. A test declares its own from ANY_EVENT on. */
enum {
    GROUP = FIRST_FREE,
    THREAD,
    JAVA_SAMPLE,
    NATIVE_SAMPLE,
    THREAD_LOAD,
    PROCESS_LOAD,
    THREAD_START,
    CPUS,
    ANY_EVENT
};

/* Threads are named "t" and their key. Those from 1 to 40 are ordinary ones. */
enum { CARRIER = 41, VIRTUAL = 42, OTHER_VIRTUAL = 43 };
/* Stack traces, by the method that they end in. */
enum { IN_WORK = 1, IN_MAIN, IN_POLL };

/* Both are on two CPUs. The JDK samples Java every 10 ms, and native code every 20 ms. */
struct chunk_builder *jdk_chunk(long long duration);
/* `settings` is "name=value ...". */
struct chunk_builder *async_chunk(long long duration, const char *settings);
void follow(struct chunk_builder *chunk, const struct chunk_builder *earlier);

void add_samples(struct chunk_builder *chunk, int type, int thread, int trace, long long first,
                 long long step, int count);
/* A reading each second, of the share of the two CPUs that the process used, and nothing else did. */
void add_process_loads(struct chunk_builder *chunk, double share);

/* The sum of a kind's totals: for one thread, or with 0 for all. */
int64_t total_of(prof_input input, const char *kind, int thread);
int64_t raw_total_of(prof_input input, const char *kind);
bool has_total(prof_input input, const char *kind);
const char *report_of(prof_input input);

#endif

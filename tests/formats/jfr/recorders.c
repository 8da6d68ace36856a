#include "recorders.h"

static struct chunk_builder *chunk_with_threads(long long duration)
{
    struct chunk_builder *chunk = new_chunk();
    chunk->duration = duration;
    declare(chunk, GROUP, "jdk.types.ThreadGroup", "name:7");
    declare(chunk, THREAD, "java.lang.Thread", "javaName:7 virtual:2 group:18*");
    declare(chunk, JAVA_SAMPLE, "jdk.ExecutionSample",
            "startTime:5 sampledThread:19* stackTrace:14* state:15*");
    declare(chunk, PROCESS_LOAD, "jdk.CPULoad", "startTime:5 jvmUser:6 jvmSystem:6 machineTotal:6");
    declare(chunk, CPUS, "jdk.CPUInformation", "startTime:5 hwThreads:4");
    add_event(chunk, CPUS, "0 2");
    add_pool(chunk, GROUP, 2, "1 'main' 2 'CarrierThreads'");
    for (int key = 1; key <= OTHER_VIRTUAL; key++) {
        char entry[40];
        snprintf(entry, sizeof entry, "%d 't%d' %d %d", key, key, key > CARRIER, key == CARRIER ? 2 : 1);
        add_pool(chunk, THREAD, 1, entry);
    }
    add_pool(chunk, SYMBOL, 1, "4 'poll'");
    add_pool(chunk, METHOD, 1, "3 1 4");
    add_pool(chunk, TRACE, 1, "3 0 2 3 7 0 1 3 0");
    return chunk;
}

struct chunk_builder *jdk_chunk(long long duration)
{
    struct chunk_builder *chunk = chunk_with_threads(duration);
    declare(chunk, NATIVE_SAMPLE, "jdk.NativeMethodSample",
            "startTime:5 sampledThread:19* stackTrace:14* state:15*");
    declare(chunk, THREAD_LOAD, "jdk.ThreadCPULoad", "startTime:5 eventThread:19* user:6 system:6");
    declare(chunk, THREAD_START, "jdk.ThreadStart", "startTime:5 thread:19*");
    add_setting(chunk, JAVA_SAMPLE, "period", "10 ms");
    add_setting(chunk, NATIVE_SAMPLE, "period", "20 ms");
    add_setting(chunk, THREAD_START, "enabled", "true");
    return chunk;
}

struct chunk_builder *async_chunk(long long duration, const char *settings)
{
    struct chunk_builder *chunk = chunk_with_threads(duration);
    add_async_profiler(chunk);
    for (char *rest = own(strdup(settings)); rest;) {
        const char *name = strsep(&rest, "=");
        add_setting(chunk, JAVA_SAMPLE, name, strsep(&rest, " "));
    }
    return chunk;
}

void follow(struct chunk_builder *chunk, const struct chunk_builder *earlier)
{
    chunk->start = earlier->start + earlier->duration;
}

void add_samples(struct chunk_builder *chunk, int type, int thread, int trace, long long first,
                 long long step, int count)
{
    for (int i = 0; i < count; i++)
        add_printed(chunk, type, "%lld %d %d 0", first + i * step, thread, trace);
}

void add_process_loads(struct chunk_builder *chunk, double share)
{
    for (long long time = 0; time <= chunk->duration; time += SECONDS)
        add_printed(chunk, PROCESS_LOAD, "%lld f%g f0 f%g", time, share, share);
}

static int64_t sum_of_lines(const char *text)
{
    int64_t sum = 0;
    for (const char *space = text; (space = strchr(space, ' ')); space++)
        sum += strtoll(space, NULL, 10);
    return sum;
}

int64_t total_of(prof_input input, const char *kind, int thread)
{
    char condition[24];
    snprintf(condition, sizeof condition, "thread=t%d", thread);
    const char *where[] = {thread ? condition : NULL, NULL};
    return sum_of_lines(collapse(input, OPTIONS(.kinds = kind, .weight = PROF_WEIGHT_TOTAL, .where = where)));
}

int64_t raw_total_of(prof_input input, const char *kind)
{
    return sum_of_lines(
        collapse(input, OPTIONS(.kinds = kind, .weight = PROF_WEIGHT_TOTAL, .raw_weights = true)));
}

bool has_total(prof_input input, const char *kind)
{
    return kind_named(read_profile(input, NULL), kind).columns[PROF_TOTAL].name;
}

const char *report_of(prof_input input)
{
    return convert(input, OPTIONS(.format = "top")).data;
}

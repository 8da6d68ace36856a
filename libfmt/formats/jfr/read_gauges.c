/* Reads the events that are no samples: gauges for the estimates, and the points of tracks. */
#include "formats/jfr/decoder.h"

/* The JVM's operations that are collections have their own, more exact, events. */
#define COLLECTOR_OPERATIONS                                                                                 \
    "G1,ZMark,ZRelocate,XMark,XRelocate,Shenandoah,Parallel,Serial,GenCollect,CMS,CGC,Collect"

/* An event, and the indexes of the fields that its row in the table lists. */
struct gauge_event {
    struct chunk_decoder *decoder;
    struct gauges *gauges;
    const struct record *record;
    const size_t *fields;
    int64_t time;
};

static int64_t integer_at(const struct gauge_event *event, size_t field)
{
    return record_integer(&event->decoder->jfr, event->record, event->fields[field]);
}

static struct span text_in(const struct gauge_event *event, size_t field)
{
    return record_text(&event->decoder->jfr, event->record, event->fields[field]);
}

static int64_t nanos_at(const struct gauge_event *event, size_t field)
{
    size_t index = event->fields[field];
    return index == NO_FIELD
               ? 0
               : MAX(chunk_nanos(&event->decoder->chunk, event->record->type->fields[index].unit,
                                 integer_at(event, field)),
                     0);
}

/* From 0 to 1, whatever the file has. */
static float fraction_at(const struct gauge_event *event, size_t field)
{
    double value = record_real(&event->decoder->jfr, event->record, event->fields[field]);
    return value > 0 ? (float)MIN(value, 1) : 0;
}

uint32_t thread_in(struct chunk_decoder *decoder, const struct record *event, size_t field, bool describe)
{
    struct chunk_reader *jfr = &decoder->jfr;
    struct gauges *gauges = &decoder->decoded->gauges;
    uint64_t key = record_value(jfr->chunk, event, field);
    uint32_t index = table_find(jfr->job, &gauges->threads, &key, sizeof key);
    if (index == NO_ID)
        index = table_intern(jfr->job, &gauges->threads, &(struct thread_facts){key}, sizeof key);
    if (index == NO_ID || !describe || gauges->threads.items[index].described)
        return index;
    struct thread_facts *facts = &gauges->threads.items[index];
    struct record thread, group;
    record_struct(jfr, event, field, &thread);
    struct_named(jfr, &thread, "group", &group);
    struct span group_name = text_named(jfr, &group, "name");
    facts->described = true;
    facts->is_virtual = integer_named(jfr, &thread, "virtual");
    facts->is_carrier = span_is(group_name, "CarrierThreads");
    facts->is_system = span_is(group_name, "system");
    return index;
}

static struct thread_facts *thread_at(const struct gauge_event *event, size_t field)
{
    uint32_t index = thread_in(event->decoder, event->record, event->fields[field], false);
    return index == NO_ID ? NULL : &event->gauges->threads.items[index];
}

static void add_point(const struct gauge_event *event, const char *track, struct track_point point,
                      int64_t collection)
{
    struct decoded_chunk *decoded = event->decoder->decoded;
    point.time = event->time;
    if (decoded->intake->holds & PROF_HOLDS_TRACKS)
        vec_push(event->decoder->jfr.job, &event->gauges->points,
                 (struct named_point){model_cstring(decoded->names, track), 0, point, collection});
}

static prof_id string_in(const struct gauge_event *event, size_t field)
{
    return model_string(event->decoder->decoded->names, text_in(event, field));
}

static void take_thread_load(const struct gauge_event *event)
{
    uint32_t thread = thread_in(event->decoder, event->record, event->fields[0], true);
    if (thread != NO_ID)
        vec_push(event->decoder->jfr.job, &event->gauges->thread_loads,
                 (struct thread_load){event->time, thread, fraction_at(event, 1), fraction_at(event, 2)});
}

static void take_process_load(const struct gauge_event *event)
{
    float process = fraction_at(event, 0) + fraction_at(event, 1);
    vec_push(event->decoder->jfr.job, &event->gauges->process_loads,
             (struct process_load){event->time, MIN(process, 1), fraction_at(event, 2)});
}

/* Before JDK 11 the event is the new thread's own, and does not name it again. */
static void take_thread_start(const struct gauge_event *event)
{
    struct thread_facts *thread = thread_at(event, event->fields[0] == NO_FIELD);
    event->gauges->machine.records_thread_starts = true;
    if (thread)
        thread->start = event->time;
}

static void take_allocated(const struct gauge_event *event)
{
    struct thread_facts *thread = thread_at(event, 0);
    struct reading reading = {event->time, MAX(integer_at(event, 1), 0)};
    if (thread && (!thread->allocated[0].time || reading.time < thread->allocated[0].time))
        thread->allocated[0] = reading;
    if (thread && reading.time >= thread->allocated[1].time)
        thread->allocated[1] = reading;
}

static void take_exceptions(const struct gauge_event *event)
{
    int64_t count = MAX(integer_at(event, 0), 0);
    vec_push(event->decoder->jfr.job, &event->gauges->exceptions, (struct reading){event->time, count});
    add_point(event, TRACK_EXCEPTIONS, (struct track_point){.value = count}, 0);
}

static void take_exception_count(const struct gauge_event *event)
{
    int64_t *count = &event->gauges->datadog.exceptions;
    *count = saturating_add(*count, MAX(integer_at(event, 0), 0));
}

/* Datadog's wall clock draws 16 threads at a time, or more. Any fewer were skipped for another reason. */
static void take_wall_epoch(const struct gauge_event *event)
{
    enum { FULL_DRAW = 16 };
    double length = (double)nanos_at(event, 0);
    int64_t pool = integer_at(event, 1), sampled = MAX(integer_at(event, 2), 0);
    event->gauges->datadog.pool_time +=
        length * (double)(sampled >= FULL_DRAW ? MAX(pool, sampled) : sampled);
    event->gauges->datadog.sampled_time += length * (double)sampled;
}

static void take_lost_samples(const struct gauge_event *event)
{
    struct thread_facts *thread = thread_at(event, 0);
    int64_t lost = MAX(integer_at(event, 1), 0);
    event->decoder->decoded->lost_samples += (uint64_t)lost;
    if (thread)
        thread->lost_samples = saturating_add(thread->lost_samples, lost);
}

static void take_cpus(const struct gauge_event *event)
{
    event->gauges->machine.cpus = MAX(integer_at(event, 0), 0);
}

static void take_container(const struct gauge_event *event)
{
    event->gauges->machine.container_cpus = MAX(integer_at(event, 0), 0);
}

static void take_flag(const struct gauge_event *event)
{
    if (span_is(text_in(event, 0), "ActiveProcessorCount"))
        event->gauges->machine.cpus_by_flag = MAX(integer_at(event, 1), 0);
}

static void take_pause(const struct gauge_event *event)
{
    struct track_point pause = {.length = nanos_at(event, 1), .cause = string_in(event, 2)};
    vec_push(event->decoder->jfr.job, &event->gauges->pauses, (struct reading){event->time, pause.length});
    add_point(event, TRACK_GC_PAUSE, pause, (uint32_t)integer_at(event, 0) + INT64_C(1));
}

static void take_heap(const struct gauge_event *event)
{
    if (span_is(text_in(event, 1), "After GC"))
        add_point(event, TRACK_HEAP_AFTER_GC, (struct track_point){.value = integer_at(event, 2)},
                  (uint32_t)integer_at(event, 0) + INT64_C(1));
}

static void take_collection(const struct gauge_event *event)
{
    struct collection collection = {(uint32_t)integer_at(event, 0) + INT64_C(1), string_in(event, 1)};
    (void)table_intern(event->decoder->jfr.job, &event->gauges->collections, &collection,
                       sizeof collection.id);
}

static void take_operation(const struct gauge_event *event)
{
    if (integer_at(event, 0) && !list_has_prefix_of(COLLECTOR_OPERATIONS, text_in(event, 1)))
        add_point(event, TRACK_SAFEPOINT,
                  (struct track_point){.length = nanos_at(event, 2), .cause = string_in(event, 1)}, 0);
}

static void take_compile_time(const struct gauge_event *event)
{
    add_point(event, TRACK_COMPILE_TIME, (struct track_point){.value = nanos_at(event, 0)}, 0);
}

static void take_throttling(const struct gauge_event *event)
{
    add_point(event, TRACK_CPU_THROTTLED, (struct track_point){.value = nanos_at(event, 0)}, 0);
}

static void take_thread_dump(const struct gauge_event *event)
{
    if (span_has(text_in(event, 0), "\nFound one Java-level deadlock:"))
        add_point(event, TRACK_DEADLOCKS, (struct track_point){.value = 1}, 0);
}

static const struct gauge_type {
    const char *event, *fields;
    void (*take)(const struct gauge_event *event);
    bool only_for_tracks;
} gauge_types[] = {
    {"jdk.ThreadCPULoad", "eventThread,user,system", take_thread_load},
    {"jdk.CPULoad", "jvmUser,jvmSystem,machineTotal", take_process_load},
    {"jdk.ThreadStart", "thread,eventThread", take_thread_start},
    {"jdk.ThreadAllocationStatistics", "thread,allocated", take_allocated},
    {"jdk.ExceptionStatistics", "throwables", take_exceptions},
    {"datadog.ExceptionCount", "count", take_exception_count},
    {"datadog.WallClockSamplingEpoch", "duration,samplePoolSize,numSuccessfulSamples", take_wall_epoch},
    {"jdk.CPUTimeSamplesLost", "eventThread,lostSamples", take_lost_samples},
    {"jdk.CPUInformation", "hwThreads", take_cpus},
    {"jdk.ContainerConfiguration", "effectiveCpuCount", take_container},
    {"jdk.IntFlag", "name,value", take_flag},
    {"jdk.GCPhasePause", "gcId,duration,name", take_pause},
    {"jdk.GCHeapSummary", "gcId,when,heapUsed", take_heap, true},
    {"jdk.GarbageCollection", "gcId,cause", take_collection, true},
    {"jdk.ExecuteVMOperation", "safepoint,operation,duration", take_operation, true},
    {"jdk.CompilerStatistics", "totalTimeSpent", take_compile_time, true},
    {"jdk.ContainerCPUThrottling", "cpuThrottledTime", take_throttling, true},
    {"jdk.ThreadDump", "result", take_thread_dump, true},
};

bool gauge_bind(const struct chunk_decoder *decoder, const struct jfr_type *type,
                struct gauge_binding *binding)
{
    for (const struct gauge_type *gauge = gauge_types; gauge < gauge_types + COUNT_OF(gauge_types); gauge++) {
        if (!span_is(type->name, gauge->event))
            continue;
        *binding = (struct gauge_binding){gauge, field_named(type, "startTime")};
        const char *names = gauge->fields;
        size_t count = 0;
        for (struct span name; list_next(&names, &name);)
            binding->fields[count++] = field_index(type, name);
        return !gauge->only_for_tracks || (decoder->decoded->intake->holds & PROF_HOLDS_TRACKS);
    }
    return false;
}

void gauge_take(struct chunk_decoder *decoder, const struct gauge_binding *binding,
                const struct record *event)
{
    int64_t time = event_time(decoder, record_value(&decoder->chunk, event, binding->start));
    binding->type->take(
        &(struct gauge_event){decoder, &decoder->decoded->gauges, event, binding->fields, time});
}

void gauges_finish(struct chunk_decoder *decoder)
{
    struct gauges *gauges = &decoder->decoded->gauges;
    sort_by_time(&gauges->process_loads);
    sort_by_time(&gauges->period_changes);
    for (size_t i = 0; i < gauges->points.count; i++) {
        struct named_point *point = &gauges->points.items[i];
        uint32_t index =
            table_find(decoder->jfr.job, &gauges->collections, &point->collection, sizeof point->collection);
        if (index != NO_ID)
            point->point.cause = gauges->collections.items[index].cause;
    }
}

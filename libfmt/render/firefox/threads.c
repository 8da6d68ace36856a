#include <math.h>
#include <stdio.h>

#include "model/units.h"
#include "render/firefox/firefox.h"

static void write_weighted(struct firefox *firefox, const char *key, const struct entry *entries,
                           size_t count, struct weight weight)
{
    struct json_writer *json = &firefox->json;
    const struct column *column = weight_column(weight);
    struct unit unit = unit_parse(model_text(firefox->profile, column->unit));
    double factor = (double)unit.size / pow(10, column->scale) / (unit.dimension == UNIT_TIME ? 1e6 : 1);
    json_open_object(json, key);
    WRITE_COLUMN(json, "time", count, firefox_write_time(firefox, NULL, entries[i].time));
    WRITE_COLUMN(json, "stack", count, json_put_integer(json, NULL, entries[i].stack));
    WRITE_COLUMN(json, "weight", count, json_put_real(json, NULL, (double)entries[i].value * factor, 6));
    /* Without this, the profiler draws a thread as busy all the way from one sample to the next. */
    double nanos = unit.dimension == UNIT_TIME ? factor * 1e6 : factor * (double)firefox->interval;
    if (span_is(model_text(firefox->profile, weight.kind->name), "cpu"))
        WRITE_COLUMN(json, "threadCPUDelta", count,
                     json_put_real(json, NULL, (double)entries[i].value * nanos, 0));
    json_put_string(json, "weightType",
                    span_of(unit.dimension == UNIT_TIME   ? "tracing-ms"
                            : unit.dimension == UNIT_SIZE ? "bytes"
                                                          : "samples"));
    json_put_integer(json, "length", (int64_t)count);
    json_close_object(json);
}

/* The leaf says most about an event: it is the lock's class, the exception, or the method that was traced. */
static void write_marker_data(struct firefox *firefox, const struct entry *entry)
{
    struct json_writer *json = &firefox->json;
    prof_id leaf = firefox->tree.nodes.items[entry->stack + 1].frame;
    json_open_object(json, NULL);
    json_put_string(json, "type", span_of("Event"));
    json_put_string(
        json, "what",
        function_name(&firefox->functions, call_tree_function(&firefox->tree, &firefox->functions, leaf)));
    json_open_object(json, "cause");
    json_put_integer(json, "stack", entry->stack);
    json_close_object(json);
    json_close_object(json);
}

static void write_markers(struct firefox *firefox, const struct entry *entries, size_t count)
{
    enum { INSTANT, INTERVAL };
    struct json_writer *json = &firefox->json;
    json_open_object(json, "markers");
    WRITE_COLUMN(json, "name", count, firefox_write_string_index(firefox, entries[i].kind->name));
    WRITE_COLUMN(json, "startTime", count, firefox_write_time(firefox, NULL, entries[i].time));
    WRITE_COLUMN(json, "endTime", count,
                 firefox_write_time(firefox, NULL, saturating_add(entries[i].time, entries[i].length)));
    WRITE_COLUMN(json, "phase", count, json_put_integer(json, NULL, entries[i].length ? INTERVAL : INSTANT));
    WRITE_COLUMN(json, "category", count, json_put_integer(json, NULL, CATEGORY_EVENT));
    WRITE_COLUMN(json, "data", count, write_marker_data(firefox, &entries[i]));
    json_put_integer(json, "length", (int64_t)count);
    json_close_object(json);
}

/* Recordings seldom say which process they are of, so each source gets a number that tells it apart. */
void firefox_write_process_id(struct firefox *firefox, prof_id source)
{
    char digits[DECIMAL_SIZE];
    size_t length = text_decimal(digits, number_of(firefox->job, &firefox->texts, source), 0);
    json_put_string(&firefox->json, "pid", (struct span){digits, length});
}

static void write_identity(struct firefox *firefox, const struct thread *thread, size_t index)
{
    struct json_writer *json = &firefox->json;
    const prof_profile *profile = firefox->profile;
    json_put_string(json, "name",
                    thread->name ? model_text(profile, thread->name)
                                 : span_of(thread->is_process ? "JVM" : "all"));
    json_put_boolean(json, "isMainThread", thread->is_process);
    if (thread->source)
        json_put_string(json, "processName", model_text(profile, thread->source));
    firefox_write_process_id(firefox, thread->source);
    /* The profiler needs ids that are unique across processes, and a thread that was renamed has two tracks.
     */
    char id[DECIMAL_SIZE], both[100];
    text_decimal(id, thread->id, 0);
    snprintf(both, sizeof both, "%.40s#%zu", thread->id_text ? model_text(profile, thread->id_text).text : id,
             index);
    json_put_string(json, "tid", span_of(both));
    json_put_string(json, "processType", span_of("default"));
    json_put_integer(json, "processStartupTime", 0);
    json_put_null(json, "processShutdownTime");
    json_put_integer(json, "registerTime", 0);
    json_put_null(json, "unregisterTime");
    json_put_literal(json, "pausedRanges", span_of("[]"));
    json_put_boolean(json, "showMarkersInTimeline", thread->is_process || thread->count[MARKERS]);
}

void firefox_write_threads(struct firefox *firefox)
{
    struct json_writer *json = &firefox->json;
    json_open_array(json, "threads");
    for (size_t i = 0; i < firefox->threads.count && job_ok(firefox->job); i++) {
        const struct thread *thread = &firefox->threads.items[i];
        const struct entry *entries[TABLES];
        for (enum table table = 0; table < TABLES; table++)
            entries[table] =
                thread->count[table] ? firefox->entries[table].items + thread->first[table] : NULL;
        json_break_line(json);
        json_open_object(json, NULL);
        write_identity(firefox, thread, i);
        write_weighted(firefox, "samples", entries[SAMPLES], thread->count[SAMPLES], firefox->weight);
        if (entries[ALLOCATIONS])
            write_weighted(firefox, "nativeAllocations", entries[ALLOCATIONS], thread->count[ALLOCATIONS],
                           (struct weight){entries[ALLOCATIONS]->kind, PROF_TOTAL});
        if (thread->is_process)
            firefox_write_pauses(firefox, thread->source);
        else
            write_markers(firefox, entries[MARKERS], thread->count[MARKERS]);
        json_close_object(json);
    }
    json_close_array(json);
}

/* Pauses as markers, and gauges as counters. */
#include <stdlib.h>

#include "render/firefox/firefox.h"

struct named_point {
    struct track_point point;
    prof_id track;
};

typedef VEC(struct named_point) point_vec;

static int by_time(const void *first, const void *second)
{
    const struct track_point *a = first, *b = second;
    return a->time != b->time ? COMPARE(a->time, b->time) : COMPARE(a->length, b->length);
}

/* The points of a source's tracks that are in the list `names`, in the order of time. */
static point_vec points_of(struct firefox *firefox, prof_id source, const char *names)
{
    const prof_profile *profile = firefox->profile;
    point_vec points = {0};
    for (struct span name; list_next(&names, &name);) {
        struct track key = {model_find_string(profile, name), source};
        uint32_t id = table_find(firefox->job, &profile->tracks, &key, offsetof(struct track, points));
        for (size_t i = 0; id != NO_ID && i < profile->tracks.items[id].points.count; i++)
            vec_push(firefox->job, &points,
                     (struct named_point){profile->tracks.items[id].points.items[i], key.name});
    }
    if (points.count)
        qsort(points.items, points.count, sizeof *points.items, by_time);
    return points;
}

static void write_cause(struct firefox *firefox, prof_id cause)
{
    json_open_object(&firefox->json, NULL);
    json_put_string(&firefox->json, "type", span_of("Event"));
    json_put_string(&firefox->json, "what", model_text(firefox->profile, cause));
    json_close_object(&firefox->json);
}

void firefox_write_pauses(struct firefox *firefox, prof_id source)
{
    struct json_writer *json = &firefox->json;
    point_vec pauses = points_of(firefox, source, TRACK_GC_PAUSE "," TRACK_SAFEPOINT);
    const struct named_point *at = pauses.items;
    json_open_object(json, "markers");
    WRITE_COLUMN(json, "name", pauses.count, firefox_write_string_index(firefox, at[i].track));
    WRITE_COLUMN(json, "startTime", pauses.count, firefox_write_time(firefox, NULL, at[i].point.time));
    WRITE_COLUMN(json, "endTime", pauses.count,
                 firefox_write_time(firefox, NULL, saturating_add(at[i].point.time, at[i].point.length)));
    write_constant_column(json, "phase", pauses.count, "1");
    WRITE_COLUMN(json, "category", pauses.count, json_put_integer(json, NULL, CATEGORY_PAUSE));
    WRITE_COLUMN(json, "data", pauses.count, write_cause(firefox, at[i].point.cause));
    json_put_integer(json, "length", (int64_t)pauses.count);
    json_close_object(json);
    vec_free(&pauses);
}

static const struct gauge {
    const char *track, *label, *colour;
    bool is_share; /* of all the CPUs; the other is in bytes */
} gauges[] = {
    {TRACK_PROCESS_CPU, "Process CPU", "green", true},
    {TRACK_MACHINE_CPU, "Machine CPU", "grey", true},
    {TRACK_HEAP_AFTER_GC, "Heap after GC", "orange", false},
};

static void write_display(struct json_writer *json, const struct gauge *gauge)
{
    json_open_object(json, "display");
    json_put_string(json, "graphType", span_of(gauge->is_share ? "line-rate" : "line-accumulated"));
    json_put_string(json, "unit", span_of(gauge->is_share ? "percent" : "bytes"));
    json_put_string(json, "color", span_of(gauge->colour));
    json_put_null(json, "markerSchemaLocation");
    json_put_integer(json, "sortWeight", gauge - gauges);
    json_put_string(json, "label", span_of(gauge->label));
    json_open_array(json, "tooltipRows");
    json_open_object(json, NULL);
    json_put_string(json, "type", span_of("value"));
    json_put_string(json, "source", span_of(gauge->is_share ? "rate" : "accumulated"));
    json_put_literal(json, "format",
                     span_of(gauge->is_share ? "{\"unit\":\"percent\"}" : "{\"unit\":\"bytes\"}"));
    json_put_string(json, "label", span_of(gauge->label));
    json_close_object(json);
    json_close_array(json);
    json_close_object(json);
}

/* Sample 0 is at the first point's start, since the profiler ignores its count. Each other ends a point. */
static int64_t time_of(const point_vec *points, size_t sample)
{
    const struct track_point *point = &points->items[sample ? sample - 1 : 0].point;
    return sample ? saturating_add(point->time, point->length) : point->time;
}

/* A counter has what was added since its last sample: the milliseconds of a share, or a change of size. */
static double count_of(const struct gauge *gauge, const point_vec *points, size_t sample)
{
    if (!sample)
        return 0;
    double value = (double)points->items[sample - 1].point.value;
    if (gauge->is_share)
        return value / 1e6 * (double)((__int128)time_of(points, sample) - time_of(points, sample - 1)) / 1e6;
    return sample > 1 ? value - (double)points->items[sample - 2].point.value : value;
}

static void write_counter(struct firefox *firefox, const struct gauge *gauge, size_t thread)
{
    struct json_writer *json = &firefox->json;
    prof_id source = firefox->threads.items[thread].source;
    point_vec points = points_of(firefox, source, gauge->track);
    if (!points.count)
        return;
    json_open_object(json, NULL);
    json_put_string(json, "name", span_of(gauge->track));
    json_put_string(json, "category", span_of("JVM"));
    json_put_string(json, "description", span_of(gauge->label));
    firefox_write_process_id(firefox, source);
    json_put_integer(json, "mainThreadIndex", (int64_t)thread);
    write_display(json, gauge);
    json_open_object(json, "samples");
    WRITE_COLUMN(json, "time", points.count + 1, firefox_write_time(firefox, NULL, time_of(&points, i)));
    WRITE_COLUMN(json, "count", points.count + 1, json_put_real(json, NULL, count_of(gauge, &points, i), 3));
    json_put_integer(json, "length", (int64_t)points.count + 1);
    json_close_object(json);
    json_close_object(json);
    vec_free(&points);
}

void firefox_write_counters(struct firefox *firefox)
{
    json_open_array(&firefox->json, "counters");
    for (size_t thread = 0; thread < firefox->threads.count; thread++)
        for (size_t i = 0; firefox->threads.items[thread].is_process && i < COUNT_OF(gauges); i++)
            write_counter(firefox, &gauges[i], thread);
    json_close_array(&firefox->json);
}

#include "render/firefox/firefox.h"

enum { PROCESSED_VERSION = 63, GECKO_VERSION = 34 };

static void write_categories(struct json_writer *json)
{
    /* The profiler takes the first grey one as the default, and hides the samples of the one named Idle. */
    static const char *const categories[CATEGORIES][2] = {
        {"Other", "grey"},     {"Interpreted", "lightblue"},
        {"Compiled", "green"}, {"Inlined", "blue"},
        {"Native", "red"},     {"C++", "yellow"},
        {"Kernel", "orange"},  {"C1 compiled", "brown"},
        {"Waker", "purple"},   {"Idle", "transparent"},
        {"Pause", "lightred"}, {"Event", "magenta"},
    };
    json_open_array(json, "categories");
    for (size_t i = 0; i < CATEGORIES; i++) {
        json_open_object(json, NULL);
        json_put_string(json, "name", span_of(categories[i][0]));
        json_put_string(json, "color", span_of(categories[i][1]));
        json_put_literal(json, "subcategories", span_of("[\"Other\"]"));
        json_close_object(json);
    }
    json_close_array(json);
}

static size_t busiest_thread(const struct firefox *firefox)
{
    size_t busiest = 0;
    for (size_t i = 1; i < firefox->threads.count; i++)
        if (firefox->threads.items[i].busy > firefox->threads.items[busiest].busy)
            busiest = i;
    return busiest;
}

static void write_meta(struct firefox *firefox, const prof_options *options)
{
    struct json_writer *json = &firefox->json;
    const prof_profile *profile = firefox->profile;
    bool has_date =
        !model_has_clock(profile, CLOCK_FROM_BOOT) && !model_has_clock(profile, CLOCK_WITHOUT_ZONE);
    json_open_object(json, "meta");
    json_put_integer(json, "version", GECKO_VERSION);
    json_put_integer(json, "preprocessedProfileVersion", PROCESSED_VERSION);
    json_put_string(json, "importedFrom", span_of("libprofformat"));
    json_put_string(json, "product", span_of(options->title ? options->title : "Profile"));
    json_put_decimal(json, "interval", firefox->interval, 6);
    json_put_decimal(json, "startTime", has_date ? firefox->start : 0, 6);
    json_put_integer(json, "profilingStartTime", 0);
    firefox_write_time(firefox, "profilingEndTime", saturating_add(firefox->end, firefox->interval));
    json_put_literal(json, "sampleUnits",
                     span_of("{\"time\":\"ms\",\"eventDelay\":\"ms\",\"threadCPUDelta\":\"ns\"}"));
    json_put_integer(json, "processType", 0);
    json_put_integer(json, "stackwalk", 0);
    json_put_boolean(json, "symbolicated", true);
    json_put_boolean(json, "symbolicationNotSupported", true);
    json_put_boolean(json, "usesOnlyOneStackType", true);
    json_put_boolean(json, "sourceCodeIsNotOnSearchfox", true);
    WRITE_COLUMN(json, "initialSelectedThreads", 1,
                 json_put_integer(json, NULL, (int64_t)busiest_thread(firefox)));
    write_categories(json);
    json_put_literal(json, "markerSchema",
                     span_of("[{\"name\":\"Event\",\"chartLabel\":\"{marker.data.what}\","
                             "\"tableLabel\":\"{marker.data.what}\","
                             "\"display\":[\"marker-chart\",\"marker-table\",\"timeline-overview\"],"
                             "\"fields\":[{\"key\":\"what\",\"label\":\"What\",\"format\":\"string\"}]}]"));
    json_close_object(json);
}

static prof_status firefox_write(prof_sink *sink, const prof_profile *profile, const prof_options *options)
{
    struct firefox firefox = {sink->job, json_writer_on(sink, JSON_COMPACT), profile,
                              weight_to_write(sink, profile)};
    if (firefox_gather(&firefox, options)) {
        json_open_object(&firefox.json, NULL);
        write_meta(&firefox, options);
        json_put_literal(&firefox.json, "libs", span_of("[]"));
        firefox_write_threads(&firefox);
        firefox_write_counters(&firefox);
        firefox_write_tables(&firefox);
        json_close_object(&firefox.json);
    }
    firefox_free(&firefox);
    return job_status(sink->job);
}

const prof_format format_firefox = {
    .name = "firefox",
    .description = "timelines for the Firefox Profiler",
    .suffixes = "firefox.json",
    .labels = LABEL_THREAD "," LABEL_THREAD_ID "," LABEL_POOL "," LABEL_SOURCE,
    .holds = PROF_HOLDS_KINDS | PROF_HOLDS_TIMES | PROF_HOLDS_FRAME_TYPES | PROF_HOLDS_TRUNCATION |
             PROF_HOLDS_FILES | PROF_HOLDS_TRACKS,
    .flags = PROF_FORMAT_FOR_PEOPLE | PROF_FORMAT_TITLED | PROF_FORMAT_ONE_SAMPLED,
    .write = firefox_write,
};

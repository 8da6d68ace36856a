/* Events that describe the recording: who wrote it, and how often it sampled. */
#include "formats/jfr/decoder.h"

#define ASYNC_PROFILER "async-profiler "

/* "20 ms", or a bare number of nanoseconds. Anything else, such as "everyChunk", gives 0. */
static int64_t parse_nanos(struct span text)
{
    static const struct {
        const char *name;
        int64_t nanos;
    } units[] = {{"", 1},           {"ns", 1},          {"us", 1000},         {"ms", 1000000},
                 {"s", 1000000000}, {"m", 60000000000}, {"h", 3600000000000}, {"d", 86400000000000}};
    struct span digits = {(text = span_trim(text)).text, 0};
    while (digits.length < text.length && text.text[digits.length] >= '0' && text.text[digits.length] <= '9')
        digits.length++;
    int64_t number;
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (span_is(span_trim(span_from(text, digits.length)), units[i].name) &&
            span_to_integer(digits, &number))
            return __builtin_mul_overflow(number, units[i].nanos, &number) ? 0 : number;
    return 0;
}

/* Of each setting, the first in the chunk holds. */
static void take_setting(struct chunk_decoder *decoder, const struct record *event)
{
    struct chunk_reader *jfr = &decoder->jfr;
    struct async_settings *settings = &decoder->decoded->settings;
    struct span name = text_named(jfr, event, "name");
    bool is_event = span_is(name, "event"), is_interval = span_is(name, "interval");
    bool is_wall = span_is(name, "wall"), is_period = span_is(name, "period");
    settings->any = true;
    if (span_is(name, "jstackdepth")) {
        settings->stack_depth = parse_nanos(text_named(jfr, event, "value"));
        return;
    }
    if (!is_event && !is_interval && !is_wall && !is_period)
        return;
    struct span value = text_named(jfr, event, "value");
    int64_t nanos = parse_nanos(value);
    if (is_event && !settings->has_event) {
        settings->has_event = true;
        text_printable(value, settings->event, sizeof settings->event);
    }
    struct interval_setting *setting = is_interval ? &settings->interval : is_wall ? &settings->wall : NULL;
    if (setting && !setting->present)
        *setting = (struct interval_setting){true, nanos};

    const struct jfr_type *type =
        chunk_type(jfr->chunk, (uint64_t)record_integer(jfr, event, field_named(event->type, "id")));
    const struct event_rule *rule =
        type && (is_period || is_interval) ? rule_for_event(jfr->job, type->name) : NULL;
    int64_t *period =
        rule ? &decoder->decoded->periods.items[rule - job_rules(jfr->job)->events.items] : NULL;
    if (period && !*period)
        *period = nanos;
}

bool settings_describe(const struct jfr_type *type)
{
    return list_has("jdk.ActiveSetting,jdk.ActiveRecording,jdk.JVMInformation,jdk.CPUTimeSamplesLost",
                    type->name);
}

void settings_take(struct chunk_decoder *decoder, const struct record *event)
{
    struct chunk_reader *jfr = &decoder->jfr;
    struct decoded_chunk *decoded = decoder->decoded;
    struct span type = event->type->name;
    if (span_is(type, "jdk.ActiveSetting")) {
        take_setting(decoder, event);
    } else if (span_is(type, "jdk.CPUTimeSamplesLost")) {
        decoded->lost_samples +=
            (uint64_t)MAX(record_integer(jfr, event, field_named(event->type, "lostSamples")), 0);
    } else if (span_is(type, "jdk.ActiveRecording")) {
        struct span name = text_named(jfr, event, "name");
        decoded->from_async_profiler |= span_starts(name, ASYNC_PROFILER);
        if (span_starts(name, ASYNC_PROFILER))
            text_printable(name, decoded->producer, sizeof decoded->producer);
    } else if (!decoded->from_async_profiler) {
        /* The rest of it says where and by whom the JVM was built. */
        struct span version = text_named(jfr, event, "jvmVersion");
        const char *rest = memmem(version.text, version.length, " for ", strlen(" for "));
        version.length = rest ? (size_t)(rest - version.text) : version.length;
        text_printable(version, decoded->producer, sizeof decoded->producer);
    }
}

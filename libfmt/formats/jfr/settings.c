/* Events that describe the recording: who wrote it, and how often it sampled. */
#include <stdlib.h>

#include "formats/jfr/decoder.h"
#include "model/units.h"

#define ASYNC_PROFILER "async-profiler "

/* "20 ms", or a bare number of nanoseconds. Anything else, such as "everyChunk", gives 0. */
static int64_t parse_nanos(struct span text)
{
    struct span digits = {(text = span_trim(text)).text, 0};
    while (digits.length < text.length && text.text[digits.length] >= '0' && text.text[digits.length] <= '9')
        digits.length++;
    struct span unit = span_trim(span_from(text, digits.length));
    int64_t number;
    return span_to_integer(digits, &number) &&
                   !__builtin_mul_overflow(number, unit.length ? nanos_in_unit(unit) : 1, &number)
               ? number
               : 0;
}

/* "300/s". Anything else, such as "off" or a period, gives 0. */
static int64_t parse_rate(struct span text)
{
    struct span events;
    int64_t nanos = span_take(&text, '/', &events) ? nanos_in_unit(span_trim(text)) : 0;
    return nanos ? MAX(real_to_integer((double)parse_nanos(events) * 1e9 / (double)nanos), 1) : 0;
}

/* Of each of these, the first in the chunk holds. */
static void take_async_setting(struct async_settings *settings, struct span name, struct span value)
{
    size_t interval = interval_named(name);
    if (interval < INTERVALS && !settings->intervals[interval].present) {
        settings->intervals[interval] = (struct setting){true, parse_nanos(value)};
    } else if (span_is(name, "event") && !settings->has_event) {
        settings->has_event = true;
        text_printable(value, settings->event, sizeof settings->event);
    } else if (span_is(name, "engine")) {
        text_printable(value, settings->engine, sizeof settings->engine);
    } else if (span_is(name, "jstackdepth")) {
        settings->stack_depth = parse_nanos(value);
    } else if (span_is(name, "begin")) {
        settings->sometimes_off = value.length;
    }
}

static void keep_largest(struct setting *setting, int64_t value)
{
    *setting = (struct setting){true, MAX(setting->value, value)};
}

static void take_period(struct chunk_decoder *decoder, const struct record *event,
                        const struct event_rule *rule, struct setting *first, int64_t period)
{
    int64_t time = event_time(decoder, (uint64_t)integer_named(&decoder->jfr, event, "startTime"));
    if (!first->present)
        *first = (struct setting){true, period};
    if (rule->estimate == ESTIMATE_THREAD_CPU || rule->estimate == ESTIMATE_NATIVE_CPU)
        vec_push(decoder->jfr.job, &decoder->decoded->gauges.period_changes,
                 (struct period_change){time, period, rule});
}

static void take_setting(struct chunk_decoder *decoder, const struct record *event)
{
    struct chunk_reader *jfr = &decoder->jfr;
    struct gauges *gauges = &decoder->decoded->gauges;
    /* The next string that is read may take this one's place. */
    char copy[16];
    struct span name = text_named(jfr, event, "name");
    name =
        (struct span){memcpy(copy, name.text, MIN(name.length, sizeof copy)), MIN(name.length, sizeof copy)};
    gauges->async.any = true;
    if (!decoder->decoded->from_jdk)
        take_async_setting(&gauges->async, name, text_named(jfr, event, "value"));
    bool is_period = span_is(name, "period") || span_is(name, "interval");
    const struct jfr_type *type = chunk_type(jfr->chunk, (uint64_t)integer_named(jfr, event, "id"));
    if (type && span_is(name, "enabled") && span_is(type->name, "jdk.ThreadStart"))
        gauges->machine.records_thread_starts |= span_is(text_named(jfr, event, "value"), "true");
    if (!type || !(is_period || list_has("threshold,throttle,ratelimit", name)))
        return;
    struct span value = text_named(jfr, event, "value");
    if (is_period && span_is(type->name, "jdk.ThreadCPULoad"))
        gauges->machine.thread_load_period = parse_nanos(value);
    const struct event_rule *rule = rule_for_event(jfr->job, type->name);
    if (!rule)
        return;
    struct event_settings *settings = &gauges->settings.items[rule - job_rules(jfr->job)->events.items];
    if (span_is(name, "threshold"))
        keep_largest(&settings->threshold, parse_nanos(value));
    else if (span_is(name, "throttle"))
        keep_largest(&settings->throttle, parse_rate(value));
    else if (!is_period && rate_limit_of(rule) < RATE_LIMITS)
        keep_largest(&gauges->async.rate_limits[rate_limit_of(rule)], parse_nanos(value));
    else if (is_period && parse_nanos(value))
        take_period(decoder, event, rule, &settings->period, parse_nanos(value));
}

bool settings_describe(const struct jfr_type *type)
{
    return list_has("jdk.ActiveSetting,jdk.ActiveRecording,jdk.JVMInformation", type->name);
}

void settings_take(struct chunk_decoder *decoder, const struct record *event)
{
    struct chunk_reader *jfr = &decoder->jfr;
    struct decoded_chunk *decoded = decoder->decoded;
    struct span type = event->type->name;
    if (span_is(type, "jdk.ActiveSetting")) {
        take_setting(decoder, event);
    } else if (span_is(type, "jdk.ActiveRecording")) {
        struct span name = text_named(jfr, event, "name");
        if (!span_starts(name, ASYNC_PROFILER))
            return;
        decoded->from_async_profiler = true;
        text_printable(name, decoded->producer, sizeof decoded->producer);
        decoded->async_profiler_version = strtol(decoded->producer + strlen(ASYNC_PROFILER), NULL, 10);
    } else if (!decoded->from_async_profiler) {
        decoded->gauges.machine.jvm_start =
            chunk_nanos(jfr->chunk, JFR_MILLISECONDS, integer_named(jfr, event, "jvmStartTime"));
        /* The rest of it says where and by whom the JVM was built. */
        struct span version = text_named(jfr, event, "jvmVersion");
        const char *rest = memmem(version.text, version.length, " for ", strlen(" for "));
        version.length = rest ? (size_t)(rest - version.text) : version.length;
        text_printable(version, decoded->producer, sizeof decoded->producer);
    }
}

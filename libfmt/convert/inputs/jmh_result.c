#include "convert/inputs/jmh_result.h"

#include <math.h>

#include "io/decimal.h"
#include "io/json.h"
#include "model/units.h"

struct reader {
    struct job *job;
    struct json *json;
    byte_vec benchmark, parameters;
    const char *mode;
    int64_t threads;
    double iteration; /* nanoseconds, as is the next */
    double unit;
    bool is_rate; /* the score is of operations in a unit, not the units that one takes */
    VEC(struct score {
        size_t fork;
        double value;
    }) scores;
};

/* Scores span so many powers of ten that no one scale holds them all. 0 for "NaN". */
static double read_real(struct json *json)
{
    struct span text = json_string(json);
    int64_t value;
    for (int scale = 18; scale >= 0; scale -= 6)
        if (decimal_parse(text, (unsigned)scale, &value))
            return (double)value / pow(10, scale);
    return 0;
}

/* As Java's URLEncoder does, with async-profiler's '_' in place of '%'. */
static void add_encoded(struct job *job, byte_vec *out, struct span text)
{
    for (size_t i = 0; i < text.length; i++) {
        uint8_t c = (uint8_t)text.text[i];
        if (((c | 32) >= 'a' && (c | 32) <= 'z') || (c >= '0' && c <= '9') || (c && strchr("-_.* ", c)))
            vec_push(job, out, c == ' ' ? '+' : c);
        else
            bytes_printf(job, out, "_%02X", c);
    }
}

static void read_parameters(struct reader *reader)
{
    json_object(reader->json);
    for (struct span key; json_member(reader->json, &key);) {
        vec_push(reader->job, &reader->parameters, '-');
        add_encoded(reader->job, &reader->parameters, key);
        vec_push(reader->job, &reader->parameters, '-');
        add_encoded(reader->job, &reader->parameters, json_string(reader->json));
    }
}

/* A list of times, each with how often it was seen. */
static double read_mean(struct json *json)
{
    double sum = 0, count = 0;
    for (json_array(json); json_item(json);) {
        double pair[2] = {0};
        json_array(json);
        for (size_t i = 0; json_item(json); i++)
            pair[i > 0] = read_real(json);
        sum += pair[0] * pair[1];
        count += pair[1];
    }
    return count > 0 ? sum / count : 0;
}

static void read_scores(struct reader *reader)
{
    struct json *json = reader->json;
    json_array(json);
    for (size_t fork = 0; json_item(json); fork++)
        for (json_array(json); json_item(json);)
            vec_push(reader->job, &reader->scores,
                     (struct score){fork, json_peek(json) == JSON_ARRAY ? read_mean(json) : read_real(json)});
}

static void read_metric(struct reader *reader)
{
    json_object(reader->json);
    for (struct span key; json_member(reader->json, &key);) {
        if (span_is(key, "rawData") || span_is(key, "rawDataHistogram")) {
            read_scores(reader);
        } else if (span_is(key, "scoreUnit")) {
            struct span unit = json_string(reader->json);
            reader->is_rate = span_skip(&unit, "ops/");
            if (reader->is_rate)
                reader->unit = (double)nanos_in_unit(unit);
            else if (span_ends(unit, "/op"))
                reader->unit = (double)nanos_in_unit((struct span){unit.text, unit.length - strlen("/op")});
        } else {
            json_skip(reader->json);
        }
    }
}

/* A single shot is left out: the result does not say how many operations it had. */
static const char *name_of_mode(struct span mode)
{
    return span_is(mode, "thrpt")    ? "-Throughput"
           : span_is(mode, "avgt")   ? "-AverageTime"
           : span_is(mode, "sample") ? "-SampleTime"
                                     : NULL;
}

/* As in "200 ms". */
static double read_time(struct json *json)
{
    struct span text = json_string(json), digits;
    int64_t number;
    return span_take(&text, ' ', &digits) && span_to_integer(digits, &number)
               ? (double)number * (double)nanos_in_unit(text)
               : 0;
}

static void read_benchmark(struct reader *reader)
{
    struct json *json = reader->json;
    json_object(json);
    for (struct span key; json_member(json, &key);) {
        if (span_is(key, "benchmark"))
            add_encoded(reader->job, &reader->benchmark, json_string(json));
        else if (span_is(key, "mode"))
            reader->mode = name_of_mode(json_string(json));
        else if (span_is(key, "threads"))
            reader->threads = json_integer(json);
        else if (span_is(key, "measurementTime"))
            reader->iteration = read_time(json);
        else if (span_is(key, "params"))
            read_parameters(reader);
        else if (span_is(key, "primaryMetric"))
            read_metric(reader);
        else
            json_skip(json);
    }
}

/* Each thread finishes the operation that it is in when the time is up. */
static double operations_in_iteration(const struct reader *reader, double score)
{
    double threads = (double)reader->threads;
    double one_takes = reader->is_rate ? reader->unit * threads / score : reader->unit * score;
    return threads * ceil(reader->iteration / one_takes);
}

static void add_trial(struct reader *reader, struct arena *names, trial_vec *trials)
{
    if (!reader->mode || reader->threads <= 0 || reader->iteration <= 0 || !reader->unit ||
        !reader->scores.count)
        return;
    size_t last = reader->scores.items[reader->scores.count - 1].fork;
    double in_all = 0, in_last = 0, duration = 0;
    for (size_t i = 0; i < reader->scores.count; i++) {
        struct score score = reader->scores.items[i];
        if (score.value <= 0)
            return;
        double operations = operations_in_iteration(reader, score.value);
        in_all += operations;
        in_last += score.fork == last ? operations : 0;
        duration += score.fork == last ? reader->iteration : 0;
    }
    bytes_add(reader->job, &reader->benchmark, span_of(reader->mode));
    bytes_add(reader->job, &reader->benchmark, span_of_bytes(&reader->parameters));
    struct span name = span_of_bytes(&reader->benchmark);
    if (in_all < 9e18 && duration < 9e18 &&
        (name.text = arena_copy(reader->job, names, name.text, name.length)))
        vec_push(
            reader->job, trials,
            (struct trial){name, llround(in_last), llround(in_all / (double)(last + 1)), llround(duration)});
}

bool jmh_read_result(prof_source *source, struct arena *names, trial_vec *trials)
{
    struct span head = span_trim(source_peek(source, 4096));
    const char *object = span_starts(head, "[") ? memchr(head.text, '{', head.length) : NULL;
    if (!object ||
        !json_has_key((const uint8_t *)object, head.length - (size_t)(object - head.text), "jmhVersion"))
        return false;
    struct json *json = json_open(source);
    for (bool is_open = json && json_array(json); is_open && json_item(json);) {
        struct reader reader = {source->job, json};
        read_benchmark(&reader);
        if (job_ok(source->job))
            add_trial(&reader, names, trials);
        vec_free(&reader.benchmark);
        vec_free(&reader.parameters);
        vec_free(&reader.scores);
    }
    json_close(json);
    return true;
}

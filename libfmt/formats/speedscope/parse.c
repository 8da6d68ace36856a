/* The JSON's layout. Members can come in any order. */
#include "formats/speedscope/speedscope.h"
#include "io/decimal.h"
#include "io/json.h"

struct parser {
    prof_profile *profile;
    struct job *job;
    struct json *json;
    struct speedscope_file *file;
    size_t frames_needed;
    uint64_t needed_at;

    id_vec path; /* of a sample, its frames; among events, the stack of each open frame */
    id_vec samples;
    VEC(billionths) weights; /* only those that come before their samples */
    size_t weights_seen;
};

static void fail(struct parser *parser, const char *cause)
{
    job_fail_at(parser->job, PROF_ERR_CORRUPT, json_offset(parser->json), "%s", cause);
}

static billionths take_number(struct parser *parser)
{
    struct span text = json_string(parser->json);
    int64_t value, factor = 1;
    for (int scale = 9; scale >= 0; scale--, factor *= 10)
        if (decimal_parse(text, (unsigned)scale, &value))
            return (billionths)value * factor;
    fail(parser, "a number that fits in 64 bits was expected");
    return 0;
}

static prof_id take_text(struct parser *parser)
{
    return json_null(parser->json) ? 0 : model_string(parser->profile, json_string(parser->json));
}

static int64_t take_position(struct parser *parser)
{
    int64_t position = json_null(parser->json) ? 0 : json_integer(parser->json);
    return MAX(position, 0);
}

static uint32_t take_frame_index(struct parser *parser)
{
    int64_t index = json_integer(parser->json);
    if (index < 0 || index >= NO_ID) {
        fail(parser, "a frame index is out of range");
    } else if ((size_t)index >= parser->frames_needed) {
        parser->frames_needed = (size_t)index + 1;
        parser->needed_at = json_offset(parser->json);
    }
    return (uint32_t)index;
}

enum { ROW_KEY = offsetof(struct speedscope_row, stack) + sizeof(prof_id) };

static struct speedscope_row row_of(const struct parser *parser, prof_id stack)
{
    return (struct speedscope_row){.part = (uint32_t)parser->file->parts.count, .stack = stack};
}

static void add_weight(struct parser *parser, prof_id stack, billionths weight)
{
    struct speedscope_file *file = parser->file;
    struct speedscope_row row = row_of(parser, stack);
    uint32_t id = weight > 0 ? table_intern(parser->job, &file->rows, &row, ROW_KEY) : NO_ID;
    if (weight < 0)
        fail(parser, "a weight is negative, or an event is earlier than the one before it");
    if (id != NO_ID && (file->rows.items[id].weight += weight) > (billionths)INT64_MAX * SECOND)
        job_fail(parser->job, PROF_ERR_OVERFLOW, "the sum of the weights does not fit in 64 bits");
}

static void parse_samples(struct parser *parser)
{
    for (json_array(parser->json); json_item(parser->json);) {
        parser->path.count = 0;
        for (json_array(parser->json); json_item(parser->json);)
            vec_push(parser->job, &parser->path, take_frame_index(parser));
        vec_push(
            parser->job, &parser->samples,
            stacks_add(parser->job, &parser->file->stacks, parser->path.items, parser->path.count, false));
    }
}

static void parse_weights(struct parser *parser)
{
    for (json_array(parser->json); json_item(parser->json); parser->weights_seen++) {
        billionths weight = take_number(parser);
        if (parser->weights_seen + 8 < parser->samples.count) {
            struct speedscope_row soon = row_of(parser, parser->samples.items[parser->weights_seen + 8]);
            index_prefetch(&parser->file->rows.index, hash_key(&soon, ROW_KEY, parser->job->seed));
        }
        if (!parser->weights.count && parser->weights_seen < parser->samples.count)
            add_weight(parser, parser->samples.items[parser->weights_seen], weight);
        else
            vec_push(parser->job, &parser->weights, weight);
    }
}

struct event {
    billionths at;
    uint32_t frame;
    bool opens;
};

static bool parse_event(struct parser *parser, struct event *event)
{
    bool has_type = false, has_time = false;
    event->frame = NO_ID;
    json_object(parser->json);
    for (struct span key; json_member(parser->json, &key);) {
        if (span_is(key, "type")) {
            struct span type = json_string(parser->json);
            event->opens = span_is(type, "O");
            has_type = event->opens || span_is(type, "C");
        } else if (span_is(key, "at")) {
            event->at = take_number(parser);
            has_time = true;
        } else if (span_is(key, "frame")) {
            event->frame = take_frame_index(parser);
        } else {
            json_skip(parser->json);
        }
    }
    if (!has_type || !has_time || event->frame == NO_ID)
        fail(parser, "an event needs a type (O or C), a time and a frame");
    return job_ok(parser->job);
}

/* Time with no frame open is idle, and weighs nothing. */
static void parse_events(struct parser *parser)
{
    struct stacks *stacks = &parser->file->stacks;
    id_vec *open = &parser->path;
    struct event event = {0};
    open->count = 0;
    json_array(parser->json);
    for (billionths last = -(billionths)INT64_MAX * SECOND;
         json_item(parser->json) && parse_event(parser, &event); last = event.at) {
        prof_id top = open->count ? open->items[open->count - 1] : STACK_EMPTY;
        size_t length;
        const prof_id *run = stack_run(stacks, top, &length);
        if (open->count || event.at < last)
            add_weight(parser, top, event.at - last);
        if (event.opens)
            vec_push(parser->job, open, stacks_add_leaf(parser->job, stacks, top, event.frame));
        else if (length && run[length - 1] == event.frame)
            open->count--;
        else
            fail(parser, "an event closes a frame that is not the innermost open one");
    }
    if (open->count)
        fail(parser, "frames are still open after the last event");
}

static void parse_part(struct parser *parser)
{
    struct speedscope_part part = {.first_row = parser->file->rows.count};
    parser->samples.count = parser->weights.count = parser->weights_seen = 0;
    json_object(parser->json);
    for (struct span key; json_member(parser->json, &key);) {
        if (span_is(key, "name"))
            part.name = take_text(parser);
        else if (span_is(key, "unit"))
            part.unit = take_text(parser);
        else if (span_is(key, "samples"))
            parse_samples(parser);
        else if (span_is(key, "weights"))
            parse_weights(parser);
        else if (span_is(key, "events"))
            parse_events(parser);
        else
            json_skip(parser->json);
    }
    if (parser->weights_seen != parser->samples.count)
        fail(parser, "a profile does not have as many weights as samples");
    for (size_t i = 0; i < parser->weights.count && job_ok(parser->job); i++)
        add_weight(parser, parser->samples.items[parser->samples.count - parser->weights.count + i],
                   parser->weights.items[i]);
    part.rows = parser->file->rows.count - part.first_row;
    vec_push(parser->job, &parser->file->parts, part);
}

static void parse_frame(struct parser *parser)
{
    prof_function function = {0};
    prof_frame frame = {0};
    json_object(parser->json);
    for (struct span key; json_member(parser->json, &key);) {
        if (span_is(key, "name"))
            function.name = take_text(parser);
        else if (span_is(key, "file"))
            function.file = take_text(parser);
        else if (span_is(key, "line"))
            frame.line = take_position(parser);
        else if (span_is(key, "col"))
            frame.column = take_position(parser);
        else
            json_skip(parser->json);
    }
    function.name = function.name ? function.name : model_cstring(parser->profile, "(anonymous)");
    frame.function = model_function(parser->profile, function);
    vec_push(parser->job, &parser->file->frames, model_frame(parser->profile, frame));
}

static void parse_shared(struct parser *parser)
{
    json_object(parser->json);
    for (struct span key; json_member(parser->json, &key);)
        if (span_is(key, "frames"))
            for (json_array(parser->json); json_item(parser->json);)
                parse_frame(parser);
        else
            json_skip(parser->json);
}

static void parse_file(struct parser *parser)
{
    struct speedscope_file *file = parser->file;
    json_object(parser->json);
    for (struct span key; json_member(parser->json, &key);) {
        if (span_is(key, "shared"))
            parse_shared(parser);
        else if (span_is(key, "name"))
            file->name = take_text(parser);
        else if (span_is(key, "exporter"))
            file->exporter = take_text(parser);
        else if (span_is(key, SPEEDSCOPE_MARKS))
            for (json_array(parser->json); json_item(parser->json);)
                model_take_mark(parser->profile, json_string(parser->json));
        else if (span_is(key, "activeProfileIndex"))
            file->active_part = take_position(parser);
        else if (span_is(key, "profiles"))
            for (json_array(parser->json); json_item(parser->json);)
                parse_part(parser);
        else
            json_skip(parser->json);
    }
    if (json_end(parser->json) && parser->frames_needed > file->frames.count)
        job_fail_at(parser->job, PROF_ERR_CORRUPT, parser->needed_at,
                    "frame %zu is used, but only %zu are listed", parser->frames_needed - 1,
                    file->frames.count);
}

void speedscope_parse(prof_source *source, prof_profile *profile, struct speedscope_file *file)
{
    struct parser parser = {.profile = profile, .job = source->job, .json = json_open(source), .file = file};
    if (parser.json && stacks_init(parser.job, &file->stacks))
        parse_file(&parser);
    json_close(parser.json);
    vec_free(&parser.path);
    vec_free(&parser.samples);
    vec_free(&parser.weights);
}

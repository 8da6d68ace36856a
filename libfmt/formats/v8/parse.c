/* The JSON's layout. Members can come in any order. */
#include "formats/v8/v8.h"

struct parser {
    prof_profile *profile;
    struct job *job;
    struct json *json;
    struct v8_profile *v8;
};

static uint32_t open_node(struct parser *parser, uint32_t holder)
{
    return json_object(parser->json) && vec_push(parser->job, &parser->v8->nodes,
                                                 (struct v8_node){.id = V8_NO_ID, .holder = holder})
               ? (uint32_t)parser->v8->nodes.count - 1
               : NO_ID;
}

/* Goes on in `parent`'s children. Returns the next that is nested there, or `parent` after the last. */
static uint32_t next_child(struct parser *parser, uint32_t parent)
{
    while (json_item(parser->json)) {
        if (json_peek(parser->json) == JSON_OBJECT)
            return open_node(parser, parent);
        vec_push(parser->job, &parser->v8->links,
                 (struct v8_link){parent, false, json_integer(parser->json)});
    }
    return parent;
}

static void parse_frame_member(struct parser *parser, struct v8_node *node, struct span key,
                               int64_t counted_from)
{
    if (span_is(key, "functionName") || span_is(key, "url")) {
        prof_id *text = span_is(key, "url") ? &node->url : &node->name;
        *text = json_null(parser->json) ? 0 : model_string(parser->profile, json_string(parser->json));
    } else if (span_is(key, "lineNumber")) {
        int64_t line = json_null(parser->json) ? -1 : json_integer(parser->json);
        node->line = line < 0 || line == INT64_MAX ? 0 : line + 1 - counted_from;
    } else {
        json_skip(parser->json);
    }
}

static int64_t take_amount(struct parser *parser, const char *what)
{
    int64_t amount = json_null(parser->json) ? 0 : json_integer(parser->json);
    if (amount < 0)
        job_fail_at(parser->job, PROF_ERR_CORRUPT, json_offset(parser->json), "%s is negative", what);
    return amount;
}

/* Nested nodes are followed without recursion, since a tree is as deep as the stacks. */
static void parse_node(struct parser *parser)
{
    struct json *json = parser->json;
    uint32_t at = open_node(parser, NO_ID);
    for (struct span key; at != NO_ID && job_ok(parser->job);) {
        struct v8_node *node = &parser->v8->nodes.items[at];
        if (!json_member(json, &key)) {
            at = node->holder == NO_ID ? NO_ID : next_child(parser, node->holder);
        } else if (span_is(key, "id")) {
            node->id = json_integer(json);
        } else if (span_is(key, "hitCount")) {
            node->hits = take_amount(parser, "a hit count");
        } else if (span_is(key, "selfSize")) {
            node->bytes = take_amount(parser, "a size");
            parser->v8->is_heap = true;
        } else if (span_is(key, "parent")) {
            if (!json_null(json))
                vec_push(parser->job, &parser->v8->links, (struct v8_link){at, true, json_integer(json)});
        } else if (span_is(key, "children")) {
            at = !json_null(json) && json_array(json) ? next_child(parser, at) : at;
        } else if (span_is(key, "callFrame")) {
            for (json_object(json); json_member(json, &key);)
                parse_frame_member(parser, node, key, 0);
        } else {
            parse_frame_member(parser, node, key, 1);
        }
    }
}

/* A heap profile's sample is an object, of which only the node matters. */
static int64_t take_number(struct json *json, unsigned scale)
{
    if (json_peek(json) != JSON_OBJECT)
        return json_scaled(json, scale);
    int64_t node = 0;
    json_object(json);
    for (struct span key; json_member(json, &key);)
        if (span_is(key, "nodeId"))
            node = json_integer(json);
        else
            json_skip(json);
    return node;
}

void v8_parse_numbers(struct job *job, struct json *json, number_vec *numbers, unsigned scale)
{
    if (!json_null(json))
        for (json_array(json); json_item(json);)
            vec_push(job, numbers, take_number(json, scale));
}

void v8_parse(prof_profile *profile, struct json *json, struct v8_profile *v8)
{
    struct parser parser = {profile, &profile->job, json, v8};
    json_object(json);
    for (struct span key; json_member(json, &key);) {
        v8->has_timestamps |= span_is(key, "timestamps");
        if (span_is(key, "nodes")) {
            for (json_array(json); json_item(json);)
                parse_node(&parser);
        } else if (span_is(key, "head")) {
            parse_node(&parser);
        } else if (span_is(key, "samples")) {
            v8_parse_numbers(parser.job, json, &v8->samples, 0);
        } else if (span_is(key, "timeDeltas") || span_is(key, "timestamps")) {
            v8->times.count = 0;
            v8_parse_numbers(parser.job, json, &v8->times, AS_NANOSECONDS);
        } else if (span_is(key, "startTime")) {
            v8->start = json_scaled(json, AS_NANOSECONDS);
        } else if (span_is(key, "endTime")) {
            v8->end = json_scaled(json, AS_NANOSECONDS);
        } else {
            json_skip(json);
        }
    }
}

void v8_free(struct v8_profile *v8)
{
    vec_free(&v8->nodes);
    vec_free(&v8->links);
    vec_free(&v8->samples);
    vec_free(&v8->times);
}

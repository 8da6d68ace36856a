/* V8's .cpuprofile: a list of nodes or, in the old form, a nested tree; then the node of each sample. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "formats/common/text.h"
#include "formats/common/tree.h"
#include "io/json.h"

#define NO_NODE INT64_MIN

/* What the file says of the tree's node with the same index. */
struct node {
    int64_t id;
    prof_id name, url;
    int64_t line; /* from 1 */
};

struct edge {
    int64_t parent, child;
};

struct node_index {
    int64_t id;
    uint32_t index;
};

struct sample {
    int64_t time;
    size_t place;
};

typedef VEC(int64_t) number_vec;

struct reader {
    prof_profile *profile;
    struct job *job;
    struct json *json;
    struct tree tree; /* its values are hit counts */
    VEC(struct node) nodes;
    VEC(struct edge) edges;    /* from a node's index to a child's id */
    VEC(struct edge) edges_up; /* from a parent's id to a node's index */
    TABLE(struct node_index) indexes;
    number_vec samples, times;
    struct sample_batch batch;
    bool old_form;
    int64_t start, end;
};

static uint32_t open_node(struct reader *reader, uint32_t parent)
{
    return json_object(reader->json) && vec_push(reader->job, &reader->nodes, (struct node){.id = NO_NODE})
               ? tree_add(&reader->tree, (struct tree_node){.parent = parent})
               : NO_ID;
}

/* Goes on in `parent`'s children. Returns the next that is nested there, or `parent` after the last. */
static uint32_t next_child(struct reader *reader, uint32_t parent)
{
    while (json_item(reader->json)) {
        if (json_peek(reader->json) == JSON_OBJECT)
            return open_node(reader, parent);
        vec_push(reader->job, &reader->edges, (struct edge){parent, json_integer(reader->json)});
    }
    return parent;
}

static void read_frame_member(struct reader *reader, struct node *node, struct span key, int64_t counted_from)
{
    if (span_is(key, "functionName") || span_is(key, "url")) {
        prof_id *text = span_is(key, "url") ? &node->url : &node->name;
        *text = json_null(reader->json) ? 0 : model_string(reader->profile, json_string(reader->json));
    } else if (span_is(key, "lineNumber")) {
        int64_t line = json_null(reader->json) ? -1 : json_integer(reader->json);
        node->line = line < 0 || line == INT64_MAX ? 0 : line + 1 - counted_from;
    } else {
        json_skip(reader->json);
    }
}

static void read_node(struct reader *reader)
{
    struct json *json = reader->json;
    uint32_t at = open_node(reader, NO_ID);
    for (struct span key; at != NO_ID && job_ok(reader->job);) {
        struct node *node = &reader->nodes.items[at];
        struct tree_node *place = &reader->tree.nodes.items[at];
        if (!json_member(json, &key)) {
            at = place->parent == NO_ID ? NO_ID : next_child(reader, place->parent);
        } else if (span_is(key, "id")) {
            node->id = json_integer(json);
        } else if (span_is(key, "hitCount")) {
            if (!json_null(json) && (place->values[0] = json_integer(json)) < 0)
                job_fail_at(reader->job, PROF_ERR_CORRUPT, json_offset(json), "a hit count is negative");
        } else if (span_is(key, "parent")) {
            if (!json_null(json))
                vec_push(reader->job, &reader->edges_up, (struct edge){json_integer(json), at});
        } else if (span_is(key, "children")) {
            at = !json_null(json) && json_array(json) ? next_child(reader, at) : at;
        } else if (span_is(key, "callFrame")) {
            for (json_object(json); json_member(json, &key);)
                read_frame_member(reader, node, key, 0);
        } else if (span_is(key, "selfSize")) {
            job_fail(reader->job, PROF_ERR_UNSUPPORTED,
                     "a V8 heap profile; only CPU profiles (--cpu-prof) are read");
        } else {
            read_frame_member(reader, node, key, 1);
        }
    }
}

static void read_numbers(struct reader *reader, number_vec *numbers, unsigned scale)
{
    numbers->count = 0;
    if (!json_null(reader->json))
        for (json_array(reader->json); json_item(reader->json);)
            vec_push(reader->job, numbers, json_scaled(reader->json, scale));
}

static void read_file(struct reader *reader)
{
    enum { AS_NANOSECONDS = 3 };
    struct json *json = reader->json;
    json_object(json);
    for (struct span key; json_member(json, &key);) {
        reader->old_form |= span_is(key, "timestamps");
        if (span_is(key, "nodes"))
            for (json_array(json); json_item(json);)
                read_node(reader);
        else if (span_is(key, "head"))
            read_node(reader);
        else if (span_is(key, "samples"))
            read_numbers(reader, &reader->samples, 0);
        else if (span_is(key, "timeDeltas") || span_is(key, "timestamps"))
            read_numbers(reader, &reader->times, AS_NANOSECONDS);
        else if (span_is(key, "startTime"))
            reader->start = json_scaled(json, AS_NANOSECONDS);
        else if (span_is(key, "endTime"))
            reader->end = json_scaled(json, AS_NANOSECONDS);
        else
            json_skip(json);
    }
    json_end(json);
}

/* NO_ID after failing the job. */
static uint32_t index_of(struct reader *reader, int64_t id)
{
    /* Ids mostly count up from 1. */
    if ((uint64_t)id - 1 < reader->nodes.count && reader->nodes.items[id - 1].id == id)
        return (uint32_t)(id - 1);
    uint32_t found = table_find(reader->job, &reader->indexes, &id, sizeof id);
    if (found != NO_ID)
        return reader->indexes.items[found].index;
    job_fail(reader->job, PROF_ERR_CORRUPT, "node %" PRId64 " is used, but not listed", id);
    return NO_ID;
}

static void link_nodes(struct reader *reader, uint32_t parent, uint32_t child)
{
    if (parent == NO_ID || child == NO_ID)
        return;
    uint32_t *known = &reader->tree.nodes.items[child].parent;
    if (*known != NO_ID && *known != parent)
        job_fail(reader->job, PROF_ERR_CORRUPT, "node %" PRId64 " has two parents",
                 reader->nodes.items[child].id);
    *known = parent;
}

/* Functions without a name are told apart by their place. */
static prof_id frame_of(prof_profile *profile, const struct node *node)
{
    prof_function function = {.name = node->name, .file = node->url, .start_line = node->line};
    if (!node->name) {
        char name[256];
        struct span file = span_after_last(model_text(profile, node->url), '/');
        snprintf(name, sizeof name, "(anonymous %.*s:%" PRId64 ")", SPAN_ARGS(file), node->line);
        function.name = model_cstring(profile, node->url ? name : "(anonymous)");
    }
    return model_frame(profile, (prof_frame){.function = model_function(profile, function)});
}

static bool build_tree(struct reader *reader)
{
    for (uint32_t i = 0; i < reader->nodes.count && job_ok(reader->job); i++) {
        const struct node *node = &reader->nodes.items[i];
        struct node_index entry = {node->id, i};
        uint32_t found = table_intern(reader->job, &reader->indexes, &entry, sizeof entry.id);
        if (found != NO_ID && node->id != NO_NODE && reader->indexes.items[found].index != i)
            job_fail(reader->job, PROF_ERR_CORRUPT, "node %" PRId64 " is listed twice", node->id);
        if (!span_is(model_text(reader->profile, node->name), "(root)"))
            reader->tree.nodes.items[i].frame = frame_of(reader->profile, node);
    }
    for (size_t i = 0; i < reader->edges.count && job_ok(reader->job); i++)
        link_nodes(reader, (uint32_t)reader->edges.items[i].parent,
                   index_of(reader, reader->edges.items[i].child));
    for (size_t i = 0; i < reader->edges_up.count && job_ok(reader->job); i++)
        link_nodes(reader, index_of(reader, reader->edges_up.items[i].parent),
                   (uint32_t)reader->edges_up.items[i].child);
    reader->tree.wants_every_stack = true;
    return job_ok(reader->job) && tree_resolve(&reader->tree);
}

static int by_time(const void *left, const void *right)
{
    const struct sample *a = left, *b = right;
    return a->time != b->time ? COMPARE(a->time, b->time) : COMPARE(a->place, b->place);
}

/* The samples in the order of time, which a negative delta upsets. NULL on failure. */
static struct sample *order_samples(struct reader *reader)
{
    size_t count = reader->samples.count;
    /* The old form's times can begin with that of the start. */
    size_t first = reader->old_form && reader->times.count == count + 1;
    if (reader->times.count != count + first) {
        job_fail(reader->job, PROF_ERR_CORRUPT, "there are %zu samples, but %zu times", count,
                 reader->times.count);
        return NULL;
    }
    struct sample *samples = mem_new(reader->job, count, sizeof *samples);
    int64_t time = reader->start;
    bool ordered = true;
    for (size_t i = 0; i < count && job_ok(reader->job); i++) {
        if (__builtin_add_overflow(reader->old_form ? 0 : time, reader->times.items[first + i], &time) ||
            time < 0)
            job_fail(reader->job, PROF_ERR_CORRUPT, "the time of sample %zu is out of range", i + 1);
        samples[i] = (struct sample){time, i};
        ordered &= !i || samples[i - 1].time <= time;
    }
    if (!ordered && job_ok(reader->job))
        qsort(samples, count, sizeof *samples, by_time);
    return samples;
}

static void add_sample(struct reader *reader, struct kind *kind, size_t place, int64_t time, int64_t length)
{
    uint32_t node = index_of(reader, reader->samples.items[place]);
    if (node != NO_ID)
        model_add_later(reader->profile, &reader->batch, kind,
                        (prof_sample){reader->tree.nodes.items[node].stack, 0, {1, length}, time});
}

/* A sample lasts until the next. The old form's end is in whole seconds, so its last gets the mean. */
static void add_timed_samples(struct reader *reader, struct kind *kind)
{
    struct sample *samples = order_samples(reader);
    size_t count = reader->samples.count;
    for (size_t i = 0; i < count && job_ok(reader->job); i++) {
        int64_t time = samples[i].time;
        int64_t length = i + 1 < count ? samples[i + 1].time - time
                         : !reader->old_form && reader->end >= time
                             ? reader->end - time
                             : (time - samples[0].time) / (int64_t)MAX(i, 1);
        add_sample(reader, kind, samples[i].place, MAX(time, 1), length);
        cover_time(&reader->profile->header, MAX(time, 1));
    }
    if (!reader->old_form) {
        cover_time(&reader->profile->header, MAX(reader->start, 0));
        cover_time(&reader->profile->header, MAX(reader->end, 0));
    }
    mem_free(samples);
}

/* Hit counts need not agree with the samples, and serve only without them. */
static void add_samples(struct reader *reader)
{
    bool timed = reader->samples.count && reader->times.count;
    struct kind *kind = model_kind(reader->profile, span_of("cpu"), timed ? "nanoseconds" : NULL);
    if (!kind)
        return;
    if (timed)
        add_timed_samples(reader, kind);
    else if (!reader->samples.count)
        tree_add_samples(&reader->tree, 0, kind, PROF_COUNT);
    for (size_t i = 0; !timed && i < reader->samples.count && job_ok(reader->job); i++)
        add_sample(reader, kind, i, 0, 0);
    model_add_waiting(reader->profile, &reader->batch);
}

static prof_status read_v8(prof_source *source, prof_profile *profile, const prof_options *options)
{
    struct reader reader = {
        .profile = profile, .job = source->job, .json = json_open(source), .tree.profile = profile};
    if (reader.json)
        read_file(&reader);
    if (build_tree(&reader))
        add_samples(&reader);
    note_boot_clock(profile);
    json_close(reader.json);
    tree_free(&reader.tree);
    vec_free(&reader.nodes);
    vec_free(&reader.edges);
    vec_free(&reader.edges_up);
    table_free(&reader.indexes);
    vec_free(&reader.samples);
    vec_free(&reader.times);
    return job_status(reader.job);
}

static unsigned probe_v8(const uint8_t *head, size_t length, bool whole)
{
    bool nodes = (json_has_key(head, length, "nodes") || json_has_key(head, length, "head")) &&
                 span_has((struct span){(const char *)head, length}, "\"functionName\"");
    /* The samples can come first, and be longer than what a probe sees. */
    bool samples = !whole && json_has_key(head, length, "samples") && json_has_key(head, length, "startTime");
    return nodes || samples || json_has_key(head, length, "timeDeltas") ? BID_STRUCTURE : 0;
}

const prof_format format_v8 = {
    .name = "v8",
    .description = "V8's .cpuprofile, from Node, Chrome, Deno or Bun",
    .suffixes = "cpuprofile",
    .probe = probe_v8,
    .read = read_v8,
};

/* From V8's nodes and samples to the model's, and the files that hold one profile. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "formats/v8/v8.h"

struct node_index {
    int64_t id;
    uint32_t index;
};

struct sample {
    int64_t time;
    size_t place;
};

/* The tree's values */
enum { HITS, BYTES };

struct reader {
    prof_profile *profile;
    struct job *job;
    const struct v8_profile *v8;
    prof_id labels;
    struct tree tree; /* its nodes have the indexes of V8's */
    TABLE(struct node_index) indexes;
    struct sample_batch batch;
};

/* NO_ID if there is no such node. */
static uint32_t find_node(struct reader *reader, int64_t id)
{
    /* Ids mostly count up from 1. */
    if ((uint64_t)id - 1 < reader->v8->nodes.count && reader->v8->nodes.items[id - 1].id == id)
        return (uint32_t)(id - 1);
    uint32_t found = table_find(reader->job, &reader->indexes, &id, sizeof id);
    return found == NO_ID ? NO_ID : reader->indexes.items[found].index;
}

/* NO_ID after failing the job. */
static uint32_t index_of(struct reader *reader, int64_t id)
{
    uint32_t index = find_node(reader, id);
    if (index == NO_ID)
        job_fail(reader->job, PROF_ERR_CORRUPT, "node %" PRId64 " is used, but not listed", id);
    return index;
}

static void link_nodes(struct reader *reader, uint32_t parent, uint32_t child)
{
    if (parent == NO_ID || child == NO_ID)
        return;
    uint32_t *known = &reader->tree.nodes.items[child].parent;
    if (*known != NO_ID && *known != parent)
        job_fail(reader->job, PROF_ERR_CORRUPT, "node %" PRId64 " has two parents",
                 reader->v8->nodes.items[child].id);
    *known = parent;
}

/* Functions without a name are told apart by their place. */
static prof_id frame_of(prof_profile *profile, const struct v8_node *node)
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
    for (uint32_t i = 0; i < reader->v8->nodes.count && job_ok(reader->job); i++) {
        const struct v8_node *node = &reader->v8->nodes.items[i];
        struct node_index entry = {node->id, i};
        uint32_t found = table_intern(reader->job, &reader->indexes, &entry, sizeof entry.id);
        if (found != NO_ID && node->id != V8_NO_ID && reader->indexes.items[found].index != i)
            job_fail(reader->job, PROF_ERR_CORRUPT, "node %" PRId64 " is listed twice", node->id);
        bool is_root = span_is(model_text(reader->profile, node->name), "(root)");
        tree_add(&reader->tree, (struct tree_node){.parent = node->holder,
                                                   .frame = is_root ? 0 : frame_of(reader->profile, node),
                                                   .labels = reader->labels,
                                                   .values = {[HITS] = node->hits, [BYTES] = node->bytes}});
    }
    for (size_t i = 0; i < reader->v8->links.count && job_ok(reader->job); i++) {
        struct v8_link link = reader->v8->links.items[i];
        /* A child that is not listed matters only if a sample or another node uses it. */
        uint32_t other = link.to_parent ? index_of(reader, link.other) : find_node(reader, link.other);
        link_nodes(reader, link.to_parent ? other : link.node, link.to_parent ? link.node : other);
    }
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
    size_t count = reader->v8->samples.count;
    /* The old form's times can begin with that of the start. */
    size_t first = reader->v8->has_timestamps && reader->v8->times.count == count + 1;
    if (reader->v8->times.count != count + first) {
        job_fail(reader->job, PROF_ERR_CORRUPT, "there are %zu samples, but %zu times", count,
                 reader->v8->times.count);
        return NULL;
    }
    struct sample *samples = mem_new(reader->job, count, sizeof *samples);
    int64_t time = reader->v8->start;
    bool ordered = true;
    for (size_t i = 0; i < count && job_ok(reader->job); i++) {
        if (__builtin_add_overflow(reader->v8->has_timestamps ? 0 : time, reader->v8->times.items[first + i],
                                   &time) ||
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
    uint32_t node = index_of(reader, reader->v8->samples.items[place]);
    if (node != NO_ID)
        model_add_later(
            reader->profile, &reader->batch, kind,
            (prof_sample){reader->tree.nodes.items[node].stack, reader->labels, {1, length}, time});
}

/* A sample lasts until the next. The last gets the mean if the end is missing or, in the old form, in
 * seconds. */
static int64_t add_timed_samples(struct reader *reader, struct kind *kind, int64_t first)
{
    const struct v8_profile *v8 = reader->v8;
    struct header *header = &reader->profile->header;
    struct sample *samples = order_samples(reader);
    size_t count = v8->samples.count;
    int64_t end = first;
    for (size_t i = 0; i < count && job_ok(reader->job); i++) {
        int64_t time = samples[i].time;
        int64_t length = i + 1 < count ? samples[i + 1].time - time
                         : !v8->has_timestamps && v8->end >= time
                             ? v8->end - time
                             : (time - samples[0].time) / (int64_t)MAX(i, 1);
        if (time < first)
            continue;
        add_sample(reader, kind, samples[i].place, MAX(time, 1), length);
        cover_time(header, MAX(time, 1));
        end = saturating_add(time, length);
    }
    if (!v8->has_timestamps) {
        cover_time(header, MAX(v8->start, 0));
        cover_time(header, MAX(v8->end, 0));
    }
    mem_free(samples);
    return end;
}

/* Hit counts need not agree with the samples, and serve only without them. */
static int64_t add_cpu_samples(struct reader *reader, int64_t first)
{
    const struct v8_profile *v8 = reader->v8;
    bool timed = v8->samples.count && v8->times.count;
    struct kind *kind = model_kind(reader->profile, span_of("cpu"), timed ? "nanoseconds" : NULL);
    if (!kind)
        return first;
    int64_t end = timed ? add_timed_samples(reader, kind, first) : first;
    if (!v8->samples.count)
        tree_add_samples(&reader->tree, HITS, kind, PROF_COUNT);
    for (size_t i = 0; !timed && i < v8->samples.count && job_ok(reader->job); i++)
        add_sample(reader, kind, i, 0, 0);
    model_add_waiting(reader->profile, &reader->batch);
    return end;
}

/* A node's size is V8's estimate of the bytes that were allocated there and are still in use. */
static void add_heap_samples(struct reader *reader)
{
    struct kind *kind = model_bare_kind(reader->profile, span_of("live"));
    if (!kind)
        return;
    if (reader->v8->samples.count)
        model_usual_column(reader->profile, kind, PROF_COUNT, NULL);
    model_usual_column(reader->profile, kind, PROF_TOTAL, NULL);
    /* A large object is one sample, like a small one, so only the bytes have true shares. */
    kind->mixed_rates = true;
    tree_add_samples(&reader->tree, BYTES, kind, PROF_TOTAL);
    /* V8 also lists samples that it took after it had built the tree. */
    for (size_t i = 0; i < reader->v8->samples.count && job_ok(reader->job); i++)
        if (find_node(reader, reader->v8->samples.items[i]) != NO_ID)
            add_sample(reader, kind, i, 0, 0);
    model_add_waiting(reader->profile, &reader->batch);
}

int64_t v8_add_samples(prof_profile *profile, const struct v8_profile *v8, prof_id labels, int64_t first)
{
    struct reader reader = {profile, &profile->job, v8, labels, {profile}};
    int64_t end = first;
    if (build_tree(&reader) && v8->is_heap)
        add_heap_samples(&reader);
    else if (job_ok(reader.job))
        end = add_cpu_samples(&reader, first);
    tree_free(&reader.tree);
    table_free(&reader.indexes);
    return end;
}

static prof_status read_v8(prof_source *source, prof_profile *profile, const prof_options *options)
{
    struct v8_profile v8 = {0};
    struct json *json = json_open(source);
    if (json)
        v8_parse(profile, json, &v8);
    if (json && json_end(json))
        v8_add_samples(profile, &v8, 0, 0);
    note_boot_clock(profile);
    json_close(json);
    v8_free(&v8);
    return job_status(source->job);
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
    .description = "V8's .cpuprofile and .heapprofile, from Node, Chrome, Deno or Bun",
    .suffixes = "cpuprofile,heapprofile",
    .probe = probe_v8,
    .read = read_v8,
};

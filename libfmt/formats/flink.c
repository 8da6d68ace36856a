/* Answers of Flink's flame graph endpoint: one, or many after one another. */
#include <inttypes.h>
#include <stdio.h>

#include "formats/common/java.h"
#include "formats/common/polls.h"
#include "formats/common/tree.h"
#include "io/json.h"

enum { TERMINATED = -1, DISABLED = -2, STILL_SAMPLING = -3 };

struct reader {
    prof_profile *profile;
    struct job *job;
    struct json *json;
    struct tree tree;
    struct polls polls;
    size_t without_samples;
    char why[400]; /* the last of those had none */
};

/* "pkg.Class.method:LINE" */
static prof_id frame_named(prof_profile *profile, struct span name)
{
    const char *colon = memrchr(name.text, ':', name.length);
    int64_t line;
    if (!colon || !span_to_integer(span_from(name, (size_t)(colon + 1 - name.text)), &line))
        return java_frame(profile, name, 0);
    return java_frame(profile, span_to(name, colon), line);
}

/* Goes on in `parent`'s children. Returns the next child, or `parent` after the last. */
static uint32_t next_child(struct reader *reader, uint32_t parent)
{
    return json_item(reader->json) && json_object(reader->json)
               ? tree_add(&reader->tree, (struct tree_node){.parent = parent})
               : parent;
}

static void read_tree(struct reader *reader)
{
    struct json *json = reader->json;
    json_object(json);
    uint32_t at = tree_add(&reader->tree, (struct tree_node){.parent = NO_ID});
    for (struct span key; at != NO_ID && job_ok(reader->job);) {
        struct tree_node *node = &reader->tree.nodes.items[at];
        bool root = node->parent == NO_ID;
        if (!json_member(json, &key)) {
            if (!root && !node->frame)
                job_fail_at(reader->job, PROF_ERR_CORRUPT, json_offset(json), "a frame has no name");
            at = root ? NO_ID : next_child(reader, node->parent);
        } else if (span_is(key, "name") && !root) {
            node->frame = frame_named(reader->profile, json_string(json));
        } else if (span_is(key, "value")) {
            if ((node->values[0] = json_integer(json)) < 0)
                job_fail_at(reader->job, PROF_ERR_CORRUPT, json_offset(json), "a value is negative");
        } else if (!span_is(key, "children")) {
            json_skip(json);
        } else if (!json_null(json) && json_array(json)) {
            at = next_child(reader, at);
        }
    }
}

static const char *explain(int64_t time)
{
    switch (time) {
    case TERMINATED:
        return "Flink says that the task has terminated; it can be sampled only while it runs";
    case DISABLED:
        return "Flink says that flame graphs are disabled; start it with rest.flamegraph.enabled: true";
    case STILL_SAMPLING:
        return "Flink is still sampling, as after any first request; ask again in a few seconds";
    default:
        return "Flink found no samples for this request";
    }
}

static void keep_answer(struct reader *reader, int64_t time)
{
    struct tree *tree = &reader->tree;
    int64_t excess[TREE_VALUES] = {0};
    tree_subtract_children(tree, excess);
    if (excess[0] || time < 0 || time > INT64_MAX / MILLISECOND)
        job_fail_at(reader->job, PROF_ERR_CORRUPT, json_offset(reader->json),
                    excess[0] ? "a frame has fewer samples than its children"
                              : "there is no valid endTimestamp");
    if (!tree_resolve(tree))
        return;
    for (size_t i = 0; i < tree->nodes.count; i++)
        if (tree->nodes.items[i].values[0])
            vec_push(reader->job, &reader->polls.rows,
                     (struct poll_row){tree->nodes.items[i].stack, tree->nodes.items[i].values[0]});
    polls_add(reader->job, &reader->polls, time * MILLISECOND);
}

static void read_errors(struct reader *reader, char *why, size_t size)
{
    for (json_array(reader->json); json_item(reader->json);) {
        struct span text = json_string(reader->json), line;
        span_take(&text, '\n', &line);
        snprintf(why, size, "Flink answered with an error: %.*s", SPAN_ARGS(line));
    }
}

static void read_answer(struct reader *reader)
{
    struct json *json = reader->json;
    int64_t time = INT64_MIN;
    char error[sizeof reader->why] = "";
    reader->tree.nodes.count = 0;
    json_object(json);
    for (struct span key; json_member(json, &key);) {
        if (span_is(key, "endTimestamp"))
            time = json_integer(json);
        else if (span_is(key, "errors"))
            read_errors(reader, error, sizeof error);
        else if (!span_is(key, "data"))
            json_skip(json);
        else if (!json_null(json))
            read_tree(reader);
    }
    if (!job_ok(reader->job))
        return;
    if (reader->tree.nodes.count > 1 || (reader->tree.nodes.count && reader->tree.nodes.items[0].values[0])) {
        keep_answer(reader, time);
        return;
    }
    reader->without_samples++;
    snprintf(reader->why, sizeof reader->why, "%s", *error ? error : explain(time));
}

static void add_polls(struct reader *reader)
{
    prof_profile *profile = reader->profile;
    struct header *header = &profile->header;
    struct kind *kind = model_kind(profile, span_of("wall"), NULL);
    size_t repeats = 0;
    polls_mark_repeats(reader->job, &reader->polls);
    for (size_t i = 0; i < reader->polls.list.count && job_ok(reader->job); i++) {
        const struct poll *poll = &reader->polls.list.items[i];
        repeats += poll->repeat;
        header->start = i ? MIN(header->start, poll->time) : poll->time;
        header->end = MAX(header->end, poll->time);
        for (size_t row = poll->first; !poll->repeat && row < poll->first + poll->rows; row++)
            model_add(profile, kind,
                      (prof_sample){.stack = (prof_id)reader->polls.rows.items[row].stack,
                                    .values = {reader->polls.rows.items[row].count}});
    }
    if (repeats)
        job_warn(reader->job, "%zu of the answers only repeat cached samples, which count once", repeats);
    if (reader->without_samples)
        job_warn(reader->job, "%zu of the answers had no samples; the last: %s", reader->without_samples,
                 reader->why);
}

static prof_status read_flink(prof_source *source, prof_profile *profile, const prof_options *options)
{
    struct job *job = source->job;
    struct reader reader = {
        .profile = profile, .job = job, .json = json_open(source), .tree.profile = profile};
    while (reader.json && json_peek(reader.json) != JSON_END)
        read_answer(&reader);
    bool cut = job_status(job) == PROF_ERR_TRUNCATED;
    if (reader.polls.list.count && !options->strict && (cut || (options->salvage && job_met_damage(job)))) {
        int64_t offset = job->error.offset;
        job_recover(job);
        model_report_loss(profile, "the answer at byte %" PRId64 " is %s", offset,
                          cut ? "cut short, and left out" : "damaged; it and all that follows are left out");
    }
    if (!reader.polls.list.count)
        job_fail(job, PROF_ERR_EMPTY, "%s", *reader.why ? reader.why : explain(0));
    if (job_ok(job)) {
        profile->header.producer = model_cstring(profile, "Flink");
        add_polls(&reader);
    }
    json_close(reader.json);
    tree_free(&reader.tree);
    polls_free(&reader.polls);
    return job_status(job);
}

static unsigned probe_flink(const uint8_t *head, size_t length, bool whole)
{
    struct span text = {(const char *)head, length};
    if (json_has_key(head, length, "endTimestamp"))
        return BID_STRUCTURE;
    /* With its keys sorted, a long answer has its time past what a probe sees. */
    bool sorted = !whole && json_has_key(head, length, "data") && span_has(text, "\"children\"") &&
                  span_has(text, "org.apache.flink.");
    bool error = json_has_key(head, length, "errors") &&
                 (span_has(text, "org.apache.flink.") || span_has(text, "/flamegraph"));
    return sorted || error ? BID_STRUCTURE : 0;
}

const prof_format format_flink = {
    .name = "flink",
    .description = "answers of Flink's flame graph endpoint",
    .flags = PROF_FORMAT_POLLED,
    .probe = probe_flink,
    .read = read_flink,
};

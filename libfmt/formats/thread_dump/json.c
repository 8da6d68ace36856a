/* What `jcmd Thread.dump_to_file -format=json` writes: one dump, or many after one another. */
#include "io/json.h"
#include "formats/thread_dump/thread_dump.h"

struct reader {
    prof_profile *profile;
    struct job *job;
    struct json *json;
    struct dump_threads threads;
    VEC(prof_sample) samples; /* of one dump, whose time can come after them */
    int64_t time;
};

typedef void member_fn(struct reader *reader, struct span key);

/* The callback takes or skips each member's value. */
static void read_object(struct reader *reader, member_fn *read_member)
{
    json_object(reader->json);
    for (struct span key; json_member(reader->json, &key);)
        read_member(reader, key);
}

static void read_stack(struct reader *reader)
{
    for (json_array(reader->json); json_item(reader->json);) {
        prof_id frame = dump_frame(reader->profile, json_string(reader->json));
        if (!frame)
            job_fail_at(reader->job, PROF_ERR_CORRUPT, json_offset(reader->json),
                        "a frame does not end with its place in parentheses");
        vec_push(reader->job, &reader->threads.frames, frame);
    }
}

static void thread_member(struct reader *reader, struct span key)
{
    struct dump_thread *thread = &reader->threads.thread;
    if (span_is(key, "name") || span_is(key, "state")) {
        prof_id *text = span_is(key, "name") ? &thread->name : &thread->state;
        *text = json_null(reader->json) ? 0 : model_string(reader->profile, json_string(reader->json));
    } else if (span_is(key, "tid")) {
        thread->id = json_integer(reader->json);
    } else if (span_is(key, "stack")) {
        read_stack(reader);
    } else {
        json_skip(reader->json);
    }
}

static void container_member(struct reader *reader, struct span key)
{
    if (!span_is(key, "threads")) {
        json_skip(reader->json);
        return;
    }
    for (json_array(reader->json); json_item(reader->json);) {
        prof_sample sample;
        read_object(reader, thread_member);
        if (job_ok(reader->job) && dump_take_thread(&reader->threads, &sample))
            vec_push(reader->job, &reader->samples, sample);
    }
}

static void dump_member(struct reader *reader, struct span key)
{
    if (span_is(key, "time"))
        reader->time = dump_time(json_string(reader->json));
    else if (span_is(key, "threadContainers"))
        for (json_array(reader->json); json_item(reader->json);)
            read_object(reader, container_member);
    else
        json_skip(reader->json);
}

static void file_member(struct reader *reader, struct span key)
{
    if (span_is(key, "threadDump"))
        read_object(reader, dump_member);
    else
        json_skip(reader->json);
}

static prof_status read_json(prof_source *source, prof_profile *profile, const prof_options *options)
{
    struct job *job = source->job;
    struct reader reader = {
        .profile = profile, .job = job, .json = json_open(source), .threads.profile = profile};
    for (bool more = reader.json != NULL; more && json_peek(reader.json) != JSON_END;) {
        read_object(&reader, file_member);
        if (job_status(job) == PROF_ERR_TRUNCATED && !options->strict &&
            (reader.samples.count || profile->kinds.count)) {
            job_recover(job);
            model_report_loss(profile, "a thread dump is cut short, and may lack threads");
            more = false;
        }
        for (size_t i = 0; i < reader.samples.count && job_ok(job); i++)
            dump_add_sample(profile, reader.samples.items[i], reader.time);
        reader.samples.count = 0;
        reader.time = 0;
    }
    dump_finish(&reader.threads);
    json_close(reader.json);
    vec_free(&reader.samples);
    return job_status(job);
}

static unsigned probe_json(const uint8_t *head, size_t length, bool whole)
{
    return json_has_key(head, length, "threadDump") ? BID_STRUCTURE : 0;
}

const prof_format format_thread_dump_json = {
    .name = "thread-dump-json",
    .description = "JVM thread dumps, as jcmd's JSON",
    .probe = probe_json,
    .read = read_json,
};

/* Has workers read the chunks, and adds their samples to the profile in order. */
#include "core/pipeline.h"
#include "formats/jfr/decoder.h"
#include "formats/jfr/fold.h"
#include "jfr/split.h"

struct reader {
    const prof_options *options;
    struct intake intake; /* a copy, for the workers */
    struct pipeline *pipeline;
    struct fold fold;
    prof_error damage; /* when salvaging: what was wrong with the chunk folded last */
};

struct task {
    struct chunk_decoder decoder;
    struct decoded_chunk decoded;
};

static void decode_chunk(void *user, void *argument, struct job *job)
{
    const struct reader *reader = user;
    struct task *task = argument;
    if (decoded_begin(&task->decoded, job, &reader->intake, !reader->options->raw_weights))
        decoder_run(&task->decoder, job, &task->decoded);
}

static void fold_chunk(void *user, void *argument, struct job *job)
{
    struct reader *reader = user;
    struct task *task = argument;
    if (job_ok(job)) {
        fold_add_chunk(&reader->fold, &task->decoded);
    } else if (reader->options->salvage && job_met_damage(job)) {
        reader->damage = job->error;
        job_recover(job);
    }
}

static void release_task(void *argument)
{
    struct task *task = argument;
    decoder_free(&task->decoder);
    decoded_free(&task->decoded);
}

static void catch_up(void *user)
{
    pipeline_drain(((struct reader *)user)->pipeline);
}

static void report_loss(void *user, const char *message)
{
    model_report_loss(((struct reader *)user)->fold.profile, "%s", message);
}

prof_status jfr_read(prof_source *source, prof_profile *profile, const prof_options *options)
{
    static const struct pipeline_steps steps = {sizeof(struct task), decode_chunk, fold_chunk, release_task};
    struct job *job = &profile->job;
    struct reader reader = {.options = options, .intake = profile->intake, .fold.profile = profile};
    struct splitter splitter = {source, options->strict, options->salvage, catch_up, report_loss, &reader};
    reader.pipeline = pipeline_new(job, job->threads, &steps, &reader);
    for (struct jfr_header header; splitter_find(&splitter, &header);) {
        struct task *task = pipeline_take(reader.pipeline, (size_t)MIN(header.size, SIZE_MAX / 4));
        if (!task)
            break;
        if (!splitter_read(&splitter, &header, &task->decoder.chunk))
            continue;
        task->decoded.best_kind = reader.fold.best_kind;
        pipeline_submit(reader.pipeline);
        /* Where the next chunk starts depends on whether this one is damaged. */
        if (options->salvage)
            pipeline_drain(reader.pipeline);
        if (reader.damage.code != PROF_OK)
            splitter_reject(&splitter, &task->decoder.chunk, reader.damage.offset);
        reader.damage.code = PROF_OK;
    }
    pipeline_free(reader.pipeline);
    fold_finish(&reader.fold);
    return job_status(job);
}

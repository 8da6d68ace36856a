/* Has the chunks decoded ahead, and adds their samples to the profile in order. */
#include "core/pipeline.h"
#include "formats/jfr/decoder.h"
#include "formats/jfr/fold.h"
#include "jfr/split.h"

/* Threads share the work on a chunk of this size. Smaller ones are decoded side by side, a thread for each.
 */
enum { LARGE_CHUNK = BUFFER_SIZE(1 << 20) };
/* The JDK ends a chunk at about 12 MB. */
enum { CHUNK_BYTES_FOR_THREAD = 14 * LARGE_CHUNK };

struct reader {
    const prof_source *source;
    const prof_options *options;
    struct intake intake; /* a copy, for the workers */
    struct pipeline *pipeline;
    struct chunk_decoder **decoders; /* by seat, made when first needed */
    size_t chunks_ahead;             /* submitted, and not yet folded */
    bool input_ended;
    struct fold fold;
    prof_error damage; /* when salvaging: what was wrong with the chunk folded last */
};

struct task {
    struct chunk chunk; /* as the splitter leaves it; without bytes if those are still to be fetched */
    unsigned threads;
    struct decoded_chunk decoded;
};

static void swap_bytes(struct chunk *a, struct chunk *b)
{
    byte_vec bytes = a->bytes;
    a->bytes = b->bytes;
    b->bytes = bytes;
}

static void decode_chunk(void *user, void *argument, struct job *job)
{
    const struct reader *reader = user;
    struct task *task = argument;
    struct chunk_decoder **decoder = &reader->decoders[pipeline_seat(task)];
    if (!*decoder && !(*decoder = mem_new(job, 1, sizeof **decoder)))
        return;
    struct chunk *chunk = &(*decoder)->chunk;
    bool is_lent = task->chunk.bytes.count;
    job->threads = task->threads;
    chunk->header = task->chunk.header;
    chunk->offset = task->chunk.offset;
    if (is_lent)
        swap_bytes(chunk, &task->chunk);
    if ((is_lent || chunk_fetch(chunk, reader->source, job)) &&
        decoded_begin(&task->decoded, job, &reader->intake, !reader->options->raw_weights))
        decoder_run(*decoder, job, &task->decoded);
    if (is_lent)
        swap_bytes(chunk, &task->chunk);
    task->chunk.rewritten = chunk->rewritten;
}

static void free_decoders(struct reader *reader)
{
    for (unsigned seat = 0; reader->decoders && seat < reader->fold.profile->job.threads; seat++) {
        if (reader->decoders[seat])
            decoder_free(reader->decoders[seat]);
        mem_free(reader->decoders[seat]);
    }
    mem_free((void *)reader->decoders);
    reader->decoders = NULL;
}

static void fold_chunk(void *user, void *argument, struct job *job)
{
    struct reader *reader = user;
    struct task *task = argument;
    /* Freeing the decoders before the last fold lowers the peak of memory. */
    if (--reader->chunks_ahead == 0 && reader->input_ended)
        free_decoders(reader);
    if (job_ok(job)) {
        fold_add_chunk(&reader->fold, &task->decoded);
        decoded_rest(&task->decoded);
    } else if (reader->options->salvage && job_met_damage(job)) {
        reader->damage = job->error;
        job_recover(job);
    }
}

static void release_task(void *argument)
{
    struct task *task = argument;
    chunk_free(&task->chunk);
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

/*
 * Some steps of a chunk have one thread, so two chunks at once keep the threads busier, but each takes memory
 * of a few times its size. More than four large ones would only wait for the fold.
 */
static unsigned chunks_at_once(unsigned threads, uint64_t largest)
{
    return largest < LARGE_CHUNK
               ? threads
               : (unsigned)MAX(MIN((uint64_t)CHUNK_BYTES_FOR_THREAD * threads / largest, 4), 1);
}

/* A failure to read the input is left in `later`, so that any in the chunks before it come first. */
static void read_chunks(struct reader *reader, struct splitter *splitter, prof_error *later)
{
    struct job *job = splitter->source->job;
    unsigned best_kind = 0;
    uint64_t largest = 0;
    for (struct jfr_header header; job_ok(job);) {
        bool found = splitter_find(splitter, &header), large = found && header.size >= LARGE_CHUNK;
        if (job_set_aside(job, later) || !found)
            return;
        largest = MAX(largest, header.size);
        pipeline_limit(reader->pipeline, chunks_at_once(job->threads, largest));
        struct task *task = pipeline_take(reader->pipeline, (size_t)MIN(header.size, SIZE_MAX / 4));
        if (!task)
            return;
        bool fetch_later = large && !splitter->salvage && source_can_seek(splitter->source);
        bool is_whole = (fetch_later ? splitter_pass : splitter_read)(splitter, &header, &task->chunk);
        if (job_set_aside(job, later))
            return;
        if (!is_whole)
            continue;
        task->threads = large ? job->threads : 1;
        task->decoded.best_kind = best_kind;
        reader->chunks_ahead++;
        pipeline_submit(reader->pipeline);
        /* Only the first chunk tells the others which kinds to skip, or that would depend on the threads. */
        if (splitter->good_chunks == 1 && reader->intake.default_kind_only) {
            pipeline_drain(reader->pipeline);
            best_kind = reader->fold.best_kind;
        }
        /* Where the next chunk starts depends on whether this one is damaged. */
        if (splitter->salvage)
            pipeline_drain(reader->pipeline);
        if (reader->damage.code != PROF_OK)
            splitter_reject(splitter, &task->chunk, reader->damage.offset);
        reader->damage.code = PROF_OK;
    }
}

prof_status jfr_read(prof_source *source, prof_profile *profile, const prof_options *options)
{
    static const struct pipeline_steps steps = {sizeof(struct task), decode_chunk, fold_chunk, release_task};
    struct job *job = &profile->job;
    struct reader reader = {source, options, profile->intake, .fold.profile = profile};
    struct splitter splitter = {source, options->strict, options->salvage, catch_up, report_loss, &reader};
    prof_error later = {0};
    reader.decoders = mem_new(job, job->threads, sizeof(struct chunk_decoder *));
    if (reader.decoders && (reader.pipeline = pipeline_new(job, job->threads, &steps, &reader)))
        read_chunks(&reader, &splitter, &later);
    reader.input_ended = true;
    pipeline_free(reader.pipeline);
    job_take_back(job, &later);
    free_decoders(&reader);
    fold_finish(&reader.fold);
    return job_status(job);
}

/* Splits the input into chunks, has workers digest them, and tells an unfinished tail from damage. */
#include <inttypes.h>

#include "core/pipeline.h"
#include "formats/jfr/decoder.h"
#include "formats/jfr/fold.h"

#define CUT_SHORT "a chunk is cut short"

struct reader {
    prof_source *source;
    const prof_options *options;
    struct intake intake; /* a copy, for the workers */
    struct pipeline *pipeline;
    struct fold fold;
    prof_error damage; /* when salvaging: what was wrong with the chunk folded last */
    uint64_t searched; /* bytes of damaged chunks that were searched for good ones */
};

struct task {
    struct chunk_decoder decoder;
    struct digest digest;
};

static void digest_chunk(void *user, void *argument, struct job *job)
{
    const struct reader *reader = user;
    struct task *task = argument;
    if (digest_begin(&task->digest, job, &reader->intake))
        decoder_run(&task->decoder, job, &task->digest);
}

static void fold_chunk(void *user, void *argument, struct job *job)
{
    struct reader *reader = user;
    struct task *task = argument;
    if (job_ok(job)) {
        fold_digest(&reader->fold, &task->digest);
    } else if (reader->options->salvage && job_met_damage(job)) {
        reader->damage = job->error;
        job_recover(job);
    }
}

static void release_task(void *argument)
{
    struct task *task = argument;
    decoder_free(&task->decoder);
    digest_free(&task->digest);
}

static bool fits(prof_source *source, uint64_t size)
{
    if (source->size != UNKNOWN_SIZE)
        return size <= source->size - source_offset(source);
    return source_peek(source, (size_t)MIN(size, SIZE_MAX)).length >= size;
}

/* Like jfr_parse_header, at the source's position. A chunk of format 0.9 ends where its metadata does. */
static const char *peek_header(prof_source *source, struct jfr_header *header)
{
    const char *cause = jfr_parse_header(source_peek(source, JFR_HEADER_SIZE), header);
    if (cause || header->major)
        return cause;
    size_t end = (size_t)MIN(header->metadata_offset + 4, SIZE_MAX);
    struct span window = fits(source, end) ? source_peek(source, end) : span_of("");
    if (window.length < end)
        return CUT_SHORT;
    struct cursor size = cursor_over(window.text + header->metadata_offset, 4);
    header->size = header->metadata_offset + cursor_big_endian(&size, 4);
    return header->size < end ? "a chunk's metadata is missing" : NULL;
}

/* Steps on to the next usable chunk, or else to the end. */
static bool find_next_chunk(prof_source *source)
{
    for (struct span window; (window = source_peek(source, JFR_HEADER_SIZE)).length >= JFR_HEADER_SIZE;) {
        const char *magic = memmem(window.text, window.length, JFR_MAGIC, sizeof JFR_MAGIC);
        source_consume(source, magic ? (size_t)(magic - window.text) : window.length - sizeof JFR_MAGIC + 1);
        if (!magic)
            continue;
        struct jfr_header header;
        if (!peek_header(source, &header) && header.metadata_offset < header.size &&
            fits(source, header.size))
            return true;
        source_consume(source, 1);
    }
    source_skip(source, UINT64_MAX);
    return false;
}

/* The bytes at the source's position are no usable chunk. */
static void step_over(struct reader *reader, const char *cause)
{
    prof_source *source = reader->source;
    prof_profile *profile = reader->fold.profile;
    uint64_t start = source_offset(source);
    pipeline_drain(reader->pipeline);
    source_skip(source, 1);
    bool more = job_ok(source->job) && find_next_chunk(source);
    uint64_t length = source_offset(source) - start;
    if (more && !reader->options->salvage)
        job_fail_at(source->job, PROF_ERR_CORRUPT, start,
                    "%s, yet a good chunk follows; --salvage keeps the other chunks", cause);
    else if (!more && (reader->options->strict || !reader->fold.chunks_read))
        job_fail_at(source->job, PROF_ERR_TRUNCATED, start, "%s%s", cause,
                    reader->fold.chunks_read ? "; without --strict, the chunks before it are converted"
                                             : ", and no whole chunk comes before it");
    else if (job_ok(source->job))
        model_report_loss(profile, "left out %s%" PRIu64 " bytes from byte %" PRIu64 ": %s",
                          more ? "" : "the last ", length, start, cause);
}

/* A damaged chunk's size cannot be trusted, so its own bytes are searched for the next chunk too. */
static void salvage_after(struct reader *reader, const struct chunk *chunk)
{
    prof_source *source = reader->source;
    reader->searched += chunk->bytes.count;
    /* Only within reason, or nested headers would take quadratic time. */
    if (!chunk->rewritten && reader->searched / 4 <= source_offset(source))
        source_unread(source, chunk->bytes.items + 1, chunk->bytes.count - 1);
    find_next_chunk(source);
    model_report_loss(reader->fold.profile,
                      "left out %" PRIu64 " bytes from byte %" PRIu64 ": a chunk is damaged at byte %" PRId64,
                      source_offset(source) - chunk->offset, chunk->offset, reader->damage.offset);
    reader->damage.code = PROF_OK;
}

/* Returns false, with the source where it was, if the input ends within the chunk. */
static bool read_chunk(struct reader *reader, const struct jfr_header *header)
{
    prof_source *source = reader->source;
    if ((source->size != UNKNOWN_SIZE || source->ended) && !fits(source, header->size))
        return false;
    struct task *task = pipeline_take(reader->pipeline, (size_t)MIN(header->size, SIZE_MAX / 4));
    if (!task)
        return true;
    struct chunk *chunk = &task->decoder.chunk;
    chunk->header = *header;
    chunk->offset = source_offset(source);
    chunk->bytes.count = 0;
    if (!source_read_into(source, &chunk->bytes, header->size))
        return !source_unread(source, chunk->bytes.items, chunk->bytes.count);
    task->digest.standing = reader->fold.standing;
    pipeline_submit(reader->pipeline);
    if (reader->options->salvage)
        pipeline_drain(reader->pipeline);
    if (reader->damage.code != PROF_OK)
        salvage_after(reader, chunk);
    return true;
}

prof_status jfr_read(prof_source *source, prof_profile *profile, const prof_options *options)
{
    static const struct pipeline_steps steps = {sizeof(struct task), digest_chunk, fold_chunk, release_task};
    struct job *job = &profile->job;
    struct reader reader = {
        .source = source, .options = options, .intake = profile->intake, .fold.profile = profile};
    reader.pipeline = pipeline_new(job, job->threads, &steps, &reader);
    while (source_peek(source, 1).length && job_ok(job)) {
        struct jfr_header header;
        const char *cause = peek_header(source, &header);
        if (!options->salvage && header.major > 2)
            job_fail_at(job, PROF_ERR_UNSUPPORTED, source_offset(source), "JFR format %u.%u cannot be read",
                        header.major, header.minor);
        else if (cause || !read_chunk(&reader, &header))
            step_over(&reader, cause ? cause : CUT_SHORT);
    }
    pipeline_free(reader.pipeline);
    fold_finish(&reader.fold);
    return job_status(job);
}

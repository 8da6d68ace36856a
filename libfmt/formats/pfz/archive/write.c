/* Chunks become columns in turn. Those are packed side by side, and written in order. */
#include "core/pipeline.h"
#include "formats/pfz/archive/archive.h"
#include "formats/pfz/archive/encode.h"
#include "formats/pfz/block.h"

struct archive_writer {
    prof_sink *sink;
    struct pipeline *pipeline;
    struct archive_encoder encoder;
    uint32_t blocks;
};

struct task {
    struct chunk_columns columns;
    size_t chunk_size;
    byte_vec payload;
};

static void pack(void *user, void *argument, struct job *job)
{
    struct task *task = argument;
    columns_pack(job, &task->columns, task->chunk_size, &task->payload);
}

static void put(void *user, void *argument, struct job *job)
{
    struct archive_writer *writer = user;
    const struct task *task = argument;
    struct block_head header = {BLOCK_CHUNK, 0, writer->blocks, writer->blocks, 1};
    writer->blocks++;
    if (job_ok(job))
        block_write(writer->sink, header, span_of_bytes(&task->payload));
}

static void release(void *argument)
{
    struct task *task = argument;
    columns_free(&task->columns);
    vec_free(&task->payload);
}

struct archive_writer *archive_begin(prof_sink *sink)
{
    static const struct pipeline_steps steps = {sizeof(struct task), pack, put, release};
    struct job *job = sink->job;
    struct archive_writer *writer = mem_new(job, 1, sizeof *writer);
    if (!writer)
        return NULL;
    writer->sink = sink;
    writer->encoder.job = job;
    writer->pipeline = pipeline_new(job, job->threads, &steps, writer);
    pfz_write_start(sink);
    if (job_ok(job))
        return writer;
    archive_end(writer);
    return NULL;
}

bool archive_add(struct archive_writer *writer, byte_vec *chunk)
{
    struct task *task = pipeline_take(writer->pipeline, 2 * chunk->count);
    if (!task)
        return false;
    byte_vec spare = writer->encoder.chunk.bytes;
    writer->encoder.chunk.bytes = *chunk;
    task->chunk_size = chunk->count;
    *chunk = spare;
    if (encode_chunk(&writer->encoder, &task->columns))
        pipeline_submit(writer->pipeline);
    return job_ok(writer->sink->job);
}

void archive_end(struct archive_writer *writer)
{
    if (!writer)
        return;
    pipeline_free(writer->pipeline);
    block_write(writer->sink, (struct block_head){BLOCK_END, 0, writer->blocks}, span_of(""));
    encoder_free(&writer->encoder);
    mem_free(writer);
}

/* Blocks are filled in turn, packed side by side, and written in order. */
#include "core/pipeline.h"
#include "formats/pfz/writer.h"

static void pack(void *user, void *block, struct job *job)
{
    block_pack(job, block);
}

static void put(void *user, void *task, struct job *job)
{
    const struct writer *writer = user;
    const struct block *block = task;
    if (job_ok(job))
        block_write(writer->sink, block->header, span_of_bytes(&block->payload));
}

static void release(void *block)
{
    block_free(block);
}

struct block *writer_begin_block(struct writer *writer, enum block_type type, size_t kind, size_t first)
{
    struct block *block = writer->block = pipeline_take(writer->pipeline, BLOCK_MEMORY);
    if (!block)
        return NULL;
    block->header = (struct block_head){(uint16_t)type, (uint16_t)kind, writer->sequence++, (uint32_t)first};
    for (size_t i = 0; i < MAX_COLUMNS; i++)
        block->columns[i].count = 0;
    block->text.count = 0;
    return block;
}

void writer_end_block(struct writer *writer, size_t count)
{
    writer->block->header.count = (uint32_t)count;
    if (job_ok(writer->job))
        pipeline_submit(writer->pipeline);
}

static void free_writer(struct writer *writer)
{
    for (size_t i = 0; i < TABLE_COUNT; i++)
        numbering_free(&writer->tables[i]);
    for (size_t i = 0; writer->kinds && i < writer->profile->kinds.count; i++) {
        mem_free(writer->kinds[i].rows);
        vec_free(&writer->kinds[i].block_ends);
    }
    mem_free(writer->kinds);
    table_free(&writer->calls);
    vec_free(&writer->path_calls);
    mem_free(writer->first_callee);
    mem_free(writer->callees);
}

prof_status pfz_write(prof_sink *sink, const prof_profile *profile, const prof_options *options)
{
    static const struct pipeline_steps steps = {sizeof(struct block), pack, put, release};
    struct job *job = sink->job;
    struct writer writer = {.job = job, .profile = profile, .sink = sink, .timed = !options->no_times};
    writer.pipeline = pipeline_new(job, job->threads, &steps, &writer);
    pfz_write_start(sink);
    if (job_ok(job) && pfz_plan_rows(&writer) && pfz_write_tables(&writer) && pfz_write_samples(&writer) &&
        pfz_write_tracks(&writer) && writer_begin_block(&writer, BLOCK_END, 0, 0))
        writer_end_block(&writer, 0);
    pipeline_free(writer.pipeline);
    free_writer(&writer);
    return job_status(job);
}

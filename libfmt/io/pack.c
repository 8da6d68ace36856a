#include "io/pack.h"

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <zstd.h>

#include "core/context.h"
#include "core/pipeline.h"

struct packer {
    struct target *target;
    struct pipeline *pipeline;
    enum packing packing;
    uint32_t checksum;
    uint64_t length; /* of the plain bytes so far */
    struct compressor {
        struct deflater *deflater;
        ZSTD_CCtx *zstd;
    } compressors[MAX_THREADS]; /* by seat, made when first needed */
};

struct deflater {
    struct isal_zstream stream;
    uint8_t work[ISAL_DEF_LVL1_DEFAULT];
};

struct task {
    byte_vec plain, packed;
    bool last;
    const struct item_list *pieces; /* if not NULL, `plain` is still to be made from these, */
    size_t first_item;              /* starting here */
};

/*
 * A full flush ends each block on a byte and forgets its history, so the blocks join into one stream.
 * With no history at all, ISA-L 2.30 hashes its own address, and its output then varies from run to run.
 * So a block's first bytes are stored as they are, and serve as its history.
 */
static void deflate_block(struct compressor *compressor, struct task *task, struct job *job)
{
    if (!compressor->deflater &&
        !(compressor->deflater = mem_resize(job, NULL, 1, sizeof *compressor->deflater)))
        return;
    uint8_t stored = (uint8_t)MIN(task->plain.count, 8);
    const uint8_t stored_header[] = {0, stored, 0, (uint8_t)~stored, 0xFF};
    vec_append(job, &task->packed, stored_header, sizeof stored_header);
    vec_append(job, &task->packed, task->plain.items, stored);

    struct isal_zstream *stream = &compressor->deflater->stream;
    isal_deflate_init(stream);
    stream->level = 1;
    stream->level_buf = compressor->deflater->work;
    stream->level_buf_size = sizeof compressor->deflater->work;
    stream->flush = task->last ? NO_FLUSH : FULL_FLUSH;
    stream->end_of_stream = task->last;
    stream->next_in = task->plain.items + stored;
    stream->avail_in = (uint32_t)(task->plain.count - stored);
    int code = stored ? isal_deflate_set_dict(stream, task->plain.items, stored) : COMP_OK;
    while (code == COMP_OK && vec_reserve(job, &task->packed, 1024)) {
        stream->next_out = task->packed.items + task->packed.count;
        stream->avail_out = (uint32_t)(task->packed.capacity - task->packed.count);
        code = isal_deflate(stream);
        task->packed.count = (size_t)(stream->next_out - task->packed.items);
        if (code == COMP_OK && stream->avail_out && !stream->avail_in)
            return;
    }
    job_fail(job, PROF_ERR_IO, "gzip compression failed");
}

static void zstd_block(struct compressor *compressor, struct task *task, struct job *job)
{
    if (!compressor->zstd && !(compressor->zstd = ZSTD_createCCtx())) {
        job_fail_memory(job);
        return;
    }
    ZSTD_CCtx_setParameter(compressor->zstd, ZSTD_c_checksumFlag, 1);
    task->packed.count = ZSTD_compress2(compressor->zstd, task->packed.items, task->packed.capacity,
                                        task->plain.items, task->plain.count);
    if (ZSTD_isError(task->packed.count))
        job_fail_memory(job);
}

static void pack_block(void *user, void *argument, struct job *job)
{
    struct packer *packer = user;
    struct task *task = argument;
    task->packed.count = 0;
    if (task->pieces)
        encode_piece_at(task->pieces, task->first_item, &task->plain, job);
    if (job_ok(job) && vec_reserve(job, &task->packed, task->plain.count + task->plain.count / 8 + 1024) &&
        (task->plain.items || vec_reserve(job, &task->plain, 1)))
        (packer->packing == PACK_GZIP ? deflate_block : zstd_block)(&packer->compressors[pipeline_seat(task)],
                                                                    task, job);
}

static void write_block(void *user, void *argument, struct job *job)
{
    struct packer *packer = user;
    struct task *task = argument;
    if (!job_ok(job) || !target_write(packer->target, task->packed.items, task->packed.count) ||
        packer->packing != PACK_GZIP)
        return;
    packer->checksum = crc32_gzip_refl(packer->checksum, task->plain.items, task->plain.count);
    packer->length += task->plain.count;
    if (task->last) {
        uint8_t trailer[8];
        for (int i = 0; i < 4; i++) {
            trailer[i] = (uint8_t)(packer->checksum >> 8 * i);
            trailer[4 + i] = (uint8_t)(packer->length >> 8 * i);
        }
        target_write(packer->target, trailer, sizeof trailer);
    }
}

static void write_plain(void *user, void *argument, struct job *job)
{
    const struct packer *packer = user;
    const struct task *task = argument;
    target_write_in(job, packer->target, task->plain.items, task->plain.count);
}

static void report_plain(void *user, void *argument, struct job *job)
{
    struct packer *packer = user;
    packer->length += ((const struct task *)argument)->plain.count;
    job_progress(packer->target->job, PROF_WRITING, packer->length, 0);
}

static void release_task(void *argument)
{
    struct task *task = argument;
    vec_free(&task->plain);
    vec_free(&task->packed);
}

struct packer *packer_new(struct target *target, enum packing packing)
{
    static const struct pipeline_steps steps = {sizeof(struct task), pack_block, write_block, release_task,
                                                .light = true};
    static const struct pipeline_steps plain = {sizeof(struct task), write_plain, report_plain, release_task,
                                                .one_by_one = true};
    static const uint8_t gzip_header[10] = {0x1F, 0x8B, 8, 0, 0, 0, 0, 0, 0, 0xFF};
    struct packer *packer = mem_new(target->job, 1, sizeof *packer);
    if (!packer)
        return NULL;
    *packer = (struct packer){.target = target, .packing = packing};
    packer->pipeline =
        pipeline_new(target->job, target->job->threads, packing == PACK_NONE ? &plain : &steps, packer);
    if (packing == PACK_GZIP)
        target_write(target, gzip_header, sizeof gzip_header);
    return packer;
}

void packer_add(struct packer *packer, byte_vec *block, bool last)
{
    struct task *task = pipeline_take(packer->pipeline, block->count);
    if (!task)
        return;
    byte_vec spare = task->plain;
    task->plain = *block;
    task->last = last;
    task->pieces = NULL;
    *block = spare;
    pipeline_submit(packer->pipeline);
}

void packer_add_pieces(struct packer *packer, const struct item_list *pieces)
{
    struct task *task;
    for (size_t first = 0; first < pieces->items && (task = pipeline_take(packer->pipeline, 0));
         first += pieces->items_in_piece) {
        task->last = false;
        task->pieces = pieces;
        task->first_item = first;
        pipeline_submit(packer->pipeline);
    }
    pipeline_drain(packer->pipeline);
}

void packer_free(struct packer *packer)
{
    if (!packer)
        return;
    pipeline_free(packer->pipeline);
    for (size_t seat = 0; seat < COUNT_OF(packer->compressors); seat++) {
        mem_free(packer->compressors[seat].deflater);
        ZSTD_freeCCtx(packer->compressors[seat].zstd);
    }
    mem_free(packer);
}

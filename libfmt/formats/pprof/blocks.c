#include "formats/pprof/blocks.h"

#include "core/pipeline.h"
#include "io/protobuf.h"

enum { BLOCK_SIZE = BUFFER_SIZE(128 << 10) };

struct taker {
    pprof_block_fn *take;
    void *user;
    bool failed;
};

struct block {
    uint64_t offset;
    byte_vec bytes;
};

static void take_block(void *user, void *task, struct job *job)
{
    struct taker *taker = user;
    const struct block *block = task;
    if (!taker->failed)
        taker->take(taker->user, job, span_of_bytes(&block->bytes), block->offset);
    taker->failed |= !job_ok(job);
}

static void release_block(void *task)
{
    vec_free(&((struct block *)task)->bytes);
}

/* The next few whole records, which stay in the source. If there are none, `end` says why. */
static struct span peek_records(prof_source *source, enum stream_end *end)
{
    for (size_t wanted = BLOCK_SIZE;;) {
        struct span window = source_peek(source, wanted);
        struct cursor cursor = cursor_over(window.text, window.length), rest = cursor;
        struct field field;
        while (window.length - cursor_left(&rest) < BLOCK_SIZE && field_next(&cursor, &field))
            rest = cursor;
        if (cursor_left(&rest) < window.length || !window.length)
            return (struct span){window.text, window.length - cursor_left(&rest)};
        bool is_none =
            field_take_head(&rest, &field) ? field.value > INT32_MAX : window.length >= FIELD_HEAD_SIZE;
        if (is_none || window.length < wanted) {
            *end = is_none ? NOT_A_FIELD : CUT_SHORT;
            return span_of("");
        }
        wanted = window.length - cursor_left(&rest) + field.value;
    }
}

enum stream_end pprof_each_block(prof_source *source, pprof_block_fn *take, void *user)
{
    static const struct pipeline_steps steps = {sizeof(struct block), take_block, NULL, release_block,
                                                .one_by_one = true};
    struct job *job = source->job;
    struct taker taker = {take, user};
    struct pipeline *pipeline = pipeline_new(job, source_threads_ahead(source), &steps, &taker);
    enum stream_end end = WHOLE;
    prof_error fault = {0};
    while (job_ok(job)) {
        struct span records = peek_records(source, &end);
        struct block *block =
            job_set_aside(job, &fault) || !records.length ? NULL : pipeline_take(pipeline, records.length);
        if (!block)
            break;
        block->offset = source_offset(source);
        block->bytes.count = 0;
        if (bytes_add(job, &block->bytes, records))
            pipeline_submit(pipeline);
        source_consume(source, records.length);
    }
    pipeline_free(pipeline);
    job_take_back(job, &fault);
    return end;
}

#include "io/sink.h"

#include <stdio.h>
#include <unistd.h>

#include "core/pipeline.h"
#include "io/pack.h"

/* Blocks are compressed one by one. Their size is fixed, so the bytes do not depend on the threads. */
enum { BLOCK_SIZE = BUFFER_SIZE(512 << 10) };

bool sink_open(prof_sink *sink, struct job *job, prof_output output, enum packing packing, bool replace)
{
    *sink = (prof_sink){.job = job, .packing = packing};
    /* Writing a large file takes about as long as making its text, so even plain blocks go to a thread. */
    if (target_open(&sink->target, job, output, replace) &&
        (packing != PACK_NONE || (job->threads > 1 && sink->target.temporary.count)))
        sink->packer = packer_new(&sink->target, packing);
    return job_ok(job);
}

void sink_guard_terminal(prof_sink *sink)
{
    const prof_output *output = &sink->target.output;
    sink->for_terminal =
        (output->medium == PROF_PATH || output->medium == PROF_DESCRIPTOR) && isatty(output->descriptor);
}

/* Writes whole lines, since a block can end within a character. */
static void show_on_terminal(prof_sink *sink, bool last)
{
    byte_vec *held = &sink->unfinished_line, shown = {0};
    bool ends_a_line = last || memchr(span_of_bytes(&sink->block).text, '\n', sink->block.count);
    if (!bytes_add(sink->job, held, span_of_bytes(&sink->block)) || !held->count || !ends_a_line)
        return;
    struct span text = span_of_bytes(held);
    if (!last)
        text.length = (size_t)((const char *)memrchr(text.text, '\n', text.length) + 1 - text.text);
    held->count -= text.length;
    while (text.length && vec_reserve(sink->job, &shown, 4)) {
        uint32_t character = utf8_next(&text);
        bool lays_out =
            character == '\n' || character == '\t' || (character == '\r' && span_starts(text, "\n"));
        shown.count += utf8_encode(shown.items + shown.count,
                                   lays_out || !character_is_control(character) ? character : 0xFFFD);
    }
    memmove(held->items, text.text, held->count);
    target_write(&sink->target, shown.items, shown.count);
    vec_free(&shown);
}

static void flush(prof_sink *sink, bool last)
{
    if (sink->packer)
        packer_add(sink->packer, &sink->block, last);
    else if (sink->for_terminal)
        show_on_terminal(sink, last);
    else
        target_write(&sink->target, sink->block.items, sink->block.count);
    sink->block.count = 0;
}

uint8_t *sink_make_room(prof_sink *sink, size_t length)
{
    if (sink->block.count)
        flush(sink, false);
    size_t size = MAX(length + 1, BLOCK_SIZE);
    uint8_t *items = sink->block.items;
    if (job_ok(sink->job) && sink->block.capacity != size)
        items = mem_resize(sink->job, items, size, 1);
    if (items && job_ok(sink->job)) {
        sink->block = (byte_vec){items, 0, size};
        return items;
    }
    vec_free(&sink->block);
    return NULL;
}

void sink_write(prof_sink *sink, const void *data, size_t length)
{
    for (size_t done = 0, step; done < length; done += step) {
        step = MIN(length - done, BLOCK_SIZE / 4);
        uint8_t *out = sink_reserve(sink, step);
        if (!out)
            return;
        memcpy(out, (const uint8_t *)data + done, step);
        sink_commit(sink, out + step);
    }
}

struct piece {
    prof_sink *sink;
    size_t first;
    byte_vec bytes;
};

static void encode_piece(void *user, void *task, struct job *job)
{
    struct piece *piece = task;
    encode_piece_at(user, piece->first, &piece->bytes, job);
}

static void write_piece(void *user, void *task, struct job *job)
{
    struct piece *piece = task;
    if (job_ok(job))
        sink_write(piece->sink, piece->bytes.items, piece->bytes.count);
}

static void release_piece(void *task)
{
    vec_free(&((struct piece *)task)->bytes);
}

void sink_write_pieces(prof_sink *sink, struct item_list pieces)
{
    static const struct pipeline_steps steps = {sizeof(struct piece), encode_piece, write_piece,
                                                release_piece};
    if (!job_ok(sink->job))
        return;
    /* A single piece joins the block, since compressing it by itself would cost time and space. */
    if (sink->packing != PACK_NONE && pieces.items > pieces.items_in_piece) {
        if (sink->block.count)
            flush(sink, false);
        /* The buffer that a flush leaves has any size, and must not decide where the next block ends. */
        vec_free(&sink->block);
        packer_add_pieces(sink->packer, &pieces);
        return;
    }
    struct pipeline *pipeline = pipeline_new(sink->job, sink->job->threads, &steps, &pieces);
    struct piece *piece;
    for (size_t first = 0; first < pieces.items && pipeline && (piece = pipeline_take(pipeline, 0));
         first += pieces.items_in_piece) {
        piece->sink = sink;
        piece->first = first;
        pipeline_submit(pipeline);
    }
    pipeline_free(pipeline);
}

void sink_printf(prof_sink *sink, const char *format, ...)
{
    uint8_t *out;
    for (size_t room = 256; (out = sink_reserve(sink, room));) {
        va_list arguments;
        va_start(arguments, format);
        int length = vsnprintf((char *)out, room, format, arguments);
        va_end(arguments);
        if (length < 0) {
            job_fail_memory(sink->job);
            return;
        }
        if ((size_t)length < room) {
            sink_commit(sink, out + length);
            return;
        }
        room = (size_t)length + 1;
    }
}

void sink_close(prof_sink *sink)
{
    if (job_ok(sink->job))
        flush(sink, true);
    packer_free(sink->packer);
    vec_free(&sink->block);
    vec_free(&sink->unfinished_line);
    target_close(&sink->target);
}

prof_status prof_sink_write(prof_sink *sink, const void *data, size_t size)
{
    sink_write(sink, data, size);
    return job_status(sink->job);
}

prof_status prof_sink_fail(prof_sink *sink, prof_status code, const char *cause)
{
    job_fail(sink->job, code, "%s", cause);
    return job_status(sink->job);
}

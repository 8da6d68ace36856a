#include "io/sink.h"

#include <stdio.h>

#include "io/pack.h"

/* Blocks are compressed one by one. Their size is fixed, so the bytes do not depend on the threads. */
enum { BLOCK_SIZE = BUFFER_SIZE(512 << 10) };

bool sink_open(prof_sink *sink, struct job *job, prof_output output, enum packing packing, bool replace)
{
    *sink = (prof_sink){.job = job};
    /* Writing a large file takes about as long as making its text, so even plain blocks go to a thread. */
    if (target_open(&sink->target, job, output, replace) &&
        (packing != PACK_NONE || (job->threads > 1 && sink->target.temporary.count)))
        sink->packer = packer_new(&sink->target, packing);
    return job_ok(job);
}

static void flush(prof_sink *sink, bool last)
{
    if (sink->packer)
        packer_add(sink->packer, &sink->block, last);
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

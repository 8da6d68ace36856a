/* Each sample's row, time and values, packed to about six bytes. */
#ifndef MODEL_TIMES_H
#define MODEL_TIMES_H

#include "io/cursor.h"

struct timed_sample {
    uint32_t row;
    int64_t time;
    int64_t values[2];
};

/* Starts out zeroed. Samples stay in the order of adding, which need not be that of time. */
struct times {
    byte_vec bytes;
    size_t count;
    struct timed_sample last;
};

static inline bool times_add(struct job *job, struct times *times, struct timed_sample sample)
{
    if (!vec_reserve(job, &times->bytes, 4 * VARINT_SIZE))
        return false;
    bool count_changed = sample.values[PROF_COUNT] != times->last.values[PROF_COUNT];
    bool total_changed = sample.values[PROF_TOTAL] != times->last.values[PROF_TOTAL];
    uint8_t *out = times->bytes.items + times->bytes.count;
    out = put_varint(out, (uint64_t)sample.row << 2 | (unsigned)count_changed << 1 | total_changed);
    out = put_varint(out, zigzag((int64_t)((uint64_t)sample.time - (uint64_t)times->last.time)));
    if (count_changed)
        out = put_varint(out, zigzag(sample.values[PROF_COUNT]));
    if (total_changed)
        out = put_varint(out, zigzag(sample.values[PROF_TOTAL]));
    times->bytes.count = (size_t)(out - times->bytes.items);
    times->count++;
    times->last = sample;
    return true;
}

static inline void times_clear(struct times *times)
{
    *times = (struct times){.bytes = {times->bytes.items, 0, times->bytes.capacity}};
}

static inline void times_free(struct times *times)
{
    vec_free(&times->bytes);
    times_clear(times);
}

/* for (struct times_reader r = times_begin(times); times_next(&r);) use(r.sample); */
struct times_reader {
    struct cursor cursor;
    struct timed_sample sample;
};

static inline struct times_reader times_begin(const struct times *times)
{
    return (struct times_reader){
        .cursor = cursor_over(times->count ? (const void *)times->bytes.items : "", times->bytes.count)};
}

static inline bool times_next(struct times_reader *reader)
{
    if (!cursor_left(&reader->cursor))
        return false;
    struct timed_sample *sample = &reader->sample;
    uint64_t head = cursor_varint(&reader->cursor);
    sample->row = (uint32_t)(head >> 2);
    sample->time = (int64_t)((uint64_t)sample->time + (uint64_t)unzigzag(cursor_varint(&reader->cursor)));
    if (head & 2)
        sample->values[PROF_COUNT] = unzigzag(cursor_varint(&reader->cursor));
    if (head & 1)
        sample->values[PROF_TOTAL] = unzigzag(cursor_varint(&reader->cursor));
    return true;
}

#endif

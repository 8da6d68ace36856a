/* Each sample's row, time, length and values, packed to about six bytes. */
#ifndef MODEL_TIMES_H
#define MODEL_TIMES_H

#include "io/cursor.h"

struct timed_sample {
    uint32_t row;
    int64_t time;
    int64_t values[2];
    int64_t length; /* of a sample that lasts, such as a wait; 0 for a moment */
};

/* Starts out zeroed. Samples stay in the order of adding, which need not be that of time. */
struct times {
    byte_vec bytes;
    size_t count;
    struct timed_sample last;
};

ALWAYS_INLINE bool times_add(struct job *job, struct times *times, struct timed_sample sample)
{
    if (!vec_reserve(job, &times->bytes, 5 * VARINT_SIZE))
        return false;
    bool count_changed = sample.values[PROF_COUNT] != times->last.values[PROF_COUNT];
    bool total_changed = sample.values[PROF_TOTAL] != times->last.values[PROF_TOTAL];
    bool length_changed = sample.length != times->last.length;
    uint8_t *out = times->bytes.items + times->bytes.count;
    out = put_varint(out, (uint64_t)sample.row << 3 | (unsigned)length_changed << 2 |
                              (unsigned)count_changed << 1 | total_changed);
    out = put_varint(out, zigzag((int64_t)((uint64_t)sample.time - (uint64_t)times->last.time)));
    if (count_changed)
        out = put_varint(out, zigzag(sample.values[PROF_COUNT]));
    if (total_changed)
        out = put_varint(out, zigzag(sample.values[PROF_TOTAL]));
    if (length_changed)
        out = put_varint(out, (uint64_t)sample.length);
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

ALWAYS_INLINE bool times_next(struct times_reader *reader)
{
    if (!cursor_left(&reader->cursor))
        return false;
    struct timed_sample *sample = &reader->sample;
    uint64_t head = cursor_mixed_varint(&reader->cursor);
    sample->row = (uint32_t)(head >> 3);
    sample->time = (int64_t)((uint64_t)sample->time + (uint64_t)unzigzag(cursor_varint(&reader->cursor)));
    if (head & 2)
        sample->values[PROF_COUNT] = unzigzag(cursor_varint(&reader->cursor));
    if (head & 1)
        sample->values[PROF_TOTAL] = unzigzag(cursor_varint(&reader->cursor));
    if (head & 4)
        sample->length = (int64_t)cursor_varint(&reader->cursor);
    return true;
}

/* A moment at either end is inside. A sample that lasts is cut there, so windows that tile share no time. */
struct time_window {
    int64_t first, last;
};

#define ALL_TIME ((struct time_window){INT64_MIN, INT64_MAX})

/* Cuts a sample to the part that lies in the window. Returns false if there is none. */
bool sample_cut(struct timed_sample *sample, struct time_window window);

#endif

#include "formats/jfr/slice.h"

bool slice_begin(struct slice *slice, const struct chunk *chunk, struct job *job, bool timed)
{
    table_clear(&slice->contexts);
    table_clear(&slice->sums);
    times_clear(&slice->times);
    slice->timed = timed;
    slice->first_events.count = slice->chunk_contexts.count = slice->singles.count = 0;
    slice->waiting_count = slice->first_waiting_single = 0;
    return index_reserve(job, &slice->sums.index, slice->usual_sums) && reader_open(&slice->jfr, chunk, job);
}

/* INT64_MIN stays, for the model to report as an overflow, however the events were sliced. */
ALWAYS_INLINE void add_or_mark(int64_t *sum, int64_t value)
{
    if (__builtin_expect(*sum == INT64_MIN || __builtin_add_overflow(*sum, value, sum), 0))
        *sum = INT64_MIN;
}

void slice_flush(struct slice *slice)
{
    struct job *job = slice->jfr.job;
    uint32_t ids[COUNT_OF(slice->waiting)];
    size_t count = slice->waiting_count, next_new = slice->sums.count;
    slice->waiting_count = 0;
    if (!table_intern_many(job, &slice->sums, slice->waiting, count, offsetof(struct stack_sum, values), ids))
        return;
    struct stack_sum *sums = slice->sums.items;
    for (size_t i = 0; i < count; i++) {
        /* A new sum has its first event's values already. */
        if (ids[i] == next_new) {
            next_new++;
            continue;
        }
        add_or_mark(&sums[ids[i]].values[PROF_COUNT], slice->waiting[i].values[PROF_COUNT]);
        add_or_mark(&sums[ids[i]].values[PROF_TOTAL], slice->waiting[i].values[PROF_TOTAL]);
    }
    uint64_t singles = 0;
    for (; slice->first_waiting_single < slice->singles.count; slice->first_waiting_single++) {
        uint32_t *sum = &slice->singles.items[slice->first_waiting_single].sum;
        singles |= UINT64_C(1) << *sum;
        *sum = ids[*sum];
    }
    for (size_t i = 0; i < count && slice->timed; i++) {
        const int64_t *values = slice->waiting[i].values;
        if (!(singles >> i & 1))
            times_add(
                job, &slice->times,
                (struct timed_sample){
                    ids[i], slice->waiting_times[i], {values[0], values[1]}, slice->waiting_lengths[i]});
    }
}

/* A stack and context can then have several sums, which the profile's rows add up in the end. */
void slice_hand_over(struct slice *slice, const prof_id *contexts, struct decoded_chunk *decoded,
                     struct job *job)
{
    size_t first_sum = decoded->sums.count, first_single = decoded->singles.count;
    if (!job_ok(job) || !vec_append(job, &decoded->sums, slice->sums.items, slice->sums.count) ||
        !vec_append(job, &decoded->singles, slice->singles.items, slice->singles.count))
        return;
    for (size_t i = first_sum; contexts && i < decoded->sums.count; i++)
        decoded->sums.items[i].context = contexts[decoded->sums.items[i].context];
    for (size_t i = first_single; i < decoded->singles.count; i++) {
        uint32_t sum = decoded->singles.items[i].sum += (uint32_t)first_sum;
        decoded->groups.items[decoded->contexts.items[decoded->sums.items[sum].context].group].singles++;
    }
    for (struct times_reader reader = times_begin(&slice->times); times_next(&reader);) {
        struct timed_sample sample = reader.sample;
        sample.row += (uint32_t)first_sum;
        times_add(job, &decoded->times, sample);
    }
    slice->usual_sums = slice->sums.count;
    vec_rest(&slice->sums);
    index_rest(&slice->sums.index);
    vec_rest(&slice->singles);
}

void slice_free(struct slice *slice)
{
    reader_free(&slice->jfr);
    table_free(&slice->contexts);
    vec_free(&slice->first_events);
    vec_free(&slice->chunk_contexts);
    table_free(&slice->sums);
    times_free(&slice->times);
    vec_free(&slice->singles);
}

/* The samples among some of a chunk's events, added up by one thread. */
#ifndef FORMATS_JFR_SLICE_H
#define FORMATS_JFR_SLICE_H

#include "formats/jfr/decoded.h"
#include "jfr/reader.h"

/* The raw values that an event's labels come from. */
struct context_key {
    uint64_t binding_and_extras;
    uint64_t thread, state, class_of;
};

/* Starts out zeroed, and keeps its memory from one chunk to the next. */
struct slice {
    struct chunk_reader jfr;
    TABLE(struct context_key) contexts;
    VEC(const uint8_t *) first_events; /* by context, in a slice of bulk events */
    id_vec chunk_contexts;             /* likewise, once the slice is read */

    /* As in a decoded chunk, but with the slice's own contexts. */
    TABLE(struct stack_sum) sums;
    size_t usual_sums; /* as many as in the last chunk */
    bool timed;
    struct times times;
    VEC(struct single_event) singles;

    struct stack_sum waiting[2 * LOOKUP_BATCH];
    int64_t waiting_times[2 * LOOKUP_BATCH], waiting_lengths[2 * LOOKUP_BATCH];
    size_t waiting_count, first_waiting_single;
};

bool slice_begin(struct slice *slice, const struct chunk *chunk, struct job *job, bool timed);
/* Sums the events that wait. */
void slice_flush(struct slice *slice);
/* Moves the slice's samples. `contexts` translates its contexts; NULL if they are the chunk's own. */
void slice_hand_over(struct slice *slice, const prof_id *contexts, struct decoded_chunk *decoded,
                     struct job *job);
void slice_free(struct slice *slice);

/* Events wait until there are enough to look up side by side. `time` is 0 if times are not wanted. */
ALWAYS_INLINE void slice_add(struct slice *slice, struct stack_sum event, int64_t time, int64_t length)
{
    size_t place = slice->waiting_count++;
    slice->waiting_lengths[place] = length;
    slice->waiting_times[place] = time;
    /* A copy of the whole struct would be read from the stack before the stores to its members are done. */
    slice->waiting[place].stack_key = event.stack_key;
    slice->waiting[place].context = event.context;
    slice->waiting[place].values[PROF_COUNT] = event.values[PROF_COUNT];
    slice->waiting[place].values[PROF_TOTAL] = event.values[PROF_TOTAL];
    if (place + 1 == COUNT_OF(slice->waiting))
        slice_flush(slice);
}

/* Its sum gains nothing, and only gives it a stack and labels. */
ALWAYS_INLINE void slice_add_single(struct slice *slice, struct stack_sum event, int64_t time, int64_t size)
{
    struct single_event single = {time, event.values[PROF_TOTAL], size, (uint32_t)slice->waiting_count};
    if (vec_push(slice->jfr.job, &slice->singles, single))
        slice_add(slice, (struct stack_sum){event.stack_key, event.context}, 0, 0);
}

#endif

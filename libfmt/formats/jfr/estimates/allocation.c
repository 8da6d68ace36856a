#include "formats/jfr/estimates/allocation.h"

static int64_t first_weight(const struct thread_facts *thread)
{
    return thread->first_allocation.values[PROF_TOTAL];
}

/* The threads that are there when a chunk begins are all read at one time, in its first half. */
static void note_starting_readings(struct allocation_estimate *estimate, struct job *job,
                                   const struct gauges *gauges, int64_t middle)
{
    int64_t earliest = middle;
    for (size_t i = 0; i < gauges->threads.count; i++)
        if (gauges->threads.items[i].allocated[0].time)
            earliest = MIN(earliest, gauges->threads.items[i].allocated[0].time);
    estimate->has_readings = earliest < middle;
    table_clear(&estimate->threads);
    for (size_t i = 0; estimate->has_readings && i < gauges->threads.count; i++) {
        const struct thread_facts *thread = &gauges->threads.items[i];
        struct allocating_thread known = {thread->key, thread->allocated[0].value};
        if (thread->allocated[0].time == earliest)
            (void)table_intern(job, &estimate->threads, &known, sizeof known.key);
    }
}

/* Without gauges, a first sample that outweighs all later ones is taken to be like them. */
static int64_t like_the_others(const struct gauges *gauges, const struct thread_facts *thread)
{
    int64_t largest = gauges->largest_later_allocation;
    if (!largest || first_weight(thread) <= largest)
        return first_weight(thread);
    return thread->later_allocations ? thread->later_bytes / thread->later_allocations : largest;
}

static int64_t estimate_first(struct allocation_estimate *estimate, struct job *job,
                              const struct gauges *gauges, const struct thread_facts *thread, int64_t middle)
{
    struct allocating_thread fresh = {thread->key};
    int64_t weight = first_weight(thread);
    /* With readings, a thread that is not known by now began within the recording. */
    uint32_t index = estimate->has_readings ? table_find(job, &estimate->threads, &fresh, sizeof fresh.key)
                                            : table_intern(job, &estimate->threads, &fresh, sizeof fresh.key);
    struct allocating_thread *known = index == NO_ID ? NULL : &estimate->threads.items[index];
    if (!known || known->has_sample)
        return weight;
    known->has_sample = true;
    if (estimate->has_readings && thread->allocated[1].time > middle) {
        int64_t left = MAX(thread->allocated[1].value - known->allocated_before, 0) - thread->later_bytes;
        return MIN(weight, MAX(left, 0));
    }
    /* If it weighs less than that, an earlier recording had a sample of this thread. */
    return estimate->has_readings && weight >= known->allocated_before ? weight - known->allocated_before
                                                                       : like_the_others(gauges, thread);
}

static double virtual_bytes(const struct gauges *gauges, int64_t cap)
{
    double bytes = 0;
    for (size_t i = 0; i < gauges->threads.count; i++)
        if (gauges->threads.items[i].is_virtual)
            bytes += (double)MIN(first_weight(&gauges->threads.items[i]), cap);
    return bytes;
}

/* A virtual thread's sample has its carrier's bytes. The largest are cut until all fit what the real threads
 * allocated. */
static int64_t cap_for_virtual_threads(const struct allocation_estimate *estimate, struct job *job,
                                       const struct gauges *gauges)
{
    double left = 0, before = 0, claimed = virtual_bytes(gauges, INT64_MAX);
    for (size_t i = 0; claimed > 0 && i < gauges->threads.count; i++) {
        const struct thread_facts *thread = &gauges->threads.items[i];
        uint32_t index = table_find(job, &estimate->threads, &thread->key, sizeof thread->key);
        double earlier = index == NO_ID ? 0 : (double)estimate->threads.items[index].allocated_before;
        left += (double)thread->allocated[1].value - earlier - (double)thread->later_bytes;
        left -= thread->is_virtual ? 0 : (double)estimate->first_weights.items[i];
        before += first_weight(thread) ? 0 : earlier;
    }
    left = MAX(left, claimed - before);
    int64_t cap = 0;
    for (int bit = 62; claimed > left && bit >= 0; bit--)
        if (virtual_bytes(gauges, cap | INT64_C(1) << bit) <= left)
            cap |= INT64_C(1) << bit;
    return claimed > left ? cap : INT64_MAX;
}

bool allocation_add_chunk(struct allocation_estimate *estimate, struct job *job, const struct gauges *gauges,
                          int64_t start, int64_t end, bool continues)
{
    int64_t middle = start + (end - start) / 2;
    if (!continues)
        note_starting_readings(estimate, job, gauges, middle);
    estimate->first_weights.count = 0;
    if (!vec_extend(job, &estimate->first_weights, gauges->threads.count))
        return false;
    int64_t *weights = estimate->first_weights.items;
    for (size_t i = 0; i < gauges->threads.count; i++) {
        const struct thread_facts *thread = &gauges->threads.items[i];
        bool is_plain =
            !first_weight(thread) || (thread->is_virtual && (continues || estimate->has_readings));
        weights[i] = is_plain ? first_weight(thread) : estimate_first(estimate, job, gauges, thread, middle);
    }
    int64_t cap =
        !continues && estimate->has_readings ? cap_for_virtual_threads(estimate, job, gauges) : INT64_MAX;
    for (size_t i = 0; i < gauges->threads.count; i++)
        if (gauges->threads.items[i].is_virtual)
            weights[i] = MIN(weights[i], cap);
    return job_ok(job);
}

void allocation_free(struct allocation_estimate *estimate)
{
    table_free(&estimate->threads);
    vec_free(&estimate->first_weights);
}

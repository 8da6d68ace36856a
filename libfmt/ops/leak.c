#include "ops/leak.h"

#include <stdlib.h>

struct event {
    int64_t address, time;
    uint32_t allocation; /* its place among the allocations, or NO_ID for a free */
    bool releases;
};

typedef VEC(struct event) event_vec;

static bool parse_share(struct job *job, const char *text, double *share)
{
    double place = 1;
    const char *at = text;
    *share = 0;
    for (bool fraction = false; (*at >= '0' && *at <= '9') || (*at == '.' && !fraction); at++) {
        if (*at == '.')
            fraction = true;
        else
            *share = fraction ? *share + (*at - '0') * (place /= 10) : *share * 10 + (*at - '0');
    }
    *share /= *at == '%' ? 100 : 1;
    return (at > text && !at[*at == '%'] && *share <= 1) ||
           job_fail(job, PROF_ERR_USAGE, "`tail` takes a share from 0 to 1, or a percentage, not '%.50s'",
                    text);
}

static void gather(prof_profile *profile, const struct kind *kind, bool frees, event_vec *events)
{
    prof_id key = model_find_string(profile, span_of(LABEL_ADDRESS));
    struct sample_reader reader = samples_begin(kind);
    uint32_t index = 0;
    for (prof_sample sample; job_ok(&profile->job) && samples_next(&reader, &sample); index++) {
        const prof_label *address = model_find_label(profile, sample.labels, key);
        if (!address || !sample.time)
            job_fail(
                &profile->job, PROF_ERR_UNSUPPORTED,
                "`leak` needs each block's address and time, which only async-profiler's own recording has");
        else
            vec_push(&profile->job, events,
                     (struct event){address->number, sample.time, frees ? NO_ID : index,
                                    !sample.values[PROF_TOTAL]});
    }
}

/* At one instant, a free comes before the allocation that takes its address again. */
static int compare_events(const void *first, const void *second)
{
    const struct event *a = first, *b = second;
    if (a->address != b->address)
        return COMPARE(a->address, b->address);
    return a->time != b->time ? COMPARE(a->time, b->time) : COMPARE(a->allocation + 1, b->allocation + 1);
}

static void mark_unfreed(event_vec *events, double tail, uint8_t *keep)
{
    int64_t first = INT64_MAX, last = INT64_MIN;
    for (size_t i = 0; i < events->count; i++) {
        first = MIN(first, events->items[i].time);
        last = MAX(last, events->items[i].time);
    }
    double ignored = tail * (double)((uint64_t)last - (uint64_t)first);
    qsort(events->items, events->count, sizeof *events->items, compare_events);
    for (size_t i = 0; i < events->count; i++) {
        const struct event *event = &events->items[i];
        if (!event->releases && (i + 1 == events->count || event[1].address != event->address))
            keep[event->allocation] = (double)((uint64_t)last - (uint64_t)event->time) >= ignored;
    }
}

static bool is_marked(prof_profile *profile, prof_sample *sample, void *user)
{
    const uint8_t **next_mark = user;
    return *(*next_mark)++;
}

bool leak_keep_unfreed(prof_profile *profile, const char *tail)
{
    struct job *job = &profile->job;
    struct kind *allocations = model_find_kind(profile, span_of("nativemem"));
    struct kind *frees = model_find_kind(profile, span_of("nativefree"));
    event_vec events = {0};
    double share;
    if (parse_share(job, tail ? tail : "10%", &share) && allocations && allocations->rows.count) {
        gather(profile, allocations, false, &events);
        uint8_t *keep = mem_new(job, events.count, 1);
        if (frees)
            gather(profile, frees, true, &events);
        if (job_ok(job) && events.count) {
            mark_unfreed(&events, share, keep);
            model_edit_samples(profile, allocations, is_marked, &(const uint8_t *){keep});
        }
        if (!allocations->rows.count)
            job_fail(job, PROF_ERR_EMPTY,
                     "no leaks: every block was freed, or allocated within `tail` of the end");
        mem_free(keep);
    }
    if (frees)
        model_remove_kind(profile, frees);
    vec_free(&events);
    return job_ok(job);
}

#include "model/sides.h"
#include "render/page/page.h"

enum { MOST_SLICES = 10000 };

/* Slices are a round number of milliseconds from the start, so that --from and --to can name any span. */
struct timeline timeline_plan(const prof_profile *profile)
{
    const struct header *header = &profile->header;
    int64_t first = INT64_MAX, last = INT64_MIN;
    /* The two sides of a comparison have no time in common. */
    size_t kinds = diff_key(profile) == NO_ID ? profile->kinds.count : 0;
    for (size_t i = 0; i < kinds; i++) {
        for (struct times_reader reader = times_begin(&profile->kinds.items[i]->times);
             times_next(&reader);) {
            first = MIN(first, reader.sample.time);
            last = MAX(last, saturating_add(reader.sample.time, MAX(reader.sample.length, 1) - 1));
        }
    }
    if (first > last)
        return (struct timeline){0};
    bool has_start = header->start > 0 && header->start <= last;
    /* Samples can stop long before the recording does, as in a hang. */
    if (has_start && header->end > last)
        last = header->end - 1;
    struct timeline timeline = {has_start ? header->start : first, NANOS_PER_MILLI};
    uint64_t length = (uint64_t)last - (uint64_t)timeline.start;
    for (unsigned step = 0; length / (uint64_t)timeline.slice_length >= MOST_SLICES; step++)
        timeline.slice_length = step % 3 == 1 ? timeline.slice_length / 2 * 5 : timeline.slice_length * 2;
    timeline.slices = (uint32_t)(length / (uint64_t)timeline.slice_length) + 1;
    return timeline;
}

uint32_t timeline_slice(const struct timeline *timeline, int64_t time)
{
    if (time < timeline->start)
        return 0;
    return ((uint64_t)time - (uint64_t)timeline->start) / (uint64_t)timeline->slice_length;
}

double timeline_millis(const struct timeline *timeline, int64_t time)
{
    return (double)((__int128)time - timeline->start) / NANOS_PER_MILLI;
}

#include "formats/common/clock.h"

/* No machine has been up for thirty years, and no profile of these producers is older. */
#define YEAR_2000 INT64_C(946684800000000000)

void cover_time(struct header *header, int64_t time)
{
    if (!time)
        return;
    header->start = header->start ? MIN(header->start, time) : time;
    header->end = MAX(header->end, time);
    header->duration = header->end - header->start;
}

void note_boot_clock(prof_profile *profile)
{
    if (profile->header.start && profile->header.start < YEAR_2000)
        model_set_clock(profile, CLOCK_FROM_BOOT);
}

bool list_dated_notes(struct job *job, const prof_profile *profile, id_vec *notes)
{
    const struct fact *boot = model_find_fact(profile, FACT_CLOCK, span_of(""), span_of(CLOCK_FROM_BOOT));
    for (size_t i = 0; i < model_note_count(profile); i++)
        if (!boot || *model_note(profile, i) != boot->mark)
            vec_push(job, notes, *model_note(profile, i));
    return job_ok(job);
}

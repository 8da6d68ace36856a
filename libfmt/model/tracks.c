#include "model/model.h"

void model_add_point(prof_profile *profile, prof_id track_name, prof_id source, struct track_point point)
{
    if (!(profile->intake.holds & PROF_HOLDS_TRACKS))
        return;
    struct track key = {.name = track_name, .source = source};
    uint32_t index = table_intern(&profile->job, &profile->tracks, &key, offsetof(struct track, points));
    if (index != NO_ID)
        vec_push(&profile->job, &profile->tracks.items[index].points, point);
}

/* A chunk's tracks, and the CPU time of its process. */
#include "formats/jfr/fold.h"
#include "jfr/record.h"
#include "model/copy.h"

static void add_point(prof_profile *profile, const char *track, struct time_span time, int64_t value)
{
    if (profile->intake.holds & PROF_HOLDS_TRACKS)
        model_add_point(profile, model_cstring(profile, track), 0,
                        (struct track_point){time.start, time.end - time.start, value});
}

/* Each reading stands for the time since the one before, and the last also for the rest of the chunk. */
static void add_cpu_loads(struct fold *fold, const struct decoded_chunk *decoded)
{
    struct recorder *recorder = &fold->recorders[decoded->from_jdk];
    const struct time_span *other = &fold->recorders[!decoded->from_jdk].gauged;
    const process_load_vec *loads = &decoded->gauges.process_loads;
    int64_t start = decoded->start, end = start + decoded->duration;
    double cpu = 0, own_cpu = 0;
    /* The JDK's first reading goes back to before the recording. */
    for (size_t i = decoded->from_jdk && !fold->continues; i < loads->count; i++) {
        const struct process_load *load = &loads->items[i];
        struct time_span time = {start, i + 1 == loads->count ? end : MIN(MAX(load->time, start), end)};
        double used = (double)(time.end - time.start) * load->process * (double)recorder->cpus;
        start = time.end;
        cpu += used;
        /* Two recorders in one process both have this gauge. */
        if (load->time >= other->start && load->time <= other->end)
            continue;
        own_cpu += used;
        recorder->gauged =
            (struct time_span){recorder->gauged.end ? recorder->gauged.start : time.start, time.end};
        add_point(fold->profile, TRACK_PROCESS_CPU, time, (int64_t)(load->process * 1e6 + 0.5));
        add_point(fold->profile, TRACK_MACHINE_CPU, time, (int64_t)(load->machine * 1e6 + 0.5));
    }
    fold->chunk_cpu = real_to_integer(cpu);
    fold->process_cpu = saturating_add(fold->process_cpu, real_to_integer(own_cpu));
}

void fold_add_tracks(struct fold *fold, const struct decoded_chunk *decoded, struct copy *copy)
{
    const struct gauges *gauges = &decoded->gauges;
    if (gauges->machine.cpus)
        add_point(fold->profile, TRACK_CPUS, (struct time_span){decoded->start, decoded->start},
                  gauges->machine.cpus);
    add_cpu_loads(fold, decoded);
    for (size_t i = 0; i < gauges->points.count; i++) {
        struct named_point named = gauges->points.items[i];
        prof_id track = copy_string(copy, named.track), source = copy_string(copy, named.source);
        named.point.cause = copy_string(copy, named.point.cause);
        model_add_point(fold->profile, track, source, named.point);
    }
}

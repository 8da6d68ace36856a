/* Findings about a process that gets too little CPU time. */
#include "analysis/findings/search.h"

#define FULL_MACHINE 0.9

static bool find_throttling(struct report *report)
{
    event_vec events = {0};
    collect_increases(&report->tally, only_track(report->tally.profile, TRACK_CPU_THROTTLED), &events);
    struct episode episode = worst_episode(&events, 0.1 * SECOND);
    vec_free(&events);
    if (episode.excess < SECOND)
        return false;
    struct finding finding = finding_during(report, "throttled", episode.from, episode.to);
    finding.text =
        sentence("%s, the container's CPU limit held the process back for %s, summed over its CPUs.",
                 finding.text.text, sum_figure(episode.sum).text);
    finding.events = "jdk.ContainerCPUThrottling";
    finding.weight = MANY_THREADS * episode.sum / SECOND;
    add_finding(report, finding);
    return true;
}

/* The stretch in which the machine was full, and other processes had much of it. Sets their mean share. */
static struct episode crowded_stretch(const struct tally *tally, double *others)
{
    const struct track *machine = only_track(tally->profile, TRACK_MACHINE_CPU),
                       *process = only_track(tally->profile, TRACK_PROCESS_CPU);
    event_vec events = {0};
    for (uint32_t i = 0; machine && process && i < MIN(machine->points.count, process->points.count); i++) {
        struct track_point all = machine->points.items[i];
        double share = ((double)all.value - (double)process->points.items[i].value) / 1e6;
        if ((double)all.value / 1e6 >= FULL_MACHINE && share >= 0.5)
            vec_push(tally->job, &events,
                     (struct event){all.time, all.length, (double)all.length * share, i});
    }
    struct episode episode = worst_episode(&events, 0.4 * SECOND);
    *others = episode.to > episode.from ? episode.sum / ((double)episode.to - (double)episode.from) : 0;
    vec_free(&events);
    return (struct episode){episode.from, episode.to};
}

/* The JDK samples by the clock, so before it is estimated, its total is how long threads were ready to run.
 */
static double time_ready_by_the_jdk(const struct tally *tally, struct episode stretch)
{
    const prof_profile *profile = tally->profile;
    double raw = 0, estimate = 0;
    for (size_t i = 0; i < profile->facts.count; i++) {
        const struct fact *fact = &profile->facts.items[i];
        if (fact->type == FACT_ESTIMATE && span_is(model_text(profile, fact->kind), "cpu") &&
            list_has("thread_cpu,process_cpu", model_text(profile, fact->subject))) {
            raw += (double)fact->values[0];
            estimate += (double)fact->values[1];
        }
    }
    struct weight cpu = timed_total(profile, "cpu");
    if (!cpu.kind || !totals_are_as_recorded(profile) || cpu.kind->columns[PROF_COUNT].sum <= 0)
        return 0;
    double period =
        ((double)weight_column(cpu)->sum - estimate + raw) / (double)cpu.kind->columns[PROF_COUNT].sum;
    return period * running_time(tally, (struct weight){cpu.kind, PROF_COUNT}, 0, stretch.from, stretch.to);
}

/*
 * On a full machine the JDK's sampler waits too, and misses most of the threads that are ready to run. All
 * that can be said then is that a busy process had to share.
 */
static bool had_to_share(const struct report *report, struct episode stretch, double ready, double ran)
{
    double length = (double)stretch.to - (double)stretch.from;
    bool sampler_fell_behind =
        !timed_total(report->tally.profile, "wall").kind && ready > 0 && ready < 0.8 * ran;
    return sampler_fell_behind && length >= 5 * SECOND && ran >= 2.5 * NOTABLE_LOAD * length;
}

static bool find_starvation(struct report *report)
{
    const struct tally *tally = &report->tally;
    double others;
    struct episode stretch = crowded_stretch(tally, &others);
    if (stretch.to <= stretch.from)
        return false;
    double ran = MAX(cpu_time_between(report, stretch.from, stretch.to),
                     running_time(tally, timed_total(tally->profile, "cpu"), 0, stretch.from, stretch.to));
    double ready = MAX(time_ready_by_the_jdk(tally, stretch),
                       running_time(tally, timed_total(tally->profile, "wall"), 0, stretch.from, stretch.to));
    bool waited = ran > 0 && ready >= 2 * ran &&
                  ready - ran >= MAX(NOTABLE_LOAD * ((double)stretch.to - (double)stretch.from), 2 * SECOND);
    if (!waited && !had_to_share(report, stretch, ready, ran))
        return false;
    struct finding finding = finding_during(report, "starved", stretch.from, stretch.to);
    struct sentence what =
        waited ? sentence("the process was short of CPU: its threads were ready to run for %s and got %s",
                          sum_figure(ready).text, sum_figure(ran).text)
               : sentence("the process had to compete for CPU: the machine was full, and it got %s",
                          sum_figure(ran).text);
    finding.text = sentence("%s, %s, while other processes took %s of the machine.", finding.text.text,
                            what.text, percent_figure(100 * others).text);
    finding.events = "jdk.CPULoad";
    finding.weight = (waited ? 2 * (ready - ran) : ran / 2) / SECOND;
    add_finding(report, finding);
    return true;
}

bool find_cpu_shortage(struct report *report)
{
    return find_throttling(report) || find_starvation(report);
}

/* Findings about CPU time: too little of it, or some that the Java samples do not show. */
#include "analysis/findings/search.h"

/* Less than this share of one CPU is never worth a finding. */
#define NOTABLE_LOAD 0.2
#define FULL_MACHINE 0.9
/* A JIT that works for longer is fed new code, as in Spark, and will not be done. */
#define LONGEST_WARM_UP (300 * SECOND)

static double least_cpu_time(const prof_profile *profile)
{
    return MAX(NOTABLE_LOAD * (double)profile->header.duration, 2 * SECOND);
}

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

/* The total of the samples in a span. Of wall samples, only those of threads that could run count. */
static double running_time(const struct tally *tally, const char *name, unsigned roles, int64_t from,
                           int64_t to)
{
    struct weight weight = timed_total(tally->profile, name);
    event_vec events = {0};
    if (weight.kind)
        collect_events(tally, weight, NULL, 0, roles, &events);
    struct episode episode = events_within(&events, from, to);
    prof_id key = model_find_string(tally->profile, span_of(LABEL_STATE));
    for (size_t i = 0; strcmp(name, "wall") == 0 && i < episode.count; i++) {
        const prof_label *state =
            model_find_label(tally->profile, weight.kind->rows.items[episode.events[i].index].labels, key);
        if (!state || !span_is(model_text(tally->profile, state->text), "RUNNABLE"))
            episode.sum -= episode.events[i].value;
    }
    vec_free(&events);
    return episode.sum;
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
    event_vec events = {0};
    collect_events(tally, (struct weight){cpu.kind, PROF_COUNT}, NULL, 0, 0, &events);
    double samples = events_within(&events, stretch.from, stretch.to).sum;
    vec_free(&events);
    return samples * period;
}

static void find_starvation(struct report *report)
{
    const struct tally *tally = &report->tally;
    double others;
    struct episode stretch = crowded_stretch(tally, &others);
    if (stretch.to <= stretch.from)
        return;
    double ran = MAX(cpu_time_between(report, stretch.from, stretch.to),
                     running_time(tally, "cpu", 0, stretch.from, stretch.to));
    double ready =
        MAX(time_ready_by_the_jdk(tally, stretch), running_time(tally, "wall", 0, stretch.from, stretch.to));
    if (ran <= 0 || ready < 2 * ran ||
        ready - ran < MAX(NOTABLE_LOAD * ((double)stretch.to - (double)stretch.from), 2 * SECOND))
        return;
    struct finding finding = finding_during(report, "starved", stretch.from, stretch.to);
    finding.text = sentence(
        "%s, the process was short of CPU: its threads were ready to run for %s and got %s, "
        "while other processes took %s of the machine.",
        finding.text.text, sum_figure(ready).text, sum_figure(ran).text, percent_figure(100 * others).text);
    finding.events = "jdk.CPULoad";
    finding.weight = 2 * (ready - ran) / SECOND;
    add_finding(report, finding);
}

static prof_id commonest_leaf(const struct tally *tally, const struct kind *kind, prof_id site)
{
    const struct row *best = NULL;
    for (const struct row *row = kind->rows.items; row < kind->rows.items + kind->rows.count; row++)
        if (tally->own.by_stack[row->stack].site == site &&
            (!best || row->values[PROF_TOTAL] > best->values[PROF_TOTAL]))
            best = row;
    return best ? function_at_leaf(&tally->functions, best->stack) : 0;
}

/* The total of `native` is the CPU time that threads used while the JDK's sampler saw them in native methods.
 */
static bool find_native_work(struct report *report)
{
    const struct tally *tally = &report->tally;
    struct weight native = timed_total(tally->profile, "native"), cpu = timed_total(tally->profile, "cpu");
    struct groups sites = {0};
    bool found =
        native.kind && groups_make(&sites, tally, (struct grouping){native, true}) && sites.list.count;
    int64_t time = found ? sites.list.items[0].busy.of[NEW].value : 0;
    double all =
        found ? (double)weight_column(native)->sum + (cpu.kind ? (double)weight_column(cpu)->sum : 0) : 0;
    found = found && cpu.kind && (double)time >= MAX(least_cpu_time(tally->profile), all / 3);
    if (found) {
        prof_id site = sites.list.items[0].site, leaf = commonest_leaf(tally, native.kind, site);
        add_finding(
            report,
            (struct finding){
                "native",
                sentence("The Java samples miss %s of CPU time, %s of all, which went to native code%s%s.",
                         time_figure(time).text, percent_figure(100 * (double)time / all).text,
                         words_for_site(tally, "in", leaf).text,
                         words_for_site(tally, "under", site == leaf ? 0 : site).text),
                "native", .function = site, .weight = (double)time / SECOND});
    }
    groups_free(&sites);
    return found;
}

struct compiling {
    double time, all; /* the JIT's CPU time, and that of the whole process */
    const char *kind; /* of the samples that say so; NULL if only a gauge does */
};

/* async-profiler samples the compiler's threads. The JDK only gives the time that they took, by the clock. */
static struct compiling time_compiling(const struct report *report)
{
    const struct tally *tally = &report->tally;
    double process = (double)report->health.process_cpu, time;
    if ((time = running_time(tally, "cpu", ROLE_COMPILING, 0, INT64_MAX)) > 0)
        return (struct compiling){time, running_time(tally, "cpu", 0, 0, INT64_MAX), "cpu"};
    if ((time = running_time(tally, "wall", ROLE_COMPILING, 0, INT64_MAX)) > 0)
        return (struct compiling){process * time / MAX(running_time(tally, "wall", 0, 0, INT64_MAX), time),
                                  process, "wall"};
    event_vec events = {0};
    collect_increases(tally, only_track(tally->profile, TRACK_COMPILE_TIME), &events);
    time = events_within(&events, 0, INT64_MAX).sum;
    vec_free(&events);
    return (struct compiling){MIN(time, process - (double)report->health.sampled_cpu), process};
}

bool jit_is_busy(const struct report *report)
{
    return time_compiling(report).time >= NOTABLE_LOAD * (double)report->tally.profile->header.duration;
}

/* Returns whether the JIT explains much of the CPU time, even if that is no finding. */
static bool find_warm_up(struct report *report)
{
    const prof_profile *profile = report->tally.profile;
    struct compiling compiling = time_compiling(report);
    if (compiling.time < MAX(least_cpu_time(profile), compiling.all / 3))
        return false;
    if ((double)profile->header.duration / MAX(profile->header.inputs, 1) <= LONGEST_WARM_UP)
        add_finding(report, (struct finding){
                                "jit",
                                sentence("The JVM is still warming up: compiling took about %s, %s of its "
                                         "CPU time, so the program is not yet at its full speed.",
                                         sum_figure(compiling.time).text,
                                         percent_figure(100 * compiling.time / compiling.all).text),
                                compiling.kind, .weight = compiling.time / SECOND / 2,
                                .events = "jdk.CompilerStatistics"});
    return true;
}

static void find_unsampled_time(struct report *report)
{
    const struct health *health = &report->health;
    int64_t missed = health->process_cpu - MAX(health->sampled_cpu, 0);
    if (health->sampled_cpu <= 0 || missed < 2 * (double)health->sampled_cpu ||
        (double)missed < 2.5 * least_cpu_time(report->tally.profile))
        return;
    add_finding(
        report,
        (struct finding){"unsampled",
                         sentence("The samples miss %s of the %s of CPU time that the process used. It went "
                                  "to native code or the JVM itself, which async-profiler can show.",
                                  time_figure(missed).text, time_figure(health->process_cpu).text),
                         .weight = (double)missed / SECOND / 2, .events = "jdk.ThreadCPULoad"});
}

void find_cpu_trouble(struct report *report)
{
    if (!find_throttling(report))
        find_starvation(report);
    bool native_work = find_native_work(report), warm_up = find_warm_up(report);
    if (!native_work && !warm_up)
        find_unsampled_time(report);
}

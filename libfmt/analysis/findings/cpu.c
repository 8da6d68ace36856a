/* Findings about CPU time: too little of it, or some that the Java samples do not show. */
#include "analysis/findings/search.h"

/* Less than this share of one CPU is never worth a finding. */
#define NOTABLE_LOAD 0.2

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
    finding.text = sentence("%s, the container's CPU limit held the process back for %s.", finding.text.text,
                            time_figure((int64_t)MIN(episode.sum, 9e18)).text);
    finding.weight = MANY_THREADS * episode.sum / SECOND;
    add_finding(report, finding);
    return true;
}

/* The JDK samples by the clock, so its raw total is how long threads were ready to run Java code. */
static void find_starvation(struct report *report)
{
    const prof_profile *profile = report->tally.profile;
    const struct health *health = &report->health;
    double ready = 0, ran = 0;
    for (size_t i = 0; i < profile->facts.count; i++) {
        const struct fact *fact = &profile->facts.items[i];
        if (fact->type == FACT_ESTIMATE && span_is(model_text(profile, fact->kind), "cpu") &&
            list_has("thread_cpu,process_cpu", model_text(profile, fact->subject))) {
            ready += (double)fact->values[0];
            ran += (double)fact->values[1];
        }
    }
    double others = health->machine_load - health->process_load;
    if (!totals_are_as_recorded(profile) || ready < 2 * ran || ready - ran < least_cpu_time(profile) ||
        health->machine_load < 90 || others < 50)
        return;
    add_finding(report, (struct finding){
                            "starved",
                            sentence("The process is short of CPU: its threads were ready to run for %s and "
                                     "got %s, while other processes took %s of the machine.",
                                     time_figure((int64_t)MIN(ready, 9e18)).text,
                                     time_figure((int64_t)MIN(ran, 9e18)).text, percent_figure(others).text),
                            .weight = 2 * (ready - ran) / SECOND});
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

/* async-profiler samples the compiler's threads. The JDK only gives the time that they took, by the clock. */
static double time_compiling(const struct report *report, double *all)
{
    const struct tally *tally = &report->tally;
    struct weight cpu = timed_total(tally->profile, "cpu");
    event_vec events = {0};
    double time = 0;
    if (cpu.kind)
        collect_events(tally, cpu, NULL, 0, ROLE_COMPILING, &events);
    bool is_sampled = events.count;
    if (!is_sampled)
        collect_increases(tally, only_track(tally->profile, TRACK_COMPILE_TIME), &events);
    for (size_t i = 0; i < events.count; i++)
        time += events.items[i].value;
    vec_free(&events);
    *all = (double)(is_sampled ? weight_column(cpu)->sum : report->health.process_cpu);
    return is_sampled ? time : MIN(time, *all - (double)report->health.sampled_cpu);
}

static bool find_warm_up(struct report *report)
{
    double all, time = time_compiling(report, &all);
    if (time < MAX(least_cpu_time(report->tally.profile) / 2, all / 3))
        return false;
    add_finding(report,
                (struct finding){"jit",
                                 sentence("The JVM is still warming up: compiling took about %s, %s of its "
                                          "CPU time, so the program is not yet at its full speed.",
                                          time_figure((int64_t)MIN(time, 9e18)).text,
                                          percent_figure(100 * time / all).text),
                                 .weight = time / SECOND / 2});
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
                                  "to the JVM itself or to native threads, which async-profiler can show.",
                                  time_figure(missed).text, time_figure(health->process_cpu).text),
                         .weight = (double)missed / SECOND / 2});
}

void find_cpu_trouble(struct report *report)
{
    if (!find_throttling(report))
        find_starvation(report);
    bool native_work = find_native_work(report), warm_up = find_warm_up(report);
    if (!native_work && !warm_up)
        find_unsampled_time(report);
}

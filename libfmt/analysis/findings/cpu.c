/* Findings about CPU time that does not go to the program's Java code. */
#include "analysis/findings/search.h"

/* A JIT that works for longer is fed new code, as in Spark, and will not be done. */
#define LONGEST_WARM_UP (300 * SECOND)

static double least_cpu_time(const prof_profile *profile)
{
    return MAX(NOTABLE_LOAD * (double)profile->header.duration, 2 * SECOND);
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

static struct sentence words_for_native_call(const struct tally *tally, prof_id leaf, prof_id site)
{
    return sentence("%s%s", words_for_site(tally, "in", leaf).text,
                    words_for_site(tally, "under", site == leaf ? 0 : site).text);
}

/* The total of `native` is the CPU time that threads used while the JDK's sampler saw them in native methods.
 */
static bool find_native_work(struct report *report)
{
    const struct tally *tally = &report->tally;
    struct weight native = timed_total(tally->profile, "native"), cpu = timed_total(tally->profile, "cpu");
    struct groups sites = {0};
    bool found = native.kind && !native_time_in_cpu(tally->profile) &&
                 groups_make(&sites, tally, (struct grouping){native, true}) && sites.list.count;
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
                sentence("The Java samples miss %s of CPU time, %s of all, which went to native code%s.",
                         time_figure(time).text, percent_figure(100 * (double)time / all).text,
                         words_for_native_call(tally, leaf, site).text),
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
    struct weight cpu = timed_total(tally->profile, "cpu"), wall = timed_total(tally->profile, "wall");
    double process = (double)report->health.process_cpu;
    double time = running_time(tally, cpu, ROLE_COMPILING, 0, INT64_MAX);
    if (time > 0)
        return (struct compiling){time, (double)weight_column(cpu)->sum, "cpu"};
    time = running_time(tally, wall, ROLE_COMPILING, 0, INT64_MAX);
    if (time > 0)
        return (struct compiling){process * time / MAX(running_time(tally, wall, 0, 0, INT64_MAX), time),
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

static void find_warm_up(struct report *report, struct compiling compiling)
{
    const prof_profile *profile = report->tally.profile;
    if (compiling.time < MAX(least_cpu_time(profile), compiling.all / 3) ||
        (double)profile->header.duration / MAX(profile->header.inputs, 1) > LONGEST_WARM_UP)
        return;
    add_finding(report,
                (struct finding){"jit",
                                 sentence("The JVM is still warming up: compiling took about %s, %s of its "
                                          "CPU time, so the program is not yet at its full speed.",
                                          sum_figure(compiling.time).text,
                                          percent_figure(100 * compiling.time / compiling.all).text),
                                 compiling.kind, .weight = compiling.time / SECOND / 2,
                                 .events = "jdk.CompilerStatistics"});
}

static bool only_waits(const struct rules *rules, struct span method)
{
    for (size_t i = 0; i < rules->events.count; i++) {
        const char *words = rules->events.items[i].waiting;
        for (struct span word; list_next(&words, &word);)
            if (memmem(method.text, method.length, word.text, word.length))
                return true;
    }
    return false;
}

/*
 * Without each thread's CPU time, `native` has no total. Its counts can still show one call that works in
 * nearly all the samples that do not wait. NULL if there is none.
 */
static const struct row *native_suspect(const struct tally *tally)
{
    enum { FEWEST_SAMPLES = 20 };
    const struct kind *native = model_find_kind(tally->profile, span_of("native"));
    int64_t *counts = native ? mem_new(tally->job, tally->functions.list.count, sizeof *counts) : NULL;
    const struct row *best = NULL;
    int64_t working = 0, most = 0;
    for (size_t i = 0; counts && i < native->rows.count; i++) {
        const struct row *row = &native->rows.items[i];
        prof_id leaf = function_at_leaf(&tally->functions, row->stack);
        /* Whether a read works or waits, as on standard input, only its CPU time could tell. */
        if (only_waits(job_rules(tally->job), tally_name(tally, leaf)) ||
            span_has(tally_name(tally, leaf), ".read"))
            continue;
        working += row->values[PROF_COUNT];
        counts[leaf] += row->values[PROF_COUNT];
        best = counts[leaf] > most ? row : best;
        most = MAX(most, counts[leaf]);
    }
    mem_free(counts);
    return most >= FEWEST_SAMPLES && (double)most >= 0.8 * (double)working ? best : NULL;
}

static void find_unsampled_time(struct report *report, struct compiling compiling)
{
    const struct tally *tally = &report->tally;
    const struct health *health = &report->health;
    int64_t missed = health->process_cpu - MAX(health->sampled_cpu, 0);
    /* In a pause the JVM may use all the CPUs. Pauses and the JIT have their own findings. */
    double paused = (double)health->collector.sum + (double)health->safepoints.sum;
    double unexplained =
        (double)missed - paused * (double)health->cpus - (compiling.kind ? 0 : compiling.time);
    if (health->sampled_cpu <= 0 ||
        unexplained < MAX(2 * (double)health->sampled_cpu, 2.5 * least_cpu_time(tally->profile)))
        return;
    struct finding finding = {"unsampled", .weight = unexplained / SECOND / 2, .events = "jdk.ThreadCPULoad"};
    struct sentence where =
        sentence("It went to native code or the JVM itself, which async-profiler can show");
    const struct row *suspect = timed_total(tally->profile, "native").kind ? NULL : native_suspect(tally);
    if (suspect) {
        finding.type = finding.kind = "native";
        finding.function = tally->own.by_stack[suspect->stack].site;
        where = sentence("Threads were seen working in native code%s",
                         words_for_native_call(tally, function_at_leaf(&tally->functions, suspect->stack),
                                               finding.function)
                             .text);
    }
    finding.text = sentence("The samples miss %s of the %s of CPU time that the process used. %s.",
                            time_figure(missed).text, time_figure(health->process_cpu).text, where.text);
    add_finding(report, finding);
}

void find_cpu_trouble(struct report *report)
{
    bool lacks_cpu = find_cpu_shortage(report);
    struct compiling compiling = time_compiling(report);
    /* The JDK times its compilers by the clock, which says little while they wait for a CPU. */
    if (compiling.kind || !lacks_cpu)
        find_warm_up(report, compiling);
    if (!find_native_work(report))
        find_unsampled_time(report, compiling);
}

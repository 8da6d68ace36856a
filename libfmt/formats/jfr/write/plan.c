/* Which event carries each kind: a stock one wherever that holds the numbers exactly, at a sane size. */
#include "formats/jfr/write/writer.h"
#include "model/units.h"

#define SAMPLED "startTime,sampledThread,stackTrace,state"
#define PLAIN "startTime,eventThread,stackTrace"
#define LASTING "startTime,duration,eventThread,stackTrace"

static const struct carrier stock[] = {
    {"cpu", "jdk.ExecutionSample", "Method Profiling Sample", SAMPLED, "DEFAULT", true},
    {"cpu", "jdk.CPUTimeSample", "CPU Time Sample",
     "startTime,stackTrace,eventThread,failed,samplingPeriod,biased"},
    {"wall", "profiler.WallClockSample", "Wall Clock Sample", SAMPLED ",samples", "RUNNABLE", true},
    {"native", "jdk.NativeMethodSample", "Native Method Sample", SAMPLED, "RUNNABLE"},
    {"alloc", "jdk.ObjectAllocationSample", "Object Allocation Sample", PLAIN ",objectClass,weight"},
    {"live", "profiler.LiveObject", "Live Object", PLAIN ",objectClass,allocationSize,allocationTime"},
    {"nativemem", "profiler.Malloc", "Native Allocation", PLAIN ",address,size"},
    {"lock", "jdk.JavaMonitorEnter", "Java Monitor Blocked", LASTING ",monitorClass,previousOwner,address"},
    {"wait", "jdk.JavaMonitorWait", "Java Monitor Wait", LASTING ",monitorClass,address"},
    {"nativelock", "profiler.NativeLock", "Native Lock", LASTING ",address"},
    {"trace", "jdk.MethodTrace", "Method Trace", LASTING ",method"},
    {"pinned", "jdk.VirtualThreadPinned", "Virtual Thread Pinned", LASTING},
    {"exception", "jdk.JavaExceptionThrow", "Java Exception", PLAIN ",thrownClass"},
};
static const struct carrier own = {"", OWN_SAMPLE, NULL, PLAIN ",objectClass,count,total"};

static const char *unit_trouble(const prof_profile *profile, struct kind_plan *plan)
{
    const struct column *count = &plan->kind->columns[PROF_COUNT], *total = &plan->kind->columns[PROF_TOTAL];
    const struct kind_rule *rule = rules_kind(job_rules(&profile->job), span_of(plan->carrier->kind));
    struct unit unit = unit_parse(model_text(profile, total->unit));
    int64_t largest;
    if (count->scale || total->scale)
        return "its values are fractions";
    if (!count->present)
        return "it has no counts";
    plan->total_factor = 1;
    /* Such an event has no field for a total, which then travels beside it. */
    if (!rule->unit)
        return NULL;
    if (total->present && (unit.dimension != unit_parse(span_of(rule->unit)).dimension ||
                           __builtin_mul_overflow(total->magnitude, unit.size, &largest)))
        return "the stock event has no field in its unit";
    plan->total_factor = unit.size;
    return NULL;
}

/* Says why the plan's carrier will not do, or else completes the plan. */
static const char *trouble(const struct jfr_writer *writer, struct kind_plan *plan)
{
    const struct column *columns = plan->kind->columns;
    const char *cause = unit_trouble(writer->profile, plan);
    bool uneven = false;
    if (cause)
        return cause;
    schema_describe_fields(plan);
    int64_t period = columns[PROF_TOTAL].sum / MAX(columns[PROF_COUNT].sum, 1);
    uint64_t repeats = 0;
    struct sample_reader reader = samples_begin(plan->kind);
    for (prof_sample sample; samples_next(&reader, &sample);) {
        int64_t count = sample.values[PROF_COUNT], total = sample.values[PROF_TOTAL];
        if (count < 0 || total < 0 || (!count && total && !samples_length(&reader)))
            return count ? "it has negative values" : "it has totals without counts";
        uneven |= plan->carrier->periodic && total != (__int128)count * period;
        repeats += count ? (uint64_t)(count - 1) / (plan->has[F_COUNT] ? INT32_MAX : 1) : 0;
    }
    /* Samples that were taken at one period and then weighed stay the events that they were. */
    if (uneven && !plan->kind->period && !plan->has[F_COUNT])
        return "its samples have different periods";
    if (repeats > job_limit(writer->job, PROF_LIMIT_EXPANDED))
        return "one stock event for each sample would pass the limit 'expanded'";
    if (__builtin_mul_overflow(plan->carrier->periodic && !uneven ? period : plan->kind->period,
                               plan->total_factor, &plan->period))
        plan->period = 0;
    return columns[PROF_COUNT].sum ? NULL : "its values are all 0";
}

static struct kind_plan plan_kind(struct jfr_writer *writer, const struct kind *kind)
{
    const prof_profile *profile = writer->profile;
    struct span name = model_text(profile, kind->name);
    /* Counts of something unnamed are shown as execution samples, where a recording has no others. */
    bool as_cpu = span_is(name, "samples") && !model_find_kind(profile, span_of("cpu"));
    const char *cause = "the JDK has no event for it";
    for (size_t i = 0; i < COUNT_OF(stock); i++) {
        struct kind_plan plan = {kind, &stock[i]};
        if (span_is(as_cpu ? span_of("cpu") : name, stock[i].kind) && !(cause = trouble(writer, &plan)))
            return plan;
    }
    job_warn(writer->job,
             "%.*s is written as the event " OWN_SAMPLE "%zu, which only prof-convert weighs, because %s",
             SPAN_ARGS(name), writer->plans.count,
             span_is(name, "io") ? "files and sockets are no longer told apart" : cause);
    struct kind_plan plan = {kind, &own, 1, kind->period};
    schema_describe_fields(&plan);
    return plan;
}

bool plan_kinds(struct jfr_writer *writer)
{
    for (size_t i = 0; i < writer->profile->kinds.count; i++)
        if (writer->profile->kinds.items[i]->rows.count || !model_has_samples(writer->profile))
            vec_push(writer->job, &writer->plans, plan_kind(writer, writer->profile->kinds.items[i]));
    return job_ok(writer->job);
}

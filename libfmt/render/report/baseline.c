/* The hot set as Android baseline profile rules: HLcom/app/Feed;->load(ILjava/lang/String;)V */
#include "render/report/writers.h"

#define NAME_CHARACTER "[^\\x00-\\x20\\x7F.;|/\\[()*?+#:]"
/* A class that the JVM made at run time has a tail that starts with a digit, and no place in an app. */
#define CLASS "(?:(?!\\d)" NAME_CHARACTER "++[./]?)+"
/* Collapsed text writes a descriptor's ';' as '|'. */
#define TYPE "\\[*+(?:[ZBCSIJFD]|L" CLASS "[;|])"
#define METHOD CLASS "(?<=\\.)" NAME_CHARACTER "++\\((?:" TYPE ")*+\\)(?:V|" TYPE ")"

static void write_rule(prof_sink *sink, struct span method)
{
    const char *descriptor = memchr(method.text, '(', method.length);
    const char *dot = memrchr(method.text, '.', (size_t)(descriptor - method.text));
    sink_text(sink, span_of("HL"));
    for (const char *at = method.text; at < method.text + method.length; at++)
        sink_text(sink, at == dot    ? span_of(";->")
                        : *at == '.' ? span_of("/")
                        : *at == '|' ? span_of(";")
                                     : (struct span){at, 1});
    sink_text(sink, span_of("\n"));
}

static void write_rules(prof_sink *sink, const struct tally *tally, const id_vec *members)
{
    struct job *job = sink->job;
    struct pattern *method = pattern_new(job, METHOD, PATTERN_WHOLE, 0);
    struct matcher matcher = {0};
    size_t skipped = 0;
    struct span example = span_of("");
    for (size_t i = 0; i < members->count && job_ok(job); i++) {
        struct span name = tally_name(tally, members->items[i]);
        if (pattern_matches(job, &matcher, method, name))
            write_rule(sink, name);
        else if (!skipped++)
            example = name;
    }
    matcher_free(&matcher);
    pattern_free(method);
    if (!members->count)
        job_fail(job, PROF_ERR_EMPTY, "the hot set is empty, so there are no rules to write");
    else if (skipped == members->count)
        job_fail(
            job, PROF_ERR_UNSUPPORTED,
            "baseline rules need Java methods with descriptors, and the hot set has none ('%.*s' leads it); "
            "ART traces, ART profiles and JFR have descriptors",
            SPAN_ARGS(example));
    else if (skipped && job_ok(job))
        job_warn(job,
                 "no rule for %zu of the %zu hot functions, such as '%.*s': a rule needs a Java method "
                 "with a descriptor, in a class that is not generated",
                 skipped, members->count, SPAN_ARGS(example));
}

prof_status baseline_write(prof_sink *sink, const prof_profile *profile, const prof_options *options)
{
    /* Android's compiler takes the method that crosses the share, whatever its rule for change does. */
    prof_options own = *options;
    own.change_rule = PROF_CHANGE_SHARE;
    struct tally tally;
    struct hot_set set = {0};
    if (tally_begin(&tally, sink->job, profile, &own, true) && hot_set_find(&set, &tally, false))
        write_rules(sink, &tally, &set.members);
    hot_set_free(&set);
    tally_free(&tally);
    return job_status(sink->job);
}

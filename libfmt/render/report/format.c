#include "render/report/writers.h"

static prof_status write_report(prof_sink *sink, const prof_profile *profile, const prof_options *options,
                                void (*write)(const struct report *, prof_sink *))
{
    struct report report;
    if (report_gather(&report, sink->job, profile, options))
        write(&report, sink);
    report_free(&report);
    return job_status(sink->job);
}

static prof_status write_text(prof_sink *sink, const prof_profile *profile, const prof_options *options)
{
    return write_report(sink, profile, options, report_write_text);
}

static prof_status write_json(prof_sink *sink, const prof_profile *profile, const prof_options *options)
{
    return write_report(sink, profile, options, report_write_json);
}

static prof_status write_markdown(prof_sink *sink, const prof_profile *profile, const prof_options *options)
{
    return write_report(sink, profile, options, report_write_markdown);
}

#define REPORT_FORMAT                                                                                        \
    .labels = LABEL_POOL "," LABEL_BASE "," FINDING_LABELS,                                                  \
    .holds = PROF_HOLDS_KINDS | PROF_HOLDS_NEGATIVES | PROF_HOLDS_TRUNCATION | PROF_HOLDS_FILES |            \
             PROF_HOLDS_TIMES | PROF_HOLDS_TRACKS,                                                           \
    .flags = PROF_FORMAT_FOR_PEOPLE | PROF_FORMAT_REPORT

const prof_format format_top = {
    .name = "top",
    .description = "the report, as text",
    REPORT_FORMAT,
    .write = write_text,
};

const prof_format format_json = {
    .name = "json",
    .description = "the report, as JSON",
    .suffixes = "json",
    REPORT_FORMAT,
    .write = write_json,
};

const prof_format format_markdown = {
    .name = "markdown",
    .description = "the report in short, for a pull request",
    .suffixes = "md",
    REPORT_FORMAT,
    .write = write_markdown,
};

/* A rule must name the class as the app has it, so names stay as recorded. */
const prof_format format_baseline = {
    .name = "baseline",
    .description = "the hot set, as Android baseline profile rules",
    .suffixes = "baseline-prof.txt",
    .labels = LABEL_BASE,
    .holds = PROF_HOLDS_SIGNATURES | PROF_HOLDS_NEGATIVES,
    .flags = PROF_FORMAT_FOR_PEOPLE | PROF_FORMAT_RAW_NAMES | PROF_FORMAT_REPORT,
    .write = baseline_write,
};

/* Findings: what went wrong in a recording, how much, when and where. A healthy one has none. */
#ifndef ANALYSIS_FINDINGS_H
#define ANALYSIS_FINDINGS_H

#include "analysis/figure.h"
#include "analysis/groups.h"

enum { MOST_FINDINGS = 5 };

/* A format that shows findings must ask for these labels, and for every kind, times and tracks. */
#define FINDING_LABELS DETAIL_LABELS "," LABEL_OWNER "," LABEL_SOURCE "," LABEL_STATE "," LABEL_ROOT

#define EVENT_OF_SYSTEM_GC "jdk.SystemGC"
#define EVENT_OF_THREAD_DUMP "jdk.ThreadDump"

/* Beside its text, a finding says which view proves it. What it does not have is NULL or 0. */
struct finding {
    const char *type; /* a fixed word; docs/findings.md lists them */
    struct sentence text;
    const char *kind;
    int64_t from, to; /* as the times of samples; 0 if it went on throughout */
    prof_id function;
    const char *label;
    prof_id value;      /* of that label: a string of the profile */
    double weight;      /* for ordering: roughly, the seconds that threads lost */
    const char *events; /* the type of JFR event that shows it, where no kind does */
};

typedef VEC(struct finding) finding_vec;

struct report;
/* Needs the report's tally, sources and health. */
void report_find_findings(struct report *report);

#endif

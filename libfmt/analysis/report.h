/* What the report says, gathered once and then drawn as text, JSON or Markdown. */
#ifndef ANALYSIS_REPORT_H
#define ANALYSIS_REPORT_H

#include "analysis/caveats.h"
#include "analysis/findings.h"
#include "analysis/gate.h"
#include "analysis/health.h"

/* Sums by name, and the names that have any, in the order to show them. */
struct listing {
    amounts_vec sums;
    id_vec order;
};

/* The self weight of one function in one source. */
struct cell {
    uint32_t source; /* an index of report.sources */
    prof_id name;
    struct amount self;
    double share;  /* of the source, in percent */
    double excess; /* the points by which its share passes the median; 0 within sampling error */
};

struct source_verdict {
    double excess; /* of all its cells */
    double load;   /* its weight over the median source's */
    bool odd_functions, odd_load;
    size_t first_cell, cell_count;
    size_t worst_cell; /* the one with the largest excess */
};

struct by_source {
    VEC(struct cell) cells;          /* by source, then heaviest first */
    struct source_verdict *verdicts; /* by source */
    double *medians;                 /* by name: the median source's share */
};

enum doubt { DOUBT_TRUNCATED, DOUBT_UNKNOWN, DOUBT_STALE, DOUBTS };
/* For each doubt, the percentage of a kind's weight that is in such stacks. */
struct doubts {
    double shares[DOUBTS];
};

struct peek {
    struct amounts total; /* of the stacks with a matching function */
    int64_t self;         /* of the matching functions, on the new side */
    id_vec matches;       /* heaviest first */
    struct listing callers, callees;
};

struct growth {
    struct weight weight;
    int64_t sums[SIDES];
};

#define FOLDED_AWAY UINT32_MAX

/* A comparison has no findings, health, sources or courses. */
struct report {
    struct tally tally;
    finding_vec findings; /* weightiest first */
    struct health health;
    struct groups sources;
    struct by_source by_source; /* empty for one source */
    bool searched_all;          /* it had a whole recording to search, so to find nothing means something */

    id_vec by_self;
    struct listing totals;
    uint32_t *folded; /* by name: how many pass-through frames it stands for, or FOLDED_AWAY */
    struct groups pools, sites, by_label;
    bool sites_say_more;    /* than the leaves do */
    bool leaves_say_little; /* most samples end in one call of the runtime, such as the one that parks */
    bool runtime_is_minor;  /* besides, most samples have a frame of the user's or of a library */
    bool lasts; /* the kind's samples are events with a length, so sites and by_label have those */
    slow_event_vec slowest;
    struct course *courses; /* by kind */
    struct peek peek;
    bool has_hot_set;
    struct hot_set hot_set;
    struct verdict verdict; /* of a comparison */
    VEC(struct growth) grown;

    struct doubts *doubts; /* by kind */
    caveat_vec caveats;
    double error_of_a_tenth; /* how far chance can move a share of 10%, if there are few samples; else 0 */
};

/* Call report_free afterwards, whatever this returns. */
bool report_gather(struct report *report, struct job *job, const prof_profile *profile,
                   const prof_options *options);
/* Gathers only the first six members, which is much quicker. */
bool report_gather_findings(struct report *report, struct job *job, const prof_profile *profile,
                            const prof_options *options);
void report_free(struct report *report);
/* A column's sum on each side, the base's positive. */
void report_sum_column(const struct report *report, struct weight column, int64_t sums[SIDES]);

/* The steps of report_gather. */
void report_fold_chains(struct report *report);
void report_compare_sources(struct report *report);
void report_find_doubts(struct report *report);
void report_find_growth(struct report *report);
void report_peek(struct report *report);

/* Whether sampling error is known; a trace's times, for one, come without counts. */
static inline bool report_knows_error(const struct report *report)
{
    return report->tally.whole.of[NEW].variance + report->tally.whole.of[BASE].variance > 0;
}

static inline bool source_is_odd(const struct report *report, size_t source)
{
    return report->by_source.verdicts[source].odd_functions || report->by_source.verdicts[source].odd_load;
}

#endif

/* What the searches for single sorts of finding share. docs/findings.md states each one's thresholds. */
#ifndef ANALYSIS_FINDINGS_SEARCH_H
#define ANALYSIS_FINDINGS_SEARCH_H

#include "analysis/report.h"

#define SECOND 1e9
#define MILLISECOND 1e6
/* While the JVM or a carrier stands still, many threads do, so its seconds weigh this much more. */
#define MANY_THREADS 20
/* Less than this share of one CPU is never worth a finding. */
#define NOTABLE_LOAD 0.2

struct event {
    int64_t time, length;
    double value;
    uint32_t index; /* of its row, or of its point in a track */
};

typedef VEC(struct event) event_vec;

/* The stretch of time in which events passed a tolerated rate by most. */
struct episode {
    int64_t from, to;
    const struct event *events;
    size_t count;
    double sum, excess; /* of their values; and how far that is beyond the rate */
    int64_t longest;
    bool overlap; /* two events went on at once */
};

/* `rate` is the value that is tolerated in each second. Sorts the events by time. */
struct episode worst_episode(event_vec *events, double rate);

/* Replaces `events` with a kind's timed samples that are not idle, of one group if `groups` is not NULL. */
void collect_events(const struct tally *tally, struct weight weight, const struct groups *groups,
                    uint32_t group, unsigned roles, event_vec *events);
/* Replaces `events` with the steps of a track that counts up, which may be NULL. */
void collect_increases(const struct tally *tally, const struct track *track, event_vec *events);
/* The kind's total, if the profile has that kind with times. Otherwise the weight's kind is NULL. */
struct weight timed_total(const prof_profile *profile, const char *name);
/* Drops the events that start outside a span, and returns the rest. */
struct episode events_within(event_vec *events, int64_t from, int64_t to);

struct leader {
    prof_id id;   /* 0 if most samples have none */
    double share; /* from 0 to 1 */
};

/* What most of an episode's samples have: a label's text, or with `label` NULL a site. */
struct leader commonest(const struct tally *tally, const struct kind *kind, struct episode episode,
                        const char *label);
static inline bool is_nearly_all(struct leader leader)
{
    return leader.share >= 0.9;
}

/* Starts a finding for this span, with the text "From 5 s to 8 s" or "Throughout". */
struct finding finding_during(const struct report *report, const char *type, int64_t from, int64_t to);
/* " in Shop.lookUp", or nothing for no function. */
struct sentence words_for_site(const struct tally *tally, const char *preposition, prof_id function);
/* " in Shop.lookUp", or ", mostly in Shop.lookUp". */
struct sentence words_for_leading_site(const struct tally *tally, struct leader site);
/* In a merge, " in app-1.jfr"; else nothing. */
struct sentence words_for_source(const prof_profile *profile, const struct track *track);
/* For a sum of nanoseconds. */
struct figure sum_figure(double time);
struct quoted short_class_name(struct span name);
void add_finding(struct report *report, struct finding finding);

/* How many processes were recorded side by side, on average. */
double processes_at_once(const prof_profile *profile);
/* The nanoseconds of CPU time that the process used in a span, by its gauges; 0 if they do not say. */
double cpu_time_between(const struct report *report, int64_t from, int64_t to);
/*
 * The sum of the samples in a span, or with `to` INT64_MAX of all. Of wall samples, only those of threads
 * that could run count. It is 0 for a weight without a kind.
 */
double running_time(const struct tally *tally, struct weight weight, unsigned roles, int64_t from,
                    int64_t to);
/* Whether the JIT has as much to do as in a JVM that is starting. */
bool jit_is_busy(const struct report *report);

void find_lock_waits(struct report *report);
void find_slow_io(struct report *report);
void find_pinning(struct report *report);
void find_exception_storms(struct report *report);
void find_pauses(struct report *report);
void find_heap_growth(struct report *report);
/* Returns whether it found one. */
bool find_cpu_shortage(struct report *report);
void find_cpu_trouble(struct report *report);

#endif

/* A kind's samples, summed by where in the user's code they were taken, by a label's value, or by both. */
#ifndef ANALYSIS_GROUPS_H
#define ANALYSIS_GROUPS_H

#include "analysis/tally.h"

struct group {
    prof_label label; /* zeros for the samples without the label */
    prof_id site;     /* a function; 0 unless grouped by site */
    uint32_t number;  /* in the order of arrival */
    struct amounts busy;
    int64_t idle[SIDES];
    /* Set by groups_measure_lengths, for the new side. The lengths are in nanoseconds. */
    int64_t events, median, percentile_99, longest;
};

struct groups {
    TABLE(struct group) list; /* heaviest first */
    uint32_t *of_row;         /* an index of the list */
    bool labelled[SIDES];     /* whether some sample has the label */
};

struct grouping {
    struct weight weight;
    bool by_site;
    const char *labels; /* a list, of which a sample's first is taken; or NULL */
    bool without_idle;  /* idle threads count as `idle`, */
    unsigned roles;     /* and so do stacks that lack one of these */
};

/* The tally may be of another kind. Call groups_free afterwards, whatever this returns. */
bool groups_make(struct groups *groups, const struct tally *tally, struct grouping grouping);
void groups_measure_lengths(struct groups *groups, const struct tally *tally);
void groups_free(struct groups *groups);

/* The first of a list of labels that the row has, or NULL. */
const prof_label *first_label_of(const prof_profile *profile, const struct row *row, const char *labels);
/* Whether its samples are single events that have a length, such as lock waits. */
bool kind_lasts(const prof_profile *profile, const struct kind *kind);

/* The labels that tell best what an event was about. */
#define LABEL_REASON "reason"
#define LABEL_ROOT "root"
#define DETAIL_LABELS LABEL_ENDPOINT "," LABEL_PATH "," LABEL_REASON "," LABEL_CLASS
#define THREAD_LABELS LABEL_THREAD "," LABEL_POOL

struct slow_event {
    const char *kind_name;
    const struct row *row;
    int64_t time, length;
};

typedef VEC(struct slow_event) slow_event_vec;

/* The longest events of the tally's kind or, if that does not last, of all kinds that hold a thread up. */
void list_slowest(const struct tally *tally, size_t most, slow_event_vec *events);

#endif

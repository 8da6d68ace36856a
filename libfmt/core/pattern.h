/* Regular expressions. A compiled pattern can be shared by threads; a matcher cannot. */
#ifndef CORE_PATTERN_H
#define CORE_PATTERN_H

#include "core/text.h"

struct pattern;

enum pattern_flags {
    PATTERN_WHOLE = 1, /* must match all of the text */
    PATTERN_HOT = 2    /* will see many names, so machine code pays off */
};

/* Fails with PROF_ERR_USAGE. `line` is where a file has the pattern, or 0. */
struct pattern *pattern_new(struct job *job, const char *source, unsigned flags, uint64_t line);
void pattern_free(struct pattern *pattern);

/* Starts out zeroed. */
struct matcher {
    void *data, *limits;
};

/* A pattern that takes too many steps fails the job. */
bool pattern_matches(struct job *job, struct matcher *matcher, const struct pattern *pattern,
                     struct span text);
/*
 * Sets `marks[i]` for each text that matches, on the job's threads. It passes over texts that are NULL or are
 * marked already. Returns whether it set any.
 */
bool pattern_mark(struct job *job, const struct pattern *pattern, const struct span *texts, size_t count,
                  bool *marks);
/* Puts in `out` the text with every match replaced ($1 is a group). Returns whether there was a match. */
bool pattern_replace(struct job *job, struct matcher *matcher, const struct pattern *pattern,
                     struct span text, const char *replacement, byte_vec *out);
/* Whether `replacement` is well formed, and names only groups that the pattern has. */
bool pattern_takes_replacement(const struct pattern *pattern, const char *replacement);
void matcher_free(struct matcher *matcher);

#endif

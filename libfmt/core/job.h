/* The state of one call on one thread. Its first failure sticks, so callers check once per record. */
#ifndef CORE_JOB_H
#define CORE_JOB_H

#include <stdarg.h>

#include "profformat.h"

#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static inline int64_t saturating_add(int64_t a, int64_t b)
{
    int64_t sum;
    return !__builtin_add_overflow(a, b, &sum) ? sum : a < 0 ? INT64_MIN : INT64_MAX;
}

/* Fuzzers get small buffers, so that short inputs reach their edges. */
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
#define BUFFER_SIZE(size) ((size) >> 9)
#else
#define BUFFER_SIZE(size) (size)
#endif

struct job {
    prof_context *context;
    const uint64_t *limits; /* the context's */
    const char *name;       /* of the file that messages are about, or NULL */
    uint64_t seed;          /* for hashes; secret, so that no input can be built to collide */
    unsigned threads;
    bool background; /* on a worker thread, where callbacks may not run: warnings wait for job_join */
    char *warnings;  /* each ended by a NUL */
    size_t warnings_length;
    prof_error error;
};

void job_init(struct job *job, prof_context *context, const char *name);
/* Starts a job that does part of `parent`'s work on another thread. */
void job_fork(struct job *job, const struct job *parent);
/* Hands a job's warnings and its failure, if any, to `parent`, and clears them. */
void job_join(struct job *parent, struct job *job);
/* Gives the failure to a caller of the public API. */
prof_status job_finish(const struct job *job, prof_error *error);

static inline bool job_ok(const struct job *job)
{
    return job->error.code == PROF_OK;
}

static inline prof_status job_status(const struct job *job)
{
    return job->error.code;
}

/* Each returns false, for `return job_fail(...)`. */
bool job_fail(struct job *job, prof_status code, const char *format, ...) PRINTF_LIKE(3);
bool job_fail_at(struct job *job, prof_status code, uint64_t offset, const char *format, ...) PRINTF_LIKE(4);
bool job_fail_line(struct job *job, prof_status code, uint64_t line, const char *format, ...) PRINTF_LIKE(4);
bool job_fail_errno(struct job *job, const char *action);
bool job_fail_memory(struct job *job);

/* Whether the failure lies in the input's bytes, so that salvaging can step over it. */
bool job_met_damage(const struct job *job);
/* Forgets the failure. */
void job_recover(struct job *job);
/*
 * A failure that is met while reading ahead must wait for any in the bytes before it, or the message would
 * depend on the threads. The first moves it, if there is one, to `later`; the second fails a sound job with
 * it.
 */
bool job_set_aside(struct job *job, prof_error *later);
void job_take_back(struct job *job, prof_error *later);

const struct rules *job_rules(const struct job *job);
bool job_fail_limit(struct job *job, prof_limit limit);

static inline uint64_t job_limit(const struct job *job, prof_limit limit)
{
    return job->limits[limit];
}

/* Fails, naming the limit, if `value` is past it. */
static inline bool job_within(struct job *job, prof_limit limit, uint64_t value)
{
    return value <= job_limit(job, limit) || job_fail_limit(job, limit);
}

void job_warn(struct job *job, const char *format, ...) PRINTF_LIKE(2);
/* Returns false if the user cancelled. */
bool job_progress(struct job *job, prof_stage stage, uint64_t done, uint64_t total);

/* Copies a caller's growable struct, which starts with its size. NULL gives all zeros. */
bool job_take_struct(struct job *job, void *ours, size_t our_size, const void *theirs);

#endif

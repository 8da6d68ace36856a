#include "core/job.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "core/context.h"
#include "core/text.h"

enum { MESSAGE_SIZE = sizeof((prof_error *)0)->message };

void job_init(struct job *job, prof_context *context, const char *name)
{
    *job = (struct job){.context = context,
                        .limits = context->limits,
                        .name = name,
                        .seed = context->seed,
                        .threads = context->threads};
    job_recover(job);
}

void job_fork(struct job *job, const struct job *parent)
{
    job_init(job, parent->context, parent->name);
    job->threads = 1;
    job->background = true;
}

static void deliver_warning(struct job *job, const char *message)
{
    if (!job->context->on_warning)
        return;
    if (!job->background) {
        job->context->on_warning(job->context->warning_user, message);
        return;
    }
    size_t size = strlen(message) + 1;
    char *grown = mem_resize(job, job->warnings, job->warnings_length + size, 1);
    if (!grown)
        return;
    memcpy(grown + job->warnings_length, message, size);
    job->warnings = grown;
    job->warnings_length += size;
}

void job_join(struct job *parent, struct job *job)
{
    for (size_t at = 0; at < job->warnings_length && job_ok(parent); at += strlen(job->warnings + at) + 1)
        deliver_warning(parent, job->warnings + at);
    mem_free(job->warnings);
    job->warnings = NULL;
    job->warnings_length = 0;
    if (job_ok(parent) && !job_ok(job))
        parent->error = job->error;
    job_recover(job);
}

prof_status job_finish(const struct job *job, prof_error *error)
{
    if (error)
        *error = job->error;
    return job->error.code;
}

/* Messages quote names from files, which must not be able to drive a terminal. */
__attribute__((format(printf, 4, 0))) static void
compose(const struct job *job, char *message, const char *place, const char *format, va_list arguments)
{
    char raw[MESSAGE_SIZE];
    int length =
        snprintf(raw, sizeof raw, "%.500s%s%s", job->name ? job->name : "", job->name ? ": " : "", place);
    vsnprintf(raw + length, sizeof raw - (size_t)length, format, arguments);
    if (job->context->spell_options)
        job->context->spell_options(raw + length, sizeof raw - (size_t)length);
    text_printable(span_of(raw), message, MESSAGE_SIZE);
}

__attribute__((format(printf, 5, 0))) static void fail(struct job *job, prof_status code, int64_t offset,
                                                       int64_t line, const char *format, va_list arguments)
{
    if (!job_ok(job))
        return;
    char place[40] = "";
    if (line)
        snprintf(place, sizeof place, "line %" PRId64 ": ", line);
    else if (offset >= 0)
        snprintf(place, sizeof place, "byte %" PRId64 ": ", offset);
    job->error.code = code;
    job->error.offset = offset;
    job->error.line = line;
    compose(job, job->error.message, place, format, arguments);
}

bool job_fail(struct job *job, prof_status code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fail(job, code, -1, 0, format, arguments);
    va_end(arguments);
    return false;
}

bool job_fail_at(struct job *job, prof_status code, uint64_t offset, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fail(job, code, (int64_t)offset, 0, format, arguments);
    va_end(arguments);
    return false;
}

bool job_fail_line(struct job *job, prof_status code, uint64_t line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fail(job, code, -1, (int64_t)line, format, arguments);
    va_end(arguments);
    return false;
}

bool job_fail_errno(struct job *job, const char *action)
{
    return job_fail(job, errno == ENOMEM ? PROF_ERR_MEMORY : PROF_ERR_IO, "cannot %s: %s", action,
                    strerror(errno));
}

bool job_fail_memory(struct job *job)
{
    return job_fail(job, PROF_ERR_MEMORY, "out of memory");
}

bool job_met_damage(const struct job *job)
{
    return job->error.code == PROF_ERR_CORRUPT || job->error.code == PROF_ERR_TRUNCATED;
}

void job_recover(struct job *job)
{
    job->error.code = PROF_OK;
    job->error.offset = -1;
    job->error.line = 0;
    job->error.message[0] = '\0';
}

bool job_set_aside(struct job *job, prof_error *later)
{
    if (job_ok(job))
        return false;
    *later = job->error;
    job_recover(job);
    return true;
}

void job_take_back(struct job *job, prof_error *later)
{
    if (!job_ok(job) || !later->code)
        return;
    job->error = *later;
    later->code = PROF_OK;
}

const struct rules *job_rules(const struct job *job)
{
    return job->context->rules;
}

bool job_fail_limit(struct job *job, prof_limit limit)
{
    return job_fail(job, PROF_ERR_LIMIT, "past the limit of %" PRIu64 " %s; raise it with `limit` %s=N",
                    job_limit(job, limit), limit_table[limit].counts, limit_table[limit].name);
}

void job_warn(struct job *job, const char *format, ...)
{
    char message[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    compose(job, message, "", format, arguments);
    va_end(arguments);
    deliver_warning(job, message);
}

bool job_progress(struct job *job, prof_stage stage, uint64_t done, uint64_t total)
{
    const prof_context *context = job->context;
    if (job->background || !context->on_progress ||
        context->on_progress(context->progress_user, stage, done, total))
        return true;
    return job_fail(job, PROF_ERR_CANCELLED, "cancelled");
}

bool job_take_struct(struct job *job, void *ours, size_t our_size, const void *theirs)
{
    memset(ours, 0, our_size);
    if (theirs) {
        size_t size;
        memcpy(&size, theirs, sizeof size);
        if (size < sizeof size)
            return job_fail(job, PROF_ERR_USAGE, "set the struct's first field, size, to its sizeof");
        for (size_t at = our_size; at < size; at++)
            if (((const uint8_t *)theirs)[at])
                return job_fail(job, PROF_ERR_USAGE, "a field is set that libprofformat %s lacks",
                                prof_version());
        memcpy(ours, theirs, MIN(size, our_size));
    }
    memcpy(ours, &our_size, sizeof our_size);
    return true;
}

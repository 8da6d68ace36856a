#include "convert/guard.h"

#include <sys/stat.h>

#include "convert/table.h"

static const prof_format *format_of_file(struct job *parent, const char *path, bool *replaceable)
{
    struct job job;
    job_fork(&job, parent);
    prof_source *source = source_open(&job, prof_input_path(path), true);
    const prof_format *format = source ? format_detect(source) : NULL;
    /* An archive of several files may hold a recording. */
    *replaceable = job_status(&job) != PROF_ERR_UNSUPPORTED &&
                   (!format || !format->replaceable || format->replaceable(source));
    source_close(source);
    mem_free(job.warnings);
    /* A file that cannot be looked into may be a recording. */
    if (job_status(&job) == PROF_ERR_MEMORY || job_status(&job) == PROF_ERR_IO ||
        job_status(&job) == PROF_ERR_LIMIT)
        parent->error = job.error;
    return format;
}

static bool is_same_file(const prof_input *input, const struct stat *output)
{
    struct stat status;
    bool known = input->medium == PROF_PATH
                     ? stat(input->name, &status) == 0
                     : input->medium == PROF_DESCRIPTOR && fstat(input->descriptor, &status) == 0;
    return known && status.st_dev == output->st_dev && status.st_ino == output->st_ino;
}

/* As when a shell's pattern took in the last argument too. */
static bool looks_like_an_input(struct job *job, const prof_input *inputs, size_t count, const char *path)
{
    const prof_format *format = prof_context_find_format(job->context, path);
    const char *suffix = strrchr(path, '.');
    return count && inputs[count - 1].medium == PROF_PATH &&
           format == prof_context_find_format(job->context, inputs[count - 1].name) &&
           (!suffix || span_ends(span_of(inputs[count - 1].name), suffix));
}

bool guard_output(struct job *job, const prof_input *inputs, size_t count, prof_output output, bool replace)
{
    struct stat status;
    bool exists = output.medium == PROF_PATH
                      ? stat(output.name, &status) == 0
                      : output.medium == PROF_DESCRIPTOR && fstat(output.descriptor, &status) == 0;
    if (exists && S_ISDIR(status.st_mode))
        return job_fail(job, PROF_ERR_USAGE, "is a directory; name the file to write as the last argument");
    if (!exists || !S_ISREG(status.st_mode))
        return true;
    for (size_t i = 0; i < count; i++)
        if (is_same_file(&inputs[i], &status))
            return job_fail(job, PROF_ERR_EXISTS, "is also an input; name another output");
    if (output.medium != PROF_PATH)
        return true;
    bool replaceable;
    const prof_format *format = format_of_file(job, output.name, &replaceable);
    if (!replaceable)
        return job_fail(
            job, PROF_ERR_EXISTS,
            "is or may hold a recording, and is never replaced; if it is an input, name an output after it");
    if (replace)
        return job_ok(job);
    if (format && looks_like_an_input(job, inputs, count, output.name))
        return job_fail(job, PROF_ERR_EXISTS,
                        "exists and looks like one more input; name an output after it");
    return job_fail(job, PROF_ERR_EXISTS, "exists already; use -f to replace it");
}

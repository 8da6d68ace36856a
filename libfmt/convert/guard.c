#include "convert/guard.h"

#include <sys/stat.h>

#include "convert/inputs/inputs.h"
#include "convert/table.h"
#include "io/target.h"

static bool is_same_file(const prof_input *input, const struct stat *output)
{
    struct stat status;
    bool known = input->medium == PROF_PATH
                     ? stat(input->name, &status) == 0
                     : input->medium == PROF_DESCRIPTOR && fstat(input->descriptor, &status) == 0;
    return known && status.st_dev == output->st_dev && status.st_ino == output->st_ino;
}

/* Every profile that we make from a file names its origins, if its format has room for them. */
static bool names_its_origins(prof_source *source, const prof_format *format)
{
    prof_profile *profile = model_new(source->job, (struct intake){0});
    if (!profile)
        return false;
    format->read(source, profile, &(prof_options)PROF_OPTIONS_INIT);
    bool found = false;
    for (size_t i = 0; i < profile->facts.count; i++)
        found |= profile->facts.items[i].type == FACT_ORIGIN;
    job_join(source->job, &profile->job);
    prof_profile_free(profile);
    return found;
}

/* Returns why the file may not be replaced, or NULL. A shell's pattern may have made an input the output. */
static const char *reason_to_keep(prof_source *source, const prof_format *format, const prof_input *inputs,
                                  size_t count, const char *path, bool writes_events)
{
    if (format->replaceable ? !format->replaceable(source) : !format->write)
        return "is a profile that we did not write, and is never replaced";
    if (!format->replaceable && format->read &&
        inputs_have_format(source->job, inputs, count, path, format) && !names_its_origins(source, format))
        return "is in the format of an input, and may be an original, so it is replaced only if you delete "
               "it";
    /* An archive is often all that is left of a recording, and no job on samples can have made it. */
    if (!writes_events && format->read && !format->write)
        return "is an archive, whose events this output would lack, so it is replaced only if you delete it";
    return NULL;
}

static bool looks_like_an_input(struct job *job, const prof_input *inputs, size_t count, const char *path)
{
    const prof_format *format = prof_context_find_format(job->context, path);
    const char *suffix = strrchr(path, '.');
    return count && inputs[count - 1].medium == PROF_PATH &&
           format == prof_context_find_format(job->context, inputs[count - 1].name) &&
           (!suffix || span_ends(span_of(inputs[count - 1].name), suffix));
}

static bool is_in_archive(const prof_source *source)
{
    for (; source; source = source->inner)
        if (source->decoder && source->decoder->is_archive)
            return true;
    return false;
}

static bool guard_file(struct job *job, const prof_input *inputs, size_t count, const char *path,
                       const prof_options *options)
{
    bool replace = options->replace;
    struct job look;
    job_fork(&look, job);
    prof_source *source = source_open(&look, prof_input_path(path), true);
    const prof_format *format = source ? format_detect(source) : NULL;
    format = format ? format : inputs_refusal_by_name(job->context, path);
    const char *reason = NULL;
    if (job_status(&look) == PROF_ERR_UNSUPPORTED || is_in_archive(source))
        reason = "may hold a recording, and is never replaced";
    else if (source && format)
        reason = reason_to_keep(source, format, inputs, count, path, options->events != NULL);
    if (!reason && !replace && format && looks_like_an_input(job, inputs, count, path))
        reason = "exists and looks like one more input";
    source_close(source);
    mem_free(look.warnings);
    /* A file that cannot be looked into may be a recording. */
    if (job_status(&look) == PROF_ERR_MEMORY || job_status(&look) == PROF_ERR_IO ||
        job_status(&look) == PROF_ERR_LIMIT)
        job->error = look.error;
    if (reason)
        return job_fail(job, PROF_ERR_EXISTS, "%s; if it is an input, name an output after it", reason);
    return replace ? job_ok(job)
                   : job_fail(job, PROF_ERR_EXISTS, "exists already; use `replace` to replace it");
}

bool guard_output(struct job *job, const prof_input *inputs, size_t count, prof_output output,
                  const prof_options *options)
{
    output = target_resolve(output);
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
    return output.medium != PROF_PATH || guard_file(job, inputs, count, output.name, options);
}

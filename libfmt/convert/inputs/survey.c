/* Looks into files side by side: which of them are profiles, and in what format. */
#include "convert/inputs/steps.h"
#include "convert/table.h"
#include "core/pipeline.h"

const prof_format *inputs_refusal_by_name(const prof_context *context, const char *name)
{
    const prof_format *format = prof_context_find_format(context, name);
    return format && format->refusal && !format->probe ? format : NULL;
}

/* Lines that end in numbers could be any text. Stacks have separators, or a name that says what they are. */
static bool is_believable(const prof_format *format, struct span head, const prof_format *by_name,
                          struct span name)
{
    return !(format->flags & PROF_FORMAT_LOOSE) || span_has(head, ";") ||
           (by_name == format && !span_has(name, ".txt"));
}

static enum omission judge(const prof_options *options, struct listed_input *file, struct span head,
                           const prof_context *context)
{
    const prof_format *by_name = prof_context_find_format(context, file->input.name), *format = file->format;
    const prof_format *only =
        options->input_format ? prof_context_find_format(context, options->input_format) : NULL;
    struct span name = base_name_of(file);
    /* A format without a probe is a way to read what another format's probe finds. */
    if (only && !only->probe)
        return format ? OMIT_NOT : OMIT_NO_PROFILE;
    if (format && only)
        return format == only ? OMIT_NOT : OMIT_OTHER_FORMAT;
    if (format && is_believable(format, head, by_name, name))
        return format->description && !format->refusal ? OMIT_NOT : OMIT_REFUSED;
    file->format = inputs_refusal_by_name(context, file->input.name);
    if (file->format)
        return OMIT_REFUSED;
    /* This may be what is left of a recording, and reading it tells what is wrong. */
    if (by_name && by_name->read && (by_name->flags & PROF_FORMAT_BINARY) && (!only || only == by_name))
        return OMIT_NOT;
    return file->size ? OMIT_NO_PROFILE : OMIT_EMPTY;
}

static bool is_convertible(prof_source *source, const prof_format *format)
{
    if (format && format->replaceable)
        return format->write && format->replaceable(source);
    return format && (format->write || (format->flags & PROF_FORMAT_CONVERTED));
}

void survey_forget_fault(struct job *job)
{
    if (job_status(job) != PROF_ERR_MEMORY && job_status(job) != PROF_ERR_LIMIT &&
        job_status(job) != PROF_ERR_IO)
        job_recover(job);
}

void survey_file(struct job *job, const prof_options *options, struct listed_input *file, prof_input input)
{
    job->name = file->input.name;
    prof_source *source = source_open(job, input, false);
    file->format = source ? format_detect(source) : NULL;
    struct span head = source ? source_peek(source, 0) : span_of("");
    if (file->directory)
        file->omission = judge(options, file, head, job->context);
    file->convertible = source && !file->omission && is_convertible(source, file->format);
    source_close(source);
    if (job_status(job) == PROF_ERR_IO && file->directory && options->salvage) {
        file->omission = OMIT_UNREADABLE;
        job_recover(job);
    }
    survey_forget_fault(job);
}

static void survey_task(void *options, void *task, struct job *job)
{
    struct listed_input *file = *(struct listed_input **)task;
    survey_file(job, options, file, file->input);
}

static void release_nothing(void *task)
{
}

void survey_formats(struct job *job, const prof_options *options, struct input_list *list)
{
    static const struct pipeline_steps steps = {sizeof(void *), survey_task, NULL, release_nothing};
    struct pipeline *pipeline = pipeline_new(job, job->threads, &steps, (void *)options);
    for (size_t i = 0; i < list->files.count && job_ok(job) && job_progress(job, PROF_READING, 0, 0); i++) {
        struct listed_input *file = &list->files.items[i];
        struct listed_input **task =
            file->regular && !file->omission && !file->surveyed ? pipeline_take(pipeline, 0) : NULL;
        if (task) {
            *task = file;
            pipeline_submit(pipeline);
        }
    }
    pipeline_free(pipeline);
}

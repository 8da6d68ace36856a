#include "convert/recordings.h"

#include "convert/inputs/inputs.h"
#include "convert/table.h"
#include "formats/pfz/archive/archive.h"
#include "ops/clock.h"

struct listed_recordings {
    struct recordings base;
    struct input_list list;
    VEC(prof_input) inputs;
    VEC(byte_vec) held; /* the bytes of inputs that can be read only once, and had to be read twice */
    size_t next;
    bool strict, salvage, quiet;
    struct job *job;
    prof_source *file, *archive;
};

static bool is_recording(struct span head)
{
    return span_has_prefix(head, (struct span){JFR_MAGIC, sizeof JFR_MAGIC}) || archive_starts(head);
}

static void report_loss(void *user, const char *message)
{
    const struct listed_recordings *recordings = user;
    if (!recordings->quiet)
        job_warn(recordings->job, "%s", message);
}

static void close_input(struct listed_recordings *recordings)
{
    archive_close(recordings->archive);
    source_close(recordings->file);
    recordings->archive = recordings->file = NULL;
}

static void refuse(prof_source *source)
{
    const prof_format *format = format_detect(source);
    if (!source_peek(source, 1).length)
        job_fail(source->job, PROF_ERR_EMPTY, "the input is empty");
    else if (format && format->refusal)
        job_fail(source->job, PROF_ERR_UNSUPPORTED, "%s", format->refusal);
    else if (format)
        job_fail(
            source->job, PROF_ERR_UNSUPPORTED,
            "this %s file has only samples; events are in JFR recordings, and in pfz files that were written "
            "with `events`",
            format->name);
    else
        job_fail_at(source->job, PROF_ERR_FORMAT, 0, "neither a JFR recording nor a pfz archive");
}

/* With `only_looks`, gives NULL for what is no recording without failing. */
static prof_source *open_input(struct listed_recordings *recordings, struct job *job, prof_input input,
                               bool only_looks)
{
    close_input(recordings);
    recordings->job = job;
    job->name = input.name;
    prof_source *file = recordings->file = source_open(job, input, recordings->salvage);
    struct span head = file ? source_peek(file, JFR_HEADER_SIZE) : span_of("");
    if (archive_starts(head))
        return recordings->archive =
                   archive_open(file, (struct archive_reading){recordings->strict, recordings->salvage,
                                                               report_loss, recordings});
    /* Salvage can find chunks after a damaged start. */
    if (is_recording(head) ||
        (file && !only_looks && recordings->salvage && head.length && !format_detect(file)))
        return file;
    if (file && !only_looks)
        refuse(file);
    return NULL;
}

static prof_source *open_next(struct recordings *base, struct job *job)
{
    struct listed_recordings *recordings = (struct listed_recordings *)base;
    close_input(recordings);
    return recordings->next < recordings->inputs.count
               ? open_input(recordings, job, recordings->inputs.items[recordings->next++], false)
               : NULL;
}

static void release(struct recordings *base)
{
    struct listed_recordings *recordings = (struct listed_recordings *)base;
    close_input(recordings);
    for (size_t i = 0; i < recordings->held.count; i++)
        vec_free(&recordings->held.items[i]);
    vec_free(&recordings->held);
    vec_free(&recordings->inputs);
    inputs_free(&recordings->list);
    mem_free(recordings);
}

/* A job for a look ahead. What is wrong with an input is told when it is read for good. */
static struct job begin_looking(struct listed_recordings *recordings, struct job *parent)
{
    struct job job;
    job_fork(&job, parent);
    job.threads = 1;
    recordings->quiet = true;
    return job;
}

static void end_looking(struct listed_recordings *recordings, struct job *parent, struct job *job)
{
    close_input(recordings);
    recordings->quiet = false;
    mem_free(job->warnings);
    if (job_ok(parent) && (job_status(job) == PROF_ERR_MEMORY || job_status(job) == PROF_ERR_IO))
        parent->error = job->error;
}

enum turn { TURN_FIRST, TURN_LAST, TURN_NEVER };

/* A cut goes last, so that its events are known for repeats if the whole recording is there too. */
static enum turn turn_of(struct listed_recordings *recordings, struct job *parent,
                         const struct listed_input *file)
{
    if (!file->regular || (recordings->list.files.count == 1 && !file->directory))
        return TURN_FIRST;
    struct job job = begin_looking(recordings, parent);
    prof_source *source = open_input(recordings, &job, file->input, true);
    /* A file of no known format is listed only if its name says that it was a recording. */
    enum turn turn = !source ? (file->directory && file->format && job_ok(&job) ? TURN_NEVER : TURN_FIRST)
                     : jfr_copy_origin(source_peek(source, 2 * JFR_HEADER_SIZE)).lacks ? TURN_LAST
                                                                                       : TURN_FIRST;
    end_looking(recordings, parent, &job);
    return turn;
}

static void order_inputs(struct listed_recordings *recordings, struct job *job)
{
    VEC(prof_input) last = {0};
    char passed_over[400] = "";
    for (size_t i = 0; i < recordings->list.files.count && job_ok(job); i++) {
        const struct listed_input *file = &recordings->list.files.items[i];
        enum turn turn = turn_of(recordings, job, file);
        if (turn == TURN_FIRST)
            vec_push(job, &recordings->inputs, file->input);
        else if (turn == TURN_LAST)
            vec_push(job, &last, file->input);
        else
            list_append(passed_over, sizeof passed_over, span_of(file->input.name));
    }
    vec_append(job, &recordings->inputs, last.items, last.count);
    vec_free(&last);
    if (!recordings->inputs.count)
        job_fail(job, PROF_ERR_EMPTY, "no JFR recording or pfz archive is among %s", passed_over);
    else if (*passed_over && job_ok(job))
        job_warn(job, "passed over %s (only samples, no events)", passed_over);
}

static bool can_be_read_again(const struct listed_recordings *recordings, prof_input input)
{
    for (size_t i = 0; input.medium == PROF_PATH && i < recordings->list.files.count; i++)
        if (recordings->list.files.items[i].input.name == input.name)
            return recordings->list.files.items[i].regular;
    return input.medium == PROF_MEMORY;
}

static void hold_in_memory(struct listed_recordings *recordings, struct job *job, prof_input *input)
{
    const char *name = job->name = input->name;
    prof_source *source = source_open(job, *input, recordings->salvage);
    if (source && vec_push(job, &recordings->held, (byte_vec){0})) {
        byte_vec *bytes = &recordings->held.items[recordings->held.count - 1];
        source_read_into(source, bytes, INT64_MAX);
        *input = prof_input_memory(bytes->items, bytes->count);
        input->name = name;
    }
    source_close(source);
    job->name = NULL;
}

static void ignore_loss(void *user, const char *message)
{
}

static void widen_span(prof_source *source, bool salvage, struct header *span)
{
    struct splitter splitter = {source, false, salvage, NULL, ignore_loss};
    struct chunk chunk = {0};
    for (struct jfr_header header; splitter_find(&splitter, &header);) {
        /* Format 0.9 has its clock in the metadata. */
        if (header.major
                ? !source_skip(source, header.size)
                : !splitter_read(&splitter, &header, &chunk) || !chunk_load_types(&chunk, source->job))
            continue;
        splitter.good_chunks++;
        header = header.major ? header : chunk.header;
        span->start = span->start && span->start < header.start ? span->start : header.start;
        span->end = MAX(span->end, saturating_add(header.start, header.duration));
    }
    chunk_free(&chunk);
}

/* Times can count from the start or the end of all inputs, so their chunks' headers are read first. */
static struct event_window find_window(struct listed_recordings *recordings, struct job *job,
                                       const prof_options *options)
{
    struct time_window window = ALL_TIME;
    prof_profile *span =
        (options->from || options->to) && clock_window(job, NULL, options->from, options->to, &window)
            ? model_new(job, INTAKE_EVERYTHING)
            : NULL;
    for (size_t i = 0; span && i < recordings->inputs.count && job_ok(job); i++) {
        if (!can_be_read_again(recordings, recordings->inputs.items[i]))
            hold_in_memory(recordings, job, &recordings->inputs.items[i]);
        struct job looking = begin_looking(recordings, job);
        prof_source *source =
            job_ok(job) ? open_input(recordings, &looking, recordings->inputs.items[i], false) : NULL;
        if (source)
            widen_span(source, options->salvage, &span->header);
        end_looking(recordings, job, &looking);
    }
    if (span && job_ok(job))
        clock_window(job, span, options->from, options->to, &window);
    prof_profile_free(span);
    return (struct event_window){window.first, window.last};
}

prof_events *recordings_open(struct job *job, const prof_input *inputs, size_t count,
                             const prof_options *options, enum event_purpose purpose)
{
    struct listed_recordings *recordings = mem_new(job, 1, sizeof *recordings);
    if (!recordings)
        return NULL;
    recordings->base = (struct recordings){open_next, release};
    recordings->strict = options->strict;
    recordings->salvage = options->salvage;
    job->name = NULL;
    if (inputs_list(job, inputs, count, options, &recordings->list))
        order_inputs(recordings, job);
    struct event_window window = job_ok(job) ? find_window(recordings, job, options) : ALL_OF_TIME;
    if (job_ok(job))
        return events_open(job, &recordings->base, options, window, purpose);
    release(&recordings->base);
    return NULL;
}

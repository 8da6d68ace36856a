/* The public calls that start a job on events. They join the cursor to inputs, outputs and their guards. */
#include "render/events.h"
#include "convert/guard.h"
#include "convert/plan.h"
#include "convert/recordings.h"
#include "convert/table.h"
#include "events/cut.h"
#include "events/rows.h"
#include "formats/pfz/archive/archive.h"

/* An option that would be ignored is a mistake: the output would have more than the user thinks. */
static bool check_options(struct job *job, const prof_options *options, bool writes_events_whole)
{
    const struct {
        const char *name;
        bool is_set;
    } unused[] = {
        {"kinds", options->kinds},
        {"value", options->value},
        {"include", options->include},
        {"exclude", options->exclude},
        {"states", options->states},
        {"no_idle", options->no_idle},
        {"leak", options->leak},
        {"focus", options->focus},
        {"hide", options->hide},
        {"skip", options->skip},
        {"roots", options->roots},
        {"reverse", options->reverse},
        {"labels", options->labels},
        {"no_times", options->no_times},
        {"simple", options->simple},
        {"bci", options->bci},
        {"no_hidden", options->no_hidden},
        {"by", options->by},
        {"slowest", options->slowest},
        {"peek", options->peek},
        {"gate", options->gate},
        {"thread_roots", options->thread_roots},
        {"min_width", options->min_width > 0},
    };
    for (size_t i = 0; i < COUNT_OF(unused); i++)
        if (unused[i].is_set)
            return job_fail(job, PROF_ERR_USAGE,
                            "`%s` is for samples; events are chosen by `events`, `where`, `from` and `to`",
                            unused[i].name);
    return !writes_events_whole || (!options->depth && !options->lines) ||
           job_fail(job, PROF_ERR_USAGE, "`depth` and `lines` are for tables; JFR and pfz keep events whole");
}

prof_status prof_events_open(prof_context *context, const prof_input *inputs, size_t count,
                             const prof_options *theirs, prof_events **events, prof_error *error)
{
    struct job job;
    job_init(&job, context, NULL);
    prof_options options;
    *events = job_take_struct(&job, &options, sizeof options, theirs) && check_options(&job, &options, false)
                  ? recordings_open(&job, inputs, count, &options, FOR_VALUES)
                  : NULL;
    return job_finish(&job, error);
}

static bool put_chunk(void *sink, byte_vec *chunk)
{
    return prof_sink_write(sink, chunk->items, chunk->count) == PROF_OK;
}

static void write_jfr(prof_events *events, prof_sink *sink, const prof_options *options)
{
    events_cut(events, put_chunk, sink);
}

static bool archive_chunk(void *writer, byte_vec *chunk)
{
    return archive_add(writer, chunk);
}

static void write_archive(prof_events *events, prof_sink *sink, const prof_options *options)
{
    struct archive_writer *writer = archive_begin(sink);
    if (writer)
        events_cut(events, archive_chunk, writer);
    /* Without its end block, what a pipe has been given is known to be cut short. */
    job_join(sink->job, &events->job);
    archive_end(writer);
}

static void write_csv(prof_events *events, prof_sink *sink, const prof_options *options)
{
    events_write_csv(events, sink);
}

static void write_jsonl(prof_events *events, prof_sink *sink, const prof_options *options)
{
    events_write_jsonl(events, sink);
}

struct event_writer {
    const char *format;
    enum event_purpose purpose;
    void (*write)(prof_events *events, prof_sink *sink, const prof_options *options);
};

static const struct event_writer *writer_for(struct job *job, const struct plan *plan)
{
    static const struct event_writer rows = {"top", FOR_VALUES, render_event_rows};
    static const struct event_writer writers[] = {{"top", FOR_COUNTS, render_event_counts},
                                                  {"csv", FOR_VALUES, write_csv},
                                                  {"jsonl", FOR_VALUES, write_jsonl},
                                                  {"jfr", FOR_A_CUT, write_jfr},
                                                  {"pfz", FOR_A_CUT, write_archive}};
    if (strcmp(plan->format->name, rows.format) == 0 && choice_names_one_type(plan->options.events))
        return &rows;
    for (size_t i = 0; i < COUNT_OF(writers); i++)
        if (strcmp(plan->format->name, writers[i].format) == 0)
            return &writers[i];
    job_fail(job, PROF_ERR_USAGE, "%s holds samples; events can be written as csv, jsonl, jfr, pfz or top",
             plan->format->name);
    return NULL;
}

static void tell_written(const prof_events *events, prof_events_written *theirs)
{
    prof_events_written written = {.secret_values = events->secret_values};
    for (size_t i = 0; i < events->schemas.counters.count; i++) {
        const struct type_counter *counter = &events->schemas.counters.items[i];
        written.events += counter->given;
        written.types += counter->given > 0;
        written.secret_events += counter->secret;
    }
    written.size = MIN(theirs->size, sizeof written);
    memcpy(theirs, &written, written.size);
}

static void write_events(struct job *job, prof_events *events, prof_output output, const struct plan *plan,
                         const struct event_writer *writer, prof_events_written *written)
{
    enum packing packing;
    prof_sink sink;
    job->name = output.name;
    format_by_name(job->context, plan->options.format, &packing);
    if (sink_open(&sink, job, output, packing, plan->options.replace))
        writer->write(events, &sink, &plan->options);
    if (written)
        tell_written(events, written);
    job_join(job, &events->job);
    prof_events_close(events, NULL);
    sink_close(&sink);
}

prof_status prof_convert_events(prof_context *context, const prof_input *inputs, size_t count,
                                prof_output output, const prof_options *options, prof_events_written *written,
                                prof_error *error)
{
    struct job job;
    job_init(&job, context, NULL);
    struct plan plan;
    const struct event_writer *writer =
        plan_for_output(&job, options, output, &plan) ? writer_for(&job, &plan) : NULL;
    prof_events *events = NULL;
    if (!plan.options.events)
        plan.options.events = "all";
    if (writer && check_options(&job, &plan.options, writer->purpose == FOR_A_CUT) &&
        guard_output(&job, inputs, count, output, &plan.options))
        events = recordings_open(&job, inputs, count, &plan.options, writer->purpose);
    if (events)
        write_events(&job, events, output, &plan, writer, written);
    plan_free(&plan);
    return job_finish(&job, error);
}

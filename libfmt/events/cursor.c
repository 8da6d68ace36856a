#include "events/events.h"

prof_events *events_open(struct job *job, struct recordings *recordings, const prof_options *options,
                         struct event_window window, enum event_purpose purpose)
{
    prof_events *events = mem_new(job, 1, sizeof *events);
    if (!events) {
        recordings->release(recordings);
        return NULL;
    }
    context_hold(job->context);
    job_init(&events->job, job->context, NULL);
    /* An event's text is no name: a thread dump can be megabytes long. */
    memcpy(events->limits, job->limits, sizeof events->limits);
    events->limits[PROF_LIMIT_STRING] =
        MAX(job_limit(job, PROF_LIMIT_STRING), job_limit(job, PROF_LIMIT_LINE));
    events->job.limits = events->limits;
    events->purpose = purpose;
    events->depth = options->depth;
    events->lines = options->lines;
    events->loader =
        (struct chunk_loader){&events->job, recordings, &events->choice, options->strict, options->salvage};
    if (fragments_open(&events->texts.json, &events->job) &&
        fragments_open(&events->texts.scratch, &events->job) &&
        choice_init(&events->job, &events->choice, options->events, options->keep_secrets) &&
        filter_init(events, options->where, window)) {
        events->choice.is_for_a_cut = purpose == FOR_A_CUT;
        events->loader.only_counts = purpose == FOR_COUNTS && !filter_picks_events(&events->filter);
        return events;
    }
    prof_events_close(events, &job->error);
    return NULL;
}

prof_status prof_events_close(prof_events *events, prof_error *error)
{
    if (!events)
        return PROF_OK;
    prof_context *context = events->job.context;
    loader_free(&events->loader);
    prof_status status = job_finish(&events->job, error);
    events->loader.recordings->release(events->loader.recordings);
    texts_free(&events->texts);
    filter_free(&events->filter);
    schemas_free(&events->schemas);
    choice_free(&events->choice);
    arena_free(&events->event_text);
    mem_free(events);
    context_release(context);
    return status;
}

bool events_next_chunk(prof_events *events)
{
    struct job *job = &events->job;
    if (events->ended)
        return false;
    events->next_event = 0;
    events->chunks_begun++;
    texts_begin_chunk(&events->texts);
    events->loaded = loader_next(&events->loader);
    if (events->loaded && (events->schema = schema_of(&events->schemas, events->loaded, &events->choice)) &&
        filter_begin_chunk(events))
        return true;
    events->ended = true;
    events->loaded = NULL;
    job->name = NULL;
    if (job_ok(job) && !events->schemas.known.count)
        job_fail(job, PROF_ERR_EMPTY, "no chunk of the recording is whole");
    if (job_ok(job) && choice_check(job, &events->choice))
        filter_finish(events);
    return false;
}

static struct type_counter *counter_of(prof_events *events, uint32_t type)
{
    return &events->schemas.counters.items[events->schema->types[type].counter - 1];
}

const struct chosen_event *events_next_in_chunk(prof_events *events)
{
    while (events->loaded && events->next_event < events->loaded->events.count && job_ok(&events->job)) {
        const struct chosen_event *event = &events->loaded->events.items[events->next_event++];
        if (events->event_text.last)
            arena_free(&events->event_text);
        if (!filter_passes(events, event))
            continue;
        if (!events->schema->types[event->type].is_secret || events->purpose == FOR_COUNTS)
            return event;
        counter_of(events, event->type)->secret++;
    }
    return NULL;
}

void events_count(prof_events *events, const struct chosen_event *event)
{
    counter_of(events, event->type)->given++;
    if (events->purpose != FOR_COUNTS)
        events->secret_values += events->schema->types[event->type].secret_fields;
}

bool prof_events_next(prof_events *events, prof_value *event)
{
    const struct chosen_event *next;
    while (!(next = events_next_in_chunk(events)))
        if (!events_next_chunk(events))
            return false;
    events_count(events, next);
    *event = value_of_event(events, next);
    return true;
}

bool events_count_all(prof_events *events)
{
    while (events_next_chunk(events)) {
        for (uint32_t i = 0; events->loader.only_counts && i < events->loaded->counts.count; i++) {
            uint64_t count = events->loaded->counts.items[i] - events->filter.repeats.items[i];
            if (count)
                counter_of(events, i)->given += count;
        }
        for (const struct chosen_event *event; (event = events_next_in_chunk(events));)
            events_count(events, event);
    }
    return job_ok(&events->job);
}

const prof_type *prof_events_type(const prof_events *events, size_t index)
{
    return index < events->schemas.chosen.count ? events->schemas.chosen.items[index] : NULL;
}

uint64_t prof_events_chunk(const prof_events *events)
{
    return events->chunks_begun;
}

#include "events/load.h"

/* One more chunk is read ahead only while those ahead are smaller than this. */
enum { BYTES_AHEAD = 24 << 20 };

struct task {
    struct loaded_chunk *loaded;
};

static void free_loaded(struct loaded_chunk *loaded)
{
    if (!loaded)
        return;
    chunk_free(&loaded->chunk);
    reader_free(&loaded->jfr);
    vec_free(&loaded->counts);
    vec_free(&loaded->chosen);
    vec_free(&loaded->events);
    mem_free(loaded);
}

static void release(void *task)
{
    free_loaded(((struct task *)task)->loaded);
}

/* For format 0.9, the first load leaves a chunk in today's format, with metadata that a copy can take. */
static bool load_types(struct chunk *chunk, struct job *job)
{
    if (!chunk_load_types(chunk, job) || !chunk->rewritten)
        return job_ok(job);
    chunk_load_types(chunk, job);
    chunk->rewritten = true;
    return job_ok(job);
}

static void list_event(struct loaded_chunk *loaded, struct jfr_event event)
{
    struct cursor rest = event.fields;
    if (event.type->field_count)
        jfr_skip_values(&loaded->chunk, &rest, event.type, 1);
    size_t length = (size_t)(rest.at - event.fields.at);
    if (rest.failed || length > UINT32_MAX)
        reader_fail(&loaded->jfr, rest.at, "an event does not match its fields");
    else
        vec_push(loaded->jfr.job, &loaded->events,
                 (struct chosen_event){event.fields.at, (uint32_t)length, event.type->index});
}

static void load(void *user, void *task, struct job *job)
{
    const struct chunk_loader *loader = user;
    struct loaded_chunk *loaded = ((struct task *)task)->loaded;
    struct chunk *chunk = &loaded->chunk;
    job->name = loaded->input_name;
    loaded->counts.count = loaded->chosen.count = loaded->events.count = 0;
    loaded->has_other_types = false;
    if (!load_types(chunk, job) || !reader_open(&loaded->jfr, chunk, job) ||
        !vec_extend(job, &loaded->counts, chunk->types.count) ||
        !vec_extend(job, &loaded->chosen, chunk->types.count))
        return;
    loaded->origin = chunk_origin(chunk);
    for (size_t i = 0; i < chunk->types.count; i++)
        loaded->chosen.items[i] = choice_takes(loader->choice, chunk->types.items[i].name);
    struct jfr_event event;
    for (struct jfr_events events = events_begin(&loaded->jfr); events_next(&events, &event);) {
        if (!loaded->chosen.items[event.type->index]) {
            loaded->has_other_types = true;
            continue;
        }
        loaded->counts.items[event.type->index]++;
        if (!loader->only_counts)
            list_event(loaded, event);
    }
    if (loaded->events.count && job_ok(job))
        chunk_load_pools(chunk, job);
}

/* Trades the task's chunk for the one that the caller is done with, so that their memory is used again. */
static void hand_over(void *user, void *argument, struct job *job)
{
    struct chunk_loader *loader = user;
    struct task *task = argument;
    struct loaded_chunk *used = loader->current;
    loader->current = task->loaded;
    task->loaded = used;
    if (loader->salvage && job_met_damage(job)) {
        loader->damage = job->error;
        job_recover(job);
    }
}

static void report_loss(void *user, const char *message)
{
    job_warn(((struct chunk_loader *)user)->job, "%s", message);
}

/* The caller is done with the current chunk, so its memory is used again before any more is taken. */
static struct loaded_chunk *empty_chunk(struct chunk_loader *loader, struct loaded_chunk *at_hand)
{
    if (at_hand)
        return at_hand;
    struct loaded_chunk *used = loader->current;
    loader->current = NULL;
    return used ? used : mem_new(loader->job, 1, sizeof *used);
}

static void read_ahead(struct chunk_loader *loader)
{
    struct jfr_header header;
    if (!loader->splitter.source || !splitter_find(&loader->splitter, &header)) {
        prof_source *source =
            job_ok(loader->job) ? loader->recordings->next(loader->recordings, loader->job) : NULL;
        loader->splitter =
            (struct splitter){source, loader->strict, loader->salvage, NULL, report_loss, loader};
        loader->inputs_opened++;
        loader->ended = !source;
        return;
    }
    struct task *task = pipeline_take(loader->pipeline, 0);
    if (!task || !(task->loaded = empty_chunk(loader, task->loaded)) ||
        !splitter_read(&loader->splitter, &header, &task->loaded->chunk))
        return;
    task->loaded->input_name = loader->job->name;
    task->loaded->input_number = loader->inputs_opened;
    task->loaded->input_size = header.size;
    loader->chunks_ahead++;
    loader->bytes_ahead += header.size;
    pipeline_submit(loader->pipeline);
}

/* When salvaging, where the next chunk starts depends on whether this one is damaged. */
static bool has_room_ahead(const struct chunk_loader *loader)
{
    return !loader->chunks_ahead || (!loader->salvage && loader->chunks_ahead < loader->job->threads &&
                                     loader->bytes_ahead < BYTES_AHEAD);
}

struct loaded_chunk *loader_next(struct chunk_loader *loader)
{
    static const struct pipeline_steps steps = {sizeof(struct task), load, hand_over, release};
    struct job *job = loader->job;
    if (!loader->pipeline && job_ok(job))
        loader->pipeline = pipeline_new(job, job->threads, &steps, loader);
    while (job_ok(job)) {
        job->name = loader->reading_name;
        while (!loader->ended && has_room_ahead(loader)) {
            read_ahead(loader);
            loader->ended |= job_set_aside(job, &loader->later);
        }
        loader->reading_name = job->name;
        if (!pipeline_step(loader->pipeline)) {
            job_take_back(job, &loader->later);
            break;
        }
        loader->chunks_ahead--;
        loader->bytes_ahead -= loader->current->input_size;
        job->name = loader->current->input_name;
        if (loader->damage.code == PROF_OK)
            return job_ok(job) && reader_open(&loader->current->jfr, &loader->current->chunk, job)
                       ? loader->current
                       : NULL;
        splitter_reject(&loader->splitter, &loader->current->chunk, loader->damage.offset);
        loader->damage.code = PROF_OK;
    }
    return NULL;
}

void loader_free(struct chunk_loader *loader)
{
    /* What is wrong with the chunks that were read ahead is of no concern to a caller who stopped early. */
    prof_error outcome = loader->job->error;
    pipeline_free(loader->pipeline);
    loader->job->error = outcome;
    free_loaded(loader->current);
}

#include "events/cut.h"

#include "events/constants.h"

struct cutter {
    prof_events *events;
    struct used_constants used;
    VEC(const struct chosen_event *) kept;
    byte_vec fields, chunk;
    /* The last chunk that has settings and nothing else to keep. async-profiler writes them only once. */
    byte_vec settings;
    VEC(struct held_count { uint32_t counter, secret_fields; }) settings_counts;
};

static void add_blank(struct job *job, byte_vec *out, const struct jfr_field *field)
{
    enum encoding encoding = field->array || field->pooled ? JFR_INT : field->type->encoding;
    if (encoding != JFR_STRUCT)
        vec_extend(job, out, out->count + (encoding == JFR_DOUBLE ? 8 : encoding == JFR_FLOAT ? 4 : 1));
    for (size_t i = 0; encoding == JFR_STRUCT && i < field->type->field_count; i++)
        add_blank(job, out, &field->type->fields[i]);
}

static struct span without_secrets(struct cutter *cutter, const struct jfr_type *type, struct span fields)
{
    prof_events *events = cutter->events;
    struct cursor cursor = cursor_over(fields.text, fields.length);
    cutter->fields.count = 0;
    for (size_t i = 0; i < type->field_count; i++) {
        const uint8_t *start = cursor.at;
        jfr_skip_field(&events->loaded->chunk, &cursor, &type->fields[i]);
        if (events->schema->secret_fields[type->first_field + i])
            add_blank(&events->job, &cutter->fields, &type->fields[i]);
        else
            vec_append(&events->job, &cutter->fields, start, (size_t)(cursor.at - start));
    }
    return span_of_bytes(&cutter->fields);
}

/* So that the cut says how long it is, and rates that are worked out from it are right. */
static struct jfr_header narrowed(const struct chunk *chunk, struct event_window window)
{
    struct jfr_header header = chunk->header;
    int64_t end = MIN(saturating_add(header.start, header.duration), window.last);
    if (window.first > header.start) {
        __int128 ticks = (__int128)(window.first - header.start) * header.ticks_per_second / 1000000000;
        header.start_ticks = (int64_t)((uint64_t)header.start_ticks + (uint64_t)MIN(ticks, INT64_MAX));
        header.start = chunk_time(chunk, (uint64_t)header.start_ticks);
    }
    header.duration = end > header.start ? end - header.start : 0;
    return header;
}

static bool write_chunk(struct cutter *cutter, byte_vec *out)
{
    prof_events *events = cutter->events;
    struct job *job = &events->job;
    const struct chunk *chunk = &events->loaded->chunk;
    struct chunk_origin origin = events->loaded->origin;
    origin.lacks |= (filter_picks_events(&events->filter) ? LACKS_EVENTS : 0) |
                    (events->loaded->has_other_types ? LACKS_TYPES : 0);
    /* What a longer copy of a chunk adds to a shorter one is a chunk of its own from here on. */
    origin.fingerprint += events->filter.chunk_repeats;
    if (!jfr_copy_begin(job, out, span_of_bytes(&chunk->metadata), origin) ||
        !constants_begin(&cutter->used, &events->loaded->jfr))
        return false;
    for (size_t i = 0; i < cutter->kept.count && job_ok(job); i++) {
        const struct chosen_event *event = cutter->kept.items[i];
        const struct jfr_type *type = &chunk->types.items[event->type];
        struct span fields = {(const char *)event->fields, event->length};
        if (events->schema->types[event->type].secret_fields)
            fields = without_secrets(cutter, type, fields);
        constants_use(&cutter->used, type, fields);
        jfr_copy_add_event(job, out, type->id, fields);
    }
    /*
     * The JDK knows a thread again only if the chunk before lists it, and `jfr view` counts it anew
     * otherwise. So a copy of everything keeps the threads that have no event.
     */
    if (!origin.lacks && events->choice.keeps_secrets)
        constants_use_pool(&cutter->used, chunk_type_named(chunk, "java.lang.Thread"));
    size_t checkpoint = job_ok(job) ? constants_copy(&cutter->used, out) : 0;
    return jfr_copy_end(job, out, checkpoint, narrowed(chunk, events->filter.window));
}

struct chunk_contents {
    bool has_settings, has_more; /* the second: events that do more than describe the recording */
};

static struct chunk_contents gather_events(struct cutter *cutter)
{
    prof_events *events = cutter->events;
    const struct chunk *chunk = &events->loaded->chunk;
    const struct jfr_type *settings = chunk_type_named(chunk, "jdk.ActiveSetting");
    bool drops_some = filter_picks_events(&events->filter) || events->loaded->has_other_types;
    const struct jfr_type *values = drops_some ? chunk_type_named(chunk, VALUES_OF_NEXT) : NULL;
    struct chunk_contents contents = {0};
    cutter->kept.count = 0;
    for (const struct chosen_event *event; (event = events_next_in_chunk(events));) {
        if (values && event->type == values->index)
            continue;
        if (values && event > events->loaded->events.items && event[-1].type == values->index &&
            event->fields - event[-1].fields <= event[-1].length + 2 * JFR_VARINT_SIZE)
            vec_push(&events->job, &cutter->kept, event - 1);
        vec_push(&events->job, &cutter->kept, event);
        contents.has_settings |= settings && event->type == settings->index;
        contents.has_more |= !events->schema->types[event->type].describes_recording;
    }
    return contents;
}

/* An event can lie outside the time that its chunk's header gives. */
static bool reaches_window(const struct cutter *cutter)
{
    prof_events *events = cutter->events;
    const struct jfr_header *header = &events->loaded->chunk.header;
    bool reaches = header->start <= events->filter.window.last &&
                   saturating_add(header->start, header->duration) >= events->filter.window.first;
    for (size_t i = 0; !reaches && i < cutter->kept.count; i++)
        reaches = filter_window_holds(events, cutter->kept.items[i]);
    return reaches;
}

static void hold_settings(struct cutter *cutter)
{
    const struct event_type *types = cutter->events->schema->types;
    cutter->settings_counts.count = 0;
    for (size_t i = 0; i < cutter->kept.count; i++) {
        const struct event_type *type = &types[cutter->kept.items[i]->type];
        vec_push(&cutter->events->job, &cutter->settings_counts,
                 (struct held_count){type->counter, type->secret_fields});
    }
    write_chunk(cutter, &cutter->settings);
}

static bool put_held_settings(struct cutter *cutter, put_chunk_fn *put_chunk, void *user)
{
    for (size_t i = 0; i < cutter->settings_counts.count; i++) {
        cutter->events->schemas.counters.items[cutter->settings_counts.items[i].counter - 1].given++;
        cutter->events->secret_values += cutter->settings_counts.items[i].secret_fields;
    }
    return put_chunk(user, &cutter->settings);
}

void events_cut(prof_events *events, put_chunk_fn *put_chunk, void *user)
{
    struct cutter cutter = {events};
    bool goes_on = true, wrote = false;
    while (goes_on && events_next_chunk(events)) {
        struct chunk_contents contents = gather_events(&cutter);
        if (!cutter.kept.count || !job_ok(&events->job))
            continue;
        if (!contents.has_more && !reaches_window(&cutter)) {
            if (contents.has_settings)
                hold_settings(&cutter);
            continue;
        }
        if (cutter.settings_counts.count && !contents.has_settings)
            goes_on = put_held_settings(&cutter, put_chunk, user);
        cutter.settings_counts.count = 0;
        for (size_t i = 0; i < cutter.kept.count; i++)
            events_count(events, cutter.kept.items[i]);
        goes_on = goes_on && write_chunk(&cutter, &cutter.chunk) && put_chunk(user, &cutter.chunk);
        wrote = true;
    }
    if (!wrote)
        job_fail(&events->job, PROF_ERR_EMPTY, "no event is left to write");
    constants_free(&cutter.used);
    vec_free(&cutter.kept);
    vec_free(&cutter.fields);
    vec_free(&cutter.chunk);
    vec_free(&cutter.settings);
    vec_free(&cutter.settings_counts);
}

/* Which of the chosen events pass: those in the window that meet the conditions, each of them once. */
#include <inttypes.h>

#include "events/events.h"

bool filter_init(prof_events *events, const char *const *where, struct event_window window)
{
    struct job *job = &events->job;
    events->filter.window = window;
    for (; where && *where && job_ok(job); where++) {
        const char *sign = strchr(*where, '=');
        if (!sign || sign == *where)
            return job_fail(job, PROF_ERR_USAGE, "`where` takes FIELD=PATTERN, not '%.100s'", *where);
        struct field_condition condition = {
            arena_copy(job, &events->schemas.text, *where, (size_t)(sign - *where)),
            pattern_new(job, sign + 1, PATTERN_WHOLE | PATTERN_HOT, 0)};
        if (!vec_push(job, &events->filter.conditions, condition))
            pattern_free(condition.pattern);
    }
    return job_ok(job);
}

void filter_free(struct event_filter *filter)
{
    for (size_t i = 0; i < filter->conditions.count; i++)
        pattern_free(filter->conditions.items[i].pattern);
    vec_free(&filter->conditions);
    matcher_free(&filter->matcher);
    table_free(&filter->counted);
    vec_free(&filter->repeats);
}

static bool has_window(const struct event_filter *filter)
{
    return filter->window.first != INT64_MIN || filter->window.last != INT64_MAX;
}

bool filter_picks_events(const struct event_filter *filter)
{
    return has_window(filter) || filter->conditions.count;
}

/*
 * How many of a chunk's events of one type came in an earlier copy of it. A chunk only ever grows at its end,
 * so of two whole copies, the shorter is the start of the longer. Partial copies are read last.
 */
static uint64_t count_repeats(struct job *job, struct counted_events *before, struct counted_events now)
{
    if (!before->is_partial && !now.is_partial) {
        uint64_t repeats = MIN(before->count, now.count);
        before->count = MAX(before->count, now.count);
        return repeats;
    }
    if (!before->is_partial)
        return now.count;
    /* Even cuts of different times share their settings, and any event that lasts from one into the other. */
    if (!now.is_partial || now.cut != before->cut)
        job_fail(
            job, PROF_ERR_UNSUPPORTED,
            "this and an earlier cut are of the same recording, so events could count twice; name one of "
            "them, or make one cut of the recording that has all you want");
    return now.count;
}

bool filter_begin_chunk(prof_events *events)
{
    struct job *job = &events->job;
    struct event_filter *filter = &events->filter;
    const struct loaded_chunk *loaded = events->loaded;
    bool is_partial = loaded->origin.lacks & LACKS_EVENTS;
    uint64_t cut = is_partial ? XXH3_64bits(loaded->chunk.bytes.items, loaded->chunk.bytes.count) : 0;
    /* We write a sample with a large count as many equal events, which can fill chunks that are equal too. */
    bool may_recur = chunk_type_named(&loaded->chunk, JFR_WRITTEN_BY);
    uint64_t repeated_before = filter->repeated;
    filter->repeats.count = 0;
    vec_extend(job, &filter->repeats, loaded->counts.count);
    for (size_t i = 0; i < loaded->counts.count && job_ok(job); i++) {
        if (!loaded->counts.items[i])
            continue;
        struct counted_events now = {loaded->origin.fingerprint,
                                     loaded->chunk.types.items[i].id,
                                     loaded->counts.items[i],
                                     loaded->input_number,
                                     is_partial,
                                     cut};
        size_t known = filter->counted.count;
        uint32_t index = table_intern(job, &filter->counted, &now, offsetof(struct counted_events, count));
        struct counted_events *before = index < known ? &filter->counted.items[index] : NULL;
        if (before && !(may_recur && before->input_number == now.input_number))
            filter->repeated += filter->repeats.items[i] = count_repeats(job, before, now);
    }
    filter->chunk_repeats = filter->repeated - repeated_before;
    return job_ok(job);
}

/* An event that lasts is inside if any part of it is. One without a time never is. */
static bool is_in_window(prof_events *events, const prof_value *event)
{
    struct event_window window = events->filter.window;
    prof_value start = value_part(events, event, type_of(event)->start_field);
    if (start.sort == PROF_SORT_NULL || start.integer > window.last)
        return false;
    return start.integer >= window.first ||
           saturating_add(start.integer, value_part(events, event, type_of(event)->duration_field).integer) >
               window.first;
}

bool filter_window_holds(prof_events *events, const struct chosen_event *chosen)
{
    prof_value event = value_of_event(events, chosen);
    return is_in_window(events, &event);
}

static bool meets(prof_events *events, const prof_value *event, struct field_condition *condition)
{
    static const char *const threads[] = {"eventThread", "sampledThread"};
    prof_value value = prof_value_field(events, event, condition->path);
    /* `thread` means what it does for samples. */
    for (size_t i = 0; !value.type && strcmp(condition->path, "thread") == 0 && i < COUNT_OF(threads); i++)
        value = prof_value_field(events, event, threads[i]);
    condition->was_tried = true;
    condition->found_field |= value.type != NULL;
    struct span text;
    text.text = prof_value_text(events, &value, &text.length);
    return value.type && pattern_matches(&events->job, &events->filter.matcher, condition->pattern, text);
}

bool filter_passes(prof_events *events, const struct chosen_event *chosen)
{
    struct event_filter *filter = &events->filter;
    if (filter->repeats.items[chosen->type]) {
        filter->repeats.items[chosen->type]--;
        return false;
    }
    if (!filter_picks_events(filter) ||
        (events->purpose == FOR_A_CUT && events->schema->types[chosen->type].describes_recording))
        return true;
    prof_value event = value_of_event(events, chosen);
    bool passes = !has_window(filter) || is_in_window(events, &event);
    for (size_t i = 0; passes && i < filter->conditions.count; i++)
        passes = meets(events, &event, &filter->conditions.items[i]);
    return passes;
}

void filter_finish(prof_events *events)
{
    const struct event_filter *filter = &events->filter;
    for (size_t i = 0; i < filter->conditions.count; i++)
        if (filter->conditions.items[i].was_tried && !filter->conditions.items[i].found_field)
            job_fail(&events->job, PROF_ERR_EMPTY, "none of the chosen events has a field '%.100s'",
                     filter->conditions.items[i].path);
    if (filter->repeated)
        job_warn(&events->job, "%" PRIu64 " events are in chunks that come more than once, and count once",
                 filter->repeated);
}

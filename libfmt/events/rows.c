#include "events/rows.h"

/* Deeper structs stay whole, as JSON in one cell. */
enum { DEEPEST_COLUMN = 3 };

static bool spreads_over_columns(const prof_events *events, const prof_field *field, unsigned depth)
{
    return field->sort == PROF_SORT_STRUCT && !field->is_array && depth < DEEPEST_COLUMN &&
           !events->loaded->chunk.fields.items[field - events->schema->fields].pooled &&
           !events->schema->secret_fields[field - events->schema->fields] &&
           ((const struct event_type *)field->type)->role == AS_FIELDS;
}

/* The first type makes the columns. Later chunks can declare it with fewer fields, or in another order. */
static void place_column(struct event_table *table, const prof_field *field)
{
    struct job *job = &table->events->job;
    struct span name = span_of_bytes(&table->path);
    size_t place = table->type ? 0 : table->columns.count;
    while (place < table->columns.count && !span_is(name, table->columns.items[place].name))
        place++;
    if (table->places.count == MOST_CSV_COLUMNS)
        job_fail(job, PROF_ERR_LIMIT, "a table has at most %d columns; write JSON Lines", MOST_CSV_COLUMNS);
    else if (!table->type)
        vec_push(job, &table->columns,
                 (struct event_column){arena_copy(job, &table->names, name.text, name.length), field});
    else if (place == table->columns.count)
        job_fail(
            job, PROF_ERR_UNSUPPORTED,
            "%.100s gains the field '%.*s' on the way, for which the table has no column; write JSON Lines",
            table->type->name, SPAN_ARGS(name));
    vec_push(job, &table->places, (uint32_t)place);
}

static void place_columns(struct event_table *table, const prof_type *type, unsigned depth)
{
    struct job *job = &table->events->job;
    size_t prefix = table->path.count;
    for (size_t i = 0; i < type->field_count && job_ok(job); i++) {
        const prof_field *field = &type->fields[i];
        table->path.count = prefix;
        bytes_add(job, &table->path, span_of(depth ? field->name : column_name(field)));
        if (!spreads_over_columns(table->events, field, depth))
            place_column(table, field);
        else if (vec_push(job, &table->path, '.'))
            place_columns(table, field->type, depth + 1);
    }
}

static bool take_type(struct event_table *table, const prof_type *type)
{
    if (table->type && strcmp(table->type->name, type->name) != 0)
        return job_fail(&table->events->job, PROF_ERR_USAGE,
                        "a table takes one type of event, and both %.100s and %.100s are chosen; name one in "
                        "`events`, or write JSON Lines",
                        table->type->name, type->name);
    table->places.count = table->path.count = 0;
    for (size_t i = 0; i < table->columns.count; i++)
        table->columns.items[i].value = (prof_value){0};
    place_columns(table, type, 0);
    table->type = type;
    return job_ok(&table->events->job);
}

static void fill_row(struct event_table *table, const prof_value *value, unsigned depth, size_t *filled)
{
    prof_value part;
    for (struct value_parts parts = parts_begin(table->events, value); parts_next(&parts, &part);)
        if (spreads_over_columns(table->events, part.field, depth))
            fill_row(table, &part, depth + 1, filled);
        else if (table->places.items && table->columns.items)
            table->columns.items[table->places.items[(*filled)++]].value = part;
}

/* Notes the columns of the one chosen type while a chunk is there to tell them, in case no row comes. */
static void expect_columns(struct event_table *table)
{
    prof_events *events = table->events;
    if (table->type || table->columns.count || events->schemas.counters.count != 1)
        return;
    place_columns(table, events->schemas.counters.items[0].type, 0);
}

bool event_table_next(struct event_table *table)
{
    prof_events *events = table->events;
    const struct chosen_event *next;
    while (!(next = events_next_in_chunk(events))) {
        if (!events_next_chunk(events))
            return false;
        expect_columns(table);
    }
    events_count(events, next);
    prof_value event = value_of_event(events, next);
    if (!table->type)
        table->columns.count = 0;
    size_t filled = 0;
    if (event.type == table->type || take_type(table, event.type))
        fill_row(table, &event, 0, &filled);
    return job_ok(&events->job);
}

void event_table_free(struct event_table *table)
{
    vec_free(&table->columns);
    vec_free(&table->places);
    arena_free(&table->names);
    vec_free(&table->path);
}

static void put_csv_header(const struct event_table *table, prof_sink *sink)
{
    sink_text(sink, span_of("type"));
    for (size_t i = 0; i < table->columns.count; i++) {
        sink_text(sink, span_of(","));
        csv_put_text(sink, span_of(table->columns.items[i].name));
    }
    sink_text(sink, span_of("\n"));
}

void events_write_csv(prof_events *events, prof_sink *sink)
{
    struct event_table table = {events};
    bool has_row = event_table_next(&table);
    if (job_ok(&events->job))
        put_csv_header(&table, sink);
    for (; has_row && job_ok(sink->job); has_row = event_table_next(&table)) {
        csv_put_text(sink, span_of(table.type->name));
        for (size_t i = 0; i < table.columns.count; i++) {
            const prof_value *value = &table.columns.items[i].value;
            sink_text(sink, span_of(","));
            (value->sort < PROF_SORT_TEXT ? sink_text : csv_put_text)(sink, value_text(events, value));
        }
        sink_text(sink, span_of("\n"));
    }
    event_table_free(&table);
}

void events_write_jsonl(prof_events *events, prof_sink *sink)
{
    struct json_writer json = json_writer_on(sink, JSON_COMPACT);
    for (prof_value event; job_ok(sink->job) && prof_events_next(events, &event);)
        event_put_json(events, &json, &event);
}

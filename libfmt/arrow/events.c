/* A recording's events as a table, with the columns that their CSV has. */
#include "arrow/table.h"
#include "events/rows.h"

/* A chunk has each thread, class and stack once, so each is spelled out once for the chunk. */
struct known_code {
    const void *place;
    const prof_type *type;
    const struct arrow_column *column;
    uint32_t code_plus_one;
};

struct event_rows {
    struct job *job;
    prof_events *events;
    prof_table *table;
    TABLE(struct known_code) codes;
    uint64_t chunk; /* that the codes are of */
};

static enum arrow_type type_of_field(const prof_field *field)
{
    switch (field->is_array ? PROF_SORT_ARRAY : field->sort) {
    case PROF_SORT_BOOLEAN:
        return ARROW_BOOLEAN;
    case PROF_SORT_UNSIGNED:
        /* Most are sizes, whose differences would wrap. add_number_cell changes the type if a value needs it.
         */
        return strcmp(field->unit, "address") == 0 ? ARROW_UNSIGNED : ARROW_INTEGER;
    case PROF_SORT_INTEGER:
    case PROF_SORT_DURATION:
        return ARROW_INTEGER;
    case PROF_SORT_REAL:
        return ARROW_REAL;
    case PROF_SORT_TIME:
        return ARROW_TIME;
    case PROF_SORT_STRUCT:
        return ARROW_NAME;
    default:
        return ARROW_TEXT;
    }
}

static struct span text_of(prof_events *events, const prof_value *value)
{
    struct span text;
    text.text = prof_value_text(events, value, &text.length);
    return text;
}

static void add_name(struct event_rows *rows, struct arrow_column *column, const prof_value *value)
{
    struct known_code key = {value->place, value->type, column};
    uint32_t index = table_intern(rows->job, &rows->codes, &key, offsetof(struct known_code, code_plus_one));
    uint32_t *cell = column_add_rows(rows->job, column, 1);
    if (!job_ok(rows->job))
        return;
    struct known_code *known = &rows->codes.items[index];
    if (!known->code_plus_one)
        known->code_plus_one = 1 + column_code(rows->job, column, text_of(rows->events, value));
    *cell = known->code_plus_one - 1;
}

static void add_number_cell(struct job *job, struct arrow_column *column, const prof_value *value)
{
    void *cell = column_add_rows(job, column, 1);
    if (!cell)
        return;
    if (column->type == ARROW_BOOLEAN)
        *(uint8_t *)cell = value->integer != 0;
    else if (column->type == ARROW_REAL)
        *(double *)cell = value->real;
    else
        *(int64_t *)cell = value->integer;
    if (value->sort == PROF_SORT_UNSIGNED && value->integer < 0)
        column->type = ARROW_UNSIGNED;
}

/* A later chunk can declare a field anew. Text can hold anything, and a signed integer a smaller unsigned
 * one.
 */
static bool fits(const struct arrow_column *column, const prof_field *first, const prof_value *value)
{
    if (column->type == ARROW_TEXT)
        return true;
    if (value->sort != first->sort)
        return (first->sort == PROF_SORT_INTEGER || first->sort == PROF_SORT_UNSIGNED) &&
               (value->sort == PROF_SORT_INTEGER || value->sort == PROF_SORT_UNSIGNED) && value->integer >= 0;
    return true;
}

static void add_cell(struct event_rows *rows, struct arrow_column *column, const struct event_column *cell)
{
    const prof_value *value = &cell->value;
    if (value->sort == PROF_SORT_NULL)
        column_add_null(rows->job, column);
    else if (!fits(column, cell->field, value))
        job_fail(rows->job, PROF_ERR_UNSUPPORTED,
                 "the field '%.100s' changes its type on the way, which a column cannot; write JSON Lines",
                 cell->name);
    else if (column->type == ARROW_TEXT)
        column_add_text(rows->job, column, text_of(rows->events, value));
    else if (column->type == ARROW_NAME)
        add_name(rows, column, value);
    else
        add_number_cell(rows->job, column, value);
}

static void add_rows(struct event_rows *rows)
{
    struct job *job = rows->job;
    prof_table *table = rows->table;
    struct event_table source = {rows->events};
    bool has_row = event_table_next(&source);
    for (size_t i = 0; job_ok(job) && i < source.columns.count; i++) {
        const struct event_column *column = &source.columns.items[i];
        table_add_column(job, table, type_of_field(column->field), span_of(column->name),
                         span_of(column->field->sort == PROF_SORT_TIME ? "" : column->field->unit));
    }
    for (; has_row && job_ok(job); has_row = event_table_next(&source), table->rows++) {
        if (rows->chunk != prof_events_chunk(rows->events))
            table_clear(&rows->codes);
        rows->chunk = prof_events_chunk(rows->events);
        for (size_t i = 0; i < source.columns.count; i++)
            add_cell(rows, table->columns.items[i], &source.columns.items[i]);
    }
    event_table_free(&source);
}

static void warn_of_secrets(prof_events *events)
{
    uint64_t secrets = events->secret_values;
    for (size_t i = 0; i < events->schemas.counters.count; i++)
        secrets += events->schemas.counters.items[i].secret;
    if (secrets && job_ok(&events->job))
        job_warn(&events->job,
                 "events or values that can hold secrets were left out; `keep_secrets` keeps them");
}

static void add_types(struct job *job, prof_events *events, prof_table *table)
{
    struct arrow_column *names = table_add_column(job, table, ARROW_TEXT, span_of("type"), span_of(""));
    struct arrow_column *labels = table_add_column(job, table, ARROW_TEXT, span_of("label"), span_of(""));
    struct arrow_column *counts = table_add_column(job, table, ARROW_INTEGER, span_of("count"), span_of(""));
    events_count_all(events);
    for (size_t i = 0; job_ok(job) && i < events->schemas.counters.count; i++) {
        const struct type_counter *counter = &events->schemas.counters.items[i];
        prof_value count = {.integer = (int64_t)(counter->given + counter->secret)};
        if (!count.integer)
            continue;
        column_add_text(job, names, counter->name);
        column_add_text(job, labels, span_of(counter->type->label));
        add_number_cell(job, counts, &count);
        table->rows++;
    }
}

prof_status prof_table_of_events(prof_context *context, const prof_input *inputs, size_t count,
                                 const prof_options *theirs, prof_table **result, prof_error *error)
{
    struct job job;
    job_init(&job, context, NULL);
    prof_options options;
    struct event_rows rows = {0};
    if (job_take_struct(&job, &options, sizeof options, theirs) &&
        prof_events_open(context, inputs, count, &options, &rows.events, &job.error) == PROF_OK) {
        rows.job = &rows.events->job;
        rows.table = table_new(rows.job);
        if (options.events) {
            add_rows(&rows);
            warn_of_secrets(rows.events);
        } else {
            add_types(rows.job, rows.events, rows.table);
        }
        table_free(&rows.codes);
        prof_events_close(rows.events, &job.error);
    }
    return table_finish(&job, rows.table, result, error);
}

#include "render/events.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "events/rows.h"
#include "model/units.h"

/* The columns are as wide as this many rows need. Later rows are written as they come. */
enum { ROWS_MEASURED = 1000, NARROWEST_TEXT = 16, GAP = 2 };

struct screen {
    prof_sink *sink;
    byte_vec printable;
    size_t spaces_owed; /* so that no line ends in spaces */
};

/* Without control characters. Holds until the next call. */
static struct span printable(struct screen *screen, struct span text)
{
    return span_printable(screen->sink->job, text, &screen->printable);
}

static size_t width_of(struct span text)
{
    size_t width = 0;
    for (size_t i = 0; i < text.length; i++)
        width += (text.text[i] & 0xC0) != 0x80;
    return width;
}

struct column_layout {
    size_t width;
    bool to_the_right, may_shorten;
};

/* A name is told apart by its end, so a text that is too long loses its middle. */
static void put_cell(struct screen *screen, struct span text, struct column_layout column)
{
    size_t width = width_of(text), padding = column.width > width ? column.width - width : 0;
    screen->spaces_owed += column.to_the_right ? padding : 0;
    for (; text.length && screen->spaces_owed; screen->spaces_owed--)
        sink_text(screen->sink, span_of(" "));
    if (column.may_shorten && width > column.width) {
        struct span rest = text;
        for (size_t i = 0; i < column.width / 3; i++)
            utf8_next(&rest);
        sink_text(screen->sink, (struct span){text.text, text.length - rest.length});
        sink_text(screen->sink, span_of("\u2026"));
        for (; width >= column.width && rest.length; width--)
            utf8_next(&rest);
        text = rest;
    }
    sink_text(screen->sink, text);
    screen->spaces_owed += GAP + (column.to_the_right ? 0 : padding);
}

static void end_line(struct screen *screen)
{
    sink_text(screen->sink, span_of("\n"));
    screen->spaces_owed = 0;
}

static int commonest_first(const void *left, const void *right)
{
    const struct type_counter *a = left, *b = right;
    return a->given != b->given ? COMPARE(b->given, a->given) : span_compare(a->name, b->name);
}

static void put_count(struct screen *screen, uint64_t count)
{
    char digits[DECIMAL_SIZE];
    put_cell(screen, (struct span){digits, text_decimal(digits, (int64_t)count, 0)},
             (struct column_layout){10, true});
}

void render_event_counts(prof_events *events, prof_sink *sink, const prof_options *options)
{
    struct screen screen = {sink};
    VEC(struct type_counter) counters = {0};
    struct column_layout names = {0};
    uint64_t all = 0;
    if (!events_count_all(events))
        return;
    for (size_t i = 0; i < events->schemas.counters.count; i++) {
        struct type_counter counter = events->schemas.counters.items[i];
        if (counter.given && vec_push(sink->job, &counters, counter))
            names.width = MAX(names.width, MIN(width_of(counter.name), 60));
        all += counter.given;
    }
    if (counters.count)
        qsort(counters.items, counters.count, sizeof *counters.items, commonest_first);
    put_cell(&screen, span_of("count"), (struct column_layout){10, true});
    put_cell(&screen, span_of("type"), names);
    put_cell(&screen, span_of("label"), names);
    end_line(&screen);
    for (size_t i = 0; i < counters.count && (!options->rows || i < options->rows); i++) {
        put_count(&screen, counters.items[i].given);
        put_cell(&screen, printable(&screen, counters.items[i].name), names);
        put_cell(&screen, printable(&screen, span_of(counters.items[i].type->label)),
                 (struct column_layout){0});
        end_line(&screen);
    }
    put_count(&screen, all);
    sink_printf(sink, "  events of %zu type%s\n", counters.count, counters.count == 1 ? "" : "s");
    vec_free(&counters);
    vec_free(&screen.printable);
}

static struct span amount_text(const prof_value *value, char buffer[SCALAR_SIZE + HUMAN_SIZE])
{
    const char *unit = value->field->unit;
    double number = value->sort == PROF_SORT_REAL       ? value->real
                    : value->sort == PROF_SORT_UNSIGNED ? (double)(uint64_t)value->integer
                                                        : (double)value->integer;
    if (value->sort == PROF_SORT_DURATION)
        return span_of(value->integer == INT64_MAX
                           ? "for ever"
                           : unit_format(buffer, number, (struct unit){UNIT_TIME, 1}));
    if (strcmp(unit, "address") == 0 && value->sort != PROF_SORT_REAL)
        return (struct span){buffer,
                             (size_t)snprintf(buffer, SCALAR_SIZE, "0x%" PRIx64, (uint64_t)value->integer)};
    if (!*unit || number != number)
        return scalar_text(value, buffer);
    bool is_share = strcmp(unit, "fraction") == 0, is_size = span_starts(span_of(unit), "bytes");
    unit_format(buffer, is_share ? 100 * number : number, (struct unit){is_size ? UNIT_SIZE : UNIT_OTHER, 1});
    snprintf(buffer + strlen(buffer), SCALAR_SIZE, "%s%s", is_share || is_size ? "" : " ",
             is_share  ? "%"
             : is_size ? unit + strlen("bytes")
                       : unit);
    return span_of(buffer);
}

/* A time is shown to the millisecond, and a stack by its leaf. */
static struct span cell_text(prof_events *events, const prof_value *value,
                             char buffer[SCALAR_SIZE + HUMAN_SIZE])
{
    if (value->sort == PROF_SORT_TIME) {
        cell_time(buffer, value->integer);
        memcpy(buffer + strlen("2027-01-02T15:04:05.000"), "Z", sizeof "Z");
        return span_of(buffer);
    }
    if (value->sort > PROF_SORT_BOOLEAN && value->sort < PROF_SORT_TEXT)
        return amount_text(value, buffer);
    return value_text(events, value);
}

/* The rows that are held back, until the widths of the columns are known. */
struct held_rows {
    VEC(struct span) cells;
    struct arena text;
    VEC(struct column_layout) columns;
};

static void hold_cell(struct screen *screen, struct held_rows *held, size_t column, struct span text)
{
    struct job *job = screen->sink->job;
    text = printable(screen, text);
    text.text = arena_copy(job, &held->text, text.text, text.length);
    if (text.text && vec_push(job, &held->cells, text))
        held->columns.items[column].width = MAX(held->columns.items[column].width, width_of(text));
}

/* Takes from the widest text until the line fits. Numbers and times are never shortened. */
static void fit_columns(struct held_rows *held, size_t screen_width)
{
    size_t total = 0;
    for (size_t i = 0; i < held->columns.count; i++) {
        struct column_layout *column = &held->columns.items[i];
        column->may_shorten &= screen_width > 0;
        column->width = MIN(column->width, screen_width ? MAX(screen_width, 2 * NARROWEST_TEXT) : 100);
        total += column->width + (i ? GAP : 0);
    }
    for (; screen_width && total > screen_width; total--) {
        struct column_layout *widest = NULL;
        for (struct column_layout *at = held->columns.items; at < held->columns.items + held->columns.count;
             at++)
            if (at->may_shorten && at->width > (widest ? widest->width : NARROWEST_TEXT))
                widest = at;
        if (!widest)
            break;
        widest->width--;
    }
}

static void hold_header(struct screen *screen, struct held_rows *held, const struct event_table *table)
{
    for (size_t i = 0; i < table->columns.count; i++) {
        const prof_field *field = table->columns.items[i].field;
        bool is_text = field->is_array || field->sort >= PROF_SORT_TEXT;
        if (vec_push(screen->sink->job, &held->columns,
                     (struct column_layout){0, !is_text && field->sort != PROF_SORT_TIME, is_text}))
            hold_cell(screen, held, i, span_of(table->columns.items[i].name));
        if (!job_ok(screen->sink->job))
            return;
    }
}

void render_event_rows(prof_events *events, prof_sink *sink, const prof_options *options)
{
    struct screen screen = {sink};
    struct event_table table = {events};
    struct held_rows held = {0};
    char buffer[SCALAR_SIZE + HUMAN_SIZE];
    uint64_t rows_left = options->rows ? options->rows : UINT64_MAX;
    events->depth = options->depth ? options->depth : 1;
    bool has_row = event_table_next(&table);
    if (job_ok(&events->job))
        hold_header(&screen, &held, &table);
    size_t count = held.columns.count;
    for (size_t row = 0; has_row && row < ROWS_MEASURED && job_ok(sink->job); row++) {
        for (size_t i = 0; i < count; i++)
            hold_cell(&screen, &held, i, cell_text(events, &table.columns.items[i].value, buffer));
        has_row = --rows_left && event_table_next(&table);
    }
    fit_columns(&held, options->width);
    for (size_t i = 0; count && i < held.cells.count && job_ok(&events->job); i++) {
        put_cell(&screen, held.cells.items[i], held.columns.items[i % count]);
        if ((i + 1) % count == 0)
            end_line(&screen);
    }
    for (; has_row && job_ok(sink->job); has_row = --rows_left && event_table_next(&table)) {
        for (size_t i = 0; i < count; i++)
            put_cell(&screen, printable(&screen, cell_text(events, &table.columns.items[i].value, buffer)),
                     held.columns.items[i]);
        end_line(&screen);
    }
    event_table_free(&table);
    vec_free(&held.cells);
    vec_free(&held.columns);
    arena_free(&held.text);
    vec_free(&screen.printable);
}

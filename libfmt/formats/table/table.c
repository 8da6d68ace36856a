/* CSV and JSON Lines with a row for each sample. docs/events.md describes the columns. */
#include "formats/bids.h"
#include "formats/table/columns.h"
#include "io/cells.h"
#include "io/json_write.h"
#include "io/source.h"

struct table {
    struct job *job;
    const prof_profile *profile;
    prof_sink *sink;
    bool is_csv;
    struct json_writer json;
    bool counts_from_boot, lacks_zone;

    struct label_columns labels;
    struct fragments names; /* what is formatted once: frames and label sets */
    struct fragment *frame_texts, *set_texts;
    id_vec frames;
};

static void put(prof_sink *sink, const char *text)
{
    sink_text(sink, span_of(text));
}

static void put_csv_label(struct table *table, prof_id set, prof_id key)
{
    put(&table->names.sink, ",");
    csv_put_text(&table->names.sink, label_column_text(&table->labels, set, key));
}

/* pprof allows several labels with one key. They become an array. */
static void put_json_label(struct table *table, struct json_writer *json, const prof_label *labels,
                           size_t count, prof_id key)
{
    size_t found = 0;
    for (size_t i = 0; i < count; i++)
        found += labels[i].key == key;
    if (found)
        json_put_key(json, label_column_name(&table->labels, key));
    if (found > 1)
        json_open_array(json, NULL);
    for (size_t i = 0; found && i < count; i++)
        if (labels[i].key == key && labels[i].text)
            json_put_string(json, NULL, model_text(table->profile, labels[i].text));
        else if (labels[i].key == key)
            json_put_integer(json, NULL, labels[i].number);
    if (found > 1)
        json_close_array(json);
}

/* The cells of all labels, each with the comma before it. */
static struct span labels_text(struct table *table, prof_id set)
{
    if (!table->set_texts[set].length) {
        struct json_writer json = {.sink = &table->names.sink, .depth = 1, .needs_comma = true};
        size_t count, start = table->names.bytes.count;
        const prof_label *labels = model_label_set(table->profile, set, &count);
        for (size_t i = 0; i < table->labels.keys.count; i++)
            if (table->is_csv)
                put_csv_label(table, set, table->labels.keys.items[i]);
            else
                put_json_label(table, &json, labels, count, table->labels.keys.items[i]);
        table->set_texts[set] = fragments_cut(&table->names, start);
    }
    return fragment_text(&table->names, table->set_texts[set]);
}

static struct span frame_name(const struct table *table, prof_id frame, char buffer[FRAME_NAME_SIZE])
{
    return model_frame_name(table->profile, &table->profile->frames.items[frame], buffer);
}

static struct span frame_text(struct table *table, prof_id frame)
{
    if (!table->frame_texts[frame].length) {
        char buffer[FRAME_NAME_SIZE];
        struct span name = frame_name(table, frame, buffer);
        size_t start = table->names.bytes.count;
        if (table->is_csv)
            csv_escape_frame(&table->names.sink, name);
        else
            json_put_string(&(struct json_writer){.sink = &table->names.sink}, NULL, name);
        table->frame_texts[frame] = fragments_cut(&table->names, start);
    }
    return fragment_text(&table->names, table->frame_texts[frame]);
}

static void put_stack(struct table *table, prof_id stack)
{
    id_vec *frames = &table->frames;
    char buffer[FRAME_NAME_SIZE];
    if (!stack_get_frames(table->job, &table->profile->stacks, stack, frames))
        return;
    if (!table->is_csv) {
        json_open_array(&table->json, "stack");
        for (size_t i = 0; i < frames->count; i++)
            json_put_literal(&table->json, NULL, frame_text(table, frames->items[i]));
        json_close_array(&table->json);
        return;
    }
    put(table->sink, ",");
    if (!frames->count)
        return;
    struct span root = frame_name(table, frames->items[0], buffer);
    /* With frames after it, not even a root that is a number makes the cell one. */
    put(table->sink, csv_is_formula(root) || span_starts(span_trim(root), "-") ? "\"'" : "\"");
    for (size_t i = 0; i < frames->count; i++) {
        sink_text(table->sink, frame_text(table, frames->items[i]));
        put(table->sink, i + 1 < frames->count ? ";" : "\"");
    }
}

static void put_number(struct table *table, const char *key, bool present, int64_t value, unsigned scale)
{
    char digits[DECIMAL_SIZE];
    struct span text = {digits, present ? text_decimal(digits, value, scale) : 0};
    if (table->is_csv) {
        sink_text(table->sink, text);
        put(table->sink, strcmp(key, "duration") != 0 ? "," : "");
    } else {
        json_put_literal(&table->json, key, present ? text : span_of("null"));
    }
}

static void put_value(struct table *table, const char *key, const struct column *column,
                      struct table_unit unit, int64_t value)
{
    put_number(table, key, column->present, table_value(table->job, table->profile, column, unit, value),
               unit.scale);
}

static void put_text(struct table *table, const char *key, struct span text)
{
    if (table->is_csv) {
        csv_put_text(table->sink, text);
        put(table->sink, ",");
    } else {
        json_put_string(&table->json, key, text);
    }
}

static void put_time(struct table *table, int64_t time)
{
    char text[CELL_TIME_LENGTH];
    if (!time || table->counts_from_boot) {
        put_number(table, "time", time, time, 0);
        return;
    }
    cell_time(text, time);
    put_text(table, "time", (struct span){text, CELL_TIME_LENGTH - table->lacks_zone});
}

static void put_kind(struct table *table, const struct kind *kind)
{
    struct table_unit units[2];
    for (int role = PROF_COUNT; role <= PROF_TOTAL; role++)
        units[role] = table_unit_of(table->profile, &kind->columns[role]);
    struct sample_reader reader = samples_begin(kind);
    for (prof_sample sample; job_ok(table->job) && samples_next(&reader, &sample);) {
        if (!table->is_csv)
            json_open_object(&table->json, NULL);
        put_time(table, sample.time);
        put_text(table, "kind", model_text(table->profile, kind->name));
        put_value(table, "count", &kind->columns[PROF_COUNT], units[PROF_COUNT], sample.values[PROF_COUNT]);
        put_value(table, "total", &kind->columns[PROF_TOTAL], units[PROF_TOTAL], sample.values[PROF_TOTAL]);
        put_number(table, "duration", sample.time, samples_length(&reader), 0);
        sink_text(table->sink, labels_text(table, sample.labels));
        put_stack(table, sample.stack);
        if (table->is_csv)
            put(table->sink, "\n");
        else
            json_close_object(&table->json);
    }
}

static void put_csv_header(struct table *table)
{
    put(table->sink, "time,kind,count,total,duration,");
    for (size_t i = 0; i < table->labels.keys.count; i++)
        put_text(table, NULL, label_column_name(&table->labels, table->labels.keys.items[i]));
    put(table->sink, "stack\n");
}

static prof_status write_table(prof_sink *sink, const prof_profile *profile, bool is_csv)
{
    struct job *job = sink->job;
    struct table table = {
        .job = job,
        .profile = profile,
        .sink = sink,
        .is_csv = is_csv,
        .json = json_writer_on(sink, JSON_COMPACT),
        .counts_from_boot = model_has_clock(profile, CLOCK_FROM_BOOT),
        .lacks_zone = model_has_clock(profile, CLOCK_WITHOUT_ZONE),
        .frame_texts = mem_new(job, profile->frames.count, sizeof *table.frame_texts),
        .set_texts = mem_new(job, profile->label_sets.count, sizeof *table.set_texts),
    };
    if (fragments_open(&table.names, job))
        label_columns_find(&table.labels, job, profile);
    if (is_csv && job_ok(job))
        put_csv_header(&table);
    for (size_t i = 0; i < profile->kinds.count && job_ok(job); i++)
        put_kind(&table, profile->kinds.items[i]);
    fragments_close(&table.names);
    label_columns_free(&table.labels);
    mem_free(table.frame_texts);
    mem_free(table.set_texts);
    vec_free(&table.frames);
    return job_status(job);
}

static prof_status write_csv(prof_sink *sink, const prof_profile *profile, const prof_options *options)
{
    return write_table(sink, profile, true);
}

static prof_status write_jsonl(prof_sink *sink, const prof_profile *profile, const prof_options *options)
{
    return write_table(sink, profile, false);
}

enum { TABLE_HOLDS = PROF_HOLDS_KINDS | PROF_HOLDS_TIMES | PROF_HOLDS_LABELS | PROF_HOLDS_NEGATIVES };

const prof_format format_csv = {
    .size = sizeof(prof_format),
    .name = "csv",
    .description = "a table with a row for each sample or event",
    .suffixes = "csv",
    .holds = TABLE_HOLDS,
    .write = write_csv,
};

const prof_format format_jsonl = {
    .size = sizeof(prof_format),
    .name = "jsonl",
    .description = "JSON Lines, with an object for each sample or event",
    .suffixes = "jsonl,ndjson",
    .holds = TABLE_HOLDS,
    .write = write_jsonl,
};

enum { TABLE_HEAD = 4096 };

static bool starts_a_table(struct span text)
{
    const char *end = memchr(text.text, '\n', MIN(text.length, TABLE_HEAD));
    struct span line = {text.text, end ? (size_t)(end - text.text) : MIN(text.length, TABLE_HEAD)};
    return span_starts(line, "time,kind,count,total,duration,") ||
           (span_starts(line, "type,") && span_has(line, ",startTime")) ||
           (span_starts(line, "{\"time\":") && span_has(line, ",\"kind\":\"")) ||
           (span_starts(line, "{\"type\":\"") && span_has(line, ",\"startTime\":"));
}

/* A cell can hold a thread dump or a stack, for which another format would take the whole table. */
static unsigned probe_table(const uint8_t *head, size_t length, bool whole)
{
    return starts_a_table((struct span){(const char *)head, length}) ? BID_MAGIC : 0;
}

static bool is_our_table(prof_source *source)
{
    return starts_a_table(source_peek(source, TABLE_HEAD));
}

const prof_format format_table = {
    .size = sizeof(prof_format),
    .name = "table",
    .probe = probe_table,
    .replaceable = is_our_table,
    .refusal = "a table of samples or events, which is not read; convert the file that it was made from",
};

/* The OTLP writer: for each resource one scope, with a Profile for each column. The default comes first. */
#include <stdlib.h>

#include "formats/otlp/writer.h"

enum { SCOPE_ATTRIBUTES = 3 };

/* A kind's samples, as OTLP lists them. */
struct listing {
    uint32_t *rows; /* grouped by resource: those of resource r are [first_row[r], first_row[r + 1]) */
    uint32_t *first_row;
    size_t *first_event; /* with times: by row, where its entries start in the three arrays below */
    uint64_t *times;
    int64_t *values[2];
};

struct output_column {
    const struct kind *kind;
    const struct listing *listing;
    prof_column_role role;
    uint64_t rank; /* orders the columns as a pprof would have them */
    Otlp__Profile head;
    Otlp__ValueType type, period_type;
    int32_t attributes[6];
};

struct output {
    struct otlp_writer writer;
    struct job *job;
    const prof_profile *profile;
    struct listing *listings; /* by kind */
    VEC(struct output_column) columns;
    int64_t start, end;
    byte_vec scope, bytes;
};

static void list_events(struct output *output, const struct kind *kind, struct listing *listing)
{
    size_t *first = listing->first_event = mem_new(output->job, kind->rows.count + 2, sizeof *first);
    listing->times = mem_resize(output->job, NULL, kind->times.count, sizeof *listing->times);
    for (int role = PROF_COUNT; role <= PROF_TOTAL; role++)
        listing->values[role] = mem_resize(output->job, NULL, kind->times.count, sizeof(int64_t));
    if (!job_ok(output->job))
        return;
    for (struct times_reader reader = times_begin(&kind->times); times_next(&reader);)
        first[reader.sample.row + 2]++;
    for (size_t row = 0; row < kind->rows.count; row++)
        first[row + 2] += first[row + 1];
    for (struct times_reader reader = times_begin(&kind->times); times_next(&reader);) {
        size_t at = first[reader.sample.row + 1]++;
        int64_t time = reader.sample.time;
        listing->times[at] = (uint64_t)time;
        listing->values[PROF_COUNT][at] = reader.sample.values[PROF_COUNT];
        listing->values[PROF_TOTAL][at] = reader.sample.values[PROF_TOTAL];
        output->start = output->start ? MIN(output->start, time) : time;
        output->end = MAX(output->end, time + (time < INT64_MAX));
    }
}

static void list_rows(struct output *output, const struct kind *kind, struct listing *listing)
{
    const struct encoded_labels *sets = output->writer.label_sets;
    size_t resources = output->writer.tables[TABLE_RESOURCES].entries.count;
    uint32_t *first = listing->first_row = mem_new(output->job, resources + 2, sizeof *first);
    listing->rows = mem_resize(output->job, NULL, kind->rows.count, sizeof *listing->rows);
    if (!job_ok(output->job))
        return;
    for (size_t row = 0; row < kind->rows.count; row++)
        first[sets[kind->rows.items[row].labels].resource + 2]++;
    for (size_t resource = 0; resource < resources; resource++)
        first[resource + 2] += first[resource + 1];
    for (uint32_t row = 0; row < kind->rows.count; row++)
        listing->rows[first[sets[kind->rows.items[row].labels].resource + 1]++] = row;
    if (kind->times.count)
        list_events(output, kind, listing);
}

static int compare_ranks(const void *first, const void *second)
{
    return COMPARE(((const struct output_column *)first)->rank, ((const struct output_column *)second)->rank);
}

/* Sorts the columns as in a pprof, leaves each one's place there in `rank`, and moves the default to the
 * front. */
static void list_columns(struct output *output, struct weight shown)
{
    const prof_profile *profile = output->profile;
    for (size_t i = 0; i < profile->kinds.count; i++) {
        const struct kind *kind = profile->kinds.items[i];
        for (prof_column_role role = PROF_COUNT; role <= PROF_TOTAL; role++) {
            uint64_t rank = (uint64_t)kind->columns[role].position << 32 |
                            (uint64_t)(kind == shown.kind) << 31 | (2 * i + role);
            if (kind->columns[role].present)
                vec_push(output->job, &output->columns,
                         (struct output_column){kind, &output->listings[i], role, rank});
        }
    }
    struct output_column *columns = output->columns.items;
    if (!job_ok(output->job))
        return;
    qsort(columns, output->columns.count, sizeof *columns, compare_ranks);
    for (size_t i = 0; i < output->columns.count; i++) {
        struct output_column column = columns[i];
        column.rank = i;
        size_t place = column.kind == shown.kind && column.role == shown.role ? 0 : i;
        memmove(columns + place + 1, columns + place, (i - place) * sizeof *columns);
        columns[place] = column;
    }
}

static Otlp__ValueType value_type(struct output *output, struct span type, struct span unit)
{
    Otlp__ValueType value_type = OTLP__VALUE_TYPE__INIT;
    value_type.type_strindex = otlp_add_string(&output->writer, type);
    value_type.unit_strindex = otlp_add_string(&output->writer, unit);
    return value_type;
}

static void set_period(struct output *output, struct output_column *column)
{
    const prof_profile *profile = output->profile;
    const struct header *header = &profile->header;
    const struct column *total = &column->kind->columns[PROF_TOTAL];
    struct span type = model_text(profile, header->period_type),
                unit = model_text(profile, header->period_unit);
    column->head.period = header->period;
    if (total->present && (column->kind->period || !total->position)) {
        type = model_text(profile, total->name), unit = model_text(profile, total->unit);
        column->head.period = column->kind->period;
    } else if (!total->present && span_is(model_text(profile, column->kind->name), "cpu") &&
               !span_is(type, "cpu")) {
        /* The count is known for cpu's only by this type. */
        type = span_of("cpu"), unit = span_of("nanoseconds");
        column->head.period = 0;
    }
    column->period_type = value_type(output, type, unit);
    column->head.period_type = &column->period_type;
}

static void add_attribute(struct output *output, struct output_column *column, const char *key,
                          Otlp__Value value)
{
    column->attributes[column->head.n_attribute_indices++] =
        otlp_add_attribute(&output->writer, span_of(key), value, 0);
}

static void describe_column(struct output *output, struct output_column *column, const prof_label *comments)
{
    struct otlp_writer *writer = &output->writer;
    const prof_profile *profile = output->profile;
    const struct header *header = &profile->header;
    const struct column *own = &column->kind->columns[column->role];
    otlp__profile__init(&column->head);
    column->type = value_type(output, model_column_name(profile, own), model_text(profile, own->unit));
    column->head.sample_type = &column->type;
    /* Every timestamp must lie within the Profile's time. */
    bool timed = column->kind->times.count;
    column->head.time_unix_nano = (uint64_t)(timed ? output->start : header->start);
    column->head.duration_nano =
        timed ? (uint64_t)output->end - (uint64_t)output->start : (uint64_t)header->duration;
    set_period(output, column);

    column->head.attribute_indices = column->attributes;
    const struct {
        const char *key;
        prof_label label;
    } notes[] = {{KEY_DROP_FRAMES, {.text = header->drop_frames}},
                 {KEY_KEEP_FRAMES, {.text = header->keep_frames}},
                 {KEY_DOC_URL, {.text = header->doc_url}},
                 {KEY_MIXED_RATES, {.number = column->kind->mixed_rates}},
                 {KEY_SCALE, {.number = own->scale}}};
    for (size_t i = 0; i < COUNT_OF(notes); i++)
        if (notes[i].label.text || notes[i].label.number)
            add_attribute(output, column, notes[i].key, otlp_value(writer, &notes[i].label, 1, false));
    if (model_note_count(profile))
        add_attribute(output, column, KEY_COMMENT,
                      otlp_value(writer, comments, model_note_count(profile), true));
    if (own->scale)
        job_warn(output->job, "OTLP has no fractions, so each value of '%.*s' is multiplied by 10^%u",
                 SPAN_ARGS(model_text(profile, own->name)), own->scale);
}

static void describe_scope(struct output *output, prof_id default_column)
{
    const prof_profile *profile = output->profile;
    size_t count = output->columns.count;
    prof_label *values = mem_new(output->job, MAX(count, model_note_count(profile)), sizeof *values);
    if (!values)
        return;
    Otlp__Scope scope = OTLP__SCOPE__INIT;
    scope.name = binary_of(span_of("libprofformat"));
    scope.version = binary_of(span_of(prof_version()));
    bytes_add_message(output->job, &output->scope, &scope.base);
    for (size_t i = 0; i < count; i++)
        values[i].number = (int64_t)output->columns.items[i].rank;
    otlp_put_key_value(&output->writer, &output->scope, SCOPE_ATTRIBUTES, span_of(KEY_COLUMN_ORDER),
                       otlp_value(&output->writer, values, count, true));
    if (default_column)
        otlp_put_key_value(&output->writer, &output->scope, SCOPE_ATTRIBUTES, span_of(KEY_DEFAULT_COLUMN),
                           otlp_value(&output->writer, &(prof_label){.text = default_column}, 1, false));
    bytes_wrap_field(output->job, &output->scope, GROUP_HEAD, 0);

    for (size_t i = 0; i < model_note_count(profile); i++)
        values[i] = (prof_label){.text = *model_note(profile, i)};
    for (size_t i = 0; i < count; i++)
        describe_column(output, &output->columns.items[i], values);
    mem_free(values);
}

static void put_profile(struct output *output, const struct output_column *column, uint32_t resource)
{
    const struct listing *listing = column->listing;
    size_t start = output->bytes.count;
    bytes_add_message(output->job, &output->bytes, &column->head.base);
    for (size_t i = listing->first_row[resource]; i < listing->first_row[resource + 1] && job_ok(output->job);
         i++) {
        uint32_t index = listing->rows[i];
        struct row row = column->kind->rows.items[index];
        const struct encoded_labels *labels = &output->writer.label_sets[row.labels];
        Otlp__Sample sample = OTLP__SAMPLE__INIT;
        sample.stack_index = otlp_add_stack(&output->writer, row.stack);
        sample.n_attribute_indices = labels->count;
        sample.attribute_indices = output->writer.attributes.items + labels->first;
        sample.link_index = labels->link;
        /* Values are always there, and packed, which no older version's sample can be taken for. */
        sample.n_values = 1;
        sample.values = &row.values[column->role];
        if (listing->times) {
            size_t first = listing->first_event[index];
            sample.n_values = sample.n_timestamps_unix_nano = listing->first_event[index + 1] - first;
            sample.values = listing->values[column->role] + first;
            sample.timestamps_unix_nano = listing->times + first;
        }
        if (sample.n_values)
            bytes_add_message_field(output->job, &output->bytes, PROFILE_SAMPLES, &sample.base);
    }
    bytes_wrap_field(output->job, &output->bytes, GROUP_MEMBER, start);
}

static void write_resource(struct output *output, prof_sink *sink, uint32_t resource)
{
    bool used = false;
    for (size_t i = 0; i < output->profile->kinds.count; i++)
        used |= output->listings[i].first_row[resource] < output->listings[i].first_row[resource + 1];
    if (!used)
        return;
    output->bytes.count = 0;
    bytes_add(output->job, &output->bytes, span_of_bytes(&output->scope));
    for (size_t i = 0; i < output->columns.count; i++)
        put_profile(output, &output->columns.items[i], resource);
    struct span head = otlp_record(&output->writer.tables[TABLE_RESOURCES], resource);
    sink_field_head(sink, DATA_RESOURCE,
                    field_size(GROUP_HEAD, head.length) + field_size(GROUP_MEMBER, output->bytes.count));
    sink_bytes_field(sink, GROUP_HEAD, head);
    sink_bytes_field(sink, GROUP_MEMBER, span_of_bytes(&output->bytes));
}

static void write_data(struct output *output, prof_sink *sink, struct weight shown, bool say_default)
{
    struct job *job = output->job;
    const prof_profile *profile = output->profile;
    const struct records *tables = output->writer.tables;
    for (size_t i = 0; i < profile->kinds.count; i++)
        for (size_t row = 0; row < profile->kinds.items[i]->rows.count && job_ok(job); row++)
            otlp_add_labels(&output->writer, profile->kinds.items[i]->rows.items[row].labels);
    for (size_t i = 0; i < profile->kinds.count && job_ok(job); i++)
        list_rows(output, profile->kinds.items[i], &output->listings[i]);
    list_columns(output, shown);
    if (job_ok(job))
        describe_scope(output, say_default ? weight_column(shown)->name : 0);
    for (uint32_t resource = 0; resource < tables[TABLE_RESOURCES].entries.count && job_ok(job); resource++)
        write_resource(output, sink, resource);

    size_t length = 0;
    for (size_t table = TABLE_MAPPINGS; table <= TABLE_STACKS; table++)
        length += tables[table].bytes.count;
    sink_field_head(sink, DATA_DICTIONARY, length);
    for (size_t table = TABLE_MAPPINGS; table <= TABLE_STACKS; table++)
        sink_text(sink, span_of_bytes(&tables[table].bytes));
}

prof_status otlp_write(prof_sink *sink, const prof_profile *profile, const prof_options *options)
{
    struct job *job = sink->job;
    struct weight shown = weight_to_write(sink, profile);
    struct output output = {
        .job = job,
        .profile = profile,
        .listings = mem_new(job, profile->kinds.count, sizeof *output.listings),
        .start = profile->header.start,
        .end = profile->header.end,
    };
    if (otlp_writer_init(&output.writer, job, profile))
        write_data(&output, sink, shown, weight_needs_naming(profile, options));
    for (size_t i = 0; output.listings && i < profile->kinds.count; i++) {
        struct listing *listing = &output.listings[i];
        void *blocks[] = {listing->rows,  listing->first_row, listing->first_event,
                          listing->times, listing->values[0], listing->values[1]};
        for (size_t n = 0; n < COUNT_OF(blocks); n++)
            mem_free(blocks[n]);
    }
    mem_free(output.listings);
    otlp_writer_free(&output.writer);
    vec_free(&output.columns);
    vec_free(&output.scope);
    vec_free(&output.bytes);
    return job_status(job);
}

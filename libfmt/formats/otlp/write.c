/* The OTLP writer: for each resource one scope, with a Profile for each column. The default comes first. */
#include "formats/common/clock.h"
#include "formats/common/columns.h"
#include "formats/otlp/writer.h"
#include "model/columns.h"

enum { SCOPE_ATTRIBUTES = 3 };

enum { SAMPLE_STACK = 1, SAMPLE_ATTRIBUTES, SAMPLE_LINK, SAMPLE_VALUES, SAMPLE_TIMES };

/* A kind's samples, or its rows if times are not written. Those of resource r start at first[r]. */
struct listing {
    prof_sample *samples;
    int64_t *lengths; /* beside them; NULL if none lasts */
    size_t *first;
    bool timed;
};

struct output_column {
    const struct kind *kind;
    const struct listing *listing;
    prof_column_role role;
    size_t place; /* among the columns, as a pprof would have them */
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
    id_vec notes;
    int64_t start, end; /* the header's, widened to hold every timestamp */
    byte_vec scope, bytes;
};

static void list_samples(struct output *output, const struct kind *kind, struct listing *listing)
{
    const struct encoded_labels *sets = output->writer.label_sets;
    size_t resources = output->writer.tables[TABLE_RESOURCES].entries.count;
    struct kind listed = *kind;
    if (!has_dates(output->profile))
        listed.times = (struct times){0};
    listing->timed = listed.times.count;
    size_t *first = listing->first = mem_new(output->job, resources + 2, sizeof *first);
    listing->samples =
        mem_resize(output->job, NULL, MAX(listed.times.count, kind->rows.count), sizeof(prof_sample));
    if (!job_ok(output->job))
        return;
    prof_sample sample;
    bool any_lasts = false;
    for (struct sample_reader reader = samples_begin(&listed); samples_next(&reader, &sample);) {
        first[sets[sample.labels].resource + 2]++;
        any_lasts |= samples_length(&reader) > 0;
    }
    if (any_lasts)
        listing->lengths = mem_resize(output->job, NULL, listed.times.count, sizeof *listing->lengths);
    for (size_t resource = 0; resource < resources; resource++)
        first[resource + 2] += first[resource + 1];
    for (struct sample_reader reader = samples_begin(&listed); samples_next(&reader, &sample);) {
        size_t place = first[sets[sample.labels].resource + 1]++;
        listing->samples[place] = sample;
        if (listing->lengths)
            listing->lengths[place] = samples_length(&reader);
        if (!listing->timed)
            continue;
        output->start = output->start ? MIN(output->start, sample.time) : sample.time;
        output->end = MAX(output->end, sample.time + (sample.time < INT64_MAX));
    }
}

/* In the order of a pprof, but with the default moved to the front. */
static void list_columns(struct output *output, struct weight shown)
{
    column_list list = {0};
    if (columns_list(output->job, output->profile, shown, &list) &&
        vec_extend(output->job, &output->columns, list.count)) {
        struct output_column *columns = output->columns.items;
        for (size_t i = 0; i < list.count; i++) {
            struct listed_column listed = list.items[i];
            const struct kind *kind = output->profile->kinds.items[listed.kind];
            size_t place = kind == shown.kind && listed.role == shown.role ? 0 : i;
            memmove(columns + place + 1, columns + place, (i - place) * sizeof *columns);
            columns[place] = (struct output_column){kind, &output->listings[listed.kind], listed.role, i};
        }
    }
    vec_free(&list);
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
    struct span name = model_text(profile, column->kind->name);
    bool header_fits = span_equal(name, model_clock_of_period(profile, header->period_type));
    bool as_in_header =
        header_fits && total->unit == header->period_unit && column->kind->period == header->period;
    column->head.period = columns_period(profile);
    if (total->present && !as_in_header && (column->kind->period || !total->position)) {
        type = model_column_name(profile, total), unit = model_text(profile, total->unit);
        column->head.period = column->kind->period;
    } else if (!total->present && span_is(name, "cpu") && !header_fits) {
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
    bool timed = column->listing->timed;
    column->head.time_unix_nano = (uint64_t)(timed ? output->start : has_dates(profile) ? header->start : 0);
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
    if (output->notes.count)
        add_attribute(output, column, KEY_COMMENT, otlp_value(writer, comments, output->notes.count, true));
    if (own->scale)
        job_warn(output->job, "OTLP has no fractions, so each value of '%.*s' is multiplied by 10^%u",
                 SPAN_ARGS(model_text(profile, own->name)), own->scale);
}

/* A Profile's own time is wider than the recording's, and cannot say that a merge lasted longer than its
 * span. */
static void put_exact_time(struct output *output)
{
    const struct header *header = &output->profile->header;
    const prof_label times[] = {
        {.number = header->start}, {.number = header->end}, {.number = header->duration}};
    if (header->start && has_dates(output->profile))
        otlp_put_key_value(&output->writer, &output->scope, SCOPE_ATTRIBUTES, span_of(KEY_EXACT_TIME),
                           otlp_value(&output->writer, times, COUNT_OF(times), true));
}

static void describe_scope(struct output *output, struct span default_column)
{
    size_t count = output->columns.count;
    prof_label *values = mem_new(output->job, MAX(count, output->notes.count), sizeof *values);
    if (!values)
        return;
    Otlp__Scope scope = OTLP__SCOPE__INIT;
    scope.name = binary_of(span_of("libprofformat"));
    scope.version = binary_of(span_of(prof_version()));
    bytes_add_message(output->job, &output->scope, &scope.base);
    for (size_t i = 0; i < count; i++)
        values[i].number = (int64_t)output->columns.items[i].place;
    otlp_put_key_value(&output->writer, &output->scope, SCOPE_ATTRIBUTES, span_of(KEY_COLUMN_ORDER),
                       otlp_value(&output->writer, values, count, true));
    Otlp__Value name = OTLP__VALUE__INIT;
    name.kind_case = OTLP__VALUE__KIND_STRING_VALUE;
    name.string_value = binary_of(default_column);
    if (default_column.length)
        otlp_put_key_value(&output->writer, &output->scope, SCOPE_ATTRIBUTES, span_of(KEY_DEFAULT_COLUMN),
                           name);
    put_exact_time(output);
    bytes_wrap_field(output->job, &output->scope, GROUP_HEAD, 0);

    for (size_t i = 0; i < output->notes.count; i++)
        values[i] = (prof_label){.text = output->notes.items[i]};
    for (size_t i = 0; i < count; i++)
        describe_column(output, &output->columns.items[i], values);
    mem_free(values);
}

/*
 * A Sample has one value, and one timestamp if the kind has times: Pyroscope refuses a longer list. The value
 * is always there, and packed, so that the Sample cannot be taken for one of an older version.
 */
static void put_sample(struct output *output, const struct output_column *column, size_t place)
{
    const prof_sample *sample = &column->listing->samples[place];
    prof_label length = {.number = column->listing->lengths ? column->listing->lengths[place] : 0};
    const struct encoded_labels *labels = &output->writer.label_sets[sample->labels];
    int32_t stack = otlp_add_stack(&output->writer, sample->stack);
    byte_vec *bytes = &output->bytes;
    if (!vec_reserve(output->job, bytes, (labels->count + 8) * (size_t)FIELD_HEAD_SIZE))
        return;
    uint8_t *start = bytes->items + bytes->count;
    uint8_t *out = put_number_field(start + 2, SAMPLE_STACK, (uint64_t)stack);
    if (labels->count || length.number) {
        uint8_t *end = out + 2;
        for (uint32_t i = 0; i < labels->count; i++)
            end = put_varint(end, (uint64_t)output->writer.attributes.items[labels->first + i]);
        if (length.number)
            end = put_varint(end,
                             (uint64_t)otlp_add_attribute(&output->writer, span_of(KEY_LENGTH),
                                                          otlp_value(&output->writer, &length, 1, false), 0));
        out = close_record(out, SAMPLE_ATTRIBUTES, end);
    }
    out = put_number_field(out, SAMPLE_LINK, (uint64_t)labels->link);
    out = close_record(out, SAMPLE_VALUES, put_varint(out + 2, (uint64_t)sample->values[column->role]));
    if (column->listing->timed) {
        out = put_field_head(out, SAMPLE_TIMES, sizeof sample->time);
        for (size_t i = 0; i < sizeof sample->time; i++)
            *out++ = (uint8_t)((uint64_t)sample->time >> 8 * i);
    }
    bytes->count = (size_t)(close_record(start, PROFILE_SAMPLES, out) - bytes->items);
}

static void put_profile(struct output *output, const struct output_column *column, uint32_t resource)
{
    const struct listing *listing = column->listing;
    size_t start = output->bytes.count;
    bytes_add_message(output->job, &output->bytes, &column->head.base);
    for (size_t i = listing->first[resource]; i < listing->first[resource + 1] && job_ok(output->job); i++)
        put_sample(output, column, i);
    bytes_wrap_field(output->job, &output->bytes, GROUP_MEMBER, start);
}

static void write_resource(struct output *output, prof_sink *sink, uint32_t resource)
{
    /* A profile without samples still says what it measures. */
    bool used = !resource && !model_has_samples(output->profile);
    for (size_t i = 0; i < output->profile->kinds.count; i++)
        used |= output->listings[i].first[resource] < output->listings[i].first[resource + 1];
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
        list_samples(output, profile->kinds.items[i], &output->listings[i]);
    list_columns(output, shown);
    if (list_dated_notes(job, profile, &output->notes))
        describe_scope(output, say_default ? model_column_name(profile, weight_column(shown)) : span_of(""));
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
        mem_free(output.listings[i].samples);
        mem_free(output.listings[i].lengths);
        mem_free(output.listings[i].first);
    }
    vec_free(&output.notes);
    mem_free(output.listings);
    otlp_writer_free(&output.writer);
    vec_free(&output.columns);
    vec_free(&output.scope);
    vec_free(&output.bytes);
    return job_status(job);
}

/* The JFR writer: chunks and their events. */
#include "formats/jfr/write/writer.h"

struct cached_fields {
    uint64_t stamp; /* the kind and the chunk for which these hold */
    struct label_fields fields;
};

struct declared_set {
    uint32_t chunk, number;
};

struct recording {
    struct jfr_writer writer;
    prof_sink *sink;
    int64_t start, duration, first_time; /* ticks are nanoseconds from `first_time` */
    int64_t clock_start;                 /* what the header leaves out of `start` */
    byte_vec metadata, events;
    struct cached_fields *by_labels;
    VEC(struct declared_set) declared; /* by set of corrections */
    uint32_t sets_declared;
    prof_id set_in_use;
};

static void describe_kind(struct recording *recording, size_t index)
{
    struct job *job = recording->writer.job;
    const prof_profile *profile = recording->writer.profile;
    const struct kind_plan *plan = &recording->writer.plans.items[index];
    byte_vec *events = &recording->events;
    size_t start = event_begin(job, events, T_KIND);
    add_number(job, events, T_FIRST_SAMPLE + index);
    add_string(job, events, model_text(profile, plan->kind->name));
    add_number(job, events, (uint64_t)plan->period);
    add_number(job, events, plan->kind->times.count > 0);
    add_number(job, events, plan->kind->mixed_rates);
    for (int role = PROF_COUNT; role <= PROF_TOTAL; role++) {
        const struct column *column = &plan->kind->columns[role];
        bool converted = role == PROF_TOTAL && plan->total_factor > 1;
        add_number(job, events, column->present);
        add_string(job, events, model_text(profile, column->name));
        add_string(job, events,
                   converted ? span_of(rules_kind(job_rules(job), span_of(plan->carrier->kind))->unit)
                             : model_text(profile, column->unit));
        add_number(job, events, column->scale);
        add_number(job, events, column->position);
    }
    jfr_event_end(job, events, start);
    if (!plan->carrier->periodic || !plan->period)
        return;
    char period[DECIMAL_SIZE + 3];
    memcpy(period + text_decimal(period, plan->period, 0), " ns", 4);
    start = event_begin(job, events, T_ACTIVE_SETTING);
    add_number(job, events, T_FIRST_SAMPLE + index);
    add_string(job, events, span_of("period"));
    add_string(job, events, span_of(period));
    jfr_event_end(job, events, start);
}

static void begin_chunk(struct recording *recording)
{
    struct jfr_writer *writer = &recording->writer;
    struct job *job = writer->job;
    const prof_profile *profile = writer->profile;
    byte_vec *events = &recording->events;
    events->count = recording->sets_declared = recording->set_in_use = 0;
    pools_begin_chunk(writer);
    size_t start = event_begin(job, events, T_WRITTEN_BY);
    add_string(job, events, span_of(prof_version()));
    add_string(job, events, model_text(profile, profile->header.producer));
    /* Columns with an order need no stated default, and one would make them weigh as a recording's do. */
    const struct column *shown = weight_column(weight_of_input(profile));
    add_string(job, events,
               model_text(profile, shown->position && !profile->header.default_column ? 0 : shown->name));
    add_number(job, events, (uint64_t)recording->clock_start);
    jfr_event_end(job, events, start);
    for (size_t i = 0; i < model_note_count(profile) && writer->chunk == 1; i++) {
        start = event_begin(job, events, T_COMMENT);
        add_string(job, events, model_text(profile, *model_note(profile, i)));
        jfr_event_end(job, events, start);
    }
    for (size_t i = 0; i < writer->plans.count; i++)
        describe_kind(recording, i);
}

static void write_header(struct recording *recording, size_t checkpoint_size)
{
    uint64_t checkpoint = JFR_HEADER_SIZE + recording->metadata.count + recording->events.count;
    uint64_t start_ticks = (uint64_t)recording->start - (uint64_t)recording->first_time;
    const uint64_t fields[] = {checkpoint + checkpoint_size,
                               checkpoint,
                               JFR_HEADER_SIZE,
                               (uint64_t)(recording->start - recording->clock_start),
                               (uint64_t)recording->duration,
                               start_ticks,
                               1000000000};
    /* Version 2.0; finished; integers are varints. */
    uint8_t header[JFR_HEADER_SIZE] = {'F', 'L', 'R', 0, 0, 2, [JFR_HEADER_SIZE - 1] = 1};
    for (size_t i = 0; i < 8 * COUNT_OF(fields); i++)
        header[8 + i] = (uint8_t)(fields[i / 8] >> (56 - 8 * (i % 8)));
    sink_write(recording->sink, header, sizeof header);
}

static void end_chunk(struct recording *recording)
{
    const struct pool_buffer *pools = recording->writer.pools;
    /* After its size: its type, start, duration, delta, mask and number of pools. The JDK refuses empty ones.
     */
    uint8_t head[PADDED_SIZE + 6] = {[PADDED_SIZE] = JFR_CHECKPOINT_EVENT},
                               pool_heads[POOL_COUNT][1 + PADDED_SIZE];
    size_t size = sizeof head;
    for (size_t i = 0; i < POOL_COUNT; i++) {
        pool_heads[i][0] = (uint8_t)(FIRST_POOL + i);
        put_padded(pool_heads[i] + 1, pools[i].count);
        head[sizeof head - 1] += pools[i].count > 0;
        size += pools[i].count ? sizeof pool_heads[i] + pools[i].bytes.count : 0;
    }
    put_padded(head, size);
    job_join(recording->writer.job, &recording->writer.text->job);
    write_header(recording, size);
    sink_text(recording->sink, span_of_bytes(&recording->metadata));
    sink_text(recording->sink, span_of_bytes(&recording->events));
    sink_write(recording->sink, head, sizeof head);
    for (size_t i = 0; i < POOL_COUNT; i++) {
        sink_write(recording->sink, pool_heads[i], pools[i].count ? sizeof pool_heads[i] : 0);
        sink_text(recording->sink, span_of_bytes(&pools[i].bytes));
    }
}

static uint32_t declare_set(struct recording *recording, prof_id set)
{
    struct job *job = recording->writer.job;
    const prof_profile *text = recording->writer.text;
    byte_vec *events = &recording->events;
    if (!set || !vec_extend(job, &recording->declared, set + 1))
        return 0;
    struct declared_set *declared = &recording->declared.items[set];
    if (declared->chunk == recording->writer.chunk)
        return declared->number;
    *declared = (struct declared_set){recording->writer.chunk, ++recording->sets_declared};
    size_t count;
    for (const prof_label *label = model_label_set(text, set, &count); count; count--, label++) {
        size_t start = event_begin(job, events, T_OWN_LABEL);
        add_number(job, events, declared->number);
        add_string(job, events, model_text(text, label->key));
        add_string(job, events, model_text(text, label->text));
        add_number(job, events, (uint64_t)label->number);
        add_string(job, events, model_text(text, label->unit));
        add_number(job, events, label->origin);
        jfr_event_end(job, events, start);
    }
    return declared->number;
}

/* For events whose size fits in one byte. */
static void add_small_event(struct recording *recording, uint64_t type, const uint64_t *values, size_t count)
{
    byte_vec *events = &recording->events;
    if (!vec_reserve(recording->writer.job, events, (MOST_FIELDS + 2) * JFR_VARINT_SIZE))
        return;
    uint8_t *start = events->items + events->count, *out = put_jfr_varint(start + 1, type);
    for (size_t i = 0; i < count; i++)
        out = put_jfr_varint(out, values[i]);
    *start = (uint8_t)(out - start);
    events->count += *start;
}

static void make_room(struct recording *recording)
{
    if (recording->events.count + recording->writer.pools[T_STACK_TRACE - FIRST_POOL].bytes.count >
        OWN_CHUNK_SIZE) {
        end_chunk(recording);
        begin_chunk(recording);
    }
}

/* Whether the reader would make other values than these of the event's fields. */
static bool needs_values(const struct kind_plan *plan, const int64_t values[2], int64_t length)
{
    int64_t count = values[PROF_COUNT];
    __int128 total = plan->has[F_TOTAL] ? values[PROF_TOTAL]
                                        : (__int128)count * (plan->carrier->periodic ? plan->period : 1);
    bool is_batch = plan->carrier->periodic && count > 1;
    return (!count && plan->carrier->label) ||
           (plan->kind->columns[PROF_TOTAL].present && total != values[PROF_TOTAL]) ||
           (plan->kind->times.count && length != (plan->lasts || is_batch ? total : 0));
}

static void add_event(struct recording *recording, size_t index, const prof_sample *sample, int64_t length)
{
    struct jfr_writer *writer = &recording->writer;
    const struct kind_plan *plan = &writer->plans.items[index];
    make_room(recording);
    struct cached_fields *cached = &recording->by_labels[sample->labels];
    uint64_t stamp = (uint64_t)index << 32 | writer->chunk;
    if (cached->stamp != stamp)
        *cached = (struct cached_fields){stamp, fields_of_labels(writer, plan, sample->labels)};
    uint64_t ticks =
        (uint64_t)(sample->time ? sample->time : recording->start) - (uint64_t)recording->first_time;
    if (cached->fields.corrections != recording->set_in_use) {
        recording->set_in_use = cached->fields.corrections;
        add_small_event(recording, T_USE_LABELS,
                        (uint64_t[]){0, declare_set(recording, recording->set_in_use)}, 2);
    }
    if (needs_values(plan, sample->values, length))
        add_small_event(recording, T_VALUES,
                        (uint64_t[]){0, (uint64_t)sample->values[PROF_COUNT],
                                     (uint64_t)sample->values[PROF_TOTAL], (uint64_t)length},
                        4);
    const uint64_t by_role[FIELD_ROLES] = {[F_TIME] = ticks,
                                           [F_THREAD] = cached->fields.thread,
                                           [F_STACK] = pools_stack(writer, sample->stack),
                                           [F_STATE] = cached->fields.state,
                                           [F_CLASS] = cached->fields.class_of,
                                           [F_COUNT] = (uint64_t)sample->values[PROF_COUNT],
                                           [F_TOTAL] = (uint64_t)sample->values[PROF_TOTAL]};
    uint64_t values[MOST_FIELDS];
    for (size_t i = 0; i < plan->field_count; i++)
        values[i] = by_role[plan->roles[i]];
    add_small_event(recording, T_FIRST_SAMPLE + index, values, plan->field_count);
}

/* A stock event stands for one sample, so a sum is shared out among as many, down to the last unit. */
static void add_sample(struct recording *recording, size_t index, prof_sample sample, int64_t length)
{
    const struct kind_plan *plan = &recording->writer.plans.items[index];
    int64_t count = sample.values[PROF_COUNT], total = sample.values[PROF_TOTAL] *= plan->total_factor;
    /* The part of a wait that a time window leaves may have a total and no count. */
    if (!plan->carrier->label || (!count && total)) {
        add_event(recording, index, &sample, length);
        return;
    }
    while (count > 0 && job_ok(recording->writer.job)) {
        sample.values[PROF_COUNT] = plan->has[F_COUNT] ? MIN(count, INT32_MAX) : 1;
        sample.values[PROF_TOTAL] = (int64_t)((__int128)total * sample.values[PROF_COUNT] / count);
        add_event(recording, index, &sample, length);
        count -= sample.values[PROF_COUNT];
        total -= sample.values[PROF_TOTAL];
    }
}

static void add_track(struct recording *recording, const struct track *track)
{
    struct job *job = recording->writer.job;
    const prof_profile *profile = recording->writer.profile;
    byte_vec *events = &recording->events;
    for (size_t i = 0; i < track->points.count && job_ok(job); i++) {
        const struct track_point *point = &track->points.items[i];
        make_room(recording);
        size_t start = jfr_event_begin(job, events, T_POINT);
        add_number(job, events, (uint64_t)point->time - (uint64_t)recording->first_time);
        add_string(job, events, model_text(profile, track->name));
        add_string(job, events, model_text(profile, track->source));
        add_number(job, events, (uint64_t)point->length);
        add_number(job, events, (uint64_t)point->value);
        add_string(job, events, model_text(profile, point->cause));
        jfr_event_end(job, events, start);
    }
}

static void set_clock(struct recording *recording)
{
    const struct jfr_writer *writer = &recording->writer;
    const struct header *header = &writer->profile->header;
    int64_t first = INT64_MAX, last = 0;
    for (size_t i = 0; i < writer->plans.count; i++) {
        for (struct times_reader reader = times_begin(&writer->plans.items[i].kind->times);
             times_next(&reader);) {
            first = MIN(first, reader.sample.time);
            last = MAX(last, reader.sample.time);
        }
    }
    recording->start = MAX(header->start || first == INT64_MAX ? header->start : first, 0);
    recording->first_time = MIN(first, recording->start);
    int64_t end = header->start ? header->end : last;
    recording->duration = end > recording->start ? end - recording->start : MAX(header->duration, 0);
    recording->duration = MIN(recording->duration, INT64_MAX - recording->start);
    /* The time since a machine started is no date. A start of 0 says that the date is not known. */
    recording->clock_start = model_has_clock(writer->profile, CLOCK_FROM_BOOT) ? recording->start : 0;
}

static void free_recording(struct recording *recording)
{
    struct jfr_writer *writer = &recording->writer;
    for (size_t i = 0; i < POOL_COUNT; i++) {
        vec_free(&writer->pools[i].bytes);
        vec_free(&writer->pools[i].written);
    }
    prof_profile_free(writer->text);
    table_free(&writer->threads);
    table_free(&writer->thread_keys);
    table_free(&writer->states);
    void *blocks[] = {writer->plans.items,       writer->frames,          writer->stack.items,
                      writer->name.items,        writer->labels.items,    recording->by_labels,
                      recording->metadata.items, recording->events.items, recording->declared.items};
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        mem_free(blocks[i]);
}

prof_status jfr_write(prof_sink *sink, const prof_profile *profile, const prof_options *options)
{
    struct job *job = sink->job;
    struct intake with_removals = {.label_origins = ALL_LABEL_ORIGINS | 1u << LABEL_REMOVED};
    struct recording recording = {
        .writer = {.job = job, .profile = profile, .text = model_new(job, with_removals)},
        .sink = sink,
        .by_labels = mem_new(job, profile->label_sets.count, sizeof *recording.by_labels),
    };
    struct jfr_writer *writer = &recording.writer;
    if (model_may_spell_out(job, profile, SIZE_MAX) && plan_kinds(writer) && pools_init(writer)) {
        set_clock(&recording);
        schema_add_metadata(writer, &recording.metadata);
        begin_chunk(&recording);
        for (size_t i = 0; i < writer->plans.count; i++) {
            struct sample_reader reader = samples_begin(writer->plans.items[i].kind);
            for (prof_sample sample; job_ok(job) && samples_next(&reader, &sample);)
                add_sample(&recording, i, sample, samples_length(&reader));
        }
        for (size_t i = 0; i < profile->tracks.count; i++)
            add_track(&recording, &profile->tracks.items[i]);
        end_chunk(&recording);
    }
    free_recording(&recording);
    return job_status(job);
}

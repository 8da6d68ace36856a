/* A kind's rows and times. */
#include "model/model.h"

enum { ROW_KEY = offsetof(struct row, values) };

uint32_t model_row(prof_profile *profile, struct kind *kind, prof_id stack, prof_id labels)
{
    struct row row = {.stack = stack, .labels = labels};
    return table_intern(&profile->job, &kind->rows, &row, ROW_KEY);
}

void model_rows(prof_profile *profile, struct row_request *requests, size_t count)
{
    for (struct row_request *request = requests; request < requests + count; request++) {
        request->row = hash_key(&(struct row){.stack = request->stack, .labels = request->labels}, ROW_KEY,
                                profile->job.seed);
        index_prefetch(&request->kind->rows.index, request->row);
    }
    for (struct row_request *request = requests; request < requests + count; request++)
        if (request->kind->rows.count)
            prefetch_item(&request->kind->rows.items[index_guess(&request->kind->rows.index, request->row)],
                          sizeof(struct row));
    for (struct row_request *request = requests; request < requests + count; request++) {
        struct kind *kind = request->kind;
        struct row row = {.stack = request->stack, .labels = request->labels};
        request->row = vec_reserve(&profile->job, &kind->rows, 1)
                           ? table_intern_hashed(&profile->job, &kind->rows.index, &kind->rows.count,
                                                 TABLE_PROBE(&kind->rows, &row, ROW_KEY), request->row)
                           : NO_ID;
    }
}

static bool fail_overflow(prof_profile *profile, const struct column *column)
{
    return job_fail(&profile->job, PROF_ERR_OVERFLOW, "the sum of '%.*s' does not fit in 64 bits",
                    SPAN_ARGS(model_text(profile, column->name)));
}

ALWAYS_INLINE bool add_to_column(prof_profile *profile, struct column *column, int64_t *in_row, int64_t value)
{
    int64_t magnitude;
    if (!column->present)
        return true;
    if (value == INT64_MIN ||
        __builtin_add_overflow(column->magnitude, value < 0 ? -value : value, &magnitude))
        return fail_overflow(profile, column);
    column->magnitude = magnitude;
    column->sum += value;
    *in_row += value;
    return true;
}

bool model_add_values(prof_profile *profile, struct kind *kind, uint32_t row, int64_t count, int64_t total)
{
    if (row == NO_ID)
        return false;
    int64_t *values = kind->rows.items[row].values;
    return add_to_column(profile, &kind->columns[PROF_COUNT], &values[PROF_COUNT], count) &&
           add_to_column(profile, &kind->columns[PROF_TOTAL], &values[PROF_TOTAL], total);
}

bool model_add_time(prof_profile *profile, struct kind *kind, uint32_t row, int64_t time, int64_t count,
                    int64_t total, int64_t length)
{
    struct timed_sample sample = {
        row,
        time,
        {kind->columns[PROF_COUNT].present ? count : 0, kind->columns[PROF_TOTAL].present ? total : 0},
        length};
    if (time && (profile->intake.holds & PROF_HOLDS_TIMES))
        return times_add(&profile->job, &kind->times, sample);
    kind->untimed = true;
    times_free(&kind->times);
    return true;
}

bool model_add_span(prof_profile *profile, struct kind *kind, prof_sample sample, int64_t length)
{
    uint32_t row = model_row(profile, kind, sample.stack, sample.labels);
    return model_add_to_row(
        profile, kind, (struct timed_sample){row, sample.time, {sample.values[0], sample.values[1]}, length});
}

bool model_add(prof_profile *profile, struct kind *kind, prof_sample sample)
{
    return model_add_span(profile, kind, sample, 0);
}

/* The part of a value that falls before `elapsed`. Rounding up gives a count of 1 to the sample's start. */
static int64_t share_before(int64_t value, __int128 elapsed, int64_t length)
{
    int64_t size = (int64_t)(((value < 0 ? -(__int128)value : value) * elapsed + length - 1) / length);
    return value < 0 ? -size : size;
}

/* Each part is the difference of two running shares, so the parts of windows that tile add up exactly. */
bool sample_cut(struct timed_sample *sample, struct time_window window)
{
    if (sample->length <= 0)
        return sample->time >= window.first && sample->time <= window.last;
    __int128 from = MAX((__int128)window.first - sample->time, 0),
             to = MIN((__int128)window.last - sample->time, sample->length);
    if (from >= to)
        return false;
    for (int role = PROF_COUNT; role <= PROF_TOTAL; role++)
        sample->values[role] = share_before(sample->values[role], to, sample->length) -
                               share_before(sample->values[role], from, sample->length);
    sample->time += (int64_t)from;
    sample->length = (int64_t)(to - from);
    return true;
}

void model_add_later(prof_profile *profile, struct sample_batch *batch, struct kind *kind, prof_sample sample)
{
    batch->requests[batch->count] = (struct row_request){kind, sample.stack, sample.labels};
    batch->samples[batch->count++] =
        (struct timed_sample){0, sample.time, {sample.values[0], sample.values[1]}};
    if (batch->count == COUNT_OF(batch->requests))
        model_add_waiting(profile, batch);
}

void model_add_waiting(prof_profile *profile, struct sample_batch *batch)
{
    model_rows(profile, batch->requests, batch->count);
    for (size_t i = 0; i < batch->count; i++) {
        batch->samples[i].row = batch->requests[i].row;
        model_add_to_row(profile, batch->requests[i].kind, batch->samples[i]);
    }
    batch->count = 0;
}

bool model_multiply(prof_profile *profile, struct kind *kind, prof_column_role role, int64_t factor)
{
    struct column *column = &kind->columns[role];
    int64_t magnitude;
    if (factor == 1)
        return true;
    if (__builtin_mul_overflow(column->magnitude, factor, &magnitude))
        return fail_overflow(profile, column);
    column->magnitude = magnitude < 0 ? -magnitude : magnitude;
    column->sum *= factor;
    for (size_t i = 0; i < kind->rows.count; i++)
        kind->rows.items[i].values[role] *= factor;
    struct times old = kind->times;
    kind->times = (struct times){0};
    for (struct times_reader reader = times_begin(&old); times_next(&reader);) {
        struct timed_sample sample = reader.sample;
        sample.values[role] *= factor;
        times_add(&profile->job, &kind->times, sample);
    }
    times_free(&old);
    return job_ok(&profile->job);
}

void model_drop_column(prof_profile *profile, struct kind *kind, prof_column_role role)
{
    model_multiply(profile, kind, role, 0);
    kind->columns[role] = (struct column){0};
    kind->period = 0;
}

bool model_edit_samples(prof_profile *profile, struct kind *kind, sample_edit_fn *edit, void *user)
{
    struct kind old = *kind;
    memset(&kind->rows, 0, sizeof kind->rows);
    kind->times = (struct times){0};
    for (int role = PROF_COUNT; role <= PROF_TOTAL; role++)
        kind->columns[role].sum = kind->columns[role].magnitude = 0;
    struct sample_reader reader = samples_begin(&old);
    for (prof_sample sample; job_ok(&profile->job) && samples_next(&reader, &sample);)
        if (edit(profile, &sample, user))
            model_add_span(profile, kind, sample, samples_length(&reader));
    table_free(&old.rows);
    times_free(&old.times);
    return job_ok(&profile->job);
}

bool model_has_samples(const prof_profile *profile)
{
    for (size_t i = 0; i < profile->kinds.count; i++)
        if (profile->kinds.items[i]->rows.count)
            return true;
    return false;
}

bool samples_next(struct sample_reader *reader, prof_sample *sample)
{
    const struct kind *kind = reader->kind;
    if (kind->times.count ? !times_next(&reader->times) : reader->next_row == kind->rows.count)
        return false;
    const struct row *row =
        &kind->rows.items[kind->times.count ? reader->times.sample.row : reader->next_row++];
    const int64_t *values = kind->times.count ? reader->times.sample.values : row->values;
    *sample = (prof_sample){row->stack, row->labels, {values[0], values[1]}, reader->times.sample.time};
    return true;
}

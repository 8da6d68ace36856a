/* A file does not say what it measures, so its profiles are sorted into kinds by their units. */
#include "formats/speedscope/speedscope.h"
#include "model/stack_map.h"
#include "model/units.h"

struct reader {
    prof_profile *profile;
    struct job *job;
    struct speedscope_file file;
    id_vec stacks; /* by the file's: the model's, plus 1 */
    struct sample_batch batch;
    struct named_column columns[UNIT_SIZE + 1]; /* by dimension */
};

static void translate_stacks(struct reader *reader)
{
    struct speedscope_file *file = &reader->file;
    index_free(&file->stacks.index);
    index_free(&file->rows.index);
    if (!vec_extend(reader->job, &reader->stacks, file->stacks.nodes.count))
        return;
    for (size_t i = 0; i < file->frames.count; i++)
        file->frames.items[i]++;
    stack_map_all(&(struct stack_map){reader->job, &file->stacks, &reader->profile->stacks,
                                      file->frames.items, reader->stacks.items});
    stacks_free(&file->stacks);
}

static bool is_our_own(const struct reader *reader)
{
    return span_starts(model_text(reader->profile, reader->file.exporter), SPEEDSCOPE_EXPORTER) &&
           reader->file.name;
}

/* The kind is NULL on failure. */
static const struct named_column *column_for(struct reader *reader, enum dimension dimension)
{
    static const char *const names[] = {
        [UNIT_OTHER] = "samples", [UNIT_TIME] = "time", [UNIT_SIZE] = "space"};
    static const char *const units[] = {
        [UNIT_OTHER] = "count", [UNIT_TIME] = "nanoseconds", [UNIT_SIZE] = "bytes"};
    struct named_column *column = &reader->columns[dimension];
    if (!column->kind) {
        column->name =
            is_our_own(reader) ? reader->file.name : model_cstring(reader->profile, names[dimension]);
        column->unit = model_cstring(reader->profile, units[dimension]);
        model_group_columns(reader->profile, column, 1);
    }
    return column;
}

static int64_t step_of(unsigned scale)
{
    int64_t step = SECOND;
    while (scale--)
        step /= 10;
    return step;
}

/* Times are rounded to nanoseconds. Other weights get as many decimals as they need. */
static void add_row(struct reader *reader, const struct speedscope_row *row, struct unit unit, prof_id labels)
{
    const struct named_column *target = column_for(reader, unit.dimension);
    if (!job_ok(reader->job))
        return;
    struct column *column = &target->kind->columns[target->role];
    billionths weight;
    bool overflow = __builtin_mul_overflow(row->weight, unit.size, &weight) || weight / SECOND > INT64_MAX;
    for (; !overflow && unit.dimension != UNIT_TIME && weight % step_of(column->scale); column->scale++) {
        model_add_waiting(reader->profile, &reader->batch);
        model_multiply(reader->profile, target->kind, target->role, 10);
    }
    int64_t step = step_of(column->scale);
    if (overflow || (weight = (weight + step / 2) / step) > INT64_MAX) {
        job_fail(reader->job, PROF_ERR_OVERFLOW, "the sum of the weights does not fit in 64 bits");
        return;
    }
    prof_sample sample = {.stack = reader->stacks.items[row->stack] - 1, .labels = labels};
    sample.values[target->role] = (int64_t)weight;
    model_add_later(reader->profile, &reader->batch, target->kind, sample);
}

static void add_part(struct reader *reader, const struct speedscope_part *part, bool active)
{
    prof_profile *profile = reader->profile;
    struct unit unit = unit_parse(model_text(profile, part->unit));
    prof_label thread =
        model_text_label(profile, LABEL_THREAD, model_text(profile, part->name), PROF_LABEL_RECORDED);
    prof_id labels = part->name && part->name != reader->file.name ? model_labels(profile, &thread, 1) : 0;
    for (size_t i = 0; i < part->rows && job_ok(reader->job); i++)
        add_row(reader, &reader->file.rows.items[part->first_row + i], unit, labels);
    model_add_waiting(profile, &reader->batch);
    if (part->rows && (active || !profile->header.default_column))
        profile->header.default_column = reader->columns[unit.dimension].name;
}

prof_status speedscope_read(prof_source *source, prof_profile *profile, const prof_options *options)
{
    struct reader reader = {.profile = profile, .job = source->job};
    struct speedscope_file *file = &reader.file;
    speedscope_parse(source, profile, file);
    if (job_ok(reader.job))
        translate_stacks(&reader);
    for (size_t i = 0; i < file->parts.count && job_ok(reader.job); i++)
        add_part(&reader, &file->parts.items[i], (int64_t)i == file->active_part);
    profile->header.producer = file->exporter;
    vec_free(&reader.stacks);
    vec_free(&file->frames);
    stacks_free(&file->stacks);
    vec_free(&file->parts);
    table_free(&file->rows);
    return job_status(reader.job);
}

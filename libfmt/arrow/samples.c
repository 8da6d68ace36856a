/* The tables of a profile's samples and of its stacks. */
#include <math.h>

#include "arrow/table.h"
#include "formats/table/columns.h"
#include "model/check.h"

/* Each frame's name is looked up once. */
struct frame_codes {
    const prof_profile *profile;
    struct arrow_column *column;
    uint32_t *codes; /* by frame: the code plus 1, or 0 */
};

static uint32_t frame_code(struct job *job, struct frame_codes *names, prof_id frame)
{
    if (!names->codes[frame]) {
        char buffer[FRAME_NAME_SIZE];
        struct span name = model_frame_name(names->profile, &names->profile->frames.items[frame], buffer);
        names->codes[frame] = 1 + column_code(job, names->column, name);
    }
    return names->codes[frame] - 1;
}

static struct full_column add_fixed_column(struct job *job, prof_table *table, enum arrow_type type,
                                           const char *name, const char *unit)
{
    return table_add_full_column(job, table, type, span_of(name), span_of(unit));
}

struct samples {
    struct job *job;
    const prof_profile *profile;
    prof_table *table;
    struct full_column time, kind, weights[2], duration, leaf, stack;
    prof_id *sets; /* by row of the table */
};

/* Weights stay exact integers, unless an input gave fractions of a nanosecond, a byte or a sample. */
static enum arrow_type type_of_weights(const prof_profile *profile, prof_column_role role)
{
    for (size_t i = 0; i < profile->kinds.count; i++)
        if (table_unit_of(profile, &profile->kinds.items[i]->columns[role]).scale)
            return ARROW_REAL;
    return ARROW_INTEGER;
}

static bool add_fixed_columns(struct samples *samples)
{
    struct job *job = samples->job;
    const prof_profile *profile = samples->profile;
    prof_table *table = samples->table;
    bool counts_from_boot = model_has_clock(profile, CLOCK_FROM_BOOT);
    enum arrow_type clock = model_has_clock(profile, CLOCK_WITHOUT_ZONE) ? ARROW_LOCAL_TIME : ARROW_TIME;
    samples->time = counts_from_boot ? add_fixed_column(job, table, ARROW_INTEGER, "time", "nanoseconds")
                                     : add_fixed_column(job, table, clock, "time", "");
    samples->kind = add_fixed_column(job, table, ARROW_NAME, "kind", "");
    for (int role = PROF_COUNT; role <= PROF_TOTAL; role++)
        samples->weights[role] = add_fixed_column(job, table, type_of_weights(profile, role),
                                                  role == PROF_COUNT ? "count" : "total", "");
    samples->duration = add_fixed_column(job, table, ARROW_INTEGER, "duration", "nanoseconds");
    samples->leaf = add_fixed_column(job, table, ARROW_NAME, "leaf", "");
    samples->stack = add_fixed_column(job, table, ARROW_ID, "stack", "");
    return job_ok(job);
}

/* Fills the rows from `row` on, and returns the row after them. */
static size_t fill_kind(struct samples *samples, const struct kind *kind, size_t row)
{
    struct job *job = samples->job;
    const prof_profile *profile = samples->profile;
    uint32_t code = column_code(job, samples->kind.column, model_text(profile, kind->name));
    struct table_unit units[2];
    double divisors[2];
    for (int role = PROF_COUNT; role <= PROF_TOTAL; role++) {
        units[role] = table_unit_of(profile, &kind->columns[role]);
        divisors[role] = pow(10, units[role].scale);
    }
    struct sample_reader reader = samples_begin(kind);
    for (prof_sample sample; table_goes_on(job, row, samples->table->rows) && samples_next(&reader, &sample);
         row++) {
        samples->time.integers[row] = sample.time;
        samples->duration.integers[row] = samples_length(&reader);
        samples->kind.ids[row] = code;
        samples->stack.ids[row] = sample.stack;
        samples->sets[row] = sample.labels;
        if (!sample.time) {
            column_set_null(job, samples->time.column, row);
            column_set_null(job, samples->duration.column, row);
        }
        for (int role = PROF_COUNT; role <= PROF_TOTAL; role++) {
            struct full_column weights = samples->weights[role];
            int64_t value = table_value(job, profile, &kind->columns[role], units[role], sample.values[role]);
            if (weights.column->type == ARROW_REAL)
                weights.reals[row] = (double)value / divisors[role];
            else
                weights.integers[row] = value;
            if (!kind->columns[role].present)
                column_set_null(job, weights.column, row);
        }
    }
    return row;
}

static void fill_leaves(struct samples *samples)
{
    struct job *job = samples->job;
    const prof_profile *profile = samples->profile;
    struct frame_codes names = {profile, samples->leaf.column,
                                mem_new(job, profile->frames.count, sizeof *names.codes)};
    /* By stack: the code plus 1, or 0. This is far smaller than the stacks, so it stays in the cache. */
    uint32_t *codes = mem_new(job, profile->stacks.nodes.count, sizeof *codes);
    for (size_t row = 0; job_ok(job) && row < samples->table->rows; row++) {
        prof_id stack = samples->stack.ids[row];
        if (!codes[stack] && stack >= STACK_ROOTS) {
            size_t length;
            const prof_id *run = stack_run(&profile->stacks, stack, &length);
            codes[stack] = 1 + frame_code(job, &names, run[length - 1]);
        }
        samples->leaf.ids[row] = codes[stack] ? codes[stack] - 1 : 0;
        if (!codes[stack])
            column_set_null(job, samples->leaf.column, row);
    }
    mem_free(codes);
    mem_free(names.codes);
}

/* What each label set has for one key. */
struct label_cell {
    int64_t value; /* a number, or a text's code */
    bool present;
};

/* Fills the cells with numbers, and returns whether those are all that the key has. */
static bool find_numbers(const struct label_columns *labels, prof_id key, struct label_cell *cells)
{
    bool all_numbers = true;
    for (prof_id set = 0; set < labels->profile->label_sets.count; set++) {
        size_t count;
        const prof_label *label = model_label_set(labels->profile, set, &count);
        cells[set] = (struct label_cell){0};
        for (; labels->used[set] && count; count--, label++) {
            if (label->key != key)
                continue;
            all_numbers &= !label->text && !cells[set].present;
            cells[set] = (struct label_cell){label->number, true};
        }
    }
    return all_numbers;
}

static void add_label(struct samples *samples, struct label_columns *labels, prof_id key,
                      struct label_cell *cells)
{
    struct job *job = samples->job;
    bool all_numbers = find_numbers(labels, key, cells);
    struct full_column label =
        table_add_full_column(job, samples->table, all_numbers ? ARROW_INTEGER : ARROW_NAME,
                              label_column_name(labels, key), span_of(""));
    for (prof_id set = 0; job_ok(job) && !all_numbers && set < samples->profile->label_sets.count; set++)
        if (cells[set].present)
            cells[set].value = column_code(job, label.column, label_column_text(labels, set, key));
    for (size_t row = 0; row < samples->table->rows && table_goes_on(job, row, samples->table->rows); row++) {
        struct label_cell cell = cells[samples->sets[row]];
        if (all_numbers)
            label.integers[row] = cell.value;
        else
            label.ids[row] = (uint32_t)cell.value;
        if (!cell.present)
            column_set_null(job, label.column, row);
    }
}

static void add_labels(struct samples *samples)
{
    struct job *job = samples->job;
    struct label_columns labels;
    label_columns_find(&labels, job, samples->profile);
    struct label_cell *cells = mem_new(job, samples->profile->label_sets.count, sizeof *cells);
    for (size_t i = 0; job_ok(job) && i < labels.keys.count; i++)
        if (!span_is(model_text(samples->profile, labels.keys.items[i]), LABEL_IDLE))
            add_label(samples, &labels, labels.keys.items[i], cells);
    mem_free(cells);
    label_columns_free(&labels);
}

prof_status prof_table_of_samples(const prof_profile *profile, prof_table **result, prof_error *error)
{
    struct job job;
    job_init_for(&job, profile, NULL);
    struct samples samples = {&job, profile, table_new(&job)};
    for (size_t i = 0; samples.table && i < profile->kinds.count; i++) {
        const struct kind *kind = profile->kinds.items[i];
        samples.table->rows += kind->times.count ? kind->times.count : kind->rows.count;
    }
    if (samples.table && add_fixed_columns(&samples))
        samples.sets = mem_new(&job, samples.table->rows, sizeof *samples.sets);
    if (samples.sets) {
        for (size_t i = 0, row = 0; i < profile->kinds.count; i++)
            row = fill_kind(&samples, profile->kinds.items[i], row);
        fill_leaves(&samples);
        add_labels(&samples);
    }
    mem_free(samples.sets);
    return table_finish(&job, samples.table, result, error);
}

static void fill_stacks(struct job *job, const prof_profile *profile, const uint8_t *used, size_t depths,
                        prof_table *table)
{
    const struct stacks *stacks = &profile->stacks;
    struct full_column ids = add_fixed_column(job, table, ARROW_ID, "stack", "");
    struct arrow_column *lists = table_add_column(job, table, ARROW_NAMES, span_of("frames"), span_of(""));
    uint8_t *truncated = add_fixed_column(job, table, ARROW_BOOLEAN, "truncated", "").values;
    if (!job_ok(job) || !vec_reserve(job, &lists->child->values, depths * sizeof(uint32_t)))
        return;
    struct frame_codes names = {profile, lists->child,
                                mem_new(job, profile->frames.count, sizeof *names.codes)};
    size_t row = 0;
    for (prof_id stack = 0; stack < stacks->nodes.count && table_goes_on(job, stack, stacks->nodes.count);
         stack++) {
        if (!used[stack])
            continue;
        size_t depth = stack_depth(stacks, stack);
        uint32_t *frames = column_add_rows(job, lists->child, depth);
        stack_copy_frames(stacks, stack, frames);
        for (size_t i = 0; i < depth; i++)
            frames[i] = frame_code(job, &names, frames[i]);
        column_end_list(job, lists);
        ids.ids[row] = stack;
        truncated[row++] = stack_is_truncated(stacks, stack);
    }
    mem_free(names.codes);
}

prof_status prof_table_of_stacks(const prof_profile *profile, prof_table **result, prof_error *error)
{
    struct job job;
    job_init_for(&job, profile, NULL);
    prof_table *table = table_new(&job);
    uint8_t *used = table ? mem_new(&job, profile->stacks.nodes.count, 1) : NULL;
    size_t depths = 0;
    for (size_t k = 0; used && k < profile->kinds.count; k++) {
        for (size_t i = 0; i < profile->kinds.items[k]->rows.count; i++) {
            prof_id stack = profile->kinds.items[k]->rows.items[i].stack;
            table->rows += !used[stack];
            depths += used[stack] ? 0 : stack_depth(&profile->stacks, stack);
            used[stack] = true;
        }
    }
    if (used && job_within(&job, PROF_LIMIT_FRAMES, depths))
        fill_stacks(&job, profile, used, depths, table);
    mem_free(used);
    return table_finish(&job, table, result, error);
}

/*
 * Samples are nearly all of a pprof file, so they are encoded directly. Stacks are taken in tree order: each
 * reuses the encoded locations that it shares with the one before, and gzip finds them close by.
 */
#include <stdlib.h>

#include "formats/pprof/writer.h"

struct row_ref {
    prof_id labels;
    uint32_t kind, row;
};

/* The locations of a stack and of its parents, leaf first. They grow towards the buffer's start. */
struct level {
    size_t length;
    uint32_t open_chain; /* with inlining: the last location, which the next run may add to; or NO_ID */
};

/* A location's number as a varint, at the end of `bytes`. The size is 0 until it is known, or if it is too
 * long. */
struct encoded {
    uint8_t size, bytes[3];
};

struct samples {
    struct pprof_writer *writer;
    struct row_ref *rows; /* grouped by stack: those of stack s are [first[s], first[s + 1]) */
    uint32_t *first;
    uint8_t *used;
    VEC(struct encoded) encoded; /* by location */
    uint8_t *locations_end;
    uint32_t *column_of; /* by kind * 2 + role; NO_ID if absent */
    int64_t *values;     /* by column */
    size_t values_size;  /* of their varints */
    struct range {
        size_t start, length;
    } * sets; /* by label set: its place in `labels`; start is 0 until then */
    byte_vec labels;
};

static size_t group_rows(struct samples *samples)
{
    struct job *job = samples->writer->job;
    const prof_profile *profile = samples->writer->profile;
    size_t stack_count = profile->stacks.nodes.count, total = 0, deepest = 0;
    for (size_t k = 0; k < profile->kinds.count; k++) {
        const struct kind *kind = profile->kinds.items[k];
        for (size_t i = 0; i < kind->rows.count; i++)
            samples->first[kind->rows.items[i].stack]++;
        total += kind->rows.count;
    }
    if (total > UINT32_MAX)
        return job_fail(job, PROF_ERR_LIMIT, "more than four billion distinct samples");
    for (prof_id stack = 0; stack < stack_count; stack++) {
        samples->used[stack] = samples->first[stack] != 0;
        deepest = MAX(deepest, stack_depth(&profile->stacks, stack));
    }
    for (size_t stack = 1; stack <= stack_count; stack++)
        samples->first[stack] += samples->first[stack - 1];
    samples->rows = mem_resize(job, NULL, total, sizeof *samples->rows);
    for (uint32_t k = (uint32_t)profile->kinds.count; samples->rows && k-- > 0;) {
        const struct kind *kind = profile->kinds.items[k];
        for (uint32_t i = (uint32_t)kind->rows.count; i-- > 0;)
            samples->rows[--samples->first[kind->rows.items[i].stack]] =
                (struct row_ref){kind->rows.items[i].labels, k, i};
    }
    return deepest;
}

static uint8_t *prepend_new(struct samples *samples, uint8_t *at, uint32_t location)
{
    struct pprof_writer *writer = samples->writer;
    uint32_t number = number_of(writer->job, &writer->locations, location),
             size = (uint32_t)varint_size(number);
    put_varint(at - size, number);
    if (size < sizeof(struct encoded)) {
        memcpy(&samples->encoded.items[location], at - sizeof(struct encoded), sizeof(struct encoded));
        samples->encoded.items[location].size = (uint8_t)size;
    }
    return at - size;
}

/* Can write up to three bytes in front of the varint. */
ALWAYS_INLINE uint8_t *prepend(struct samples *samples, uint8_t *at, const struct encoded *all,
                               uint32_t location)
{
    size_t size = all[location].size;
    memcpy(at - sizeof *all, &all[location], sizeof *all);
    return size ? at - size : prepend_new(samples, at, location);
}

static uint8_t *prepend_chain(struct samples *samples, uint8_t *at, uint32_t chain)
{
    return chain == NO_ID || !vec_extend(samples->writer->job, &samples->encoded, chain + 1)
               ? at
               : prepend(samples, at, samples->encoded.items, chain);
}

static uint32_t chain_id(struct pprof_writer *writer, struct chain chain)
{
    uint32_t index = table_intern(writer->job, &writer->chains, &chain, sizeof chain);
    uint32_t id = (uint32_t)writer->profile->frames.count + index;
    return index != NO_ID && vec_extend(writer->job, &writer->locations.numbers, id + 1) ? id : NO_ID;
}

static struct level add_run(struct samples *samples, struct level level, struct stack_visit visit)
{
    struct pprof_writer *writer = samples->writer;
    size_t length;
    const prof_id *run = stack_run(&writer->profile->stacks, visit.stack, &length);
    uint8_t *at = samples->locations_end - level.length;
    if (!writer->has_inlining) {
        const struct encoded *all = samples->encoded.items;
        for (size_t i = 0; i < length; i++)
            at = prepend(samples, at, all, run[i]);
        return (struct level){(size_t)(samples->locations_end - at), NO_ID};
    }
    for (size_t i = 0; i < length; i++) {
        struct chain chain = {level.open_chain, run[i]};
        if (!(writer->profile->frames.items[run[i]].flags & PROF_FRAME_IN_CALLER) || chain.outer == NO_ID) {
            at = prepend_chain(samples, at, level.open_chain);
            level.open_chain = run[i];
        } else {
            level.open_chain = chain_id(writer, chain);
        }
    }
    if (visit.ends)
        at = prepend_chain(samples, at, level.open_chain);
    return (struct level){(size_t)(samples->locations_end - at), level.open_chain};
}

static struct range encoded_labels(struct samples *samples, prof_id set)
{
    struct pprof_writer *writer = samples->writer;
    struct range *range = &samples->sets[set];
    if (range->start)
        return *range;
    size_t count;
    const prof_label *labels = model_label_set(writer->profile, set, &count);
    range->start = samples->labels.count;
    for (size_t i = 0; i < count; i++) {
        Pprof__Label label = PPROF__LABEL__INIT;
        label.key = string_number(writer, labels[i].key);
        label.str = string_number(writer, labels[i].text);
        label.num = labels[i].number;
        /* pprof drops a 0 that has no unit, and takes the key for the unit where there is none. */
        bool needs_unit = !labels[i].text && !labels[i].unit && labels[i].origin != PROF_LABEL_OWN;
        label.num_unit = string_number(writer, needs_unit ? labels[i].key : labels[i].unit);
        bytes_add_message_field(writer->job, &samples->labels, SAMPLE_LABEL, &label.base);
    }
    range->length = samples->labels.count - range->start;
    return *range;
}

/* Writes samples->values, and clears them. */
static void write_sample(struct samples *samples, size_t locations, prof_id set)
{
    struct pprof_writer *writer = samples->writer;
    struct range labels = encoded_labels(samples, set);
    size_t values = samples->values_size, columns = samples->values_size = writer->columns.count;
    size_t length = (locations ? field_size(SAMPLE_LOCATIONS, locations) : 0) +
                    field_size(SAMPLE_VALUES, values) + labels.length;
    uint8_t *out = sink_reserve(writer->sink, FIELD_HEAD_SIZE + length);
    if (!out)
        return;
    out = put_field_head(out, PROFILE_SAMPLE, length);
    if (locations)
        out = mempcpy(put_field_head(out, SAMPLE_LOCATIONS, locations), samples->locations_end - locations,
                      locations);
    out = put_field_head(out, SAMPLE_VALUES, values);
    for (int64_t *value = samples->values, *end = value + columns; value < end; value++) {
        out = put_varint(out, (uint64_t)*value);
        *value = 0;
    }
    sink_commit(writer->sink, mempcpy(out, samples->labels.items + labels.start, labels.length));
}

static int compare_labels(const void *first, const void *second)
{
    const struct row_ref *a = first, *b = second;
    return COMPARE(a->labels, b->labels);
}

/* Rows of different kinds with one stack and label set are one sample. */
static void write_stack(struct samples *samples, prof_id stack, size_t locations)
{
    struct row_ref *ref = samples->rows + samples->first[stack],
                   *end = samples->rows + samples->first[stack + 1];
    if (ref->kind != end[-1].kind)
        qsort(ref, (size_t)(end - ref), sizeof *ref, compare_labels);
    for (; ref < end; ref++) {
        if (end - ref > 8)
            prefetch(&samples->writer->profile->kinds.items[ref[8].kind]->rows.items[ref[8].row]);
        const struct row *row = &samples->writer->profile->kinds.items[ref->kind]->rows.items[ref->row];
        for (uint32_t role = PROF_COUNT; role <= PROF_TOTAL; role++) {
            if (samples->column_of[ref->kind * 2 + role] == NO_ID)
                continue;
            samples->values[samples->column_of[ref->kind * 2 + role]] = row->values[role];
            samples->values_size += varint_size((uint64_t)row->values[role]) - 1;
        }
        if (ref + 1 == end || ref[1].labels != ref->labels)
            write_sample(samples, locations, ref->labels);
    }
}

/* Starts each of the three dependent loads that find a visit's rows. */
static void look_ahead(const struct samples *samples, const struct stack_visit *visits, size_t left)
{
    const prof_profile *profile = samples->writer->profile;
    visits_look_ahead(&profile->stacks, visits, left);
    if (left <= 18)
        return;
    prefetch(&samples->first[visits[18].stack]);
    prefetch(&samples->rows[samples->first[visits[12].stack]]);
    const uint32_t *first = &samples->first[visits[6].stack];
    for (const struct row_ref *ref = samples->rows + first[0];
         ref < samples->rows + MIN(first[1], first[0] + 8); ref++)
        prefetch(&profile->kinds.items[ref->kind]->rows.items[ref->row]);
}

static void write_in_tree_order(struct samples *samples, size_t deepest)
{
    struct job *job = samples->writer->job;
    const struct stacks *stacks = &samples->writer->profile->stacks;
    size_t room = deepest * varint_size(UINT32_MAX);
    uint8_t *locations = mem_new(job, room, 1);
    struct level *levels = mem_new(job, deepest / RUN_LENGTH + 2, sizeof *levels);
    visit_vec visits = {0};
    if (locations && levels && stacks_walk(job, stacks, samples->used, NULL, &visits)) {
        samples->locations_end = locations + room;
        levels[0].open_chain = NO_ID;
        for (size_t i = 0; i < visits.count && job_ok(job); i++) {
            struct stack_visit visit = visits.items[i];
            look_ahead(samples, visits.items + i, visits.count - i);
            size_t depth = stack_depth(stacks, visit.stack), level = depth ? (depth - 1) / RUN_LENGTH : 0;
            levels[level + 1] = add_run(samples, levels[level], visit);
            if (visit.ends)
                write_stack(samples, visit.stack, levels[level + 1].length);
        }
    }
    vec_free(&visits);
    mem_free(levels);
    mem_free(locations);
}

void pprof_write_samples(struct pprof_writer *writer)
{
    struct job *job = writer->job;
    const prof_profile *profile = writer->profile;
    struct samples samples = {
        .writer = writer,
        .first = mem_new(job, profile->stacks.nodes.count + 1, sizeof *samples.first),
        .used = mem_new(job, profile->stacks.nodes.count, 1),
        .column_of = mem_new(job, profile->kinds.count * 2, sizeof *samples.column_of),
        .values = mem_new(job, writer->columns.count, sizeof *samples.values),
        .values_size = writer->columns.count,
        .sets = mem_new(job, profile->label_sets.count, sizeof *samples.sets),
    };
    if (job_ok(job) && vec_extend(job, &samples.labels, 1) &&
        vec_extend(job, &samples.encoded, profile->frames.count)) {
        memset(samples.column_of, 0xFF, profile->kinds.count * 2 * sizeof *samples.column_of);
        for (uint32_t i = 0; i < writer->columns.count; i++)
            samples.column_of[writer->columns.items[i].kind * 2 + writer->columns.items[i].role] = i;
        size_t deepest = group_rows(&samples);
        if (job_ok(job))
            write_in_tree_order(&samples, deepest);
    }
    void *blocks[] = {samples.rows,      samples.first,  samples.used,
                      samples.column_of, samples.values, samples.sets};
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        mem_free(blocks[i]);
    vec_free(&samples.labels);
    vec_free(&samples.encoded);
}

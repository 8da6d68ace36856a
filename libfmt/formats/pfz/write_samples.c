/* The rows and the timed samples of a pfz file. */
#include "formats/pfz/writer.h"

enum { TIME_BLOCK_SIZE = 1 << 18 };

/* Makes room in the first `columns` for `count` numbers each. */
static bool reserve(struct writer *writer, size_t columns, size_t count)
{
    for (size_t i = VALUE_COUNT; i < columns; i++)
        if (vec_reserve(writer->job, &writer->block->columns[i], count))
            writer->block->columns[i].count = count;
    return job_ok(writer->job);
}

static void set_values(number_vec *columns, size_t at, const int64_t values[2])
{
    columns[VALUE_COUNT].items[at] = (uint64_t)values[PROF_COUNT];
    columns[VALUE_REST].items[at] = (uint64_t)values[PROF_TOTAL];
}

/*
 * A total is often its count times a period, and a length often equals its total. Where most numbers of the
 * column `rest` are those of `of` times one rate, the file stores the rate and what is left over.
 */
static void take_out_rate(struct writer *writer, size_t of, size_t rate_column, size_t rest)
{
    number_vec *columns = writer->block->columns;
    uint64_t *factors = columns[of].items, *products = columns[rest].items;
    size_t count = columns[of].count, fitting = 0;
    uint64_t rate = factors[count / 2] ? products[count / 2] / factors[count / 2] : 0;
    for (size_t i = 0; i < count; i++)
        fitting += products[i] == factors[i] * rate;
    rate = fitting > count / 2 ? rate : 0;
    for (size_t i = 0; i < count; i++)
        products[i] -= factors[i] * rate;
    columns[rate_column].count = 0;
    vec_push(writer->job, &columns[rate_column], rate);
}

/* `next_call` runs through the writer's path_calls. */
static void write_rows(struct writer *writer, size_t index, size_t first, size_t end, size_t *next_call)
{
    const struct kind *kind = writer->profile->kinds.items[index];
    const struct stacks *stacks = &writer->profile->stacks;
    if (!writer_begin_block(writer, BLOCK_ROWS, index, first) || !reserve(writer, ROW_CALLS, end - first))
        return;
    number_vec *columns = writer->block->columns, *calls = &columns[ROW_CALLS];
    size_t depth = 0, added = 0;
    for (size_t at = 0; at < end - first; at++) {
        struct planned_row plan = writer->kinds[index].rows[first + at];
        const struct row *row = &kind->rows.items[plan.row];
        set_values(columns, at, row->values);
        columns[ROW_LABELS].items[at] = writer->tables[BLOCK_LABEL_SETS].numbers.items[row->labels];
        columns[ROW_DROPPED].items[at] = depth - plan.shared;
        depth = stack_depth(stacks, row->stack);
        added += columns[ROW_ADDED].items[at] = depth - plan.shared;
        columns[ROW_TRUNCATED].items[at] = stack_is_truncated(stacks, row->stack);
    }
    if (!vec_reserve(writer->job, calls, added))
        return;
    for (size_t i = 0; i < added; i++)
        calls->items[i] = writer->calls.items[writer->path_calls.items[*next_call + i]].rank;
    calls->count = added;
    *next_call += added;
    take_out_rate(writer, VALUE_COUNT, VALUE_RATE, VALUE_REST);
    writer_end_block(writer, end - first);
}

struct timed_row {
    uint32_t number; /* in the file */
    uint32_t block;  /* the sequence number of the block that last had a sample of it */
    uint32_t at;     /* and where */
};

static void write_times(struct writer *writer, size_t index, struct times_reader *reader, size_t count,
                        struct timed_row *rows)
{
    struct block *block = writer_begin_block(writer, BLOCK_TIMES, index, 0);
    if (!block || !reserve(writer, TIME_COLUMNS, count))
        return;
    number_vec *columns = block->columns;
    columns[TIME_ROW].count = 0;
    for (uint32_t at = 0; at < count && times_next(reader); at++) {
        struct timed_row *row = &rows[reader->sample.row];
        bool seen = row->block == block->header.sequence;
        set_values(columns, at, reader->sample.values);
        columns[TIME_TIME].items[at] = (uint64_t)reader->sample.time;
        columns[TIME_LENGTH_REST].items[at] = (uint64_t)reader->sample.length;
        columns[TIME_BACK].items[at] = seen ? at - row->at : 0;
        if (!seen)
            columns[TIME_ROW].items[columns[TIME_ROW].count++] = row->number;
        row->block = block->header.sequence;
        row->at = at;
    }
    take_out_rate(writer, VALUE_REST, TIME_LENGTH_RATE, TIME_LENGTH_REST);
    take_out_rate(writer, VALUE_COUNT, VALUE_RATE, VALUE_REST);
    writer_end_block(writer, count);
}

static void write_all_times(struct writer *writer, size_t index)
{
    const struct kind *kind = writer->profile->kinds.items[index];
    struct timed_row *rows = mem_new(writer->job, kind->rows.count, sizeof *rows);
    for (uint32_t i = 0; rows && i < kind->rows.count; i++)
        rows[writer->kinds[index].rows[i].row].number = i;
    struct times_reader reader = times_begin(&kind->times);
    for (size_t done = 0; done < kind->times.count && job_ok(writer->job); done += TIME_BLOCK_SIZE)
        write_times(writer, index, &reader, MIN(kind->times.count - done, TIME_BLOCK_SIZE), rows);
    mem_free(rows);
}

bool pfz_write_samples(struct writer *writer)
{
    size_t kinds = writer->profile->kinds.count, next_call = 0;
    for (size_t i = 0; i < kinds; i++) {
        const id_vec *ends = &writer->kinds[i].block_ends;
        for (size_t block = 0; block < ends->count; block++)
            write_rows(writer, i, block ? ends->items[block - 1] : 0, ends->items[block], &next_call);
    }
    for (size_t i = 0; writer->timed && i < kinds; i++)
        if (writer->profile->kinds.items[i]->times.count)
            write_all_times(writer, i);
    return job_ok(writer->job);
}

/* The rows and the timed samples of a pfz file. */
#include "formats/pfz/reader.h"

/* Turns the column `rest` into the numbers that it stands for: `of` times the rate, plus the rest. */
static bool put_back_rate(struct block *block, struct job *job, size_t of, size_t rate_column, size_t rest)
{
    number_vec *columns = block->columns;
    if (columns[rate_column].count != 1)
        return block_fail(job, block, "a column has the wrong length");
    uint64_t rate = columns[rate_column].items[0];
    for (size_t i = 0; rate && i < block->header.count; i++)
        columns[rest].items[i] += columns[of].items[i] * rate;
    return true;
}

static uint32_t callee_of(const struct reader *reader, uint32_t caller, uint64_t rank)
{
    if ((uint64_t)caller + 1 >= reader->first_callee.count)
        return NO_ID;
    const uint32_t *first = reader->first_callee.items + caller;
    return rank < first[1] - first[0] ? reader->callees.items[first[0] + rank] : NO_ID;
}

/* Moves `path`, which has frame numbers, on by one row. */
static bool resolve_stack(const struct reader *reader, id_vec *path, uint64_t *calls, size_t added)
{
    uint32_t *frames = path->items;
    for (size_t i = 0, depth = path->count; i < added; i++, depth++) {
        frames[depth] =
            depth ? callee_of(reader, frames[depth - 1], calls[i]) : (uint32_t)MIN(calls[i], NO_ID);
        calls[i] = reader_find(reader, BLOCK_FRAMES, frames[depth]);
        if (!calls[i] || calls[i] == NO_ID)
            return false;
    }
    path->count += added;
    return true;
}

void pfz_resolve_rows(const struct reader *reader, struct block *block, struct job *job)
{
    number_vec *columns = block->columns;
    id_vec path = {0};
    uint64_t truncated = 0;
    put_back_rate(block, job, VALUE_COUNT, VALUE_RATE, VALUE_REST);
    for (size_t i = 0, used = 0; i < block->header.count && job_ok(job); i++) {
        uint64_t dropped = columns[ROW_DROPPED].items[i], added = columns[ROW_ADDED].items[i];
        bool switches = columns[ROW_TRUNCATED].items[i] != truncated;
        truncated = columns[ROW_TRUNCATED].items[i];
        if (dropped > path.count || added > columns[ROW_CALLS].count - used || truncated > 1 ||
            (switches && dropped != path.count)) {
            block_fail(job, block, "a stack does not follow from the one before");
            break;
        }
        path.count -= dropped;
        if (!job_within(job, PROF_LIMIT_DEPTH, path.count + added) || !vec_reserve(job, &path, added))
            break;
        uint64_t *labels = &columns[ROW_LABELS].items[i];
        *labels = reader_find(reader, BLOCK_LABEL_SETS, *labels);
        if (!resolve_stack(reader, &path, columns[ROW_CALLS].items + used, added) || *labels == NO_ID)
            block_fail(job, block, "a row refers to a frame or label set that does not exist");
        used += added;
    }
    vec_free(&path);
}

/*
 * Adds a row's stack to the model. The runs that it shares with the row before are not looked up again:
 * runs[n] remembers the stack that is made of the first n runs.
 */
static prof_id add_stack(struct reader *reader, size_t shared, const uint64_t *calls, size_t added,
                         bool truncated)
{
    id_vec *frames = &reader->frames, *runs = &reader->runs;
    size_t depth = shared + added, level = shared / RUN_LENGTH;
    frames->count = shared;
    runs->count = 0;
    if (!vec_reserve(reader->job, frames, added) || !vec_reserve(reader->job, runs, depth / RUN_LENGTH + 2))
        return STACK_EMPTY;
    for (size_t i = 0; i < added; i++)
        frames->items[shared + i] = (prof_id)calls[i];
    frames->count = depth;
    if (!shared)
        runs->items[0] = model_stack(reader->profile, NULL, 0, truncated);
    for (size_t at = level * RUN_LENGTH; at < depth; at += RUN_LENGTH, level++)
        runs->items[level + 1] = stacks_add_run(reader->job, &reader->profile->stacks, runs->items[level],
                                                frames->items + at, MIN(depth - at, RUN_LENGTH));
    return runs->items[level];
}

void pfz_read_rows(struct reader *reader, const struct block *block)
{
    struct job *job = reader->job;
    struct read_kind *entry = &reader->kinds.items[block->header.kind];
    const number_vec *columns = block->columns;
    if (!reader_check_first(reader, block, entry->next_row))
        return;
    entry->next_row = (uint64_t)block->header.first + block->header.count;
    entry->rows_read += block->header.count;
    while (entry->timed && entry->rows.count < block->header.first && job_ok(job))
        vec_push(job, &entry->rows, (struct read_row){NO_ID});
    const uint64_t *calls = columns[ROW_CALLS].items;
    prof_id stack = STACK_EMPTY;
    reader->frames.count = 0;
    for (size_t i = 0; i < block->header.count && job_ok(job); i++) {
        size_t dropped = columns[ROW_DROPPED].items[i], added = columns[ROW_ADDED].items[i];
        if (dropped || added || !reader->frames.count)
            stack = add_stack(reader, reader->frames.count - dropped, calls, added,
                              columns[ROW_TRUNCATED].items[i]);
        calls += added;
        uint32_t row = model_row(reader->profile, entry->kind, stack, (prof_id)columns[ROW_LABELS].items[i]);
        uint64_t count = columns[VALUE_COUNT].items[i], total = columns[VALUE_REST].items[i];
        if (entry->timed)
            vec_push(job, &entry->rows, (struct read_row){row, {count, total}});
        else
            model_add_to_row(reader->profile, entry->kind,
                             (struct timed_sample){row, 0, {(int64_t)count, (int64_t)total}});
    }
}

void pfz_resolve_times(struct block *block, struct job *job)
{
    uint64_t *rows = block->columns[TIME_BACK].items;
    const number_vec *named = &block->columns[TIME_ROW];
    put_back_rate(block, job, VALUE_COUNT, VALUE_RATE, VALUE_REST);
    const number_vec *lengths = &block->columns[TIME_LENGTH_REST];
    if (lengths->count)
        put_back_rate(block, job, VALUE_REST, TIME_LENGTH_RATE, TIME_LENGTH_REST);
    for (size_t i = 0; i < lengths->count; i++)
        if (lengths->items[i] > INT64_MAX)
            block_fail(job, block, "a sample has a negative length");
    for (size_t i = 0, used = 0; i < block->header.count; i++) {
        if (rows[i] > i || (!rows[i] && used == named->count) || !block->columns[TIME_TIME].items[i]) {
            block_fail(job, block, "a sample has no row or no time");
            return;
        }
        rows[i] = rows[i] ? rows[i - rows[i]] : named->items[used++];
    }
}

void pfz_read_times(struct reader *reader, const struct block *block)
{
    struct read_kind *entry = &reader->kinds.items[block->header.kind];
    const number_vec *columns = block->columns;
    for (size_t i = 0; i < block->header.count; i++) {
        uint64_t number = columns[TIME_BACK].items[i];
        if (number >= entry->rows.count || entry->rows.items[number].row == NO_ID) {
            if (!reader->damaged &&
                !block_fail(reader->job, block, "a sample refers to a row that does not exist"))
                return;
            entry->samples_read++;
            continue;
        }
        struct read_row *row = &entry->rows.items[number];
        uint64_t count = columns[VALUE_COUNT].items[i], total = columns[VALUE_REST].items[i];
        struct timed_sample sample = {
            row->row, (int64_t)columns[TIME_TIME].items[i], {(int64_t)count, (int64_t)total}};
        if (columns[TIME_LENGTH_REST].count)
            sample.length = (int64_t)columns[TIME_LENGTH_REST].items[i];
        if (!model_add_to_row(reader->profile, entry->kind, sample))
            return;
        row->untimed[PROF_COUNT] -= count;
        row->untimed[PROF_TOTAL] -= total;
        entry->samples_read++;
    }
}

bool pfz_finish_kind(struct reader *reader, struct read_kind *entry)
{
    const prof_options *options = reader->options;
    bool whole = entry->rows_read == entry->record.rows &&
                 (!entry->timed || entry->samples_read == entry->record.timed_samples);
    /*
     * After damage, some of a row's weight may have no timed sample. Adding it without a time keeps the sums
     * right, but costs the kind all of its times, so it is left out when the options need those.
     */
    bool needs_times = options->from || options->to || options->leak;
    for (size_t i = 0; i < entry->rows.count; i++) {
        struct read_row row = entry->rows.items[i];
        if (!row.untimed[PROF_COUNT] && !row.untimed[PROF_TOTAL])
            continue;
        whole = false;
        if (!needs_times || !entry->samples_read)
            model_add_to_row(
                reader->profile, entry->kind,
                (struct timed_sample){row.row, 0, {(int64_t)row.untimed[0], (int64_t)row.untimed[1]}});
    }
    for (int role = PROF_COUNT; role <= PROF_TOTAL; role++)
        whole &= entry->kind->columns[role].sum == entry->record.columns[role].sum;
    return whole;
}

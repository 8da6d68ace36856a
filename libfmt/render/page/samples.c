/*
 * One kind's samples. A cell is what a row gained in one slice of time, or all of it in a kind without times.
 * A sample that lasts beyond its slice has a cell of its own, which the page cuts to the chosen span.
 *
 *   rows, cells, pairs, lasting cells
 *   block, by row in the tree's order: stack less the previous row's; group * 2, plus 1 if idle; cells
 *   block, by cell: slice less the previous cell's, zigzagged; empty without times
 *   block, by cell: its pair of values, from 1; 0 for the first pair not used yet
 *   block of the distinct pairs: count, total
 *   block, by lasting cell: cell less the previous one's; nanoseconds to the end of its slice; its length
 *   block, in a comparison: the variance of each row's count, then of each total, as little-endian doubles
 */
#include "render/page/page.h"

enum block { ROWS, SLICES, CELL_PAIRS, PAIRS, LASTING, VARIANCES, BLOCKS };

struct pair {
    int64_t values[2];
};

struct time_cell {
    struct pair pair;
    uint32_t slice;
    uint32_t earlier;      /* the row's cell before this one, or 0 */
    uint64_t lead, length; /* 0 unless it lasts beyond its slice */
};

struct samples {
    struct page *page;
    const struct kind *kind;
    bool timed;
    VEC(struct time_cell) cells; /* from 1 */
    uint32_t *latest;            /* by row: its last cell */
    TABLE(struct pair) pairs;
    uint32_t last_pair, last_slice, cells_written, last_lasting, lasting;
    byte_vec blocks[BLOCKS];
};

static void add_cell(struct samples *samples, uint32_t row, struct time_cell cell)
{
    cell.earlier = samples->latest[row];
    struct time_cell *earlier = &samples->cells.items[cell.earlier];
    if (cell.earlier && earlier->slice == cell.slice && !earlier->length && !cell.length) {
        earlier->pair.values[PROF_COUNT] += cell.pair.values[PROF_COUNT];
        earlier->pair.values[PROF_TOTAL] += cell.pair.values[PROF_TOTAL];
    } else if (vec_push(samples->page->job, &samples->cells, cell)) {
        samples->latest[row] = (uint32_t)samples->cells.count - 1;
    }
}

static struct time_cell cell_of(const struct timeline *timeline, const struct timed_sample *sample)
{
    struct time_cell cell = {{{sample->values[PROF_COUNT], sample->values[PROF_TOTAL]}},
                             timeline_slice(timeline, sample->time)};
    __int128 lead = timeline->start + (__int128)(cell.slice + 1) * timeline->slice_length - sample->time;
    if (sample->length > lead) {
        cell.lead = (uint64_t)lead;
        cell.length = (uint64_t)sample->length;
    }
    return cell;
}

static void gather_cells(struct samples *samples)
{
    const struct kind *kind = samples->kind;
    struct job *job = samples->page->job;
    if (samples->timed) {
        for (struct times_reader reader = times_begin(&kind->times); job_ok(job) && times_next(&reader);)
            add_cell(samples, reader.sample.row, cell_of(&samples->page->timeline, &reader.sample));
    } else {
        for (uint32_t row = 0; row < kind->rows.count && job_ok(job); row++) {
            const int64_t *values = kind->rows.items[row].values;
            add_cell(samples, row, (struct time_cell){{{values[PROF_COUNT], values[PROF_TOTAL]}}});
        }
    }
}

/* The rows' indexes, in the order of their stacks. */
static uint32_t *order_rows(const struct page *page, const struct kind *kind)
{
    uint32_t *next = mem_new(page->job, page->tree.leaves.count + 1, sizeof *next);
    uint32_t *order = next ? mem_new(page->job, kind->rows.count, sizeof *order) : NULL;
    if (order) {
        for (size_t row = 0; row < kind->rows.count; row++)
            next[page->tree.numbers[kind->rows.items[row].stack] + 1]++;
        for (uint32_t stack = 1; stack < page->tree.leaves.count; stack++)
            next[stack] += next[stack - 1];
        for (uint32_t row = 0; row < kind->rows.count; row++)
            order[next[page->tree.numbers[kind->rows.items[row].stack]]++] = row;
    }
    mem_free(next);
    return order;
}

static void encode_cell(struct samples *samples, const struct time_cell *cell)
{
    struct job *job = samples->page->job;
    if (samples->timed)
        bytes_add_varint(job, &samples->blocks[SLICES], zigzag((int64_t)cell->slice - samples->last_slice));
    samples->last_slice = cell->slice;
    size_t known = samples->pairs.count;
    if (samples->last_pair >= known ||
        memcmp(&samples->pairs.items[samples->last_pair], &cell->pair, sizeof cell->pair) != 0)
        samples->last_pair = table_intern(job, &samples->pairs, &cell->pair, sizeof cell->pair);
    bytes_add_varint(job, &samples->blocks[CELL_PAIRS],
                     samples->last_pair < known ? samples->last_pair + 1 : 0);
    for (int role = PROF_COUNT; role <= PROF_TOTAL && samples->last_pair == known; role++)
        bytes_add_varint(job, &samples->blocks[PAIRS], zigzag(cell->pair.values[role]));
}

static void encode_length(struct samples *samples, const struct time_cell *cell)
{
    struct job *job = samples->page->job;
    bytes_add_varint(job, &samples->blocks[LASTING], samples->cells_written - samples->last_lasting);
    bytes_add_varint(job, &samples->blocks[LASTING], cell->lead);
    bytes_add_varint(job, &samples->blocks[LASTING], cell->length);
    samples->last_lasting = samples->cells_written;
    samples->lasting++;
}

static void encode_variances(struct samples *samples, const uint32_t *order)
{
    struct job *job = samples->page->job;
    const struct kind *kind = samples->kind;
    byte_vec *block = &samples->blocks[VARIANCES];
    for (int role = PROF_COUNT; role <= PROF_TOTAL; role++) {
        double *variances = variances_of_rows(job, samples->page->profile, (struct weight){kind, role});
        for (size_t i = 0; variances && i < kind->rows.count && vec_reserve(job, block, sizeof(double));
             i++) {
            uint64_t bits;
            memcpy(&bits, &variances[order[i]], sizeof bits);
            for (unsigned shift = 0; shift < 64; shift += 8)
                block->items[block->count++] = (uint8_t)(bits >> shift);
        }
        mem_free(variances);
    }
}

static void encode_rows(struct samples *samples, const uint32_t *order)
{
    struct job *job = samples->page->job;
    uint32_t last_stack = 0;
    for (size_t i = 0; i < samples->kind->rows.count && job_ok(job); i++) {
        const struct row *row = &samples->kind->rows.items[order[i]];
        uint32_t stack = samples->page->tree.numbers[row->stack], first_cell = samples->cells_written;
        for (uint32_t at = samples->latest[order[i]]; at; at = samples->cells.items[at].earlier) {
            encode_cell(samples, &samples->cells.items[at]);
            if (samples->cells.items[at].length)
                encode_length(samples, &samples->cells.items[at]);
            samples->cells_written++;
        }
        bytes_add_varint(job, &samples->blocks[ROWS], stack - last_stack);
        bytes_add_varint(job, &samples->blocks[ROWS],
                         (uint64_t)row->labels * 2 + row_is_idle(&samples->page->report.tally.idleness, row));
        bytes_add_varint(job, &samples->blocks[ROWS], samples->cells_written - first_cell);
        last_stack = stack;
    }
}

void page_write_samples(struct page *page, const struct kind *kind)
{
    struct samples samples = {
        .page = page,
        .kind = kind,
        .timed = page_is_timed(page, kind),
        .latest = mem_new(page->job, kind->rows.count, sizeof *samples.latest),
    };
    uint32_t *order = order_rows(page, kind);
    if (job_ok(page->job) && vec_extend(page->job, &samples.cells, 1)) {
        gather_cells(&samples);
        encode_rows(&samples, order);
        if (tally_compares(&page->report.tally))
            encode_variances(&samples, order);
        page_number(page, kind->rows.count);
        page_number(page, samples.cells_written);
        page_number(page, samples.pairs.count);
        page_number(page, samples.lasting);
    }
    for (enum block block = 0; block < BLOCKS; block++)
        page_block(page, &samples.blocks[block]);
    mem_free(order);
    mem_free(samples.latest);
    vec_free(&samples.cells);
    table_free(&samples.pairs);
}

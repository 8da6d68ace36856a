/*
 * One kind's samples. A cell is what a row gained in one slice of time, or all of it in a kind without times.
 *
 *   name; for the count and the total: present, name, unit, scale, the unit's dimension and size;
 *   whether it has times; rows, cells, pairs
 *   block, by row in the tree's order: stack less the previous row's, group, cells
 *   block, by cell: slice less the previous cell's, zigzagged; empty without times
 *   block, by cell: its pair of values, from 1; 0 for the first pair not used yet
 *   block of the distinct pairs: count, total
 */
#include "model/units.h"
#include "render/page/html.h"

enum block { ROWS, SLICES, CELL_PAIRS, PAIRS, BLOCKS };

struct pair {
    int64_t values[2];
};

struct cell {
    struct pair pair;
    uint32_t slice;
    uint32_t earlier; /* the row's cell before this one, or 0 */
};

struct samples {
    struct page *page;
    const struct kind *kind;
    bool timed;
    VEC(struct cell) cells; /* from 1 */
    uint32_t *latest;       /* by row: its last cell */
    TABLE(struct pair) pairs;
    uint32_t last_pair, last_slice;
    byte_vec blocks[BLOCKS];
};

static void add_sample(struct samples *samples, uint32_t row, uint32_t slice, const int64_t values[2])
{
    struct cell *cell = &samples->cells.items[samples->latest[row]];
    if (samples->latest[row] && cell->slice == slice) {
        cell->pair.values[PROF_COUNT] += values[PROF_COUNT];
        cell->pair.values[PROF_TOTAL] += values[PROF_TOTAL];
    } else if (vec_push(
                   samples->page->job, &samples->cells,
                   (struct cell){{{values[PROF_COUNT], values[PROF_TOTAL]}}, slice, samples->latest[row]})) {
        samples->latest[row] = (uint32_t)samples->cells.count - 1;
    }
}

/* An event can begin before its recording does; it then counts towards the first slice. */
static uint32_t slice_of(const struct page *page, int64_t time)
{
    return time < page->start ? 0 : ((uint64_t)time - (uint64_t)page->start) / (uint64_t)page->slice_length;
}

static void gather_cells(struct samples *samples)
{
    const struct kind *kind = samples->kind;
    struct job *job = samples->page->job;
    if (samples->timed) {
        for (struct times_reader reader = times_begin(&kind->times); job_ok(job) && times_next(&reader);)
            add_sample(samples, reader.sample.row, slice_of(samples->page, reader.sample.time),
                       reader.sample.values);
    } else {
        for (uint32_t row = 0; row < kind->rows.count && job_ok(job); row++)
            add_sample(samples, row, 0, kind->rows.items[row].values);
    }
}

/* The rows' indexes, in the order of their stacks. */
static uint32_t *order_rows(const struct page *page, const struct kind *kind)
{
    uint32_t *next = mem_new(page->job, page->stacks + 1, sizeof *next);
    uint32_t *order = next ? mem_new(page->job, kind->rows.count, sizeof *order) : NULL;
    if (order) {
        for (size_t row = 0; row < kind->rows.count; row++)
            next[page->stack_numbers[kind->rows.items[row].stack] + 1]++;
        for (uint32_t stack = 1; stack < page->stacks; stack++)
            next[stack] += next[stack - 1];
        for (uint32_t row = 0; row < kind->rows.count; row++)
            order[next[page->stack_numbers[kind->rows.items[row].stack]]++] = row;
    }
    mem_free(next);
    return order;
}

static void encode_cell(struct samples *samples, const struct cell *cell)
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

static void encode_rows(struct samples *samples, const uint32_t *order)
{
    struct job *job = samples->page->job;
    uint32_t last_stack = 0;
    for (size_t i = 0; i < samples->kind->rows.count && job_ok(job); i++) {
        const struct row *row = &samples->kind->rows.items[order[i]];
        uint32_t stack = samples->page->stack_numbers[row->stack], cells = 0;
        for (uint32_t at = samples->latest[order[i]]; at; at = samples->cells.items[at].earlier, cells++)
            encode_cell(samples, &samples->cells.items[at]);
        bytes_add_varint(job, &samples->blocks[ROWS], stack - last_stack);
        bytes_add_varint(job, &samples->blocks[ROWS], row->labels);
        bytes_add_varint(job, &samples->blocks[ROWS], cells);
        last_stack = stack;
    }
}

static void write_column(struct page *page, const struct column *column)
{
    struct span unit_name = model_text(page->profile, column->unit);
    struct unit unit = unit_parse(unit_name);
    page_number(page, column->present);
    page_text(page, model_text(page->profile, column->name));
    page_text(page, unit_name);
    page_number(page, column->scale);
    page_number(page, unit.dimension);
    page_number(page, unit.size);
}

void html_write_samples(struct page *page, const struct kind *kind)
{
    struct samples samples = {
        .page = page,
        .kind = kind,
        .timed = page->slices && kind->times.count,
        .latest = mem_new(page->job, kind->rows.count, sizeof *samples.latest),
    };
    uint32_t *order = order_rows(page, kind);
    if (job_ok(page->job) && vec_extend(page->job, &samples.cells, 1)) {
        gather_cells(&samples);
        encode_rows(&samples, order);
        page_text(page, model_text(page->profile, kind->name));
        write_column(page, &kind->columns[PROF_COUNT]);
        write_column(page, &kind->columns[PROF_TOTAL]);
        page_number(page, samples.timed);
        page_number(page, kind->rows.count);
        page_number(page, samples.cells.count - 1);
        page_number(page, samples.pairs.count);
    }
    for (enum block block = 0; block < BLOCKS; block++) {
        page_text(page, span_of_bytes(&samples.blocks[block]));
        vec_free(&samples.blocks[block]);
    }
    mem_free(order);
    mem_free(samples.latest);
    vec_free(&samples.cells);
    table_free(&samples.pairs);
}

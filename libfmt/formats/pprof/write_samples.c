/*
 * Samples are nearly all of a pprof file, so they are encoded directly. Each reuses the encoded locations
 * that it shares with the one before, and gzip finds them close by.
 */
#include <stdlib.h>

#include "formats/pprof/writer.h"

/* A piece of the output is about the first size, and under the second however deep its stacks are. */
enum { USUAL_PIECE = BUFFER_SIZE(384 << 10), LARGEST_PIECE = 32 << 20 };

/* A location's number as a varint, at the end of `bytes`. That of no_location() is empty. */
struct encoded {
    uint8_t size, bytes[3];
};

struct samples {
    const struct pprof_writer *writer;
    struct encoded *encoded; /* by location; NULL if some number is too large for that */
    uint32_t *column_of;     /* by kind * 2 + role; past the last column if absent */
    size_t rows_in_piece;
};

struct row_of_kind {
    struct row row;
    uint32_t kind;
};

/* What one thread needs for one piece. */
struct piece {
    const struct samples *samples;
    struct job *job;
    byte_vec *bytes;
    /* The last stack's locations, leaf first. They grow towards the buffer's start. */
    uint8_t *locations_end;
    struct level {
        prof_id stack;
        size_t size; /* of its locations and its parents' */
    } * levels;
    size_t level_count;
    int64_t *values; /* by column */
    VEC(struct row_of_kind) rows;
};

/* Can write up to four bytes in front of what it returns. */
ALWAYS_INLINE uint8_t *prepend(const struct samples *samples, uint8_t *at, const uint32_t *locations,
                               size_t count)
{
    const struct encoded *encoded = samples->encoded;
    for (size_t i = 0; encoded && i < count; i++) {
        struct encoded location = encoded[locations[i]];
        memcpy(at - sizeof location, &location, sizeof location);
        at -= location.size;
    }
    for (size_t i = 0; !encoded && i < count; i++) {
        uint32_t number = samples->writer->locations.numbers.items[locations[i]];
        if (number)
            put_varint(at -= varint_size(number), number);
    }
    return at;
}

/* Returns the size of the stack's locations. */
static size_t encode_locations(struct piece *piece, prof_id stack)
{
    const struct pprof_writer *writer = piece->samples->writer;
    const struct stacks *stacks = &writer->profile->stacks;
    struct level *levels = piece->levels;
    size_t count = (stack_depth(stacks, stack) + RUN_LENGTH - 1) / RUN_LENGTH, level = count;
    for (prof_id at = stack; level && (level > piece->level_count || levels[level].stack != at); level--) {
        levels[level].stack = at;
        at = stack_parent(stacks, at);
    }
    uint8_t *at = piece->locations_end - levels[level].size;
    while (level++ < count) {
        size_t length;
        const uint32_t *locations = locations_of_run(writer, levels[level].stack, &length);
        at = prepend(piece->samples, at, locations, length);
        levels[level].size = (size_t)(piece->locations_end - at);
    }
    piece->level_count = count;
    if (writer->last_locations)
        at = prepend(piece->samples, at, &writer->last_locations[stack], 1);
    return (size_t)(piece->locations_end - at);
}

/* Writes piece->values, and clears them. */
static void add_sample(struct piece *piece, size_t locations, prof_id set)
{
    const struct pprof_writer *writer = piece->samples->writer;
    struct label_bytes labels = writer->label_sets[set];
    int64_t *values = piece->values;
    size_t columns = writer->columns.count, values_size = columns;
    for (size_t i = 0; i < columns; i++)
        if (values[i])
            values_size += varint_size((uint64_t)values[i]) - 1;
    size_t length = (locations ? field_size(SAMPLE_LOCATIONS, locations) : 0) +
                    field_size(SAMPLE_VALUES, values_size) + labels.length;
    if (!vec_reserve(piece->job, piece->bytes, FIELD_HEAD_SIZE + length))
        return;
    uint8_t *out = put_field_head(piece->bytes->items + piece->bytes->count, PROFILE_SAMPLE, length);
    if (locations)
        out = mempcpy(put_field_head(out, SAMPLE_LOCATIONS, locations), piece->locations_end - locations,
                      locations);
    out = put_field_head(out, SAMPLE_VALUES, values_size);
    for (size_t i = 0; i < columns; i++) {
        out = put_varint(out, (uint64_t)values[i]);
        values[i] = 0;
    }
    out = mempcpy(out, writer->labels.items + labels.start, labels.length);
    piece->bytes->count = (size_t)(out - piece->bytes->items);
}

static int compare_labels(const void *first, const void *second)
{
    const struct row_of_kind *a = first, *b = second;
    return COMPARE(a->row.labels, b->row.labels);
}

/* Rows of different kinds with one stack and label set are one sample. */
static void add_stack(struct piece *piece)
{
    struct row_of_kind *row = piece->rows.items, *end = row + piece->rows.count;
    size_t locations = encode_locations(piece, row->row.stack);
    if (row->kind != end[-1].kind)
        qsort(row, piece->rows.count, sizeof *row, compare_labels);
    for (; row < end; row++) {
        for (uint32_t role = PROF_COUNT; role <= PROF_TOTAL; role++)
            piece->values[piece->samples->column_of[row->kind * 2 + role]] = row->row.values[role];
        if (row + 1 == end || row[1].row.labels != row->row.labels)
            add_sample(piece, locations, row->row.labels);
    }
    piece->rows.count = 0;
}

ALWAYS_INLINE const struct row *row_at(const prof_profile *profile, struct row_ref ref)
{
    return &profile->kinds.items[ref.kind]->rows.items[ref.row];
}

/* Tree order is not the order in memory, so this starts each of the loads that the rows to come depend on. */
ALWAYS_INLINE void look_ahead(const struct pprof_writer *writer, const struct row_ref *next)
{
    const struct stacks *stacks = &writer->profile->stacks;
    size_t length;
    prefetch(&stacks->nodes.items[next[24].stack]);
    prefetch_item(row_at(writer->profile, next[12]), sizeof(struct row));
    prefetch(&stacks->nodes.items[stack_parent(stacks, next[12].stack)]);
    const uint32_t *own = locations_of_run(writer, next[12].stack, &length);
    prefetch(own);
    prefetch(own + length);
    prefetch(locations_of_run(writer, stack_parent(stacks, next[4].stack), &length));
}

/* Moves a piece's start past the stack that it would cut, unless that stack is as large as a piece. */
static size_t start_near(const struct samples *samples, size_t row)
{
    const struct row_ref *rows = samples->writer->rows.items;
    size_t end = row, count = samples->writer->rows.count, furthest = row + samples->rows_in_piece;
    while (row && end < MIN(count, furthest) && rows[end].stack == rows[row - 1].stack)
        end++;
    return end < furthest ? end : row;
}

static void encode_piece(void *user, size_t first, size_t end, byte_vec *bytes, struct job *job)
{
    const struct samples *samples = user;
    const struct pprof_writer *writer = samples->writer;
    size_t room = (writer->deepest + 1) * varint_size(UINT32_MAX);
    uint8_t *locations = mem_resize(job, NULL, room, 1);
    struct piece piece = {samples,
                          job,
                          bytes,
                          locations ? locations + room : NULL,
                          mem_new(job, writer->deepest / RUN_LENGTH + 2, sizeof *piece.levels),
                          .values = mem_new(job, writer->columns.count + 1, sizeof *piece.values)};
    const struct row_ref *rows = writer->rows.items;
    end = start_near(samples, end);
    for (size_t i = start_near(samples, first); i < end && job_ok(job); i++) {
        if (writer->rows.count - i > 24)
            look_ahead(writer, rows + i);
        if (vec_push(job, &piece.rows,
                     (struct row_of_kind){*row_at(writer->profile, rows[i]), rows[i].kind}) &&
            (i + 1 == end || rows[i + 1].stack != rows[i].stack))
            add_stack(&piece);
    }
    vec_free(&piece.rows);
    mem_free(piece.values);
    mem_free(piece.levels);
    mem_free(locations);
}

static struct encoded *encode_numbers(const struct pprof_writer *writer)
{
    const id_vec *ids = &writer->locations.ids;
    if (varint_size(ids->count) >= sizeof(struct encoded))
        return NULL;
    struct encoded *all = mem_new(writer->job, writer->locations.numbers.count, sizeof *all);
    for (size_t number = 1; all && number <= ids->count; number++) {
        struct encoded *encoded = &all[ids->items[number - 1]];
        encoded->size = (uint8_t)varint_size(number);
        put_varint(encoded->bytes + sizeof encoded->bytes - encoded->size, number);
    }
    return all;
}

static size_t choose_rows_in_piece(const struct pprof_writer *writer)
{
    size_t sets = writer->profile->label_sets.count, most_labels = 0, besides = writer->columns.count + 16;
    for (size_t set = 0; set < sets; set++)
        most_labels = MAX(most_labels, writer->label_sets[set].length);
    size_t usual = besides + writer->labels.count / MAX(sets, 1) +
                   2 * (size_t)(writer->all_depths / MAX(writer->rows.count, 1));
    return MAX(MIN(USUAL_PIECE / usual, LARGEST_PIECE / (besides + most_labels + 3 * writer->deepest)), 1);
}

void pprof_write_samples(struct pprof_writer *writer)
{
    size_t places = writer->profile->kinds.count * 2;
    struct samples samples = {writer, encode_numbers(writer),
                              mem_new(writer->job, places, sizeof *samples.column_of),
                              choose_rows_in_piece(writer)};
    if (job_ok(writer->job)) {
        for (size_t i = 0; i < places; i++)
            samples.column_of[i] = (uint32_t)writer->columns.count;
        for (uint32_t i = 0; i < writer->columns.count; i++)
            samples.column_of[writer->columns.items[i].kind * 2 + writer->columns.items[i].role] = i;
        sink_write_pieces(writer->sink, (struct item_list){writer->rows.count, samples.rows_in_piece,
                                                           encode_piece, &samples});
    }
    mem_free(samples.encoded);
    mem_free(samples.column_of);
}

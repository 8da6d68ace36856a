#include "formats/pfz/archive/columns.h"

/* A field with fewer values would spend more on being a column of its own than it could gain. */
enum { SHORTEST_COLUMN = 24, STRING_LEVEL = 12 };

bool columns_set_fields(struct job *job, struct chunk_columns *columns, size_t field_count)
{
    if (!vec_extend(job, &columns->fields, 2 * field_count))
        return false;
    columns->field_count = field_count;
    for (size_t i = 0; i < columns->fields.count; i++)
        columns->fields.items[i].count = 0;
    return true;
}

static void gather_short_fields(struct job *job, struct chunk_columns *columns)
{
    columns->sizes.count = columns->short_values.count = 0;
    for (size_t i = 0; i < 2 * columns->field_count; i++) {
        const number_vec *field = &columns->fields.items[i];
        vec_push(job, &columns->sizes, MIN(field->count, SHORTEST_COLUMN));
        for (size_t row = 0; field->count < SHORTEST_COLUMN && row < field->count; row++)
            vec_push(job, &columns->short_values,
                     zigzag((int64_t)(field->items[row] - (row ? field->items[row - 1] : 0))));
    }
}

bool columns_pack(struct job *job, struct chunk_columns *columns, size_t unpacked_size, byte_vec *payload)
{
    struct guesser *guesser = &columns->guesser;
    const number_vec *fields = columns->fields.items;
    payload->count = guesser->codec.spent = 0;
    stream_pack(job, &guesser->codec, &columns->strings, STRING_LEVEL, payload);
    for (size_t i = 0; i < CHUNK_COLUMNS; i++)
        guessed_pack(job, guesser, &columns->columns[i], NULL, 0, payload);
    gather_short_fields(job, columns);
    if (!job_ok(job))
        return false;
    column_pack(job, &guesser->codec, &columns->sizes, 0, payload);
    column_pack(job, &guesser->codec, &columns->short_values, 0, payload);
    for (size_t i = 0; i < 2 * columns->field_count && job_ok(job); i++)
        if (fields[i].count >= SHORTEST_COLUMN)
            guessed_pack(job, guesser, &fields[i], fields, i, payload);
    return vec_extend(job, payload, MAX(guesser->codec.spent, unpacked_size) / MAX_EXPANSION + 1) &&
           job_ok(job);
}

static bool take_short_field(struct job *job, const number_vec *from, size_t *taken, size_t count,
                             number_vec *field)
{
    if (count > from->count - *taken || (count && !vec_reserve(job, field, count)))
        return false;
    for (uint64_t value = 0; field->count < count;)
        field->items[field->count++] = value += (uint64_t)unzigzag(from->items[(*taken)++]);
    return true;
}

bool columns_unpack(struct job *job, struct chunk_columns *columns, struct span payload)
{
    struct guesser *guesser = &columns->guesser;
    struct cursor in = cursor_over(payload.text, payload.length);
    guesser->codec.spent = 0;
    guesser->codec.budget = (uint64_t)payload.length * MAX_EXPANSION;
    bool sound = stream_unpack(job, &guesser->codec, &in, &columns->strings);
    for (size_t i = 0; sound && i < CHUNK_COLUMNS; i++)
        sound = guessed_unpack(job, guesser, &in, NULL, 0, &columns->columns[i]);
    sound = sound && column_unpack(job, &guesser->codec, &in, &columns->sizes) &&
            column_unpack(job, &guesser->codec, &in, &columns->short_values) &&
            columns_set_fields(job, columns, columns->sizes.count / 2);
    number_vec *fields = columns->fields.items;
    for (size_t i = 0, taken = 0; sound && i < 2 * columns->field_count; i++)
        sound =
            columns->sizes.items[i] < SHORTEST_COLUMN
                ? take_short_field(job, &columns->short_values, &taken, columns->sizes.items[i], &fields[i])
                : guessed_unpack(job, guesser, &in, fields, i, &fields[i]);
    return sound;
}

void columns_free(struct chunk_columns *columns)
{
    for (size_t i = 0; i < CHUNK_COLUMNS; i++)
        vec_free(&columns->columns[i]);
    for (size_t i = 0; i < columns->fields.count; i++)
        vec_free(&columns->fields.items[i]);
    vec_free(&columns->fields);
    vec_free(&columns->strings);
    vec_free(&columns->sizes);
    vec_free(&columns->short_values);
    guesser_free(&columns->guesser);
}

#include "arrow/table.h"

#include "core/context.h"

static size_t value_size(enum arrow_type type)
{
    return type == ARROW_BOOLEAN ? 1 : type == ARROW_ID || type == ARROW_NAME ? 4 : 8;
}

prof_table *table_new(struct job *job)
{
    prof_table *table = job_ok(job) ? mem_new(job, 1, sizeof *table) : NULL;
    if (!table)
        return NULL;
    table->holders = 1;
    table->context = job->context;
    context_hold(table->context);
    return table;
}

static void column_free(struct arrow_column *column)
{
    for (struct arrow_column *child; column; column = child) {
        child = column->child;
        vec_free(&column->bits);
        vec_free(&column->values);
        vec_free(&column->text);
        index_free(&column->index);
        mem_free(column);
    }
}

void prof_table_free(prof_table *table)
{
    if (!table || atomic_fetch_sub(&table->holders, 1) > 1)
        return;
    prof_context *context = table->context;
    for (size_t i = 0; i < table->columns.count; i++)
        column_free(table->columns.items[i]);
    vec_free(&table->columns);
    arena_free(&table->names);
    mem_free(table);
    context_release(context);
}

size_t prof_table_rows(const prof_table *table)
{
    return table->rows;
}

const char *prof_table_column(const prof_table *table, size_t index, const char **unit)
{
    if (index >= table->columns.count)
        return NULL;
    if (unit)
        *unit = table->columns.items[index]->unit;
    return table->columns.items[index]->name;
}

static struct arrow_column *column_new(struct job *job, enum arrow_type type)
{
    struct arrow_column *column = mem_new(job, 1, sizeof *column);
    if (!column)
        return NULL;
    column->type = type;
    column->name = "item";
    /* Some consumers refuse a buffer that is NULL, even if it has no rows. */
    vec_reserve(job, &column->values, 1);
    if (type == ARROW_TEXT)
        vec_reserve(job, &column->text, 1);
    if (type == ARROW_TEXT || type == ARROW_NAMES)
        vec_extend(job, &column->values, sizeof(int64_t));
    if (type == ARROW_NAME || type == ARROW_NAMES)
        column->child = column_new(job, type == ARROW_NAME ? ARROW_TEXT : ARROW_NAME);
    return column;
}

/* The number of pairs, and then each key and value after its length. */
static const char *metadata_of_unit(struct job *job, prof_table *table, struct span unit)
{
    const struct {
        int32_t pairs, key_length;
        char key[4];
        int32_t value_length;
    } head = {1, 4, {'u', 'n', 'i', 't'}, (int32_t)unit.length};
    char *metadata = arena_take(job, &table->names, sizeof head + unit.length);
    if (metadata)
        memcpy(mempcpy(metadata, &head, sizeof head), unit.text, unit.length);
    return metadata;
}

struct arrow_column *table_add_column(struct job *job, prof_table *table, enum arrow_type type,
                                      struct span name, struct span unit)
{
    struct arrow_column *column = job_ok(job) ? column_new(job, type) : NULL;
    if (!column || !vec_push(job, &table->columns, column)) {
        column_free(column);
        return NULL;
    }
    column->name = arena_copy(job, &table->names, name.text, name.length);
    column->unit = arena_copy(job, &table->names, unit.text, unit.length);
    column->metadata = unit.length ? metadata_of_unit(job, table, unit) : NULL;
    return job_ok(job) ? column : NULL;
}

void *column_add_rows(struct job *job, struct arrow_column *column, size_t rows)
{
    size_t size = rows * value_size(column->type);
    if (!vec_reserve(job, &column->values, size))
        return NULL;
    column->rows += rows;
    column->values.count += size;
    return column->values.items + column->values.count - size;
}

struct full_column table_add_full_column(struct job *job, prof_table *table, enum arrow_type type,
                                         struct span name, struct span unit)
{
    struct arrow_column *column = table_add_column(job, table, type, name, unit);
    return (struct full_column){column, {column ? column_add_rows(job, column, table->rows) : NULL}};
}

static void add_end(struct job *job, struct arrow_column *column, size_t end)
{
    int64_t *value = column_add_rows(job, column, 1);
    if (value)
        *value = (int64_t)end;
}

void column_add_text(struct job *job, struct arrow_column *column, struct span text)
{
    if (bytes_add(job, &column->text, text))
        add_end(job, column, column->text.count);
}

void column_end_list(struct job *job, struct arrow_column *column)
{
    add_end(job, column, column->child->rows);
}

void column_add_null(struct job *job, struct arrow_column *column)
{
    void *value;
    if (column->type == ARROW_TEXT)
        column_add_text(job, column, span_of(""));
    else if (column->type == ARROW_NAMES)
        column_end_list(job, column);
    else if ((value = column_add_rows(job, column, 1)))
        memset(value, 0, value_size(column->type));
    if (job_ok(job))
        column_set_null(job, column, column->rows - 1);
}

struct text_probe {
    const struct arrow_column *dictionary;
    struct span text;
};

static bool has_text(const void *key, uint32_t code)
{
    const struct text_probe *probe = key;
    const int64_t *ends = (const int64_t *)probe->dictionary->values.items + code;
    const char *start = (const char *)probe->dictionary->text.items + ends[0];
    return span_equal(probe->text, (struct span){start, (size_t)(ends[1] - ends[0])});
}

uint32_t column_code(struct job *job, struct arrow_column *column, struct span text)
{
    struct arrow_column *dictionary = column->child;
    uint32_t hash = hash_bytes(text.text, text.length, job->seed);
    uint32_t code = index_find(&dictionary->index, hash, has_text, &(struct text_probe){dictionary, text});
    if (code != NO_ID)
        return code;
    column_add_text(job, dictionary, text);
    return job_ok(job) && index_add(job, &dictionary->index, hash, dictionary->rows - 1)
               ? (uint32_t)dictionary->rows - 1
               : 0;
}

static void pack_booleans(struct arrow_column *column)
{
    uint8_t *bytes = column->values.items;
    for (size_t row = 0; row < column->rows; row++) {
        unsigned bit = (bytes[row] ? 1u : 0u) << row % 8;
        bytes[row / 8] = (uint8_t)(row % 8 ? bytes[row / 8] | bit : bit);
    }
}

static void column_finish(struct job *job, struct arrow_column *column)
{
    if (column->type == ARROW_BOOLEAN)
        pack_booleans(column);
    if (column->nulls && vec_extend(job, &column->bits, (column->rows + 7) / 8))
        for (size_t i = 0; i < column->bits.count; i++)
            column->bits.items[i] = (uint8_t)~column->bits.items[i];
    index_free(&column->index);
}

prof_status table_finish(struct job *job, prof_table *table, prof_table **result, prof_error *error)
{
    for (size_t i = 0; job_ok(job) && i < table->columns.count; i++)
        for (struct arrow_column *column = table->columns.items[i]; column; column = column->child)
            column_finish(job, column);
    *result = job_ok(job) ? table : NULL;
    if (!*result)
        prof_table_free(table);
    return job_finish(job, error);
}

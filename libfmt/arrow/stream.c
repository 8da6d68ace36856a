/*
 * Hands a table over as an Arrow stream of one batch. A consumer may move any child out of a schema or an
 * array and release it by itself, so every one of them holds the table.
 */
#include <errno.h>
#include <stdlib.h>

#include "arrow/table.h"

static const char *const formats[] = {
    [ARROW_BOOLEAN] = "b",  [ARROW_ID] = "I",     [ARROW_NAME] = "i",       [ARROW_INTEGER] = "l",
    [ARROW_UNSIGNED] = "L", [ARROW_REAL] = "g",   [ARROW_TIME] = "tsn:UTC", [ARROW_LOCAL_TIME] = "tsn:",
    [ARROW_TEXT] = "U",     [ARROW_NAMES] = "+L",
};

/* What a schema or an array owns. Its parts are its children, or else its dictionary. */
struct node {
    prof_table *table;
    const void *buffers[3];
    size_t count;
    struct ArrowSchema **schemas;
    struct ArrowArray **arrays;
    union part {
        struct ArrowSchema schema;
        struct ArrowArray array;
    } parts[];
};

/* Here and below, a `column` that is NULL stands for the table: a struct of all its columns. */
static struct node *node_new(prof_table *table, const struct arrow_column *column)
{
    size_t count = column ? column->child != NULL : table->columns.count;
    struct node *node = calloc(1, sizeof *node + count * (sizeof(union part) + 2 * sizeof(void *)));
    if (!node)
        return NULL;
    atomic_fetch_add(&table->holders, 1);
    node->table = table;
    node->count = count;
    node->schemas = (struct ArrowSchema **)(node->parts + count);
    node->arrays = (struct ArrowArray **)(node->schemas + count);
    for (size_t i = 0; i < count; i++) {
        node->schemas[i] = &node->parts[i].schema;
        node->arrays[i] = &node->parts[i].array;
    }
    return node;
}

static void node_free(struct node *node)
{
    prof_table_free(node->table);
    free(node);
}

static const struct arrow_column *part_of(const prof_table *table, const struct arrow_column *column,
                                          size_t index)
{
    return column ? column->child : table->columns.items[index];
}

static void release_schema(struct ArrowSchema *schema)
{
    struct node *node = schema->private_data;
    for (size_t i = 0; i < node->count; i++)
        if (node->schemas[i]->release)
            node->schemas[i]->release(node->schemas[i]);
    schema->release = NULL;
    node_free(node);
}

static void release_array(struct ArrowArray *array)
{
    struct node *node = array->private_data;
    for (size_t i = 0; i < node->count; i++)
        if (node->arrays[i]->release)
            node->arrays[i]->release(node->arrays[i]);
    array->release = NULL;
    node_free(node);
}

static bool export_schema(prof_table *table, const struct arrow_column *column, struct ArrowSchema *schema)
{
    struct node *node = node_new(table, column);
    if (!node)
        return false;
    bool is_coded = column && column->type == ARROW_NAME;
    *schema = (struct ArrowSchema){
        .format = column ? formats[column->type] : "+s",
        .name = column ? column->name : "",
        .metadata = column ? column->metadata : NULL,
        .flags = column ? ARROW_FLAG_NULLABLE : 0,
        .n_children = is_coded ? 0 : (int64_t)node->count,
        .children = is_coded || !node->count ? NULL : node->schemas,
        .dictionary = is_coded ? node->schemas[0] : NULL,
        .release = release_schema,
        .private_data = node,
    };
    for (size_t i = 0; i < node->count; i++) {
        if (!export_schema(table, part_of(table, column, i), node->schemas[i])) {
            release_schema(schema);
            return false;
        }
    }
    return true;
}

static bool export_array(prof_table *table, const struct arrow_column *column, struct ArrowArray *array)
{
    struct node *node = node_new(table, column);
    if (!node)
        return false;
    bool is_coded = column && column->type == ARROW_NAME;
    if (column) {
        node->buffers[0] = column->nulls ? column->bits.items : NULL;
        node->buffers[1] = column->values.items;
        node->buffers[2] = column->text.items;
    }
    *array = (struct ArrowArray){
        .length = (int64_t)(column ? column->rows : table->rows),
        .null_count = column ? (int64_t)column->nulls : 0,
        .n_buffers = column ? 2 + (column->type == ARROW_TEXT) : 1,
        .n_children = is_coded ? 0 : (int64_t)node->count,
        .buffers = node->buffers,
        .children = is_coded || !node->count ? NULL : node->arrays,
        .dictionary = is_coded ? node->arrays[0] : NULL,
        .release = release_array,
        .private_data = node,
    };
    for (size_t i = 0; i < node->count; i++) {
        if (!export_array(table, part_of(table, column, i), node->arrays[i])) {
            release_array(array);
            return false;
        }
    }
    return true;
}

struct stream {
    prof_table *table;
    bool ended;
};

static int get_schema(struct ArrowArrayStream *self, struct ArrowSchema *schema)
{
    const struct stream *stream = self->private_data;
    return export_schema(stream->table, NULL, schema) ? 0 : ENOMEM;
}

static int get_next(struct ArrowArrayStream *self, struct ArrowArray *array)
{
    struct stream *stream = self->private_data;
    *array = (struct ArrowArray){0};
    stream->ended = stream->ended || export_array(stream->table, NULL, array);
    return stream->ended ? 0 : ENOMEM;
}

/* Arrow allows this call only after a failure, and there is one way to fail. */
static const char *get_last_error(struct ArrowArrayStream *self)
{
    return "out of memory";
}

static void release_stream(struct ArrowArrayStream *self)
{
    struct stream *stream = self->private_data;
    self->release = NULL;
    prof_table_free(stream->table);
    free(stream);
}

bool prof_table_stream(prof_table *table, struct ArrowArrayStream *self)
{
    struct stream *stream = calloc(1, sizeof *stream);
    *self = (struct ArrowArrayStream){0};
    if (!stream)
        return false;
    atomic_fetch_add(&table->holders, 1);
    stream->table = table;
    *self = (struct ArrowArrayStream){get_schema, get_next, get_last_error, release_stream, stream};
    return true;
}

/* The tables that all threads share. They list only what the stacks use. */
#include "render/firefox/firefox.h"

struct tables {
    struct firefox *firefox;
    struct numbering frames; /* the tree's frames times two, plus 1 for an idle leaf */
    struct numbering functions;
};

/* The tree's node that a row of the stack table stands for. */
static uint32_t node_of(const struct firefox *firefox, size_t stack)
{
    size_t nodes = firefox->tree.nodes.count - 1;
    return stack < nodes ? (uint32_t)stack + 1
                         : firefox->tree.leaves.items[firefox->idle_leaves.ids.items[stack - nodes]];
}

static void write_frame_index(struct tables *tables, size_t stack)
{
    struct firefox *firefox = tables->firefox;
    prof_id frame = firefox->tree.nodes.items[node_of(firefox, stack)].frame;
    bool idle = stack >= firefox->tree.nodes.count - 1;
    json_put_integer(&firefox->json, NULL,
                     (int64_t)number_of(firefox->job, &tables->frames, frame * 2 + idle) - 1);
}

static void write_prefix(struct json_writer *json, uint32_t parent)
{
    if (parent)
        json_put_integer(json, NULL, parent - 1);
    else
        json_put_null(json, NULL);
}

static void write_stacks(struct tables *tables)
{
    struct firefox *firefox = tables->firefox;
    struct json_writer *json = &firefox->json;
    const struct call_node *nodes = firefox->tree.nodes.items;
    uint32_t *parents = mem_new(firefox->job, firefox->tree.nodes.count, sizeof *parents);
    if (!parents)
        return;
    for (uint32_t node = 0; node < firefox->tree.nodes.count; node++)
        for (uint32_t child = node + 1; child < nodes[node].end; child = nodes[child].end)
            parents[child] = node;
    size_t count = firefox->tree.nodes.count - 1 + firefox->idle_leaves.ids.count;
    json_open_object(json, "stackTable");
    WRITE_COLUMN(json, "frame", count, write_frame_index(tables, i));
    WRITE_COLUMN(json, "prefix", count, write_prefix(json, parents[node_of(firefox, i)]));
    json_put_integer(json, "length", (int64_t)count);
    json_close_object(json);
    mem_free(parents);
}

static int64_t category_of(const struct firefox *firefox, prof_id key)
{
    if (key % 2)
        return CATEGORY_IDLE;
    return key / 2 < firefox->tree.frames ? firefox->profile->frames.items[key / 2].type : PROF_FRAME_UNKNOWN;
}

static int64_t function_index(struct tables *tables, prof_id key)
{
    struct firefox *firefox = tables->firefox;
    prof_id function = call_tree_function(&firefox->tree, &firefox->functions, key / 2);
    return (int64_t)number_of(firefox->job, &tables->functions, function) - 1;
}

static void write_frames(struct tables *tables)
{
    struct json_writer *json = &tables->firefox->json;
    const prof_id *keys = tables->frames.ids.items;
    size_t count = tables->frames.ids.count;
    json_open_object(json, "frameTable");
    WRITE_COLUMN(json, "func", count, json_put_integer(json, NULL, function_index(tables, keys[i])));
    WRITE_COLUMN(json, "category", count,
                 json_put_integer(json, NULL, category_of(tables->firefox, keys[i])));
    write_constant_column(json, "subcategory", count, "0");
    write_constant_column(json, "address", count, "-1");
    write_constant_column(json, "inlineDepth", count, "0");
    write_constant_column(json, "innerWindowID", count, "0");
    write_constant_column(json, "nativeSymbol", count, "null");
    write_constant_column(json, "line", count, "null");
    write_constant_column(json, "column", count, "null");
    json_put_integer(json, "length", (int64_t)count);
    json_close_object(json);
}

static void write_functions_and_strings(struct tables *tables)
{
    struct firefox *firefox = tables->firefox;
    struct json_writer *json = &firefox->json;
    size_t count = tables->functions.ids.count, texts = firefox->texts.ids.count;
    json_open_object(json, "funcTable");
    WRITE_COLUMN(json, "name", count, json_put_integer(json, NULL, (int64_t)(texts + i)));
    write_constant_column(json, "isJS", count, "false");
    write_constant_column(json, "relevantForJS", count, "false");
    write_constant_column(json, "resource", count, "-1");
    write_constant_column(json, "source", count, "null");
    write_constant_column(json, "lineNumber", count, "null");
    write_constant_column(json, "columnNumber", count, "null");
    json_put_integer(json, "length", (int64_t)count);
    json_close_object(json);
    WRITE_COLUMN(json, "stringArray", texts + count,
                 json_put_string(
                     json, NULL,
                     i < texts ? model_text(firefox->profile, firefox->texts.ids.items[i])
                               : function_name(&firefox->functions, tables->functions.ids.items[i - texts])));
}

void firefox_write_tables(struct firefox *firefox)
{
    struct json_writer *json = &firefox->json;
    struct tables tables = {firefox};
    json_open_object(json, "shared");
    if (vec_extend(firefox->job, &tables.frames.numbers, 2 * (firefox->tree.frames + ADDED_FRAMES)) &&
        vec_extend(firefox->job, &tables.functions.numbers, firefox->functions.list.count)) {
        write_stacks(&tables);
        write_frames(&tables);
        write_functions_and_strings(&tables);
    }
    json_put_literal(json, "resourceTable",
                     span_of("{\"lib\":[],\"name\":[],\"host\":[],\"type\":[],\"length\":0}"));
    json_put_literal(
        json, "nativeSymbols",
        span_of("{\"libIndex\":[],\"address\":[],\"name\":[],\"functionSize\":[],\"length\":0}"));
    json_put_literal(
        json, "sources",
        span_of("{\"id\":[],\"filename\":[],\"startLine\":[],\"startColumn\":[],\"sourceMapURL\":[],"
                "\"length\":0}"));
    json_close_object(json);
    numbering_free(&tables.frames);
    numbering_free(&tables.functions);
}

/* Events and pool entries, from fixed-width integers to varints. */
#include <stdlib.h>

#include "jfr/encode.h"
#include "jfr/legacy/legacy.h"

enum { DEEPEST = 16 };

/* A pool entry. The old format can define a key again; the new one gives each definition a key of its own. */
struct definition {
    const struct legacy_type *type;
    uint64_t key;
    int64_t ticks;
    const uint8_t *value;
};

struct rewriter {
    struct chunk *chunk;
    struct job *job;
    struct legacy_schema schema;
    VEC(struct definition) definitions;
    size_t sorted; /* how many of them can be looked up */
    int64_t ticks; /* the time for which keys are looked up */
    byte_vec out;
    int64_t setting_id, setting_period;
};

static int compare_definitions(const void *first, const void *second)
{
    const struct definition *a = first, *b = second;
    if (a->type->id != b->type->id)
        return COMPARE(a->type->id, b->type->id);
    return a->key != b->key       ? COMPARE(a->key, b->key)
           : a->ticks != b->ticks ? COMPARE(a->ticks, b->ticks)
                                  : COMPARE(a->value, b->value);
}

static bool defines(const struct rewriter *rewriter, size_t index, uint64_t type, uint64_t key)
{
    return index < rewriter->sorted && rewriter->definitions.items[index].type->id == type &&
           rewriter->definitions.items[index].key == key;
}

static uint64_t key_of(const struct rewriter *rewriter, size_t index)
{
    const struct definition *definition = &rewriter->definitions.items[index];
    /* The low half stays, since a thread's key is its id. */
    uint64_t again = UINT64_C(5) << 60 | (uint64_t)index << 32 | (uint32_t)definition->key;
    return defines(rewriter, index - 1, definition->type->id, definition->key) ? again : definition->key;
}

/* As in JMC, a key means its first definition at or after the time. Failing that, we take its last. */
static uint64_t new_key(const struct rewriter *rewriter, uint32_t content, uint64_t key)
{
    struct definition wanted = {&(struct legacy_type){.id = NEW_CONTENT(content)}, key, rewriter->ticks,
                                rewriter->chunk->bytes.items};
    size_t low = 0;
    for (size_t high = rewriter->sorted; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (compare_definitions(&rewriter->definitions.items[middle], &wanted) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    low -= !defines(rewriter, low, wanted.type->id, key);
    return defines(rewriter, low, wanted.type->id, key) ? key_of(rewriter, low) : key;
}

static uint64_t read_integer(struct cursor *cursor, uint32_t data)
{
    static const uint8_t sizes[] = {1, 1, 1, 2, 2, 4, 4, 8, 8};
    if (data > OLD_U64)
        cursor_fail(cursor);
    return cursor->failed ? 0 : cursor_big_endian(cursor, sizes[data]);
}

static void rewrite_struct(struct rewriter *rewriter, struct cursor *cursor, uint32_t layout, unsigned depth);

static void rewrite_value(struct rewriter *rewriter, struct cursor *cursor, const struct legacy_field *field,
                          uint32_t data, unsigned depth)
{
    struct job *job = rewriter->job;
    if (data <= OLD_U64) {
        uint64_t value = field->is_absent ? 0 : read_integer(cursor, data);
        if (field->content)
            value = new_key(rewriter, field->content, value);
        else if (data == OLD_BOOL)
            value = value != 0;
        else if (data % 2)
            value = data == OLD_I8    ? (uint64_t)(int8_t)value
                    : data == OLD_I16 ? (uint64_t)(int16_t)value
                    : data == OLD_I32 ? (uint64_t)(int32_t)value
                                      : value;
        if (!depth && span_is(field->name, "id"))
            rewriter->setting_id = (int64_t)value;
        if (!depth && span_is(field->name, "period"))
            rewriter->setting_period = (int64_t)value;
        add_number(job, &rewriter->out, value);
    } else if (data <= OLD_UTF8) {
        size_t length = data == OLD_UTF8 ? cursor_big_endian(cursor, 2) : data == OLD_FLOAT ? 4 : 8;
        struct span bytes = {(const char *)cursor_take(cursor, length), length};
        if (bytes.text && data == OLD_UTF8)
            add_string(job, &rewriter->out, bytes);
        else if (bytes.text)
            bytes_add(job, &rewriter->out, bytes);
    } else if (data == OLD_UTF16) {
        uint64_t count = cursor_big_endian(cursor, 4);
        add_number(job, &rewriter->out, STRING_UTF16);
        add_number(job, &rewriter->out, count);
        for (; count && !cursor->failed; count--)
            add_number(job, &rewriter->out, cursor_big_endian(cursor, 2));
    } else if (data == field->data && (data == OLD_STRUCT || data == OLD_STRUCT_ARRAY)) {
        rewrite_struct(rewriter, cursor, field->inner, depth + 1);
    } else {
        cursor_fail(cursor);
    }
}

static void rewrite_struct(struct rewriter *rewriter, struct cursor *cursor, uint32_t layout, unsigned depth)
{
    const struct legacy_schema *schema = &rewriter->schema;
    /* An empty struct inside another would be work that takes no bytes. */
    if (layout >= schema->structs.count || depth > DEEPEST ||
        (depth && !schema->structs.items[layout].field_count))
        cursor_fail(cursor);
    for (uint32_t i = 0; !cursor->failed && i < schema->structs.items[layout].field_count; i++) {
        const struct legacy_field *field =
            &schema->fields.items[schema->structs.items[layout].first_field + i];
        bool is_array = field->data == OLD_ARRAY || field->data == OLD_STRUCT_ARRAY;
        uint64_t count = is_array ? cursor_big_endian(cursor, 4) : 1;
        if (is_array)
            add_number(rewriter->job, &rewriter->out, count);
        for (; count && !cursor->failed; count--)
            rewrite_value(rewriter, cursor, field, field->data == OLD_ARRAY ? field->inner : field->data,
                          depth);
    }
}

static const struct legacy_type *find_type(const struct rewriter *rewriter, uint64_t id)
{
    uint32_t index = table_find(rewriter->job, &rewriter->schema.types, &id, sizeof id);
    return index == NO_ID ? NULL : &rewriter->schema.types.items[index];
}

static void list_definitions(struct rewriter *rewriter, struct cursor *cursor, uint32_t old_type)
{
    if (old_type != JFR_CHECKPOINT_EVENT)
        return;
    struct definition definition = {.ticks = (int64_t)cursor_big_endian(cursor, 8)};
    cursor_take(cursor, 8);
    while (cursor_left(cursor) && job_ok(rewriter->job)) {
        definition.type = find_type(rewriter, NEW_CONTENT(cursor_big_endian(cursor, 4)));
        uint64_t count = cursor_big_endian(cursor, 4);
        if (!definition.type)
            cursor_fail(cursor);
        for (; count && definition.type && !cursor->failed; count--) {
            definition.key = read_integer(cursor, definition.type->key_data);
            definition.value = cursor->at;
            rewriter->out.count = 0;
            rewrite_struct(rewriter, cursor, definition.type->layout, 1);
            vec_push(rewriter->job, &rewriter->definitions, definition);
        }
    }
}

static void add_setting(struct rewriter *rewriter)
{
    char period[DECIMAL_SIZE + 3];
    memcpy(period + text_decimal(period, rewriter->setting_period, 0), " ms", 4);
    size_t start = jfr_event_begin(rewriter->job, &rewriter->out, NEW_SETTING);
    add_number(rewriter->job, &rewriter->out, (uint64_t)rewriter->ticks);
    add_number(rewriter->job, &rewriter->out, NEW_EVENT((uint32_t)rewriter->setting_id));
    add_string(rewriter->job, &rewriter->out, span_of("period"));
    add_string(rewriter->job, &rewriter->out, span_of(period));
    jfr_event_end(rewriter->job, &rewriter->out, start);
}

static void rewrite_event(struct rewriter *rewriter, struct cursor *cursor, uint32_t old_type)
{
    struct job *job = rewriter->job;
    const struct legacy_type *type =
        old_type > JFR_CHECKPOINT_EVENT ? find_type(rewriter, NEW_EVENT(old_type)) : NULL;
    if (!type)
        return;
    size_t start = jfr_event_begin(job, &rewriter->out, type->id);
    if (type->matters || type->is_setting) {
        uint64_t end = cursor_big_endian(cursor, 8),
                 begin = type->has_start ? cursor_big_endian(cursor, 8) : end;
        rewriter->ticks = (int64_t)end;
        rewriter->setting_id = rewriter->setting_period = 0;
        add_number(job, &rewriter->out, begin);
        add_number(job, &rewriter->out, end - begin);
        if (type->has_thread)
            add_number(job, &rewriter->out, new_key(rewriter, THREAD_CONTENT, cursor_big_endian(cursor, 4)));
        if (type->has_stack)
            add_number(job, &rewriter->out, new_key(rewriter, STACK_CONTENT, cursor_big_endian(cursor, 8)));
        rewrite_struct(rewriter, cursor, type->layout, 0);
    }
    jfr_event_end(job, &rewriter->out, start);
    if (type->is_setting)
        add_setting(rewriter);
}

static bool each_event(struct rewriter *rewriter, void (*visit)(struct rewriter *, struct cursor *, uint32_t))
{
    const struct chunk *chunk = rewriter->chunk;
    struct cursor rest = cursor_over(chunk->bytes.items + JFR_LEGACY_HEADER_SIZE,
                                     chunk->header.metadata_offset - JFR_LEGACY_HEADER_SIZE);
    while (cursor_left(&rest) && job_ok(rewriter->job)) {
        struct cursor fields = rest;
        uint64_t size = cursor_big_endian(&fields, 4), type = cursor_big_endian(&fields, 4);
        if (size < 8 || size > cursor_left(&rest))
            return chunk_fail(chunk->job, chunk, rest.at, "an event's size does not fit its chunk");
        fields.end = rest.at += size;
        visit(rewriter, &fields, (uint32_t)type);
        if (fields.failed)
            return chunk_fail(chunk->job, chunk, fields.at, "an event does not match its fields");
    }
    return job_ok(rewriter->job);
}

static void add_checkpoint(struct rewriter *rewriter)
{
    struct job *job = rewriter->job;
    size_t start = jfr_event_begin(job, &rewriter->out, JFR_CHECKPOINT_EVENT);
    rewriter->chunk->header.checkpoint_offset = start;
    /* Its time, duration, delta and mask; then a pool for each entry. */
    bytes_add(job, &rewriter->out, (struct span){"\0\0\0\0", 4});
    add_number(job, &rewriter->out, rewriter->sorted);
    for (size_t i = 0; i < rewriter->sorted; i++) {
        const struct definition *definition = &rewriter->definitions.items[i];
        struct cursor cursor = chunk_cursor(rewriter->chunk, definition->value);
        add_number(job, &rewriter->out, definition->type->id);
        add_number(job, &rewriter->out, 1);
        add_number(job, &rewriter->out, key_of(rewriter, i));
        rewriter->ticks = definition->ticks;
        rewrite_struct(rewriter, &cursor, definition->type->layout, 1);
    }
    jfr_event_end(job, &rewriter->out, start);
}

bool legacy_rewrite(struct chunk *chunk)
{
    struct rewriter rewriter = {.chunk = chunk, .job = chunk->job};
    if (legacy_read_metadata(chunk, &rewriter.schema) && each_event(&rewriter, list_definitions)) {
        rewriter.sorted = rewriter.definitions.count;
        if (rewriter.sorted)
            qsort(rewriter.definitions.items, rewriter.sorted, sizeof(struct definition),
                  compare_definitions);
        rewriter.out.count = 0;
        if (vec_extend(chunk->job, &rewriter.out, JFR_HEADER_SIZE) && each_event(&rewriter, rewrite_event))
            add_checkpoint(&rewriter);
    }
    if (job_ok(chunk->job) && !chunk->wants_old_event) {
        chunk->header.metadata_offset = rewriter.out.count;
        chunk->header.major = 2;
        chunk->header.minor = 0;
        legacy_add_metadata(chunk, &rewriter.schema, &rewriter.out);
    }
    if (job_ok(chunk->job)) {
        byte_vec old = chunk->bytes;
        chunk->bytes = rewriter.out;
        chunk->rewritten = true;
        rewriter.out = old;
    }
    vec_free(&rewriter.out);
    vec_free(&rewriter.definitions);
    vec_free(&rewriter.schema.fields);
    vec_free(&rewriter.schema.structs);
    table_free(&rewriter.schema.types);
    vec_free(&rewriter.schema.type_words);
    vec_free(&rewriter.schema.field_words);
    return job_ok(chunk->job);
}

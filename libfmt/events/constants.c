#include "events/constants.h"

#include "jfr/copy.h"

enum { RECENT_BITS = 13, NOT_MEASURED = 1 };

bool constants_begin(struct used_constants *used, struct chunk_reader *jfr)
{
    const struct chunk *chunk = jfr->chunk;
    used->jfr = jfr;
    used->waiting.count = used->recent.count = 0;
    vec_extend(jfr->job, &used->recent, 1 << RECENT_BITS);
    vec_extend(jfr->job, &used->lengths, chunk->types.count);
    for (size_t i = 0; i < chunk->types.count && job_ok(jfr->job); i++) {
        used->lengths.items[i].count = 0;
        vec_extend(jfr->job, &used->lengths.items[i], chunk->pools.items[i].count);
    }
    return job_ok(jfr->job);
}

static void look_up(struct used_constants *used, const struct jfr_type *type, uint64_t key)
{
    const struct pool_entry *entry = pool_find(used->jfr, type, key);
    if (!entry)
        return;
    uint32_t place = (uint32_t)(entry - chunk_pool(used->jfr->chunk, type)->items);
    if (used->lengths.items[type->index].items[place])
        return;
    used->lengths.items[type->index].items[place] = NOT_MEASURED;
    vec_push(used->jfr->job, &used->waiting, (struct waiting_entry){type->index, place});
}

ALWAYS_INLINE void use_key(struct used_constants *used, const struct jfr_type *type, uint64_t key)
{
    struct recent_key *recent =
        &used->recent.items[(key + (uintptr_t)type) * UINT64_C(0x9E3779B97F4A7C15) >> (64 - RECENT_BITS)];
    if (recent->key == key && recent->type == type)
        return;
    *recent = (struct recent_key){key, type};
    look_up(used, type, key);
}

/* For structs that are nothing but varints, such as frames. False if the chunk ends too soon after them. */
static bool use_varints(struct used_constants *used, struct cursor *cursor, const struct jfr_type *type,
                        uint64_t count)
{
    uint64_t total = count * type->varints;
    if (cursor_left(cursor) < total * JFR_VARINT_SIZE + READ_AHEAD ||
        !vec_reserve(used->jfr->job, &used->numbers, total))
        return false;
    const uint64_t *numbers = used->numbers.items;
    cursor->at = used->jfr->chunk->scanner.read(cursor->at, total, used->numbers.items);
    for (size_t field = 0; field < type->varints; field++)
        for (size_t i = field; type->fields[field].pooled && i < total; i += type->varints)
            use_key(used, type->fields[field].type, numbers[i]);
    return true;
}

/* Goes no deeper than the check of the value's bytes did. */
static void use_values(struct used_constants *used, struct cursor *cursor, const struct jfr_type *type,
                       uint64_t count)
{
    const struct chunk *chunk = used->jfr->chunk;
    if (type->encoding < JFR_STRING) {
        jfr_skip_values(chunk, cursor, type, count);
        return;
    }
    if (type->varints && use_varints(used, cursor, type, count))
        return;
    for (; count && !cursor->failed; count--) {
        if (type->encoding == JFR_STRING) {
            struct cursor string = *cursor;
            if (cursor_byte(&string) == STRING_POOLED)
                use_key(used, chunk->string_type, jfr_varint(&string));
            jfr_skip_values(chunk, cursor, type, 1);
        }
        for (const struct jfr_field *field = type->fields; field < type->fields + type->field_count;
             field++) {
            uint64_t values = field->array ? jfr_read_count(cursor, field) : 1;
            if (field->pooled)
                while (values--)
                    use_key(used, field->type, jfr_varint(cursor));
            else if (field->is_varint)
                jfr_varint(cursor);
            else
                use_values(used, cursor, field->type, values);
        }
    }
}

void constants_use(struct used_constants *used, const struct jfr_type *type, struct span fields)
{
    struct cursor cursor = cursor_over(fields.text, fields.length);
    if (type->field_count)
        use_values(used, &cursor, type, 1);
}

void constants_use_pool(struct used_constants *used, const struct jfr_type *type)
{
    for (size_t i = 0; type && i < chunk_pool(used->jfr->chunk, type)->count; i++)
        use_key(used, type, chunk_pool(used->jfr->chunk, type)->items[i].key);
}

static void follow_references(struct used_constants *used)
{
    const struct chunk *chunk = used->jfr->chunk;
    for (size_t i = 0; i < used->waiting.count && job_ok(used->jfr->job); i++) {
        struct waiting_entry entry = used->waiting.items[i];
        const uint8_t *value = chunk->pools.items[entry.type].items[entry.place].value;
        struct cursor cursor = chunk_cursor(chunk, value);
        use_values(used, &cursor, &chunk->types.items[entry.type], 1);
        if (cursor.at - value > INT32_MAX)
            reader_fail(used->jfr, value, "a constant is larger than 2 GiB");
        used->lengths.items[entry.type].items[entry.place] = (uint32_t)(cursor.at - value);
    }
    used->waiting.count = 0;
}

static size_t count_used(const id_vec *lengths)
{
    size_t count = 0;
    for (size_t i = 0; i < lengths->count; i++)
        count += lengths->items[i] != 0;
    return count;
}

size_t constants_copy(struct used_constants *used, byte_vec *out)
{
    struct job *job = used->jfr->job;
    const struct chunk *chunk = used->jfr->chunk;
    follow_references(used);
    /* Readers tell async-profiler's C frames by which frame types the pool has, so it stays whole. */
    const struct jfr_type *frame_types = chunk_type_named(chunk, "jdk.types.FrameType");
    if (frame_types && count_used(&used->lengths.items[frame_types->index]))
        constants_use_pool(used, frame_types);
    follow_references(used);

    size_t pools = 0;
    for (size_t i = 0; i < chunk->types.count; i++)
        pools += count_used(&used->lengths.items[i]) > 0;
    size_t start = jfr_copy_begin_pools(job, out, pools);
    for (size_t i = 0; i < chunk->types.count && job_ok(job); i++) {
        const id_vec *lengths = &used->lengths.items[i];
        size_t count = count_used(lengths);
        if (!count)
            continue;
        add_number(job, out, chunk->types.items[i].id);
        add_number(job, out, count);
        for (size_t place = 0; place < lengths->count; place++) {
            if (!lengths->items[place])
                continue;
            add_number(job, out, chunk->pools.items[i].items[place].key);
            vec_append(job, out, chunk->pools.items[i].items[place].value, lengths->items[place]);
        }
    }
    return start;
}

void constants_free(struct used_constants *used)
{
    for (size_t i = 0; i < used->lengths.count; i++)
        vec_free(&used->lengths.items[i]);
    vec_free(&used->lengths);
    vec_free(&used->waiting);
    vec_free(&used->recent);
    vec_free(&used->numbers);
}

#include "formats/pfz/archive/encode.h"

#include "jfr/copy.h"

/* Once a reader would need this much for them, the strings and constants are forgotten. */
enum { MOST_MEMORY = BUFFER_SIZE(192 << 20), ITEM_MEMORY = 32 };
/* Longer chains of constants are broken up. */
enum { LONGEST_CHAIN = 100 };
enum { BEING_READ = UINT32_MAX, NOT_A_FIELD = UINT32_MAX };
/* What a number stands for, beside the encodings. A key's shape also has its table. */
enum shape { SHAPE_COUNT = JFR_UNKNOWN + 1, SHAPE_PATH, SHAPE_KEY, SHAPE_BITS = 8 };

static void read_value(struct archive_encoder *encoder, struct cursor *cursor, const struct jfr_type *type,
                       uint32_t field);

/*
 * These keys differ from chunk to chunk for the same value, and mean nothing to any reader. Others do: the
 * key of a thread is its id, `jfr view` groups and orders classes by theirs, and jfrconv goes by a frame
 * type's.
 */
static bool gets_new_keys(struct span type)
{
    return list_has(
        "jdk.types.StackTrace,jdk.types.Method,jdk.types.Package,jdk.types.Symbol,java.lang.String", type);
}

/* A chunk can have two types of one name, and each gets a table. */
static struct type_state *state_of(struct archive_encoder *encoder, const struct jfr_type *type)
{
    struct type_state *state = &encoder->types.items[1 + type->index];
    for (uint64_t id = 0; !state->table && job_ok(encoder->job); id = MAX(id + 1, type->index)) {
        state->keeps_keys = !gets_new_keys(type->name);
        uint64_t seed = encoder->job->seed + 2 * id + state->keeps_keys;
        struct constant_table key = {XXH3_128bits_withSeed(type->name.text, type->name.length, seed)};
        uint32_t table = table_intern(encoder->job, &encoder->tables, &key, sizeof key.name);
        if (table == NO_ID || encoder->tables.items[table].last_chunk == encoder->chunks)
            continue;
        encoder->tables.items[table].last_chunk = encoder->chunks;
        state->table = table;
    }
    return state;
}

static void push(struct archive_encoder *encoder, uint32_t field, uint64_t shape, uint64_t value)
{
    if (vec_reserve(encoder->job, &encoder->values, 1) &&
        vec_push(encoder->job, &encoder->value_fields, field))
        encoder->values.items[encoder->values.count++] = (struct field_value){value, shape};
}

/* Gives 0 for an item that is new, whose number the caller is to fill in. NULL on failure. */
static uint32_t *number_for(struct archive_encoder *encoder, const void *bytes, size_t length, uint64_t sort)
{
    struct known_item key = {XXH3_128bits_withSeed(bytes, length, encoder->job->seed + sort)};
    uint32_t index = table_intern(encoder->job, &encoder->known, &key, sizeof key.hash);
    return index == NO_ID ? NULL : &encoder->known.items[index].number;
}

static uint32_t string_number(struct archive_encoder *encoder, struct span encoded)
{
    uint32_t *number = number_for(encoder, encoded.text, encoded.length, 0);
    if (number && !*number && bytes_add(encoder->job, &encoder->out->strings, encoded)) {
        *number = ++encoder->string_count;
        encoder->memory += encoded.length + ITEM_MEMORY;
    }
    return number ? *number : 0;
}

/*
 * Takes the values from `first` on as one constant; without any, it is a bare key. In a table that gives new
 * keys, a `key` of 0 asks for the next one.
 */
static uint32_t constant_number(struct archive_encoder *encoder, struct type_state *state, uint64_t key,
                                size_t first)
{
    struct job *job = encoder->job;
    size_t count = encoder->values.count - first;
    push(encoder, NOT_A_FIELD, state->table, key);
    const struct field_value *values = encoder->values.items + first;
    uint32_t *number = job_ok(job) ? number_for(encoder, values, (count + 1) * sizeof *values, 1) : NULL;
    encoder->values.count = encoder->value_fields.count = first;
    if (!number || *number)
        return number ? *number : 0;
    struct constant_table *table = &encoder->tables.items[state->table];
    vec_push(job, &state->keys, state->keeps_keys || key ? key : ++table->keys_given);
    vec_push(job, &state->has_value, count > 0);
    vec_append(job, &state->values, values, count);
    vec_append(job, &state->value_fields, encoder->value_fields.items + first, count);
    encoder->memory += 4 * count + ITEM_MEMORY;
    return *number = ++table->count;
}

/*
 * A constant is numbered after those that it refers to. Where that would go round in a circle, or too deep,
 * the reference is stored as a bare key, and its constant reaches the chunk by another way.
 */
static uint32_t follow_key(struct archive_encoder *encoder, const struct jfr_type *type, uint64_t key)
{
    const struct pool_entry *entry = pool_find(&encoder->jfr, type, key);
    struct type_state *state = entry || key ? state_of(encoder, type) : NULL;
    size_t first = encoder->values.count;
    if (!state || !job_ok(encoder->job))
        return 0;
    if (!entry)
        return state->keeps_keys ? constant_number(encoder, state, key, first) : 0;
    struct entry_state *known = &state->entries.items[entry - chunk_pool(&encoder->chunk, type)->items];
    if (known->number && known->number != BEING_READ)
        return known->number;
    if (state->keeps_keys)
        known->key = key;
    if (known->number || encoder->depth > LONGEST_CHAIN) {
        if (!state->keeps_keys && !known->key)
            known->key = ++encoder->tables.items[state->table].keys_given;
        return constant_number(encoder, state, known->key, first);
    }
    known->number = BEING_READ;
    struct cursor cursor = chunk_cursor(&encoder->chunk, entry->value);
    read_value(encoder, &cursor, type, NOT_A_FIELD);
    return known->number = constant_number(encoder, state, known->key, first);
}

static void push_key(struct archive_encoder *encoder, const struct jfr_type *type, uint32_t field,
                     uint64_t key, bool in_string)
{
    uint64_t number = follow_key(encoder, type, key),
             table = number ? encoder->types.items[1 + type->index].table : 0;
    push(encoder, field, table << SHAPE_BITS | (in_string ? JFR_STRING : SHAPE_KEY),
         in_string ? number << 1 | 1 : number);
}

/* Most frames of a chunk have been met in it before, and are known by their bytes. */
static uint32_t frame_number(struct archive_encoder *encoder, struct cursor *cursor,
                             const struct jfr_type *type)
{
    struct cursor frame = *cursor;
    for (uint32_t i = 0; i < type->varints; i++)
        jfr_varint(cursor);
    if (!type->varints)
        jfr_skip_values(&encoder->chunk, cursor, type, 1);
    struct span bytes = {(const char *)frame.at, (size_t)(cursor->at - frame.at)};
    uint32_t hash = hash_bytes(bytes.text, bytes.length, encoder->job->seed);
    uint32_t found = table_find_text(&encoder->frames_by_bytes, bytes, hash);
    if (found != NO_ID)
        return encoder->frames_by_bytes.items[found].number;
    size_t first = encoder->values.count;
    read_value(encoder, &frame, type, NOT_A_FIELD);
    uint32_t number = constant_number(encoder, &encoder->types.items[FRAME_TABLE], 0, first);
    struct known_frame known = {bytes, number};
    (void)table_add_text(encoder->job, &encoder->frames_by_bytes, &known, hash, NULL);
    return number;
}

/* JFR lists frames from the leaf, and a path from the root. */
static uint32_t read_path(struct archive_encoder *encoder, struct cursor *cursor,
                          const struct jfr_field *field)
{
    size_t count = jfr_read_count(cursor, field), first = encoder->frames.count;
    if (!job_within(encoder->job, PROF_LIMIT_DEPTH, count) ||
        !vec_reserve(encoder->job, &encoder->frames, count))
        return 0;
    encoder->frames.count += count;
    for (size_t i = count; i-- && job_ok(encoder->job);) {
        uint32_t frame = frame_number(encoder, cursor, field->type);
        encoder->frames.items[first + i] = frame;
    }
    encoder->frames.count = first;
    return job_ok(encoder->job) ? paths_intern(encoder->job, &encoder->paths, encoder->frames.items + first,
                                               count, encoder->out->columns + CHUNK_PATHS)
                                : 0;
}

static void read_field(struct archive_encoder *encoder, struct cursor *cursor, const struct jfr_field *field)
{
    uint32_t index = (uint32_t)(field - encoder->chunk.fields.items);
    if (field == encoder->frames_field) {
        push(encoder, index, SHAPE_PATH, read_path(encoder, cursor, field));
        return;
    }
    uint64_t count = jfr_read_count(cursor, field);
    if (field->array)
        push(encoder, index, SHAPE_COUNT, count);
    for (; count && job_ok(encoder->job); count--)
        if (field->pooled)
            push_key(encoder, field->type, index, jfr_varint(cursor), false);
        else
            read_value(encoder, cursor, field->type, index);
}

static void read_string(struct archive_encoder *encoder, struct cursor *cursor, uint32_t field)
{
    const struct jfr_type *type = encoder->chunk.string_type;
    struct cursor string = *cursor;
    jfr_skip_values(&encoder->chunk, cursor, type, 1);
    string.end = cursor->at;
    struct span encoded = span_of_cursor(string);
    if (cursor_byte(&string) == STRING_POOLED)
        push_key(encoder, type, field, jfr_varint(&string), true);
    else
        push(encoder, field, JFR_STRING, (uint64_t)string_number(encoder, encoded) << 1);
}

static void read_value(struct archive_encoder *encoder, struct cursor *cursor, const struct jfr_type *type,
                       uint32_t field)
{
    encoder->depth++;
    if (type->encoding <= JFR_CHAR)
        push(encoder, field, JFR_LONG, jfr_varint(cursor));
    else if (type->encoding < JFR_STRING)
        push(encoder, field, type->encoding, cursor_big_endian(cursor, fixed_size(type->encoding)));
    else if (type->encoding == JFR_STRING)
        read_string(encoder, cursor, field);
    for (size_t i = 0; i < type->field_count; i++)
        read_field(encoder, cursor, &type->fields[i]);
    encoder->depth--;
}

static void forget_all(struct archive_encoder *encoder)
{
    table_clear(&encoder->known);
    paths_free(&encoder->paths);
    for (size_t i = 0; i < encoder->tables.count; i++)
        encoder->tables.items[i].count = 0;
    encoder->string_count = 0;
    encoder->memory = 0;
}

static bool begin_chunk(struct archive_encoder *encoder)
{
    struct job *job = encoder->job;
    struct chunk *chunk = &encoder->chunk;
    jfr_parse_header(span_of_bytes(&chunk->bytes), &chunk->header);
    if (!chunk_load_types(chunk, job) || !chunk_load_pools(chunk, job) ||
        !reader_open(&encoder->jfr, chunk, job) ||
        !columns_set_fields(job, encoder->out, chunk->fields.count) ||
        !vec_extend(job, &encoder->types, 1 + chunk->types.count + 1) ||
        !vec_extend(job, &encoder->tables, FRAME_TABLE + 1))
        return false;
    encoder->chunks++;
    for (size_t i = 0; i < CHUNK_COLUMNS; i++)
        encoder->out->columns[i].count = 0;
    encoder->out->strings.count = 0;
    table_clear(&encoder->frames_by_bytes);
    for (size_t i = 0; i < encoder->types.count; i++) {
        struct type_state *state = &encoder->types.items[i];
        state->table = 0;
        state->clock = 0;
        state->entries.count = state->keys.count = state->has_value.count = 0;
        state->values.count = state->value_fields.count = 0;
        if (i && i <= chunk->types.count)
            vec_extend(job, &state->entries, chunk->pools.items[i - 1].count);
    }
    const struct jfr_type *traces = chunk_type_named(chunk, "jdk.types.StackTrace");
    size_t frames = traces ? field_named(traces, "frames") : NO_FIELD;
    encoder->frames_field =
        frames != NO_FIELD && can_hold_paths(&traces->fields[frames]) ? &traces->fields[frames] : NULL;
    return job_ok(job);
}

static void add_head(struct archive_encoder *encoder)
{
    const struct chunk *chunk = &encoder->chunk;
    const struct jfr_header *header = &chunk->header;
    struct chunk_origin origin = chunk_origin(chunk);
    bool restarts = encoder->memory + paths_memory(&encoder->paths) > MOST_MEMORY;
    if (restarts)
        forget_all(encoder);
    byte_vec metadata = {0};
    add_string(encoder->job, &metadata, span_of_bytes(&chunk->metadata));
    const uint64_t head[HEAD_NUMBERS] = {
        [HEAD_RESTART] = restarts,
        [HEAD_MAJOR] = header->major,
        [HEAD_MINOR] = header->minor,
        [HEAD_START] = (uint64_t)header->start,
        [HEAD_DURATION] = (uint64_t)header->duration,
        [HEAD_START_TICKS] = (uint64_t)header->start_ticks,
        [HEAD_TICKS_PER_SECOND] = (uint64_t)header->ticks_per_second,
        [HEAD_FINGERPRINT] = origin.fingerprint,
        [HEAD_LACKS] = origin.lacks,
        [HEAD_METADATA] = string_number(encoder, span_of_bytes(&metadata)),
        [HEAD_FRAMES_FIELD] =
            encoder->frames_field ? (uint64_t)(encoder->frames_field - chunk->fields.items) + 1 : 0,
    };
    vec_append(encoder->job, &encoder->out->columns[CHUNK_HEAD], head, HEAD_NUMBERS);
    vec_free(&metadata);
}

/* Numbers the constants type by type, so that the new ones in each column come in a row. */
static void number_constants(struct archive_encoder *encoder)
{
    struct job *job = encoder->job;
    id_vec *next = &encoder->by_type; /* by event, and then by type: the next event of the type, plus 1 */
    size_t count = encoder->events.count, types = encoder->chunk.types.count;
    next->count = 0;
    if (!vec_extend(job, next, count + types))
        return;
    for (size_t i = count; i--;) {
        uint32_t *first = &next->items[count + encoder->events.items[i].type->index];
        next->items[i] = *first;
        *first = (uint32_t)i + 1;
    }
    for (size_t type = 0; type < types; type++) {
        for (uint32_t i = next->items[count + type]; i && job_ok(job); i = next->items[i - 1]) {
            struct jfr_event event = encoder->events.items[i - 1];
            if (event.type->field_count)
                read_value(encoder, &event.fields, event.type, NOT_A_FIELD);
            encoder->values.count = encoder->value_fields.count = 0;
        }
    }
}

static void distribute(struct archive_encoder *encoder, const struct field_value *values,
                       const uint32_t *fields, size_t count, number_vec *columns)
{
    for (size_t i = 0; i < count && job_ok(encoder->job); i++) {
        number_vec *column =
            fields[i] == NOT_A_FIELD ? &encoder->out->columns[CHUNK_PLAIN] : &columns[fields[i]];
        vec_push(encoder->job, column, values[i].value);
    }
}

static void add_events(struct archive_encoder *encoder)
{
    struct job *job = encoder->job;
    uint64_t last_end = (uint64_t)encoder->chunk.header.start_ticks;
    for (size_t i = 0; i < encoder->events.count && job_ok(job); i++) {
        struct jfr_event event = encoder->events.items[i];
        vec_push(job, &encoder->out->columns[CHUNK_ORDER], event.type->index);
        if (event.type->field_count)
            read_value(encoder, &event.fields, event.type, NOT_A_FIELD);
        struct field_value *values = encoder->values.items;
        if (job_ok(job) && has_number_at(event.type, 0, "startTime")) {
            uint64_t start = values[0].value;
            values[0].value = encoder->types.items[1 + event.type->index].clock += start - last_end;
            last_end = start + (has_number_at(event.type, 1, "duration") ? values[1].value : 0);
        }
        distribute(encoder, values, encoder->value_fields.items, encoder->values.count,
                   encoder->out->fields.items + encoder->out->field_count);
        encoder->values.count = encoder->value_fields.count = 0;
    }
}

static void add_unused(struct archive_encoder *encoder)
{
    for (size_t i = 0; i < encoder->chunk.types.count; i++) {
        const jfr_pool *pool = &encoder->chunk.pools.items[i];
        for (size_t place = 0; place < pool->count && job_ok(encoder->job); place++) {
            if (encoder->types.items[1 + i].entries.items[place].number)
                continue;
            const uint64_t pair[] = {
                i, follow_key(encoder, &encoder->chunk.types.items[i], pool->items[place].key)};
            vec_append(encoder->job, &encoder->out->columns[CHUNK_UNUSED], pair, 2);
        }
    }
}

static void add_constants(struct archive_encoder *encoder)
{
    struct job *job = encoder->job;
    number_vec *columns = encoder->out->columns;
    for (size_t i = 0; i <= encoder->chunk.types.count + 1; i++) {
        const struct type_state *state = &encoder->types.items[i];
        vec_push(job, &columns[CHUNK_NEW_COUNTS], state->keys.count);
        if (i != FRAME_TABLE) {
            vec_push(job, &columns[CHUNK_TABLES], state->table);
            vec_append(job, &columns[CHUNK_KEYS], state->keys.items, state->keys.count);
            vec_append(job, &columns[CHUNK_HAS_VALUE], state->has_value.items, state->has_value.count);
        }
        distribute(encoder, state->values.items, state->value_fields.items, state->values.count,
                   encoder->out->fields.items);
    }
}

bool encode_chunk(struct archive_encoder *encoder, struct chunk_columns *out)
{
    encoder->out = out;
    if (!begin_chunk(encoder))
        return false;
    add_head(encoder);
    encoder->events.count = 0;
    struct jfr_event event;
    for (struct jfr_events events = events_begin(&encoder->jfr); events_next(&events, &event);)
        vec_push(encoder->job, &encoder->events, event);
    number_constants(encoder);
    add_events(encoder);
    add_unused(encoder);
    add_constants(encoder);
    return job_ok(encoder->job);
}

void encoder_free(struct archive_encoder *encoder)
{
    for (size_t i = 0; i < encoder->types.count; i++) {
        struct type_state *state = &encoder->types.items[i];
        vec_free(&state->entries);
        vec_free(&state->keys);
        vec_free(&state->has_value);
        vec_free(&state->values);
        vec_free(&state->value_fields);
    }
    vec_free(&encoder->types);
    table_free(&encoder->tables);
    table_free(&encoder->known);
    paths_free(&encoder->paths);
    chunk_free(&encoder->chunk);
    reader_free(&encoder->jfr);
    table_free(&encoder->frames_by_bytes);
    vec_free(&encoder->values);
    vec_free(&encoder->value_fields);
    vec_free(&encoder->frames);
    vec_free(&encoder->events);
    vec_free(&encoder->by_type);
}

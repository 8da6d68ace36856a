#include "formats/pfz/archive/decode.h"

#include "jfr/copy.h"
#include "jfr/skip.h"

enum { PATH_TABLE = UINT32_MAX, DEEPEST = 40 };

static void add_value(struct archive_decoder *decoder, const struct jfr_type *type, size_t column);

static bool sound(const struct archive_decoder *decoder)
{
    return !decoder->failed && job_ok(decoder->job);
}

static bool require(struct archive_decoder *decoder, bool holds)
{
    decoder->failed |= !holds;
    return sound(decoder);
}

/* Strings, constants and frames can be named any number of times, so each copy is charged. */
static bool within_size(struct archive_decoder *decoder, size_t added)
{
    if (!require(decoder, added <= decoder->bytes_left))
        return false;
    decoder->bytes_left -= added;
    return true;
}

/* Columns are counted through the chunk's own and then the fields'. */
ALWAYS_INLINE uint64_t take(struct archive_decoder *decoder, size_t column)
{
    const struct chunk_columns *in = decoder->in;
    const number_vec *from =
        column < CHUNK_COLUMNS ? &in->columns[column] : &in->fields.items[column - CHUNK_COLUMNS];
    size_t *taken = &decoder->taken.items[column];
    decoder->failed |= *taken == from->count;
    return *taken < from->count ? from->items[(*taken)++] : 0;
}

/* ---- Values, in JFR's encoding ---- */

static struct span string_at(struct archive_decoder *decoder, uint64_t number)
{
    if (!require(decoder, number && number < decoder->string_ends.count))
        return span_of("");
    const size_t *end = &decoder->string_ends.items[number];
    return (struct span){(const char *)decoder->strings.items + end[-1], end[0] - end[-1]};
}

static void add_reference(struct archive_decoder *decoder, uint32_t table, uint64_t number)
{
    if (vec_push(decoder->job, &decoder->references, (struct reference){table, (uint32_t)number}))
        vec_push(decoder->job, &decoder->path_places, (uint32_t)(decoder->out->count - decoder->value_start));
}

static void add_key(struct archive_decoder *decoder, const struct jfr_type *type, uint64_t number)
{
    uint64_t table = decoder->in->columns[CHUNK_TABLES].items[type->index], key = 0;
    if (number && require(decoder, table && number <= decoder->tables.items[table].constants.count)) {
        key = decoder->tables.items[table].constants.items[number - 1].key;
        add_reference(decoder, (uint32_t)table, number);
    }
    add_number(decoder->job, decoder->out, key);
}

static void add_field(struct archive_decoder *decoder, const struct jfr_field *field)
{
    size_t column = decoder->first_field + (size_t)(field - decoder->types.fields.items);
    uint64_t count = field->array ? take(decoder, column) : 1;
    if (field == decoder->frames_field) {
        if (require(decoder, count < decoder->paths.paths.count))
            add_reference(decoder, PATH_TABLE, count);
        return;
    }
    if (field->array)
        add_number(decoder->job, decoder->out, count);
    for (; count && sound(decoder); count--)
        if (field->pooled)
            add_key(decoder, field->type, take(decoder, column));
        else
            add_value(decoder, field->type, column);
}

static void add_string_value(struct archive_decoder *decoder, uint64_t code)
{
    if (code & 1) {
        vec_push(decoder->job, decoder->out, STRING_POOLED);
        add_key(decoder, decoder->types.string_type, code >> 1);
        return;
    }
    struct span string = string_at(decoder, code >> 1);
    if (within_size(decoder, string.length))
        bytes_add(decoder->job, decoder->out, string);
}

/* Every value takes a number from a column, so the work is bounded by the columns. */
static void add_value(struct archive_decoder *decoder, const struct jfr_type *type, size_t column)
{
    if (type->encoding <= JFR_CHAR) {
        add_number(decoder->job, decoder->out, take(decoder, column));
    } else if (type->encoding < JFR_STRING) {
        uint64_t bits = take(decoder, column);
        for (size_t i = fixed_size(type->encoding); i--;)
            vec_push(decoder->job, decoder->out, (uint8_t)(bits >> 8 * i));
    } else if (type->encoding == JFR_STRING) {
        add_string_value(decoder, take(decoder, column));
    } else if (require(decoder, type->encoding == JFR_STRUCT && decoder->depth < DEEPEST)) {
        decoder->depth++;
        for (size_t i = 0; i < type->field_count && !decoder->failed; i++)
            add_field(decoder, &type->fields[i]);
        decoder->depth--;
    }
}

/* ---- What a chunk adds to the strings and constants ---- */

static void forget_all(struct archive_decoder *decoder)
{
    decoder->strings.count = decoder->string_ends.count = 0;
    decoder->bytes.count = decoder->references.count = decoder->path_places.count = 0;
    for (size_t i = 0; i < decoder->tables.count; i++)
        vec_free(&decoder->tables.items[i].constants);
    paths_free(&decoder->paths);
}

static bool read_strings(struct archive_decoder *decoder)
{
    static const struct jfr_type string = {.encoding = JFR_STRING};
    struct span added = span_of_bytes(&decoder->in->strings);
    struct cursor cursor = cursor_over(added.text, added.length);
    decoder->types.scanner = *jfr_scanner(0);
    vec_extend(decoder->job, &decoder->string_ends, 1);
    bytes_add(decoder->job, &decoder->strings, added);
    while (cursor_left(&cursor) && sound(decoder)) {
        jfr_skip_values(&decoder->types, &cursor, &string, 1);
        vec_push(decoder->job, &decoder->string_ends, decoder->strings.count - cursor_left(&cursor));
    }
    return require(decoder, !cursor.failed);
}

/* Starts the chunk, and loads its types from that start. */
static bool read_metadata(struct archive_decoder *decoder, const uint64_t *head, struct jfr_header header,
                          byte_vec *out)
{
    struct job *job = decoder->job;
    struct span encoded = string_at(decoder, head[HEAD_METADATA]);
    struct cursor metadata = cursor_over(encoded.text, encoded.length);
    bool is_text = cursor_byte(&metadata) == STRING_UTF8;
    if (is_text)
        jfr_varint(&metadata);
    struct chunk_origin origin = {head[HEAD_FINGERPRINT], true, head[HEAD_LACKS] & LACKS_ANY};
    struct chunk *types = &decoder->types;
    types->bytes.count = 0;
    types->header = header;
    if (!require(decoder, is_text && encoded.length <= decoder->bytes_left &&
                              (header.major == 1 || header.major == 2)) ||
        !jfr_copy_begin(job, out, span_of_cursor(metadata), origin) ||
        !bytes_add(job, &types->bytes, span_of_bytes(out)))
        return false;
    /* The place of a fault in these bytes would be none in the file. */
    if (!chunk_load_types(types, job) && job_met_damage(job)) {
        job_recover(job);
        return require(decoder, false);
    }
    uint64_t frames = head[HEAD_FRAMES_FIELD];
    if (!require(decoder, types->fields.count == decoder->in->field_count && frames <= types->fields.count))
        return false;
    decoder->frames_field = frames ? &types->fields.items[frames - 1] : NULL;
    return require(decoder,
                   !frames || (decoder->frames_field->type && can_hold_paths(decoder->frames_field)));
}

/* A type's place in CHUNK_NEW_COUNTS is its index plus 1. The last is that of the types that are not
 * declared. */
static struct decoded_table *table_at(const struct archive_decoder *decoder, size_t place)
{
    return &decoder->tables.items[place ? decoder->in->columns[CHUNK_TABLES].items[place - 1] : FRAME_TABLE];
}

static const struct jfr_type *type_at(const struct archive_decoder *decoder, size_t place)
{
    const struct chunk *types = &decoder->types;
    if (place)
        return place <= types->types.count ? &types->types.items[place - 1] : &types->unknown_type;
    return decoder->frames_field ? decoder->frames_field->type : &types->unknown_type;
}

/* All keys come first, since a constant can refer to one of a later type. */
static bool read_keys(struct archive_decoder *decoder)
{
    const number_vec *tables = &decoder->in->columns[CHUNK_TABLES],
                     *counts = &decoder->in->columns[CHUNK_NEW_COUNTS];
    size_t most_tables = decoder->tables.count + tables->count, numbers = decoder->in->guesser.codec.spent;
    if (!require(decoder,
                 tables->count == decoder->types.types.count + 1 && counts->count == tables->count + 1))
        return false;
    for (size_t place = 0; place < counts->count; place++) {
        uint64_t number = place ? tables->items[place - 1] : FRAME_TABLE, count = counts->items[place];
        if (place && !number && !count)
            continue;
        if (!require(decoder, number <= most_tables && count <= numbers) ||
            !vec_extend(decoder->job, &decoder->tables, number + 1))
            return false;
        struct decoded_table *table = table_at(decoder, place);
        require(decoder, table->last_chunk != decoder->chunks);
        table->last_chunk = decoder->chunks;
        table->pool.count = table->pool_entries = 0;
        for (; count && sound(decoder); count--)
            vec_push(decoder->job, &table->constants,
                     (struct constant){.key = place ? take(decoder, CHUNK_KEYS) : 0,
                                       .has_value = !place || take(decoder, CHUNK_HAS_VALUE)});
    }
    return sound(decoder);
}

static bool read_constants(struct archive_decoder *decoder)
{
    const number_vec *counts = &decoder->in->columns[CHUNK_NEW_COUNTS];
    decoder->first_field = CHUNK_COLUMNS;
    decoder->out = &decoder->bytes;
    for (size_t place = 0; place < counts->count; place++) {
        const struct decoded_table *table = table_at(decoder, place);
        for (size_t left = counts->items[place]; left && sound(decoder); left--) {
            struct constant *constant = &table->constants.items[table->constants.count - left];
            constant->first_byte = (uint32_t)(decoder->value_start = decoder->bytes.count);
            constant->first_reference = (uint32_t)decoder->references.count;
            if (constant->has_value)
                add_value(decoder, type_at(decoder, place), CHUNK_PLAIN);
            constant->length = (uint32_t)(decoder->bytes.count - constant->first_byte);
            constant->reference_count = (uint32_t)(decoder->references.count - constant->first_reference);
            require(decoder, decoder->bytes.count < UINT32_MAX);
        }
    }
    return sound(decoder);
}

/* ---- The chunk ---- */

ALWAYS_INLINE struct constant *use(struct archive_decoder *decoder, struct reference reference)
{
    struct decoded_table *table = &decoder->tables.items[reference.table];
    struct constant *constant = &table->constants.items[reference.number - 1];
    if (constant->last_chunk == decoder->chunks || !constant->has_value)
        return constant;
    constant->last_chunk = decoder->chunks;
    if (require(decoder, table->last_chunk == decoder->chunks))
        vec_push(decoder->job, &decoder->waiting, reference);
    return constant;
}

static void put_path(struct archive_decoder *decoder, uint32_t path, byte_vec *out)
{
    id_vec *frames = &decoder->frames;
    if (!paths_get(decoder->job, &decoder->paths, path, frames))
        return;
    add_number(decoder->job, out, frames->count);
    for (size_t i = frames->count; i--;) {
        const struct constant *frame = use(decoder, (struct reference){FRAME_TABLE, frames->items[i]});
        if (!within_size(decoder, frame->length + !frame->length) ||
            !vec_append(decoder->job, out, decoder->bytes.items + frame->first_byte, frame->length))
            return;
    }
}

/* Appends a value with the frames of its paths, and notes that the chunk uses what it refers to. */
static void put_value(struct archive_decoder *decoder, struct span bytes, size_t first, size_t count,
                      byte_vec *out)
{
    size_t done = 0;
    for (size_t i = first; i < first + count && sound(decoder); i++) {
        struct reference reference = decoder->references.items[i];
        if (reference.table != PATH_TABLE) {
            use(decoder, reference);
        } else if (require(decoder, out != NULL)) {
            bytes_add(decoder->job, out,
                      (struct span){bytes.text + done, decoder->path_places.items[i] - done});
            done = decoder->path_places.items[i];
            put_path(decoder, reference.number, out);
        }
    }
    if (out)
        bytes_add(decoder->job, out, span_from(bytes, done));
}

static void put_events(struct archive_decoder *decoder, uint64_t last_end, byte_vec *out)
{
    struct job *job = decoder->job;
    const number_vec *order = &decoder->in->columns[CHUNK_ORDER];
    size_t references = decoder->references.count;
    decoder->first_field = CHUNK_COLUMNS + decoder->in->field_count;
    decoder->out = &decoder->event;
    decoder->value_start = decoder->clocks.count = 0;
    vec_extend(job, &decoder->clocks, decoder->types.types.count);
    for (size_t i = 0; i < order->count && require(decoder, order->items[i] < decoder->types.types.count);
         i++) {
        const struct jfr_type *type = &decoder->types.types.items[order->items[i]];
        size_t field = 0, column = decoder->first_field + type->first_field;
        decoder->event.count = decoder->whole_event.count = 0;
        if (has_number_at(type, 0, "startTime")) {
            uint64_t clock = take(decoder, column + field++), *before = &decoder->clocks.items[type->index];
            add_number(job, &decoder->event, last_end += clock - *before);
            *before = clock;
            if (has_number_at(type, 1, "duration")) {
                uint64_t duration = take(decoder, column + field++);
                add_number(job, &decoder->event, duration);
                last_end += duration;
            }
        }
        for (; field < type->field_count && !decoder->failed; field++)
            add_field(decoder, &type->fields[field]);
        put_value(decoder, span_of_bytes(&decoder->event), references, decoder->references.count - references,
                  &decoder->whole_event);
        decoder->references.count = decoder->path_places.count = references;
        if (require(decoder, type->id > JFR_CHECKPOINT_EVENT))
            jfr_copy_add_event(job, out, type->id, span_of_bytes(&decoder->whole_event));
    }
}

static void use_unused(struct archive_decoder *decoder)
{
    const number_vec *pairs = &decoder->in->columns[CHUNK_UNUSED],
                     *tables = &decoder->in->columns[CHUNK_TABLES];
    for (size_t i = 0; i + 1 < pairs->count && require(decoder, pairs->items[i] < tables->count); i += 2) {
        uint64_t table = tables->items[pairs->items[i]], number = pairs->items[i + 1];
        if (require(decoder, table && number - 1 < decoder->tables.items[table].constants.count))
            use(decoder, (struct reference){(uint32_t)table, (uint32_t)number});
    }
}

/* Writes each constant that is used into its table's pool, which can use more. A frame is in no pool. */
static void fill_pools(struct archive_decoder *decoder)
{
    for (size_t i = 0; i < decoder->waiting.count && sound(decoder); i++) {
        struct reference reference = decoder->waiting.items[i];
        struct decoded_table *table = &decoder->tables.items[reference.table];
        const struct constant *constant = &table->constants.items[reference.number - 1];
        struct span bytes = {span_of_bytes(&decoder->bytes).text + constant->first_byte, constant->length};
        byte_vec *pool = reference.table == FRAME_TABLE ? NULL : &table->pool;
        if (!within_size(decoder, 1 + bytes.length))
            break;
        if (pool)
            add_number(decoder->job, pool, constant->key);
        table->pool_entries += pool != NULL;
        put_value(decoder, bytes, constant->first_reference, constant->reference_count, pool);
    }
}

static size_t put_pools(struct archive_decoder *decoder, byte_vec *out)
{
    size_t types = decoder->types.types.count, pools = 0;
    for (size_t place = 1; place <= types; place++)
        pools += table_at(decoder, place)->pool_entries > 0;
    size_t start = jfr_copy_begin_pools(decoder->job, out, pools);
    for (size_t place = 1; place <= types; place++) {
        const struct decoded_table *table = table_at(decoder, place);
        if (!table->pool_entries)
            continue;
        add_number(decoder->job, out, type_at(decoder, place)->id);
        add_number(decoder->job, out, table->pool_entries);
        bytes_add(decoder->job, out, span_of_bytes(&table->pool));
    }
    return start;
}

bool decode_chunk(struct archive_decoder *decoder, struct chunk_columns *in, size_t most_bytes, byte_vec *out)
{
    struct job *job = decoder->job;
    const uint64_t *head = in->columns[CHUNK_HEAD].items;
    decoder->in = in;
    decoder->bytes_left = most_bytes;
    decoder->chunks++;
    decoder->taken.count = decoder->waiting.count = 0;
    if (!require(decoder, in->columns[CHUNK_HEAD].count >= HEAD_NUMBERS) ||
        !vec_extend(job, &decoder->taken, CHUNK_COLUMNS + 2 * in->field_count))
        return false;
    struct jfr_header header = {.major = (uint16_t)head[HEAD_MAJOR],
                                .minor = (uint16_t)head[HEAD_MINOR],
                                .metadata_offset = JFR_HEADER_SIZE,
                                .start = (int64_t)head[HEAD_START],
                                .duration = (int64_t)head[HEAD_DURATION],
                                .start_ticks = (int64_t)head[HEAD_START_TICKS],
                                .ticks_per_second = (int64_t)head[HEAD_TICKS_PER_SECOND]};
    if (head[HEAD_RESTART])
        forget_all(decoder);
    if (!read_strings(decoder) || !read_metadata(decoder, head, header, out) || !read_keys(decoder) ||
        !require(decoder, paths_read(job, &decoder->paths, in->columns + CHUNK_PATHS,
                                     decoder->tables.items[FRAME_TABLE].constants.count)) ||
        !read_constants(decoder))
        return false;
    put_events(decoder, head[HEAD_START_TICKS], out);
    use_unused(decoder);
    fill_pools(decoder);
    return sound(decoder) && jfr_copy_end(job, out, put_pools(decoder, out), header);
}

void decoder_release(struct archive_decoder *decoder)
{
    forget_all(decoder);
    for (size_t i = 0; i < decoder->tables.count; i++)
        vec_free(&decoder->tables.items[i].pool);
    vec_free(&decoder->tables);
    vec_free(&decoder->strings);
    vec_free(&decoder->string_ends);
    vec_free(&decoder->bytes);
    vec_free(&decoder->references);
    vec_free(&decoder->path_places);
    chunk_free(&decoder->types);
    vec_free(&decoder->taken);
    vec_free(&decoder->event);
    vec_free(&decoder->whole_event);
    vec_free(&decoder->waiting);
    vec_free(&decoder->frames);
    vec_free(&decoder->clocks);
}

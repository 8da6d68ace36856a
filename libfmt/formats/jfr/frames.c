#include "formats/jfr/frames.h"

#include "core/parallel.h"

enum { FRAME_VARINTS = 4, LONGEST_KNOWN = 11, LONGEST_RUN = 224, STACKS_IN_PART = BUFFER_SIZE(1024) };

static prof_frame_type type_named(struct span name)
{
    static const char *const names[] = {[PROF_FRAME_INTERPRETED] = "Interpreted",
                                        [PROF_FRAME_JIT] = "JIT compiled",
                                        [PROF_FRAME_INLINED] = "Inlined",
                                        [PROF_FRAME_NATIVE] = "Native",
                                        [PROF_FRAME_CPP] = "C++",
                                        [PROF_FRAME_KERNEL] = "Kernel",
                                        [PROF_FRAME_C1] = "C1 compiled",
                                        [PROF_FRAME_WAKER] = "Waker"};
    for (size_t type = PROF_FRAME_UNKNOWN + 1; type < COUNT_OF(names); type++)
        if (span_is(name, names[type]))
            return (prof_frame_type)type;
    return PROF_FRAME_UNKNOWN;
}

static uint8_t wanted_type(const struct frame_layout *layout, prof_frame_type type)
{
    bool is_c = layout->has_c_frames && type >= PROF_FRAME_NATIVE && type <= PROF_FRAME_KERNEL;
    return (uint8_t)((type | (is_c ? C_FRAME : 0)) & layout->type_mask);
}

/* Reads the pool of frame types, once for all threads. */
static void list_types(struct chunk_decoder *decoder, struct frame_layout *layout)
{
    struct chunk_reader *jfr = &decoder->jfr;
    const struct jfr_type *type = field_type(jfr->chunk, layout->frame, layout->type);
    const jfr_pool *pool = chunk_pool(jfr->chunk, type);
    byte_vec *types = &decoder->frame_types;
    types->count = 0;
    memset(layout->small_types, NO_SMALL_TYPE, sizeof layout->small_types);
    for (size_t i = 0; i < pool->count; i++) {
        const struct pool_entry *entry = pool_find(jfr, type, pool->items[i].key);
        if (!entry || !vec_push(jfr->job, types, (uint8_t)type_named(text_at(jfr, entry->value, type))))
            return;
        layout->has_c_frames |= types->items[i] == PROF_FRAME_KERNEL;
    }
    if (layout->type == NO_FIELD || !layout->frame->fields[layout->type].is_varint)
        return;
    memset(layout->small_types, 1 + PROF_FRAME_UNKNOWN, 0x80);
    if (!layout->frame->fields[layout->type].pooled)
        return;
    layout->pooled_types = types->items;
    for (size_t i = 0; i < pool->count; i++)
        if (pool->items[i].key < 0x80)
            layout->small_types[pool->items[i].key] = 1 + wanted_type(layout, types->items[i]);
}

struct frame_layout frames_layout(struct chunk_decoder *decoder, const struct jfr_type *frame)
{
    uint32_t holds = decoder->decoded->intake->holds;
    struct frame_layout layout = {
        .frame = frame,
        .method = field_named(frame, "method"),
        .line = holds & PROF_HOLDS_LINES ? field_named(frame, "lineNumber") : NO_FIELD,
        .bytecode_index =
            holds & PROF_HOLDS_BYTECODE_INDEXES ? field_named(frame, "bytecodeIndex") : NO_FIELD,
        .type = field_named(frame, "type"),
        .type_mask = holds & PROF_HOLDS_FRAME_TYPES ? UINT32_MAX : C_FRAME,
    };
    /* As a rule a frame is four varints, of which the type comes last. */
    const size_t fields[] = {layout.method, layout.line, layout.bytecode_index};
    if (frame->varints == FRAME_VARINTS && layout.type == FRAME_VARINTS - 1)
        layout.key_varints = fields_through(fields, COUNT_OF(fields));
    list_types(decoder, &layout);
    return layout;
}

static uint32_t type_of_frame(struct frame_reader *reader, const struct record *frame)
{
    const struct frame_layout *layout = &reader->layout;
    uint64_t key = record_value(reader->jfr.chunk, frame, layout->type);
    if (key < 0x80 && layout->small_types[key] != NO_SMALL_TYPE)
        return layout->small_types[key] - 1u;
    if (!layout->pooled_types)
        return wanted_type(layout, type_named(record_text(&reader->jfr, frame, layout->type)));
    const struct jfr_type *type = layout->frame->fields[layout->type].type;
    const struct pool_entry *entry = pool_find(&reader->jfr, type, key);
    return entry
               ? wanted_type(layout, layout->pooled_types[entry - chunk_pool(reader->jfr.chunk, type)->items])
               : 0;
}

static struct frame_key decode_frame(struct frame_reader *reader, struct cursor *cursor)
{
    struct chunk_reader *jfr = &reader->jfr;
    const struct frame_layout *layout = &reader->layout;
    struct record frame;
    record_read(jfr->chunk, cursor, layout->frame, &frame);
    return (struct frame_key){
        record_value(jfr->chunk, &frame, layout->method), (int32_t)record_integer(jfr, &frame, layout->line),
        (int32_t)record_integer(jfr, &frame, layout->bytecode_index), type_of_frame(reader, &frame)};
}

static prof_id intern_frame(struct frame_reader *reader, struct cursor *cursor)
{
    struct frame_key key = decode_frame(reader, cursor);
    return table_intern(reader->jfr.job, &reader->frames, &key, sizeof key) + 1;
}

static prof_id find_or_add(struct frame_reader *reader, const struct recent_frame *frame)
{
    struct known *place =
        known_place(&reader->known, frame->key, known_hash(frame->key, reader->jfr.job->seed));
    if (place->id)
        return place->id;
    struct cursor cursor = chunk_cursor(reader->jfr.chunk, frame->bytes);
    if (frame->key.high >> 24 == NO_SMALL_TYPE || frame->key_size > LONGEST_KNOWN)
        return intern_frame(reader, &cursor);
    /* A frame that was also read the slow way gets a second id here, which the profile merges with the first.
     */
    if (vec_push(reader->jfr.job, &reader->frames, decode_frame(reader, &cursor))) {
        *place = (struct known){frame->key.low, frame->key.high, (prof_id)reader->frames.count};
        reader->known.count++;
    }
    return place->id;
}

static void look_up_missed(struct frame_reader *reader)
{
    uint64_t missed = reader->missed;
    size_t count = reader->recent_count;
    reader->missed = reader->recent_count = 0;
    if (!missed || !known_reserve(reader->jfr.job, &reader->known, count))
        return;
    while (missed) {
        int age = 63 - __builtin_clzll(missed);
        const struct recent_frame *frame = &reader->recent[count - 1 - (size_t)age];
        reader->runs[frame->key.id] = find_or_add(reader, frame);
        missed ^= UINT64_C(1) << age;
    }
}

/*
 * Most frames have been met before, and are known by their bytes without being decoded. No branch depends on
 * whether one is, so the waits for memory overlap.
 */
ALWAYS_INLINE bool recognise_frames(struct frame_reader *reader, const uint8_t *at, size_t size,
                                    size_t length, size_t first)
{
    static const uint8_t ones[LONGEST_RUN + 16] = {[0 ... LONGEST_RUN - 1] = 0xFF};
    uint8_t ends[1 + LONGEST_RUN + 2 * READ_AHEAD];
    ends[0] = 0;
    /* A varint of nine bytes can end with a high bit. */
    if (reader->jfr.chunk->scanner.list_ends(at, size, ends + 1) < length * FRAME_VARINTS ||
        ends[length * FRAME_VARINTS] != size)
        return false;
    const struct known *places = reader->known.places;
    size_t mask = reader->known.mask, key_varints = reader->layout.key_varints;
    uint64_t seed = reader->jfr.job->seed;
    struct recent_frame *frame = reader->recent + reader->recent_count;
    uint64_t missed = reader->missed;
    const uint8_t *own = ends;
    for (size_t place = first + length; place-- > first; own += FRAME_VARINTS) {
        size_t key_size = (size_t)own[key_varints] - own[0];
        const uint8_t *bytes = at + own[0], *kept = ones + LONGEST_RUN - key_size;
        struct known key = {load_word(bytes) & load_word(kept),
                            (load_word(bytes + 8) & load_word(kept + 8) & 0xFFFFFF) |
                                (uint32_t)reader->layout.small_types[at[own[FRAME_VARINTS - 1]]] << 24,
                            (prof_id)place};
        *frame++ = (struct recent_frame){key, bytes, key_size};
        const struct known *found = &places[known_hash(key, seed) & mask];
        reader->runs[place] = found->id;
        missed = missed * 2 + !known_same(*found, key);
    }
    reader->missed = missed;
    reader->recent_count += length;
    return true;
}

/* The bytes have the frames leaf first, and a run has them root first. */
ALWAYS_INLINE void read_run(struct frame_reader *reader, struct span bytes, size_t first, size_t length)
{
    const uint8_t *at = (const uint8_t *)bytes.text;
    struct cursor cursor = chunk_cursor(reader->jfr.chunk, at);
    if (reader->recent_count + length > COUNT_OF(reader->recent))
        look_up_missed(reader);
    if (reader->layout.key_varints && bytes.length <= LONGEST_RUN &&
        cursor_left(&cursor) >= bytes.length + READ_AHEAD &&
        recognise_frames(reader, at, bytes.length, length, first))
        return;
    /* Ids must follow the order of the frames, whichever way they are read. */
    look_up_missed(reader);
    for (size_t i = length; i-- > 0;)
        reader->runs[first + i] = intern_frame(reader, &cursor);
}

struct frame_parts {
    struct chunk_decoder *decoder;
    const struct frame_layout *layout;
    struct stacks *stacks;
    struct frame_part {
        struct frame_reader *reader;
        size_t frames; /* how many the reader had after it */
    } * parts;
};

static size_t first_stack_of(const struct frame_parts *parts, size_t part)
{
    return MIN(STACK_ROOTS + part * STACKS_IN_PART, parts->stacks->nodes.count);
}

static bool reader_begin(struct frame_reader *reader, const struct frame_parts *parts, struct job *job)
{
    const struct chunk *chunk = &parts->decoder->chunk;
    reader->in_use = true;
    reader->layout = *parts->layout;
    reader->runs = parts->stacks->frames.items;
    reader->missed = reader->recent_count = reader->chunk_ids.count = 0;
    table_clear(&reader->frames);
    return reader_open(&reader->jfr, chunk, job) &&
           known_reset(job, &reader->known, parts->stacks->frames.count);
}

static void read_part(void *user, size_t part, unsigned seat, struct job *job)
{
    struct frame_parts *parts = user;
    struct frame_reader *reader = &parts->decoder->frame_readers.items[seat];
    if (!reader->in_use && !reader_begin(reader, parts, job))
        return;
    const struct span *bytes = parts->decoder->run_bytes.items;
    size_t end = first_stack_of(parts, part + 1);
    for (size_t stack = first_stack_of(parts, part), length; stack < end && job_ok(job); stack++) {
        prefetch_all(bytes[MIN(stack + 8, end - 1)].text, 192);
        const prof_id *run = stack_run(parts->stacks, (prof_id)stack, &length);
        read_run(reader, bytes[stack], (size_t)(run - reader->runs), length);
    }
    look_up_missed(reader);
    parts->parts[part] = (struct frame_part){reader, reader->frames.count};
}

/* Takes each part's new frames in the order of the parts, so ids follow the frames' first use in the chunk.
 */
static void agree_on_ids(const struct frame_parts *parts, size_t count)
{
    struct job *job = parts->decoder->jfr.job;
    for (const struct frame_part *part = parts->parts; part < parts->parts + count; part++) {
        id_vec *ids = &part->reader->chunk_ids;
        for (size_t batch; (batch = MIN(part->frames - ids->count, LOOKUP_BATCH)); ids->count += batch)
            if (!vec_reserve(job, ids, batch) ||
                !table_intern_many(job, &parts->decoder->frames, part->reader->frames.items + ids->count,
                                   batch, sizeof(struct frame_key), ids->items + ids->count))
                return;
    }
}

static void translate_part(void *user, size_t part, unsigned seat, struct job *job)
{
    const struct frame_parts *parts = user;
    const struct stacks *stacks = parts->stacks;
    const prof_id *ids = parts->parts[part].reader->chunk_ids.items;
    size_t next = first_stack_of(parts, part + 1);
    prof_id *end = stacks->frames.items +
                   (next < stacks->nodes.count ? stacks->nodes.items[next].run : stacks->frames.count);
    for (prof_id *frame = stacks->frames.items + stacks->nodes.items[first_stack_of(parts, part)].run;
         frame < end; frame++)
        *frame = ids[*frame - 1] + 1;
}

void frames_read(struct chunk_decoder *decoder, const struct frame_layout *layout)
{
    struct job *job = decoder->jfr.job;
    struct stacks *stacks = &decoder->decoded->names->stacks;
    size_t count = parts_for(stacks->nodes.count - STACK_ROOTS, STACKS_IN_PART), used = 0;
    struct frame_parts parts = {decoder, layout, stacks, mem_new(job, count, sizeof *parts.parts)};
    table_clear(&decoder->frames);
    if (count && job_ok(job) && vec_extend(job, &decoder->frame_readers, MIN(job->threads, count)))
        parallel_for(job, count, read_part, &parts);
    for (size_t i = 0; i < decoder->frame_readers.count; i++) {
        used += decoder->frame_readers.items[i].in_use;
        decoder->frame_readers.items[i].in_use = false;
        known_rest(&decoder->frame_readers.items[i].known);
    }
    if (job_ok(job) && used == 1) {
        vec_append(job, &decoder->frames, parts.parts->reader->frames.items,
                   parts.parts->reader->frames.count);
    } else if (job_ok(job)) {
        agree_on_ids(&parts, count);
        parallel_for(job, count, translate_part, &parts);
    }
    mem_free(parts.parts);
    vec_rest(&decoder->run_bytes);
    for (size_t i = 0; i < decoder->frame_readers.count; i++)
        vec_rest(&decoder->frame_readers.items[i].frames);
}

void frame_reader_free(struct frame_reader *reader)
{
    reader_free(&reader->jfr);
    table_free(&reader->frames);
    mem_free(reader->known.places);
    vec_free(&reader->chunk_ids);
}

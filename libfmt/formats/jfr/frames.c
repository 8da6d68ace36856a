#include "formats/jfr/frames.h"

enum { FRAME_VARINTS = 4, LONGEST_KNOWN = 11, LONGEST_RUN = 224 };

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

static bool pool_has_kernel(struct frame_reader *reader)
{
    struct chunk_reader *jfr = &reader->decoder->jfr;
    const struct jfr_type *type = field_type(jfr->chunk, reader->frame, reader->type);
    const jfr_pool *pool = chunk_pool(jfr->chunk, type);
    for (size_t i = 0; i < pool->count; i++) {
        const struct pool_entry *entry = pool_find(jfr, type, pool->items[i].key);
        if (entry && type_named(text_at(jfr, entry->value, type)) == PROF_FRAME_KERNEL)
            return true;
    }
    return false;
}

static uint32_t type_of_frame(struct frame_reader *reader, const struct record *frame, uint64_t key)
{
    uint32_t type = type_named(record_text(&reader->decoder->jfr, frame, reader->type));
    bool is_c = reader->has_c_frames && type >= PROF_FRAME_NATIVE && type <= PROF_FRAME_KERNEL;
    type = (type | (is_c ? C_FRAME : 0)) & reader->type_mask;
    if (key < 0x80)
        reader->types[key] = (uint8_t)(type + 1);
    return type;
}

static struct frame_key decode_frame(struct frame_reader *reader, struct cursor *cursor)
{
    struct chunk_reader *jfr = &reader->decoder->jfr;
    struct record frame;
    record_read(jfr->chunk, cursor, reader->frame, &frame);
    uint64_t type_key = record_value(jfr->chunk, &frame, reader->type);
    return (struct frame_key){
        record_value(jfr->chunk, &frame, reader->method), (int32_t)record_integer(jfr, &frame, reader->line),
        (int32_t)record_integer(jfr, &frame, reader->bytecode_index),
        type_key < 0x80 && reader->types[type_key] ? reader->types[type_key] - 1u
                                                   : type_of_frame(reader, &frame, type_key)};
}

static prof_id intern_frame(struct frame_reader *reader, struct cursor *cursor)
{
    struct frame_key key = decode_frame(reader, cursor);
    return table_intern(reader->decoder->jfr.job, &reader->decoder->frames, &key, sizeof key) + 1;
}

/* How many of a frame's four varints, beside its type, which comes last, say all that is wanted; or 0. */
static size_t count_key_varints(const struct frame_reader *reader)
{
    const size_t fields[] = {reader->method, reader->line, reader->bytecode_index};
    return reader->frame->varints == FRAME_VARINTS && reader->type == FRAME_VARINTS - 1
               ? fields_through(fields, COUNT_OF(fields))
               : 0;
}

bool frames_begin(struct frame_reader *reader, struct chunk_decoder *decoder, const struct jfr_type *frame)
{
    uint32_t holds = decoder->decoded->intake->holds;
    *reader = (struct frame_reader){
        .decoder = decoder,
        .frame = frame,
        .method = field_named(frame, "method"),
        .line = holds & PROF_HOLDS_LINES ? field_named(frame, "lineNumber") : NO_FIELD,
        .bytecode_index =
            holds & PROF_HOLDS_BYTECODE_INDEXES ? field_named(frame, "bytecodeIndex") : NO_FIELD,
        .type = field_named(frame, "type"),
        .type_mask = holds & PROF_HOLDS_FRAME_TYPES ? UINT32_MAX : C_FRAME,
    };
    reader->key_varints = count_key_varints(reader);
    reader->has_c_frames = pool_has_kernel(reader);
    for (size_t bits = 1; bits < COUNT_OF(reader->ends); bits++) {
        reader->ends[bits] = reader->ends[bits & (bits - 1)] << 8 | (uint64_t)(__builtin_ctzll(bits) + 1);
        reader->end_counts[bits] = reader->end_counts[bits & (bits - 1)] + 1;
    }
    /* The last chunk is the best guess at this one. */
    size_t size = 1024;
    while (size / 8 * 5 < MIN(decoder->frames.count, decoder->chunk.bytes.count / 16))
        size *= 2;
    table_clear(&decoder->frames);
    decoder->known_frames.count = 0;
    return vec_extend(decoder->jfr.job, &decoder->known_frames, size);
}

ALWAYS_INLINE uint32_t hash_frame(struct known_frame frame, uint64_t seed)
{
    unsigned __int128 product =
        (unsigned __int128)(frame.low ^ seed) * (frame.high ^ seed * 0x9E3779B97F4A7C15);
    return (uint32_t)(((uint64_t)product ^ (uint64_t)(product >> 64)) * 0xD6E8FEB86659FD93 >> 32);
}

ALWAYS_INLINE bool same_frame(struct known_frame a, struct known_frame b)
{
    return !((a.low ^ b.low) | (a.high ^ b.high));
}

/* Where the frame is, or the empty place where it belongs. */
static struct known_frame *find_place(struct known_frame *table, size_t size, struct known_frame frame,
                                      uint64_t seed)
{
    size_t at = hash_frame(frame, seed) & (size - 1);
    while (table[at].frame && !same_frame(table[at], frame))
        at = (at + 1) & (size - 1);
    return &table[at];
}

static bool grow_known_frames(struct job *job, struct chunk_decoder *decoder)
{
    size_t size = decoder->known_frames.count, grown_size = size * (size < 16384 ? 4 : 2);
    struct known_frame *old = decoder->known_frames.items, *grown = mem_new(job, grown_size, sizeof *grown);
    if (!grown)
        return false;
    for (size_t i = 0; i < size; i++)
        if (old[i].frame)
            *find_place(grown, grown_size, old[i], job->seed) = old[i];
    mem_free(old);
    decoder->known_frames.items = grown;
    decoder->known_frames.count = decoder->known_frames.capacity = grown_size;
    return true;
}

/* The id of a frame that is not in its first place. */
static prof_id find_or_add(struct frame_reader *reader, const struct waiting_frame *frame)
{
    struct chunk_decoder *decoder = reader->decoder;
    struct job *job = decoder->jfr.job;
    struct cursor cursor = chunk_cursor(&decoder->chunk, frame->bytes);
    if (!(frame->key.high >> 24) || frame->key_size > LONGEST_KNOWN)
        return intern_frame(reader, &cursor);
    if (decoder->frames.count >= decoder->known_frames.count / 8 * 5 && !grow_known_frames(job, decoder))
        return 0;
    struct known_frame *place =
        find_place(decoder->known_frames.items, decoder->known_frames.count, frame->key, job->seed);
    if (!place->frame && vec_push(job, &decoder->frames, decode_frame(reader, &cursor)))
        *place = (struct known_frame){frame->key.low, frame->key.high, (prof_id)decoder->frames.count};
    return place->frame;
}

void frames_finish(struct frame_reader *reader)
{
    const struct known_frame *table = reader->decoder->known_frames.items;
    size_t mask = reader->decoder->known_frames.count - 1, missed = 0;
    prof_id *runs = reader->decoder->decoded->names->stacks.frames.items;
    const struct waiting_frame *misses[COUNT_OF(reader->waiting)],
        *end = reader->waiting + reader->waiting_count;
    for (const struct waiting_frame *frame = reader->waiting; frame < end; frame++) {
        const struct known_frame *found = &table[frame->hash & mask];
        runs[frame->key.frame] = found->frame;
        misses[missed] = frame;
        missed += !same_frame(*found, frame->key) | !found->frame;
    }
    for (size_t i = 0; i < missed; i++)
        runs[misses[i]->key.frame] = find_or_add(reader, misses[i]);
    reader->waiting_count = 0;
}

/* Lists the offset after each byte that has no high bit, for `length` bytes and a few more. Returns how many.
 */
ALWAYS_INLINE size_t list_ends(const struct frame_reader *reader, const uint8_t *at, size_t length,
                               uint8_t *ends)
{
    uint64_t offsets = 0;
    size_t count = 0;
    for (const uint8_t *end = at + length; at < end;) {
#pragma GCC unroll 4
        for (int i = 0; i < 4; i++, at += 8, offsets += 0x0808080808080808) {
            uint64_t bits = gather_high_bits(~load_word(at)), word = htole64(reader->ends[bits] + offsets);
            memcpy(ends + count, &word, sizeof word);
            count += reader->end_counts[bits];
        }
    }
    return count;
}

/* Most frames have been met before, and are known by their bytes without being decoded. */
ALWAYS_INLINE bool queue_frames(struct frame_reader *reader, const uint8_t *at, size_t size, size_t length,
                                prof_id last)
{
    static const uint8_t ones[LONGEST_RUN + 16] = {[0 ... LONGEST_RUN - 1] = 0xFF};
    uint8_t ends[1 + LONGEST_RUN + 8];
    ends[0] = 0;
    /* A varint of nine bytes can end with a high bit. */
    if (list_ends(reader, at, size, ends + 1) < length * FRAME_VARINTS ||
        ends[length * FRAME_VARINTS] != size)
        return false;
    const struct known_frame *table = reader->decoder->known_frames.items;
    size_t mask = reader->decoder->known_frames.count - 1, key_varints = reader->key_varints;
    uint64_t seed = reader->decoder->jfr.job->seed;
    struct waiting_frame *frame = reader->waiting + reader->waiting_count;
    reader->waiting_count += length;
    for (const uint8_t *own = ends; length--; own += FRAME_VARINTS, frame++) {
        uint32_t key_size = (uint32_t)own[key_varints] - own[0];
        const uint8_t *bytes = at + own[0], *kept = ones + LONGEST_RUN - key_size;
        struct known_frame key = {load_word(bytes) & load_word(kept),
                                  (load_word(bytes + 8) & load_word(kept + 8) & 0xFFFFFF) |
                                      (uint32_t)reader->types[at[own[FRAME_VARINTS - 1]]] << 24,
                                  last--};
        uint32_t hash = hash_frame(key, seed);
        prefetch(&table[hash & mask]);
        *frame = (struct waiting_frame){key, bytes, hash, key_size};
    }
    return true;
}

void frames_read(struct frame_reader *reader, const uint8_t *at, const uint8_t *end, size_t length)
{
    struct cursor cursor = chunk_cursor(&reader->decoder->chunk, at);
    id_vec *runs = &reader->decoder->decoded->names->stacks.frames;
    size_t size = (size_t)(end - at);
    if (reader->waiting_count + length > COUNT_OF(reader->waiting))
        frames_finish(reader);
    if (reader->key_varints && size <= LONGEST_RUN && cursor_left(&cursor) >= size + 32 &&
        queue_frames(reader, at, size, length, (prof_id)runs->count - 1))
        return;
    for (size_t i = 1; i <= length; i++)
        runs->items[runs->count - i] = intern_frame(reader, &cursor);
}

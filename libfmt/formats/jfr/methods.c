/* Names the frames that were read. They go in batches, step by step, so that their waits for memory overlap.
 */
#include "formats/jfr/frames.h"
#include "formats/jfr/own.h"

struct methods {
    struct chunk_decoder *decoder;
    const struct jfr_type *type, *owner_type;
    size_t owner, name, descriptor, hidden, owner_name; /* the indexes of their fields */
    size_t fields;                                      /* how many of a method's first fields hold those */

    size_t count;
    bool is_c[LOOKUP_BATCH];
    /* Where the values start. */
    const uint8_t *places[LOOKUP_BATCH], *names[LOOKUP_BATCH], *descriptors[LOOKUP_BATCH];
    const uint8_t *owner_places[LOOKUP_BATCH], *owner_names[LOOKUP_BATCH];
    struct record records[LOOKUP_BATCH], owners[LOOKUP_BATCH];
};

static void methods_begin(struct methods *methods, struct chunk_decoder *decoder, const struct jfr_type *type)
{
    uint32_t holds = decoder->decoded->intake->holds;
    methods->decoder = decoder;
    methods->type = type;
    methods->owner = field_named(type, "type");
    methods->name = field_named(type, "name");
    methods->descriptor = holds & PROF_HOLDS_SIGNATURES ? field_named(type, "descriptor") : NO_FIELD;
    methods->hidden = holds & PROF_HOLDS_FUNCTION_FLAGS ? field_named(type, "hidden") : NO_FIELD;
    methods->owner_type = field_type(&decoder->chunk, type, methods->owner);
    methods->owner_name = field_named(methods->owner_type, "name");
    const size_t wanted[] = {methods->owner, methods->name, methods->descriptor, methods->hidden};
    methods->fields = fields_through(wanted, COUNT_OF(wanted));
}

static void append_function(struct chunk_decoder *decoder, prof_function function)
{
    prof_profile *names = decoder->decoded->names;
    struct span name = model_text(names, function.name);
    /* A C function can have a library, and a Java method a signature. */
    struct span other = model_text(names, function.library ? function.library : function.signature);
    uint64_t seed = decoder->jfr.job->seed + function.flags * UINT64_C(2) + !function.library;
    seed = other.length ? XXH3_64bits_withSeed(other.text, other.length, seed) : seed;
    vec_push(decoder->jfr.job, &decoder->function_hashes,
             XXH3_128bits_withSeed(name.text, name.length, seed));
    model_function(names, function);
}

static void append_frame(struct chunk_decoder *decoder, prof_frame frame)
{
    XXH128_hash_t hash = decoder->function_hashes.items[frame.function];
    uint64_t place = (uint64_t)frame.line << 32 | (uint32_t)frame.bytecode_index;
    vec_push(decoder->jfr.job, &decoder->decoded->frame_keys,
             (struct known){hash.low64 + place, (uint32_t)hash.high64 + frame.type});
    model_frame(decoder->decoded->names, frame);
}

/* Named as jfrconv names it. A C function's class is its library. */
static void add_function(const struct methods *methods, size_t i)
{
    struct chunk_decoder *decoder = methods->decoder;
    struct chunk_reader *jfr = &decoder->jfr;
    prof_profile *names = decoder->decoded->names;
    if (methods->records[i].type != methods->type || !methods->type->field_count) {
        append_function(decoder, (prof_function){.name = model_cstring(names, "unknown")});
        return;
    }
    prof_function function = {0};
    struct span text = text_at(jfr, methods->owner_names[i],
                               field_type(jfr->chunk, methods->owner_type, methods->owner_name));
    decoder->name.count = 0;
    if (!methods->is_c[i])
        bytes_add(jfr->job, &decoder->name, text);
    else if (names->intake.holds & PROF_HOLDS_LINES)
        function.library = model_string(names, text);
    text = text_at(jfr, methods->names[i], field_type(jfr->chunk, methods->type, methods->name));
    if (decoder->name.count && text.length) {
        vec_push(jfr->job, &decoder->name, '.');
        function.flags = PROF_FUNCTION_JAVA;
    }
    bytes_add(jfr->job, &decoder->name, text);
    function.name = model_string(names, span_of_bytes(&decoder->name));
    if (!methods->is_c[i] && methods->descriptors[i]) {
        text =
            text_at(jfr, methods->descriptors[i], field_type(jfr->chunk, methods->type, methods->descriptor));
        function.signature = span_is(text, NO_DESCRIPTOR) ? 0 : model_string(names, text);
    }
    if (record_integer(jfr, &methods->records[i], methods->hidden))
        function.flags |= PROF_FUNCTION_HIDDEN;
    append_function(decoder, function);
}

/* Adds one function for each method that waits. */
static void add_functions(struct methods *methods)
{
    struct chunk_reader *jfr = &methods->decoder->jfr;
    size_t count = methods->count;
    for (size_t i = 0; i < count; i++)
        record_at(jfr, methods->places[i], methods->type, methods->fields, &methods->records[i]);
    record_locate_many(jfr, methods->type, methods->records, count, methods->owner, methods->owner_places);
    record_locate_many(jfr, methods->type, methods->records, count, methods->name, methods->names);
    record_locate_many(jfr, methods->type, methods->records, count, methods->descriptor,
                       methods->descriptors);
    for (size_t i = 0; i < count; i++)
        record_at(jfr, methods->owner_places[i], methods->owner_type, methods->owner_name + 1,
                  &methods->owners[i]);
    record_locate_many(jfr, methods->owner_type, methods->owners, count, methods->owner_name,
                       methods->owner_names);
    for (size_t i = 0; i < count; i++)
        add_function(methods, i);
}

static void add_frames(struct methods *methods, const struct jfr_field *field, const struct frame_key *keys,
                       size_t count)
{
    struct chunk_reader *jfr = &methods->decoder->jfr;
    prof_profile *names = methods->decoder->decoded->names;
    const struct pool_entry *entries[LOOKUP_BATCH] = {0};
    if (field && field->is_varint && field->pooled)
        pool_find_many(jfr, field->type, &keys->method, sizeof *keys, count, entries);
    const jfr_pool *pool = chunk_pool(jfr->chunk, methods->type);
    prof_id functions[LOOKUP_BATCH], *known_functions = methods->decoder->method_functions.items;
    methods->count = 0;
    for (size_t i = 0; i < count; i++) {
        bool is_c = keys[i].type & C_FRAME, is_inline = field && !field->is_varint && !field->array;
        prof_id *known = entries[i] ? &known_functions[2 * (entries[i] - pool->items) + is_c] : NULL;
        if (known && (functions[i] = *known))
            continue;
        /* The id that it will get, since a scratch profile appends every function. */
        functions[i] = (prof_id)(names->functions.count + methods->count);
        if (known)
            *known = functions[i];
        methods->is_c[methods->count] = is_c;
        methods->places[methods->count] = entries[i]  ? entries[i]->value
                                          : is_inline ? jfr->chunk->bytes.items + keys[i].method
                                                      : NULL;
        prefetch(methods->places[methods->count++]);
    }
    add_functions(methods);
    for (size_t i = 0; i < count && job_ok(&names->job) && job_ok(jfr->job); i++)
        append_frame(methods->decoder, (prof_frame){.function = functions[i],
                                                    .line = MAX(keys[i].line, 0),
                                                    .bytecode_index = keys[i].bytecode_index,
                                                    .type = (uint16_t)(keys[i].type & (C_FRAME - 1))});
}

void frames_describe(struct chunk_decoder *decoder, const struct frame_layout *layout)
{
    struct methods methods;
    methods_begin(&methods, decoder, field_type(&decoder->chunk, layout->frame, layout->method));
    decoder->method_functions.count = decoder->function_hashes.count = 0;
    vec_extend(decoder->jfr.job, &decoder->function_hashes, 1);
    vec_extend(decoder->jfr.job, &decoder->decoded->frame_keys, 1);
    vec_extend(decoder->jfr.job, &decoder->method_functions,
               2 * chunk_pool(&decoder->chunk, methods.type)->count);
    for (size_t first = 0;
         first < decoder->frames.count && job_ok(decoder->jfr.job) && job_ok(&decoder->decoded->names->job);
         first += LOOKUP_BATCH)
        add_frames(&methods, layout->method == NO_FIELD ? NULL : &layout->frame->fields[layout->method],
                   decoder->frames.items + first, MIN(decoder->frames.count - first, LOOKUP_BATCH));
}

/* Reads a message's tables into the model, each after those that it refers to. */
#include <inttypes.h>

#include "formats/otlp/reader.h"

/* Each use of a location costs its lines again, so their number needs a bound. */
enum { MAX_LINES = 4096 };

bool otlp_check_index(struct otlp_reader *reader, int64_t index, size_t count, const char *what)
{
    return (uint64_t)index < count ||
           otlp_fail(reader, PROF_ERR_CORRUPT, "%s %" PRId64 " is used, but the dictionary has only %zu",
                     what, index, count);
}

prof_id otlp_string(struct otlp_reader *reader, int32_t index)
{
    struct dictionary *dictionary = &reader->dictionary;
    if (!otlp_check_index(reader, index, dictionary->texts.count, "string"))
        return 0;
    prof_id *string = &dictionary->strings.items[index];
    return *string = *string ? *string : model_string(reader->profile, dictionary->texts.items[index]);
}

static prof_id id_at(struct otlp_reader *reader, const id_vec *table, int32_t index, const char *what)
{
    return otlp_check_index(reader, index, table->count, what) ? table->items[index] : 0;
}

static void read_string(struct otlp_reader *reader, struct span record)
{
    vec_push(reader->job, &reader->dictionary.strings, 0);
    vec_push(reader->job, &reader->dictionary.texts, record);
}

/* The key and the text of an attribute of a mapping or location. */
static struct span frame_attribute(struct otlp_reader *reader, int32_t index, prof_id *text)
{
    struct dictionary *dictionary = &reader->dictionary;
    *text = 0;
    if (!otlp_check_index(reader, index, dictionary->attributes.count, "attribute"))
        return span_of("");
    struct attribute *attribute = &dictionary->attributes.items[index];
    attribute->on_frames = true;
    *text = attribute->labels.count ? dictionary->labels.items[attribute->labels.first].text : 0;
    return model_text(reader->profile, attribute->key);
}

static void read_mapping(struct otlp_reader *reader, struct span record)
{
    const Otlp__Mapping *from = otlp_unpack(reader, reader->records, &otlp__mapping__descriptor, record);
    if (!from)
        return;
    prof_mapping mapping = {from->memory_start, from->memory_limit, from->file_offset,
                            otlp_string(reader, from->filename_strindex)};
    for (size_t i = 0; i < from->n_attribute_indices; i++) {
        prof_id text;
        struct span key = frame_attribute(reader, from->attribute_indices[i], &text);
        if (span_is(key, KEY_BUILD_ID) ||
            (!mapping.build_id && span_starts(key, "process.executable.build_id.")))
            mapping.build_id = text;
        for (unsigned bit = 0; bit < COUNT_OF(otlp_mapping_keys); bit++)
            if (span_is(key, otlp_mapping_keys[bit]) && span_is(model_text(reader->profile, text), "true"))
                mapping.flags |= 1u << bit;
    }
    id_vec *mappings = &reader->dictionary.mappings;
    vec_push(reader->job, mappings, mappings->count ? model_mapping(reader->profile, mapping) : 0);
}

static void read_function(struct otlp_reader *reader, struct span record)
{
    const Otlp__Function *from = otlp_unpack(reader, reader->records, &otlp__function__descriptor, record);
    if (!from)
        return;
    prof_function function = {.name = otlp_string(reader, from->name_strindex),
                              .start_line = from->start_line};
    function.system_name = otlp_string(reader, from->system_name_strindex);
    function.file = otlp_string(reader, from->filename_strindex);
    /* async-profiler marks the kernel's functions as it does in collapsed text. */
    struct span name = model_text(reader->profile, function.name);
    bool in_kernel = span_ends(name, "_[k]");
    if (in_kernel)
        function.name = model_string(reader->profile, (struct span){name.text, name.length - strlen("_[k]")});
    if (!vec_push(reader->job, &reader->dictionary.in_kernel, in_kernel))
        return;
    id_vec *functions = &reader->dictionary.functions;
    /* Some producers put a real function first. */
    vec_push(reader->job, functions,
             functions->count || function.name ? model_function(reader->profile, function) : 0);
}

static void read_location(struct otlp_reader *reader, struct span record)
{
    struct dictionary *dictionary = &reader->dictionary;
    const Otlp__Location *from = otlp_unpack(reader, reader->records, &otlp__location__descriptor, record);
    if (!from ||
        (from->n_lines > MAX_LINES &&
         !otlp_fail(reader, PROF_ERR_LIMIT, "a location has more than %d inlined frames", MAX_LINES)))
        return;
    prof_frame frame = {.address = from->address,
                        .mapping = id_at(reader, &dictionary->mappings, from->mapping_index, "mapping")};
    for (size_t i = 0; i < from->n_attribute_indices; i++) {
        prof_id text;
        struct span key = frame_attribute(reader, from->attribute_indices[i], &text);
        struct span value = model_text(reader->profile, text);
        if (span_is(key, KEY_FOLDED) && span_is(value, "true"))
            frame.flags = PROF_FRAME_FOLDED;
        if (span_is(key, "profile.frame.type"))
            frame.type = span_is(value, "kernel")   ? PROF_FRAME_KERNEL
                         : span_is(value, "native") ? PROF_FRAME_NATIVE
                                                    : PROF_FRAME_UNKNOWN;
    }
    struct slice frames = {(uint32_t)dictionary->frames.count, (uint32_t)MAX(from->n_lines, 1)};
    for (size_t i = frames.count; i-- > 0;) {
        if (from->n_lines) {
            frame.function =
                id_at(reader, &dictionary->functions, from->lines[i]->function_index, "function");
            if (frame.function && dictionary->in_kernel.items[from->lines[i]->function_index])
                frame.type = PROF_FRAME_KERNEL;
            frame.line = from->lines[i]->line;
            frame.column = from->lines[i]->column;
        }
        vec_push(reader->job, &dictionary->frames, model_frame(reader->profile, frame));
        frame.flags |= PROF_FRAME_IN_CALLER;
        frame.type = PROF_FRAME_INLINED;
    }
    vec_push(reader->job, &dictionary->locations, frames);
}

static void read_stack(struct otlp_reader *reader, struct span record)
{
    struct dictionary *dictionary = &reader->dictionary;
    const Otlp__Stack *from = otlp_unpack(reader, reader->records, &otlp__stack__descriptor, record);
    /* The stack is put together past the locations' frames. */
    id_vec *frames = &dictionary->frames;
    size_t start = frames->count;
    for (size_t i = from ? from->n_location_indices : 0; i-- > 0;) {
        int32_t index = from->location_indices[i];
        if (!otlp_check_index(reader, index, dictionary->locations.count, "location"))
            break;
        struct slice location = dictionary->locations.items[index];
        if ((location.count > 1 && !job_within(reader->job, PROF_LIMIT_DEPTH, frames->count - start)) ||
            !vec_reserve(reader->job, frames, location.count))
            break;
        for (uint32_t n = 0; n < location.count; n++)
            frames->items[frames->count++] = frames->items[location.first + n];
    }
    vec_push(reader->job, &dictionary->stacks,
             model_stack(reader->profile, frames->items + start, frames->count - start, false));
    frames->count = start;
}

void otlp_read_dictionary(struct otlp_reader *reader, struct cursor fields)
{
    static const struct {
        enum dictionary_field field;
        void (*read)(struct otlp_reader *reader, struct span record);
    } tables[] = {
        {TABLE_STRINGS, read_string},     {TABLE_ATTRIBUTES, otlp_read_attribute},
        {TABLE_LINKS, otlp_read_link},    {TABLE_MAPPINGS, read_mapping},
        {TABLE_FUNCTIONS, read_function}, {TABLE_LOCATIONS, read_location},
        {TABLE_STACKS, read_stack},
    };
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        struct cursor rest = fields, record;
        bool found = false;
        for (; otlp_next(reader, &rest, tables[i].field, &record); found = true)
            tables[i].read(reader, span_of_cursor(record));
        /* Index 0 always means "none", even in a table that was left out. */
        if (!found && job_ok(reader->job))
            tables[i].read(reader, span_of(""));
    }
}

void otlp_free_dictionary(struct dictionary *dictionary)
{
    id_vec *lists[] = {&dictionary->strings, &dictionary->mappings, &dictionary->functions,
                       &dictionary->frames, &dictionary->stacks};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        vec_free(lists[i]);
    vec_free(&dictionary->in_kernel);
    vec_free(&dictionary->texts);
    vec_free(&dictionary->attributes);
    vec_free(&dictionary->labels);
    vec_free(&dictionary->locations);
    vec_free(&dictionary->links);
}

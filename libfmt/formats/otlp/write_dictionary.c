#include <stdlib.h>

#include "formats/otlp/writer.h"

enum { RESOURCE_ATTRIBUTES = 1 };

struct record_key {
    const struct records *table;
    struct span bytes;
};

ALWAYS_INLINE bool is_record(const void *argument, uint32_t id)
{
    const struct record_key *key = argument;
    return span_equal(otlp_record(key->table, id), key->bytes);
}

static int32_t add_record(struct otlp_writer *writer, unsigned number, struct span bytes)
{
    struct job *job = writer->job;
    struct records *table = &writer->tables[number];
    uint32_t hash = hash_bytes(bytes.text, bytes.length, job->seed);
    uint32_t index = index_find(&table->entries.index, hash, is_record, &(struct record_key){table, bytes});
    if (index != NO_ID)
        return (int32_t)index;
    if (!vec_reserve(job, &table->bytes, FIELD_HEAD_SIZE + bytes.length) ||
        !vec_reserve(job, &table->entries, 1) ||
        !index_add(job, &table->entries.index, hash, table->entries.count))
        return 0;
    uint8_t *start = put_field_head(table->bytes.items + table->bytes.count, number, bytes.length);
    table->bytes.count = (size_t)((uint8_t *)mempcpy(start, bytes.text, bytes.length) - table->bytes.items);
    table->entries.items[table->entries.count] =
        (struct extent){table->bytes.count - bytes.length, bytes.length};
    return (int32_t)table->entries.count++;
}

static int32_t add_message(struct otlp_writer *writer, enum dictionary_field table,
                           const ProtobufCMessage *message)
{
    writer->buffer.count = 0;
    bytes_add_message(writer->job, &writer->buffer, message);
    return add_record(writer, table, span_of_bytes(&writer->buffer));
}

int32_t otlp_add_string(struct otlp_writer *writer, struct span text)
{
    return add_record(writer, TABLE_STRINGS, text);
}

static int32_t add_own_string(struct otlp_writer *writer, prof_id string)
{
    return otlp_add_string(writer, model_text(writer->profile, string));
}

static Otlp__Value scalar_value(const prof_profile *profile, const prof_label *label)
{
    Otlp__Value value = OTLP__VALUE__INIT;
    value.kind_case = label->text ? OTLP__VALUE__KIND_STRING_VALUE : OTLP__VALUE__KIND_INT_VALUE;
    if (label->text)
        value.string_value = binary_of(model_text(profile, label->text));
    else
        value.int_value = label->number;
    return value;
}

Otlp__Value otlp_value(struct otlp_writer *writer, const prof_label *labels, size_t count, bool as_array)
{
    if (count == 1 && !as_array)
        return scalar_value(writer->profile, labels);
    writer->array.count = 0;
    for (size_t i = 0; i < count; i++) {
        Otlp__Value item = scalar_value(writer->profile, &labels[i]);
        bytes_add_message_field(writer->job, &writer->array, ARRAY_VALUES, &item.base);
    }
    Otlp__Value array = OTLP__VALUE__INIT;
    array.kind_case = OTLP__VALUE__KIND_ARRAY_VALUE;
    array.array_value = binary_of(span_of_bytes(&writer->array));
    return array;
}

int32_t otlp_add_attribute(struct otlp_writer *writer, struct span key, Otlp__Value value, prof_id unit)
{
    Otlp__Attribute attribute = OTLP__ATTRIBUTE__INIT;
    attribute.key_strindex = otlp_add_string(writer, key);
    attribute.unit_strindex = add_own_string(writer, unit);
    attribute.n_value = 1;
    attribute.value = &(Otlp__Value *){&value};
    return add_message(writer, TABLE_ATTRIBUTES, &attribute.base);
}

void otlp_put_key_value(struct otlp_writer *writer, byte_vec *bytes, uint32_t number, struct span key,
                        Otlp__Value value)
{
    Otlp__KeyValue pair = OTLP__KEY_VALUE__INIT;
    pair.key = binary_of(key);
    pair.n_value = 1;
    pair.value = &(Otlp__Value *){&value};
    bytes_add_message_field(writer->job, bytes, number, &pair.base);
}

static int32_t add_flag(struct otlp_writer *writer, const char *key)
{
    Otlp__Value value = OTLP__VALUE__INIT;
    value.kind_case = OTLP__VALUE__KIND_BOOL_VALUE;
    value.bool_value = true;
    return otlp_add_attribute(writer, span_of(key), value, 0);
}

static int32_t add_mapping(struct otlp_writer *writer, const prof_mapping *from)
{
    int32_t attributes[1 + COUNT_OF(otlp_mapping_keys)];
    Otlp__Mapping mapping = OTLP__MAPPING__INIT;
    mapping.memory_start = from->start;
    mapping.memory_limit = from->limit;
    mapping.file_offset = from->file_offset;
    mapping.filename_strindex = add_own_string(writer, from->file);
    mapping.attribute_indices = attributes;
    if (from->build_id)
        attributes[mapping.n_attribute_indices++] =
            otlp_add_attribute(writer, span_of(KEY_BUILD_ID),
                               scalar_value(writer->profile, &(prof_label){.text = from->build_id}), 0);
    for (unsigned bit = 0; bit < COUNT_OF(otlp_mapping_keys); bit++)
        if (from->flags & 1u << bit)
            attributes[mapping.n_attribute_indices++] = add_flag(writer, otlp_mapping_keys[bit]);
    return add_message(writer, TABLE_MAPPINGS, &mapping.base);
}

static int32_t add_function(struct otlp_writer *writer, prof_id id)
{
    if (writer->functions[id])
        return writer->functions[id];
    const prof_function *from = &writer->profile->functions.items[id];
    Otlp__Function function = OTLP__FUNCTION__INIT;
    function.name_strindex = add_own_string(writer, from->name);
    function.system_name_strindex = add_own_string(writer, from->system_name);
    function.filename_strindex = add_own_string(writer, from->file ? from->file : from->library);
    function.start_line = from->start_line;
    return writer->functions[id] = add_message(writer, TABLE_FUNCTIONS, &function.base);
}

/* `frames` is a physical frame and those inlined into it. */
static int32_t add_location(struct otlp_writer *writer, const prof_id *frames, size_t count)
{
    enum { LOCATION_LINES = 3 };
    const prof_frame *outermost = &writer->profile->frames.items[frames[0]];
    int32_t folded = outermost->flags & PROF_FRAME_FOLDED ? add_flag(writer, KEY_FOLDED) : 0;
    Otlp__Location location = OTLP__LOCATION__INIT;
    location.mapping_index = writer->mappings[outermost->mapping];
    location.address = outermost->address;
    location.n_attribute_indices = folded != 0;
    location.attribute_indices = &folded;
    byte_vec *bytes = &writer->array;
    bytes->count = 0;
    bytes_add_message(writer->job, bytes, &location.base);
    for (size_t i = count; i-- > 0;) {
        const prof_frame *frame = &writer->profile->frames.items[frames[i]];
        Otlp__Line line = OTLP__LINE__INIT;
        line.function_index = add_function(writer, frame->function);
        line.line = frame->line;
        line.column = frame->column;
        if (frame->function || frame->line || count > 1)
            bytes_add_message_field(writer->job, bytes, LOCATION_LINES, &line.base);
    }
    return add_record(writer, TABLE_LOCATIONS, span_of_bytes(bytes));
}

int32_t otlp_add_stack(struct otlp_writer *writer, prof_id id)
{
    const prof_profile *profile = writer->profile;
    if (writer->stacks[id] || !stack_get_frames(writer->job, &profile->stacks, id, &writer->path) ||
        !vec_reserve(writer->job, &writer->locations, writer->path.count))
        return writer->stacks[id];
    const prof_id *path = writer->path.items;
    Otlp__Stack stack = OTLP__STACK__INIT;
    stack.location_indices = writer->locations.items;
    for (size_t end = writer->path.count, start; end; end = start) {
        for (start = end - 1; start && (profile->frames.items[path[start]].flags & PROF_FRAME_IN_CALLER);)
            start--;
        int32_t unshared = 0, *location = end - start == 1 ? &writer->frames[path[start]] : &unshared;
        *location = *location ? *location : add_location(writer, path + start, end - start);
        stack.location_indices[stack.n_location_indices++] = *location;
    }
    return writer->stacks[id] = add_message(writer, TABLE_STACKS, &stack.base);
}

static bool label_as_id(const prof_profile *profile, const prof_label *label, uint8_t *id, size_t size)
{
    if (label && !label->text && size == sizeof label->number)
        for (size_t i = 0; i < size; i++)
            id[i] = (uint8_t)((uint64_t)label->number >> 8 * (size - 1 - i));
    return label && (label->text ? otlp_parse_hex(model_text(profile, label->text), id, size)
                                 : size == sizeof label->number);
}

/* A link needs both ids. One without the other stays an attribute. */
static int32_t add_link(struct otlp_writer *writer, prof_id set)
{
    const prof_profile *profile = writer->profile;
    uint8_t trace[TRACE_ID_SIZE], span[SPAN_ID_SIZE];
    if (!label_as_id(profile,
                     model_find_label(profile, set, model_find_string(profile, span_of(LABEL_TRACE_ID))),
                     trace, sizeof trace) ||
        !label_as_id(profile,
                     model_find_label(profile, set, model_find_string(profile, span_of(LABEL_SPAN_ID))), span,
                     sizeof span))
        return 0;
    Otlp__Link link = OTLP__LINK__INIT;
    link.trace_id = (ProtobufCBinaryData){sizeof trace, trace};
    link.span_id = (ProtobufCBinaryData){sizeof span, span};
    return add_message(writer, TABLE_LINKS, &link.base);
}

static bool describes_resource(struct span key)
{
    const char *dot = memchr(key.text, '.', key.length);
    return dot && list_has("service,container,k8s,host,os,cloud,deployment,telemetry", span_to(key, dot));
}

/* By the key's text, so that equal sets give equal lists. The origin holds each label's place, to keep ties.
 */
static int compare_labels(const void *first, const void *second, void *profile)
{
    const prof_label *a = first, *b = second;
    int order = span_compare(model_text(profile, a->key), model_text(profile, b->key));
    return order ? order : COMPARE(a->origin, b->origin);
}

const struct encoded_labels *otlp_add_labels(struct otlp_writer *writer, prof_id set)
{
    struct encoded_labels *encoded = &writer->label_sets[set];
    size_t count;
    const prof_label *own = model_label_set(writer->profile, set, &count);
    writer->labels.count = 0;
    if (encoded->known || !count || !vec_append(writer->job, &writer->labels, own, count))
        return encoded;
    prof_label *labels = writer->labels.items;
    for (uint32_t i = 0; i < count; i++)
        labels[i].origin = i;
    qsort_r(labels, count, sizeof *labels, compare_labels, (void *)writer->profile);

    *encoded = (struct encoded_labels){true, 0, add_link(writer, set), (uint32_t)writer->attributes.count};
    byte_vec resource = {0};
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && labels[end].key == labels[start].key)
            end++;
        struct span key = model_text(writer->profile, labels[start].key);
        if (encoded->link && (span_is(key, LABEL_TRACE_ID) || span_is(key, LABEL_SPAN_ID)))
            continue;
        if (span_is(key, labels[start].text ? LABEL_THREAD : LABEL_THREAD_ID))
            key = span_of(labels[start].text ? KEY_THREAD : KEY_THREAD_ID);
        Otlp__Value value = otlp_value(writer, labels + start, end - start, false);
        if (describes_resource(key) && !labels[start].unit)
            otlp_put_key_value(writer, &resource, RESOURCE_ATTRIBUTES, key, value);
        else
            vec_push(writer->job, &writer->attributes,
                     otlp_add_attribute(writer, key, value, labels[start].unit));
    }
    encoded->count = (uint32_t)writer->attributes.count - encoded->first;
    encoded->resource = (uint32_t)add_record(writer, TABLE_RESOURCES, span_of_bytes(&resource));
    vec_free(&resource);
    return encoded;
}

bool otlp_writer_init(struct otlp_writer *writer, struct job *job, const prof_profile *profile)
{
    *writer = (struct otlp_writer){
        .job = job,
        .profile = profile,
        .mappings = mem_new(job, profile->mappings.count, sizeof *writer->mappings),
        .functions = mem_new(job, profile->functions.count, sizeof *writer->functions),
        .frames = mem_new(job, profile->frames.count, sizeof *writer->frames),
        .stacks = mem_new(job, profile->stacks.nodes.count, sizeof *writer->stacks),
        .label_sets = mem_new(job, profile->label_sets.count, sizeof *writer->label_sets),
    };
    vec_reserve(job, &writer->attributes, 1);
    uint8_t zeros[TRACE_ID_SIZE] = {0};
    Otlp__Link no_link = OTLP__LINK__INIT;
    no_link.trace_id = (ProtobufCBinaryData){TRACE_ID_SIZE, zeros};
    no_link.span_id = (ProtobufCBinaryData){SPAN_ID_SIZE, zeros};
    for (unsigned table = 0; table < COUNT_OF(writer->tables); table++)
        table == TABLE_LINKS ? add_message(writer, table, &no_link.base)
                             : add_record(writer, table, span_of(""));
    /* In their order, since the first is the main program. */
    for (size_t id = 1; id < profile->mappings.count && job_ok(job); id++)
        writer->mappings[id] = add_mapping(writer, &profile->mappings.items[id]);
    return job_ok(job);
}

void otlp_writer_free(struct otlp_writer *writer)
{
    for (size_t i = 0; i < COUNT_OF(writer->tables); i++) {
        vec_free(&writer->tables[i].bytes);
        table_free(&writer->tables[i].entries);
    }
    void *blocks[] = {writer->mappings,     writer->functions,       writer->frames,
                      writer->stacks,       writer->label_sets,      writer->attributes.items,
                      writer->path.items,   writer->locations.items, writer->labels.items,
                      writer->buffer.items, writer->array.items};
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        mem_free(blocks[i]);
}

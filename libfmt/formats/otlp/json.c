/* The JSON form. Each message is turned into the binary one, as the schema directs, and read as that. */
#include "io/json.h"
#include "formats/otlp/reader.h"
#include "io/decimal.h"

/* The schema is this deep, an array of values included. Arrays within arrays are skipped. */
enum { MAX_DEPTH = 8 };

/* An open object. */
struct level {
    const ProtobufCMessageDescriptor *message;
    uint32_t number; /* of the field that it is */
    size_t start;
    const ProtobufCFieldDescriptor *list; /* the member whose array is open, or NULL */
};

struct translator {
    struct job *job;
    struct json *json;
    byte_vec bytes;
    struct level levels[MAX_DEPTH];
    size_t depth;
};

/* "stackIndex" and "stack_index" are one name. Returns what is left of `name` after the key, or NULL. */
static const char *match_name(const char *name, struct span key)
{
    for (size_t i = 0; i < key.length; i++) {
        if (key.text[i] == '_')
            continue;
        name += *name == '_';
        if (!*name || *name++ != (key.text[i] | ' '))
            return NULL;
    }
    return name;
}

static const ProtobufCFieldDescriptor *find_field(const ProtobufCMessageDescriptor *message, struct span key)
{
    for (size_t i = 0; i < message->n_fields; i++) {
        const char *rest = match_name(message->fields[i].name, key);
        /* OTLP 1.8 names some lists in the singular. */
        if (rest && (!*rest || strcmp(rest, "s") == 0))
            return &message->fields[i];
    }
    return NULL;
}

/* Addresses need all 64 bits. */
static uint64_t take_unsigned(struct translator *translator)
{
    struct span text = json_string(translator->json);
    int64_t small;
    if (decimal_parse(text, 0, &small) && small >= 0)
        return (uint64_t)small;
    uint64_t value = 0;
    bool sound = text.length;
    for (size_t i = 0; i < text.length && sound; i++)
        sound = text.text[i] >= '0' && text.text[i] <= '9' && !__builtin_mul_overflow(value, 10, &value) &&
                !__builtin_add_overflow(value, text.text[i] - '0', &value);
    if (!sound)
        job_fail_at(translator->job, PROF_ERR_CORRUPT, json_offset(translator->json),
                    "a whole number that is not negative was expected in the JSON");
    return value;
}

static void add_text(struct translator *translator, const ProtobufCMessageDescriptor *message,
                     uint32_t number)
{
    struct span text = json_string(translator->json);
    uint8_t id[TRACE_ID_SIZE];
    if (message == &otlp__link__descriptor) {
        if (text.length > 2 * sizeof id || !otlp_parse_hex(text, id, text.length / 2))
            job_fail_at(translator->job, PROF_ERR_CORRUPT, json_offset(translator->json),
                        "a trace or span id must be in hexadecimal");
        text = (struct span){(const char *)id, job_ok(translator->job) ? text.length / 2 : 0};
    }
    size_t start = translator->bytes.count;
    bytes_add(translator->job, &translator->bytes, text);
    /* Labels hold fractions and bytes as text, so those stay as they are written. */
    bytes_wrap_field(translator->job, &translator->bytes,
                     message == &otlp__value__descriptor ? OTLP__VALUE__KIND_STRING_VALUE : number, start);
}

static void add_number(struct translator *translator, const ProtobufCFieldDescriptor *field)
{
    bool fixed = field->type == PROTOBUF_C_TYPE_FIXED64;
    uint64_t value = field->type == PROTOBUF_C_TYPE_BOOL ? json_boolean(translator->json)
                     : fixed || field->type == PROTOBUF_C_TYPE_UINT64
                         ? take_unsigned(translator)
                         : (uint64_t)json_integer(translator->json);
    bytes_add_varint(translator->job, &translator->bytes,
                     field->id << 3 | (fixed ? WIRE_FIXED64 : WIRE_VARINT));
    if (!fixed)
        bytes_add_varint(translator->job, &translator->bytes, value);
    for (unsigned shift = 0; fixed && shift < 64; shift += 8)
        vec_push(translator->job, &translator->bytes, (uint8_t)(value >> shift));
}

static void open_object(struct translator *translator, const ProtobufCMessageDescriptor *message,
                        uint32_t number)
{
    if (translator->depth == MAX_DEPTH)
        json_skip(translator->json);
    else if (json_object(translator->json))
        translator->levels[translator->depth++] = (struct level){message, number, translator->bytes.count};
}

static void add_value(struct translator *translator, const ProtobufCMessageDescriptor *message,
                      const ProtobufCFieldDescriptor *field)
{
    if (field->type == PROTOBUF_C_TYPE_MESSAGE)
        open_object(translator, field->descriptor, field->id);
    else if (message == &otlp__value__descriptor && field->id == OTLP__VALUE__KIND_ARRAY_VALUE)
        open_object(translator, &otlp__array__descriptor, field->id);
    else if (field->type == PROTOBUF_C_TYPE_BYTES || field->type == PROTOBUF_C_TYPE_DOUBLE)
        add_text(translator, message, field->id);
    else
        add_number(translator, field);
}

static void step(struct translator *translator)
{
    struct json *json = translator->json;
    struct level *level = &translator->levels[translator->depth - 1];
    struct span key;
    if (level->list) {
        if (json_item(json))
            add_value(translator, level->message, level->list);
        else
            level->list = NULL;
    } else if (json_member(json, &key)) {
        const ProtobufCFieldDescriptor *field = find_field(level->message, key);
        enum json_type type = json_peek(json);
        if (!field || type == JSON_NULL)
            json_skip(json);
        else if (type == JSON_ARRAY && json_array(json))
            level->list = field;
        else
            add_value(translator, level->message, field);
    } else if (--translator->depth) {
        bytes_wrap_field(translator->job, &translator->bytes, level->number, level->start);
    }
}

static bool read_next(struct otlp_reader *reader, void *user)
{
    struct translator *translator = user;
    reader->offset = json_offset(translator->json);
    if (json_peek(translator->json) == JSON_END)
        return false;
    reader->offset = json_offset(translator->json) - 1;
    translator->bytes.count = 0;
    open_object(translator, &otlp__profiles_data__descriptor, 0);
    while (translator->depth && job_ok(reader->job))
        step(translator);
    if (!job_ok(reader->job))
        return false;
    otlp_read_message(reader, span_of_bytes(&translator->bytes), LAYOUT_CURRENT);
    otlp_salvage(reader);
    return true;
}

static prof_status read_json(prof_source *source, prof_profile *profile, const prof_options *options)
{
    struct translator translator = {.job = &profile->job, .json = json_open(source)};
    if (translator.json)
        otlp_read_all(profile, options, LAYOUT_CURRENT, read_next, &translator);
    json_close(translator.json);
    vec_free(&translator.bytes);
    return job_status(&profile->job);
}

static unsigned probe_json(const uint8_t *head, size_t length, bool whole)
{
    bool found = json_has_key(head, length, "resourceProfiles") ||
                 json_has_key(head, length, "resource_profiles") ||
                 (json_has_key(head, length, "dictionary") &&
                  span_has((struct span){(const char *)head, length}, "Table\""));
    return found ? BID_STRUCTURE : 0;
}

const prof_format format_otlp_json = {
    .name = "otlp-json",
    .description = "OpenTelemetry profiles as JSON",
    .flags = PROF_FORMAT_APPENDED,
    .probe = probe_json,
    .read = read_json,
};

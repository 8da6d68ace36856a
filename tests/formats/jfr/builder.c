#include "builder.h"

#include <arpa/inet.h>

static void put(struct bytes *bytes, const void *data, size_t length)
{
    assert_true(bytes->length + length <= sizeof bytes->data);
    memcpy(bytes->data + bytes->length, data, length);
    bytes->length += length;
}

static void put_number(struct bytes *bytes, uint64_t value)
{
    for (int i = 0; i < 8 && value > 127; i++, value >>= 7)
        put(bytes, &(uint8_t){(uint8_t)(value | 128)}, 1);
    put(bytes, &(uint8_t){(uint8_t)value}, 1);
}

static void put_text(struct bytes *bytes, const char *text, size_t length)
{
    put_number(bytes, 3);
    put_number(bytes, length);
    put(bytes, text, length);
}

static void put_values(struct bytes *bytes, const char *values)
{
    for (char *at = (char *)values; *at;) {
        if (*at == ' ') {
            at++;
        } else if (*at == '\'') {
            size_t length = strcspn(at + 1, "'");
            put_text(bytes, at + 1, length);
            at += length + 2;
        } else if (*at == 'f') {
            union {
                float real;
                uint32_t bits;
            } value = {strtof(at + 1, &at)};
            put(bytes, &(uint32_t){htonl(value.bits)}, sizeof value);
        } else if (*at == 'x') {
            put(bytes, &(uint8_t){(uint8_t)strtoul(at + 1, &at, 16)}, 1);
        } else {
            put_number(bytes, strtoull(at, &at, 10));
        }
    }
}

static void put_event(struct bytes *to, int type, const struct bytes *fields)
{
    size_t size = 3 + fields->length;
    put(to, (uint8_t[]){(uint8_t)(size | 128), (uint8_t)(size >> 7), (uint8_t)type}, 3);
    put(to, fields->data, fields->length);
}

static void put_word(struct chunk_builder *chunk, struct bytes *to, const char *word)
{
    put_text(&chunk->strings, word, strlen(word));
    put_number(to, chunk->string_count++);
}

/* The attributes are keys and values in turn. */
static void put_element(struct chunk_builder *chunk, const char *tag, const char *const *attributes,
                        size_t count, size_t children)
{
    put_word(chunk, &chunk->classes, tag);
    put_number(&chunk->classes, count);
    for (size_t i = 0; i < 2 * count; i++)
        put_word(chunk, &chunk->classes, attributes[i]);
    put_number(&chunk->classes, children);
}

static const char *number_text(long number)
{
    char *text = own(malloc(24));
    snprintf(text, 24, "%ld", number);
    return text;
}

void declare(struct chunk_builder *chunk, int id, const char *name, const char *fields)
{
    size_t count = 0;
    for (const char *at = fields; *at; at++)
        count += *at == ':';
    put_element(chunk, "class", (const char *[]){"id", number_text(id), "name", name}, 2, count);
    chunk->class_count++;
    for (char *rest = own(strdup(fields)), *form; count--;) {
        const char *field = strsep(&rest, ":"), *type = number_text(strtol(strsep(&rest, " "), &form, 10));
        const char *attributes[] = {"name",
                                    field,
                                    "class",
                                    type,
                                    *form == '*' ? "constantPool" : "dimension",
                                    *form == '*' ? "true" : "1"};
        put_element(chunk, "field", attributes, *form == '*' || *form == '[' ? 3 : 2, *form == 'm');
        if (*form == 'm')
            put_element(chunk, "annotation",
                        (const char *[]){"class", number_text(TIMESPAN), "value", "MILLISECONDS"}, 2, 0);
    }
}

void add_event(struct chunk_builder *chunk, int type, const char *values)
{
    struct bytes fields = {0};
    put_values(&fields, values);
    put_event(&chunk->body, type, &fields);
}

void add_printed(struct chunk_builder *chunk, int type, const char *format, ...)
{
    char values[200];
    va_list rest;
    va_start(rest, format);
    vsnprintf(values, sizeof values, format, rest);
    va_end(rest);
    add_event(chunk, type, values);
}

void add_pools(struct chunk_builder *chunk, const char *pools)
{
    size_t offset = 68 + chunk->body.length;
    struct bytes fields = {0};
    put_values(&fields, "0 0");
    put_number(&fields, chunk->last_checkpoint ? chunk->last_checkpoint - offset : 0);
    put_values(&fields, "0");
    put_values(&fields, pools);
    put_event(&chunk->body, 1, &fields);
    chunk->last_checkpoint = offset;
}

void add_pool(struct chunk_builder *chunk, int type, int count, const char *entries)
{
    char *pools;
    assert_true(asprintf(&pools, "1 %d %d %s", type, count, entries) > 0);
    add_pools(chunk, own(pools));
}

void add_setting(struct chunk_builder *chunk, int type, const char *name, const char *value)
{
    char values[200];
    snprintf(values, sizeof values, "0 %d '%s' '%s'", type, name, value);
    add_event(chunk, SETTING, values);
}

void add_async_profiler(struct chunk_builder *chunk)
{
    add_event(chunk, RECORDING, "0 'async-profiler 4.0'");
}

struct chunk_builder *chunk_without_traces(const char *frame_fields)
{
    static const char *const types[][2] = {{"boolean", ""},
                                           {"short", ""},
                                           {"int", ""},
                                           {"long", ""},
                                           {"float", ""},
                                           {"java.lang.String", ""},
                                           {"jdk.jfr.Timespan", ""},
                                           {"jdk.types.Symbol", "string:7"},
                                           {"java.lang.Class", "name:9*"},
                                           {"jdk.types.Method", "type:10* name:9*"},
                                           {"jdk.types.FrameType", "description:7"},
                                           {"jdk.types.StackFrame", NULL},
                                           {"jdk.types.StackTrace", "truncated:2 frames:13["},
                                           {"jdk.types.ThreadState", "name:7"},
                                           {"jdk.ActiveSetting", "startTime:5 id:5 name:7 value:7"},
                                           {"jdk.ActiveRecording", "startTime:5 name:7"}};
    struct chunk_builder *chunk = own(calloc(1, sizeof *chunk));
    /* Chunks with the same clock would be taken for copies of one. */
    static int64_t made;
    chunk->start = 1700000000000000000 + made++;
    chunk->duration = chunk->ticks_per_second = 1000000000;
    chunk->major = 2;
    for (int id = BOOLEAN; id < FIRST_FREE; id++)
        declare(chunk, id, types[id - BOOLEAN][0], id == FRAME ? frame_fields : types[id - BOOLEAN][1]);
    add_pool(chunk, METHOD, 2, "1 1 2  2 1 3");
    add_pool(chunk, CLASS, 1, "1 1");
    add_pool(chunk, SYMBOL, 3, "1 'p/C' 2 'main' 3 'work'");
    add_pool(chunk, STATE, 3, "0 'STATE_DEFAULT' 1 'STATE_RUNNABLE' 2 'STATE_SLEEPING'");
    return chunk;
}

struct chunk_builder *new_chunk(void)
{
    struct chunk_builder *chunk = chunk_without_traces("method:11* lineNumber:4 type:12*");
    add_pool(chunk, TRACE, 2, "1 0 2 2 7 0 1 3 0  2 0 1 1 4 0");
    return chunk;
}

static void write_chunk(struct chunk_builder *original, FILE *out)
{
    struct chunk_builder *chunk = own(memcpy(malloc(sizeof *chunk), original, sizeof *chunk));
    struct bytes classes = chunk->classes, metadata = {0};
    chunk->classes.length = 0;
    put_element(chunk, "root", NULL, 0, 1);
    put_element(chunk, "metadata", NULL, 0, chunk->class_count);
    put_values(&metadata, "0 0 1");
    put_number(&metadata, chunk->string_count);
    put(&metadata, chunk->strings.data, chunk->strings.length);
    put(&metadata, chunk->classes.data, chunk->classes.length);
    put(&metadata, classes.data, classes.length);
    size_t offset = 68 + chunk->body.length;
    put_event(&chunk->body, 0, &metadata);

    const uint64_t fields[] = {68 + chunk->body.length,          chunk->last_checkpoint,    offset,
                               (uint64_t)chunk->start,           (uint64_t)chunk->duration, 0,
                               (uint64_t)chunk->ticks_per_second};
    uint8_t header[68] = {'F', 'L', 'R', 0, 0, (uint8_t)chunk->major, [67] = 1};
    for (size_t i = 0; i < 56; i++)
        header[8 + i] = (uint8_t)(fields[i / 8] >> (56 - i % 8 * 8));
    fwrite(header, 1, sizeof header, out);
    fwrite(chunk->body.data, 1, chunk->body.length, out);
}

prof_buffer join_chunks(struct chunk_builder *first, ...)
{
    char *data;
    size_t length;
    FILE *out = open_memstream(&data, &length);
    va_list rest;
    va_start(rest, first);
    for (struct chunk_builder *chunk = first; chunk; chunk = va_arg(rest, struct chunk_builder *))
        write_chunk(chunk, out);
    va_end(rest);
    fclose(out);
    return (prof_buffer){own(data), length};
}

/* Values as text: numbers and times, and the names of threads, classes, methods and frames. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "events/events.h"

/* The fewest digits that give the same number back, with a point whatever the program's locale is. */
static size_t real_text(double value, bool is_float, char out[SCALAR_SIZE])
{
    if (!isfinite(value))
        return (size_t)snprintf(out, SCALAR_SIZE, "%s",
                                isnan(value) ? "NaN"
                                : value < 0  ? "-Infinity"
                                             : "Infinity");
    for (int digits = is_float ? 6 : 15; digits <= 17; digits++) {
        snprintf(out, SCALAR_SIZE, "%.*g", digits, value);
        if ((is_float ? strtof(out, NULL) : strtod(out, NULL)) == value)
            break;
    }
    size_t length = 0;
    for (const char *at = out; *at; at++)
        if (strchr("0123456789+-e", *at))
            out[length++] = *at;
        else if (!length || out[length - 1] != '.')
            out[length++] = '.';
    out[length] = '\0';
    /* Tools that guess a column's type from its first rows must not take it for one of integers. */
    return strpbrk(out, ".e") ? length : (size_t)(stpcpy(out + length, ".0") - out);
}

struct span scalar_text(const prof_value *value, char buffer[SCALAR_SIZE])
{
    switch (value->sort) {
    case PROF_SORT_BOOLEAN:
        return span_of(value->integer ? "true" : "false");
    case PROF_SORT_UNSIGNED:
        if (value->integer < 0)
            return (struct span){buffer,
                                 (size_t)snprintf(buffer, SCALAR_SIZE, "%" PRIu64, (uint64_t)value->integer)};
        /* fall through */
    case PROF_SORT_INTEGER:
    case PROF_SORT_DURATION:
        return (struct span){buffer, text_decimal(buffer, value->integer, 0)};
    case PROF_SORT_REAL:
        return (struct span){buffer, real_text(value->real, strcmp(value->type->name, "float") == 0, buffer)};
    case PROF_SORT_TIME:
        cell_time(buffer, value->integer);
        return (struct span){buffer, CELL_TIME_LENGTH};
    default:
        return value_raw_text(value);
    }
}

static prof_value role_part(prof_events *events, const prof_value *value, enum struct_role role, size_t part)
{
    bool fits = value->sort == PROF_SORT_STRUCT && type_of(value)->role == role;
    return fits ? value_part(events, value, type_of(value)->parts[part]) : (prof_value){0};
}

static struct span role_text(prof_events *events, const prof_value *value, enum struct_role role, size_t part)
{
    prof_value text = role_part(events, value, role, part);
    return value_raw_text(&text);
}

/* With dots, as the JDK's RecordedClass gives it. */
static void add_class_name(prof_events *events, const prof_value *class, byte_vec *name)
{
    size_t start = name->count;
    utf8_repair(&events->job, name, role_text(events, class, AS_CLASS, 0));
    for (size_t i = start; i < name->count; i++)
        name->items[i] = name->items[i] == '/' ? '.' : name->items[i];
}

/* async-profiler gives a C function a descriptor that no Java method has, and its library for a class. */
static void add_method_name(prof_events *events, const prof_value *method, byte_vec *name)
{
    struct span own = role_text(events, method, AS_METHOD, 1);
    prof_value class = role_part(events, method, AS_METHOD, 0);
    if (!span_ends(role_text(events, method, AS_METHOD, 2), ")L;"))
        add_class_name(events, &class, name);
    if (name->count && own.length)
        vec_push(&events->job, name, '.');
    utf8_repair(&events->job, name, own);
}

/* Virtual threads mostly have no name, only an id. */
static void add_thread_name(prof_events *events, const prof_value *thread, byte_vec *name)
{
    for (size_t part = 0; part < 2 && !name->count; part++)
        utf8_repair(&events->job, name, role_text(events, thread, AS_THREAD, part));
    if (!name->count)
        bytes_printf(&events->job, name, "#%" PRId64, role_part(events, thread, AS_THREAD, 2).integer);
}

struct known_constant *constant_of(prof_events *events, const prof_value *value)
{
    struct event_texts *texts = &events->texts;
    struct known_constant key = {value->place, value->type};
    uint32_t index =
        table_intern(&events->job, &texts->constants, &key, offsetof(struct known_constant, name));
    if (index == NO_ID)
        return NULL;
    struct known_constant *known = &texts->constants.items[index];
    if (known->name.text)
        return known;
    byte_vec *name = &texts->name;
    name->count = 0;
    if (type_of(value)->role == AS_CLASS)
        add_class_name(events, value, name);
    else if (type_of(value)->role == AS_METHOD)
        add_method_name(events, value, name);
    else if (type_of(value)->role == AS_THREAD)
        add_thread_name(events, value, name);
    else
        utf8_repair(&events->job, name, role_text(events, value, AS_NAME, 0));
    known->name.text = arena_copy(&events->job, &texts->names, span_of_bytes(name).text, name->count);
    known->name.length = name->count;
    return known->name.text ? known : NULL;
}

bool list_frames(prof_events *events, const prof_value *stack)
{
    prof_value frames = role_part(events, stack, AS_STACK, 0);
    size_t count = frames.sort != PROF_SORT_ARRAY ? 0
                   : events->depth                ? MIN(frames.count, events->depth)
                                                  : frames.count;
    events->texts.frames.count = 0;
    if (job_within(&events->job, PROF_LIMIT_DEPTH, count) &&
        vec_reserve(&events->job, &events->texts.frames, count))
        events->texts.frames.count = prof_value_parts(events, &frames, events->texts.frames.items, count);
    return job_ok(&events->job);
}

struct known_constant *method_of_frame(prof_events *events, const prof_value *frame)
{
    prof_value method = role_part(events, frame, AS_FRAME, 0);
    bool is_method = method.sort == PROF_SORT_STRUCT && type_of(&method)->role == AS_METHOD;
    return is_method ? constant_of(events, &method) : NULL;
}

struct span frame_name(prof_events *events, const prof_value *frame)
{
    const struct known_constant *method = method_of_frame(events, frame);
    struct span name = method ? method->name : span_of("unknown");
    int64_t line = events->lines ? role_part(events, frame, AS_FRAME, 1).integer : 0;
    if (line <= 0)
        return name;
    byte_vec *text = &events->texts.name;
    text->count = 0;
    bytes_add(&events->job, text, name);
    bytes_printf(&events->job, text, ":%" PRId64, line);
    return span_of_bytes(text);
}

bool charge_for_text(prof_events *events, uint64_t length)
{
    return reader_revisit(&events->loaded->jfr, length / TEXT_FOR_A_BYTE);
}

/* As in collapsed stacks, a ';' inside a name becomes '|'. */
static void add_stack(prof_events *events, const prof_value *stack, byte_vec *text)
{
    for (size_t i = list_frames(events, stack) ? events->texts.frames.count : 0; i--;) {
        struct span name = frame_name(events, &events->texts.frames.items[i]);
        if (!vec_reserve(&events->job, text, name.length + 1) ||
            !job_within(&events->job, PROF_LIMIT_LINE, text->count))
            return;
        uint8_t *at = text->items + text->count, *end = mempcpy(at, name.text, name.length);
        while ((at = memchr(at, ';', (size_t)(end - at))))
            *at = '|';
        *end = ';';
        text->count += name.length + (i > 0);
    }
    charge_for_text(events, text->count);
}

struct span value_text(prof_events *events, const prof_value *value)
{
    struct event_texts *texts = &events->texts;
    enum struct_role role = value->sort == PROF_SORT_STRUCT ? type_of(value)->role : AS_FIELDS;
    texts->text.count = 0;
    if (value->sort < PROF_SORT_STRUCT)
        return scalar_text(value, texts->scalar);
    if (role == AS_FRAME)
        return frame_name(events, value);
    if (role == AS_STACK) {
        add_stack(events, value, &texts->text);
        return span_of_bytes(&texts->text);
    }
    if (role != AS_FIELDS) {
        const struct known_constant *known = constant_of(events, value);
        return known && charge_for_text(events, known->name.length) ? known->name : span_of("");
    }
    texts->scratch.bytes.count = 0;
    value_put_json(events, &(struct json_writer){.sink = &texts->scratch.sink, .depth = 1}, value);
    return fragment_text(&texts->scratch, fragments_cut(&texts->scratch, 0));
}

const char *prof_value_text(prof_events *events, const prof_value *value, size_t *length)
{
    struct job *job = &events->job;
    byte_vec *result = &events->texts.result;
    struct span text = events->loaded ? value_text(events, value) : span_of("");
    result->count = 0;
    bool made = (span_is_ascii(text) ? bytes_add(job, result, text) : utf8_repair(job, result, text)) &&
                vec_push(job, result, '\0');
    if (length)
        *length = made ? result->count - 1 : 0;
    return made ? (const char *)result->items : "";
}

void texts_begin_chunk(struct event_texts *texts)
{
    table_clear(&texts->constants);
    arena_free(&texts->names);
    texts->json.bytes.count = 0;
}

void texts_free(struct event_texts *texts)
{
    table_free(&texts->constants);
    arena_free(&texts->names);
    fragments_close(&texts->json);
    fragments_close(&texts->scratch);
    vec_free(&texts->name);
    vec_free(&texts->text);
    vec_free(&texts->result);
    vec_free(&texts->frames);
    vec_free(&texts->open_structs);
}

/* Values as JSON. Classes, methods and thread groups become their names, and stacks arrays of names. */
#include <math.h>

#include "events/events.h"

/* The JDK's longest chains, from a leaked object to its root, are about 400 deep. */
enum { DEEPEST = 1000 };

static void put_parts(prof_events *events, struct json_writer *json, const prof_value *value, bool is_row)
{
    prof_value part;
    for (struct value_parts parts = parts_begin(events, value); parts_next(&parts, &part);) {
        if (value->sort == PROF_SORT_STRUCT)
            json_put_key(json, span_of(is_row ? column_name(part.field) : part.field->name));
        value_put_json(events, json, &part);
    }
}

/* A struct that is met again inside itself is null there. */
static void put_struct(prof_events *events, struct json_writer *json, const prof_value *value)
{
    struct event_texts *texts = &events->texts;
    for (size_t i = 0; i < texts->open_structs.count; i++) {
        if (texts->open_structs.items[i].place == value->place &&
            texts->open_structs.items[i].type == value->type) {
            json_put_null(json, NULL);
            return;
        }
    }
    if (texts->open_structs.count == DEEPEST)
        job_fail(&events->job, PROF_ERR_LIMIT, "an event's values are nested more than %d deep", DEEPEST);
    /* Structs that share their parts can unfold to any size, so each has a price. */
    if (!reader_revisit(&events->loaded->jfr, 256 + 16 * (uint64_t)value->count) || !job_ok(&events->job) ||
        !vec_push(&events->job, &texts->open_structs, *value))
        return;
    json_open_object(json, NULL);
    put_parts(events, json, value, false);
    json_close_object(json);
    texts->open_structs.count--;
}

/* Names and threads recur in most rows, so their JSON is kept. */
static size_t put_constant(prof_events *events, struct json_writer *json, struct known_constant *known,
                           const prof_value *thread)
{
    struct fragments *kept = &events->texts.json;
    if (json->sink == &kept->sink) {
        thread ? put_struct(events, json, thread) : json_put_string(json, NULL, known->name);
        return known->name.length;
    }
    if (!known->json.length) {
        /* Writing a thread can add constants, which moves this one. */
        size_t index = (size_t)(known - events->texts.constants.items), start = kept->bytes.count;
        put_constant(events, &(struct json_writer){.sink = &kept->sink, .depth = 1}, known, thread);
        known = &events->texts.constants.items[index];
        known->json = fragments_cut(kept, start);
    }
    json_put_literal(json, NULL, fragment_text(kept, known->json));
    return known->json.length;
}

static void put_stack(prof_events *events, struct json_writer *json, const prof_value *stack)
{
    uint64_t length = 0;
    json_open_array(json, NULL);
    for (size_t i = list_frames(events, stack) ? events->texts.frames.count : 0; i--;) {
        const prof_value *frame = &events->texts.frames.items[i];
        struct known_constant *method = events->lines ? NULL : method_of_frame(events, frame);
        if (method) {
            length += put_constant(events, json, method, NULL);
        } else {
            struct span name = frame_name(events, frame);
            json_put_string(json, NULL, name);
            length += name.length;
        }
        if (!job_within(&events->job, PROF_LIMIT_LINE, length))
            break;
    }
    json_close_array(json);
    charge_for_text(events, length);
}

/* The JVM's modified UTF-8 is converted first. */
static void put_text(prof_events *events, struct json_writer *json, struct span text)
{
    byte_vec *repaired = &events->texts.name;
    repaired->count = 0;
    if (!span_is_ascii(text) && utf8_repair(&events->job, repaired, text))
        text = span_of_bytes(repaired);
    json_put_string(json, NULL, text);
}

void value_put_json(prof_events *events, struct json_writer *json, const prof_value *value)
{
    char buffer[SCALAR_SIZE];
    enum struct_role role = value->sort == PROF_SORT_STRUCT ? type_of(value)->role : AS_FIELDS;
    struct known_constant *known;
    if (value->sort == PROF_SORT_NULL || (value->sort == PROF_SORT_REAL && !isfinite(value->real))) {
        json_put_null(json, NULL);
    } else if (value->sort == PROF_SORT_TEXT) {
        put_text(events, json, value_raw_text(value));
    } else if (value->sort == PROF_SORT_TIME) {
        buffer[0] = buffer[CELL_TIME_LENGTH + 1] = '"';
        cell_time(buffer + 1, value->integer);
        json_put_literal(json, NULL, (struct span){buffer, CELL_TIME_LENGTH + 2});
    } else if (value->sort < PROF_SORT_STRUCT) {
        json_put_literal(json, NULL, scalar_text(value, buffer));
    } else if (value->sort == PROF_SORT_ARRAY) {
        json_open_array(json, NULL);
        if (reader_revisit(&events->loaded->jfr, value->count))
            put_parts(events, json, value, false);
        json_close_array(json);
    } else if (role == AS_STACK) {
        put_stack(events, json, value);
    } else if (role == AS_FIELDS || role == AS_FRAME) {
        put_struct(events, json, value);
    } else if ((known = constant_of(events, value))) {
        charge_for_text(events, put_constant(events, json, known, role == AS_THREAD ? value : NULL));
    }
}

void event_put_json(prof_events *events, struct json_writer *json, const prof_value *event)
{
    json_open_object(json, NULL);
    json_put_string(json, "type", span_of(event->type->name));
    put_parts(events, json, event, true);
    json_close_object(json);
}

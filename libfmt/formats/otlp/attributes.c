/* Attributes and span links, as labels. An array gives a label for each of its values. */
#include <stdio.h>

#include "formats/otlp/reader.h"

static prof_id hex_string(prof_profile *profile, ProtobufCBinaryData bytes)
{
    byte_vec text = {0};
    for (size_t i = 0; i < 2 * bytes.len; i++)
        if (!vec_push(&profile->job, &text,
                      (uint8_t) "0123456789abcdef"[bytes.data[i / 2] >> (i % 2 ? 0 : 4) & 15]))
            break;
    prof_id string = model_string(profile, span_of_bytes(&text));
    vec_free(&text);
    return string;
}

static prof_id double_string(prof_profile *profile, double value)
{
    char text[40];
    snprintf(text, sizeof text, "%.15g", value);
    char *comma = strchr(text, ','); /* the program's locale */
    if (comma)
        *comma = '.';
    return model_cstring(profile, text);
}

/* jfrconv names a thread "[NAME tid=ID]". */
static void split_thread(prof_profile *profile, prof_label *label, label_vec *labels)
{
    struct span text = model_text(profile, label->text);
    const char *space = memrchr(text.text, ' ', text.length);
    if (!space || !span_starts(text, "[") || !span_ends(text, "]"))
        return;
    struct span name = {text.text + 1, (size_t)(space - text.text) - 1};
    struct span tail = {space + 1, text.length - name.length - strlen("[ ]")};
    int64_t id;
    if (!span_starts(tail, "tid=") || !span_to_integer(span_from(tail, strlen("tid=")), &id))
        return;
    label->text = model_string(profile, name);
    vec_push(&profile->job, labels, model_number_label(profile, LABEL_THREAD_ID, id, PROF_LABEL_DETAIL));
}

static void add_scalar(struct otlp_reader *reader, prof_label label, const Otlp__Value *value,
                       label_vec *labels)
{
    prof_profile *profile = reader->profile;
    switch (value->kind_case) {
    case OTLP__VALUE__KIND_STRING_VALUE:
        label.text = model_string(profile, span_of_binary(value->string_value));
        break;
    case OTLP__VALUE__KIND_STRING_VALUE_STRINDEX:
        label.text = otlp_string(reader, value->string_value_strindex);
        break;
    case OTLP__VALUE__KIND_BOOL_VALUE:
        label.text = model_cstring(profile, value->bool_value ? "true" : "false");
        break;
    case OTLP__VALUE__KIND_DOUBLE_VALUE:
        label.text = double_string(profile, value->double_value);
        break;
    case OTLP__VALUE__KIND_BYTES_VALUE:
        label.text = hex_string(profile, value->bytes_value);
        break;
    case OTLP__VALUE__KIND_INT_VALUE:
        label.number = value->int_value;
        break;
    default:
        break;
    }
    if (label.origin == PROF_LABEL_RECORDED)
        split_thread(profile, &label, labels);
    if (label.text || value->kind_case == OTLP__VALUE__KIND_INT_VALUE)
        vec_push(reader->job, labels, label);
}

static void add_labels(struct otlp_reader *reader, prof_label label, Otlp__Value *const *values, size_t count,
                       label_vec *labels)
{
    /* These hold secrets, and do not describe samples. */
    struct span key = model_text(reader->profile, label.key);
    if (!count || span_starts(key, "process.command") || span_starts(key, "process.environment_variable"))
        return;
    if (span_is(key, KEY_THREAD) || span_is(key, KEY_THREAD_ID)) {
        label.origin = span_is(key, KEY_THREAD) ? PROF_LABEL_RECORDED : PROF_LABEL_DETAIL;
        label.key = model_cstring(reader->profile, span_is(key, KEY_THREAD) ? LABEL_THREAD : LABEL_THREAD_ID);
    }
    const Otlp__Value *value = values[count - 1];
    if (value->kind_case != OTLP__VALUE__KIND_ARRAY_VALUE) {
        add_scalar(reader, label, value, labels);
        return;
    }
    const Otlp__Array *array =
        otlp_unpack(reader, &reader->arrays, &otlp__array__descriptor, span_of_binary(value->array_value));
    for (size_t i = 0; array && i < array->n_values; i++)
        add_scalar(reader, label, array->values[i], labels);
}

void otlp_read_attribute(struct otlp_reader *reader, struct span record)
{
    struct dictionary *dictionary = &reader->dictionary;
    const Otlp__Attribute *from = otlp_unpack(reader, reader->records, &otlp__attribute__descriptor, record);
    if (!from || !vec_reserve(reader->job, &dictionary->labels, 1))
        return;
    struct attribute attribute = {otlp_string(reader, from->key_strindex),
                                  {(uint32_t)dictionary->labels.count}};
    add_labels(reader, (prof_label){.key = attribute.key, .unit = otlp_string(reader, from->unit_strindex)},
               from->value, from->n_value, &dictionary->labels);
    attribute.labels.count = (uint32_t)dictionary->labels.count - attribute.labels.first;
    vec_push(reader->job, &dictionary->attributes, attribute);
}

void otlp_read_key_values(struct otlp_reader *reader, Otlp__KeyValue *const *pairs, size_t count,
                          label_vec *labels)
{
    for (size_t i = 0; i < count && job_ok(reader->job); i++) {
        const Otlp__KeyValue *pair = pairs[i];
        prof_id key = pair->key.len ? model_string(reader->profile, span_of_binary(pair->key))
                                    : otlp_string(reader, pair->key_strindex);
        add_labels(reader, (prof_label){.key = key}, pair->value, pair->n_value, labels);
    }
}

static void add_id(struct otlp_reader *reader, const char *key, ProtobufCBinaryData id)
{
    prof_label label = {.key = model_cstring(reader->profile, key), .origin = PROF_LABEL_DETAIL};
    for (size_t i = 0; i < id.len && !label.text && job_ok(reader->job); i++)
        if (id.data[i])
            label.text = hex_string(reader->profile, id);
    if (label.text)
        vec_push(reader->job, &reader->dictionary.labels, label);
}

void otlp_read_link(struct otlp_reader *reader, struct span record)
{
    struct dictionary *dictionary = &reader->dictionary;
    const Otlp__Link *from = otlp_unpack(reader, reader->records, &otlp__link__descriptor, record);
    uint32_t first = (uint32_t)dictionary->labels.count;
    if (from && dictionary->links.count) {
        add_id(reader, LABEL_TRACE_ID, from->trace_id);
        add_id(reader, LABEL_SPAN_ID, from->span_id);
    }
    vec_push(reader->job, &dictionary->links,
             (struct slice){first, (uint32_t)dictionary->labels.count - first});
}

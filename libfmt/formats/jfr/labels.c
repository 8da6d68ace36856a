/* An event's thread, state, class and other fields, as labels. */
#include <inttypes.h>
#include <stdio.h>

#include "formats/jfr/decoder.h"
#include "formats/jfr/own.h"
#include "model/java_names.h"

struct label_list {
    struct chunk_decoder *decoder;
    size_t count;
    prof_label items[6 + EXTRA_LABELS];
};

prof_id label_key(struct decoded_chunk *decoded, const char *key, prof_label_origin origin)
{
    return intake_wants_label(decoded->intake, span_of(key), origin) ? model_cstring(decoded->names, key) : 0;
}

void labels_begin(struct chunk_decoder *decoder)
{
    struct decoded_chunk *decoded = decoder->decoded;
    struct label_keys *keys = &decoder->keys;
    keys->thread = label_key(decoded, LABEL_THREAD, PROF_LABEL_RECORDED);
    keys->thread_id = label_key(decoded, LABEL_THREAD_ID, PROF_LABEL_DETAIL);
    keys->os_thread_id = label_key(decoded, LABEL_OS_THREAD_ID, PROF_LABEL_DETAIL);
    keys->java_thread_id = label_key(decoded, LABEL_JAVA_THREAD_ID, PROF_LABEL_DETAIL);
    keys->state = label_key(decoded, LABEL_STATE, PROF_LABEL_RECORDED);
    keys->class_of = label_key(decoded, LABEL_CLASS, PROF_LABEL_RECORDED);
}

static void add_text(struct label_list *list, prof_id key, struct span text, prof_label_origin origin)
{
    if (key && text.length)
        list->items[list->count++] = (prof_label){
            .key = key, .text = model_string(list->decoder->decoded->names, text), .origin = origin};
}

static void add_number(struct label_list *list, prof_id key, int64_t number)
{
    if (key && number)
        list->items[list->count++] = (prof_label){.key = key, .number = number, .origin = PROF_LABEL_DETAIL};
}

static struct span name_of_thread(struct chunk_reader *jfr, const struct record *thread)
{
    struct span name = text_named(jfr, thread, "javaName");
    if (!name.length)
        name = text_named(jfr, thread, "osName");
    return !name.length && integer_named(jfr, thread, "virtual") ? span_of("virtual threads") : name;
}

static void add_thread(struct label_list *list, const struct record *event, size_t field)
{
    struct chunk_reader *jfr = &list->decoder->jfr;
    const struct label_keys *keys = &list->decoder->keys;
    struct record thread;
    record_struct(jfr, event, field, &thread);
    if (keys->thread)
        add_text(list, keys->thread, name_of_thread(jfr, &thread), PROF_LABEL_RECORDED);
    if (field != NO_FIELD && event->type->fields[field].pooled)
        add_number(list, keys->thread_id,
                   jfr->chunk->rewritten ? (uint32_t)record_value(jfr->chunk, event, field)
                                         : (int64_t)record_value(jfr->chunk, event, field));
    if (keys->os_thread_id)
        add_number(list, keys->os_thread_id,
                   record_integer(jfr, &thread, field_named(thread.type, "osThreadId")));
    if (keys->java_thread_id)
        add_number(list, keys->java_thread_id,
                   record_integer(jfr, &thread, field_named(thread.type, "javaThreadId")));
}

static bool is_old_object(const struct jfr_type *type)
{
    return span_is(type->name, "jdk.types.OldObject");
}

/* Appends it to the decoder's `name`. A field that holds neither a class nor an object gives nothing. */
static void add_class_name(struct chunk_decoder *decoder, const struct record *record, size_t field)
{
    struct chunk_reader *jfr = &decoder->jfr;
    struct record value, class_of;
    if (!record_struct(jfr, record, field, &value))
        return;
    bool is_object = is_old_object(value.type);
    if (!is_object || struct_named(jfr, &value, "type", &class_of))
        jfr_label_of_class(jfr->job, text_named(jfr, is_object ? &class_of : &value, "name"), &decoder->name);
}

static struct span class_name(struct chunk_decoder *decoder, const struct record *event, size_t field)
{
    decoder->name.count = 0;
    add_class_name(decoder, event, field);
    return span_of_bytes(&decoder->name);
}

/* Appends "Class.field" to the decoder's `name`. The holder of a static field is a class, which is named in
 * words. */
static void add_reference(struct chunk_decoder *decoder, const struct record *reference)
{
    struct chunk_reader *jfr = &decoder->jfr;
    byte_vec *name = &decoder->name;
    struct record holder, field;
    size_t start = name->count;
    struct_named(jfr, reference, "object", &holder);
    struct span description = text_named(jfr, &holder, "description");
    if (span_starts(description, "Class Name: "))
        bytes_add(jfr->job, name, span_from(description, strlen("Class Name: ")));
    else
        add_class_name(decoder, &holder, field_named(holder.type, "type"));
    size_t package = java_package_length(span_from(span_of_bytes(name), start));
    if (package) {
        name->count -= package;
        memmove(name->items + start, name->items + start + package, name->count - start);
    }
    struct_named(jfr, reference, "field", &field);
    vec_push(jfr->job, name, '.');
    bytes_add(jfr->job, name, text_named(jfr, &field, "name"));
}

/* The fields that keep an old object alive, from the nearest static one: "Shop.CACHE -> HashMap.table". */
static struct span path_to_root(struct chunk_decoder *decoder, const struct record *event, size_t index)
{
    enum { MOST_STEPS = 256, SHOWN = 4 };
    struct chunk_reader *jfr = &decoder->jfr;
    struct record object, field, steps[SHOWN] = {0}, reference;
    size_t count = 0;
    record_struct(jfr, event, index, &object);
    for (size_t i = 0; i < MOST_STEPS && struct_named(jfr, &object, "referrer", &reference); i++) {
        struct_named(jfr, &reference, "object", &object);
        if (struct_named(jfr, &reference, "field", &field))
            steps[count++ % SHOWN] = reference;
        if (span_starts(text_named(jfr, &object, "description"), "Class Name: "))
            break;
    }
    decoder->name.count = 0;
    for (size_t shown = 0; shown < MIN(count, SHOWN); shown++) {
        bytes_add(jfr->job, &decoder->name, span_of(shown ? " -> " : ""));
        add_reference(decoder, &steps[(count - 1 - shown) % SHOWN]);
    }
    return span_of_bytes(&decoder->name);
}

static struct span text_of_extra(struct chunk_decoder *decoder, const struct record *event,
                                 const struct extra_label *extra)
{
    struct chunk_reader *jfr = &decoder->jfr;
    const struct jfr_type *type = event->type->fields[extra->field].type;
    struct record thread;
    if (span_is(type->name, "java.lang.Class"))
        return class_name(decoder, event, extra->field);
    if (is_old_object(type))
        return path_to_root(decoder, event, extra->field);
    if (span_is(type->name, "java.lang.Thread"))
        return record_struct(jfr, event, extra->field, &thread) ? name_of_thread(jfr, &thread) : span_of("");
    struct span text = record_text(jfr, event, extra->field);
    if (!text.length)
        text = record_text(jfr, event, extra->other_field);
    if (!text.length || extra->port == NO_FIELD)
        return text;
    decoder->name.count = 0;
    bool is_ipv6 = span_has(text, ":") && !span_starts(text, "[");
    bytes_printf(jfr->job, &decoder->name, is_ipv6 ? "[%.*s]:%" PRId64 : "%.*s:%" PRId64,
                 (int)MIN(text.length, 1000), text.text, record_integer(jfr, event, extra->port));
    return span_of_bytes(&decoder->name);
}

static void add_extra(struct label_list *list, const struct record *event, const struct extra_label *extra)
{
    struct chunk_decoder *decoder = list->decoder;
    enum encoding encoding = event->type->fields[extra->field].type->encoding;
    char digits[32];
    if (encoding >= JFR_STRING) {
        add_text(list, extra->key, text_of_extra(decoder, event, extra), PROF_LABEL_DETAIL);
    } else if (encoding < JFR_FLOAT) {
        add_number(list, extra->key, record_integer(&decoder->jfr, event, extra->field));
    } else {
        /* A label's number is whole. */
        snprintf(digits, sizeof digits, "%.*g", encoding == JFR_FLOAT ? 7 : 15,
                 record_real(&decoder->jfr, event, extra->field));
        add_text(list, extra->key, span_of(digits), PROF_LABEL_DETAIL);
    }
}

/* In a recording of ours, a set of labels corrects and adds to those of the event's fields. */
static prof_id with_own_labels(struct chunk_decoder *decoder, const struct label_list *list)
{
    prof_profile *names = decoder->decoded->names;
    struct label_set set = decoder->own_sets.items[decoder->own_set - 1];
    const prof_label *own = decoder->own_labels.items + set.first;
    decoder->labels.count = 0;
    for (size_t i = 0; i < list->count; i++) {
        size_t n = 0;
        while (n < set.count &&
               !span_equal(model_text(names, own[n].key), model_text(names, list->items[i].key)))
            n++;
        if (n == set.count)
            vec_push(decoder->jfr.job, &decoder->labels, list->items[i]);
    }
    for (size_t i = 0; i < set.count; i++)
        if (own[i].origin != LABEL_REMOVED)
            vec_push(decoder->jfr.job, &decoder->labels, own[i]);
    return model_labels(names, decoder->labels.items, decoder->labels.count);
}

struct event_context labels_of_event(struct chunk_decoder *decoder, const struct binding *binding,
                                     const struct record *event)
{
    struct chunk_reader *jfr = &decoder->jfr;
    struct label_list list;
    list.decoder = decoder;
    list.count = 0;
    add_thread(&list, event, binding->thread);

    const struct event_rule *rule = binding->rule;
    bool stock = !binding->is_own;
    struct span state = rule->state && stock ? span_of(rule->state) : record_text(jfr, event, binding->state);
    enum variant variant = !binding->by_settings              ? VARIANT_USUAL
                           : span_is(state, "STATE_DEFAULT")  ? VARIANT_DEFAULT_STATE
                           : span_is(state, "STATE_SLEEPING") ? VARIANT_SLEEPING
                                                              : VARIANT_USUAL;
    add_text(&list, decoder->keys.state,
             span_from(state, span_starts(state, "STATE_") ? strlen("STATE_") : 0), PROF_LABEL_RECORDED);
    struct span class_of = class_name(decoder, event, binding->class_of);
    add_text(&list, decoder->keys.class_of, class_of, PROF_LABEL_RECORDED);
    if (stock && list_has_prefix_of(rule->lock_classes, class_of))
        variant = VARIANT_ON_LOCK;

    for (size_t i = 0; i < binding->extra_count; i++)
        add_extra(&list, event, &binding->extras[i]);
    prof_id labels = decoder->own_set ? with_own_labels(decoder, &list)
                                      : model_labels(decoder->decoded->names, list.items, list.count);
    return (struct event_context){binding->first_group + variant, labels};
}

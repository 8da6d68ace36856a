/* An event's thread, state, class and other fields, as labels. */
#include "formats/jfr/decoder.h"
#include "formats/jfr/own.h"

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

static void add_thread(struct label_list *list, const struct record *event, size_t field)
{
    struct chunk_reader *jfr = &list->decoder->jfr;
    const struct label_keys *keys = &list->decoder->keys;
    struct record thread;
    record_struct(jfr, event, field, &thread);
    struct span name = record_text(jfr, &thread, field_named(thread.type, "javaName"));
    if (!name.length)
        name = record_text(jfr, &thread, field_named(thread.type, "osName"));
    add_text(list, keys->thread, name, PROF_LABEL_RECORDED);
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

/* Gives nothing for a field that holds no class. */
static struct span class_name(struct chunk_decoder *decoder, const struct record *event, size_t field)
{
    struct chunk_reader *jfr = &decoder->jfr;
    struct record class_record;
    decoder->name.count = 0;
    if (record_struct(jfr, event, field, &class_record))
        jfr_label_of_class(jfr->job, record_text(jfr, &class_record, field_named(class_record.type, "name")),
                           &decoder->name);
    return span_of_bytes(&decoder->name);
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
    bool stock = !decoder->decoded->groups.items[binding->first_group].described;
    struct span state = rule->state && stock ? span_of(rule->state) : record_text(jfr, event, binding->state);
    enum variant variant = !binding->by_settings              ? VARIANT_USUAL
                           : span_is(state, "STATE_DEFAULT")  ? VARIANT_DEFAULT_STATE
                           : span_is(state, "STATE_SLEEPING") ? VARIANT_SLEEPING
                                                              : VARIANT_USUAL;
    add_text(&list, decoder->keys.state,
             span_from(state, span_starts(state, "STATE_") ? strlen("STATE_") : 0), PROF_LABEL_RECORDED);
    struct span class_of = class_name(decoder, event, binding->class_of);
    add_text(&list, decoder->keys.class_of, class_of, PROF_LABEL_RECORDED);
    const char *locks = stock ? rule->lock_classes : NULL;
    for (struct span prefix; list_next(&locks, &prefix);)
        variant = span_has_prefix(class_of, prefix) ? VARIANT_ON_LOCK : variant;

    for (size_t i = 0; i < binding->extra_count; i++) {
        size_t field = binding->extras[i];
        const struct jfr_type *type = event->type->fields[field].type;
        if (span_is(type->name, "java.lang.Class"))
            add_text(&list, binding->extra_keys[i], class_name(decoder, event, field), PROF_LABEL_DETAIL);
        else if (type->encoding >= JFR_STRING)
            add_text(&list, binding->extra_keys[i], record_text(jfr, event, field), PROF_LABEL_DETAIL);
        else
            add_number(&list, binding->extra_keys[i], record_integer(jfr, event, field));
    }
    prof_id labels = decoder->own_set ? with_own_labels(decoder, &list)
                                      : model_labels(decoder->decoded->names, list.items, list.count);
    return (struct event_context){binding->first_group + variant, labels};
}

/* An event's thread, state, class and other fields, as labels. */
#include "formats/jfr/decoder.h"

struct label_list {
    struct chunk_decoder *decoder;
    size_t count;
    prof_label items[6 + EXTRA_LABELS];
};

static void add_text(struct label_list *list, const char *key, struct span text, prof_label_origin origin)
{
    struct digest *digest = list->decoder->digest;
    if (text.length && intake_wants_label(digest->intake, span_of(key), origin))
        list->items[list->count++] = model_text_label(digest->names, key, text, origin);
}

static void add_number(struct label_list *list, const char *key, int64_t number)
{
    struct digest *digest = list->decoder->digest;
    if (number && intake_wants_label(digest->intake, span_of(key), PROF_LABEL_DETAIL))
        list->items[list->count++] = model_number_label(digest->names, key, number, PROF_LABEL_DETAIL);
}

static void add_thread(struct label_list *list, const struct record *event, size_t field)
{
    struct chunk *chunk = &list->decoder->chunk;
    struct record thread;
    record_struct(chunk, event, field, &thread);
    struct span name = record_text(chunk, &thread, field_named(thread.type, "javaName"));
    if (!name.length)
        name = record_text(chunk, &thread, field_named(thread.type, "osName"));
    add_text(list, LABEL_THREAD, name, PROF_LABEL_RECORDED);
    if (field != NO_FIELD && event->type->fields[field].pooled)
        add_number(list, LABEL_THREAD_ID, (int64_t)event->values[field]);
    add_number(list, LABEL_OS_THREAD_ID,
               record_integer(chunk, &thread, field_named(thread.type, "osThreadId")));
    add_number(list, LABEL_JAVA_THREAD_ID,
               record_integer(chunk, &thread, field_named(thread.type, "javaThreadId")));
}

/* Gives nothing for a field that holds no class. */
static struct span class_name(struct chunk_decoder *decoder, const struct record *event, size_t field)
{
    struct chunk *chunk = &decoder->chunk;
    struct record class_record;
    decoder->name.count = 0;
    if (record_struct(chunk, event, field, &class_record))
        digest_class_label(chunk->job,
                           record_text(chunk, &class_record, field_named(class_record.type, "name")),
                           &decoder->name);
    return span_of_bytes(&decoder->name);
}

struct event_context labels_of_event(struct chunk_decoder *decoder, const struct binding *binding,
                                     const struct record *event)
{
    struct chunk *chunk = &decoder->chunk;
    struct label_list list;
    list.decoder = decoder;
    list.count = 0;
    add_thread(&list, event, binding->thread);

    struct span state = record_text(chunk, event, binding->state);
    enum state_class state_class = !binding->by_settings              ? STATE_OTHER
                                   : span_is(state, "STATE_DEFAULT")  ? STATE_DEFAULT
                                   : span_is(state, "STATE_SLEEPING") ? STATE_SLEEPING
                                                                      : STATE_OTHER;
    add_text(&list, LABEL_STATE, span_from(state, span_starts(state, "STATE_") ? strlen("STATE_") : 0),
             PROF_LABEL_RECORDED);
    add_text(&list, LABEL_CLASS, class_name(decoder, event, binding->class_of), PROF_LABEL_RECORDED);

    for (size_t i = 0; i < binding->extra_count; i++) {
        size_t field = binding->extras[i];
        const struct jfr_type *type = event->type->fields[field].type;
        if (span_is(type->name, "java.lang.Class"))
            add_text(&list, binding->extra_names[i], class_name(decoder, event, field), PROF_LABEL_DETAIL);
        else if (type->encoding >= JFR_STRING)
            add_text(&list, binding->extra_names[i], record_text(chunk, event, field), PROF_LABEL_DETAIL);
        else
            add_number(&list, binding->extra_names[i], record_integer(chunk, event, field));
    }
    return (struct event_context){binding->first_part + state_class,
                                  model_labels(decoder->digest->names, list.items, list.count)};
}

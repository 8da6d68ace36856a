/* Puts a sample's labels into the fields that its event has for them, and the rest into a set of corrections.
 */
#include "formats/jfr/write/writer.h"

enum carried { THREAD, THREAD_ID, OS_THREAD_ID, JAVA_THREAD_ID, STATE, CLASS, CARRIED };
static const char *const keys[CARRIED] = {LABEL_THREAD,         LABEL_THREAD_ID, LABEL_OS_THREAD_ID,
                                          LABEL_JAVA_THREAD_ID, LABEL_STATE,     LABEL_CLASS};

/* For each of those keys: the set's label, and whether the fields give it, or give some other. */
struct carrying {
    prof_label labels[CARRIED];
    bool fields_agree[CARRIED], fields_give_one[CARRIED];
};

static uint32_t free_thread_key(struct jfr_writer *writer, int64_t wanted)
{
    /* Counting down from the top, made-up keys seldom take one that a later thread wants. */
    uint32_t key = wanted > 0 && wanted <= INT32_MAX ? (uint32_t)wanted : INT32_MAX - writer->made_up_keys++;
    for (size_t taken = writer->thread_keys.count;
         table_intern(writer->job, &writer->thread_keys, &key, sizeof key) < taken;)
        key = INT32_MAX - writer->made_up_keys++;
    return key;
}

static uint32_t thread_key(struct jfr_writer *writer, struct carrying *carrying)
{
    struct job *job = writer->job;
    const prof_label *labels = carrying->labels;
    struct jfr_thread thread = {.name = labels[THREAD].text,
                                .id = labels[THREAD_ID].number,
                                .os_id = labels[OS_THREAD_ID].number,
                                .java_id = labels[JAVA_THREAD_ID].number};
    uint32_t index = thread.name || thread.id || thread.os_id || thread.java_id
                         ? table_intern(job, &writer->threads, &thread, offsetof(struct jfr_thread, key))
                         : NO_ID;
    if (index == NO_ID)
        return 0;
    if (!writer->threads.items[index].key)
        writer->threads.items[index].key = free_thread_key(writer, thread.id);
    uint32_t key = writer->threads.items[index].key;
    byte_vec *bytes = pools_begin_entry(writer, T_THREAD, index, key);
    if (bytes) {
        add_string(job, bytes, model_text(writer->profile, thread.name));
        add_number(job, bytes, (uint64_t)thread.os_id);
        add_string(job, bytes, model_text(writer->profile, thread.name));
        add_number(job, bytes, (uint64_t)thread.java_id);
    }
    const bool given[] = {thread.name, true, thread.os_id, thread.java_id};
    for (int i = THREAD; i <= JAVA_THREAD_ID; i++)
        carrying->fields_agree[i] = carrying->fields_give_one[i] = given[i];
    carrying->fields_agree[THREAD_ID] = key == thread.id;
    return key;
}

static uint32_t state_key(struct jfr_writer *writer, const struct carrier *carrier, struct carrying *carrying)
{
    struct span own = model_text(writer->profile, carrying->labels[STATE].text);
    /* jfrconv --cpu takes only samples in the default state. */
    struct span state = own.length && strcmp(carrier->state, "DEFAULT") != 0 ? own : span_of(carrier->state);
    carrying->fields_give_one[STATE] = true;
    carrying->fields_agree[STATE] = span_equal(state, own);
    writer->name.count = 0;
    bytes_add(writer->job, &writer->name, span_of("STATE_"));
    bytes_add(writer->job, &writer->name, state);
    prof_id name = model_string(writer->text, span_of_bytes(&writer->name));
    uint32_t key = table_intern(writer->job, &writer->states, &name, sizeof name) + 1;
    byte_vec *bytes = pools_begin_entry(writer, T_THREAD_STATE, key, key);
    if (bytes)
        add_string(writer->job, bytes, span_of_bytes(&writer->name));
    return key;
}

static uint32_t class_key(struct jfr_writer *writer, struct carrying *carrying)
{
    struct span name = model_text(writer->profile, carrying->labels[CLASS].text);
    if (!name.length || name.text[0] == '[' || span_has(name, "/"))
        return 0;
    carrying->fields_give_one[CLASS] = carrying->fields_agree[CLASS] = true;
    writer->name.count = 0;
    jfr_class_of_label(writer->job, name, &writer->name);
    return pools_class(writer, span_of_bytes(&writer->name));
}

static enum carried carried_as(const prof_profile *profile, const prof_label *label)
{
    enum carried which = THREAD;
    while (which < CARRIED && !span_is(model_text(profile, label->key), keys[which]))
        which++;
    return which;
}

static prof_id corrections(struct jfr_writer *writer, const prof_label *labels, size_t count,
                           const struct carrying *carrying)
{
    const prof_profile *profile = writer->profile;
    size_t seen[CARRIED + 1] = {0};
    for (size_t i = 0; i < count; i++)
        seen[carried_as(profile, &labels[i])]++;
    writer->labels.count = 0;
    for (size_t i = 0; i < count; i++) {
        prof_label label = labels[i];
        enum carried which = carried_as(profile, &label);
        if (which < CARRIED && seen[which] == 1 && carrying->fields_agree[which] && !label.unit &&
            label.origin == (label.text ? PROF_LABEL_RECORDED : PROF_LABEL_DETAIL) &&
            !(label.text && label.number))
            continue;
        prof_id *strings[] = {&label.key, &label.text, &label.unit};
        for (size_t n = 0; n < COUNT_OF(strings); n++)
            *strings[n] = model_string(writer->text, model_text(profile, *strings[n]));
        vec_push(writer->job, &writer->labels, label);
    }
    for (enum carried which = THREAD; which < CARRIED; which++)
        if (!seen[which] && carrying->fields_give_one[which])
            vec_push(writer->job, &writer->labels,
                     (prof_label){.key = model_cstring(writer->text, keys[which]), .origin = LABEL_REMOVED});
    if (writer->labels.count > OWN_LABELS_IN_SET)
        return job_fail(writer->job, PROF_ERR_LIMIT, "more than %d labels on one sample", OWN_LABELS_IN_SET);
    return model_labels(writer->text, writer->labels.items, writer->labels.count);
}

struct label_fields fields_of_labels(struct jfr_writer *writer, const struct kind_plan *plan, prof_id set)
{
    size_t count;
    const prof_label *labels = model_label_set(writer->profile, set, &count);
    struct carrying carrying = {0};
    for (size_t i = 0; i < count; i++) {
        enum carried which = carried_as(writer->profile, &labels[i]);
        if (which < CARRIED)
            carrying.labels[which] = labels[i];
    }
    struct label_fields fields = {.thread = thread_key(writer, &carrying)};
    fields.state = plan->has[F_STATE] ? state_key(writer, plan->carrier, &carrying) : 0;
    fields.class_of = plan->has[F_CLASS] ? class_key(writer, &carrying) : 0;
    fields.corrections = corrections(writer, labels, count, &carrying);
    return fields;
}

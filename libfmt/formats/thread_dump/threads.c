/* What all forms of dump have in common. */
#include <inttypes.h>
#include <stdio.h>

#include "formats/thread_dump/thread_dump.h"

/* Drops "LOADER/MODULE@VERSION/". A hidden class has a slash too, but a digit follows that one. */
static struct span without_module(struct span name)
{
    for (size_t at = name.length; at-- > 1;)
        if (name.text[at - 1] == '/' && !is_digit(name.text[at]))
            return span_from(name, at);
    return name;
}

static prof_id read_frame(prof_profile *profile, struct span text)
{
    struct span rest = span_after_last(text, '('), place;
    if (rest.length + 1 >= text.length || !span_take(&rest, ')', &place))
        return 0;
    prof_function function = {.name = model_string(profile, without_module(span_to(text, place.text - 1)))};
    prof_frame frame = {0};
    java_read_place(profile, span_after_last(place, '/'), &function, &frame);
    frame.function = java_function(profile, function);
    return model_frame(profile, frame);
}

prof_id dump_frame(struct dump *dump, struct span text)
{
    /* Generated names and addresses could fill the table without end. */
    enum { MOST_KNOWN = 1 << 16, LONGEST_KNOWN = 512 };
    struct job *job = &dump->profile->job;
    uint32_t hash = hash_bytes(text.text, text.length, job->seed);
    uint32_t index = table_find_text(&dump->known_frames, text, hash);
    if (index != NO_ID)
        return dump->known_frames.items[index].frame;
    struct known_frame known = {text, read_frame(dump->profile, text)};
    if (known.frame && dump->known_frames.count < MOST_KNOWN && text.length <= LONGEST_KNOWN)
        (void)table_add_text(job, &dump->known_frames, &known, hash, &dump->known_text);
    return known.frame;
}

void dump_add_frame(struct dump *dump, prof_id frame)
{
    struct job *job = &dump->profile->job;
    if (job_within(job, PROF_LIMIT_DEPTH, dump->frames.count + 1))
        vec_push(job, &dump->frames, frame);
}

struct span dump_frame_name(const struct dump *dump, size_t index)
{
    const prof_profile *profile = dump->profile;
    prof_id frame = index < dump->frames.count ? dump->frames.items[index] : 0;
    return model_text(profile, profile->functions.items[profile->frames.items[frame].function].name);
}

static prof_id labels_of(prof_profile *profile, struct dump_thread thread)
{
    prof_label labels[4];
    size_t count = 0;
    labels[count++] = model_text_label(profile, LABEL_THREAD,
                                       thread.name ? model_text(profile, thread.name) : span_of("[unnamed]"),
                                       PROF_LABEL_RECORDED);
    if (thread.state)
        labels[count++] =
            model_text_label(profile, LABEL_STATE, model_text(profile, thread.state), PROF_LABEL_RECORDED);
    if (thread.wait_reason)
        labels[count++] = model_text_label(profile, "wait_reason", model_text(profile, thread.wait_reason),
                                           PROF_LABEL_RECORDED);
    if (thread.id)
        labels[count++] = model_number_label(profile, LABEL_THREAD_ID, thread.id, PROF_LABEL_DETAIL);
    return model_labels(profile, labels, count);
}

void dump_end_thread(struct dump *dump)
{
    prof_profile *profile = dump->profile;
    size_t depth = dump->frames.count;
    dump->without_frames += !depth;
    if (depth) {
        struct span leaf = dump_frame_name(dump, 0), root = dump_frame_name(dump, depth - 1);
        bool is_carrier = span_starts(leaf, "jdk.internal.vm.Continuation.") &&
                          !span_starts(root, "java.lang.VirtualThread");
        dump->lists_virtual_threads |= span_starts(root, "java.lang.VirtualThread");
        reverse_ids(dump->frames.items, depth);
        prof_sample sample = {.stack =
                                  model_stack(profile, dump->frames.items, depth, dump->thread.truncated),
                              .values = {MAX(dump->thread.copies, 1)}};
        sample.labels = labels_of(profile, dump->thread);
        vec_push(&profile->job, &dump->samples, (struct dump_sample){sample, is_carrier});
    }
    dump->thread = (struct dump_thread){0};
    dump->frames.count = 0;
}

void dump_end(struct dump *dump)
{
    prof_profile *profile = dump->profile;
    struct kind *kind = dump->samples.count ? model_kind(profile, span_of("wall"), NULL) : NULL;
    int64_t time = dump->stamp.has_date ? MAX(timestamp_moment(dump->stamp), 0) : 0;
    for (size_t i = 0; kind && i < dump->samples.count; i++) {
        struct dump_sample *listed = &dump->samples.items[i];
        listed->sample.time = time;
        /* A carrier only lends its time to a virtual thread, so it must not count beside that one. */
        if (!listed->is_carrier || !dump->lists_virtual_threads)
            model_add(profile, kind, listed->sample);
    }
    if (kind)
        cover_time(&profile->header, time);
    if (kind && time && !dump->stamp.has_zone && !model_has_clock(profile, CLOCK_WITHOUT_ZONE))
        model_set_clock(profile, CLOCK_WITHOUT_ZONE);
    dump->samples.count = 0;
    dump->lists_virtual_threads = false;
    dump->stamp = (struct timestamp){0};
}

void dump_free(struct dump *dump)
{
    vec_free(&dump->frames);
    vec_free(&dump->samples);
    table_free(&dump->known_frames);
    arena_free(&dump->known_text);
}

void dump_note_left_out(prof_profile *profile, uint64_t without_frames)
{
    char note[80];
    snprintf(note, sizeof note, "threads left out because they have no Java frames: %" PRIu64,
             without_frames);
    if (without_frames)
        model_comment(profile, span_of(note));
}

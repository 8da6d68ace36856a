/* What the text and the JSON have in common. */
#include <inttypes.h>
#include <stdio.h>
#include <time.h>

#include "formats/thread_dump/thread_dump.h"
#include "io/decimal.h"

/* Drops "LOADER/MODULE@VERSION/". A hidden class has a slash too, but a digit follows that one. */
static struct span without_module(struct span name)
{
    for (size_t at = name.length; at-- > 1;)
        if (name.text[at - 1] == '/' && !is_digit(name.text[at]))
            return span_from(name, at);
    return name;
}

prof_id dump_frame(prof_profile *profile, struct span text)
{
    struct span rest = span_after_last(text, '('), place, file;
    if (rest.length + 1 >= text.length || !span_take(&rest, ')', &place))
        return 0;
    prof_function function = {.name = model_string(profile, without_module(span_to(text, place.text - 1)))};
    prof_frame frame = {0};
    place = span_after_last(place, '/');
    if (span_is(place, "Native Method")) {
        frame.type = PROF_FRAME_NATIVE;
    } else {
        if (span_take(&place, ':', &file) && !span_to_count(place, &frame.line))
            frame.line = 0;
        function.file = span_is(file, "Unknown Source") ? 0 : model_string(profile, file);
    }
    frame.function = java_function(profile, function);
    return model_frame(profile, frame);
}

int64_t dump_time(struct span text)
{
    char copy[40] = "";
    if (text.length < strlen("2027-01-02 04:46:24") || text.length >= sizeof copy || !is_digit(text.text[0]))
        return 0;
    memcpy(copy, text.text, text.length);
    struct tm fields = {0};
    const char *rest = strptime(copy, copy[10] == 'T' ? "%Y-%m-%dT%H:%M:%S" : "%Y-%m-%d %H:%M:%S", &fields);
    if (!rest)
        return 0;
    struct span fraction = span_of(rest);
    int64_t seconds = timegm(&fields), nanoseconds = 0;
    fraction.length -= span_ends(fraction, "Z");
    if (fraction.length &&
        (*rest != '.' || !decimal_parse((struct span){rest - 1, fraction.length + 1}, 9, &nanoseconds)))
        return 0;
    return seconds > 0 && seconds < INT64_MAX / SECOND - 1 ? seconds * SECOND + nanoseconds % SECOND : 0;
}

bool dump_take_thread(struct dump_threads *threads, prof_sample *sample)
{
    prof_profile *profile = threads->profile;
    struct dump_thread thread = threads->thread;
    size_t depth = threads->frames.count, count = 0;
    threads->thread = (struct dump_thread){0};
    threads->frames.count = 0;
    threads->without_frames += !depth;
    if (!depth)
        return false;
    prof_label labels[3];
    labels[count++] = model_text_label(profile, LABEL_THREAD,
                                       thread.name ? model_text(profile, thread.name) : span_of("[unnamed]"),
                                       PROF_LABEL_RECORDED);
    if (thread.state)
        labels[count++] =
            model_text_label(profile, LABEL_STATE, model_text(profile, thread.state), PROF_LABEL_RECORDED);
    if (thread.id)
        labels[count++] = model_number_label(profile, LABEL_THREAD_ID, thread.id, PROF_LABEL_DETAIL);
    reverse_ids(threads->frames.items, depth);
    *sample = (prof_sample){.stack = model_stack(profile, threads->frames.items, depth, thread.truncated),
                            .values = {1}};
    sample->labels = model_labels(profile, labels, count);
    return true;
}

void dump_add_sample(prof_profile *profile, prof_sample sample, int64_t time)
{
    struct kind *kind = model_kind(profile, span_of("wall"), NULL);
    sample.time = time;
    cover_time(&profile->header, time);
    if (kind)
        model_add(profile, kind, sample);
}

void dump_finish(struct dump_threads *threads)
{
    char note[80];
    snprintf(note, sizeof note, "threads left out because they have no Java frames: %" PRIu64,
             threads->without_frames);
    if (threads->without_frames)
        model_comment(threads->profile, span_of(note));
    vec_free(&threads->frames);
}

/* Hands each line of a text to its dialect. */
#include <inttypes.h>

#include "formats/thread_dump/text.h"

void dump_text_end_thread(struct dump_text *text)
{
    if (text->inside == IN_HOTSPOT_THREAD)
        hotspot_finish_thread(text);
    if (text->inside != IN_NO_THREAD)
        dump_end_thread(&text->dump);
    text->inside = IN_NO_THREAD;
}

/* The frames nearest the root come last, so a thread that was cut is marked as truncated. */
void dump_text_end_dump(struct dump_text *text)
{
    if (text->is_cut || text->hotspot.threads_to_come > 0) {
        text->dump.thread.truncated |= text->is_cut && text->inside != IN_NO_THREAD;
        report_unfinished(text->file->source, text->dump.profile, text->file->options,
                          "a thread dump is cut short, and may lack threads");
    }
    dump_text_end_thread(text);
    dump_end(&text->dump);
    text->is_cut = false;
    text->hotspot.threads_to_come = 0;
}

static prof_status read_text(prof_source *source, prof_profile *profile, const prof_options *options)
{
    struct job *job = source->job;
    struct dump_file file = {source, options};
    struct log log = {.source = source};
    VEC(struct dump_text) texts = {0}; /* by the log's writer */
    check_line_ends(source);
    for (struct log_line line; log_next_line(&log, &line);) {
        while (texts.count <= line.writer && job_ok(job))
            vec_push(job, &texts, (struct dump_text){&file, {profile}});
        struct dump_text *text = job_ok(job) ? &texts.items[line.writer] : NULL;
        if (text && !javacore_take_line(text, line.text) && !go_take_line(text, &line))
            hotspot_take_line(text, &line);
    }
    uint64_t without_frames = 0;
    for (size_t i = 0; texts.items && i < texts.count; i++) {
        struct dump_text *text = &texts.items[i];
        dump_text_end_dump(text);
        without_frames += text->dump.without_frames;
        dump_free(&text->dump);
        vec_free(&text->hotspot.header);
        vec_free(&text->go.call);
    }
    if (job_ok(job) && file.bad_lines)
        model_report_loss(profile,
                          "frames skipped because they are damaged or belong to no thread: %" PRIu64
                          ", from line %" PRIu64 " on",
                          file.bad_lines, file.first_bad_line);
    if (!profile->kinds.count && log.writers.count)
        job_fail(job, PROF_ERR_EMPTY, "no samples: this is a log without thread dumps");
    dump_note_left_out(profile, without_frames);
    vec_free(&texts);
    log_free(&log);
    return job_status(job);
}

static bool has_thread_with_frames(struct span rest)
{
    struct span line;
    for (bool in_thread = false; rest.length; in_thread |= hotspot_is_header(span_trim(line))) {
        span_take(&rest, '\n', &line);
        if (in_thread && line.length && is_blank(line.text[0]) && span_ends(span_trim(line), ")"))
            return true;
    }
    return false;
}

/* Other formats can quote a dump, so a matching structure outbids this. */
static unsigned probe_text(const uint8_t *head, size_t length, bool whole)
{
    struct span text = {(const char *)head, length};
    /* Of pprof's old text formats, this one has names. */
    if (span_starts(span_trim(text), GO_PROFILE_START) && span_has(text, "\n#"))
        return BID_STRUCTURE + 1;
    if ((span_has(text, HOTSPOT_START " ") && span_has(text, "\"")) ||
        span_has(text, "TITLE subcomponent dump routine") || span_has(text, "4XESTACKTRACE") ||
        (span_has(text, ": (state = ") && span_has(text, " @bci=")) || go_has_header(text) ||
        has_thread_with_frames(text))
        return (BID_GUESS + BID_STRUCTURE) / 2;
    /* A log may run for days before its first dump. */
    return !whole && log_is_record(first_line(head, length)) ? BID_GUESS + 1 : 0;
}

const prof_format format_thread_dump = {
    .name = "thread-dump",
    .description = "thread dumps of the JVM, OpenJ9 or Go, alone or in a log",
    .flags = PROF_FORMAT_APPENDED,
    .probe = probe_text,
    .read = read_text,
};

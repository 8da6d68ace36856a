/* Folds scanned blocks into samples, in the order of the input. A record can span blocks. */
#include <inttypes.h>

#include "core/pipeline.h"
#include "formats/perf/perf.h"

/* One thread reads and folds, and cannot keep more than these busy. */
enum { MOST_THREADS = 4 };

struct task_labels {
    int64_t command, process, thread, cpu;
    prof_id labels;
};

struct reader {
    prof_profile *profile;
    struct job *job;
    prof_source *source;
    const prof_options *options;
    struct perf_events events;
    TABLE(struct task_labels) tasks;
    bool wants_labels;

    enum { BETWEEN_RECORDS, IN_SAMPLE, IN_SKIPPED_RECORD } state;
    struct perf_header header; /* of its text, only the event outlives the block */
    byte_vec event;
    prof_id labels;
    id_vec frames;     /* leaf first */
    size_t own_frames; /* those from the header, which a call chain replaces */

    bool has_objects; /* so a frame without one is not whole */
    bool has_wall_times;
    uint64_t losses, line, bad_lines, first_bad_line;
};

static prof_id labels_of(struct reader *reader, const struct perf_header *header)
{
    prof_profile *profile = reader->profile;
    struct task_labels task = {model_string(profile, header->command), header->process, header->thread,
                               header->cpu, NO_ID};
    uint32_t id = table_intern(reader->job, &reader->tasks, &task, offsetof(struct task_labels, labels));
    if (id == NO_ID)
        return 0;
    if (reader->tasks.items[id].labels == NO_ID)
        reader->tasks.items[id].labels = perf_labels(profile, header);
    return reader->tasks.items[id].labels;
}

static void end_record(struct reader *reader)
{
    if (reader->state == IN_SAMPLE) {
        reverse_ids(reader->frames.items, reader->frames.count);
        prof_id stack = model_stack(reader->profile, reader->frames.items, reader->frames.count, false);
        perf_add_sample(reader->profile, &reader->events, &reader->header,
                        (prof_sample){.stack = stack, .labels = reader->labels});
    }
    reader->state = BETWEEN_RECORDS;
    reader->frames.count = reader->own_frames = 0;
}

static bool parse_token(struct reader *reader, struct perf_block *block, struct perf_token *token)
{
    struct perf_frame frame;
    if (!perf_parse_frame(token->text, &frame))
        return false;
    reader->has_objects |= frame.object.length > 0;
    token->first = (uint32_t)block->frames.count;
    perf_add_frames(reader->profile, &frame, &block->frames);
    token->count = (uint32_t)block->frames.count - token->first;
    return true;
}

/* Returns false if the token is no frame. */
ALWAYS_INLINE bool add_frames(struct reader *reader, struct perf_block *block, struct perf_token *token)
{
    if (!token->count && !parse_token(reader, block, token))
        return false;
    if (reader->own_frames)
        reader->frames.count = reader->own_frames = 0;
    for (uint32_t i = 0; i < token->count; i++)
        vec_push(reader->job, &reader->frames, block->frames.items[token->first + i]);
    return true;
}

static void start_record(struct reader *reader, struct perf_block *block, const struct perf_record *record)
{
    end_record(reader);
    reader->state = record->header.sideband ? IN_SKIPPED_RECORD : IN_SAMPLE;
    if (record->header.sideband) {
        reader->profile->header.other_events++;
        reader->losses += record->header.loss;
        return;
    }
    reader->header = record->header;
    reader->has_wall_times |= record->header.wall_time;
    reader->event.count = 0;
    bytes_add(reader->job, &reader->event, record->header.event);
    reader->header.event = span_of_bytes(&reader->event);
    reader->labels = reader->wants_labels ? labels_of(reader, &record->header) : 0;
    if (record->frame != NO_ID)
        add_frames(reader, block, &block->tokens.items[record->frame]);
    reader->own_frames = reader->frames.count;
}

static void take_other_line(struct reader *reader, struct span line)
{
    struct perf_source source;
    struct perf_frame frame;
    if (span_starts(line, "#") || span_starts(line, "PERF_RECORD_") || reader->state == IN_SKIPPED_RECORD ||
        perf_is_trailer(line))
        return;
    if (span_is(span_trim(line), "tracing data:")) {
        /* simpleperf lists a tracepoint's fields below the frames. */
        end_record(reader);
        reader->state = IN_SKIPPED_RECORD;
    } else if (reader->frames.count && perf_parse_source(line, &source)) {
        prof_id *last = &reader->frames.items[reader->frames.count - 1];
        *last = perf_frame_at_source(reader->profile, *last, &source);
    } else if (!reader->options->salvage) {
        line = span_trim(line);
        job_fail_line(reader->job, PROF_ERR_CORRUPT, reader->line, "'%.*s' is %s; `salvage` skips such lines",
                      SPAN_ARGS(line),
                      perf_parse_frame(line, &frame) ? "a frame without the line that starts its sample"
                                                     : "neither a sample nor a frame of perf script");
    } else {
        reader->first_bad_line = reader->bad_lines++ ? reader->first_bad_line : reader->line;
        /* It may have been a header, and then the frames below are another sample's. */
        if (!is_blank(line.text[0]))
            end_record(reader);
    }
}

/* Of the last line, when it lacks its line end. */
static bool is_cut_short(const struct reader *reader, const struct perf_block *block)
{
    struct span line = span_after_last(span_of_bytes(&block->text), '\n');
    uint32_t id = block->lines.items[block->lines.count - 1];
    struct perf_frame frame;
    struct perf_source source;
    if (id == LINE_BLANK)
        return line.length && line.text[0] == '\t';
    if (id == LINE_HEADER)
        line = block->records.items[block->records.count - 1].header.frame;
    else if (span_starts(line, "#") || perf_parse_source(line, &source) || perf_is_trailer(line) ||
             reader->state == IN_SKIPPED_RECORD)
        return false;
    return perf_parse_frame(line, &frame) ? reader->has_objects && !frame.object.length
                                          : reader->has_objects || id != LINE_HEADER;
}

static void take_line(struct reader *reader, struct perf_block *block, uint32_t id, size_t *record)
{
    reader->line++;
    if (id == LINE_BLANK)
        end_record(reader);
    else if (id == LINE_HEADER)
        start_record(reader, block, &block->records.items[(*record)++]);
    else if (reader->state != IN_SAMPLE || !add_frames(reader, block, &block->tokens.items[id]))
        take_other_line(reader, block->tokens.items[id].text);
}

static void fold_block(void *user, void *task, struct job *job)
{
    struct reader *reader = user;
    struct perf_block *block = task;
    bool has_line_end = block->text.items[block->text.count - 1] == '\n';
    size_t record = 0;
    for (size_t i = 0; i < block->lines.count && job_ok(job) && job_ok(reader->job); i++) {
        uint32_t id = block->lines.items[i];
        if (has_line_end || i + 1 < block->lines.count || !is_cut_short(reader, block)) {
            take_line(reader, block, id, &record);
            continue;
        }
        if (id == LINE_HEADER)
            end_record(reader);
        reader->state = BETWEEN_RECORDS;
        report_unfinished(reader->source, reader->profile, reader->options, "the last sample is cut short");
    }
    job_within(reader->job, PROF_LIMIT_DEPTH, reader->frames.count);
}

prof_status perf_read(prof_source *source, prof_profile *profile, const prof_options *options)
{
    static const struct pipeline_steps steps = {sizeof(struct perf_block), perf_block_scan, fold_block,
                                                perf_block_release};
    struct job *job = source->job;
    const char *wanted = profile->intake.labels;
    struct span first_wanted;
    struct reader reader = {.profile = profile,
                            .job = job,
                            .source = source,
                            .options = options,
                            .wants_labels =
                                profile->intake.label_origins || list_next(&wanted, &first_wanted)};
    check_line_ends(source);
    struct pipeline *pipeline = pipeline_new(job, MIN(job->threads, MOST_THREADS), &steps, &reader);
    for (struct perf_block *block;
         pipeline && (block = pipeline_take(pipeline, 0)) && perf_block_fill(source, block);)
        pipeline_submit(pipeline);
    pipeline_free(pipeline);
    if (job_ok(job))
        end_record(&reader);
    if (job_ok(job) && reader.bad_lines)
        model_report_loss(profile,
                          "lines skipped because they fit no sample: %" PRIu64 ", from line %" PRIu64 " on",
                          reader.bad_lines, reader.first_bad_line);
    if (job_ok(job) && reader.losses)
        model_report_loss(profile, "perf lost data while it recorded, in %" PRIu64 " places", reader.losses);
    if (job_ok(job))
        perf_name_kinds(profile);
    if (reader.has_wall_times)
        model_set_clock(profile, CLOCK_WITHOUT_ZONE);
    note_boot_clock(profile);
    profile->header.producer = model_cstring(profile, "perf");
    table_free(&reader.events.list);
    table_free(&reader.tasks);
    vec_free(&reader.event);
    vec_free(&reader.frames);
    return job_status(job);
}

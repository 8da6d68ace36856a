/* async-profiler's text summary, which JMH saves by default. It lists only the heaviest stacks. */
#include <inttypes.h>

#include "formats/common/java.h"

struct reader {
    prof_profile *profile;
    struct job *job;
    struct kind *kind;
    prof_sample sample; /* of the block being read, if it has a count */
    id_vec frames;      /* leaf first */
    int64_t stated;
};

static void end_block(struct reader *reader)
{
    reverse_ids(reader->frames.items, reader->frames.count);
    reader->sample.stack = model_stack(reader->profile, reader->frames.items, reader->frames.count, false);
    reader->frames.count = 0;
    if (reader->sample.values[PROF_COUNT] && job_ok(reader->job))
        model_add(reader->profile, reader->kind, reader->sample);
    reader->sample = (prof_sample){0};
}

/* "1790000000 ns (35.80%), 179 samples". The file does not name the event, so the kind is named by its unit.
 */
static bool start_block(struct reader *reader, struct span line)
{
    struct span total, unit, share, count;
    span_take(&line, ' ', &total);
    span_take(&line, ' ', &unit);
    span_take(&line, ' ', &share);
    span_take(&line, ' ', &count);
    bool time = span_is(unit, "ns"), bytes = span_is(unit, "bytes");
    if (!reader->kind)
        reader->kind = model_kind(reader->profile,
                                  span_of(time    ? "time"
                                          : bytes ? "space"
                                                  : "events"),
                                  time    ? "nanoseconds"
                                  : bytes ? "bytes"
                                          : "count");
    return span_to_count(total, &reader->sample.values[PROF_TOTAL]) &&
           span_to_count(count, &reader->sample.values[PROF_COUNT]) && span_starts(line, "sample");
}

/* "[ 0] name" */
static bool add_frame(struct reader *reader, struct span line)
{
    struct span number;
    int64_t index;
    line = span_from(line, 1);
    if (!span_take(&line, ']', &number) || !span_to_count(number, &index) ||
        (uint64_t)index != reader->frames.count || !(line = span_trim(line)).length)
        return false;
    bool kernel = span_ends(line, "_[k]");
    line.length -= kernel ? strlen("_[k]") : 0;
    bool java = !kernel && span_has(line, ".") && !span_has(line, "::") && !span_has(line, ".so") &&
                !span_has(line, " ");
    return vec_push(
        reader->job, &reader->frames,
        java ? java_frame(reader->profile, line, 0)
             : model_named_frame(reader->profile, line, kernel ? PROF_FRAME_KERNEL : PROF_FRAME_UNKNOWN));
}

static bool take_line(struct reader *reader, struct span line)
{
    struct span key;
    if (span_starts(line, "[") && reader->sample.values[PROF_COUNT])
        return add_frame(reader, line);
    if (span_starts(line, "--- ")) {
        end_block(reader);
        return span_ends(line, " ---") || start_block(reader, span_from(line, 4));
    }
    int64_t count;
    if (span_starts(line, "Total samples") && span_take(&line, ':', &key))
        return span_to_count(line, &count) && !__builtin_add_overflow(reader->stated, count, &reader->stated);
    return true;
}

static prof_status read_text(prof_source *source, prof_profile *profile, const prof_options *options)
{
    struct reader reader = {.profile = profile, .job = source->job};
    for (struct span line; source_line(source, &line);)
        if (!take_line(&reader, span_trim(line)))
            job_fail_line(reader.job, line_is_cut(source, line) ? PROF_ERR_TRUNCATED : PROF_ERR_CORRUPT,
                          source->line, "'%.*s' does not fit async-profiler's summary", SPAN_ARGS(line));
    end_block(&reader);
    profile->header.producer = model_cstring(profile, "async-profiler");
    int64_t listed = reader.kind ? reader.kind->columns[PROF_COUNT].sum : 0;
    if (!listed)
        job_fail(reader.job, PROF_ERR_EMPTY,
                 "this summary of async-profiler lists no stacks; record with output=jfr");
    else if (listed < reader.stated && job_ok(reader.job))
        model_report_loss(profile,
                          "the summary has the stacks of only %" PRId64 " of its %" PRId64
                          " samples; output=jfr keeps them all",
                          listed, reader.stated);
    vec_free(&reader.frames);
    return job_status(reader.job);
}

static unsigned probe_text(const uint8_t *head, size_t length, bool whole)
{
    return span_has((struct span){(const char *)head, MIN(length, 128)}, "--- Execution profile ---")
               ? BID_STRUCTURE
               : 0;
}

const prof_format format_async_profiler_text = {
    .name = "asprof-text",
    .description = "async-profiler's text summary",
    .probe = probe_text,
    .read = read_text,
};

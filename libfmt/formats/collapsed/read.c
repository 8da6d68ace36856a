/* Sums lines as they come. Counts are held as integers, at the finest decimal scale that any line needs. */
#include <inttypes.h>

#include "formats/collapsed/stack_parser.h"

struct reader {
    prof_source *source;
    prof_profile *profile;
    struct job *job;
    const prof_options *options;
    struct kind *kind;
    struct stack_parser parser;
    prof_id base_labels; /* of a comparison's first counts */
    bool two_counts;

    unsigned finest_scale; /* lowered once counts have to be rounded */
    bool rounded;
    uint64_t stack_lines, bad_lines, first_bad_line;

    /* While every line so far could have two counts: a hash of each one's stack, were that so */
    bool maybe_diff;
    TABLE(uint64_t) diff_stacks;
};

static int64_t divide_by_ten(int64_t value)
{
    return value / 10 + value % 10 / 5;
}

static bool coarsen_sample(prof_profile *profile, prof_sample *sample, void *user)
{
    sample->values[PROF_COUNT] = divide_by_ten(sample->values[PROF_COUNT]);
    return true;
}

/* The count in units of 10^-scale, rounded. Returns false if that does not fit. */
static bool scaled(struct count count, unsigned scale, int64_t *value)
{
    int64_t shift = count.exponent + scale;
    if (count.inexact && shift > 0)
        return false;
    for (*value = count.digits; shift < 0 && *value; shift++)
        *value = shift == -1 ? divide_by_ten(*value) : *value / 10;
    for (; shift > 0; shift--)
        if (__builtin_mul_overflow(*value, 10, value))
            return false;
    return true;
}

static bool fits(const struct column *column, struct count count, unsigned scale, int64_t *value)
{
    int64_t sum;
    return scaled((struct count){column->magnitude, -(int64_t)column->scale}, scale, &sum) &&
           scaled(count, scale, value) && !__builtin_add_overflow(sum, *value < 0 ? -*value : *value, &sum);
}

static void set_scale(struct reader *reader, unsigned scale)
{
    struct column *column = &reader->kind->columns[PROF_COUNT];
    for (; column->scale < scale; column->scale++)
        model_multiply(reader->profile, reader->kind, PROF_COUNT, 10);
    for (; column->scale > scale; column->scale--)
        model_edit_samples(reader->profile, reader->kind, coarsen_sample, NULL);
}

static void add_count(struct reader *reader, prof_id stack, prof_id labels, struct count count)
{
    const struct column *column = &reader->kind->columns[PROF_COUNT];
    int64_t needed = MAX(-count.exponent, (int64_t)column->scale), value = 0;
    unsigned scale = (unsigned)MIN(needed, reader->finest_scale);
    for (; !fits(column, count, scale, &value); reader->finest_scale = --scale) {
        if (!scale) {
            job_fail(reader->job, PROF_ERR_OVERFLOW, "the sum of the counts does not fit in 64 bits");
            return;
        }
    }
    reader->rounded |= scale < needed || count.inexact;
    if (reader->rounded && !reader->options->salvage) {
        job_fail(reader->job, PROF_ERR_OVERFLOW,
                 "the counts have too many decimals to be summed exactly in 64 bits; `salvage` rounds them");
        return;
    }
    set_scale(reader, scale);
    if (value)
        model_add(reader->profile, reader->kind, (prof_sample){stack, labels, {value}});
}

static void watch_for_diff(struct reader *reader, struct span stack)
{
    struct count count;
    reader->maybe_diff = collapsed_take_count(&stack, &count);
    uint64_t hash = XXH3_64bits_withSeed(stack.text, stack.length, reader->job->seed);
    (void)table_intern(reader->job, &reader->diff_stacks, &hash, sizeof hash);
}

static void read_line(struct reader *reader, struct span line)
{
    struct count count, before = {0};
    if (!collapsed_take_count(&line, &count) ||
        (reader->two_counts && !collapsed_take_count(&line, &before))) {
        job_fail(reader->job, PROF_ERR_CORRUPT,
                 "'%.*s%s' is not a stack followed by %s; `salvage` skips such lines",
                 (int)MIN(line.length, 60), line.text, line.length > 60 ? "..." : "",
                 reader->two_counts ? "two counts" : "a count");
        return;
    }
    prof_id stack = stack_parser_parse(&reader->parser, line);
    if (!job_ok(reader->job))
        return;
    reader->stack_lines++;
    if (reader->maybe_diff)
        watch_for_diff(reader, line);
    before.digits = -before.digits;
    if (before.digits)
        add_count(reader, stack, reader->base_labels, before);
    add_count(reader, stack, 0, count);
}

/* The model's calls fail without a place. */
static void settle_failure(struct reader *reader)
{
    struct job *job = reader->job;
    if (job_status(job) == PROF_ERR_CORRUPT && reader->options->salvage) {
        job_recover(job);
        if (!reader->bad_lines++)
            reader->first_bad_line = reader->source->line;
    } else if (job_status(job) != PROF_ERR_MEMORY) {
        prof_error error = job->error;
        size_t name_length = job->name ? strlen(job->name) + strlen(": ") : 0;
        job_recover(job);
        job_fail_line(job, error.code, reader->source->line, "%s",
                      error.message + MIN(name_length, strlen(error.message)));
    }
}

/* A comparison lists each stack once, so a stack that recurs shows that the first number is part of a name.
 */
static void refuse_diff(struct reader *reader)
{
    if (reader->stack_lines > 1 && reader->diff_stacks.count == reader->stack_lines)
        job_fail_line(
            reader->job, PROF_ERR_UNSUPPORTED, 1,
            "every line ends in two numbers; if they are a comparison's before and after, use "
            "`input_format=collapsed-diff`, and if the first is part of a name, `input_format=collapsed`");
    else
        job_warn(reader->job,
                 "every line ends in two numbers, and the first was taken as part of a name; for a "
                 "comparison's before and after, use `input_format=collapsed-diff`");
}

static prof_status read_lines(prof_source *source, prof_profile *profile, const prof_options *options,
                              bool two_counts)
{
    struct job *job = &profile->job;
    struct reader reader = {
        .source = source,
        .profile = profile,
        .job = job,
        .options = options,
        .kind = model_unnamed_kind(profile),
        .parser.profile = profile,
        .two_counts = two_counts,
        .finest_scale = MAX_SCALE,
        .maybe_diff = !options->input_format,
    };
    if (two_counts) {
        prof_label base = model_text_label(profile, LABEL_BASE, span_of("true"), PROF_LABEL_OWN);
        reader.base_labels = model_labels(profile, &base, 1);
    }
    for (struct span line; job_ok(job) && source_line(source, &line);) {
        if (span_starts(line, "# " MARK_PREFIX))
            model_take_mark(profile, span_trim(span_from(line, 2)));
        line = collapsed_content(line);
        if (line.length)
            read_line(&reader, line);
        if (!job_ok(job))
            settle_failure(&reader);
    }
    if (job_ok(job) && reader.maybe_diff && reader.stack_lines)
        refuse_diff(&reader);
    if (job_ok(job) && reader.bad_lines)
        model_report_loss(profile,
                          "lines skipped because they are no stacks: %" PRIu64 ", from line %" PRIu64 " on",
                          reader.bad_lines, reader.first_bad_line);
    if (job_ok(job) && reader.rounded)
        model_report_loss(profile, "counts were rounded to %u decimals",
                          reader.kind->columns[PROF_COUNT].scale);
    /* Text without stacks does not say what it would have measured. */
    if (reader.kind && !reader.kind->rows.count)
        model_remove_kind(profile, reader.kind);
    stack_parser_free(&reader.parser);
    table_free(&reader.diff_stacks);
    return job_status(job);
}

prof_status collapsed_read(prof_source *source, prof_profile *profile, const prof_options *options)
{
    return read_lines(source, profile, options, false);
}

prof_status collapsed_read_diff(prof_source *source, prof_profile *profile, const prof_options *options)
{
    return read_lines(source, profile, options, true);
}

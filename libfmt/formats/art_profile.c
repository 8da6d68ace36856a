/* The text profile of ART's old sampling profiler: counts by method, and perhaps by its nearest callers. */
#include <inttypes.h>
#include <stdio.h>

#include "formats/common/java.h"

struct reader {
    prof_profile *profile;
    struct job *job;
    byte_vec descriptor;
    id_vec frames;
    VEC(prof_sample) samples; /* of one row */
};

/* Samples, those without a method, and those in the boot class path. */
static bool parse_header(struct span line, int64_t counts[3])
{
    struct span field;
    for (int i = 0; i < 3; i++)
        if (span_take(&line, '/', &field) != (i < 2) || !span_to_count(field, &counts[i]))
            return false;
    return true;
}

/* "java.lang.String[]" becomes "[Ljava/lang/String;". */
static void add_type(struct reader *reader, struct span type)
{
    static const char *const primitives[] = {"Vvoid", "Zboolean", "Bbyte",  "Cchar",  "Sshort",
                                             "Iint",  "Jlong",    "Ffloat", "Ddouble"};
    byte_vec *out = &reader->descriptor;
    for (type = span_trim(type); span_ends(type, "[]"); type.length -= 2)
        vec_push(reader->job, out, '[');
    for (size_t i = 0; i < COUNT_OF(primitives); i++) {
        if (span_is(type, primitives[i] + 1)) {
            vec_push(reader->job, out, (uint8_t)primitives[i][0]);
            return;
        }
    }
    vec_push(reader->job, out, 'L');
    for (size_t i = 0; i < type.length; i++)
        vec_push(reader->job, out, (uint8_t)(type.text[i] == '.' ? '/' : type.text[i]));
    vec_push(reader->job, out, ';');
}

static void add_descriptor(struct reader *reader, struct span parameters, struct span result)
{
    vec_push(reader->job, &reader->descriptor, '(');
    for (struct span parameter; parameters.length;) {
        span_take(&parameters, ',', &parameter);
        add_type(reader, parameter);
    }
    vec_push(reader->job, &reader->descriptor, ')');
    add_type(reader, result);
}

/* "void a.B.run(int, java.lang.String)". Anything else is taken as a name. */
static prof_id parse_method(struct reader *reader, struct span text)
{
    struct span result, name, rest = text = span_trim(text);
    reader->descriptor.count = 0;
    if (span_ends(rest, ")") && span_take(&rest, ' ', &result) && span_take(&rest, '(', &name)) {
        if (reader->profile->intake.holds & PROF_HOLDS_SIGNATURES)
            add_descriptor(reader, (struct span){rest.text, rest.length - 1}, result);
        text = name;
    }
    prof_function function = {.name = model_string(reader->profile, text)};
    function.signature = model_string(reader->profile, span_of_bytes(&reader->descriptor));
    return java_function(reader->profile, function);
}

static bool add_caller(struct reader *reader, prof_id function, struct span position)
{
    int64_t index;
    if (!span_to_count(position, &index))
        return false;
    /* A native method's position is all ones. */
    prof_frame frame = {.function = function, .bytecode_index = index > INT32_MAX ? 0 : (int32_t)index};
    return vec_push(reader->job, &reader->frames, model_frame(reader->profile, frame));
}

/* Takes the frames, which are leaf first. */
static bool add_sample(struct reader *reader, int64_t count)
{
    prof_id *frames = reader->frames.items;
    size_t depth = reader->frames.count;
    reverse_ids(frames, depth);
    reader->frames.count = 0;
    return !count || vec_push(reader->job, &reader->samples,
                              (prof_sample){.stack = model_stack(reader->profile, frames, depth, false),
                                            .values = {count}});
}

/* "PC:COUNT:CALLER@PC@CALLER@PC" */
static bool parse_context(struct reader *reader, prof_id leaf, struct span text, int64_t *left)
{
    struct span position, field;
    int64_t count;
    span_take(&text, ':', &position);
    span_take(&text, ':', &field);
    if (!span_to_count(field, &count) || count > *left || !add_caller(reader, leaf, position))
        return false;
    while (text.length) {
        span_take(&text, '@', &field);
        span_take(&text, '@', &position);
        if (!add_caller(reader, parse_method(reader, field), position))
            return false;
    }
    *left -= count;
    return add_sample(reader, count);
}

/* "METHOD/COUNT/SIZE" or "METHOD/COUNT/SIZE/[CONTEXT#CONTEXT]" */
static bool parse_row(struct reader *reader, struct span row)
{
    struct span method, count, size, context;
    int64_t left, code_units;
    reader->samples.count = reader->frames.count = 0;
    span_take(&row, '/', &method);
    span_take(&row, '/', &count);
    bool has_contexts = span_take(&row, '/', &size);
    if (!method.length || !span_to_count(count, &left) || !span_to_count(size, &code_units) ||
        (has_contexts && (!span_starts(row, "[") || !span_ends(row, "]"))))
        return false;
    prof_id leaf = parse_method(reader, method);
    for (row = has_contexts ? (struct span){row.text + 1, row.length - 2} : row; row.length;) {
        span_take(&row, '#', &context);
        if (!parse_context(reader, leaf, context, &left))
            return false;
    }
    return add_caller(reader, leaf, span_of("0")) && add_sample(reader, left);
}

static void read_rows(struct reader *reader, prof_source *source, struct kind *kind,
                      const prof_options *options)
{
    size_t bad = 0;
    for (struct span line; source_line(source, &line);) {
        if (!(line = span_trim(line)).length)
            continue;
        if (parse_row(reader, line)) {
            for (size_t i = 0; i < reader->samples.count; i++)
                model_add(reader->profile, kind, reader->samples.items[i]);
        } else if (line_is_cut(source, line)) {
            report_unfinished(source, reader->profile, options, "the last row is cut short, and left out");
        } else if (options->salvage) {
            bad++;
        } else {
            job_fail_line(reader->job, PROF_ERR_CORRUPT, source->line,
                          "'%.*s' is not METHOD/COUNT/SIZE, with or without callers; `salvage` steps over it",
                          SPAN_ARGS(line));
        }
    }
    if (bad)
        model_report_loss(reader->profile, "%zu damaged rows are left out", bad);
}

/* ART takes shares of the header's total, so that is what the profile adds up to. */
static void settle_total(prof_source *source, prof_profile *profile, const prof_options *options,
                         struct kind *kind, const int64_t counts[3])
{
    char text[200];
    int64_t found = kind->columns[PROF_COUNT].sum;
    snprintf(text, sizeof text, "the header states %" PRId64 " samples, but the rows have %" PRId64,
             counts[0], found);
    if (found > counts[0])
        model_report_loss(profile, "%s", text);
    if (found && found < counts[0]) {
        report_unfinished(source, profile, options, text);
        model_add(profile, kind, (prof_sample){.values = {counts[0] - found}});
    }
    snprintf(text, sizeof text,
             "ART left out %" PRId64 " samples without a method, and %" PRId64 " in the boot class path",
             counts[1], counts[2]);
    if (counts[1] || counts[2])
        model_comment(profile, span_of(text));
}

static prof_status read_profile(prof_source *source, prof_profile *profile, const prof_options *options)
{
    struct reader reader = {.profile = profile, .job = source->job};
    struct span line = span_of("");
    int64_t counts[3] = {0};
    while (!span_trim(line).length && source_line(source, &line))
        continue;
    if (!parse_header(line, counts))
        job_fail_line(reader.job, PROF_ERR_CORRUPT, source->line,
                      "an ART profile starts with three counts, as in 90/2/8");
    profile->header.producer = model_cstring(profile, "ART");
    struct kind *kind = model_kind(profile, span_of("cpu"), NULL);
    if (kind)
        read_rows(&reader, source, kind, options);
    if (kind && job_ok(reader.job))
        settle_total(source, profile, options, kind, counts);
    vec_free(&reader.descriptor);
    vec_free(&reader.frames);
    vec_free(&reader.samples);
    return job_status(reader.job);
}

static unsigned probe_profile(const uint8_t *head, size_t length, bool whole)
{
    int64_t counts[3];
    struct span header = first_line(head, length);
    if (!parse_header(header, counts))
        return 0;
    /* A date looks like the header, so a row must follow. */
    const uint8_t *rest = (const uint8_t *)header.text + header.length;
    struct span row = first_line(rest, (size_t)(head + length - rest)), field;
    if (!row.length)
        return counts[0] ? 0 : BID_STRUCTURE;
    span_take(&row, '/', &field);
    bool has_method = !span_to_count(field, &counts[0]);
    return has_method && span_take(&row, '/', &field) && span_to_count(field, &counts[0]) ? BID_STRUCTURE : 0;
}

const prof_format format_art_profile = {
    .name = "art-profile",
    .description = "the text profile of ART's sampling profiler",
    .probe = probe_profile,
    .read = read_profile,
};

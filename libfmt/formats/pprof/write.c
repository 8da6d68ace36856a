/* The pprof writer's steps, and its tables of locations, functions and strings. */
#include "formats/pprof/writer.h"

enum {
    SHORT_RECORD = 128,
    RECORDS_IN_PIECE = BUFFER_SIZE(16 << 10),
    STRINGS_IN_PIECE = BUFFER_SIZE(4 << 10)
};

/* Appends a location's lines, and returns its outermost frame. */
static const prof_frame *add_lines(const struct pprof_writer *writer, uint32_t id, byte_vec *lines,
                                   struct job *job)
{
    const prof_frame *frame = writer->profile->frames.items;
    while (id != no_location(writer) && vec_reserve(job, lines, SHORT_RECORD)) {
        struct chain chain = chain_of(writer, id);
        frame = &writer->profile->frames.items[chain.frame];
        id = chain.outer;
        if (!frame->function)
            continue;
        uint8_t *start = lines->items + lines->count;
        uint8_t *out =
            put_number_field(start + 2, LINE_FUNCTION, writer->functions.numbers.items[frame->function]);
        out = put_number_field(out, LINE_LINE, (uint64_t)frame->line);
        out = put_number_field(out, LINE_COLUMN, (uint64_t)frame->column);
        lines->count = (size_t)(close_record(start, LOCATION_LINE, out) - lines->items);
    }
    return frame;
}

static void encode_locations(void *user, size_t first, size_t end, byte_vec *bytes, struct job *job)
{
    const struct pprof_writer *writer = user;
    byte_vec lines = {0};
    for (size_t i = first; i < end; i++) {
        lines.count = 0;
        const prof_frame *frame = add_lines(writer, writer->locations.ids.items[i], &lines, job);
        if (!job_ok(job) || !vec_reserve(job, bytes, SHORT_RECORD + lines.count))
            break;
        uint8_t *start = bytes->items + bytes->count, *out = put_number_field(start + 2, LOCATION_ID, i + 1);
        out = put_number_field(out, LOCATION_MAPPING, frame->mapping);
        out = put_number_field(out, LOCATION_ADDRESS, frame->address);
        out = put_number_field(mempcpy(out, span_of_bytes(&lines).text, lines.count), LOCATION_FOLDED,
                               (frame->flags & PROF_FRAME_FOLDED) != 0);
        bytes->count = (size_t)(close_record(start, PROFILE_LOCATION, out) - bytes->items);
    }
    vec_free(&lines);
}

static void encode_functions(void *user, size_t first, size_t end, byte_vec *bytes, struct job *job)
{
    const struct pprof_writer *writer = user;
    const prof_id *strings = writer->strings.numbers.items;
    for (size_t i = first; i < end && vec_reserve(job, bytes, SHORT_RECORD); i++) {
        const prof_function *function = &writer->profile->functions.items[writer->functions.ids.items[i]];
        uint8_t *start = bytes->items + bytes->count, *out = put_number_field(start + 2, FUNCTION_ID, i + 1);
        out = put_number_field(out, FUNCTION_NAME, strings[function->name]);
        out = put_number_field(out, FUNCTION_SYSTEM_NAME, strings[function->system_name]);
        out = put_number_field(out, FUNCTION_FILE, strings[file_of(function)]);
        out = put_number_field(out, FUNCTION_START_LINE, (uint64_t)function->start_line);
        bytes->count = (size_t)(close_record(start, PROFILE_FUNCTION, out) - bytes->items);
    }
}

static void encode_strings(void *user, size_t first, size_t end, byte_vec *bytes, struct job *job)
{
    const struct pprof_writer *writer = user;
    size_t own = writer->profile->strings.count;
    for (size_t i = first; i < end; i++) {
        prof_id id = writer->strings.ids.items[i];
        struct span text = id < own ? model_text(writer->profile, id) : writer->extra_strings.items[id - own];
        if (!vec_reserve(job, bytes, FIELD_HEAD_SIZE + text.length))
            return;
        uint8_t *out = put_field_head(bytes->items + bytes->count, PROFILE_STRING, text.length);
        bytes->count = (size_t)((uint8_t *)mempcpy(out, text.text, text.length) - bytes->items);
    }
}

static void write_tables(struct pprof_writer *writer)
{
    prof_sink *sink = writer->sink;
    sink_write_pieces(
        sink, (struct item_list){writer->locations.ids.count, RECORDS_IN_PIECE, encode_locations, writer});
    sink_write_pieces(
        sink, (struct item_list){writer->functions.ids.count, RECORDS_IN_PIECE, encode_functions, writer});
    sink_bytes_field(sink, PROFILE_STRING, span_of(""));
    sink_write_pieces(
        sink, (struct item_list){writer->strings.ids.count, STRINGS_IN_PIECE, encode_strings, writer});
}

static void writer_free(struct pprof_writer *writer)
{
    vec_free(&writer->columns);
    vec_free(&writer->rows);
    mem_free(writer->used_stacks);
    numbering_free(&writer->strings);
    numbering_free(&writer->functions);
    numbering_free(&writer->locations);
    table_free(&writer->chains);
    mem_free(writer->ended_locations);
    mem_free(writer->last_locations);
    vec_free(&writer->labels);
    mem_free(writer->label_sets);
    arena_free(&writer->extra_text);
    vec_free(&writer->extra_strings);
}

prof_status pprof_write(prof_sink *sink, const prof_profile *profile, const prof_options *options)
{
    struct job *job = sink->job;
    struct pprof_writer writer = {sink, job, profile};
    columns_list(job, profile, weight_to_write(sink, profile), &writer.columns);
    if (vec_extend(job, &writer.strings.numbers, profile->strings.count) &&
        vec_extend(job, &writer.functions.numbers, profile->functions.count) && job_ok(job))
        pprof_write_header(&writer, options);
    if (job_ok(job) && pprof_order_rows(&writer) && pprof_number_what_is_used(&writer)) {
        pprof_write_samples(&writer);
        write_tables(&writer);
    }
    writer_free(&writer);
    return job_status(job);
}

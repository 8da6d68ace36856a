/* The pprof writer: columns, tables and header. */
#include "formats/common/clock.h"
#include "formats/pprof/writer.h"
#include "model/columns.h"

/* Strings that the profile lacks. They get ids past its own. */
struct extra_strings {
    struct arena text;
    VEC(struct span) strings;
};

static void write_mappings(struct pprof_writer *writer)
{
    for (prof_id id = 1; id < writer->profile->mappings.count; id++) {
        const prof_mapping *from = &writer->profile->mappings.items[id];
        Pprof__Mapping mapping = PPROF__MAPPING__INIT;
        mapping.id = id;
        mapping.memory_start = from->start;
        mapping.memory_limit = from->limit;
        mapping.file_offset = from->file_offset;
        mapping.filename = string_number(writer, from->file);
        mapping.build_id = string_number(writer, from->build_id);
        mapping.has_functions = (from->flags & PROF_MAPPING_HAS_FUNCTIONS) != 0;
        mapping.has_filenames = (from->flags & PROF_MAPPING_HAS_FILES) != 0;
        mapping.has_line_numbers = (from->flags & PROF_MAPPING_HAS_LINES) != 0;
        mapping.has_inline_frames = (from->flags & PROF_MAPPING_HAS_INLINING) != 0;
        sink_message_field(writer->sink, PROFILE_MAPPING, &mapping.base);
    }
}

enum { SHORT_RECORD = 128 };

/* Appends a location's lines, and returns its outermost frame. */
static const prof_frame *add_lines(struct pprof_writer *writer, uint32_t id, byte_vec *lines)
{
    const prof_profile *profile = writer->profile;
    const prof_frame *frame = profile->frames.items;
    while (id != NO_ID && vec_reserve(writer->job, lines, SHORT_RECORD)) {
        struct chain chain = id < profile->frames.count ? (struct chain){NO_ID, id}
                                                        : writer->chains.items[id - profile->frames.count];
        frame = &profile->frames.items[chain.frame];
        id = chain.outer;
        if (!frame->function)
            continue;
        uint8_t *start = lines->items + lines->count;
        uint8_t *out = put_number_field(start + 2, LINE_FUNCTION,
                                        number_of(writer->job, &writer->functions, frame->function));
        out = put_number_field(out, LINE_LINE, (uint64_t)frame->line);
        out = put_number_field(out, LINE_COLUMN, (uint64_t)frame->column);
        lines->count = (size_t)(close_record(start, LOCATION_LINE, out) - lines->items);
    }
    return frame;
}

static void write_locations(struct pprof_writer *writer)
{
    const id_vec *ids = &writer->locations.ids;
    byte_vec lines = {0};
    for (size_t i = 0; i < ids->count; i++) {
        prof_id soon = ids->items[MIN(i + 8, ids->count - 1)];
        if (soon < writer->profile->frames.count)
            prefetch(&writer->profile->frames.items[soon]);
        lines.count = 0;
        const prof_frame *frame = add_lines(writer, ids->items[i], &lines);
        uint8_t *start = sink_reserve(writer->sink, SHORT_RECORD + lines.count);
        if (!start || !job_ok(writer->job))
            break;
        uint8_t *out = put_number_field(start + 2, LOCATION_ID, i + 1);
        out = put_number_field(out, LOCATION_MAPPING, frame->mapping);
        out = put_number_field(out, LOCATION_ADDRESS, frame->address);
        out = put_number_field(mempcpy(out, span_of_bytes(&lines).text, lines.count), LOCATION_FOLDED,
                               (frame->flags & PROF_FRAME_FOLDED) != 0);
        sink_commit(writer->sink, close_record(start, PROFILE_LOCATION, out));
    }
    vec_free(&lines);
}

static void write_functions(struct pprof_writer *writer)
{
    const id_vec *ids = &writer->functions.ids;
    uint8_t *start;
    for (size_t i = 0; i < ids->count && (start = sink_reserve(writer->sink, SHORT_RECORD)); i++) {
        prefetch(&writer->profile->functions.items[ids->items[MIN(i + 8, ids->count - 1)]]);
        const prof_function *function = &writer->profile->functions.items[ids->items[i]];
        uint8_t *out = put_number_field(start + 2, FUNCTION_ID, i + 1);
        out = put_number_field(out, FUNCTION_NAME, (uint64_t)string_number(writer, function->name));
        out = put_number_field(out, FUNCTION_SYSTEM_NAME,
                               (uint64_t)string_number(writer, function->system_name));
        out = put_number_field(
            out, FUNCTION_FILE,
            (uint64_t)string_number(writer, function->file ? function->file : function->library));
        out = put_number_field(out, FUNCTION_START_LINE, (uint64_t)function->start_line);
        sink_commit(writer->sink, close_record(start, PROFILE_FUNCTION, out));
    }
}

static int64_t new_string(struct pprof_writer *writer, struct extra_strings *extra, struct span text)
{
    prof_id id = (prof_id)(writer->profile->strings.count + extra->strings.count);
    text.text = arena_copy(writer->job, &extra->text, text.text, text.length);
    if (!text.text || !vec_push(writer->job, &extra->strings, text) ||
        !vec_extend(writer->job, &writer->strings.numbers, id + 1))
        return 0;
    return string_number(writer, id);
}

/* Pyroscope refuses '-' and ':' in a type, and perf's events have both. A pprof's own names stay. */
static bool needs_respelling(const prof_profile *profile, const struct column *column)
{
    return !column->position && strpbrk(model_text(profile, column->name).text, "-:");
}

static int64_t type_number(struct pprof_writer *writer, struct extra_strings *extra,
                           const struct column *column)
{
    struct span name = model_column_name(writer->profile, column);
    if (span_equal(name, model_text(writer->profile, column->name)) &&
        !needs_respelling(writer->profile, column))
        return string_number(writer, column->name);
    int64_t number = new_string(writer, extra, name);
    for (char *at = number ? (char *)extra->strings.items[extra->strings.count - 1].text : ""; *at; at++)
        if (*at == '-' || *at == ':')
            *at = '_';
    return number;
}

typedef VEC(int64_t) comment_vec;

static void add_comment(struct pprof_writer *writer, struct extra_strings *extra, comment_vec *comments,
                        byte_vec *text)
{
    vec_push(writer->job, comments, new_string(writer, extra, span_of_bytes(text)));
    text->count = 0;
}

static void add_column_marks(struct pprof_writer *writer, struct extra_strings *extra, comment_vec *comments,
                             struct weight weight, size_t number)
{
    const struct column *column = weight_column(weight);
    struct job *job = writer->job;
    struct span name = model_text(writer->profile, column->name);
    byte_vec text = {0};
    if (column->scale) {
        bytes_printf(job, &text, SCALE_COMMENT "%zu, '%.*s', is multiplied by 10^%u", number, SPAN_ARGS(name),
                     column->scale);
        job_warn(job, "%s", span_of_bytes(&text).text);
        add_comment(writer, extra, comments, &text);
        bytes_printf(job, &text, SCALE_MARK "%zu,%u", number, column->scale);
        add_comment(writer, extra, comments, &text);
    }
    if (needs_respelling(writer->profile, column)) {
        bytes_printf(job, &text, NAME_MARK "%zu,", number);
        bytes_add(job, &text, name);
        add_comment(writer, extra, comments, &text);
    }
    if (weight.kind->mixed_rates && weight.role == PROF_COUNT) {
        bytes_printf(job, &text, MIXED_RATES_MARK "%zu,", number);
        add_comment(writer, extra, comments, &text);
    }
    vec_free(&text);
}

/* A pprof's own period stays as it is, even if absent. A cpu kind without a total is known by this type. */
static void set_period(struct pprof_writer *writer, struct extra_strings *extra, struct weight shown,
                       Pprof__Profile *header)
{
    const prof_profile *profile = writer->profile;
    const struct kind *cpu = model_find_kind(profile, span_of("cpu")), *kind = cpu ? cpu : shown.kind;
    const struct column *total = &kind->columns[PROF_TOTAL], *column = total->present ? total : kind->columns;
    if (cpu && !total->present &&
        !span_is(model_clock_of_period(profile, profile->header.period_type), "cpu")) {
        header->period_type->type = string_number(writer, cpu->name);
        header->period_type->unit = new_string(writer, extra, span_of("nanoseconds"));
    } else if (profile->header.period_type || profile->header.period_unit || profile->header.period ||
               column->position) {
        header->period_type->type = string_number(writer, profile->header.period_type);
        header->period_type->unit = string_number(writer, profile->header.period_unit);
        header->period = columns_period(profile);
    } else {
        header->period_type->type = type_number(writer, extra, column);
        header->period_type->unit = string_number(writer, column->unit);
        header->period = kind->period;
    }
}

/* Messages join when they follow each other, so the header is a Profile without the large fields. */
static void write_header(struct pprof_writer *writer, struct extra_strings *extra, struct weight shown,
                         bool say_default)
{
    struct job *job = writer->job;
    const prof_profile *profile = writer->profile;
    Pprof__Profile header = PPROF__PROFILE__INIT;
    Pprof__ValueType period_type = PPROF__VALUE_TYPE__INIT;
    comment_vec comments = {0};
    id_vec notes = {0};
    list_dated_notes(job, profile, &notes);
    for (size_t i = 0; i < notes.count; i++)
        vec_push(job, &comments, string_number(writer, notes.items[i]));
    vec_free(&notes);
    for (size_t i = 0; i < writer->columns.count; i++) {
        struct listed_column place = writer->columns.items[i];
        const struct column *column = &profile->kinds.items[place.kind]->columns[place.role];
        Pprof__ValueType type = PPROF__VALUE_TYPE__INIT;
        type.type = type_number(writer, extra, column);
        type.unit = string_number(writer, column->unit);
        sink_message_field(writer->sink, PROFILE_SAMPLE_TYPE, &type.base);
        if (column == weight_column(shown) && say_default)
            header.default_sample_type = type.type;
        add_column_marks(writer, extra, &comments,
                         (struct weight){profile->kinds.items[place.kind], place.role}, i + 1);
    }
    header.n_comment = comments.count;
    header.comment = comments.items;
    header.drop_frames = string_number(writer, profile->header.drop_frames);
    header.keep_frames = string_number(writer, profile->header.keep_frames);
    header.doc_url = string_number(writer, profile->header.doc_url);
    header.time_nanos = has_dates(profile) ? profile->header.start : 0;
    header.duration_nanos = profile->header.duration;
    header.period_type = &period_type;
    set_period(writer, extra, shown, &header);
    uint8_t *out = sink_reserve(writer->sink, protobuf_c_message_get_packed_size(&header.base));
    if (out)
        sink_commit(writer->sink, out + protobuf_c_message_pack(&header.base, out));
    vec_free(&comments);
}

static void write_strings(struct pprof_writer *writer, const struct extra_strings *extra)
{
    size_t own = writer->profile->strings.count;
    sink_bytes_field(writer->sink, PROFILE_STRING, span_of(""));
    for (size_t i = 0; i < writer->strings.ids.count; i++) {
        const prof_id *ids = writer->strings.ids.items + i;
        prof_id id = ids[0];
        if (i + 16 < writer->strings.ids.count && MAX(ids[8], ids[16]) < own) {
            prefetch(&writer->profile->strings.items[ids[16]]);
            prefetch_all(model_text(writer->profile, ids[8]).text, 128);
        }
        sink_bytes_field(writer->sink, PROFILE_STRING,
                         id < own ? model_text(writer->profile, id) : extra->strings.items[id - own]);
    }
}

prof_status pprof_write(prof_sink *sink, const prof_profile *profile, const prof_options *options)
{
    struct job *job = sink->job;
    struct weight shown = weight_to_write(sink, profile);
    struct pprof_writer writer = {.sink = sink, .job = job, .profile = profile};
    struct extra_strings extra = {0};
    for (size_t i = 0; i < profile->frames.count; i++)
        writer.has_inlining |= (profile->frames.items[i].flags & PROF_FRAME_IN_CALLER) != 0;
    columns_list(job, profile, shown, &writer.columns);
    if (vec_extend(job, &writer.strings.numbers, profile->strings.count) &&
        vec_extend(job, &writer.functions.numbers, profile->functions.count) &&
        vec_extend(job, &writer.locations.numbers, profile->frames.count) && job_ok(job)) {
        write_header(&writer, &extra, shown, weight_needs_naming(profile, options));
        pprof_write_samples(&writer);
        write_mappings(&writer);
        write_locations(&writer);
        write_functions(&writer);
        write_strings(&writer, &extra);
    }
    numbering_free(&writer.strings);
    numbering_free(&writer.functions);
    numbering_free(&writer.locations);
    table_free(&writer.chains);
    vec_free(&writer.columns);
    vec_free(&extra.strings);
    arena_free(&extra.text);
    return job_status(job);
}

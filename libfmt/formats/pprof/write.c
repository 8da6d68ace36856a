/* The pprof writer: columns, tables and header. */
#include <stdlib.h>

#include "formats/pprof/writer.h"

/* Strings that the profile lacks. They get ids past its own. */
struct extra_strings {
    struct arena text;
    VEC(struct span) strings;
};

struct ordering {
    const prof_profile *profile;
    const struct kind *last;
};

/* Columns keep the input's order. Without one, the default goes last, where some viewers look for it. */
static int compare_columns(const void *first, const void *second, void *user)
{
    const struct ordering *ordering = user;
    const struct pprof_column *a = first, *b = second;
    const struct kind *x = ordering->profile->kinds.items[a->kind],
                      *y = ordering->profile->kinds.items[b->kind];
    int order = COMPARE(x->columns[a->role].position, y->columns[b->role].position);
    order = order ? order : COMPARE(x == ordering->last, y == ordering->last);
    return order ? order : COMPARE(a->kind * 2 + a->role, b->kind * 2 + b->role);
}

static void list_columns(struct pprof_writer *writer, const struct kind *last)
{
    const prof_profile *profile = writer->profile;
    for (uint32_t kind = 0; kind < profile->kinds.count; kind++)
        for (prof_column_role role = PROF_COUNT; role <= PROF_TOTAL; role++)
            if (profile->kinds.items[kind]->columns[role].present)
                vec_push(writer->job, &writer->columns, (struct pprof_column){kind, role});
    if (writer->columns.count)
        qsort_r(writer->columns.items, writer->columns.count, sizeof *writer->columns.items, compare_columns,
                &(struct ordering){profile, last});
}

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
static int64_t type_number(struct pprof_writer *writer, struct extra_strings *extra,
                           const struct column *column)
{
    struct span name = model_column_name(writer->profile, column);
    if (span_equal(name, model_text(writer->profile, column->name)) &&
        (column->position || !strpbrk(name.text, "-:")))
        return string_number(writer, column->name);
    int64_t number = new_string(writer, extra, name);
    for (char *at = number ? (char *)extra->strings.items[extra->strings.count - 1].text : ""; *at; at++)
        if (*at == '-' || *at == ':')
            *at = '_';
    return number;
}

static int64_t note_scale(struct pprof_writer *writer, struct extra_strings *extra,
                          const struct column *column, size_t number_of_column)
{
    byte_vec note = {0};
    bytes_printf(writer->job, &note,
                 "pprof has no fractions, so each value in column %zu, '%.*s', is multiplied by 10^%u",
                 number_of_column, SPAN_ARGS(model_text(writer->profile, column->name)), column->scale);
    job_warn(writer->job, "%s", span_of_bytes(&note).text);
    int64_t number = new_string(writer, extra, span_of_bytes(&note));
    vec_free(&note);
    return number;
}

/* A pprof's own period stays as it is, even if absent. A cpu kind without a total is known by this type. */
static void set_period(struct pprof_writer *writer, struct extra_strings *extra, struct weight shown,
                       Pprof__Profile *header)
{
    const prof_profile *profile = writer->profile;
    const struct kind *cpu = model_find_kind(profile, span_of("cpu")), *kind = cpu ? cpu : shown.kind;
    const struct column *total = &kind->columns[PROF_TOTAL], *column = total->present ? total : kind->columns;
    if (cpu && !total->present && !span_is(model_text(profile, profile->header.period_type), "cpu")) {
        header->period_type->type = string_number(writer, cpu->name);
        header->period_type->unit = new_string(writer, extra, span_of("nanoseconds"));
    } else if (profile->header.period_type || profile->header.period_unit || profile->header.period ||
               column->position) {
        header->period_type->type = string_number(writer, profile->header.period_type);
        header->period_type->unit = string_number(writer, profile->header.period_unit);
        header->period = profile->header.period;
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
    VEC(int64_t) comments = {0};
    for (size_t i = 0; i < model_note_count(profile); i++)
        vec_push(job, &comments, string_number(writer, *model_note(profile, i)));
    for (size_t i = 0; i < writer->columns.count; i++) {
        struct pprof_column place = writer->columns.items[i];
        const struct column *column = &profile->kinds.items[place.kind]->columns[place.role];
        Pprof__ValueType type = PPROF__VALUE_TYPE__INIT;
        type.type = type_number(writer, extra, column);
        type.unit = string_number(writer, column->unit);
        sink_message_field(writer->sink, PROFILE_SAMPLE_TYPE, &type.base);
        if (column == weight_column(shown) && say_default)
            header.default_sample_type = type.type;
        if (column->scale)
            vec_push(job, &comments, note_scale(writer, extra, column, i + 1));
    }
    header.n_comment = comments.count;
    header.comment = comments.items;
    header.drop_frames = string_number(writer, profile->header.drop_frames);
    header.keep_frames = string_number(writer, profile->header.keep_frames);
    header.doc_url = string_number(writer, profile->header.doc_url);
    header.time_nanos = profile->header.start;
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
    list_columns(&writer, shown.kind);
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

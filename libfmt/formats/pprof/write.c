/* The pprof writer: columns, tables and header. */
#include <stdlib.h>

#include "formats/pprof/writer.h"
#include "model/weight.h"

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

static void write_locations(struct pprof_writer *writer)
{
    struct job *job = writer->job;
    const prof_profile *profile = writer->profile;
    VEC(Pprof__Line) lines = {0};
    VEC(Pprof__Line *) pointers = {0};
    for (size_t i = 0; i < writer->locations.ids.count && job_ok(job); i++) {
        const prof_frame *frame = NULL;
        lines.count = pointers.count = 0;
        for (uint32_t id = writer->locations.ids.items[i]; id != NO_ID;) {
            struct chain chain = id < profile->frames.count
                                     ? (struct chain){NO_ID, id}
                                     : writer->chains.items[id - profile->frames.count];
            frame = &profile->frames.items[chain.frame];
            id = chain.outer;
            if (!frame->function)
                continue;
            Pprof__Line line = PPROF__LINE__INIT;
            line.function_id = number_of(job, &writer->functions, frame->function);
            line.line = frame->line;
            line.column = frame->column;
            vec_push(job, &lines, line);
        }
        if (!frame)
            break;
        for (size_t n = 0; n < lines.count; n++)
            vec_push(job, &pointers, &lines.items[n]);
        Pprof__Location location = PPROF__LOCATION__INIT;
        location.id = i + 1;
        location.mapping_id = frame->mapping;
        location.address = frame->address;
        location.is_folded = (frame->flags & PROF_FRAME_FOLDED) != 0;
        location.n_line = pointers.count;
        location.line = pointers.items;
        sink_message_field(writer->sink, PROFILE_LOCATION, &location.base);
    }
    vec_free(&lines);
    vec_free(&pointers);
}

static void write_functions(struct pprof_writer *writer)
{
    for (size_t i = 0; i < writer->functions.ids.count; i++) {
        const prof_function *from = &writer->profile->functions.items[writer->functions.ids.items[i]];
        Pprof__Function function = PPROF__FUNCTION__INIT;
        function.id = i + 1;
        function.name = string_number(writer, from->name);
        function.system_name = string_number(writer, from->system_name);
        function.filename = string_number(writer, from->file ? from->file : from->library);
        function.start_line = from->start_line;
        sink_message_field(writer->sink, PROFILE_FUNCTION, &function.base);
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
    for (size_t i = 0; i < profile->comments.count; i++)
        vec_push(job, &comments, string_number(writer, profile->comments.items[i]));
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
        prof_id id = writer->strings.ids.items[i];
        sink_bytes_field(writer->sink, PROFILE_STRING,
                         id < own ? model_text(writer->profile, id) : extra->strings.items[id - own]);
    }
}

prof_status pprof_write(prof_sink *sink, const prof_profile *profile, const prof_options *options)
{
    struct job *job = sink->job;
    struct weight shown = weight_of_input(profile);
    bool keep_default = weight_column(shown)->position && !options->value && !options->weight;
    if (!keep_default && !weight_choose(job, profile, options, true, &shown))
        return job_status(job);

    /* Of a kind that the rules lack, only the default column can tell what collapsed text would take. */
    if (!keep_default && !model_kind_rule(profile, shown.kind))
        weight_choose(job, profile, options, false, &shown);

    struct pprof_writer writer = {.sink = sink, .job = job, .profile = profile};
    struct extra_strings extra = {0};
    for (size_t i = 0; i < profile->frames.count; i++)
        writer.has_inlining |= (profile->frames.items[i].flags & PROF_FRAME_IN_CALLER) != 0;
    list_columns(&writer, shown.kind);
    if (vec_extend(job, &writer.strings.numbers, profile->strings.count) &&
        vec_extend(job, &writer.functions.numbers, profile->functions.count) &&
        vec_extend(job, &writer.locations.numbers, profile->frames.count) && job_ok(job)) {
        write_header(&writer, &extra, shown, !keep_default || profile->header.default_column);
        pprof_write_samples(&writer);
        write_mappings(&writer);
        write_locations(&writer);
        write_functions(&writer);
        write_strings(&writer, &extra);
    }
    struct numbering *numberings[] = {&writer.strings, &writer.functions, &writer.locations};
    for (size_t i = 0; i < COUNT_OF(numberings); i++) {
        vec_free(&numberings[i]->numbers);
        vec_free(&numberings[i]->ids);
    }
    table_free(&writer.chains);
    vec_free(&writer.columns);
    vec_free(&extra.strings);
    arena_free(&extra.text);
    return job_status(job);
}

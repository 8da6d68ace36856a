/* What a pprof file has few of: columns, comments, the period and mappings. */
#include "formats/common/clock.h"
#include "formats/pprof/writer.h"
#include "model/columns.h"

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

static int64_t new_string(struct pprof_writer *writer, struct span text)
{
    prof_id id = (prof_id)(writer->profile->strings.count + writer->extra_strings.count);
    text.text = arena_copy(writer->job, &writer->extra_text, text.text, text.length);
    if (!text.text || !vec_push(writer->job, &writer->extra_strings, text) ||
        !vec_extend(writer->job, &writer->strings.numbers, id + 1))
        return 0;
    return string_number(writer, id);
}

/* Pyroscope refuses '-' and ':' in a type, and perf's events have both. A pprof's own names stay. */
static bool needs_respelling(const prof_profile *profile, const struct column *column)
{
    return !column->position && strpbrk(model_text(profile, column->name).text, "-:");
}

static int64_t type_number(struct pprof_writer *writer, const struct column *column)
{
    struct span name = model_column_name(writer->profile, column);
    if (span_equal(name, model_text(writer->profile, column->name)) &&
        !needs_respelling(writer->profile, column))
        return string_number(writer, column->name);
    int64_t number = new_string(writer, name);
    for (char *at = number ? (char *)writer->extra_strings.items[writer->extra_strings.count - 1].text : "";
         *at; at++)
        if (*at == '-' || *at == ':')
            *at = '_';
    return number;
}

typedef VEC(int64_t) comment_vec;

static void add_comment(struct pprof_writer *writer, comment_vec *comments, byte_vec *text)
{
    vec_push(writer->job, comments, new_string(writer, span_of_bytes(text)));
    text->count = 0;
}

static void add_column_marks(struct pprof_writer *writer, comment_vec *comments, struct weight weight,
                             size_t number)
{
    const struct column *column = weight_column(weight);
    struct job *job = writer->job;
    struct span name = model_text(writer->profile, column->name);
    byte_vec text = {0};
    if (column->scale) {
        bytes_printf(job, &text, SCALE_COMMENT "%zu, '%.*s', is multiplied by 10^%u", number, SPAN_ARGS(name),
                     column->scale);
        job_warn(job, "%s", span_of_bytes(&text).text);
        add_comment(writer, comments, &text);
        bytes_printf(job, &text, SCALE_MARK "%zu,%u", number, column->scale);
        add_comment(writer, comments, &text);
    }
    if (needs_respelling(writer->profile, column)) {
        bytes_printf(job, &text, NAME_MARK "%zu,", number);
        bytes_add(job, &text, name);
        add_comment(writer, comments, &text);
    }
    if (weight.kind->mixed_rates && weight.role == PROF_COUNT) {
        bytes_printf(job, &text, MIXED_RATES_MARK "%zu,", number);
        add_comment(writer, comments, &text);
    }
    vec_free(&text);
}

/* A pprof's own period stays as it is, even if absent. A cpu kind without a total is known by this type. */
static void set_period(struct pprof_writer *writer, struct weight shown, Pprof__Profile *header)
{
    const prof_profile *profile = writer->profile;
    const struct kind *cpu = model_find_kind(profile, span_of("cpu")), *kind = cpu ? cpu : shown.kind;
    const struct column *total = &kind->columns[PROF_TOTAL], *column = total->present ? total : kind->columns;
    if (cpu && !total->present &&
        !span_is(model_clock_of_period(profile, profile->header.period_type), "cpu")) {
        header->period_type->type = string_number(writer, cpu->name);
        header->period_type->unit = new_string(writer, span_of("nanoseconds"));
    } else if (profile->header.period_type || profile->header.period_unit || profile->header.period ||
               column->position) {
        header->period_type->type = string_number(writer, profile->header.period_type);
        header->period_type->unit = string_number(writer, profile->header.period_unit);
        header->period = columns_period(profile);
    } else {
        header->period_type->type = type_number(writer, column);
        header->period_type->unit = string_number(writer, column->unit);
        header->period = kind->period;
    }
}

/* Messages join when they follow each other, so the header is a Profile without the large fields. */
void pprof_write_header(struct pprof_writer *writer, const prof_options *options)
{
    struct job *job = writer->job;
    const prof_profile *profile = writer->profile;
    struct weight shown = weight_to_write(writer->sink, profile);
    bool say_default = weight_needs_naming(profile, options);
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
        type.type = type_number(writer, column);
        type.unit = string_number(writer, column->unit);
        sink_message_field(writer->sink, PROFILE_SAMPLE_TYPE, &type.base);
        if (column == weight_column(shown) && say_default)
            header.default_sample_type = type.type;
        add_column_marks(writer, &comments, (struct weight){profile->kinds.items[place.kind], place.role},
                         i + 1);
    }
    header.n_comment = comments.count;
    header.comment = comments.items;
    header.drop_frames = string_number(writer, profile->header.drop_frames);
    header.keep_frames = string_number(writer, profile->header.keep_frames);
    header.doc_url = string_number(writer, profile->header.doc_url);
    header.time_nanos = has_dates(profile) ? profile->header.start : 0;
    header.duration_nanos = profile->header.duration;
    header.period_type = &period_type;
    set_period(writer, shown, &header);
    uint8_t *out = sink_reserve(writer->sink, protobuf_c_message_get_packed_size(&header.base));
    if (out)
        sink_commit(writer->sink, out + protobuf_c_message_pack(&header.base, out));
    vec_free(&comments);
    write_mappings(writer);
}

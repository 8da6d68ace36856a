/* The second of the reader's two steps: from the file's ids to the model's. */
#include <inttypes.h>

#include "formats/common/columns.h"
#include "formats/common/text.h"
#include "formats/pprof/scan.h"
#include "model/stack_map.h"

/* What an id of the file stands for: a mapping, a function, or `count` entries of `frames`. */
struct entry {
    uint64_t id;
    uint32_t target, count;
};

typedef TABLE(struct entry) entry_table;

struct reader {
    struct scan scan;
    struct job *job;
    prof_profile *profile;
    struct unpacker unpacker;
    uint64_t offset; /* of the record at hand */

    id_vec strings; /* by index: the string, or NO_ID until it is used */
    entry_table mappings, functions, locations;
    VEC(struct line { uint64_t numbers[LINE_COLUMN + 1]; }) lines; /* of the location at hand */
    id_vec frames;
    id_vec label_sets; /* by scanned set */
    id_vec stacks; /* by scanned stack: the id plus 1, or 0 if it has an unknown location; empty if ids did
                      not change */
    VEC(struct named_column) columns;
    bool has_respelled_columns;
};

static prof_id string_at(struct reader *reader, int64_t index)
{
    if ((uint64_t)index >= reader->strings.count)
        return pprof_damage(&reader->scan, reader->offset,
                            "string %" PRId64
                            " is used but there are only %zu: the profile is cut short or damaged",
                            index, reader->strings.count);
    prof_id *string = &reader->strings.items[index];
    if (*string == NO_ID)
        *string = model_string(reader->profile, reader->scan.tables[PROFILE_STRING].items[index].bytes);
    return *string;
}

static const struct entry *find_entry(const struct reader *reader, const entry_table *table, uint64_t id)
{
    if (id - 1 < table->count && table->items[id - 1].id == id)
        return &table->items[id - 1];
    uint32_t index = table_find(reader->job, table, &id, sizeof id);
    return index == NO_ID ? NULL : &table->items[index];
}

static void add_entry(struct reader *reader, entry_table *table, struct entry entry, const char *what)
{
    size_t count = table->count;
    /* Ids mostly count up from 1, and need no index for as long as they do. */
    if (entry.id == count + 1 && !table->index.groups)
        vec_push(reader->job, table, entry);
    else if (!entry.id || (entry.id <= count && table->items[entry.id - 1].id == entry.id) ||
             table_intern(reader->job, table, &entry, sizeof entry.id) < count)
        pprof_damage(&reader->scan, reader->offset, "a %s has the id %" PRIu64 ", which is %s", what,
                     entry.id, entry.id ? "taken" : "reserved");
}

static void fail_malformed(struct reader *reader, const char *what)
{
    pprof_damage(&reader->scan, reader->offset, "a %s record is malformed", what);
}

static void *unpack_record(struct reader *reader, const ProtobufCMessageDescriptor *descriptor,
                           struct record record)
{
    reader->offset = record.offset;
    void *message = unpack_message(&reader->unpacker, descriptor, record.bytes);
    if (!message)
        fail_malformed(reader, descriptor->short_name);
    return message;
}

static void read_mapping(struct reader *reader, struct record record)
{
    const Pprof__Mapping *from = unpack_record(reader, &pprof__mapping__descriptor, record);
    if (!from)
        return;
    prof_mapping mapping = {
        .start = from->memory_start, .limit = from->memory_limit, .file_offset = from->file_offset};
    mapping.file = string_at(reader, from->filename);
    mapping.build_id = string_at(reader, from->build_id);
    mapping.flags = (from->has_functions ? PROF_MAPPING_HAS_FUNCTIONS : 0) |
                    (from->has_filenames ? PROF_MAPPING_HAS_FILES : 0) |
                    (from->has_line_numbers ? PROF_MAPPING_HAS_LINES : 0) |
                    (from->has_inline_frames ? PROF_MAPPING_HAS_INLINING : 0);
    add_entry(reader, &reader->mappings, (struct entry){from->id, model_mapping(reader->profile, mapping)},
              "mapping");
}

static struct cursor open_record(struct reader *reader, struct record record)
{
    reader->offset = record.offset;
    return cursor_over(record.bytes.text, record.bytes.length);
}

static void read_function(struct reader *reader, struct record record)
{
    uint64_t from[FUNCTION_START_LINE + 1];
    if (!take_numbers(open_record(reader, record), from, FUNCTION_START_LINE)) {
        fail_malformed(reader, "Function");
        return;
    }
    prof_function function = {.name = string_at(reader, (int64_t)from[FUNCTION_NAME]),
                              .start_line = (int64_t)from[FUNCTION_START_LINE]};
    function.system_name = string_at(reader, (int64_t)from[FUNCTION_SYSTEM_NAME]);
    function.file = string_at(reader, (int64_t)from[FUNCTION_FILE]);
    add_entry(reader, &reader->functions,
              (struct entry){from[FUNCTION_ID], model_function(reader->profile, function)}, "function");
}

/* Takes a location's numbers, by field, and lists its lines. */
static bool take_location(struct reader *reader, struct cursor message, uint64_t *numbers)
{
    reader->lines.count = 0;
    for (struct field field; field_next(&message, &field);) {
        if (field.number > LOCATION_FOLDED)
            continue;
        numbers[field.number] = field.value;
        if (field.type != (field.number == LOCATION_LINE ? WIRE_BYTES : WIRE_VARINT))
            return false;
        if (field.number == LOCATION_LINE &&
            !(job_within(reader->job, PROF_LIMIT_DEPTH, reader->lines.count + 1) &&
              vec_reserve(reader->job, &reader->lines, 1) &&
              take_numbers(field.bytes, reader->lines.items[reader->lines.count++].numbers, LINE_COLUMN)))
            return false;
    }
    return !message.failed;
}

static void read_location(struct reader *reader, struct record record)
{
    prof_profile *profile = reader->profile;
    uint64_t from[LOCATION_FOLDED + 1] = {0};
    if (!take_location(reader, open_record(reader, record), from)) {
        fail_malformed(reader, "Location");
        return;
    }
    /* As in pprof itself, an unknown mapping is none. */
    const struct entry *mapping = find_entry(reader, &reader->mappings, from[LOCATION_MAPPING]);
    prof_frame frame = {.address = from[LOCATION_ADDRESS],
                        .mapping = mapping ? mapping->target : 0,
                        .flags = from[LOCATION_FOLDED] ? PROF_FRAME_FOLDED : 0};
    if (span_starts(model_text(profile, profile->mappings.items[frame.mapping].file), "[kernel"))
        frame.type = PROF_FRAME_KERNEL;
    struct entry entry = {from[LOCATION_ID], (uint32_t)reader->frames.count,
                          (uint32_t)MAX(reader->lines.count, 1)};
    if (!reader->lines.count)
        vec_push(reader->job, &reader->frames, model_frame(profile, frame));
    for (size_t i = reader->lines.count; i-- > 0;) {
        const uint64_t *line = reader->lines.items[i].numbers;
        const struct entry *function = find_entry(reader, &reader->functions, line[LINE_FUNCTION]);
        if (!function)
            pprof_damage(&reader->scan, record.offset,
                         "function %" PRIu64 " is used but not defined: the profile is cut short or damaged",
                         line[LINE_FUNCTION]);
        frame.function = function ? function->target : 0;
        frame.line = (int64_t)line[LINE_LINE];
        frame.column = (int64_t)line[LINE_COLUMN];
        vec_push(reader->job, &reader->frames, model_frame(profile, frame));
        frame.flags |= PROF_FRAME_IN_CALLER;
        frame.type = PROF_FRAME_INLINED;
    }
    add_entry(reader, &reader->locations, entry, "location");
}

static void read_table(struct reader *reader, enum profile_field field,
                       void (*read)(struct reader *, struct record))
{
    record_vec *records = &reader->scan.tables[field];
    for (size_t i = 0; i < records->count && job_ok(reader->job); i++)
        read(reader, records->items[i]);
    vec_free(records);
}

static void read_label_sets(struct reader *reader)
{
    struct job *job = reader->job;
    VEC(prof_label) labels = {0};
    for (size_t set = 0; set < reader->scan.label_sets.count && job_ok(job); set++) {
        const Pprof__Sample *from =
            unpack_record(reader, &pprof__sample__descriptor, reader->scan.label_sets.items[set]);
        labels.count = 0;
        for (size_t i = 0; from && i < from->n_label; i++) {
            prof_label label = {.key = string_at(reader, from->label[i]->key), .number = from->label[i]->num};
            label.text = string_at(reader, from->label[i]->str);
            label.unit = string_at(reader, from->label[i]->num_unit);
            vec_push(job, &labels, label);
        }
        vec_push(job, &reader->label_sets, model_labels(reader->profile, labels.items, labels.count));
    }
    vec_free(&labels);
    table_free(&reader->scan.label_sets);
}

/*
 * Where each location in the scanned stacks is one frame, as is usual without inlining, lists those frames
 * plus 1 by location. `same` tells whether each has its location's id.
 */
static bool list_single_frames(const struct reader *reader, id_vec *frames, bool *same)
{
    const entry_table *locations = &reader->locations;
    if (locations->index.groups || reader->frames.count != locations->count ||
        !vec_extend(reader->job, frames, locations->count + 1))
        return false;
    bool known = *same = true;
    for (size_t i = 0; i < locations->count; i++) {
        frames->items[i + 1] = reader->frames.items[i] + 1;
        *same &= reader->frames.items[i] == i + 1;
    }
    const id_vec *used = &reader->scan.stacks.frames;
    for (size_t i = 0; i < used->count; i++)
        known &= (size_t)used->items[i] - 1 < locations->count;
    return known;
}

/* The scanned stack's own locations on top of its parent, which is translated already. */
static prof_id translate_stack(struct reader *reader, prof_id scanned, id_vec *frames)
{
    struct job *job = reader->job;
    struct stacks *stacks = &reader->profile->stacks;
    prof_id stack = reader->stacks.items[stack_parent(&reader->scan.stacks, scanned)] - 1;
    size_t length;
    if (stack == NO_ID)
        return NO_ID;
    frames->count = 0;
    if (stack_depth(stacks, stack) % RUN_LENGTH) {
        const prof_id *unfilled = stack_run(stacks, stack, &length);
        vec_append(job, frames, unfilled, length);
        stack = stack_parent(stacks, stack);
    }
    const prof_id *run = stack_run(&reader->scan.stacks, scanned, &length);
    for (size_t i = 0; i < length; i++) {
        uint64_t id = run[i] < LARGE_ID ? run[i] : reader->scan.large_ids.items[run[i] - LARGE_ID];
        const struct entry *location = find_entry(reader, &reader->locations, id);
        if (!location || !vec_reserve(job, frames, location->count))
            return NO_ID;
        for (uint32_t n = 0; n < location->count; n++)
            frames->items[frames->count++] = reader->frames.items[location->target + n];
    }
    for (size_t at = 0; at < frames->count && job_ok(job); at += RUN_LENGTH)
        stack = stacks_add_run(job, stacks, stack, frames->items + at, MIN(frames->count - at, RUN_LENGTH));
    return stack;
}

static void read_stacks(struct reader *reader)
{
    struct stacks *scanned = &reader->scan.stacks, *stacks = &reader->profile->stacks;
    id_vec frames = {0};
    bool same = false, single = list_single_frames(reader, &frames, &same);
    if (single && same && stacks->nodes.count == STACK_ROOTS) {
        struct stacks empty = *stacks;
        *stacks = *scanned;
        *scanned = empty;
    } else if (vec_extend(reader->job, &reader->stacks, scanned->nodes.count)) {
        index_free(&scanned->index);
        if (single)
            stack_map_all(
                &(struct stack_map){reader->job, scanned, stacks, frames.items, reader->stacks.items});
        else
            reader->stacks.items[STACK_EMPTY] = STACK_EMPTY + 1;
        for (prof_id stack = STACK_ROOTS; !single && stack < scanned->nodes.count && job_ok(reader->job);
             stack++)
            reader->stacks.items[stack] = translate_stack(reader, stack, &frames) + 1;
    }
    vec_free(&frames);
    stacks_free(scanned);
}

/* Takes "PREFIX NUMBER," off a comment, and gives that column. NULL if the comment is of another form. */
static struct named_column *take_column(struct reader *reader, struct span *comment, const char *prefix)
{
    struct span digits;
    int64_t number;
    return span_skip(comment, prefix) && span_take(comment, ',', &digits) &&
                   span_to_integer(digits, &number) && number >= 1 &&
                   (uint64_t)number <= reader->columns.count
               ? &reader->columns.items[number - 1]
               : NULL;
}

static void restore_name(struct reader *reader, struct span comment)
{
    struct header *header = &reader->profile->header;
    struct named_column *column = take_column(reader, &comment, NAME_MARK);
    if (!column)
        return;
    /* Another tool may have kept the comments and changed the columns. */
    struct span written = model_text(reader->profile, column->name);
    bool fits = written.length == comment.length;
    for (size_t i = 0; i < written.length && fits; i++)
        fits = written.text[i] == (comment.text[i] == '-' || comment.text[i] == ':' ? '_' : comment.text[i]);
    if (!fits)
        return;
    prof_id name = model_string(reader->profile, comment);
    header->default_column = header->default_column == column->name ? name : header->default_column;
    if (header->period_type == column->name)
        header->period_type = name;
    column->name = name;
    reader->has_respelled_columns = true;
}

static bool restore_scale(struct reader *reader, struct span comment, const char *prefix)
{
    const struct named_column *column = take_column(reader, &comment, prefix);
    int64_t scale;
    if (!column || !span_to_integer(span_after_last(comment, '^'), &scale) || scale < 1 || scale > MAX_SCALE)
        return false;
    column->kind->columns[column->role].scale = (uint32_t)scale;
    return true;
}

/* Files from 0.1.0 say that rates were mixed only in a comment for people. */
static void recall_mixed_rates(prof_profile *profile, struct span comment)
{
    static const char ending[] = " samples were taken at different rates, so weigh them by their total";
    if (!span_skip(&comment, "the ") || !span_ends(comment, ending))
        return;
    struct kind *kind =
        model_find_kind(profile, (struct span){comment.text, comment.length - strlen(ending)});
    if (kind)
        kind->mixed_rates = true;
}

static void read_comment(struct reader *reader, struct span comment)
{
    struct span rest = comment;
    const struct named_column *mixed = take_column(reader, &rest, MIXED_RATES_MARK);
    if (mixed)
        mixed->kind->mixed_rates = true;
    else if (!restore_scale(reader, comment, SCALE_MARK) && !restore_scale(reader, comment, SCALE_COMMENT) &&
             !span_starts(comment, NAME_MARK))
        model_comment(reader->profile, comment);
    recall_mixed_rates(reader->profile, comment);
}

/*
 * A file with respelled columns is our own, and made from an input without an order of columns. Going back to
 * that state has the next pprof respelled too.
 */
static void forget_column_order(struct reader *reader)
{
    struct header *header = &reader->profile->header;
    header->period_type = header->period_unit = 0;
    header->period = 0;
    for (size_t i = 0; i < reader->columns.count; i++)
        reader->columns.items[i].kind->columns[reader->columns.items[i].role].position = 0;
}

static void read_header(struct reader *reader)
{
    prof_profile *profile = reader->profile;
    struct header *header = &profile->header;
    const Pprof__Profile *from = unpack_record(reader, &pprof__profile__descriptor,
                                               (struct record){span_of_bytes(&reader->scan.header), 0});
    if (!from)
        return;
    header->start = from->time_nanos;
    header->duration = from->duration_nanos;
    if (!header->start || __builtin_add_overflow(header->start, MAX(header->duration, 0), &header->end))
        header->end = header->start;
    header->period = from->period;
    header->period_type = from->period_type ? string_at(reader, from->period_type->type) : 0;
    header->period_unit = from->period_type ? string_at(reader, from->period_type->unit) : 0;
    header->drop_frames = string_at(reader, from->drop_frames);
    header->keep_frames = string_at(reader, from->keep_frames);
    header->doc_url = string_at(reader, from->doc_url);
    header->default_column = string_at(reader, from->default_sample_type);
    for (size_t i = 0; i < from->n_sample_type; i++) {
        struct named_column column = {.name = string_at(reader, from->sample_type[i]->type)};
        column.unit = string_at(reader, from->sample_type[i]->unit);
        vec_push(reader->job, &reader->columns, column);
    }
    for (size_t i = 0; i < from->n_comment; i++)
        restore_name(reader, model_text(profile, string_at(reader, from->comment[i])));
    if (!job_ok(reader->job) || !model_group_columns(profile, reader->columns.items, reader->columns.count))
        return;
    for (size_t i = 0; i < from->n_comment; i++)
        read_comment(reader, model_text(profile, string_at(reader, from->comment[i])));
}

struct scanned_sample {
    uint64_t offset;
    prof_id stack, labels;
    struct cursor values;
};

static bool next_sample(struct cursor *samples, struct scanned_sample *sample)
{
    if (!cursor_left(samples))
        return false;
    memcpy(&sample->stack, samples->at, sizeof sample->stack);
    cursor_take(samples, sizeof sample->stack);
    sample->offset += cursor_varint(samples);
    sample->labels = (prof_id)cursor_varint(samples);
    size_t length = cursor_varint(samples);
    sample->values = cursor_over(cursor_take(samples, length), length);
    return true;
}

static struct cursor scanned_samples(const struct reader *reader)
{
    return cursor_over(span_of_bytes(&reader->scan.samples).text, reader->scan.samples.count);
}

/* Joined files parse as one, with too many columns and a string table that starts over. */
static void refuse_joined(struct reader *reader)
{
    struct cursor samples = scanned_samples(reader);
    struct scanned_sample first = {0};
    size_t values = 0;
    if (!next_sample(&samples, &first))
        return;
    for (; cursor_left(&first.values); values++)
        cursor_varint(&first.values);
    const record_vec *strings = &reader->scan.tables[PROFILE_STRING];
    for (size_t i = 1; i < strings->count && values < reader->columns.count; i++)
        if (!strings->items[i].bytes.length)
            pprof_fail_joined(&reader->scan, strings->items[i].offset);
}

/* A sample that is all zeros stays, but must not make a kind without weight look present. */
static void add_weightless(prof_profile *profile, const struct row *rows, size_t count)
{
    size_t kind = 0;
    while (kind < profile->kinds.count && !profile->kinds.items[kind]->rows.count)
        kind++;
    for (size_t i = 0; i < count; i++)
        model_add(profile, profile->kinds.items[kind % profile->kinds.count],
                  (prof_sample){rows[i].stack, rows[i].labels});
}

static void read_samples(struct reader *reader)
{
    prof_profile *profile = reader->profile;
    size_t column_count = reader->columns.count;
    /* By the column's position; values[0] stays 0, for the column that a kind lacks. */
    int64_t *values = mem_new(reader->job, column_count + 1, sizeof *values);
    VEC(struct row) weightless = {0};
    struct sample_batch batch = {0};
    struct cursor samples = scanned_samples(reader);
    for (struct scanned_sample sample = {0}; job_ok(reader->job) && next_sample(&samples, &sample);) {
        size_t count = 0;
        bool weighs = false;
        while (count < column_count && cursor_left(&sample.values))
            weighs |= (values[++count] = (int64_t)cursor_varint(&sample.values)) != 0;
        prof_sample row = {reader->stacks.count ? reader->stacks.items[sample.stack] - 1 : sample.stack,
                           reader->label_sets.items[sample.labels]};
        if (!count || count < column_count || cursor_left(&sample.values) || sample.values.failed) {
            pprof_damage(&reader->scan, sample.offset,
                         "a sample lacks one value for each of the %zu sample types", column_count);
            continue;
        }
        if (row.stack == NO_ID) {
            pprof_damage(&reader->scan, sample.offset, "a sample uses a location that is not defined");
            continue;
        }
        if (!weighs)
            vec_push(reader->job, &weightless, (struct row){row.stack, row.labels});
        for (size_t i = 0; i < profile->kinds.count; i++) {
            struct kind *kind = profile->kinds.items[i];
            for (int role = PROF_COUNT; role <= PROF_TOTAL; role++)
                row.values[role] = values[kind->columns[role].position];
            if (row.values[PROF_COUNT] || row.values[PROF_TOTAL])
                model_add_later(profile, &batch, kind, row);
        }
    }
    model_add_waiting(profile, &batch);
    add_weightless(profile, weightless.items, weightless.count);
    vec_free(&weightless);
    mem_free(values);
}

static void resolve(struct reader *reader)
{
    struct job *job = reader->job;
    const record_vec *strings = &reader->scan.tables[PROFILE_STRING];
    if (!strings->count)
        job_fail_at(job, PROF_ERR_TRUNCATED, reader->scan.end,
                    "the profile is cut short: it has no string table");
    else if (strings->items[0].bytes.length)
        job_fail_at(job, PROF_ERR_CORRUPT, strings->items[0].offset,
                    "the first string of a profile must be empty");
    if (!job_ok(job) || !vec_extend(job, &reader->strings, strings->count))
        return;
    memset(reader->strings.items, 0xFF, strings->count * sizeof *reader->strings.items);
    read_header(reader);
    refuse_joined(reader);
    read_table(reader, PROFILE_MAPPING, read_mapping);
    read_table(reader, PROFILE_FUNCTION, read_function);
    read_table(reader, PROFILE_LOCATION, read_location);
    read_label_sets(reader);
    arena_free(&reader->scan.bytes);
    if (job_ok(job))
        read_stacks(reader);
    if (job_ok(job))
        read_samples(reader);
    if (job_ok(job))
        columns_derive_total(reader->profile);
    if (job_ok(job) && reader->has_respelled_columns)
        forget_column_order(reader);
    if (job_ok(job) && reader->scan.damaged)
        model_report_loss(reader->profile, "damaged in %" PRIu64 " places, where samples or names are lost",
                          reader->scan.damaged);
}

prof_status pprof_read(prof_source *source, prof_profile *profile, const prof_options *options)
{
    struct job *job = &profile->job;
    struct reader reader = {.scan = {.job = job, .salvage = options->salvage},
                            .job = job,
                            .profile = profile,
                            .unpacker.job = job};
    if (pprof_scan(&reader.scan, source))
        resolve(&reader);
    pprof_scan_free(&reader.scan);
    arena_free(&reader.unpacker.arena);
    table_free(&reader.mappings);
    table_free(&reader.functions);
    table_free(&reader.locations);
    id_vec *lists[] = {&reader.strings, &reader.frames, &reader.label_sets, &reader.stacks};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        vec_free(lists[i]);
    vec_free(&reader.columns);
    vec_free(&reader.lines);
    return job_status(job);
}

/* The tables of a pfz file. An item is numbered when it is first used, so what no sample uses stays out. */
#include <stdlib.h>

#include "formats/pfz/writer.h"

/* A block of a table ends once it has this many numbers and bytes. */
enum { TABLE_BLOCK_SIZE = 1 << 20, POINTS_IN_BLOCK = 1 << 17 };

static void use(struct writer *writer, enum block_type table, prof_id id)
{
    if (id)
        number_of(writer->job, &writer->tables[table], id);
}

static size_t item_count(const struct writer *writer, enum block_type table)
{
    return table == BLOCK_HEADER     ? 1
           : table == BLOCK_COMMENTS ? model_note_count(writer->profile)
           : table == BLOCK_KINDS    ? writer->profile->kinds.count
                                     : writer->tables[table].ids.count;
}

static struct kind_record describe_kind(const struct writer *writer, const struct kind *kind)
{
    struct kind_record record = {kind->name, kind->mixed_rates, (uint32_t)kind->rows.count,
                                 MAX(kind->period, 0), writer->timed ? kind->times.count : 0};
    for (int role = PROF_COUNT; role <= PROF_TOTAL; role++) {
        const struct column *column = &kind->columns[role];
        if (column->present)
            record.columns[role] = (struct column_record){true,          column->name,     column->unit,
                                                          column->scale, column->position, column->sum};
    }
    return record;
}

/* An item's records: one, but for a label set its labels, and for a string none. */
struct records {
    const void *first;
    size_t count;
    struct kind_record kind;
};

static void find_records(const struct writer *writer, enum block_type table, size_t item,
                         struct records *records)
{
    const prof_profile *profile = writer->profile;
    prof_id id = table_start(table) ? writer->tables[table].ids.items[item] : (prof_id)item;
    records->count = 1;
    switch (table) {
    case BLOCK_HEADER:
        records->first = &profile->header;
        break;
    case BLOCK_COMMENTS:
        records->first = model_note(profile, id);
        break;
    case BLOCK_KINDS:
        records->kind = describe_kind(writer, profile->kinds.items[id]);
        records->first = &records->kind;
        break;
    case BLOCK_MAPPINGS:
        records->first = &profile->mappings.items[id];
        break;
    case BLOCK_FUNCTIONS:
        records->first = &profile->functions.items[id];
        break;
    case BLOCK_FRAMES:
        records->first = &profile->frames.items[id];
        break;
    case BLOCK_LABEL_SETS:
        records->first = model_label_set(profile, id, &records->count);
        break;
    default:
        records->count = 0;
    }
}

static int64_t value_of(const struct records *records, size_t index, const struct field *field)
{
    return field_get(field, (const char *)records->first + index * sizeof(prof_label));
}

/* Goes column by column, so that names lie beside names and files beside files, which compresses better. */
static void use_references(struct writer *writer, enum block_type table)
{
    struct layout layout = pfz_layouts[table];
    for (const struct field *field = layout.fields; field < layout.fields + layout.count; field++) {
        for (size_t item = 0; field->refers && item < item_count(writer, table); item++) {
            struct records records;
            find_records(writer, table, item, &records);
            for (size_t i = 0; i < records.count; i++)
                use(writer, field->table, (prof_id)value_of(&records, i, field));
        }
    }
}

static int compare_uses(const void *left, const void *right, void *user)
{
    const struct call *calls = user;
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return calls[a].uses != calls[b].uses ? COMPARE(calls[b].uses, calls[a].uses) : COMPARE(a, b);
}

/* Lists each frame's callees, the commonest first. */
static void rank_calls(struct writer *writer)
{
    struct call *calls = writer->calls.items;
    const uint32_t *numbers = writer->tables[BLOCK_FRAMES].numbers.items;
    size_t frames = writer->tables[BLOCK_FRAMES].ids.count + 1;
    uint32_t *first = writer->first_callee = mem_new(writer->job, frames + 1, sizeof *first);
    uint32_t *callees = writer->callees = mem_new(writer->job, writer->calls.count, sizeof *callees);
    if (!job_ok(writer->job))
        return;
    for (size_t i = 0; i < writer->calls.count; i++)
        first[numbers[calls[i].caller]]++;
    for (size_t frame = 1; frame <= frames; frame++)
        first[frame] += first[frame - 1];
    for (uint32_t i = 0; i < writer->calls.count; i++)
        callees[--first[numbers[calls[i].caller]]] = i;
    for (size_t frame = 0; frame < frames; frame++) {
        uint32_t *list = callees + first[frame], length = first[frame + 1] - first[frame];
        if (length > 1)
            qsort_r(list, length, sizeof *list, compare_uses, calls);
        for (uint32_t i = 0; i < length; i++) {
            struct call *call = &calls[list[i]];
            list[i] = numbers[call->callee];
            call->rank = frame ? i : list[i];
        }
    }
}

static bool start_numbering(struct writer *writer)
{
    const prof_profile *profile = writer->profile;
    const size_t sizes[TABLE_COUNT] = {
        [BLOCK_STRINGS] = profile->strings.count,       [BLOCK_MAPPINGS] = profile->mappings.count,
        [BLOCK_FUNCTIONS] = profile->functions.count,   [BLOCK_FRAMES] = profile->frames.count,
        [BLOCK_LABEL_SETS] = profile->label_sets.count,
    };
    for (size_t i = 0; i < TABLE_COUNT; i++)
        vec_extend(writer->job, &writer->tables[i].numbers, sizes[i]);
    return job_ok(writer->job);
}

static void use_what_samples_use(struct writer *writer)
{
    const prof_profile *profile = writer->profile;
    for (prof_id mapping = 1; mapping < profile->mappings.count; mapping++)
        use(writer, BLOCK_MAPPINGS, mapping);
    for (size_t i = 0; i < writer->calls.count; i++)
        use(writer, BLOCK_FRAMES, writer->calls.items[i].callee);
    for (size_t i = 0; i < profile->kinds.count; i++)
        for (size_t row = 0; row < profile->kinds.items[i]->rows.count; row++)
            use(writer, BLOCK_LABEL_SETS, profile->kinds.items[i]->rows.items[row].labels);
    for (enum block_type table = BLOCK_LABEL_SETS; table >= BLOCK_MAPPINGS; table--)
        use_references(writer, table);
    use_references(writer, BLOCK_COMMENTS);
}

static void use_what_tracks_use(struct writer *writer)
{
    for (size_t i = 0; i < writer->profile->tracks.count; i++) {
        const struct track *track = &writer->profile->tracks.items[i];
        for (size_t point = 0; point < track->points.count; point++) {
            use(writer, BLOCK_STRINGS, track->name);
            use(writer, BLOCK_STRINGS, track->source);
            use(writer, BLOCK_STRINGS, track->points.items[point].cause);
        }
    }
}

static void add_records(struct writer *writer, struct layout layout, const struct records *records)
{
    for (size_t column = 0; column < layout.count; column++) {
        const struct field *field = &layout.fields[column];
        for (size_t i = 0; field->size && i < records->count; i++) {
            uint64_t value = (uint64_t)value_of(records, i, field);
            vec_push(writer->job, &writer->block->columns[column],
                     field->refers ? writer->tables[field->table].numbers.items[value] : value);
        }
    }
}

/* Returns the numbers and bytes that it took. */
static size_t add_item(struct writer *writer, enum block_type table, size_t item)
{
    struct job *job = writer->job;
    number_vec *columns = writer->block->columns;
    struct layout layout = pfz_layouts[table];
    struct records records;
    find_records(writer, table, item, &records);
    add_records(writer, layout, &records);
    size_t size = records.count * layout.count;
    if (table == BLOCK_STRINGS) {
        struct span text = model_text(writer->profile, writer->tables[table].ids.items[item]);
        vec_push(job, &columns[STRING_LENGTH], text.length);
        bytes_add(job, &writer->block->text, text);
        size += text.length;
    } else if (table == BLOCK_FRAMES) {
        uint32_t first = writer->first_callee[item + 1], end = writer->first_callee[item + 2];
        vec_push(job, &columns[FRAME_CALLEE_COUNT], end - first);
        for (uint32_t i = first; i < end; i++)
            vec_push(job, &columns[FRAME_CALLEES], writer->callees[i]);
    } else if (table == BLOCK_LABEL_SETS) {
        vec_push(job, &columns[SET_SIZE], records.count);
    }
    return size;
}

static void write_items(struct writer *writer, enum block_type table, size_t item, size_t end)
{
    while (item < end && writer_begin_block(writer, table, 0, item + table_start(table))) {
        size_t first = item;
        for (size_t size = 0; item < end && size < TABLE_BLOCK_SIZE; item++)
            size += add_item(writer, table, item);
        writer_end_block(writer, item - first);
    }
}

bool pfz_write_tables(struct writer *writer)
{
    if (!start_numbering(writer))
        return false;
    /* The names of kinds get a block of their own. Otherwise damage to any string block could cost them all.
     */
    use_references(writer, BLOCK_KINDS);
    use_references(writer, BLOCK_HEADER);
    size_t vital = item_count(writer, BLOCK_STRINGS);
    use_what_samples_use(writer);
    use_what_tracks_use(writer);
    write_items(writer, BLOCK_STRINGS, 0, vital);
    write_items(writer, BLOCK_STRINGS, vital, item_count(writer, BLOCK_STRINGS));
    rank_calls(writer);
    for (enum block_type table = BLOCK_HEADER; table <= BLOCK_LABEL_SETS; table++)
        write_items(writer, table, 0, item_count(writer, table));
    return job_ok(writer->job);
}

/* Each track has blocks of its own, in which its name and source take no room. */
bool pfz_write_tracks(struct writer *writer)
{
    for (size_t i = 0; i < writer->profile->tracks.count; i++) {
        const struct track *track = &writer->profile->tracks.items[i];
        for (size_t done = 0; done < track->points.count && writer_begin_block(writer, BLOCK_POINTS, 0, 0);) {
            size_t count = MIN(track->points.count - done, POINTS_IN_BLOCK);
            for (size_t end = done + count; done < end; done++) {
                struct point_record record = {track->name, track->source, track->points.items[done]};
                add_records(writer, pfz_layouts[BLOCK_POINTS], &(struct records){&record, 1});
            }
            writer_end_block(writer, count);
        }
    }
    return job_ok(writer->job);
}

/* The tables of a pfz file. */
#include "formats/pfz/reader.h"

/* Where each list's next number is. */
struct place {
    size_t item, listed;
};

static bool get_record(struct reader *reader, const struct block *block, size_t at, union record *record)
{
    struct layout layout = pfz_layouts[block->header.type];
    memset(record, 0, sizeof *record);
    for (size_t i = 0; i < layout.count && layout.fields[i].size; i++) {
        const struct field *field = &layout.fields[i];
        if (at >= block->columns[i].count)
            return block_fail(reader->job, block, "a column is too short");
        int64_t value = (int64_t)block->columns[i].items[at];
        if (value < field->least || value > field->most)
            return block_fail(reader->job, block, "a number is out of range");
        if (field->refers && (value = reader_find(reader, field->table, (uint64_t)value)) == NO_ID)
            return block_fail(reader->job, block, "an item refers to one that does not exist");
        field_set(field, record, value);
    }
    return true;
}

static prof_id read_string(struct reader *reader, const struct block *block, struct place *place)
{
    uint64_t length = block->columns[STRING_LENGTH].items[place->item];
    if (length > block->text.count - place->listed)
        return block_fail(reader->job, block, "a string runs past the text");
    place->listed += length;
    return model_string(reader->profile,
                        (struct span){(const char *)block->text.items + place->listed - length, length});
}

static prof_id read_label_set(struct reader *reader, const struct block *block, struct place *place)
{
    union record record;
    reader->labels.count = 0;
    for (uint64_t i = 0; i < block->columns[SET_SIZE].items[place->item]; i++)
        if (!get_record(reader, block, place->listed++, &record) ||
            !vec_push(reader->job, &reader->labels, record.label))
            return 0;
    return model_labels(reader->profile, reader->labels.items, reader->labels.count);
}

static void read_callees(struct reader *reader, const struct block *block, struct place *place)
{
    const number_vec *listed = &block->columns[FRAME_CALLEES];
    uint64_t count = block->columns[FRAME_CALLEE_COUNT].items[place->item];
    if (count > listed->count - place->listed || count > UINT32_MAX - reader->callees.count) {
        block_fail(reader->job, block, "a column is too short");
        return;
    }
    /* Frames that were lost get empty lists. */
    while (reader->first_callee.count <= reader->tables[BLOCK_FRAMES].count)
        if (!vec_push(reader->job, &reader->first_callee, (uint32_t)reader->callees.count))
            return;
    for (; count; count--, place->listed++)
        vec_push(reader->job, &reader->callees, (uint32_t)MIN(listed->items[place->listed], NO_ID));
    vec_push(reader->job, &reader->first_callee, (uint32_t)reader->callees.count);
}

static void read_kind(struct reader *reader, const struct block *block, const struct kind_record *record)
{
    prof_profile *profile = reader->profile;
    size_t index = reader->tables[BLOCK_KINDS].count;
    struct span name = model_text(profile, record->name);
    if (record->name == reader->lost[BLOCK_STRINGS])
        return;
    if (index > UINT16_MAX || model_find_kind(profile, name) ||
        (!record->columns[PROF_COUNT].present && !record->columns[PROF_TOTAL].present)) {
        block_fail(reader->job, block, "a kind comes twice or has no columns");
        return;
    }
    struct kind *kind = model_bare_kind(profile, name);
    if (!kind || !vec_extend(reader->job, &reader->kinds, index + 1))
        return;
    reader->kinds.items[index] = (struct read_kind){
        *record, kind, .timed = record->timed_samples && (profile->intake.holds & PROF_HOLDS_TIMES)};
    kind->period = record->period;
    kind->mixed_rates = record->mixed_rates;
    for (int role = PROF_COUNT; role <= PROF_TOTAL; role++) {
        const struct column_record *column = &record->columns[role];
        if (column->present)
            kind->columns[role] =
                (struct column){true, column->name, column->unit, column->scale, column->position};
    }
}

/* Returns the item's id in the model, if it is of a table that others refer to. */
static prof_id read_item(struct reader *reader, const struct block *block, struct place *place)
{
    prof_profile *profile = reader->profile;
    union record record;
    if (block->header.type == BLOCK_STRINGS)
        return read_string(reader, block, place);
    if (block->header.type == BLOCK_LABEL_SETS)
        return read_label_set(reader, block, place);
    if (!get_record(reader, block, place->item, &record))
        return 0;
    switch (block->header.type) {
    case BLOCK_HEADER:
        profile->header = record.header;
        return 0;
    case BLOCK_COMMENTS:
        model_comment(profile, model_text(profile, record.comment));
        return 0;
    case BLOCK_KINDS:
        read_kind(reader, block, &record.kind);
        return 0;
    case BLOCK_MAPPINGS:
        return model_mapping(profile, record.mapping);
    case BLOCK_FUNCTIONS:
        return model_function(profile, record.function);
    default:
        read_callees(reader, block, place);
        return model_frame(profile, record.frame);
    }
}

void pfz_read_table(struct reader *reader, const struct block *block)
{
    struct job *job = reader->job;
    id_vec *table = &reader->tables[block->header.type];
    if (!reader_check_first(reader, block, table->count))
        return;
    while (table->count < block->header.first && job_ok(job))
        vec_push(job, table, NO_ID);
    for (struct place place = {0}; place.item < block->header.count && job_ok(job); place.item++) {
        prof_id id = read_item(reader, block, &place);
        if (job_ok(job))
            vec_push(job, table, id);
    }
}

void pfz_read_points(struct reader *reader, const struct block *block)
{
    union record record;
    for (size_t i = 0; i < block->header.count && get_record(reader, block, i, &record); i++)
        model_add_point(reader->profile, record.point.track, record.point.source, record.point.point);
}

/* Without cpu or wall the choice can depend on other inputs, so it is left to those who see them all. */
static const char *kinds_wanted(const struct reader *reader)
{
    static const char *const preferred[] = {"cpu", "wall"};
    const struct intake *intake = &reader->profile->intake;
    if (intake->leaks || reader->options->as_kind)
        return NULL;
    for (size_t i = 0; intake->default_kind_only && i < COUNT_OF(preferred); i++) {
        const struct kind *kind = model_find_kind(reader->profile, span_of(preferred[i]));
        for (size_t k = 0; kind && k < reader->kinds.count; k++)
            if (reader->kinds.items[k].kind == kind && reader->kinds.items[k].record.rows)
                return preferred[i];
    }
    return intake->kinds;
}

void pfz_choose_kinds(struct reader *reader)
{
    prof_profile *profile = reader->profile;
    const char *wanted = kinds_wanted(reader);
    for (size_t i = 0; wanted && i < reader->kinds.count; i++) {
        struct read_kind *entry = &reader->kinds.items[i];
        if (!entry->kind || list_has(wanted, model_text(profile, entry->kind->name)))
            continue;
        if (entry->record.rows)
            model_note_skipped(profile, model_text(profile, entry->kind->name));
        model_remove_kind(profile, entry->kind);
        entry->kind = NULL;
    }
}

/* Steps through the blocks of a pfz file. They are unpacked side by side, and added in order. */
#include <inttypes.h>

#include "core/pipeline.h"
#include "formats/pfz/reader.h"

/* Where the walk through the file stands. */
struct walk {
    uint32_t sequence; /* of the next block */
    uint16_t type;     /* of the last block of a known type */
    bool ended;
};

bool reader_check_first(struct reader *reader, const struct block *block, uint64_t next)
{
    uint64_t first = block->header.first;
    return first == next || (reader->damaged && first > next && first / MAX_EXPANSION <= block->offset) ||
           block_fail(reader->job, block, "the items are numbered wrongly");
}

/* Steps over the job's failure, if that is damage and the user wants what is left. */
static void salvage(struct reader *reader)
{
    prof_profile *profile = reader->profile;
    if (!reader->options->salvage || !job_met_damage(reader->job))
        return;
    uint64_t offset = (uint64_t)reader->job->error.offset;
    job_recover(reader->job);
    if (reader->damaged)
        return;
    reader->damaged = true;
    reader->first_damage = offset;
    if (reader->tables_done)
        return;
    prof_id *lost = reader->lost;
    lost[BLOCK_MAPPINGS] = lost[BLOCK_LABEL_SETS] = 0;
    lost[BLOCK_STRINGS] = model_cstring(profile, LOST_NAME);
    lost[BLOCK_FUNCTIONS] = model_function(profile, (prof_function){.name = lost[BLOCK_STRINGS]});
    lost[BLOCK_FRAMES] = model_frame(profile, (prof_frame){.function = lost[BLOCK_FUNCTIONS]});
}

static void unpack(void *user, void *task, struct job *job)
{
    struct block *block = task;
    if (!block_unpack(job, block))
        return;
    if (block->header.type == BLOCK_ROWS)
        pfz_resolve_rows(user, block, job);
    else if (block->header.type == BLOCK_TIMES)
        pfz_resolve_times(block, job);
}

static void add(void *user, void *task, struct job *job)
{
    struct reader *reader = user;
    const struct block *block = task;
    job_join(reader->job, job);
    if (job_ok(reader->job) &&
        job_within(reader->job, PROF_LIMIT_UNPACKED, reader->unpacked += block->codec.spent))
        (block->header.type == BLOCK_ROWS     ? pfz_read_rows
         : block->header.type == BLOCK_TIMES  ? pfz_read_times
         : block->header.type == BLOCK_POINTS ? pfz_read_points
                                              : pfz_read_table)(reader, block);
    salvage(reader);
}

static void release(void *block)
{
    block_free(block);
}

static void meet_damage(struct reader *reader, uint64_t offset, const char *cause)
{
    pipeline_drain(reader->pipeline);
    job_fail_at(reader->job, PROF_ERR_CORRUPT, offset, "%s; `salvage` keeps the blocks that are sound",
                cause);
    salvage(reader);
}

/* Consumes bytes up to the next sound header, and that too. False at the end of the input. */
static bool next_header(struct reader *reader, struct block_head *header)
{
    prof_source *source = reader->source;
    for (bool searching = false; job_ok(reader->job); searching = true) {
        struct span window = source_peek(source, BLOCK_HEADER_SIZE);
        if (window.length < BLOCK_HEADER_SIZE)
            return false;
        if (block_get_header(window.text, header)) {
            source_consume(source, BLOCK_HEADER_SIZE);
            return true;
        }
        if (!searching)
            meet_damage(reader, source_offset(source), "a block's header is damaged");
        const char *mark = memchr(window.text + 1, BLOCK_MARK[0], window.length - 1);
        source_consume(source, mark ? (size_t)(mark - window.text) : window.length);
    }
    return false;
}

/* Whether a sound block is to be unpacked. */
static bool admit(struct reader *reader, struct walk *walk, const struct block_head *header, uint64_t offset)
{
    if (header->sequence < walk->sequence || (header->type < walk->type && header->type != BLOCK_END)) {
        meet_damage(reader, offset, "a block is out of order");
        return false;
    }
    if (header->sequence != walk->sequence)
        meet_damage(reader, offset, "a block is missing before this one");
    walk->sequence = header->sequence + 1;
    if (header->type >= FIRST_OPTIONAL_BLOCK)
        return false;
    if (header->type >= BLOCK_TYPES)
        return block_refuse_type(reader->job, header->type, offset);
    if (header->type >= BLOCK_ROWS && !reader->tables_done) {
        pipeline_drain(reader->pipeline);
        reader->tables_done = true;
        pfz_choose_kinds(reader);
    }
    walk->type = header->type;
    walk->ended = header->type == BLOCK_END;
    if (header->type < BLOCK_ROWS || walk->ended)
        return !walk->ended;
    if (header->type == BLOCK_POINTS)
        return reader->profile->intake.holds & PROF_HOLDS_TRACKS;
    if (header->kind >= reader->kinds.count) {
        meet_damage(reader, offset, "a block belongs to no kind");
        return false;
    }
    const struct read_kind *entry = &reader->kinds.items[header->kind];
    return entry->kind && (header->type == BLOCK_ROWS || entry->timed);
}

static void read_blocks(struct reader *reader, struct walk *walk)
{
    prof_source *source = reader->source;
    byte_vec payload = {0};
    for (struct block_head header; !walk->ended && next_header(reader, &header);) {
        uint64_t offset = source_offset(source) - BLOCK_HEADER_SIZE;
        payload.count = 0;
        if (!vec_reserve(reader->job, &payload, 1) || !source_read_into(source, &payload, header.length))
            break;
        if (block_checksum(payload.items, payload.count) != header.checksum) {
            meet_damage(reader, offset, "a block's checksum is wrong");
            continue;
        }
        struct block *block =
            admit(reader, walk, &header, offset) ? pipeline_take(reader->pipeline, BLOCK_MEMORY) : NULL;
        if (!block)
            continue;
        byte_vec spare = block->payload;
        block->payload = payload;
        payload = spare;
        block->header = header;
        block->offset = offset;
        block->version = reader->version;
        pipeline_submit(reader->pipeline);
    }
    vec_free(&payload);
    if (walk->ended && source_peek(source, 1).length)
        meet_damage(reader, source_offset(source),
                    "more follows the profile's end (to merge pfz files, name each as an input)");
    pipeline_drain(reader->pipeline);
}

static bool read_start(struct reader *reader)
{
    struct span head = source_peek(reader->source, PFZ_START_SIZE);
    if (head.length <= PFZ_MAGIC_SIZE)
        return job_fail_at(reader->job, PROF_ERR_TRUNCATED, head.length,
                           "the file is cut short before its first block");
    if (span_starts(head, PFZ_MAGIC))
        return (reader->version = pfz_take_version(reader->source));
    reader->version = (uint8_t)head.text[PFZ_MAGIC_SIZE];
    meet_damage(reader, 0, "the file does not start as pfz does; it may have been copied as text");
    source_consume(reader->source, PFZ_START_SIZE);
    return job_ok(reader->job);
}

static void report_kind(struct reader *reader, const struct read_kind *entry)
{
    const struct kind *kind = entry->kind;
    bool counts_differ = kind->columns[PROF_COUNT].sum != entry->record.columns[PROF_COUNT].sum;
    prof_column_role role = counts_differ || !kind->columns[PROF_TOTAL].present ? PROF_COUNT : PROF_TOTAL;
    const struct column *column = &kind->columns[role];
    struct span name = model_text(reader->profile, kind->name);
    char kept[DECIMAL_SIZE], all[DECIMAL_SIZE];
    text_decimal(kept, column->sum, column->scale);
    text_decimal(all, entry->record.columns[role].sum, column->scale);
    if (column->sum != entry->record.columns[role].sum)
        model_report_loss(reader->profile, "%.*s is incomplete: '%.*s' adds up to %s, not %s",
                          SPAN_ARGS(name), SPAN_ARGS(model_text(reader->profile, column->name)), kept, all);
    else if (entry->rows_read != entry->record.rows)
        model_report_loss(reader->profile, "%.*s is incomplete: it has %" PRIu64 " rows, not %" PRIu32,
                          SPAN_ARGS(name), entry->rows_read, entry->record.rows);
    if (entry->timed && kind->untimed)
        model_report_loss(reader->profile, "%.*s has lost the times of some samples, so it keeps none",
                          SPAN_ARGS(name));
}

static void finish(struct reader *reader, const struct walk *walk)
{
    struct job *job = reader->job;
    prof_profile *profile = reader->profile;
    uint64_t end = reader->source->fetched;
    if (!walk->ended && reader->options->strict && !reader->damaged)
        job_fail_at(job, PROF_ERR_TRUNCATED, end,
                    "the file is cut short; without `strict`, its whole blocks are read");
    bool rows_wanted = false;
    for (size_t i = 0; i < reader->kinds.count; i++)
        rows_wanted |= reader->kinds.items[i].kind && reader->kinds.items[i].record.rows;
    if ((rows_wanted || !profile->header.skipped) && !model_has_samples(profile) &&
        (!walk->ended || reader->damaged))
        job_fail_at(job, reader->damaged ? PROF_ERR_CORRUPT : PROF_ERR_TRUNCATED,
                    reader->damaged ? reader->first_damage : end,
                    "the file is %s, and has no whole block of the samples that are wanted",
                    reader->damaged ? "damaged" : "cut short");
    if (!job_ok(job))
        return;
    if (reader->damaged)
        model_report_loss(profile,
                          "damage was stepped over, first at byte %" PRIu64
                          "; what it hid is left out, or named " LOST_NAME,
                          reader->first_damage);
    if (!walk->ended)
        model_report_loss(profile,
                          "the file is cut short at byte %" PRIu64 "; only its whole blocks were read", end);
    for (size_t i = 0; i < reader->kinds.count; i++) {
        struct read_kind *entry = &reader->kinds.items[i];
        if (!entry->kind || pfz_finish_kind(reader, entry))
            continue;
        if (walk->ended && !reader->options->salvage)
            job_fail_at(job, PROF_ERR_CORRUPT, end,
                        "the samples of %.*s do not add up to its sums; `salvage` keeps them",
                        SPAN_ARGS(model_text(profile, entry->kind->name)));
        else
            report_kind(reader, entry);
    }
}

static void free_reader(struct reader *reader)
{
    for (size_t i = 0; i < TABLE_COUNT; i++)
        vec_free(&reader->tables[i]);
    for (size_t i = 0; i < reader->kinds.count; i++)
        vec_free(&reader->kinds.items[i].rows);
    vec_free(&reader->kinds);
    vec_free(&reader->first_callee);
    vec_free(&reader->callees);
    vec_free(&reader->labels);
    vec_free(&reader->frames);
    vec_free(&reader->runs);
}

prof_status pfz_read(prof_source *source, prof_profile *profile, const prof_options *options)
{
    static const struct pipeline_steps steps = {sizeof(struct block), unpack, add, release};
    struct job *job = &profile->job;
    struct reader reader = {.job = job, .profile = profile, .source = source, .options = options};
    struct walk walk = {0};
    reader.pipeline = pipeline_new(job, job->threads, &steps, &reader);
    for (enum block_type table = BLOCK_STRINGS; table <= BLOCK_LABEL_SETS; table++) {
        vec_extend(job, &reader.tables[table], table_start(table));
        reader.lost[table] = NO_ID;
    }
    if (job_ok(job) && read_start(&reader))
        read_blocks(&reader, &walk);
    pipeline_free(reader.pipeline);
    if (job_ok(job))
        finish(&reader, &walk);
    free_reader(&reader);
    return job_status(job);
}

/* What the parts of the pfz reader share. */
#ifndef FORMATS_PFZ_READER_H
#define FORMATS_PFZ_READER_H

#include "formats/pfz/pfz.h"
#include "formats/pfz/records.h"

/* What stands for a name, frame or function that was in a damaged block. */
#define LOST_NAME "[lost]"

struct read_row {
    uint32_t row;        /* in the model; NO_ID if it was lost */
    uint64_t untimed[2]; /* the part of its values that no timed sample has yet accounted for */
};

struct read_kind {
    struct kind_record record;
    struct kind *kind; /* NULL if it is lost or not wanted */
    bool timed;
    uint64_t next_row, rows_read, samples_read;
    VEC(struct read_row) rows; /* only if timed */
};

struct reader {
    struct job *job;
    prof_profile *profile;
    prof_source *source;
    const prof_options *options;
    struct pipeline *pipeline;
    uint8_t version;
    uint64_t unpacked;
    bool damaged; /* some damage was stepped over */
    uint64_t first_damage;
    bool tables_done; /* from here on workers look into the tables, so they are left alone */

    /* By an item's number, its id in the model, or NO_ID if it was lost. */
    id_vec tables[TABLE_COUNT];
    prof_id lost[TABLE_COUNT]; /* the stand-ins; NO_ID unless there was damage before the rows */
    id_vec first_callee; /* by frame number: where in `callees` its list starts; then the last one's end */
    id_vec callees;
    VEC(struct read_kind) kinds;

    VEC(prof_label) labels;
    id_vec frames, runs;
};

/* The model's id for an item; after damage, a stand-in for one that is missing. NO_ID if there is none. */
static inline uint32_t reader_find(const struct reader *reader, enum block_type table, uint64_t number)
{
    uint32_t id = number < reader->tables[table].count ? reader->tables[table].items[number] : NO_ID;
    return id == NO_ID ? reader->lost[table] : id;
}

/* Whether the block's first item is `next`, or a later one because those between were lost. */
bool reader_check_first(struct reader *reader, const struct block *block, uint64_t next);

void pfz_read_table(struct reader *reader, const struct block *block);
void pfz_read_points(struct reader *reader, const struct block *block);
/* Once the tables are read, drops the kinds that the intake does not want. */
void pfz_choose_kinds(struct reader *reader);

/* These two run on any thread. They check the columns, and replace the codes in them by frame ids or rows. */
void pfz_resolve_rows(const struct reader *reader, struct block *block, struct job *job);
void pfz_resolve_times(struct block *block, struct job *job);
void pfz_read_rows(struct reader *reader, const struct block *block);
void pfz_read_times(struct reader *reader, const struct block *block);
/* Completes the rows. Returns whether all that the file promises of the kind has arrived. */
bool pfz_finish_kind(struct reader *reader, struct read_kind *kind);

#endif

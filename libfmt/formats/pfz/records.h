/* The columns of each type of pfz block. For a table, they are the fields of a struct. */
#ifndef FORMATS_PFZ_RECORDS_H
#define FORMATS_PFZ_RECORDS_H

#include "formats/pfz/block.h"
#include "model/model.h"

struct kind_record {
    prof_id name;
    uint32_t mixed_rates, rows;
    int64_t period;
    uint64_t timed_samples;
    struct column_record {
        uint32_t present;
        prof_id name, unit;
        uint32_t scale, position;
        int64_t sum;
    } columns[2];
};

struct point_record {
    prof_id track, source;
    struct track_point point;
};

union record {
    struct header header;
    prof_id comment;
    struct kind_record kind;
    prof_mapping mapping;
    prof_function function;
    prof_frame frame;
    prof_label label;
    struct point_record point;
};

struct field {
    uint8_t offset, size; /* in the record; no size for a column that is no field */
    uint8_t form;
    bool listed; /* it has a list for each item, not one number */
    bool refers; /* it is the number of an item of `table` */
    uint8_t table;
    uint8_t since; /* files of earlier versions lack the column */
    int64_t least, most;
};

struct layout {
    const struct field *fields;
    size_t count;
};

/* By block_type. */
extern const struct layout pfz_layouts[BLOCK_TYPES];

enum { STRING_LENGTH };
enum { FRAME_CALLEE_COUNT = 8, FRAME_CALLEES };
enum { SET_SIZE = 5 };

/* The number of a table's first item: 1 where 0 stands for the empty one. */
static inline uint32_t table_start(enum block_type table)
{
    return table == BLOCK_STRINGS || table >= BLOCK_MAPPINGS;
}

int64_t field_get(const struct field *field, const void *record);
void field_set(const struct field *field, void *record, int64_t value);

#endif

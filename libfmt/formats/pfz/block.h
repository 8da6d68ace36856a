/* A pfz block: its header, and its columns both packed and unpacked. */
#ifndef FORMATS_PFZ_BLOCK_H
#define FORMATS_PFZ_BLOCK_H

#include "formats/pfz/columns.h"
#include "io/sink.h"
#include "io/source.h"

#define PFZ_MAGIC "\x89PFZ\r\n\x1A"
enum { PFZ_MAGIC_SIZE = sizeof PFZ_MAGIC - 1, PFZ_START_SIZE = PFZ_MAGIC_SIZE + 1, PFZ_VERSION = 2 };

#define BLOCK_MARK "\xB1pfz"
enum { BLOCK_HEADER_SIZE = 32, MAX_COLUMNS = 17 };
/* About what a full block takes while it is unpacked. */
enum { BLOCK_MEMORY = 12 << 20 };

/* In the order that a file has them, except that BLOCK_END is last. Those before BLOCK_ROWS are tables. */
enum block_type {
    BLOCK_STRINGS,
    BLOCK_HEADER,
    BLOCK_COMMENTS,
    BLOCK_KINDS,
    BLOCK_MAPPINGS,
    BLOCK_FUNCTIONS,
    BLOCK_FRAMES,
    BLOCK_LABEL_SETS,
    BLOCK_ROWS,
    BLOCK_TIMES,
    BLOCK_END,
    BLOCK_POINTS,
    BLOCK_TYPES,               /* of a profile */
    BLOCK_CHUNK = BLOCK_TYPES, /* an archive has only these, and the end */
    TABLE_COUNT = BLOCK_ROWS,
    FIRST_OPTIONAL_BLOCK = 0x8000
};

/* Rows and times both start with their values. */
enum { VALUE_RATE, VALUE_COUNT, VALUE_REST, VALUE_COLUMNS };
enum { ROW_LABELS = VALUE_COLUMNS, ROW_DROPPED, ROW_ADDED, ROW_TRUNCATED, ROW_CALLS, ROW_COLUMNS };
enum { TIME_TIME = VALUE_COLUMNS, TIME_BACK, TIME_ROW, TIME_LENGTH_RATE, TIME_LENGTH_REST, TIME_COLUMNS };

struct block_head {
    uint16_t type, kind;
    uint32_t sequence, first, count, length, checksum;
};

struct block {
    struct block_head header;
    uint64_t offset; /* of the header, in the file that is read */
    uint8_t version; /* of that file */
    number_vec columns[MAX_COLUMNS];
    byte_vec text; /* of strings */
    byte_vec payload;
    struct codec codec;
};

void pfz_write_start(prof_sink *sink);
/* Consumes the signature, which must be there, and the version. Returns that, or 0 if it is not known. */
uint8_t pfz_take_version(prof_source *source);

uint32_t block_checksum(const void *bytes, size_t length);
void block_put_header(const struct block_head *header, uint8_t out[BLOCK_HEADER_SIZE]);
/* Fills in the header's length and checksum. */
void block_write(prof_sink *sink, struct block_head header, struct span payload);
/* Fails the job, for a type of block that is not known and not optional. */
bool block_refuse_type(struct job *job, uint16_t type, uint64_t offset);
/* False if the mark or the header's own checksum is wrong. */
bool block_get_header(const void *bytes, struct block_head *header);

/* Makes the payload from the columns, which it overwrites. */
bool block_pack(struct job *job, struct block *block);
/* Makes the columns from the payload, and checks that those with a number for each item have as many. */
bool block_unpack(struct job *job, struct block *block);
/* For a block whose checksums hold, but whose contents make no sense. Returns false. */
bool block_fail(struct job *job, const struct block *block, const char *cause);
void block_free(struct block *block);

#endif

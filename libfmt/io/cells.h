/* The cells of tables in CSV and JSON Lines, for both samples and events. */
#ifndef IO_CELLS_H
#define IO_CELLS_H

#include "io/sink.h"

/* A wider table is refused: in CSV, every row pays for every column. */
enum { MOST_CSV_COLUMNS = 1000 };

/* The length of "2027-01-02T15:04:05.000000000Z". */
enum { CELL_TIME_LENGTH = 30 };
/* RFC 3339 in UTC, always to the nanosecond, so that such texts sort as the times do. Adds no NUL. */
void cell_time(char out[CELL_TIME_LENGTH], int64_t nanos_since_epoch);

/* Whether a spreadsheet would run a cell that starts with this text. */
bool csv_is_formula(struct span text);
/* Writes a frame's name for the inside of a quoted cell. As in collapsed stacks, its ';' become '|'. */
void csv_escape_frame(prof_sink *sink, struct span name);
/*
 * Writes a whole cell, in quotes if it needs them. A formula gets an apostrophe before it. Control characters
 * other than tabs and line ends become U+FFFD.
 */
void csv_put_text(prof_sink *sink, struct span text);

/* Collects what is written to `sink` in memory, for text that is formatted once and used in many rows. */
struct fragments {
    prof_sink sink;
    byte_vec bytes;
};

struct fragment {
    size_t start, length;
};

/* The struct may not move afterwards. Call fragments_close, whatever this returns. */
bool fragments_open(struct fragments *fragments, struct job *job);
void fragments_close(struct fragments *fragments);
/* Returns what was written since `start`, which was the value of bytes.count then. */
struct fragment fragments_cut(struct fragments *fragments, size_t start);

/* The text holds until more is written. */
static inline struct span fragment_text(const struct fragments *fragments, struct fragment fragment)
{
    return (struct span){span_of_bytes(&fragments->bytes).text + fragment.start, fragment.length};
}

#endif

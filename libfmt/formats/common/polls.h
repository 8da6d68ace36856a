/*
 * A server that caches its samples gives them to several polls: whole, or as views such as "on CPU". So a
 * poll is a repeat if another with the same time holds all of its samples.
 */
#ifndef FORMATS_COMMON_POLLS_H
#define FORMATS_COMMON_POLLS_H

#include "core/memory.h"

struct poll_row {
    uint64_t stack; /* any number that is the same for equal stacks */
    int64_t count;
};

struct poll {
    int64_t time;
    size_t first, rows;
    bool repeat;
};

struct polls {
    VEC(struct poll) list;
    VEC(struct poll_row) rows;
};

/* Makes a poll of the rows that were pushed since the last one. */
bool polls_add(struct job *job, struct polls *polls, int64_t time);
/* Of equal polls, the first is no repeat. */
bool polls_mark_repeats(struct job *job, struct polls *polls);
void polls_free(struct polls *polls);

#endif

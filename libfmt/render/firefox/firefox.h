/*
 * The Firefox Profiler's processed format, version 63. The profiler upgrades every earlier version as it
 * loads it. Its tables are objects with an array for each column, and its times are milliseconds from the
 * start.
 */
#ifndef RENDER_FIREFOX_FIREFOX_H
#define RENDER_FIREFOX_FIREFOX_H

#include "analysis/call_tree.h"
#include "core/numbering.h"
#include "io/json_write.h"
#include "model/idle.h"

/* A category's index is a prof_frame_type, or one of these. */
enum { CATEGORY_IDLE = PROF_FRAME_WAKER + 1, CATEGORY_PAUSE, CATEGORY_EVENT, CATEGORIES };

/* Which of a thread's tables a sample goes into. */
enum table { SAMPLES, ALLOCATIONS, MARKERS, TABLES };

struct entry {
    int64_t time, length, value;
    uint32_t thread;
    uint32_t stack; /* in the stack table */
    const struct kind *kind;
};

/* Each input of a merge is a process. A process also has a thread of its own, for its pauses and gauges. */
struct thread {
    prof_id source, name, id_text; /* strings */
    uint32_t is_process;
    int64_t id;
    double busy;                         /* its weight, less what is idle */
    size_t first[TABLES], count[TABLES]; /* of its entries */
};

struct firefox {
    struct job *job;
    struct json_writer json;
    const prof_profile *profile;
    struct weight weight;
    int64_t start, end, interval; /* nanoseconds */

    struct call_tree tree; /* its nodes, less the root, start the stack table */
    struct functions functions;
    struct idleness idleness;
    struct numbering idle_leaves; /* stack numbers: the rest of that table has their leaves again, as idle */
    struct numbering texts;       /* strings of the profile, which start the profiler's own */

    TABLE(struct thread) threads;
    VEC(struct entry) entries[TABLES]; /* by thread, then by time */
};

/* Fills all that comes after `weight`. */
bool firefox_gather(struct firefox *firefox, const prof_options *options);
void firefox_free(struct firefox *firefox);

/* Call this after the others, which choose the strings. */
void firefox_write_tables(struct firefox *firefox);
void firefox_write_threads(struct firefox *firefox);
void firefox_write_pauses(struct firefox *firefox, prof_id source);
void firefox_write_counters(struct firefox *firefox);
void firefox_write_process_id(struct firefox *firefox, prof_id source);

/* Writes a column. `value` is a statement that writes item `i`. */
#define WRITE_COLUMN(json, key, count, value)                                                                \
    do {                                                                                                     \
        json_open_array(json, key);                                                                          \
        for (size_t i = 0; i < (count); i++)                                                                 \
            (value);                                                                                         \
        json_close_array(json);                                                                              \
    } while (0)

static inline void write_constant_column(struct json_writer *json, const char *key, size_t count,
                                         const char *literal)
{
    struct span text = span_of(literal);
    WRITE_COLUMN(json, key, count, json_put_literal(json, NULL, text));
}

static inline void firefox_write_time(struct firefox *firefox, const char *key, int64_t time)
{
    json_put_decimal(&firefox->json, key, saturating_add(time, -MAX(firefox->start, -INT64_MAX)), 6);
}

/* The index of one of the profile's strings among the profiler's. */
static inline void firefox_write_string_index(struct firefox *firefox, prof_id string)
{
    json_put_integer(&firefox->json, NULL, (int64_t)number_of(firefox->job, &firefox->texts, string) - 1);
}

#endif

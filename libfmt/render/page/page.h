/*
 * The data in a flame graph's page, which web/data.js reads. It has three parts:
 *
 *   header   one line of JSON; see header.c, and the type Header in web/data.js
 *   tree     see tree.c
 *   kinds    one after another; see samples.c
 *
 * After the header, numbers are varints, values are zigzagged, and a block is its length and its bytes.
 */
#ifndef RENDER_PAGE_PAGE_H
#define RENDER_PAGE_PAGE_H

#include "analysis/call_tree.h"
#include "analysis/report.h"
#include "io/json_write.h"

#define NANOS_PER_MILLI INT64_C(1000000)

/* Time is cut into slices of equal length. A page without a timeline has none. */
struct timeline {
    int64_t start, slice_length;
    uint32_t slices;
};

/* A profile whose sensitive labels have numbers for values; see discretion.c. */
struct discreet_profile {
    prof_profile view; /* shares all but the labels and the strings with the original */
    id_vec numbered_keys;
    VEC(prof_label) labels;
    VEC(struct span) strings;
    struct arena names;
};

struct page {
    struct job *job;
    prof_sink *data; /* packs what it gets, and writes it into the page */
    const prof_profile *profile;
    const prof_options *options;
    prof_options for_analysis; /* the page turns stacks over itself, so here `reverse` says how they lie */
    struct timeline timeline;
    const id_vec *numbered_keys;
    struct call_tree tree;
    struct report report;    /* on the kind that the page opens with */
    size_t judged_functions; /* those that the report knows; the tree adds one after them */
};

static inline void page_number(struct page *page, uint64_t number)
{
    uint8_t *out = sink_reserve(page->data, VARINT_SIZE);
    if (out)
        sink_commit(page->data, put_varint(out, number));
}

/* Writes the block, and frees it. */
static inline void page_block(struct page *page, byte_vec *block)
{
    page_number(page, block->count);
    sink_text(page->data, span_of_bytes(block));
    vec_free(block);
}

static inline bool page_is_timed(const struct page *page, const struct kind *kind)
{
    return page->timeline.slices && kind->times.count;
}

/* Call discreet_profile_free afterwards, whatever this returns. */
bool discreet_profile_make(struct discreet_profile *discreet, struct job *job, const prof_profile *profile,
                           const prof_options *options);
void discreet_profile_free(struct discreet_profile *discreet);

struct timeline timeline_plan(const prof_profile *profile);
/* An event can begin before its recording does; it then counts towards the first slice. */
uint32_t timeline_slice(const struct timeline *timeline, int64_t time);
/* Milliseconds from the timeline's start. */
double timeline_millis(const struct timeline *timeline, int64_t time);

void page_write_data(prof_sink *data, const prof_profile *profile, const prof_options *options);
void page_write_header(struct page *page);
/* Parts of the header. `names` has the function of each of the page's names but the first, which is empty. */
void page_write_findings(struct json_writer *json, const struct page *page);
void page_write_run_noise(struct json_writer *json, const struct page *page, const id_vec *names);
void page_write_tree(struct page *page);
void page_write_samples(struct page *page, const struct kind *kind);

#endif

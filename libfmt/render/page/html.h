/*
 * The data in a flame graph's page, which page/data.js reads. Numbers are varints, values are zigzagged, a
 * text or a block is its length and its bytes, and a list is its length and its items.
 *
 *   header   texts: title, highlight, producer; numbers: flags, label roots, start and duration in ms,
 * inputs, slice length in ms, slices, first kind, first role; list of notes names    list of texts; list of
 * frames: name, type groups   list, by label set: pool and source as texts, whether it is a comparison's base
 *   tree     stacks, nodes; block, by stack: nodes to go up from the previous leaf, nodes added;
 *            block of the nodes' frames, in preorder; block, by stack: whether it is idle
 *   kinds    list: see data_samples.c
 */
#ifndef RENDER_PAGE_HTML_H
#define RENDER_PAGE_HTML_H

#include "io/sink.h"
#include "model/model.h"

struct page {
    struct job *job;
    prof_sink *data; /* packs what it gets, and writes it into the page */
    const prof_profile *profile;
    size_t label_roots; /* frames that labels put at the root of every stack */

    /* Times are rounded down to slices. Without a timeline there are none. */
    int64_t start, slice_length;
    uint32_t slices;

    uint32_t *stack_numbers; /* by the profile's stack: its place in the tree */
    uint32_t stacks;
};

static inline void page_number(struct page *page, uint64_t number)
{
    uint8_t *out = sink_reserve(page->data, VARINT_SIZE);
    if (out)
        sink_commit(page->data, put_varint(out, number));
}

static inline void page_text(struct page *page, struct span text)
{
    page_number(page, text.length);
    sink_text(page->data, text);
}

/* After the profile's frames, the page has these two. */
enum { FRAME_TRUNCATED, FRAME_NO_STACK, ADDED_FRAMES };

void html_write_data(prof_sink *data, const prof_profile *profile, const prof_options *options);
/* Also numbers the stacks. */
void html_write_tree(struct page *page);
void html_write_samples(struct page *page, const struct kind *kind);

/* A copy with the stacks turned back, but for their first `kept` frames. NULL on failure. */
prof_profile *html_unreverse(struct job *job, const prof_profile *profile, size_t kept);

#endif

/*
 * The call tree of all kinds:
 *
 *   stacks, nodes
 *   block, by stack: how many nodes to go up from the previous leaf, and how many to add
 *   block, by node in preorder: its frame, as frame_code gives it
 */
#include "render/page/page.h"

/* A node's frame is nearly always one that lately followed its parent's, and then takes a few bits. */
enum { RECENT_CALLEES = 8 };

/* Its place among the recent callees, or their number plus the frame. Moves it to their front. */
ALWAYS_INLINE uint32_t frame_code(prof_id recent[RECENT_CALLEES], prof_id frame)
{
    prof_id moved = frame;
    for (uint32_t place = 0; place < RECENT_CALLEES; place++) {
        prof_id found = recent[place];
        recent[place] = moved;
        if (found == frame)
            return place;
        moved = found;
    }
    return RECENT_CALLEES + frame;
}

void page_write_tree(struct page *page)
{
    struct job *job = page->job;
    const struct call_tree *tree = &page->tree;
    const struct call_node *nodes = tree->nodes.items;
    prof_id(*recent)[RECENT_CALLEES] = mem_new(job, tree->frames + ADDED_FRAMES, sizeof *recent);
    byte_vec shapes = {0}, codes = {0};
    id_vec path = {0};
    vec_extend(job, &path, 1);
    for (uint32_t stack = 0, node = 1; stack < tree->leaves.count && job_ok(job); stack++) {
        size_t depth = path.count, added = tree->leaves.items[stack] + 1 - node;
        while (nodes[path.items[path.count - 1]].end <= node)
            path.count--;
        if (!bytes_add_varint(job, &shapes, depth - path.count) || !bytes_add_varint(job, &shapes, added) ||
            !vec_reserve(job, &codes, added * VARINT_SIZE) || !vec_reserve(job, &path, added))
            break;
        uint8_t *out = codes.items + codes.count;
        for (prof_id caller = nodes[path.items[path.count - 1]].frame; added--;
             caller = nodes[node++].frame) {
            out = put_varint(out, frame_code(recent[caller], nodes[node].frame));
            path.items[path.count++] = node;
        }
        codes.count = (size_t)(out - codes.items);
    }
    page_number(page, tree->leaves.count);
    page_number(page, tree->nodes.count);
    page_block(page, &shapes);
    page_block(page, &codes);
    vec_free(&path);
    mem_free(recent);
}

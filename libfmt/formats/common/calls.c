#include "formats/common/calls.h"

/* How far an exit looks for its call. Without a bound, stray exits would take quadratic time. */
enum { LONGEST_UNWIND = 256 };

/* Edges and nodes share their indexes. */
static uint32_t find_node(struct calls *calls, struct call call, prof_id frame)
{
    uint32_t node = table_intern(&calls->tree.profile->job, &calls->edges, &call, sizeof call);
    if (node != calls->tree.nodes.count)
        return node < calls->tree.nodes.count ? node : NO_ID;
    return tree_add(&calls->tree, (struct tree_node){.parent = call.parent, .frame = frame});
}

struct call_thread calls_new_thread(struct calls *calls)
{
    uint32_t root = find_node(calls, (struct call){NO_ID, (uint32_t)calls->edges.count}, 0);
    return (struct call_thread){root, root};
}

void calls_charge(struct calls *calls, const struct call_thread *thread, size_t slot, int64_t elapsed)
{
    int64_t *value = &calls->tree.nodes.items[thread->top].values[slot];
    if (__builtin_add_overflow(*value, elapsed, value))
        job_fail(&calls->tree.profile->job, PROF_ERR_OVERFLOW, "a call's time does not fit in 64 bits");
}

void calls_enter(struct calls *calls, struct call_thread *thread, uint32_t key, prof_id frame)
{
    uint32_t node = find_node(calls, (struct call){thread->top, key}, frame);
    thread->top = node == NO_ID ? thread->top : node;
}

static void put_around(struct calls *calls, struct call_thread *thread, prof_id frame)
{
    struct call_thread outer = calls_new_thread(calls);
    if (outer.root == NO_ID)
        return;
    struct tree_node *old_root = &calls->tree.nodes.items[thread->root];
    old_root->parent = outer.root;
    old_root->frame = frame;
    *thread = outer;
}

enum call_exit calls_exit(struct calls *calls, struct call_thread *thread, uint32_t key, prof_id frame)
{
    if (thread->top == thread->root) {
        put_around(calls, thread, frame);
        return EXIT_UNENTERED;
    }
    uint32_t node = thread->top;
    for (size_t depth = 0; node != thread->root && depth < LONGEST_UNWIND; depth++) {
        struct call call = calls->edges.items[node];
        if (call.key == key) {
            thread->top = call.parent;
            return depth ? EXIT_UNWOUND : EXIT_MATCHED;
        }
        node = call.parent;
    }
    return EXIT_IGNORED;
}

void calls_free(struct calls *calls)
{
    tree_free(&calls->tree);
    table_free(&calls->edges);
}

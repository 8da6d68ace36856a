/*
 * Replays enter and exit events into a call tree of self values, so memory follows distinct stacks. Start
 * with {.tree.profile = profile}. At the end, label each thread's root, and go on with tree_resolve.
 */
#ifndef FORMATS_COMMON_CALLS_H
#define FORMATS_COMMON_CALLS_H

#include "formats/common/tree.h"

struct call {
    uint32_t parent;
    uint32_t key; /* the format's own number for a function; several may share a frame */
};

struct calls {
    struct tree tree;
    TABLE(struct call) edges; /* by node */
};

struct call_thread {
    uint32_t root; /* a node without a frame; its values are the time during which no call was open */
    uint32_t top;  /* the call that is open, or `root` */
};

/* Check the job before using the thread. */
struct call_thread calls_new_thread(struct calls *calls);
/* Charges what has passed on one clock since the thread's last event, which is not negative. */
void calls_charge(struct calls *calls, const struct call_thread *thread, size_t slot, int64_t elapsed);
void calls_enter(struct calls *calls, struct call_thread *thread, uint32_t key, prof_id frame);

enum call_exit {
    EXIT_MATCHED,
    EXIT_UNENTERED, /* no call was open: this one began before the first event, and is put around them all */
    EXIT_UNWOUND,   /* calls that it had made were still open, and end with it */
    EXIT_IGNORED    /* other calls are open, but not this one */
};

enum call_exit calls_exit(struct calls *calls, struct call_thread *thread, uint32_t key, prof_id frame);
void calls_free(struct calls *calls);

#endif

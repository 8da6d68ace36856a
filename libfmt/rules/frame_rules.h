/* What frames say about a stack: whether its thread is idle, and whose code it runs. */
#ifndef RULES_FRAME_RULES_H
#define RULES_FRAME_RULES_H

#include "core/pattern.h"

struct idle_rule {
    const char *frame;   /* a stack with such a frame is idle, */
    const char *waiting; /* provided that it also has this one, nearer the leaf, */
    const char *unless;  /* and no such frame */
};

/* What a function is. One that is neither library nor runtime is the user's own. */
enum role {
    ROLE_LIBRARY = 1,
    ROLE_RUNTIME = 2,
    ROLE_LOCKING = 4,      /* a thread in it waits for a lock that another holds */
    ROLE_COMPILING = 8,    /* the JIT compiler */
    ROLE_THROWING = 16,    /* it builds an exception */
    ROLE_INTERRUPTING = 32 /* it happens to a thread, which did not call it: a page fault, a signal */
};

struct library_rule {
    const char *frame, *file; /* a function that matches either has the role, */
    const char *beside;       /* provided that some frame of the profile matches this */
    const char *role_name;
    enum role role;
};

struct loader;
void load_idle_rule(struct loader *loader, uint64_t line);
void load_library_rule(struct loader *loader, uint64_t line);

/* Rules are written with dots between packages. Returns the name with each '/' so replaced, in `buffer`. */
struct span name_as_in_rules(struct job *job, struct span name, byte_vec *buffer);

#endif

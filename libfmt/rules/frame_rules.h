/* What frames say about a stack. */
#ifndef RULES_FRAME_RULES_H
#define RULES_FRAME_RULES_H

#include "core/pattern.h"

struct idle_rule {
    const char *frame;   /* a stack with such a frame is idle, */
    const char *waiting; /* provided that it also has this one, nearer the leaf, */
    const char *unless;  /* and no such frame */
};

struct loader;
void load_idle_rule(struct loader *loader, uint64_t line);

#endif

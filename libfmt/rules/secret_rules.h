/* Which of a recording's events and fields are secrets. */
#ifndef RULES_SECRET_RULES_H
#define RULES_SECRET_RULES_H

#include "core/text.h"

struct secret_rule {
    const char *event;  /* a glob */
    const char *fields; /* a list; NULL if the whole event is secret */
};

struct loader;
void load_secret_rule(struct loader *loader, uint64_t line);

#endif

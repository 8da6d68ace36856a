/* The files behind the inputs that a user names. */
#ifndef OPS_INPUTS_H
#define OPS_INPUTS_H

#include "core/text.h"

struct listed_input {
    prof_input input;
    const char *source; /* the value of its `source` label */
    uint64_t size;      /* 0 if unknown */
};

struct input_list {
    VEC(struct listed_input) files;
    struct arena names;
};

/* Call inputs_free afterwards, whatever this returns. */
bool inputs_list(struct job *job, const prof_input *inputs, size_t count, const prof_options *options,
                 struct input_list *list);
void inputs_free(struct input_list *list);

#endif

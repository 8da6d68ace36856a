/*
 * What counts as one function, for the report, the rankings, the gate and the page alike. Frames that read
 * the same are one function, unless they are in different files: those are told apart as "render
 * (Header.js)".
 */
#ifndef ANALYSIS_FUNCTIONS_H
#define ANALYSIS_FUNCTIONS_H

#include "model/model.h"

struct function {
    struct span name;    /* unique, and followed by a NUL */
    size_t plain_length; /* of the name without the file that was added to it */
    prof_id file;        /* a string of the profile, or 0 */
};

struct functions {
    const prof_profile *profile;
    TABLE(struct function) list; /* function 0 has the empty name */
    prof_id *of_frame;
    prof_id no_stack; /* stands for the leaf of an empty stack */
    struct arena text;
};

/* `by_signature` keeps overloads apart. Call functions_free afterwards, whatever this returns. */
bool functions_identify(struct functions *functions, struct job *job, const prof_profile *profile,
                        bool by_signature);
void functions_free(struct functions *functions);

/* The function with this name, which is added if there is none. 0 on failure. */
prof_id functions_add(struct functions *functions, struct job *job, struct span name);
/* NO_ID if there is none. */
prof_id functions_find(const struct functions *functions, const struct job *job, struct span name);

static inline struct span function_name(const struct functions *functions, prof_id function)
{
    return functions->list.items[function].name;
}

/* The name that the profile has for it, which is what users' patterns match. */
static inline struct span function_plain_name(const struct functions *functions, prof_id function)
{
    return (struct span){function_name(functions, function).text,
                         functions->list.items[function].plain_length};
}

static inline prof_id function_at_leaf(const struct functions *functions, prof_id stack)
{
    size_t length;
    const prof_id *run = stack_run(&functions->profile->stacks, stack, &length);
    return length ? functions->of_frame[run[length - 1]] : functions->no_stack;
}

#endif

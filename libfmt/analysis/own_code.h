/* Which functions are the user's own, by the option `app` or else the `library` rules. */
#ifndef ANALYSIS_OWN_CODE_H
#define ANALYSIS_OWN_CODE_H

#include "analysis/functions.h"

/* Beside the roles that rules give: the leaf that stands for an allocated or locked class. */
enum { ROLE_CLASS = 128 };

struct own_code {
    uint8_t *roles; /* by function */
    struct stack_roles {
        /* Its innermost function of the user's own, else of a library, else of the runtime; 0 if it has none.
         */
        prof_id site;
        uint8_t roles; /* of all its functions */
    } * by_stack;
};

/* Call own_code_free afterwards, whatever this returns. */
bool own_code_find(struct own_code *own, struct job *job, const struct functions *functions,
                   const prof_options *options);
void own_code_free(struct own_code *own);

static inline bool function_is_own(const struct own_code *own, prof_id function)
{
    return !(own->roles[function] & (ROLE_LIBRARY | ROLE_RUNTIME));
}

/* How well a function tells the user where something happened. */
static inline int worth_as_site(const struct own_code *own, prof_id function)
{
    unsigned roles = own->roles[function];
    return !function || roles & ROLE_CLASS ? 0 : roles & ROLE_RUNTIME ? 1 : roles & ROLE_LIBRARY ? 2 : 3;
}

#endif

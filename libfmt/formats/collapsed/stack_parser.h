/* Turns "root;...;leaf" into a stack, working only on what differs from the text before. */
#ifndef FORMATS_COLLAPSED_STACK_PARSER_H
#define FORMATS_COLLAPSED_STACK_PARSER_H

#include "formats/collapsed/collapsed.h"

/* The text between two semicolons, as it stands in the file. */
struct token {
    struct span text;
    prof_id frame;
    uint32_t next : 31; /* the token that followed it last time */
    uint32_t may_go_on : 1;
};

/* Starts out zeroed, but for `profile`. */
struct stack_parser {
    prof_profile *profile;
    TABLE(struct token) tokens;
    struct arena token_text;

    /* The last stack */
    byte_vec text;
    id_vec frames;
    VEC(struct step {
        size_t end;
        uint32_t token;
    }) steps;       /* by frame */
    size_t settled; /* how much of the text is split alike whatever follows */
    id_vec runs;    /* the stacks of its first 16, 32, ... frames */
};

/* Fails through the profile's job. */
prof_id stack_parser_parse(struct stack_parser *parser, struct span text);
void stack_parser_free(struct stack_parser *parser);

#endif

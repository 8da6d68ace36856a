/* JSON as tokens, a piece of the input at a time. yajl works ahead on a thread of its own, if there is one.
 */
#ifndef IO_JSON_TOKENS_H
#define IO_JSON_TOKENS_H

#include "io/json.h"

struct json_token {
    enum json_type type;
    uint32_t text, length; /* in the piece's input; past that, in its unescaped texts */
    uint32_t end;          /* in the piece's input */
};

struct json_piece {
    uint64_t offset;
    byte_vec input, texts;
    VEC(struct json_token) tokens;
    bool last;
};

static inline struct span json_token_text(const struct json_piece *piece, const struct json_token *token)
{
    const uint8_t *text = token->text <= piece->input.count
                              ? piece->input.items + token->text
                              : piece->texts.items + (token->text - piece->input.count - 1);
    return (struct span){(const char *)text, token->length};
}

struct json_lexer;

/* NULL on failure. */
struct json_lexer *json_lexer_new(prof_source *source);
void json_lexer_free(struct json_lexer *lexer);
/* The next piece with tokens, which holds until the next call. NULL at the end, or after failing the job. */
const struct json_piece *json_lexer_next(struct json_lexer *lexer);

#endif

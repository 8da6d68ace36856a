#include "formats/collapsed/stack_parser.h"

enum { SUFFIX_LENGTH = sizeof "_[j]" - 1 };

static prof_id frame_named(prof_profile *profile, struct span name)
{
    const char *letter = NULL;
    if (name.length > SUFFIX_LENGTH && span_ends(name, "]") &&
        span_starts(span_from(name, name.length - SUFFIX_LENGTH), "_[") && name.text[name.length - 2])
        letter = memchr(collapsed_type_letters, name.text[name.length - 2], sizeof collapsed_type_letters);
    name.length -= letter ? SUFFIX_LENGTH : 0;
    return model_named_frame(
        profile, name, letter ? (prof_frame_type)(letter - collapsed_type_letters) : PROF_FRAME_UNKNOWN);
}

struct token_key {
    const struct token *tokens;
    struct span text;
};

ALWAYS_INLINE bool token_equal(const void *argument, uint32_t id)
{
    const struct token_key *key = argument;
    return span_equal(key->tokens[id].text, key->text);
}

static prof_id frame_of(struct stack_parser *parser, struct span text)
{
    struct job *job = &parser->profile->job;
    uint32_t hash = hash_bytes(text.text, text.length, job->seed);
    uint32_t id =
        index_find(&parser->tokens.index, hash, token_equal, &(struct token_key){parser->tokens.items, text});
    if (id != NO_ID)
        return parser->tokens.items[id].frame;
    struct token token = {text, frame_named(parser->profile, text)};
    if (memchr(text.text, '\r', text.length))
        job_fail(job, PROF_ERR_CORRUPT, "a carriage return inside a line; lines must end with LF or CRLF");
    if (job_ok(job) && (token.text.text = arena_copy(job, &parser->token_text, text.text, text.length)) &&
        vec_push(job, &parser->tokens, token))
        index_add(job, &parser->tokens.index, hash, parser->tokens.count - 1);
    return token.frame;
}

static size_t common_prefix(struct span a, struct span b)
{
    size_t at = 0, length = MIN(a.length, b.length);
    for (size_t step = 256; step; step /= 4)
        while (at + step <= length && memcmp(a.text + at, b.text + at, step) == 0)
            at += step;
    return at;
}

/* Cuts the last stack back to the frames that `text` starts with too, and returns where the next starts. */
static size_t keep_shared_frames(struct stack_parser *parser, struct span text)
{
    size_t shared = common_prefix(span_of_bytes(&parser->text), text);
    size_t depth = parser->ends.count;
    while (depth && parser->ends.items[depth - 1] >= shared)
        depth--;
    parser->frames.count = parser->ends.count = depth;
    parser->runs.count = MIN(parser->runs.count, depth / RUN_LENGTH);
    parser->text.count = shared;
    bytes_add(&parser->profile->job, &parser->text, span_from(text, shared));
    return depth ? parser->ends.items[depth - 1] + 1 : 0;
}

prof_id stack_parser_parse(struct stack_parser *parser, struct span text)
{
    struct job *job = &parser->profile->job;
    if (!text.length)
        return STACK_EMPTY;
    prof_id stack = STACK_EMPTY;
    size_t at = keep_shared_frames(parser, text);
    while (at <= text.length && job_ok(job)) {
        const char *semicolon = memchr(text.text + at, ';', text.length - at);
        size_t end = semicolon ? (size_t)(semicolon - text.text) : text.length;
        prof_id frame = frame_of(parser, (struct span){text.text + at, end - at});
        if (!job_ok(job) || !vec_push(job, &parser->frames, frame) || !vec_push(job, &parser->ends, end))
            break;
        at = end + 1;
        size_t done = parser->runs.count * RUN_LENGTH, length = parser->frames.count - done;
        if (length < RUN_LENGTH && semicolon)
            continue;
        stack = stacks_add_run(job, &parser->profile->stacks,
                               done ? parser->runs.items[parser->runs.count - 1] : STACK_EMPTY,
                               parser->frames.items + done, length);
        if (length == RUN_LENGTH)
            vec_push(job, &parser->runs, stack);
    }
    return stack;
}

void stack_parser_free(struct stack_parser *parser)
{
    table_free(&parser->tokens);
    arena_free(&parser->token_text);
    vec_free(&parser->text);
    vec_free(&parser->frames);
    vec_free(&parser->ends);
    vec_free(&parser->runs);
}

#include "formats/collapsed/stack_parser.h"

#include "formats/common/java.h"

/* py-spy's "fib (w.py:2)". Its stable name lacks the line, which the frame then keeps. */
static void keep_line(prof_profile *profile, struct span name, prof_function *function, prof_frame *frame)
{
    if (!profile->intake.stable_names || !span_ends(name, ")"))
        return;
    struct span place = span_after_last((struct span){name.text, name.length - 1}, '(');
    struct span digits = span_after_last(place, ':');
    int64_t line;
    if (place.text > name.text + 2 && place.text[-2] == ' ' && digits.length + 1 < place.length &&
        span_to_count(digits, &line)) {
        function->file = model_string(profile, span_to(place, digits.text - 1));
        frame->line = line;
    }
}

static prof_id frame_named(prof_profile *profile, struct span name)
{
    const char *letter = NULL;
    if (name.length > SUFFIX_LENGTH && span_ends(name, "]") &&
        span_starts(span_from(name, name.length - SUFFIX_LENGTH), "_[") && name.text[name.length - 2])
        letter = memchr(collapsed_type_letters, name.text[name.length - 2], sizeof collapsed_type_letters);
    name.length -= letter ? SUFFIX_LENGTH : 0;
    prof_frame frame = {.type = letter ? (uint16_t)(letter - collapsed_type_letters) : PROF_FRAME_UNKNOWN};
    prof_function function = {.name = model_string(profile, name), .flags = java_flags(name, frame.type)};
    keep_line(profile, name, &function, &frame);
    frame.function = model_function(profile, function);
    return model_frame(profile, frame);
}

/* NO_ID on failure. */
static uint32_t find_token(struct stack_parser *parser, struct span text)
{
    struct job *job = &parser->profile->job;
    uint32_t hash = hash_bytes(text.text, text.length, job->seed);
    uint32_t id = table_find_text(&parser->tokens, text, hash);
    if (id != NO_ID)
        return id;
    struct token token = {text, NO_ID, 0, collapsed_may_go_on(text)};
    if (memchr(text.text, '\r', text.length))
        job_fail(job, PROF_ERR_CORRUPT, "a carriage return inside a line; lines must end with LF or CRLF");
    return job_ok(job) ? table_add_text(job, &parser->tokens, &token, hash, &parser->token_text) : NO_ID;
}

/* The token at the start of `rest`, which is the text from `at` on. NO_ID on failure. */
static uint32_t scan_token(struct stack_parser *parser, struct span rest, size_t at)
{
    const char *semicolon = memchr(rest.text, ';', rest.length);
    size_t length = semicolon ? (size_t)(semicolon - rest.text) : rest.length;
    uint32_t id = find_token(parser, (struct span){rest.text, length});
    if (id != NO_ID && semicolon && parser->tokens.items[id].may_go_on) {
        parser->settled = MIN(parser->settled, at);
        struct span name = {rest.text, collapsed_name_length(rest, length)};
        if ((id = find_token(parser, name)) != NO_ID)
            parser->tokens.items[id].may_go_on = true;
    }
    if (id != NO_ID && parser->tokens.items[id].frame == NO_ID)
        parser->tokens.items[id].frame = frame_named(parser->profile, parser->tokens.items[id].text);
    return id;
}

/* A function mostly calls what it called last time, and checking that takes no search and no hash. */
ALWAYS_INLINE uint32_t next_token(struct stack_parser *parser, uint32_t caller, struct span text, size_t at)
{
    struct span rest = span_from(text, at);
    if (caller == NO_ID)
        return scan_token(parser, rest, at);
    uint32_t id = parser->tokens.items[caller].next;
    const struct token *guess = &parser->tokens.items[id];
    if (guess->text.length < rest.length && rest.text[guess->text.length] == ';' && !guess->may_go_on &&
        memcmp(rest.text, guess->text.text, guess->text.length) == 0)
        return id;
    id = scan_token(parser, rest, at);
    parser->tokens.items[caller].next = id == NO_ID ? 0 : id;
    return id;
}

static size_t common_prefix(struct span a, struct span b)
{
    size_t at = 0, length = MIN(a.length, b.length);
    for (size_t step = 1024; step >= 16; step /= 8)
        while (at + step <= length && memcmp(a.text + at, b.text + at, step) == 0)
            at += step;
    return at;
}

/* Cuts the last stack back to frames that `text` starts with too. */
static void keep_shared_frames(struct stack_parser *parser, struct span text)
{
    size_t limit = MIN(parser->settled, text.length - 1);
    size_t shared = common_prefix((struct span){span_of_bytes(&parser->text).text, limit}, text);
    size_t depth = parser->steps.count;
    while (depth && parser->steps.items[depth - 1].end >= shared)
        depth--;
    parser->frames.count = parser->steps.count = depth;
    parser->runs.count = MIN(parser->runs.count, depth / RUN_LENGTH);
    parser->text.count = shared;
    bytes_add(&parser->profile->job, &parser->text, span_from(text, shared));
    parser->settled = parser->text.count;
}

prof_id stack_parser_parse(struct stack_parser *parser, struct span text)
{
    struct job *job = &parser->profile->job;
    if (!text.length)
        return STACK_EMPTY;
    keep_shared_frames(parser, text);
    prof_id stack = STACK_EMPTY;
    struct step step =
        parser->steps.count ? parser->steps.items[parser->steps.count - 1] : (struct step){SIZE_MAX, NO_ID};
    /* heaptrack closes each stack with a semicolon, which starts no frame. */
    while (step.end + 1 < text.length && job_ok(job)) {
        step.token = next_token(parser, step.token, text, step.end + 1);
        if (step.token == NO_ID)
            break;
        const struct token *token = &parser->tokens.items[step.token];
        step.end += 1 + token->text.length;
        if (!vec_push(job, &parser->frames, token->frame) || !vec_push(job, &parser->steps, step))
            break;
        size_t done = parser->runs.count * RUN_LENGTH, length = parser->frames.count - done;
        if (length < RUN_LENGTH && step.end + 1 < text.length)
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
    vec_free(&parser->steps);
    vec_free(&parser->runs);
}

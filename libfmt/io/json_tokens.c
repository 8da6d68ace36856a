#include "io/json_tokens.h"

#include <setjmp.h>
#include <yajl/yajl_parse.h>

#include "core/pipeline.h"

enum { PIECE_SIZE = BUFFER_SIZE(32 << 10), MAX_BLOCKS = 16 };

/* What only the working thread uses. */
struct parser {
    struct job *job;
    struct json_piece *piece;
    yajl_handle yajl;
    uint64_t depth;
    bool stopped;

    /* yajl scans an unfinished token anew with each piece, so pieces double until one gives a token. */
    byte_vec held;
    size_t wanted;

    /* yajl does not check its allocations, so a failed one jumps out of it, and we free its blocks. */
    jmp_buf out_of_memory;
    void *blocks[MAX_BLOCKS];
};

struct json_lexer {
    prof_source *source;
    struct pipeline *pipeline;
    struct json_piece piece;
    bool all_submitted;
    prof_error fault, source_fault; /* reported once the tokens before them are taken */
    struct parser parser;
};

static void **slot_of(struct parser *parser, void *block)
{
    size_t i = 0;
    while (i < MAX_BLOCKS && parser->blocks[i] != block)
        i++;
    return i < MAX_BLOCKS ? &parser->blocks[i] : NULL;
}

static void *resize_block(void *user, void *block, size_t size)
{
    struct parser *parser = user;
    void **slot = slot_of(parser, block), *resized = slot ? mem_resize(parser->job, block, size, 1) : NULL;
    if (!resized) {
        job_fail_memory(parser->job);
        longjmp(parser->out_of_memory, 1);
    }
    return *slot = resized;
}

static void *new_block(void *user, size_t size)
{
    return resize_block(user, NULL, size);
}

static void free_block(void *user, void *block)
{
    void **slot = slot_of(user, block);
    if (slot)
        *slot = NULL;
    mem_free(block);
}

ALWAYS_INLINE int push(struct parser *parser, enum json_type type, const void *text, size_t length)
{
    struct json_piece *piece = parser->piece;
    size_t place = length ? (uintptr_t)text - (uintptr_t)piece->input.items : 0;
    if (place > piece->input.count) {
        place = piece->input.count + 1 + piece->texts.count;
        if (!vec_append(parser->job, &piece->texts, text, length))
            return false;
    }
    if (!vec_reserve(parser->job, &piece->tokens, 1))
        return false;
    struct json_token *token = &piece->tokens.items[piece->tokens.count++];
    token->type = type;
    token->text = (uint32_t)place;
    token->length = (uint32_t)length;
    token->end = (uint32_t)yajl_get_bytes_consumed(parser->yajl);
    return true;
}

static int push_nesting(struct parser *parser, enum json_type type)
{
    return job_within(parser->job, PROF_LIMIT_NESTING, ++parser->depth) && push(parser, type, "", 0);
}

static int on_null(void *user)
{
    return push(user, JSON_NULL, "", 0);
}

static int on_boolean(void *user, int value)
{
    return push(user, value ? JSON_TRUE : JSON_FALSE, "", 0);
}

static int on_number(void *user, const char *text, size_t length)
{
    return push(user, JSON_NUMBER, text, length);
}

static int on_string(void *user, const unsigned char *text, size_t length)
{
    return push(user, JSON_STRING, text, length);
}

static int on_key(void *user, const unsigned char *text, size_t length)
{
    return push(user, JSON_KEY, text, length);
}

static int on_object(void *user)
{
    return push_nesting(user, JSON_OBJECT);
}

static int on_array(void *user)
{
    return push_nesting(user, JSON_ARRAY);
}

static int on_close(void *user)
{
    struct parser *parser = user;
    parser->depth--;
    return push(parser, JSON_CLOSE, "", 0);
}

static void start_parser(struct parser *parser)
{
    static const yajl_callbacks callbacks = {on_null,   on_boolean, NULL,     NULL,     on_number, on_string,
                                             on_object, on_key,     on_close, on_array, on_close};
    parser->yajl =
        yajl_alloc(&callbacks, &(yajl_alloc_funcs){new_block, resize_block, free_block, parser}, parser);
    yajl_config(parser->yajl, yajl_dont_validate_strings, 1);
    yajl_config(parser->yajl, yajl_allow_multiple_values, 1);
}

static void parse(struct parser *parser, struct json_piece *piece)
{
    if (!parser->yajl)
        start_parser(parser);
    size_t length = piece->input.count;
    yajl_status status = yajl_parse(parser->yajl, piece->input.items, length);
    size_t end = status == yajl_status_ok ? length : MIN(yajl_get_bytes_consumed(parser->yajl), length);
    if (status == yajl_status_ok && piece->last && parser->depth)
        job_fail_at(parser->job, PROF_ERR_TRUNCATED, piece->offset + end, "the JSON is cut short");
    else if (status == yajl_status_ok && piece->last)
        status = yajl_complete_parse(parser->yajl);
    if (status == yajl_status_error)
        job_fail_at(parser->job, PROF_ERR_CORRUPT, piece->offset + end, "bad JSON (%.*s)",
                    SPAN_ARGS(span_trim(span_of((char *)yajl_get_error(parser->yajl, 0, NULL, 0)))));
}

/* Returns whether enough is held by now, and then makes the piece all of it. */
static bool gather(struct parser *parser, struct json_piece *piece)
{
    if (!vec_reserve(parser->job, &parser->held, 1) ||
        !bytes_add(parser->job, &parser->held, span_of_bytes(&piece->input)) ||
        (parser->held.count < parser->wanted && !piece->last))
        return false;
    byte_vec spare = piece->input;
    piece->offset -= parser->held.count - spare.count;
    piece->input = parser->held;
    parser->held = (byte_vec){spare.items, 0, spare.capacity};
    return true;
}

static void lex_piece(void *user, void *task, struct job *job)
{
    struct parser *parser = &((struct json_lexer *)user)->parser;
    struct json_piece *piece = parser->piece = task;
    parser->job = job;
    /* The other core read this memory last, and taking it back in one go is far quicker than line by line. */
    if (piece->tokens.items)
        memset(piece->tokens.items, 0,
               MIN(piece->tokens.capacity, PIECE_SIZE / 2) * sizeof *piece->tokens.items);
    piece->tokens.count = piece->texts.count = 0;
    if (!parser->stopped && (!parser->wanted || gather(parser, piece))) {
        if (!setjmp(parser->out_of_memory))
            parse(parser, piece);
        parser->wanted = piece->tokens.count ? 0 : 2 * piece->input.count;
        if (job_within(job, PROF_LIMIT_LINE, parser->wanted - MIN(parser->wanted, PIECE_SIZE)) &&
            parser->wanted > UINT32_MAX / 8)
            job_fail(job, PROF_ERR_LIMIT, "a JSON value is too long");
    }
    parser->stopped |= !job_ok(job);
}

static void deliver_piece(void *user, void *task, struct job *job)
{
    struct json_lexer *lexer = user;
    struct json_piece spare = lexer->piece;
    lexer->piece = *(struct json_piece *)task;
    *(struct json_piece *)task = spare;
    job_set_aside(job, &lexer->fault);
}

static void release_piece(void *task)
{
    struct json_piece *piece = task;
    vec_free(&piece->input);
    vec_free(&piece->texts);
    vec_free(&piece->tokens);
}

static void submit_piece(struct json_lexer *lexer)
{
    prof_source *source = lexer->source;
    struct span bytes = source_peek(source, PIECE_SIZE + 1);
    if ((lexer->all_submitted = job_set_aside(source->job, &lexer->source_fault)))
        return;
    struct json_piece *piece = pipeline_take(lexer->pipeline, PIECE_SIZE);
    if (!piece)
        return;
    piece->offset = source_offset(source);
    piece->last = bytes.length <= PIECE_SIZE;
    piece->input.count = 0;
    bytes.length = MIN(bytes.length, PIECE_SIZE);
    if (!vec_reserve(source->job, &piece->input, 1) || !bytes_add(source->job, &piece->input, bytes))
        return;
    source_consume(source, bytes.length);
    lexer->all_submitted = piece->last;
    pipeline_submit(lexer->pipeline);
}

const struct json_piece *json_lexer_next(struct json_lexer *lexer)
{
    struct job *job = lexer->source->job;
    lexer->piece.tokens.count = 0;
    while (!lexer->piece.tokens.count && job_ok(job)) {
        if (lexer->fault.code)
            job->error = lexer->fault;
        else if (!lexer->all_submitted)
            submit_piece(lexer);
        else if (!pipeline_step(lexer->pipeline))
            break;
    }
    if (!lexer->piece.tokens.count)
        job_take_back(job, &lexer->source_fault);
    return job_ok(job) && lexer->piece.tokens.count ? &lexer->piece : NULL;
}

struct json_lexer *json_lexer_new(prof_source *source)
{
    static const struct pipeline_steps steps = {sizeof(struct json_piece), lex_piece, deliver_piece,
                                                release_piece, .one_by_one = true};
    struct json_lexer *lexer = mem_new(source->job, 1, sizeof *lexer);
    if (!lexer)
        return NULL;
    lexer->source = source;
    if ((lexer->pipeline = pipeline_new(source->job, source_threads_ahead(source), &steps, lexer)))
        return lexer;
    mem_free(lexer);
    return NULL;
}

void json_lexer_free(struct json_lexer *lexer)
{
    pipeline_free(lexer->pipeline);
    job_take_back(lexer->source->job, &lexer->source_fault);
    for (size_t i = 0; i < MAX_BLOCKS; i++)
        mem_free(lexer->parser.blocks[i]);
    release_piece(&lexer->piece);
    vec_free(&lexer->parser.held);
    mem_free(lexer);
}

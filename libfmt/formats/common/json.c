/* yajl pushes the tokens of one piece of input into a queue, from which the reader pulls them. */
#include "formats/common/json.h"

#include <setjmp.h>
#include <yajl/yajl_parse.h>

#include "formats/common/decimal.h"

enum { PIECE_SIZE = 16 << 10, MAX_BLOCKS = 16 };

struct token {
    enum json_type type;
    uint32_t length;
    size_t text; /* in `texts` */
    uint64_t offset;
};

struct json {
    struct job *job;
    prof_source *source;
    VEC(struct token) tokens;
    byte_vec texts;
    size_t next;
    uint64_t offset, depth;

    yajl_handle parser;
    uint64_t piece_start;
    bool ended;
    prof_status fault; /* in the syntax; reported once the tokens before it are taken */
    uint64_t fault_offset;
    char cause[120];

    /* yajl does not check its allocations, so a failed one jumps out of it, and we free its blocks. */
    jmp_buf out_of_memory;
    void *blocks[MAX_BLOCKS];
};

static void **slot_of(struct json *json, void *block)
{
    size_t i = 0;
    while (i < MAX_BLOCKS && json->blocks[i] != block)
        i++;
    return i < MAX_BLOCKS ? &json->blocks[i] : NULL;
}

static void *resize_block(void *user, void *block, size_t size)
{
    struct json *json = user;
    void **slot = slot_of(json, block), *resized = slot ? mem_resize(json->job, block, size, 1) : NULL;
    if (!resized) {
        job_fail_memory(json->job);
        longjmp(json->out_of_memory, 1);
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

static int push(struct json *json, enum json_type type, const void *text, size_t length)
{
    struct token token = {type, (uint32_t)length, json->texts.count,
                          json->piece_start + yajl_get_bytes_consumed(json->parser)};
    return vec_append(json->job, &json->texts, text, length) && vec_push(json->job, &json->tokens, token);
}

static int push_nesting(struct json *json, enum json_type type)
{
    return job_within(json->job, PROF_LIMIT_NESTING, ++json->depth) && push(json, type, "", 0);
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
    struct json *json = user;
    json->depth--;
    return push(json, JSON_CLOSE, "", 0);
}

static void start_parser(struct json *json)
{
    static const yajl_callbacks callbacks = {on_null,   on_boolean, NULL,     NULL,     on_number, on_string,
                                             on_object, on_key,     on_close, on_array, on_close};
    json->parser =
        yajl_alloc(&callbacks, &(yajl_alloc_funcs){new_block, resize_block, free_block, json}, json);
    yajl_config(json->parser, yajl_dont_validate_strings, 1);
    yajl_config(json->parser, yajl_allow_multiple_values, 1);
}

static void parse_piece(struct json *json, struct span piece)
{
    json->ended = !piece.length;
    json->piece_start = source_offset(json->source);
    if (json->ended && json->depth) {
        json->fault = PROF_ERR_TRUNCATED;
        json->fault_offset = json->piece_start;
        return;
    }
    yajl_status status = json->ended ? yajl_complete_parse(json->parser)
                                     : yajl_parse(json->parser, (const uint8_t *)piece.text, piece.length);
    source_consume(json->source, piece.length);
    if (status != yajl_status_error)
        return;
    json->ended = true;
    json->fault = PROF_ERR_CORRUPT;
    json->fault_offset = json->piece_start + MIN(yajl_get_bytes_consumed(json->parser), piece.length);
    text_printable(span_trim(span_of((char *)yajl_get_error(json->parser, 0, NULL, 0))), json->cause,
                   sizeof json->cause);
}

/* yajl scans an unfinished token anew with each piece, so pieces double until one gives a token. */
static void parse_to_next_token(struct json *json)
{
    if (!json->parser)
        start_parser(json);
    for (size_t size = PIECE_SIZE; !json->tokens.count && !json->ended && job_ok(json->job); size *= 2) {
        if (!job_within(json->job, PROF_LIMIT_LINE, size - PIECE_SIZE) || size > UINT32_MAX / 4) {
            job_fail(json->job, PROF_ERR_LIMIT, "a JSON value is too long");
            break;
        }
        struct span piece = source_peek(json->source, size);
        if (job_ok(json->job))
            parse_piece(json, (struct span){piece.text, MIN(piece.length, size)});
    }
}

static void refill(struct json *json)
{
    json->next = json->tokens.count = json->texts.count = 0;
    if (!setjmp(json->out_of_memory))
        parse_to_next_token(json);
    if (json->tokens.count)
        return;
    if (json->fault == PROF_ERR_TRUNCATED)
        job_fail_at(json->job, json->fault, json->fault_offset, "the JSON is cut short");
    else if (json->fault)
        job_fail_at(json->job, json->fault, json->fault_offset, "bad JSON (%s)", json->cause);
}

struct json *json_open(prof_source *source)
{
    struct json *json = mem_new(source->job, 1, sizeof *json);
    if (!json)
        return NULL;
    json->job = source->job;
    json->source = source;
    if (vec_reserve(json->job, &json->texts, PIECE_SIZE))
        return json;
    json_close(json);
    return NULL;
}

void json_close(struct json *json)
{
    if (!json)
        return;
    for (size_t i = 0; i < MAX_BLOCKS; i++)
        mem_free(json->blocks[i]);
    vec_free(&json->tokens);
    vec_free(&json->texts);
    mem_free(json);
}

enum json_type json_peek(struct json *json)
{
    if (json->next == json->tokens.count && job_ok(json->job))
        refill(json);
    if (json->next == json->tokens.count || !job_ok(json->job))
        return JSON_END;
    json->offset = json->tokens.items[json->next].offset;
    return json->tokens.items[json->next].type;
}

uint64_t json_offset(const struct json *json)
{
    return json->offset;
}

static bool take(struct json *json, enum json_type type)
{
    bool found = json_peek(json) == type;
    json->next += found;
    return found;
}

static bool fail_expecting(struct json *json, const char *what)
{
    return job_fail_at(json->job, PROF_ERR_CORRUPT, json->offset, "%s was expected in the JSON", what);
}

static struct span taken_text(const struct json *json)
{
    const struct token *token = &json->tokens.items[json->next - 1];
    return (struct span){(const char *)json->texts.items + token->text, token->length};
}

bool json_end(struct json *json)
{
    return json_peek(json) == JSON_END ? job_ok(json->job) : fail_expecting(json, "the end");
}

bool json_object(struct json *json)
{
    return take(json, JSON_OBJECT) || fail_expecting(json, "an object");
}

bool json_member(struct json *json, struct span *key)
{
    bool found = take(json, JSON_KEY);
    *key = found ? taken_text(json) : span_of("");
    if (!found && !take(json, JSON_CLOSE))
        fail_expecting(json, "a key");
    return found;
}

bool json_array(struct json *json)
{
    return take(json, JSON_ARRAY) || fail_expecting(json, "an array");
}

bool json_item(struct json *json)
{
    return !take(json, JSON_CLOSE) && json_peek(json) != JSON_END;
}

bool json_null(struct json *json)
{
    return take(json, JSON_NULL);
}

bool json_boolean(struct json *json)
{
    return !take(json, JSON_FALSE) && (take(json, JSON_TRUE) || fail_expecting(json, "true or false"));
}

struct span json_string(struct json *json)
{
    if (take(json, JSON_STRING) || take(json, JSON_NUMBER))
        return taken_text(json);
    fail_expecting(json, "a string");
    return span_of("");
}

int64_t json_scaled(struct json *json, unsigned scale)
{
    int64_t value;
    if ((take(json, JSON_NUMBER) || take(json, JSON_STRING)) &&
        decimal_parse(taken_text(json), scale, &value))
        return value;
    fail_expecting(json, "a number that fits in 64 bits");
    return 0;
}

void json_skip(struct json *json)
{
    int64_t depth = 0;
    for (enum json_type type; (type = json_peek(json)) != JSON_END;) {
        json->next++;
        depth += (type == JSON_OBJECT || type == JSON_ARRAY) - (type == JSON_CLOSE);
        if (depth <= 0)
            break;
    }
}

bool json_has_key(const uint8_t *head, size_t length, const char *key)
{
    struct span text = span_trim((struct span){(const char *)head, length}), string = {"", 0};
    size_t depth = span_starts(text, "{");
    for (size_t at = 1; depth && at < text.length; at++) {
        char c = text.text[at];
        if (c == '"') {
            size_t start = ++at;
            while (at < text.length && text.text[at] != '"')
                at += 1 + (text.text[at] == '\\');
            string = (struct span){text.text + start, MIN(at, text.length) - start};
        } else if (c == ':' && depth == 1 && span_is(string, key)) {
            return true;
        }
        depth += (size_t)((c == '{' || c == '[') - (c == '}' || c == ']'));
    }
    return false;
}

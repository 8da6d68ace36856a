#include "io/json.h"

#include "io/decimal.h"
#include "io/json_tokens.h"

struct json {
    struct job *job;
    struct json_lexer *lexer;
    const struct json_piece *piece;
    const struct json_token *next, *end;
    uint64_t offset;
};

struct json *json_open(prof_source *source)
{
    struct json *json = mem_new(source->job, 1, sizeof *json);
    if (!json)
        return NULL;
    json->job = source->job;
    if ((json->lexer = json_lexer_new(source)))
        return json;
    mem_free(json);
    return NULL;
}

void json_close(struct json *json)
{
    if (json)
        json_lexer_free(json->lexer);
    mem_free(json);
}

static bool refill(struct json *json)
{
    if (!(json->piece = json_lexer_next(json->lexer)))
        return false;
    json->next = json->piece->tokens.items;
    json->end = json->next + json->piece->tokens.count;
    return true;
}

ALWAYS_INLINE enum json_type peek(struct json *json)
{
    if (!job_ok(json->job) || (json->next == json->end && !refill(json)))
        return JSON_END;
    json->offset = json->piece->offset + json->next->end;
    return json->next->type;
}

enum json_type json_peek(struct json *json)
{
    return peek(json);
}

uint64_t json_offset(const struct json *json)
{
    return json->offset;
}

ALWAYS_INLINE bool take(struct json *json, enum json_type type)
{
    if (peek(json) != type)
        return false;
    json->next++;
    return true;
}

static bool fail_expecting(struct json *json, const char *what)
{
    return job_fail_at(json->job, PROF_ERR_CORRUPT, json->offset, "%s was expected in the JSON", what);
}

static struct span taken_text(const struct json *json)
{
    return json_token_text(json->piece, json->next - 1);
}

bool json_end(struct json *json)
{
    return peek(json) == JSON_END ? job_ok(json->job) : fail_expecting(json, "the end");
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
    return !take(json, JSON_CLOSE) && peek(json) != JSON_END;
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
    for (enum json_type type; (type = peek(json)) != JSON_END;) {
        json->next++;
        depth += (type == JSON_OBJECT || type == JSON_ARRAY) - (type == JSON_CLOSE);
        if (depth <= 0)
            break;
    }
}

bool json_has_key(const uint8_t *head, size_t length, const char *key)
{
    struct span text = span_trim((struct span){(const char *)head, length}), string = {"", 0};
    /* Every JSON format asks for its keys, and most are nowhere in the text. A search shows that sooner. */
    if (!span_starts(text, "{") || !span_has(text, key))
        return false;
    size_t depth = 1;
    for (size_t at = 1; depth && at < text.length; at++) {
        char c = text.text[at];
        if (c == '"') {
            string = json_up_to_quote(span_from(text, at + 1));
            at += string.length + 1;
        } else if (c == ':' && depth == 1 && span_is(string, key)) {
            return true;
        }
        depth += (size_t)((c == '{' || c == '[') - (c == '}' || c == ']'));
    }
    return false;
}

/* The part of reading that needs no model, and so can run on any thread. */
#include "formats/perf/perf.h"

/* A block stays in the processor's cache between being read and scanned. */
enum { BLOCK_SIZE = BUFFER_SIZE(256 << 10), MOST_TOKEN_BYTES = BUFFER_SIZE(32 << 20) };

bool perf_block_fill(prof_source *source, struct perf_block *block)
{
    byte_vec *text = &block->text;
    text->count = 0;
    while (source_read_into(source, text, BLOCK_SIZE)) {
        const uint8_t *newline = memrchr(text->items + text->count - BLOCK_SIZE, '\n', BLOCK_SIZE);
        if (newline) {
            size_t whole = (size_t)(newline + 1 - text->items);
            source_unread(source, newline + 1, text->count - whole);
            text->count = whole;
            break;
        }
        if (!job_within(source->job, PROF_LIMIT_LINE, text->count))
            break;
    }
    return text->count && job_ok(source->job);
}

/* NO_ID on failure. */
static uint32_t find_token(struct job *job, struct perf_block *block, struct span text)
{
    uint32_t hash = hash_bytes(text.text, text.length, job->seed);
    uint32_t id = table_find_text(&block->tokens, text, hash);
    if (id != NO_ID)
        return id;
    struct perf_token token = {text, NO_ID, 0, 0};
    block->token_bytes += sizeof token + text.length;
    return table_add_text(job, &block->tokens, &token, hash, &block->token_text);
}

static uint32_t scan_line(struct job *job, struct perf_block *block, struct span line)
{
    struct perf_record record;
    if (!line.length || !job_within(job, PROF_LIMIT_LINE, line.length) || !span_trim(line).length)
        return LINE_BLANK;
    if (line.text[0] == '\t' || !perf_parse_header(line, &record.header))
        return find_token(job, block, line);
    record.frame = record.header.frame.length ? find_token(job, block, record.header.frame) : NO_ID;
    vec_push(job, &block->records, record);
    return LINE_HEADER;
}

/* A frame's caller is mostly the same as last time, and checking that takes no search and no hash. */
ALWAYS_INLINE uint32_t take_expected_line(const struct perf_block *block, uint32_t last, struct span *rest)
{
    uint32_t id = last < LINE_HEADER ? block->tokens.items[last].next : NO_ID;
    if (id == NO_ID)
        return NO_ID;
    struct span text = block->tokens.items[id].text;
    if (text.length >= rest->length || rest->text[text.length] != '\n' ||
        memcmp(rest->text, text.text, text.length) != 0)
        return NO_ID;
    *rest = span_from(*rest, text.length + 1);
    return id;
}

void perf_block_scan(void *user, void *task, struct job *job)
{
    struct perf_block *block = task;
    block->lines.count = block->records.count = 0;
    if (block->token_bytes > MOST_TOKEN_BYTES) {
        table_clear(&block->tokens);
        arena_free(&block->token_text);
        block->token_bytes = block->frames.count = 0;
    }
    uint32_t last = LINE_BLANK;
    for (struct span rest = span_of_bytes(&block->text), line; rest.length && job_ok(job);) {
        uint32_t id = take_expected_line(block, last, &rest);
        if (id == NO_ID) {
            span_take(&rest, '\n', &line);
            id = scan_line(job, block, line);
            if (last < LINE_HEADER && id < LINE_HEADER)
                block->tokens.items[last].next = id;
        }
        vec_push(job, &block->lines, last = id);
    }
}

void perf_block_release(void *task)
{
    struct perf_block *block = task;
    vec_free(&block->text);
    vec_free(&block->lines);
    vec_free(&block->records);
    table_free(&block->tokens);
    arena_free(&block->token_text);
    vec_free(&block->frames);
}

#include "jfr/split.h"

#include <inttypes.h>
#include <stdio.h>

#include "core/parallel.h"

enum { BYTES_IN_PART = BUFFER_SIZE(2 << 20) };

#define CUT_SHORT "a chunk is cut short"

static bool fits(prof_source *source, uint64_t size)
{
    if (source->size != UNKNOWN_SIZE)
        return size <= source->size - source_offset(source);
    return source_peek(source, (size_t)MIN(size, SIZE_MAX)).length >= size;
}

/* Like jfr_parse_header, at the source's position. A chunk of format 0.9 ends where its metadata does. */
static const char *peek_header(prof_source *source, struct jfr_header *header)
{
    const char *cause = jfr_parse_header(source_peek(source, JFR_HEADER_SIZE), header);
    if (cause || header->major)
        return cause;
    size_t end = (size_t)MIN(header->metadata_offset + 4, SIZE_MAX);
    struct span window = fits(source, end) ? source_peek(source, end) : span_of("");
    if (window.length < end)
        return CUT_SHORT;
    struct cursor size = cursor_over(window.text + header->metadata_offset, 4);
    header->size = header->metadata_offset + cursor_big_endian(&size, 4);
    return header->size < end ? "a chunk's metadata is missing" : NULL;
}

/* Steps on to the next usable chunk, or else to the end. */
static bool find_next_chunk(prof_source *source)
{
    for (struct span window; (window = source_peek(source, JFR_HEADER_SIZE)).length >= JFR_HEADER_SIZE;) {
        const char *magic = memmem(window.text, window.length, JFR_MAGIC, sizeof JFR_MAGIC);
        source_consume(source, magic ? (size_t)(magic - window.text) : window.length - sizeof JFR_MAGIC + 1);
        if (!magic)
            continue;
        struct jfr_header header;
        if (!peek_header(source, &header) && header.metadata_offset < header.size &&
            fits(source, header.size))
            return true;
        source_consume(source, 1);
    }
    source_skip(source, UINT64_MAX);
    return false;
}

/* The bytes at the source's position are no usable chunk. */
static void step_over(struct splitter *splitter, const char *cause)
{
    prof_source *source = splitter->source;
    uint64_t start = source_offset(source);
    if (splitter->catch_up)
        splitter->catch_up(splitter->user);
    source_skip(source, 1);
    bool more = job_ok(source->job) && find_next_chunk(source);
    if (more && !splitter->salvage) {
        job_fail_at(source->job, PROF_ERR_CORRUPT, start,
                    "%s, yet a good chunk follows; `salvage` keeps the other chunks", cause);
    } else if (!more && (splitter->strict || !splitter->good_chunks)) {
        job_fail_at(source->job, PROF_ERR_TRUNCATED, start, "%s%s", cause,
                    splitter->good_chunks ? "; without `strict`, the chunks before it are converted"
                                          : ", and no whole chunk comes before it");
    } else if (job_ok(source->job)) {
        char message[200];
        snprintf(message, sizeof message, "left out %s%" PRIu64 " bytes from byte %" PRIu64 ": %s",
                 more ? "" : "the last ", source_offset(source) - start, start, cause);
        splitter->report_loss(splitter->user, message);
    }
}

bool splitter_find(struct splitter *splitter, struct jfr_header *header)
{
    prof_source *source = splitter->source;
    while (source_peek(source, 1).length && job_ok(source->job)) {
        const char *cause = peek_header(source, header);
        if (!splitter->salvage && header->major > 2)
            return job_fail_at(source->job, PROF_ERR_UNSUPPORTED, source_offset(source),
                               "JFR format %u.%u cannot be read", header->major, header->minor);
        if (!cause && ((source->size == UNKNOWN_SIZE && !source->ended) || fits(source, header->size)))
            return true;
        step_over(splitter, cause ? cause : CUT_SHORT);
    }
    return false;
}

bool splitter_read(struct splitter *splitter, const struct jfr_header *header, struct chunk *chunk)
{
    prof_source *source = splitter->source;
    chunk->header = *header;
    chunk->offset = source_offset(source);
    chunk->bytes.count = 0;
    if (source_read_into(source, &chunk->bytes, header->size)) {
        splitter->good_chunks++;
        return true;
    }
    if (source_unread(source, chunk->bytes.items, chunk->bytes.count))
        step_over(splitter, CUT_SHORT);
    return false;
}

bool splitter_pass(struct splitter *splitter, const struct jfr_header *header, struct chunk *chunk)
{
    chunk->header = *header;
    chunk->offset = source_offset(splitter->source);
    chunk->bytes.count = 0;
    splitter->good_chunks++;
    return source_seek_past(splitter->source, header->size);
}

struct fetch {
    struct chunk *chunk;
    const prof_source *source;
};

static void fetch_part(void *user, size_t part, unsigned seat, struct job *job)
{
    const struct fetch *fetch = user;
    byte_vec *bytes = &fetch->chunk->bytes;
    size_t start = part * BYTES_IN_PART;
    source_read_at(fetch->source, job, fetch->chunk->offset + start, bytes->items + start,
                   MIN(bytes->count - start, BYTES_IN_PART));
}

bool chunk_fetch(struct chunk *chunk, const prof_source *source, struct job *job)
{
    chunk->bytes.count = 0;
    if (!vec_reserve(job, &chunk->bytes, MIN(chunk->header.size, SIZE_MAX)))
        return false;
    chunk->bytes.count = (size_t)chunk->header.size;
    return parallel_for(job, parts_for(chunk->bytes.count, BYTES_IN_PART), fetch_part,
                        &(struct fetch){chunk, source});
}

/* A damaged chunk's size cannot be trusted, so its own bytes are searched for the next chunk too. */
void splitter_reject(struct splitter *splitter, const struct chunk *chunk, int64_t damage_offset)
{
    prof_source *source = splitter->source;
    splitter->good_chunks--;
    splitter->searched += chunk->bytes.count;
    /* Only within reason, or nested headers would take quadratic time. */
    if (!chunk->rewritten && splitter->searched / 4 <= source_offset(source))
        source_unread(source, chunk->bytes.items + 1, chunk->bytes.count - 1);
    find_next_chunk(source);
    char message[200];
    snprintf(message, sizeof message,
             "left out %" PRIu64 " bytes from byte %" PRIu64 ": a chunk is damaged at byte %" PRId64,
             source_offset(source) - chunk->offset, chunk->offset, damage_offset);
    splitter->report_loss(splitter->user, message);
}

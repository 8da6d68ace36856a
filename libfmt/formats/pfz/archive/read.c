/* An archive as a source of JFR bytes. Each block needs those before it, so damage costs all that follows. */
#include <inttypes.h>
#include <stdio.h>

#include "formats/pfz/archive/archive.h"
#include "formats/pfz/archive/decode.h"
#include "formats/pfz/block.h"

struct archive_reader {
    struct archive_reading reading;
    uint32_t blocks, chunks;
    bool ended;
    byte_vec payload, chunk;
    size_t given; /* of the chunk's bytes */
    struct chunk_columns columns;
    struct archive_decoder decoder;
};

bool archive_starts(struct span head)
{
    enum { TYPE_AT = PFZ_START_SIZE + sizeof BLOCK_MARK - 1 };
    return span_starts(head, PFZ_MAGIC) && head.length > TYPE_AT + 1 && head.text[TYPE_AT] == BLOCK_CHUNK &&
           !head.text[TYPE_AT + 1];
}

static bool stop(struct archive_reader *reader, struct job *job, prof_status code, uint64_t offset,
                 const char *cause)
{
    bool is_cut = code == PROF_ERR_TRUNCATED;
    char message[200];
    if (!reader->chunks)
        return job_fail_at(job, code, offset, "%s, and no whole chunk comes before it", cause);
    if (is_cut ? reader->reading.strict : !reader->reading.salvage)
        return job_fail_at(job, code, offset, "%s; %s", cause,
                           is_cut ? "without `strict`, the chunks before it are read"
                                  : "`salvage` keeps the chunks before it");
    snprintf(message, sizeof message, "left out all from byte %" PRIu64 ": %s", offset, cause);
    if (job_ok(job))
        reader->reading.report_loss(reader->reading.user, message);
    return false;
}

/* Returns false at the end of the archive, and wherever it cannot go on. */
static bool read_block(struct archive_reader *reader, prof_source *packed)
{
    struct job *job = packed->job;
    uint64_t offset = source_offset(packed);
    struct span window = source_peek(packed, BLOCK_HEADER_SIZE);
    struct block_head header;
    if (window.length < BLOCK_HEADER_SIZE)
        return stop(reader, job, PROF_ERR_TRUNCATED, offset, "the archive is cut short");
    if (!block_get_header(window.text, &header) || header.sequence != reader->blocks++)
        return stop(reader, job, PROF_ERR_CORRUPT, offset,
                    "a block's header is damaged, or a block is missing");
    source_consume(packed, BLOCK_HEADER_SIZE);
    reader->payload.count = 0;
    if (!source_read_into(packed, &reader->payload, header.length))
        return stop(reader, job, PROF_ERR_TRUNCATED, offset, "a block is cut short");
    struct span payload = span_of_bytes(&reader->payload);
    if (block_checksum(payload.text, payload.length) != header.checksum)
        return stop(reader, job, PROF_ERR_CORRUPT, offset, "a block's checksum is wrong");
    if (header.type == BLOCK_END)
        return source_peek(packed, 1).length &&
               stop(reader, job, PROF_ERR_CORRUPT, source_offset(packed),
                    "more follows the archive's end (to join archives, name each as an input)");
    if (header.type >= FIRST_OPTIONAL_BLOCK)
        return true;
    if (header.type != BLOCK_CHUNK)
        return block_refuse_type(job, header.type, offset);
    reader->given = 0;
    if (!columns_unpack(job, &reader->columns, payload) ||
        !decode_chunk(&reader->decoder, &reader->columns, payload.length * MOST_CHUNK_EXPANSION,
                      &reader->chunk)) {
        reader->chunk.count = 0;
        return stop(reader, job, PROF_ERR_CORRUPT, offset, "a block's contents make no sense");
    }
    reader->chunks++;
    return true;
}

static size_t unpack(prof_source *packed, void *state, uint8_t *out, size_t size)
{
    struct archive_reader *reader = state;
    while (reader->given == reader->chunk.count && !reader->ended)
        reader->ended = !read_block(reader, packed);
    size = MIN(size, reader->chunk.count - reader->given);
    if (size)
        memcpy(out, reader->chunk.items + reader->given, size);
    reader->given += size;
    return size;
}

static void release(void *state)
{
    struct archive_reader *reader = state;
    vec_free(&reader->payload);
    vec_free(&reader->chunk);
    columns_free(&reader->columns);
    decoder_release(&reader->decoder);
}

prof_source *archive_open(prof_source *packed, struct archive_reading reading)
{
    static const struct decoder decoder = {"pfz", archive_starts, sizeof(struct archive_reader), unpack,
                                           release};
    struct job *job = packed->job;
    if (!archive_starts(source_peek(packed, PFZ_START_SIZE + BLOCK_HEADER_SIZE))) {
        job_fail_at(job, PROF_ERR_FORMAT, 0, "this is no pfz archive");
        return NULL;
    }
    prof_source *source = pfz_take_version(packed) ? mem_new(job, 1, sizeof *source) : NULL;
    if (!source)
        return NULL;
    struct archive_reader *reader = mem_new(job, 1, sizeof *reader);
    *source = (prof_source){.job = job, .size = UNKNOWN_SIZE, .input.medium = PROF_MEMORY, .inner = packed};
    if (!reader || !vec_reserve(job, &source->buffer, 1)) {
        mem_free(reader);
        archive_close(source);
        return NULL;
    }
    reader->reading = reading;
    reader->decoder.job = job;
    source->at = source->end = source->buffer.items;
    source->decoder = &decoder;
    source->state = reader;
    return source;
}

void archive_close(prof_source *unpacked)
{
    if (unpacked)
        unpacked->inner = NULL;
    source_close(unpacked);
}

#include "formats/pfz/block.h"
#include "formats/pfz/pfz.h"

static unsigned probe(const uint8_t *head, size_t length, bool whole)
{
    struct span text = {(const char *)head, length};
    /* The signature or the first block's mark will do, so a file with one of them damaged is still known. */
    bool has_block = length > PFZ_MAGIC_SIZE && span_starts(span_from(text, PFZ_MAGIC_SIZE + 1), BLOCK_MARK);
    return has_block || span_starts(text, "\x89PFZ") ? 100 : 0;
}

const prof_format format_pfz = {
    .name = "pfz",
    .description = "compact archive of samples, with their times and labels",
    .suffixes = "pfz",
    .holds = PROF_HOLDS_ALL,
    .flags = PROF_FORMAT_BINARY | PROF_FORMAT_ARCHIVE,
    .probe = probe,
    .read = pfz_read,
    .write = pfz_write,
};
